"""Where a section goes that no statement takes, by GNU ld's rules.

It gets an output section of its own name. That follows the script's `.text`, `.rodata`, `.data` or
`.bss`, whichever is of its kind, or else the last section that is most like it, and shares that
one's regions. Common symbols come last of all.
"""

from typing import Final, final

from targetsmith.mc.link.outputs import Output
from targetsmith.mc.link.script.syntax import DOT, Assignment, OutputStatement, Statement
from targetsmith.mc.objects.elf import ALLOCATE, EXECUTE, NOBITS, THREAD_LOCAL, WRITE
from targetsmith.mc.objects.files import Section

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
        self._kin: dict[str, list[OutputStatement]] = {}
        """By kind. Only the first of each is among the statements before `finish`."""

    def insert(self, orphan: OutputStatement, section: Section, goes_last: bool) -> None:
        kind = _kind(section)
        kin = [] if goes_last else self._kin.setdefault(kind, [])
        leader = kin[0] if kin else self._leader(kind) if kind else None
        if leader is not None:
            orphan.region, orphan.load_region = leader.region, leader.load_region
        if not kin:
            index = len(self._statements) if goes_last or not kind else self._place_after(leader)
            self._statements.insert(index, orphan)
        kin.append(orphan)

    def finish(self) -> None:
        for kin in self._kin.values():
            index = self._statements.index(kin[0])
            self._statements[index : index + 1] = kin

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
