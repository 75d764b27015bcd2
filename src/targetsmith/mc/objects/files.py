"""An object file or an executable in memory: sections, symbols, relocations and segments.

The object streamer, the ELF reader and the linker all give this form, so a program can be built
and run without any ELF being written or parsed.
"""

import marshal
import re
from typing import Final, NamedTuple, final

from targetsmith.mc.objects.elf import (
    ALLOCATE,
    DEFAULT,
    FUNCTION,
    LOCAL,
    NO_TYPE,
    NOBITS,
    OBJECT,
    THREAD_LOCAL,
    WEAK,
)
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.support.source import encode
from targetsmith.target.linking import Region

MAX_DATA_BYTES: Final = 1 << 28
MAX_ALIGNMENT: Final = 1 << 24
REGIONS_SECTION: Final = ".memory_map"
"""Not loaded. It has a line for each region: the start, the size, `rw` or `ro`, and the name."""
_REGION: Final = rb"(?m)^([0-9a-f]{1,16}) ([0-9a-f]{1,16}) (rw|ro) (.+)$"

# Where a symbol is defined
UNDEFINED: Final = 0
IN_SECTION: Final = 1
ABSOLUTE: Final = 2
COMMON: Final = 3


@final
class Section:
    def __init__(self, header: SectionHeader) -> None:
        self.name = header.name
        self.flags = header.flags
        self.type = header.type
        self.entry_size = header.entry_size
        self.group = header.group
        self.linked_to: Section | None = None
        self.alignment = 1
        self.address = 0
        self.load_offset = 0
        """From its address to where it is stored, in ROM for example."""
        self.data = b""
        self.zeros = 0
        """The size of a NOBITS section, which has no data."""
        self.relocations: list[Relocation] = []

    def size(self) -> int:
        return self.zeros if self.type == NOBITS else len(self.data)


@final
class Symbol:
    def __init__(self, name: str) -> None:
        self.name = name
        self.state = UNDEFINED
        self.section: Section | None = None
        self.value = 0
        """Its offset in its section; its value if ABSOLUTE; its alignment if COMMON."""
        self.size = 0
        self.binding = LOCAL
        self.type = NO_TYPE
        self.visibility = DEFAULT
        self.flags = 0
        """The target's own bits of `st_other`."""

    def address(self) -> int:
        section = self.section
        return self.value if section is None else section.address + self.value


@final
class Relocation:
    """Its addend is whole, even where the file keeps it in the instruction."""

    def __init__(self, offset: int, number: int, symbol: Symbol, addend: int) -> None:
        self.offset = offset
        self.number = number
        self.symbol = symbol
        self.addend = addend


class Segment(NamedTuple):
    """Memory that an executable maps. It is readable, and zero from the end of `data` on."""

    address: int
    size: int
    data: bytes
    writable: bool
    executable: bool
    load_offset: int = 0
    """From its address to where `data` is stored, for start-up code to copy it."""


@final
class ObjectFile:
    def __init__(self, path: str) -> None:
        self.path = path
        """Its name in error messages."""
        self.sections: list[Section] = []
        self.symbols: list[Symbol] = []
        self.source_file = ""
        self.flags = 0
        """Those of the ELF header."""
        self.is_executable = False
        self.segments: list[Segment] = []
        self.entry = 0

    def defined_names(self) -> list[str]:
        """The symbols that it offers to other objects."""
        return [s.name for s in self.symbols if s.binding != LOCAL and s.state != UNDEFINED]

    def undefined_names(self, weak: bool = False) -> list[str]:
        """The symbols that it needs from other objects; with `weak`, also those it can lack."""
        return [
            s.name for s in self.symbols if s.state == UNDEFINED and (weak or s.binding != WEAK)
        ]


class FunctionSymbol(NamedTuple):
    name: str
    address: int
    size: int


class Program(NamedTuple):
    """An executable as a simulator loads it. The stack is not among its segments."""

    segments: tuple[Segment, ...]
    """By address."""
    entry: int
    functions: tuple[FunctionSymbol, ...]
    """By address."""
    symbols: dict[str, int]
    regions: tuple[Region, ...] = ()
    """Those that it was linked for; none if it has the whole memory space."""
    boundaries: tuple[int, ...] = ()
    """In order: where each section and each variable begins, and where each variable ends."""


def regions_section(regions: list[Region]) -> Section:
    section = Section(SectionHeader(REGIONS_SECTION, 0))
    lines = [f"{r.start:x} {r.size:x} {'rw' if r.writable else 'ro'} {r.name}\n" for r in regions]
    section.data = encode("".join(lines))
    return section


def regions_of(executable: ObjectFile) -> tuple[Region, ...]:
    text = b"".join([s.data for s in executable.sections if s.name == REGIONS_SECTION])
    return tuple(
        [
            Region(name.decode(errors="replace"), int(start, 16), int(size, 16), access == b"rw")
            for start, size, access, name in (re.findall(_REGION, text) if text else [])
        ]
    )


def _as_loaded(executable: ObjectFile, regions: tuple[Region, ...]) -> list[Segment]:
    """What is stored elsewhere is only there at first."""
    segments: list[Segment] = []
    for segment in executable.segments:
        address, data = segment.address + segment.load_offset, segment.data
        if segment.load_offset and data:
            writable = any(r.writable and 0 <= address - r.start < r.size for r in regions)
            segments.append(Segment(address, len(data), data, writable, False))
            segment = Segment(segment.address, segment.size, b"", True, segment.executable)
        segments.append(segment._replace(load_offset=0))
    return segments


def load_program(executable: ObjectFile) -> Program:
    regions = regions_of(executable)
    defined = [s for s in executable.symbols if s.name and s.state in (IN_SECTION, ABSOLUTE)]
    functions = sorted((s.address(), s.name, s.size) for s in defined if s.type == FUNCTION)
    symbols = {s.name: s.address() for s in defined if s.binding == LOCAL}
    symbols.update({s.name: s.address() for s in defined if s.binding != LOCAL})
    loaded = [s for s in executable.sections if s.flags & (ALLOCATE | THREAD_LOCAL) == ALLOCATE]
    boundaries = {section.address for section in loaded}
    for symbol in defined:
        if symbol.type == OBJECT and symbol.size:
            boundaries.update((symbol.address(), symbol.address() + symbol.size))
    return Program(
        tuple(sorted(_as_loaded(executable, regions))),
        executable.entry,
        tuple(FunctionSymbol(name, address, size) for address, name, size in functions),
        symbols,
        regions,
        tuple(sorted(boundaries)),
    )


def freeze_object(file: ObjectFile) -> bytes:
    """A relocatable object in a form for our own cache, which loads much faster than ELF."""
    section_numbers = {id(section): n for n, section in enumerate(file.sections)}
    symbol_numbers = {id(symbol): n for n, symbol in enumerate(file.symbols)}
    sections = [(s.name, s.flags, s.type, s.entry_size, s.group, s.alignment, s.data, s.zeros)
                for s in file.sections]  # fmt: skip
    symbols = [(s.name, s.state, section_numbers.get(id(s.section), -1), s.value, s.size,
                s.binding, s.type, s.visibility) for s in file.symbols]  # fmt: skip
    relocations = [
        [(r.offset, r.number, symbol_numbers[id(r.symbol)], r.addend) for r in section.relocations]
        for section in file.sections
    ]
    return marshal.dumps(
        (file.path, file.source_file, file.flags, sections, symbols, relocations), 2
    )


def thaw_object(data: bytes) -> ObjectFile:
    path, source_file, elf_flags, sections, symbols, relocations = marshal.loads(data)
    file = ObjectFile(path)
    file.source_file, file.flags = source_file, elf_flags
    for name, flags, section_type, entry_size, group, alignment, content, zeros in sections:
        section = Section(SectionHeader(name, flags, section_type, entry_size, group))
        section.alignment, section.data, section.zeros = alignment, content, zeros
        file.sections.append(section)
    for name, state, home, value, size, binding, symbol_type, visibility in symbols:
        symbol = Symbol(name)
        symbol.state, symbol.value, symbol.size = state, value, size
        symbol.section = file.sections[home] if home >= 0 else None
        symbol.binding, symbol.type, symbol.visibility = binding, symbol_type, visibility
        file.symbols.append(symbol)
    for section, rows in zip(file.sections, relocations, strict=True):
        for offset, number, index, addend in rows:
            section.relocations.append(Relocation(offset, number, file.symbols[index], addend))
    return file
