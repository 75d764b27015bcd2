"""The names and signatures of the common intrinsics. Others are left to whoever meets them."""

import re
from typing import Final

from targetsmith.ir.types import (
    FLOAT,
    I1,
    I8,
    I32,
    INTEGER,
    METADATA,
    POINTER,
    VECTOR,
    VOID_TYPE,
    Type,
    struct_type,
    with_scalar,
)

_TYPE_SUFFIX: Final = re.compile(r"[ifp]\d+|bf16|ppcf128|(?:nxv|v|a)\d+[a-z]\w*|sl_\w*")

_SHAPES: Final = {
    "I(I)": "bswap bitreverse ctpop",
    "I(I,bit!)": "abs ctlz cttz",
    "I(I,I)": "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat expect",
    "I(I,I,I)": "fshl fshr",
    "I(I,I,F)": "expect.with.probability",
    "J(I,I)": "scmp ucmp",
    "checked(I,I)": "sadd.with.overflow uadd.with.overflow ssub.with.overflow "
    "usub.with.overflow smul.with.overflow umul.with.overflow",
    "F(F)": "fabs sqrt floor ceil trunc round roundeven rint nearbyint canonicalize sin cos tan "
    "asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10",
    "F(F,F)": "copysign minnum maxnum minimum maximum minimumnum maximumnum pow atan2",
    "F(F,F,F)": "fma fmuladd",
    "F(F,integer)": "powi",
    "F(F,I)": "ldexp",
    "I(F)": "lround llround lrint llrint fptosi.sat fptoui.sat",
    "bits(F,i32!)": "is.fpclass",
    "element(I)": "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or "
    "vector.reduce.xor vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax",
    "element(F)": "vector.reduce.fmin vector.reduce.fmax",
    "void(ptr,ptr,integer,bit!)": "memcpy memcpy.inline memmove",
    "void(ptr,i8,integer,bit!)": "memset memset.inline",
    "void()": "trap debugtrap donothing sideeffect",
    "void(i8!)": "ubsantrap",
    "void(bit)": "assume",
    "void(ptr)": "va_start va_end stackrestore",
    "void(ptr)|void(integer!,ptr)": "lifetime.start lifetime.end",
    "void(ptr,ptr)": "va_copy clear_cache",
    "void(ptr,i32!,i32!,i32!)": "prefetch",
    "ptr()": "stacksave thread.pointer",
    "ptr(i32!)": "returnaddress frameaddress",
    "ptr(ptr)": "threadlocal.address launder.invariant.group strip.invariant.group",
    "P(P,I)": "ptrmask",
    "integer(ptr,bit!,bit!,bit!)": "objectsize",
    "bit(any)": "is.constant",
    "i32(ptr)": "eh.typeid.for",
    "integer(metadata)": "read_register read_volatile_register",
    "void(metadata,integer)": "write_register",
}
"""A capital stands for one type throughout, which may be a vector; `!` marks a constant."""

_SHAPE_OF: Final = {name: shape for shape, names in _SHAPES.items() for name in names.split()}
_EXACT: Final = {"void": VOID_TYPE, "bit": I1, "i8": I8, "i32": I32, "metadata": METADATA}
_KINDS: Final = {
    "I": INTEGER,
    "J": INTEGER,
    "F": FLOAT,
    "P": POINTER,
    "integer": INTEGER,
    "ptr": POINTER,
}
_checked: Final[dict[tuple[str, Type], list[int] | None]] = {}


def intrinsic_name(symbol: str) -> str:
    """`sadd.sat` for `llvm.sadd.sat.i32`; empty for a symbol that is no intrinsic."""
    if not symbol.startswith("llvm."):
        return ""
    parts = symbol[5:].split(".")
    while len(parts) > 1 and _TYPE_SUFFIX.fullmatch(parts[-1]):
        parts.pop()
    return ".".join(parts)


def constant_parameters(name: str, type: Type) -> list[int] | None:
    """Which arguments must be integer constants; None if the intrinsic cannot have this type."""
    key = (name, type)
    if key not in _checked:
        _checked[key] = _match_any(name, type)
    return _checked[key]


def _match_any(name: str, type: Type) -> list[int] | None:
    if name not in _SHAPE_OF:
        return []
    if name == "bswap" and type.result.scalar.bits % 16:
        return None
    for shape in _SHAPE_OF[name].split("|"):
        words = shape.replace("(", " ").replace(",", " ").rstrip(")").split()
        if not type.variadic and len(words) == len(type.members) and _matches(words, type):
            return [index for index, word in enumerate(words[1:]) if word.endswith("!")]
    return None


def _matches(words: list[str], function: Type) -> bool:
    first = function.members[min(1, len(words) - 1)]
    bits = with_scalar(first, I1)
    bound = {**_EXACT, "bits": bits, "checked": struct_type([first, bits])}
    bound["element"] = first.element if first.kind == VECTOR else VOID_TYPE
    lanes: set[int] = set()
    for index, type in enumerate(function.members):
        word = words[index].rstrip("!")
        if word.isupper():
            lanes.add(type.count)
            if type.scalar.kind != _KINDS[word] or bound.setdefault(word, type) is not type:
                return False
        elif word in _KINDS:
            if type.kind != _KINDS[word]:
                return False
        elif word != "any" and bound[word] is not type:
            return False
    return len(lanes) <= 1
