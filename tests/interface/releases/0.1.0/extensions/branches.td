// Branches on one bit and on a small constant, and a conditional move in place of a branch.

include "targetsmith/riscv32.td"

// The constant takes the place of the second register.
class BranchOnConstant<bits<3> funct3, string mnemonic, Operand constant>
    : RVInstB<funct3, OPC_CUSTOM_0, (outs), (ins GPR:$rs1, constant:$rs2, bare_simm13_lsb0:$imm12),
              mnemonic, "$rs1, $rs2, $imm12"> {
  let isBranch = true;
  let isTerminator = true;
}

class BranchImmediate<bits<3> funct3, string mnemonic, PatFrag condition>
    : BranchOnConstant<funct3, mnemonic, simm5> {
  let Pattern = [(brcond (XLenVT (condition GPR:$rs1, simm5:$rs2)), bb:$imm12)];
}

def BEQI : BranchImmediate<0b000, "beqi", seteq>;
def BNEI : BranchImmediate<0b001, "bnei", setne>;

// C tests a bit with a mask, and the instruction holds the bit's position.
def one_bit : ImmLeaf<XLenVT, [{ return isUInt<31>(Imm) && isPowerOf2_64(Imm); }]>;
def Position : Computed<"Log2_64(Imm)">;

multiclass BranchOnBit<bits<3> funct3, string mnemonic, PatFrag condition> {
  def "" : BranchOnConstant<funct3, mnemonic, uimm5>,
           Semantics<[(when (condition (bit_at $rs1, $rs2), 0), (set pc, $imm12))]>;
  def : Pat<(brcond (XLenVT (condition (and GPR:$rs1, one_bit:$mask), 0)), bb:$to),
            (!cast<Instruction>(NAME) $rs1, (Position imm:$mask), $to)>;
}

defm BBC : BranchOnBit<0b010, "bbc", seteq>;
defm BBS : BranchOnBit<0b011, "bbs", setne>;

// rd = rs2 != 0 ? rs1 : rs3
def CMOV : RVInstR4<0b00, 0b000, OPC_CUSTOM_1, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, GPR:$rs3),
                    "cmov", "$rd, $rs2, $rs1, $rs3">,
           Computes<(select GPR:$rs2, GPR:$rs1, GPR:$rs3)>;
