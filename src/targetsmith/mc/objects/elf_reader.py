"""The bytes of an ELF file to an object or an executable in memory.

pyelftools parses the headers, and the rows of the tables are unpacked in bulk. Every offset, size
and index is checked here, so that later stages can trust the result.
"""

from io import BytesIO
from struct import calcsize, iter_unpack
from typing import Any, Final, NamedTuple, final

from targetsmith.mc.encoding.patching import Patcher
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import (
    ABSOLUTE,
    COMMON,
    IN_SECTION,
    MAX_ALIGNMENT,
    ObjectFile,
    Relocation,
    Section,
    Segment,
    Symbol,
)
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.support.errors import InputError, Place
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

_UNIQUE_BINDING: Final = 10
_SHARED: Final = 3
_INTERPRETER: Final = 3
_TABLES: Final = (0, elf.SYMBOL_TABLE, elf.STRING_TABLE, elf.RELA, elf.REL, elf.GROUP)
_COMPRESSED: Final = 0x800
_ZLIB: Final = 1
_MOST_EXPANSION: Final = 16
"""All sections together hold at most so many times the file's bytes, and a megabyte more."""


class Identity(NamedTuple):
    """What kind of CPU a file is for."""

    machine: int
    bits: int
    big_endian: bool

    def __str__(self) -> str:
        order = "big" if self.big_endian else "little"
        return f"machine {self.machine}, {self.bits}-bit, {order}-endian"


def target_identity(target: Target) -> Identity:
    return Identity(target.assembly.object_format.machine, elf.elf_class(target), target.big_endian)


def file_identity(data: bytes, path: str) -> Identity:
    if not elf.is_elf(data):
        raise InputError("this is not an ELF file", Place(path))
    if len(data) < 20 or data[4] not in (1, 2) or data[5] not in (1, 2):
        raise _damaged(path, "its header is cut short or names no class and byte order")
    big_endian = data[5] == 2
    return Identity(_integer(data, 18, 2, big_endian), data[4] * 32, big_endian)


def read_elf(data: bytes, path: str, target: Target, is_static: bool = True) -> ObjectFile:
    """Unless `is_static`, it may be a shared library or need one, and so serves only to look at."""
    found, wanted = file_identity(data, path), target_identity(target)
    if found != wanted:
        raise InputError(f"the file is for {found}, but {target.name} is {wanted}", Place(path))
    return _Reader(data, path, target).read(is_static)


def _integer(data: bytes, offset: int, size: int, big_endian: bool) -> int:
    return int.from_bytes(data[offset : offset + size], "big" if big_endian else "little")


def _damaged(path: str, reason: str) -> InputError:
    return InputError(f"the ELF file is damaged: {reason}", Place(path))


@final
class _Reader:
    def __init__(self, data: bytes, path: str, target: Target) -> None:
        self.data = data
        self.target = target
        self.bits = elf.elf_class(target)
        self.order = ">" if target.big_endian else "<"
        self.file = ObjectFile(path)
        self.headers: list[Any] = []
        self.sections: dict[int, Section] = {}
        self.symbols: list[Symbol] = []
        self.allowance = _MOST_EXPANSION * len(data) + (1 << 20)

    def read(self, is_static: bool) -> ObjectFile:
        header, segments = self._parse_headers()
        kind = _integer(self.data, 16, 2, self.target.big_endian)
        is_dynamic = kind == _SHARED or _INTERPRETER in [each["p_type"] for each in segments]
        if kind not in (elf.RELOCATABLE, elf.EXECUTABLE, _SHARED) or (is_dynamic and is_static):
            message = "only relocatable objects and static executables are supported"
            raise InputError(message, Place(self.file.path))
        if header["e_shoff"] and not self.headers:
            message = f"{elf.FIRST_RESERVED_INDEX} or more sections are not supported"
            raise InputError(message, Place(self.file.path))
        self.file.is_executable = kind != elf.RELOCATABLE
        self.file.entry, self.file.flags = header["e_entry"], header["e_flags"]
        self.file.segments = [self._segment(s) for s in segments if s["p_type"] == elf.LOAD]
        names = self._contents(header["e_shstrndx"]) if self.headers else b""
        for index, row in enumerate(self.headers):
            if row["sh_type"] not in _TABLES:
                self._read_section(index, self._string(names, row["sh_name"]))
        tables = [n for n, row in enumerate(self.headers) if row["sh_type"] == elf.SYMBOL_TABLE]
        if tables:
            self._read_symbols(tables[0])
        for index, row in enumerate(self.headers):
            if row["sh_type"] in (elf.RELA, elf.REL) and not self.file.is_executable:
                self._read_relocations(index)
            elif row["sh_type"] == elf.GROUP:
                self._read_group(index)
        return self.file

    def _parse_headers(self) -> tuple[Any, list[Any]]:
        from elftools.common.exceptions import ELFError
        from elftools.common.utils import struct_parse
        from elftools.elf.structs import ELFStructs

        structs = ELFStructs(not self.target.big_endian, self.bits)
        structs.create_basic_structs()
        structs.create_advanced_structs()
        stream = BytesIO(self.data)

        def table(layout: Any, start: int, count: int, step: int, key: str, at: int) -> list[Any]:
            """Its rows, with each one's type as a number and not as pyelftools names it."""
            if count and (step < layout.sizeof() or start + count * step > len(self.data)):
                raise self._damaged("a table of headers lies outside the file")
            rows = []
            for offset in [start + index * step for index in range(count)]:
                rows.append(struct_parse(layout, stream, offset))
                rows[-1][key] = _integer(self.data, offset + at, 4, self.target.big_endian)
            return rows

        try:
            top = struct_parse(structs.Elf_Ehdr, stream, 0)
            self.headers = table(
                structs.Elf_Shdr, top["e_shoff"], top["e_shnum"], top["e_shentsize"], "sh_type", 4
            )
            return top, table(
                structs.Elf_Phdr, top["e_phoff"], top["e_phnum"], top["e_phentsize"], "p_type", 0
            )
        except ELFError:
            raise self._damaged("its header is cut short") from None

    def _damaged(self, reason: str) -> InputError:
        return _damaged(self.file.path, reason)

    def _bytes(self, offset: int, size: int, what: str) -> bytes:
        if size and offset + size > len(self.data):
            raise self._damaged(f"{what} lies outside the file")
        self._charge(size)
        return self.data[offset : offset + size]

    def _contents(self, index: int) -> bytes:
        if index >= len(self.headers):
            raise self._damaged(f"there is no section {index}")
        row = self.headers[index]
        return self._bytes(row["sh_offset"], row["sh_size"], f"section {index}")

    def _rows(self, index: int, layout: str) -> list[tuple[int, ...]]:
        data = self._contents(index)
        if len(data) % calcsize(self.order + layout):
            raise self._damaged(f"section {index} ends within an entry")
        return list(iter_unpack(self.order + layout, data))

    def _string(self, table: bytes, offset: int) -> str:
        end = table.find(b"\0", offset)
        if end < 0:
            raise self._damaged("a name lies outside its string table")
        self._charge(end - offset)
        return table[offset:end].decode("utf-8", "surrogateescape")

    def _alignment(self, alignment: int) -> int:
        if alignment & (alignment - 1) or alignment > MAX_ALIGNMENT:
            raise self._damaged(f"{alignment} is no power of two up to {MAX_ALIGNMENT}")
        return max(1, alignment)

    def _segment(self, row: Any) -> Segment:
        data = self._bytes(row["p_offset"], row["p_filesz"], "a segment")
        address, size, stored = row["p_vaddr"], row["p_memsz"], row["p_paddr"]
        if len(data) > size or max(address + size, stored + len(data)) > 1 << self.bits:
            raise self._damaged("a segment has an impossible size")
        writable, executable = row["p_flags"] & elf.CAN_WRITE, row["p_flags"] & elf.CAN_EXECUTE
        return Segment(address, size, data, bool(writable), bool(executable), stored - address)

    def _read_section(self, index: int, name: str) -> None:
        row = self.headers[index]
        section = Section(SectionHeader(name, row["sh_flags"], row["sh_type"], row["sh_entsize"]))
        section.alignment = self._alignment(row["sh_addralign"])
        section.address = row["sh_addr"] if self.file.is_executable else 0
        for segment in self.file.segments:
            if 0 <= section.address - segment.address < segment.size:
                section.load_offset = segment.load_offset
        if section.type == elf.NOBITS:
            section.zeros = row["sh_size"]
        else:
            section.data = self._contents(index)
        if section.flags & _COMPRESSED:
            self._expand(section)
        self.sections[index] = section
        self.file.sections.append(section)

    def _expand(self, section: Section) -> None:
        import zlib

        if _integer(section.data, 0, 4, self.target.big_endian) != _ZLIB:
            message = f"the compression of {section.name} is not supported: only zlib's is"
            raise InputError(message, Place(self.file.path))
        try:
            section.data = zlib.decompressobj().decompress(
                section.data[3 * self.bits // 8 :], self.allowance + 1
            )
        except zlib.error:
            raise self._damaged(f"{section.name} cannot be decompressed") from None
        section.flags, section.alignment = section.flags & ~_COMPRESSED, 1
        self._charge(len(section.data))

    def _charge(self, size: int) -> None:
        """Sections and names may overlap, so a small file could otherwise fill the memory."""
        self.allowance -= size
        if self.allowance < 0:
            raise self._damaged("its contents are far larger than itself")

    def _read_group(self, index: int) -> None:
        words, signature = self._rows(index, "I"), self.headers[index]["sh_info"]
        if not words or signature >= len(self.symbols):
            raise self._damaged(f"the group of section {index} has no signature")
        for row in words[1:] if words[0][0] & elf.COMDAT else []:
            if row[0] in self.sections:
                self.sections[row[0]].group = self.symbols[signature].name

    def _read_symbols(self, index: int) -> None:
        names = self._contents(self.headers[index]["sh_link"])
        for row in self._rows(index, elf.symbol_format(self.bits)):
            if self.bits == 64:
                name, info, other, home, value, size = row
            else:
                name, value, size, info, other, home = row
            symbol = Symbol(self._string(names, name))
            symbol.binding = elf.WEAK if info >> 4 == _UNIQUE_BINDING else info >> 4
            symbol.type, symbol.visibility, symbol.flags = info & 15, other & 3, other & ~3
            symbol.value, symbol.size = value, size
            self._place_symbol(symbol, home if self.symbols else elf.ABSOLUTE_INDEX)
            if symbol.type == elf.FILE_SYMBOL:
                self.file.source_file = symbol.name
            else:
                self.file.symbols.append(symbol)
            self.symbols.append(symbol)

    def _place_symbol(self, symbol: Symbol, home: int) -> None:
        if home == elf.COMMON_INDEX:
            symbol.state, symbol.value = COMMON, self._alignment(symbol.value)
        elif home in self.sections:
            section = symbol.section = self.sections[home]
            symbol.state, symbol.value = IN_SECTION, symbol.value - section.address
            if symbol.type == elf.SECTION:
                symbol.name = section.name
        elif home == elf.ABSOLUTE_INDEX or 0 < home < len(self.headers):
            symbol.state = ABSOLUTE
        elif home:
            raise self._damaged(f"the symbol '{symbol.name}' is in no section")

    def _read_relocations(self, index: int) -> None:
        has_addends = self.headers[index]["sh_type"] == elf.RELA
        section = self.sections.get(self.headers[index]["sh_info"])
        if section is None:
            raise self._damaged(f"the relocations of section {index} apply to no section")
        shift = 32 if self.bits == 64 else 8
        kinds = self.target.assembly.relocations
        relocations = []
        for row in self._rows(index, elf.relocation_format(self.bits, has_addends)):
            offset, symbol, number = row[0], row[1] >> shift, row[1] & ((1 << shift) - 1)
            size = kinds[number].size if number in kinds else 0
            if symbol >= len(self.symbols) or offset + size > len(section.data):
                raise self._damaged(f"a relocation of {section.name} is out of bounds")
            addend = row[2] if has_addends else 0
            relocations.append(Relocation(offset, number, self.symbols[symbol], addend))
        if not has_addends:
            self._read_addends(section, relocations)
        section.relocations += relocations

    def _read_addends(self, section: Section, relocations: list[Relocation]) -> None:
        patcher = Patcher(self.target)
        following: dict[tuple[int, Symbol], int] = {}
        for relocation in reversed(relocations):
            kind = self.target.assembly.relocations.get(relocation.number)
            if kind is not None:
                addend = patcher.addend(section.data, relocation.offset, kind)
                following[relocation.number, relocation.symbol] = addend
                if kind.completed_by != NONE:
                    addend += following.get((kind.completed_by, relocation.symbol), 0)
                relocation.addend = addend
