"""The program as the native engine sees it: blocks of handlers and fields. See engine.h.

A block runs from where control came in to the next instruction that may jump, with its delay slot.
Blocks may overlap. Native code counts how often it enters each one, and all else follows from that.
"""

from array import array
from collections.abc import Callable
from itertools import pairwise
from typing import Final, NamedTuple, final

from targetsmith.sim.gaps import Gaps
from targetsmith.sim.machine import Decoded, Machine
from targetsmith.sim.native import c_source
from targetsmith.sim.native.state import (
    GRANULES_OFFSET,
    HEADERS_OFFSET,
    TABLE_OFFSET,
    TABLE_SIZE,
    State,
    address_of,
    set_to_words,
    set_words,
)
from targetsmith.sim.routines.micro import ALWAYS

_LONGEST: Final = 128

# The words of struct block
_LENGTH: Final = 1
_COUNT: Final = 2
_START: Final = 3
_NEXT: Final = 5
_STALLS: Final = 7
_UNUSABLE: Final = (1 << 63) - 1


class Part(NamedTuple):
    """One handler's share of a block."""

    kind: int
    fields: list[int]
    completed: int
    """How many of the block's instructions come before it."""
    is_after_move: bool = False
    """Whether it checks what the instruction before has done to the stack pointer."""


@final
class Block:
    def __init__(self, address: int, header: int) -> None:
        self.address = address
        self.header = header
        """The index of its first word in the state. It never moves, as other blocks link to it."""
        self.words = array("Q")
        self.instructions: list[Decoded] = []
        """Empty once its code is overwritten."""
        self.parts: list[Part] = []
        self.offsets: list[int] = []
        """Of each part, among the words."""
        self.may_change = False

    def word_address(self, part: int) -> int:
        return address_of(self.words) + 8 * self.offsets[part]

    def link_address(self, is_taken: bool) -> int:
        return address_of(self.words) + 8 * (len(self.words) - (3 if is_taken else 2))


@final
class Blocks:
    def __init__(
        self, machine: Machine, gaps: Gaps, state: State, handler: Callable[[int], int | None]
    ) -> None:
        """Until a program rewrites code, its blocks are made for good, even in writable memory."""
        self._machine = machine
        self._gaps = gaps
        self._state = state
        self._words = state.words
        self._handler = handler
        self._set_words = set_words(machine)
        self._free = HEADERS_OFFSET // 8
        self._by_address: dict[int, Block] = {}
        self.positions: dict[int, tuple[Block, Part]] = {}
        """By the host's address of a handler's word."""
        self._cold: dict[int, Block] = {}
        self._fixed: set[int] = set()
        self._holders: dict[int, set[Block]] = {}
        """The blocks that each instruction is in, unless it is among the fixed."""

    def get(self, address: int) -> Block | None:
        """The block at an address, unless the instruction there is one for the interpreter."""
        block = self._by_address.get(address)
        if block is not None and block.instructions:
            return block
        instructions = self._decode(address)
        size = _STALLS + 1 + 2 * self._set_words
        if not instructions or 8 * (self._free + size) > GRANULES_OFFSET:
            return None
        if block is None:
            block = self._by_address[address] = Block(address, self._free)
            self._free += size
            row = TABLE_OFFSET // 8 + address % TABLE_SIZE
            self._words[block.header + _NEXT] = self._words[row]
            self._words[row] = self._state.address + 8 * block.header
        self._fill(block, instructions)
        return block

    def drop(self, addresses: set[int]) -> bool:
        """The blocks that have an instruction at one of these. Tells whether that can be done."""
        for address in addresses:
            for block in self._holders.pop(address, ()):
                self._settle(block)
                for index in range(len(block.parts)):
                    del self.positions[block.word_address(index)]
                self._cold.pop(block.address, None)
                self._words[block.header + _LENGTH] = _UNUSABLE
                block.instructions, block.parts = [], []
        return self._fixed.isdisjoint(addresses)

    def take_hot(self, least_count: int) -> list[Block]:
        """The blocks that have run so often and were not taken before, by address."""
        counts = self._words[_COUNT:]
        hot = [at for at, block in self._cold.items() if counts[block.header] >= least_count]
        return [self._cold.pop(address) for address in sorted(hot)]

    def start_with(self, block: Block, code: int) -> None:
        self._words[block.header + _START] = code

    def settle(self) -> None:
        """Move all counts to the machine's instructions."""
        for block in self._by_address.values():
            self._settle(block)

    def cut_short(self, block: Block, completed: int) -> None:
        """Correct the counters for a run of a block that did not reach its end."""
        machine, done = self._machine, block.instructions[:completed]
        self._words[block.header + _COUNT] -= 1
        self._credit(done, 1)
        machine.steps -= len(block.instructions) - completed
        machine.extra_cycles -= self._extra_cycles(block.instructions) - self._extra_cycles(done)

    def _settle(self, block: Block) -> None:
        words, lost, pipeline = self._words, self._machine.lost, self._machine.target.pipeline
        self._credit(block.instructions, words[block.header + _COUNT])
        lost[block.address] += words[block.header + _STALLS] * pipeline.load_use
        words[block.header + _COUNT] = words[block.header + _STALLS] = 0
        for part, offset in zip(block.parts, block.offsets, strict=False):
            if part.kind >= 0 and block.instructions[part.completed].routine.taken is not None:
                counter, jump = offset + 1 + len(part.fields), block.instructions[part.completed]
                lost[jump.address] += block.words[counter] * pipeline.taken_branch
                block.words[counter] = 0

    def _credit(self, instructions: list[Decoded], times: int) -> None:
        machine = self._machine
        for decoded in instructions:
            machine.credit(decoded, times)
        for decoded in self._stalled(instructions):
            machine.lost[decoded.address] += times * machine.target.pipeline.load_use

    def _stalled(self, instructions: list[Decoded]) -> list[Decoded]:
        pairs = pairwise(instructions if self._set_words else ())
        return [second for first, second in pairs if first.loads & second.uses]

    def _extra_cycles(self, instructions: list[Decoded]) -> int:
        stalls = len(self._stalled(instructions)) * self._machine.target.pipeline.load_use
        return stalls + sum([decoded.extra_cycles for decoded in instructions])

    def _decode(self, address: int) -> list[Decoded]:
        instructions: list[Decoded] = []
        while len(instructions) < _LONGEST and (decoded := self._native(address)):
            if decoded.has_delay_slot:
                slot = None if decoded.routine.reads_counters else self._native(decoded.end)
                if slot is not None and slot.routine.taken is None and not slot.has_delay_slot:
                    instructions += [decoded, slot]
                break
            instructions.append(decoded)
            if decoded.routine.taken is not None or decoded.routine.reads_counters:
                break
            address = decoded.end
        return instructions

    def _native(self, address: int) -> Decoded | None:
        """The instruction at an address, if native code can do it."""
        machine = self._machine
        decoded = None if address in machine.breakpoints else machine.decode(address)
        if decoded is None or self._gaps.at_risk(decoded):
            return None
        routine = decoded.routine
        if routine.requests and any(each.guard is ALWAYS for each in routine.requests):
            return None
        if decoded.moves_stack and routine.taken is not None:  # it may only push or pop
            read = machine.cell_set(decoded, routine.read_cells)
            if machine.stack_cells & (machine.cell_set(decoded, routine.loaded_cells) | ~read):
                return None
        return None if self._handler(decoded.function) is None else decoded

    def _fill(self, block: Block, instructions: list[Decoded]) -> None:
        block.instructions, block.parts, block.offsets = instructions, _parts(instructions), []
        words: list[int] = []
        for part in block.parts:
            block.offsets.append(len(words))
            words += [self._handler(part.kind) or 0, *part.fields]
            if part.kind >= 0 and instructions[part.completed].routine.taken is not None:
                words.append(0)
        first, last = instructions[0], instructions[-1]
        block.words = array("Q", [*words, 0, 0, last.end])
        start = address_of(block.words)
        for part, offset in zip(block.parts, block.offsets, strict=True):
            self.positions[start + 8 * offset] = (block, part)
        is_writable = any(each.is_writable for each in instructions)
        block.may_change = is_writable and self._machine.rewrites_code
        if block.may_change:
            for decoded in instructions:
                self._holders.setdefault(decoded.address, set()).add(block)
        else:
            self._fixed.update([decoded.address for decoded in instructions])
        self._cold[block.address] = block
        self._state.put(block.header, [
            block.address, len(instructions), 0, words[0], start, self._words[block.header + _NEXT],
            self._extra_cycles(instructions) % (1 << 64), 0,
            *set_to_words(first.uses, self._set_words), *set_to_words(last.loads, self._set_words),
        ])  # fmt: skip


def _parts(instructions: list[Decoded]) -> list[Part]:
    """The stack pointer is checked after an instruction writes it, or before if that is a jump."""
    parts: list[Part] = []
    for index, decoded in enumerate(instructions):
        jumps = decoded.routine.taken is not None
        if decoded.moves_stack and jumps:
            parts.append(Part(c_source.CHECK_STACK, [], index))
        parts.append(Part(decoded.function, decoded.fields, index))
        if decoded.moves_stack and not jumps:
            parts.append(Part(c_source.CHECK_STACK, [], index + 1, True))
    if len(instructions) > 1 and instructions[-2].has_delay_slot:
        is_fixed = instructions[-2].routine.destination.is_fixed
        ending = c_source.END_FIXED_SLOT if is_fixed else c_source.END_SLOT
    elif instructions[-1].routine.taken is None:
        ending = c_source.END_PLAIN
    else:
        return parts
    return [*parts, Part(ending, [], len(instructions))]
