// Zicsr, Zifencei and the privileged instructions. As in LLVM, they need no feature.

def csr_sysreg : RISCVUImmLeafOp<12>;

include "targetsmith/riscv/SystemNames.td"

//===--- The registers' contents ------------------------------------------------------------===//

def FloatFlags : PrivateRegister<5>;
def RoundingMode : PrivateRegister<3>;
// What writes have added to the counts of cycles, time and instructions.
def CounterOffsets : PrivateArray<64, 4>;
// Every other register holds what was last written to it.
def CSRs : PrivateArray<64, 4096>;

// `new` is made from $old and $rs1. Bit 7 of a counter's number asks for its upper half.
class AccessesCSR<dag new, dag writes> : Semantics<[
  (local $number, (of_width 12, $imm12)),
  (local $is_counter, (and (setult (sub (bit_range $number, 11, 8), 0xb), 2),
                           (setult (bit_range $number, 6, 0), 3))),
  (local $half, (i8 (shl (bit_at $number, 7), 5))),
  (local $content, (element CSRs, $number)),
  (when (seteq $number, 1), (set $content, (zext FloatFlags))),
  (when (seteq $number, 2), (set $content, (zext RoundingMode))),
  (when (seteq $number, 3), (set $content, (zext (concat RoundingMode, FloatFlags)))),
  (when $is_counter,
    (set $content, (srl (add (select (bit_at $number, 1), instruction_count, cycle_count),
                             (element CounterOffsets, $number)), $half))),
  (local $old, (XLenVT (trunc $content))),
  (set $rd, $old),
  (when writes,
    (local $new, (i64 (zext (XLenVT new)))),
    (when (seteq (bit_range $number, 11, 10), 3), (trap)),
    (when (seteq $number, 1), (set FloatFlags, (trunc $new))),
    (when (seteq $number, 2), (set RoundingMode, (trunc $new))),
    (when (seteq $number, 3), (set (concat RoundingMode, FloatFlags), (trunc $new))),
    (when $is_counter,
      (set (element CounterOffsets, $number),
           (add (element CounterOffsets, $number), (sub (shl (sub $new, (zext $old)), $half), 1)))),
    (when (setugt $number, 3), (set (element CSRs, $number), $new)))
]>;

// Go back to the address in one register, and enable interrupts as a status register has saved it.
class ReturnsFromTrap<int address, int status, int enabled> : Semantics<[
  (set pc, (and (trunc (element CSRs, address)), -2)),
  (set (bit_at (element CSRs, status), enabled), (bit_at (element CSRs, status), !add(enabled, 4))),
  (set (bit_at (element CSRs, status), !add(enabled, 4)), 1)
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
  def WFI : WithoutRegisters<0x105, 0b000, OPC_SYSTEM, "wfi">, Semantics<[]>;

  let isBarrier = true, isReturn = true, isTerminator = true in {
    def SRET : WithoutRegisters<0x102, 0b000, OPC_SYSTEM, "sret">, ReturnsFromTrap<0x141, 0x100, 1>;
    def MRET : WithoutRegisters<0x302, 0b000, OPC_SYSTEM, "mret">, ReturnsFromTrap<0x341, 0x300, 3>;
  }

  let rd = 0 in
  def SFENCE_VMA : RVInstR<0b0001001, 0b000, OPC_SYSTEM, (outs), (ins GPR:$rs1, GPR:$rs2),
                           "sfence.vma", "$rs1, $rs2">, Semantics<[]>;
}

def : InstAlias<"sfence.vma", (SFENCE_VMA X0, X0), 2>;
def : InstAlias<"sfence.vma $rs", (SFENCE_VMA GPR:$rs, X0)>;
