"""Where a split range is at each point, and when it is stored.

Outside its pieces a value is in its stack slot, or nowhere if it is a constant. The slot is written
either after each definition, or on leaving a piece that may hold a newer value: whichever is rarer.
Ranges that are never live together share a slot.
"""

from bisect import bisect_right
from typing import Final, final

from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.moves import RECIPE, spill_slot, stack_place
from targetsmith.codegen.allocate.points import Points
from targetsmith.codegen.allocate.ranges import Range
from targetsmith.target.model import NONE

SLOTS_TO_TRY: Final = 24


@final
class Crossing:
    """The value goes from one piece to another, or from or to its home, which is None."""

    def __init__(
        self, gap: int, source: Range | None, target: Range | None, frequency: float
    ) -> None:
        self.gap = gap
        self.source = source
        self.target = target
        self.frequency = frequency


@final
class Spilled:
    def __init__(self, whole: Range) -> None:
        self.whole = whole
        stretches: list[tuple[int, int, int]] = []
        for number, piece in enumerate(whole.pieces):
            if piece.register != NONE:
                piece.is_dirty = bool(piece.defs)
                runs = piece.points.runs()
                stretches += [(runs[i], runs[i + 1], number) for i in range(0, len(runs), 2)]
        stretches.sort()
        self.firsts = [first for first, _, _ in stretches]
        self.lasts = [last for _, last, _ in stretches]
        self.pieces = [whole.pieces[number] for _, _, number in stretches]
        self.crossings: list[Crossing] = []
        self.phi_blocks: set[int] = set()
        self.definition_cost = 0.0
        self.stores_at_definitions = False
        self.home = RECIPE

    def piece_at(self, point: int) -> Range | None:
        index = bisect_right(self.firsts, point) - 1
        return self.pieces[index] if index >= 0 and point <= self.lasts[index] else None

    def place(self, piece: Range | None) -> int:
        return self.home if piece is None else piece.register

    def choose_stores(self) -> bool:
        """Decide when to store, and say whether the value needs a slot at all."""
        following: dict[Range, list[Range]] = {}
        for crossing in self.crossings:
            if crossing.source is not None and crossing.target is not None:
                following.setdefault(crossing.source, []).append(crossing.target)
        dirty = [piece for piece in following if piece.is_dirty]
        while dirty:
            for piece in following.get(dirty.pop(), []):
                if not piece.is_dirty:
                    piece.is_dirty = True
                    dirty.append(piece)
        leaving = 0.0
        for crossing in self.crossings:
            if crossing.target is None and crossing.source is not None and crossing.source.is_dirty:
                leaving += crossing.frequency
        self.stores_at_definitions = not self.whole.recipe and self.definition_cost <= leaving
        return not self.whole.recipe

    def is_needed(self, crossing: Crossing) -> bool:
        if crossing.target is not None:
            return self.place(crossing.source) != crossing.target.register
        if self.stores_at_definitions or self.home == RECIPE:
            return False
        return crossing.source is not None and crossing.source.is_dirty


@final
class Slots:
    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._by_type: dict[int, list[tuple[int, Points]]] = {}

    def home_for(self, whole: Range) -> int:
        function = self._liveness.function
        known = self._by_type.setdefault(whole.type, [])
        for slot, taken in [] if function.calls_returns_twice else known[-SLOTS_TO_TRY:]:
            if not taken.overlaps(whole.points):
                taken.update(whole.points)
                return stack_place(slot)
        known.append((spill_slot(function, self._liveness.registers, whole.type), Points()))
        known[-1][1].update(whole.points)
        return stack_place(known[-1][0])
