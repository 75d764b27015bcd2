// The operations that patterns are made of. Targetsmith knows each by its Opcode.

class SDNodeProperty;
foreach name = ["Associative", "Commutative", "HasChain", "InGlue", "MayLoad", "MayStore",
                "MemOperand", "OptInGlue", "OutGlue", "SideEffect", "Variadic"] in
  def SDNP#name : SDNodeProperty;

class SDPatternOperator { list<SDNodeProperty> Properties = []; }

//===--- Type profiles. They are accepted and not read: an operation's meaning types it. ----===//

class SDTypeConstraint<int opnum> { int OperandNum = opnum; }
class SDTCisFP<int OpNum> : SDTypeConstraint<OpNum>;
class SDTCisInt<int OpNum> : SDTypeConstraint<OpNum>;
class SDTCisPtrTy<int OpNum> : SDTypeConstraint<OpNum>;
class SDTCisVT<int OpNum, ValueType vt> : SDTypeConstraint<OpNum> { ValueType VT = vt; }
class SDTCisSameAs<int OpNum, int OtherOp> : SDTypeConstraint<OpNum> {
  int OtherOperandNum = OtherOp;
}

class SDTypeProfile<int numresults, int numoperands, list<SDTypeConstraint> constraints> {
  int NumOperands = numoperands;
  int NumResults = numresults;
  list<SDTypeConstraint> Constraints = constraints;
}
class SDCallSeqStart<list<SDTypeConstraint> constraints> : SDTypeProfile<0, 2, constraints>;
class SDCallSeqEnd<list<SDTypeConstraint> constraints> : SDTypeProfile<0, 2, constraints>;

def SDTNone : SDTypeProfile<0, 0, []>;
foreach name = ["Br", "Brind"] in def SDT#name : SDTypeProfile<0, 1, []>;
foreach name = ["Brcond", "Store"] in def SDT#name : SDTypeProfile<0, 2, []>;
foreach name = ["IntLeaf", "PtrLeaf", "Other"] in def SDT#name : SDTypeProfile<1, 0, []>;
foreach name = ["UnaryOp", "IntUnaryOp", "FPUnaryOp", "Load"] in
  def SDT#name : SDTypeProfile<1, 1, []>;
foreach name = ["IntBinOp", "IntShiftOp", "FPBinOp"] in def SDT#name : SDTypeProfile<1, 2, []>;
foreach name = ["IntShiftDOp", "FPTernaryOp", "SetCC", "Select"] in
  def SDT#name : SDTypeProfile<1, 3, []>;

//===--- Nodes ------------------------------------------------------------------------------===//

class SDNode<string opcode, SDTypeProfile typeprof, list<SDNodeProperty> props = [],
             string sdclass = "SDNode"> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = typeprof;
  string SDClass = sdclass;
  let Properties = props;
}

class StandardNode<string opcode> : SDNode<"ISD::" # opcode, ?>;

foreach name = [
  "add", "sub", "mul", "mulhs", "mulhu", "sdiv", "udiv", "srem", "urem", "and", "or", "xor",
  "shl", "srl", "sra", "rotl", "rotr", "fshl", "fshr", "addc", "adde", "subc", "sube",
  "smin", "smax", "umin", "umax", "saddsat", "uaddsat", "ssubsat", "usubsat", "abs",
  "bswap", "bitreverse", "ctlz", "cttz", "ctpop", "ctlz_zero_undef", "cttz_zero_undef",
  "fadd", "fsub", "fmul", "fdiv", "frem", "fma", "fneg", "fabs", "fcopysign", "fsqrt",
  "fminnum", "fmaxnum", "sint_to_fp", "uint_to_fp", "fp_to_sint", "fp_to_uint",
  "ftrunc", "ffloor", "fceil", "fround", "froundeven", "frint", "fnearbyint",
  "lround", "llround", "lrint", "llrint",
  "setcc", "select", "br", "brcond", "brind", "trap", "debugtrap", "atomic_fence", "undef"
] in def "" # name : StandardNode<!toupper(name)>;

def sext       : StandardNode<"SIGN_EXTEND">;
def zext       : StandardNode<"ZERO_EXTEND">;
def anyext     : StandardNode<"ANY_EXTEND">;
def trunc      : StandardNode<"TRUNCATE">;
def sext_inreg : StandardNode<"SIGN_EXTEND_INREG">;
def bitconvert : StandardNode<"BITCAST">;
def fpextend   : StandardNode<"FP_EXTEND">;
def fpround    : StandardNode<"FP_ROUND">;
def selectcc   : StandardNode<"SELECT_CC">;
def brcc       : StandardNode<"BR_CC">;
def ld         : StandardNode<"LOAD">;
def st         : StandardNode<"STORE">;
def ist        : StandardNode<"STORE">;
def bb         : StandardNode<"BasicBlock">;
def cond       : StandardNode<"CONDCODE">;
def fpimm      : StandardNode<"ConstantFP">;

// Each of these leaves has a twin whose name starts with t. To Targetsmith the two are the same.
foreach leaf = [["imm", "Constant"], ["frameindex", "FrameIndex"], ["jumptable", "JumpTable"],
                ["globaladdr", "GlobalAddress"], ["globaltlsaddr", "GlobalTLSAddress"],
                ["externalsym", "ExternalSymbol"], ["blockaddress", "BlockAddress"],
                ["constpool", "ConstantPool"]] in {
  def "" # leaf[0] : StandardNode<leaf[1]>;
  def "t" # leaf[0] : StandardNode<"Target" # leaf[1]>;
}
def mcsym : StandardNode<"MCSymbol">;

class CondCode;
foreach name = ["EQ", "NE", "LT", "LE", "GT", "GE", "ULT", "ULE", "UGT", "UGE",
                "OEQ", "ONE", "OLT", "OLE", "OGT", "OGE", "UEQ", "UNE", "O", "UO"] in
  def SET#name : CondCode;
