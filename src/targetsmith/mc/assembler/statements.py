"""Assembly text as statements, and the reading of names and strings within one.

There are no tokens, as each target's syntax cuts a line in its own way: a statement is read
character by character.
"""

import re
from bisect import bisect_left
from functools import cache
from typing import Final, final

from targetsmith.mc.streamer import Origin
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import Source, decode, encode

_LETTER: Final = r"A-Za-z_.$\x80-\U0010ffff"
NAME: Final = f"[{_LETTER}][{_LETTER}0-9]*"
STRING: Final = r'"(?>[^"\\\n]|\\.)*+"'
LABEL: Final = rf"[ \t]*+(?:{NAME}|{STRING}|[0-9]+)[ \t]*:"
INCLUDED: Final = "included from here"
_MAX_CALLERS: Final = 8
_ENDLESS_COMMENT: Final = "\f"
_LINE_MARKER: Final = re.compile(
    rf"^#(?:line[ \t]+([0-9]{{1,9}})|[ \t]+([0-9]{{1,9}})(?=[ \t]+{STRING}))[ \t]*({STRING})?",
    re.MULTILINE,
)
_NAME: Final = re.compile(NAME)
_STRING: Final = re.compile(STRING)
_ESCAPE: Final = re.compile(rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]+)|(.))", re.DOTALL)
_ESCAPES: Final = {b"a": 7, b"b": 8, b"t": 9, b"n": 10, b"v": 11, b"f": 12, b"r": 13, b"e": 27}
_TO_LOWER: Final = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_" or character == "." or character == "$"


def unescape(text: str) -> bytes:
    """The bytes of a string's or a character's contents."""
    return _ESCAPE.sub(_escaped_byte, encode(text))


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    if match[3] is not None:
        return bytes([_ESCAPES.get(match[3], match[3][0])])
    return bytes([(int(match[1], 8) if match[1] else int(match[2][-2:], 16)) & 0xFF])


@final
class Text:
    """A source of assembly. Its places follow the line markers that a preprocessor left in it."""

    def __init__(self, source: Source, anchor: Place | None = None) -> None:
        self.source = source
        self.anchor = anchor
        """Where errors are reported, if it is a piece of another language's file."""
        self._marker_lines: list[int] = []
        self._markers: list[tuple[str, int]] | None = None

    def place(self, offset: int) -> Place:
        place = self.source.place(offset)
        if self._markers is None:
            self._markers, path = [], place.path
            for marker in _LINE_MARKER.finditer(self.source.text):
                path = decode(unescape(marker[3][1:-1])) if marker[3] else path
                self._marker_lines.append(self.source.place(marker.start()).line)
                self._markers.append((path, int(marker[1] or marker[2])))
        index = bisect_left(self._marker_lines, place.line) - 1
        if index < 0:
            return place
        path, line = self._markers[index]
        return place._replace(path=path, line=line + place.line - self._marker_lines[index] - 1)


@final
class Mark(Origin):
    """A position in a statement, and the use of a macro or the `.include` that led there."""

    def __init__(
        self, statement: "Statement", caller: "Mark | None" = None, what: str = ""
    ) -> None:
        self.statement = statement
        self.position = statement.position
        self.caller = caller
        self.what = what
        """As a caller: what a note says of it."""

    def outermost(self) -> "Mark":
        """Within its file."""
        mark = self
        while mark.caller is not None and mark.caller.what != INCLUDED:
            mark = mark.caller
        return mark

    def place(self) -> Place:
        return self.statement.place(self.position)

    def locate(self, error: InputError) -> InputError:
        place, callers, mark = error.place or self.place(), [], self
        while mark.caller is not None:
            mark = mark.caller
            callers.append(mark)
        shown = callers[:_MAX_CALLERS] + callers[_MAX_CALLERS:][-1:]
        notes = [*error.notes, *[Note(each.what, each.place()) for each in shown]]
        anchor = mark.statement.home.anchor
        if anchor is None:
            return InputError(error.message, place, notes)
        return InputError(error.message, anchor, [Note("in this assembly", place), *notes])


@final
class Statement:
    """One statement, and how far it has been read."""

    def __init__(self, home: Text, offset: int, text: str, is_rewritten: bool = False) -> None:
        self.home = home
        self.offset = offset
        self.text = text
        self.is_rewritten = is_rewritten
        """Whether a macro's arguments have been put into it."""
        self.lower = text.lower() if text.isascii() else text.translate(_TO_LOWER)
        self.position = 0

    def place(self, position: int) -> Place:
        if not self.is_rewritten:
            return self.home.place(self.offset + position)
        return self.home.place(self.offset)._replace(column=position + 1, excerpt=self.text)

    def error(self, message: str, position: int = -1) -> InputError:
        return InputError(message, self.place(self.position if position < 0 else position))

    def rest(self) -> str:
        """Read all that is left, without the spaces around it."""
        text = self.text[self.position :].strip(" \t")
        self.position = len(self.text)
        return text

    def peek(self) -> str:
        """The next character after any spaces, which are skipped; nothing at the end."""
        text = self.text
        while self.position < len(text):
            character = text[self.position]
            if character != " " and character != "\t":
                return character
            self.position += 1
        return ""

    def accept(self, text: str) -> bool:
        """Read this text, given in lower case, if it comes next in either case."""
        self.peek()
        if not self.lower.startswith(text, self.position):
            return False
        self.position += len(text)
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.error(f"expected '{text}'")

    def expect_end(self) -> None:
        if self.peek():
            raise self.error("expected the end of the statement")

    def match(self, pattern: re.Pattern[str]) -> str:
        """Read what the pattern matches, if anything."""
        self.peek()
        found = pattern.match(self.text, self.position)
        if found is None:
            return ""
        self.position = found.end()
        return found[0]

    def string(self) -> bytes:
        text = self.match(_STRING)
        if not text:
            raise self.error("the string has no end" if self.peek() == '"' else "expected a string")
        return unescape(text[1:-1])

    def optional_name(self) -> str:
        """A symbol's name, plain or in quotes."""
        if self.peek() != '"':
            return self.match(_NAME)
        start = self.position
        name = self.string().decode("utf-8", "surrogateescape")
        if not name or "\0" in name:
            raise self.error("a name cannot be empty or hold a zero byte", start)
        return name

    def name(self) -> str:
        name = self.optional_name()
        if not name:
            raise self.error("expected a name")
        return name


@cache
def _special(comment: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<kept>"(?>[^"\\\n]|\\.)*+"?|'(?:\\.|[^\\\n])')|/\*(?s:.*?)(?:\*/|\Z)"""
        rf"|(?:{re.escape(comment)}|//|^#).*|;|[\r\f\v]",
        re.MULTILINE,
    )


def _blanked(match: re.Match[str]) -> str:
    text = match[0]
    if match["kept"] is not None:
        return text
    if text.startswith("/*") and (len(text) < 4 or not text.endswith("*/")):
        return _ENDLESS_COMMENT
    return "\n" if text == ";" else " " * len(text)


def split_statements(home: Text, comment: str) -> list[Statement]:
    """Statements end at a line's end or a semicolon. Comments are blanked, so offsets hold."""
    text = _special(comment).sub(_blanked, home.source.text)
    if text.endswith(_ENDLESS_COMMENT):
        ending = Statement(home, len(text) - 1, "")
        raise Mark(ending).locate(InputError("the comment has no end"))
    statements = []
    offset = 0
    for line in text.split("\n"):
        if line.strip(" \t"):
            statements.append(Statement(home, offset, line))
        offset += len(line) + 1
    return statements


def rewritten(statement: Statement, text: str, comment: str) -> list[Statement]:
    """What stands in a statement's place once a macro's arguments are in it."""
    lines = _special(comment).sub(_blanked, " " + text)[1:].split("\n")
    return [Statement(statement.home, statement.offset, line, True) for line in lines]
