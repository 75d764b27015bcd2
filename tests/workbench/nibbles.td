// Just enough for the planner. In registers of four bits, even products are easy to prove.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

def i4x : ValueType<4, 1000> { let isInteger = true; }

foreach n = 0...7 in def R#n : Register<"r" # n>;
def Nibble : RegisterClass<"Nibbles", [i4x], 8, (sequence "R%u", 0, 7)>;

class Format<dag outs, dag ins, dag pattern> : Instruction {
  let Namespace = "Nibbles";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = [pattern];
  let isPseudo = true;
}

def ADD : Format<(outs Nibble:$d), (ins Nibble:$a, Nibble:$b), (set $d, (add $a, $b))>;

#ifdef WIDE
def W : Register<"w">;
def Wide : RegisterClass<"Nibbles", [i16], 8, (add W)>;
def ZEXT : Format<(outs Wide:$d), (ins Nibble:$a), (set $d, (zext $a))>;
#endif

def Passing : CallingConv<[CCAssignToReg<[R0, R1, R2, R3]>, CCAssignToStack<1, 1>]>;
def Saved : CalleeSavedRegs<(add R6)>;
def : ABI<"nibbles"> {
  let StackPointer = R7;
  let StackAlignment = 1;
  let Arguments = Passing;
  let Results = Passing;
  let CalleeSaved = Saved;
}
def : MemorySpace<i4x, 0, 16>;
