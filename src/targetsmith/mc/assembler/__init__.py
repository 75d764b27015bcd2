"""The assembler: text to calls of a streamer, for any described target."""

from targetsmith.mc.assembler.driver import assemble

__all__ = ["assemble"]
