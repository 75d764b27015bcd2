// What instructions do.

// A mixin for an Instruction: effects that all read the state from before the instruction. Without
// it, the instruction's own Pattern is its meaning. A relative operand reads as its destination.
class Semantics<list<dag> effects> {
  list<dag> Effects = effects;
}

// The instruction's own address, which `set` changes, and the address after it.
def pc;
def next_pc;

// (when condition, effect, ...)
def when;
// (host_call) does what the HostCalls record describes.
def host_call;

// What IR leaves undefined.
class Arithmetic : Requires<[]> {
  // Whether a shift's amount is taken modulo the width. If not, long shifts move every bit out.
  bit ShiftAmountsWrap = false;
  // If set, the quotient of a division by zero, whose remainder is the dividend. If not, it traps.
  int QuotientByZero = ?;
}
