// Zicsr, Zifencei and the privileged instructions. As in LLVM, they need no feature.

def csr_sysreg : RISCVUImmLeafOp<12>;

include "targetsmith/riscv/SystemNames.td"
include "targetsmith/riscv/Privileged.td"

// `new` is made from $old and $rs1. The numbers from 0xc00 on are read-only.
class AccessesCSR<dag new, dag writes> : Semantics<[
  (when (not (has_element CSRs, $imm12)), (raise IllegalInstruction)),
  (local $old, (element CSRs, $imm12)),
  (set $rd, $old),
  (when writes,
    (when (setuge $imm12, 0xc00), (raise IllegalInstruction)),
    (set (element CSRs, $imm12), new))
]>;

// Go back to the address in one register, and enable interrupts as a status register has saved it.
class ReturnsFromTrap<ControlRegister address, ControlRegister status, int enabled> : Semantics<[
  (set pc, (and address, -2)),
  (set (bit_at status, enabled), (bit_at status, !add(enabled, 4))),
  (set (bit_at status, !add(enabled, 4)), 1)
]>;

// Only the timer is worth a wait: nothing else changes while the hart sleeps.
class WaitsForTimer : Semantics<[
  (when (and (seteq (and MIE, PendingInterrupts), 0), (and (bit_at MIE, 7), (setne MTIMECMP, -1))),
    (idle_for TimeLeft))
]>;

//===--- Instructions -----------------------------------------------------------------------===//

multiclass CSRAccess<bits<2> funct2, string letter, dag new, dag writes> {
  let hasSideEffects = true in {
    def "" : RVInstI<{0, funct2}, OPC_SYSTEM, (outs GPR:$rd), (ins csr_sysreg:$imm12, GPR:$rs1),
                     "csrr" # letter, "$rd, $imm12, $rs1">, AccessesCSR<new, writes>;
    def I : RVInstI<{1, funct2}, OPC_SYSTEM, (outs GPR:$rd), (ins csr_sysreg:$imm12, uimm5:$rs1),
                    "csrr" # letter # "i", "$rd, $imm12, $rs1">, AccessesCSR<new, writes>;
  }
  defvar byRegister = !cast<Instruction>(NAME);
  defvar byImmediate = !cast<Instruction>(NAME # "I");
  def : InstAlias<"csr" # letter # " $csr, $rs", (byRegister X0, csr_sysreg:$csr, GPR:$rs)>;
  def : InstAlias<"csr" # letter # "i $csr, $imm", (byImmediate X0, csr_sysreg:$csr, uimm5:$imm)>;
  def : InstAlias<"csr" # letter # " $csr, $imm", (byImmediate X0, csr_sysreg:$csr, uimm5:$imm), 0>;
  def : InstAlias<"csrr" # letter # " $rd, $csr, $imm",
                  (byImmediate GPR:$rd, csr_sysreg:$csr, uimm5:$imm), 0>;
}

defm CSRRW : CSRAccess<0b01, "w", (XLenVT $rs1), (i1 1)>;
defm CSRRS : CSRAccess<0b10, "s", (or $old, $rs1), (XLenVT $rs1)>;
defm CSRRC : CSRAccess<0b11, "c", (and $old, (not $rs1)), (XLenVT $rs1)>;

def : InstAlias<"csrr $rd, $csr", (CSRRS GPR:$rd, csr_sysreg:$csr, X0), 2>;

foreach n = 0...2 in {
  defvar mnemonic = "rd" # ["cycle", "time", "instret"][n];
  def : InstAlias<mnemonic # " $rd", (CSRRS GPR:$rd, !add(0xc00, n), X0), 3>;
  def : InstAlias<mnemonic # "h $rd", (CSRRS GPR:$rd, !add(0xc80, n), X0), 3>, Requires<[IsRV32]>;
}

let hasSideEffects = true in {
  def FENCE_I : WithoutRegisters<0x000, 0b001, OPC_MISC_MEM, "fence.i">, Semantics<[]>;
  def WFI : WithoutRegisters<0x105, 0b000, OPC_SYSTEM, "wfi">, WaitsForTimer;

  let isBarrier = true, isReturn = true, isTerminator = true in {
    def SRET : WithoutRegisters<0x102, 0b000, OPC_SYSTEM, "sret">, ReturnsFromTrap<SEPC, SSTATUS, 1>;
    def MRET : WithoutRegisters<0x302, 0b000, OPC_SYSTEM, "mret">, ReturnsFromTrap<MEPC, MSTATUS, 3>;
  }

  let rd = 0 in
  def SFENCE_VMA : RVInstR<0b0001001, 0b000, OPC_SYSTEM, (outs), (ins GPR:$rs1, GPR:$rs2),
                           "sfence.vma", "$rs1, $rs2">, Semantics<[]>;
}

def : InstAlias<"sfence.vma", (SFENCE_VMA X0, X0), 2>;
def : InstAlias<"sfence.vma $rs", (SFENCE_VMA GPR:$rs, X0)>;
