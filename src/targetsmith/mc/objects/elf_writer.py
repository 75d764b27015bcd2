"""An object or an executable to the bytes of an ELF file, of either class and byte order."""

from struct import Struct, calcsize, pack
from typing import Final, NamedTuple, final

from targetsmith.mc.encoding.patching import Patcher
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import ABSOLUTE, COMMON, ObjectFile, Relocation, Section, Symbol
from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import encode
from targetsmith.target.model import NONE
from targetsmith.target.target import Target
from targetsmith.target.types import signed, unsigned

_INFO_IS_LINK: Final = 0x40
_MAX_FILE_ALIGNMENT: Final = 64


class _Header(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def write_elf(file: ObjectFile, target: Target) -> bytes:
    return _Writer(file, target).write()


def _is_null(symbol: Symbol) -> bool:
    """Whether it stands in a relocation that has no symbol."""
    return not symbol.name and symbol.section is None and not symbol.value


@final
class _Writer:
    def __init__(self, file: ObjectFile, target: Target) -> None:
        self.file = file
        self.assembly = target.assembly
        self.abi_name = target.abi_name
        self.patcher = Patcher(target)
        self.bits = elf.elf_class(target)
        self.order = ">" if target.big_endian else "<"
        self.word = "Q" if self.bits == 64 else "I"
        self.file_format = f"{self.order}16sHHI3{self.word}I6H"
        self.section_format = f"{self.order}II4{self.word}II2{self.word}"
        self.segment_format = self.order + ("II6Q" if self.bits == 64 else "8I")
        segments_size = len(file.segments) * calcsize(self.segment_format)
        self.output = bytearray(calcsize(self.file_format) + segments_size)
        self.strings = bytearray(1)
        self.headers = [_Header(0, 0, 0, 0, 0, 0, 0, 0, 0, 0)]
        self.segment_offsets: list[int] = []
        self.groups = list(dict.fromkeys([each.group for each in file.sections if each.group]))
        self.numbers = {each: n for n, each in enumerate(file.sections, 1 + len(self.groups))}
        """Of the sections, which follow the groups."""
        named = {symbol.name: symbol for symbol in file.symbols} if self.groups else {}
        self.signatures = [named.get(group) or Symbol(group) for group in self.groups]
        self.symbols = [s for s in file.symbols if s.binding == elf.LOCAL and not _is_null(s)]
        self.symbols += [symbol for symbol in self.signatures if symbol.name not in named]
        self.first_symbol = 2 if file.source_file else 1
        self.first_global = self.first_symbol + len(self.symbols)
        self.symbols += [s for s in file.symbols if s.binding != elf.LOCAL]

    def write(self) -> bytes:
        sections = self.file.sections
        relocated = [section for section in sections if section.relocations]
        symbol_table = 1 + len(self.groups) + len(sections) + len(relocated)
        if symbol_table + 2 > elf.FIRST_RESERVED_INDEX:
            message = f"an ELF file holds fewer than {elf.FIRST_RESERVED_INDEX} sections"
            raise InputError(message, Place(self.file.path))
        segment_headers = self._add_segments()
        indices = {symbol: 0 for symbol in self.file.symbols if _is_null(symbol)}
        indices.update({symbol: n for n, symbol in enumerate(self.symbols, self.first_symbol)})
        self._add_groups(relocated, symbol_table, indices)
        for section in sections:
            self._add_section(section)
        for section in relocated:
            self._add_relocations(section, symbol_table, indices)
        self._add_symbols(symbol_table + 1)
        name = self._string(".strtab")
        offset = self._append(bytes(self.strings), 1)
        size = len(self.strings)
        self.headers.append(_Header(name, elf.STRING_TABLE, 0, 0, offset, size, 0, 0, 1, 0))
        table = b"".join([pack(self.section_format, *header) for header in self.headers])
        start = self._file_header(self._append(table, self.bits // 8)) + segment_headers
        self.output[: len(start)] = start
        return bytes(self.output)

    def _file_header(self, sections_offset: int) -> bytes:
        file, layout = self.file, self.assembly.object_format
        size = calcsize(self.file_format)
        return pack(
            self.file_format,
            elf.MAGIC + bytes([self.bits // 32, 2 if self.order == ">" else 1, 1]),
            elf.EXECUTABLE if file.is_executable else elf.RELOCATABLE,
            layout.machine,
            1,
            file.entry,
            size if file.segments else 0,
            sections_offset,
            file.flags or layout.flags_of(self.abi_name),
            size,
            calcsize(self.segment_format) if file.segments else 0,
            len(file.segments),
            calcsize(self.section_format),
            len(self.headers),
            len(self.headers) - 1,
        )

    def _append(self, data: bytes, alignment: int) -> int:
        self.output += bytes(-len(self.output) % alignment)
        self.output += data
        return len(self.output) - len(data)

    def _string(self, text: str) -> int:
        if not text:
            return 0
        offset = len(self.strings)
        self.strings += encode(text) + b"\0"
        return offset

    def _add_segments(self) -> bytes:
        headers = b""
        for segment in self.file.segments:
            self.output += bytes((segment.address - len(self.output)) % elf.PAGE_SIZE)
            offset = self._append(segment.data, 1)
            self.segment_offsets.append(offset)
            flags = elf.CAN_READ | (elf.CAN_WRITE if segment.writable else 0)
            flags |= elf.CAN_EXECUTE if segment.executable else 0
            stored = unsigned(segment.address + segment.load_offset, self.bits)
            fields = [offset, segment.address, stored, len(segment.data), segment.size]
            fields.insert(0 if self.bits == 64 else len(fields), flags)
            headers += pack(self.segment_format, elf.LOAD, *fields, elf.PAGE_SIZE)
        return headers

    def _add_groups(self, relocated: list[Section], table: int, symbols: dict[Symbol, int]) -> None:
        members = {group: [elf.COMDAT] for group in self.groups}
        tables = [(each, n) for n, each in enumerate(relocated, table - len(relocated))]
        for section, number in [*self.numbers.items(), *tables]:
            if section.group:
                members[section.group].append(number)
        for symbol in self.signatures:
            data = pack(f"{self.order}{len(members[symbol.name])}I", *members[symbol.name])
            name, offset = self._string(".group"), self._append(data, 4)
            header = _Header(name, elf.GROUP, 0, 0, offset, len(data), table, symbols[symbol], 4, 4)
            self.headers.append(header)

    def _add_section(self, section: Section) -> None:
        offset = NONE
        for segment, start in zip(self.file.segments, self.segment_offsets, strict=True):
            is_loaded = section.flags & elf.ALLOCATE
            if is_loaded and 0 <= section.address - segment.address < max(segment.size, 1):
                offset = start + min(section.address - segment.address, len(segment.data))
        if offset == NONE:
            alignment = min(section.alignment, _MAX_FILE_ALIGNMENT)
            offset = self._append(self._contents(section), alignment)
        link = 0 if section.linked_to is None else self.numbers.get(section.linked_to, 0)
        flags = section.flags | (elf.IN_GROUP if section.group else 0)
        flags |= elf.LINK_ORDER if link else 0
        self.headers.append(
            _Header(
                self._string(section.name), section.type, flags, section.address, offset,
                section.size(), link, 0, section.alignment, section.entry_size,
            )
        )  # fmt: skip

    def _contents(self, section: Section) -> bytes:
        if self.assembly.object_format.has_addends or not section.relocations:
            return section.data
        buffer = bytearray(section.data)
        for relocation in section.relocations:
            kind = self.assembly.relocations[relocation.number]
            try:
                self.patcher.keep_addend(buffer, relocation.offset, kind, relocation.addend)
            except InputError as error:
                message = f"the offset from '{relocation.symbol.name}' {error.message}"
                raise InputError(message, Place(self.file.path)) from None
        return bytes(buffer)

    def _add_table(
        self, name: str, kind: int, flags: int, rows: list[bytes], link: int, info: int
    ) -> None:
        data, alignment = b"".join(rows), self.bits // 8
        offset = self._append(data, alignment)
        self.headers.append(
            _Header(
                self._string(name), kind, flags, 0, offset, len(data), link, info, alignment,
                len(rows[0]),
            )
        )  # fmt: skip

    def _add_relocations(
        self, section: Section, symbol_table: int, symbols: dict[Symbol, int]
    ) -> None:
        has_addends = self.assembly.object_format.has_addends
        row = Struct(self.order + elf.relocation_format(self.bits, has_addends)).pack
        shift = 32 if self.bits == 64 else 8
        if has_addends:
            rows = [
                row(r.offset, symbols[r.symbol] << shift | r.number, signed(r.addend, self.bits))
                for r in section.relocations
            ]
        else:
            paired = self._paired(section.relocations)
            rows = [row(r.offset, symbols[r.symbol] << shift | r.number) for r in paired]
        name = (".rela" if has_addends else ".rel") + section.name
        kind, flags = elf.RELA if has_addends else elf.REL, elf.IN_GROUP if section.group else 0
        self._add_table(
            name, kind, flags | _INFO_IS_LINK, rows, symbol_table, self.numbers[section]
        )

    def _paired(self, relocations: list[Relocation]) -> list[Relocation]:
        """Move each relocation that holds part of an addend before one that holds the rest."""
        exact: dict[tuple[int, Symbol, int], Relocation] = {}
        similar: dict[tuple[int, Symbol], Relocation] = {}
        for relocation in relocations:
            exact.setdefault((relocation.number, relocation.symbol, relocation.addend), relocation)
            similar.setdefault((relocation.number, relocation.symbol), relocation)
        leaders: dict[Relocation, list[Relocation]] = {}
        others: list[Relocation] = []
        for relocation in relocations:
            wanted = self.assembly.relocations[relocation.number].completed_by
            partner = exact.get((wanted, relocation.symbol, relocation.addend))
            partner = partner or similar.get((wanted, relocation.symbol))
            if partner is None:
                others.append(relocation)
            else:
                leaders.setdefault(partner, []).append(relocation)
        return [r for other in others for r in [*leaders.get(other, []), other]]

    def _add_symbols(self, string_table: int) -> None:
        row = Struct(self.order + elf.symbol_format(self.bits))
        groups = {s: n for n, s in enumerate(self.signatures, 1) if s.binding == elf.LOCAL}
        symbols = self.symbols
        if self.file.source_file:
            source = Symbol(self.file.source_file)
            source.state, source.type = ABSOLUTE, elf.FILE_SYMBOL
            symbols = [source, *symbols]
        rows = [bytes(row.size)]
        for symbol in symbols:
            home = groups.get(symbol, 0) if symbol.section is None else self.numbers[symbol.section]
            if symbol.state in (ABSOLUTE, COMMON):
                home = elf.ABSOLUTE_INDEX if symbol.state == ABSOLUTE else elf.COMMON_INDEX
            name, info = self._string(symbol.name), symbol.binding << 4 | symbol.type
            value, size = unsigned(symbol.address(), self.bits), unsigned(symbol.size, self.bits)
            other = symbol.visibility | symbol.flags
            if self.bits == 64:
                rows.append(row.pack(name, info, other, home, value, size))
            else:
                rows.append(row.pack(name, value, size, info, other, home))
        self._add_table(".symtab", elf.SYMBOL_TABLE, 0, rows, string_table, self.first_global)
