"""The records of .eh_frame, which live and die with their functions.

A record is a length, and then either zero for a CIE, or the distance back to its CIE for an FDE,
whose next field is relocated to its function. Records of length zero end a table; they are cut, and
one is put after the whole.
"""

from typing import Final, final

from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.mc.link.parts import Edit, Part
from targetsmith.mc.objects.files import Relocation, Section

FRAME_SECTION: Final = ".eh_frame"
TERMINATOR: Final = bytes(4)


@final
class FrameRecord:
    def __init__(self, part: Part, offset: int, size: int) -> None:
        self.part = part
        self.offset = offset
        self.size = size
        self.relocations: list[Relocation] = []
        self.common: FrameRecord | None = None
        """For an FDE, its CIE."""
        self.function: Section | None = None
        self.is_live = False


def read_records(part: Part, order: ByteOrder) -> list[FrameRecord]:
    data, offset = part.section.data, 0
    pending = sorted(part.relocations, key=lambda each: each.offset)
    pending.reverse()
    records: dict[int, FrameRecord] = {}
    while offset < len(data):
        size = 4 + order.unpack_data(data[offset : offset + 4])
        if 4 < size < 8 or offset + size > len(data):
            raise part.error(offset, "a call frame record has an impossible length")
        record = records[offset] = FrameRecord(part, offset, size)
        while pending and pending[-1].offset < offset + size:
            record.relocations.append(pending.pop())
        distance = order.unpack_data(data[offset + 4 : offset + 8]) if size > 4 else 0
        if distance:
            record.common = records.get(offset + 4 - distance)
            if record.common is None or record.common.common is not None:
                raise part.error(offset, "a call frame record has no common entry")
            if record.relocations:
                record.function = record.relocations[0].symbol.section
        offset += size
    return list(records.values())


def cut_dead_records(part: Part, records: list[FrameRecord], order: ByteOrder) -> None:
    edits: list[Edit] = []
    cut, cut_before = 0, {}
    for record in records:
        cut_before[record] = cut
        if not record.is_live:
            edits.append(Edit(record.offset, record.size, b""))
            cut += record.size
        elif record.common is not None:
            distance = record.offset + 4 - record.common.offset - cut + cut_before[record.common]
            edits.append(Edit(record.offset + 4, 4, order.pack_data(distance, 4)))
    part.set_edits(edits)
    part.relocations = [each for record in records if record.is_live for each in record.relocations]
    part.alignment = min(part.alignment, 4)  # zeros between two parts would end the table
