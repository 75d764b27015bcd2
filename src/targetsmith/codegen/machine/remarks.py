"""What holds from an instruction on, for unwinders and for readers. No remark changes the code."""

from typing import Final, final

from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.target.model import NONE


@final
class FrameChange:
    def __init__(self, rule: FrameRule, is_lasting: bool) -> None:
        self.rule = rule
        self.is_lasting = is_lasting
        """That of an epilogue holds only to the end of its block."""


@final
class Residence:
    """A variable of the source is in a register, or else at an offset in a slot."""

    def __init__(self, name: str, register: int, slot: int = NONE, offset: int = 0) -> None:
        self.name = name
        self.register = register
        self.slot = slot
        self.offset = offset


Remark = FrameChange | Residence
NO_REMARKS: Final[list[Remark]] = []
