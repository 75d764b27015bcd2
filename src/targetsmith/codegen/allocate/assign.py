"""Give each range a register: by priority, with eviction and splitting, as LLVM's greedy allocator.

Long ranges go first. One that finds no register free evicts ranges of lower weight, which queue up
again; failing that it is split, and whatever of it lies in no piece lives on the stack. Weights
only rise along a chain of evictions and pieces only shrink, so this ends.
Interference is by register unit, which covers sub-registers and pairs.
"""

from heapq import heappop, heappush
from typing import Final, final

from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.ranges import ITS_HALF, MY_HALF, SAME, Hint, Range
from targetsmith.codegen.allocate.split import Splitter
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL
from targetsmith.target.model import NONE
from targetsmith.target.types import type_name

UNSPLITTABLE: Final = 1e15
SIZE_BIAS: Final = 50
"""Points added to each range's size, so that short ranges are weighed mostly by their uses."""
SAVE_COST: Final = 2.0
"""Of first using a callee-saved register, for each entry to the function."""
QUEUE_BITS: Final = 26


@final
class Assigner:
    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._registers = registers = liveness.registers
        self._splitter = Splitter(liveness)
        self.busy = [masks.copy() for masks in liveness.fixed]
        """For each unit, where it is taken."""
        self._owners: list[dict[int, list[Range]]] = [{} for _ in range(registers.unit_count)]
        """For each unit and chunk, the ranges there."""
        self.usable = registers.allocatable & ~registers.scratch
        if liveness.function.has_frame_pointer():
            self.usable &= ~registers.overlapping([registers.frame_pointer])
        self.unsaved = registers.needs_saving
        """The registers that would cost a save if they were used."""
        if any(liveness.calls) and registers.return_address != NONE:
            self.unsaved &= ~registers.overlapping([registers.return_address])
        self._ranges: list[Range] = []
        self._queue: list[int] = []

    def run(self) -> None:
        for live in self._liveness.ranges:
            if live is not None and live.merged_into is None:
                live.sites.sort()
                self._admit(live)
        queue = self._queue
        while queue:
            live = self._ranges[heappop(queue) & (1 << QUEUE_BITS) - 1]
            allowed = live.allowed & self.usable
            crosses_call = live.points.meets(self._liveness.calls)
            if crosses_call:
                allowed &= self._registers.preserved
            register = self._free_register(live, allowed, crosses_call)
            if register == NONE:
                register = self._evict_for(live, allowed, crosses_call)
            if register != NONE:
                self.assign(live, register)
            else:
                self._split(live)

    def _admit(self, live: Range) -> None:
        liveness, points = self._liveness, live.points
        cost = 0.0
        for site in live.sites:
            cost += liveness.frequency_at(site)
        if live.whole().recipe:
            for site in live.defs:
                cost -= liveness.frequency_at(site)
            cost *= len(live.whole().recipe) * 0.9
        live.use_cost = cost
        if live.sites and points.first() >> 1 == points.last() >> 1:
            live.weight = UNSPLITTABLE - live.allowed.bit_count()
        else:
            live.weight = min(cost / (points.count() + SIZE_BIAS), UNSPLITTABLE / 2)
        self._enqueue(live)

    def _enqueue(self, live: Range) -> None:
        """Ranges that span blocks go first, longest first; then local ones in their order."""
        block_at, points = self._liveness.block_at, live.points
        first = points.first()
        is_local = block_at[first >> 1] == block_at[points.last() >> 1] and len(points.chunks) <= 3
        rank = first if is_local else -points.count()
        for hint in live.hints:
            if hint.register < FIRST_VIRTUAL:
                rank -= 1 << 30
                break
        heappush(self._queue, (rank << QUEUE_BITS) + len(self._ranges))
        self._ranges.append(live)

    def choices(self, live: Range) -> int:
        """The registers that a range could have instead of its own, at no further move or save."""
        for hint in live.hints:
            if self._hinted(hint, live) == live.register:
                return 0
        if live.origin is not None and live.points.meets(self._liveness.block_starts):
            return 0
        allowed = live.allowed & self.usable & ~self.unsaved
        if live.points.meets(self._liveness.calls):
            allowed &= self._registers.preserved
        return allowed

    def first_free(self, live: Range, allowed: int) -> int:
        for register in self._registers.orders[live.type]:
            if allowed >> register & 1 and self.is_free(live, register):
                return register
        return NONE

    def in_the_way(self, live: Range, register: int, most: int) -> list[Range] | None:
        """None if they are more than `most`, or if an instruction names the register."""
        others: list[Range] = []
        points = live.points
        for unit in self._registers.units[register]:
            if points.meets(self._liveness.fixed[unit]):
                return None
            for index, chunk in enumerate(points.chunks):
                mask = points.masks[index]
                if self.busy[unit][chunk] & mask:
                    for other in self._owners[unit][chunk]:
                        if other.points.mask_of(chunk) & mask and other not in others:
                            others.append(other)
                    if len(others) > most:
                        return None
        return others

    def is_free(self, live: Range, register: int) -> bool:
        for unit in self._registers.units[register]:
            if live.points.meets(self.busy[unit]):
                return False
        return True

    def _is_worth_a_save(self, live: Range, crosses_call: bool) -> bool:
        entries = self._liveness.frequencies[0]
        if live.weight > UNSPLITTABLE / 2 or live.use_cost > SAVE_COST * entries:
            return True
        return not crosses_call and not live.whole().recipe and live.use_cost >= entries

    def _free_register(self, live: Range, allowed: int, crosses_call: bool) -> int:
        best, most = NONE, 0.0
        for hint in live.hints:
            register = self._hinted(hint, live)
            if register != NONE and hint.gain > most and (allowed & ~self.unsaved) >> register & 1:
                if self.is_free(live, register):
                    best, most = register, hint.gain
        if best != NONE:
            return best
        for sibling in live.whole().pieces[-4:]:
            register = sibling.register
            if register != NONE and allowed >> register & 1 and self.is_free(live, register):
                return register
        for register in self._registers.orders[live.type]:
            if allowed >> register & 1 and (best == NONE or not self.unsaved >> register & 1):
                if self.is_free(live, register):
                    if not self.unsaved >> register & 1:
                        return register
                    best = register
        return best if self._is_worth_a_save(live, crosses_call) else NONE

    def _hinted(self, hint: Hint, live: Range) -> int:
        other = hint.register
        if other >= FIRST_VIRTUAL:
            other = self._liveness.range_of(other).register
        if other == NONE or hint.relation == SAME:
            return other
        halves = self._registers.halves
        if hint.relation < MY_HALF:
            return halves[other][hint.relation - ITS_HALF]
        for register in self._registers.orders[live.type]:
            if halves[register][hint.relation - MY_HALF] == other:
                return register
        return NONE

    def _evict_for(self, live: Range, allowed: int, crosses_call: bool) -> int:
        if not self._is_worth_a_save(live, crosses_call):
            allowed &= ~self.unsaved
        best, lightest = NONE, live.weight
        for register in self._registers.orders[live.type]:
            if allowed >> register & 1:
                weight = self._heaviest(live, register, lightest)
                if weight < lightest:
                    best, lightest = register, weight
        if best != NONE:
            for other in self.in_the_way(live, best, len(self._ranges)) or []:
                self.release(other)
                self._enqueue(other)
        return best

    def _heaviest(self, live: Range, register: int, limit: float) -> float:
        """The greatest weight that is in the way, or `limit` as soon as that is reached."""
        heaviest, points = 0.0, live.points
        for unit in self._registers.units[register]:
            if points.meets(self._liveness.fixed[unit]):
                return limit
            busy, owners = self.busy[unit], self._owners[unit]
            for index, chunk in enumerate(points.chunks):
                mask = points.masks[index]
                if busy[chunk] & mask:
                    for other in owners[chunk]:
                        if other.weight > heaviest and other.points.mask_of(chunk) & mask:
                            if other.weight >= limit:
                                return limit
                            heaviest = other.weight
        return heaviest

    def assign(self, live: Range, register: int) -> None:
        live.register = register
        if self.unsaved >> register & 1:
            self.unsaved &= ~self._registers.overlapping([register])
        for unit in self._registers.units[register]:
            live.points.toggle(self.busy[unit])
            owners = self._owners[unit]
            for chunk in live.points.chunks:
                there = owners.get(chunk)
                if there is None:
                    owners[chunk] = [live]
                else:
                    there.append(live)

    def release(self, live: Range) -> None:
        for unit in self._registers.units[live.register]:
            live.points.toggle(self.busy[unit])
            for chunk in live.points.chunks:
                self._owners[unit][chunk].remove(live)
        live.register = NONE

    def _split(self, live: Range) -> None:
        if live.weight > UNSPLITTABLE / 2:
            raise Incomplete(
                f"an instruction needs more {type_name(live.type)} registers than are left",
                "the CPU needs enough registers for the operands of each instruction and pattern, "
                "beside those that are reserved or hold arguments",
            )
        live.is_split = True
        for piece in self._splitter.split(live):
            live.whole().pieces.append(piece)
            self._admit(piece)
