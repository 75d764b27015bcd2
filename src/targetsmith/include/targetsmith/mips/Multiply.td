// Multiplication and division, through the registers HI and LO.

let Defs = [HI0, LO0] in {
  // It leaves HI and LO undefined.
  def MUL : ArithLogicR<0x02, "mul", SPECIAL2>, OnRegisters<mul>;

  class IntoHiLo<bits<6> opcode, bits<6> funct, string mnemonic, string operands, list<dag> effects>
      : FormatR<opcode, funct, (outs), (ins GPR32:$rs, GPR32:$rt), mnemonic, operands>,
        Semantics<effects> {
    let rd = 0;
  }
}

class Multiply<bits<6> funct, string mnemonic, SDNode extend>
    : IntoHiLo<SPECIAL, funct, mnemonic, "$rs, $rt",
               [(set (concat HI0, LO0), (mul (extend $rs), (extend $rt)))]>;

class Accumulate<bits<6> funct, string mnemonic, SDNode op, SDNode extend>
    : IntoHiLo<SPECIAL2, funct, mnemonic, "$rs, $rt",
               [(set (concat HI0, LO0), (op (concat HI0, LO0), (mul (extend $rs), (extend $rt))))]> {
  let Uses = [HI0, LO0];
}

// A division by zero does not trap, and its results are undefined. They are QEMU's here.
class Divide<bits<6> funct, string mnemonic, SDNode quotient, SDNode remainder>
    : IntoHiLo<SPECIAL, funct, mnemonic, "$$zero, $rs, $rt",
               [(local $divisor, (select $rt, $rt, 1)),
                (set LO0, (quotient $rs, $divisor)),
                (set HI0, (remainder $rs, $divisor))]>;

def MULT  : Multiply<0x18, "mult", sext>;
def MULTu : Multiply<0x19, "multu", zext>;
def SDIV  : Divide<0x1a, "div", sdiv, srem>;
def UDIV  : Divide<0x1b, "divu", udiv, urem>;

def MADD  : Accumulate<0x00, "madd", add, sext>;
def MADDU : Accumulate<0x01, "maddu", add, zext>;
def MSUB  : Accumulate<0x04, "msub", sub, sext>;
def MSUBU : Accumulate<0x05, "msubu", sub, zext>;

class MoveFrom<bits<6> funct, string mnemonic, Register source>
    : FormatR<SPECIAL, funct, (outs GPR32:$rd), (ins), mnemonic, "$rd">,
      Semantics<[(set $rd, source)]> {
  let Uses = [source];
  let rs = 0;
  let rt = 0;
}

class MoveTo<bits<6> funct, string mnemonic, Register destination>
    : FormatR<SPECIAL, funct, (outs), (ins GPR32:$rs), mnemonic, "$rs">,
      Semantics<[(set destination, $rs)]> {
  let Defs = [destination];
  let rt = 0;
  let rd = 0;
}

def MFHI : MoveFrom<0x10, "mfhi", HI0>;
def MTHI : MoveTo<0x11, "mthi", HI0>;
def MFLO : MoveFrom<0x12, "mflo", LO0>;
def MTLO : MoveTo<0x13, "mtlo", LO0>;

// About what the iterative dividers of MIPS32 cores take.
def : InstructionCycles<[SDIV, UDIV], 32>;

//===--- Selection. HI and LO are read at once, so they never hold a value for long. --------===//

class ThroughHiLo<SDNode op, list<dag> instructions>
    : MipsPseudo<(outs GPR32:$rd), (ins GPR32:$rs, GPR32:$rt),
                 [(set GPR32:$rd, (op GPR32:$rs, GPR32:$rt))]>, Expansion<instructions>;

def PseudoMULH  : ThroughHiLo<mulhs, [(MULT $rs, $rt), (MFHI $rd)]>;
def PseudoMULHu : ThroughHiLo<mulhu, [(MULTu $rs, $rt), (MFHI $rd)]>;

// By convention, a division by zero is a trap with the code 7.
class CheckedDivision<SDNode op, Instruction divide, Instruction fetch>
    : ThroughHiLo<op, [(divide $rs, $rt), (TEQ $rt, ZERO, 7), (fetch $rd)]>;

def PseudoSDIV : CheckedDivision<sdiv, SDIV, MFLO>;
def PseudoSREM : CheckedDivision<srem, SDIV, MFHI>;
def PseudoUDIV : CheckedDivision<udiv, UDIV, MFLO>;
def PseudoUREM : CheckedDivision<urem, UDIV, MFHI>;
