"""Start the stack, and report when it overflows.

The program's memory is cut at its *boundaries*: where a variable or a section begins, and where
data ends. The stack in use is the piece that the stack pointer was last put into, so this holds for
the usual stack, for one that firmware sets up, and for those of its tasks. Nothing is done until
the pointer leaves that piece. If it was then loaded or set, that is a change of stacks. If it was
computed from itself and went down, the first store into what it has passed is an overflow.

A pointer that lies in memory is not followed. The first stack then has a guard below it, where a
store is an overflow if the pointer is there too.
"""

import os
from bisect import bisect_right
from collections.abc import Sequence
from typing import Final, final

from targetsmith.sim.machine import Decoded, Machine
from targetsmith.sim.result import Fault
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE

_LINUX_ALIGNMENT: Final = 16
_FRINGE: Final = 16
"""A pointer this near above a boundary is at the top of what lies below. A call pushes no more."""
_PUSH_REACH: Final = 64
"""How far below the stack pointer an instruction may store before it moves it."""
_LOOK_BACK: Final = 12
"""How many instructions may work out the stack pointer's new value."""
_LIMIT_SYMBOL: Final = "__stack_limit"
_TOP_SYMBOL: Final = "__stack_top"


@final
class Stack:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        program, space = machine.program, machine.space
        self._unit = space.unit_bytes
        self._modulus = self._unit << machine.target.pointer_bits
        self._top = space.start + space.size
        self._usual_floor = NONE if program.regions else self._top - space.stack_size
        bounds = {0, self._modulus, program.symbols.get(_LIMIT_SYMBOL, 0), *program.boundaries}
        bounds.update(bound for span in machine.memory.readable for bound in span)
        for segment in program.segments:
            bounds.update((segment.address, segment.address + len(segment.data)))
        self._boundaries = sorted(bounds | {max(self._usual_floor, 0)})
        self._floor = self._ceiling = 0
        self._has_left = False
        """Whether the pointer went down through the floor, and has not come back."""

    def start(self, arguments: Sequence[str]) -> None:
        """A program that was linked for regions sets its own stack pointer."""
        machine = self._machine
        if machine.stack_pointer == NONE:
            return
        if not machine.program.regions:
            self._push_arguments(arguments)
        if not machine.stack_cells:
            symbols = machine.program.symbols
            top = symbols.get(_TOP_SYMBOL, self._top)
            floor = symbols.get(_LIMIT_SYMBOL, self._usual_floor)
            ends = [s.address + len(s.data) for s in machine.program.segments if s.address < floor]
            low = max(2 * floor - top, machine.space.start, *ends)
            machine.memory.guard(low, floor, lambda: self._check_pointer(floor, top))

    def _push_arguments(self, arguments: Sequence[str]) -> None:
        """As Linux does: argc, argv, and empty lists of environment and auxiliary values."""
        machine = self._machine
        memory, word = machine.memory, (machine.target.pointer_bits + 7) // 8
        texts = [os.fsencode(argument) + b"\0" for argument in arguments]
        start = address = self._top - sum(map(len, texts))
        words = [len(texts)]
        for text in texts:
            words.append(address)
            address += len(text)
        words += [0, 0, 0, 0]
        alignment = max(machine.target.abi.stack_alignment, _LINUX_ALIGNMENT)
        pointer = (start - word * len(words)) // alignment * alignment
        if pointer < self._usual_floor:
            raise InputError("the stack has no room for the program's arguments")
        memory.write(start, b"".join(texts))
        for index, value in enumerate(words):
            memory.store(pointer + index * word, value, word)
        machine.write_register(machine.stack_pointer, pointer // self._unit)
        self._settle(pointer)

    def _check_pointer(self, floor: int, top: int) -> None:
        if 0 < floor + _FRINGE - self._pointer() <= top - floor + _FRINGE:
            self._floor = floor
            raise self._overflow()

    def quiet_range(self) -> tuple[int, int]:
        """The lowest and the highest pointer about which `moved` does nothing."""
        if self._has_left:
            return self._pointer() // self._unit, self._pointer() // self._unit
        low = min(self._floor + _FRINGE, self._ceiling)
        return -(-low // self._unit), self._ceiling // self._unit

    def moved(self, mover: Decoded | None) -> None:
        """Look at the pointer after an instruction, or something else, has written it."""
        pointer = self._pointer()
        if self._floor + _FRINGE <= pointer <= self._ceiling and not self._has_left:
            return
        memory, had_left = self._machine.memory, self._has_left
        self._has_left, memory.on_store = False, None
        is_within = self._floor <= pointer <= self._ceiling
        depth = (self._floor - pointer) % self._modulus
        is_below = not is_within and depth < (pointer - self._ceiling) % self._modulus
        if mover is None and (is_within or (is_below and depth <= _PUSH_REACH)):
            return
        if mover is None or not (is_within or is_below) or not self._is_derived(mover):
            self._settle(pointer)
        elif is_below:
            self._has_left = True
            if mover.routine.has_stores and not had_left:
                raise self._overflow()
            if memory.is_mapped(pointer):
                memory.on_store = self._check_store

    def explain(self, fault: Fault) -> Fault:
        """A bad access is an overflow if it is in what the stack has grown into."""
        address = fault.value
        if address is None or self._machine.stack_pointer == NONE:
            return fault
        is_push = 0 < self._floor - address <= _PUSH_REACH >= abs(self._pointer() - address)
        return self._overflow() if is_push or self._is_passed(address) else fault

    def _pointer(self) -> int:
        """As a file address."""
        return self._machine.read_register(self._machine.stack_pointer) * self._unit

    def _settle(self, pointer: int) -> None:
        bounds, pointer = self._boundaries, pointer or self._modulus
        above = max(bisect_right(bounds, pointer - _FRINGE), 1)
        self._floor = bounds[above - 1]
        self._ceiling = max(bounds[min(above, len(bounds) - 1)], pointer)

    def _is_passed(self, address: int) -> bool:
        reach = (self._floor - self._pointer()) % self._modulus + _PUSH_REACH
        return self._has_left and 0 < (self._floor - address) % self._modulus <= reach

    def _check_store(self, address: int) -> None:
        if self._is_passed(address):
            raise self._overflow()

    def _overflow(self) -> Fault:
        if self._floor == self._usual_floor:
            size = self._top - self._floor
            return Fault(f"stack overflow: the stack has {size} bytes (MemorySpace.StackSize)")
        where = f"the stack ends at {self._floor:#x}, and its pointer is {self._pointer():#x}"
        return Fault(f"stack overflow: {where}")

    def _is_derived(self, mover: Decoded) -> bool:
        """Whether the new pointer comes from the old, by the instructions that lead up to here."""
        machine, decoded = self._machine, mover
        wanted = machine.cell_set(mover, mover.routine.written_cells) & machine.stack_cells
        for _ in range(_LOOK_BACK):
            routine = decoded.routine
            written = machine.cell_set(decoded, routine.written_cells) & wanted
            wanted &= ~written
            read = machine.cell_set(decoded, routine.read_cells)
            if written & machine.stack_cells and not read:
                return False  # it was a constant on the way, as where a move is a sum with zero
            if written & ~machine.cell_set(decoded, routine.loaded_cells):
                wanted |= read
            before = machine.decoded_before(decoded)
            if before is None or before.routine.taken is not None:
                break
            decoded = before
        return bool(wanted & machine.stack_cells)
