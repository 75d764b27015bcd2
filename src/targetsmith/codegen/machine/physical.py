"""Which register units are live, once registers are physical. A set of units is a bit set."""

from typing import final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.instruction import CALLS, FIRST_VIRTUAL, RETURNS, Instr
from targetsmith.codegen.registers import RegisterFile


@final
class LiveUnits:
    """Reserved registers are always live, and those that a caller expects back are at a return."""

    def __init__(self, function: Function, registers: RegisterFile) -> None:
        self._registers = registers
        self._always = registers.reserved_units
        self._kept = registers.saved_units if function.interrupt_return is None else -1
        if function.has_frame_pointer():
            self._always |= registers.unit_sets[registers.frame_pointer]
        blocks = function.blocks
        self.on_entry = [self._before_all(block, 0) for block in blocks]
        self._on_exit = [self._always] * len(blocks)
        passed = [self._before_all(block, -1) for block in blocks]
        pending, is_pending = blocks.copy(), [True] * len(blocks)
        while pending:
            block = pending.pop()
            is_pending[block.number] = False
            live = self.on_entry[block.number]
            for predecessor in block.predecessors:
                number = predecessor.number
                self._on_exit[number] |= live
                if live & passed[number] & ~self.on_entry[number]:
                    self.on_entry[number] |= live & passed[number]
                    if not is_pending[number]:
                        is_pending[number] = True
                        pending.append(predecessor)

    def _before_all(self, block: Block, live: int) -> int:
        for instr in reversed(block.code):
            live = self.before(instr, live)
        return live

    def on_exit(self, block: Block) -> int:
        return self._on_exit[block.number]

    def before(self, instr: Instr, after: int) -> int:
        registers = self._registers
        live = after & ~written_units(registers, instr) | units_of(registers, instr.uses)
        if instr.delayed is not None:
            live |= units_of(registers, instr.delayed.uses)
        return live | self._always | (self._kept if instr.flags & RETURNS else 0)


def units_of(registers: RegisterFile, numbers: list[int]) -> int:
    units = 0
    for register in numbers:
        if register < FIRST_VIRTUAL:
            units |= registers.unit_sets[register]
    return units


def written_units(registers: RegisterFile, instr: Instr) -> int:
    units = units_of(registers, instr.defs) | units_of(registers, instr.opcode.clobbers)
    return units | registers.call_clobbered_units if instr.flags & CALLS else units
