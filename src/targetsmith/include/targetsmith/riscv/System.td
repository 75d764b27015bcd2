// Zicsr, Zifencei and the privileged instructions. As in LLVM, they need no feature.

def csr_sysreg : RISCVUImmLeafOp<12>;

include "targetsmith/riscv/SystemNames.td"

multiclass CSRAccess<bits<2> funct2, string letter> {
  let hasSideEffects = true in {
    def "" : RVInstI<{0, funct2}, OPC_SYSTEM, (outs GPR:$rd), (ins csr_sysreg:$imm12, GPR:$rs1),
                     "csrr" # letter, "$rd, $imm12, $rs1">;
    def I : RVInstI<{1, funct2}, OPC_SYSTEM, (outs GPR:$rd), (ins csr_sysreg:$imm12, uimm5:$rs1),
                    "csrr" # letter # "i", "$rd, $imm12, $rs1">;
  }
  defvar byRegister = !cast<Instruction>(NAME);
  defvar byImmediate = !cast<Instruction>(NAME # "I");
  def : InstAlias<"csr" # letter # " $csr, $rs", (byRegister X0, csr_sysreg:$csr, GPR:$rs)>;
  def : InstAlias<"csr" # letter # "i $csr, $imm", (byImmediate X0, csr_sysreg:$csr, uimm5:$imm)>;
  def : InstAlias<"csr" # letter # " $csr, $imm", (byImmediate X0, csr_sysreg:$csr, uimm5:$imm), 0>;
  def : InstAlias<"csrr" # letter # " $rd, $csr, $imm",
                  (byImmediate GPR:$rd, csr_sysreg:$csr, uimm5:$imm), 0>;
}

defm CSRRW : CSRAccess<0b01, "w">;
defm CSRRS : CSRAccess<0b10, "s">;
defm CSRRC : CSRAccess<0b11, "c">;

def : InstAlias<"csrr $rd, $csr", (CSRRS GPR:$rd, csr_sysreg:$csr, X0), 2>;

foreach n = 0...2 in {
  defvar mnemonic = "rd" # ["cycle", "time", "instret"][n];
  def : InstAlias<mnemonic # " $rd", (CSRRS GPR:$rd, !add(0xc00, n), X0), 3>;
  def : InstAlias<mnemonic # "h $rd", (CSRRS GPR:$rd, !add(0xc80, n), X0), 3>, Requires<[IsRV32]>;
}

let hasSideEffects = true in {
  def FENCE_I : WithoutRegisters<0x000, 0b001, OPC_MISC_MEM, "fence.i">, Semantics<[]>;
  def WFI : WithoutRegisters<0x105, 0b000, OPC_SYSTEM, "wfi">, Semantics<[]>;

  let isBarrier = true, isReturn = true, isTerminator = true in {
    def SRET : WithoutRegisters<0x102, 0b000, OPC_SYSTEM, "sret">;
    def MRET : WithoutRegisters<0x302, 0b000, OPC_SYSTEM, "mret">;
  }

  let rd = 0 in
  def SFENCE_VMA : RVInstR<0b0001001, 0b000, OPC_SYSTEM, (outs), (ins GPR:$rs1, GPR:$rs2),
                           "sfence.vma", "$rs1, $rs2">, Semantics<[]>;
}

def : InstAlias<"sfence.vma", (SFENCE_VMA X0, X0), 2>;
def : InstAlias<"sfence.vma $rs", (SFENCE_VMA GPR:$rs, X0)>;
