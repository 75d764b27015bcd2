"""The engine for long runs: threaded code in C, with hot blocks stitched into machine code.

The handlers and the stencils are built once for a model. Control stays in native code until a slice
of steps is used up, a block is not yet decoded, or an instruction needs more than C does: a host
call, a counter, a fault, a store to decoded code. That instruction is handed over, untouched, to
the interpreter. Between slices, the blocks that have run often are stitched; nothing else changes.
"""

import ctypes
from array import array
from contextlib import suppress
from typing import Final, final

from targetsmith.sim.blocks import Block, Blocks, address_of, host_address, set_to_words
from targetsmith.sim.c_source import FIRST_HANDLER, c_source, host_fuses, set_words
from targetsmith.sim.interpreter import Interpreter
from targetsmith.sim.library import Library, Source, load_library
from targetsmith.sim.machine import IDLE_SLOT, NO_SLOT, Machine
from targetsmith.sim.memory import Range, zeros
from targetsmith.sim.stencils import load_stencils
from targetsmith.sim.stitcher import Stitcher
from targetsmith.support import cache

STEPS_BEFORE_STITCHING: Final = 4_000_000
STEPS_BEFORE_BUILDING_STENCILS: Final = 40_000_000
HOT_COUNT: Final = 200
"""How often a block has run before it is stitched."""
_LONGEST_SLICE: Final = 50_000_000
"""Steps between chances for Python to see a signal."""
_SHORT_SLICE: Final = 100
"""Steps that the interpreter makes in about the time of a way into native code and back."""

# The words of struct machine, after the six bounds
_READABLE: Final = 6
_PC: Final = 12
_STOPPED: Final = 13
_HANDED_OVER: Final = 14
_TAKEN: Final = 15
_DESTINATION: Final = 16
_TAKEN_BRANCHES: Final = 17
_STALLS: Final = 18
_LINK: Final = 19
_LOADED: Final = 21

_QUEUED_SIZE: Final = 32
_WIDEST_ACCESS: Final = 8


def start_engine(interpreter: Interpreter, may_build: bool) -> "NativeEngine | None":
    machine = interpreter.machine
    library = load_library(_source(machine, False), may_build)
    return None if library is None else NativeEngine(interpreter, library)


def _source(machine: Machine, as_stencils: bool) -> Source:
    target = machine.target

    def text() -> str:
        instructions = [target.instructions[number] for number in target.semantics.meanings]
        routines = [(machine.routine(each), each.has_delay_slot) for each in instructions]
        return c_source(target, routines, as_stencils)

    return Source(cache.key(target.key, cache.code_key("sim"), str(host_fuses())), text)


@final
class NativeEngine:
    def __init__(self, interpreter: Interpreter, library: Library) -> None:
        self._interpreter = interpreter
        self._machine = machine = interpreter.machine
        self._library = library
        self._search = library.symbols["search"]
        self._search.argtypes = [ctypes.c_uint64] * 5
        self._search.restype = ctypes.c_int64
        numbers = machine.target.semantics.meanings
        self._indices = {number: FIRST_HANDLER + index for index, number in enumerate(numbers)}
        table = library.handlers(FIRST_HANDLER + len(numbers))
        handlers = {number: table[index] for number, index in self._indices.items()}
        self._blocks = Blocks(machine, table[:FIRST_HANDLER], handlers)
        machine.unsettled_cycles = self._unsettled_cycles
        self._unsettled: int | None = None
        """Kept until native code runs again."""
        self._stitcher: Stitcher | None = None
        self._is_eager = False
        self._stencil_attempts = [STEPS_BEFORE_BUILDING_STENCILS, STEPS_BEFORE_STITCHING]

        memory = machine.memory
        self._memory = (host_address(memory.data) - memory.base) % (1 << 64)
        self._ranges = [_range_words(memory.readable), _range_words(memory.writable)]
        self._queue = zeros(_QUEUED_SIZE * library.number("queue_size"))
        self._set_words = set_words(machine.target)
        self._state = array("Q", [0]) * (_LOADED + self._set_words)
        self._put(_READABLE, [
            *map(address_of, self._ranges),
            (host_address(memory.watched) - memory.base) % (1 << 64),
            host_address(self._queue), address_of(self._blocks.table),
            ctypes.cast(self._search, ctypes.c_void_p).value or 0,
        ])  # fmt: skip

    def run(self, limit: int) -> None:
        """Go on until the machine has made so many steps in all."""
        machine = self._machine
        next_look = max(STEPS_BEFORE_STITCHING, machine.steps)
        while machine.steps < limit:
            self._blocks.drop_overwritten()
            if machine.steps >= next_look:
                self._stitch(HOT_COUNT)
                next_look = machine.steps + min(machine.steps // 4, _LONGEST_SLICE)
            block = self._blocks.get(machine.pc) if machine.slot == NO_SLOT else None
            if self._is_eager:
                self._stitch(0)
            length = 0 if block is None else len(block.instructions)
            budget = min(max(next_look - machine.steps, length), limit - machine.steps)
            start, self._unsettled = machine.steps, None
            if not 0 < length <= budget or self._run_slice(budget):
                self._interpreter.run(machine.steps + 1)
            if self._unsettled is not None and machine.steps - start < _SHORT_SLICE:
                self._interpreter.run(min(machine.steps + _SHORT_SLICE, limit))  # it polls a clock

    def stitch_all(self) -> bool:
        """From now on, stitch each block before it first runs. Tells whether that can be done."""
        self._is_eager = True
        self._start_stitcher(may_build=True)
        return self._stitcher is not None

    def stitch_nothing(self) -> None:
        self._stencil_attempts = []

    def close(self) -> None:
        """Bring the machine's counters up to date, and give up the native code."""
        for block in self._blocks.by_address.values():
            self._blocks.settle(block)
        self._machine.taken_branches += self._state[_TAKEN_BRANCHES]
        self._machine.stalls += self._state[_STALLS]
        self._machine.unsettled_cycles = None
        self._library.close()

    def _unsettled_cycles(self) -> int:
        if self._unsettled is None:
            pipeline, state = self._machine.target.pipeline, self._state
            lost = (
                state[_TAKEN_BRANCHES] * pipeline.taken_branch + state[_STALLS] * pipeline.load_use
            )
            self._unsettled = lost + self._blocks.unsettled_cycles()
        return self._unsettled

    def _start_stitcher(self, may_build: bool) -> None:
        table = load_stencils(_source(self._machine, True), may_build)
        if table:
            with suppress(OSError):
                self._stitcher = Stitcher(table, self._indices)

    def _stitch(self, least_count: int) -> None:
        attempts = self._stencil_attempts
        if self._stitcher is None and attempts and self._machine.steps >= attempts[-1]:
            self._start_stitcher(attempts.pop() == STEPS_BEFORE_BUILDING_STENCILS)
        if self._stitcher is not None:
            self._stitcher.stitch(self._blocks.take_hot(least_count))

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
        cells = address_of(machine.cells)
        left: int = self._search(cells, address_of(state), self._memory, 0, budget)
        machine.steps += budget - left
        block, index = self._blocks.positions[state[_STOPPED]]
        if state[_HANDED_OVER]:
            self._stop_within(block, index)
            return True
        machine.pc = state[_PC]
        machine.previous = block.instructions[-1].address
        machine.loaded = sum(state[_LOADED + n] << (64 * n) for n in range(self._set_words))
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


def _range_words(ranges: list[Range]) -> "array[int]":
    return array("Q", [min(bound, (1 << 64) - 1) for pair in [*ranges, (0, 0)] for bound in pair])


def _span(low: int, high: int) -> int:
    return max(0, high - low - _WIDEST_ACCESS + 1)
