"""Where each register is live.

Virtual registers are in SSA form, apart from tied ones that are redefined within their block. So
each is followed back from its uses to its definition, which costs as much as the range is long.
Physical registers are live only within a block, around calls.
"""

from typing import Final, final

from targetsmith.codegen.allocate.points import CHUNK, mark
from targetsmith.codegen.allocate.ranges import ITS_HALF, MY_HALF, SAME, Hint, Range
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, Instr
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target.model import NONE

LONGEST_RECIPE: Final = 3


@final
class Liveness:
    def __init__(self, function: Function, registers: RegisterFile) -> None:
        self.function = function
        self.registers = registers
        self.starts: list[int] = []
        self.ends: list[int] = []
        """The first and the last point of each block."""
        self.block_at: list[int] = []
        """For each instruction, which is half a point."""
        for block in function.blocks:
            self.starts.append(2 * len(self.block_at))
            self.block_at += [block.number] * (len(block.code) + 1)
            self.ends.append(2 * len(self.block_at) - 1)
        self.frequencies = [block.frequency for block in function.blocks]
        chunk_count = 2 * len(self.block_at) // CHUNK + 1
        self.block_starts = [0] * chunk_count
        self.calls = [0] * chunk_count
        """The late points of calls."""
        self.fixed = [[0] * chunk_count for _ in range(registers.unit_count)]
        """For each unit, where instructions name it."""

        count = len(function.allowed)
        self.ranges: list[Range | None] = [None] * count
        self._defined_at = [NONE] * count
        self._far_uses: list[list[int] | None] = [None] * count
        self._since = [0] * registers.unit_count
        self._last_call = 0
        self._reach = [NONE] * len(function.blocks)
        for block in function.blocks:
            self._scan(block)
        for block in function.blocks:
            self._scan_phi_uses(block)
        for number in range(count):
            self._extend(number)

    def range_of(self, register: int) -> Range:
        found = self.ranges[register - FIRST_VIRTUAL]
        assert found is not None, f"virtual register {register - FIRST_VIRTUAL} is never defined"
        return found if found.merged_into is None else found.leader()

    def frequency_at(self, point: int) -> float:
        return self.frequencies[self.block_at[point >> 1]]

    def _create(self, register: int, point: int) -> Range:
        number = register - FIRST_VIRTUAL
        made = Range(self.function.register_types[number], self.function.allowed[number])
        self.ranges[number] = made
        self._defined_at[number] = point
        return made

    def _scan(self, block: Block) -> None:
        start = point = self._last_call = self.starts[block.number]
        mark(self.block_starts, start, start)
        for merge in block.merges:
            self._create(merge.defs[0], start)
        for instr in block.code:
            point += 2
            for register in instr.uses:
                if register < FIRST_VIRTUAL:
                    self._use_physical(register, point)
                    continue
                used = self.range_of(register)
                used.sites.append(point)
                if self._defined_at[register - FIRST_VIRTUAL] < start:
                    self._note_far_use(register, point)
                if instr.flags & machine.RETURNS:  # it comes after the registers are restored
                    used.allowed &= ~self.registers.needs_saving
            if instr.flags & machine.CALLS:
                self._last_call = point + 1
                mark(self.calls, point + 1, point + 1)
            for register in instr.opcode.clobbers:
                for unit in self.registers.units[register]:
                    mark(self.fixed[unit], point, point + 1)
            self._define(instr, point)
            if not instr.opcode.parts:
                self._hint(instr, point, block.frequency)

    def _define(self, instr: Instr, point: int) -> None:
        for index, register in enumerate(instr.defs):
            first = point if instr.opcode.early_defs >> index & 1 else point + 1
            if register < FIRST_VIRTUAL:
                for unit in self.registers.units[register]:
                    self._since[unit] = first
                    mark(self.fixed[unit], first, point + 1)
                continue
            defined = self.ranges[register - FIRST_VIRTUAL]
            if defined is None:
                defined = self._create(register, first)
                if not instr.flags and len(instr.defs) == 1:
                    self._find_recipe(defined, instr)
            if first == point:
                defined.sites.append(point)
            defined.sites.append(point + 1)
            defined.defs.append(point + 1)

    def _find_recipe(self, defined: Range, instr: Instr) -> None:
        """A constant can be made again, if its instructions need no register but its own."""
        opcode = instr.opcode
        if opcode is machine.COPY or opcode.early_defs or len(instr.uses) > 1:
            return
        if any(self.registers.allocatable >> register & 1 for register in opcode.clobbers):
            return
        if not instr.uses:
            defined.recipe = [instr.clone()]
        elif instr.uses[0] >= FIRST_VIRTUAL and opcode.parts:
            inner = self.range_of(instr.uses[0])
            if 0 < len(inner.recipe) < LONGEST_RECIPE and defined.allowed & ~inner.allowed == 0:
                defined.recipe = [*inner.recipe, instr.clone()]

    def _use_physical(self, register: int, point: int) -> None:
        for unit in self.registers.units[register]:
            mark(self.fixed[unit], max(self._since[unit], self._last_call), point)

    def _note_far_use(self, register: int, point: int) -> None:
        uses = self._far_uses[register - FIRST_VIRTUAL]
        if uses is None:
            self._far_uses[register - FIRST_VIRTUAL] = [point]
        else:
            uses.append(point)

    def _scan_phi_uses(self, block: Block) -> None:
        for merge in block.merges:
            for index, register in enumerate(merge.uses):
                if register != NONE:
                    self._note_far_use(register, self.ends[block.predecessors[index].number])

    def _hint(self, instr: Instr, point: int, gain: float) -> None:
        """For moves between virtual registers, this is left to coalescing."""
        opcode = instr.opcode
        if opcode is machine.COPY:
            if instr.defs[0] < FIRST_VIRTUAL or instr.uses[0] < FIRST_VIRTUAL:
                self.relate(instr.defs[0], point + 1, instr.uses[0], point, NONE, gain)
        elif opcode is machine.EXTRACT:
            self.relate(instr.defs[0], point + 1, instr.uses[0], point, instr.number(0), gain)
        elif opcode is machine.JOIN:
            for half in range(2):
                self.relate(instr.uses[half], point, instr.defs[0], point + 1, half, gain)

    def relate(
        self, part: int, part_at: int, other: int, other_at: int, half: int, gain: float
    ) -> None:
        """Hint that `part` be the same register as `other`, or one of its halves."""
        if part >= FIRST_VIRTUAL:
            relation = SAME if half == NONE else ITS_HALF + half
            self.range_of(part).hints.append(Hint(part_at, other, relation, gain))
        if other >= FIRST_VIRTUAL:
            relation = SAME if half == NONE else MY_HALF + half
            self.range_of(other).hints.append(Hint(other_at, part, relation, gain))

    def _extend(self, number: int) -> None:
        live, first = self.ranges[number], self._defined_at[number]
        if live is None:
            return
        far_uses = self._far_uses[number]
        if far_uses is None:
            live.points.add(first, live.sites[-1] if live.sites else first + 1)
            return
        home, reach, blocks = self.block_at[first >> 1], self._reach, self.function.blocks
        reach[home] = first | 1
        for site in live.sites:
            if site <= self.ends[home]:
                reach[home] = max(reach[home], site)
        touched = [home]
        for point in far_uses:
            block = self.block_at[point >> 1]
            if reach[block] == NONE:
                touched.append(block)
            reach[block] = max(reach[block], point)
        index = 1
        while index < len(touched):
            for predecessor in blocks[touched[index]].predecessors:
                if reach[predecessor.number] == NONE:
                    touched.append(predecessor.number)
                reach[predecessor.number] = self.ends[predecessor.number]
            index += 1
        touched.sort()
        last = NONE
        for block in touched:
            start = self._defined_at[number] if block == home else self.starts[block]
            if start != last + 1 or last == NONE:
                if last != NONE:
                    live.points.add(first, last)
                first = start
            last, reach[block] = reach[block], NONE
        live.points.add(first, last)
