// The six formats. Each is written from its highest bits down, as the manual draws it.

class MYRISCVXInst<dag outs, dag ins, string asmstr, list<dag> pattern> : Instruction {
  let Namespace = "MYRISCVX";
  dag OutOperandList = outs;
  dag InOperandList = ins;
  let AsmString = asmstr;
  let Pattern = pattern;
}

class MYRISCVXPseudo<dag outs, dag ins, string asmstr, list<dag> pattern>
    : MYRISCVXInst<outs, ins, asmstr, pattern> {
  let isPseudo = true;
  let isCodeGenOnly = !empty(asmstr);
}

class MYRISCVXWord<dag outs, dag ins, string asmstr, list<dag> pattern>
    : MYRISCVXInst<outs, ins, asmstr, pattern> {
  field bits<32> Inst;
  field bits<32> SoftFail = 0;
  let Size = 4;
}

class MYRISCVX_R<bits<7> opcode, bits<3> funct3, bits<7> funct7, string mnemonic, list<dag> pattern>
    : MYRISCVXWord<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), mnemonic # "\t$rd, $rs1, $rs2",
                   pattern> {
  bits<5> rd;
  bits<5> rs1;
  bits<5> rs2;
  let Inst = {funct7, rs2, rs1, funct3, rd, opcode};
}

class MYRISCVX_I<bits<7> opcode, bits<3> funct3, dag outs, dag ins, string asmstr,
                 list<dag> pattern> : MYRISCVXWord<outs, ins, asmstr, pattern> {
  bits<5> rd;
  bits<5> rs1;
  bits<12> imm;
  let Inst = {imm, rs1, funct3, rd, opcode};
}

class MYRISCVX_S<bits<3> funct3, dag ins, string asmstr, list<dag> pattern>
    : MYRISCVXWord<(outs), ins, asmstr, pattern> {
  bits<5> rs1;
  bits<5> rs2;
  bits<12> imm;
  let Inst = {imm{11-5}, rs2, rs1, funct3, imm{4-0}, 0b0100011};
}

// In B and J, `imm` is the distance in units of two bytes.
class MYRISCVX_B<bits<3> funct3, dag ins, string asmstr, list<dag> pattern>
    : MYRISCVXWord<(outs), ins, asmstr, pattern> {
  bits<5> rs1;
  bits<5> rs2;
  bits<12> imm;
  let Inst = {imm{11}, imm{9-4}, rs2, rs1, funct3, imm{3-0}, imm{10}, 0b1100011};
}

class MYRISCVX_J<dag ins, string asmstr> : MYRISCVXWord<(outs GPR:$rd), ins, asmstr, []> {
  bits<5> rd;
  bits<20> imm;
  let Inst = {imm{19}, imm{9-0}, imm{10}, imm{18-11}, rd, 0b1101111};
}

class MYRISCVX_U<bits<7> opcode, dag ins, string asmstr>
    : MYRISCVXWord<(outs GPR:$rd), ins, asmstr, []> {
  bits<5> rd;
  bits<20> imm;
  let Inst = {imm, rd, opcode};
}
