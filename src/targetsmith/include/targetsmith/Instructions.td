// More to say about operands, instructions and patterns.

//===--- Operands ---------------------------------------------------------------------------===//

// A mixin for an Operand. Its field holds (value - Bias) >> Shift. Without it, an operand is signed
// if it is relative or its ImmLeaf accepts a negative value.
class ImmediateFormat<bit signed, int shift = 0> {
  bit IsSigned = signed;
  int Shift = shift;
  int Bias = 0;
  // An address that does not fit loses its upper bits, and that is no error.
  bit Wraps = false;
}

// A mixin for an Operand that counts from the instruction's address plus an offset.
class PCRelative<int offset = 0> {
  int PCOffset = offset;
}

// Operands that patterns can match, with room for so many bits.
class SignedImmediate<ValueType type, int width>
    : Operand<type>, ImmLeaf<type, "return isInt<" # width # ">(Imm);">;
class UnsignedImmediate<ValueType type, int width>
    : Operand<type>, ImmLeaf<type, "return isUInt<" # width # ">(Imm);">;

// A branch's destination, whose field leaves out so many low bits.
class BranchTarget<int shift = 0, int offset = 0>
    : Operand<OtherVT>, ImmediateFormat<true, shift>, PCRelative<offset> {
  let OperandType = "OPERAND_PCREL";
}

// A mixin for a compound Operand that is encoded as one field: the width of each part, from the
// field's highest bits down.
class PackedParts<list<int> widths> {
  list<int> PartWidths = widths;
}

// A transform of a constant, given as an expression in Imm.
class Computed<code value>
    : SDNodeXForm<imm, "int64_t Imm = N->getSExtValue(); return CurDAG->getSignedTargetConstant(" #
                       value # ", SDLoc(N), N->getValueType(0));">;

// A transform that also applies to an address, which the linker then completes. Assembly writes it
// as `syntax`, with $ for the argument.
class AddressPart<string syntax, code value> : Computed<value> {
  string Syntax = syntax;
}

//===--- Instructions -----------------------------------------------------------------------===//

// A mixin for a pseudo instruction that stands for several. PseudoInstExpansion takes just one.
class Expansion<list<dag> instructions> {
  list<dag> ResultInsts = instructions;
  bit isPseudo = true;
}

// An instruction takes one cycle, unless this mixin or that record says otherwise.
class Cycles<int count> {
  int CycleCount = count;
}
class InstructionCycles<list<Instruction> instructions, int count> : Requires<[]> {
  list<Instruction> Instrs = instructions;
  int CycleCount = count;
}

// Takes instructions out of an included description, with the patterns and aliases that use them.
class Disable<list<Instruction> instructions> : Requires<[]> {
  list<Instruction> Instrs = instructions;
}

// For a CPU without interlocks: at least so many instructions must run between one of First and a
// later one of Second, or any later one if that list is empty.
class Gap<list<Instruction> first, int count> : Requires<[]> {
  list<Instruction> First = first;
  list<Instruction> Second = [];
  int Count = count;
}
// Only where the later one reads a register that the first one writes.
class ResultGap<list<Instruction> first, int count> : Gap<first, count>;

// The instruction that pads code, and fills idle delay slots and gaps.
class Nop<dag instruction> : Requires<[]> {
  dag Instr = instruction;
}

// A C function whose calls become this instruction. Its arguments are the inputs, and its result is
// the output. It is never reordered, merged or dropped.
class Builtin<string name, Instruction instruction> {
  string Name = name;
  Instruction Instr = instruction;
}

//===--- Patterns ---------------------------------------------------------------------------===//

def SDTCallee : SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>;

def call : SDNode<"TargetsmithISD::CALL", SDTCallee,
                  [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;
def tail_call : SDNode<"TargetsmithISD::TAIL_CALL", SDTCallee,
                       [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;
def return : SDNode<"TargetsmithISD::RETURN", SDTNone,
                    [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;

// Other ways to a symbol than tglobaladdr and tglobaltlsaddr. docs/code-models.md says when each
// is used.
class SymbolNode<string name> : SDNode<"TargetsmithISD::" # name, SDTPtrLeaf>;
def relative_address : SymbolNode<"RELATIVE_ADDRESS">;
def got_address : SymbolNode<"GOT_ADDRESS">;
def got_tls_address : SymbolNode<"GOT_TLS_ADDRESS">;
def tls_index : SymbolNode<"TLS_INDEX">;

// Shifts to the right by one, whose lost bit becomes the carry. They bring in a zero, the sign, or
// the carry of the shift before.
def srlc : SDNode<"TargetsmithISD::SRLC", SDTIntUnaryOp, [SDNPOutGlue]>;
def srac : SDNode<"TargetsmithISD::SRAC", SDTIntUnaryOp, [SDNPOutGlue]>;
def srle : SDNode<"TargetsmithISD::SRLE", SDTIntUnaryOp, [SDNPInGlue, SDNPOutGlue]>;

// Accesses of a whole register at any address. Without patterns for both, memory that may not be
// aligned is read and written in smaller pieces.
def unaligned_load : SDNode<"TargetsmithISD::UNALIGNED_LOAD", SDTLoad, [SDNPHasChain, SDNPMayLoad]>;
def unaligned_store : SDNode<"TargetsmithISD::UNALIGNED_STORE", SDTStore,
                             [SDNPHasChain, SDNPMayStore]>;

// An integer in which one bit tells a float's class. From bit 0 up: negative infinity, normal,
// subnormal and zero; positive zero, subnormal, normal and infinity; signalling and quiet NaN.
def fclass : SDNode<"TargetsmithISD::FCLASS", SDTUnaryOp>;

// The rounding mode as FLT_ROUNDS has it, and the count of cycles. A counter of two registers has
// an upper half.
def read_state : SDNode<"TargetsmithISD::READ_STATE", SDTIntUnaryOp,
                        [SDNPHasChain, SDNPSideEffect]>;
def read_rounding : PatFrag<(ops), (read_state 0)>;
def read_cycles : PatFrag<(ops), (read_state 1)>;
def read_cycles_high : PatFrag<(ops), (read_state 2)>;

// An atomic operation, such as atomic_swap_i32, where it has just this ordering: "monotonic",
// "acquire", "release", "acq_rel" or "seq_cst". It serves too for weaker ones with no pattern.
class WithOrdering<PatFrag operation, string ordering>
    : PatFrag<operation.Operands, !setdagop(operation.Operands, operation)> {
  string Ordering = ordering;
}

// A pattern whose result is several instructions, in order. LLVM's Pattern can say the same, but
// llvm-tblgen then refuses to write its instruction tables.
class PatSequence<dag match, list<dag> results> : Requires<[]> {
  dag PatternToMatch = match;
  list<dag> ResultInstrs = results;
  int AddedComplexity = 0;
}

// A target's own SDNode means the same as one that the code generator builds.
class NodeMeaning<SDNode node, SDNode meaning> {
  SDNode Node = node;
  SDNode Meaning = meaning;
}

// One way in which a ComplexPattern matches, and the operands that it then gives, as (ops ...).
class AddressMode<ComplexPattern pattern, dag match, dag operands> : Requires<[]> {
  ComplexPattern Complex = pattern;
  dag Match = match;
  dag Operands = operands;
}
