"""Preprocessed C as tokens, enough to find its `asm` statements and say where they were written."""

import os
import re
from typing import Final

from targetsmith.driver.c_places import place_like
from targetsmith.support.errors import Place
from targetsmith.support.source import encode

ASM: Final = ("asm", "__asm", "__asm__")
_TOKEN: Final = re.compile(
    r"""(?m:^\#.*)|R"(?P<edge>\w*)\((?s:.*?)\)(?P=edge)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'
    |/\*(?s:.*?)\*/|//.*|[\w$]+|\S""",
    re.VERBOSE,
)
_LINE_MARKER: Final = re.compile(r'^# (\d+) "(.*)"', re.MULTILINE)

Item = list[int]
"""The numbers of the tokens between two commas or colons."""


class Preprocessed:
    """`path` is the file of whatever comes before the first line marker."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._text = text
        self._tokens = [t for t in _TOKEN.finditer(text) if not t[0].startswith(("#", "/*", "//"))]
        self.words = [each[0] for each in self._tokens]

    def sections(self, keyword: int) -> list[list[Item]]:
        """What the parentheses after `asm` hold, cut at colons and then at commas."""
        words, start = self.words, keyword + 1
        while start < len(words) and words[start].isidentifier():
            start += 1
        sections: list[list[Item]] = [[[]]]
        depth = 0
        for index in range(start, len(words)):
            word = words[index]
            depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
            if depth <= 0:
                return sections if index > start and sections[0][0] else []
            if depth == 1 and word == ":":
                sections.append([[]])
            elif depth == 1 and word == ",":
                sections[-1].append([])
            elif index > start:
                sections[-1][-1].append(index)
        return []

    def string(self, item: Item) -> tuple[Item, str]:
        """The first run of string literals in an item, and its text."""
        run: Item = []
        for index in item:
            if self.words[index][0] == '"':
                run.append(index)
            elif run:
                break
        return run, "".join([self.words[index][1:-1] for index in run])

    def edited(self, changes: dict[int, str]) -> str:
        """With other texts in the places of some tokens."""
        pieces, position = [], 0
        for index in sorted(changes):
            pieces += [self._text[position : self._tokens[index].start()], changes[index]]
            position = self._tokens[index].end()
        return "".join(pieces) + self._text[position:]

    def place(self, index: int) -> Place:
        text, offset = self._text, self._tokens[index].start()
        path, line = self._path, 1 + text.count("\n", 0, offset)
        for marker in list(_LINE_MARKER.finditer(text, 0, offset))[-1:]:
            path = os.fsdecode(encode(marker[2]).decode("unicode_escape").encode("latin-1"))
            line = int(marker[1]) + text.count("\n", marker.end(), offset) - 1
        start = text.rfind("\n", 0, offset) + 1
        return place_like(path, line, text[start:].partition("\n")[0], offset - start + 1)

    def file_scope_place(self, line: str) -> Place | None:
        """That of the `asm` at file scope which has this line of assembly, or else of the first."""
        found: list[tuple[bool, int, int]] = []
        depth, wanted = 0, re.sub(r"\W", "", line)
        for index, word in enumerate(self.words):
            depth += (word == "{") - (word == "}")
            starts = index == 0 or self.words[index - 1] in (";", "{", "}", "__extension__")
            sections = self.sections(index) if word in ASM and starts else []
            if len(sections) == 1:
                has_line = wanted in re.sub(r"\\[nt]|\W", "", self.string(sections[0][0])[1])
                found.append((not has_line, depth, index))
        return self.place(min(found)[2]) if found else None
