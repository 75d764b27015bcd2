"""Turn a file and its includes into one list of tokens.

A token is its own text, and a location is an index into the list. One regular expression finds
the stretches between directives and nested comments, and another splits each stretch. Offsets
are found only when somebody asks for a place, by splitting that stretch again.
A lexical error ends the list; the parser raises it on getting there, so errors come in order.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from sys import intern
from typing import Final, final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import Source
from targetsmith.tablegen.limits import MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_TOKENS

END: Final = "<end of file>"

_LONGEST_MESSAGE: Final = 2000
_STRING: Final = r'"(?>[^"\\\n]++|\\.)*+"'
_CODE: Final = r"\[\{(?s:.*?)\}\]"
_FLAT_COMMENT: Final = r"//.*+|/\*(?>[^*/]++|\*(?!/)|/(?!\*))*+\*/"
_DIRECTIVE_WORD: Final = r"(ifdef|ifndef|else|endif|define)(?=\s|//|/\*|\Z)"
_STRETCH: Final = re.compile(
    rf'(?>[^"/\[#]++|{_FLAT_COMMENT}|{_STRING}|\[(?!\{{)|#(?!{_DIRECTIVE_WORD})|{_CODE}|/(?!\*))*+'
)
_TOKEN: Final = re.compile(
    rf"\s*+(?>(?:{_FLAT_COMMENT})\s*+)*+"
    rf"([A-Za-z_]\w*+|[,;:<>=(){{}}\]#?]|{_STRING}|\$[A-Za-z_]\w*+|![A-Za-z]++|0x[0-9a-fA-F]++"
    rf"|0b[01]++|\d++(?=x[0-9a-fA-F]|b[01])|\d\w*+|[-+]\d++|{_CODE}|\.\.\.|\S|\Z)",
    re.ASCII,
)
_DIRECTIVE: Final = re.compile("#" + _DIRECTIVE_WORD)
_COMMENT_MARK: Final = re.compile(r"/\*|\*/")
_BLANKS: Final = re.compile(r"[ \t\r]*")
_SPACE: Final = re.compile(r"\s*")
_MACRO: Final = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ESCAPE: Final = re.compile(r"\\(.)")
_ESCAPES: Final = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}


def unquote(token: str) -> str:
    """The text that a string token stands for."""
    if "\\" not in token:
        return token[1:-1]
    try:
        return _ESCAPE.sub(lambda found: _ESCAPES[found[1]], token[1:-1])
    except KeyError as error:
        raise InputError(f"a string cannot hold the escape '\\{error.args[0]}'") from None


@final
class _File:
    """One reading of a file."""

    def __init__(self, source: Source, included_at: int, depth: int) -> None:
        self.source = source
        self.included_at = included_at
        self.depth = depth
        self.conditions: list[_Condition] = []

    def error(self, message: str, offset: int) -> InputError:
        return InputError(message, self.source.place(offset))

    def is_live(self) -> bool:
        return not self.conditions or (self.conditions[-1].holds and self.conditions[-1].reached)


@final
class _Condition:
    """An open `#ifdef` or `#ifndef`."""

    def __init__(self, offset: int, holds: bool, reached: bool) -> None:
        self.offset = offset
        self.holds = holds
        self.reached = reached
        self.has_else = False


@final
class _Stretch:
    """Text of one file with no directive in it."""

    def __init__(self, file: _File, start: int, end: int) -> None:
        self.file = file
        self.start = start
        self.end = end
        self.offsets: list[int] = []

    def place(self, index: int) -> Place:
        source = self.file.source
        if not self.offsets:
            found = _TOKEN.finditer(source.text, self.start, self.end)
            self.offsets = [token.start(1) for token in found]
        return source.place(self.offsets[min(index, len(self.offsets) - 1)])


@final
class Tokens:
    """The tokens of a whole description, and where they came from."""

    def __init__(self, source: Source, include_dirs: Sequence[str], defines: Sequence[str]) -> None:
        self.texts: list[str] = []
        self.sources: dict[str, Source] = {source.path: source}
        self.absent: dict[str, None] = {}
        self.failure: InputError | None = None
        self._include_dirs = list(include_dirs)
        self._includes = 0
        self._macros = set(defines)
        self._run_starts: list[int] = []
        self._runs: list[tuple[_Stretch, int]] = []
        for name in defines:
            if not _MACRO.fullmatch(name):
                raise InputError(f"-D{name}: this is not the name of a macro")
        main = _File(source, -1, 0)
        try:
            self._read(main)
        except InputError as error:
            self.failure = error
        self._add(_Stretch(main, len(source.text), len(source.text)), 0, [END, END])

    def place(self, location: int) -> Place:
        run = bisect_right(self._run_starts, location) - 1
        stretch, first = self._runs[run]
        return stretch.place(first + location - self._run_starts[run])

    def error(self, message: str, location: int, notes: Sequence[Note] = ()) -> InputError:
        """An error at a token, with the chain of includes that led there."""
        file = self._file_at(location)
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
        return InputError(message, self.place(location), [*notes, *self._include_notes(file)])

    def _file_at(self, location: int) -> _File:
        return self._runs[bisect_right(self._run_starts, location) - 1][0].file

    def _include_notes(self, file: _File) -> list[Note]:
        notes: list[Note] = []
        while file.included_at >= 0 and len(notes) < 20:
            notes.append(Note("included from here", self.place(file.included_at)))
            file = self._file_at(file.included_at)
        return notes

    def _add(self, stretch: _Stretch, first: int, texts: list[str]) -> None:
        self._run_starts.append(len(self.texts))
        self._runs.append((stretch, first))
        self.texts += texts

    def _read(self, file: _File) -> None:
        text = file.source.text
        offset = 0
        while True:
            end = _end_of(_STRETCH, text, offset)
            self._split(_Stretch(file, offset, end))
            try:
                if end == len(text):
                    _check_closed(file)
                    return
                offset = self._interruption(file, end)
            except InputError as error:
                notes = [*error.notes, *self._include_notes(file)]
                raise InputError(error.message, error.place, notes) from None

    def _split(self, stretch: _Stretch) -> None:
        found = _TOKEN.findall(stretch.file.source.text, stretch.start, stretch.end)
        while found and not found[-1]:
            found.pop()
        texts: list[str] = list(map(intern, found))
        if len(self.texts) + len(texts) > MAX_TOKENS:
            raise stretch.file.error(f"more than {MAX_TOKENS:,} tokens", stretch.start)
        first = 0
        for _ in range(texts.count("include")):
            index = texts.index("include", first)
            self._add(stretch, first, texts[first : index + 2])
            if index + 1 == len(texts) or texts[index + 1][0] != '"':
                raise self.error("expected a quoted file name after 'include'", len(self.texts) - 1)
            self._include(stretch.file, texts[index + 1][1:-1].replace("\\\\", "\\"))
            first = index + 2
        self._add(stretch, first, texts[first:])

    def _include(self, parent: _File, name: str) -> None:
        """Read an included file. Its two tokens stay in the list, as an empty statement."""
        location = len(self.texts) - 1
        if parent.depth >= MAX_INCLUDE_DEPTH:
            raise self.error(f"includes nest more than {MAX_INCLUDE_DEPTH} deep", location)
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            raise self.error(f"there are more than {MAX_INCLUDES:,} includes", location)
        beside = os.path.dirname(parent.source.path)
        for folder in ["", *self._include_dirs[:-1], beside, *self._include_dirs[-1:]]:
            path = os.path.join(folder, name)
            if path not in self.sources:
                if not os.path.isfile(path):
                    self.absent[path] = None
                    continue
                self.sources[path] = Source.read("./-" if path == "-" else path)
            self._read(_File(self.sources[path], location, parent.depth + 1))
            return
        raise self.error(f"cannot find the include file '{name}'; -I adds a folder", location)

    def _interruption(self, file: _File, offset: int) -> int:
        """Deal with what ended a stretch, and say where the next one starts."""
        text = file.source.text
        if text[offset] == '"':
            raise file.error("this string does not end on its line", offset + 1)
        if text[offset] == "[":
            raise file.error("this code block never ends: '}]' is missing", offset)
        if text[offset] == "/":
            return _skip_comment(file, offset)
        if not _starts_line(text, offset):
            self._add(_Stretch(file, offset, offset + 1), 0, ["#"])
            return offset + 1
        offset = self._directive(file, offset)
        while not file.is_live():
            offset = _next_directive(file, offset)
            if offset == len(text):
                break
            offset = self._directive(file, offset)
        return offset

    def _directive(self, file: _File, start: int) -> int:
        text = file.source.text
        offset = _end_of(_DIRECTIVE, text, start)
        word = text[start:offset]
        if word in ("#else", "#endif"):
            _continue_condition(file, word, start)
        else:
            name_start = _end_of(_BLANKS, text, offset)
            offset = _end_of(_MACRO, text, name_start)
            name = text[name_start:offset]
            if not name:
                raise file.error(f"expected the name of a macro after {word}", name_start)
            if word != "#define":
                holds = (name in self._macros) == (word == "#ifdef")
                file.conditions.append(_Condition(start, holds, file.is_live()))
            elif file.is_live():
                self._macros.add(name)
        offset = _skip_comments(file, _BLANKS, offset)
        if offset < len(text) and not text.startswith(("\n", "//"), offset):
            raise file.error(f"only a comment may follow {word} on its line", offset)
        return offset


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset


def _starts_line(text: str, offset: int) -> bool:
    """Whether only blanks and comments lie between the start of the line and here."""
    while offset and text[offset - 1] in " \t":
        offset -= 1
    if text.endswith("*/", 0, offset):
        before = text[text.rfind("\n", 0, offset) + 1 : offset].lstrip()
        return before.startswith("/*") or "/*" not in before
    return offset == 0 or text[offset - 1] in "\r\n"


def _skip_comment(file: _File, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(file.source.text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    raise file.error("this comment never ends: '*/' is missing", start)


def _skip_comments(file: _File, space: re.Pattern[str], offset: int) -> int:
    text = file.source.text
    offset = _end_of(space, text, offset)
    while text.startswith("/*", offset):
        offset = _end_of(space, text, _skip_comment(file, offset))
    return offset


def _next_directive(file: _File, offset: int) -> int:
    """Pass over lines that a condition has turned off."""
    text = file.source.text
    while True:
        offset = text.find("\n", offset)
        if offset < 0:
            return len(text)
        offset = _skip_comments(file, _SPACE, offset)
        if _DIRECTIVE.match(text, offset):
            return offset


def _continue_condition(file: _File, word: str, offset: int) -> None:
    if not file.conditions:
        raise file.error(f"{word} has no #ifdef or #ifndef before it", offset)
    condition = file.conditions[-1]
    if word == "#endif":
        file.conditions.pop()
    elif condition.has_else:
        raise file.error("this condition has an #else already", offset)
    else:
        condition.offset = offset
        condition.has_else = True
        condition.holds = not condition.holds


def _check_closed(file: _File) -> None:
    if file.conditions:
        opened = Note("the condition is here", file.source.place(file.conditions[-1].offset))
        place = file.source.place(len(file.source.text))
        raise InputError("the file ends where an #endif is missing", place, [opened])
