// A 16-bit CPU with one of everything that is hard to simulate. -DBIG makes it big-endian.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

def low : SubRegIndex<8, 0>;
def high : SubRegIndex<8, 8>;
def low_word : SubRegIndex<16, 0>;
def high_word : SubRegIndex<16, 16>;

class Numbered<string name, int number> : Register<name> { let HWEncoding = number; }

foreach n = 0...7 in def B#n : Numbered<"b" # n, n>;
foreach n = 0...3 in def R#n : Numbered<"r" # n, n> {
  let SubRegs = [!cast<Register>("B" # !mul(n, 2)), !cast<Register>("B" # !add(!mul(n, 2), 1))];
  let SubRegIndices = [low, high];
}
def R4 : Numbered<"r4", 4>;
def SP : Numbered<"sp", 5>;
def SEVEN : Numbered<"seven", 6> { let isConstant = true; }
def : ConstantRegister<SEVEN, 7>;

// These overlap: d0 is r1:r0, and d1 is r2:r1.
foreach n = 0...1 in def D#n : Numbered<"d" # n, n> {
  let SubRegs = [!cast<Register>("R" # n), !cast<Register>("R" # !add(n, 1))];
  let SubRegIndices = [low_word, high_word];
}
def FLAGS : Register<"flags">;
def HI : Register<"hi">;
def LO : Register<"lo">;

def Byte : RegisterClass<"Toy", [i8], 8, (sequence "B%u", 0, 7)>;
def Word : RegisterClass<"Toy", [i16], 16, (add R0, R1, R2, R3, R4, SP, SEVEN)>;
def Double : RegisterClass<"Toy", [i32], 16, (add D0, D1)>;
def Special : RegisterClass<"Toy", [i16], 16, (add FLAGS, HI, LO)> { let isAllocatable = false; }

def value : Operand<i16>, ImmLeaf<i16, [{ return true; }]>;
def label : BranchTarget;

class Toy<int opcode, dag outs, dag ins, string syntax> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = !tolower(NAME) # !if(!empty(syntax), "", "\t" # syntax);
  let Size = 4;
  field bits<32> Inst = 0;
  let Inst{31-25} = opcode;
}
class One<int opcode, dag outs, dag ins, string syntax = "$a"> : Toy<opcode, outs, ins, syntax> {
  bits<3> a;
  let Inst{24-22} = a;
}
class Two<int opcode, dag outs, dag ins, string syntax = "$a, $b">
    : One<opcode, outs, ins, syntax> {
  bits<3> b;
  let Inst{21-19} = b;
}
class Three<int opcode> : Two<opcode, (outs Word:$a), (ins Word:$b, Word:$c), "$a, $b, $c"> {
  bits<3> c;
  let Inst{18-16} = c;
}
class OneAndValue<int opcode, dag outs, dag ins> : One<opcode, outs, ins, "$a, $k"> {
  bits<16> k;
  let Inst{15-0} = k;
}
class TwoAndValue<int opcode, dag outs, dag ins> : Two<opcode, outs, ins, "$a, $b, $k"> {
  bits<16> k;
  let Inst{15-0} = k;
}
class Jump<int opcode> : Toy<opcode, (outs), (ins label:$k), "$k"> {
  bits<16> k;
  let Inst{15-0} = k;
}
class Selects<dag pattern> { list<dag> Pattern = [pattern]; }

// Meanings that are not declared
def Offset : ComplexPattern<i16, 2, "SelectOffset">;
def : AddressMode<Offset, (i16 Word:$base), (ops $base, 0)>;
def : AddressMode<Offset, (add Word:$base, value:$offset), (ops $base, $offset)>;

def LI : OneAndValue<1, (outs Word:$a), (ins value:$k)>, Selects<(set Word:$a, value:$k)>;
def ADDI : TwoAndValue<2, (outs Word:$a), (ins Word:$b, value:$k)>,
           Selects<(set Word:$a, (add Word:$b, value:$k))>;
def LD : TwoAndValue<3, (outs Word:$a), (ins Word:$b, value:$k)>,
         Selects<(set Word:$a, (load (Offset Word:$b, value:$k)))>;
def LDB : TwoAndValue<4, (outs Byte:$a), (ins Word:$b, value:$k)>,
          Selects<(set Byte:$a, (load (Offset Word:$b, value:$k)))>;
def ST : TwoAndValue<5, (outs), (ins Word:$a, Word:$b, value:$k)>,
         Selects<(store Word:$a, (Offset Word:$b, value:$k))>;
def STP : TwoAndValue<6, (outs Word:$after), (ins Word:$a, Word:$b, value:$k)>,
          Selects<(set Word:$after, (post_store Word:$a, Word:$b, value:$k))> {
  let Constraints = "$after = $b";
}
def DIV : Three<7>, Selects<(set Word:$a, (udiv Word:$b, Word:$c))>, Cycles<40>;
def BNZ : OneAndValue<8, (outs), (ins Word:$a, label:$k)>, Selects<(brcond Word:$a, bb:$k)>;
def JMP : Jump<9>, Selects<(br bb:$k)>;
def JR : One<10, (outs), (ins Word:$a)>, Selects<(brind Word:$a)>;
def CALL : Jump<11>, Selects<(call tglobaladdr:$k)>;
def RET : Toy<12, (outs), (ins), "">, Selects<(return)>;
def MOVB : Two<13, (outs Byte:$a), (ins Byte:$b)> { let isMoveReg = true; }
def MFHI : One<14, (outs Word:$a), (ins)> { let isMoveReg = true; let Uses = [HI]; }
def MFLO : One<15, (outs Word:$a), (ins)> { let isMoveReg = true; let Uses = [LO]; }
def MFF : One<16, (outs Word:$a), (ins)> { let isMoveReg = true; let Uses = [FLAGS]; }
def NOP : Toy<17, (outs), (ins), "">;
def HOST : Toy<18, (outs), (ins), "">;
def MYSTERY : Toy<19, (outs), (ins), "">;

let hasDelaySlot = true in {
  def BNZD : OneAndValue<20, (outs), (ins Word:$a, label:$k)>, Selects<(brcond Word:$a, bb:$k)>;
  def CALLD : Jump<21>, Selects<(call tglobaladdr:$k)>;
  def RETD : Toy<22, (outs), (ins), "">, Selects<(return)>;
}

// Flags, and several results
def ADC : Three<30>, Semantics<[
  (local $carry, (bit_at FLAGS, 0)),
  (local $sum, (add (add $b, $c), (zext $carry))),
  (set $a, $sum),
  (set (bit_at FLAGS, 0), (add_carry $b, $c, $carry)),
  (set (bit_at FLAGS, 1), (seteq $sum, 0)),
  (set (bit_range FLAGS, 3, 2), (concat (add_overflow $b, $c, $carry), (bit_at $sum, 15)))
]>;
def MUL : Two<31, (outs), (ins Word:$a, Word:$b)>,
          Semantics<[(set (concat HI, LO), (mul (sext $a), (sext $b)))]>;
def SWAP : Two<32, (outs Word:$a, Word:$b), (ins Word:$x, Word:$y)>,
           Semantics<[(set $a, $y), (set $b, $x)]> { let Constraints = "$a = $x, $b = $y"; }
def INCD : Two<33, (outs Double:$a), (ins Double:$b)>, Semantics<[(set $a, (add $b, 1))]>;
def TRAPZ : One<34, (outs), (ins Word:$a)>, Semantics<[(when (seteq $a, 0), (trap))]>;
def LDNZ : Two<35, (outs Word:$a), (ins Word:$b)>,
           Semantics<[(set $a, (select $b, (load $b), -1))]>;
def HOSTNZ : One<36, (outs), (ins Word:$a)>, Semantics<[(when $a, (host_call))]>;

// An accelerator
def Sum : PrivateRegister<80>;
def Weights : PrivateArray<16, 5>;

def WLOAD : Two<40, (outs), (ins Word:$a, Word:$b)>, Semantics<[
  (repeat $i, (umin $b, 5), (set (element Weights, $i), (load (add $a, (shl $i, 1)))))
]>;
def WGET : Two<41, (outs Word:$a), (ins Word:$b)>, Semantics<[(set $a, (element Weights, $b))]>;
def WTURN : Toy<42, (outs), (ins), "">, Semantics<[
  (repeat $i, 5, (set (element Weights, $i), (element Weights, (add $i, 1))))
]>;
def WDOT : One<43, (outs), (ins Word:$a)>, Semantics<[
  (local $total, Sum),
  (repeat $i, 5,
    (local $item, (i16 (load (add $a, (shl $i, 1))))),
    (when (setgt $item, 0),
      (set $total, (add $total, (mul (sext $item), (sext (element Weights, $i))))))),
  (set Sum, $total)
]>;
def WSUM : Two<44, (outs Word:$a), (ins Word:$b)>, Semantics<[(set $a, (trunc (srl Sum, $b)))]>;
def REVERSE : One<45, (outs), (ins Word:$a)>, Semantics<[
  (repeat $i, 4, (store (i8 (load (add $a, $i))), (add $a, (sub 3, $i))))
]>;

def ToyVariant : Variant<"toy", "msp430"> {
#ifdef BIG
  let IsBigEndian = true;
#endif
}
def ToyConvention : CallingConv<[CCAssignToReg<[R0]>]>;
def ToySaved : CalleeSavedRegs<(add R4)>;
def : ABI<"toy"> {
  let StackPointer = SP;
  let StackAlignment = 2;
  let Arguments = ToyConvention;
  let Results = ToyConvention;
  let CalleeSaved = ToySaved;
}
def : MemorySpace<i16, 0x100, 0xff00>;
def : HostCalls<(HOST), R3, [R0, R1, R2], R0>;
def : Nop<(NOP)>;
def : ObjectFormat<0x7e57>;
def : Pipeline { let TakenBranchCycles = 100; let LoadUseCycles = 10000; }

def ToyInstrInfo : InstrInfo;
def ToyTarget : Target { let InstructionSet = ToyInstrInfo; }
