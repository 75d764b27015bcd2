"""What the assembler knows of symbols: assigned values, numeric labels, and the labels' positions.

Most files need no positions, as the streamer takes `a - b + n` as it is. A file that computes with
a distance that is not fixed yet, or uses a symbol before assigning it, is *rehearsed*: assembled
into scratch objects, each time with the findings of the last, until they no longer change.
"""

import re
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.assembler.statements import Mark, Statement
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.sections import BINDINGS
from targetsmith.mc.streamer import Streamer
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE
from targetsmith.target.types import unsigned

_WORD: Final = r"[\w.$\\()@\x80-\U0010ffff]++"
_NOT_HERE: Final = r"(?![ \t]*+\.[ \t]*+(?:\+[ \t]*+[0-9]++[ \t]*+)?$)"
_ASSIGNMENT: Final = re.compile(
    rf"(?:^|[:;/])[ \t]*+(?:\.(?:set|equ|equiv|eqv)[ \t]++\"?({_WORD})\"?[ \t]*+,{_NOT_HERE}"
    rf"|({_WORD})[ \t]*+=|(\.weak|\.globa?l)\b([^;\n]*)|\.include\b)",
    re.MULTILINE | re.IGNORECASE,
)
_NUMBERED_LABEL: Final = re.compile(r"([A-Za-z_]+)([0-9]{1,18}):")


@final
class Findings:
    """What a pass over the file has learnt."""

    def __init__(self) -> None:
        self.positions: dict[str, tuple[tuple[str, str, int], int]] = {}
        """Offsets, each within a stretch of a section in which the linker changes nothing."""
        self.values: dict[str, int | Expression] = {}
        """The first that each symbol is assigned."""

    def summary(self) -> object:
        return self.positions, [
            (name, value if isinstance(value, int) else (value.symbol, value.minus, value.addend))
            for name, value in self.values.items()
        ]


@final
class Symbols:
    def __init__(self, output: Streamer) -> None:
        self.rehearsal: Callable[[], Findings] = Findings
        self.is_rehearsal = False
        self.has_failed = False
        """Whether the rehearsals ended in an error."""
        self.is_measuring = False
        """Whether the text is out of its context, so that any numeric label may come before."""
        self.has_computed = False
        """Set when a number comes from a distance or from later in the file."""
        self.wants_address = False
        """Then a symbol that is assigned a number later stands for itself."""
        self._awaited: dict[str, tuple[Mark, str]] = {}
        """The numeric labels that are used but still to come."""
        self.values: dict[str, int | Expression] = {}
        self.formulas: dict[str, str] = {}
        """The symbols whose expression is read anew at each use."""
        self.mentioned: set[str] = set()
        self.weakly_named: list[str] = []
        self._output = output
        self._prefix = output.target.assembly.syntax.private_prefix
        self._first_values: dict[str, int | Expression] = {}
        self._assigned: set[str] = set()
        self._may_assign_any = False
        self._bindings: dict[str, int] = {}
        self._rehearsed: Findings | None = None
        self._labels: set[str] = set()
        self._numeric_counts: dict[str, int] = {}
        self._step = 0

    def inherit(self, other: "Symbols") -> None:
        """Go on from where another stands, without changing it."""
        self.values, self.formulas = other.values.copy(), other.formulas.copy()
        self._numeric_counts, self._step = other._numeric_counts.copy(), other._step
        self._bindings = other._bindings.copy()

    def begin(self, text: str, rehearsal: Callable[[], Findings]) -> None:
        self.rehearsal, self._rehearsed = rehearsal, None
        self._assigned, self._may_assign_any = set(), False
        self.survey(text)

    def survey(self, text: str) -> None:
        """Note which symbols a text may assign, and keep our own labels apart from its labels."""
        for found in _ASSIGNMENT.finditer(text):
            name = found[1] or found[2]
            if found[3] is not None:
                for each in found[4].replace(",", " ").split():
                    self._note_binding(each, BINDINGS.get(found[3].lower(), elf.WEAK))
            elif name is None or "\\" in name:
                self._may_assign_any = True
            else:
                self._assigned.add(name)
        numbers = self._output.temporaries
        for part in text.split(self._prefix)[1:]:
            label = _NUMBERED_LABEL.match(part)
            if label is not None and int(label[2]) >= numbers.get(label[1], 0):
                numbers[label[1]] = int(label[2]) + 1
        self._step = max(self._step, numbers.get("here", 0))

    def findings(self, scratch: ObjectStreamer) -> Findings:
        """At the end of a rehearsal into this streamer."""
        findings = Findings()
        findings.values = self._first_values
        scratch.settle(is_forgiving=True)
        for name in [*self._labels, *self._first_values]:
            position = scratch.position(name)
            if position is not None:
                stretch = (position.section.name, position.section.group, position.run)
                findings.positions[name] = (stretch, position.offset)
        return findings

    def finish(self) -> None:
        for name in self.weakly_named:
            if name not in self.mentioned and not self.is_defined(name):
                self._output.binding(name, elf.WEAK)

    def is_defined(self, name: str) -> bool:
        return name in self._labels or name in self.values

    def bind(self, name: str, binding: int) -> None:
        self._note_binding(name, binding)
        self._output.binding(name, binding)

    def _note_binding(self, name: str, binding: int) -> None:
        self._bindings[name] = max(binding, self._bindings.get(name, binding))

    def define(self, name: str) -> None:
        if self.is_defined(name):
            raise InputError(f"the symbol '{name}' is already defined")
        self._labels.add(name)
        self._output.label(name)

    def define_numeric(self, digits: str) -> None:
        digits = digits.lstrip("0") or "0"
        count = self._numeric_counts.get(digits, 0)
        self._numeric_counts[digits] = count + 1
        name = self._numeric_name(digits, count)
        self._awaited.pop(name, None)
        self.define(name)

    def numeric(self, statement: Statement, start: int, digits: str, is_forward: bool) -> str:
        digits = digits.lstrip("0") or "0"
        count = self._numeric_counts.get(digits, 0)
        if not is_forward and count == 0 and not self.is_measuring:
            raise statement.error(f"there is no label '{digits}' before this", start)
        name = self._numeric_name(digits, count if is_forward else count - 1)
        if is_forward and name not in self._awaited:
            origin = self._output.origin
            mark = Mark(statement, origin.caller if isinstance(origin, Mark) else None)
            mark.position = start
            self._awaited[name] = (mark, digits)
        return name

    def check_awaited(self) -> None:
        """After the last text."""
        for mark, digits in self._awaited.values():
            raise mark.locate(InputError(f"there is no label '{digits}' after this"))

    def advance(self) -> None:
        """Move on to the next statement, or the next value of a list."""
        self._step += 1

    def here(self) -> str:
        """A label at the current position."""
        name = f"{self._prefix}here{self._step}"
        if name not in self._labels:
            self.define(name)
        return name

    def private(self, name: str) -> str:
        return self._prefix + name

    def at_address(self, address: int) -> Expression:
        """A symbol for a number, where the number itself would be taken as a distance."""
        name = f"{self._prefix}address{unsigned(address, 64):x}"
        if name not in self.values:
            self.assign(name, address)
        return Expression(name)

    def assign(self, name: str, value: int | Expression, only_once: bool = False) -> None:
        if name in self._labels or name in self.formulas or (only_once and name in self.values):
            if not self.is_measuring:
                raise InputError(f"the symbol '{name}' is already defined")
        if isinstance(value, Expression):
            if name in (value.symbol, value.minus):
                raise InputError(f"the symbol '{name}' is defined by itself")
            if value.transform != NONE:
                raise InputError("a symbol cannot stand for a part of an address")
        self.values[name] = value
        self._first_values.setdefault(name, value)
        self._output.assign(name, value)

    def value(self, name: str) -> int | Expression:
        """A symbol that another object may replace stands for itself."""
        self.mentioned.add(name)
        binding = self._bindings.get(name, elf.LOCAL)
        found = None if binding == elf.WEAK else self.values.get(name)
        if found is None and binding != elf.WEAK and name not in self._labels:
            if self._may_assign_any or name in self._assigned:
                found = self._foresight().values.get(name)
                found = None if self.wants_address and isinstance(found, int) else found
                self.has_computed = self.has_computed or found is not None
        if found is None or (binding and isinstance(found, Expression) and not found.minus):
            return Expression(name)
        if isinstance(found, Expression) and not found.minus and self._bindings.get(found.symbol):
            if found.symbol not in self.weakly_named:
                return Expression(self._own_definition(found.symbol), found.addend)
        return found

    def _own_definition(self, name: str) -> str:
        """A local alias means this object's definition, even if another replaces the symbol."""
        alias = self.private("own." + name)
        if alias not in self.values:
            self.assign(alias, Expression(name))
        return alias

    def settle(self, value: int | Expression) -> int | Expression:
        """A number in place of the distance between two labels, if no linker changes it."""
        if isinstance(value, int) or not (value.symbol and value.minus) or value.transform != NONE:
            return value
        own = self.private("own.")
        last, first = value.symbol.removeprefix(own), value.minus.removeprefix(own)
        distance = self._output.fixed_distance(last, first)
        if distance is None:
            positions = self._foresight().positions
            end, start = positions.get(last), positions.get(first)
            if end is None or start is None or end[0] != start[0]:
                return value
            distance = end[1] - start[1]
        self.has_computed = True
        return distance + value.addend

    def _foresight(self) -> Findings:
        if self._rehearsed is None:
            self.has_failed = True
            self._rehearsed = self.rehearsal()
            self.has_failed = False
        return self._rehearsed

    def _numeric_name(self, digits: str, count: int) -> str:
        return f"{self._prefix}numeric{digits}_{count}"
