"""The target-independent operations that patterns match and the code generator builds.

They carry the names of LLVM's pattern nodes. Some have a *detail*, an integer that is part of what
they do: a condition, or a width in bits. Several of LLVM's spellings share one form here:

    (brcond (setcc a, b, cc), bb)    BRCC.cc a, b          (brcond x, bb)    BRCC.ne x, 0
    (select (setcc a, b, cc), t, f)  SELECTCC.cc a, b, t, f  (select x, t, f) SELECTCC.ne x, 0, t, f
    (sextloadi8 p)                   SEXTLOAD.8 p          (store v, p)      STORE.width v, p

A branch's destination is not among its children. An operation done at a narrow width whose result
is then sign-extended, `(sext (i32 (add (trunc a), (trunc b))))`, is `NARROW + ADD` on the wide `a`
and `b`, with the narrow width as its detail. So is a conversion between a float and the low bits of
an integer.
"""

from typing import Final

# Leaves
VALUE: Final = 0  # in a pattern: whatever is in a register
CONSTANT: Final = 1
SYMBOL: Final = 2  # any address that the linker knows: data, code, a label or a jump table
THREAD_SYMBOL: Final = 3  # the address of a thread-local of the executable
GOT_SYMBOL: Final = 4  # an address that is read from the global offset table
GOT_THREAD_SYMBOL: Final = 5  # the address of a thread-local whose offset is read from there
THREAD_INDEX: Final = 6  # the address of the entry there that __tls_get_addr takes
FRAME: Final = 7  # the address of a stack slot
REGISTER: Final = 8  # the content of one particular register
UNDEF: Final = 9

RELATIVE: Final = 1
"""In a pattern, the detail of a SYMBOL that is reached from the pc."""

# Two integers of the result's type. A shift's amount has that type too.
ADD: Final = 10
SUB: Final = 11
MUL: Final = 12
AND: Final = 13
OR: Final = 14
XOR: Final = 15
SHL: Final = 16
SRL: Final = 17
SRA: Final = 18
ROTL: Final = 19
ROTR: Final = 20
SDIV: Final = 21
UDIV: Final = 22
SREM: Final = 23
UREM: Final = 24
MULHS: Final = 25
MULHU: Final = 26
SMIN: Final = 27
SMAX: Final = 28
UMIN: Final = 29
UMAX: Final = 30
SADDSAT: Final = 31
UADDSAT: Final = 32
SSUBSAT: Final = 33
USUBSAT: Final = 34

# The links of a chain. Each gives a carry, and those that end in E take that of the one before.
ADDC: Final = 35
ADDE: Final = 36
SUBC: Final = 37
SUBE: Final = 38
SRLC: Final = 39  # one operand, which is shifted by one
SRAC: Final = 40
SRLE: Final = 41

# Other integer operations
FSHL: Final = 42
FSHR: Final = 43
ABS: Final = 44
BSWAP: Final = 45
BITREVERSE: Final = 46
CTLZ: Final = 47
CTTZ: Final = 48
CTPOP: Final = 49
SEXT_INREG: Final = 50  # detail: the width that is extended

# Conversions
SEXT: Final = 51
ZEXT: Final = 52
ANYEXT: Final = 53
TRUNC: Final = 54
BITCONVERT: Final = 55
FPEXTEND: Final = 56
FPROUND: Final = 57
SINT_TO_FP: Final = 58
UINT_TO_FP: Final = 59
FP_TO_SINT: Final = 60  # detail: a rounding
FP_TO_UINT: Final = 61

# Floating point
FADD: Final = 62
FSUB: Final = 63
FMUL: Final = 64
FDIV: Final = 65
FREM: Final = 66
FNEG: Final = 67
FABS: Final = 68
FCOPYSIGN: Final = 69
FSQRT: Final = 70
FMA: Final = 71
FMINNUM: Final = 72
FMAXNUM: Final = 73
FINTEGRAL: Final = 74  # to a whole number of the same type; detail: a rounding
FCLASS: Final = 75  # an integer with one bit set: -inf, ..., -0, +0, ..., +inf, signalling, quiet

# Comparisons. Detail: a condition. SETCC gives 0 or 1.
SETCC: Final = 76
SELECTCC: Final = 77

# Memory. Detail: the width in memory. A narrow LOAD leaves the upper bits undefined.
LOAD: Final = 80
SEXTLOAD: Final = 81
ZEXTLOAD: Final = 82
STORE: Final = 83
UNALIGNED_LOAD: Final = 84  # of a whole register, at any address; no detail
UNALIGNED_STORE: Final = 85

# Control
CALL: Final = 86
TRAP: Final = 87
FENCE: Final = 88  # its argument is an ordering
ATOMIC: Final = 89  # address, operands; the old value, sign-extended. See `atomic_detail`.
BR: Final = 90
BRCC: Final = 91
BRIND: Final = 92
RETURN: Final = 93
TAIL_CALL: Final = 94

READ_STATE: Final = 95  # its argument says what it reads: one of the following
ROUNDING_MODE: Final = 0  # as FLT_ROUNDS has it
CYCLE_COUNT: Final = 1
CYCLE_COUNT_HIGH: Final = 2  # the upper half, where the counter is wider than a register

# The numbers from 100 up to NARROW are left to the code generator.
NARROW: Final = 128

NAMES: Final = {
    VALUE: "value", CONSTANT: "imm", SYMBOL: "globaladdr", THREAD_SYMBOL: "globaltlsaddr",
    GOT_SYMBOL: "got_address", GOT_THREAD_SYMBOL: "got_tls_address", THREAD_INDEX: "tls_index",
    FRAME: "frameindex", REGISTER: "register", UNDEF: "undef",
    ADD: "add", SUB: "sub", MUL: "mul", AND: "and", OR: "or", XOR: "xor",
    SHL: "shl", SRL: "srl", SRA: "sra", ROTL: "rotl", ROTR: "rotr",
    SDIV: "sdiv", UDIV: "udiv", SREM: "srem", UREM: "urem", MULHS: "mulhs", MULHU: "mulhu",
    SMIN: "smin", SMAX: "smax", UMIN: "umin", UMAX: "umax",
    SADDSAT: "saddsat", UADDSAT: "uaddsat", SSUBSAT: "ssubsat", USUBSAT: "usubsat",
    ADDC: "addc", ADDE: "adde", SUBC: "subc", SUBE: "sube",
    SRLC: "srlc", SRAC: "srac", SRLE: "srle",
    FSHL: "fshl", FSHR: "fshr", ABS: "abs", BSWAP: "bswap", BITREVERSE: "bitreverse",
    CTLZ: "ctlz", CTTZ: "cttz", CTPOP: "ctpop", SEXT_INREG: "sext_inreg",
    SEXT: "sext", ZEXT: "zext", ANYEXT: "anyext", TRUNC: "trunc", BITCONVERT: "bitconvert",
    FPEXTEND: "fpextend", FPROUND: "fpround", SINT_TO_FP: "sint_to_fp", UINT_TO_FP: "uint_to_fp",
    FP_TO_SINT: "fp_to_sint", FP_TO_UINT: "fp_to_uint",
    FADD: "fadd", FSUB: "fsub", FMUL: "fmul", FDIV: "fdiv", FREM: "frem", FNEG: "fneg",
    FABS: "fabs", FCOPYSIGN: "fcopysign", FSQRT: "fsqrt", FMA: "fma",
    FMINNUM: "fminnum", FMAXNUM: "fmaxnum", FINTEGRAL: "fintegral", FCLASS: "fclass",
    SETCC: "setcc", SELECTCC: "selectcc",
    LOAD: "load", SEXTLOAD: "sextload", ZEXTLOAD: "zextload", STORE: "store",
    UNALIGNED_LOAD: "unaligned_load", UNALIGNED_STORE: "unaligned_store",
    CALL: "call", TRAP: "trap", FENCE: "atomic_fence", ATOMIC: "atomic",
    BR: "br", BRCC: "brcc", BRIND: "brind", RETURN: "return", TAIL_CALL: "tail_call",
    READ_STATE: "read_state",
}  # fmt: skip

COMMUTATIVE: Final = frozenset(
    (ADD, MUL, AND, OR, XOR, MULHS, MULHU, SMIN, SMAX, UMIN, UMAX, SADDSAT, UADDSAT, ADDC, ADDE)
) | frozenset((FADD, FMUL, FMINNUM, FMAXNUM, NARROW + ADD, NARROW + MUL))

ROUNDINGS: Final = ("trunc", "floor", "ceil", "round", "roundeven", "rint", "nearbyint")
"""A rounding is an index into this: it rounds as that function of C does."""

# The orderings of atomic operations and fences, with LLVM's numbers
ANY_ORDERING: Final = 0  # in a pattern
MONOTONIC: Final = 2
ACQUIRE: Final = 4
RELEASE: Final = 5
ACQUIRE_RELEASE: Final = 6
SEQUENTIAL: Final = 7

ATOMIC_KINDS: Final = (
    "swap", "load_add", "load_sub", "load_and", "load_nand", "load_or", "load_xor",
    "load_max", "load_min", "load_umax", "load_umin", "cmp_swap",
)  # fmt: skip
"""The kind of an ATOMIC is an index into this. Each is the name of a node, after `atomic_`."""
COMPARE_AND_SWAP: Final = len(ATOMIC_KINDS) - 1


def atomic_detail(kind: int, bits: int, ordering: int) -> int:
    return (bits // 8 << 3 | ordering) << 4 | kind


def atomic_bits(detail: int) -> int:
    return (detail >> 7) * 8


# A condition is the set of outcomes for which it holds, and the kind of comparison.
EQUAL: Final = 1
GREATER: Final = 2
LESS: Final = 4
UNORDERED: Final = 8
UNSIGNED: Final = 16
FLOAT: Final = 32

EQ: Final = 1
GT: Final = 2
GE: Final = 3
LT: Final = 4
LE: Final = 5
NE: Final = 6
UGT: Final = 18
UGE: Final = 19
ULT: Final = 20
ULE: Final = 21
ORDERED: Final = FLOAT | EQUAL | GREATER | LESS

_OUTCOME_NAMES: Final = ("false", "eq", "gt", "ge", "lt", "le", "ne", "true")


def condition_name(condition: int) -> str:
    name = _OUTCOME_NAMES[condition & 7]
    if condition & FLOAT:
        return ("u" if condition & UNORDERED else "o") + name
    return "u" + name if condition & UNSIGNED else name


def inverted(condition: int) -> int:
    """The condition that holds exactly when this one does not."""
    return condition ^ (15 if condition & FLOAT else 7)


def swapped(condition: int) -> int:
    """The same condition, for the operands in the other order."""
    return condition & ~6 | (condition & GREATER) << 1 | (condition & LESS) >> 1
