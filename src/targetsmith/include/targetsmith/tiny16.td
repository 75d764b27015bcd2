// tiny16: a small 16-bit CPU of our own design.
//
// It has eight registers, flags, and two-address instructions of one or two words. It shifts by one
// bit only, and has neither a multiplier nor a zero register. The compiler derives all the rest.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

//===--- Registers --------------------------------------------------------------------------===//

let Namespace = "Tiny16" in {
  foreach n = 0...6 in def R#n : Register<"r" # n> { let HWEncoding = n; }
  def SP : Register<"sp"> { let HWEncoding = 7; }
  def FLAGS : Register<"flags">;
}

def GPR : RegisterClass<"Tiny16", [i16], 16, (add (sequence "R%u", 0, 6), SP)>;
def Stack : RegisterClass<"Tiny16", [i16], 16, (add SP)> { let isAllocatable = false; }
def Status : RegisterClass<"Tiny16", [i16], 16, (add FLAGS)> { let isAllocatable = false; }

// A subtraction sets the carry if it borrows.
defvar Carry = (bit_at FLAGS, 0);
defvar Zero = (bit_at FLAGS, 1);
defvar Less = (bit_at FLAGS, 2);

//===--- Operands ---------------------------------------------------------------------------===//

def imm8 : SignedImmediate<i16, 8>;
def imm16 : Operand<i16>, ImmLeaf<i16, [{ return true; }]>;
def byte_offset : UnsignedImmediate<i16, 5>;

class WordOffset<int width>
    : Operand<i16>, ImmLeaf<i16, "return isShiftedUInt<" # width # ", 1>(Imm);">,
      ImmediateFormat<false, 1>;
def word_offset : WordOffset<5>;
def stack_offset : WordOffset<8>;

def near : BranchTarget<1>;
def far : Operand<OtherVT>;

//===--- Formats ----------------------------------------------------------------------------===//

class Format<dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "Tiny16";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
}

// The first word starts with a major opcode of five bits.
class Short<int major, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> {
  bits<16> Inst = 0;
  let Inst{15-11} = major;
  let Size = 2;
}

// 00000 fffff bbb aaa
class Plain<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Short<0, outs, ins, syntax, pattern> {
  let Inst{10-6} = function;
}
class OneRegister<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Plain<function, outs, ins, syntax, pattern> {
  bits<3> a;
  let Inst{2-0} = a;
}
class TwoRegisters<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : OneRegister<function, outs, ins, syntax, pattern> {
  bits<3> b;
  let Inst{5-3} = b;
}

// 00001 fffff bbb aaa, and a constant in the second word
class Long<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> {
  bits<16> k;
  bits<32> Inst = 0;
  let Inst{31-16} = k;
  let Inst{15-11} = 1;
  let Inst{10-6} = function;
  let Size = 4;
}
class LongConstant<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Long<function, outs, ins, syntax, pattern> {
  bits<3> a;
  let Inst{2-0} = a;
}
class LongOffset<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : LongConstant<function, outs, ins, syntax, pattern> {
  bits<3> b;
  let Inst{5-3} = b;
}

// mmmmm kkkkkkkk aaa
class ShortConstant<int major, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Short<major, outs, ins, syntax, pattern> {
  bits<3> a;
  bits<8> k;
  let Inst{10-0} = {k, a};
}

// mmmmm kkkkk bbb aaa
class ShortOffset<int major, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Short<major, outs, ins, syntax, pattern> {
  bits<3> a;
  bits<3> b;
  bits<5> k;
  let Inst{10-0} = {k, b, a};
}

//===--- Moves ------------------------------------------------------------------------------===//

def MOV : TwoRegisters<1, (outs GPR:$a), (ins GPR:$b), "mov\t$a, $b"> { let isMoveReg = true; }
def MOVq : ShortConstant<2, (outs GPR:$a), (ins imm8:$k), "mov\t$a, $k",
                         [(set GPR:$a, imm8:$k)]>;
def MOVi : LongConstant<1, (outs GPR:$a), (ins imm16:$k), "mov\t$a, $k",
                        [(set GPR:$a, imm16:$k)]>;
def : Pat<(i16 tglobaladdr:$k), (MOVi $k)>;

def LEA : LongOffset<0, (outs GPR:$a), (ins GPR:$b, imm16:$k), "lea\t$a, [$b+$k]",
                     [(set GPR:$a, (add GPR:$b, imm16:$k))]>;

//===--- Arithmetic -------------------------------------------------------------------------===//

class Binary<int function, string name, SDPatternOperator operation>
    : TwoRegisters<function, (outs GPR:$a), (ins GPR:$old, GPR:$b), name # "\t$a, $b",
                   [(set GPR:$a, (operation GPR:$old, GPR:$b))]> { let Constraints = "$a = $old"; }
class BinaryConstant<int function, string name, SDPatternOperator operation>
    : LongConstant<function, (outs GPR:$a), (ins GPR:$old, imm16:$k), name # "\t$a, $k",
                   [(set GPR:$a, (operation GPR:$old, imm16:$k))]> {
  let Constraints = "$a = $old";
}
class Unary<int function, string name, dag value>
    : OneRegister<function, (outs GPR:$a), (ins GPR:$old), name # "\t$a",
                  [(set GPR:$a, value)]> { let Constraints = "$a = $old"; }

// These leave the flags alone.
def AND : Binary<2, "and", and>;
def OR : Binary<3, "or", or>;
def XOR : Binary<4, "xor", xor>;
def ANDi : BinaryConstant<2, "and", and>;
def ORi : BinaryConstant<3, "or", or>;
def XORi : BinaryConstant<4, "xor", xor>;
def NOT : Unary<10, "not", (not GPR:$old)>;
def NEG : Unary<11, "neg", (ineg GPR:$old)>;
def SWAB : Unary<12, "swab", (bswap GPR:$old)>;
def SXB : Unary<13, "sxb", (sext_inreg GPR:$old, i8)>;
def ZXB : Unary<14, "zxb", (and GPR:$old, 0xff)>;

// The effects of an addition or a subtraction, which is kept in $a unless it is a comparison.
class SetsFlags<dag value, dag carry, dag overflow, bit kept> : Semantics<!listconcat(
  [(local $result, value),
   (set Carry, carry),
   (set Zero, (seteq $result, 0)),
   (set Less, (xor (bit_at $result, 15), overflow))],
  !if(kept, [(set $a, $result)], []<dag>))>;
class Sum<dag b, dag c = (i16 0)>
    : SetsFlags<(add (add $a, b), c), (add_carry $a, b, c), (add_overflow $a, b, c), true>;
class Difference<dag b, dag c = (i16 0), bit kept = true>
    : SetsFlags<(sub (sub $a, b), c), (sub_borrow $a, b, c), (sub_overflow $a, b, c), kept>;

let Defs = [FLAGS] in {
  def ADD : Binary<5, "add", addc>, Sum<(i16 $b)>;
  def ADDi : BinaryConstant<5, "add", addc>, Sum<(i16 $k)>;
  def ADDq : ShortConstant<3, (outs GPR:$a), (ins GPR:$old, imm8:$k), "add\t$a, $k",
                           [(set GPR:$a, (addc GPR:$old, imm8:$k))]>, Sum<(i16 $k)> {
    let Constraints = "$a = $old";
  }
  def SUB : Binary<6, "sub", subc>, Difference<(i16 $b)>;
  def SUBi : BinaryConstant<6, "sub", subc>, Difference<(i16 $k)>;

  def CMP : TwoRegisters<7, (outs), (ins GPR:$a, GPR:$b), "cmp\t$a, $b">,
            Difference<(i16 $b), kept = false>;
  def CMPi : LongConstant<7, (outs), (ins GPR:$a, imm16:$k), "cmp\t$a, $k">,
             Difference<(i16 $k), kept = false>;
  def CMPq : ShortConstant<4, (outs), (ins GPR:$a, imm8:$k), "cmp\t$a, $k">,
             Difference<(i16 $k), kept = false>;

  let Uses = [FLAGS] in {
    def ADC : Binary<8, "adc", adde>, Sum<(i16 $b), Carry>;
    def ADCi : BinaryConstant<8, "adc", adde>, Sum<(i16 $k), Carry>;
    def SBC : Binary<9, "sbc", sube>, Difference<(i16 $b), Carry>;
    def SBCi : BinaryConstant<9, "sbc", sube>, Difference<(i16 $k), Carry>;
  }
}

// A shift to the left is an addition. These go right, and the lowest bit goes to the carry.
class Shift<int function, string name, SDPatternOperator operation, dag highest>
    : Unary<function, name, (operation GPR:$old)>,
      Semantics<[(set (concat $a, Carry), (concat highest, $old))]> { let Defs = [FLAGS]; }

def SHR : Shift<15, "shr", srlc, (i1 0)>;
def SAR : Shift<16, "sar", srac, (bit_at $old, 15)>;
def RRC : Shift<17, "rrc", srle, Carry> { let Uses = [FLAGS]; }

//===--- Memory -----------------------------------------------------------------------------===//

// With a short offset, with a long one, and at a fixed address. A byte is extended with zeros.
multiclass Load<int major, int function, string name, PatFrag access, Operand offset> {
  def q : ShortOffset<major, (outs GPR:$a), (ins GPR:$b, offset:$k), name # "\t$a, [$b+$k]",
                      [(set GPR:$a, (access (add GPR:$b, offset:$k)))]>;
  def i : LongOffset<function, (outs GPR:$a), (ins GPR:$b, imm16:$k), name # "\t$a, [$b+$k]",
                     [(set GPR:$a, (access (add GPR:$b, imm16:$k)))]>;
  def a : LongConstant<!add(function, 1), (outs GPR:$a), (ins imm16:$k), name # "\t$a, [$k]",
                       [(set GPR:$a, (access tglobaladdr:$k))]>;
}
multiclass Store<int major, int function, string name, PatFrag access, Operand offset> {
  def q : ShortOffset<major, (outs), (ins GPR:$a, GPR:$b, offset:$k), name # "\t$a, [$b+$k]",
                      [(access GPR:$a, (add GPR:$b, offset:$k))]>;
  def i : LongOffset<function, (outs), (ins GPR:$a, GPR:$b, imm16:$k), name # "\t$a, [$b+$k]",
                     [(access GPR:$a, (add GPR:$b, imm16:$k))]>;
  def a : LongConstant<!add(function, 1), (outs), (ins GPR:$a, imm16:$k), name # "\t$a, [$k]",
                       [(access GPR:$a, tglobaladdr:$k)]>;
}

defm LD : Load<5, 10, "ld", load, word_offset>;
defm LDB : Load<6, 12, "ldb", zextloadi8, byte_offset>;
defm ST : Store<7, 14, "st", store, word_offset>;
defm STB : Store<8, 16, "stb", truncstorei8, byte_offset>;

// One word also reaches the first 512 bytes of the frame.
def LDS : ShortConstant<9, (outs GPR:$a), (ins Stack:$b, stack_offset:$k), "lds\t$a, [$b+$k]",
                        [(set GPR:$a, (load (add Stack:$b, stack_offset:$k)))]>;
def STS : ShortConstant<10, (outs), (ins GPR:$a, Stack:$b, stack_offset:$k), "sts\t$a, [$b+$k]",
                        [(store GPR:$a, (add Stack:$b, stack_offset:$k))]>;

//===--- Control ----------------------------------------------------------------------------===//

// 11ccc kkkkkkkkkkk
class Jump<int condition, string name, list<dag> pattern = []>
    : Short<!add(24, condition), (outs), (ins near:$k), name # "\t$k", pattern> {
  bits<11> k;
  let Inst{10-0} = k;
}

// A branch on the flags, and the comparisons that lead to it
multiclass Branch<int condition, string name, CondCode holds, dag test> {
  def "" : Jump<condition, name>, Semantics<[(brcond test, $k)]> { let Uses = [FLAGS]; }
  defvar jump = (!cast<Instruction>(NAME) $to);
  def : PatSequence<(brcc holds, GPR:$a, GPR:$b, bb:$to), [(CMP $a, $b), jump]>;
  def : PatSequence<(brcc holds, GPR:$a, imm8:$k, bb:$to), [(CMPq $a, $k), jump]>;
  def : PatSequence<(brcc holds, GPR:$a, imm16:$k, bb:$to), [(CMPi $a, $k), jump]>;
}

defm JEQ : Branch<0, "jeq", SETEQ, Zero>;
defm JNE : Branch<1, "jne", SETNE, (seteq Zero, 0)>;
defm JLT : Branch<2, "jlt", SETLT, Less>;
defm JGE : Branch<3, "jge", SETGE, (seteq Less, 0)>;
defm JLO : Branch<4, "jlo", SETULT, Carry>;
defm JHS : Branch<5, "jhs", SETUGE, (seteq Carry, 0)>;

def BRA : Jump<6, "bra", [(br bb:$k)]>;
def JMP : Long<18, (outs), (ins far:$k), "jmp\t$k", [(br bb:$k)]>;
def JMPr : OneRegister<18, (outs), (ins GPR:$a), "jmp\t$a", [(brind GPR:$a)]>;

// A call pushes the return address.
def CALL : Long<19, (outs), (ins imm16:$k), "call\t$k", [(call tglobaladdr:$k)]>;
def CALLr : OneRegister<19, (outs), (ins GPR:$a), "call\t$a", [(call GPR:$a)]>;
def RET : Plain<20, (outs), (ins), "ret", [(return)]>;

def TRAP : Plain<0, (outs), (ins), "trap", [(trap)]>;
def HOST : Plain<21, (outs), (ins), "host">;
def NOP : Plain<22, (outs), (ins), "nop">;

//===--- The machine ------------------------------------------------------------------------===//

def CC_Tiny16 : CallingConv<[
  CCIfNotVarArg<CCAssignToReg<[R0, R1, R2, R3]>>,
  CCAssignToStack<2, 2>
]>;
def RetCC_Tiny16 : CallingConv<[CCAssignToReg<[R0, R1, R2, R3]>]>;
def CSR_Tiny16 : CalleeSavedRegs<(add R4, R5, R6)>;

def : ABI<"tiny16"> {
  let StackPointer = SP;
  let FramePointer = R6;
  let StackAlignment = 2;
  let Arguments = CC_Tiny16;
  let Results = RetCC_Tiny16;
  let CalleeSaved = CSR_Tiny16;
}

// For inline assembly: the constants that fit in a short instruction.
def : ImmediateConstraint<"I", -128, 127>;
def : ImmediateConstraint<"J", 0, 31>;

def : Variant<"tiny16", "msp430">;
def : MemorySpace<i16, 0x10, 0xfff0>;
def : HostCalls<(HOST), R0, [R1, R2, R3], R0>;
def : Nop<(NOP)>;
def : InstructionWords<16, false>;
def : AssemblySyntax { let WordSize = 2; }

def Tiny16InstrInfo : InstrInfo;
def Tiny16 : Target { let InstructionSet = Tiny16InstrInfo; }
