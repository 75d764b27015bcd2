"""The program as the native engine sees it: blocks of handlers and fields. See engine.h.

A block runs from where control came in to the next instruction that may jump, with its delay slot.
Blocks may overlap. Native code counts how often it enters each one, and all else follows from that.
"""

from array import array
from itertools import pairwise
from typing import Final, final

from targetsmith.sim import c_source
from targetsmith.sim.c_source import TABLE_SIZE, HotBlock
from targetsmith.sim.machine import Decoded, Machine
from targetsmith.sim.micro import ALWAYS
from targetsmith.target.model import NONE

_LONGEST: Final = 64

# The words of struct block
_LENGTH: Final = 1
_COUNT: Final = 2
_START: Final = 3
_NEXT: Final = 5
_UNUSABLE: Final = (1 << 63) - 1


def address_of(words: "array[int]") -> int:
    return words.buffer_info()[0]


def set_to_words(cells: int, count: int) -> list[int]:
    return [cells >> (64 * n) & 0xFFFF_FFFF_FFFF_FFFF for n in range(count)]


@final
class Block:
    def __init__(self, header: "array[int]") -> None:
        self.header = header
        """It never moves, because other blocks link to it."""
        self.words = array("Q")
        self.instructions: list[Decoded] = []
        """Empty once its code is overwritten."""
        self.ending = NONE
        """The handler that follows the instructions, if one does."""
        self.may_get_hot = False

    def start_with(self, handler: int) -> None:
        self.header[_START] = handler


@final
class Blocks:
    def __init__(self, machine: Machine, endings: list[int], handlers: dict[int, int]) -> None:
        self._machine = machine
        self._endings = endings
        self._handlers = handlers
        self._set_words = c_source.set_words(machine.target)
        self.table = array("Q", [0]) * TABLE_SIZE
        self.by_address: dict[int, Block] = {}
        self.positions: dict[int, tuple[Block, int]] = {}
        """By the host's address of a handler's word, its block and the index of its instruction."""
        self._holders: dict[int, list[Block]] = {}
        """The blocks that each writable instruction is in."""

    def get(self, address: int) -> Block | None:
        """The block at an address, unless the instruction there is one for the interpreter."""
        block = self.by_address.get(address)
        if block is not None and block.instructions:
            return block
        instructions = self._decode(address)
        if not instructions:
            return None
        if block is None:
            header = array("Q", [0]) * (_NEXT + 1 + 2 * self._set_words)
            header[_NEXT] = self.table[address % TABLE_SIZE]
            self.table[address % TABLE_SIZE] = address_of(header)
            block = self.by_address[address] = Block(header)
        self._fill(block, instructions)
        return block

    def drop_overwritten(self) -> None:
        while self._machine.overwritten:
            for block in self._holders.pop(self._machine.overwritten.pop(), []):
                self.settle(block)
                start = address_of(block.words)
                for index in range(len(block.words)):
                    self.positions.pop(start + 8 * index, None)
                block.header[_LENGTH] = _UNUSABLE
                block.instructions = []

    def take_hottest(self, least_count: int, room: int) -> list[Block]:
        """The most used blocks that were not taken before, with up to so many instructions."""
        blocks = self.by_address.values()
        candidates = [b for b in blocks if b.may_get_hot and b.header[_COUNT] >= least_count]
        candidates.sort(key=lambda block: -block.header[_COUNT])
        taken: list[Block] = []
        for block in candidates:
            room -= len(block.instructions)
            if room < 0:
                break
            block.may_get_hot = False
            taken.append(block)
        return sorted(taken, key=lambda block: block.header[0])

    def settle(self, block: Block) -> None:
        """Move a block's count into the machine's counters."""
        self._credit(block.instructions, block.header[_COUNT])
        block.header[_COUNT] = 0

    def cut_short(self, block: Block, completed: int) -> None:
        """Correct the counters for a run of a block that did not reach its end."""
        block.header[_COUNT] -= 1
        self._credit(block.instructions[:completed], 1)
        self._machine.steps -= len(block.instructions) - completed

    def _credit(self, instructions: list[Decoded], times: int) -> None:
        machine = self._machine
        for decoded in instructions:
            machine.counts[decoded.number] += times
        if self._set_words:
            machine.stalls += times * sum(bool(a.loads & b.uses) for a, b in pairwise(instructions))

    def _decode(self, address: int) -> list[Decoded]:
        instructions: list[Decoded] = []
        while len(instructions) < _LONGEST:
            decoded = self._machine.decode(address)
            if decoded is None or decoded.routine.host_call is ALWAYS:
                break
            if decoded.has_delay_slot:
                slot = self._machine.decode(decoded.end)
                if slot is not None and slot.routine.taken is None and not slot.has_delay_slot:
                    instructions += [decoded, slot]
                break
            instructions.append(decoded)
            if decoded.routine.taken is not None:
                break
            address = decoded.end
        return instructions

    def _fill(self, block: Block, instructions: list[Decoded]) -> None:
        words: list[int] = []
        offsets: list[int] = []
        for decoded in instructions:
            offsets.append(len(words))
            words += [self._handlers[decoded.number], *decoded.fields]
            if decoded.is_writable:
                holders = self._holders.setdefault(decoded.address, [])
                if block not in holders:
                    holders.append(block)
        block.ending = _ending(instructions)
        if block.ending != NONE:
            offsets.append(len(words))
            words.append(self._endings[block.ending])
        first, last = instructions[0], instructions[-1]
        block.instructions = instructions
        block.words = array("Q", [*words, 0, 0, last.end])
        block.may_get_hot = True
        start = address_of(block.words)
        for index, offset in enumerate(offsets):
            self.positions[start + 8 * offset] = (block, index)
        header = [first.address, len(instructions), 0, words[0], start, block.header[_NEXT]]
        header += set_to_words(first.uses, self._set_words)
        header += set_to_words(last.loads, self._set_words)
        for index, word in enumerate(header):
            block.header[index] = word


def hot_forms(blocks: list[Block]) -> list[HotBlock]:
    """Blocks to compile together. One that cannot be overwritten is reached without its link."""
    indices = {
        address_of(block.header): index
        for index, block in enumerate(blocks)
        if not any(decoded.is_writable for decoded in block.instructions)
    }
    return [
        HotBlock(
            b.instructions, b.ending, indices.get(b.words[-3], NONE), indices.get(b.words[-2], NONE)
        )
        for b in blocks
    ]


def _ending(instructions: list[Decoded]) -> int:
    if len(instructions) > 1 and instructions[-2].has_delay_slot:
        is_fixed = instructions[-2].routine.destination.is_fixed
        return c_source.END_FIXED_SLOT if is_fixed else c_source.END_SLOT
    return NONE if instructions[-1].routine.taken is not None else c_source.END_PLAIN
