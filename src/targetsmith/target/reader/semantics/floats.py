"""Floating-point operations as terms. A float is its bits, and its width says its format."""

from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.reader.semantics import terms
from targetsmith.target.reader.semantics.terms import Mistake, Term, constant, operation
from targetsmith.target.semantics import FRACTION_BITS, Value


def checked(label: str, value: Value) -> Value:
    if value.type not in FRACTION_BITS:
        raise Mistake(f"{label} needs a float of 16, 32, 64 or 128 bits, not {value.type}")
    return value


def arithmetic(label: str, code: int, operands: list[Term], mode: Value) -> Term:
    """An operation whose result has the format of its first operand."""
    sign = checked(label, operands.pop().alone()) if code == op.FCOPYSIGN else None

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
        return operation(code, *values, mode)

    return terms.combined(label, operands, make)._replace(is_float=True)


def conversion(label: str, code: int, source: Value, mode: Value) -> Term:
    gives_float = code not in (op.FP_TO_SINT, op.FP_TO_UINT)
    if code not in (op.SINT_TO_FP, op.UINT_TO_FP):
        checked(label, source)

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
