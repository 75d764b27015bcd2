// The pseudo instructions that only the assembler expands, and its directives.

def any_number : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return true; }]>;

// LoadImmediate.td has its expansions.
def PseudoLI : Pseudo<(outs GPR:$rd), (ins any_number:$imm), [], "li", "$rd, $imm">;

//===--- Addresses that are relative to the pc ----------------------------------------------===//

def PCRelHI20       : UpperPart<"%pcrel_hi($)">;
def PCRelLO12       : LowerPart<"%pcrel_lo($)">;
def GOTPCRelHI20    : UpperPart<"%got_pcrel_hi($)">;
def TLSIEPCRelHI20  : UpperPart<"%tls_ie_pcrel_hi($)">;
def TLSGDPCRelHI20  : UpperPart<"%tls_gd_pcrel_hi($)">;
def TLSDescHI20     : UpperPart<"%tlsdesc_hi($)">;
def TLSDescLoadLO12 : LowerPart<"%tlsdesc_load_lo($)">;
def TLSDescAddLO12  : LowerPart<"%tlsdesc_add_lo($)">;
def TLSDescCall     : AddressPart<"%tlsdesc_call($)", "0">;
def TPRelAdd        : AddressPart<"%tprel_add($)", "0">;

def bare_symbol : Operand<XLenVT>;
def only_symbol : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return false; }]>;

class AddressPseudo<string mnemonic, Operand type = only_symbol>
    : Pseudo<(outs GPR:$rd), (ins type:$symbol), [], mnemonic, "$rd, $symbol"> {
  let Size = 8;
}

def PseudoLLA       : AddressPseudo<"lla", bare_symbol>;
def PseudoLA        : AddressPseudo<"la", bare_symbol>;
def PseudoLA_TLS_GD : AddressPseudo<"la.tls.gd">;
let mayLoad = true in {
  def PseudoLGA       : AddressPseudo<"lga">;
  def PseudoLA_TLS_IE : AddressPseudo<"la.tls.ie">;
}

class AfterAUIPC<Instruction pseudo, SDNodeXForm part, Instruction second>
    : AssemblerExpansion<(pseudo $rd, $symbol),
                         [(AUIPC $rd, (part $symbol)), (second $rd, $rd, (PCRelLO12 $start))]> {
  let LabelName = "pcrel_hi";
}

foreach pseudo = [PseudoLLA, PseudoLA] in
  def : AssemblerExpansion<(pseudo $rd, any_number:$imm), [(PseudoLI $rd, $imm)]>;

let IsForPIC = true in def : AssemblerExpansion<(PseudoLA $rd, $symbol), [(PseudoLGA $rd, $symbol)]>;
def : AssemblerExpansion<(PseudoLA $rd, $symbol), [(PseudoLLA $rd, $symbol)]>;
def : AfterAUIPC<PseudoLLA, PCRelHI20, ADDI>;
def : AfterAUIPC<PseudoLA_TLS_GD, TLSGDPCRelHI20, ADDI>;

// The first whose instruction the variant has.
foreach load = [LD, LW] in {
  def : AfterAUIPC<PseudoLGA, GOTPCRelHI20, load>;
  def : AfterAUIPC<PseudoLA_TLS_IE, TLSIEPCRelHI20, load>;
}

multiclass LoadAtSymbol<Instruction load> {
  def "" : AddressPseudo<!tolower(!cast<string>(load))>, Requires<load.Predicates>;
  def : AfterAUIPC<!cast<Instruction>(NAME), PCRelHI20, load>;
}

multiclass AccessAtSymbol<Instruction access, RegisterClass values, list<Predicate> predicates> {
  def "" : Pseudo<(outs GPR:$base), (ins values:$value, only_symbol:$symbol), [],
                  !tolower(!cast<string>(access)), "$value, $symbol, $base">, Requires<predicates>;
  let LabelName = "pcrel_hi" in
  def : AssemblerExpansion<(!cast<Instruction>(NAME) $base, $value, $symbol),
                           [(AUIPC $base, (PCRelHI20 $symbol)),
                            (access $value, $base, (PCRelLO12 $start))]>;
}

foreach load = [LB, LBU, LH, LHU, LW, LWU, LD] in defm Pseudo#load : LoadAtSymbol<load>;
foreach store = [SB, SH, SW, SD] in defm Pseudo#store : AccessAtSymbol<store, GPR, store.Predicates>;

// Their last operands tell the linker which symbol they belong to.
def PseudoAddTPRel : Pseudo<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, only_symbol:$symbol), [], "add",
                            "$rd, $rs1, $rs2, $symbol">,
                     Expansion<[(ADD $rd, $rs1, $rs2)]>;
def PseudoTLSDESCCall : Pseudo<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12, only_symbol:$symbol), [],
                               "jalr", "$rd, ${imm12}(${rs1}), $symbol">,
                        Expansion<[(JALR $rd, $rs1, $imm12)]>;

def PseudoCALLReg : Pseudo<(outs GPR:$rd), (ins call_symbol:$func), [], "call", "$rd, $func">,
                    Expansion<[(AUIPC $rd, (HI20 $func)), (JALR $rd, $rd, (LO12 $func))]>;
def PseudoJump : Pseudo<(outs GPR:$rd), (ins call_symbol:$func), [], "jump", "$func, $rd">,
                 Expansion<[(AUIPC $rd, (HI20 $func)), (JALR X0, $rd, (LO12 $func))]>;

//===--- Extensions by two shifts -----------------------------------------------------------===//

class BitsAboveWidth<int width> : Computed<"(Subtarget->is64Bit() ? 64 : 32) - " # width>;
foreach width = [8, 16, 32] in def BitsAbove#width : BitsAboveWidth<width>;

multiclass ExtendByShifts<string mnemonic, Instruction back, SDNodeXForm amount,
                          list<Predicate> predicates> {
  def "" : Pseudo<(outs GPR:$rd), (ins GPR:$rs), [], mnemonic, "$rd, $rs">, Requires<predicates>;
  let Predicates = predicates in
  def : AssemblerExpansion<(!cast<Instruction>(NAME) $rd, $rs),
                           [(SLLI $rd, $rs, (amount 0)), (back $rd, $rd, (amount 0))]>;
}

defm PseudoSEXT_B : ExtendByShifts<"sext.b", SRAI, BitsAbove8, [NoStdExtZbb]>;
defm PseudoSEXT_H : ExtendByShifts<"sext.h", SRAI, BitsAbove16, [NoStdExtZbb]>;
defm PseudoZEXT_H : ExtendByShifts<"zext.h", SRLI, BitsAbove16, [NoStdExtZbb]>;
defm PseudoZEXT_W : ExtendByShifts<"zext.w", SRLI, BitsAbove32, [IsRV64, NoStdExtZba]>;

//===--- Branches that do not reach ---------------------------------------------------------===//

foreach pair = [[BEQ, BNE], [BLT, BGE], [BLTU, BGEU]] in
  foreach n = [0, 1] in {
    defvar branch = pair[n];
    defvar opposite = pair[!sub(1, n)];
    def : LongBranch<(branch $rs1, $rs2, $to), [(opposite $rs1, $rs2, $end), (JAL X0, $to)]>;
  }

//===--- Directives -------------------------------------------------------------------------===//

def : ModeDirectives {
  let Save = ".option push";
  let Restore = ".option pop";
  let Features = ".option arch";
  let PIC = ".option pic";
  let NoPIC = ".option nopic";
  let Exact = ".option exact";
  let NoExact = ".option noexact";
}

def : FeatureDirective<".option rvc", ["+c"]>;
def : FeatureDirective<".option norvc", ["-zca"]>;
def : FeatureDirective<".option relax", ["+relax"]>;
def : FeatureDirective<".option norelax", ["-relax"]>;
def : TargetDirectives { let Ignored = [".option csr-check", ".option no-csr-check"]; }
