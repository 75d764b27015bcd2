"""What a command line may ask of the assembler."""

from collections.abc import Mapping, Sequence
from typing import Final, Literal, NamedTuple

from targetsmith.mc.assembler.expressions import parse_number
from targetsmith.support.errors import InputError
from targetsmith.target.types import signed


class AssemblerOptions(NamedTuple):
    include_dirs: Sequence[str] = ()
    """Where `.include` and `.incbin` look."""
    symbols: Mapping[str, int] | None = None
    """Those that are assigned before the file starts."""
    is_pic: bool = False
    debug_info: bool = False
    """Whether the file's own lines get a line table."""
    warnings: Literal["show", "hide", "fatal"] = "show"
    build_attributes: bool = False
    """Whether the object starts with the attributes that a compiler's objects have."""
    no_exec_stack: bool = False
    """Whether the object gets the note which says that its stack need not be executable."""


DEFAULT_OPTIONS: Final = AssemblerOptions()


def defined_symbols(definitions: Sequence[str]) -> dict[str, int]:
    """From a command line's NAME=NUMBER."""
    symbols = {}
    for each in definitions:
        name, _, text = each.partition("=")
        number = parse_number(text.removeprefix("-"))
        if not name or number is None or number >> 64:
            raise InputError(f"--defsym takes NAME=NUMBER, with up to 64 bits, but not '{each}'")
        symbols[name] = signed(-number if text.startswith("-") else number, 64)
    return symbols
