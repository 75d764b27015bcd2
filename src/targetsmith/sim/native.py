"""The engine for long runs: threaded code in C, with the hottest blocks compiled as they show.

The handlers are built once for a model. Control stays in C until a slice of steps is used up, a
block is not yet decoded, or an instruction needs more than C does: a host call, a fault, a store to
decoded code. That instruction is handed over, untouched, to the interpreter.

Between slices, the blocks that ran most go to the C compiler in the background, with their operands
as constants. When that is done their new functions replace the handlers; nothing else changes.
"""

import ctypes
import mmap
import os
from array import array
from typing import Final, final

from targetsmith.sim import c_source
from targetsmith.sim.blocks import Block, Blocks, address_of, hot_forms, set_to_words
from targetsmith.sim.interpreter import Interpreter
from targetsmith.sim.library import Build, Library
from targetsmith.sim.machine import IDLE_SLOT, NO_SLOT, Decoded
from targetsmith.sim.memory import Range, zeros
from targetsmith.target.model import Instruction

SLICE: Final = 4_000_000
"""Steps between looks at the background build, and at signals."""
STEPS_BEFORE_HOT: Final = 20_000_000
HOT_COUNT: Final = 20_000
"""How often a block has run before it is compiled."""
HOT_BATCH: Final = 500
"""The instructions in one build."""

# The words of struct machine, after the six bounds
_READABLE: Final = 6
_PC: Final = 11
_STOPPED: Final = 12
_HANDED_OVER: Final = 13
_TAKEN: Final = 14
_DESTINATION: Final = 15
_TAKEN_BRANCHES: Final = 16
_STALLS: Final = 17
_LINK: Final = 18
_LOADED: Final = 19

_QUEUED_SIZE: Final = 32
_WIDEST_ACCESS: Final = 8


def start_engine(interpreter: Interpreter, may_build: bool) -> "NativeEngine | None":
    if not hasattr(os, "memfd_create") or ctypes.sizeof(ctypes.c_void_p) != 8:
        return None
    machine = interpreter.machine
    instructions = [machine.target.instructions[n] for n in machine.target.semantics.meanings]
    routines = [(machine.routine(found), found.has_delay_slot) for found in instructions]
    library = Build(c_source.engine_source(machine.target, routines), may_build).finish()
    return None if library is None else NativeEngine(interpreter, library, instructions)


@final
class NativeEngine:
    def __init__(
        self, interpreter: Interpreter, library: Library, instructions: list[Instruction]
    ) -> None:
        self._interpreter = interpreter
        self._machine = machine = interpreter.machine
        self._libraries = [library]
        self._enter = library.symbols["search"]
        self._enter.argtypes = [ctypes.c_uint64] * 5
        self._enter.restype = ctypes.c_int64
        table = library.handlers(c_source.FIRST_HANDLER + len(instructions))
        handlers = {i.number: table[c_source.FIRST_HANDLER + n] for n, i in enumerate(instructions)}
        self._blocks = Blocks(machine, table[: c_source.FIRST_HANDLER], handlers)
        self._build: Build | None = None
        self._building: list[tuple[Block, list[Decoded]]] = []

        memory = machine.memory
        self._memory = _host_address(memory.data, memory.base)
        self._ranges = [_range_words(memory.readable), _range_words(memory.writable)]
        self._queue = zeros(_QUEUED_SIZE * max(machine.routine(i).queue_size for i in instructions))
        self._set_words = c_source.set_words(machine.target)
        pointers = [address_of(ranges) for ranges in self._ranges]
        pointers += [_host_address(memory.watched, memory.base), _host_address(self._queue, 0)]
        pointers.append(address_of(self._blocks.table))
        self._state = array("Q", [0]) * (_LOADED + self._set_words)
        self._put(_READABLE, pointers)

    def run(self, limit: int) -> None:
        """Go on until the machine has made so many steps in all."""
        machine = self._machine
        next_look = machine.steps + STEPS_BEFORE_HOT
        while machine.steps < limit:
            self._blocks.drop_overwritten()
            budget = min(limit - machine.steps, SLICE)
            block = self._blocks.get(machine.pc) if machine.slot == NO_SLOT else None
            if block is None or len(block.instructions) > budget or self._run_slice(budget):
                self._interpreter.run(machine.steps + 1)
            if machine.steps >= next_look and (self._build is None or self._build.is_done()):
                self.install_compiled()
                self.compile_hottest(HOT_COUNT)
                next_look = machine.steps + SLICE // 2

    def close(self) -> None:
        """Bring the machine's counters up to date, and give up the native code."""
        for block in self._blocks.by_address.values():
            self._blocks.settle(block)
        self._machine.taken_branches += self._state[_TAKEN_BRANCHES]
        self._machine.stalls += self._state[_STALLS]
        if self._build is not None:
            self._build.cancel()
        for library in self._libraries:
            library.close()

    def _run_slice(self, budget: int) -> bool:
        """Run native code, and tell whether it has handed an instruction over."""
        machine, memory, state = self._machine, self._machine.memory, self._state
        self._put(0, [
            memory.read_low, _span(memory.read_low, memory.read_high),
            memory.write_low, _span(memory.write_low, memory.write_high),
            memory.guard_low, memory.guard_high - memory.guard_low,
        ])  # fmt: skip
        self._put(_LOADED, set_to_words(machine.loaded, self._set_words))
        state[_PC], state[_LINK], state[_HANDED_OVER] = machine.pc, 0, 0
        left: int = self._enter(
            0, address_of(machine.cells), address_of(state), self._memory, budget
        )
        machine.steps += budget - left
        block, index = self._blocks.positions[state[_STOPPED]]
        if state[_HANDED_OVER]:
            self._stop_within(block, index)
            return True
        machine.pc = state[_PC]
        machine.previous = block.instructions[-1].address
        machine.loaded = block.instructions[-1].loads
        return False

    def _stop_within(self, block: Block, index: int) -> None:
        machine, state = self._machine, self._state
        self._blocks.cut_short(block, index)
        machine.pc = block.instructions[index].address
        machine.loaded = 0  # a stall on entering the block has been counted
        if index:
            before = block.instructions[index - 1]
            machine.loaded = before.loads
            if before.has_delay_slot:
                machine.slot = state[_DESTINATION] if state[_TAKEN] else IDLE_SLOT

    def _put(self, start: int, words: list[int]) -> None:
        for index, word in enumerate(words):
            self._state[start + index] = word

    def compile_hottest(self, least_count: int) -> None:
        """Start a build of the most used blocks that are not compiled yet, if there are any."""
        blocks = self._blocks.take_hottest(least_count, HOT_BATCH)
        self._building = [(block, block.instructions) for block in blocks]
        if blocks:
            source = c_source.hot_source(self._machine.target, hot_forms(blocks))
            self._build = Build(source, True)

    def install_compiled(self) -> int:
        """Wait for the build, use its functions, and tell how many there are."""
        library = None if self._build is None else self._build.finish()
        self._build = None
        if library is None:
            return 0
        self._libraries.append(library)
        library.fill("blocks", [address_of(block.header) for block, _ in self._building])
        handlers = library.handlers(len(self._building))
        for (block, instructions), handler in zip(self._building, handlers, strict=True):
            if block.instructions is instructions:  # or else it has been overwritten meanwhile
                block.start_with(handler)
        return len(handlers)


def _host_address(data: mmap.mmap, base: int) -> int:
    """Where address 0 would be, for memory that starts at `base`."""
    return (ctypes.addressof(ctypes.c_char.from_buffer(data)) - base) % (1 << 64)


def _range_words(ranges: list[Range]) -> "array[int]":
    return array("Q", [min(bound, (1 << 64) - 1) for pair in [*ranges, (0, 0)] for bound in pair])


def _span(low: int, high: int) -> int:
    return max(0, high - low - _WIDEST_ACCESS + 1)
