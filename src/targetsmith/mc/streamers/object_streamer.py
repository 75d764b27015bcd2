"""The streamer that builds an object file.

Bytes go into open sections, and what refers to a symbol waits beside them. At the end `fragments`
chooses the sizes that are still open, and `resolver` fills in values or makes relocations.
"""

from math import gcd
from typing import TYPE_CHECKING, Final, NamedTuple, final

from targetsmith.mc.dwarf.entries import Entry
from targetsmith.mc.dwarf.placed import PlacingStreamer
from targetsmith.mc.encoding.encoder import Fixup
from targetsmith.mc.encoding.fields import immediate_of
from targetsmith.mc.encoding.leb128 import encode_leb128
from targetsmith.mc.encoding.patching import Patcher
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.attributes import attributes_section
from targetsmith.mc.objects.elf_writer import write_elf
from targetsmith.mc.objects.files import (
    COMMON,
    MAX_DATA_BYTES,
    UNDEFINED,
    ObjectFile,
    Section,
    Symbol,
)
from targetsmith.mc.objects.sections import SectionHeader, section_named
from targetsmith.mc.streamer import FrameSummary, Origin
from targetsmith.mc.streamers.fragments import (
    Branch,
    Datum,
    Distance,
    Fragment,
    Gap,
    OpenSection,
    Operand,
    Padding,
    Request,
    Spot,
    lay_out,
)
from targetsmith.mc.streamers.resolver import Resolver
from targetsmith.mc.streamers.symbol_table import SymbolTable
from targetsmith.support.errors import InputError, Place
from targetsmith.target.assembly import SET, SUBTRACT
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.mc.dwarf.tables import DebugTables

_CODE: Final = 0
_DATA: Final = 1


class Position(NamedTuple):
    """The linker keeps the distance between two, if they have the same section and run."""

    section: Section
    offset: int
    run: int


@final
class ObjectStreamer(PlacingStreamer):
    """`path` is what error messages call the object."""

    def __init__(self, target: Target, path: str = "") -> None:
        super().__init__(target)
        self._assembly = target.assembly
        self._patcher = Patcher(target)
        self._file = ObjectFile(path)
        self._file.flags = self._assembly.object_format.flags_of(target.abi_name)
        self._current = OpenSection(self.header, target)
        self._parts = {self.header.key(): self._current}
        self._subsections: dict[tuple[OpenSection, int], OpenSection] = {}
        self._table = SymbolTable(self._assembly.syntax.private_prefix)
        self._resolver = Resolver(target, self._table)
        self._mapping = self._assembly.mapping_symbols
        self._narrow_relocations = [k for k in self._assembly.relocations.values() if k.bits]
        self._data_size = 0
        self._bound: set[str] = set()
        self._sizes: dict[str, tuple[Expression, Origin | None]] = {}
        self._attributes: dict[int, int | str] = {}
        self._fixups: list[Fixup] = []
        self._debug: DebugTables | None = None

    def source_file(self, name: str) -> None:
        self._file.source_file = name

    def attribute(self, tag: int, value: int | str) -> None:
        self._attributes[tag] = value

    def label(self, name: str) -> None:
        self._table.define(self._table.new(name), self._current.spot())

    def binding(self, name: str, binding: int) -> None:
        symbol = self._table.named(name)
        if not (binding == elf.GLOBAL and symbol.binding == elf.WEAK):
            symbol.binding = binding
        self._bound.add(name)

    def visibility(self, name: str, visibility: int) -> None:
        self._table.named(name).visibility = visibility

    def symbol_flag(self, name: str, flag: int) -> None:
        self._table.named(name).flags |= flag

    def symbol_type(self, name: str, symbol_type: int) -> None:
        self._table.named(name).type = symbol_type

    def symbol_size(self, name: str, size: int | Expression) -> None:
        if isinstance(size, int):
            self._table.named(name).size = size
        else:
            self._sizes[name] = (size, self.origin)

    def assign(self, name: str, value: int | Expression) -> None:
        if name not in self._table.assigned:
            self._table.new(name)
        self._table.mention(value)
        self._table.assigned[name] = (value, self.origin)

    def common(self, name: str, size: int, alignment: int) -> None:
        symbol = self._table.named(name)
        if symbol.state != COMMON:
            self._table.new(name)
        symbol.state, symbol.type = COMMON, elf.OBJECT
        symbol.size, symbol.value = max(symbol.size, size), max(symbol.value, alignment)
        if name in self._bound and symbol.binding == elf.LOCAL:
            self._allocate(symbol)

    def align(self, alignment: int, fill: int = NONE, limit: int = 0) -> None:
        current, relaxation = self._current, self._assembly.relaxation
        current.section.alignment = max(current.section.alignment, alignment)
        if alignment == 1:
            return
        if fill > 0 and not current.has_bytes:
            raise self._only_zeros()
        filler = b"" if fill == NONE and current.is_code else bytes([max(fill, 0)])
        spot = current.spot()
        padding = Padding(spot, self.origin, alignment, filler, limit, self.coding.encoder)
        if current.run and not filler and alignment > relaxation.smallest_padding:
            padding.reserve = alignment - relaxation.smallest_padding
            current.run += 1
        if current.fragments or padding.reserve:
            current.add_fragment(padding)
            return
        padding.place(spot.fixed)
        self._check_room(padding.size)
        if current.has_bytes:
            current.buffer += padding.contents()
        else:
            current.section.zeros += padding.size

    def advance_to(self, offset: int | Expression, fill: int) -> None:
        if fill and not self._current.has_bytes:
            raise self._only_zeros()
        self._table.mention(offset)
        self._current.add_fragment(Gap(self._current.spot(), self.origin, offset, fill))

    def data(self, data: bytes) -> None:
        if self._current.has_bytes:
            if data:
                self._map(_DATA)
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
            self._table.mention(value)
            current.items.append(Datum(current.spot(), self.origin, value, size))
            self.zeros(size)
        else:
            raise self._only_zeros()

    def leb128(self, value: int | Expression, signed: bool) -> None:
        if isinstance(value, int):
            self.data(encode_leb128(value, signed))
        elif not self._current.has_bytes:
            raise self._only_zeros()
        elif value.transform != NONE:
            raise InputError(f"LEB128 cannot hold a part of the address '{value.symbol}'")
        else:
            self._map(_DATA)
            self._current.add_fragment(Distance(self._current.spot(), self.origin, value, signed))

    def zeros(self, count: int) -> None:
        self._check_room(count)
        if not self._current.has_bytes:
            self._current.section.zeros += count
        elif count:
            self._map(_DATA)
            self._current.buffer += bytes(count)

    def relocation(self, at: int | Expression, number: int, value: int | Expression) -> None:
        current = self._current
        if not current.has_bytes:
            raise self._only_zeros()
        current.items.append(Request(current.spot(), self.origin, at, number, value))
        if number == self._assembly.relaxation.marker:
            current.run += 1

    def directive(self, text: str) -> None:
        """An object has no use for it."""

    def comment(self, text: str) -> None:
        """An object has no use for it."""

    def debug(self, entry: Entry) -> None:
        if self._debug is None:
            from targetsmith.mc.dwarf.tables import DebugTables

            self._debug = DebugTables(self.first_target, self)
        self._debug.add(entry)

    def verbatim(self, text: str) -> bool:
        return False

    def mark(self) -> str:
        return self.here("mark")

    def distance(self, start: str, end: str) -> int:
        return self._spot(end).address() - self._spot(start).address()

    def may_shrink(self, start: str, end: str) -> bool:
        return not self._spot(start).stays_with(self._spot(end))

    def low_bits(self, high_bits: int, difference: Expression, width: int) -> bool:
        kinds = {k.operation: k.number for k in self._narrow_relocations if k.bits == width}
        if SET not in kinds or SUBTRACT not in kinds:
            return False
        at = Expression(self.mark())
        self.relocation(at, kinds[SET], Expression(difference.symbol, difference.addend))
        self.relocation(at, kinds[SUBTRACT], Expression(difference.minus))
        self.data(bytes([high_bits]))
        return True

    def begin_function(self, name: str, frame: FrameSummary) -> None:
        self.label(name)
        self.symbol_type(name, elf.FUNCTION)

    def end_function(self, name: str) -> None:
        self.symbol_size(name, Expression(self.here("func_end"), minus=name))

    def fixed_distance(self, end: str, start: str) -> int | None:
        last, first = self._table.spot_of(end), self._table.spot_of(start)
        if last is None or first is None or last.part is not first.part:
            return None
        is_fixed = last.fragments == first.fragments and last.run == first.run
        unit = last.part.unit_bytes
        if last.fragments and (last.fixed - first.fixed) % unit:
            return None
        return last.fixed // unit - first.fixed // unit if is_fixed else None

    def position(self, label: str) -> Position | None:
        """Where a label is. It is final after `settle`."""
        spot = self._table.spot_of(label)
        if spot is None:
            return None
        return Position(spot.part.section, spot.address(), 0 if spot.part.is_rigid else spot.run)

    def size_bound(self, header: SectionHeader) -> int:
        """In place of `finish`: the most addresses that a section may come to."""
        self.settle(is_forgiving=True)
        part = self._parts[header.key()]
        size = part.fixed_size() + sum([fragment.largest() for fragment in part.fragments])
        return -(-size // part.unit_bytes)

    def settle(self, is_forgiving: bool = False) -> None:
        """Bind the symbols, and choose the sizes of all that has been emitted."""
        table = self._table
        self._join_subsections()
        for part in self._parts.values():
            symbol = table.symbols.get(part.header.name)
            if symbol is not None and symbol.state == UNDEFINED and symbol.name not in self._bound:
                if symbol.name not in table.assigned:
                    table.define(symbol, Spot(part, 0, 0, 0))
        for name, (_, origin) in table.assigned.items():
            self._resolver.origin = origin
            try:
                table.bind_alias(name)
            except InputError:
                if not is_forgiving:
                    raise
        for part in self._parts.values():
            for fragment in part.fragments:
                try:
                    self._resolver.bind(fragment)
                except InputError:
                    if not is_forgiving:
                        raise
        lay_out(list(self._parts.values()))

    def finish(self) -> bytes:
        return write_elf(self.finish_object(), self.first_target)

    def finish_object(self) -> ObjectFile:
        """In place of `finish`: the object as the linker takes it."""
        try:
            self._allocate_local_commons()
            if self._debug is not None:
                self._write_debug_tables(self._debug)
            self.settle()
            self._finish_symbols()
            for part in self._parts.values():
                self._resolver.measure(part)
            for part in self._parts.values():
                self._finish_section(part)
        except InputError as error:
            origin = self._resolver.origin
            if origin is not None:
                raise origin.locate(error) from None
            place = error.place or (Place(self._file.path) if self._file.path else None)
            raise InputError(error.message, place, error.notes) from None
        if self._attributes:
            self._file.sections.append(attributes_section(self.first_target, self._attributes))
        self._file.symbols = self._table.listed()
        if self._resolver.nothing in self._table.relocated:
            self._file.symbols.append(self._resolver.nothing)
        return self._file

    def _write_debug_tables(self, tables: "DebugTables") -> None:
        tables.close()
        self.settle()
        try:
            tables.write()
        finally:
            self._resolver.origin = self.origin

    def _spot(self, label: str) -> Spot:
        return self._table.spots[self._table.symbols[label]]

    def _enter_section(self, header: SectionHeader) -> None:
        found = self._parts.get(header.key())
        if found is None:
            found = OpenSection(header._replace(subsection=0), self.target)
            self._parts[header.key()] = found
        self._current = self._subsection(found, header.subsection) if header.subsection else found

    def _subsection(self, whole: OpenSection, number: int) -> OpenSection:
        part = self._subsections.get((whole, number))
        if part is None:
            part = self._subsections[whole, number] = OpenSection(whole.header, self.target)
            part.add_fragment(Fragment(part.spot(), None, 0))  # its start is not known yet
            part.run = int(whole.run > 0 or self.coding.relaxes)
        return part

    def _join_subsections(self) -> None:
        if not self._subsections:
            return
        labels: dict[OpenSection, list[Spot]] = {}
        for spot in self._table.spots.values():
            labels.setdefault(spot.part, []).append(spot)
        for whole, number in sorted(self._subsections, key=lambda key: key[1]):
            part = self._subsections.pop((whole, number))
            whole.append(part, labels.get(part, []))
        for symbol, spot in self._table.spots.items():
            symbol.section = spot.part.section

    def _enter_target(self, target: Target, is_silent: bool) -> None:
        self._file.flags |= target.assembly.object_format.flags

    def _emit(self, instruction: MCInstruction) -> None:
        current, coding = self._current, self.coding
        if not current.has_bytes:
            raise self._only_zeros()
        if current.mapping == _DATA and current.unit_bytes > 1:
            self.align(current.unit_bytes, 0)
        self._map(_CODE)
        if not self.is_exact:
            instruction = coding.sizer.compressed(instruction)
            index = coding.branch_operands.get(instruction.instruction.number, NONE)
            if index != NONE and not isinstance(instruction.operands[index], int):
                self._branch(instruction, index)
                return
        data = coding.encoder.encode_at(instruction, 0, self._fixups)
        if self._fixups:
            spot = current.spot()
            for fixup in self._fixups:
                self._table.mention(fixup.expression)
                current.items.append(Operand(spot, self.origin, fixup, coding))
                self._note_relaxation(fixup)
            self._fixups.clear()
        current.buffer += data

    def _branch(self, instruction: MCInstruction, index: int) -> None:
        current = self._current
        branch = Branch(current.spot(), self.origin, instruction, index, self.coding)
        current.add_fragment(branch)
        self._table.mention(branch.destination())
        if self._assembly.relaxation.marker != NONE:
            self._note_relaxation(Fixup(0, instruction.instruction, index, branch.destination()))

    def _note_relaxation(self, fixup: Fixup) -> None:
        kind = self.coding.relocation(fixup)
        is_relative = immediate_of(fixup.instruction.operands[fixup.operand]).pc_relative
        if kind is None:
            self._current.is_rigid = self._current.is_rigid or is_relative
        elif self.coding.relaxes and (kind.is_relaxable or is_relative):
            self._current.run += 1

    def _map(self, kind: int) -> None:
        """Before bytes of this kind. In code, data too may be what a source line begins with."""
        current = self._current
        if self._debug is not None and self._debug.waiting is not None:
            if kind == _CODE or current.is_code:
                self._debug.place_line()
        if current.mapping != kind:
            current.mapping = kind
            if self._mapping and current.is_code:
                self._table.mark(self._mapping[kind], current.spot())

    def _check_room(self, count: int) -> None:
        current = self._current
        limit = (current.unit_bytes << self.target.pointer_bits) - 1
        if current.fixed_size() + count > limit:
            raise InputError(f"the section {current.section.name} would exceed {limit} bytes")
        if current.has_bytes:
            self._data_size += count
            if self._data_size > MAX_DATA_BYTES:
                raise InputError(f"the object's data would exceed {MAX_DATA_BYTES} bytes")

    def _only_zeros(self) -> InputError:
        return InputError(f"the section {self._current.section.name} can hold only zeros")

    def _allocate_local_commons(self) -> None:
        for name, symbol in self._table.symbols.items():
            if symbol.state != COMMON or symbol.binding != elf.LOCAL:
                continue
            if name not in self._bound:
                symbol.binding = elf.GLOBAL
            else:
                self._allocate(symbol)

    def _allocate(self, common: Symbol) -> None:
        self.push_section()
        self.section(section_named(".bss"))
        self.align(common.value)
        self._table.define(common, self._current.spot())
        self.zeros(common.size)
        self.pop_section()

    def _finish_symbols(self) -> None:
        table = self._table
        for name, (size, origin) in self._sizes.items():
            self._resolver.origin = origin
            terms = table.folded(table.terms(size), even_if_relaxed=True, in_bytes=True)
            if terms.symbol is not None or terms.minus is not None or terms.number < 0:
                raise InputError(f"the size of '{name}' is not a known number of bytes")
            table.named(name).size = terms.number
        for name, (_, origin) in table.assigned.items():
            self._resolver.origin = origin
            table.finish_alias(name)

    def _finish_section(self, part: OpenSection) -> None:
        self._current, section = part, part.section
        if part.fragments:
            self._resolver.origin = max(part.fragments, key=lambda each: each.size).origin
            self._check_room(part.sums[-1])
        self._resolver.finish(part)
        if section.name == ".text" or (section.data and part.is_code):
            coding = self._assembly if section.name == ".text" else self.coding.assembly
            unit = gcd(*[table.size for table in coding.decode_tables])
            section.alignment = max(section.alignment, unit & -unit)
        if part.header.linked_to:
            spot = self._table.spot_of(part.header.linked_to)
            if spot is None:
                raise InputError(
                    f"{section.name} is linked to '{part.header.linked_to}', which is no label"
                )
            section.linked_to = spot.part.section
        self._file.sections.append(section)
