"""The syntax of POSIX extended regular expressions."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final, final

from targetsmith.support.errors import InputError

_MAX_DEPTH: Final = 100
_MAX_BOUND: Final = 255
_UNBOUNDED: Final = -1
_REPEAT: Final = re.compile(r"[*+?]|\{(\d{1,9})(,(\d{0,9}))?\}")
_BRACKET: Final = re.compile(r"\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*)\]")
_MEMBER: Final = re.compile(r"\[:(\w+):\]|(.)(?:-(.))?", re.DOTALL)
_SIGNS: Final = {"*": (0, _UNBOUNDED), "+": (1, _UNBOUNDED), "?": (0, 1)}
_CLASSES: Final = {  # pairs of first and last
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "blank": "  \t\t",
    "cntrl": "\x00\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "  \t\r",
    "upper": "AZ",
    "xdigit": "09AFaf",
}


@final
class Part:
    """An anchor, one of some characters, or a group of alternatives; so many times."""

    def __init__(self, anchor: str = "", ranges: str = "", is_negated: bool = False) -> None:
        self.anchor = anchor
        self.ranges = ranges
        self.is_negated = is_negated
        self.alternatives: list[list[Part]] = []
        self.least = 1
        self.most = 1

    def admits(self, character: str) -> bool:
        code = ord(character)
        for pair in range(0, len(self.ranges), 2):
            if ord(self.ranges[pair]) <= code <= ord(self.ranges[pair + 1]):
                return not self.is_negated
        return self.is_negated

    def positions(self, text: str) -> int:
        """Where the text has one of its characters."""
        mask = 0
        for at in range(len(text)):
            if self.admits(text[at]):
                mask |= 1 << at
        return mask


@final
class _Reader:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.at = 0

    def fault(self, why: str) -> InputError:
        return InputError(f"'{self.pattern}' is not a regular expression: {why}")

    def group(self, depth: int) -> Part:
        if depth > _MAX_DEPTH:
            raise self.fault(f"groups nest more than {_MAX_DEPTH} deep")
        group = Part()
        group.alternatives.append([])
        while self.at < len(self.pattern) and self.pattern[self.at] != ")":
            if self.pattern[self.at] == "|":
                group.alternatives.append([])
                self.at += 1
            else:
                group.alternatives[-1].append(self._repeated(self._atom(depth)))
        if (self.at < len(self.pattern)) != (depth > 0):
            raise self.fault("its parentheses do not pair")
        self.at += 1
        return group

    def _atom(self, depth: int) -> Part:
        character = self.pattern[self.at]
        if character == "[":
            return self._bracket()
        self.at += 1
        if character == "(":
            return self.group(depth + 1)
        if character in "^$":
            return Part(anchor=character)
        if character in _SIGNS:
            raise self.fault(f"'{character}' has nothing to repeat")
        if character == ".":
            return Part(is_negated=True)
        if character == "\\":
            character = self.pattern[self.at : self.at + 1]
            self.at += 1
            if not character or character in "123456789":
                raise self.fault("a backslash must quote a character; there are no back-references")
        return Part(ranges=character * 2)

    def _bracket(self) -> Part:
        found = _BRACKET.match(self.pattern, self.at)
        if found is None or not found[2]:
            raise self.fault("a '[' is not closed")
        self.at = found.end()
        ranges = ""
        for name, first, last in _MEMBER.findall(found[2]):
            if (name and name not in _CLASSES) or (last and last < first):
                raise self.fault(f"'{found[0]}' is no set of characters")
            ranges += _CLASSES[name] if name else first + (last or first)
        return Part(ranges=ranges, is_negated=bool(found[1]))

    def _repeated(self, part: Part) -> Part:
        found = _REPEAT.match(self.pattern, self.at)
        if found is None:
            return part
        self.at = found.end()
        if found[0] in _SIGNS:
            part.least, part.most = _SIGNS[found[0]]
            return part
        part.least = int(found[1])
        part.most = int(found[3] or _UNBOUNDED) if found[2] else part.least
        if max(part.least, part.most) > _MAX_BOUND or 0 <= part.most < part.least:
            raise self.fault(f"'{found[0]}' is no number of repetitions")
        return part


@lru_cache(maxsize=64)
def parse_regex(pattern: str) -> Part:
    """The whole as a group. Errors have no place."""
    return _Reader(pattern).group(0)
