"""What a rule reports, and how registers are listed in it."""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.support.errors import Place, diagnostic

_NUMBERED: Final = re.compile(r"(.*?)(\d{1,9})", re.DOTALL)


class Finding(NamedTuple):
    severity: str
    """`error` where GCC asserts, refuses or misbehaves; `warning` where its manual objects."""
    message: str
    place: Place

    def __str__(self) -> str:
        return diagnostic(self.severity, self.message, self.place)


def error(message: str, place: Place) -> Finding:
    return Finding("error", message, place)


def warning(message: str, place: Place) -> Finding:
    return Finding("warning", message, place)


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
