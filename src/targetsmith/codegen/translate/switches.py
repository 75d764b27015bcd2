"""A `switch` as a binary search over ranges of cases, ending in jump tables and bit tests."""

from typing import Final, final

from targetsmith.codegen.function import Block, JumpTable
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.translate.branches import branch_on_comparison
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, unsigned

FEWEST_FOR_A_TABLE: Final = 5
MOST_IN_A_ROW: Final = 3
"""So few ranges are tested one after the other."""
ENTRIES_PER_RANGE: Final = 10
ENTRIES_PER_RANGE_FOR_SIZE: Final = 3
OUT_OF_RANGE_CHANCE: Final = 0.1


@final
class _Range:
    def __init__(self, first: int, target: Block) -> None:
        self.first = first
        self.last = first
        self.target = target


def switch(
    b: Builder, value: Node, cases: list[tuple[int, Block]], default: Block, is_total: bool
) -> None:
    """`is_total` says that the value is always one of the cases."""
    bits = value.type
    lowest, highest = -(1 << bits - 1), (1 << bits - 1) - 1
    type = b.registers.container(bits)
    if type != bits and bits not in b.rules.narrow_widths:
        cases = [(unsigned(number, bits), target) for number, target in cases]
        value, lowest, highest = b.convert(op.ZEXT, value, type), 0, (1 << bits) - 1
    value = b.convert(op.SEXT, value, type)
    if value.ones >= 0:
        lowest, highest = 0, min(highest, value.ones)
    ranges: list[_Range] = []
    for number, target in sorted(cases, key=lambda case: case[0]):
        if target is default or not lowest <= number <= highest:
            is_total = False
        elif ranges and ranges[-1].last + 1 == number and ranges[-1].target is target:
            ranges[-1].last = number
        else:
            ranges.append(_Range(number, target))
    _Search(b, value, default, is_total).run(ranges, lowest, highest)


@final
class _Search:
    def __init__(self, b: Builder, value: Node, default: Block, is_total: bool) -> None:
        self._b = b
        self._value = value
        self._default = default
        self._is_total = is_total

    def run(self, ranges: list[_Range], lowest: int, highest: int) -> None:
        """The value is known to lie between `lowest` and `highest`."""
        b = self._b
        if self._suits_bit_tests(ranges):
            self._test_bits(ranges, self._index(ranges, lowest, highest))
        elif self._suits_a_table(ranges):
            self._jump_through_table(ranges, self._index(ranges, lowest, highest))
        elif len(ranges) <= MOST_IN_A_ROW:
            self._test_in_a_row(ranges, lowest, highest)
        else:
            middle = _dividing_point(ranges)
            below, above, pivot = b.new_block(), b.new_block(), ranges[middle].first
            self._branch(op.LT, self._value, pivot, below, above, middle / len(ranges))
            b.enter(below)
            self.run(ranges[:middle], lowest, pivot - 1)
            b.enter(above)
            self.run(ranges[middle:], pivot, highest)

    def _branch(
        self, condition: int, left: Node, right: int, yes: Block, no: Block, chance: float
    ) -> None:
        branch_on_comparison(
            self._b, condition, left, self._b.constant(left.type, right), yes, no, chance
        )

    def _test_in_a_row(self, ranges: list[_Range], lowest: int, highest: int) -> None:
        b, value = self._b, self._value
        for index, each in enumerate(ranges):
            left = len(ranges) - index
            if (each.first <= lowest and highest <= each.last) or (left == 1 and self._is_total):
                b.jump(each.target)
                return
            rest, chance = b.new_block(), 1 / (left + 1)
            if each.first == each.last:
                self._branch(op.EQ, value, each.first, each.target, rest, chance)
            elif each.first <= lowest:
                self._branch(op.LE, value, each.last, each.target, rest, chance)
            else:
                offset = b.by(op.SUB, value, each.first)
                self._branch(op.ULE, offset, each.last - each.first, each.target, rest, chance)
            lowest = each.last + 1 if each.first <= lowest else lowest
            b.enter(rest)
        b.jump(self._default)

    def _index(self, ranges: list[_Range], lowest: int, highest: int) -> Node:
        """The value less the first case, where it is among the cases' span."""
        b, first, last = self._b, ranges[0].first, ranges[-1].last
        index = b.by(op.SUB, self._value, first)
        if not self._is_total and (lowest < first or last < highest):
            inside = b.new_block()
            self._branch(
                op.ULE, index, last - first, inside, self._default, 1 - OUT_OF_RANGE_CHANCE
            )
            b.enter(inside)
        return index

    def _suits_bit_tests(self, ranges: list[_Range]) -> bool:
        b = self._b
        word = b.registers.word
        if len(ranges) < 3 or ranges[-1].last - ranges[0].first >= word:
            return False
        targets = len({each.target.number for each in ranges})
        return targets <= 3 and len(ranges) >= 2 * targets + 1 and b.rules.has(op.SHL, word, word)

    def _test_bits(self, ranges: list[_Range], index: Node) -> None:
        b = self._b
        masks: dict[Block, int] = {}
        for each in ranges:
            ones = (2 << each.last - each.first) - 1 << each.first - ranges[0].first
            masks[each.target] = masks.get(each.target, 0) | ones
        word = b.registers.word
        bit = b.binary(op.SHL, b.constant(word, 1), b.resize(index, word))
        for target, mask in masks.items():
            rest = b.new_block()
            self._branch(op.NE, b.by(op.AND, bit, mask), 0, target, rest, 0.5)
            b.enter(rest)
        b.jump(self._default)

    def _suits_a_table(self, ranges: list[_Range]) -> bool:
        b = self._b
        if len(ranges) < FEWEST_FOR_A_TABLE or not b.rules.has(op.BRIND, VOID, b.registers.pointer):
            return False
        allowed = ENTRIES_PER_RANGE_FOR_SIZE if b.function.optimize_size else ENTRIES_PER_RANGE
        return ranges[-1].last - ranges[0].first < allowed * len(ranges)

    def _jump_through_table(self, ranges: list[_Range], index: Node) -> None:
        b, first = self._b, ranges[0].first
        filler = ranges[0].target if self._is_total else self._default
        entries = [filler] * (ranges[-1].last - first + 1)
        for each in ranges:
            for number in range(each.first, each.last + 1):
                entries[number - first] = each.target
        block, pointer = b.block, b.registers.pointer
        block.table = JumpTable(f"{b.function.label_prefix}t{block.number}", entries)
        targets = dict.fromkeys(entries)
        for target in targets:
            block.link(target, 1 / len(targets))
        offset = b.by(op.MUL, b.resize(index, pointer), pointer // 8)
        address = b.binary(op.ADD, offset, b.symbol(block.table.label))
        b.add(Node(op.BRIND, VOID, [b.load(op.LOAD, pointer, pointer, address)]))


def _dividing_point(ranges: list[_Range]) -> int:
    """The widest gap in the middle half, so that dense runs tend to stay whole."""
    middle, quarter = len(ranges) // 2, max(1, len(ranges) // 4)
    best = middle
    for index in range(quarter, len(ranges) - quarter + 1):
        gap = ranges[index].first - ranges[index - 1].last
        if gap > ENTRIES_PER_RANGE * (ranges[best].first - ranges[best - 1].last):
            best = index
    return best
