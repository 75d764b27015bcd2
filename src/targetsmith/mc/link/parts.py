"""An input section on its way to the output.

The section itself never changes, so that one object can be linked many times. Offsets of symbols
and relocations stay those of the input, and `moved` says where they are after the cuts.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple, final

from targetsmith.mc.objects.elf import SECTION
from targetsmith.mc.objects.files import ObjectFile, Relocation, Section, Symbol
from targetsmith.support.errors import InputError, Note, Place


class Edit(NamedTuple):
    """So many bytes at an offset give way to these, which are no more."""

    offset: int
    size: int
    data: bytes


@final
class Piece:
    """A merged constant: its offset in the input, and where the one copy of it is."""

    def __init__(self, offset: int, home: "Part", new_offset: int) -> None:
        self.offset = offset
        self.home = home
        self.new_offset = new_offset


@final
class Part:
    def __init__(self, file: ObjectFile, section: Section) -> None:
        self.file = file
        self.section = section
        self.relocations: list[Relocation] = section.relocations
        self.alignment = section.alignment
        self.size = section.size()
        self.address = 0
        """In a section that is not loaded, the offset from its start."""
        self.pieces: list[Piece] = []
        self._edits: list[Edit] = []
        self._cut_starts: list[int] = []
        self._cut_totals = [0]

    def set_edits(self, edits: list[Edit]) -> None:
        """They are in order, do not overlap, and replace any earlier ones."""
        self._edits, self._cut_starts, self._cut_totals = edits, [], [0]
        for edit in edits:
            self._cut_starts.append(edit.offset + len(edit.data))
            self._cut_totals.append(self._cut_totals[-1] + edit.size - len(edit.data))
        self.size = self.section.size() - self._cut_totals[-1]

    def moved(self, offset: int) -> int:
        if not self._edits:
            return offset
        count = bisect_left(self._cut_starts, offset)
        if count == 0:
            return offset
        start_of_cut = self._cut_starts[count - 1] - self._cut_totals[count - 1]
        return max(offset - self._cut_totals[count], start_of_cut)

    def address_of(self, symbol: Symbol, addend: int) -> int:
        """For a symbol of this part. Only the addend of the section's own symbol is an offset."""
        offset = symbol.value
        if symbol.type == SECTION:
            offset, addend = offset + addend, 0
        if not self.pieces:
            return self.address + self.moved(offset) + addend
        index = bisect_right(self.pieces, offset, key=lambda piece: piece.offset)
        piece = self.pieces[max(index - 1, 0)]
        return piece.home.address + piece.new_offset + offset - piece.offset + addend

    def contents(self) -> bytes:
        data, pieces, done = self.section.data, [], 0
        for edit in self._edits:
            pieces += [data[done : edit.offset], edit.data]
            done = edit.offset + edit.size
        return b"".join([*pieces, data[done:]])

    def note(self, offset: int, message: str) -> Note:
        """A message that names the file, and the function or object, that holds this offset."""
        where = f"{self.section.name}+{offset:#x}"
        for symbol in self.file.symbols:
            if symbol.section is self.section and 0 <= offset - symbol.value < symbol.size:
                where = f"'{symbol.name}'"
        return Note(f"{message} in {where}", Place(self.file.path) if self.file.path else None)

    def error(self, offset: int, message: str) -> InputError:
        note = self.note(offset, message)
        return InputError(note.message, note.place)
