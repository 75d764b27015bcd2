"""Cut IR text into tokens, a line at a time.

Spaces are put around the punctuation of a whole chunk, and `str.split` does the rest, so the work
is done in C on either build. Only a line with a quote needs a regular expression. A token is a
plain string. Its place is a *mark*: the start of its line plus its index there, which is turned
into a column only for an error.
"""

import re
from itertools import islice
from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, encode

END: Final = "<end>"
NESTING_LIMIT: Final = 128
_CHUNK_SIZE: Final = 16384
_SPACED: Final = [(character, f" {character} ") for character in ",=()[]{}<>*"]
_TOKEN: Final = re.compile(r'[,=()\[\]{}<>*]|[%@$!c]?"[^"]*":?|[^\s,=()\[\]{}<>*";]+|;.*|"')
_LONE_BACKSLASH: Final = re.compile(rb"\\(?![0-9A-Fa-f]{2})")
_OPENERS: Final = frozenset("([{")
_CLOSERS: Final = frozenset(")]}")
BARE_NAME: Final = r"[-\w$.]++"
_BARE_NAME: Final = re.compile(BARE_NAME, re.ASCII)


def unescape(quoted: str) -> bytes:
    """The bytes between the quotes of a token."""
    data = encode(quoted[quoted.index('"') + 1 : quoted.rindex('"')])
    if b"\\" not in data:
        return data
    data = _LONE_BACKSLASH.sub(rb"\\5C", data.replace(rb"\\", rb"\5C"))
    return data.replace(b"\\", rb"\x").decode("unicode_escape").encode("latin-1")


def unquote(quoted: str) -> str:
    return unescape(quoted).decode("utf-8", "surrogateescape")


def name_of(token: str) -> str:
    """The name in a token that starts with `%`, `@` or `$`."""
    return unquote(token) if token.endswith('"') and len(token) > 2 else token[1:]


def is_bare_name(name: str) -> bool:
    return _BARE_NAME.fullmatch(name) is not None


def is_number(token: str) -> bool:
    return len(token) <= 20 and token.isascii() and token.isdigit()


def _without_needless_quotes(token: str) -> str:
    """One spelling for each local name."""
    if token.startswith('%"') and is_bare_name(token[2:-1]) and not token[2].isdigit():
        return "%" + token[2:-1]
    return token


@final
class Lexer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.token = END
        self.depth = 0
        self.index = 0
        """That of `token` within its line."""
        self._tokens: list[str] = []
        self._line_start = 0
        self._next_line_start = 0
        self._lines: list[str] = []
        self._next_line = 0
        self._end = 0

    def seek(self, line_start: int, end: int) -> None:
        """Read from the start of a line; the tokens stop at offset `end`."""
        self._next_line_start = line_start
        self._end = end
        self.depth = 0
        self._load_chunk(0)
        self.skip_line()

    def _load_chunk(self, size: int) -> None:
        start = self._next_line_start
        stop = self.text.find("\n", start + size, self._end)
        chunk = self.text[start : stop if stop >= 0 else self._end]
        for character, spaced in _SPACED:
            chunk = chunk.replace(character, spaced)
        self._lines = chunk.split("\n")
        self._next_line = 0

    def skip_line(self) -> None:
        self.index = 0
        while self._next_line_start < self._end:
            if self._next_line == len(self._lines):
                self._load_chunk(_CHUNK_SIZE)
            line = self._lines[self._next_line]
            self._next_line += 1
            start = self._next_line_start
            stop = self.text.find("\n", start)
            if stop < 0:
                stop = len(self.text)
            self._next_line_start = stop + 1
            if line.find('"') >= 0:
                tokens = self._quoted_line(start, stop)
            else:
                comment = line.find(";")
                tokens = (line if comment < 0 else line[:comment]).split()
            if tokens:
                self._line_start = start
                self._tokens = tokens
                self.token = tokens[0]
                return
        self.index = len(self._tokens)
        self.token = END

    def _quoted_line(self, start: int, stop: int) -> list[str]:
        tokens: list[str] = _TOKEN.findall(self.text, start, stop)
        if tokens and tokens[-1].startswith(";"):
            tokens.pop()
        for index, token in enumerate(tokens):
            if token == '"':
                raise self.error_at(start + index, "this string does not end on its line")
            if token.startswith('%"'):
                tokens[index] = _without_needless_quotes(token)
        return tokens

    def advance(self) -> str:
        """Step over the current token, and return it."""
        token = self.token
        index = self.index + 1
        if index < len(self._tokens):
            self.index = index
            self.token = self._tokens[index]
        else:
            self.skip_line()
        return token

    def peek(self) -> str:
        """The next token if it is on the same line, and otherwise END."""
        index = self.index + 1
        return self._tokens[index] if index < len(self._tokens) else END

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.expected(f"'{token}'")
        self.advance()

    def accept_comma(self) -> bool:
        """Step over a comma, unless a metadata attachment follows it."""
        if self.token != "," or ord(self.peek()[0]) == ord("!"):
            return False
        self.advance()
        return True

    def number(self) -> int:
        if not is_number(self.token):
            raise self.expected("a number")
        return int(self.advance())

    def alignment(self) -> int:
        mark = self.mark()
        value = self.number()
        if value == 0 or value & (value - 1) or value > 1 << 32:
            raise self.error_at(mark, "an alignment must be a power of two, up to 2^32")
        return value

    def string(self) -> str:
        if not self.token.startswith('"') or not self.token.endswith('"'):
            raise self.expected("a string")
        return unquote(self.advance())

    def skip_group(self) -> list[str]:
        """Step from an opening bracket past its partner, and return the tokens between them."""
        mark = self.mark()
        self.advance()
        inside: list[str] = []
        depth = 1
        while self.token != END:
            token = self.advance()
            if token in _OPENERS:
                depth += 1
            elif token in _CLOSERS:
                depth -= 1
                if depth == 0:
                    return inside
            inside.append(token)
        raise self.error_at(mark, "this bracket is never closed")

    def metadata(self) -> str:
        """Step over `!7`, `!{...}` or `!Kind(...)`, and return its text."""
        if ord(self.token[0]) != ord("!"):
            raise self.expected("metadata")
        token = self.advance()
        if self.token != ("{" if len(token) == 1 else "("):
            return token
        return f"{token}({' '.join(self.skip_group())})"

    def label_as_name(self) -> str:
        """The current token, `name:`, as its uses spell it."""
        return _without_needless_quotes("%" + self.token[:-1])

    def descend(self) -> None:
        """Count a level of nesting. The caller lowers `depth` again."""
        self.depth += 1
        if self.depth > NESTING_LIMIT:
            raise self.too_deep()

    def too_deep(self) -> InputError:
        return self.error(f"types and constants nest at most {NESTING_LIMIT} deep")

    def mark(self) -> int:
        return self._line_start + self.index

    def line_offset(self) -> int:
        """The offset of the first token of the current line."""
        offset = self._line_start
        while offset + 1 < len(self.text) and ord(self.text[offset]) <= ord(" "):
            offset += 1
        return offset

    def error_at(self, mark: int, message: str) -> InputError:
        start = self.text.rfind("\n", 0, mark) + 1
        stop = self.text.find("\n", start)
        if stop < 0:
            stop = len(self.text)
        match = next(islice(_TOKEN.finditer(self.text, start, stop), mark - start, None), None)
        return InputError(message, self.source.place(match.start() if match else stop))

    def error_on_line(self, offset: int, message: str) -> InputError:
        return InputError(message, self.source.place(offset))

    def error(self, message: str) -> InputError:
        return self.error_at(self.mark(), message)

    def expected(self, what: str) -> InputError:
        if self.token == END:
            return self.error(f"expected {what} after this")
        shown = "".join([c if c.isprintable() else "?" for c in self.token[:60]])
        return self.error(f"expected {what}, found '{shown}'")
