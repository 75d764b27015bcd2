// What firmware meets beyond instructions: control registers, devices, traps and interrupts.
// docs/bare-metal.md is the reference.

//===--- Registers with a number or an address ----------------------------------------------===//

// What a program sees of a register. In semantics, the record itself is its private storage.
class VisibleRegister<int width, string name> : PrivateRegister<width> {
  string Name = name;
  list<Predicate> Predicates = [];
  // If unset, a read gives the storage.
  dag Read = ?;
  // Effects that know $value. If unset, a write changes the bits of the storage in WriteMask.
  list<dag> Write = ?;
  int WriteMask = -1;
}

// Registers that instructions reach by number: (element file, number) is read and set as its
// register says, and (has_element file, number) is whether there is one.
class ControlRegisters<int width> {
  int Bits = width;
  ValueType Type = ?;
}
def has_element;

// It answers to Count numbers in a row. Of two with one number, the later counts.
class ControlRegister<ControlRegisters file, int number, string name>
    : VisibleRegister<file.Bits, name> {
  let Type = file.Type;
  ControlRegisters File = file;
  int Number = number;
  int Count = 1;
}

// A register in the data space. A narrower access reads or replaces its own bytes.
class MappedRegister<int address, int width, string name> : VisibleRegister<width, name> {
  int Address = address;
}

//===--- The world outside. The runtime prefers these to HostCalls. -------------------------===//

// A store here prints its low byte. A load takes a byte of input, or gives all ones at its end.
class ConsoleAddress<int address> : Requires<[]> {
  int Address = address;
}

// A store here ends the program, with its low byte as the status.
class ExitAddress<int address> : Requires<[]> {
  int Address = address;
}

// An instruction that ends the program, with the status in a register.
class HaltInstruction<dag instruction, Register status> : Requires<[]> {
  dag Instr = instruction;
  Register Status = status;
}

//===--- Traps and interrupts ---------------------------------------------------------------===//

// Why an instruction is abandoned. The text is the simulator's fault if no TrapEntry takes it.
class TrapCause<string text> {
  string Text = text;
}

def PlainTrap : TrapCause<"trap">;
def DivisionByZero : TrapCause<"division by zero">;
def InvalidRounding : TrapCause<"invalid rounding mode">;
def IllegalInstruction : TrapCause<"illegal instruction">;
def FetchFault : TrapCause<"cannot execute">;
def LoadFault : TrapCause<"cannot read">;
def StoreFault : TrapCause<"cannot write">;
def MisalignedLoad : TrapCause<"misaligned read">;
def MisalignedStore : TrapCause<"misaligned write">;
def HostCallTrap : TrapCause<"host call">;

// (raise cause) or (raise cause, value) is (trap) with a cause.
def raise;

// An access at an address that is no multiple of its size raises MisalignedLoad or MisalignedStore.
class AlignedAccesses : Requires<[]>;

// What the CPU does about these causes while the condition holds. `pc` is the abandoned
// instruction, and $value the address at fault, what `raise` gave, or else the instruction's bits.
// Of several that hold, the last counts.
class TrapEntry<list<TrapCause> causes, dag condition, list<dag> effects> : Requires<[]> {
  list<TrapCause> Causes = causes;
  dag Condition = condition;
  list<dag> Effects = effects;
  int Cycles = 0;
}

// What the CPU does before an instruction, at `pc`, once the condition holds and Wait is zero. Of
// several, the first counts. The condition reads only registers and private state.
class InterruptEntry<dag condition, list<dag> effects> : Requires<[]> {
  dag Condition = condition;
  list<dag> Effects = effects;
  // For a timer, the cycles from now until it is due. It may also read cycle_count.
  dag Wait = (i64 0);
  int Cycles = 0;
}
