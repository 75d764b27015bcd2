"""Where a section goes that no statement takes, by GNU ld's rules.

It gets an output section of its own name. That follows the script's `.text`, `.rodata`, `.data` or
`.bss`, whichever is of its kind, or else the last section that is most like it, and shares that
one's regions. Common symbols come last of all.
"""

from typing import Final, final

from targetsmith.mc.link.outputs import Output
from targetsmith.mc.link.script.syntax import DOT, Assignment, OutputStatement, Statement
from targetsmith.mc.objects import Section
from targetsmith.mc.streamer import ALLOCATE, EXECUTE, NOBITS, THREAD_LOCAL, WRITE

_FOLLOWED: Final[dict[str, tuple[str, ...]]] = {
    ".text": (),
    ".rodata": (".text",),
    ".tdata": (".data", ".rodata", ".text"),
    ".data": (".tdata", ".rodata", ".text"),
    ".bss": (".data", ".tdata", ".rodata", ".text"),
    "": (),
}
"""For each kind, those that it follows if the script has none of its own."""


@final
class Orphanage:
    def __init__(self, statements: list[Statement], outputs: dict[OutputStatement, Output]) -> None:
        self._statements = statements
        self._outputs = outputs
        self._last: dict[str, OutputStatement] = {}
        """By kind."""

    def insert(self, orphan: OutputStatement, section: Section, goes_last: bool) -> None:
        kind = _kind(section)
        leader = self._last.get(kind) or self._leader(kind)
        if not kind or goes_last:
            index = len(self._statements)
        elif kind in self._last:
            index = self._statements.index(self._last[kind]) + 1
        else:
            index = self._place_after(leader)
        if kind and leader is not None:
            orphan.region, orphan.load_region = leader.region, leader.load_region
        self._statements.insert(index, orphan)
        if not goes_last:
            self._last[kind] = orphan

    def _leader(self, kind: str) -> OutputStatement | None:
        present = [each for each in self._statements if isinstance(each, OutputStatement)]
        found = [each for each in present if each.name == kind]
        present = [each for each in present if self._outputs[each].parts]
        for kinds in ((kind,), _FOLLOWED[kind]):
            found = found or [s for s in present if _kind(self._outputs[s].section) in kinds]
        return found[-1] if found else None

    def _place_after(self, leader: OutputStatement | None) -> int:
        """Past the symbols that end the leader, but before a move of `.` that begins the next."""
        start = 0 if leader is None else self._statements.index(leader) + 1
        moves: list[int] = []
        for index in range(start, len(self._statements)):
            statement = self._statements[index]
            if isinstance(statement, OutputStatement):
                output = self._outputs[statement]
                moves = moves[1:] if leader is None else moves
                return moves[0] if moves and output.section.flags & ALLOCATE else index
            if isinstance(statement, Assignment) and statement.name == DOT:
                moves.append(index)
        return len(self._statements)


def _kind(section: Section) -> str:
    if not section.flags & ALLOCATE:
        return ""
    if section.flags & THREAD_LOCAL:
        return ".tdata"
    if section.type == NOBITS:
        return ".bss"
    return ".data" if section.flags & WRITE else ".text" if section.flags & EXECUTE else ".rodata"
