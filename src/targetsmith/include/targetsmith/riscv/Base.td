// RV32I and RV64I.

def LUI : RVInstU<OPC_LUI, (outs GPR:$rd), (ins uimm20_lui:$imm20), "lui", "$rd, $imm20">,
          Semantics<[(set $rd, (sext_inreg (shl $imm20, 12), i32))]>;
def AUIPC : RVInstU<OPC_AUIPC, (outs GPR:$rd), (ins uimm20_auipc:$imm20), "auipc", "$rd, $imm20">,
            Semantics<[(set $rd, (add pc, (sext_inreg (shl $imm20, 12), i32)))]>;

//===--- Arithmetic -------------------------------------------------------------------------===//

def ADDI  : ALU_ri<0b000, "addi">,  OnImmediate<add>;
def SLTI  : ALU_ri<0b010, "slti">,  OnImmediate<setlt>;
def SLTIU : ALU_ri<0b011, "sltiu">, OnImmediate<setult>;
def XORI  : ALU_ri<0b100, "xori">,  OnImmediate<xor>;
def ORI   : ALU_ri<0b110, "ori">,   OnImmediate<or>;
def ANDI  : ALU_ri<0b111, "andi">,  OnImmediate<and>;

def SLLI : Shift_ri<0b00000, 0b001, "slli">, Computes<(shl GPR:$rs1, uimmlog2xlen:$shamt)>;
def SRLI : Shift_ri<0b00000, 0b101, "srli">, Computes<(srl GPR:$rs1, uimmlog2xlen:$shamt)>;
def SRAI : Shift_ri<0b01000, 0b101, "srai">, Computes<(sra GPR:$rs1, uimmlog2xlen:$shamt)>;

def ADD  : ALU_rr<0b0000000, 0b000, "add", true>, OnRegisters<add>;
def SUB  : ALU_rr<0b0100000, 0b000, "sub">,       OnRegisters<sub>;
def SLL  : ALU_rr<0b0000000, 0b001, "sll">,       OnRegisters<shl>;
def SLT  : ALU_rr<0b0000000, 0b010, "slt">,       OnRegisters<setlt>;
def SLTU : ALU_rr<0b0000000, 0b011, "sltu">,      OnRegisters<setult>;
def XOR  : ALU_rr<0b0000000, 0b100, "xor", true>, OnRegisters<xor>;
def SRL  : ALU_rr<0b0000000, 0b101, "srl">,       OnRegisters<srl>;
def SRA  : ALU_rr<0b0100000, 0b101, "sra">,       OnRegisters<sra>;
def OR   : ALU_rr<0b0000000, 0b110, "or", true>,  OnRegisters<or>;
def AND  : ALU_rr<0b0000000, 0b111, "and", true>, OnRegisters<and>;

let Predicates = [IsRV64] in {
  def ADDIW : ALU_ri<0b000, "addiw", OPC_OP_IMM_32>, OnWords<add, (trunc simm12:$imm12)>;
  def SLLIW : ShiftW_ri<0b0000000, 0b001, "slliw">, OnWords<shl, (trunc uimm5:$shamt)>;
  def SRLIW : ShiftW_ri<0b0000000, 0b101, "srliw">, OnWords<srl, (trunc uimm5:$shamt)>;
  def SRAIW : ShiftW_ri<0b0100000, 0b101, "sraiw">, OnWords<sra, (trunc uimm5:$shamt)>;

  def ADDW : ALUW_rr<0b0000000, 0b000, "addw", true>, OnWords<add>;
  def SUBW : ALUW_rr<0b0100000, 0b000, "subw">,       OnWords<sub>;
  def SLLW : ALUW_rr<0b0000000, 0b001, "sllw">,       OnWords<shl>;
  def SRLW : ALUW_rr<0b0000000, 0b101, "srlw">,       OnWords<srl>;
  def SRAW : ALUW_rr<0b0100000, 0b101, "sraw">,       OnWords<sra>;
}

//===--- Memory -----------------------------------------------------------------------------===//

class Loads<PatFrag op> : Semantics<[(set $rd, (op (add $rs1, $imm12)))]>;
class Stores<PatFrag op> : Semantics<[(op $rs2, (add $rs1, $imm12))]>;

def LB  : Load_ri<0b000, "lb">,  Loads<sextloadi8>;
def LH  : Load_ri<0b001, "lh">,  Loads<sextloadi16>;
def LW  : Load_ri<0b010, "lw">,  Loads<sextloadi32>;
def LBU : Load_ri<0b100, "lbu">, Loads<zextloadi8>;
def LHU : Load_ri<0b101, "lhu">, Loads<zextloadi16>;

def SB : Store_rri<0b000, "sb">, Stores<truncstorei8>;
def SH : Store_rri<0b001, "sh">, Stores<truncstorei16>;
def SW : Store_rri<0b010, "sw">, Stores<truncstorei32>;

let Predicates = [IsRV64] in {
  def LWU : Load_ri<0b110, "lwu">,  Loads<zextloadi32>;
  def LD  : Load_ri<0b011, "ld">,   Loads<load>;
  def SD  : Store_rri<0b011, "sd">, Stores<store>;
}

//===--- Control ----------------------------------------------------------------------------===//

class BranchesIf<PatFrag condition> {
  list<dag> Pattern = [(brcond (XLenVT (condition GPR:$rs1, GPR:$rs2)), bb:$imm12)];
}

def BEQ  : BranchCC_rri<0b000, "beq">,  BranchesIf<seteq>;
def BNE  : BranchCC_rri<0b001, "bne">,  BranchesIf<setne>;
def BLT  : BranchCC_rri<0b100, "blt">,  BranchesIf<setlt>;
def BGE  : BranchCC_rri<0b101, "bge">,  BranchesIf<setge>;
def BLTU : BranchCC_rri<0b110, "bltu">, BranchesIf<setult>;
def BGEU : BranchCC_rri<0b111, "bgeu">, BranchesIf<setuge>;

def JAL : RVInstJ<OPC_JAL, (outs GPR:$rd), (ins simm21_lsb0_jal:$imm20), "jal", "$rd, $imm20">,
          Semantics<[(set $rd, next_pc), (set pc, $imm20)]>;
def JALR : RVInstI<0b000, OPC_JALR, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12), "jalr",
                   "$rd, ${imm12}(${rs1})">,
           Semantics<[(set $rd, next_pc), (set pc, (and (add $rs1, $imm12), -2))]>;

//===--- The system -------------------------------------------------------------------------===//

def : Waiver<"ambiguous-encoding", ["UNIMP"], "it is a write to a read-only CSR, which traps">;

class WithoutRegisters<bits<12> imm12, bits<3> funct3, RISCVOpcode opcode, string opcodestr>
    : RVInstIUnary<imm12, funct3, opcode, (outs), (ins), opcodestr, ""> {
  let rs1 = 0;
  let rd = 0;
}

let hasSideEffects = true in {
  def ECALL  : WithoutRegisters<0x000, 0b000, OPC_SYSTEM, "ecall">, Semantics<[(host_call)]>;
  def EBREAK : WithoutRegisters<0x001, 0b000, OPC_SYSTEM, "ebreak">, Semantics<[(trap)]>;
  def UNIMP  : WithoutRegisters<0xc00, 0b001, OPC_SYSTEM, "unimp"> { let Pattern = [(trap)]; }

  // With one hart and no caches, there is nothing to wait for.
  def FENCE_TSO : WithoutRegisters<0x833, 0b000, OPC_MISC_MEM, "fence.tso">, Semantics<[]>;
  def FENCE : RVInstIBase<0b000, OPC_MISC_MEM, (outs), (ins FenceArg:$pred, FenceArg:$succ),
                          "fence", "$pred, $succ">, Semantics<[]> {
    bits<4> pred;
    bits<4> succ;
    let rs1 = 0;
    let rd = 0;
    let Inst{31-28} = 0;
    let Inst{27-24} = pred;
    let Inst{23-20} = succ;
  }
}
