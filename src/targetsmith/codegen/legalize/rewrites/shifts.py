"""Shifts, rotations and funnel shifts."""

from typing import Final

from targetsmith.codegen.graph.bits import exact_log2, low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.loop import CountedLoop
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.shapes import (
    can_split,
    constant_operand,
    flag,
    invert,
    is_wrapped,
    sign_bit,
    sign_mask,
)
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE
from targetsmith.target import operations as op

LOOP_COST: Final = 12 * CYCLE
"""What going round adds to a shift loop's own instructions: little, since it is small."""


def split_by_constant(b: Builder, n: Node) -> Node | None:
    amount = constant_operand(n)
    if amount < 0 or not can_split(b, n.type):
        return None
    half, low, high = n.type // 2, b.low(n.args[0]), b.high(n.args[0])
    if n.op == op.SHL:
        if amount >= half:
            return b.pair(b.constant(half, 0), b.by(op.SHL, low, amount - half))
        upper = b.add(Node(op.FSHL, half, [high, low, b.constant(half, amount)]))
        return b.pair(b.by(op.SHL, low, amount), upper)
    if amount >= half:
        fill = sign_mask(b, high) if n.op == op.SRA else b.constant(half, 0)
        return b.pair(b.by(n.op, high, amount - half), fill)
    lower = b.add(Node(op.FSHR, half, [high, low, b.constant(half, amount)]))
    return b.pair(lower, b.by(n.op, high, amount))


def split_by_variable(b: Builder, n: Node) -> Node | None:
    if constant_operand(n) >= 0 or not can_split(b, n.type):
        return None
    half, low, high = n.type // 2, b.low(n.args[0]), b.high(n.args[0])
    amount = b.low(n.args[1])
    within = b.by(op.AND, amount, half - 1)
    crosses = b.by(op.AND, amount, half)
    zero = b.constant(half, 0)
    if n.op == op.SHL:
        moved, mixed = (
            b.binary(op.SHL, low, within),
            b.add(Node(op.FSHL, half, [high, low, amount])),
        )
        upper = b.select_if(crosses, moved, mixed)
        return b.pair(b.select_if(crosses, zero, moved), upper)
    moved, mixed = b.binary(n.op, high, within), b.add(Node(op.FSHR, half, [high, low, amount]))
    fill = sign_mask(b, high) if n.op == op.SRA else zero
    lower = b.select_if(crosses, moved, mixed)
    return b.pair(lower, b.select_if(crosses, fill, moved))


def shift_in_steps(b: Builder, n: Node) -> Node | None:
    """As several shifts, each the longest that is left and that one pattern covers."""
    amount, value = constant_operand(n), n.args[0]
    if amount < 2 or not b.registers.holds(n.type):
        return None
    while amount:
        step = amount
        while step > 1 and not _is_covered(b, n.op, value, step):
            step -= 1
        value = b.by(n.op, value, step)
        amount -= step
    return value


def _is_covered(b: Builder, code: int, value: Node, amount: int) -> bool:
    shift = Node(code, value.type, [value, b.constant(value.type, amount)])
    return b.rules.flat_cost(shift) < IMPOSSIBLE


def double(b: Builder, n: Node) -> Node | None:
    if constant_operand(n) != 1 or is_wrapped(b, n.type):
        return None
    return b.binary(op.ADD, n.args[0], n.args[0])


def shift_by_multiplying(b: Builder, n: Node) -> Node | None:
    amount = constant_operand(n)
    if amount < 0 or not b.rules.has(op.MUL, n.type, n.type):
        return None
    return b.by(op.MUL, n.args[0], 1 << amount)


def shift_out_all_but_the_sign(b: Builder, n: Node) -> Node | None:
    if constant_operand(n) != n.type - 1 or not b.registers.holds(n.type):
        return None
    zero, one = b.constant(n.type, 0), b.constant(n.type, 1 if n.op == op.SRL else -1)
    return b.select(op.LT, n.args[0], zero, one, zero)


def shift_by_swapping_bytes(b: Builder, n: Node) -> Node | None:
    """Across a whole byte, a 16-bit value is better swapped than shifted bit by bit."""
    amount = constant_operand(n)
    if amount < 8 or n.type != 16 or not b.rules.has(op.BSWAP, 16, 16):
        return None
    swapped = b.unary(op.BSWAP, n.args[0])
    if n.op == op.SRA:
        return b.by(op.SRA, b.extend_within(swapped, 8, op.SEXT), amount - 8)
    return b.by(n.op, b.by(op.AND, swapped, 0xFF00 if n.op == op.SHL else 0xFF), amount - 8)


def arithmetic_from_logical(b: Builder, n: Node) -> Node | None:
    if not b.registers.holds(n.type):
        return None
    sign = b.binary(op.SRL, b.constant(n.type, sign_bit(n.type)), n.args[1])
    return b.binary(op.SUB, b.binary(op.XOR, b.binary(op.SRL, n.args[0], n.args[1]), sign), sign)


def logical_by_masking(b: Builder, n: Node) -> Node | None:
    amount, type = constant_operand(n), n.type
    if amount < 0 or not b.registers.holds(type):
        return None
    code = op.ROTR if b.rules.has_pattern(op.ROTR, type, type) else op.SRA
    return b.by(op.AND, b.by(code, n.args[0], amount), low_mask(type - amount))


def shift_in_a_loop(b: Builder, n: Node) -> Node | None:
    if is_wrapped(b, n.type) or constant_operand(n) == 1:
        return None
    b.policy.charge(LOOP_COST)
    loop = CountedLoop(b, loop_count(b, n.args[1], n.type), [n.args[0]])
    loop.close([b.by(n.op, loop.values[0], 1)])
    return loop.values[0]


def shift_right_by_adding(b: Builder, n: Node) -> Node | None:
    """With no right shift at all, the bits that stay are taken off the top one by one."""
    if not b.registers.holds(n.type):
        return None
    b.policy.charge(n.type * LOOP_COST)
    zero = b.constant(n.type, 0)
    loop = CountedLoop(
        b, b.binary(op.SUB, b.constant(n.type, n.type), n.args[1]), [n.args[0], zero]
    )
    rest, result = loop.values[0], loop.values[1]
    top = flag(b, op.LT, rest, zero, n.type)
    loop.close(
        [b.binary(op.ADD, rest, rest), b.binary(op.ADD, b.binary(op.ADD, result, result), top)]
    )
    return result


def loop_count(b: Builder, count: Node, most: int) -> Node:
    """A count of at most `most`, in the narrowest type that registers hold and that fits it."""
    fitting = [type for type in b.registers.integer_types if most < 1 << type]
    return b.resize(count, fitting[0]) if fitting else count


def rotate_the_other_way(b: Builder, n: Node) -> Node | None:
    if exact_log2(n.type) < 0:
        return None
    amount = b.negate(n.args[1])
    if amount.op == op.CONSTANT:
        amount = b.by(op.AND, amount, n.type - 1)
    return b.binary(op.ROTR if n.op == op.ROTL else op.ROTL, n.args[0], amount)


def rotate_by_shifts(b: Builder, n: Node) -> Node | None:
    if exact_log2(n.type) < 0 or constant_operand(n) >= 0:
        return None
    value, amount = n.args[0], n.args[1]
    along, back = (op.SHL, op.SRL) if n.op == op.ROTL else (op.SRL, op.SHL)
    first = b.binary(along, value, b.by(op.AND, amount, n.type - 1))
    return b.binary(op.OR, first, b.binary(back, value, b.by(op.AND, b.negate(amount), n.type - 1)))


def rotate_by_funnel(b: Builder, n: Node) -> Node | None:
    code = op.FSHL if n.op == op.ROTL else op.FSHR
    return b.add(Node(code, n.type, [n.args[0], n.args[0], n.args[1]]))


def funnel_by_shifts(b: Builder, n: Node) -> Node | None:
    type, high, low, amount = n.type, n.args[0], n.args[1], n.args[2]
    fixed = constant_operand(n)
    if fixed >= 0:
        if fixed % type == 0:
            return high if n.op == op.FSHL else low
        up = fixed % type if n.op == op.FSHL else type - fixed % type
        return b.binary(op.OR, b.by(op.SHL, high, up), b.by(op.SRL, low, type - up))
    if exact_log2(type) >= 0:
        rest = b.by(op.AND, invert(b, amount), type - 1)
        amount = b.by(op.AND, amount, type - 1)
    else:
        amount = b.by(op.UREM, amount, type)
        rest = b.binary(op.SUB, b.constant(type, type - 1), amount)
    if n.op == op.FSHL:
        brought = b.binary(op.SRL, b.by(op.SRL, low, 1), rest)
        return b.binary(op.OR, b.binary(op.SHL, high, amount), brought)
    brought = b.binary(op.SHL, b.by(op.SHL, high, 1), rest)
    return b.binary(op.OR, b.binary(op.SRL, low, amount), brought)
