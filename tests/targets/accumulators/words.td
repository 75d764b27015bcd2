// A textbook machine: one memory of 16-bit words, two accumulators, and nothing else.
// An instruction is one word, with an address in the first 256, or two with a constant.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

let Namespace = "Words" in {
  def AC : Register<"ac">;
  def BC : Register<"bc"> { let HWEncoding = 1; }
  foreach n = 0...23 in def R#n : Register<"r" # n>, InMemory<!add(n, 1)>;
}
def Cell : RegisterClass<"Words", [i16], 16, (sequence "R%u", 0, 23)>;
def Acc : RegisterClass<"Words", [i16], 16, (add AC, BC)>;

def page : UnsignedImmediate<i16, 8>;
def small : SignedImmediate<i16, 8>;
def word : Operand<i16>, ImmLeaf<i16, [{ return true; }]>;
def near : BranchTarget<0, 1>;
def far : Operand<OtherVT>;

class Format<dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "Words";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
}
class Bare<bits<8> opcode, dag outs, dag ins, string name, list<dag> pattern = []>
    : Format<outs, ins, name, pattern> { bits<16> Inst = 0; let Inst{15-8} = opcode; }
class One<bits<7> opcode, dag outs, dag ins, string name, list<dag> pattern>
    : Format<outs, ins, name # "\t$a", pattern> {
  bits<1> a;
  bits<16> Inst = {a, opcode, 0b00000000};
}
class Short<bits<7> opcode, dag outs, dag ins, string name, list<dag> pattern>
    : Format<outs, ins, name # "\t$a, $k", pattern> {
  bits<1> a;
  bits<8> k;
  bits<16> Inst = {a, opcode, k};
}
class Long<bits<8> opcode, dag outs, dag ins, string name, list<dag> pattern>
    : Format<outs, ins, name # "\t$k", pattern> {
  bits<16> k;
  bits<32> Inst = {opcode, 0b00000000, k};
}

def SET : Short<1, (outs Acc:$a), (ins small:$k), "set", [(set $a, $k)]>;
def SETW : Long<2, (outs Acc:$a), (ins word:$k), "setw\t$a,", [(set $a, $k)]> {
  bits<1> a;
  let Inst{31} = a;
}
def : Pat<(i16 tglobaladdr:$k), (SETW $k)>;
def LOAD : Short<3, (outs Acc:$a), (ins page:$k), "load", [(set $a, (load $k))]>;
def STORE : Short<4, (outs), (ins Acc:$a, page:$k), "store", [(store $a, $k)]>;
def LOADI : Short<5, (outs Acc:$a), (ins page:$k), "loadi", [(set $a, (load (i16 (load $k))))]>;
def STOREI : Short<6, (outs), (ins Acc:$a, page:$k), "storei", [(store $a, (i16 (load $k)))]>;

let Constraints = "$a = $old" in {
  class Binary<int opcode, string name, SDPatternOperator node>
      : Short<opcode, (outs Acc:$a), (ins Acc:$old, page:$k), name,
              [(set $a, (node $old, (load $k)))]>;
  def ADDI : Short<7, (outs Acc:$a), (ins Acc:$old, small:$k), "addi", [(set $a, (add $old, $k))]>;
  def HALVE : One<8, (outs Acc:$a), (ins Acc:$old), "halve", [(set $a, (srl $old, 1))]>;
  def SWAP : One<9, (outs Acc:$a), (ins Acc:$old), "swap", [(set $a, (bswap $old))]>;
}
def ADD : Binary<10, "add", add>;
def AND : Binary<12, "and", and>;
def OR : Binary<13, "or", or>;
def XOR : Binary<14, "xor", xor>;
def BELOW : Binary<15, "below", setult>;

// This one takes both accumulators.
def SUB : One<11, (outs Acc:$a), (ins Acc:$old, Acc:$b), "sub\t$b,", [(set $a, (sub $old, $b))]> {
  bits<1> b;
  let Inst{0} = b;
  let Constraints = "$a = $old";
}

def JZ : Short<16, (outs), (ins Acc:$a, near:$k), "jz", [(brcc SETEQ, $a, 0, bb:$k)]>;
def JN : Short<17, (outs), (ins Acc:$a, near:$k), "jn", [(brcc SETLT, $a, 0, bb:$k)]>;
def JUMP : Long<18, (outs), (ins far:$k), "jump", [(br bb:$k)]>;
def JUMPA : One<19, (outs), (ins Acc:$a), "jumpa", [(brind $a)]>;
def CALL : Long<20, (outs), (ins word:$k), "call", [(call tglobaladdr:$k)]>;
def CALLA : One<21, (outs), (ins Acc:$a), "calla", [(call $a)]>;
def RETURN : Bare<22, (outs), (ins), "return", [(return)]>;
def HOST : Bare<23, (outs), (ins), "host">;
def HALT : Bare<0, (outs), (ins), "halt", [(trap)]>;

def Returned : CallingConv<[CCAssignToReg<[R0, R1, R2, R3]>]>;
def : ABI<"words"> {
  let StackPointer = R23;
  let FramePointer = R22;
  let StackAlignment = 2;
  let Arguments = CallingConv<[CCIfNotVarArg<CCDelegateTo<Returned>>, CCAssignToStack<2, 2>]>;
  let Results = Returned;
  let CalleeSaved = CalleeSavedRegs<(sequence "R%u", 16, 22)>;
}
def : Variant<"words", "msp430">;
def : MemorySpace<i16, 0x100, 0x7f00> { let UnitBits = 16; }
def : HostCalls<(HOST), R0, [R1, R2, R3], R0>;
def : InstructionWords<16, true>;
def : AssemblySyntax { let WordSize = 2; }
