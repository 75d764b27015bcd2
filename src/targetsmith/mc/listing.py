"""The disassembly and the relocations of an object or an executable, as llvm-objdump lists them."""

from bisect import bisect_right
from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.decoder import Decoder
from targetsmith.mc.elf import elf_class
from targetsmith.mc.encoder import Encoder, transform_number
from targetsmith.mc.fields import encoded_width, immediate_of, read_immediate
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.objects import ObjectFile, Relocation, Section, Symbol
from targetsmith.mc.printer import Printer
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import Hole
from targetsmith.target.model import NONE, Instruction, Operand
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

_MIN_SKIPPED_ZEROS: Final = 8
_TEXT_COLUMN: Final = 24


@final
class Listing:
    def __init__(self, file: ObjectFile, target: Target, aliases: bool = True) -> None:
        self._file = file
        self._target = target
        self._format = target.assembly.object_format
        self._digits = elf_class(target) // 4
        self._decoder = Decoder(target)
        self._encoder = Encoder(target)
        self._printer = Printer(target, aliases)
        self._printer.format_number = self._number
        self._labels = _labels_by_section(file)
        self._names: dict[int, str] = {}
        self._starts: list[int] = []
        self._address = 0
        self._destination = NONE

    def heading(self) -> list[str]:
        return ["", f"{self._file.path}:\tfile format elf{self._digits * 4}-{self._format.name}"]

    def relocation_tables(self) -> list[str]:
        lines: list[str] = []
        for section in self._file.sections:
            if section.relocations:
                lines += ["", f"RELOCATION RECORDS FOR [{section.name}]:"]
                lines.append(f"{'OFFSET'.ljust(self._digits)} {'TYPE':24} VALUE")
            for relocation in section.relocations:
                name, value = self._describe(relocation)
                lines.append(f"{self._wide(relocation.offset)} {name:24} {value}")
        return lines

    def disassembly(self, with_relocations: bool) -> list[str]:
        lines: list[str] = []
        for section in self._file.sections:
            if section.flags & streamer.EXECUTE and section.data:
                lines += ["", f"Disassembly of section {section.name}:"]
                lines += self._section(section, section.relocations if with_relocations else [])
        return lines

    def _wide(self, address: int) -> str:
        return f"{address:x}".zfill(self._digits)

    def _describe(self, relocation: Relocation) -> tuple[str, str]:
        kind = self._target.assembly.relocations.get(relocation.number)
        addend = relocation.addend if self._format.has_addends else 0
        value = (relocation.symbol.name or "*ABS*") + (f"{addend:+#x}" if addend else "")
        return f"Unknown({relocation.number})" if kind is None else kind.name, value

    def _section(self, section: Section, relocations: list[Relocation]) -> list[str]:
        self._names = {section.address: section.name, **self._labels.get(section, {})}
        self._starts = sorted(self._names)
        pending = sorted(relocations, key=lambda relocation: relocation.offset)[::-1]
        indent = "\t" * (3 if self._digits == 8 else 2)
        ends = [start - section.address for start in self._starts[1:]] + [len(section.data)]
        lines: list[str] = []
        for start, end in zip(self._starts, ends, strict=True):
            lines += ["", f"{self._wide(start)} <{self._names[start]}>:"]
            offset = start - section.address
            while offset < end:
                limit = min(end, pending[-1].offset) if pending else end
                size = self._zeros(section.data, offset, limit)
                if size:
                    lines.append("\t\t...")
                else:
                    size = self._instruction(section, offset, lines)
                offset += size
                while pending and pending[-1].offset < offset:
                    name, value = self._describe(pending[-1])
                    lines.append(f"{indent}{self._wide(pending.pop().offset)}:  {name}\t{value}")
        return lines

    def _zeros(self, data: bytes, start: int, limit: int) -> int:
        """The length of a run of zeros that is long enough to leave out."""
        end = start
        while end < limit and data[end] == 0:
            end += 1
        if end - start < _MIN_SKIPPED_ZEROS:
            return 0
        return end - start - (end - start) % self._decoder.smallest_size

    def _instruction(self, section: Section, offset: int, lines: list[str]) -> int:
        self._address, self._destination = section.address + offset, NONE
        instruction = self._decoder.decode(section.data, offset)
        size, text = self._decoder.smallest_size, "<unknown>"
        if instruction is not None:
            size = instruction.instruction.size
            if instruction.instruction.number in self._target.assembly.printed_forms:
                text = self._printer.text(instruction)
            if self._destination == NONE and self._file.is_executable:
                self._destination = self._far_destination(section, offset + size)
            text += self._symbolic(self._destination)
        data = section.data[offset : offset + size]
        shown = data.hex(" ")
        if self._format.dumps_words and len(data) == size:
            shown = f"{self._encoder.order.unpack(data):x}".zfill(size * 2)
        line = f"{self._address:8x}: {shown}".ljust(_TEXT_COLUMN - 1)
        lines.append(f"{line}{' ' * (7 - len(line) % 8)}\t{text}")
        return size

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
                start = max(0, end - pseudo.size)
                distance = self._distance(pseudo, holes, section.data[start:end])
                if distance is not None:
                    return section.address + start + immediate.pc_offset + distance
        return NONE

    def _distance(self, pseudo: Instruction, holes: tuple[Hole, ...], data: bytes) -> int | None:
        """Add up the parts, each by its weight, and see whether that gives these bytes again."""
        first = self._target.instructions[pseudo.expansion[0].instruction]
        if self._encoder.order.unpack(data[: first.size]) & first.fixed_mask != first.fixed_bits:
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


def _labels_by_section(file: ObjectFile) -> dict[Section, dict[int, str]]:
    """One name for each address: a function's, or a global one, if there is a choice."""

    def rank(symbol: Symbol) -> tuple[bool, bool, str]:
        return symbol.type == streamer.FUNCTION, symbol.binding != streamer.LOCAL, symbol.name

    labels: dict[Section, dict[int, str]] = {}
    for symbol in sorted(file.symbols, key=rank):
        section = symbol.section
        is_marker = symbol.name.startswith("$") and symbol.type == streamer.NO_TYPE
        if section is not None and symbol.name and not is_marker:
            if 0 <= symbol.value < len(section.data) and symbol.type != streamer.SECTION:
                labels.setdefault(section, {})[symbol.address()] = symbol.name
    return labels
