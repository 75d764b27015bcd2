"""The assembler: text to calls of a streamer, for any described target."""

from targetsmith.mc.assembler.driver import assemble
from targetsmith.mc.assembler.inline import InlineAssembler
from targetsmith.mc.assembler.options import DEFAULT_OPTIONS, AssemblerOptions, defined_symbols

__all__ = ["DEFAULT_OPTIONS", "AssemblerOptions", "InlineAssembler", "assemble", "defined_symbols"]
