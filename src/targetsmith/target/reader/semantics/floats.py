"""Floating-point operations as terms. A float is its bits, and its width says its format."""

from typing import Final

from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.reader import nodes
from targetsmith.target.reader.semantics import lanes, terms
from targetsmith.target.reader.semantics.terms import Mistake, Term, constant, operation
from targetsmith.target.semantics import FRACTION_BITS, Value

_TO_INTEGER: Final = (op.FP_TO_SINT, op.FP_TO_UINT)
CONVERSIONS: Final = (
    op.FPEXTEND,
    op.FPROUND,
    op.SINT_TO_FP,
    op.UINT_TO_FP,
    op.FCLASS,
    *_TO_INTEGER,
)
OPERAND_COUNTS: Final = {
    **dict.fromkeys((op.FNEG, op.FABS, op.FSQRT, op.FINTEGRAL, *CONVERSIONS), 1),
    **dict.fromkeys((op.FADD, op.FSUB, op.FMUL, op.FDIV, op.FCOPYSIGN, op.FMINNUM, op.FMAXNUM), 2),
    op.FMA: 3,
}
_OWN_MODES: Final = {
    "trunc": form.TOWARD_ZERO, "floor": form.DOWNWARD, "ceil": form.UPWARD,
    "round": form.NEAREST_AWAY, "roundeven": form.NEAREST_EVEN,
}  # fmt: skip


def mode_of(code: int, rounding: int, named: Value | None, usual: Value) -> Value:
    """A mode that is named wins over an operation's own, and that over the usual one."""
    has_own = code == op.FINTEGRAL or code in _TO_INTEGER
    own = _OWN_MODES.get(op.ROUNDINGS[rounding]) if has_own else None
    return named or (usual if own is None else constant(own, form.MODE_BITS))


def checked(label: str, value: Value) -> Value:
    if value.type not in FRACTION_BITS:
        raise Mistake(f"{label} needs a float of 16, 32, 64 or 128 bits, not {value.type}")
    return value


def arithmetic(label: str, meaning: int, operands: list[Term], mode: Value) -> Term:
    """An operation whose result has the format of its first operand."""
    rounding, code = divmod(meaning, nodes.DETAIL)
    sign = (
        checked(label, lanes.scalar(operands.pop(), label).alone())
        if code == op.FCOPYSIGN
        else None
    )

    def make(values: list[Value]) -> Value:
        first = checked(label, values[0])
        width, rest = first.type, first.type - 1
        if code == op.FNEG:
            return operation(op.XOR, first, constant(1 << rest, width))
        if code == op.FABS or sign is not None:
            top = constant(0, 1) if sign is None else terms.extracted(sign, sign.type - 1, 1)
            return Value(form.CONCAT, width, 0, (top, terms.extracted(first, 0, rest)))
        if code in (op.FMINNUM, op.FMAXNUM):
            return operation(code, *values)
        return Value(code, width, int(op.ROUNDINGS[rounding] == "rint"), (*values, mode))

    return lanes.lanewise(label, operands, make)._replace(is_float=True)


def conversion(label: str, code: int, source: Value, mode: Value) -> Term:
    gives_float = code not in _TO_INTEGER
    if code not in (op.SINT_TO_FP, op.UINT_TO_FP):
        checked(label, source)
    if code == op.FCLASS:
        return terms.adapting(label, Value(code, form.CLASS_BITS, 0, (source,)))

    def make(width: int) -> Value:
        if code in (op.FPEXTEND, op.FPROUND):
            if width == source.type or (width > source.type) != (code == op.FPEXTEND):
                raise Mistake(f"{label} cannot make {width} bits out of {source.type}")
        value = Value(code, width, 0, (source, mode))
        return checked(label, value) if gives_float else value

    return Term(label, make, is_vague=True, is_float=gives_float)


def unchecked(value: Value) -> Value:
    """The bits of a register as they are, whatever its box holds."""
    if value.operation == form.UNBOXED:
        return terms.extracted(value.children[0], 0, value.type)
    return value
