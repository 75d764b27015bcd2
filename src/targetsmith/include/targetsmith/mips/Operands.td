// Immediates, the parts of an address, and the address mode.

def simm16 : SignedImmediate<i32, 16>;
foreach width = [5, 10, 16, 20] in def uimm#width : UnsignedImmediate<i32, width>;

// The size of a bit field. ext holds it less one, and ins holds the field's highest bit.
class FieldSize : Operand<i32>, ImmediateFormat<false> { let Bias = 1; }
def size_ext : FieldSize;
def size_ins : FieldSize, EncodedPlus<"pos">;

// A branch counts from its delay slot. A jump replaces the low 28 bits of the slot's address.
def brtarget : BranchTarget<2, 4>;
class RegionTarget<ValueType type> : Operand<type>, ImmediateFormat<false, 2> { let Wraps = true; }
def jmptarget : RegionTarget<OtherVT>;
def calltarget : RegionTarget<i32>;

// The lower part is signed, so the upper one is rounded to make up for it.
class UpperPart<string syntax> : AddressPart<syntax, "((Imm + 0x8000) >> 16) & 0xffff">;
class LowerPart<string syntax> : AddressPart<syntax, "SignExtend64<16>(Imm)">;

def Hi : UpperPart<"%hi($)">;
def Lo : LowerPart<"%lo($)">;
def TPRelHi : UpperPart<"%tprel_hi($)">;
def TPRelLo : LowerPart<"%tprel_lo($)">;

// The halves of a number, for lui and ori.
def HI16 : Computed<"(Imm >> 16) & 0xffff">;
def LO16 : Computed<"Imm & 0xffff">;
def upper16 : ImmLeaf<i32, [{ return (Imm & 0xffff) == 0; }]>;

def addr : ComplexPattern<i32, 2, "selectIntAddr">;
