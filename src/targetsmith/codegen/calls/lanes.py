"""Vectors as arguments.

Each lane is an argument of its own. But where a convention would pass the address of an integer of
as many parts, and the lanes live in integer registers, they go as that integer: one lane to a part.
"""

from collections.abc import Callable
from typing import final

from targetsmith.codegen.calls.convention import Assigner, Passed
from targetsmith.codegen.graph.builder import WIDEST_INTEGER, Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.parts import join_parts, split_parts
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width


@final
class Group:
    """Scalars from the one numbered `start` on, and what is passed for them."""

    def __init__(self, whole: Passed, start: int, first: Passed) -> None:
        self.whole = whole
        self._start = start
        self._first = first

    def join(self, b: Builder, values: list[Node]) -> Node:
        if self.whole is self._first:
            return values[self._start]
        type = _part_type(b, self._first)
        parts = [
            b.resize(b.convert(op.BITCONVERT, lane, bit_width(lane.type)), type, op.ANYEXT)
            for lane in values[self._start : self._start + self._first.lanes]
        ]
        parts += [b.undefined(type)] * (self.whole.type // type - len(parts))
        return join_parts(b, parts[::-1] if b.rules.target.big_endian else parts)

    def split(self, b: Builder, whole: Node) -> list[Node]:
        if self.whole is self._first:
            return [whole]
        parts, type = split_parts(b, whole, _part_type(b, self._first)), self._first.type
        parts = (parts[::-1] if b.rules.target.big_endian else parts)[: self._first.lanes]
        return [b.convert(op.BITCONVERT, b.resize(part, bit_width(type)), type) for part in parts]


def group_lanes(
    b: Builder, scalars: list[Passed], new_assigner: Callable[[Builder], Assigner]
) -> list[Group]:
    groups: list[Group] = []
    start = 0
    while start < len(scalars):
        whole = first = scalars[start]
        if first.lanes > 1 and not (first.type < 0 and b.registers.holds(first.type)):
            bits = _part_type(b, first) << (first.lanes - 1).bit_length()
            probe = Passed(bits, first.facts, first.alignment)
            if bits <= WIDEST_INTEGER and new_assigner(b).assign(probe) and probe.is_indirect:
                whole = Passed(bits, first.facts, min(first.alignment, b.registers.word // 8))
        groups.append(Group(whole, start, first))
        start += 1 if whole is first else first.lanes
    return groups


def _part_type(b: Builder, lane: Passed) -> int:
    return b.registers.container(bit_width(lane.type))
