"""A compile unit, in .debug_info, with its abbreviations and its lists of address ranges.

It is written through any streamer, so assembly text and an object hold the same. An entry may refer
only to an earlier one.
"""

from typing import Final, final

from targetsmith.mc.dwarf.entries import DEBUG_LINE
from targetsmith.mc.dwarf.record import Record
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.mc.streamer import Streamer
from targetsmith.target.target import Target

# Tags
COMPILE_UNIT: Final = 0x11
INLINED_SUBROUTINE: Final = 0x1D
SUBPROGRAM: Final = 0x2E

# Attributes
NAME: Final = 0x03
LANGUAGE: Final = 0x13
COMPILATION_DIRECTORY: Final = 0x1B
INLINE: Final = 0x20
PRODUCER: Final = 0x25
ABSTRACT_ORIGIN: Final = 0x31
DECLARATION_FILE: Final = 0x3A
DECLARATION_LINE: Final = 0x3B
EXTERNAL: Final = 0x3F
CALL_COLUMN: Final = 0x57
CALL_FILE: Final = 0x58
CALL_LINE: Final = 0x59
LINKAGE_NAME: Final = 0x6E
_LINE_TABLE: Final = 0x10
_LOW_PC: Final = 0x11
_HIGH_PC: Final = 0x12
_RANGES: Final = 0x55

# Forms
_ADDRESS: Final = 0x01
_DATA_4: Final = 0x06
_STRING: Final = 0x08
_FLAG: Final = 0x0C
_UNSIGNED: Final = 0x0F
_REFERENCE: Final = 0x13
_SECTION_OFFSET: Final = 0x17

_FULL_UNIT: Final = 1
_START_AND_END: Final = 6
"""A kind of item in DWARF 5's lists of ranges."""


@final
class Item:
    """A debugging information entry."""

    def __init__(self, tag: int) -> None:
        self.tag = tag
        self.attributes: list[tuple[int, int, int | str | Expression | Item]] = []
        """Each with its form."""
        self.ranges: list[tuple[str, str]] = []
        """The labels at the start and at the end of each piece of its code."""
        self.children: list[Item] = []
        self.offset = 0

    def string(self, attribute: int, text: str) -> None:
        if text:
            self.attributes.append((attribute, _STRING, text))

    def number(self, attribute: int, value: int) -> None:
        self.attributes.append((attribute, _UNSIGNED, value))

    def flag(self, attribute: int) -> None:
        self.attributes.append((attribute, _FLAG, 1))

    def refer(self, attribute: int, earlier: "Item") -> None:
        self.attributes.append((attribute, _REFERENCE, earlier))


def write_unit(unit: Item, version: int, target: Target, streamer: Streamer) -> None:
    """`version` is 4 or 5. The unit gets the line table that the streamer's entries make."""
    _UnitWriter(version, target, streamer).write(unit)


@final
class _UnitWriter:
    def __init__(self, version: int, target: Target, streamer: Streamer) -> None:
        self._version = version
        self._streamer = streamer
        self._address_size = (target.pointer_bits + 7) // 8
        self._record = Record(target)
        self._abbreviations: dict[bytes, int] = {}
        self._range_lists: dict[str, list[tuple[str, str]]] = {}

    def write(self, unit: Item) -> None:
        streamer, record = self._streamer, self._record
        streamer.section(SectionHeader(DEBUG_LINE, 0))
        unit.attributes.append((_LINE_TABLE, _SECTION_OFFSET, Expression(streamer.here())))
        abbreviations = streamer.temporary()
        streamer.section(SectionHeader(".debug_info", 0))
        end = self._length()
        record.integer(self._version, 2)
        record.buffer += bytes([_FULL_UNIT, self._address_size] if self._version == 5 else [])
        record.value(Expression(abbreviations), 4)
        record.buffer += bytes([] if self._version == 5 else [self._address_size])
        self._items(unit)
        streamer.label(end)
        streamer.section(SectionHeader(".debug_abbrev", 0))
        streamer.label(abbreviations)
        for abbreviation, code in self._abbreviations.items():
            record.unsigned(code)
            record.buffer += abbreviation + bytes(2)
            record.write(streamer)
        streamer.value(0, 1)
        if self._range_lists:
            self._ranges()

    def _length(self) -> str:
        """Write the distance to a label, and give that label to be defined."""
        start, end = self._streamer.temporary(), self._streamer.temporary()
        self._streamer.value(Expression(end, minus=start), 4)
        self._streamer.label(start)
        return end

    def _items(self, unit: Item) -> None:
        record, offset = self._record, 4
        pending: list[Item | None] = [unit]
        while pending:
            item = pending.pop()
            if item is None:
                record.byte(0)
            else:
                item.offset = offset + len(record.buffer)
                self._item(item)
                if item.children:
                    pending.append(None)
                    pending.extend(reversed(item.children))
            offset += len(record.buffer)
            record.write(self._streamer)

    def _item(self, item: Item) -> None:
        record, attributes = self._record, item.attributes.copy()
        if len(item.ranges) == 1:
            start, end = item.ranges[0]
            attributes.append((_LOW_PC, _ADDRESS, Expression(start)))
            attributes.append((_HIGH_PC, _DATA_4, Expression(end, minus=start)))
        elif item.ranges:
            label = self._streamer.temporary()
            self._range_lists[label] = item.ranges
            if item.tag == COMPILE_UNIT:
                attributes.append((_LOW_PC, _ADDRESS, 0))
            attributes.append((_RANGES, _SECTION_OFFSET, Expression(label)))
        shape = bytes([item.tag, bool(item.children)])
        shape += b"".join([bytes([attribute, form]) for attribute, form, _ in attributes])
        record.unsigned(self._abbreviations.setdefault(shape, len(self._abbreviations) + 1))
        for _, form, value in attributes:
            size = self._address_size if form == _ADDRESS else 1 if form == _FLAG else 4
            if isinstance(value, str):
                record.string(value)
            elif isinstance(value, Expression):
                record.value(value, size)
            elif isinstance(value, Item):
                record.integer(value.offset, size)
            elif form == _UNSIGNED:
                record.unsigned(value)
            else:
                record.integer(value, size)

    def _ranges(self) -> None:
        streamer, size, is_new = self._streamer, self._address_size, self._version == 5
        streamer.section(SectionHeader(".debug_rnglists" if is_new else ".debug_ranges", 0))
        end = self._length() if is_new else ""
        if is_new:
            streamer.value(self._version, 2)
            streamer.value(size, 1)
            streamer.zeros(5)  # no segments, and no table of offsets
        for label, ranges in self._range_lists.items():
            streamer.label(label)
            for first, last in ranges:
                if is_new:
                    streamer.value(_START_AND_END, 1)
                streamer.value(Expression(first), size)
                streamer.value(Expression(last), size)
            streamer.zeros(1 if is_new else 2 * size)
        if is_new:
            streamer.label(end)
