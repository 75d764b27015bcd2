// Registers and formats of a 16-bit CPU with flags, to which tests add instructions.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

def Fast : SubtargetFeature<"fast", "HasFast", "true", "">;
def Faster : SubtargetFeature<"faster", "HasFaster", "true", "", [Fast]>;
def Lanes : SubtargetFeature<"lanes4", "Lanes", "4", "">;
def HasFast : Predicate<"Subtarget->hasFast()">;

foreach n = 0...7 in {
  def R#n : Register<"r" # n> { let HWEncoding = n; }
  def F#n : Register<"f" # n> { let HWEncoding = n; }
}
def FLAGS : Register<"flags">;
def LO : Register<"lo">;
def G : RegisterClass<"Toy", [i16], 16, (sequence "R%u", 0, 7)>;
def F : RegisterClass<"Toy", [f32], 32, (sequence "F%u", 0, 7)>;

def simm6 : SignedImmediate<i16, 6>;
def label : BranchTarget<1>;

class Real<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
  let AsmString = NAME;
  bits<32> Inst;
}

class Op<dag outs, dag ins, list<dag> pattern = []> : Real<outs, ins, pattern> {
  let isPseudo = true;
}

def : MemorySpace<i16, 0x100, 0xfe00>;
def Toy : Variant<"toy", "msp430">;
