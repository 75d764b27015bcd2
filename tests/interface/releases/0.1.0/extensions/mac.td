// RV32IM with a multiply-accumulate. The Pattern both selects it and says what it does.
//
//   targetsmith run --stats --target=mac.td dot.c

include "targetsmith/riscv32.td"

def MAC : RVInstR<0b0000000, 0b000, OPC_CUSTOM_0, (outs GPR:$rd),
                  (ins GPR:$sum, GPR:$rs1, GPR:$rs2), "mac", "$rd, $rs1, $rs2"> {
  let Constraints = "$rd = $sum";
  let Pattern = [(set GPR:$rd, (add GPR:$sum, (mul GPR:$rs1, GPR:$rs2)))];
}
