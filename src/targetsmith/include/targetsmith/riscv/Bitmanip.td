// Zba, Zbb, Zbs and Zicond.

class Unary_r<bits<12> imm12, bits<3> funct3, string opcodestr, RISCVOpcode opcode = OPC_OP_IMM>
    : RVInstIUnary<imm12, funct3, opcode, (outs GPR:$rd), (ins GPR:$rs1), opcodestr, "$rd, $rs1">;

// The spelling of an instruction on registers also serves its twin with an immediate.
class ImmediateSpelling<string mnemonic, Instruction twin, Operand type = uimmlog2xlen>
    : InstAlias<mnemonic # " $rd, $rs1, $imm", (twin GPR:$rd, GPR:$rs1, type:$imm), 0>;

//===--- Zba --------------------------------------------------------------------------------===//

defvar LowWord = (and GPR:$rs1, 0xffffffff);

foreach n = 1...3 in {
  let Predicates = [HasStdExtZba] in
  def SH#n#ADD : ALU_rr<0b0010000, !mul(n, 2), "sh" # n # "add">,
                 Computes<(add (shl GPR:$rs1, (XLenVT n)), GPR:$rs2)>;
  let Predicates = [HasStdExtZba, IsRV64] in
  def SH#n#ADD_UW : ALUW_rr<0b0010000, !mul(n, 2), "sh" # n # "add.uw">,
                    Computes<(add (shl LowWord, (XLenVT n)), GPR:$rs2)>;
}

let Predicates = [HasStdExtZba, IsRV64] in {
  def ADD_UW : ALUW_rr<0b0000100, 0b000, "add.uw">, Computes<(add LowWord, GPR:$rs2)>;
  def SLLI_UW : Shift_ri<0b00001, 0b001, "slli.uw", OPC_OP_IMM_32>,
                Computes<(shl LowWord, uimmlog2xlen:$shamt)>;

  def : InstAlias<"zext.w $rd, $rs", (ADD_UW GPR:$rd, GPR:$rs, X0)>;
}

//===--- Zbb --------------------------------------------------------------------------------===//

class OnRegister<SDPatternOperator op> : Computes<(op GPR:$rs1)>;
class CountsInWord<SDPatternOperator op> : Semantics<[(set $rd, (zext (op (i32 (trunc $rs1)))))]>;

let Predicates = [HasStdExtZbb] in {
  def ANDN : ALU_rr<0b0100000, 0b111, "andn">, Computes<(and GPR:$rs1, (not GPR:$rs2))>;
  def ORN  : ALU_rr<0b0100000, 0b110, "orn">,  Computes<(or GPR:$rs1, (not GPR:$rs2))>;
  def XNOR : ALU_rr<0b0100000, 0b100, "xnor", true>, Computes<(not (xor GPR:$rs1, GPR:$rs2))>;

  def MIN  : ALU_rr<0b0000101, 0b100, "min", true>,  OnRegisters<smin>;
  def MINU : ALU_rr<0b0000101, 0b101, "minu", true>, OnRegisters<umin>;
  def MAX  : ALU_rr<0b0000101, 0b110, "max", true>,  OnRegisters<smax>;
  def MAXU : ALU_rr<0b0000101, 0b111, "maxu", true>, OnRegisters<umax>;

  def ROL  : ALU_rr<0b0110000, 0b001, "rol">, OnRegisters<rotl>;
  def ROR  : ALU_rr<0b0110000, 0b101, "ror">, OnRegisters<rotr>;
  def RORI : Shift_ri<0b01100, 0b101, "rori">, Computes<(rotr GPR:$rs1, uimmlog2xlen:$shamt)>;
  def : ImmediateSpelling<"ror", RORI>;

  def CLZ    : Unary_r<0x600, 0b001, "clz">,    OnRegister<ctlz>;
  def CTZ    : Unary_r<0x601, 0b001, "ctz">,    OnRegister<cttz>;
  def CPOP   : Unary_r<0x602, 0b001, "cpop">,   OnRegister<ctpop>;
  def SEXT_B : Unary_r<0x604, 0b001, "sext.b">, Computes<(sext_inreg GPR:$rs1, i8)>;
  def SEXT_H : Unary_r<0x605, 0b001, "sext.h">, Computes<(sext_inreg GPR:$rs1, i16)>;

  // Adding 0x7f to the low bits of a byte carries into its top bit unless they are all zero.
  def ORC_B : Unary_r<0x287, 0b101, "orc.b">, Semantics<[
    (local $low, (mul (udiv (or $rs1, -1), 0xff), 0x7f)),
    (local $tops, (and (or (add (and $rs1, $low), $low), $rs1), (not $low))),
    (set $rd, (mul (srl $tops, 7), 0xff))
  ]>;
}

let Predicates = [HasStdExtZbb, IsRV32] in {
  def REV8_RV32   : Unary_r<0x698, 0b101, "rev8">, OnRegister<bswap>;
  def ZEXT_H_RV32 : Unary_r<0x080, 0b100, "zext.h", OPC_OP>, Computes<(and GPR:$rs1, 0xffff)>;
}

let Predicates = [HasStdExtZbb, IsRV64] in {
  def REV8_RV64   : Unary_r<0x6b8, 0b101, "rev8">, OnRegister<bswap>;
  def ZEXT_H_RV64 : Unary_r<0x080, 0b100, "zext.h", OPC_OP_32>, Computes<(and GPR:$rs1, 0xffff)>;

  def CLZW  : Unary_r<0x600, 0b001, "clzw", OPC_OP_IMM_32>,  CountsInWord<ctlz>;
  def CTZW  : Unary_r<0x601, 0b001, "ctzw", OPC_OP_IMM_32>,  CountsInWord<cttz>;
  def CPOPW : Unary_r<0x602, 0b001, "cpopw", OPC_OP_IMM_32>, CountsInWord<ctpop>;

  def ROLW  : ALUW_rr<0b0110000, 0b001, "rolw">, OnWords<rotl>;
  def RORW  : ALUW_rr<0b0110000, 0b101, "rorw">, OnWords<rotr>;
  def RORIW : ShiftW_ri<0b0110000, 0b101, "roriw">, OnWords<rotr, (trunc uimm5:$shamt)>;
  def : ImmediateSpelling<"rorw", RORIW, uimm5>;
}

//===--- Zbs --------------------------------------------------------------------------------===//

multiclass SingleBit<bits<5> funct5, bits<3> funct3, string mnemonic, dag byRegister,
                     dag byImmediate> {
  def "" : ALU_rr<!shl(funct5, 2), funct3, mnemonic>, Computes<byRegister>;
  def I : Shift_ri<funct5, funct3, mnemonic # "i">, Semantics<[(set $rd, byImmediate)]>;
  def : ImmediateSpelling<mnemonic, !cast<Instruction>(NAME # "I")>;
}

let Predicates = [HasStdExtZbs] in {
  defm BSET : SingleBit<0b00101, 0b001, "bset", (or GPR:$rs1, (shl 1, GPR:$rs2)),
                        (or $rs1, (shl 1, $shamt))>;
  defm BCLR : SingleBit<0b01001, 0b001, "bclr", (and GPR:$rs1, (not (shl 1, GPR:$rs2))),
                        (and $rs1, (not (shl 1, $shamt)))>;
  defm BINV : SingleBit<0b01101, 0b001, "binv", (xor GPR:$rs1, (shl 1, GPR:$rs2)),
                        (xor $rs1, (shl 1, $shamt))>;
  defm BEXT : SingleBit<0b01001, 0b101, "bext", (and (srl GPR:$rs1, GPR:$rs2), 1),
                        (and (srl $rs1, $shamt), 1)>;
}

//===--- Zicond -----------------------------------------------------------------------------===//

let Predicates = [HasStdExtZicond] in {
  def CZERO_EQZ : ALU_rr<0b0000111, 0b101, "czero.eqz">,
                  Semantics<[(set $rd, (select $rs2, $rs1, 0))]>;
  def CZERO_NEZ : ALU_rr<0b0000111, 0b111, "czero.nez">,
                  Semantics<[(set $rd, (select $rs2, 0, $rs1))]>;
}
