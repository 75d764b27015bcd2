// The constraints and operand modifiers of inline assembly.

def GPR32T9 : MipsRegisterClass<(add T9)>;

foreach name = ["d", "y"] in def : ConstraintAlias<name, ["r"]>;
def : RegisterConstraint<"c", [GPR32T9]> { let Summary = "The register of indirect calls"; }

let isAllocatable = false in def LO32 : MipsRegisterClass<(add LO0)>;
let isMoveReg = true in {
  def CopyFromLO : MipsPseudo<(outs GPR32:$rd), (ins LO32:$lo), []>, Expansion<[(MFLO $rd)]>;
  def CopyToLO : MipsPseudo<(outs LO32:$lo), (ins GPR32:$rs), []>, Expansion<[(MTLO $rs)]>;
}
def : RegisterConstraint<"l", [LO32]> { let Summary = "The low half of a product"; }

def : ImmediateConstraint<"I", -32768, 32767>;
def : ImmediateConstraint<"J", 0, 0>;
def : ImmediateConstraint<"K", 0, 65535>;
def : ImmediateConstraint<"L", !sub(0, 0x80000000), 0x7fff0000> { let MultipleOf = 0x10000; }
def : ImmediateConstraint<"N", -65535, -1>;
def : ImmediateConstraint<"O", -16384, 16383>;
def : ImmediateConstraint<"P", 1, 65535>;

def : MemoryConstraint<"R", "{offset}({base})", GPR32, -256, 255>;
def : MemoryConstraint<"ZC", "{offset}({base})", GPR32, -32768, 32767>;

def : OperandModifier<"z"> {
  let ForRegister = "{text}";
  let ForImmediate = "{text}";
  let ForZero = "$0";
}

def LessOne : Computed<"Imm - 1">;
class NumberModifier<string letter, string text, SDNodeXForm transform = NOOP_SDNodeXForm>
    : OperandModifier<letter> {
  let ForImmediate = text;
  let Transform = transform;
}
def : NumberModifier<"d", "{text}">;
def : NumberModifier<"m", "{text}", LessOne>;
def : NumberModifier<"X", "0x{hex}">;
def : NumberModifier<"x", "0x{hex}", LO16>;

class PartModifier<string letter, string part> : OperandModifier<letter> {
  let ForRegister = "{text}";
  let Part = part;
}
def : PartModifier<"D", "second">;
def : PartModifier<"L", "low">;
def : PartModifier<"M", "high">;

def : InlineAsmDirectives<[".set\tpush", ".set\tat", ".set\tmacro", ".set\treorder"], [".set\tpop"]>;
