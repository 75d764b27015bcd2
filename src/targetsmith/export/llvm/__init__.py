"""The files that llvm-tblgen generates, byte for byte."""

from targetsmith.export.llvm.instructions.file import INSTR_INFO_CLASSES, instr_info
from targetsmith.export.llvm.registers.file import REGISTER_INFO_CLASSES, register_info
from targetsmith.export.llvm.releases import RELEASES
from targetsmith.export.llvm.writer.file import ASM_WRITER_CLASSES, asm_writer

__all__ = [
    "ASM_WRITER_CLASSES",
    "INSTR_INFO_CLASSES",
    "REGISTER_INFO_CLASSES",
    "RELEASES",
    "asm_writer",
    "instr_info",
    "register_info",
]
