"""How instructions become bytes under one set of features."""

from typing import final

from targetsmith.mc.encoding.encoder import Encoder, Fixup
from targetsmith.mc.encoding.sizing import Sizer
from targetsmith.target.assembly import RelocationType
from targetsmith.target.target import Target


@final
class Coding:
    def __init__(self, target: Target) -> None:
        self.assembly = target.assembly
        self.encoder = Encoder(target)
        self.sizer = Sizer(target)
        self.branch_operands = self.assembly.sizing.branch_operands
        self.relaxes = self.assembly.relaxation.is_enabled
        """Whether the linker may shorten the code."""

    def relocation(self, fixup: Fixup) -> RelocationType | None:
        key = (fixup.instruction.number, fixup.operand, fixup.expression.transform)
        number = self.assembly.operand_relocations.get(key)
        return None if number is None else self.assembly.relocations[number]
