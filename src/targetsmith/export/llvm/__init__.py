"""The files that llvm-tblgen generates, byte for byte."""

from targetsmith.export.llvm.register_file import REGISTER_INFO_CLASSES, register_info
from targetsmith.export.llvm.releases import RELEASES

__all__ = ["REGISTER_INFO_CLASSES", "RELEASES", "register_info"]
