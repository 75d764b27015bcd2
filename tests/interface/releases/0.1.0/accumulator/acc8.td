// acc8: an 8-bit CPU with one accumulator, a carry flag and one index register.
//
// The hardware has no stack, and no register that holds an address. So the registers of the
// compiler, the stack pointer among them, are bytes of the first page of memory. The patterns say
// only what each instruction does: the compiler derives `lda`, `add`, `sta` from them.
//
//   targetsmith run --target=acc8.td ../queens.c

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

//===--- Registers --------------------------------------------------------------------------===//

let Namespace = "Acc8" in {
  def A : Register<"a">;
  def X : Register<"x">;
  def C : Register<"c">;

  def low : SubRegIndex<8, 0>;
  def high : SubRegIndex<8, 8>;

  // p0 is r1:r0, p1 is r3:r2, and so on. The address 0 is left to the null pointer.
  foreach n = 0...63 in def R#n : Register<"r" # n>, InMemory<!add(n, 2)>;
  foreach n = 0...31 in def P#n : Register<"p" # n> {
    let SubRegs = [!cast<Register>("R" # !mul(n, 2)), !cast<Register>("R" # !add(n, n, 1))];
    let SubRegIndices = [low, high];
    let CoveredBySubRegs = true;
  }
}

// A call leaves its return address in Link. Only software knows of the stack pointer.
defvar Link = P30;
defvar Stack = P31;

def Byte : RegisterClass<"Acc8", [i8], 8, (sequence "R%u", 0, 63)>;
def Pair : RegisterClass<"Acc8", [i16], 8, (sequence "P%u", 0, 31)>;

// Values only pass through these.
let isAllocatable = false in {
  def Acc : RegisterClass<"Acc8", [i8], 8, (add A)>;
  def Index : RegisterClass<"Acc8", [i8], 8, (add X)>;
  def Flag : RegisterClass<"Acc8", [i1], 8, (add C)> { let Size = 1; }
}

//===--- Formats ----------------------------------------------------------------------------===//

def byte : Operand<i8>, ImmLeaf<i8, [{ return true; }]>;
def page : UnsignedImmediate<i16, 8>;
def word : Operand<i16>, ImmLeaf<i16, [{ return true; }]>;
def label : Operand<OtherVT>;
def near : BranchTarget<0, 2>;

def LO : AddressPart<"%lo($)", "Imm & 0xff">;
def HI : AddressPart<"%hi($)", "(Imm >> 8) & 0xff">;

// An opcode, and then an operand of no, one or two bytes
class Format<dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "Acc8";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
}
class Implied<int opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> {
  bits<8> Inst = opcode;
}
class Short<bits<8> opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> {
  bits<8> k;
  bits<16> Inst = {k, opcode};
}
class Long<bits<8> opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> {
  bits<16> k;
  bits<24> Inst = {k, opcode};
}

//===--- Moves and memory -------------------------------------------------------------------===//

def LDAi : Short<0x10, (outs Acc:$a), (ins byte:$k), "lda\t#$k", [(set $a, $k)]>;
def LDXi : Short<0x11, (outs Index:$x), (ins byte:$k), "ldx\t#$k", [(set $x, $k)]>;
def : Pat<(i16 tglobaladdr:$k), (REG_SEQUENCE Pair, (LDAi (LO $k)), low, (LDAi (HI $k)), high)>;

// In the first page
def LDA : Short<0x20, (outs Acc:$a), (ins page:$k), "lda\t$k", [(set $a, (load $k))]>;
def LDX : Short<0x21, (outs Index:$x), (ins page:$k), "ldx\t$k", [(set $x, (load $k))]>;
def STA : Short<0x22, (outs), (ins Acc:$a, page:$k), "sta\t$k", [(store $a, $k)]>;

// Anywhere
def LDAw : Long<0x30, (outs Acc:$a), (ins word:$k), "lda.w\t$k",
                [(set $a, (load tglobaladdr:$k))]>;
def STAw : Long<0x32, (outs), (ins Acc:$a, word:$k), "sta.w\t$k", [(store $a, tglobaladdr:$k)]>;

// At the address that two bytes of the first page hold, plus the index
defvar Indexed = (add (i16 (load $k)), (zext $x));
def LDAx : Short<0x40, (outs Acc:$a), (ins page:$k, Index:$x), "lda\t[$k], x",
                 [(set $a, (load Indexed))]>;
def STAx : Short<0x42, (outs), (ins Acc:$a, page:$k, Index:$x), "sta\t[$k], x",
                 [(store $a, Indexed)]>;

//===--- Arithmetic -------------------------------------------------------------------------===//

let Constraints = "$a = $old" in {
  class WithConstant<int function, string name, SDPatternOperator operation>
      : Short<!add(0x10, function), (outs Acc:$a), (ins Acc:$old, byte:$k), name # "\t#$k",
              [(set $a, (operation $old, $k))]>;
  class WithMemory<int function, string name, SDPatternOperator operation>
      : Short<!add(0x20, function), (outs Acc:$a), (ins Acc:$old, page:$k), name # "\t$k",
              [(set $a, (operation $old, (load $k)))]>;

  // The lowest bit goes to the carry.
  class Shift<int opcode, string name, SDPatternOperator operation, dag highest>
      : Implied<opcode, (outs Acc:$a), (ins Acc:$old), name, [(set $a, (operation $old))]>,
        Semantics<[(set (concat $a, C), (concat highest, $old))]>;
}

multiclass Logic<int function, string name, SDPatternOperator operation> {
  def "" : WithMemory<function, name, operation>;
  def i : WithConstant<function, name, operation>;
}
defm AND : Logic<3, "and", and>;
defm OR : Logic<4, "or", or>;
defm XOR : Logic<5, "xor", xor>;

// $old plus or minus an operand and a carry, in nine bits. A subtraction carries if it borrows.
class Carries<SDNode operation, dag b, dag carry> : Semantics<[
  (set (concat C, $a), (operation (operation (zext $old), (zext b)), (zext carry)))
]>;
multiclass Sum<int function, string name, SDNode link, SDNode operation, dag carry> {
  def "" : WithMemory<function, name, link>, Carries<operation, (i8 (load $k)), carry>;
  def i : WithConstant<function, name, link>, Carries<operation, (i8 $k), carry>;
}

let Defs = [C] in {
  defm ADD : Sum<6, "add", addc, add, (i1 0)>;
  defm SUB : Sum<7, "sub", subc, sub, (i1 0)>;
  def SHR : Shift<0x04, "shr", srlc, (i1 0)>;
  def SAR : Shift<0x05, "sar", srac, (bit_at $old, 7)>;

  let Uses = [C] in {
    defm ADC : Sum<8, "adc", adde, add, (i1 C)>;
    defm SBC : Sum<9, "sbc", sube, sub, (i1 C)>;
    def RRC : Shift<0x06, "rrc", srle, (i1 C)>;
  }
}

//===--- Control ----------------------------------------------------------------------------===//

// A branch tests the accumulator or the carry, and a comparison is a subtraction before it.
multiclass Compared<CondCode holds, dag branch> {
  def : PatSequence<(brcc holds, Acc:$a, (load page:$k), bb:$to), [(SUB $a, $k), branch]>;
  def : PatSequence<(brcc holds, Acc:$a, byte:$k, bb:$to), [(SUBi $a, $k), branch]>;
}
multiclass OnAccumulator<int opcode, string name, CondCode holds> {
  def "" : Short<opcode, (outs), (ins Acc:$a, near:$k), name # "\t$k",
                 [(brcc holds, $a, 0, bb:$k)]>;
}
multiclass OnCarry<int opcode, string name, CondCode holds, dag test> {
  let Uses = [C] in
  def "" : Short<opcode, (outs), (ins near:$k), name # "\t$k">, Semantics<[(brcond test, $k)]>;
  defm : Compared<holds, (!cast<Instruction>(NAME) $to)>;
}
defm JZ : OnAccumulator<0x50, "jz", SETEQ>;
defm JNZ : OnAccumulator<0x51, "jnz", SETNE>;
defm JM : OnAccumulator<0x52, "jm", SETLT>;
defm JP : OnAccumulator<0x53, "jp", SETGE>;
defm JC : OnCarry<0x54, "jc", SETULT, (i1 C)>;
defm JNC : OnCarry<0x55, "jnc", SETUGE, (seteq C, 0)>;
defm : Compared<SETEQ, (JZ A, $to)>;
defm : Compared<SETNE, (JNZ A, $to)>;

def BRA : Short<0x56, (outs), (ins near:$k), "bra\t$k", [(br bb:$k)]>;
def JMP : Long<0x60, (outs), (ins label:$k), "jmp\t$k", [(br bb:$k)]>;
def JMPp : Short<0x61, (outs), (ins page:$k), "jmp\t[$k]", [(brind (i16 (load $k)))]>;

def CALL : Long<0x62, (outs), (ins word:$k), "call\t$k", [(call tglobaladdr:$k)]>;
def CALLp : Short<0x63, (outs), (ins page:$k), "call\t[$k]", [(call (i16 (load $k)))]>;
def RET : Implied<0x01, (outs), (ins), "ret", [(return)]>;

def TRAP : Implied<0x00, (outs), (ins), "trap", [(trap)]>;
def HOST : Implied<0x02, (outs), (ins), "host">;

//===--- The machine ------------------------------------------------------------------------===//

class Sequence<string prefix, int count> {
  list<Register> All = !foreach(n, !range(count), !cast<Register>(prefix # n));
}
def RetCC_Acc8 : CallingConv<[
  CCIfType<[i8], CCAssignToReg<Sequence<"R", 16>.All>>,
  CCIfType<[i16], CCAssignToReg<Sequence<"P", 8>.All>>
]>;
def CC_Acc8 : CallingConv<[CCIfNotVarArg<CCDelegateTo<RetCC_Acc8>>, CCAssignToStack<2, 2>]>;
def CSR_Acc8 : CalleeSavedRegs<(sequence "P%u", 18, 29)>;

def : ABI<"acc8"> {
  let StackPointer = Stack;
  let FramePointer = P29;
  let ReturnAddress = Link;
  let StackAlignment = 2;
  let Arguments = CC_Acc8;
  let Results = RetCC_Acc8;
  let CalleeSaved = CSR_Acc8;
}

def : Variant<"acc8", "msp430">;
def : MemorySpace<i16, 0x100, 0xff00> { let StackSize = 4096; }
def : HostCalls<(HOST), P0, [P1, P2, P3], P0>;
def : MemoryConstraint<"m", "[{base}]", Pair>;  // as in asm("ldx #0\n lda %0, x" :: "m"(byte))
def : InstructionWords<8, false>;
def : AssemblySyntax { let WordSize = 2; }

def Acc8InstrInfo : InstrInfo;
def Acc8 : Target { let InstructionSet = Acc8InstrInfo; }
