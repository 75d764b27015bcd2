// The general registers, the multiplier's two, and the thread pointer.

class MipsReg<bits<5> encoding, string name, list<string> altNames = []>
    : Register<name, altNames> {
  let Namespace = "Mips";
  let HWEncoding{4-0} = encoding;
}

defvar ABINames = [
  "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
  "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra"
];

// Each has a name and a number. The number is printed, except for the first and the last four.
foreach n = 0...31 in {
  defvar name = ABINames[n];
  defvar spellings = !if(!or(!eq(n, 0), !ge(n, 28)), [name, "" # n], ["" # n, name]) #
                     !if(!eq(name, "fp"), ["s8"], []<string>);
  def !toupper(name) : MipsReg<n, !head(spellings), !tail(spellings)>, DwarfRegNum<[n]> {
    let isConstant = !eq(n, 0);
  }
}

def HI0 : MipsReg<0, "hi">, DwarfRegNum<[64]>;
def LO0 : MipsReg<0, "lo">, DwarfRegNum<[65]>;
def HWR29 : MipsReg<29, "hwr_ulr">;

class MipsRegisterClass<dag members> : RegisterClass<"Mips", [i32], 32, members>;

// What an epilogue leaves alone, and so can hold the address of a tail call.
def GPR32TC : MipsRegisterClass<(add V0, V1, (sequence "A%u", 0, 3), AT, (sequence "T%u", 0, 9))>;

// A call must not find its destination where it leaves the return address.
def GPR32NoRA : MipsRegisterClass<(add GPR32TC, (sequence "S%u", 0, 7), FP)>;

def GPR32 : MipsRegisterClass<(add GPR32NoRA, RA, ZERO, K0, K1, GP, SP)>;

let isAllocatable = false in {
  def HILO : MipsRegisterClass<(add HI0, LO0)>;
  def HWRegs : MipsRegisterClass<(add HWR29)>;
}
