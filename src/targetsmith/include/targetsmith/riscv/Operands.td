// Immediates, the parts of an address, and the address mode.

class RISCVSImmLeafOp<int width> : SignedImmediate<XLenVT, width>;
class RISCVUImmLeafOp<int width> : UnsignedImmediate<XLenVT, width>;

foreach width = [5, 6, 12] in def simm#width : RISCVSImmLeafOp<width>;
foreach width = [1, 2, 3, 4, 5, 6, 7, 8, 12] in def uimm#width : RISCVUImmLeafOp<width>;

def uimm20_lui : RISCVUImmLeafOp<20>;
def uimm20_auipc : RISCVUImmLeafOp<20>;
def uimmlog2xlen : Operand<XLenVT>, ImmLeaf<XLenVT, [{
  return Subtarget->is64Bit() ? isUInt<6>(Imm) : isUInt<5>(Imm);
}]>;

def bare_simm13_lsb0 : BranchTarget<1>;
def simm21_lsb0_jal : BranchTarget<1>;
def call_symbol : Operand<XLenVT>, PCRelative;

def FenceArg : Operand<XLenVT>, NamedValues<["0", "w", "r", "rw", "o", "ow", "or", "orw",
                                             "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"]>;

// The lower part is signed, so the upper one is rounded to make up for it.
class UpperPart<string syntax> : AddressPart<syntax, "((Imm + 0x800) >> 12) & 0xfffff">;
class LowerPart<string syntax> : AddressPart<syntax, "SignExtend64<12>(Imm)">;

def HI20 : UpperPart<"%hi($)">;
def LO12 : LowerPart<"%lo($)">;
def TPRelHI20 : UpperPart<"%tprel_hi($)">;
def TPRelLO12 : LowerPart<"%tprel_lo($)">;

def AddrRegImm : ComplexPattern<XLenVT, 2, "SelectAddrRegImm">;
