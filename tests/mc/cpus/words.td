// A big-endian 16-bit CPU whose instructions are one or two words, with the opcode in the low one.
// It declares no object format, no relocations and no comment character.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

foreach n = 0...7 in def R#n : Register<"r" # n> { let HWEncoding = n; }
def GPR : RegisterClass<"Words", [i16], 16, (sequence "R%u", 0, 7)>;

def small : SignedImmediate<i16, 5>, OperandSyntax<"#$value">;
def whole : Operand<i16>, OperandSyntax<"#$value">;
def offset : SignedImmediate<i16, 16>;
def near : BranchTarget<1, 2>;
def condition : Operand<i16>, NamedValues<["eq", "ne", "lt", "ltu"]>;
def memory : Operand<i16>, OperandSyntax<"[$base+$offset]"> {
  let MIOperandInfo = (ops GPR:$base, offset:$offset);
}

class Words<int size, bits<5> opcode, dag outs, dag ins, string text> : Instruction {
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = text;
  let Size = size;
  field bits<32> Inst = 0;
  let Inst{15-11} = opcode;
}

class OnRegister<int size, bits<5> opcode, dag ins, string text>
    : Words<size, opcode, (outs GPR:$rd), ins, text> {
  bits<3> rd;
  let Inst{10-8} = rd;
}

def NOP : Words<2, 1, (outs), (ins), "nop">;
def MOVS : OnRegister<2, 2, (ins small:$imm), "mov{|.w}\t$rd, $imm"> {
  bits<5> imm;
  let Inst{4-0} = imm;
}
def MOVL : OnRegister<4, 3, (ins whole:$imm), "mov{|.w}\t$rd, $imm"> {
  bits<16> imm;
  let Inst{31-16} = imm;
}
def ADD : OnRegister<2, 4, (ins GPR:$old, GPR:$rs), "add\t$rd, $rs"> {
  let Constraints = "$rd = $old";
  bits<3> rs;
  let Inst{2-0} = rs;
}
def LOAD : OnRegister<4, 5, (ins (memory $base, $offset):$address), "ld\t$rd, $address"> {
  bits<3> base;
  bits<16> offset;
  let Inst{2-0} = base;
  let Inst{31-16} = offset;
}
def BRANCH : Words<2, 6, (outs), (ins condition:$cc, near:$to), "b${cc}\t$to"> {
  bits<2> cc;
  bits<8> to;
  let Inst{9-8} = cc;
  let Inst{7-0} = to;
}

def : InstAlias<"double $r", (ADD GPR:$r, GPR:$r)>;
def : MnemonicAlias<"mov.w", "mov">;
def : Nop<(NOP)>;

def : Variant<"words", "msp430"> { let IsBigEndian = true; }
def : MemorySpace<i16, 0x100, 0x1000>;
