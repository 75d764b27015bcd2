"""Write the remarks on instructions: rules for the unwinder, and where variables live."""

from typing import final

from targetsmith.codegen.function import Function
from targetsmith.codegen.machine.remarks import FrameChange, Remark, Residence
from targetsmith.codegen.registers import RegisterFile
from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.mc.streamer import Streamer
from targetsmith.target.model import NONE
from targetsmith.target.target import Target


@final
class RemarkWriter:
    """One for each function."""

    def __init__(
        self, function: Function, target: Target, registers: RegisterFile, streamer: Streamer
    ) -> None:
        self._function = function
        self._registers = target.registers
        self._base = registers.frame_base(function.moves_stack_pointer)
        self._streamer = streamer
        self._must_restore = False
        self._said: dict[str, str] = {}

    def write(self, remarks: list[Remark], is_last_block: bool) -> None:
        for remark in remarks:
            if isinstance(remark, Residence):
                self._residence(remark)
            else:
                if not (remark.is_lasting or self._must_restore or is_last_block):
                    self._streamer.debug(FrameRule(entries.REMEMBER_STATE))
                    self._must_restore = True
                self._streamer.debug(remark.rule)

    def write_lasting(self, remarks: list[Remark]) -> None:
        """For an instruction in a delay slot, which may have come from an epilogue elsewhere."""
        self.write([r for r in remarks if not isinstance(r, FrameChange) or r.is_lasting], False)

    def end_block(self) -> None:
        if self._must_restore:
            self._streamer.debug(FrameRule(entries.RESTORE_STATE))
            self._must_restore = False
        self._said.clear()

    def _residence(self, residence: Residence) -> None:
        if residence.register != NONE:
            where = f"in {self._name(residence.register)}"
        else:
            slot = self._function.slots[residence.slot]
            if slot.offset == NONE:
                return
            offset = slot.offset + residence.offset - self._function.base_offset
            where = f"at {self._name(self._base)}{offset:+}"
        if self._said.get(residence.name) != where:
            self._said[residence.name] = where
            self._streamer.comment(f"{residence.name} lives {where}")

    def _name(self, number: int) -> str:
        register = self._registers[number]
        return register.spellings[0] if register.spellings else register.name
