// The CPU as a whole: its variants, its memory and its link to the host.

// One CPU of a family. A file that is given as --target means its DefaultVariant, or else its first.
class Variant<string name, string frontEndTriple> {
  string Name = name;
  // The first words of the triples that mean this variant.
  list<string> Architectures = [name];
  bit IsBigEndian = false;

  // Always on, and on unless -march or a module says otherwise.
  list<SubtargetFeature> Features = [];
  list<SubtargetFeature> DefaultFeatures = [];
  // -march is this prefix and then names of features, or the name of a Processor.
  string ArchPrefix = name;
  // If there are any, the first name after the prefix is one of these.
  list<string> ArchBases = [];
  // The order in which the architecture's string names the features that have an ArchVersion. Those
  // that are left out come last.
  list<SubtargetFeature> ArchOrder = [];

  // A triple that clang knows, with this CPU's byte order and sizes of types.
  string FrontEndTriple = frontEndTriple;
  list<string> FrontEndFlags = [];
  // The features that clang knows by the same name, and is told about: by -march if they have an
  // ArchVersion.
  list<SubtargetFeature> FrontEndFeatures = [];
  // For these triples, clang's va_arg reads a struct through an address, so one must be passed.
  bit VaArgTakesAddress = !match(FrontEndTriple, "^(msp430|xtensa|sparc|m68k|lanai|bpf)");
}

class DefaultVariant<Variant variant> {
  Variant Choice = variant;
}

// A name in -march that stands for several features.
class ArchShorthand<string name, list<SubtargetFeature> features> {
  string Name = name;
  list<SubtargetFeature> Features = features;
}

// A mixin for a SubtargetFeature that the architecture's string names, with a version like "2p1".
class ArchVersion<string version> {
  string Version = version;
}

// The string names this feature exactly while the predicates hold, be it on or off.
class ArchNames<SubtargetFeature feature, list<Predicate> conditions> : Requires<conditions> {
  SubtargetFeature Feature = feature;
}

// Features that cannot all be on together.
class ConflictingFeatures<list<SubtargetFeature> features> {
  list<SubtargetFeature> Features = features;
}

// Registers that a CPU lacks while the predicates hold. They leave every class.
class AbsentRegisters<list<Register> registers> : Requires<[]> {
  list<Register> Regs = registers;
}

// Names for some values of an operand, as in (ops 1:$first, 8:$last). Numbers still serve.
class OperandNames<Operand operand, dag names> : Requires<[]> {
  Operand Kind = operand;
  dag Names = names;
  // Otherwise they are only read.
  bit ArePrinted = true;
}

// A C macro that is defined while a feature is on.
class FeatureMacro<SubtargetFeature feature, string name, int value = 1> {
  SubtargetFeature Feature = feature;
  string Name = name;
  int Value = value;
}

// A register with isConstant reads as zero, unless this says otherwise.
class ConstantRegister<Register register, int value> {
  Register Reg = register;
  int Value = value;
}

// A mixin for a Register that is a place in the data space. One whose parts have it needs none.
class InMemory<int address> {
  int Address = address;
}

// Programs are placed from Start on. The stack ends at Start + Size, and the heap lies between.
// Addresses and sizes count units of UnitBits.
class MemorySpace<ValueType addressType, int start, int size> : Requires<[]> {
  ValueType AddressType = addressType;
  int Start = start;
  int Size = size;
  int StackSize = !div(size, 8);
  int UnitBits = 8;
  // The memory ignores the bits of an address above these.
  int AddressBits = ?;
  bit HoldsCode = true;
  bit HoldsData = true;
}

// The two spaces of a CPU that keeps code and data apart.
class CodeSpace<ValueType addressType, int start, int size, int unitBits = 8>
    : MemorySpace<addressType, start, size> {
  let UnitBits = unitBits;
  let HoldsData = false;
}
class DataSpace<ValueType addressType, int start, int size, int unitBits = 8>
    : MemorySpace<addressType, start, size> {
  let UnitBits = unitBits;
  let HoldsCode = false;
}

// How a program reads, writes and exits: the instruction, and the registers that it takes.
class HostCalls<dag instruction, Register number, list<Register> arguments, Register result>
    : Requires<[]> {
  dag Instr = instruction;
  Register Number = number;
  list<Register> Arguments = arguments;
  Register Result = result;
  int Read = 63;
  int Write = 64;
  int Exit = 93;
  // clock_gettime(clock, address), with 64 bits each for the seconds and the nanoseconds.
  int Clock = 403;
  // The call that sets the ABI's ThreadPointer, where no instruction can.
  int SetThreadPointer = ?;
  // If set, a call that fails leaves 1 here and the error's number in Result, not its negative.
  Register ErrorFlag = ?;
}

// Cycles that are lost between instructions.
class Pipeline : Requires<[]> {
  int TakenBranchCycles = 0;
  int LoadUseCycles = 0;
  // The cycles in a second of a simulated program's clock.
  int ClockHertz = 1000000;
}
