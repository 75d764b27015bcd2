"""What a user may ask of the linker."""

from typing import Final, NamedTuple

ENTRY: Final = "_start"


class Definition(NamedTuple):
    """As --defsym gives it: the value is the base's plus the offset."""

    name: str
    base: str
    """A symbol, or empty for zero."""
    offset: int


class LinkOptions(NamedTuple):
    entry: str = ENTRY
    undefined: tuple[str, ...] = ()
    """Names to take from the libraries and to keep, although nothing may refer to them."""
    definitions: tuple[Definition, ...] = ()
    wrapped: tuple[str, ...] = ()
    section_starts: tuple[tuple[str, int], ...] = ()
    collects_garbage: bool = False
    shortens: bool = True
    keeps_debug: bool = True
    keeps_symbols: bool = True
    allows_duplicates: bool = False


DEFAULT_OPTIONS: Final = LinkOptions()
