"""`-gen-asm-writer`: the methods of a target's `MCInstPrinter`."""

import os
from typing import Final

from targetsmith.export.llvm.formats import banner
from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.export.llvm.writer.alias_printer import alias_printer
from targetsmith.export.llvm.writer.instruction_printer import instruction_printer
from targetsmith.export.llvm.writer.register_names import register_names
from targetsmith.export.llvm.writer.writer import Writer
from targetsmith.support.garbage import no_collection
from targetsmith.tablegen.limits import deep_recursion
from targetsmith.tablegen.records import Records
from targetsmith.target.registers.bank import BANK_CLASSES

ASM_WRITER_CLASSES: Final = (*BANK_CLASSES, "Target", "RegAltNameIndex", "Instruction", "InstAlias")
"""The classes whose records `asm_writer` reads."""


def asm_writer(records: Records, number: int = 0, *, long_strings: bool = True) -> str:
    """The text of the file. `number` chooses among the target's `AssemblyWriters`.

    Without `long_strings`, tables of strings are lists of characters.
    """
    source = "-" if records.path == "<stdin>" else os.path.basename(records.path)
    with deep_recursion(), no_collection():
        writer = Writer(InstructionSet(records), number, long_strings)
        return (
            banner("Assembly Writer Source Fragment", source)
            + instruction_printer(writer)
            + register_names(writer)
            + alias_printer(writer)
        )
