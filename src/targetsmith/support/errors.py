"""Source places, and the errors that bad input raises."""

from collections.abc import Sequence
from typing import Final, NamedTuple

EXCERPT_WIDTH: Final = 160


class Place(NamedTuple):
    """A position in a file. Lines and columns count from 1; line 0 means the file as a whole."""

    path: str
    line: int = 0
    column: int = 0
    excerpt: str = ""
    """The text of the line, for the caret."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}" if self.line else self.path


class Note(NamedTuple):
    """A further line of a diagnostic: context, or a way forward."""

    message: str
    place: Place | None = None


class InputError(Exception):
    """Bad or unsupported input. Commands print it and exit with status 1."""

    def __init__(
        self, message: str, place: Place | None = None, notes: Sequence[Note] = ()
    ) -> None:
        super().__init__(message, place, tuple(notes))
        self.message = message
        self.place = place
        self.notes = tuple(notes)

    def __str__(self) -> str:
        return self.text("error")

    def text(self, severity: str) -> str:
        parts = [diagnostic(severity, self.message, self.place)]
        parts += [diagnostic("note", note.message, note.place) for note in self.notes]
        return "\n".join(parts)


def diagnostic(severity: str, message: str, place: Place | None) -> str:
    """Format a message as compilers do, with the source line and a caret where they are known."""
    heading = f"{place or 'targetsmith'}: {severity}: {message}"
    if place is None or not place.excerpt:
        return heading
    start = max(0, place.column - 1 - EXCERPT_WIDTH * 3 // 4)
    visible = place.excerpt[start : start + EXCERPT_WIDTH]
    shown = "".join(c if c.isprintable() or c == "\t" else "?" for c in visible)
    indent = "".join(c if c == "\t" else " " for c in shown[: place.column - 1 - start])
    return f"{heading}\n{shown}\n{indent}^"
