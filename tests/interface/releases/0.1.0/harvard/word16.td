// word16: a 16-bit CPU that keeps code and data apart, and addresses neither in bytes.
//
// An instruction has 18 bits, the width of an FPGA's block RAM, and a data word has 16. Nothing
// loads or stores a byte, and nothing waits for a slow result. The compiler derives the accesses
// to bytes, and leaves the gaps that the pipeline needs.
//
//   targetsmith run --target=word16.td ../queens.c

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

//===--- Memory -----------------------------------------------------------------------------===//

def : CodeSpace<i16, 0, 0x10000, 18>;

// A pointer of C counts bytes, so it reaches 32K words. That is all the memory there is.
def : DataSpace<i16, 0x10, 0x7ff0, 16> { let AddressBits = 15; }

//===--- Registers and operands -------------------------------------------------------------===//

let Namespace = "Word16" in {
  foreach n = 0...13 in def R#n : Register<"r" # n> { let HWEncoding = n; }
  def LR : Register<"lr"> { let HWEncoding = 14; }
  def SP : Register<"sp"> { let HWEncoding = 15; }
}

def GPR : RegisterClass<"Word16", [i16], 16, (add (sequence "R%u", 0, 13), LR, SP)>;

// Addresses and distances count words, as the hardware does.
def uimm4 : UnsignedImmediate<i16, 4>;
def simm6 : SignedImmediate<i16, 6>;
def uimm8 : UnsignedImmediate<i16, 8>;
def simm10 : SignedImmediate<i16, 10>;
def address : Operand<i16>;
def label : Operand<OtherVT>;
def near : BranchTarget;

def LO : AddressPart<"%lo($)", "Imm & 0xff">;
def HI : AddressPart<"%hi($)", "(Imm >> 8) & 0xff">;

//===--- Formats ----------------------------------------------------------------------------===//

class Format<dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "Word16";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
  bits<18> Inst = 0;
}

// 0000 aaaa bbbb ffffff
class Plain<int function, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> {
  let Inst{5-0} = function;
}
class One<int function, dag outs, dag ins, string name, list<dag> pattern>
    : Plain<function, outs, ins, name # "\t$a", pattern> {
  bits<4> a;
  let Inst{13-10} = a;
}
class Two<int function, dag outs, dag ins, string name, list<dag> pattern = []>
    : Plain<function, outs, ins, name # "\t$a, $b", pattern> {
  bits<4> a;
  bits<4> b;
  let Inst{13-6} = {a, b};
}

// 0mmm aaaa kkkkkkkkkk
class Constant<bits<3> major, dag outs, dag ins, string name, list<dag> pattern>
    : Format<outs, ins, name # "\t$a, $k", pattern> {
  bits<4> a;
  bits<10> k;
  let Inst{16-0} = {major, a, k};
}

// 0010 aaaa ff kkkkkkkk
class Masked<bits<2> function, string name, list<dag> pattern = []>
    : Format<(outs GPR:$a), (ins GPR:$old, uimm8:$k), name # "\t$a, $k", pattern> {
  bits<4> a;
  bits<8> k;
  let Inst{16-0} = {0b010, a, function, k};
  let Constraints = "$a = $old";
}

// 0mmm aaaa bbbb kkkkkk
class Offset<bits<3> major, dag outs, dag ins, string syntax, list<dag> pattern>
    : Format<outs, ins, syntax, pattern> {
  bits<4> a;
  bits<4> b;
  bits<6> k;
  let Inst{16-0} = {major, a, b, k};
}

// 1m kkkkkkkkkkkkkkkk
class Far<bit major, dag ins, string name, list<dag> pattern>
    : Format<(outs), ins, name # "\t$k", pattern> {
  bits<16> k;
  let Inst = {1, major, k};
}

//===--- Moves and memory -------------------------------------------------------------------===//

def MOV : Two<0x08, (outs GPR:$a), (ins GPR:$b), "mov"> { let isMoveReg = true; }
def LI : Constant<1, (outs GPR:$a), (ins simm10:$k), "li", [(set $a, $k)]>;
def LHI : Masked<0, "lhi">, Semantics<[(set (bit_range $a, 15, 8), (i8 (trunc $k)))]>;

def : Pat<(i16 imm:$k), (LHI (LI (LO $k)), (HI $k))>;
def : Pat<(i16 tglobaladdr:$k), (LHI (LI (LO $k)), (HI $k))>;

def LEA : Offset<3, (outs GPR:$a), (ins GPR:$b, simm6:$k), "lea\t$a, [$b+$k]",
                 [(set $a, (add $b, $k))]>;
def LD : Offset<4, (outs GPR:$a), (ins GPR:$b, simm6:$k), "ld\t$a, [$b+$k]",
                [(set $a, (load (add $b, $k)))]>;
def ST : Offset<5, (outs), (ins GPR:$a, GPR:$b, simm6:$k), "st\t$a, [$b+$k]",
                [(store $a, (add $b, $k))]>;

//===--- Arithmetic -------------------------------------------------------------------------===//

class Binary<int function, string name, SDPatternOperator operation, DAGOperand second = GPR>
    : Two<function, (outs GPR:$a), (ins GPR:$old, second:$b), name,
          [(set $a, (operation $old, $b))]> { let Constraints = "$a = $old"; }

def ADD : Binary<0x10, "add", add>;
def SUB : Binary<0x11, "sub", sub>;
def AND : Binary<0x12, "and", and>;
def OR : Binary<0x13, "or", or>;
def XOR : Binary<0x14, "xor", xor>;
def SLT : Binary<0x15, "slt", setlt>;
def SLTU : Binary<0x16, "sltu", setult>;
def MUL : Binary<0x17, "mul", mul>;
def MULH : Binary<0x18, "mulh", mulhu>;

multiclass Shift<int function, string name, SDPatternOperator operation> {
  def "" : Binary<function, name, operation>;
  def i : Binary<!add(function, 4), name, operation, uimm4>;
}
defm SHL : Shift<0x20, "shl", shl>;
defm SHR : Shift<0x21, "shr", srl>;
defm SAR : Shift<0x22, "sar", sra>;

def ANDi : Masked<1, "and", [(set $a, (and $old, $k))]>;
def ORi : Masked<2, "or", [(set $a, (or $old, $k))]>;
def XORi : Masked<3, "xor", [(set $a, (xor $old, $k))]>;

//===--- Control ----------------------------------------------------------------------------===//

def BZ : Constant<6, (outs), (ins GPR:$a, near:$k), "bz", [(brcc SETEQ, $a, 0, bb:$k)]>;
def BNZ : Constant<7, (outs), (ins GPR:$a, near:$k), "bnz", [(brcc SETNE, $a, 0, bb:$k)]>;
def JMP : Far<0, (ins label:$k), "jmp", [(br bb:$k)]>;
def JMPr : One<0x04, (outs), (ins GPR:$a), "jmp", [(brind $a)]>;

let Defs = [LR] in {
  def CALL : Far<1, (ins address:$k), "call", [(call tglobaladdr:$k)]>;
  def CALLr : One<0x05, (outs), (ins GPR:$a), "call", [(call $a)]>;
}
let Uses = [LR] in def RET : Plain<0x06, (outs), (ins), "ret", [(return)]>;

def TRAP : Plain<0x00, (outs), (ins), "trap", [(trap)]>;
def NOP : Plain<0x01, (outs), (ins), "nop">;
def HOST : Plain<0x02, (outs), (ins), "host">;

//===--- The pipeline has no interlocks -----------------------------------------------------===//

def : ResultGap<[LD], 1>;
def : ResultGap<[MUL, MULH], 2>;

// A store has the memory's one port for another cycle.
def : Gap<[ST], 1> { let Second = [LD]; }

def : Nop<(NOP)>;

//===--- The machine ------------------------------------------------------------------------===//

def RetCC_Word16 : CallingConv<[CCAssignToReg<[R0, R1, R2, R3]>]>;
def CC_Word16 : CallingConv<[CCIfNotVarArg<CCDelegateTo<RetCC_Word16>>, CCAssignToStack<2, 2>]>;
def CSR_Word16 : CalleeSavedRegs<(sequence "R%u", 8, 13)>;

// Sizes in an ABI count bytes, as those of C do.
def : ABI<"word16"> {
  let StackPointer = SP;
  let FramePointer = R13;
  let ReturnAddress = LR;
  let StackAlignment = 2;
  let Arguments = CC_Word16;
  let Results = RetCC_Word16;
  let CalleeSaved = CSR_Word16;
}

def : Variant<"word16", "msp430">;
def : HostCalls<(HOST), R0, [R1, R2, R3], R0>;
def : AssemblySyntax { let WordSize = 2; }

def Word16InstrInfo : InstrInfo;
def Word16 : Target { let InstructionSet = Word16InstrInfo; }
