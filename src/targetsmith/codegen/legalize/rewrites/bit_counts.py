"""Counting and reordering bits."""

from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.shapes import can_split, invert, wider
from targetsmith.target import operations as op


def _alternating(type: int, run: int) -> int:
    """The mask of every other group of `run` bits, starting with the lowest."""
    return low_mask(type) // ((1 << run) + 1)


def count_wider(b: Builder, n: Node) -> Node | None:
    type = wider(b, n.type)
    if not type:
        return None
    if n.op == op.CTTZ:
        value = b.by(op.OR, b.convert(op.ANYEXT, n.args[0], type), 1 << n.type)
    else:
        value = b.convert(op.ZEXT, n.args[0], type)
    excess = type - n.type if n.op == op.CTLZ else 0
    return b.resize(b.by(op.ADD, b.unary(n.op, value), -excess), n.type)


def count_halves(b: Builder, n: Node) -> Node | None:
    if not can_split(b, n.type):
        return None
    low, high = b.low(n.args[0]), b.high(n.args[0])
    first, second = (high, low) if n.op == op.CTLZ else (low, high)
    near, far = b.unary(n.op, first), b.unary(n.op, second)
    if n.op == op.CTPOP:
        return b.resize(b.binary(op.ADD, near, far), n.type)
    return b.resize(b.select_if(first, near, b.by(op.ADD, far, low.type)), n.type)


def _can_work_on_bits(b: Builder, n: Node) -> bool:
    return b.registers.holds(n.type) or n.type in b.rules.narrow_widths


def count_leading_by_smearing(b: Builder, n: Node) -> Node | None:
    if not _can_work_on_bits(b, n):
        return None
    value, distance = n.args[0], 1
    while distance < n.type:
        value = b.binary(op.OR, value, b.by(op.SRL, value, distance))
        distance *= 2
    return b.unary(op.CTPOP, invert(b, value))


def _below_lowest_one(b: Builder, value: Node) -> Node:
    return b.binary(op.AND, invert(b, value), b.by(op.ADD, value, -1))


def count_trailing_by_population(b: Builder, n: Node) -> Node | None:
    return b.unary(op.CTPOP, _below_lowest_one(b, n.args[0])) if _can_work_on_bits(b, n) else None


def count_trailing_by_leading(b: Builder, n: Node) -> Node | None:
    if not _can_work_on_bits(b, n):
        return None
    leading = b.unary(op.CTLZ, _below_lowest_one(b, n.args[0]))
    return b.binary(op.SUB, b.constant(n.type, n.type), leading)


def count_ones_in_parallel(b: Builder, n: Node) -> Node | None:
    if not _can_work_on_bits(b, n):
        return None
    type, value = n.type, n.args[0]
    value = b.binary(op.SUB, value, b.by(op.AND, b.by(op.SRL, value, 1), _alternating(type, 1)))
    pairs = _alternating(type, 2)
    value = b.binary(
        op.ADD, b.by(op.AND, value, pairs), b.by(op.AND, b.by(op.SRL, value, 2), pairs)
    )
    value = b.by(op.AND, b.binary(op.ADD, value, b.by(op.SRL, value, 4)), _alternating(type, 4))
    word = b.registers.container(type)
    if type > 16 and b.rules.has(op.MUL, word, word):
        return b.by(op.SRL, b.by(op.MUL, value, low_mask(type) // 0xFF), type - 8)
    distance = 8
    while distance < type:
        value = b.binary(op.ADD, value, b.by(op.SRL, value, distance))
        distance *= 2
    return b.by(op.AND, value, 0xFF)


def reverse_wider(b: Builder, n: Node) -> Node | None:
    type = wider(b, n.type)
    if not type:
        return None
    reversed_value = b.unary(n.op, b.convert(op.ANYEXT, n.args[0], type))
    return b.resize(b.by(op.SRL, reversed_value, type - n.type), n.type)


def reverse_halves(b: Builder, n: Node) -> Node | None:
    if not can_split(b, n.type):
        return None
    low, high = b.low(n.args[0]), b.high(n.args[0])
    if n.op == op.BSWAP and low.type == 8:
        return b.pair(high, low)
    first = b.unary(n.op, high)
    return b.pair(first, b.unary(n.op, low))


def _swap_groups(b: Builder, value: Node, run: int) -> Node:
    if 2 * run == value.type:
        return b.by(op.ROTL, value, run)
    mask = _alternating(value.type, run)
    down = b.by(op.AND, b.by(op.SRL, value, run), mask)
    return b.binary(op.OR, down, b.by(op.SHL, b.by(op.AND, value, mask), run))


def reverse_by_swapping(b: Builder, n: Node) -> Node | None:
    type, value = n.type, n.args[0]
    if type & (type - 1) or not 8 <= type <= b.registers.word:
        return None
    run, end = (8, type) if n.op == op.BSWAP else (1, 8)
    while run < end:
        value = _swap_groups(b, value, run)
        run *= 2
    return value if n.op == op.BSWAP or type == 8 else b.unary(op.BSWAP, value)
