"""Find items in a long list that others may change, so that a huge `switch` stays linear."""

from collections.abc import Sequence
from typing import Final, final

FEW: Final = 16
"""So many items are simply searched."""


@final
class Positions:
    """A noted position counts only after it has been checked against the list."""

    def __init__(self) -> None:
        self.noted: dict[object, int] = {}

    def find(self, items: Sequence[object], item: object) -> int:
        if self._is_stale(items, item):
            position = len(items) - 1
            while position >= 0 and self.noted.get(items[position]) != position:
                self.noted[items[position]] = position  # it was appended
                position -= 1
            if self._is_stale(items, item):
                self.noted = {each: position for position, each in enumerate(items)}
        return self.noted[item]

    def _is_stale(self, items: Sequence[object], item: object) -> bool:
        position = self.noted.get(item, len(items))
        return position >= len(items) or items[position] is not item
