// Inline assembly. docs/inline-assembly.md is the reference.

//===--- Constraints ------------------------------------------------------------------------===//

// The letters r, m, o, V, p, i, n, s, E, F, g and X need no record. A later record of the same name
// replaces an earlier one, or one of those.
class AsmConstraint<string name> : Requires<[]> {
  string Name = name;
  // A few words, for messages and for GCC's constraints.md.
  string Summary = "";
}

// A register of the first of these classes that is wide enough for the operand.
class RegisterConstraint<string name, list<RegisterClass> classes> : AsmConstraint<name> {
  list<RegisterClass> Classes = classes;
  // If more than 1, so many consecutive registers, from an encoding that is a multiple of this.
  int Count = 1;
}

class ImmediateConstraint<string name, int minimum, int maximum> : AsmConstraint<name> {
  int Minimum = minimum;
  int Maximum = maximum;
  int MultipleOf = 1;
}

// An operand in memory. It is written as `syntax`, with {base} and {offset} in it.
class MemoryConstraint<string name, string syntax, RegisterClass base, int minimum = 0,
                       int maximum = 0> : AsmConstraint<name> {
  string Syntax = syntax;
  RegisterClass Base = base;
  // Of the offset.
  int Minimum = minimum;
  int Maximum = maximum;
  int MultipleOf = 1;
}

// Another name for a choice of constraints.
class ConstraintAlias<string name, list<string> choices> : AsmConstraint<name> {
  list<string> Choices = choices;
}

//===--- Text -------------------------------------------------------------------------------===//

// What %L0 prints for the letter L. In each text, {text} is what %0 prints, {encoding} is the
// register's encoding and {hex} is the number in hexadecimal. An operand of a kind whose text is
// unset is an error. The letters a, c, l and n need no record.
class OperandModifier<string letter> : Requires<[]> {
  string Letter = letter;
  string ForRegister = ?;
  // For a number or a symbol, and if set, for the number 0 in particular.
  string ForImmediate = ?;
  string ForZero = ?;
  string ForMemory = ?;
  // Applied to a number first.
  SDNodeXForm Transform = NOOP_SDNodeXForm;
  // Of an operand in several registers: "first", "second", "low" or "high".
  string Part = "first";
}

// Lines that assembly output has around each statement, for an assembler whose modes compiled code
// has changed.
class InlineAsmDirectives<list<string> before, list<string> after> : Requires<[]> {
  list<string> Before = before;
  list<string> After = after;
}

//===--- Registers --------------------------------------------------------------------------===//

// Registers that every ABI saves in the callee, beside those of its CalleeSaved.
class AlsoCalleeSaved<dag registers> : Requires<[]> {
  dag Registers = registers;
}

// Registers that no ABI allocates, beside those of its Reserved; as for global register variables.
class AlsoReserved<dag registers> : Requires<[]> {
  dag Registers = registers;
}

// Registers of a scalable type are `vscale` times as wide as their class says. The instruction sets
// $scale to `multiple` times vscale, and vscale is at least `least`. Both are powers of two.
class VectorScale<dag instruction, int multiple, int least = 1> : Requires<[]> {
  dag Instr = instruction;
  int Multiple = multiple;
  int Least = least;
}

// While the feature is on, the description is read with this preprocessor macro defined. Records
// under its #ifdef, even registers, do not exist in other variants, and cost those no time.
class FeatureSwitch<SubtargetFeature feature, string macro> {
  SubtargetFeature Feature = feature;
  string Macro = macro;
}
