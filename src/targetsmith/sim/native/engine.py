"""The engine for long runs: threaded code in C, with hot blocks stitched into machine code.

Control stays in native code until a slice of steps is used up, a block is not yet decoded, or an
instruction needs more than C does: a host call, a device, a trap, a store to decoded code. That
instruction is handed over, untouched, to the interpreter. So is one whose kind has no handler yet,
until that has cost about as much as building it. Between slices, the blocks that have run often are
stitched; nothing else changes.
"""

import ctypes
from contextlib import suppress
from typing import Final, final

from targetsmith.sim.interpreter import Interpreter
from targetsmith.sim.machine import IDLE_SLOT, NO_SLOT, Machine
from targetsmith.sim.memory import zeros
from targetsmith.sim.native import c_source
from targetsmith.sim.native import state as word
from targetsmith.sim.native.blocks import Block, Blocks, Part
from targetsmith.sim.native.library import Handlers, has_native_host
from targetsmith.sim.native.state import WORD_MASK, State, address_of, host_address, set_to_words
from targetsmith.sim.native.stencils import Stencils, can_stitch
from targetsmith.sim.native.stitcher import Stitcher

STEPS_BEFORE_STITCHING: Final = 4_000_000
STEPS_BEFORE_BUILDING_STENCILS: Final = 30_000_000
HOT_COUNT: Final = 1000
"""How often a block has run before it is stitched."""
_LONGEST_SLICE: Final = 50_000_000
"""Steps between chances for Python to see a signal."""
_SHORT_SLICE: Final = 30
"""Steps that the interpreter makes in about the time of a way into native code and back."""
_PATIENCE: Final = 1500
"""How often the interpreter stands in for missing handlers before they are built."""
_SMALL_ROUTINE: Final = 12
_MOST_FORESEEN: Final = 100
"""If a CPU has no more routines than this with so few steps, the first build takes them all."""
_QUEUED_SIZE: Final = 32
_Search: Final = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_uint64] * 5)


def start_engine(interpreter: Interpreter, choice: str, may_build: bool) -> "NativeEngine | None":
    """Unless the choice is `auto`, nothing waits to be built."""
    if not has_native_host():
        return None
    machine = interpreter.machine
    handlers, glue = Handlers(machine), [*c_source.BLOCK_GLUE, c_source.SEARCH]
    if choice != "auto":
        handlers.build([*glue, *_foreseeable(machine)])
    elif may_build:
        small = [
            n for n in _foreseeable(machine) if len(machine.routines[n].steps) <= _SMALL_ROUTINE
        ]
        seen = [decoded.function for decoded in machine.decoded.values()]
        handlers.build([*glue, *seen, *(small if len(small) <= _MOST_FORESEEN else ())])
    return NativeEngine(interpreter, handlers, choice) if all(map(handlers.get, glue)) else None


def _foreseeable(machine: Machine) -> list[int]:
    """The routines that do not depend on what the program's instructions select."""
    meanings = machine.target.semantics.meanings
    return [machine.function(number) for number, each in meanings.items() if not each.selectors]


@final
class NativeEngine:
    def __init__(self, interpreter: Interpreter, handlers: Handlers, choice: str) -> None:
        self._interpreter = interpreter
        self._machine = machine = interpreter.machine
        self._handlers = handlers
        self._stencils = Stencils(machine) if choice != "threaded" and can_stitch() else None
        self._choice = choice
        self._is_eager = choice == "stitched"
        if self._is_eager and self._stencils is not None:
            glue = [*c_source.BLOCK_GLUE, *c_source.STENCIL_GLUE]
            self._stencils.build([*glue, *_foreseeable(machine)])
        self._search_address = handlers.get(c_source.SEARCH) or 0
        self._search = _Search(self._search_address)
        self._cells = address_of(machine.cells) + 8 * word.cell_bias(machine)
        self._set_words = word.set_words(machine)
        self._queue = zeros(0)
        self._kinds: dict[int, int] = {}
        """The handlers that blocks have."""
        self._stand_ins = 0
        self._next_look = STEPS_BEFORE_STITCHING
        self._waiting: list[Block] = []
        """Hot blocks for which there are no stencils yet."""
        self._begin()

    def run(self, limit: int) -> None:
        """Go on until the machine has made so many steps in all."""
        machine, interpreter = self._machine, self._interpreter
        while machine.steps < limit:
            if machine.steps >= machine.horizon:
                interpreter.look()
            self._keep_up()
            is_plain = machine.slot == NO_SLOT and machine.memory.on_store is None
            is_plain = is_plain and not interpreter.gaps.pending
            block = self._blocks.get(machine.pc) if is_plain else None
            if self._is_eager:
                self._stitch(0)
            start, end = machine.steps, min(limit, machine.horizon)
            if block is None:
                self._stand_in()
                interpreter.run(start + 1)
            elif end - start < len(block.instructions):
                interpreter.run(max(end, start + 1))
            else:
                budget = min(max(self._next_look - start, len(block.instructions)), end - start)
                if self._run_slice(budget):
                    is_short = machine.steps - start < _SHORT_SLICE and not self._is_eager
                    interpreter.run(min(machine.steps + (_SHORT_SLICE if is_short else 1), limit))

    def stop_at(self, addresses: set[int]) -> None:
        """Let no block run through these."""
        if not self._blocks.drop(addresses):
            self._begin_again()

    def settle(self) -> None:
        """Bring the counts of the machine's instructions up to date."""
        self._blocks.settle()

    def stitched_blocks(self) -> int:
        return 0 if self._stitcher is None else self._stitcher.count

    def _begin(self) -> None:
        self._state = State(self._machine)
        self._state.put(word.QUEUE, [host_address(self._queue), self._search_address])
        self._blocks = Blocks(self._machine, self._interpreter.gaps, self._state, self._handler)
        self._stitcher: Stitcher | None = None
        self._waiting = []

    def _begin_again(self) -> None:
        self.settle()
        self._begin()
        self._next_look = min(self._next_look, self._machine.steps + STEPS_BEFORE_STITCHING)

    def _handler(self, kind: int) -> int | None:
        handler = self._kinds.get(kind)
        if handler is None and self._choice != "auto":
            self._handlers.build([kind])
        if handler is None and (handler := self._handlers.get(kind)):
            self._kinds[kind] = handler
            items = self._machine.routines[kind].queue_size if kind >= 0 else 0
            if items * _QUEUED_SIZE > len(self._queue):
                self._queue = zeros(items * _QUEUED_SIZE)
                self._state.words[word.QUEUE] = host_address(self._queue)
        return handler

    def _keep_up(self) -> None:
        """With code that was overwritten, and with blocks that have become hot."""
        machine = self._machine
        if machine.overwritten:
            if not self._blocks.drop(machine.overwritten):
                self._begin_again()
            machine.overwritten.clear()
        if machine.steps >= self._next_look:
            self._stitch(HOT_COUNT)
            self._next_look = machine.steps + min(machine.steps // 4, _LONGEST_SLICE)

    def _stand_in(self) -> None:
        decoded = self._machine.decoded.get(self._machine.pc)
        if decoded is not None and self._handlers.unbuilt:
            slot = self._machine.decoded.get(decoded.end) if decoded.has_delay_slot else None
            self._stand_ins += any(
                e and e.function in self._handlers.unbuilt for e in (decoded, slot)
            )
        if self._stand_ins > _PATIENCE:
            self._stand_ins = 0
            self._handlers.build(())
            self._begin_again()

    def _stitch(self, least_count: int) -> None:
        stencils = self._stencils
        if stencils is None:
            return
        blocks = [block for block in self._waiting if block.parts] + self._blocks.take_hot(
            least_count
        )
        kinds = {*c_source.STENCIL_GLUE, *[part.kind for block in blocks for part in block.parts]}
        self._waiting = []
        if any(stencils.get(kind) is None and kind in stencils.unbuilt for kind in kinds):
            if self._machine.steps < STEPS_BEFORE_BUILDING_STENCILS and not self._is_eager:
                self._waiting = blocks
                return
            stencils.build([*kinds, *self._kinds])
        if self._stitcher is None and all(map(stencils.get, c_source.STENCIL_GLUE)):
            with suppress(OSError):
                self._stitcher = Stitcher(stencils, self._blocks)
        if self._stitcher is not None:
            self._stitcher.stitch(list(dict.fromkeys(blocks)))

    def _run_slice(self, budget: int) -> bool:
        """Run native code, and tell whether it has handed an instruction over."""
        machine, state = self._machine, self._state
        words = state.words
        if machine.memory.revoked:
            state.update_memory()
        low, high = self._interpreter.stack.quiet_range()
        extra_cycles = machine.extra_cycles & WORD_MASK
        state.put(word.STACK_LOW, [
            low & WORD_MASK, min(high - low, WORD_MASK), machine.pc, machine.steps + budget,
            extra_cycles, 0, 0,
        ])  # fmt: skip
        words[word.LINK] = 0
        if self._set_words:
            state.put(word.LOADED, set_to_words(machine.loaded, self._set_words))
        left: int = self._search(self._cells, state.address, state.memory_address, 0, budget)
        machine.steps += budget - left
        added = (words[word.EXTRA_CYCLES] - extra_cycles) & WORD_MASK
        machine.extra_cycles += added - (added >> 63 << 64)
        block, part = self._blocks.positions[words[word.STOPPED]]
        if words[word.HANDED_OVER]:
            self._stop_within(block, part)
            return not part.is_after_move
        machine.pc = words[word.PC]
        machine.previous = block.instructions[-1].address
        machine.loaded = sum([words[word.LOADED + n] << (64 * n) for n in range(self._set_words)])
        return False

    def _stop_within(self, block: Block, part: Part) -> None:
        machine, words = self._machine, self._state.words
        self._blocks.cut_short(block, part.completed)
        machine.pc = block.address
        machine.loaded = 0  # a stall on entering the block has been counted
        if not part.completed:
            return
        last = block.instructions[part.completed - 1]
        machine.pc, machine.previous, machine.loaded = last.end, last.address, last.loads
        destination = words[word.DESTINATION] if words[word.TAKEN] else IDLE_SLOT
        if last.has_delay_slot:
            machine.slot = destination
        elif part.completed > 1 and block.instructions[part.completed - 2].has_delay_slot:
            machine.pc = last.end if destination == IDLE_SLOT else destination
        if part.is_after_move:
            self._interpreter.stack.moved(last)
