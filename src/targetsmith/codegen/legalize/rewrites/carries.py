"""Sums, comparisons and shifts that pass a carry from each part of a value to the next.

Where one chain would need too many registers, the carry is put in a register and a new chain takes
it from there.
"""

from typing import Final, final

from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.loop import CountedLoop
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.parts import join_parts, split_parts
from targetsmith.codegen.legalize.rewrites.shapes import (
    can_split,
    constant_operand,
    sign_bit,
    sign_mask,
    with_condition,
)
from targetsmith.codegen.select.chains import (
    ChainPattern,
    best_link,
    general_link,
    register_demand,
    register_supply,
)
from targetsmith.codegen.select.rules import CYCLE
from targetsmith.target import operations as op

MOST_UNROLLED_LINKS: Final = 12
"""A shift that needs more than so many is a loop."""
LOOP_COST: Final = 6 * CYCLE

_FIRST_LINK: Final = {
    op.ADD: op.ADDC, op.SUB: op.SUBC, op.SHL: op.ADDC, op.SRL: op.SRLC, op.SRA: op.SRAC,
}  # fmt: skip
_NEXT_LINK: Final = {op.ADDC: op.ADDE, op.SUBC: op.SUBE, op.SRLC: op.SRLE, op.SRAC: op.SRLE}


@final
class _Chain:
    def __init__(self, b: Builder, first: int, type: int) -> None:
        self._b = b
        self._first = first
        self._type = type
        self._pattern = ChainPattern()
        self._kept: list[bool] = []
        self._demand = 0
        self.results: list[Node] = []

    def _link(self, operands: list[Node]) -> Node:
        return Node(_NEXT_LINK[self._first] if self._kept else self._first, self._type, operands)

    def has_room(self, *links: list[Node]) -> bool:
        rules, demand, supply = self._b.rules, self._demand, 0
        for operands in links:
            node = self._link(operands)
            rule = best_link(rules, node)
            demand += register_demand(rule, node)
            supply = register_supply(rules, rule)
        return demand <= supply

    def add(self, operands: list[Node], is_kept: bool = True) -> None:
        node = self._link(operands)
        rule = best_link(self._b.rules, node)
        self._pattern.append(rule, node)
        self._kept.append(is_kept)
        self._demand += register_demand(rule, node)
        self._b.policy.charge(rule.cost)

    def close(self) -> None:
        """Build the links so far, and let the next one be a first."""
        b, pattern = self._b, self._pattern
        whole = b.fused(pattern.finish(b.rules), self._type, pattern.operands)
        for index, is_kept in enumerate(self._kept):
            if is_kept:
                self.results.append(b.output(whole, index, self._type))
        self._pattern, self._kept, self._demand = ChainPattern(), [], 0


def _part_type(b: Builder, code: int, type: int) -> int:
    """The widest that an operation's chains take, of a type and its halves; or 0."""
    first = _FIRST_LINK[code]
    while True:
        if b.registers.holds(type) and _can_chain(b, first, type):
            return type
        if not can_split(b, type):
            return 0
        type //= 2


def _can_chain(b: Builder, first: int, type: int) -> bool:
    """Whether there are registers for a link, one that brings its carry and one that takes it."""
    for code in (first, _NEXT_LINK[first]):
        link = general_link(b.rules, code, type)
        if link is None:
            return False
        demand = len(link.root.children) + (0 if link.emissions[0].opcode.has_ties else 1)
        if register_supply(b.rules, link) < 3 * demand - 1:
            return False
    return True


def _sum(b: Builder, code: int, lefts: list[Node], rights: list[Node], carries: bool) -> list[Node]:
    """The parts of a sum or a difference. If it `carries`, then also 0, or else 1 or -1."""
    type = lefts[0].type
    chain, zero = _Chain(b, _FIRST_LINK[code], type), b.constant(type, 0)
    giving = [zero if code == op.ADD else b.undefined(type)] * 2
    for index, left in enumerate(lefts):
        link, is_last = [left, rights[index]], index == len(lefts) - 1 and not carries
        if not (chain.has_room(link) if is_last else chain.has_room(link, giving)):
            chain.add(giving)
            chain.close()
            carry = chain.results.pop()
            chain.add([carry, b.constant(type, -1)] if code == op.ADD else [zero, carry], False)
        chain.add(link)
    if carries:
        chain.add(giving)
    chain.close()
    return chain.results


def sum_through_carry(b: Builder, n: Node) -> Node | None:
    type = _part_type(b, n.op, n.type)
    if not 0 < type < n.type:
        return None
    lefts, rights = split_parts(b, n.args[0], type), split_parts(b, n.args[1], type)
    low = 0
    while low < len(lefts) - 1 and rights[low].is_constant(0):
        low += 1
    if low == len(lefts) - 1:
        return join_parts(b, [*lefts[:low], b.binary(n.op, lefts[low], rights[low])])
    return join_parts(b, lefts[:low] + _sum(b, n.op, lefts[low:], rights[low:], False))


def _borrow(b: Builder, lefts: list[Node], rights: list[Node]) -> Node:
    """All ones if the left is the smaller unsigned value, else zero."""
    b.policy.charge(CYCLE * len(lefts))  # the subtraction destroys a copy
    return _sum(b, op.SUB, lefts, rights, True)[-1]


def compare_through_carry(b: Builder, n: Node) -> Node | None:
    condition, left, right = n.detail, n.args[0], n.args[1]
    type = _part_type(b, op.SUB, left.type)
    if not type or condition in (op.EQ, op.NE) or (type == left.type and n.op != op.SETCC):
        return None
    if condition & 7 in (op.GT, op.LE):
        condition, left, right = op.swapped(condition), right, left
    lefts, rights = split_parts(b, left, type), split_parts(b, right, type)
    if not condition & op.UNSIGNED:
        lefts[-1] = b.by(op.XOR, lefts[-1], sign_bit(type))
        rights[-1] = b.by(op.XOR, rights[-1], sign_bit(type))
    borrow, is_less = _borrow(b, lefts, rights), condition & op.LESS != 0
    if n.op == op.SETCC:
        return b.resize(b.by(op.XOR, b.by(op.AND, borrow, 1), 0 if is_less else 1), n.type)
    return with_condition(b, n, op.NE if is_less else op.EQ, borrow, b.constant(type, 0))


def sign_through_carry(b: Builder, n: Node) -> Node | None:
    if constant_operand(n) != n.type - 1 or _part_type(b, op.SUB, n.type) != n.type:
        return None
    return _borrow(b, [b.constant(n.type, low_mask(n.type - 1))], [n.args[0]])


def _shift_once(b: Builder, code: int, parts: list[Node]) -> list[Node]:
    if len(parts) == 1:
        return [b.by(code, parts[0], 1)]
    chain = _Chain(b, _FIRST_LINK[code], parts[0].type)
    links = [[part, part] for part in parts] if code == op.SHL else [[p] for p in reversed(parts)]
    for index, link in enumerate(links):
        if not chain.has_room(link):
            chain.close()
            chain.add(links[index - 1], False)
        chain.add(link)
    chain.close()
    return chain.results if code == op.SHL else chain.results[::-1]


def _shift_often(b: Builder, code: int, parts: list[Node], count: int) -> list[Node]:
    if count > 1 and count * len(parts) > MOST_UNROLLED_LINKS:
        b.policy.charge(LOOP_COST)
        loop = CountedLoop(b, b.constant(parts[0].type, count), parts)
        loop.close(_shift_once(b, code, loop.values))
        return loop.values
    for _ in range(count):
        parts = _shift_once(b, code, parts)
    return parts


def shift_through_carry(b: Builder, n: Node) -> Node | None:
    """Whole parts move, and then the bits one at a time."""
    amount, type = constant_operand(n), _part_type(b, n.op, n.type)
    if amount < 0 or not 0 < type < n.type:
        return None
    parts, (moved, bits) = split_parts(b, n.args[0], type), divmod(amount, type)
    if n.op == op.SHL:
        kept = _shift_often(b, op.SHL, parts[: len(parts) - moved], bits)
        return join_parts(b, [b.constant(type, 0)] * moved + kept)
    fill = [_fill(b, n.op, parts[-1])] * moved if moved else []
    return join_parts(b, _shift_often(b, n.op, parts[moved:], bits) + fill)


def shift_back_through_carry(b: Builder, n: Node) -> Node | None:
    """One part too many moves, and then the bits go back."""
    back = op.SRL if n.op == op.SHL else op.SHL
    amount, type = constant_operand(n), _part_type(b, back, n.type)
    if amount < 0 or not type or amount % type <= type // 2:
        return None
    parts, (moved, bits) = split_parts(b, n.args[0], type), divmod(amount, type)
    if n.op == op.SHL:
        zero = b.constant(type, 0)
        kept = _shift_often(b, back, [zero, *parts[: len(parts) - moved]], type - bits)
        return join_parts(b, [zero] * moved + kept[:-1])
    fill = _fill(b, n.op, parts[-1])
    kept = _shift_often(b, back, [*parts[moved:], fill], type - bits)
    return join_parts(b, kept[1:] + [fill] * moved)


def _fill(b: Builder, code: int, highest: Node) -> Node:
    return sign_mask(b, highest) if code == op.SRA else b.constant(highest.type, 0)
