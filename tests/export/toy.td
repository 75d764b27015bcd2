// A target for the instruction back ends: kinds of operand, features and scheduling models, to
// which tests add instructions. With -DAS_X86 it gets the tables that LLVM keeps for that name.

include "llvm/Target/Target.td"

#ifdef AS_X86
defvar Space = "X86";
#else
defvar Space = "Toy";
#endif

def Fast : SubtargetFeature<"fast", "IsFast", "true", "">;
def Wide : SubtargetFeature<"wide", "IsWide", "true", "">;
def Old : SubtargetFeature<"old", "IsOld", "true", "">;
def HasFast : Predicate<"fast()">, AssemblerPredicate<(all_of Fast)>;
def Has10 : Predicate<"either()">, AssemblerPredicate<(any_of Fast, (not Wide))>;
def Has9 : Predicate<"both()">, AssemblerPredicate<(all_of (not Old), Wide)>;
def HasNested : Predicate<"n()">, AssemblerPredicate<(all_of Old, (not (any_of Fast, Wide)))>;
def Optimizing : Predicate<"optimizing()">;

let Namespace = Space in {
  def ByRole : RegAltNameIndex { let FallbackRegAltNameIndex = NoRegAltName; }
  def ByLetter : RegAltNameIndex;
  foreach n = 0...11 in def R # n : Register<"r" # n, ["it's" # n, "\\" # n]> {
    let RegAltNameIndices = !if(!lt(n, 4), [ByRole, ByLetter], [ByLetter]);
  }
  def Flags : Register<"">;
}
def GPR : RegisterClass<Space, [i32, f32], 32, (sequence "R%u", 0, 11)>;
def Low : RegisterClass<Space, [i32], 32, (trunc GPR, 4)>;
def Status : RegisterClass<Space, [i32], 32, (add Flags)>;

def Loud : RegisterOperand<GPR, "printLoudly">;
def small : Operand<i32> {
  let MCOperandPredicate = [{ return MCOp.isImm(); }];
  let OperandNamespace = Space;
  let OperandType = "OPERAND_SMALL";
}
def hex : Operand<i32> { let PrintMethod = "printHex<4>"; }
class BranchTargetOperand;
def label : Operand<OtherVT>, BranchTargetOperand {
  let OperandType = "OPERAND_PCREL";
  let PrintMethod = "printLabel";
}
class X86MemOperand<int size> : Operand<i32> {
  let MIOperandInfo = (ops GPR:$base, i32imm:$offset);
  let PrintMethod = "printMemory";
  int Size = size;
}
def memory : X86MemOperand<32>;
def indexed : X86MemOperand<8> { let MIOperandInfo = (ops ptr_rc:$base, Loud:$by, small:$scale); }
def Shifted : AsmOperandClass { let Name = "Shifted"; }
def shifted : X86MemOperand<0> { let ParserMatchClass = Shifted; }
def condition : PredicateOperand<i32, (ops i32imm:$code, Status:$flags),
                                 (ops (i32 14), (i32 zero_reg))>;
def sets_flags : OptionalDefOperand<i32, (ops Status), (ops (i32 zero_reg))>;

def address : ComplexPattern<i32, 2, "selectAddress">;
def loaded : ComplexPattern<i32, 2, "selectLoaded", [], [SDNPMayLoad]>;
def poke : SDNode<"Toy::POKE", SDTypeProfile<0, 1, [SDTCisVT<0, i32>]>,
                  [SDNPHasChain, SDNPSideEffect]>;
def load_or_not : PatFrags<(ops node:$a), [(load node:$a), (not node:$a)]>;
let TargetPrefix = "toy" in {
  def int_toy_pure : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem]>;
  def int_toy_read : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrReadMem, IntrArgMemOnly]>;
  def int_toy_write : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrWriteMem]>;
  def int_toy_hidden : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrInaccessibleMemOnly]>;
  def int_toy_noisy : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem, IntrHasSideEffects]>;
  def int_toy_any : Intrinsic<[llvm_i32_ty], [llvm_i32_ty]>;
}

def Quick : InstrItinClass;
def Slow : InstrItinClass;
def WriteSum : SchedWrite;
def WriteLoad : SchedWrite;
def ReadBase : SchedRead;
let CompleteModel = false in {
  def Little : SchedMachineModel;
  def Big : SchedMachineModel;
}
def : ProcessorModel<"little", Little, []>;
def : ProcessorModel<"big", Big, [Fast]>;

class Op<dag outs, dag ins, string text, list<dag> pattern = []> : Instruction {
  let Namespace = Space;
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = text;
  let Pattern = pattern;
}

class Related<string family, string form, string width> {
  string Family = family;
  string Form = form;
  string Width = width;
}

def Plain : AsmWriter;
def Other : AsmWriter {
  let AsmWriterClassName = "OtherPrinter";
  let Variant = 1;
  let PassSubtarget = true;
}
def Instructions : InstrInfo;
def Toy : Target {
  let InstructionSet = Instructions;
  let AssemblyWriters = [Plain, Other];
  let AllowRegisterRenaming = !eq(Space, "Toy");
}
