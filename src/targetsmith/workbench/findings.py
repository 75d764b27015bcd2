"""What a rule reports, and how registers are listed in it."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.support.errors import Note, Place, diagnostic

_NUMBERED: Final = re.compile(r"(.*?)(\d{1,9})", re.DOTALL)


class Finding(NamedTuple):
    severity: str
    """`error` where a tool would refuse or misbehave; `warning` where it would only do less."""
    message: str
    place: Place
    rule: str = ""
    """The name by which a description waives it."""
    notes: tuple[Note, ...] = ()
    """Other places that take part, and a way forward."""
    records: tuple[str, ...] = ()
    """The names of the records that it is about."""

    def __str__(self) -> str:
        message = f"{self.message} [{self.rule}]" if self.rule else self.message
        lines = [diagnostic(self.severity, message, self.place)]
        return "\n".join(lines + [diagnostic("note", *note) for note in self.notes])

    def as_json(self) -> dict[str, object]:
        return {
            "severity": self.severity,
            "rule": self.rule,
            "message": self.message,
            **place_as_json(self.place),
            "records": list(self.records),
            "notes": [{"message": text, **place_as_json(place)} for text, place in self.notes],
        }


def place_as_json(place: Place | None) -> dict[str, object]:
    return {} if place is None else {"file": place.path, "line": place.line, "column": place.column}


def error(message: str, place: Place) -> Finding:
    return Finding("error", message, place)


def warning(message: str, place: Place) -> Finding:
    return Finding("warning", message, place)


def totals(findings: Sequence[Finding]) -> str:
    errors = sum([each.severity == "error" for each in findings])
    counts = [(errors, "error"), (len(findings) - errors, "warning")]
    return ", ".join([f"{count} {word}{'s' * (count != 1)}" for count, word in counts])


def abridged(names: Sequence[str]) -> str:
    """A list in which a run of three or more numbered names is its first and its last."""
    runs: list[list[str]] = []
    expected = None
    for name in names:
        if name == expected:
            runs[-1].append(name)
        else:
            runs.append([name])
        match = _NUMBERED.fullmatch(name)
        expected = match and f"{match[1]}{int(match[2]) + 1}"
    return ", ".join([f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs])
