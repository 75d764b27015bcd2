"""Search with POSIX extended regular expressions, for `!match` and `!instances`.

Python's `re` has another syntax, and can take exponential time. Here a part of a pattern maps the
set of positions where it may start to the set where it may end; a set is the bits of an integer.
"""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.regex_syntax import Part, parse_regex

_MAX_STEPS: Final = 1_000_000
_MAX_TEXT: Final = 100_000


@final
class _Search:
    def __init__(self, text: str) -> None:
        self._text = text
        self._steps = 0
        self._positions: dict[Part, int] = {}

    def ends(self, part: Part, starts: int) -> int:
        for _ in range(part.least):
            starts = self._once(part, starts)
        reached = starts
        count = part.least
        while starts and count != part.most:
            starts = self._once(part, starts) & ~reached
            reached |= starts
            count += 1
        return reached

    def _once(self, part: Part, starts: int) -> int:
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


def matches(pattern: str, text: str) -> bool:
    if len(text) > _MAX_TEXT:
        raise InputError(f"a regular expression cannot search more than {_MAX_TEXT:,} characters")
    return _Search(text).ends(parse_regex(pattern), (2 << len(text)) - 1) != 0
