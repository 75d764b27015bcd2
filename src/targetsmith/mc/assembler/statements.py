"""Assembly text as statements, and the reading of names and strings within one.

There are no tokens, as each target's syntax cuts a line in its own way: a statement is read
character by character.
"""

import re
from typing import Final, final

from targetsmith.mc.streamer import Origin
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, encode

_LETTER: Final = r"A-Za-z_.$\x80-\U0010ffff"
NAME: Final = f"[{_LETTER}][{_LETTER}0-9]*"
STRING: Final = r'"(?:[^"\\\n]|\\.)*+"'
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
class Mark(Origin):
    def __init__(self, statement: "Statement") -> None:
        self.statement = statement
        self.position = statement.position

    def locate(self, error: InputError) -> InputError:
        place = error.place or self.statement.source.place(self.statement.offset + self.position)
        return InputError(error.message, place, error.notes)


@final
class Statement:
    """One statement, and how far it has been read."""

    def __init__(self, source: Source, offset: int, text: str) -> None:
        self.source = source
        self.offset = offset
        self.text = text
        self.lower = text.lower() if text.isascii() else text.translate(_TO_LOWER)
        self.position = 0

    def error(self, message: str, position: int = -1) -> InputError:
        place = self.source.place(self.offset + (self.position if position < 0 else position))
        return InputError(message, place)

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


def split_statements(source: Source, comment: str) -> list[Statement]:
    """Statements end at a line's end or a semicolon. Comments are blanked, so offsets hold."""

    def blank(match: re.Match[str]) -> str:
        text = match[0]
        if match["kept"] is not None:
            return text
        if text.startswith("/*") and (len(text) < 4 or not text.endswith("*/")):
            raise InputError("the comment has no end", source.place(match.start()))
        return "\n" if text == ";" else " " * len(text)

    special = re.compile(
        rf"""(?P<kept>"(?:[^"\\\n]|\\.)*+"?|'(?:\\.|[^\\\n])')|/\*(?s:.*?)(?:\*/|\Z)"""
        rf"|(?:{re.escape(comment)}|//|^#).*|;|[\r\f\v]",
        re.MULTILINE,
    )
    statements = []
    offset = 0
    for line in special.sub(blank, source.text).split("\n"):
        if line.strip(" \t"):
            statements.append(Statement(source, offset, line))
        offset += len(line) + 1
    return statements
