// The constraints and operand modifiers of inline assembly.

def : RegisterConstraint<"cr", [GPRC]> { let Summary = "A register of compressed instructions"; }
let Count = 2 in {
  def : RegisterConstraint<"R", [GPR]> { let Summary = "An even and odd pair of registers"; }
  def : RegisterConstraint<"cR", [GPRC]> { let Summary = "Such a pair from x8 to x15"; }
}

multiclass FloatConstraints<list<RegisterClass> all, list<RegisterClass> compressed> {
  def : RegisterConstraint<"f", all> { let Summary = "A floating-point register"; }
  def : RegisterConstraint<"cf", compressed> { let Summary = "One of f8 to f15"; }
}
let Predicates = [HasStdExtF] in defm : FloatConstraints<[FPR32], [FPR32C]>;
let Predicates = [HasStdExtD] in defm : FloatConstraints<[FPR32, FPR64], [FPR32C, FPR64C]>;

def : ImmediateConstraint<"I", -2048, 2047> { let Summary = "A signed 12-bit number"; }
def : ImmediateConstraint<"J", 0, 0> { let Summary = "Zero"; }
def : ImmediateConstraint<"K", 0, 31> { let Summary = "An unsigned 5-bit number"; }
def : ConstraintAlias<"S", ["s"]>;

def : MemoryConstraint<"A", "0({base})", GPR> { let Summary = "An address in a register"; }

def : OperandModifier<"z"> {
  let ForRegister = "{text}";
  let ForImmediate = "{text}";
  let ForZero = "zero";
}
def : OperandModifier<"i"> {
  let ForRegister = "";
  let ForImmediate = "i";
}
def : OperandModifier<"N"> { let ForRegister = "{encoding}"; }
