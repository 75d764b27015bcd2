// pairs8: an 8-bit CPU whose registers pair up to hold addresses.
//
// Every instruction has three bytes. Arithmetic, loads and stores work on single bytes, and a call
// pushes its return address. The compiler derives all wider operations, the sum of two addresses
// among them, from the halves of the pairs.
//
//   targetsmith run --target=pairs8.td primes.c

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

//===--- Registers --------------------------------------------------------------------------===//

let Namespace = "Pairs8" in {
  def low : SubRegIndex<8, 0>;
  def high : SubRegIndex<8, 8>;

  foreach n = 0...13 in def R#n : Register<"r" # n> { let HWEncoding = n; }

  // p0 is r1:r0, p1 is r3:r2, and so on.
  foreach n = 0...6 in def P#n : Register<"p" # n> {
    let HWEncoding = n;
    let SubRegs = [!cast<Register>("R" # !mul(n, 2)), !cast<Register>("R" # !add(n, n, 1))];
    let SubRegIndices = [low, high];
    let CoveredBySubRegs = true;
  }

  // The stack pointer has no halves.
  def SP : Register<"sp"> { let HWEncoding = 7; }
  def FLAGS : Register<"flags">;
}

def Byte : RegisterClass<"Pairs8", [i8], 8, (sequence "R%u", 0, 13)>;
def Pair : RegisterClass<"Pairs8", [i16], 8, (add (sequence "P%u", 0, 6), SP)>;
def Status : RegisterClass<"Pairs8", [i8], 8, (add FLAGS)> { let isAllocatable = false; }

// A subtraction sets the carry if it borrows. No flag tells the order of signed numbers.
defvar Carry = (bit_at FLAGS, 0);
defvar Zero = (bit_at FLAGS, 1);

//===--- Formats ----------------------------------------------------------------------------===//

def byte : Operand<i8>, ImmLeaf<i8, [{ return true; }]>;
def word : Operand<i16>, ImmLeaf<i16, [{ return true; }]>;
def offset : SignedImmediate<i16, 9>;
def label : Operand<OtherVT>;

// The opcode is the first byte.
class Format<int opcode, dag outs, dag ins, string syntax, list<dag> pattern = []> : Instruction {
  let Namespace = "Pairs8";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
  let Size = 3;
  bits<24> Inst = 0;
  let Inst{7-0} = opcode;
}

class One<int opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<opcode, outs, ins, syntax, pattern> {
  bits<4> a;
  let Inst{11-8} = a;
}
class Two<int opcode, dag outs, dag ins, string name, list<dag> pattern = []>
    : One<opcode, outs, ins, name # "\t$a, $b", pattern> {
  bits<4> b;
  let Inst{15-12} = b;
}
class Constant<int opcode, dag outs, dag ins, string name, list<dag> pattern = []>
    : One<opcode, outs, ins, name # "\t$a, $k", pattern> {
  bits<8> k;
  let Inst{23-16} = k;
}
class Indexed<int opcode, dag outs, dag ins, string name, list<dag> pattern>
    : One<opcode, outs, ins, name # "\t$a, [$p+$k]", pattern> {
  bits<3> p;
  bits<9> k;
  let Inst{23-12} = {k, p};
}
class Absolute<int opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<opcode, outs, ins, syntax, pattern> {
  bits<16> k;
  let Inst{23-8} = k;
}

//===--- Moves and memory -------------------------------------------------------------------===//

let isMoveReg = true in {
  def MOV : Two<0x01, (outs Byte:$a), (ins Byte:$b), "mov">;
  def MOVP : Two<0x02, (outs Pair:$a), (ins Pair:$b), "mov">;
}
def MOVi : Constant<0x03, (outs Byte:$a), (ins byte:$k), "mov", [(set Byte:$a, byte:$k)]>;

// The constant takes two bytes, so the pair is part of the opcode.
def MOVPi : Absolute<0x08, (outs Pair:$p), (ins word:$k), "mov\t$p, $k",
                     [(set Pair:$p, word:$k)]> {
  bits<3> p;
  let Inst{2-0} = p;
}
def : Pat<(i16 tglobaladdr:$k), (MOVPi $k)>;

def LEA : Indexed<0x04, (outs Pair:$a), (ins Pair:$p, offset:$k), "lea",
                  [(set Pair:$a, (add Pair:$p, offset:$k))]>;
def LD : Indexed<0x05, (outs Byte:$a), (ins Pair:$p, offset:$k), "ld",
                 [(set Byte:$a, (load (add Pair:$p, offset:$k)))]>;
def ST : Indexed<0x06, (outs), (ins Byte:$a, Pair:$p, offset:$k), "st",
                 [(store Byte:$a, (add Pair:$p, offset:$k))]>;

//===--- Arithmetic -------------------------------------------------------------------------===//

let Constraints = "$a = $old" in {
  class Binary<int opcode, string name, SDPatternOperator operation>
      : Two<opcode, (outs Byte:$a), (ins Byte:$old, Byte:$b), name,
            [(set Byte:$a, (operation Byte:$old, Byte:$b))]>;
  class BinaryConstant<int opcode, string name, SDPatternOperator operation>
      : Constant<!add(opcode, 0x10), (outs Byte:$a), (ins Byte:$old, byte:$k), name,
                 [(set Byte:$a, (operation Byte:$old, byte:$k))]>;

  // The lowest bit goes to the carry.
  class Shift<int opcode, string name, SDPatternOperator operation, dag highest>
      : One<opcode, (outs Byte:$a), (ins Byte:$old), name # "\t$a",
            [(set Byte:$a, (operation Byte:$old))]>,
        Semantics<[(set (concat $a, Carry), (concat highest, $old))]>;
}

multiclass Logic<int opcode, string name, SDPatternOperator operation> {
  def "" : Binary<opcode, name, operation>;
  def i : BinaryConstant<opcode, name, operation>;
}
defm AND : Logic<0x10, "and", and>;
defm OR : Logic<0x11, "or", or>;
defm XOR : Logic<0x12, "xor", xor>;

// $old plus or minus an operand and a carry, in nine bits
class Carries<SDNode operation, dag b, dag carry> : Semantics<[
  (set (concat Carry, $a), (operation (operation (zext $old), (zext b)), carry))
]>;
multiclass Sum<int opcode, string name, SDNode link, SDNode operation, dag carry> {
  def "" : Binary<opcode, name, link>, Carries<operation, (i8 $b), carry>;
  def i : BinaryConstant<opcode, name, link>, Carries<operation, (i8 $k), carry>;
}
class Compares<dag b> : Semantics<[(set Carry, (setult $a, b)), (set Zero, (seteq $a, b))]>;

let Defs = [FLAGS] in {
  defm ADD : Sum<0x13, "add", addc, add, (of_width 9, 0)>;
  defm SUB : Sum<0x14, "sub", subc, sub, (of_width 9, 0)>;
  def CMP : Two<0x17, (outs), (ins Byte:$a, Byte:$b), "cmp">, Compares<(i8 $b)>;
  def CMPi : Constant<0x27, (outs), (ins Byte:$a, byte:$k), "cmp">, Compares<(i8 $k)>;
  def SHR : Shift<0x18, "shr", srlc, (i1 0)>;
  def SAR : Shift<0x19, "sar", srac, (bit_at $old, 7)>;

  let Uses = [FLAGS] in {
    defm ADC : Sum<0x15, "adc", adde, add, Carry>;
    defm SBC : Sum<0x16, "sbc", sube, sub, Carry>;
    def RRC : Shift<0x1a, "rrc", srle, Carry>;
  }
}

//===--- Control ----------------------------------------------------------------------------===//

// A jump on the flags, and the comparisons that lead to it
multiclass Branch<int opcode, string name, CondCode holds, dag test> {
  let Uses = [FLAGS] in
  def "" : Absolute<opcode, (outs), (ins label:$k), name # "\t$k">, Semantics<[(brcond test, $k)]>;
  defvar jump = (!cast<Instruction>(NAME) $to);
  def : PatSequence<(brcc holds, Byte:$a, Byte:$b, bb:$to), [(CMP $a, $b), jump]>;
  def : PatSequence<(brcc holds, Byte:$a, byte:$k, bb:$to), [(CMPi $a, $k), jump]>;
}
defm JZ : Branch<0x30, "jz", SETEQ, Zero>;
defm JNZ : Branch<0x31, "jnz", SETNE, (seteq Zero, 0)>;
defm JC : Branch<0x32, "jc", SETULT, Carry>;
defm JNC : Branch<0x33, "jnc", SETUGE, (seteq Carry, 0)>;

def JMP : Absolute<0x34, (outs), (ins label:$k), "jmp\t$k", [(br bb:$k)]>;
def JMPP : One<0x35, (outs), (ins Pair:$a), "jmp\t$a", [(brind Pair:$a)]>;
def CALL : Absolute<0x36, (outs), (ins word:$k), "call\t$k", [(call tglobaladdr:$k)]>;
def CALLP : One<0x37, (outs), (ins Pair:$a), "call\t$a", [(call Pair:$a)]>;
def RET : Format<0x38, (outs), (ins), "ret", [(return)]>;
def HOST : Format<0x39, (outs), (ins), "host">;
def TRAP : Format<0x00, (outs), (ins), "trap", [(trap)]>;

//===--- The machine ------------------------------------------------------------------------===//

def RetCC_Pairs8 : CallingConv<[
  CCIfType<[i8], CCAssignToReg<[R0, R1, R2, R3, R4, R5, R6, R7]>>,
  CCIfType<[i16], CCAssignToReg<[P0, P1, P2, P3]>>
]>;
def CC_Pairs8 : CallingConv<[CCIfNotVarArg<CCDelegateTo<RetCC_Pairs8>>, CCAssignToStack<2, 2>]>;
def CSR_Pairs8 : CalleeSavedRegs<(add P4, P5, P6)>;

// It names no ReturnAddress, so a call pushes it.
def : ABI<"pairs8"> {
  let StackPointer = SP;
  let FramePointer = P6;
  let StackAlignment = 2;
  let Arguments = CC_Pairs8;
  let Results = RetCC_Pairs8;
  let CalleeSaved = CSR_Pairs8;
}

// C has the types of any 16-bit CPU.
def : Variant<"pairs8", "msp430">;
def : MemorySpace<i16, 0x10, 0xfff0> { let StackSize = 4096; }
def : HostCalls<(HOST), P0, [P1, P2, P3], P0>;
def : InstructionWords<8, false>;

def Pairs8InstrInfo : InstrInfo;
def Pairs8 : Target { let InstructionSet = Pairs8InstrInfo; }
