"""Machine code: print, parse, encode, decode, stream, write ELF and link.

docs/python.md lists the names below, and docs/assembly.md the layers. They are imported on first
use, as the compiler needs only the streamers.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from targetsmith.mc.assembler.options import AssemblerOptions
    from targetsmith.mc.commands import assemble_to_object, assemble_to_text, disassemble
    from targetsmith.mc.hooks import FunctionView, OperandView, SavedRegisterView
    from targetsmith.mc.listing.files import objdump
    from targetsmith.mc.printer import PrintStyle

__all__ = [
    "AssemblerOptions",
    "FunctionView",
    "OperandView",
    "PrintStyle",
    "SavedRegisterView",
    "assemble_to_object",
    "assemble_to_text",
    "disassemble",
    "objdump",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    module = (
        "hooks" if name.endswith("View") else "listing.files" if name == "objdump" else "commands"
    )
    return getattr(import_module(f"{__name__}.{module}"), name)
