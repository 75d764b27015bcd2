"""What the registers of an instruction must be for the assembler to compress it."""

from typing import Final, final

from targetsmith.codegen.machine.instruction import (
    DEF,
    FIRST_VIRTUAL,
    FIXED,
    IMMEDIATE,
    USE,
    Instr,
    Opcode,
    Part,
)
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target.assembly import Rewrite
from targetsmith.target.model import NONE, Immediate, takes
from targetsmith.target.target import Target


@final
class ShortForm:
    """Registers are listed as `defs + uses` lists them, and sets of them are bit sets."""

    def __init__(self, opcode: Opcode) -> None:
        self.allowed = opcode.def_allowed + opcode.use_allowed
        self.tied = NONE
        """The register that must be the same as the first."""
        self.is_narrow = False
        """Whether it rules out most of the registers of some operand."""
        self.values: list[tuple[int, int]] = []
        self.ranges: list[tuple[int, Immediate]] = []

    def may_suit(self, instr: Instr, allocatable: int) -> bool:
        """Before allocation."""
        for index, value in self.values:
            if instr.immediates[index] != value:
                return False
        for index, field in self.ranges:
            immediate = instr.immediates[index]
            if not isinstance(immediate, int) or not takes(field, immediate):
                return False
        count = len(instr.defs)
        for index, allowed in enumerate(self.allowed):
            register = instr.defs[index] if index < count else instr.uses[index - count]
            if not allowed & (allocatable if register >= FIRST_VIRTUAL else 1 << register):
                return False
        return True


NO_FORMS: Final[list[ShortForm]] = []


@final
class ShortForms:
    def __init__(self, target: Target, registers: RegisterFile) -> None:
        self._shorter = target.assembly.sizing.shorter
        self._registers = registers
        self._forms: dict[Opcode, list[ShortForm]] = {}
        self.exist = bool(self._shorter)

    def of(self, opcode: Opcode) -> list[ShortForm]:
        """Those that ask least come first."""
        if len(opcode.parts) != 1:
            return NO_FORMS
        forms = self._forms.get(opcode)
        if forms is None:
            forms = self._forms[opcode] = []
            for rewrite in self._shorter.get(opcode.parts[0].instruction.number, ()):
                form = ShortForm(opcode)
                if self._read(rewrite, opcode, form):
                    forms.append(form)
            forms.sort(key=lambda each: (each.is_narrow, each.tied != NONE))
        return forms

    def _read(self, rewrite: Rewrite, opcode: Opcode, form: ShortForm) -> bool:
        """Whether the opcode's fixed operands allow the rewrite."""
        part, members = opcode.parts[0], self._registers.class_members
        sets = [(operand, members[number]) for operand, number in rewrite.classes]
        for operand, value in rewrite.fixed:
            if part.sources[operand] == IMMEDIATE:
                form.values.append((part.indices[operand], value))
            else:
                sets.append((operand, 1 << value))
        for operand, allowed in sets:
            if part.sources[operand] != FIXED:
                place = _place(opcode, part, operand)
                form.is_narrow |= 2 * allowed.bit_count() <= form.allowed[place].bit_count()
                form.allowed[place] &= allowed
            elif not allowed >> part.indices[operand] & 1:
                return False
        for first, second in rewrite.same:
            sources = (part.sources[first], part.sources[second])
            if sources != (DEF, USE) and sources != (USE, DEF):
                return False
            form.tied = max(_place(opcode, part, first), _place(opcode, part, second))
        form.ranges = [
            (part.indices[operand], field)
            for operand, field in rewrite.ranges
            if part.indices[operand] != opcode.destination
        ]
        return True


def _place(opcode: Opcode, part: Part, operand: int) -> int:
    return part.indices[operand] + (len(opcode.def_allowed) if part.sources[operand] == USE else 0)
