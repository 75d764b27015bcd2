"""Search with POSIX extended regular expressions, for `!match` and `!instances`.

Python's `re` has another syntax, and can take exponential time. Here a part of a pattern maps the
set of positions where it may start to the set where it may end; a set is the bits of an integer.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final, final

from targetsmith.support.errors import InputError

_MAX_DEPTH: Final = 100
_MAX_BOUND: Final = 255
_MAX_STEPS: Final = 1_000_000
_MAX_TEXT: Final = 100_000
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
class _Part:
    """An anchor, one of some characters, or a group of alternatives; so many times."""

    def __init__(self, anchor: str = "", ranges: str = "", is_negated: bool = False) -> None:
        self.anchor = anchor
        self.ranges = ranges
        self.is_negated = is_negated
        self.alternatives: list[list[_Part]] = []
        self.least = 1
        self.most = 1

    def positions(self, text: str) -> int:
        """Where the text has one of its characters."""
        mask = 0
        for pair in range(0, len(self.ranges), 2):
            first, last = ord(self.ranges[pair]), ord(self.ranges[pair + 1])
            for at in range(len(text)):
                if first <= ord(text[at]) <= last:
                    mask |= 1 << at
        return mask ^ (1 << len(text)) - 1 if self.is_negated else mask


@final
class _Reader:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.at = 0

    def fault(self, why: str) -> InputError:
        return InputError(f"'{self.pattern}' is not a regular expression: {why}")

    def group(self, depth: int) -> _Part:
        if depth > _MAX_DEPTH:
            raise self.fault(f"groups nest more than {_MAX_DEPTH} deep")
        group = _Part()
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

    def _atom(self, depth: int) -> _Part:
        character = self.pattern[self.at]
        if character == "[":
            return self._bracket()
        self.at += 1
        if character == "(":
            return self.group(depth + 1)
        if character in "^$":
            return _Part(anchor=character)
        if character in _SIGNS:
            raise self.fault(f"'{character}' has nothing to repeat")
        if character == ".":
            return _Part(is_negated=True)
        if character == "\\":
            character = self.pattern[self.at : self.at + 1]
            self.at += 1
            if not character or character in "123456789":
                raise self.fault("a backslash must quote a character; there are no back-references")
        return _Part(ranges=character * 2)

    def _bracket(self) -> _Part:
        found = _BRACKET.match(self.pattern, self.at)
        if found is None or not found[2]:
            raise self.fault("a '[' is not closed")
        self.at = found.end()
        ranges = ""
        for name, first, last in _MEMBER.findall(found[2]):
            if (name and name not in _CLASSES) or (last and last < first):
                raise self.fault(f"'{found[0]}' is no set of characters")
            ranges += _CLASSES[name] if name else first + (last or first)
        return _Part(ranges=ranges, is_negated=bool(found[1]))

    def _repeated(self, part: _Part) -> _Part:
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


@final
class _Search:
    def __init__(self, text: str) -> None:
        self._text = text
        self._steps = 0
        self._positions: dict[_Part, int] = {}

    def ends(self, part: _Part, starts: int) -> int:
        for _ in range(part.least):
            starts = self._once(part, starts)
        reached = starts
        count = part.least
        while starts and count != part.most:
            starts = self._once(part, starts) & ~reached
            reached |= starts
            count += 1
        return reached

    def _once(self, part: _Part, starts: int) -> int:
        self._steps += 1 + (len(self._text) >> 10)
        if self._steps > _MAX_STEPS:
            raise InputError(f"a regular expression takes more than {_MAX_STEPS:,} steps")
        if part.anchor:
            return starts & 1 << (0 if part.anchor == "^" else len(self._text))
        if not part.alternatives:
            if part not in self._positions:
                self._positions[part] = part.positions(self._text)
            return (starts & self._positions[part]) << 1
        ends = 0
        for sequence in part.alternatives:
            reached = starts
            for each in sequence:
                reached = self.ends(each, reached)
                if not reached:
                    break
            ends |= reached
        return ends


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> _Part:
    return _Reader(pattern).group(0)


def matches(pattern: str, text: str) -> bool:
    if len(text) > _MAX_TEXT:
        raise InputError(f"a regular expression cannot search more than {_MAX_TEXT:,} characters")
    return _Search(text).ends(_compiled(pattern), (2 << len(text)) - 1) != 0
