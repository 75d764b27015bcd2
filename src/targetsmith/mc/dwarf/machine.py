"""What call frame information says of a CPU, all derived from its ABI and its DWARF numbers."""

from typing import final

from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.target.model import NONE
from targetsmith.target.target import Target


def has_call_frames(target: Target) -> bool:
    """Whether the description numbers the registers that an unwinder needs."""
    needed = (target.abi.stack_pointer, target.abi.return_address)
    return all(each == NONE or target.registers[each].dwarf_number != NONE for each in needed)


@final
class FrameFacts:
    def __init__(self, target: Target) -> None:
        abi, registers = target.abi, target.registers
        self.address_size = (target.pointer_bits + 7) // 8
        self.data_alignment = -self.address_size
        is_relative = (4, True, NONE) in target.assembly.data_relocations and self.address_size >= 4
        self.code_encoding = (
            entries.PC_RELATIVE | entries.SIGNED_4 if is_relative else entries.ABSOLUTE_POINTER
        )
        """Of a function's address in .eh_frame."""
        stack_pointer = registers[abi.stack_pointer].dwarf_number
        if abi.return_address == NONE:
            self.return_column = max([each.dwarf_number for each in registers]) + 1
            self.initial_rules = [
                FrameRule(entries.DEF_CFA, stack_pointer, self.address_size),
                FrameRule(entries.OFFSET, self.return_column, -self.address_size),
            ]
        else:
            self.return_column = registers[abi.return_address].dwarf_number
            self.initial_rules = [FrameRule(entries.DEF_CFA, stack_pointer, 0)]
