"""Find the names that begin with a match of a regular expression, for `instregex`.

The sorted names form a trie, whose nodes are made when they are first visited. A part of the
expression maps the nodes where it may start to those where it may end, so all names are searched at
once, a prefix that fails is tried only once, and nothing backtracks.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.regex_syntax import Part, parse_regex

_MAX_STEPS: Final = 20_000_000


@final
class _Prefix:
    """The names from `start` to `end`, which share so many characters."""

    def __init__(self, start: int, end: int, length: int) -> None:
        self.start = start
        self.end = end
        self.length = length
        self.children: dict[str, _Prefix] | None = None
        """By the next character. A name that ends here is under the empty string."""


@final
class NameSearch:
    def __init__(self, names: list[str]) -> None:
        self._names = sorted(names)
        self._root = _Prefix(0, len(names), 0)
        self._found: dict[str, list[str]] = {}
        self._steps = 0

    def matching(self, pattern: str) -> list[str]:
        """In no particular order. Errors have no place."""
        if pattern not in self._found:
            self._steps = 0
            ends: set[_Prefix] = set()
            for number, sequence in enumerate(parse_regex(pattern).alternatives):
                starts = {self._root}
                if number and pattern.startswith("^"):  # then LLVM anchors nothing itself
                    starts = self._ends(parse_regex(".*"), starts)
                ends |= self._follow(sequence, starts)
            found = {name for end in ends for name in self._names[end.start : end.end]}
            self._found[pattern] = list(found)
        return self._found[pattern]

    def _follow(self, sequence: list[Part], reached: set[_Prefix]) -> set[_Prefix]:
        for part in sequence:
            if reached:
                reached = self._ends(part, reached)
        return reached

    def _ends(self, part: Part, starts: set[_Prefix]) -> set[_Prefix]:
        for _ in range(part.least):
            starts = self._once(part, starts)
        reached = starts
        count = part.least
        while starts and count != part.most:
            starts = self._once(part, starts) - reached
            reached = reached | starts
            count += 1
        return reached

    def _once(self, part: Part, starts: set[_Prefix]) -> set[_Prefix]:
        self._steps += 1 + len(starts)
        if self._steps > _MAX_STEPS:
            raise InputError(f"a regular expression takes more than {_MAX_STEPS:,} steps")
        if part.anchor == "^":
            return {start for start in starts if start.length == 0}
        ends: set[_Prefix] = set()
        for sequence in part.alternatives:
            ends |= self._follow(sequence, starts)
        if not part.alternatives:
            for start in starts:
                for character, child in self._children(start).items():
                    if part.admits(character) if character else part.anchor:
                        ends.add(child)
        return ends

    def _children(self, prefix: _Prefix) -> dict[str, _Prefix]:
        if prefix.children is None:
            prefix.children = {}
            start, length = prefix.start, prefix.length
            while start < prefix.end:
                name = self._names[start]
                character = name[length : length + 1]
                end = start + 1
                if character:
                    beyond = name[:length] + chr(ord(character) + 1)
                    end = bisect_left(self._names, beyond, start, prefix.end)
                prefix.children[character] = _Prefix(start, end, length + len(character))
                start = end
        return prefix.children
