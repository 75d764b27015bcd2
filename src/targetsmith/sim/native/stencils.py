"""Stencils: the machine code of each handler, with holes where its fields and successors go.

The C is compiled with undefined symbols for the holes, so the object file's relocations say where
they are. The host must be x86-64.
"""

import marshal
import os
from struct import iter_unpack, unpack_from
from typing import Final, NamedTuple, final

from targetsmith.sim.machine import Machine
from targetsmith.sim.native.library import COMPILE, Functions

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

_HOLES: Final = {
    "hole_next": NEXT, "hole_taken": TAKEN, "hole_rare": RARE, "hole_words": WORDS,
    "hole_length": LENGTH, "hole_block": BLOCK, "hole_link": LINK, "hole_address": ADDRESS,
}  # fmt: skip

# The forms of a hole, apart from a number of 4 or 8 bytes
DISTANCE: Final = 0  # 4 bytes, from its own end to where a jump goes
DISPLACEMENT: Final = 1  # 4 bytes that are added to `cells`; one will do if it fits

_ABSOLUTE_SIZES: Final = {1: 8, 10: 4, 11: 4}  # by the type of relocation
_SIGNED: Final = 11
_RELATIVE: Final = (2, 4)
_JUMP: Final = b"\xe9"


class Hole(NamedTuple):
    before: bytes
    """The code since the last hole."""
    form: int
    filler: int
    addend: int


class Stencil(NamedTuple):
    holes: tuple[Hole, ...]
    rest: bytes
    can_fall_through: bool
    """Whether it ends with a jump to NEXT, which is then the last hole."""
    is_straight: bool
    """Whether it has no jump within itself, and so may be shortened."""
    size: int


def can_stitch() -> bool:
    return os.uname().machine == "x86_64"


@final
class Stencils(Functions[Stencil]):
    """There is none for a function that needs more than its holes."""

    # At -Os a conditional jump goes straight to its hole, and the common path comes last.
    commands = ((
        *COMPILE, "-Os", "-fno-pic", "-mcmodel=small", "-ffunction-sections", "-fno-jump-tables",
        "-mno-implicit-float", "-fcf-protection=none", "-Xclang", "-no-enable-noundef-analysis",
        "-Wa,-L",
    ),)  # fmt: skip

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, True)
        self._tables: dict[bytes, dict[str, tuple[bytes, list[_Relocation], bool]]] = {}

    def digest(self, product: bytes) -> bytes:
        return marshal.dumps(_functions(product), 2)

    def load(self, batch: bytes, name: str) -> Stencil | None:
        if batch not in self._tables:
            self._tables[batch] = marshal.loads(batch)
        return _stencil(*self._tables[batch][name])


_Relocation = tuple[int, int, str, int]
"""Its offset, type, symbol and addend."""


def _functions(file: bytes) -> dict[str, tuple[bytes, list[_Relocation], bool]]:
    """From an ELF object, each one's code and relocations, and whether it has no labels.

    pyelftools takes longer to import than the object takes to compile.
    """
    start, count = unpack_from("<Q", file, 40)[0], unpack_from("<H", file, 60)[0]
    headers = list(iter_unpack("<II16xQQII16x", file[start : start + 64 * count]))
    contents = [file[offset : offset + size] for _, _, offset, size, _, _ in headers]
    table = next(index for index, header in enumerate(headers) if header[1] == 2)
    texts = contents[headers[table][4]]
    symbols = [
        (texts[name : texts.index(0, name)].decode(), section)
        for name, section in iter_unpack("<I2xH16x", contents[table])
    ]
    relocations = {
        section: [
            (offset, kind, symbols[symbol][0], addend)
            for offset, kind, symbol, addend in iter_unpack("<QIIq", content)
        ]
        for (_, section_type, _, _, _, section), content in zip(headers, contents, strict=True)
        if section_type == 4
    }
    labelled = {section for name, section in symbols if name.startswith(".LBB")}
    return {
        name: (contents[section], sorted(relocations.get(section, [])), section not in labelled)
        for name, section in symbols
        if name.startswith("f") and 0 < section < count
    }


def _filler(symbol: str) -> int | None:
    kind, _, index = symbol.rpartition("_")
    if kind in ("hole_field", "hole_cell"):
        return int(index) + (FIRST_CELL if kind == "hole_cell" else 0)
    return _HOLES.get(symbol)


def _stencil(code: bytes, relocations: list[_Relocation], is_straight: bool) -> Stencil | None:
    holes: list[Hole] = []
    done = 0
    for offset, kind, symbol, addend in relocations:
        filler = _filler(symbol)
        if filler in (NEXT, TAKEN, RARE) and kind in _RELATIVE and addend == -4:
            form = DISTANCE
        elif filler not in (None, NEXT, TAKEN, RARE) and kind in _ABSOLUTE_SIZES:
            follows_modrm = kind == _SIGNED and code[offset - 1] & 0xC7 == 0x87  # disp32(%rdi)
            is_cell = symbol.startswith("hole_cell")
            form = (
                DISPLACEMENT if is_straight and is_cell and follows_modrm else _ABSOLUTE_SIZES[kind]
            )
        else:
            return None
        holes.append(Hole(code[done:offset], form, filler or 0, addend))
        done = offset + max(form, 4)
    ends_so = bool(holes) and done == len(code) and holes[-1].filler == NEXT
    can_fall_through = ends_so and holes[-1].before.endswith(_JUMP)
    return Stencil(tuple(holes), code[done:], can_fall_through, is_straight, len(code))
