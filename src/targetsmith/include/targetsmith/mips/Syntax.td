// Directives, aliases, and the macros that the assembler expands.

def : AssemblySyntax {
  let RegisterPrefix = "$";
  let PrivateLabelPrefix = "$";
}

// Compiled code fills its own delay slots, and allocates $at like any other register.
def : TargetDirectives {
  let AtFileStart = [".module\tsoftfloat"];
  let BeforeFunction = [".ent\t${name}"];
  let AfterLabel = [".frame\t${frame_register},${frame_size},${return_register}",
                    ".mask \t${saved_mask:GPR32},${saved_offset:GPR32}",
                    ".fmask\t0x00000000,0",
                    ".set\tnoreorder", ".set\tnomacro", ".set\tnoat"];
  let AfterFunction = [".set\tat", ".set\tmacro", ".set\treorder", ".end\t${name}"];
  let Ignored = [".nan", ".insn", ".option pic0", ".set mips0", ".set mips32", ".set mips32r2",
                 ".set nomicromips", ".set nomips16", ".fmask"];
}
def : DelaySlotDirectives<".set reorder", ".set noreorder", ".set push", ".set pop">;

//===--- Aliases. Where several fit, the highest priority is printed; 0 is never printed. ---===//

def : InstAlias<"nop", (SLL ZERO, ZERO, 0)>;
def : InstAlias<"ssnop", (SLL ZERO, ZERO, 1)>;
def : InstAlias<"ehb", (SLL ZERO, ZERO, 3)>;
def : InstAlias<"pause", (SLL ZERO, ZERO, 5)>;

def : InstAlias<"move $rd, $rs", (OR GPR32:$rd, GPR32:$rs, ZERO)>;
def : InstAlias<"not $rd, $rs", (NOR GPR32:$rd, GPR32:$rs, ZERO)>;
def : InstAlias<"neg $rd, $rt", (SUB GPR32:$rd, ZERO, GPR32:$rt)>;
def : InstAlias<"negu $rd, $rt", (SUBu GPR32:$rd, ZERO, GPR32:$rt)>;
def : InstAlias<"not $rd", (NOR GPR32:$rd, GPR32:$rd, ZERO), 0>;
def : InstAlias<"neg $rd", (SUB GPR32:$rd, ZERO, GPR32:$rd), 0>;
def : InstAlias<"negu $rd", (SUBu GPR32:$rd, ZERO, GPR32:$rd), 0>;
def : InstAlias<"sgt $rd, $rs, $rt", (SLT GPR32:$rd, GPR32:$rt, GPR32:$rs), 0>;
def : InstAlias<"sgtu $rd, $rs, $rt", (SLTu GPR32:$rd, GPR32:$rt, GPR32:$rs), 0>;

def : InstAlias<"b $to", (BEQ ZERO, ZERO, brtarget:$to), 2>;
def : InstAlias<"beqz $rs, $to", (BEQ GPR32:$rs, ZERO, brtarget:$to)>;
def : InstAlias<"bnez $rs, $to", (BNE GPR32:$rs, ZERO, brtarget:$to)>;
def : InstAlias<"bal $to", (BGEZAL ZERO, brtarget:$to)>;
def : InstAlias<"jalr $rs", (JALR RA, GPR32:$rs)>;
def : InstAlias<"jal $rs", (JALR RA, GPR32:$rs), 0>;
def : InstAlias<"j $rs", (JR GPR32:$rs), 0>;

def : InstAlias<"rdhwr $rt, $rd", (RDHWR GPR32:$rt, HWRegs:$rd), 0>;
def : InstAlias<"sync", (SYNC 0)>;
def : InstAlias<"syscall", (SYSCALL 0)>;
def : InstAlias<"break", (BREAK 0, 0), 2>;
def : InstAlias<"break $cause", (BREAK uimm10:$cause, 0)>;

class WithoutCause<string mnemonic, Instruction trap>
    : InstAlias<mnemonic # " $rs, $rt", (trap GPR32:$rs, GPR32:$rt, 0)>;

def : WithoutCause<"tge", TGE>;
def : WithoutCause<"tgeu", TGEU>;
def : WithoutCause<"tlt", TLT>;
def : WithoutCause<"tltu", TLTU>;
def : WithoutCause<"teq", TEQ>;
def : WithoutCause<"tne", TNE>;

// A destination that is also the first source may be written once.
class InPlace<string mnemonic, Instruction inst, DAGOperand kind>
    : InstAlias<mnemonic # " $rd, $other", (inst GPR32:$rd, GPR32:$rd, kind:$other), 0>;

class AlsoSpelled<string mnemonic, Instruction inst, DAGOperand kind>
    : InstAlias<mnemonic # " $rd, $rs, $other", (inst GPR32:$rd, GPR32:$rs, kind:$other), 0>;

// An instruction's mnemonic also serves its twin, which takes the other kind of last operand.
multiclass Twins<string mnemonic, Instruction inst, DAGOperand kind,
                 string twinMnemonic, Instruction twin, DAGOperand twinKind> {
  def : AlsoSpelled<mnemonic, twin, twinKind>;
  def : InPlace<mnemonic, inst, kind>;
  def : InPlace<mnemonic, twin, twinKind>;
  def : InPlace<twinMnemonic, twin, twinKind>;
}

defm : Twins<"add", ADD, GPR32, "addi", ADDi, simm16>;
defm : Twins<"addu", ADDu, GPR32, "addiu", ADDiu, simm16>;
defm : Twins<"and", AND, GPR32, "andi", ANDi, uimm16>;
defm : Twins<"or", OR, GPR32, "ori", ORi, uimm16>;
defm : Twins<"xor", XOR, GPR32, "xori", XORi, uimm16>;
def : AlsoSpelled<"slt", SLTi, simm16>;
def : AlsoSpelled<"sltu", SLTiu, simm16>;
def : AlsoSpelled<"sll", SLLV, GPR32>;
def : AlsoSpelled<"srl", SRLV, GPR32>;
def : AlsoSpelled<"sra", SRAV, GPR32>;
def : InPlace<"sll", SLL, uimm5>;
def : InPlace<"srl", SRL, uimm5>;
def : InPlace<"sra", SRA, uimm5>;
def : InPlace<"sub", SUB, GPR32>;
def : InPlace<"subu", SUBu, GPR32>;

//===--- Macros -----------------------------------------------------------------------------===//

def any_number : Operand<i32>, ImmLeaf<i32, [{ return true; }]>;
def any_address : Operand<i32>;
def negated_simm16 : Operand<i32>, ImmLeaf<i32, [{ return Imm >= -32767 && Imm <= 32768; }]>;
def Negated : Computed<"-Imm">;

def LoadImm32 : MipsPseudo<(outs GPR32:$rt), (ins any_number:$imm), [], "li", "$rt, $imm">;

class LoadImmediate<ImmLeaf values, list<dag> instructions>
    : AssemblerExpansion<(LoadImm32 $rt, values:$imm), instructions>;

def : LoadImmediate<simm16, [(ADDiu $rt, ZERO, $imm)]>;
def : LoadImmediate<uimm16, [(ORi $rt, ZERO, $imm)]>;
def : LoadImmediate<upper16, [(LUi $rt, (HI16 $imm))]>;
def : LoadImmediate<any_number, [(LUi $rt, (HI16 $imm)), (ORi $rt, $rt, (LO16 $imm))]>;

def LoadAddrImm32 : MipsPseudo<(outs GPR32:$rt), (ins any_address:$address), [], "la",
                               "$rt, $address">;
def : AssemblerExpansion<(LoadAddrImm32 $rt, any_number:$imm), [(LoadImm32 $rt, $imm)]>;
def : AssemblerExpansion<(LoadAddrImm32 $rt, $address),
                         [(LUi $rt, (Hi $address)), (ADDiu $rt, $rt, (Lo $address))]>;

def SUBuImm : MipsPseudo<(outs GPR32:$rt), (ins GPR32:$rs, negated_simm16:$imm), [], "subu",
                         "$rt, $rs, $imm">;
def : AssemblerExpansion<(SUBuImm $rt, $rs, negated_simm16:$imm),
                         [(ADDiu $rt, $rs, (Negated $imm))]>;

// A load builds a symbol's address in its own destination, and a store in $at.
multiclass AtSymbol<Instruction access, string mnemonic, dag base> {
  def NAME : MipsPseudo<(outs), (ins GPR32:$rt, any_address:$symbol), [], mnemonic, "$rt, $symbol">;
  def : AssemblerExpansion<(!cast<Instruction>(NAME) $rt, $symbol),
                           [!con(!setdagop(base, LUi), (LUi (Hi $symbol))),
                            !con((access $rt), !setdagop(base, access), (access (Lo $symbol)))]>;
}

foreach name = ["LB", "LBu", "LH", "LHu", "LW"] in
  defm name # Symbol : AtSymbol<!cast<Instruction>(name), !tolower(name), (ops $rt)>;
foreach name = ["SB", "SH", "SW"] in
  defm name # Symbol : AtSymbol<!cast<Instruction>(name), !tolower(name), (ops AT)>;

// A branch on an order leaves its comparison in $at.
multiclass BranchOnOrder<dag comparison, Instruction branch> {
  def NAME : MipsPseudo<(outs), (ins GPR32:$rs, GPR32:$rt, brtarget:$to), [], !tolower(NAME),
                        "$rs, $rt, $to">;
  def : AssemblerExpansion<(!cast<Instruction>(NAME) $rs, $rt, $to),
                           [comparison, (branch AT, ZERO, $to)]>;
}

defm BLT  : BranchOnOrder<(SLT AT, $rs, $rt), BNE>;
defm BGE  : BranchOnOrder<(SLT AT, $rs, $rt), BEQ>;
defm BGT  : BranchOnOrder<(SLT AT, $rt, $rs), BNE>;
defm BLE  : BranchOnOrder<(SLT AT, $rt, $rs), BEQ>;
defm BLTU : BranchOnOrder<(SLTu AT, $rs, $rt), BNE>;
defm BGEU : BranchOnOrder<(SLTu AT, $rs, $rt), BEQ>;
defm BGTU : BranchOnOrder<(SLTu AT, $rt, $rs), BNE>;
defm BLEU : BranchOnOrder<(SLTu AT, $rt, $rs), BEQ>;
