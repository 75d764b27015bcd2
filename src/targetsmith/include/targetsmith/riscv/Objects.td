// Object files, by the psABI.

def : ObjectFormat<243> {
  let FormatName = "littleriscv";
  let DumpsWords = true;
}

def upper_part_reach : ImmLeaf<XLenVT, [{
  return !Subtarget->is64Bit() || isInt<32>(Imm + 0x800);
}]>;

def R_RISCV_32       : DataRelocation<1, 4>;
def R_RISCV_64       : DataRelocation<2, 8>;
def R_RISCV_32_PCREL : DataRelocation<57, 4> { let IsPCRelative = true; }

def R_RISCV_BRANCH   : Relocation<16, BEQ, "imm12">;
def R_RISCV_JAL      : Relocation<17, JAL, "imm20">;
def R_RISCV_LO12_I   : Relocation<27, ADDI, "imm12", LO12>;
def R_RISCV_LO12_S   : Relocation<28, SB, "imm12", LO12>;

let Reach = upper_part_reach in {
  def R_RISCV_HI20       : Relocation<26, LUI, "imm20", HI20>;
  def R_RISCV_CALL_PLT   : Relocation<19, PseudoCALL, "func">;
  def R_RISCV_CALL       : Relocation<18, PseudoCALL, "func">;
  def R_RISCV_PCREL_HI20 : Relocation<23, AUIPC, "imm20", PCRelHI20> { let IsPCRelative = true; }
}

let ValueFrom = [R_RISCV_PCREL_HI20] in {
  def R_RISCV_PCREL_LO12_I : Relocation<24, ADDI, "imm12", PCRelLO12>;
  def R_RISCV_PCREL_LO12_S : Relocation<25, SB, "imm12", PCRelLO12>;
}

def R_RISCV_TPREL_ADD : IgnoredRelocation<32>;
def R_RISCV_RELAX     : IgnoredRelocation<51>;

let IsThreadRelative = true in {
  def R_RISCV_TPREL_HI20   : Relocation<29, LUI, "imm20", TPRelHI20>;
  def R_RISCV_TPREL_LO12_I : Relocation<30, ADDI, "imm12", TPRelLO12>;
  def R_RISCV_TPREL_LO12_S : Relocation<31, SB, "imm12", TPRelLO12>;
}
