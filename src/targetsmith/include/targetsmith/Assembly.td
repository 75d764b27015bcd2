// Assembly text and object files.

class AssemblySyntax {
  string Comment = "#";
  string RegisterPrefix = "";
  string PrivateLabelPrefix = ".L";
  // The alternative names of registers that are printed.
  RegAltNameIndex PrintedNames = NoRegAltName;
  // What .word emits, in bytes.
  int WordSize = 4;
}

// A mixin for a compound Operand: how its parts are written, as in "$offset($base)".
class OperandSyntax<string syntax> {
  string Syntax = syntax;
}

// A mixin for an Operand that is written as a name: the nth name is the value n.
class NamedValues<list<string> names> {
  list<string> ValueNames = names;
}

class ObjectFormat<int machine> : Requires<[]> {
  int ElfMachine = machine;
  int ElfFlags = 0;
  // Whether relocations carry their addends (RELA) or leave them in place (REL).
  bit HasAddends = true;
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
}

class DataRelocation<int number, int size> : Requires<[]> {
  int Number = number;
  int Size = size;
  bit IsPCRelative = false;
}
