"""The disassembly of an object or an executable, with relocations and source lines in between."""

from bisect import bisect_right
from typing import Final, final

from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.encoding.encoder import Encoder, transform_number
from targetsmith.mc.encoding.fields import encoded_width, immediate_of, read_immediate
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.listing.sources import SourceLines
from targetsmith.mc.listing.tables import describe_relocation
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import elf_class
from targetsmith.mc.objects.files import ObjectFile, Relocation, Section, Symbol
from targetsmith.mc.printer import Printer
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import Hole
from targetsmith.target.model import NONE, Instruction, Operand
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

_MIN_SKIPPED_ZEROS: Final = 8
_TEXT_COLUMN: Final = 24
_BARE_TEXT_COLUMN: Final = 16
_DATA_DIRECTIVES: Final = {4: ".word", 2: ".short", 1: ".byte"}


@final
class Disassembly:
    """`changes` are those to the features that the user asks for, whatever the file says."""

    def __init__(
        self, file: ObjectFile, target: Target, changes: list[str], aliases: bool, raw_bytes: bool
    ) -> None:
        self.sources: SourceLines | None = None
        self._file = file
        self._target = target
        self._changes = changes
        self._shows_aliases = aliases
        self._shows_bytes = raw_bytes
        self._digits = elf_class(target) // 4
        self._encoder = Encoder(target)
        self._space = target.code_space
        self._tools: dict[str, tuple[Target, Decoder, Printer]] = {}
        """By the architecture that a mapping symbol names."""
        self._current, self._decoder, self._printer = self._tools_for("")
        self._symbols: dict[Section | None, list[Symbol]] = {}
        for symbol in sorted(file.symbols, key=_rank):
            section = symbol.section
            if section is not None and 0 <= symbol.value < len(section.data):
                self._symbols.setdefault(section, []).append(symbol)
        self._all_names = {
            self._shown(address): name
            for section in (file.sections if file.is_executable else [])
            if section.flags & (elf.ALLOCATE if self._space.holds_data else elf.EXECUTE)
            and section.data
            for address, name in self._labels(section).items()
        }
        self._names = self._all_names
        """What a destination may be called. In an object, it lies in the same section."""
        self._starts = sorted(self._names)
        self._address = 0
        self._destination = NONE

    def lines(self, chosen: list[str], with_relocations: bool) -> list[str]:
        """Of the chosen sections, or else of those with code."""
        lines: list[str] = []
        for section in self._file.sections:
            is_wanted = section.name in chosen if chosen else section.flags & elf.EXECUTE
            if is_wanted and section.data:
                lines += ["", f"Disassembly of section {section.name}:"]
                lines += self._section(section, section.relocations if with_relocations else [])
        return lines

    def _tools_for(self, architecture: str) -> tuple[Target, Decoder, Printer]:
        if architecture not in self._tools:
            target = self._target.with_features(["?" + architecture, *self._changes])
            printer = Printer(target, self._shows_aliases)
            printer.format_number = self._number
            self._tools[architecture] = target, Decoder(target), printer
        return self._tools[architecture]

    def _is_marker(self, symbol: Symbol) -> bool:
        names = self._target.assembly.mapping_symbols
        return symbol.type == elf.NO_TYPE and symbol.name.startswith(names)

    def _labels(self, section: Section) -> dict[int, str]:
        """One name for each address: a function's, or a global one, if there is a choice."""
        labels = {section.address: section.name}
        for symbol in self._symbols.get(section, []):
            is_made_up = symbol.type == elf.SECTION or symbol.name.endswith(" ")
            if symbol.name and not is_made_up and not self._is_marker(symbol):
                labels[symbol.address()] = symbol.name
        return labels

    def _shown(self, file_address: int) -> int:
        """As the CPU has it. The sections of an object start at 0, whatever their space."""
        if file_address < self._space.base:
            return file_address // self._space.unit_bytes
        return self._space.address_of(file_address)

    def _wide(self, address: int) -> str:
        return f"{self._shown(address):x}".zfill(self._digits)

    def _section(self, section: Section, relocations: list[Relocation]) -> list[str]:
        labels, symbols = self._labels(section), self._symbols.get(section, [])
        if not self._file.is_executable:
            self._names = {self._shown(address): name for address, name in labels.items()}
            self._starts = sorted(self._names)
        markers = {symbol.value: symbol.name for symbol in symbols if self._is_marker(symbol)}
        functions = {each.value: each.name for each in symbols if each.type == elf.FUNCTION}
        edges = sorted({*[address - section.address for address in labels], *markers})
        pending = sorted(relocations, key=lambda relocation: relocation.offset)[::-1]
        indent = "\t" * (3 if self._digits == 8 else 2)
        self._current, self._decoder, self._printer = self._tools_for("")
        lines: list[str] = []
        is_data, function = False, ""
        for offset, end in zip(edges, [*edges[1:], len(section.data)], strict=True):
            if section.address + offset in labels:
                name = labels[section.address + offset]
                lines += ["", f"{self._wide(section.address + offset)} <{name}>:"]
                function = functions.get(offset, function) if functions else name
            if offset in markers:
                is_data = self._switch(markers[offset])
            while offset < end:
                limit = min(end, pending[-1].offset) if pending else end
                size = 0 if is_data else self._zeros(section.data, offset, limit)
                if size:
                    lines.append("\t\t...")
                elif is_data:
                    size = self._datum(section, offset, end, lines)
                else:
                    if self.sources is not None:
                        lines += self.sources.before(section, offset, function)
                    size = self._instruction(section, offset, lines)
                offset += size
                while pending and pending[-1].offset < offset:
                    name, value = describe_relocation(pending[-1], self._target)
                    lines.append(f"{indent}{self._wide(pending.pop().offset)}:  {name}\t{value}")
        return lines

    def _switch(self, marker: str) -> bool:
        """Follow a mapping symbol, and say whether it marks data."""
        code = self._target.assembly.mapping_symbols[0]
        if marker.startswith(code):
            self._current, self._decoder, self._printer = self._tools_for(
                marker[len(code) :].partition(".")[0]
            )
        return not marker.startswith(code)

    def _datum(self, section: Section, offset: int, end: int, lines: list[str]) -> int:
        size = next(size for size in _DATA_DIRECTIVES if offset + size <= end)
        data = section.data[offset : offset + size]
        digits = f"{self._encoder.order.unpack_data(data):x}".zfill(2 * size)
        text = f"{_DATA_DIRECTIVES[size]}\t0x{digits}"
        lines.append(self._line(self._shown(section.address + offset), data.hex(" "), text))
        return size

    def _line(self, address: int, shown: str, text: str) -> str:
        line = f"{address:8x}:".ljust(_BARE_TEXT_COLUMN - 1)
        if self._shows_bytes:
            line = f"{address:8x}: {shown}".ljust(_TEXT_COLUMN - 1)
        return f"{line}{' ' * (7 - len(line) % 8)}\t{text}"

    def _zeros(self, data: bytes, start: int, limit: int) -> int:
        """The length of a run of zeros that is long enough to leave out."""
        end = start
        while end < limit and data[end] == 0:
            end += 1
        if end - start < _MIN_SKIPPED_ZEROS:
            return 0
        return end - start - (end - start) % self._decoder.smallest_size

    def _instruction(self, section: Section, offset: int, lines: list[str]) -> int:
        self._address, self._destination = self._shown(section.address + offset), NONE
        instruction = self._decoder.decode(section.data, offset)
        text = "<unknown>"
        if instruction is None:
            size = self._unknown_size(section.data, offset)
        else:
            size = self._encoder.size_of(instruction.instruction)
            if instruction.instruction.has_syntax:
                text = self._printer.text(instruction)
            if self._destination == NONE:
                self._destination = self._far_destination(section, offset + size)
            text += self._symbolic(self._destination)
        data = section.data[offset : offset + size]
        shown = data.hex(" ")
        unit, order = self._space.unit_bytes, self._encoder.order
        if self._space.unit_bits != 8 and len(data) == size:
            units = [order.unpack_data(data[at : at + unit]) for at in range(0, size, unit)]
            shown = " ".join([f"{n:x}".zfill((self._space.unit_bits + 3) // 4) for n in units])
        elif self._target.assembly.object_format.dumps_words and len(data) == size:
            shown = f"{self._encoder.order.unpack(data):x}".zfill(size * 2)
        lines.append(self._line(self._address, shown, text))
        return size

    def _unknown_size(self, data: bytes, offset: int) -> int:
        """The size whose instructions all agree in some bits that these bytes also have."""
        for table in self._current.assembly.decode_tables:
            first, mask = next(iter(table.candidates), 0), table.mask
            for key in table.candidates:
                mask &= ~(key ^ first)
            if mask and table.size > self._decoder.smallest_size:
                word = data[offset : offset + table.size]
                if (
                    len(word) == table.size
                    and self._encoder.order.unpack(word) & mask == first & mask
                ):
                    return table.size
        return self._decoder.smallest_size

    def _number(self, operand: Operand, value: int) -> str:
        immediate = immediate_of(operand)
        if immediate.pc_relative:
            value += self._address + immediate.pc_offset
        elif immediate.wraps:
            bits = encoded_width(operand.fields) + immediate.shift
            value = self._address >> bits << bits | unsigned(value, bits)
        elif not (self._file.is_executable and self._is_label(operand, value)):
            return hex(value)
        self._destination = unsigned(value, self._target.pointer_bits)
        return hex(self._destination)

    def _is_label(self, operand: Operand, value: int) -> bool:
        bits = self._target.pointer_bits
        return encoded_width(operand.fields) >= bits and unsigned(value, bits) in self._names

    def _symbolic(self, address: int) -> str:
        index = bisect_right(self._starts, address)
        if index == 0:
            return ""
        start = self._starts[index - 1]
        return f" <{self._names[start]}{f'+{address - start:#x}' if address > start else ''}>"

    def _far_destination(self, section: Section, end: int) -> int:
        """Where a pseudo instruction leads whose expansion ends here, as a far call's does."""
        for (number, _), holes in self._target.assembly.spans.items():
            pseudo = self._target.instructions[number]
            immediate = pseudo.operands[0].immediate
            if len(pseudo.operands) == 1 and immediate and immediate.pc_relative:
                start = max(0, end - self._encoder.size_of(pseudo))
                distance = self._distance(pseudo, holes, section.data[start:end])
                if distance is not None:
                    return self._shown(section.address + start) + immediate.pc_offset + distance
        return NONE

    def _distance(self, pseudo: Instruction, holes: tuple[Hole, ...], data: bytes) -> int | None:
        """Add up the parts, each by its weight, and see whether that gives these bytes again."""
        first = self._target.instructions[pseudo.expansion[0].instruction]
        opening = self._encoder.order.unpack(data[: self._encoder.size_of(first)])
        if opening & first.fixed_mask != first.fixed_bits:
            return None
        distance = 0
        for hole in holes:
            bits = self._encoder.order.unpack(data[hole.offset : hole.offset + hole.size])
            distance += read_immediate(hole.operand, bits, True) * self._weight(hole)
        try:
            same = self._encoder.encode(MCInstruction(pseudo, [distance])) == data
        except InputError:
            return None
        return distance if same else None

    def _weight(self, hole: Hole) -> int:
        """The greatest power of two whose part is 1."""
        for bit in reversed(range(self._target.pointer_bits - 1)):
            part = 1 << bit
            for transform in hole.transforms:
                part = transform_number(self._target, transform, part)
            if part == 1:
                return 1 << bit
        return 0


def _rank(symbol: Symbol) -> tuple[bool, bool, str]:
    return symbol.type == elf.FUNCTION, symbol.binding != elf.LOCAL, symbol.name
