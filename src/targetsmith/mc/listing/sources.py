"""The source lines of a file's code, from its line tables, which pyelftools reads.

In an object every section starts at 0. So each section of code is first given an address of its
own, and the relocations of the tables are applied for those addresses.
"""

import os
import sys
from bisect import bisect_right
from io import BytesIO
from typing import Any, Final, NamedTuple, final

from targetsmith.mc.encoding.patching import Patcher
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import ObjectFile, Section
from targetsmith.support.errors import InputError, Place, diagnostic
from targetsmith.support.source import Source
from targetsmith.target.target import Target

_RELOCATED_TABLES: Final = ("debug_info_sec", "debug_line_sec", "debug_str_offsets_sec")


class _Row(NamedTuple):
    path: str
    line: int


_NOWHERE: Final = _Row("", 0)


@final
class SourceLines:
    def __init__(
        self, data: bytes, file: ObjectFile, target: Target, places: bool, texts: bool
    ) -> None:
        """`places` asks for each line's file and number, and `texts` for what it says."""
        self._file = file
        self._space = target.code_space
        self._shows_places = places
        self._shows_texts = texts
        self._bases: dict[Section, int] = {}
        end = 0
        for section in [] if file.is_executable else file.sections:
            if section.flags & elf.EXECUTE:
                self._bases[section], end = end, end + section.size()
        self._rows: dict[int, _Row] = {}
        try:
            self._read(data, target)
        except Exception as error:  # pyelftools has no one exception for damaged input
            self._warn(f"the debug information cannot be read: {error or type(error).__name__}")
        self._starts = sorted(self._rows)
        self._texts: dict[str, list[str]] = {}
        self._last, self._function = _NOWHERE, ""

    def _address(self, code: Section, offset: int) -> int:
        """As the line table has it."""
        if code in self._bases:
            return (self._bases[code] + offset) // self._space.unit_bytes
        return self._space.address_of(code.address + offset)

    def before(self, section: Section, offset: int, function: str) -> list[str]:
        """What to print above an instruction."""
        index = bisect_right(self._starts, self._address(section, offset))
        row = self._rows[self._starts[index - 1]] if index else _NOWHERE
        is_new, is_new_function = row != self._last, function != self._function
        self._last, self._function = row, function
        lines: list[str] = []
        if self._shows_places and is_new_function and function:
            lines.append(f"; {function}():")
        if self._shows_places and row.line and (is_new or is_new_function):
            lines.append(f"; {row.path}:{row.line}")
        if self._shows_texts and row.line and is_new:
            lines += ["; " + text for text in self._text(row.path)[row.line - 1 : row.line]]
        return lines

    def _text(self, path: str) -> list[str]:
        if path not in self._texts:
            self._texts[path] = []
            try:
                if not os.path.isfile(path):
                    raise InputError("there is no such file")
                self._texts[path] = Source.read(os.path.abspath(path)).text.split("\n")
            except InputError as error:
                self._warn(f"cannot show the source '{path}': {error.message}")
        return self._texts[path]

    def _warn(self, message: str) -> None:
        print(diagnostic("warning", message, Place(self._file.path)), file=sys.stderr)

    def _read(self, data: bytes, target: Target) -> None:
        from elftools.elf.elffile import ELFFile

        elf: Any = ELFFile(BytesIO(data))
        if not elf.has_dwarf_info(strict=True):
            return
        if target.pointer_bits <= 16:
            _allow_short_addresses(not target.big_endian)
        dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        sections = {section.name: section for section in self._file.sections}
        for table in [getattr(dwarf, name) for name in _RELOCATED_TABLES]:
            if table is not None and table.name in sections:
                buffer = bytearray(table.stream.getvalue())
                self._relocate(buffer, sections[table.name], target)
                table.stream.seek(0)
                table.stream.write(buffer)
        for unit in dwarf.iter_CUs():
            program = dwarf.line_program_for_CU(unit)
            if program is not None:
                directory = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
                self._add_rows(program, _paths(program, directory.value if directory else b""))

    def _relocate(self, buffer: bytearray, section: Section, target: Target) -> None:
        patcher = Patcher(target)
        for relocation in section.relocations:
            kind, symbol = target.assembly.relocations.get(relocation.number), relocation.symbol
            base = 0 if symbol.section is None else self._bases.get(symbol.section, 0)
            if kind is not None:
                unit = self._space.unit_bytes if symbol.section in self._bases else 1
                value = (base + symbol.value) // unit + relocation.addend
                patcher.apply(buffer, relocation.offset, kind, value)

    def _add_rows(self, program: Any, paths: dict[int, str]) -> None:
        """A linker keeps the sequences of the code that it drops, at addresses below the rest."""
        code = [each for each in self._file.sections if each.flags & elf.EXECUTE]
        lowest = min([self._address(each, 0) for each in code], default=0)
        sequence: dict[int, _Row] = {}
        for state in [entry.state for entry in program.get_entries() if entry.state is not None]:
            if not state.end_sequence:
                path = paths.get(state.file, "")
                sequence[state.address] = _Row(path, state.line) if path else _NOWHERE
                continue
            sequence.pop(state.address, None)
            if sequence and min(sequence) >= lowest:
                self._rows.update(sequence)
                self._rows.setdefault(state.address, _NOWHERE)
            sequence = {}


def _allow_short_addresses(is_little_endian: bool) -> None:
    """pyelftools makes parsers only for addresses of 4 and 8 bytes, but uses any in its cache."""
    from elftools.dwarf.structs import DWARFStructs

    kind: Any = DWARFStructs
    for version in range(2, 6):
        parsers: Any = object.__new__(kind)
        parsers.little_endian, parsers.dwarf_format = is_little_endian, 32
        parsers.address_size, parsers.dwarf_version = 2, version
        parsers._create_structs()
        parsers.Dwarf_target_addr = parsers.Dwarf_uint16
        parsers.the_Dwarf_target_addr = parsers.the_Dwarf_uint16
        parsers.Dwarf_dw_form["DW_FORM_addr"] = parsers.the_Dwarf_uint16
        kind._structs_cache.setdefault((is_little_endian, 32, 2, version), parsers)


def _paths(program: Any, base: bytes) -> dict[int, str]:
    """By number. Before DWARF 5, files count from 1, and directory 0 is not listed."""
    is_old = program["version"] < 5
    directories = [b""] * is_old + list(program["include_directory"])
    if not is_old and directories and directories[0] == base:
        directories[0] = b""
    return {
        number: os.fsdecode(os.path.join(base, directories[file.dir_index], file.name))
        for number, file in enumerate(program["file_entry"], is_old)
    }
