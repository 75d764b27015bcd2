"""An explanation as data, and as plain text. The report draws the same data as HTML."""

import os
import textwrap
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.support.errors import Place

WIDTH: Final = 100
FIXED: Final = "fixed"

Row = tuple[str, ...]


class Table(NamedTuple):
    title: str
    heading: Row
    """Empty for a list of names and values."""
    rows: Sequence[Row]


class Listing(NamedTuple):
    """Lines whose layout matters."""

    title: str
    lines: Sequence[str]


class Run(NamedTuple):
    """Neighbouring bits of an instruction that serve one purpose."""

    high: int
    low: int
    label: str
    role: str
    """`output`, `input`, `immediate`, or FIXED for bits whose label is their digits."""


class Diagram(NamedTuple):
    title: str
    runs: Sequence[Run]
    """From the highest bit down."""


Part = Table | Listing | Diagram


class Topic(NamedTuple):
    kind: str
    name: str
    summary: str
    parts: Sequence[Part]

    def __str__(self) -> str:
        lines = [f"{self.kind} {self.name}: {self.summary}"]
        for part in self.parts:
            lines += ["", part.title] if part.title else [""]
            lines += [f"  {line}".rstrip() for line in _lines(part)]
        return "\n".join(map(printable, lines)) + "\n"


def topic(kind: str, name: str, summary: str, *parts: Part) -> Topic:
    """Without the parts that are empty."""
    return Topic(kind, name, summary, [part for part in parts if part[-1]])


def facts(*pairs: tuple[str, object]) -> Table:
    """Without those whose value is empty."""
    return Table("", (), [(name, str(value)) for name, value in pairs if value != ""])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def where(place: Place) -> str:
    """Without the folder, so that the text is the same on every machine."""
    return f"{os.path.basename(place.path)}:{place.line}"


def printable(text: str) -> str:
    """A description's strings cannot move a terminal's cursor."""
    return text if text.isprintable() else "".join([c if c.isprintable() else "?" for c in text])


def aligned(rows: Sequence[Row]) -> list[str]:
    """In columns, of which the last is wrapped."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines: list[str] = []
    for *cells, last in rows:
        start = "".join([cell.ljust(widths[index] + 2) for index, cell in enumerate(cells)])
        room = max(WIDTH - 2 - len(start), WIDTH // 2)
        first, *rest = textwrap.wrap(last, room, break_on_hyphens=False) or [""]
        lines += [start + first, *[" " * len(start) + line for line in rest]]
    return lines


def _lines(part: Part) -> Sequence[str]:
    if isinstance(part, Listing):
        return part.lines
    if isinstance(part, Table):
        return aligned([part.heading, *part.rows] if part.heading else part.rows)
    numbers, rule, labels = "", "+", "|"
    for high, low, label, _ in part.runs:
        room = max(len(label) + 2, len(f"{high} {low}") if high > low else 0)
        ends = f"{high}{low:>{room - len(str(high))}}" if high > low else f"{high:^{room}}"
        numbers, rule = f"{numbers} {ends}", f"{rule}{'-' * room}+"
        labels += f"{label:^{room}}|"
    return [numbers, rule, labels, rule]
