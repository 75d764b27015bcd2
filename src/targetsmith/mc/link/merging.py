"""Keep one copy of each string and constant in the sections that allow it, as GNU ld does.

Sections of one output, entry size and alignment form a pool. An entry stays in the first section
that has it. A string that ends another lies within that one; sorted by their reversed bytes, such
strings are neighbours. O(n log n) in the entries.
"""

from typing import final

from targetsmith.mc.link.outputs import Output
from targetsmith.mc.link.parts import Edit, Part, Piece
from targetsmith.mc.objects.elf import ALLOCATE, MERGE, STRINGS, WRITE
from targetsmith.mc.objects.files import Section


@final
class _Entry:
    def __init__(self, data: bytes, alignment: int, part: Part) -> None:
        self.data = data
        self.alignment = alignment
        self.part = part
        self.offset = 0
        self.host: _Entry | None = None
        """The longer string that it ends."""


def merge_constants(output: Output) -> None:
    pools: dict[tuple[int, int, int], list[Part]] = {}
    for part in output.parts:
        section = part.section
        if _is_mergeable(section):
            key = (section.flags & STRINGS, section.entry_size, section.alignment)
            pools.setdefault(key, []).append(part)
    for parts in pools.values():
        _merge(parts)


def _is_mergeable(section: Section) -> bool:
    size, data = section.entry_size, section.data
    if section.flags & (MERGE | ALLOCATE | WRITE) != MERGE | ALLOCATE or section.relocations:
        return False
    if not size or not data or len(data) % size:
        return False
    return not any(data[-size:]) if section.flags & STRINGS else size % section.alignment == 0


def _split(section: Section) -> list[tuple[int, bytes]]:
    """The entries with their offsets. Unaligned zeros between strings are only padding."""
    data, size = section.data, section.entry_size
    if not section.flags & STRINGS:
        return [(at, data[at : at + size]) for at in range(0, len(data), size)]
    entries, start, zero = [], 0, bytes(size)
    while start < len(data):
        end = data.index(zero, start)
        while end % size:
            end = data.index(zero, end + 1)
        if end > start or start % section.alignment == 0:
            entries.append((start, data[start : end + size]))
        start = end + size
    return entries


def _merge(parts: list[Part]) -> None:
    first, split = parts[0].section, [_split(part.section) for part in parts]
    entries: dict[bytes, _Entry] = {}
    for part, found in zip(parts, split, strict=True):
        for offset, data in found:
            alignment = min(offset & -offset or first.alignment, first.alignment)
            if data not in entries or entries[data].alignment < alignment:
                entries.pop(data, None)
                entries[data] = _Entry(data, alignment, part)
    if first.flags & STRINGS:
        _find_hosts(list(entries.values()))
    contents = {part: bytearray() for part in parts}
    for entry in entries.values():
        if entry.host is None:
            buffer = contents[entry.part]
            buffer += bytes(-len(buffer) % entry.alignment)
            entry.offset = len(buffer)
            buffer += entry.data
    if all(len(part.section.data) % first.alignment == 0 for part in parts):
        last = contents[list(entries.values())[-1].part]
        last += bytes(-len(last) % first.alignment)
    for part, found in zip(parts, split, strict=True):
        part.set_edits([Edit(0, len(part.section.data), bytes(contents[part]))])
        part.alignment = part.alignment if part.size else 1
        for offset, data in found:
            home = entries[data].host or entries[data]
            part.pieces.append(Piece(offset, home.part, home.offset + len(home.data) - len(data)))


def _find_hosts(entries: list[_Entry]) -> None:
    alignments = {entry.alignment for entry in entries}
    step = entries[0].alignment if len(alignments) == 1 else 1
    entries.sort(key=lambda entry: (len(entry.data) % step, entry.data[::-1]))
    host = entries.pop()
    for entry in reversed(entries):
        fits = (len(host.data) - len(entry.data)) % entry.alignment == 0
        if fits and host.alignment >= entry.alignment and host.data.endswith(entry.data):
            entry.host = host
        else:
            host = entry
