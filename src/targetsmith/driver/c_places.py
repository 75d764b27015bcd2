"""Move a diagnostic to the C that the user wrote: from IR with line tables, or from edited text."""

import os
import re
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Final

from targetsmith.ir.lexer import unescape
from targetsmith.support.errors import InputError, Note, Place, diagnostic
from targetsmith.support.source import Source

LONGEST_COMPARED: Final = 1000
"""Characters of a line. Comparing two takes up to the square of that."""
_NEXT_INSTRUCTION: Final = re.compile(r"\n(?!   |  \])")
"""Some instructions, such as `callbr`, go on in further lines."""
_DIAGNOSTIC: Final = re.compile(
    r"^(.*?):(\d+):(\d+): ([a-z ]+): (.*)\n +\d+ \| (.*)(?:\n +\d* \|.*)*", re.MULTILINE
)


def in_c(error: InputError, ir: Source) -> InputError:
    """Places that the line tables say nothing of stay as they are."""
    notes = [Note(note.message, _moved(note.place, ir)) for note in error.notes]
    return InputError(error.message, _moved(error.place, ir), notes)


def _moved(place: Place | None, ir: Source) -> Place | None:
    if place is None or place.path != ir.path:
        return place
    rest = ir.text.split("\n", place.line - 1)[-1]
    node = _linked(_NEXT_INSTRUCTION.split(rest, maxsplit=1)[0], "!dbg", ir)
    line, column = _number(node, "line"), _number(node, "column") or 1
    scope = node if "file:" in node else _linked(node, "scope:", ir)
    name = re.search(r'filename: ("[^"]*")', _linked(scope, "file:", ir))
    if name is None or not line:
        return place
    path = os.fsdecode(unescape(name[1]))
    return Place(path, line, column, _written(path, line))


def _written(path: str, line: int) -> str:
    with suppress(InputError, IndexError):
        return Source.read(path).text.split("\n")[line - 1] if os.path.isfile(path) else ""
    return ""


def place_like(path: str, line: int, edited: str, column: int) -> Place:
    """The place in a line of a file that answers to a column of an edited copy of that line."""
    written, found = _written(path, line), 1
    matcher = SequenceMatcher(None, edited[:LONGEST_COMPARED], written[:LONGEST_COMPARED], False)
    for theirs, ours, size in matcher.get_matching_blocks():
        if size and theirs < column:
            found = ours + min(column - theirs, size + 1)
    return Place(path, line, found if written else column, written)


def with_written_lines(diagnostics: str) -> str:
    """What clang says of an edited text, with the lines and columns of the user's files."""
    return _DIAGNOSTIC.sub(
        lambda d: diagnostic(d[4], d[5], place_like(d[1], int(d[2]), d[6], int(d[3]))), diagnostics
    )


def _linked(text: str, field: str, ir: Source) -> str:
    """The metadata node that a field refers to, or nothing."""
    reference = re.search(rf"{field} (!\d+)", text)
    node = reference and re.search(rf"^{reference[1]} = (.*)", ir.text, re.MULTILINE)
    return node[1] if node else ""


def _number(node: str, field: str) -> int:
    found = re.search(rf"\b{field}: (\d+)", node)
    return int(found[1]) if found else 0
