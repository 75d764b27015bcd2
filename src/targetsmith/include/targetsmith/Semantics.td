// What instructions do. docs/semantics.md is the reference.

// A mixin for an Instruction: effects that all read the state from before the instruction. Without
// it, the instruction's own Pattern is its meaning. A relative operand reads as its destination.
class Semantics<list<dag> effects> {
  list<dag> Effects = effects;
}

// The same as a record of its own, for an instruction of an included file. It wins over both.
class InstructionSemantics<Instruction instruction, list<dag> effects> : Requires<[]> {
  Instruction Instr = instruction;
  list<dag> Effects = effects;
}

// A mixin for an Instruction that does what another does, as in SemanticsOf<(ADD $a, $a, 1)>. The
// shorter instruction of a CompressPat needs none.
class SemanticsOf<dag instruction> {
  dag Equivalent = instruction;
}

// What IR leaves undefined.
class Arithmetic : Requires<[]> {
  // Whether a shift's amount is taken modulo the width. If not, long shifts move every bit out.
  bit ShiftAmountsWrap = false;
  // If set, the quotient of a division by zero, whose remainder is the dividend. If not, it traps.
  int QuotientByZero = ?;
}

//===--- State ------------------------------------------------------------------------------===//

// The instruction's own address, which `set` changes, and the address after it.
def pc;
def next_pc;

// How many instructions and cycles have gone before, in 64 bits.
def instruction_count;
def cycle_count;

// A register that only semantics see, and an array of them, which starts as zeros.
class PrivateRegister<int width> {
  int Bits = width;
  // If set, this gives the width instead, which may then depend on the hardware mode.
  ValueType Type = ?;
  int Initial = 0;
}
class PrivateArray<int width, int length> {
  int Bits = width;
  int Length = length;
}

// (element array, index), with the index taken modulo the length.
def element;

//===--- Effects ----------------------------------------------------------------------------===//

// (when condition, effect, ...)
def when;
// (local $name, value) names a value. Unlike a register, a local changes as soon as it is set.
def local;
// (repeat $index, count, effect, ...), where the count is a number or (umin value, number).
def repeat;
// (host_call) does what the HostCalls record describes.
def host_call;
// (halt_with status) ends the program.
def halt_with;
// (idle_for cycles) lets so many more cycles pass.
def idle_for;

//===--- Values -----------------------------------------------------------------------------===//

// (bit_at value, position) and (bit_range value, highest, lowest). Both can also be set.
def bit_at;
def bit_range;
// (concat highest, ..., lowest)
def concat;
// (of_width width, value) is a cast, like (i32 value), to any width.
def of_width;

// One bit each, of a + b + c or a - b - c. The last operand is optional and counts as one bit.
def add_carry;
def add_overflow;
def sub_borrow;
def sub_overflow;

//===--- Floating point ---------------------------------------------------------------------===//

class FloatingPoint : Requires<[]> {
  // Three bits: 0 to nearest even, 1 toward zero, 2 down, 3 up, 4 to nearest and away from zero.
  // Other modes trap. If unset, operations round to nearest even.
  PrivateRegister Rounding = ?;
  // Five bits that operations set and never clear. From bit 0: inexact, underflow, overflow,
  // division by zero, invalid.
  PrivateRegister Flags = ?;
}

// Writing a register of one class fills the rest of its register in the other with ones. Without
// those ones it reads as a NaN, except for `store` and `bitconvert`.
class NaNBoxing<RegisterClass boxed, RegisterClass box> : Requires<[]> {
  RegisterClass Boxed = boxed;
  RegisterClass Box = box;
}

// (rounded mode, value) gives a mode to the operations within the value.
def rounded;
