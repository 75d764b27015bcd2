"""Stencils: the machine code of each handler, with holes where its fields and successors go.

The C is compiled with undefined symbols for the holes, so the object file's relocations say where
they are. The host must be x86-64.
"""

import marshal
import os
from io import BytesIO
from typing import Final, NamedTuple

from targetsmith.sim.library import COMPILE, Source, built

# What fills a hole: a field's index stands for the field, and these for the rest
FIRST_CELL: Final = 1 << 16  # plus a field's index: the offset of the cell that the field names
NEXT: Final = -1
TAKEN: Final = -2
RARE: Final = -3
WORDS: Final = -4
LENGTH: Final = -5
BLOCK: Final = -6
LINK: Final = -7
ADDRESS: Final = -8

GLUE: Final = ("arrive", "resume", "follow", "give_up")
"""The stencils of engine.h that stand between those of instructions."""

_HOLES: Final = {
    "hole_next": NEXT, "hole_taken": TAKEN, "hole_rare": RARE, "hole_words": WORDS,
    "hole_length": LENGTH, "hole_block": BLOCK, "hole_link": LINK, "hole_address": ADDRESS,
}  # fmt: skip

# At -Os a conditional jump goes straight to its hole, and the common path comes last.
_COMMAND: Final = (
    *COMPILE, "-Os", "-fno-pic", "-mcmodel=small", "-ffunction-sections", "-fno-jump-tables",
    "-mno-implicit-float", "-fcf-protection=none", "-Xclang", "-no-enable-noundef-analysis",
)  # fmt: skip
_ABSOLUTE_SIZES: Final = {1: 8, 10: 4, 11: 4}  # by the type of relocation
_RELATIVE: Final = (2, 4)
_JUMP_OPCODE: Final = 0xE9
JUMP_SIZE: Final = 5


class Stencil(NamedTuple):
    code: bytes
    numbers: tuple[tuple[int, int, int, int], ...]
    """For each hole that takes a number: its offset, its size, what fills it, and an addend."""
    jumps: tuple[tuple[int, int], ...]
    """For each that takes a 4-byte distance from its own end: its offset, and what fills it."""
    can_fall_through: bool
    """Whether it ends with a jump to NEXT, which is then the last of `jumps`."""


def load_stencils(source: Source, may_build: bool) -> dict[str, Stencil]:
    """By function, except for those that need more than their holes. Empty if none can be had."""
    data = (
        built(source, (_COMMAND,), _digest, may_build) if os.uname().machine == "x86_64" else None
    )
    table = {} if data is None else {name: Stencil(*row) for name, row in marshal.loads(data)}
    return table if all(name in table for name in GLUE) else {}


def _digest(object_file: bytes) -> bytes:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.relocation import RelocationSection
    from elftools.elf.sections import SymbolTableSection

    sections = {section.name: section for section in ELFFile(BytesIO(object_file)).iter_sections()}
    symbols = sections[".symtab"]
    assert isinstance(symbols, SymbolTableSection)
    holes = [_hole(symbol.name) for symbol in symbols.iter_symbols()]
    rows = []
    for name, section in sections.items():
        if name.startswith(".rela.text.") and isinstance(section, RelocationSection):
            relocations = [
                (each["r_offset"], each["r_info_type"], holes[each["r_info_sym"]], each["r_addend"])
                for each in section.iter_relocations()
            ]
            stencil = _stencil(sections[name.removeprefix(".rela")].data(), relocations)
            if stencil is not None:
                rows.append((name.removeprefix(".rela.text."), tuple(stencil)))
    return marshal.dumps(rows, 2)


def _hole(symbol: str) -> int | None:
    kind, _, index = symbol.rpartition("_")
    if kind in ("hole_field", "hole_cell"):
        return int(index) + (FIRST_CELL if kind == "hole_cell" else 0)
    return _HOLES.get(symbol)


def _stencil(code: bytes, relocations: list[tuple[int, int, int | None, int]]) -> Stencil | None:
    numbers: list[tuple[int, int, int, int]] = []
    jumps: list[tuple[int, int]] = []
    for offset, kind, hole, addend in relocations:
        if hole is None:
            return None
        if hole in (NEXT, TAKEN, RARE) and kind in _RELATIVE and addend == -4:
            jumps.append((offset, hole))
        elif hole not in (NEXT, TAKEN, RARE) and kind in _ABSOLUTE_SIZES:
            numbers.append((offset, _ABSOLUTE_SIZES[kind], hole, addend))
        else:
            return None
    jumps.sort()
    ends_so = jumps[-1:] == [(len(code) - 4, NEXT)] and code[-JUMP_SIZE] == _JUMP_OPCODE
    return Stencil(code, tuple(numbers), tuple(jumps), ends_so)
