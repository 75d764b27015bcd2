// Operands, instructions and their other spellings.

def ops;
def outs;
def ins;
def variable_ops;

class AsmOperandClass {
  string Name = ?;
  list<AsmOperandClass> SuperClasses = [];
  bit IsOptional = false;
  string DefaultMethod = ?;
  string ParserMethod = ?;
  string PredicateMethod = ?;
  string RenderMethod = ?;
  string DiagnosticString = "";
  string DiagnosticType = "";
}
def ImmAsmOperand : AsmOperandClass { let Name = "Imm"; }

// An immediate, or with MIOperandInfo a compound of several operands.
class Operand<ValueType ty> : DAGOperand {
  ValueType Type = ty;
  dag MIOperandInfo = (ops);
  string OperandType = "OPERAND_UNKNOWN";

  string EncoderMethod = "";
  string PrintMethod = "printOperand";
  AsmOperandClass ParserMatchClass = ImmAsmOperand;
  code MCOperandPredicate;
  bit hasCompleteDecoder = true;
}

let OperandType = "OPERAND_IMMEDIATE" in
  foreach type = [i1, i8, i16, i32, i64, f32, f64] in def "" # type # "imm" : Operand<type>;

class RegisterOperand<RegisterClass regclass, string pm = "printOperand"> : DAGOperand {
  RegisterClass RegClass = regclass;
  string OperandType = "OPERAND_REGISTER";

  string EncoderMethod = "";
  string PrintMethod = pm;
  AsmOperandClass ParserMatchClass;
}

// An operand that patterns may leave out.
class OperandWithDefaultOps<ValueType ty, dag defaultops> : Operand<ty> {
  dag DefaultOps = defaultops;
}

class PredicateOp;
class PredicateOperand<ValueType ty, dag OpTypes, dag AlwaysVal>
    : OperandWithDefaultOps<ty, AlwaysVal>, PredicateOp {
  let MIOperandInfo = OpTypes;
}

// The encoding is a field named Inst, which a description adds: bits<16> Inst.
class Instruction {
  dag OutOperandList;
  dag InOperandList;
  list<Register> Defs = [];
  list<Register> Uses = [];
  // Ties such as "$a = $b", and "@earlyclobber $a", with commas between.
  string Constraints = "";
  string AsmString = "";
  list<dag> Pattern;
  int AddedComplexity = 0;
  list<Predicate> Predicates = [];
  int Size = 0;
  bit hasDelaySlot = false;
  bit hasSideEffects = ?;
  bit isAsmParserOnly = false;
  bit isCodeGenOnly = false;
  bit isMoveReg = false;
  bit isPseudo = false;

  // Targetsmith derives these from patterns and semantics, or has no use for them.
  bit mayLoad = ?;
  bit mayStore = ?;
  bit canFoldAsLoad = false;
  bit hasCompleteDecoder = true;
  bit hasCtrlDep = false;
  bit hasExtraDefRegAllocReq = false;
  bit hasExtraSrcRegAllocReq = false;
  bit hasNoSchedulingInfo = false;
  bit hasPostISelHook = false;
  bit isAdd = false;
  bit isAsCheapAsAMove = false;
  bit isBarrier = false;
  bit isBitcast = false;
  bit isBranch = false;
  bit isCall = false;
  bit isCommutable = false;
  bit isCompare = false;
  bit isConvergent = false;
  bit isConvertibleToThreeAddress = false;
  bit isIndirectBranch = false;
  bit isMeta = false;
  bit isMoveImm = false;
  bit isNotDuplicable = false;
  bit isPredicable = false;
  bit isReMaterializable = false;
  bit isReturn = false;
  bit isSelect = false;
  bit isTerminator = false;
  bit isTrap = false;
  bit mayRaiseFPException = false;
  bit usesCustomInserter = false;
  bit UseNamedOperandTable = false;
  bits<64> TSFlags = 0;
  int CodeSize = 0;
  InstrItinClass Itinerary = NoItinerary;
  list<SchedReadWrite> SchedRW;
  string AsmMatchConverter = "";
  string AsmVariantName = "";
  string DecoderMethod = "";
  string DecoderNamespace = "";
  string DisableEncoding = "";
  string Namespace = "";
  string PostEncoderMethod = "";
  string TwoOperandAliasConstraint = "";
}

// A mixin for a pseudo instruction that stands for one other.
class PseudoInstExpansion<dag Result> {
  bit isPseudo = true;
  dag ResultInst = Result;
}

// What a pattern's result may name besides the CPU's own instructions.
class StandardPseudoInstruction : Instruction {
  let Namespace = "TargetOpcode";
  let isPseudo = true;
}
foreach name = ["COPY", "COPY_TO_REGCLASS", "EXTRACT_SUBREG", "IMPLICIT_DEF", "INSERT_SUBREG",
                "REG_SEQUENCE", "SUBREG_TO_REG"] in
  def "" # name : StandardPseudoInstruction;

// Another spelling of an instruction. Of those that fit, the one with the highest `Emit` is
// printed; 0 is never printed.
class InstAlias<string Asm, dag Result, int Emit = 1, string VariantName = ""> {
  string AsmString = Asm;
  dag ResultInst = Result;
  int EmitPriority = Emit;
  list<Predicate> Predicates = [];
  string AsmVariantName = VariantName;
}

class MnemonicAlias<string From, string To, string VariantName = ""> {
  string FromMnemonic = From;
  string ToMnemonic = To;
  list<Predicate> Predicates = [];
  string AsmVariantName = VariantName;
}

// A shorter instruction that does the same as another, given such operands.
class CompressPat<dag input, dag output, list<Predicate> predicates = []> {
  dag Input = input;
  dag Output = output;
  list<Predicate> Predicates = predicates;
  bit isCompressOnly = false;
}
