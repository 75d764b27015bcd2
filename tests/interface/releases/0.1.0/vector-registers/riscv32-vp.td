// RV32 with 32 registers of 128 bits, after a draft of the vector extension. The draft takes the
// place of the standard one, so `v` in -march means this.
#define RISCV_OWN_VECTORS
include "targetsmith/riscv32.td"

foreach n = 0...31 in def V#n : RISCVReg<n, "v" # n>, DwarfRegNum<[!add(96, n)]>;
def VP_REGS : RegisterClass<"RISCV", [v4i32], 128, (sequence "V%u", 0, 31)>;
def : RegisterConstraint<"v", [VP_REGS]> { let Summary = "A vector register"; }

// Calls clobber all of them. This line would have functions save the last eight:
// def : AlsoCalleeSaved<(sequence "V%u", 24, 31)>;

// The compiler derives its spills, reloads and copies from these three.
def VLW_V : RVInstIUnary<0x120, 0b110, OPC_LOAD_FP, (outs VP_REGS:$rd), (ins GPR:$rs1),
                         "vlw.v", "$rd, (${rs1})"> {
  let Pattern = [(set VP_REGS:$rd, (load GPR:$rs1))];
}
def VSW_V : RVInstIUnary<0x020, 0b110, OPC_STORE_FP, (outs), (ins VP_REGS:$rd, GPR:$rs1),
                         "vsw.v", "$rd, (${rs1})"> {
  let Pattern = [(store VP_REGS:$rd, GPR:$rs1)];
}
def VMV_V_V : RVInstIUnary<0x5e0, 0b000, RISCVOpcode<0b1010111>, (outs VP_REGS:$rd),
                           (ins VP_REGS:$rs1), "vmv.v.v", "$rd, $rs1"> {
  let isMoveReg = true;
}
