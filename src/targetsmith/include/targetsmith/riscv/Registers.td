// The integer and floating-point registers.

let Namespace = "RISCV" in def ABIRegAltName : RegAltNameIndex;

class RISCVReg<bits<5> encoding, string name, list<string> altNames = []>
    : Register<name, altNames> {
  let Namespace = "RISCV";
  let HWEncoding{4-0} = encoding;
}

defvar ABINames = [
  "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
  "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"
];

foreach n = 0...31 in
  def X#n : RISCVReg<n, "x" # n, [ABINames[n]] # !if(!eq(n, 8), ["fp"], []<string>)>,
            DwarfRegNum<[n]> {
    let RegAltNameIndices = [ABIRegAltName];
    let isConstant = !eq(n, 0);
  }

def XLenRI : RegInfoByHwMode<[RV32, RV64], [RegInfo<32, 32, 32>, RegInfo<64, 64, 64>]>;

class GPRRegisterClass<dag members> : RegisterClass<"RISCV", [XLenVT], 32, members> {
  let RegInfos = XLenRI;
}

// Arguments first, then temporaries, then the registers that cost a save.
def GPR : GPRRegisterClass<(add (sequence "X%u", 10, 17), (sequence "X%u", 5, 7),
                                (sequence "X%u", 28, 31), X8, X9, (sequence "X%u", 18, 27),
                                (sequence "X%u", 0, 4))>;
def GPRNoX0 : GPRRegisterClass<(sub GPR, X0)>;

// A jump through x1 or x5 tells the branch predictor that it is a return.
def GPRJALR : GPRRegisterClass<(sub GPR, (sequence "X%u", 0, 5))>;

// What an epilogue leaves alone, and so can hold the address of a tail call.
def GPRTC : GPRRegisterClass<(add X6, X7, (sequence "X%u", 10, 17), (sequence "X%u", 28, 31))>;

def GPRMem : RegisterOperand<GPR>;
def GPRMemZeroOffset : RegisterOperand<GPR>, OperandSyntax<"($)">;

// What the three bits of a compressed instruction can name.
def GPRC : GPRRegisterClass<(add (sequence "X%u", 10, 15), X8, X9)>;

let Predicates = [IsRVE] in
def : AbsentRegisters<!foreach(n, !range(16, 32), !cast<Register>("X" # n))>;

//===--- Floating point ---------------------------------------------------------------------===//

let Namespace = "RISCV" in def sub_32 : SubRegIndex<32>;

defvar FloatABINames = [
  "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
  "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10",
  "fs11", "ft8", "ft9", "ft10", "ft11"
];

let RegAltNameIndices = [ABIRegAltName] in
foreach n = 0...31 in {
  def F#n#_F : RISCVReg<n, "f" # n, [FloatABINames[n]]>, DwarfRegNum<[!add(32, n)]>;
  def F#n#_D : RISCVReg<n, "f" # n, [FloatABINames[n]]>, DwarfRegNum<[!add(32, n)]> {
    let SubRegs = [!cast<Register>("F" # n # "_F")];
    let SubRegIndices = [sub_32];
  }
}

// Arguments and temporaries come first, and of those the ones that compress.
class FPRRegisterClass<ValueType type, string name>
    : RegisterClass<"RISCV", [type], type.Size,
                    (add (sequence name, 15, 10), (sequence name, 0, 7), (sequence name, 16, 17),
                         (sequence name, 28, 31), (sequence name, 8, 9), (sequence name, 18, 27))>;
class FPRCRegisterClass<ValueType type, string name>
    : RegisterClass<"RISCV", [type], type.Size, (sequence name, 15, 8)>;

def FPR32 : FPRRegisterClass<f32, "F%u_F">;
def FPR64 : FPRRegisterClass<f64, "F%u_D">;
def FPR32C : FPRCRegisterClass<f32, "F%u_F">;
def FPR64C : FPRCRegisterClass<f64, "F%u_D">;
