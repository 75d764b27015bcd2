"""Fill each delay slot with an earlier instruction of its block, where that is safe.

A slot that stays empty gets the target's nop when it is emitted.
"""

from typing import Final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.codegen.machine.physical import units_of
from targetsmith.codegen.registers import RegisterFile

FARTHEST_FILLER: Final = 8


def fill_delay_slots(function: Function, registers: RegisterFile) -> None:
    for block in function.blocks:
        for index in range(len(block.code) - 1, 0, -1):
            if index < len(block.code) and block.code[index].delayed is None:
                if block.code[index].opcode.parts[-1].delay_size:
                    _fill(block, index, registers)


def _writes(instr: Instr, registers: RegisterFile) -> int:
    return units_of(registers, instr.defs) | units_of(registers, instr.opcode.clobbers)


def _reads(instr: Instr, registers: RegisterFile) -> int:
    """Without the arguments of a call or a return, which are read after the slot."""
    opcode = instr.opcode
    return units_of(registers, instr.uses[: len(opcode.use_allowed)]) | units_of(
        registers, opcode.reads
    )


def _fill(block: Block, position: int, registers: RegisterFile) -> None:
    code, owner = block.code, block.code[position]
    size = owner.opcode.parts[-1].delay_size
    read, written, effects = _reads(owner, registers), _writes(owner, registers), 0
    for index in range(position - 1, max(-1, position - 1 - FARTHEST_FILLER), -1):
        instr = code[index]
        if instr.flags & machine.CALLS or any(part.delay_size for part in instr.opcode.parts):
            return
        reads, writes = _reads(instr, registers), _writes(instr, registers)
        is_independent = not writes & (read | written) and not reads & written
        keeps_order = (
            not instr.flags or not (effects | instr.flags) & machine.HAS_EFFECT or not effects
        )
        first = instr.opcode.parts[0].instruction
        is_single = (
            len(instr.opcode.parts) == 1 and len(first.expansion) <= 1 and first.size == size
        )
        if is_independent and keeps_order and is_single and not first.has_side_effects:
            code[position] = owner = owner.clone()  # copies are shared
            owner.delayed = code.pop(index)
            return
        read, written, effects = read | reads, written | writes, effects | instr.flags
