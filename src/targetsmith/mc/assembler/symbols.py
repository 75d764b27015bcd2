"""What the assembler knows of symbols: assigned values, numeric labels, and the labels' positions.

Most files need no positions, as the streamer takes `a - b + n` as it is. A file that computes with
a distance, or uses a symbol before assigning it, is *rehearsed*: assembled into scratch objects,
each time with the findings of the last, until they no longer change.
"""

import re
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.assembler.statements import NAME, Statement
from targetsmith.mc.instruction import Expression
from targetsmith.mc.object_streamer import ObjectStreamer
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE

_ASSIGNMENT: Final = re.compile(
    rf"(?:^|:)[ \t]*+(?:\.(?:set|equ|equiv)[ \t]+({NAME})[ \t]*,|({NAME})[ \t]*=|\.weak\b(.*))"
)


@final
class Findings:
    """What a pass over the file has learnt."""

    def __init__(self) -> None:
        self.positions: dict[str, tuple[str, int]] = {}
        self.values: dict[str, int | Expression] = {}
        """The first that each symbol is assigned."""

    def summary(self) -> object:
        return self.positions, [
            (name, value if isinstance(value, int) else (value.symbol, value.minus, value.addend))
            for name, value in self.values.items()
        ]


def assigned_names(statements: list[Statement]) -> set[str]:
    """The symbols that stand for their values. A weak one does not, as it may be replaced."""
    assigned: set[str] = set()
    weak: set[str] = set()
    for statement in statements:
        found = _ASSIGNMENT.search(statement.text)
        if found is not None and found[3] is not None:
            weak.update(found[3].replace(",", " ").split())
        elif found is not None:
            assigned.add(found[1] or found[2])
    return assigned - weak


@final
class Symbols:
    def __init__(
        self,
        streamer: Streamer,
        private_prefix: str,
        assigned: set[str],
        rehearsal: Callable[[], Findings],
        scratch: ObjectStreamer | None,
    ) -> None:
        self.findings = Findings()
        self.scratch = scratch
        """The streamer, if this pass is a rehearsal."""
        self.awaited: dict[str, InputError] = {}
        """The numeric labels that are used but still to come."""
        self._streamer = streamer
        self._prefix = private_prefix
        self._assigned = assigned
        self._rehearsal = rehearsal
        self._rehearsed: Findings | None = None
        self._labels: set[str] = set()
        self._values: dict[str, int | Expression] = {}
        self._numeric_counts: dict[str, int] = {}
        self._step = 0

    def define(self, name: str) -> None:
        if name in self._labels or name in self._values:
            raise InputError(f"the symbol '{name}' is already defined")
        self._labels.add(name)
        self._streamer.label(name)
        self._find(name)

    def find_positions(self) -> None:
        if self.scratch is not None:
            self.scratch.settle(True)
            for name in self._labels:
                self._find(name)

    def _find(self, name: str) -> None:
        position = None if self.scratch is None else self.scratch.position(name)
        if position is not None:
            self.findings.positions[name] = (position.section.name, position.offset)

    def define_numeric(self, digits: str) -> None:
        count = self._numeric_counts.get(digits, 0)
        self._numeric_counts[digits] = count + 1
        name = self._numeric_name(digits, count)
        self.awaited.pop(name, None)
        self.define(name)

    def numeric(self, statement: Statement, start: int, digits: str, is_forward: bool) -> str:
        count = self._numeric_counts.get(digits, 0)
        if not is_forward and count == 0:
            raise statement.error(f"there is no label '{digits}' before this", start)
        name = self._numeric_name(digits, count if is_forward else count - 1)
        if is_forward and name not in self.awaited:
            self.awaited[name] = statement.error(f"there is no label '{digits}' after this", start)
        return name

    def advance(self) -> None:
        """Move on to the next statement, or the next value of a list."""
        self._step += 1

    def here(self) -> str:
        """A label at the current position."""
        name = f"{self._prefix}here{self._step}"
        if name not in self._labels:
            self.define(name)
        return name

    def assign(self, name: str, value: int | Expression, only_once: bool = False) -> None:
        if name in self._labels or (only_once and name in self._values):
            raise InputError(f"the symbol '{name}' is already defined")
        if isinstance(value, Expression):
            if name in (value.symbol, value.minus):
                raise InputError(f"the symbol '{name}' is defined by itself")
            if value.transform != NONE:
                raise InputError("a symbol cannot stand for a part of an address")
        self._values[name] = value
        self.findings.values.setdefault(name, value)
        self._streamer.assign(name, value)

    def value(self, name: str) -> int | Expression:
        found = self._values.get(name)
        if name in self._assigned:
            found = self._foresight().values.get(name) if found is None else found
            if found is not None:
                return found
        return Expression(name)

    def position(self, label: str) -> tuple[str, int] | None:
        """Its section and its offset, if this file defines it."""
        return self.findings.positions.get(label) or self._foresight().positions.get(label)

    def settle(self, value: int | Expression) -> int | Expression:
        """A number in place of the distance between two labels of one section."""
        if isinstance(value, int) or not value.minus or value.transform != NONE:
            return value
        first, second = self.position(value.symbol), self.position(value.minus)
        if first is None or second is None or first[0] != second[0]:
            return value
        return first[1] - second[1] + value.addend

    def _foresight(self) -> Findings:
        if self._rehearsed is None:
            self._rehearsed = self._rehearsal()
        return self._rehearsed

    def _numeric_name(self, digits: str, count: int) -> str:
        return f"{self._prefix}numeric{digits}_{count}"
