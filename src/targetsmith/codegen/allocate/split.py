"""Cut a range that got no register into pieces that may each get one.

First by loops, so that a value is in a register where it is used most; then around calls that are
rarer than its uses; then by blocks; and last in halves, down to single instructions. A piece begins
and ends at a site or at the boundary of a block, so that a move can be put there.
"""

from bisect import bisect_left, bisect_right
from typing import final

from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.ranges import AROUND_CALLS, BY_BLOCKS, BY_LOOPS, Range
from targetsmith.codegen.flow import Flow
from targetsmith.ir.graph import Loop, LoopForest


@final
class Splitter:
    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._loops: LoopForest | None = None

    def split(self, live: Range) -> list[Range]:
        pieces = self._pieces(live) if live.sites else []
        pieces = [piece for piece in pieces if _needs_register(piece)]
        for hint in live.hints if len(live.hints) * len(pieces) < 1 << 12 else []:
            for piece in pieces:
                if piece.points.contains(hint.point):
                    piece.hints.append(hint)
        return pieces

    def _pieces(self, live: Range) -> list[Range]:
        liveness = self._liveness
        numbers = {liveness.block_at[site >> 1] for site in live.sites}
        numbers.update(
            [liveness.block_at[point >> 1] for point in live.points.among(liveness.block_starts)]
        )
        blocks = sorted(numbers)
        calls = live.points.among(liveness.calls)
        if len(blocks) > 1 and live.stage == BY_LOOPS:
            pieces = self._by_loops(live, blocks)
            if pieces:
                return pieces
        if len(blocks) > 1 and calls and live.stage <= AROUND_CALLS:
            call_blocks = {liveness.block_at[call >> 1] for call in calls}
            if (
                sum([liveness.frequencies[block] for block in sorted(call_blocks)])
                < live.use_cost / 2
            ):
                return self._around_calls(live, blocks, calls)
        pieces = self._runs(live, live.sites, calls)
        is_same = len(pieces) == 1 and pieces[0].points.count() == live.points.count()
        return _halves(live) if is_same else pieces

    def _by_loops(self, live: Range, blocks: list[int]) -> list[Range]:
        """A piece for each outermost loop that holds some of the range, and one for the rest."""
        if self._loops is None:
            self._loops = Flow(self._liveness.function).loops
        loops = self._loops
        around = loops.innermost[blocks[0]]
        for block in blocks:
            while around is not None and not loops.contains(around, block):
                around = around.parent
        rest = _piece(live, AROUND_CALLS)
        pieces: dict[int, Range] = {}
        for block in blocks:
            loop = _child_towards(around, loops.innermost[block])
            if loop is not None and loop.number not in pieces:
                pieces[loop.number] = _piece(live, BY_LOOPS)
            piece = rest if loop is None else pieces[loop.number]
            _take(piece, live, self._liveness.starts[block], self._liveness.ends[block])
        return [rest, *pieces.values()] if pieces else []

    def _around_calls(self, live: Range, blocks: list[int], calls: list[int]) -> list[Range]:
        liveness, sites = self._liveness, live.sites
        main = _piece(live, BY_BLOCKS)
        between: list[int] = []
        for block in blocks:
            start, end = liveness.starts[block], liveness.ends[block]
            own_calls = calls[bisect_left(calls, start) : bisect_right(calls, end)]
            if not own_calls:
                _take(main, live, start, end)
                continue
            before, after = bisect_left(sites, own_calls[0]), bisect_right(sites, own_calls[-1])
            if before and sites[before - 1] >= start:
                _take(main, live, start, sites[before - 1])
            between += sites[before:after]
            if after < len(sites) and sites[after] <= end:
                _take(main, live, sites[after], end)
        return [main, *self._runs(live, between, calls)]

    def _runs(self, live: Range, sites: list[int], calls: list[int]) -> list[Range]:
        """A piece for each run of sites in one block with no call between them."""
        block_at = self._liveness.block_at
        pieces: list[Range] = []
        first = 0
        for index, site in enumerate(sites):
            if index + 1 < len(sites) and block_at[sites[index + 1] >> 1] == block_at[site >> 1]:
                if bisect_left(calls, site) == bisect_left(calls, sites[index + 1]):
                    continue
            pieces.append(_piece(live, BY_BLOCKS))
            _take(pieces[-1], live, sites[first], site)
            first = index + 1
        return pieces


def _child_towards(ancestor: Loop | None, loop: Loop | None) -> Loop | None:
    if loop is ancestor:
        return None
    while loop is not None and loop.parent is not ancestor:
        loop = loop.parent
    return loop


def _piece(live: Range, stage: int) -> Range:
    piece = Range(live.type, live.allowed)
    piece.whole = live.whole
    piece.stage = stage
    return piece


def _take(piece: Range, live: Range, first: int, last: int) -> None:
    piece.points.add_shared(live.points, first, last)
    sites = live.sites[bisect_left(live.sites, first) : bisect_right(live.sites, last)]
    piece.sites += sites
    piece.defs += [site for site in sites if site & 1]


def _needs_register(piece: Range) -> bool:
    """A constant that a piece only defines is not made there at all."""
    return len(piece.sites) > (len(piece.defs) if piece.whole.recipe else 0)


def _halves(live: Range) -> list[Range]:
    """Cut at the widest gap between two instructions, in the middle half if there are many."""
    sites = live.sites
    margin = len(sites) // 4 if len(sites) > 16 else 0
    cut, widest = 0, 0
    for index in range(1, len(sites)):
        gap = (sites[index] >> 1) - (sites[index - 1] >> 1)
        if gap > widest and (margin <= index <= len(sites) - margin or not cut):
            cut, widest = index, gap
    pieces = [_piece(live, BY_BLOCKS), _piece(live, BY_BLOCKS)]
    _take(pieces[0], live, sites[0], sites[cut - 1])
    _take(pieces[1], live, sites[cut], sites[-1])
    return pieces
