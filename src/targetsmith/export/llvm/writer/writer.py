"""All that the parts of the assembly writer are written from."""

from typing import final

from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.target.registers.bank import RegisterBank


@final
class Writer:
    def __init__(self, instructions: InstructionSet, number: int, long_strings: bool) -> None:
        target = instructions.target
        writers = target.get_records("AssemblyWriters")
        if not 0 <= number < len(writers):
            raise target.error(f"'{target.name}' has no writer number {number}", "AssemblyWriters")
        record = writers[number]
        self.instructions = instructions
        self.long_strings = long_strings
        self.records = instructions.records
        self.bank = RegisterBank(self.records)
        self.target = target.name
        self.printer = target.name + record.get_str("AsmWriterClassName")
        """The C++ class."""
        self.variant = record.get_int("Variant")
        self.passes_subtarget = record.get_bool("PassSubtarget")
        self.subtarget_parameter = "const MCSubtargetInfo &STI, " if self.passes_subtarget else ""
        self.subtarget_argument = "STI, " if self.passes_subtarget else ""
