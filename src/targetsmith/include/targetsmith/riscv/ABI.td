// The psABI: frames and calls.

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
  let HasFrameRecord = true;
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
