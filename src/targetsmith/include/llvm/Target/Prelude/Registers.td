// Registers, their parts and their classes. Sizes, offsets and alignments are in bits.

class SubRegRange<int size, int offset = 0> {
  int Offset = offset;
  int Size = size;
}

class SubRegRangeByHwMode<list<HwMode> Ms = [], list<SubRegRange> Ts = []>
    : HwModeSelect<Ms, !size(Ts)> {
  list<SubRegRange> Objects = Ts;
}

// Where a part lies within a register. An offset of -1 says that it is not one run of bits.
class SubRegIndex<int size, int offset = 0> {
  int Offset = offset;
  int Size = size;
  SubRegRangeByHwMode SubRegRanges;
  list<SubRegIndex> ComposedOf = [];
  list<SubRegIndex> CoveringSubRegIndices = [];
  string Namespace = "";
}

// Part B of part A.
class ComposedSubRegIndex<SubRegIndex A, SubRegIndex B>
    : SubRegIndex<B.Size, !if(!or(!lt(A.Offset, 0), !lt(B.Offset, 0)), -1,
                              !add(A.Offset, B.Offset))> {
  let ComposedOf = [A, B];
}

// One way of naming all registers.
class RegAltNameIndex {
  RegAltNameIndex FallbackRegAltNameIndex = ?;
  string Namespace = "";
}
def NoRegAltName : RegAltNameIndex;

class Register<string n, list<string> altNames = []> {
  string AsmName = n;
  list<string> AltNames = altNames;
  list<RegAltNameIndex> RegAltNameIndices = [];
  bits<16> HWEncoding = 0;
  list<int> DwarfNumbers = [];
  bit isConstant = false;

  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  bit CoveredBySubRegs = false;
  // Registers that overlap this one without being its parts.
  list<Register> Aliases = [];

  string Namespace = "";
  list<int> CostPerUse = [0];
  int PositionOrder = 0;
  bit isArtificial = false;
}

class RegisterWithSubRegs<string n, list<Register> subregs> : Register<n> {
  let SubRegs = subregs;
}

class DwarfRegNum<list<int> Numbers> { list<int> DwarfNumbers = Numbers; }
class DwarfRegAlias<Register reg> { Register DwarfAlias = reg; }

// New registers, of which the nth is made of the nth member of each set.
class RegisterTuples<list<SubRegIndex> Indices, list<dag> Regs, list<string> RegNames = []> {
  list<SubRegIndex> SubRegIndices = Indices;
  list<dag> SubRegs = Regs;
  list<string> RegAsmNames = RegNames;
  int PositionOrder = 0;
}

class RegInfo<int RS, int SS, int SA> {
  int RegSize = RS;
  int SpillSize = SS;
  int SpillAlignment = SA;
}

class RegInfoByHwMode<list<HwMode> Ms = [], list<RegInfo> Ts = []> : HwModeSelect<Ms, !size(Ts)> {
  list<RegInfo> Objects = Ts;
}

// What an instruction's operand may be.
class DAGOperand {
  string DecoderMethod = "";
  string OperandNamespace = "MCOI";
}

// `regList` is a set, in the order of allocation. Besides the operators below, sets are made with
// add, sub, and, shl, trunc, rotl and rotr.
class RegisterClass<string namespace, list<ValueType> regTypes, int alignment, dag regList,
                    RegAltNameIndex idx = NoRegAltName> : DAGOperand {
  dag MemberList = regList;
  list<ValueType> RegTypes = regTypes;
  // If 0, the size of the first type.
  int Size = 0;
  int Alignment = alignment;
  RegInfoByHwMode RegInfos;
  bit isAllocatable = true;

  string Namespace = namespace;
  RegAltNameIndex altNameIndex = idx;
  list<dag> AltOrders = [];
  code AltOrderSelect = "";
  int AllocationPriority = 0;
  int BaseClassOrder = ?;
  int CopyCost = 1;
  int Weight = ?;
  bit GeneratePressureSet = true;
  bit GlobalPriority = false;
  bits<8> TSFlags = 0;
  string DiagnosticString = "";
  string DiagnosticType = "";
}

def decimate;
def interleave;
def sequence;

class RegisterCategory<list<RegisterClass> classes> { list<RegisterClass> Classes = classes; }
