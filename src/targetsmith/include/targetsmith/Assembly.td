// Assembly text and object files. docs/assembly.md is the reference.

//===--- Text -------------------------------------------------------------------------------===//

class AssemblySyntax : Requires<[]> {
  // If unset, the first of "#", ";" and "//" that no instruction uses.
  string Comment = ?;
  string RegisterPrefix = "";
  string PrivateLabelPrefix = ".L";
  // The alternative names of registers that are printed.
  RegAltNameIndex PrintedNames = NoRegAltName;
  // What .word emits, in bytes.
  int WordSize = 4;
}

// A mixin for an Operand: how its parts are written, as in "$offset($base)".
class OperandSyntax<string syntax> {
  string Syntax = syntax;
}

// A mixin for an Operand that is written as a name: the nth name is the value n.
class NamedValues<list<string> names> {
  list<string> ValueNames = names;
}

// A mixin for an Operand that a hook prints. The assembler still reads the operand's usual syntax.
class PrintedBy<string hook> {
  string PrintHook = hook;
}

// What the assembler puts in place of a pseudo instruction, as in
//   AssemblerExpansion<(LOAD $r, small:$n), [(MOVE $r, $n)]>
// The first whose ImmLeaf operands accept the values is used. It may hold such pseudo instructions
// again, and $start is the address of its first instruction.
class AssemblerExpansion<dag pseudo, list<dag> instructions> : Requires<[]> {
  dag Match = pseudo;
  list<dag> ResultInsts = instructions;
  // What the label of $start is called, after the private prefix and before a number.
  string LabelName = "start";
  // It counts only in position-independent code.
  bit IsForPIC = false;
  // It is tried although an earlier one fits, and taken if it ends in fewer instructions.
  bit IsAlternative = false;
}

// What the assembler puts in place of a branch that does not reach, or whose destination only the
// linker knows. $end is the address after the last instruction.
class LongBranch<dag branch, list<dag> instructions> : Requires<[]> {
  dag Match = branch;
  list<dag> ResultInsts = instructions;
}

// The target's own directives. The assembler accepts them, and they leave no trace in an object.
class TargetDirectives : Requires<[]> {
  list<string> AtFileStart = [];

  // Templates, in which ${name}, ${frame_register}, ${frame_size}, ${return_register},
  // ${saved_mask:CLASS} and ${saved_offset:CLASS} describe the function.
  list<string> BeforeFunction = [];
  list<string> AfterLabel = [];
  list<string> AfterFunction = [];

  // Hooks that give further lines, after those of the templates.
  string AfterLabelHook = "";
  string AfterFunctionHook = "";

  // The first words of other statements to accept, those of the hooks among them.
  list<string> Ignored = [];
}

// The assembler puts a nop in each delay slot, except from a `keep` directive to the next `fill`.
// The other two save and restore that mode.
class DelaySlotDirectives<string fill, string keep, string save = "", string restore = "">
    : Requires<[]> {
  string Fill = fill;
  string Keep = keep;
  string Save = save;
  string Restore = restore;
}

// Directives that save and restore the assembler's mode, and that change it. `Features` is followed
// by a list of +name and -name, or by a whole architecture. Exact code is never compressed or
// lengthened.
class ModeDirectives : Requires<[]> {
  string Save = "";
  string Restore = "";
  string Features = "";
  string PIC = "";
  string NoPIC = "";
  string Exact = "";
  string NoExact = "";
}

// A directive that turns features on or off, as in ["+name", "-other"].
class FeatureDirective<string directive, list<string> changes> : Requires<[]> {
  string Directive = directive;
  list<string> Changes = changes;
}

// A directive that names a symbol, and sets bits of its st_other.
class SymbolFlagDirective<string directive, int flag> : Requires<[]> {
  string Directive = directive;
  int Flag = flag;
}

//===--- Encoding ---------------------------------------------------------------------------===//

// Inst is stored as words of so many bits, each in the CPU's byte order. Without this, a word is
// the greatest size that divides all instructions, and the end with the opcode comes first.
class InstructionWords<int width, bit highWordFirst> : Requires<[]> {
  int WordBits = width;
  bit HighWordFirst = highWordFirst;
}

// A mixin for an Operand whose field holds its sum with another operand of the instruction.
class EncodedPlus<string operand> {
  string PlusOperand = operand;
}

// A mixin for an Operand that is an unsigned number of so many bits. Its field holds the low ones,
// and the others are copies of the field's highest. Its ImmLeaf must accept only such values.
class SignExtendedTo<int width> {
  int ExtendedWidth = width;
}

// What pads code where the Nop is too long.
class ShortNop<dag instruction> : Requires<[]> {
  dag Instr = instruction;
}

//===--- Objects ----------------------------------------------------------------------------===//

// Without it, objects get a machine number that is made from the description.
class ObjectFormat<int machine> : Requires<[]> {
  int ElfMachine = machine;
  int ElfFlags = 0;
  // Whether relocations carry their addends (RELA) or leave them in place (REL).
  bit HasAddends = true;
  // How far the thread pointer points past the start of the thread-locals.
  int ThreadPointerOffset = 0;
  // How far the offsets of OfModuleOffset start past the start of a module's thread-locals.
  int ModuleOffset = 0;

  // What objdump calls the format after "elf32-", and whether it shows words and not bytes.
  string FormatName = "";
  bit DumpsWords = false;
}

// Bits of the ELF flags, for when its predicates hold and, if it lists any, for these ABIs.
class ElfFlag<int value, list<string> abis = []> : Requires<[]> {
  int Value = value;
  list<string> ABIs = abis;
  // The features that a reader may take a file with these bits to use.
  list<SubtargetFeature> Implies = [];
}

// The section of build attributes, and the directive that sets one.
class AttributeSection<string name, int type, string vendor, string directive> : Requires<[]> {
  string Name = name;
  int Type = type;
  string Vendor = vendor;
  string Directive = directive;
}

// Compiled code gets those with a value that is not negative. An odd tag holds a string.
class ObjectAttribute<int tag, string name, int value = -1> : Requires<[]> {
  int Tag = tag;
  string Name = name;
  int Value = value;
  // Its value is the architecture's string, and the assembler takes on the features of that.
  bit IsArchitecture = false;
}

// Local symbols that mark where instructions and data start within code.
class MappingSymbols<string instructions, string data> : Requires<[]> {
  string Code = instructions;
  string Data = data;
}

// What a relocation takes of its symbol: its address; the address of an entry of the global offset
// table that holds its address, its offset from the thread pointer, its module and its offset there,
// or its descriptor; or its offset among the thread-locals of its module.
class RelocationValue<int kind> { int Kind = kind; }
def OfAddress           : RelocationValue<0>;
def OfGOTEntry          : RelocationValue<1>;
def OfThreadOffsetEntry : RelocationValue<2>;
def OfThreadIndexEntry  : RelocationValue<3>;
def OfThreadDescriptor  : RelocationValue<4>;
def OfModuleOffset      : RelocationValue<5>;

// What a relocation does with data. All but the first drop the bits that do not fit.
class RelocationOperation<int kind> { int Kind = kind; }
def StoresValue    : RelocationOperation<0>;
def SetsValue      : RelocationOperation<1>;
def AddsValue      : RelocationOperation<2>;
def SubtractsValue : RelocationOperation<3>;

// An ELF relocation that fills an operand as this instruction encodes it, with the whole address or
// with a part. It serves every instruction that has the same field. On a pseudo instruction it fills
// the whole expansion. A description that declares none gets one for each field.
class Relocation<int number, Instruction instruction, string operand,
                 SDNodeXForm part = NOOP_SDNodeXForm> : Requires<[]> {
  int Number = number;
  Instruction Instr = instruction;
  string OperandName = operand;
  SDNodeXForm Part = part;
  RelocationValue Value = OfAddress;
  // Under LinkerRelaxation, the linker may shorten the instruction.
  bit IsRelaxable = false;

  // The value is the symbol's offset from the thread pointer.
  bit IsThreadRelative = false;
  // The value counts from the instruction's address, although the operand is not relative.
  bit IsPCRelative = false;
  // The symbol is the label of an instruction with one of these relocations, whose value is taken.
  list<Relocation> ValueFrom = [];

  // The upper bits, which the field lacks, must be those of the next instruction's address.
  bit IsInRegion = false;
  // What the whole value must satisfy, where its parts would fit anyway.
  ImmLeaf Reach = ?;

  // Without HasAddends: the addend is the field shifted left by so many bits, plus the addend of
  // the next such relocation that has the same symbol.
  int AddendShift = 0;
  Relocation CompletedBy = ?;
}

// It changes no bits, and marks a pseudo instruction whose operand its expansion does not encode.
class MarkerRelocation<int number, Instruction pseudo, string operand, SDNodeXForm part>
    : Relocation<number, pseudo, operand, part>;

// The address, or the distance to it, in so many bytes. A description that declares none gets them.
// One that adds or sets, and one that subtracts, together give the difference of any two symbols.
class DataRelocation<int number, int size, RelocationOperation operation = StoresValue>
    : Requires<[]> {
  int Number = number;
  int Size = size;
  RelocationOperation Operation = operation;
  RelocationValue Value = OfAddress;
  bit IsPCRelative = false;
  // It changes only so many low bits, or else a LEB128 number of any length.
  int Bits = 0;
  bit IsLEB128 = false;
  // The operator that asks for it, and a directive that stands for data with that operator.
  SDNodeXForm Part = NOOP_SDNodeXForm;
  string Directive = "";
}

// A hint, which a linker may pass over.
class IgnoredRelocation<int number> : Requires<[]> {
  int Number = number;
}

// While its predicates hold, objects let the linker shorten code. `marker` stands beside each
// relocation that IsRelaxable, and distances over such code are left to the linker. `alignment`
// marks padding, of which the linker deletes what is too much.
class LinkerRelaxation<IgnoredRelocation marker, IgnoredRelocation alignment> : Requires<[]> {
  IgnoredRelocation Marker = marker;
  IgnoredRelocation Alignment = alignment;
  // The least that any code is aligned to, in bytes.
  int SmallestPadding = 1;
}
