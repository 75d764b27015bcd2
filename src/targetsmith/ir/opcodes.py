"""The numbers in an instruction: opcodes, predicates, orderings and flags, with their spellings.

Beside an opcode stands what its instruction holds; `[...]` is the list of operands.
"""

from typing import Final


def _numbered(words: str, first: int = 0) -> dict[str, int]:
    return {word: number for number, word in enumerate(words.split(), first)}


def _bits(words: str) -> dict[str, int]:
    return {word: 1 << number for word, number in _numbered(words).items()}


# Integer, then floating-point arithmetic: [left, right].
ADD: Final = 0
SUB: Final = 1
MUL: Final = 2
UDIV: Final = 3
SDIV: Final = 4
UREM: Final = 5
SREM: Final = 6
SHL: Final = 7
LSHR: Final = 8
ASHR: Final = 9
AND: Final = 10
OR: Final = 11
XOR: Final = 12
FADD: Final = 13
FSUB: Final = 14
FMUL: Final = 15
FDIV: Final = 16
FREM: Final = 17
# Conversions: [value].
TRUNC: Final = 18
ZEXT: Final = 19
SEXT: Final = 20
FPTRUNC: Final = 21
FPEXT: Final = 22
FPTOUI: Final = 23
FPTOSI: Final = 24
UITOFP: Final = 25
SITOFP: Final = 26
PTRTOINT: Final = 27
PTRTOADDR: Final = 28
INTTOPTR: Final = 29
BITCAST: Final = 30
ADDRSPACECAST: Final = 31
# Other computations.
FNEG: Final = 32  # [value]
FREEZE: Final = 33  # [value]
ICMP: Final = 34  # [left, right], predicate
FCMP: Final = 35  # [left, right], predicate
SELECT: Final = 36  # [condition, if true, if false]
PHI: Final = 37  # operands[i] comes from blocks[i], with one entry for each edge
GETELEMENTPTR: Final = 38  # [base, index...], element_type
EXTRACTVALUE: Final = 39  # [aggregate], indices
INSERTVALUE: Final = 40  # [aggregate, value], indices
EXTRACTELEMENT: Final = 41  # [vector, index]
INSERTELEMENT: Final = 42  # [vector, value, index]
SHUFFLEVECTOR: Final = 43  # [first, second], indices (-1 for an undefined lane)
# Memory and calls.
ALLOCA: Final = 44  # [count], element_type, alignment
LOAD: Final = 45  # [address], alignment, ordering
STORE: Final = 46  # [value, address], alignment, ordering
FENCE: Final = 47  # ordering
CMPXCHG: Final = 48  # [address, expected, new], alignment, ordering; predicate is that of failure
ATOMICRMW: Final = 49  # [address, value], alignment, ordering; predicate is an RMW_ operation
VA_ARG: Final = 50  # [address of the list]
LANDINGPAD: Final = 51  # [clause...], where a clause of array type is a filter
CALL: Final = 52  # [argument..., callee], signature
# Terminators: every opcode from INVOKE on. `blocks` are the successors.
INVOKE: Final = 53  # as CALL; blocks: normal, unwind
CALLBR: Final = 54  # as CALL; blocks: fall-through, indirect...
RET: Final = 55  # [] or [value]
BR: Final = 56  # [] and one block, or [condition] and blocks: true, false; weights
SWITCH: Final = 57  # [value, case...]; blocks: default, then blocks[i] for operands[i]; weights
INDIRECTBR: Final = 58  # [address]
RESUME: Final = 59  # [exception]
UNREACHABLE: Final = 60

OPCODES: Final = _numbered(
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem trunc "
    "zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast "
    "addrspacecast fneg freeze icmp fcmp select phi getelementptr extractvalue insertvalue "
    "extractelement insertelement shufflevector alloca load store fence cmpxchg atomicrmw "
    "va_arg landingpad call invoke callbr ret br switch indirectbr resume unreachable"
)

OPCODE_NAMES: Final = list(OPCODES)

# The bits of a float predicate accept: 1 equal, 2 greater, 4 less, 8 unordered.
FLOAT_PREDICATES: Final = _numbered(
    "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"
)

ICMP_EQ: Final = 32
INTEGER_PREDICATES: Final = _numbered("eq ne ugt uge ult ule sgt sge slt sle", ICMP_EQ)

RMW_XCHG: Final = 0
RMW_FADD: Final = 11
RMW_FMINIMUM: Final = 16

RMW_OPERATIONS: Final = _numbered(
    "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum "
    "uinc_wrap udec_wrap usub_cond usub_sat"
)

NOT_ATOMIC: Final = 0
UNORDERED: Final = 1
MONOTONIC: Final = 2
ACQUIRE: Final = 3
RELEASE: Final = 4
ACQ_REL: Final = 5
SEQ_CST: Final = 6

ORDERINGS: Final = _numbered("unordered monotonic acquire release acq_rel seq_cst", 1)

# The bits of `Instruction.flags`.
NUW: Final = 1 << 0
NSW: Final = 1 << 1
EXACT: Final = 1 << 2
DISJOINT: Final = 1 << 3
NNEG: Final = 1 << 4
SAMESIGN: Final = 1 << 5
INBOUNDS: Final = 1 << 6
NUSW: Final = 1 << 7
WEAK: Final = 1 << 8
VOLATILE: Final = 1 << 9
NNAN: Final = 1 << 10
NINF: Final = 1 << 11
NSZ: Final = 1 << 12
ARCP: Final = 1 << 13
CONTRACT: Final = 1 << 14
AFN: Final = 1 << 15
REASSOC: Final = 1 << 16
TAIL: Final = 1 << 17
MUSTTAIL: Final = 1 << 18
NOTAIL: Final = 1 << 19
CLEANUP: Final = 1 << 20
SINGLE_THREAD: Final = 1 << 21  # syncscope("singlethread")

FLAGS: Final = _bits(
    "nuw nsw exact disjoint nneg samesign inbounds nusw weak volatile nnan ninf nsz arcp "
    "contract afn reassoc tail musttail notail cleanup singlethread"
)

FAST_MATH: Final = NNAN | NINF | NSZ | ARCP | CONTRACT | AFN | REASSOC

# The bits of `Attributes.flags`. Those from BYVAL to ELEMENTTYPE come with a type.
SIGNEXT: Final = 1 << 0
ZEROEXT: Final = 1 << 1
INREG: Final = 1 << 2
BYVAL: Final = 1 << 3
SRET: Final = 1 << 4
BYREF: Final = 1 << 5
INALLOCA: Final = 1 << 6
PREALLOCATED: Final = 1 << 7
ELEMENTTYPE: Final = 1 << 8
NEST: Final = 1 << 9

ATTRIBUTE_FLAGS: Final = _bits(
    "signext zeroext inreg byval sret byref inalloca preallocated elementtype nest returned "
    "noalias nonnull noundef immarg"
)

TYPED_ATTRIBUTES: Final = BYVAL | SRET | BYREF | INALLOCA | PREALLOCATED | ELEMENTTYPE
