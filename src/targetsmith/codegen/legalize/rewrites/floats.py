"""Floating point from the instructions that there are, or else in software."""

from typing import Final

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import MODES, c_int, call_helper, library_name
from targetsmith.codegen.legalize.rewrites.comparisons import if_set
from targetsmith.codegen.legalize.rewrites.shapes import sign_bit, wider, with_condition
from targetsmith.codegen.select.rules import CYCLE
from targetsmith.target import operations as op
from targetsmith.target.types import F16, F32, fraction_bits, infinity

CALL_COST: Final = 100 * CYCLE

_HELPER_STEMS: Final = {op.FADD: "add", op.FSUB: "sub", op.FMUL: "mul", op.FDIV: "div"}
_LIBRARY_STEMS: Final = {
    op.FREM: "fmod", op.FSQRT: "sqrt", op.FMA: "fma", op.FMINNUM: "fmin", op.FMAXNUM: "fmax",
}  # fmt: skip
_COMPARISON_STEMS: Final = {op.EQ: "eq", op.GT: "gt", op.GE: "ge", op.LT: "lt", op.LE: "le"}


def _call(b: Builder, name: str, args: list[Node], result: int, is_signed: bool = True) -> Node:
    b.policy.charge(CALL_COST)
    return call_helper(b, name, args, result, is_signed)


def widened(b: Builder, value: Node) -> Node:
    return b.convert(op.FPEXTEND, value, F32) if value.type == F16 else value


def compute_in_software(b: Builder, n: Node) -> Node | None:
    if n.type == F16:
        single = b.add(Node(n.op, F32, [widened(b, arg) for arg in n.args], n.detail))
        return b.convert(op.FPROUND, single, F16)
    if n.op in _HELPER_STEMS:
        return _call(b, f"__{_HELPER_STEMS[n.op]}{MODES[n.type]}3", n.args, n.type)
    stem = op.ROUNDINGS[n.detail] if n.op == op.FINTEGRAL else _LIBRARY_STEMS[n.op]
    return _call(b, library_name(stem, n.type), n.args, n.type)


def power_of_two(b: Builder, type: int, exponent: int) -> Node:
    one = infinity(type) >> 1 & infinity(type)
    return b.constant(type, min(one + (exponent << fraction_bits(type)), infinity(type)))


def round_through_integer(b: Builder, n: Node) -> Node | None:
    """A float that is too large for this has no fraction."""
    value, type, word = n.args[0], n.type, b.registers.word
    if word <= fraction_bits(type) + 1 or not b.rules.has(op.FP_TO_SINT, word, type, n.detail):
        return None
    whole = b.convert(op.SINT_TO_FP, b.add(Node(op.FP_TO_SINT, word, [value], n.detail)), type)
    rounded, limit = (
        b.binary(op.FCOPYSIGN, whole, value),
        power_of_two(b, type, fraction_bits(type)),
    )
    return b.select(op.FLOAT | op.LT, b.unary(op.FABS, value), limit, rounded, value)


def change_the_sign_bit(b: Builder, n: Node) -> Node | None:
    bits = -n.type
    value, sign = b.convert(op.BITCONVERT, n.args[0], bits), sign_bit(bits)
    value = b.by(op.XOR, value, sign) if n.op == op.FNEG else b.by(op.AND, value, ~sign)
    if n.op == op.FCOPYSIGN:
        value = b.binary(
            op.OR, value, b.by(op.AND, b.convert(op.BITCONVERT, n.args[1], bits), sign)
        )
    return b.convert(op.BITCONVERT, value, n.type)


def change_precision(b: Builder, n: Node) -> Node | None:
    value = n.args[0]
    if value.type == F16 and n.type != F32:
        return b.convert(op.FPEXTEND, widened(b, value), n.type)
    stem = "extend" if n.op == op.FPEXTEND else "trunc"
    return _call(b, f"__{stem}{MODES[value.type]}{MODES[n.type]}2", [value], n.type)


def _helper_width(bits: int) -> int:
    return max(32, 1 << (bits - 1).bit_length())


def convert_wider(b: Builder, n: Node) -> Node | None:
    """A signed integer of more bits holds either kind."""
    value = n.args[0]
    type = wider(b, max(n.type, value.type))
    if n.type > 0 and b.rules.has(op.FP_TO_SINT, type, value.type):
        return b.resize(b.convert(op.FP_TO_SINT, value, type), n.type)
    if n.type < 0 and b.rules.has(op.SINT_TO_FP, n.type, type):
        extension = op.SEXT if n.op == op.SINT_TO_FP else op.ZEXT
        return b.convert(op.SINT_TO_FP, b.convert(extension, value, type), n.type)
    return None


def convert_from_integer(b: Builder, n: Node) -> Node | None:
    value, is_signed = n.args[0], n.op == op.SINT_TO_FP
    bits = _helper_width(value.type)
    if bits not in MODES:
        return None
    if bits != value.type:
        return b.convert(
            op.SINT_TO_FP, b.convert(op.SEXT if is_signed else op.ZEXT, value, bits), n.type
        )
    if n.type == F16:  # whatever a single rounds is beyond the range of a half
        return b.convert(op.FPROUND, b.convert(n.op, value, F32), F16)
    name = f"__float{'' if is_signed else 'un'}{MODES[bits]}{MODES[n.type]}"
    return _call(b, name, [value], n.type, is_signed)


def convert_to_integer(b: Builder, n: Node) -> Node | None:
    bits = _helper_width(n.type)
    if bits not in MODES:
        return None
    value = n.args[0]
    if value.type == F16:
        return b.convert(n.op, widened(b, value), n.type)
    if bits != n.type:
        return b.resize(b.convert(op.FP_TO_SINT, value, bits), n.type)
    name = f"__fix{'' if n.op == op.FP_TO_SINT else 'uns'}{MODES[value.type]}{MODES[bits]}"
    return _call(b, name, [value], bits)


def compare_in_software(b: Builder, n: Node) -> Node | None:
    """Each helper's result compares with zero as its arguments do, and fails to if one is a NaN."""
    if not n.detail & op.FLOAT:
        return None
    args = n.args[:2]
    if args[0].type == F16:
        return with_condition(b, n, n.detail, widened(b, args[0]), widened(b, args[1]))
    is_negated = bool(n.detail & op.UNORDERED)
    ordered = (op.inverted(n.detail) if is_negated else n.detail) & 7
    zero = b.constant(c_int(b), 0)
    if ordered == op.NE:
        are_equal = b.compare(op.EQ, _ask(b, "eq", args), zero)
        either = b.binary(op.OR, are_equal, b.compare(op.NE, _ask(b, "unord", args), zero))
        return if_set(b, n, either if is_negated else b.by(op.XOR, either, 1))
    if ordered in _COMPARISON_STEMS:
        condition, answer = ordered, _ask(b, _COMPARISON_STEMS[ordered], args)
    else:
        condition, answer = op.EQ, _ask(b, "unord", args)
    return with_condition(b, n, op.inverted(condition) if is_negated else condition, answer, zero)


def compare_twice(b: Builder, n: Node) -> Node | None:
    """Two floats differ if one is less; and they are ordered if each is equal to itself."""
    left, right = n.args[0], n.args[1]
    if not b.registers.holds(left.type):
        return None
    if n.detail == op.FLOAT | op.NE:
        less = b.compare(op.FLOAT | op.LT, left, right)
        both = b.binary(op.OR, less, b.compare(op.FLOAT | op.GT, left, right))
    elif n.detail == op.ORDERED:
        both = b.compare(op.FLOAT | op.EQ, left, left)
        if not right.is_constant(0):
            both = b.binary(op.AND, both, b.compare(op.FLOAT | op.EQ, right, right))
    else:
        return None
    return b.resize(both, n.type)


def _ask(b: Builder, stem: str, args: list[Node]) -> Node:
    return _call(b, f"__{stem}{MODES[args[0].type]}2", args, c_int(b))
