// Pseudo instructions, and the other spellings that assembly allows.

let isBarrier = true, isTerminator = true in {
  let isBranch = true in
  def PseudoBR : Pseudo<(outs), (ins simm21_lsb0_jal:$imm20), [(br bb:$imm20)]>,
                 PseudoInstExpansion<(JAL X0, simm21_lsb0_jal:$imm20)>;

  let isBranch = true, isIndirectBranch = true in
  def PseudoBRIND : Pseudo<(outs), (ins GPRJALR:$rs1), [(brind GPRJALR:$rs1)]>,
                    PseudoInstExpansion<(JALR X0, GPR:$rs1, 0)>;

  let isReturn = true in
  def PseudoRET : Pseudo<(outs), (ins), [(return)]>, PseudoInstExpansion<(JALR X0, X1, 0)>;
}

let isCall = true, Defs = [X1] in {
  def PseudoCALL : Pseudo<(outs), (ins call_symbol:$func), [], "call", "$func">,
                   Expansion<[(AUIPC X1, (HI20 $func)), (JALR X1, X1, (LO12 $func))]>;
  def PseudoCALLIndirect : Pseudo<(outs), (ins GPRJALR:$rs1), [(call GPRJALR:$rs1)]>,
                           PseudoInstExpansion<(JALR X1, GPR:$rs1, 0)>;
}

let isCall = true, isReturn = true, isBarrier = true, isTerminator = true in {
  let Defs = [X6] in
  def PseudoTAIL : Pseudo<(outs), (ins call_symbol:$func), [], "tail", "$func">,
                   Expansion<[(AUIPC X6, (HI20 $func)), (JALR X0, X6, (LO12 $func))]>;
  def PseudoTAILIndirect : Pseudo<(outs), (ins GPRTC:$rs1), [(tail_call GPRTC:$rs1)]>,
                           PseudoInstExpansion<(JALR X0, GPR:$rs1, 0)>;
}

def : Pat<(call tglobaladdr:$func), (PseudoCALL tglobaladdr:$func)>;
def : Pat<(tail_call tglobaladdr:$func), (PseudoTAIL tglobaladdr:$func)>;

def : Nop<(ADDI X0, X0, 0)>;

//===--- Aliases. Where several fit, the highest priority is printed; 0 is never printed. ---===//

def : InstAlias<"nop", (ADDI X0, X0, 0), 3>;
def : InstAlias<"li $rd, $imm", (ADDI GPR:$rd, X0, simm12:$imm), 2>;
def : InstAlias<"mv $rd, $rs", (ADDI GPR:$rd, GPR:$rs, 0)>;
def : InstAlias<"not $rd, $rs", (XORI GPR:$rd, GPR:$rs, -1)>;
def : InstAlias<"neg $rd, $rs", (SUB GPR:$rd, X0, GPR:$rs)>;
def : InstAlias<"zext.b $rd, $rs", (ANDI GPR:$rd, GPR:$rs, 255)>;

let Predicates = [IsRV64] in {
  def : InstAlias<"negw $rd, $rs", (SUBW GPR:$rd, X0, GPR:$rs)>;
  def : InstAlias<"sext.w $rd, $rs", (ADDIW GPR:$rd, GPR:$rs, 0)>;
}

def : InstAlias<"seqz $rd, $rs", (SLTIU GPR:$rd, GPR:$rs, 1)>;
def : InstAlias<"snez $rd, $rs", (SLTU GPR:$rd, X0, GPR:$rs)>;
def : InstAlias<"sltz $rd, $rs", (SLT GPR:$rd, GPR:$rs, X0)>;
def : InstAlias<"sgtz $rd, $rs", (SLT GPR:$rd, X0, GPR:$rs)>;
def : InstAlias<"sgt $rd, $rs, $rt", (SLT GPR:$rd, GPR:$rt, GPR:$rs), 0>;
def : InstAlias<"sgtu $rd, $rs, $rt", (SLTU GPR:$rd, GPR:$rt, GPR:$rs), 0>;

def : InstAlias<"beqz $rs, $to", (BEQ GPR:$rs, X0, bare_simm13_lsb0:$to)>;
def : InstAlias<"bnez $rs, $to", (BNE GPR:$rs, X0, bare_simm13_lsb0:$to)>;
def : InstAlias<"blez $rs, $to", (BGE X0, GPR:$rs, bare_simm13_lsb0:$to)>;
def : InstAlias<"bgez $rs, $to", (BGE GPR:$rs, X0, bare_simm13_lsb0:$to)>;
def : InstAlias<"bltz $rs, $to", (BLT GPR:$rs, X0, bare_simm13_lsb0:$to)>;
def : InstAlias<"bgtz $rs, $to", (BLT X0, GPR:$rs, bare_simm13_lsb0:$to)>;

class SwappedBranch<string mnemonic, Instruction branch>
    : InstAlias<mnemonic # " $rs, $rt, $to", (branch GPR:$rt, GPR:$rs, bare_simm13_lsb0:$to), 0>;

def : SwappedBranch<"bgt", BLT>;
def : SwappedBranch<"ble", BGE>;
def : SwappedBranch<"bgtu", BLTU>;
def : SwappedBranch<"bleu", BGEU>;

def : InstAlias<"j $to", (JAL X0, simm21_lsb0_jal:$to)>;
def : InstAlias<"jal $to", (JAL X1, simm21_lsb0_jal:$to)>;
def : InstAlias<"ret", (JALR X0, X1, 0), 4>;
def : InstAlias<"jr $rs", (JALR X0, GPR:$rs, 0), 3>;
def : InstAlias<"jalr $rs", (JALR X1, GPR:$rs, 0), 3>;
def : InstAlias<"jalr $rd, $rs", (JALR GPR:$rd, GPR:$rs, 0), 2>;
def : InstAlias<"jr ${offset}(${rs})", (JALR X0, GPR:$rs, simm12:$offset)>;
def : InstAlias<"jalr ${offset}(${rs})", (JALR X1, GPR:$rs, simm12:$offset)>;
def : InstAlias<"jalr $rd, $rs, $offset", (JALR GPR:$rd, GPR:$rs, simm12:$offset), 0>;

def : InstAlias<"fence", (FENCE 0xf, 0xf)>;
