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

//===--- Objects ----------------------------------------------------------------------------===//

// Without it, objects get a machine number that is made from the description.
class ObjectFormat<int machine> : Requires<[]> {
  int ElfMachine = machine;
  int ElfFlags = 0;
  // Whether relocations carry their addends (RELA) or leave them in place (REL).
  bit HasAddends = true;
  // How far the thread pointer points past the start of the thread-locals.
  int ThreadPointerOffset = 0;

  // What objdump calls the format after "elf32-", and whether it shows words and not bytes.
  string FormatName = "";
  bit DumpsWords = false;
}

// An ELF relocation that fills an operand as this instruction encodes it, with the whole address or
// with a part. It serves every instruction that has the same field. On a pseudo instruction it fills
// the whole expansion. A description that declares none gets one for each field.
class Relocation<int number, Instruction instruction, string operand,
                 SDNodeXForm part = NOOP_SDNodeXForm> : Requires<[]> {
  int Number = number;
  Instruction Instr = instruction;
  string OperandName = operand;
  SDNodeXForm Part = part;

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

// The address, or the distance to it, in so many bytes. A description that declares none gets them.
class DataRelocation<int number, int size> : Requires<[]> {
  int Number = number;
  int Size = size;
  bit IsPCRelative = false;
}

// A hint in other compilers' objects, which a linker may pass over.
class IgnoredRelocation<int number> : Requires<[]> {
  int Number = number;
}
