"""The program as the native engine sees it: blocks of handlers and fields. See engine.h.

A block runs from where control came in to the next instruction that may jump, with its delay slot.
Blocks may overlap. Native code counts how often it enters each one, and all else follows from that.
"""

import ctypes
import mmap
from array import array
from itertools import pairwise
from typing import Final, final

from targetsmith.sim import c_source
from targetsmith.sim.c_source import TABLE_SIZE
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


def host_address(data: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(data))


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
        self.extra_cycles = 0
        """What a run of it takes beyond one for each instruction."""
        self.ending = NONE
        """The handler that follows the instructions, if one does."""
        self.handler_words: list[int] = []
        """The host's address of each handler's word."""

    def link_address(self, is_taken: bool) -> int:
        return address_of(self.words) + 8 * (len(self.words) - (3 if is_taken else 2))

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
        self._costly: set[Block] = set()
        self._cold: dict[int, Block] = {}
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
                for word in block.handler_words:
                    del self.positions[word]
                self._cold.pop(block.header[0], None)
                block.header[_LENGTH] = _UNUSABLE
                block.instructions, block.handler_words = [], []

    def take_hot(self, least_count: int) -> list[Block]:
        """The blocks that have run so often and were not taken before, by address."""
        hot = [block for block in self._cold.values() if block.header[_COUNT] >= least_count]
        for block in hot:
            del self._cold[block.header[0]]
        return sorted(hot, key=lambda block: block.header[0])

    def settle(self, block: Block) -> None:
        """Move a block's count into the machine's counters."""
        self._credit(block.instructions, block.header[_COUNT])
        block.header[_COUNT] = 0

    def unsettled_cycles(self) -> int:
        return sum(block.header[_COUNT] * block.extra_cycles for block in self._costly)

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
            machine.stalls += times * _stalls(instructions)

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
            words += [self._handlers[decoded.kind], *decoded.fields]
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
        machine = self._machine
        block.extra_cycles = sum(machine.costs.get(each.number, 1) - 1 for each in instructions)
        block.extra_cycles += _stalls(instructions) * machine.target.pipeline.load_use
        if block.extra_cycles:
            self._costly.add(block)
        block.words = array("Q", [*words, 0, 0, last.end])
        self._cold[first.address] = block
        start = address_of(block.words)
        block.handler_words = [start + 8 * offset for offset in offsets]
        for index, word in enumerate(block.handler_words):
            self.positions[word] = (block, index)
        header = [first.address, len(instructions), 0, words[0], start, block.header[_NEXT]]
        header += set_to_words(first.uses, self._set_words)
        header += set_to_words(last.loads, self._set_words)
        for index, word in enumerate(header):
            block.header[index] = word


def _stalls(instructions: list[Decoded]) -> int:
    return sum(bool(first.loads & second.uses) for first, second in pairwise(instructions))


def _ending(instructions: list[Decoded]) -> int:
    if len(instructions) > 1 and instructions[-2].has_delay_slot:
        is_fixed = instructions[-2].routine.destination.is_fixed
        return c_source.END_FIXED_SLOT if is_fixed else c_source.END_SLOT
    return NONE if instructions[-1].routine.taken is not None else c_source.END_PLAIN
