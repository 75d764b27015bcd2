"""The static linker.

It resolves each global name to one definition, keeps the sections that the entry point and the
init and fini arrays reach, has `layout` place them, and applies the relocations that the
description declares. Linear in the size of the objects, which it does not change.
"""

from collections.abc import Sequence
from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.fields import encoded_width, immediate_of
from targetsmith.mc.layout import BOUNDARY_SYMBOLS, Layout, output_name
from targetsmith.mc.objects import (
    ABSOLUTE,
    COMMON,
    IN_SECTION,
    MAX_DATA_BYTES,
    UNDEFINED,
    ObjectFile,
    Relocation,
    Section,
    Symbol,
)
from targetsmith.mc.patching import Patcher
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.assembly import RelocationType
from targetsmith.target.target import Target
from targetsmith.target.types import signed

_ALWAYS_KEPT: Final = (streamer.INIT_ARRAY, streamer.FINI_ARRAY, streamer.PREINIT_ARRAY)
_MAX_REPORTED: Final = 20


def link(objects: Sequence[ObjectFile], target: Target, entry: str = "_start") -> ObjectFile:
    """An executable, for `write_elf` or `load_program`."""
    definitions = _resolve_names(objects)
    start = definitions.get(entry)
    if start is None:
        raise InputError(f"the entry point '{entry}' is not defined as a global symbol")
    files = [*objects, _allocate_commons(definitions)]
    start = definitions[entry]
    live = _live_sections(files, definitions, start)
    sections = [section for file in files for section in file.sections if section in live]
    sections.sort(key=lambda section: section is not start.section)
    linker = _Linker(target, files, definitions, Layout(target, sections))
    return linker.executable(start)


def _strength(symbol: Symbol) -> int:
    if symbol.state == COMMON:
        return 1
    return 0 if symbol.binding == streamer.WEAK else 2


def _resolve_names(objects: Sequence[ObjectFile]) -> dict[str, Symbol]:
    """A plain definition wins over a common one, and that over a weak one."""
    definitions: dict[str, Symbol] = {}
    paths: dict[str, str] = {}
    for file in objects:
        if file.is_executable:
            raise InputError("an executable cannot be linked again", Place(file.path))
        for symbol in file.symbols:
            if symbol.binding == streamer.LOCAL or symbol.state == UNDEFINED:
                continue
            name = symbol.name
            earlier = definitions.get(name)
            if earlier is None or _strength(symbol) > _strength(earlier):
                definitions[name], paths[name] = symbol, file.path
            elif _strength(symbol) == 2:
                note = Note("it is also defined here", Place(paths[name]))
                raise InputError(f"duplicate symbol '{name}'", Place(file.path), [note])
            elif symbol.state == COMMON and earlier.state == COMMON:
                merged = definitions[name] = _moved(symbol, None, max(symbol.value, earlier.value))
                merged.state, merged.size = COMMON, max(symbol.size, earlier.size)
    return definitions


def _moved(symbol: Symbol, section: Section | None, value: int) -> Symbol:
    copy = Symbol(symbol.name)
    copy.state = ABSOLUTE if section is None else IN_SECTION
    copy.section, copy.value, copy.size = section, value, symbol.size
    copy.binding, copy.visibility = symbol.binding, symbol.visibility
    copy.type = streamer.OBJECT if symbol.type == streamer.THREAD_OBJECT else symbol.type
    return copy


def _allocate_commons(definitions: dict[str, Symbol]) -> ObjectFile:
    file = ObjectFile("")
    for name, symbol in list(definitions.items()):
        if symbol.state == COMMON:
            section = Section(streamer.section_named(".bss"))
            section.zeros, section.alignment = symbol.size, symbol.value
            definitions[name] = _moved(symbol, section, 0)
            file.sections.append(section)
            file.symbols.append(definitions[name])
    return file


def _definition(symbol: Symbol, definitions: dict[str, Symbol]) -> Symbol:
    return symbol if symbol.binding == streamer.LOCAL else definitions.get(symbol.name, symbol)


def _live_sections(
    files: list[ObjectFile], definitions: dict[str, Symbol], start: Symbol
) -> set[Section]:
    pending = [
        section
        for file in files
        for section in file.sections
        if section.type in _ALWAYS_KEPT
        or section.flags & streamer.RETAIN
        or section is start.section
    ]
    live = set(pending)
    missing: dict[str, tuple[Section, int]] = {}
    for section in pending:
        for relocation in section.relocations:
            symbol = _definition(relocation.symbol, definitions)
            home = symbol.section
            if home is not None and home not in live:
                live.add(home)
                pending.append(home)
            elif symbol.state in (UNDEFINED, COMMON) and symbol.binding != streamer.WEAK:
                if symbol.name not in BOUNDARY_SYMBOLS:
                    missing.setdefault(symbol.name, (section, relocation.offset))
    if missing:
        notes = [
            _note(files, section, offset, f"undefined symbol '{name}'")
            for name, (section, offset) in list(missing.items())[:_MAX_REPORTED]
        ]
        raise InputError(notes[0].message, notes[0].place, notes[1:])
    return live


def _note(files: list[ObjectFile], section: Section, offset: int, message: str) -> Note:
    """A message that names the file, and the function or object, that holds this offset."""
    file = next(file for file in files if section in file.sections)
    where = f"{section.name}+{offset:#x}"
    for symbol in file.symbols:
        if symbol.section is section and 0 <= offset - symbol.value < symbol.size:
            where = f"'{symbol.name}'"
    return Note(f"{message}, used in {where}", Place(file.path) if file.path else None)


@final
class _Linker:
    def __init__(
        self,
        target: Target,
        files: list[ObjectFile],
        definitions: dict[str, Symbol],
        layout: Layout,
    ) -> None:
        self.target = target
        self.files = files
        self.definitions = definitions
        self.layout = layout
        self.kinds = target.assembly.relocations
        self.patcher = Patcher(target)
        self.anchors: dict[Section, dict[tuple[int, int], Relocation]] = {}

    def executable(self, start: Symbol) -> ObjectFile:
        result = ObjectFile("a.out")
        result.is_executable = True
        result.entry = self._address(start)
        for name, output in self.layout.outputs.items():
            if output.type == streamer.NOBITS:
                output.zeros = self.layout.sizes[name]
            else:
                output.data = self._contents(output)
            if output.size():
                result.sections.append(output)
        result.segments = self.layout.segments()
        result.symbols = self._symbols()
        return result

    def _contents(self, output: Section) -> bytes:
        if self.layout.sizes[output.name] > MAX_DATA_BYTES:
            raise InputError(f"the section {output.name} would exceed {MAX_DATA_BYTES} bytes")
        buffer = bytearray(self.layout.sizes[output.name])
        for section in self.layout.members[output.name]:
            start = self.layout.addresses[section] - output.address
            buffer[start : start + len(section.data)] = section.data
            for relocation in section.relocations:
                try:
                    self._apply(buffer, start, section, relocation)
                except InputError as error:
                    message = f"the reference to '{relocation.symbol.name}' {error.message}"
                    note = _note(self.files, section, relocation.offset, message)
                    raise InputError(note.message, note.place) from None
        return bytes(buffer)

    def _apply(
        self, buffer: bytearray, start: int, section: Section, relocation: Relocation
    ) -> None:
        kind = self.kinds.get(relocation.number)
        if kind is None:
            if relocation.number:
                raise InputError(f"has the undeclared relocation type {relocation.number}")
            return
        if kind.anchors:
            value = self._anchored_value(relocation, kind)
        else:
            value = self._value(section, relocation, kind)
        if kind.in_region:
            hole = kind.holes[0]
            bits = encoded_width(hole.operand.fields) + immediate_of(hole.operand).shift
            following = self.layout.addresses[section] + relocation.offset + hole.size
            if value >> bits != following >> bits:
                raise InputError(f"leaves the instruction's region of {1 << bits} bytes")
            value &= (1 << bits) - 1
        self.patcher.apply(buffer, start + relocation.offset, kind, value)

    def _value(self, section: Section, relocation: Relocation, kind: RelocationType) -> int:
        value = self._address(relocation.symbol) + relocation.addend
        symbol = _definition(relocation.symbol, self.definitions)
        is_thread_local = symbol.type == streamer.THREAD_OBJECT
        if kind.thread_relative or (kind.relative_if_thread_local and is_thread_local):
            offset = self.target.assembly.object_format.thread_pointer_offset
            return value - self.layout.boundary("__tls_start") - offset
        if kind.pc_relative:
            value -= self.layout.addresses[section] + relocation.offset
            return signed(value, self.target.pointer_bits)
        return value

    def _anchored_value(self, relocation: Relocation, kind: RelocationType) -> int:
        label = _definition(relocation.symbol, self.definitions)
        home = label.section
        if home is not None:
            if home not in self.anchors:
                self.anchors[home] = {(r.offset, r.number): r for r in home.relocations}
            for number in kind.anchors:
                anchor = self.anchors[home].get((label.value + relocation.addend, number))
                if anchor is not None and number in self.kinds:
                    return self._value(home, anchor, self.kinds[number])
        raise InputError(f"does not mark the instruction that {kind.name} takes its value from")

    def _address(self, reference: Symbol) -> int:
        symbol = _definition(reference, self.definitions)
        if symbol.section is not None:
            return self.layout.addresses[symbol.section] + symbol.value
        if symbol.state != UNDEFINED:
            return symbol.value
        return self.layout.boundary(symbol.name) if symbol.name in BOUNDARY_SYMBOLS else 0

    def _symbols(self) -> list[Symbol]:
        prefix = self.target.assembly.syntax.private_prefix
        symbols = []
        for file in self.files:
            for symbol in file.symbols:
                if symbol.binding != streamer.LOCAL:
                    if self.definitions.get(symbol.name) is not symbol:
                        continue
                elif symbol.type == streamer.SECTION or symbol.name.startswith(prefix):
                    continue
                if symbol.section is not None and symbol.section in self.layout.addresses:
                    output = self.layout.outputs[output_name(symbol.section)]
                    home = output if output.size() else None
                    offset = self._address(symbol) - (output.address if home else 0)
                    symbols.append(_moved(symbol, home, offset))
                elif symbol.state == ABSOLUTE and symbol.name:
                    symbols.append(_moved(symbol, None, symbol.value))
        for name in BOUNDARY_SYMBOLS:
            if name not in self.definitions:
                symbols.append(_moved(Symbol(name), None, self.layout.boundary(name)))
                symbols[-1].binding = streamer.GLOBAL
        return symbols
