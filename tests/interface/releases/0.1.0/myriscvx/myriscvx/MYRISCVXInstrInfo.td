// Instructions and patterns. Where a Pattern cannot say what an instruction does, Semantics does.

//===--- Nodes and operands -----------------------------------------------------------------===//

def SDT_MYRISCVXCall : SDTypeProfile<0, -1, [SDTCisVT<0, XLenVT>]>;

def MYRISCVXCall : SDNode<"MYRISCVXISD::CALL", SDT_MYRISCVXCall,
                          [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;
def MYRISCVXRet : SDNode<"MYRISCVXISD::Ret", SDTNone, [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;

class Immediate<code test> : Operand<XLenVT>, ImmLeaf<XLenVT, test>;

def simm12 : Immediate<[{ return isInt<12>(Imm); }]>;
def simm32 : Immediate<[{ return isInt<32>(Imm); }]>;
def uimm20 : Immediate<[{ return isUInt<20>(Imm); }]>;
def shamt : Immediate<[{ return Imm >= 0 && Imm < (Subtarget->hasRV64() ? 64 : 32); }]>;
def shamtw : Immediate<[{ return isUInt<5>(Imm); }]>;
def upper_only : ImmLeaf<XLenVT, [{ return isShiftedInt<20, 12>(Imm); }]>;

def brtarget : BranchTarget<1>;
def calltarget : Operand<XLenVT>, PCRelative;

def mem : Operand<XLenVT>, PrintedBy<"printMemOperand"> {
  let MIOperandInfo = (ops GPR, simm12);
  let PrintMethod = "printMemOperand";
}
def addr : ComplexPattern<XLenVT, 2, "SelectAddr", [frameindex]>;

def HI20 : AddressPart<"%hi($)", "((Imm + 0x800) >> 12) & 0xfffff">;
def LO12 : AddressPart<"%lo($)", "SignExtend64<12>(Imm)">;

//===--- Arithmetic -------------------------------------------------------------------------===//

defvar OP_IMM = 0b0010011;
defvar OP_IMM_32 = 0b0011011;
defvar OP = 0b0110011;
defvar OP_32 = 0b0111011;

class ArithLogicR<bits<7> funct7, bits<3> funct3, string mnemonic, SDPatternOperator op>
    : MYRISCVX_R<OP, funct3, funct7, mnemonic, [(set GPR:$rd, (op GPR:$rs1, GPR:$rs2))]>;

class WithImmediate<bits<7> opcode, bits<3> funct3, string mnemonic, Operand kind, list<dag> pattern>
    : MYRISCVX_I<opcode, funct3, (outs GPR:$rd), (ins GPR:$rs1, kind:$imm),
                 mnemonic # "\t$rd, $rs1, $imm", pattern>;

class ArithLogicI<bits<3> funct3, string mnemonic, SDPatternOperator op, Immediate kind = simm12>
    : WithImmediate<OP_IMM, funct3, mnemonic, kind, [(set GPR:$rd, (op GPR:$rs1, kind:$imm))]>;

class ShiftI<bits<6> funct6, bits<3> funct3, string mnemonic, SDNode op>
    : ArithLogicI<funct3, mnemonic, op, shamt> { let Inst{31-26} = funct6; }

def ADDI  : ArithLogicI<0b000, "addi", add>;
def SLTI  : ArithLogicI<0b010, "slti", setlt>;
def SLTIU : ArithLogicI<0b011, "sltiu", setult>;
def XORI  : ArithLogicI<0b100, "xori", xor>;
def ORI   : ArithLogicI<0b110, "ori", or>;
def ANDI  : ArithLogicI<0b111, "andi", and>;

def SLLI : ShiftI<0x00, 0b001, "slli", shl>;
def SRLI : ShiftI<0x00, 0b101, "srli", srl>;
def SRAI : ShiftI<0x10, 0b101, "srai", sra>;

def ADD  : ArithLogicR<0x00, 0b000, "add", add>;
def SUB  : ArithLogicR<0x20, 0b000, "sub", sub>;
def SLL  : ArithLogicR<0x00, 0b001, "sll", shl>;
def SLT  : ArithLogicR<0x00, 0b010, "slt", setlt>;
def SLTU : ArithLogicR<0x00, 0b011, "sltu", setult>;
def XOR  : ArithLogicR<0x00, 0b100, "xor", xor>;
def SRL  : ArithLogicR<0x00, 0b101, "srl", srl>;
def SRA  : ArithLogicR<0x20, 0b101, "sra", sra>;
def OR   : ArithLogicR<0x00, 0b110, "or", or>;
def AND  : ArithLogicR<0x00, 0b111, "and", and>;

def MUL   : ArithLogicR<0x01, 0b000, "mul", mul>;
def MULH  : ArithLogicR<0x01, 0b001, "mulh", mulhs>;
def MULHU : ArithLogicR<0x01, 0b011, "mulhu", mulhu>;
def DIV   : ArithLogicR<0x01, 0b100, "div", sdiv>;
def DIVU  : ArithLogicR<0x01, 0b101, "divu", udiv>;
def REM   : ArithLogicR<0x01, 0b110, "rem", srem>;
def REMU  : ArithLogicR<0x01, 0b111, "remu", urem>;

def MULHSU : MYRISCVX_R<OP, 0b010, 0x01, "mulhsu", []>,
             Semantics<[(set $rd, (add (mulhs $rs1, $rs2), (select (setlt $rs2, 0), $rs1, 0)))]>;

defvar UpperImmediate = (sext_inreg (shl $imm, 12), i32);

def LUI : MYRISCVX_U<0b0110111, (ins uimm20:$imm), "lui\t$rd, $imm">,
          Semantics<[(set $rd, UpperImmediate)]>;
def AUIPC : MYRISCVX_U<0b0010111, (ins uimm20:$imm), "auipc\t$rd, $imm">,
            Semantics<[(set $rd, (add pc, UpperImmediate))]>;

//===--- Arithmetic on the low 32 bits of 64 ------------------------------------------------===//

class OnLowWords<SDNode op, dag right>
    : Semantics<[(set $rd, (sext (i32 (op (trunc $rs1), (i32 (trunc right))))))]>;

class WordR<bits<7> funct7, bits<3> funct3, string mnemonic, SDNode op>
    : MYRISCVX_R<OP_32, funct3, funct7, mnemonic, []>, OnLowWords<op, (i64 $rs2)>;

class WordI<bits<3> funct3, string mnemonic, SDNode op, Operand kind>
    : WithImmediate<OP_IMM_32, funct3, mnemonic, kind, []>, OnLowWords<op, (i64 $imm)>;

class WordShiftI<bits<7> funct7, bits<3> funct3, string mnemonic, SDNode op>
    : WordI<funct3, mnemonic, op, shamtw> { let Inst{31-25} = funct7; }

let Predicates = [IsRV64] in {
  def ADDIW : WordI<0b000, "addiw", add, simm12>;
  def SLLIW : WordShiftI<0x00, 0b001, "slliw", shl>;
  def SRLIW : WordShiftI<0x00, 0b101, "srliw", srl>;
  def SRAIW : WordShiftI<0x20, 0b101, "sraiw", sra>;

  def ADDW  : WordR<0x00, 0b000, "addw", add>;
  def SUBW  : WordR<0x20, 0b000, "subw", sub>;
  def SLLW  : WordR<0x00, 0b001, "sllw", shl>;
  def SRLW  : WordR<0x00, 0b101, "srlw", srl>;
  def SRAW  : WordR<0x20, 0b101, "sraw", sra>;
  def MULW  : WordR<0x01, 0b000, "mulw", mul>;
  def DIVW  : WordR<0x01, 0b100, "divw", sdiv>;
  def DIVUW : WordR<0x01, 0b101, "divuw", udiv>;
  def REMW  : WordR<0x01, 0b110, "remw", srem>;
  def REMUW : WordR<0x01, 0b111, "remuw", urem>;

  def : Pat<(i64 (sext_inreg GPR:$a, i32)), (ADDIW GPR:$a, 0)>;
  def : Pat<(i64 (sext_inreg (add GPR:$a, simm12:$b), i32)), (ADDIW GPR:$a, simm12:$b)>;
  def : Pat<(i64 (sext_inreg (add GPR:$a, GPR:$b), i32)), (ADDW GPR:$a, GPR:$b)>;
  def : Pat<(i64 (sext_inreg (sub GPR:$a, GPR:$b), i32)), (SUBW GPR:$a, GPR:$b)>;
  def : Pat<(i64 (sext_inreg (mul GPR:$a, GPR:$b), i32)), (MULW GPR:$a, GPR:$b)>;
}

//===--- Constants and addresses ------------------------------------------------------------===//

def : Pat<(simm12:$n), (ADDI (XLenVT ZERO), simm12:$n)>;
def : Pat<(upper_only:$n), (LUI (HI20 imm:$n))>;
def : Pat<(i32 imm:$n), (ADDI (LUI (HI20 imm:$n)), (LO12 imm:$n))>, Requires<[IsRV32]>;
def : Pat<(i64 simm32:$n), (ADDIW (LUI (HI20 imm:$n)), (LO12 imm:$n))>, Requires<[IsRV64]>;
def : Pat<(XLenVT tglobaladdr:$g), (ADDI (LUI (HI20 tglobaladdr:$g)), (LO12 tglobaladdr:$g))>;

//===--- Memory -----------------------------------------------------------------------------===//

class Load<bits<3> funct3, string mnemonic, PatFrag op>
    : MYRISCVX_I<0b0000011, funct3, (outs GPR:$rd), (ins (mem $rs1, $imm):$addr),
                 mnemonic # "\t$rd, $addr", [(set GPR:$rd, (op addr:$addr))]>;

class Store<bits<3> funct3, string mnemonic, PatFrag op>
    : MYRISCVX_S<funct3, (ins GPR:$rs2, (mem $rs1, $imm):$addr), mnemonic # "\t$rs2, $addr",
                 [(op GPR:$rs2, addr:$addr)]>;

def LB  : Load<0b000, "lb", sextloadi8>;
def LH  : Load<0b001, "lh", sextloadi16>;
def LW  : Load<0b010, "lw", sextloadi32>;
def LBU : Load<0b100, "lbu", zextloadi8>;
def LHU : Load<0b101, "lhu", zextloadi16>;

def SB : Store<0b000, "sb", truncstorei8>;
def SH : Store<0b001, "sh", truncstorei16>;
def SW : Store<0b010, "sw", truncstorei32>;

let Predicates = [IsRV32] in {
  def : Pat<(i32 (load addr:$addr)), (LW addr:$addr)>;
  def : Pat<(store (i32 GPR:$value), addr:$addr), (SW GPR:$value, addr:$addr)>;
}

let Predicates = [IsRV64] in {
  def LWU : Load<0b110, "lwu", zextloadi32>;
  def LD  : Load<0b011, "ld", load>;
  def SD  : Store<0b011, "sd", store>;
}

//===--- Control ----------------------------------------------------------------------------===//

let isBranch = true, isTerminator = true in
class CBranch<bits<3> funct3, string mnemonic, PatFrag condition>
    : MYRISCVX_B<funct3, (ins GPR:$rs1, GPR:$rs2, brtarget:$imm), mnemonic # "\t$rs1, $rs2, $imm",
                 [(brcond (XLenVT (condition GPR:$rs1, GPR:$rs2)), bb:$imm)]>;

def BEQ  : CBranch<0b000, "beq", seteq>;
def BNE  : CBranch<0b001, "bne", setne>;
def BLT  : CBranch<0b100, "blt", setlt>;
def BGE  : CBranch<0b101, "bge", setge>;
def BLTU : CBranch<0b110, "bltu", setult>;
def BGEU : CBranch<0b111, "bgeu", setuge>;

class JumpsTo<dag destination> : Semantics<[(set pc, destination), (set $rd, next_pc)]>;

def JAL : MYRISCVX_J<(ins brtarget:$imm), "jal\t$rd, $imm">, JumpsTo<(XLenVT $imm)>;
def JALR : MYRISCVX_I<0b1100111, 0b000, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm),
                      "jalr\t$rd, ${imm}(${rs1})", []>, JumpsTo<(and (add $rs1, $imm), -2)>;

let isTerminator = true, isBarrier = true in {
  let isBranch = true in
  def PseudoBR : MYRISCVXPseudo<(outs), (ins brtarget:$to), "", [(br bb:$to)]>,
                 PseudoInstExpansion<(JAL ZERO, brtarget:$to)>;

  let isBranch = true, isIndirectBranch = true in
  def PseudoBRIND : MYRISCVXPseudo<(outs), (ins GPR:$to), "", [(brind GPR:$to)]>,
                    PseudoInstExpansion<(JALR ZERO, GPR:$to, 0)>;

  let isReturn = true in
  def RetRA : MYRISCVXPseudo<(outs), (ins), "", [(MYRISCVXRet)]>,
              PseudoInstExpansion<(JALR ZERO, RA, 0)>;
}

let isCall = true, Defs = [RA] in {
  def PseudoCALL : MYRISCVXPseudo<(outs), (ins calltarget:$to), "call\t$to", []>,
                   Expansion<[(AUIPC RA, (HI20 $to)), (JALR RA, RA, (LO12 $to))]>;
  def PseudoCALLReg : MYRISCVXPseudo<(outs), (ins GPR:$to), "", [(MYRISCVXCall GPR:$to)]>,
                      PseudoInstExpansion<(JALR RA, GPR:$to, 0)>;
}

def : Pat<(MYRISCVXCall tglobaladdr:$to), (PseudoCALL tglobaladdr:$to)>;
def : Pat<(MYRISCVXCall texternalsym:$to), (PseudoCALL texternalsym:$to)>;

let hasSideEffects = true in
class System<bits<12> funct12, string mnemonic, list<dag> pattern>
    : MYRISCVXWord<(outs), (ins), mnemonic, pattern> {
  let Inst = {funct12, 0b0000000000000, 0b1110011};
}

def ECALL  : System<0, "ecall", []>;
def EBREAK : System<1, "ebreak", [(trap)]>;

//===--- Other spellings --------------------------------------------------------------------===//

def : InstAlias<"nop", (ADDI ZERO, ZERO, 0), 3>;
def : InstAlias<"li\t$rd, $imm", (ADDI GPR:$rd, ZERO, simm12:$imm), 2>;
def : InstAlias<"mv\t$rd, $rs", (ADDI GPR:$rd, GPR:$rs, 0)>;
def : InstAlias<"not\t$rd, $rs", (XORI GPR:$rd, GPR:$rs, -1)>;
def : InstAlias<"neg\t$rd, $rs", (SUB GPR:$rd, ZERO, GPR:$rs)>;
def : InstAlias<"beqz\t$rs, $to", (BEQ GPR:$rs, ZERO, brtarget:$to)>;
def : InstAlias<"bnez\t$rs, $to", (BNE GPR:$rs, ZERO, brtarget:$to)>;
def : InstAlias<"j\t$to", (JAL ZERO, brtarget:$to)>;
def : InstAlias<"jal\t$to", (JAL RA, brtarget:$to)>;
def : InstAlias<"ret", (JALR ZERO, RA, 0), 2>;
def : InstAlias<"jr\t$rs", (JALR ZERO, GPR:$rs, 0)>;
def : InstAlias<"jalr\t$rs", (JALR RA, GPR:$rs, 0)>;
