// The integer registers.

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
