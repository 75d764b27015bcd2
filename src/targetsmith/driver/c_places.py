"""Move an error from IR with line tables to the C that the IR was made from."""

import os
import re
from contextlib import suppress

from targetsmith.ir.lexer import unescape
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import Source


def in_c(error: InputError, ir: Source) -> InputError:
    """Places that the line tables say nothing of stay as they are."""
    notes = [Note(note.message, _moved(note.place, ir)) for note in error.notes]
    return InputError(error.message, _moved(error.place, ir), notes)


def _moved(place: Place | None, ir: Source) -> Place | None:
    if place is None or place.path != ir.path:
        return place
    node = _linked(place.excerpt, "!dbg", ir)
    line, column = _number(node, "line"), _number(node, "column") or 1
    scope = node if "file:" in node else _linked(node, "scope:", ir)
    name = re.search(r'filename: ("[^"]*")', _linked(scope, "file:", ir))
    if name is None or not line:
        return place
    path, excerpt = os.fsdecode(unescape(name[1])), ""
    with suppress(InputError, IndexError):
        excerpt = Source.read(path).text.split("\n")[line - 1] if os.path.isfile(path) else ""
    return Place(path, line, column, excerpt)


def _linked(text: str, field: str, ir: Source) -> str:
    """The metadata node that a field refers to, or nothing."""
    reference = re.search(rf"{field} (!\d+)", text)
    node = reference and re.search(rf"^{reference[1]} = (.*)", ir.text, re.MULTILINE)
    return node[1] if node else ""


def _number(node: str, field: str) -> int:
    found = re.search(rf"\b{field}: (\d+)", node)
    return int(found[1]) if found else 0
