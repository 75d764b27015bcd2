// The o32 ABI with soft float: calls, and object files.

defvar ArgumentRegisters = [A0, A1, A2, A3];

// The arguments lie as in a structure, whose first four words travel in registers. Clang marks the
// pieces of a C structure `inreg`; a last one that is short keeps its place in the word.
def CC_MipsO32 : CallingConv<[
  CCIfByVal<CCPassByValInRegisters<4, 4, ArgumentRegisters>>,
  CCIfInReg<CCIf<"!Subtarget->isLittle()", CCPromoteToUpperBitsInType<i32>>>,
  CCAlignRegisters<ArgumentRegisters>,
  CCAssignToReg<ArgumentRegisters>,
  CCAlignStack<8>,
  CCAssignToStack<4, 4>
]>;

def RetCC_MipsO32 : CallingConv<[CCAssignToReg<[V0, V1, A0, A1]>]>;

def CSR_O32 : CalleeSavedRegs<(add RA, FP, (sequence "S%u", 7, 0))>;

def O32 : ABI<"o32"> {
  let FrontEndName = "32";
  let StackPointer = SP;
  let FramePointer = FP;
  let ThreadPointer = HWR29;
  let ReturnAddress = RA;
  let Reserved = [K0, K1, GP];
  let StackAlignment = 8;
  let Arguments = CC_MipsO32;
  let Results = RetCC_MipsO32;
  let CalleeSaved = CSR_O32;
  let VariadicRegisters = ArgumentRegisters;
  let HomeArea = 16;
  let ReturnsResultAddress = true;
  let NeedsSoftFloat = true;
}

def : ObjectFormat<8> {
  // MIPS32r2, o32, noreorder
  let ElfFlags = 0x70001001;
  let HasAddends = false;
  let ThreadPointerOffset = 0x7000;
  let FormatName = "mips";
}

def R_MIPS_32   : DataRelocation<2, 4>;
def R_MIPS_PC32 : DataRelocation<248, 4> { let IsPCRelative = true; }

def R_MIPS_26   : Relocation<4, J, "target"> { let IsInRegion = true; }
def R_MIPS_PC16 : Relocation<10, BEQ, "imm16">;
def R_MIPS_LO16 : Relocation<6, ADDiu, "imm16", Lo>;
def R_MIPS_HI16 : Relocation<5, LUi, "imm16", Hi> {
  let AddendShift = 16;
  let CompletedBy = R_MIPS_LO16;
}

def R_MIPS_JALR : IgnoredRelocation<37>;

let IsThreadRelative = true in {
  def R_MIPS_TLS_TPREL_HI16 : Relocation<49, LUi, "imm16", TPRelHi>;
  def R_MIPS_TLS_TPREL_LO16 : Relocation<50, ADDiu, "imm16", TPRelLo>;
}
