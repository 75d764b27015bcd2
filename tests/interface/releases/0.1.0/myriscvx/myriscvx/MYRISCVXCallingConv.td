// Arguments go in a0 to a7 and then on the stack, and results in a0 and a1.

defvar ArgumentGPRs = [A0, A1, A2, A3, A4, A5, A6, A7];

// The front end's va_arg expects the three rules for values that are wider than a register.
def CC_MYRISCVX : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCPassWideIndirect<2>,
  CCIfUnnamed<CCAlignRegisters<ArgumentGPRs>>,
  CCIfType<[i32, i64], CCAssignToReg<ArgumentGPRs>>,
  CCAlignStack<16>,
  CCIfType<[i32], CCAssignToStack<4, 4>>,
  CCIfType<[i64], CCAssignToStack<8, 8>>
]>;

def RetCC_MYRISCVX : CallingConv<[CCIfType<[i32, i64], CCAssignToReg<[A0, A1]>>]>;

def CSR_MYRISCVX : CalleeSavedRegs<(add RA, (sequence "S%u", 0, 11))>;
