"""Sums, logic and the operations built on them, at other widths and from each other."""

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.comparisons import order_keeping_extension
from targetsmith.codegen.legalize.rewrites.shapes import (
    can_split,
    flag,
    invert,
    is_wrapped,
    sign_bit,
    sign_mask,
    wider,
)
from targetsmith.target import operations as op


def _has_narrow_form(b: Builder, n: Node) -> bool:
    return is_wrapped(b, n.type) and b.rules.has_narrow(n.op, b.registers.container(n.type), n.type)


def use_narrow_form(b: Builder, n: Node) -> Node | None:
    if not _has_narrow_form(b, n):
        return None
    args = [b.unwrap(arg) for arg in n.args]
    return b.wrap(b.add(Node(op.NARROW + n.op, args[0].type, args, n.type)), n.type)


def promote(b: Builder, n: Node) -> Node | None:
    code, type, left, right = n.op, wider(b, n.type), n.args[0], n.args[1]
    if not type or _has_narrow_form(b, n):
        return None
    if code <= op.SHL:
        extension = op.ANYEXT
    elif code in (op.SRA, op.SDIV, op.SREM, op.SMIN, op.SMAX):
        extension = op.SEXT
    elif code == op.UMIN or code == op.UMAX:
        extension = order_keeping_extension(b, left, right)
    else:
        extension = op.ZEXT
    right = b.convert(op.ZEXT if op.SHL <= code <= op.SRA else extension, right, type)
    return b.resize(b.binary(code, b.convert(extension, left, type), right), n.type)


def split_logic(b: Builder, n: Node) -> Node | None:
    if not can_split(b, n.type):
        return None
    left, right = n.args[0], n.args[1]
    low = b.binary(n.op, b.low(left), b.low(right))
    return b.pair(low, b.binary(n.op, b.high(left), b.high(right)))


def split_sum(b: Builder, n: Node) -> Node | None:
    if not can_split(b, n.type):
        return None
    left, right = n.args[0], n.args[1]
    first, second = b.low(left), b.low(right)
    low = b.binary(n.op, first, second)
    if n.op == op.SUB:
        carry = flag(b, op.ULT, first, second, low.type)
    elif first.is_constant(0):
        carry = first
    elif second.op == op.CONSTANT and second.value == 1:
        carry = flag(b, op.EQ, low, b.constant(low.type, 0), low.type)
    else:
        carry = flag(b, op.ULT, low, first, low.type)
    return b.pair(low, b.binary(n.op, b.binary(n.op, b.high(left), b.high(right)), carry))


def subtract_by_complement(b: Builder, n: Node) -> Node | None:
    if not b.registers.holds(n.type):
        return None
    return b.binary(op.ADD, n.args[0], b.by(op.ADD, invert(b, n.args[1]), 1))


def add_by_subtracting(b: Builder, n: Node) -> Node | None:
    return b.binary(op.SUB, n.args[0], b.negate(n.args[1])) if b.registers.holds(n.type) else None


def logic_from_the_others(b: Builder, n: Node) -> Node | None:
    """Of AND, OR and XOR, any two give the third, because OR is the sum of the other two."""
    if not b.registers.holds(n.type):
        return None
    left, right = n.args[0], n.args[1]
    if n.op == op.OR:
        return b.binary(op.XOR, b.binary(op.XOR, left, right), b.binary(op.AND, left, right))
    either = b.binary(op.OR, left, right)
    if n.op == op.AND:
        return b.binary(op.XOR, either, b.binary(op.XOR, left, right))
    return b.binary(op.SUB, either, b.binary(op.AND, left, right))


def logic_from_a_sum(b: Builder, n: Node) -> Node | None:
    """A sum is AND plus OR."""
    if not b.registers.holds(n.type):
        return None
    other = b.binary(op.OR if n.op == op.AND else op.AND, n.args[0], n.args[1])
    return b.binary(op.SUB, b.binary(op.ADD, n.args[0], n.args[1]), other)


def extremum_by_select(b: Builder, n: Node) -> Node | None:
    condition = (op.LT, op.GT, op.ULT, op.UGT)[n.op - op.SMIN]
    return b.select(condition, n.args[0], n.args[1], n.args[0], n.args[1])


def absolute_wider(b: Builder, n: Node) -> Node | None:
    type = wider(b, n.type)
    if not type or (n.type in b.rules.narrow_widths and not b.rules.has(op.ABS, type, type)):
        return None
    return b.resize(b.unary(op.ABS, b.convert(op.SEXT, n.args[0], type)), n.type)


def absolute_by_mask(b: Builder, n: Node) -> Node | None:
    mask = sign_mask(b, n.args[0])
    return b.binary(op.SUB, b.binary(op.XOR, n.args[0], mask), mask)


def absolute_by_maximum(b: Builder, n: Node) -> Node | None:
    if not b.rules.has(op.SMAX, n.type, n.type):
        return None
    return b.binary(op.SMAX, n.args[0], b.negate(n.args[0]))


def absolute_by_select(b: Builder, n: Node) -> Node | None:
    value = n.args[0]
    return b.select(op.LT, value, b.constant(n.type, 0), b.negate(value), value)


def saturate_unsigned(b: Builder, n: Node) -> Node | None:
    left, right = n.args[0], n.args[1]
    if n.op == op.USUBSAT:
        return b.select(op.ULT, left, right, b.constant(n.type, 0), b.binary(op.SUB, left, right))
    total = b.binary(op.ADD, left, right)
    return b.select(op.ULT, total, left, b.constant(n.type, -1), total)


def signed_overflow(b: Builder, code: int, left: Node, right: Node, result: Node) -> Node:
    """A value that is negative exactly when a signed ADD or SUB overflowed."""
    changed = b.binary(op.XOR, result, left)
    return b.binary(op.AND, changed, b.binary(op.XOR, right, result if code == op.ADD else left))


def saturate_signed(b: Builder, n: Node) -> Node | None:
    code = op.ADD if n.op == op.SADDSAT else op.SUB
    result = b.binary(code, n.args[0], n.args[1])
    overflow = signed_overflow(b, code, n.args[0], n.args[1], result)
    limit = b.by(op.XOR, sign_mask(b, result), sign_bit(n.type))
    return b.select(op.LT, overflow, b.constant(n.type, 0), limit, result)
