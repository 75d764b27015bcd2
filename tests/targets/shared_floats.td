// Singles in the integer registers, with few operations, and a branch as their only comparison.

include "targetsmith/riscv32.td"

def GPRF : RegisterClass<"RISCV", [f32], 32, (add GPR)>;

class OnSingles<bits<3> funct3, string name, SDNode operation>
    : RVInstR<0, funct3, OPC_CUSTOM_0, (outs GPRF:$rd), (ins GPRF:$rs1, GPRF:$rs2), name,
              "$rd, $rs1, $rs2"> {
  let Pattern = [(set GPRF:$rd, (operation GPRF:$rs1, GPRF:$rs2))];
}

def SADD : OnSingles<0, "sadd", fadd>;
def SMUL : OnSingles<1, "smul", fmul>;

def SBLT : RVInstB<0, OPC_CUSTOM_1, (outs), (ins GPRF:$rs1, GPRF:$rs2, bare_simm13_lsb0:$imm12),
                   "sblt", "$rs1, $rs2, $imm12"> {
  let Pattern = [(brcond (i32 (setolt GPRF:$rs1, GPRF:$rs2)), bb:$imm12)];
}

defvar Address = (AddrRegImm GPR:$base, simm12:$offset);
def : Pat<(f32 (load Address)), (COPY_TO_REGCLASS (LW GPR:$base, simm12:$offset), GPRF)>;
def : Pat<(store GPRF:$value, Address),
          (SW (COPY_TO_REGCLASS GPRF:$value, GPR), GPR:$base, simm12:$offset)>;
def : Pat<(f32 (bitconvert GPR:$a)), (COPY_TO_REGCLASS GPR:$a, GPRF)>;
def : Pat<(i32 (bitconvert GPRF:$a)), (COPY_TO_REGCLASS GPRF:$a, GPR)>;
