"""Expand the macros of a header with clang, and keep the place where each token was written.

Clang's dump of tokens names the spelling of each, so a row of a table is found again through any
depth of macros. A header is read as people have it: an include that is missing is left out.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source, decode, encode
from targetsmith.support.zig import zig_path

TIME_LIMIT: Final = 10
"""In seconds, for one run of clang. A real header takes a hundredth of it."""

_SEPARATOR: Final = "targetsmith_next_text"
_TOKEN: Final = re.compile(
    r"^(\w+) '(.*?)'\t(?: \[\w+\])*(?: \[UnClean='(?s:.*?)'\])?"
    r"\tLoc=<(.*?):(\d+):(\d+)(?: <Spelling=(.*):(\d+):(\d+)>)?>$",
    re.MULTILINE,
)
_ERROR: Final = re.compile(r"^(.*):(\d+):(\d+): (?:fatal )?error: (.*)$", re.MULTILINE)
_LINE_MARKER: Final = re.compile(r'# (\d+) "(.*)"[ \d]*')
_DEFINITION: Final = re.compile(r"#(define|undef) (\w+)(\(?)")
_ESCAPE: Final = re.compile(rb"\\([0-7]{1,3}|.)")


class Token(NamedTuple):
    text: str
    path: str
    line: int
    column: int


class Macro(NamedTuple):
    token: Token
    takes_arguments: bool


def at_line(path: str, line: int) -> str:
    """The directive that says where the next line comes from."""
    escaped = "".join([f"\\{byte:03o}" for byte in encode(path)])
    return f'#line {line} "{escaped}"\n'


def unescape(text: str) -> str:
    """What stands between the quotes of a C string."""

    def character(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 8) & 255]) if match[1][:1] in b"01234567" else match[1]

    return _ESCAPE.sub(character, encode(text)).decode("utf-8", "surrogateescape")


class Preprocessor:
    """The state of the preprocessor after `prelude`, which includes the header."""

    def __init__(
        self, prelude: str, include_dirs: Sequence[str], scratch_folder: str, main: Source
    ) -> None:
        self._main = main
        self._sources = {main.path: main}
        self._prelude = os.path.join(scratch_folder, "prelude.h")
        write_bytes(self._prelude, encode(at_line("<command line>", 1) + prelude))
        self._flags = [f"-I{os.path.abspath(folder)}" for folder in include_dirs]
        self.notes: list[Note] = []
        self.missing: list[str] = []
        self.macros: dict[str, Macro] = {}
        self.code: dict[str, list[str]] = {}
        """By file, its lines without directives, comments and macros."""
        self._find_faults()
        self._read_definitions()

    def place(self, token: Token) -> Place:
        path = self._main.path if token.path == os.path.abspath(self._main.path) else token.path
        if os.path.isabs(path):
            path = os.path.normpath(path)
            if not os.path.isabs(self._main.path) and path.startswith(os.getcwd() + os.sep):
                path = os.path.relpath(path)
        if path not in self._sources:
            self._sources[path] = Source.read(path) if os.path.isfile(path) else Source(path, "")
        return self._sources[path].place_at(token.line, token.column)

    def expand(self, texts: Sequence[str]) -> list[list[Token]]:
        """The tokens that each text becomes."""
        probe = "".join([f"\n{_SEPARATOR}\n{text}" for text in texts])
        flags = ["-fsyntax-only", "-Xclang", "-dump-tokens", "-imacros", self._prelude, "-"]
        expansions: list[list[Token]] = []
        for match in _TOKEN.finditer(self._clang(flags, probe + "\n")[1]):
            is_spelled = match[3] == "<stdin>" and match[6] not in (None, "<scratch space>")
            first = 6 if is_spelled else 3
            if match[2] == _SEPARATOR:
                expansions.append([])
            elif expansions and match[1] != "eof":
                token = Token(match[2], match[first], int(match[first + 1]), int(match[first + 2]))
                expansions[-1].append(token)
        if len(expansions) != len(texts):
            message = "a macro's arguments are never closed; is a ')' missing?"
            raise InputError(message, Place(self._main.path))
        return expansions

    def _find_faults(self) -> None:
        """Refuse a broken header, but not one that only misses its surroundings."""
        rule, diagnostics = self._clang(["-M", "-MG", "-MT", "header", self._prelude])
        for match in _ERROR.finditer(diagnostics):
            place = self.place(Token("", match[1], int(match[2]), int(match[3])))
            if not re.match(r"\s*#\s*error", place.excerpt) and "not defined" not in match[4]:
                raise InputError(match[4], place)
            self.notes.append(Note(f"passed over this error: {match[4]}", place))
        names = re.findall(r"(?:\\ |[^\s\\])+", rule.removeprefix("header:"))
        missing = [name.replace("\\ ", " ") for name in names if not os.path.isabs(name)]
        self.missing = [name for name in missing if not name.startswith("<")]
        if self.missing:
            self.notes.append(
                Note(f"read without {', '.join(self.missing)}; -I says where to look")
            )

    def _read_definitions(self) -> None:
        path, number = "", 0
        for line in self._clang(["-E", "-dD", self._prelude])[0].split("\n"):
            marker = _LINE_MARKER.fullmatch(line)
            if marker:
                path, number = unescape(marker[2]), int(marker[1])
                continue
            definition = _DEFINITION.match(line)
            if definition and definition[1] == "define":
                token = Token(definition[2], path, number, 1)
                self.macros[definition[2]] = Macro(token, bool(definition[3]))
            elif definition:
                self.macros.pop(definition[2], None)
            elif line and not line.startswith("#"):
                lines = self.code.setdefault(path, [])
                lines += [*[""] * min(number - 1 - len(lines), 1 << 20), line]
            number += 1

    def _clang(self, flags: list[str], text: str = "") -> tuple[str, str]:
        """What it writes to both streams. After a missing include it goes on, in silence."""
        command = [zig_path(), "clang", "-x", "c++", "-w", "-undef", "-nostdinc", *self._flags]
        command += ["-fno-crash-diagnostics", "-fno-caret-diagnostics", *flags]
        try:
            done = subprocess.run(
                command, input=encode(text), capture_output=True, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired:
            message = f"the macros take more than {TIME_LIMIT} seconds to expand"
            raise InputError(message, Place(self._main.path)) from None
        except OSError as error:
            raise InputError(f"cannot run clang: {error.strerror}") from None
        return decode(done.stdout), decode(done.stderr)
