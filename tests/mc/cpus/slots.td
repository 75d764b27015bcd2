// A few instructions of MIPS32, for what only it has here: addends kept in place, jumps within a
// region, a field that is a sum, delay slots, and directives around functions.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

foreach n = 0...31 in
  def R#n : Register<!cond(!eq(n, 0): "zero", !eq(n, 29): "sp", !eq(n, 31): "ra", true: "" # n)> {
    let HWEncoding = n;
  }
def GPR : RegisterClass<"Slots", [i32], 32, (sequence "R%u", 0, 31)>;
def FPR : RegisterClass<"Slots", [i32], 32, (add R1)>;

def simm16 : SignedImmediate<i32, 16>;
def uimm16 : UnsignedImmediate<i32, 16>;
def uimm5 : UnsignedImmediate<i32, 5>;
def width : Operand<i32>, ImmediateFormat<false>, EncodedPlus<"pos"> { let Bias = 1; }
def near : BranchTarget<2, 4>;
def region : Operand<OtherVT>, ImmediateFormat<false, 2> { let Wraps = true; }

class Memory : Operand<i32>, PackedParts<[5, 16]> {
  let MIOperandInfo = (ops GPR, simm16);
  let PrintMethod = "printMemOperand";
}
#ifdef HOOKS
def memory : Memory, PrintedBy<"memory">;
#else
def memory : Memory;
#endif

def Hi : AddressPart<"%hi($)", "((Imm + 0x8000) >> 16) & 0xffff">;
def Lo : AddressPart<"%lo($)", "SignExtend64<16>(Imm)">;

class Word<bits<6> opcode, dag outs, dag ins, string text> : Instruction {
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = text;
  let Size = 4;
  field bits<32> Inst = 0;
  let Inst{31-26} = opcode;
}

class TwoRegisters<bits<6> opcode, dag outs, dag ins, string text> : Word<opcode, outs, ins, text> {
  bits<5> rs;
  bits<5> rt;
  let Inst{25-21} = rs;
  let Inst{20-16} = rt;
}

class WithImmediate<bits<6> opcode, dag outs, dag ins, string text>
    : TwoRegisters<opcode, outs, ins, text> {
  bits<16> imm;
  let Inst{15-0} = imm;
}

def NOP : Word<0, (outs), (ins), "nop">;
def SYSCALL : Word<0, (outs), (ins), "syscall"> { let Inst{5-0} = 12; }
def ADDIU : WithImmediate<9, (outs GPR:$rt), (ins GPR:$rs, simm16:$imm), "addiu\t$rt, $rs, $imm">;
def ORI : WithImmediate<13, (outs GPR:$rt), (ins GPR:$rs, uimm16:$imm), "ori\t$rt, $rs, $imm">;
def LUI : WithImmediate<15, (outs GPR:$rt), (ins uimm16:$imm), "lui\t$rt, $imm"> { let rs = 0; }
def LW : Word<35, (outs GPR:$rt), (ins memory:$address), "lw\t$rt, $address"> {
  bits<5> rt;
  bits<21> address;
  let Inst{25-21, 15-0} = address;
  let Inst{20-16} = rt;
}
def INS : TwoRegisters<31, (outs GPR:$rt), (ins GPR:$rs, uimm5:$pos, width:$size),
                       "ins\t$rt, $rs, $pos, $size"> {
  bits<5> pos;
  bits<5> size;
  let Inst{15-11} = size;
  let Inst{10-6} = pos;
  let Inst{5-0} = 4;
}

let hasDelaySlot = true in {
  def BNE : WithImmediate<5, (outs), (ins GPR:$rs, GPR:$rt, near:$imm), "bne\t$rs, $rt, $imm">;
  def JAL : Word<3, (outs), (ins region:$to), "jal\t$to"> {
    bits<26> to;
    let Inst{25-0} = to;
  }
}

def : Nop<(NOP)>;

def : AssemblySyntax {
  let RegisterPrefix = "$";
  let PrivateLabelPrefix = "$";
}

def : TargetDirectives {
  let AtFileStart = [".module\tsoftfloat"];
  let BeforeFunction = [".ent\t${name}"];
  let AfterLabel = [".frame\t${frame_register},${frame_size},${return_register}",
                    ".mask \t${saved_mask:GPR},${saved_offset:GPR}",
                    ".fmask\t${saved_mask:FPR},${saved_offset:FPR}",
                    ".set\tnoreorder"];
  let AfterFunction = [".set\treorder", ".end\t${name}"];
  let Ignored = [".set noat"];
#ifdef HOOKS
  let AfterFunctionHook = "closing";
#endif
}
def : DelaySlotDirectives<".set reorder", ".set noreorder", ".set push", ".set pop">;

def : ObjectFormat<8> {
  let ElfFlags = 0x70001001;
  let HasAddends = false;
  let FormatName = "mips";
}

def R_MIPS_32 : DataRelocation<2, 4>;
def R_MIPS_26 : Relocation<4, JAL, "to"> { let IsInRegion = true; }
def R_MIPS_LO16 : Relocation<6, ADDIU, "imm", Lo>;
def R_MIPS_HI16 : Relocation<5, LUI, "imm", Hi> {
  let AddendShift = 16;
  let CompletedBy = R_MIPS_LO16;
}
def R_MIPS_PC16 : Relocation<10, BNE, "imm">;

def : Variant<"slots", "mips"> { let IsBigEndian = true; }
def : Variant<"slotsel", "mipsel">;
def : MemorySpace<i32, 0x400000, 0x1000000>;
