"""Cut a range that got no register into pieces that may each get one.

First by loops, so that a value is in a register where it is used most; then around calls that are
rarer than its uses; then by blocks; and last in halves, down to single instructions. A piece begins
and ends at a site or at the boundary of a block, so that a move can be put there.
"""

from bisect import bisect_left, bisect_right
from typing import final

from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.points import Points
from targetsmith.codegen.allocate.ranges import AROUND_CALLS, BY_BLOCKS, BY_LOOPS, Range
from targetsmith.codegen.flow import Flow
from targetsmith.ir.graph import Loop


@final
class _Regions:
    """The points of loops."""

    def __init__(self, liveness: Liveness) -> None:
        self.loops = Flow(liveness.function).loops
        self._own = [Points() for _ in range(len(self.loops.loops) + 1)]
        self._inside: dict[int, Points] = {}
        for block, loop in enumerate(self.loops.innermost):
            self.own(loop).add(liveness.starts[block], liveness.ends[block])

    def own(self, loop: Loop | None) -> Points:
        """Without those of the loops within it. None stands for the function."""
        return self._own[-1 if loop is None else loop.number]

    def inside(self, loop: Loop) -> Points:
        points = self._inside.get(loop.number)
        if points is None:
            points = self._inside[loop.number] = Points()
            for number in range(loop.number, loop.number + loop.size):
                points.update(self._own[number])
        return points


@final
class Splitter:
    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._regions: _Regions | None = None

    def split(self, live: Range) -> list[Range]:
        pieces = self._pieces(live) if live.sites else []
        pieces = [piece for piece in pieces if _needs_register(piece)]
        for hint in live.hints if len(live.hints) * len(pieces) < 1 << 12 else []:
            for piece in pieces:
                if piece.points.contains(hint.point):
                    piece.hints.append(hint)
        return pieces

    def _pieces(self, live: Range) -> list[Range]:
        liveness, points = self._liveness, live.points
        spans_blocks = (
            liveness.block_at[points.first() >> 1] != liveness.block_at[points.last() >> 1]
        )
        if spans_blocks and live.stage == BY_LOOPS:
            pieces = self._by_loops(live)
            if pieces:
                return pieces
        calls = points.among(liveness.calls)
        if spans_blocks and calls and live.stage <= AROUND_CALLS:
            call_blocks = sorted({liveness.block_at[call >> 1] for call in calls})
            if sum([liveness.frequencies[block] for block in call_blocks]) < live.use_cost / 2:
                return self._around_calls(live, call_blocks, calls)
        pieces = self._runs(live, live.sites, calls)
        is_same = len(pieces) == 1 and pieces[0].points.count() == points.count()
        return _halves(live) if is_same else pieces

    def _by_loops(self, live: Range) -> list[Range]:
        """A piece for each outermost loop that has some of the sites, and one for the rest."""
        if self._regions is None:
            self._regions = _Regions(self._liveness)
        regions, block_at, size = self._regions, self._liveness.block_at, live.points.count()
        innermost = regions.loops.innermost
        around = innermost[block_at[live.sites[0] >> 1]]
        while around is not None and live.points.shared_with(regions.inside(around)).count() < size:
            around = around.parent
        rest = _piece(live, AROUND_CALLS)
        rest.points = live.points.shared_with(regions.own(around))
        if rest.points.count() == size:
            return []
        pieces: dict[int, Range] = {}
        for site in live.sites:
            loop, piece = _child_towards(around, innermost[block_at[site >> 1]]), rest
            if loop is not None:
                if loop.number not in pieces:
                    pieces[loop.number] = _piece(live, BY_LOOPS)
                    pieces[loop.number].points = live.points.shared_with(regions.inside(loop))
                piece = pieces[loop.number]
            _add_site(piece, site)
        return [rest, *pieces.values()]

    def _around_calls(self, live: Range, call_blocks: list[int], calls: list[int]) -> list[Range]:
        liveness, sites = self._liveness, live.sites
        main = _piece(live, BY_BLOCKS)
        between: list[int] = []
        resume = 0
        for block in call_blocks:
            start, end = liveness.starts[block], liveness.ends[block]
            before = bisect_left(sites, calls[bisect_left(calls, start)])
            after = bisect_right(sites, calls[bisect_right(calls, end) - 1])
            _take(main, live, resume, max(start - 1, sites[before - 1]) if before else start - 1)
            between += sites[before:after]
            resume = min(end + 1, sites[after]) if after < len(sites) else end + 1
        _take(main, live, resume, live.points.last())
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
    piece.origin = live.whole()
    piece.stage = stage
    return piece


def _take(piece: Range, live: Range, first: int, last: int) -> None:
    if first <= last:
        piece.points.add_shared(live.points, first, last)
        for index in range(bisect_left(live.sites, first), bisect_right(live.sites, last)):
            _add_site(piece, live.sites[index])


def _add_site(piece: Range, site: int) -> None:
    piece.sites.append(site)
    if site & 1:
        piece.defs.append(site)


def _needs_register(piece: Range) -> bool:
    """A constant that a piece only defines is not made there at all."""
    return len(piece.sites) > (len(piece.defs) if piece.whole().recipe else 0)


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
