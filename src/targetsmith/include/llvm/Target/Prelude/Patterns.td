// Patterns, and the fragments that they share.

def set;
def implicit;
def node;
def srcvalue;

// A pattern that holds this never matches.
def null_frag : SDPatternOperator;

// The instructions are emitted in order, and the last one's outputs are the result.
class Pattern<dag patternToMatch, list<dag> resultInstrs> {
  dag PatternToMatch = patternToMatch;
  list<dag> ResultInstrs = resultInstrs;
  int AddedComplexity = 0;
  list<Predicate> Predicates = [];
  bit GISelShouldIgnore = false;
}
class Pat<dag pattern, dag result> : Pattern<pattern, [result]>;

// A match that gives several operands. AddressMode records say how.
class ComplexPattern<ValueType ty, int numops, string fn, list<SDNode> roots = [],
                     list<SDNodeProperty> props = [], int complexity = -1> {
  ValueType Ty = ty;
  int NumOperands = numops;
  int Complexity = complexity;
  string SelectFunc = fn;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = props;
  bit WantsParent = false;
  bit WantsRoot = false;
}

// A C++ function of the constant N.
class SDNodeXForm<SDNode opc, code xformFunction> {
  code XFormFunction = xformFunction;
  SDNode Opcode = opc;
}
def NOOP_SDNodeXForm : SDNodeXForm<imm, "">;

//===--- Fragments --------------------------------------------------------------------------===//

// Stands for any of `frags`, with its operands put in for the names in `ops`.
class PatFrags<dag ops, list<dag> frags, code pred = "", SDNodeXForm xform = NOOP_SDNodeXForm>
    : SDPatternOperator {
  dag Operands = ops;
  list<dag> Fragments = frags;
  code PredicateCode = pred;
  code ImmediateCode = "";
  SDNodeXForm OperandTransform = xform;
  bit HasOneUse = ?;

  // Which loads and stores it matches.
  bit IsLoad = ?;
  bit IsStore = ?;
  bit IsUnindexed = ?;
  bit IsNonExtLoad = ?;
  bit IsAnyExtLoad = ?;
  bit IsSignExtLoad = ?;
  bit IsZeroExtLoad = ?;
  bit IsTruncStore = ?;
  ValueType MemoryVT = ?;

  code GISelPredicateCode = "";
}

class PatFrag<dag ops, dag frag, code pred = "", SDNodeXForm xform = NOOP_SDNodeXForm>
    : PatFrags<ops, [frag], pred, xform>;
class PatLeaf<dag frag, code pred = "", SDNodeXForm xform = NOOP_SDNodeXForm>
    : PatFrag<(ops), frag, pred, xform>;

// A fragment of a pattern's result.
class OutPatFrag<dag ops, dag frag> : PatFrag<ops, frag>;

// A constant, named Imm in the test, and sign-extended there to 64 bits.
class ImmLeaf<ValueType vt, code pred, SDNodeXForm xform = NOOP_SDNodeXForm, SDNode ImmNode = imm>
    : PatFrag<(ops), (vt ImmNode), "", xform> {
  let ImmediateCode = pred;
}
class TImmLeaf<ValueType vt, code pred, SDNodeXForm xform = NOOP_SDNodeXForm,
               SDNode ImmNode = timm> : ImmLeaf<vt, pred, xform, ImmNode>;
class IntImmLeaf<ValueType vt, code pred, SDNodeXForm xform = NOOP_SDNodeXForm>
    : ImmLeaf<vt, pred, xform>;

def not : PatFrag<(ops node:$value), (xor node:$value, -1)>;
def ineg : PatFrag<(ops node:$value), (sub 0, node:$value)>;
def zanyext : PatFrags<(ops node:$value), [(zext node:$value), (anyext node:$value)]>;

foreach name = ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge",
                "oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une", "o", "uo"] in
  def "set" # name : PatFrag<(ops node:$a, node:$b),
                             (setcc node:$a, node:$b, !cast<CondCode>("SET" # !toupper(name)))>;

//===--- Loads and stores -------------------------------------------------------------------===//

class LoadFragment<SDPatternOperator of> : PatFrag<(ops node:$address), (of node:$address)>;
class StoreFragment<SDPatternOperator of>
    : PatFrag<(ops node:$value, node:$address), (of node:$value, node:$address)>;
// Its result is the base plus the offset.
class IndexedStoreFragment<SDPatternOperator of>
    : PatFrag<(ops node:$value, node:$base, node:$offset),
              (of node:$value, node:$base, node:$offset)>;

def unindexedload : LoadFragment<ld>;
def load     : LoadFragment<ld> { let IsNonExtLoad = true; }
def extload  : LoadFragment<ld> { let IsAnyExtLoad = true; }
def sextload : LoadFragment<ld> { let IsSignExtLoad = true; }
def zextload : LoadFragment<ld> { let IsZeroExtLoad = true; }

def unindexedstore : StoreFragment<st>;
foreach narrow = [false, true] in let IsTruncStore = narrow in {
  def !if(narrow, "truncstore", "store") : StoreFragment<st>;
  def !if(narrow, "pre_truncst", "pre_store") : IndexedStoreFragment<ist>;
  def !if(narrow, "post_truncst", "post_store") : IndexedStoreFragment<ist>;
}

foreach type = [i1, i8, i16, i32] in let MemoryVT = type in {
  def "extload" # type : LoadFragment<extload>;
  def "sextload" # type : LoadFragment<sextload>;
  def "zextload" # type : LoadFragment<zextload>;
  def "truncstore" # type : StoreFragment<truncstore>;
  def "pre_truncst" # type : IndexedStoreFragment<pre_truncst>;
  def "post_truncst" # type : IndexedStoreFragment<post_truncst>;
}

//===--- Atomic operations, each of which gives the old value -------------------------------===//

foreach name = ["swap", "load_add", "load_sub", "load_and", "load_nand", "load_or", "load_xor",
                "load_max", "load_min", "load_umax", "load_umin", "cmp_swap"] in {
  def "atomic_" # name : StandardNode<"ATOMIC_" # !toupper(name)>;
  defvar operation = !cast<SDNode>("atomic_" # name);
  defvar operands = !if(!eq(name, "cmp_swap"), (ops node:$address, node:$expected, node:$value),
                                               (ops node:$address, node:$value));
  foreach type = [i8, i16, i32, i64] in let MemoryVT = type in
    def "atomic_" # name # "_" # type : PatFrag<operands, !setdagop(operands, operation)>;
}
