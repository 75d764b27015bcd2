// spark: a small 32-bit CPU, for you to change.
//
// The compiler, the assembler, the disassembler and the simulator all come from this file:
//
//   targetsmith run --target=spark.td --stats spark.c
//   targetsmith cc --target=spark.td -S spark.c -o -

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

//===--- Registers --------------------------------------------------------------------------===//

// HWEncoding is a register's number in an instruction.
let Namespace = "CPU" in {
  foreach n = 0...13 in def R#n : Register<"r" # n> { let HWEncoding = n; }
  def LR : Register<"lr"> { let HWEncoding = 14; }
  def SP : Register<"sp"> { let HWEncoding = 15; }
}

// A class says which registers an operand may be, and what they hold.
def GPR : RegisterClass<"CPU", [i32], 32, (add (sequence "R%u", 0, 13), LR, SP)>;

//===--- Formats ----------------------------------------------------------------------------===//

def simm16 : SignedImmediate<i32, 16>;
def uimm16 : UnsignedImmediate<i32, 16>;
// The distance from the instruction to a label or a function, without its two low bits
def label : BranchTarget<2>;
def callee : BranchTarget<2> { let Type = i32; }

// Inst is the encoding. Each operand fills the bits that have its name.
//
//   31    24 23 20 19 16 15           0
//   | opcode |  a  |  b  |   c or k    |
class Format<int opcode, dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "CPU";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
  let Size = 4;
  bits<32> Inst = 0;
  let Inst{31-24} = opcode;
}
class A<int opcode, dag outs, dag ins, string syntax, list<dag> pattern>
    : Format<opcode, outs, ins, syntax, pattern> {
  bits<4> a;
  let Inst{23-20} = a;
}
class AK<int opcode, dag outs, dag ins, string syntax, list<dag> pattern>
    : A<opcode, outs, ins, syntax, pattern> {
  bits<16> k;
  let Inst{15-0} = k;
}
class ABK<int opcode, dag outs, dag ins, string syntax, list<dag> pattern>
    : AK<opcode, outs, ins, syntax, pattern> {
  bits<4> b;
  let Inst{19-16} = b;
}
class K<int opcode, Operand kind, string name, list<dag> pattern>
    : Format<opcode, (outs), (ins kind:$k), name # "\t$k", pattern> {
  bits<24> k;
  let Inst{23-0} = k;
}

//===--- Instructions -----------------------------------------------------------------------===//

// A pattern says what an instruction does. The compiler selects by it, and the simulator runs it.
// What no pattern covers, such as multiplication here, is derived from the others.
class Binary<int opcode, string name, SDNode operation>
    : A<opcode, (outs GPR:$a), (ins GPR:$b, GPR:$c), name # "\t$a, $b, $c",
        [(set GPR:$a, (operation GPR:$b, GPR:$c))]> {
  bits<4> b;
  bits<4> c;
  let Inst{19-16} = b;
  let Inst{3-0} = c;
}
def ADD : Binary<0x01, "add", add>;
def SUB : Binary<0x02, "sub", sub>;
def AND : Binary<0x03, "and", and>;
def OR  : Binary<0x04, "or", or>;
def XOR : Binary<0x05, "xor", xor>;
def SHL : Binary<0x06, "shl", shl>;
def SHR : Binary<0x07, "shr", srl>;
def SAR : Binary<0x08, "sar", sra>;

// Adding 0 also copies a register.
def ADDI : ABK<0x10, (outs GPR:$a), (ins GPR:$b, simm16:$k), "addi\t$a, $b, $k",
               [(set GPR:$a, (add GPR:$b, simm16:$k))]>;
def LI : AK<0x11, (outs GPR:$a), (ins simm16:$k), "li\t$a, $k", [(set GPR:$a, simm16:$k)]>;

// Semantics say what an instruction does where it has no pattern.
def LUI : AK<0x12, (outs GPR:$a), (ins uimm16:$k), "lui\t$a, $k", []>,
          Semantics<[(set $a, (shl $k, 16))]>;

// A Pat computes something with several instructions. The linker fills in the parts of an address.
def HI : AddressPart<"%hi($)", "((Imm + 0x8000) >> 16) & 0xffff">;
def LO : AddressPart<"%lo($)", "SignExtend64<16>(Imm)">;
def : Pat<(i32 imm:$value), (ADDI (LUI (HI $value)), (LO $value))>;
def : Pat<(i32 tglobaladdr:$symbol), (ADDI (LUI (HI $symbol)), (LO $symbol))>;

class Load<int opcode, string name, PatFrag access>
    : ABK<opcode, (outs GPR:$a), (ins GPR:$b, simm16:$k), name # "\t$a, $k($b)",
          [(set GPR:$a, (access (add GPR:$b, simm16:$k)))]>;
class Store<int opcode, string name, PatFrag access>
    : ABK<opcode, (outs), (ins GPR:$a, GPR:$b, simm16:$k), name # "\t$a, $k($b)",
          [(access GPR:$a, (add GPR:$b, simm16:$k))]>;
def LW : Load<0x20, "lw", load>;
def LB : Load<0x21, "lb", zextloadi8>;
def SW : Store<0x22, "sw", store>;
def SB : Store<0x23, "sb", truncstorei8>;

class Branch<int opcode, string name, CondCode condition>
    : ABK<opcode, (outs), (ins GPR:$a, GPR:$b, label:$k), name # "\t$a, $b, $k",
          [(brcc condition, GPR:$a, GPR:$b, bb:$k)]>;
def BEQ  : Branch<0x30, "beq", SETEQ>;
def BNE  : Branch<0x31, "bne", SETNE>;
def BLT  : Branch<0x32, "blt", SETLT>;
def BLTU : Branch<0x33, "bltu", SETULT>;

def JMP   : K<0x40, label, "jmp", [(br bb:$k)]>;
def JMPR  : A<0x41, (outs), (ins GPR:$a), "jmp\t$a", [(brind GPR:$a)]>;
def CALL  : K<0x42, callee, "call", [(call tglobaladdr:$k)]>;
def CALLR : A<0x43, (outs), (ins GPR:$a), "call\t$a", [(call GPR:$a)]>;
def RET   : Format<0x44, (outs), (ins), "ret", [(return)]>;
def HOST  : Format<0x45, (outs), (ins), "host", []>;
def TRAP  : Format<0x00, (outs), (ins), "trap", [(trap)]>;

//===--- The machine ------------------------------------------------------------------------===//

// Each argument goes where the first action that has room puts it.
def CC_Arguments : CallingConv<[
  CCIfNotVarArg<CCAssignToReg<[R0, R1, R2, R3]>>,
  CCAssignToStack<4, 4>
]>;
def CC_Results : CallingConv<[CCAssignToReg<[R0, R1]>]>;
def Saved : CalleeSavedRegs<(sequence "R%u", 7, 13)>;

def : ABI<"spark"> {
  let StackPointer = SP;
  let FramePointer = R13;
  let ReturnAddress = LR;
  let StackAlignment = 4;
  let Arguments = CC_Arguments;
  let Results = CC_Results;
  let CalleeSaved = Saved;
}

// Clang turns C into IR as for a CPU that it knows. Only that CPU's types and byte order matter.
def : Variant<"spark", "xtensa">;

// Programs start at 0x1000, and have 16 MiB.
def : MemorySpace<i32, 0x1000, 0x1000000>;

// A program prints, reads and exits with this instruction: the registers are those of the call's
// number, of its arguments and of its result.
def : HostCalls<(HOST), R0, [R1, R2, R3], R0>;

// LLVM's own tools start from these two.
def CPUInstrInfo : InstrInfo;
def CPU : Target { let InstructionSet = CPUInstrInfo; }
