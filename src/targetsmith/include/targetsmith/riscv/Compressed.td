// Zca, Zcf and Zcd. Each instruction means what its CompressPat makes it equivalent to.

let isAllocatable = false in {
  def SP : GPRRegisterClass<(add X2)>;
  def GPRNoX2 : GPRRegisterClass<(sub GPR, X2)>;
  def GPRNoX0X2 : GPRRegisterClass<(sub GPR, X0, X2)>;
}

class CImmediate<code test> : Operand<XLenVT>, ImmLeaf<XLenVT, "return " # test # ";">;

def simm6nonzero : CImmediate<"Imm != 0 && isInt<6>(Imm)">;
def simm10_lsb0000nonzero : CImmediate<"Imm != 0 && isShiftedInt<6, 4>(Imm)">;
def uimm10_lsb00nonzero : CImmediate<"Imm != 0 && isShiftedUInt<8, 2>(Imm)">;
def uimmlog2xlennonzero : CImmediate<"Imm > 0 && Imm < (Subtarget->is64Bit() ? 64 : 32)">;
def c_lui_imm : CImmediate<"Imm != 0 && isUInt<20>(Imm) && (Imm < 32 || Imm >= 0xfffe0)">,
                SignExtendedTo<20>;
def c_offset : Operand<XLenVT>;
def c_target : BranchTarget<1>;

class RVInst16<bits<3> funct3, bits<2> quadrant, dag outs, dag ins, string opcodestr, string argstr>
    : RVInstCommon<outs, ins, opcodestr, argstr, []> {
  field bits<16> Inst;
  let Size = 2;
  let Inst{15-13} = funct3;
  let Inst{1-0} = quadrant;
}

//===--- Memory -----------------------------------------------------------------------------===//

// Of 4 or 8 bytes. The bits of the offset below that size are zero, and have no place.
class CAccess<bits<3> funct3, int size, dag outs, dag stored, string opcodestr>
    : RVInst16<funct3, 0b00, outs, !con(stored, (ins GPRC:$rs1, c_offset:$imm)), opcodestr,
               "$r, ${imm}(${rs1})"> {
  bits<3> r;
  bits<3> rs1;
  bits<8> imm;
  let Inst{12-10} = imm{5-3};
  let Inst{9-7} = rs1;
  let Inst{6-5} = !if(!eq(size, 4), {imm{2}, imm{6}}, imm{7-6});
  let Inst{4-2} = r;
}

class CStackAccess<bits<3> funct3, dag outs, dag stored, string opcodestr>
    : RVInst16<funct3, 0b10, outs, !con(stored, (ins SP:$rs1, c_offset:$imm)), opcodestr,
               "$r, ${imm}(${rs1})"> {
  bits<5> r;
  bits<9> imm;
}

class CompressAccess<Instruction full, string short>
    : CompressPat<(full $r, $rs1, $imm), (!cast<Instruction>(short) $r, $rs1, $imm)>;

multiclass CAccesses<bits<2> funct2, int size, Instruction load, Instruction store,
                     RegisterClass few, RegisterClass loaded, RegisterClass stored> {
  defvar l = NAME # !cast<string>(load);
  defvar s = NAME # !cast<string>(store);
  defvar lname = "c." # !tolower(!cast<string>(load));
  defvar sname = "c." # !tolower(!cast<string>(store));

  let mayLoad = true in {
    def NAME#load : CAccess<{0, funct2{1}, funct2{0}}, size, (outs few:$r), (ins), lname>;
    def NAME#load#SP : CStackAccess<{0, funct2{1}, funct2{0}}, (outs loaded:$r), (ins), lname # "sp"> {
      let Inst{12} = imm{5};
      let Inst{11-7} = r;
      let Inst{6-2} = !if(!eq(size, 4), imm{4-2, 7-6}, imm{4-3, 8-6});
    }
  }
  let mayStore = true in {
    def NAME#store : CAccess<{1, funct2{1}, funct2{0}}, size, (outs), (ins few:$r), sname>;
    def NAME#store#SP : CStackAccess<{1, funct2{1}, funct2{0}}, (outs), (ins stored:$r), sname # "sp"> {
      let Inst{12-7} = !if(!eq(size, 4), imm{5-2, 7-6}, imm{5-3, 8-6});
      let Inst{6-2} = r;
    }
  }
  foreach suffix = ["", "SP"] in {
    def : CompressAccess<load, l # suffix>;
    def : CompressAccess<store, s # suffix>;
  }
}

let Predicates = [HasStdExtZca] in defm C_ : CAccesses<0b10, 4, LW, SW, GPRC, GPRNoX0, GPR>;
let Predicates = [HasStdExtZca, IsRV64] in defm C_ : CAccesses<0b11, 8, LD, SD, GPRC, GPRNoX0, GPR>;
let Predicates = [HasStdExtZcf] in defm C_ : CAccesses<0b11, 4, FLW, FSW, FPR32C, FPR32, FPR32>;
let Predicates = [HasStdExtZcd] in defm C_ : CAccesses<0b01, 8, FLD, FSD, FPR64C, FPR64, FPR64>;

//===--- Formats of the others --------------------------------------------------------------===//

class CWithImmediate<bits<3> funct3, bits<2> quadrant, dag outs, dag ins, string opcodestr>
    : RVInst16<funct3, quadrant, outs, ins, opcodestr, "$rd, $imm"> {
  bits<5> rd;
  bits<10> imm;
  let Inst{12, 6-2} = imm{5-0};
  let Inst{11-7} = rd;
}

class CUpdate<bits<3> funct3, bits<2> quadrant, RegisterClass registers, Operand type,
              string opcodestr>
    : CWithImmediate<funct3, quadrant, (outs registers:$rd), (ins registers:$rs1, type:$imm),
                     opcodestr> {
  let Constraints = "$rd = $rs1";
}

class CNarrowUpdate<bits<2> funct2, Operand type, string opcodestr>
    : CUpdate<0b100, 0b01, GPRC, type, opcodestr> {
  let Inst{11-10} = funct2;
}

class CArithmetic<bit isWord, bits<2> funct2, string opcodestr>
    : RVInst16<0b100, 0b01, (outs GPRC:$rd), (ins GPRC:$rs1, GPRC:$rs2), opcodestr, "$rd, $rs2"> {
  bits<3> rd;
  bits<3> rs2;
  let Constraints = "$rd = $rs1";
  let Inst{12} = isWord;
  let Inst{11-10} = 0b11;
  let Inst{9-7} = rd;
  let Inst{6-5} = funct2;
  let Inst{4-2} = rs2;
}

class CRegisters<bit funct1, dag outs, dag ins, string opcodestr, string argstr>
    : RVInst16<0b100, 0b10, outs, ins, opcodestr, argstr> {
  bits<5> rd;
  bits<5> rs2;
  let Inst{12} = funct1;
  let Inst{11-7} = rd;
  let Inst{6-2} = rs2;
}

class CJump<bits<3> funct3, string opcodestr>
    : RVInst16<funct3, 0b01, (outs), (ins c_target:$imm), opcodestr, "$imm"> {
  bits<11> imm;
  let Inst{12-2} = imm{10, 3, 8-7, 9, 5, 6, 2-0, 4};
}

class CBranch<bits<3> funct3, string opcodestr>
    : RVInst16<funct3, 0b01, (outs), (ins GPRC:$rs1, c_target:$imm), opcodestr, "$rs1, $imm"> {
  bits<3> rs1;
  bits<8> imm;
  let Inst{12-10, 6-2} = imm{7, 3-2, 6-5, 1-0, 4};
  let Inst{9-7} = rs1;
}

class CFixed<bits<16> value, string opcodestr>
    : RVInst16<value{15-13}, value{1-0}, (outs), (ins), opcodestr, ""> {
  let Inst{12-2} = value{12-2};
}

//===--- Instructions -----------------------------------------------------------------------===//

let Predicates = [HasStdExtZca] in {
  def C_ADDI4SPN : RVInst16<0b000, 0b00, (outs GPRC:$rd), (ins SP:$rs1, uimm10_lsb00nonzero:$imm),
                            "c.addi4spn", "$rd, $rs1, $imm"> {
    bits<3> rd;
    bits<10> imm;
    let Inst{12-5} = imm{5-4, 9-6, 2, 3};
    let Inst{4-2} = rd;
  }
  def C_ADDI16SP : CUpdate<0b011, 0b01, SP, simm10_lsb0000nonzero, "c.addi16sp"> {
    let Inst{12, 6-2} = imm{9, 4, 6, 8-7, 5};
    let Inst{11-7} = 2;
  }
  def C_ADDI : CUpdate<0b000, 0b01, GPRNoX0, simm6, "c.addi">;
  def C_SLLI : CUpdate<0b000, 0b10, GPR, uimmlog2xlen, "c.slli">;
  def C_LI   : CWithImmediate<0b010, 0b01, (outs GPR:$rd), (ins simm6:$imm), "c.li">;
  def C_LUI  : CWithImmediate<0b011, 0b01, (outs GPRNoX2:$rd), (ins c_lui_imm:$imm), "c.lui">;
  def C_SRLI : CNarrowUpdate<0b00, uimmlog2xlen, "c.srli">;
  def C_SRAI : CNarrowUpdate<0b01, uimmlog2xlen, "c.srai">;
  def C_ANDI : CNarrowUpdate<0b10, simm6, "c.andi">;

  def C_SUB : CArithmetic<0, 0b00, "c.sub">;
  def C_XOR : CArithmetic<0, 0b01, "c.xor">;
  def C_OR  : CArithmetic<0, 0b10, "c.or">;
  def C_AND : CArithmetic<0, 0b11, "c.and">;
  def C_MV  : CRegisters<0, (outs GPR:$rd), (ins GPRNoX0:$rs2), "c.mv", "$rd, $rs2">;
  let Constraints = "$rd = $rs1" in
  def C_ADD : CRegisters<1, (outs GPR:$rd), (ins GPR:$rs1, GPRNoX0:$rs2), "c.add", "$rd, $rs2">;

  def C_J    : CJump<0b101, "c.j">;
  def C_BEQZ : CBranch<0b110, "c.beqz">;
  def C_BNEZ : CBranch<0b111, "c.bnez">;
  let rs2 = 0 in {
    def C_JR : CRegisters<0, (outs), (ins GPRNoX0:$rd), "c.jr", "$rd">;
    let Defs = [X1] in def C_JALR : CRegisters<1, (outs), (ins GPRNoX0:$rd), "c.jalr", "$rd">;
  }

  def C_NOP    : CFixed<0x0001, "c.nop">;
  def C_EBREAK : CFixed<0x9002, "c.ebreak">;
  def C_UNIMP  : CFixed<0x0000, "c.unimp">;
  def C_NOP_HINT : CWithImmediate<0b000, 0b01, (outs), (ins simm6nonzero:$imm), "c.nop">,
                   Semantics<[]> {
    let AsmString = "c.nop\t$imm";
    let rd = 0;
  }
  def : InstAlias<"c.addi zero, $imm", (C_NOP_HINT simm6nonzero:$imm), 0>;
}

let Predicates = [HasStdExtZca, IsRV32], Defs = [X1] in def C_JAL : CJump<0b001, "c.jal">;

let Predicates = [HasStdExtZca, IsRV64] in {
  def C_ADDIW : CUpdate<0b001, 0b01, GPRNoX0, simm6, "c.addiw">;
  def C_SUBW  : CArithmetic<1, 0b00, "c.subw">;
  def C_ADDW  : CArithmetic<1, 0b01, "c.addw">;
}

// Without C it still fills two bytes of padding, which only data in code can make necessary.
def : ShortNop<(C_NOP)>;

//===--- Equivalences. The first that fits is taken. ----------------------------------------===//

// Types keep out the encodings that the standard sets aside as hints.
def : CompressPat<(ADDI $rd, $rs1, $imm), (C_ADDI4SPN $rd, $rs1, $imm)>;
def : CompressPat<(ADDI X0, X0, 0), (C_NOP)>;
def : CompressPat<(ADDI $rd, $rd, simm6nonzero:$imm), (C_ADDI $rd, $imm)>;
def : CompressPat<(ADDI GPRNoX0:$rd, X0, $imm), (C_LI $rd, $imm)>;
def : CompressPat<(ADDI X2, X2, $imm), (C_ADDI16SP X2, $imm)>;
def : CompressPat<(ADDI GPRNoX0:$rd, $rs2, 0), (C_MV $rd, $rs2)>;
def : CompressPat<(ADDIW $rd, $rd, $imm), (C_ADDIW $rd, $imm)>;
def : CompressPat<(LUI GPRNoX0X2:$rd, $imm), (C_LUI $rd, $imm)>;
def : CompressPat<(SLLI GPRNoX0:$rd, $rd, uimmlog2xlennonzero:$imm), (C_SLLI $rd, $imm)>;
def : CompressPat<(SRLI $rd, $rd, uimmlog2xlennonzero:$imm), (C_SRLI $rd, $imm)>;
def : CompressPat<(SRAI $rd, $rd, uimmlog2xlennonzero:$imm), (C_SRAI $rd, $imm)>;
def : CompressPat<(ANDI $rd, $rd, $imm), (C_ANDI $rd, $imm)>;

let isCompressOnly = true in {
  def : CompressPat<(ADDIW GPRNoX0:$rd, X0, $imm), (C_LI $rd, $imm)>;
  def : CompressPat<(ADD GPRNoX0:$rd, X0, $rs2), (C_MV $rd, $rs2)>;
  def : CompressPat<(ADD GPRNoX0:$rd, $rs2, X0), (C_MV $rd, $rs2)>;
}

foreach full = [ADD, SUB, XOR, OR, AND, ADDW, SUBW] in {
  defvar short = !cast<Instruction>("C_" # full);
  def : CompressPat<(full GPRNoX0:$rd, $rd, $rs2), (short $rd, $rs2)>;
  if full.isCommutable then
    let isCompressOnly = true in
    def : CompressPat<(full GPRNoX0:$rd, $rs2, $rd), (short $rd, $rs2)>;
}

foreach full = [BEQ, BNE] in {
  defvar short = !cast<Instruction>("C_" # full # "Z");
  def : CompressPat<(full $rs1, X0, $imm), (short $rs1, $imm)>;
  let isCompressOnly = true in def : CompressPat<(full X0, $rs1, $imm), (short $rs1, $imm)>;
}

def : CompressPat<(JAL X0, $imm), (C_J $imm)>;
def : CompressPat<(JAL X1, $imm), (C_JAL $imm)>;
def : CompressPat<(JALR X0, $rs1, 0), (C_JR $rs1)>;
def : CompressPat<(JALR X1, $rs1, 0), (C_JALR $rs1)>;
def : CompressPat<(EBREAK), (C_EBREAK)>;
def : CompressPat<(UNIMP), (C_UNIMP)>;
