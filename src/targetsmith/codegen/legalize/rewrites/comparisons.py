"""SETCC, SELECTCC and BRCC: other conditions, other types, and each from the others."""

from typing import Final

from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.bits import fits_unsigned
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import CHOICE, NO_NODES, WRAP, Node
from targetsmith.codegen.graph.parts import join_parts, split_parts
from targetsmith.codegen.legalize.rewrites.shapes import (
    can_split,
    invert,
    is_wrapped,
    sign_bit,
    wider,
    with_condition,
)
from targetsmith.target import operations as op
from targetsmith.target.types import VOID

HIGH_PART_CHANCE: Final = 0.2
"""That a part other than the lowest decides a comparison."""


def if_set(b: Builder, n: Node, value: Node) -> Node:
    """The same node, deciding by whether a value is not zero."""
    return with_condition(b, n, op.NE, value, b.constant(value.type, 0))


def _is_equality(n: Node) -> bool:
    return n.detail == op.EQ or n.detail == op.NE


def _is_with_zero(n: Node) -> bool:
    return n.args[1].is_constant(0)


def _is_in_registers(b: Builder, n: Node) -> bool:
    return b.registers.holds(n.args[0].type) and (n.op != op.SELECTCC or b.registers.holds(n.type))


def _is_on_integers(b: Builder, n: Node) -> bool:
    return n.args[0].type > 0 and _is_in_registers(b, n)


def swap_operands(b: Builder, n: Node) -> Node | None:
    if not _is_in_registers(b, n) or op.swapped(n.detail) == n.detail:
        return None
    return with_condition(b, n, op.swapped(n.detail), n.args[1], n.args[0])


def invert_condition(b: Builder, n: Node) -> Node | None:
    if not _is_in_registers(b, n):
        return None
    opposite, left, right = op.inverted(n.detail), n.args[0], n.args[1]
    if n.op == op.SETCC:
        return b.by(op.XOR, with_condition(b, n, opposite, left, right), 1)
    if n.op == op.SELECTCC:
        return b.select(opposite, left, right, n.args[3], n.args[2])
    b.swap_successors()
    return b.test(opposite, left, right)


def order_keeping_extension(b: Builder, left: Node, right: Node) -> int:
    """Either extension keeps the unsigned order, so take the one that is done already."""
    votes = 1 if left.type in b.rules.narrow_widths else 0
    for value in (left, right):
        if value.op == WRAP:
            held = value.args[0]
            votes += 2 * (int(held.width <= value.type) - int(fits_unsigned(held, value.type)))
    return op.SEXT if votes > 0 else op.ZEXT


def compare_wider(b: Builder, n: Node) -> Node | None:
    left, right = n.args[0], n.args[1]
    type = wider(b, left.type)
    if not type:
        return None
    is_signed = not n.detail & op.UNSIGNED and not _is_equality(n)
    extension = op.SEXT if is_signed else order_keeping_extension(b, left, right)
    left = b.convert(extension, left, type)
    return with_condition(b, n, n.detail, left, b.convert(extension, right, type))


def compare_halves(b: Builder, n: Node) -> Node | None:
    condition, left, right = n.detail, n.args[0], n.args[1]
    if not can_split(b, left.type):
        return None
    left_high, right_high = b.high(left), b.high(right)
    if _is_with_zero(n) and (condition == op.LT or condition == op.GE):
        return with_condition(b, n, condition, left_high, right_high)
    left_low, right_low = b.low(left), b.low(right)
    if _is_equality(n):
        low = b.binary(op.XOR, left_low, right_low)
        difference = b.binary(op.OR, low, b.binary(op.XOR, left_high, right_high))
        return with_condition(b, n, condition, difference, b.constant(low.type, 0))
    by_low = b.compare(condition | op.UNSIGNED, left_low, right_low)
    by_high = b.compare(condition, left_high, right_high)
    return if_set(b, n, b.select(op.EQ, left_high, right_high, by_low, by_high))


def branch_on_parts(b: Builder, n: Node) -> Node | None:
    """From the highest part down, until two differ."""
    if not can_split(b, n.args[0].type):
        return None
    condition, type = n.detail, b.registers.part_type(n.args[0].type // 2)
    lefts, rights = split_parts(b, n.args[0], type), split_parts(b, n.args[1], type)
    start, chance = b.block, b.block.chances[0]
    yes, no = _landing(b, start, 0), _landing(b, start, 1)
    start.successors, start.chances, start.chances_are_known = [], [], False
    if_less, if_greater = (yes if condition & bit else no for bit in (op.LESS, op.GREATER))
    while len(lefts) > 1:
        left, right = lefts.pop(), rights.pop()
        if if_less is not if_greater:
            _leave_if(b, condition & op.UNSIGNED | op.LT, left, right, if_less)
            condition |= op.UNSIGNED
        _leave_if(b, op.NE, left, right, if_greater)
    b.branch(condition, lefts[0], rights[0], yes, no, chance)
    return b.block.exit


def _landing(b: Builder, source: Block, edge: int) -> Block:
    """A block that takes over an edge, so that several can lead there and no phi changes."""
    block, target = b.new_block(), source.successors[edge]
    target.replace_source(source, block)
    block.successors, block.chances, block.exit = [target], [1.0], Node(op.BR, VOID, NO_NODES)
    return block


def _leave_if(b: Builder, condition: int, left: Node, right: Node, target: Block) -> None:
    rest = b.new_block()
    b.branch(condition, left, right, target, rest, HIGH_PART_CHANCE)
    b.enter(rest)


def flip_signs(b: Builder, n: Node) -> Node | None:
    if not _is_on_integers(b, n) or _is_equality(n):
        return None
    sign = sign_bit(n.args[0].type)
    left = b.by(op.XOR, n.args[0], sign)
    return with_condition(b, n, n.detail ^ op.UNSIGNED, left, b.by(op.XOR, n.args[1], sign))


def equality_by_difference(b: Builder, n: Node) -> Node | None:
    if not _is_on_integers(b, n) or not _is_equality(n) or _is_with_zero(n):
        return None
    left, right = n.args[0], n.args[1]
    is_small = right.op == op.CONSTANT or not b.rules.has(op.XOR, left.type, left.type)
    difference = b.binary(op.SUB if is_small else op.XOR, left, right)
    return with_condition(b, n, n.detail, difference, b.constant(left.type, 0))


def zero_by_order(b: Builder, n: Node) -> Node | None:
    if not _is_on_integers(b, n) or not _is_equality(n) or not _is_with_zero(n):
        return None
    value = n.args[0]
    if n.detail == op.EQ:
        return with_condition(b, n, op.ULT, value, b.constant(value.type, 1))
    return with_condition(b, n, op.ULT, n.args[1], value)


def zero_by_sign(b: Builder, n: Node) -> Node | None:
    if not _is_on_integers(b, n) or n.detail != op.NE or not _is_with_zero(n):
        return None
    return with_condition(b, n, op.LT, b.binary(op.OR, n.args[0], b.negate(n.args[0])), n.args[1])


def sign_by_shifting(b: Builder, n: Node) -> Node | None:
    value = n.args[0]
    if not _is_on_integers(b, n) or n.detail != op.LT or not _is_with_zero(n):
        return None
    sign = b.by(op.SRL, value, value.type - 1)
    return b.resize(sign, n.type) if n.op == op.SETCC else if_set(b, n, sign)


def sign_by_masking(b: Builder, n: Node) -> Node | None:
    if not _is_on_integers(b, n) or n.detail != op.LT or not _is_with_zero(n):
        return None
    return if_set(b, n, b.by(op.AND, n.args[0], sign_bit(n.args[0].type)))


def order_by_borrow(b: Builder, n: Node) -> Node | None:
    """The borrow out of a subtraction, from the top bits of its operands and its result."""
    if not _is_on_integers(b, n) or n.detail != op.ULT:
        return None
    flipped, right = invert(b, n.args[0]), n.args[1]
    passed = b.binary(op.AND, b.binary(op.OR, flipped, right), b.binary(op.SUB, n.args[0], right))
    borrow = b.binary(op.OR, b.binary(op.AND, flipped, right), passed)
    return with_condition(b, n, op.LT, borrow, b.constant(borrow.type, 0))


def decide_by_flag(b: Builder, n: Node) -> Node | None:
    is_flag = n.detail == op.NE and _is_with_zero(n) and n.args[0].type == b.rules.boolean
    if is_flag or not _is_in_registers(b, n):
        return None
    return if_set(b, n, b.compare(n.detail, n.args[0], n.args[1]))


def flag_by_select(b: Builder, n: Node) -> Node | None:
    if not _is_in_registers(b, n):
        return None
    return b.select(n.detail, n.args[0], n.args[1], b.constant(n.type, 1), b.constant(n.type, 0))


def select_parts(b: Builder, n: Node) -> Node | None:
    condition, left, right, yes, no = n.detail, n.args[0], n.args[1], n.args[2], n.args[3]
    if is_wrapped(b, n.type):
        return b.wrap(b.select(condition, left, right, b.unwrap(yes), b.unwrap(no)), n.type)
    if not can_split(b, n.type):
        return None
    type = b.registers.part_type(n.type // 2)
    arms = zip(split_parts(b, yes, type), split_parts(b, no, type), strict=True)
    return join_parts(b, [b.select(condition, left, right, *arm) for arm in arms])


def select_by_branch(b: Builder, n: Node) -> Node | None:
    return b.add(Node(CHOICE, n.type, n.args.copy(), n.detail)) if _is_in_registers(b, n) else None
