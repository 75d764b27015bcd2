"""The assembler: text to calls of a streamer, for any described target."""

from targetsmith.mc.assembler.driver import DEFAULT_OPTIONS, AssemblerOptions, assemble
from targetsmith.mc.assembler.inline import InlineAssembler

__all__ = ["DEFAULT_OPTIONS", "AssemblerOptions", "InlineAssembler", "assemble"]
