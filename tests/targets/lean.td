// A CPU with as little as will do: no immediates in arithmetic, no offsets, no move, no byte
// access, one shift and one branch. Macros take more away, or tie operations to single registers.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

foreach n = 0...7 in def R#n : Register<"r" # n> { let HWEncoding = n; }
def Any : RegisterClass<"Lean", [i32], 32, (sequence "R%u", 0, 7)>;
def Product : RegisterClass<"Lean", [i32], 32, (add R0)>;
def Count : RegisterClass<"Lean", [i32], 32, (add R1)>;

def half : UnsignedImmediate<i32, 16>;
def label : BranchTarget<2>;
def upper : AddressPart<"hi($)", "(Imm >> 16) & 0xffff">;
def lower : AddressPart<"lo($)", "Imm & 0xffff">;

class Format<int opcode, dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "Lean";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
  let Size = 4;
  bits<32> Inst = 0;
  let Inst{31-26} = opcode;
}
class One<int opcode, dag outs, dag ins, string syntax, list<dag> pattern>
    : Format<opcode, outs, ins, syntax, pattern> {
  bits<3> a;
  let Inst{25-23} = a;
}
class Two<int opcode, dag outs, dag ins, string name, list<dag> pattern>
    : One<opcode, outs, ins, name # " $a, $b", pattern> {
  bits<3> b;
  let Inst{22-20} = b;
}
class Constant<int opcode, dag outs, dag ins, string name, list<dag> pattern>
    : One<opcode, outs, ins, name # " $a, $k", pattern> {
  bits<16> k;
  let Inst{15-0} = k;
}
class Binary<int opcode, string name, SDPatternOperator operation, RegisterClass first = Any,
             RegisterClass second = Any>
    : Two<opcode, (outs first:$a), (ins first:$old, second:$b), name,
          [(set first:$a, (operation first:$old, second:$b))]> {
  let Constraints = "$a = $old";
}

def ADD : Binary<1, "add", add>;
def SUB : Binary<2, "sub", sub>;
def SLTU : Binary<3, "sltu", setult>;

#ifdef ONE_GATE
def nand : PatFrag<(ops node:$a, node:$b), (not (and node:$a, node:$b))>;
def NAND : Binary<4, "nand", nand>;
#else
def AND : Binary<4, "and", and>;
def XOR : Binary<5, "xor", xor>;
#endif

#ifdef FIXED_REGISTERS
def SRL : Binary<6, "srl", srl, Any, Count>;
def SHL : Binary<7, "shl", shl, Any, Count>;
def MUL : Binary<8, "mul", mul, Product>;
#else
def SRL : Binary<6, "srl", srl>;
#endif

def LI : Constant<9, (outs Any:$a), (ins half:$k), "li", [(set Any:$a, half:$k)]>;
let Constraints = "$a = $old" in
def LH : Constant<10, (outs Any:$a), (ins Any:$old, half:$k), "lh", []>,
         Semantics<[(set $a, (or (and $old, 0xffff), (shl $k, 16)))]>;
def : Pat<(i32 imm:$k), (LH (LI (lower imm:$k)), (upper imm:$k))>;
def : Pat<(i32 tglobaladdr:$k), (LH (LI (lower tglobaladdr:$k)), (upper tglobaladdr:$k))>;

def LD : Two<11, (outs Any:$a), (ins Any:$b), "ld", [(set Any:$a, (load Any:$b))]>;
def ST : Two<12, (outs), (ins Any:$a, Any:$b), "st", [(store Any:$a, Any:$b)]>;

def BZ : Constant<13, (outs), (ins Any:$a, label:$k), "bz",
                  [(brcond (i32 (seteq Any:$a, 0)), bb:$k)]>;
def JUMP : Format<14, (outs), (ins label:$k), "jump $k", [(br bb:$k)]> {
  bits<24> k;
  let Inst{23-0} = k;
}
let Defs = [R6] in def CALL : One<15, (outs), (ins Any:$a), "call $a", [(call Any:$a)]>;
def RET : Format<16, (outs), (ins), "ret", [(return)]>;
def HOST : Format<17, (outs), (ins), "host", []>;
def JR : One<18, (outs), (ins Any:$a), "jr $a", [(brind Any:$a)]>;

def Passing : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfNotVarArg<CCAssignToReg<[R0, R1]>>,
  CCAssignToStack<4, 4>
]>;
def Returning : CallingConv<[CCAssignToReg<[R0, R1]>]>;
def Saved : CalleeSavedRegs<(add R4, R5)>;

def : ABI<"lean"> {
  let StackPointer = R7;
  let FramePointer = R5;
  let ReturnAddress = R6;
  let StackAlignment = 8;
  let Arguments = Passing;
  let Results = Returning;
  let CalleeSaved = Saved;
}
def : Variant<"lean", "sparc"> { let IsBigEndian = true; }
def : HostCalls<(HOST), R0, [R1, R2, R3], R0>;
def LeanInstructions : InstrInfo;
def Lean : Target { let InstructionSet = LeanInstructions; }
