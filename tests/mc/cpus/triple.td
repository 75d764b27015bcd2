// A little-endian 8-bit CPU with three-byte instructions, whose opcode is the highest byte of Inst.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

defvar Names = ["a", "b", "c", "d"];
foreach n = 0...3 in def R#n : Register<Names[n]> { let HWEncoding = n; }
def Byte : RegisterClass<"Triple", [i8], 8, (sequence "R%u", 0, 3)>;

def byte : Operand<i8>;
def address : Operand<i16>;
def Low : AddressPart<"<$", "Imm & 0xff">;
def High : AddressPart<"$@h", "(Imm >> 8) & 0xff">;

class Triple<bits<6> opcode, dag outs, dag ins, string text> : Instruction {
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = text;
  let Size = 3;
  field bits<24> Inst = 0;
  let Inst{23-18} = opcode;
}

class Into<bits<6> opcode, dag ins, string text> : Triple<opcode, (outs Byte:$r), ins, text> {
  bits<2> r;
  let Inst{17-16} = r;
}

def LDI : Into<1, (ins byte:$n), "ld $r, $n"> {
  bits<8> n;
  let Inst{15-8} = n;
}
def LDM : Into<2, (ins address:$at), "ld $r, ($at)"> {
  bits<16> at;
  let Inst{15-0} = at;
}
def LDR : Into<3, (ins Byte:$s), "ld $r, $s"> {
  bits<2> s;
  let Inst{1-0} = s;
}
def JUMP : Triple<4, (outs), (ins address:$to), "jp $to"> {
  bits<16> to;
  let Inst{15-0} = to;
}
def NEGATE : Into<5, (ins Byte:$s), "$r = -$s"> {
  bits<2> s;
  let Inst{1-0} = s;
}

def PAIR : Instruction, Expansion<[(LDI R0, (Low $to)), (LDI R1, (High $to))]> {
  let OutOperandList = (outs);
  let InOperandList = (ins address:$to);
  let AsmString = "pair $to";
}

def : InstructionWords<8, true>;
def : AssemblySyntax { let Comment = "!"; let WordSize = 2; }
def : Variant<"triple", "avr">;
def : MemorySpace<i16, 0x200, 0x4000>;
