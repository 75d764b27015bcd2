// The psABI: calls, and object files.

defvar ArgumentRegisters = [X10, X11, X12, X13, X14, X15, X16, X17];

def CC_RISCV : CallingConv<[
  CCIfByVal<CCPassByVal<0, 0>>,
  CCPassWideIndirect<2>,
  CCIfUnnamed<CCAlignRegisters<ArgumentRegisters>>,
  CCAssignToReg<ArgumentRegisters>,
  CCAlignStack<16>,
  CCAssignToStack<0, 0>
]>;

def RetCC_RISCV : CallingConv<[CCAssignToReg<[X10, X11]>]>;

def CSR_ILP32_LP64 : CalleeSavedRegs<(add X1, X8, X9, (sequence "X%u", 18, 27))>;

class IntegerABI<string name> : ABI<name> {
  let FrontEndName = name;
  let StackPointer = X2;
  let FramePointer = X8;
  let ThreadPointer = X4;
  let ReturnAddress = X1;
  let Reserved = [X3];
  let StackAlignment = 16;
  let Arguments = CC_RISCV;
  let Results = RetCC_RISCV;
  let CalleeSaved = CSR_ILP32_LP64;
  let VariadicRegisters = ArgumentRegisters;
}

def ILP32 : IntegerABI<"ilp32"> { let Predicates = [IsRV32]; }
def LP64 : IntegerABI<"lp64"> { let Predicates = [IsRV64]; }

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
