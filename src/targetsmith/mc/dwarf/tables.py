"""The tables that an object's debug entries become."""

from typing import final

from targetsmith.mc.dwarf.entries import Entry, FrameRule, SourceFile, SourceLine
from targetsmith.mc.dwarf.frames import FrameTable
from targetsmith.mc.dwarf.lines import LineTable
from targetsmith.mc.dwarf.placed import PlacingStreamer
from targetsmith.target.target import Target


@final
class DebugTables:
    def __init__(self, target: Target, output: PlacingStreamer) -> None:
        self.waiting: SourceLine | None = None
        """A line that has no code yet. Call `place_line` before the next instruction."""
        self._target = target
        self._output = output
        self._frames: FrameTable | None = None
        self._lines: LineTable | None = None

    def add(self, entry: Entry) -> None:
        if isinstance(entry, FrameRule):
            self._frames = self._frames or FrameTable(self._target, self._output)
            self._frames.add(entry)
            return
        self._lines = self._lines or LineTable(self._target, self._output)
        if isinstance(entry, SourceFile):
            self._lines.add_file(entry)
            return
        assert isinstance(entry, SourceLine)
        self._lines.check(entry)
        self.place_line()
        self.waiting = entry
        if entry.view:
            self.place_line()

    def place_line(self) -> None:
        if self.waiting is not None and self._lines is not None:
            self._lines.add_row(self.waiting)
            self.waiting = None

    def close(self) -> None:
        """After the last instruction, and before the code is laid out."""
        if self._lines is not None:
            self._lines.close()

    def write(self) -> None:
        """Once the code is laid out, and before fixups are resolved."""
        if self._frames is not None:
            self._frames.write()
        if self._lines is not None:
            self._lines.write()
