"""The memory that Python shares with native code: struct machine of engine.h, and what follows it.

That is the table of blocks by address, the blocks' headers, and the rights of each granule of the
program's memory. All of it costs nothing until it is touched.
"""

import ctypes
import mmap
from array import array
from typing import Final, final

from targetsmith.sim.machine import Machine
from targetsmith.sim.memory import Range, zeros

TABLE_SIZE: Final = 1 << 16
GRANULE_SIZE: Final = 32
_GRANULES: Final = (1 << 32) // GRANULE_SIZE

TABLE_OFFSET: Final = 1 << 20
HEADERS_OFFSET: Final = TABLE_OFFSET + 8 * TABLE_SIZE
GRANULES_OFFSET: Final = 128 << 20

# The words of struct machine
_READABLE: Final = 0
QUEUE: Final = 3
SEARCH: Final = 4
_FIRST_ADDRESS: Final = 5
STACK_LOW: Final = 9
PC: Final = 11
EXTRA_CYCLES: Final = 13
STOPPED: Final = 14
HANDED_OVER: Final = 15
TAKEN: Final = 16
DESTINATION: Final = 17
LINK: Final = 18
LOADED: Final = 20

WORD_MASK: Final = (1 << 64) - 1
_WIDEST_ACCESS: Final = 8
_NEAR_CELLS: Final = 16
"""How many on either side of a pointer the host's shortest displacement reaches."""


def address_of(words: "array[int]") -> int:
    return words.buffer_info()[0]


def host_address(data: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(data))


def set_words(machine: Machine) -> int:
    """The size of a set of registers' cells, where stalls are counted."""
    return machine.storage.register_cells // 64 + 1 if machine.target.pipeline.load_use else 0


def set_to_words(cells: int, count: int) -> list[int]:
    return [cells >> (64 * n) & WORD_MASK for n in range(count)]


def cell_bias(machine: Machine) -> int:
    """The cell that native code points at: one amid the stack pointer's largest class."""
    groups = [each.members for each in machine.target.classes]
    members = max([each for each in groups if machine.stack_pointer in each], key=len, default=())
    cells = [piece.cell for each in members for piece in machine.storage.pieces[each]]
    return min(cells, default=0) + _NEAR_CELLS


@final
class State:
    def __init__(self, machine: Machine) -> None:
        self._memory = memory = machine.memory
        self._bytes = zeros(GRANULES_OFFSET + _GRANULES)
        self.words = memoryview(self._bytes).cast("Q")
        self.address = host_address(self._bytes)
        self.memory_address = (host_address(memory.data) - memory.base) & WORD_MASK
        """Where the program's address 0 would be."""
        is_low = memory.base < _GRANULES * GRANULE_SIZE
        self._first = 0 if is_low else memory.base // GRANULE_SIZE * GRANULE_SIZE
        pipeline = machine.target.pipeline
        self.put(_FIRST_ADDRESS, [self._first, _GRANULES, pipeline.taken_branch, pipeline.load_use])
        self._ranges: list[array[int]] = []
        self.update_memory()

    def put(self, start: int, words: list[int]) -> None:
        self.words[start : start + len(words)] = array("Q", words)

    def update_memory(self) -> None:
        """Take back the rights that no longer hold."""
        memory = self._memory
        self._ranges = [_range_words(memory.readable), _range_words(memory.writable)]
        watched = (host_address(memory.watched) - memory.base) & WORD_MASK
        self.put(_READABLE, [*map(address_of, self._ranges), watched])
        while memory.revoked:
            low, high = memory.revoked.pop()
            first = max((low - _WIDEST_ACCESS - self._first) // GRANULE_SIZE, 0)
            end = min((high - self._first) // GRANULE_SIZE + 1, _GRANULES)
            if first < end:
                self._bytes[GRANULES_OFFSET + first : GRANULES_OFFSET + end] = bytes(end - first)


def _range_words(ranges: list[Range]) -> "array[int]":
    return array("Q", [min(bound, WORD_MASK) for pair in [*ranges, (0, 0)] for bound in pair])
