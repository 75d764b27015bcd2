"""What a user may ask of the linker."""

from typing import Final, NamedTuple

from targetsmith.mc.link.script.syntax import Script

ENTRY: Final = "_start"


class LinkOptions(NamedTuple):
    entry: str = ""
    """If empty, the script's, or else `_start`."""
    undefined: tuple[str, ...] = ()
    """Names to take from the libraries and to keep, although nothing may refer to them."""
    script: Script = Script()
    wrapped: tuple[str, ...] = ()
    section_starts: tuple[tuple[str, int], ...] = ()
    collects_garbage: bool = False
    shortens: bool = True
    keeps_debug: bool = True
    keeps_symbols: bool = True
    allows_duplicates: bool = False

    def entry_symbol(self) -> str:
        return self.entry or self.script.entry or ENTRY


DEFAULT_OPTIONS: Final = LinkOptions()
