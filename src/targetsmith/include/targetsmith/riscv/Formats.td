// The instruction formats.

class RISCVOpcode<bits<7> value> {
  bits<7> Value = value;
}

def OPC_LOAD      : RISCVOpcode<0b0000011>;
def OPC_LOAD_FP   : RISCVOpcode<0b0000111>;
def OPC_CUSTOM_0  : RISCVOpcode<0b0001011>;
def OPC_MISC_MEM  : RISCVOpcode<0b0001111>;
def OPC_OP_IMM    : RISCVOpcode<0b0010011>;
def OPC_AUIPC     : RISCVOpcode<0b0010111>;
def OPC_OP_IMM_32 : RISCVOpcode<0b0011011>;
def OPC_STORE     : RISCVOpcode<0b0100011>;
def OPC_STORE_FP  : RISCVOpcode<0b0100111>;
def OPC_CUSTOM_1  : RISCVOpcode<0b0101011>;
def OPC_AMO       : RISCVOpcode<0b0101111>;
def OPC_OP        : RISCVOpcode<0b0110011>;
def OPC_LUI       : RISCVOpcode<0b0110111>;
def OPC_OP_32     : RISCVOpcode<0b0111011>;
def OPC_MADD      : RISCVOpcode<0b1000011>;
def OPC_MSUB      : RISCVOpcode<0b1000111>;
def OPC_NMSUB     : RISCVOpcode<0b1001011>;
def OPC_NMADD     : RISCVOpcode<0b1001111>;
def OPC_OP_FP     : RISCVOpcode<0b1010011>;
def OPC_OP_V      : RISCVOpcode<0b1010111>;
def OPC_CUSTOM_2  : RISCVOpcode<0b1011011>;
def OPC_BRANCH    : RISCVOpcode<0b1100011>;
def OPC_JALR      : RISCVOpcode<0b1100111>;
def OPC_JAL       : RISCVOpcode<0b1101111>;
def OPC_SYSTEM    : RISCVOpcode<0b1110011>;
def OPC_CUSTOM_3  : RISCVOpcode<0b1111011>;

class InstFormat;
foreach format = ["R", "R4", "I", "S", "B", "U", "J", "Other"] in def InstFormat#format : InstFormat;

class RVInstCommon<dag outs, dag ins, string opcodestr, string argstr, list<dag> pattern>
    : Instruction {
  let Namespace = "RISCV";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = opcodestr # !if(!empty(argstr), "", "\t" # argstr);
  let Pattern = pattern;
}

class RVInst<dag outs, dag ins, string opcodestr, string argstr, list<dag> pattern,
             InstFormat format> : RVInstCommon<outs, ins, opcodestr, argstr, pattern> {
  field bits<32> Inst;
  InstFormat Format = format;
  let Size = 4;
}

class Pseudo<dag outs, dag ins, list<dag> pattern, string opcodestr = "", string argstr = "">
    : RVInstCommon<outs, ins, opcodestr, argstr, pattern> {
  let isPseudo = true;
  let isCodeGenOnly = !empty(opcodestr);
}

class RVInstRBase<bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins, string opcodestr,
                  string argstr> : RVInst<outs, ins, opcodestr, argstr, [], InstFormatR> {
  bits<5> rs2;
  bits<5> rs1;
  bits<5> rd;
  let Inst{24-20} = rs2;
  let Inst{19-15} = rs1;
  let Inst{14-12} = funct3;
  let Inst{11-7} = rd;
  let Inst{6-0} = opcode.Value;
}

class RVInstR<bits<7> funct7, bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins,
              string opcodestr, string argstr>
    : RVInstRBase<funct3, opcode, outs, ins, opcodestr, argstr> {
  let Inst{31-25} = funct7;
}

class RVInstR4<bits<2> funct2, bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins,
               string opcodestr, string argstr>
    : RVInstRBase<funct3, opcode, outs, ins, opcodestr, argstr> {
  bits<5> rs3;
  let Format = InstFormatR4;
  let Inst{31-27} = rs3;
  let Inst{26-25} = funct2;
}

class RVInstIBase<bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins, string opcodestr,
                  string argstr> : RVInst<outs, ins, opcodestr, argstr, [], InstFormatI> {
  bits<5> rs1;
  bits<5> rd;
  let Inst{19-15} = rs1;
  let Inst{14-12} = funct3;
  let Inst{11-7} = rd;
  let Inst{6-0} = opcode.Value;
}

class RVInstI<bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins, string opcodestr,
              string argstr> : RVInstIBase<funct3, opcode, outs, ins, opcodestr, argstr> {
  bits<12> imm12;
  let Inst{31-20} = imm12;
}

class RVInstIUnary<bits<12> imm12, bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins,
                   string opcodestr, string argstr>
    : RVInstIBase<funct3, opcode, outs, ins, opcodestr, argstr> {
  let Inst{31-20} = imm12;
}

class RVInstIShift<bits<5> imm11_7, bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins,
                   string opcodestr, string argstr>
    : RVInstIBase<funct3, opcode, outs, ins, opcodestr, argstr> {
  bits<6> shamt;
  let Inst{31-27} = imm11_7;
  let Inst{26} = 0;
  let Inst{25-20} = shamt;
}

class RVInstIShiftW<bits<7> imm11_5, bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins,
                    string opcodestr, string argstr>
    : RVInstIBase<funct3, opcode, outs, ins, opcodestr, argstr> {
  bits<5> shamt;
  let Inst{31-25} = imm11_5;
  let Inst{24-20} = shamt;
}

class RVInstS<bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins, string opcodestr,
              string argstr> : RVInst<outs, ins, opcodestr, argstr, [], InstFormatS> {
  bits<12> imm12;
  bits<5> rs2;
  bits<5> rs1;
  let Inst{31-25} = imm12{11-5};
  let Inst{24-20} = rs2;
  let Inst{19-15} = rs1;
  let Inst{14-12} = funct3;
  let Inst{11-7} = imm12{4-0};
  let Inst{6-0} = opcode.Value;
}

class RVInstB<bits<3> funct3, RISCVOpcode opcode, dag outs, dag ins, string opcodestr,
              string argstr> : RVInst<outs, ins, opcodestr, argstr, [], InstFormatB> {
  bits<12> imm12;
  bits<5> rs2;
  bits<5> rs1;
  let Inst{31, 7, 30-25, 11-8} = imm12;
  let Inst{24-20} = rs2;
  let Inst{19-15} = rs1;
  let Inst{14-12} = funct3;
  let Inst{6-0} = opcode.Value;
}

class RVInstU<RISCVOpcode opcode, dag outs, dag ins, string opcodestr, string argstr>
    : RVInst<outs, ins, opcodestr, argstr, [], InstFormatU> {
  bits<20> imm20;
  bits<5> rd;
  let Inst{31-12} = imm20;
  let Inst{11-7} = rd;
  let Inst{6-0} = opcode.Value;
}

class RVInstJ<RISCVOpcode opcode, dag outs, dag ins, string opcodestr, string argstr>
    : RVInst<outs, ins, opcodestr, argstr, [], InstFormatJ> {
  bits<20> imm20;
  bits<5> rd;
  let Inst{31, 19-12, 20, 30-21} = imm20;
  let Inst{11-7} = rd;
  let Inst{6-0} = opcode.Value;
}

//===--- The usual operands of each format --------------------------------------------------===//

class ALU_rr<bits<7> funct7, bits<3> funct3, string opcodestr, bit Commutable = false,
             RISCVOpcode opcode = OPC_OP>
    : RVInstR<funct7, funct3, opcode, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), opcodestr,
              "$rd, $rs1, $rs2"> {
  let isCommutable = Commutable;
}

class ALUW_rr<bits<7> funct7, bits<3> funct3, string opcodestr, bit Commutable = false>
    : ALU_rr<funct7, funct3, opcodestr, Commutable, OPC_OP_32>;

class ALU_ri<bits<3> funct3, string opcodestr, RISCVOpcode opcode = OPC_OP_IMM>
    : RVInstI<funct3, opcode, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm12), opcodestr,
              "$rd, $rs1, $imm12">;

class Shift_ri<bits<5> imm11_7, bits<3> funct3, string opcodestr, RISCVOpcode opcode = OPC_OP_IMM>
    : RVInstIShift<imm11_7, funct3, opcode, (outs GPR:$rd),
                   (ins GPR:$rs1, uimmlog2xlen:$shamt), opcodestr, "$rd, $rs1, $shamt">;

class ShiftW_ri<bits<7> imm11_5, bits<3> funct3, string opcodestr>
    : RVInstIShiftW<imm11_5, funct3, OPC_OP_IMM_32, (outs GPR:$rd), (ins GPR:$rs1, uimm5:$shamt),
                    opcodestr, "$rd, $rs1, $shamt">;

class Load_ri<bits<3> funct3, string opcodestr, DAGOperand to = GPR, RISCVOpcode opcode = OPC_LOAD>
    : RVInstI<funct3, opcode, (outs to:$rd), (ins GPRMem:$rs1, simm12:$imm12), opcodestr,
              "$rd, ${imm12}(${rs1})"> {
  let mayLoad = true;
}

class Store_rri<bits<3> funct3, string opcodestr, DAGOperand from = GPR,
                RISCVOpcode opcode = OPC_STORE>
    : RVInstS<funct3, opcode, (outs), (ins from:$rs2, GPRMem:$rs1, simm12:$imm12), opcodestr,
              "$rs2, ${imm12}(${rs1})"> {
  let mayStore = true;
}

class BranchCC_rri<bits<3> funct3, string opcodestr>
    : RVInstB<funct3, OPC_BRANCH, (outs), (ins GPR:$rs1, GPR:$rs2, bare_simm13_lsb0:$imm12),
              opcodestr, "$rs1, $rs2, $imm12"> {
  let isBranch = true;
  let isTerminator = true;
}

//===--- The usual patterns -----------------------------------------------------------------===//

// Mixins that give an instruction its Pattern, which both selects it and says what it does.
class Computes<dag value> {
  list<dag> Pattern = [(set GPR:$rd, value)];
}
class OnRegisters<SDPatternOperator op> : Computes<(op GPR:$rs1, GPR:$rs2)>;
class OnImmediate<SDPatternOperator op> : Computes<(op GPR:$rs1, simm12:$imm12)>;

// RV64 works on the low words of the operands, and extends the result's sign.
class OnWords<SDPatternOperator op, dag right = (trunc GPR:$rs2)>
    : Computes<(sext (i32 (op (i32 (trunc GPR:$rs1)), (i32 right))))>;

class PatGpr<SDPatternOperator op, Instruction inst> : Pat<(XLenVT (op GPR:$rs1)), (inst GPR:$rs1)>;
class PatGprGpr<SDPatternOperator op, Instruction inst>
    : Pat<(XLenVT (op GPR:$rs1, GPR:$rs2)), (inst GPR:$rs1, GPR:$rs2)>;
class PatGprImm<SDPatternOperator op, Instruction inst, ImmLeaf type>
    : Pat<(XLenVT (op GPR:$rs1, type:$imm)), (inst GPR:$rs1, type:$imm)>;
class PatGprSimm12<SDPatternOperator op, Instruction inst> : PatGprImm<op, inst, simm12>;

class LdPat<PatFrag op, Instruction inst>
    : Pat<(XLenVT (op (AddrRegImm GPR:$rs1, simm12:$imm12))), (inst GPR:$rs1, simm12:$imm12)>;
class StPat<PatFrag op, Instruction inst>
    : Pat<(op GPR:$rs2, (AddrRegImm GPR:$rs1, simm12:$imm12)),
          (inst GPR:$rs2, GPR:$rs1, simm12:$imm12)>;
