"""The global offset table, and the values of relocations.

A static program needs no table, but position-independent objects read one, so it gets an entry for
each symbol and way of reading it. All thread-locals are in module 1.
"""

from typing import Final, final

from targetsmith.mc.encoding.fields import encoded_width, immediate_of
from targetsmith.mc.encoding.patching import Patcher
from targetsmith.mc.link.layout import Layout
from targetsmith.mc.link.outputs import Output
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.symbols import SymbolTable
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import EXECUTE
from targetsmith.mc.objects.files import (
    ABSOLUTE,
    MAX_DATA_BYTES,
    UNDEFINED,
    ObjectFile,
    Relocation,
    Section,
    Symbol,
)
from targetsmith.mc.objects.sections import section_named, space_of
from targetsmith.support.errors import InputError
from targetsmith.target import assembly
from targetsmith.target.assembly import RelocationType
from targetsmith.target.target import Target
from targetsmith.target.types import signed, unsigned

DESCRIPTOR_FUNCTION: Final = "__tls_descriptor"
"""Gives the second word of the descriptor that it is called for."""

_ENTRY_WORDS: Final = {
    assembly.GOT_ENTRY: 1,
    assembly.THREAD_OFFSET_ENTRY: 1,
    assembly.THREAD_INDEX_ENTRY: 2,
    assembly.THREAD_DESCRIPTOR: 2,
}
_ENDED_BY_ZEROS: Final = (".debug_ranges", ".debug_loc")


def uses_descriptors(files: list[ObjectFile], target: Target) -> bool:
    kinds = target.assembly.relocations.values()
    numbers = {kind.number for kind in kinds if kind.value == assembly.THREAD_DESCRIPTOR}
    for file in files if numbers else []:
        for section in file.sections:
            if section.flags & elf.EXECUTE:
                if any(relocation.number in numbers for relocation in section.relocations):
                    return True
    return False


@final
class Relocator:
    def __init__(self, target: Target, table: SymbolTable, parts: dict[Section, Part]) -> None:
        """Adds the global offset table to the parts."""
        self._target = target
        self._table = table
        self._parts = parts
        self._kinds = target.assembly.relocations
        self._patcher = Patcher(target)
        self._word = (target.pointer_bits + 7) // 8
        self._is_plain = (
            target.code_space is target.data_space and target.data_space.unit_bytes == 1
        )
        """Whether the CPU's addresses are those of the file."""
        files = [] if self._is_plain else table.files
        self._numbers = {each for file in files for each in file.symbols if each.state == ABSOLUTE}
        self._thread_block = 0
        self._anchors: dict[Part, dict[tuple[int, int], Relocation]] = {}
        self._entries: dict[tuple[int, Symbol | str], tuple[int, Symbol]] = {}
        """By kind and identity: the offset in the table, and a reference to the symbol."""
        section = Section(section_named(".data")._replace(name=".got"))
        section.data, section.alignment = bytes(self._make_entries()), self._word
        self._got = Part(ObjectFile(""), section)
        if section.data:
            parts[section] = self._got

    def fill(self, layout: Layout) -> None:
        """Give the output sections their contents."""
        self._thread_block = layout.thread_block()
        self._got.section.data = b"".join(
            [self._entry(key[0], entry[1]) for key, entry in self._entries.items()]
        )
        filled = [each for each in layout.outputs if each.section.type != elf.NOBITS]
        if sum([each.size for each in filled]) > MAX_DATA_BYTES:
            raise InputError(f"the program's sections would exceed {MAX_DATA_BYTES} bytes")
        for output in layout.outputs:
            output.section.zeros = output.size
        for output in filled:
            output.section.data = self._contents(output)

    def address(self, symbol: Symbol, addend: int = 0) -> int | None:
        """Of a resolved symbol; None if its section was left out."""
        if symbol.section is None:
            return addend + (0 if symbol.state == UNDEFINED else symbol.value)
        part = self._parts.get(symbol.section)
        return None if part is None else part.address_of(symbol, addend)

    def _make_entries(self) -> int:
        """Gives the table's size."""
        wanted = {n: kind.value for n, kind in self._kinds.items() if kind.value in _ENTRY_WORDS}
        size = 0
        for part in self._parts.values() if wanted else []:
            for relocation in part.relocations:
                if relocation.number in wanted:
                    key = (wanted[relocation.number], self._identity(relocation.symbol))
                    if key not in self._entries:
                        self._entries[key] = (size, relocation.symbol)
                        size += _ENTRY_WORDS[key[0]] * self._word
        return size

    def _identity(self, reference: Symbol) -> Symbol | str:
        return reference if reference.binding == elf.LOCAL else self._table.name_of(reference)

    def _entry(self, value: int, reference: Symbol) -> bytes:
        symbol = self._table.resolve(reference)
        address, layout = self.address(symbol) or 0, self._target.assembly.object_format
        offset = address - self._thread_block
        if value == assembly.GOT_ENTRY:
            words = [address]
        elif value == assembly.THREAD_INDEX_ENTRY:
            words = [1, offset - layout.module_offset]
        else:
            words = [offset - layout.thread_pointer_offset]
        if value == assembly.THREAD_DESCRIPTOR:
            function = self._table.definitions.get(DESCRIPTOR_FUNCTION)
            if function is None:
                raise InputError(f"the thread-local '{symbol.name}' needs '{DESCRIPTOR_FUNCTION}'")
            words.insert(0, self.address(function) or 0)
        bits = self._target.pointer_bits
        return b"".join([self._patcher.datum(unsigned(word, bits), self._word) for word in words])

    def _contents(self, output: Output) -> bytes:
        buffer = bytearray(output.size)
        for part in output.parts:
            start, data = part.address - output.section.address, part.contents()
            buffer[start : start + len(data)] = data
            for relocation in part.relocations:
                kind = self._kinds.get(relocation.number)
                try:
                    if kind is None and relocation.number:
                        raise InputError(f"has the undeclared relocation type {relocation.number}")
                    if kind is not None and kind.size:
                        self._apply(buffer, start, part, relocation, kind)
                except InputError as error:
                    message = f"the reference to '{relocation.symbol.name}' {error.message}, used"
                    raise part.error(relocation.offset, message) from None
        return bytes(buffer)

    def _apply(
        self,
        buffer: bytearray,
        start: int,
        part: Part,
        relocation: Relocation,
        kind: RelocationType,
    ) -> None:
        offset = part.moved(relocation.offset)
        if offset + kind.size > part.size:
            raise InputError("lies in bytes that were cut")
        if kind.anchors:
            value = self._anchored_value(relocation, kind)
        else:
            value = self._value(part, relocation, kind)
        if kind.in_region:
            hole = kind.holes[0]
            bits = encoded_width(hole.operand.fields) + immediate_of(hole.operand).shift
            if value >> bits != self._place(part, offset + hole.size) >> bits:
                raise InputError(f"leaves the instruction's region of {1 << bits} bytes")
            value &= (1 << bits) - 1
        self._patcher.apply(buffer, start + offset, kind, value)

    def _value(self, part: Part, relocation: Relocation, kind: RelocationType) -> int:
        symbol = self._table.resolve(relocation.symbol)
        if self._is_plain:
            value = self.address(symbol, relocation.addend)
        else:
            value = self._for_the_cpu(symbol, relocation.addend, kind.takes_pointer)
        if value is None:
            return int(kind.operation == assembly.STORE and part.section.name in _ENDED_BY_ZEROS)
        layout = self._target.assembly.object_format
        if kind.value == assembly.MODULE_OFFSET:
            return value - self._thread_block - layout.module_offset
        if kind.value != assembly.ADDRESS:
            offset = self._entries[kind.value, self._identity(relocation.symbol)][0]
            value = self._got.address + offset + relocation.addend
        elif kind.thread_relative or (
            kind.relative_if_thread_local and symbol.type == elf.THREAD_OBJECT
        ):
            return value - self._thread_block - layout.thread_pointer_offset
        if kind.pc_relative:
            value -= self._place(part, part.moved(relocation.offset))
            return signed(value, self._target.pointer_bits)
        return value

    def _place(self, part: Part, offset: int) -> int:
        space = None if self._is_plain else space_of(part.section.flags, self._target)
        return part.address + offset if space is None else space.address_of(part.address + offset)

    def _for_the_cpu(self, symbol: Symbol, addend: int, as_pointer: bool) -> int | None:
        """The address of the unit that holds a symbol; or for data, if asked, that of its byte."""
        target, place = self._target, self.address(symbol)
        code, data = target.code_space, target.data_space
        if place is None:
            return None
        if symbol.section is not None:
            space = space_of(symbol.section.flags, target)
            is_code = symbol.section.flags & EXECUTE != 0
        elif symbol in self._numbers:
            return place * (data.unit_bytes if as_pointer else 1) + addend
        else:  # the linker's own symbols are file addresses
            is_code = code is not data and code.holds(place)
            space = code if is_code else data
        if space is None or (as_pointer and not is_code):
            return place + addend
        if symbol.section is not None and is_code and place % space.unit_bytes:
            raise InputError(f"leads into the middle of a unit of {space.unit_bits} bits")
        return space.address_of(place) + addend

    def _anchored_value(self, relocation: Relocation, kind: RelocationType) -> int:
        label = self._table.resolve(relocation.symbol)
        home = None if label.section is None else self._parts.get(label.section)
        if home is not None:
            if home not in self._anchors:
                self._anchors[home] = {(r.offset, r.number): r for r in home.relocations}
            for number in kind.anchors:
                anchor = self._anchors[home].get((label.value + relocation.addend, number))
                if anchor is not None and number in self._kinds:
                    return self._value(home, anchor, self._kinds[number])
        raise InputError(f"does not mark the instruction that {kind.name} takes its value from")
