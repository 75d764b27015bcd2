// Stack frames and calls.

// Without -mabi, the first whose Predicates hold is used. The stack grows down.
class ABI<string name> : Requires<[]> {
  string Name = name;
  // What clang's -mabi calls it, if it has to be told.
  string FrontEndName = "";

  Register StackPointer;
  // Needed only for variable-sized and over-aligned objects on the stack, and allocated otherwise.
  Register FramePointer = ?;
  // It holds the stack pointer's value on entry, and the return address and the caller's frame
  // pointer lie just below that. If not, it holds the stack pointer's value after the prologue.
  bit HasFrameRecord = false;
  // Without it there is one thread, whose thread-locals are ordinary data.
  Register ThreadPointer = ?;
  // Where a call leaves the return address. If unset, the call pushes it on the stack.
  Register ReturnAddress = ?;
  // Or else it pushes it on a stack of the hardware's own.
  bit HasReturnStack = false;
  // Never allocated, like the stack pointer, the thread pointer and constant registers.
  list<Register> Reserved = [];
  // In bytes, at each call.
  int StackAlignment;

  CallingConv Arguments;
  CallingConv Results;
  CalleeSavedRegs CalleeSaved;

  // A variadic function stores the unnamed ones of these just below its stack arguments.
  list<Register> VariadicRegisters = [];
  // Bytes that every caller leaves free below the stack arguments.
  int HomeArea = 0;
  // A function that is given the address of its result also returns that address.
  bit ReturnsResultAddress = false;
  // Its name also stands for a hard-float ABI, so a function that clang compiled for that is
  // refused if it passes floats.
  bit NeedsSoftFloat = false;
}

// What ends a function with __attribute__((interrupt(kind))), which keeps every register. The
// kind "" stands for every kind that has no record of its own.
class InterruptReturn<string kind, dag instruction> : Requires<[]> {
  string Kind = kind;
  dag Instr = instruction;
}

// A convention sees a value that is wider than a register as several parts, one after the other.

class CCIfUnnamed<CCAction action> : CCIf<"ArgFlags.isVarArg()", action>;

// A value of more than so many parts is replaced by the address of a copy.
class CCPassWideIndirect<int parts> : CCCustom<"CC_PassWideIndirect"> {
  int Parts = parts;
}

// A value that is aligned to two registers starts at an even place in this list.
class CCAlignRegisters<list<Register> registers> : CCCustom<"CC_AlignRegisters"> {
  list<Register> RegList = registers;
}

// A value that starts on the stack keeps its own alignment, up to so many bytes.
class CCAlignStack<int limit> : CCCustom<"CC_AlignStack"> {
  int Align = limit;
}

// If too few of these registers are left for all parts of a value, the rest are given up.
class CCKeepTogether<list<Register> registers> : CCCustom<"CC_KeepTogether"> {
  list<Register> RegList = registers;
}

// As CCPassByVal, but the first words go in whichever of these registers are left.
class CCPassByValInRegisters<int size, int align, list<Register> registers>
    : CCCustom<"CC_PassByValInRegisters"> {
  int Size = size;
  int Align = align;
  list<Register> RegList = registers;
}
