"""Merge the ranges that copies and phis connect, most frequent first, unless they overlap."""

from typing import Final, final

from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.ranges import Range
from targetsmith.codegen.flow import edge_frequency
from targetsmith.codegen.machine.instruction import COPY, FIRST_VIRTUAL
from targetsmith.target.model import NONE

ENOUGH_REGISTERS: Final = 4
"""A merge must not leave a range fewer than so many to choose from, if it had more."""


@final
class _Move:
    def __init__(
        self, target: int, target_at: int, source: int, source_at: int, gain: float
    ) -> None:
        self.target = target
        self.target_at = target_at
        self.source = source
        self.source_at = source_at
        self.gain = gain


def coalesce(liveness: Liveness) -> None:
    moves = _moves(liveness)
    moves.sort(key=lambda move: -move.gain)
    may_merge = not liveness.function.calls_returns_twice  # a second return needs the first values
    may_narrow = not any(each.needs for each in liveness.function.statements)
    for move in moves:
        target, source = liveness.range_of(move.target), liveness.range_of(move.source)
        if target is source:
            continue
        if may_merge and _can_merge(target, source, may_narrow):
            _merge(target, source)
        else:
            liveness.relate(
                move.target, move.target_at, move.source, move.source_at, NONE, move.gain
            )


def _moves(liveness: Liveness) -> list[_Move]:
    moves: list[_Move] = []
    for block in liveness.function.blocks:
        point = liveness.starts[block.number]
        for index, source in enumerate(block.predecessors if block.merges else []):
            is_branch = len(source.successors) > 1
            gain = edge_frequency(source, block) * (1.5 if is_branch else 1.0)
            end = liveness.ends[source.number]
            for merge in block.merges:
                if merge.uses[index] != NONE:
                    moves.append(_Move(merge.defs[0], point, merge.uses[index], end, gain))
        for instr in block.code:
            point += 2
            if instr.opcode is COPY and min(instr.defs[0], instr.uses[0]) >= FIRST_VIRTUAL:
                moves.append(_Move(instr.defs[0], point + 1, instr.uses[0], point, block.frequency))
    return moves


def _can_merge(first: Range, second: Range, may_narrow: bool) -> bool:
    """Inline assembly counts on its operands' having all the registers that it allows them."""
    if first.type != second.type or (first.allowed != second.allowed and not may_narrow):
        return False
    if (
        first.allowed != second.allowed
        and (first.allowed & second.allowed).bit_count() < ENOUGH_REGISTERS
    ):
        return False
    return not first.points.overlaps(second.points)


def _merge(first: Range, second: Range) -> None:
    if len(first.sites) + len(first.points.chunks) < len(second.sites) + len(second.points.chunks):
        first, second = second, first
    first.allowed &= second.allowed
    first.points.update(second.points)
    first.sites += second.sites
    first.defs += second.defs
    first.hints += second.hints
    first.recipe = []
    second.merged_into = first
