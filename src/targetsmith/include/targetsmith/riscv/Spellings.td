// What only hand-written code and GCC use: floats at a symbol, older names, and .insn.

foreach access = [FLW, FSW] in defm Pseudo#access : AccessAtSymbol<access, FPR32, [HasStdExtF]>;
foreach access = [FLD, FSD] in defm Pseudo#access : AccessAtSymbol<access, FPR64, [HasStdExtD]>;

def : MnemonicAlias<"move", "mv">;
def : MnemonicAlias<"scall", "ecall">;
def : MnemonicAlias<"sbreak", "ebreak">;

def : InstAlias<"jr $rs, $offset", (JALR X0, GPR:$rs, simm12:$offset), 0>;
def : InstAlias<"jalr $rs, $offset", (JALR X1, GPR:$rs, simm12:$offset), 0>;
def : InstAlias<"c.addi x0, $imm", (C_NOP_HINT simm6nonzero:$imm), 0>;
foreach zero = ["x0", "zero"] in def : InstAlias<"c.addi " # zero # ", 0", (C_NOP), 0>;

foreach twin = [["add", "ADDI"], ["and", "ANDI"], ["or", "ORI"], ["xor", "XORI"], ["slt", "SLTI"],
                ["sltu", "SLTIU"], ["addw", "ADDIW"]] in
  def : ImmediateSpelling<twin[0], !cast<Instruction>(twin[1]), simm12>;
foreach name = ["SLL", "SRL", "SRA"] in {
  def : ImmediateSpelling<!tolower(name), !cast<Instruction>(name # "I")>;
  def : ImmediateSpelling<!tolower(name) # "w", !cast<Instruction>(name # "IW"), uimm5>;
}

//===--- .insn: instructions without a fixed bit, which are never decoded -------------------===//

def insn_opcode : CImmediate<"isUInt<7>(Imm) && (Imm & 3) == 3">;
def insn_quadrant : CImmediate<"Imm >= 0 && Imm < 3">;
def insn_register : Operand<XLenVT>;
def insn_c_register : CImmediate<"Imm >= 8 && Imm < 16">, ImmediateFormat<false> { let Bias = 8; }
def insn_field : Operand<XLenVT>;

let ArePrinted = false in
def : OperandNames<insn_opcode, (ops
  0x03:$LOAD, 0x07:$LOAD_FP, 0x0b:$CUSTOM_0, 0x0f:$MISC_MEM, 0x13:$OP_IMM, 0x17:$AUIPC,
  0x1b:$OP_IMM_32, 0x23:$STORE, 0x27:$STORE_FP, 0x2b:$CUSTOM_1, 0x2f:$AMO, 0x33:$OP, 0x37:$LUI,
  0x3b:$OP_32, 0x43:$MADD, 0x47:$MSUB, 0x4b:$NMSUB, 0x4f:$NMADD, 0x53:$OP_FP, 0x57:$OP_V,
  0x5b:$CUSTOM_2, 0x63:$BRANCH, 0x67:$JALR, 0x6f:$JAL, 0x73:$SYSTEM, 0x77:$OP_VE, 0x7b:$CUSTOM_3)>;
let ArePrinted = false in
def : OperandNames<insn_quadrant, (ops 0:$C0, 1:$C1, 2:$C2)>;
def : OperandNames<insn_register, (ops GPR, FPR64)>;
def : OperandNames<insn_c_register, (ops GPRC, FPR64C)>;

class Insn<int size, string syntax, dag operands> : RVInstCommon<(outs), operands, ".insn", syntax, []> {
  let AsmString = ".insn " # syntax;
  let Size = size;
  let isAsmParserOnly = true;
}

class Insn32<string format, string syntax, dag operands>
    : Insn<4, format # " $opcode, " # syntax, !con((ins insn_opcode:$opcode), operands)> {
  field bits<32> Inst;
  bits<7> opcode;
  bits<3> funct3;
  bits<5> rd;
  bits<5> rs1;
  bits<5> rs2;
  let Inst{24-0} = {rs2, rs1, funct3, rd, opcode};
}

defvar InsnSources = (ins insn_field:$funct3, insn_register:$rs1, insn_register:$rs2);

def InsnR : Insn32<"r", "$funct3, $funct7, $rd, $rs1, $rs2",
                   !con(InsnSources, (ins insn_field:$funct7, insn_register:$rd))> {
  bits<7> funct7;
  let Inst{31-25} = funct7;
}
foreach format = ["r4", "r"] in
def InsnR4_#format : Insn32<format, "$funct3, $funct2, $rd, $rs1, $rs2, $rs3",
    !con(InsnSources, (ins insn_field:$funct2, insn_register:$rd, insn_register:$rs3))> {
  bits<2> funct2;
  bits<5> rs3;
  let Inst{31-25} = {rs3, funct2};
}
foreach form = [["I", "$rs1, $imm"], ["I_Mem", "${imm}(${rs1})"]] in
def Insn#form[0] : Insn32<"i", "$funct3, $rd, " # form[1],
    (ins insn_field:$funct3, insn_register:$rd, insn_register:$rs1, simm12:$imm)> {
  bits<12> imm;
  let Inst{31-20} = imm;
}
def InsnS : Insn32<"s", "$funct3, $rs2, ${imm}(${rs1})", !con(InsnSources, (ins simm12:$imm))> {
  bits<12> imm;
  let Inst{31-25, 11-7} = imm;
}
foreach format = ["b", "sb"] in
def Insn#!toupper(format) : Insn32<format, "$funct3, $rs1, $rs2, $imm",
                                   !con(InsnSources, (ins bare_simm13_lsb0:$imm))> {
  bits<12> imm;
  let Inst{31, 7, 30-25, 11-8} = imm;
}
def InsnU : Insn32<"u", "$rd, $imm", (ins insn_register:$rd, uimm20_lui:$imm)> {
  bits<20> imm;
  let Inst{31-12} = imm;
}
foreach format = ["j", "uj"] in
def Insn#!toupper(format) : Insn32<format, "$rd, $imm", (ins insn_register:$rd, simm21_lsb0_jal:$imm)> {
  bits<20> imm;
  let Inst{31, 19-12, 20, 30-21} = imm;
}

class Insn16<string format, string syntax, dag operands>
    : Insn<2, format # " $opcode, $funct, " # syntax,
           !con((ins insn_quadrant:$opcode, insn_field:$funct), operands)> {
  field bits<16> Inst;
  bits<2> opcode;
  bits<6> funct;
  bits<5> r1;
  bits<5> r2;
  bits<11> imm;
  let Predicates = [HasStdExtZca];
  let Inst{15-13} = funct{2-0};
  let Inst{1-0} = opcode;
}

def InsnCR : Insn16<"cr", "$r1, $r2", (ins insn_register:$r1, insn_register:$r2)> {
  let Inst{15-2} = {funct{3-0}, r1, r2};
}
def InsnCI : Insn16<"ci", "$r1, $imm", (ins insn_register:$r1, simm6:$imm)> {
  let Inst{12-2} = {imm{5}, r1, imm{4-0}};
}
def InsnCIW : Insn16<"ciw", "$r1, $imm", (ins insn_c_register:$r1, insn_field:$imm)> {
  let Inst{12-2} = {imm{7-0}, r1{2-0}};
}
def InsnCSS : Insn16<"css", "$r1, $imm", (ins insn_register:$r1, insn_field:$imm)> {
  let Inst{12-2} = {imm{5-0}, r1};
}
foreach format = ["cl", "cs"] in
def Insn#!toupper(format) : Insn16<format, "$r1, ${imm}(${r2})",
                                   (ins insn_c_register:$r1, insn_c_register:$r2, insn_field:$imm)> {
  let Inst{12-2} = {imm{4-2}, r2{2-0}, imm{1-0}, r1{2-0}};
}
def InsnCA : Insn16<"ca", "$imm, $r1, $r2",
                    (ins insn_field:$imm, insn_c_register:$r1, insn_c_register:$r2)> {
  let Inst{15-2} = {funct, r1{2-0}, imm{1-0}, r2{2-0}};
}
def InsnCB : Insn16<"cb", "$r1, $imm", (ins insn_c_register:$r1, c_target:$imm)> {
  let Inst{12-10, 6-2} = imm{7, 3-2, 6-5, 1-0, 4};
  let Inst{9-7} = r1{2-0};
}
def InsnCJ : Insn16<"cj", "$imm", (ins c_target:$imm)> {
  let Inst{12-2} = imm{10, 3, 8-7, 9, 5, 6, 2-0, 4};
}

// A whole instruction as a number, whose low bits must say its length.
class InsnBits<code test, bit signed = false>
    : Operand<i64>, ImmLeaf<i64, "return " # test # ";">, ImmediateFormat<signed>;

def insn_bits16 : InsnBits<"(Imm & 0x03) != 0x03">;
def insn_bits32 : InsnBits<"(Imm & 0x03) == 0x03 && (Imm & 0x1f) != 0x1f">;
def insn_bits48 : InsnBits<"(Imm & 0x3f) == 0x1f">;
def insn_bits64 : InsnBits<"(Imm & 0x7f) == 0x3f", true>;

class InsnWhole<int size, Operand type> : Insn<size, "0x" # size # ", $value", (ins type:$value)> {
  bits<64> value;
}

def InsnOf16 : InsnWhole<2, insn_bits16>, Requires<[HasStdExtZca]> { bits<16> Inst = value{15-0}; }
def InsnOf32 : InsnWhole<4, insn_bits32> { bits<32> Inst = value{31-0}; }
def InsnOf48 : InsnWhole<6, insn_bits48> { bits<48> Inst = value{47-0}; }
def InsnOf64 : InsnWhole<8, insn_bits64> { bits<64> Inst = value; }

foreach width = [16, 32, 48, 64] in
  def : InstAlias<".insn $value", (!cast<Instruction>("InsnOf" # width)
                                     !cast<Operand>("insn_bits" # width):$value), 0>;
