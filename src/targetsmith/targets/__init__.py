"""The bundled targets. pyproject.toml registers them, as a plug-in's would."""

import os

from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.target.plugins import TargetEntry


def _bundled(name: str, description: str) -> TargetEntry:
    path = os.path.join(PACKAGE_FOLDER, "include", "targetsmith", f"{name}.td")
    return TargetEntry(name, description, path, variant=name)


MIPS = _bundled("mips", "MIPS (32-bit big endian)")
MIPSEL = _bundled("mipsel", "MIPS (32-bit little endian)")
RISCV32 = _bundled("riscv32", "RISC-V (32-bit)")
RISCV64 = _bundled("riscv64", "RISC-V (64-bit)")
TINY16 = _bundled("tiny16", "tiny16, a small CPU with flags (16-bit)")

DEFAULT = RISCV32
"""What a command builds for if nothing names a target."""
