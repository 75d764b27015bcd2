// In the manner of the 6502: every load sets flags, sums always take the carry, the index is loaded
// only from the accumulator, and calls use a stack of their own.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

let Namespace = "Pages" in {
  foreach name = ["A", "Y", "S", "C", "Z"] in def name : Register<!tolower(name)>;
  def low : SubRegIndex<8, 0>;
  def high : SubRegIndex<8, 8>;
  foreach n = 0...31 in def R#n : Register<"r" # n>;
  foreach n = 0...15 in def P#n : Register<"p" # n>, InMemory<!add(n, n, 0x80)> {
    let SubRegs = [!cast<Register>("R" # !mul(n, 2)), !cast<Register>("R" # !add(n, n, 1))];
    let SubRegIndices = [low, high];
    let CoveredBySubRegs = true;
  }
}
def Byte : RegisterClass<"Pages", [i8], 8, (sequence "R%u", 0, 31)>;
def Pair : RegisterClass<"Pages", [i16], 8, (sequence "P%u", 0, 15)>;
let isAllocatable = false in {
  def Acc : RegisterClass<"Pages", [i8], 8, (add A)>;
  def Index : RegisterClass<"Pages", [i8], 8, (add Y)>;
  def Depth : RegisterClass<"Pages", [i8], 8, (add S)>;
  def Flag : RegisterClass<"Pages", [i1], 8, (add C, Z)> { let Size = 1; }
}
def Returns : PrivateArray<16, 256>;

def byte : Operand<i8>, ImmLeaf<i8, [{ return true; }]>;
def page : UnsignedImmediate<i16, 8>;
def word : Operand<i16>;
def near : BranchTarget<0, 2>;
def far : Operand<OtherVT>;
def LO : AddressPart<"<$", "Imm & 0xff">;
def HI : AddressPart<">$", "(Imm >> 8) & 0xff">;

class Format<dag outs, dag ins, string syntax, list<dag> pattern> : Instruction {
  let Namespace = "Pages";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = syntax;
  let Pattern = pattern;
}
class I1<int opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> { bits<8> Inst = opcode; }
class I2<bits<8> opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> { bits<8> k; bits<16> Inst = {k, opcode}; }
class I3<bits<8> opcode, dag outs, dag ins, string syntax, list<dag> pattern = []>
    : Format<outs, ins, syntax, pattern> { bits<16> k; bits<24> Inst = {k, opcode}; }

class Gives<dag value, list<dag> more = []>
    : Semantics<[(local $v, (i8 value)), (set $a, $v), (set Z, (seteq $v, 0))] # more>;

defvar Indexed = (add (i16 (load $k)), (zext $y));
let Defs = [Z] in {
  def LDAi : I2<0xa9, (outs Acc:$a), (ins byte:$k), "lda\t#$k", [(set $a, $k)]>, Gives<(i8 $k)>;
  def LDA : I2<0xa5, (outs Acc:$a), (ins page:$k), "lda\t$k", [(set $a, (load $k))]>,
            Gives<(load $k)>;
  def LDAy : I2<0xb1, (outs Acc:$a), (ins page:$k, Index:$y), "lda\t[$k], y",
                [(set $a, (load Indexed))]>, Gives<(load Indexed)>;
  def TAY : I1<0xa8, (outs Index:$a), (ins Acc:$b), "tay">, Gives<(i8 $b)> { let isMoveReg = true; }
}
def STA : I2<0x85, (outs), (ins Acc:$a, page:$k), "sta\t$k", [(store $a, $k)]>;
def STAy : I2<0x91, (outs), (ins Acc:$a, page:$k, Index:$y), "sta\t[$k], y", [(store $a, Indexed)]>;
def STZ : I2<0x64, (outs), (ins page:$k), "stz\t$k", [(store (i8 0), $k)]>;
def : Pat<(i16 tglobaladdr:$k), (REG_SEQUENCE Pair, (LDAi (LO $k)), low, (LDAi (HI $k)), high)>;

let Defs = [Z] in
def INC : I2<0xe6, (outs), (ins page:$k), "inc\t$k", [(store (i8 (add (load $k), 1)), $k)]>,
          Semantics<[(local $v, (i8 (add (load $k), 1))), (store $v, $k), (set Z, (seteq $v, 0))]>;

multiclass Logic<int opcode, string name, SDNode node> {
  let Constraints = "$a = $old", Defs = [Z] in {
    def "" : I2<opcode, (outs Acc:$a), (ins Acc:$old, page:$k), name # "\t$k",
                [(set $a, (node $old, (load $k)))]>, Gives<(node $old, (load $k))>;
    def i : I2<!add(opcode, 4), (outs Acc:$a), (ins Acc:$old, byte:$k), name # "\t#$k",
               [(set $a, (node $old, $k))]>, Gives<(node $old, $k)>;
  }
}
defm ORA : Logic<0x05, "ora", or>;
defm AND : Logic<0x25, "and", and>;
defm EOR : Logic<0x45, "eor", xor>;

let Defs = [C] in {
  def CLC : I1<0x18, (outs), (ins), "clc">, Semantics<[(set C, 0)]>;
  def SEC : I1<0x38, (outs), (ins), "sec">, Semantics<[(set C, 1)]>;
}
class Adds<dag b> : Gives<(add (add $old, b), (zext C)), [(set C, (add_carry $old, b, C))]>;
multiclass Sum<int opcode, string name, SDNode first, SDNode next, Instruction clear, int flip> {
  let Constraints = "$a = $old", Defs = [C, Z], Uses = [C] in {
    def "" : I2<opcode, (outs Acc:$a), (ins Acc:$old, page:$k), name # "\t$k",
                [(set $a, (next $old, (load $k)))]>, Adds<(xor (i8 (load $k)), flip)>;
    def i : I2<!add(opcode, 4), (outs Acc:$a), (ins Acc:$old, byte:$k), name # "\t#$k",
               [(set $a, (next $old, $k))]>, Adds<(xor (i8 $k), flip)>;
  }
  def : PatSequence<(first Acc:$a, (load page:$k)), [(clear), (!cast<Instruction>(NAME) $a, $k)]>;
  def : PatSequence<(first Acc:$a, byte:$k), [(clear), (!cast<Instruction>(NAME # "i") $a, $k)]>;
}
defm ADC : Sum<0x65, "adc", addc, adde, CLC, 0>;
defm SBC : Sum<0xe5, "sbc", subc, sube, SEC, 0xff>;

let Constraints = "$a = $old", Defs = [C, Z] in {
  def LSR : I1<0x4a, (outs Acc:$a), (ins Acc:$old), "lsr", [(set $a, (srlc $old))]>,
            Gives<(srl $old, 1), [(set C, (bit_at $old, 0))]>;
  let Uses = [C] in
  def ROR : I1<0x6a, (outs Acc:$a), (ins Acc:$old), "ror", [(set $a, (srle $old))]>,
            Gives<(concat C, (bit_range $old, 7, 1)), [(set C, (bit_at $old, 0))]>;
}

let Defs = [C, Z] in
def CMP : I2<0xc5, (outs), (ins Acc:$a, page:$k), "cmp\t$k">,
          Semantics<[(set C, (setuge $a, (load $k))), (set Z, (seteq $a, (load $k)))]>;
multiclass Branch<int opcode, string name, CondCode holds, Register flag, int value> {
  let Uses = [flag] in
  def "" : I2<opcode, (outs), (ins near:$k), name # "\t$k">,
           Semantics<[(brcond (seteq flag, value), $k)]>;
  def : PatSequence<(brcc holds, Acc:$a, (load page:$k), bb:$to),
                    [(CMP $a, $k), (!cast<Instruction>(NAME) $to)]>;
}
defm BEQ : Branch<0xf0, "beq", SETEQ, Z, 1>;
defm BNE : Branch<0xd0, "bne", SETNE, Z, 0>;
defm BCC : Branch<0x90, "bcc", SETULT, C, 0>;
defm BCS : Branch<0xb0, "bcs", SETUGE, C, 1>;

// The load sets the flag.
def : PatSequence<(brcc SETEQ, (i8 (load page:$k)), 0, bb:$to), [(LDA $k), (BEQ $to)]>;
def : PatSequence<(brcc SETNE, (i8 (load page:$k)), 0, bb:$to), [(LDA $k), (BNE $to)]>;

class Calls<dag goal>
    : Semantics<[(set (element Returns, S), next_pc), (set S, (add S, 1)), (set pc, goal)]>;
def JMP : I3<0x4c, (outs), (ins far:$k), "jmp\t$k", [(br bb:$k)]>;
def JMPp : I2<0x6c, (outs), (ins page:$k), "jmp\t[$k]", [(brind (i16 (load $k)))]>;
let Defs = [S], Uses = [S] in {
  def JSR : I3<0x20, (outs), (ins word:$k), "jsr\t$k", [(call tglobaladdr:$k)]>, Calls<(i16 $k)>;
  def JSRp : I2<0xfc, (outs), (ins page:$k), "jsr\t[$k]", [(call (i16 (load $k)))]>,
             Calls<(load $k)>;
  def RTS : I1<0x60, (outs), (ins), "rts", [(return)]>,
            Semantics<[(set pc, (element Returns, (sub S, 1))), (set S, (sub S, 1))]>;
}
def BRK : I1<0x00, (outs), (ins), "brk", [(trap)]>;
def HOST : I1<0x02, (outs), (ins), "host">;

def Returned : CallingConv<[
  CCIfType<[i8], CCAssignToReg<[R0, R1, R2, R3, R4, R5, R6, R7]>>,
  CCIfType<[i16], CCAssignToReg<[P0, P1, P2, P3]>>
]>;
def : ABI<"pages"> {
  let StackPointer = P15;
  let FramePointer = P14;
  let HasReturnStack = true;
  let StackAlignment = 2;
  let Arguments = CallingConv<[CCIfNotVarArg<CCDelegateTo<Returned>>,
                               CCAssignToStack<2, 2>]>;
  let Results = Returned;
  let CalleeSaved = CalleeSavedRegs<(sequence "P%u", 10, 14)>;
}
def : Variant<"pages", "msp430">;
def : CodeSpace<i16, 0, 0x10000>;
def : DataSpace<i16, 0x200, 0xfe00>;
def : HostCalls<(HOST), P0, [P1, P2, P3], P0>;
def : InstructionWords<8, false>;

let Defs = [S], Uses = [S] in
def PULL : I2<0x68, (outs), (ins page:$k), "pull\t$k">,
           Semantics<[(store (element Returns, (sub S, 1)), $k), (set S, (sub S, 1))]>;
def TSA : I1<0xba, (outs Acc:$a), (ins), "tsa">, Semantics<[(set $a, S)]> { let Uses = [S]; }
def TAS : I1<0x9a, (outs), (ins Acc:$a), "tas">, Semantics<[(set S, $a)]> { let Defs = [S]; }

// The buffer holds p9, in which the return address is put, all the pairs after it, and then s.
def : RuntimeAssembly<["setjmp", "longjmp"], [{
        .globl setjmp, longjmp
setjmp: pull 0x92
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13
        lda #\n
        tay
        lda 0x92 + \n
        sta [0x80], y
        .endr
        lda #14
        tay
        tsa
        sta [0x80], y
        stz 0x80
        stz 0x81
        jmp [0x92]
longjmp:
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13
        lda #\n
        tay
        lda [0x80], y
        sta 0x92 + \n
        .endr
        lda #14
        tay
        lda [0x80], y
        tas
        lda 0x83
        sta 0x81
        ora 0x82
        bne 1f
        inc 0x82
1:      lda 0x82
        sta 0x80
        jmp [0x92]
}]>;
