"""The streamer that builds an object file.

Every instruction has a known size, so one pass gives each label its offset. What refers to a symbol
waits until the end. It is then filled in if its value is known (a number, a difference within one
section, or the distance to a local label of the same section), and otherwise becomes a relocation.
"""

from math import gcd
from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.elf_writer import write_elf
from targetsmith.mc.encoder import Encoder, Fixup
from targetsmith.mc.instruction import Expression, MCInstruction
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
from targetsmith.mc.patching import Patcher, holes_of
from targetsmith.mc.streamer import FrameSummary, SectionHeader, Streamer, section_named
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

MAX_ALIAS_DEPTH: Final = 100


@final
class _Datum:
    """A value in data that waits for an address."""

    def __init__(self, offset: int, size: int, expression: Expression, origin: int) -> None:
        self.offset = offset
        self.size = size
        self.expression = expression
        self.origin = origin


@final
class _OpenSection:
    def __init__(self, header: SectionHeader) -> None:
        self.section = Section(header)
        self.has_bytes = header.type != streamer.NOBITS
        self.buffer = bytearray()
        self.fixups: list[Fixup] = []
        self.origins: list[int] = []
        """Of each fixup."""
        self.data: list[_Datum] = []

    def size(self) -> int:
        return len(self.buffer) if self.has_bytes else self.section.zeros


@final
class ObjectStreamer(Streamer):
    """`path` is what error messages call the object."""

    def __init__(self, target: Target, path: str = "") -> None:
        super().__init__()
        self._target = target
        self._assembly = target.assembly
        self._encoder = Encoder(target)
        self._patcher = Patcher(target)
        self._file = ObjectFile(path)
        self._current = _OpenSection(section_named(".text"))
        self._sections = {".text": self._current}
        self._symbols: dict[str, Symbol] = {}
        self._data_size = 0
        self._bound: set[str] = set()
        self._relocated: set[str] = set()
        self._assigned: dict[str, tuple[int | Expression, int]] = {}
        self._sizes: dict[str, tuple[Expression, int]] = {}

    def source_file(self, name: str) -> None:
        self._file.source_file = name

    def section(self, header: SectionHeader) -> None:
        found = self._sections.get(header.name)
        if found is None:
            found = self._sections[header.name] = _OpenSection(header)
        self._current = found

    def label(self, name: str) -> None:
        symbol = self._new_symbol(name)
        symbol.state = IN_SECTION
        symbol.section = self._current.section
        symbol.value = self._current.size()

    def binding(self, name: str, binding: int) -> None:
        symbol = self._symbol(name)
        if not (binding == streamer.GLOBAL and symbol.binding == streamer.WEAK):
            symbol.binding = binding
        self._bound.add(name)

    def visibility(self, name: str, visibility: int) -> None:
        self._symbol(name).visibility = visibility

    def symbol_type(self, name: str, symbol_type: int) -> None:
        self._symbol(name).type = symbol_type

    def symbol_size(self, name: str, size: int | Expression) -> None:
        if isinstance(size, int):
            self._symbol(name).size = size
        else:
            self._sizes[name] = (size, self.origin)

    def assign(self, name: str, value: int | Expression) -> None:
        if name not in self._assigned:
            self._new_symbol(name)
        self._assigned[name] = (value, self.origin)

    def common(self, name: str, size: int, alignment: int) -> None:
        symbol = self._symbol(name)
        if symbol.state != COMMON:
            self._new_symbol(name)
        symbol.state, symbol.type = COMMON, streamer.OBJECT
        symbol.size, symbol.value = max(symbol.size, size), max(symbol.value, alignment)

    def align(self, alignment: int) -> None:
        current = self._current
        current.section.alignment = max(current.section.alignment, alignment)
        count = -current.size() % alignment
        if count and current.section.flags & streamer.EXECUTE:
            self.data(self._encoder.padding(count))
        else:
            self.zeros(count)

    def instruction(self, instruction: MCInstruction) -> None:
        current = self._current
        if not current.has_bytes:
            raise self._only_zeros()
        buffer = current.buffer
        buffer += self._encoder.encode_at(instruction, len(buffer), current.fixups)
        while len(current.origins) < len(current.fixups):
            current.origins.append(self.origin)

    def data(self, data: bytes) -> None:
        if self._current.has_bytes:
            self._check_room(len(data))
            self._current.buffer += data
        elif data.count(0) == len(data):
            self.zeros(len(data))
        else:
            raise self._only_zeros()

    def value(self, value: int | Expression, size: int) -> None:
        current = self._current
        if isinstance(value, int):
            try:
                data = self._patcher.datum(value, size)
            except InputError as error:
                raise InputError(f"a value of {size} bytes {error.message}") from None
            self.data(data)
        elif current.has_bytes:
            current.data.append(_Datum(len(current.buffer), size, value, self.origin))
            self.zeros(size)
        else:
            raise self._only_zeros()

    def zeros(self, count: int) -> None:
        self._check_room(count)
        if self._current.has_bytes:
            self._current.buffer += bytes(count)
        else:
            self._current.section.zeros += count

    def directive(self, text: str) -> None:
        """An object has no use for it."""

    def begin_function(self, name: str, frame: FrameSummary) -> None:
        self.label(name)
        self.symbol_type(name, streamer.FUNCTION)

    def end_function(self, name: str) -> None:
        symbol = self._symbol(name)
        symbol.size = self._current.size() - symbol.value

    def finish(self) -> bytes:
        return write_elf(self.finish_object(), self._target)

    def position(self, label: str) -> tuple[str, int] | None:
        """The section and the offset of a label, once it is defined."""
        symbol = self._symbols.get(label)
        if symbol is None or symbol.section is None:
            return None
        return symbol.section.name, symbol.value

    def finish_object(self) -> ObjectFile:
        """In place of `finish`: the object as the linker takes it."""
        try:
            self._finish_symbols()
            for part in self._sections.values():
                self._finish_section(part)
        except InputError as error:
            raise InputError(error.message, error.place or self._place(), error.notes) from None
        prefix = self._assembly.syntax.private_prefix
        for name, symbol in self._symbols.items():
            if symbol.binding != streamer.LOCAL:
                is_wanted = symbol.state != UNDEFINED or name not in self._assigned
            else:
                is_wanted = symbol.state != UNDEFINED and not name.startswith(prefix)
            if is_wanted or name in self._relocated:
                self._file.symbols.append(symbol)
        return self._file

    def _symbol(self, name: str) -> Symbol:
        symbol = self._symbols.get(name)
        if symbol is None:
            symbol = self._symbols[name] = Symbol(name)
        return symbol

    def _new_symbol(self, name: str) -> Symbol:
        symbol = self._symbol(name)
        if symbol.state != UNDEFINED or name in self._assigned:
            raise InputError(f"the symbol '{name}' is already defined")
        return symbol

    def _check_room(self, count: int) -> None:
        current = self._current
        limit = (1 << self._target.pointer_bits) - 1
        if current.size() + count > limit:
            raise InputError(f"the section {current.section.name} would exceed {limit} bytes")
        if current.has_bytes:
            self._data_size += count
            if self._data_size > MAX_DATA_BYTES:
                raise InputError(f"the object's data would exceed {MAX_DATA_BYTES} bytes")

    def _only_zeros(self) -> InputError:
        return InputError(f"the section {self._current.section.name} can hold only zeros")

    def _place(self) -> Place | None:
        if self.source is not None:
            return self.source.place(self.origin)
        return Place(self._file.path) if self._file.path else None

    def _finish_symbols(self) -> None:
        for name, symbol in self._symbols.items():
            if symbol.state == COMMON and symbol.binding == streamer.LOCAL:
                if name in self._bound:
                    self._allocate(symbol)
                else:
                    symbol.binding = streamer.GLOBAL
        for name, (size, origin) in self._sizes.items():
            self.origin = origin
            base, minus, number = self._reduce(size, 0)
            if base is not None or minus is not None or number < 0:
                raise InputError(f"the size of '{name}' is not a known number of bytes")
            self._symbol(name).size = number
        aliases = [(self._symbol(name), self._alias_of(name)) for name in self._assigned]
        for symbol, (base, number) in aliases:
            if base is None:
                symbol.state, symbol.value = ABSOLUTE, number
            elif base.state == IN_SECTION:
                symbol.state, symbol.section = IN_SECTION, base.section
                symbol.value, symbol.type = base.value + number, symbol.type or base.type
                symbol.size = symbol.size or (0 if number else base.size)
        for symbol in self._symbols.values():
            if symbol.section is not None and symbol.section.flags & streamer.THREAD_LOCAL:
                symbol.type = streamer.THREAD_OBJECT

    def _allocate(self, symbol: Symbol) -> None:
        self.section(section_named(".bss"))
        self.align(symbol.value)
        symbol.state = UNDEFINED
        self.label(symbol.name)
        self.zeros(symbol.size)

    def _alias_of(self, name: str) -> tuple[Symbol | None, int]:
        value, self.origin = self._assigned[name]
        base, minus, number = self._reduce(value, 0)
        if minus is not None:
            raise InputError(f"'{name}' is a difference of symbols that are not in one section")
        return base, number

    def _reduce(
        self, value: int | Expression, depth: int
    ) -> tuple[Symbol | None, Symbol | None, int]:
        """A symbol to add, a symbol to subtract, and a number: as much as can be in the number."""
        if isinstance(value, int):
            return None, None, value
        base, number = self._follow(value.symbol, depth)
        number += value.addend
        if not value.minus:
            return base, None, number
        minus, offset = self._follow(value.minus, depth)
        if base is not None and minus is not None and base.section is not None:
            if base.section is minus.section:
                return None, None, number + base.value - minus.value - offset
        return base, minus, number - offset

    def _follow(self, name: str, depth: int) -> tuple[Symbol | None, int]:
        symbol = self._symbol(name)
        if symbol.state == ABSOLUTE:
            return None, symbol.value
        if symbol.state != UNDEFINED or name not in self._assigned:
            return symbol, 0
        if depth == MAX_ALIAS_DEPTH:
            raise InputError(f"'{name}' is defined by itself, or through over {depth} symbols")
        base, minus, number = self._reduce(self._assigned[name][0], depth + 1)
        if minus is not None:
            raise InputError(f"'{name}' is a difference of symbols that are not in one section")
        if base is None:
            symbol.state, symbol.value = ABSOLUTE, number
        return base, number

    def _finish_section(self, part: _OpenSection) -> None:
        for index, fixup in enumerate(part.fixups):
            self.origin = part.origins[index]
            self._resolve_fixup(part, fixup)
        for datum in part.data:
            self.origin = datum.origin
            self._resolve_datum(part, datum)
        if part.fixups and part.data:
            part.section.relocations.sort(key=lambda relocation: relocation.offset)
        part.section.data = bytes(part.buffer)
        if part.buffer and part.section.flags & streamer.EXECUTE:
            unit = gcd(*[table.size for table in self._assembly.decode_tables])
            part.section.alignment = max(part.section.alignment, unit & -unit)
        self._file.sections.append(part.section)

    def _resolve_fixup(self, part: _OpenSection, fixup: Fixup) -> None:
        expression, instruction = fixup.expression, fixup.instruction
        operand = instruction.operands[fixup.operand]
        assert operand.immediate is not None
        is_relative = operand.immediate.pc_relative and expression.transform == NONE
        symbol, minus, number = self._reduce(expression, 0)
        if minus is not None:
            raise InputError(f"'{expression.symbol}' and '{minus.name}' are not in one section")
        key = (instruction.number, fixup.operand, expression.transform)
        relocation = self._assembly.operand_relocations.get(key)
        if symbol is not None:
            number -= operand.immediate.pc_offset if is_relative else 0
            is_near = is_relative and symbol.section is part.section
            if relocation is not None and not (is_near and symbol.binding == streamer.LOCAL):
                self._relocate(part, fixup.offset, relocation, symbol, number)
                return
            if not is_near:
                note = Note("declare a Relocation for that operand", instruction.place)
                message = f"no relocation puts '{symbol.name}' in ${operand.name}"
                raise InputError(f"{message} of {instruction.name}", None, [note])
            number += symbol.value - fixup.offset
        try:
            self._patcher.fill(part.buffer, fixup.offset, holes_of(self._assembly, fixup), number)
        except InputError as error:
            what = "the distance to" if is_relative else "the value of"
            raise InputError(f"{what} '{expression.symbol}' {error.message}") from None

    def _resolve_datum(self, part: _OpenSection, datum: _Datum) -> None:
        name = datum.expression.symbol
        if datum.expression.transform != NONE:
            raise InputError(f"data cannot hold a part of the address '{name}'")
        symbol, minus, number = self._reduce(datum.expression, 0)
        if symbol is None and minus is None:
            try:
                self._patcher.store(part.buffer, datum.offset, datum.size, number)
            except InputError as error:
                raise InputError(f"the value of '{name}' {error.message}") from None
            return
        if minus is not None:
            if symbol is None or minus.section is not part.section:
                raise InputError(f"'{name}' and '{minus.name}' are not in one section")
            number += datum.offset - minus.value
        relocation = self._assembly.data_relocations.get((datum.size, minus is not None))
        if relocation is None or symbol is None:
            what = "a distance" if minus is not None else "an address"
            raise InputError(f"the target has no DataRelocation for {what} in {datum.size} bytes")
        self._relocate(part, datum.offset, relocation, symbol, number)

    def _relocate(
        self, part: _OpenSection, offset: int, number: int, symbol: Symbol, addend: int
    ) -> None:
        if symbol.state == UNDEFINED and symbol.binding == streamer.LOCAL:
            if symbol.name.startswith(self._assembly.syntax.private_prefix):
                raise InputError(f"the label '{symbol.name}' is not defined")
            symbol.binding = streamer.GLOBAL
        if self._assembly.relocations[number].thread_relative:
            symbol.type = streamer.THREAD_OBJECT
        self._relocated.add(symbol.name)
        part.section.relocations.append(Relocation(offset, number, symbol, addend))
