"""What LLVM's pattern nodes, condition codes and memory fragments mean, in `operations`."""

from typing import Final, NamedTuple

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.trees import Tree
from targetsmith.target.types import VOID, bit_width

# Nodes that have no operation of their own
SELECT: Final = -2
BRCOND: Final = -3
LABEL: Final = -4
RELATIVE_SYMBOL: Final = -20

DETAIL: Final = 1 << 8
"""Where a node's name says its detail too, its meaning is the operation plus so many of this."""

_SAME_NAMES: Final = (
    "add sub mul and or xor shl srl sra rotl rotr sdiv udiv srem urem mulhs mulhu smin smax umin "
    "umax saddsat uaddsat ssubsat usubsat addc adde subc sube fshl fshr abs bswap bitreverse ctlz "
    "cttz ctpop sint_to_fp uint_to_fp fp_to_sint fp_to_uint fadd fsub fmul fdiv frem fneg fabs "
    "fcopysign fsqrt fma fminnum fmaxnum setcc load store trap atomic_fence br brind undef"
)
_LEAVES: Final = {
    "Constant": op.CONSTANT, "FrameIndex": op.FRAME, "GlobalTLSAddress": op.THREAD_SYMBOL,
    "GlobalAddress": op.SYMBOL, "ExternalSymbol": op.SYMBOL, "BlockAddress": op.SYMBOL,
    "JumpTable": op.SYMBOL, "ConstantPool": op.SYMBOL, "MCSymbol": op.SYMBOL,
}  # fmt: skip
_OPCODES: Final = {
    **{f"ISD::{name.upper()}": n for n, name in op.NAMES.items() if name in _SAME_NAMES.split()},
    **{f"ISD::{twin}{name}": n for name, n in _LEAVES.items() for twin in ("", "Target")},
    "ISD::SIGN_EXTEND": op.SEXT, "ISD::ZERO_EXTEND": op.ZEXT, "ISD::ANY_EXTEND": op.ANYEXT,
    "ISD::TRUNCATE": op.TRUNC, "ISD::SIGN_EXTEND_INREG": op.SEXT_INREG,
    "ISD::BITCAST": op.BITCONVERT, "ISD::FP_EXTEND": op.FPEXTEND, "ISD::FP_ROUND": op.FPROUND,
    "ISD::CTLZ_ZERO_UNDEF": op.CTLZ, "ISD::CTTZ_ZERO_UNDEF": op.CTTZ, "ISD::DEBUGTRAP": op.TRAP,
    "ISD::SELECT": SELECT, "ISD::SELECT_CC": op.SELECTCC, "ISD::BRCOND": BRCOND,
    "ISD::BR_CC": op.BRCC, "ISD::BasicBlock": LABEL, "TargetsmithISD::CALL": op.CALL,
    "TargetsmithISD::TAIL_CALL": op.TAIL_CALL, "TargetsmithISD::RETURN": op.RETURN,
    "TargetsmithISD::RELATIVE_ADDRESS": RELATIVE_SYMBOL,
    "TargetsmithISD::GOT_ADDRESS": op.GOT_SYMBOL, "TargetsmithISD::TLS_INDEX": op.THREAD_INDEX,
    "TargetsmithISD::GOT_TLS_ADDRESS": op.GOT_THREAD_SYMBOL,
    "TargetsmithISD::FCLASS": op.FCLASS, "TargetsmithISD::READ_STATE": op.READ_STATE,
    **{f"ISD::F{name.upper()}": op.FINTEGRAL + DETAIL * n for n, name in enumerate(op.ROUNDINGS)},
    **{
        f"ISD::{(size + name).upper()}": op.FP_TO_SINT + DETAIL * op.ROUNDINGS.index(name)
        for size in ("l", "ll") for name in ("rint", "round")
    },
    **{
        f"ISD::ATOMIC_{name.upper()}": op.ATOMIC + DETAIL * n
        for n, name in enumerate(op.ATOMIC_KINDS)
    },
    "TargetsmithISD::UNALIGNED_LOAD": op.UNALIGNED_LOAD,
    "TargetsmithISD::UNALIGNED_STORE": op.UNALIGNED_STORE,
    **{f"TargetsmithISD::{op.NAMES[n].upper()}": n for n in (op.SRLC, op.SRAC, op.SRLE)},
}  # fmt: skip

_OUTCOMES: Final = {"EQ": op.EQ, "GT": op.GT, "GE": op.GE, "LT": op.LT, "LE": op.LE, "NE": op.NE}

_ORDERINGS: Final = {
    "monotonic": (op.MONOTONIC, "Monotonic"),
    "acquire": (op.ACQUIRE, "Acquire"),
    "release": (op.RELEASE, "Release"),
    "acq_rel": (op.ACQUIRE_RELEASE, "AcquireRelease"),
    "seq_cst": (op.SEQUENTIAL, "SequentiallyConsistent"),
}
"""With what the fields of LLVM's own fragments call each."""

INDEXING_FRAGMENTS: Final = ("pre_store", "pre_truncst", "post_store", "post_truncst")
"""LLVM tells these apart in C++, and we by their names."""


class Access(NamedTuple):
    """What the fragments around a load or a store say of it."""

    operation: int
    bits: int
    """In memory; 0 if they do not say."""
    is_narrow: bool
    is_float: bool
    indexing: str
    """For a store that also gives its base plus an offset, "pre" or "post"."""


def node_operations(description: Description) -> dict[Record, int]:
    """The operation of each SDNode that has one, by its Opcode or by a NodeMeaning."""
    operations = {
        node: _OPCODES[node.get_str("Opcode")]
        for node in description.records.derived_in_order("SDNode")
        if node.get_str("Opcode") in _OPCODES
    }
    for record in description.active("NodeMeaning"):
        meaning = record.get_record("Meaning")
        if meaning not in operations:
            raise record.error(f"'{meaning.name}' has no meaning of its own to give")
        operations[record.get_record("Node")] = operations[meaning]
    return operations


def condition(code: Record, is_float: bool) -> int:
    """The condition of a CondCode, or NONE if such operands cannot have it.

    For floats, a code that leaves NaNs open is taken as C has it: only "not equal" holds for them.
    """
    name = code.name.removeprefix("SET")
    if name in _OUTCOMES:
        if not is_float:
            return _OUTCOMES[name]
        name = ("U" if name == "NE" else "O") + name
    if is_float and name in ("O", "UO"):
        return op.FLOAT | (op.UNORDERED if name == "UO" else op.EQUAL | op.GREATER | op.LESS)
    if name[1:] not in _OUTCOMES:
        return NONE
    if is_float:
        return op.FLOAT | _OUTCOMES[name[1:]] | (op.UNORDERED if name[0] == "U" else 0)
    is_unsigned = name[0] == "U" and name[1:] not in ("EQ", "NE")
    return op.UNSIGNED | _OUTCOMES[name[1:]] if is_unsigned else NONE


def ordering(tree: Tree) -> int:
    """What the fragments around an atomic operation say of it."""
    for fragment in tree.fragments:
        said = fragment.optional_str("Ordering")
        for name, (number, field) in _ORDERINGS.items():
            if name == said or fragment.optional_bool(f"IsAtomicOrdering{field}"):
                return number
        if said is not None:
            raise fragment.error(f"'{said}' is none of the orderings {', '.join(_ORDERINGS)}")
    return op.ANY_ORDERING


def access(description: Description, tree: Tree, operation: int) -> Access:
    """For a tree whose operation is LOAD, STORE or ATOMIC."""
    memory_type, is_narrow, indexing = VOID, False, ""
    for fragment in tree.fragments:
        if fragment.optional_bool("IsSignExtLoad"):
            operation, is_narrow = op.SEXTLOAD, True
        if fragment.optional_bool("IsZeroExtLoad"):
            operation, is_narrow = op.ZEXTLOAD, True
        if fragment.optional_bool("IsAnyExtLoad") or fragment.optional_bool("IsTruncStore"):
            is_narrow = True
        if fragment.is_set("MemoryVT"):
            memory_type = description.value_type(fragment.get_record("MemoryVT"))
        if fragment.name in INDEXING_FRAGMENTS:
            indexing = fragment.name.partition("_")[0]
    return Access(operation, bit_width(memory_type), is_narrow, memory_type < 0, indexing)
