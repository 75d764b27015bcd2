// Loads and stores that add a constant to their base afterwards. Each has two results or effects.

include "targetsmith/riscv32.td"

class SteppingLoad<bits<3> funct3, string mnemonic, PatFrag access>
    : RVInstI<funct3, OPC_CUSTOM_0, (outs GPR:$rd, GPR:$next), (ins GPR:$rs1, simm12:$imm12),
              mnemonic, "$rd, (${rs1}), $imm12"> {
  let Constraints = "$next = $rs1";
  let Pattern = [(set GPR:$rd, (access GPR:$rs1)), (set GPR:$next, (add GPR:$rs1, simm12:$imm12))];
}

class SteppingStore<bits<3> funct3, string mnemonic, PatFrag access>
    : RVInstS<funct3, OPC_CUSTOM_1, (outs GPR:$next), (ins GPR:$rs2, GPR:$rs1, simm12:$imm12),
              mnemonic, "$rs2, (${rs1}), $imm12"> {
  let Constraints = "$next = $rs1";
  let Pattern = [(access GPR:$rs2, GPR:$rs1), (set GPR:$next, (add GPR:$rs1, simm12:$imm12))];
}

def LBU_POST : SteppingLoad<0b100, "lbu.post", zextloadi8>;
def LH_POST  : SteppingLoad<0b001, "lh.post", sextloadi16>;
def LW_POST  : SteppingLoad<0b010, "lw.post", sextloadi32>;

def SB_POST : SteppingStore<0b000, "sb.post", truncstorei8>;
def SH_POST : SteppingStore<0b001, "sh.post", truncstorei16>;
def SW_POST : SteppingStore<0b010, "sw.post", truncstorei32>;
