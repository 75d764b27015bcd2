"""Whether an instruction on physical registers can be moved past others."""

from typing import final

from targetsmith.codegen.machine.instruction import (
    CALLS,
    ENDS_BLOCK,
    HAS_EFFECT,
    LOADS,
    RETURNS,
    Instr,
)
from targetsmith.codegen.machine.physical import units_of
from targetsmith.codegen.registers import RegisterFile


def is_barrier(instr: Instr) -> bool:
    parts = instr.opcode.parts
    if instr.flags & (CALLS | ENDS_BLOCK) or not parts:
        return True
    return any(part.delay_size for part in parts)


@final
class Passed:
    """What the instructions do that another would be moved past, in either direction."""

    def __init__(self, registers: RegisterFile) -> None:
        self._registers = registers
        self._read = 0
        self._written = 0
        self._flags = 0

    def add(self, instr: Instr) -> None:
        self._read |= self._reads(instr)
        self._written |= writes(instr, self._registers)
        self._flags |= self._effects(instr)

    def add_owner(self, owner: Instr) -> None:
        """Its effect is the jump, which comes after the slot. Only what it loads counts."""
        self._read |= self._reads(owner)
        self._written |= writes(owner, self._registers)
        self._flags |= owner.flags & LOADS
        if self._registers.pushed_bytes and owner.flags & (CALLS | RETURNS):
            self._written |= self._registers.unit_sets[self._registers.stack_pointer]

    def allows(self, instr: Instr) -> bool:
        if writes(instr, self._registers) & (self._read | self._written):
            return False
        effects = self._effects(instr)
        if effects and self._flags and (effects | self._flags) & HAS_EFFECT:
            return False
        return not self._reads(instr) & self._written

    def _reads(self, instr: Instr) -> int:
        """Without the arguments of a call or a return, which are read after the slot."""
        opcode, registers = instr.opcode, self._registers
        explicit = instr.uses[: len(opcode.use_allowed)]
        return units_of(registers, explicit) | units_of(registers, opcode.reads)

    def _effects(self, instr: Instr) -> int:
        """Moving the stack pointer changes which memory is safe from interrupts."""
        moves_stack = self._registers.stack_pointer in instr.defs
        return instr.flags | HAS_EFFECT if moves_stack else instr.flags


def writes(instr: Instr, registers: RegisterFile) -> int:
    return units_of(registers, instr.defs) | units_of(registers, instr.opcode.clobbers)
