// The psABI: frames and calls. Clang has already taken structures apart, where it passes them in
// registers of both kinds.

//===--- Integer registers ------------------------------------------------------------------===//

defvar ArgumentRegisters = [X10, X11, X12, X13, X14, X15, X16, X17];
defvar EmbeddedArgumentRegisters = [X10, X11, X12, X13, X14, X15];

def CC_RISCV_Bits : CallingConv<[
  CCIfType<[f32], CCBitConvertToType<XLenVT>>,
  CCIfType<[f64], CCBitConvertToType<i64>>
]>;

// Only where the stack is aligned to two registers or more does a pair start at an even one.
class IntegerConvention<list<Register> registers, int alignment, bit alignsPairs> : CallingConv<
  VectorArguments #
  [CCIfByVal<CCPassByVal<0, 0>>, CCDelegateTo<CC_RISCV_Bits>, CCPassWideIndirect<2>] #
  !if(alignsPairs, [CCIfUnnamed<CCAlignRegisters<registers>>], []<CCAction>) #
  [CCAssignToReg<registers>, CCAlignStack<alignment>, CCAssignToStack<0, 0>]>;

def CC_RISCV : IntegerConvention<ArgumentRegisters, 16, true>;
def CC_RISCV_E : IntegerConvention<EmbeddedArgumentRegisters, 4, false>;
def RetCC_RISCV
    : CallingConv<VectorResults # [CCDelegateTo<CC_RISCV_Bits>, CCAssignToReg<[X10, X11]>]>;

def CSR_ILP32E_LP64E : CalleeSavedRegs<(add X1, X8, X9)>;
def CSR_ILP32_LP64 : CalleeSavedRegs<(add CSR_ILP32E_LP64E, (sequence "X%u", 18, 27))>;

//===--- Floating-point registers -----------------------------------------------------------===//

// A named float takes one of the first few argument registers; if none is left, it is an integer.
class CCFloat<ValueType type, string suffix, int count>
    : CCIfType<[type], CCIf<"!ArgFlags.isVarArg()", CCAssignToReg<
        !foreach(n, !range(10, !add(10, count)), !cast<Register>("F" # n # suffix))>>>;

def CC_RISCV_F : CallingConv<[CCFloat<f32, "_F", 8>, CCDelegateTo<CC_RISCV>]>;
def CC_RISCV_D : CallingConv<[CCFloat<f64, "_D", 8>, CCDelegateTo<CC_RISCV_F>]>;

// A result of more than two parts is in memory, whatever their kinds.
def RetCC_RISCV_F
    : CallingConv<[CCPassWideIndirect<2>, CCFloat<f32, "_F", 2>, CCDelegateTo<RetCC_RISCV>]>;
def RetCC_RISCV_D
    : CallingConv<[CCPassWideIndirect<2>, CCFloat<f64, "_D", 2>, CCDelegateTo<RetCC_RISCV_F>]>;

class SavedWithFloats<string name>
    : CalleeSavedRegs<(add CSR_ILP32_LP64, (sequence name, 8, 9), (sequence name, 18, 27))>;

def CSR_ILP32F_LP64F : SavedWithFloats<"F%u_F">;
def CSR_ILP32D_LP64D : SavedWithFloats<"F%u_D">;

//===--- The ABIs. Without -mabi, the first that the features can carry is used. ------------===//

class IntegerABI<string name, list<Predicate> predicates = []> : ABI<name> {
  let Predicates = predicates;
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

multiclass ABIs<Predicate width, int wordBytes, list<Predicate> embedded> {
  defvar name = !tolower(NAME);

  let Arguments = CC_RISCV_D, Results = RetCC_RISCV_D, CalleeSaved = CSR_ILP32D_LP64D in
  def D : IntegerABI<name # "d", [width, NotRVE, HasStdExtD]>;

  let Arguments = CC_RISCV_F, Results = RetCC_RISCV_F, CalleeSaved = CSR_ILP32F_LP64F in
  def F : IntegerABI<name # "f", [width, NotRVE, HasStdExtF]>;

  def "" : IntegerABI<name, [width, NotRVE]>;

  def E : IntegerABI<name # "e", [width] # embedded> {
    let StackAlignment = wordBytes;
    let Arguments = CC_RISCV_E;
    let CalleeSaved = CSR_ILP32E_LP64E;
    let VariadicRegisters = EmbeddedArgumentRegisters;
  }
}

// A stack that is aligned to 4 bytes is no place for a double.
defm ILP32 : ABIs<IsRV32, 4, [NoStdExtD]>;
defm LP64 : ABIs<IsRV64, 8, []>;

def : InterruptReturn<"machine", (MRET)>;
def : InterruptReturn<"supervisor", (SRET)>;
