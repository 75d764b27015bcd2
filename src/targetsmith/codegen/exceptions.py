"""What a function's landing pads catch, numbered as the Itanium C++ ABI's tables number it."""

from typing import Final, final

CLEANUP: Final = 0
"""The selector of a pad that only runs destructors."""


@final
class Handlers:
    def __init__(self, personality: str) -> None:
        self.personality = personality
        self.types: dict[str, int] = {}
        """By the symbol of a type, its selector. The empty name catches everything."""
        self.filters: list[tuple[int, ...]] = []
        """The types that may pass each exception specification."""
        self.selectors: dict[int, tuple[int, ...]] = {}
        """By the block of the IR that ends in an `invoke`, what its pad takes, in order."""

    def type_selector(self, symbol: str) -> int:
        return self.types.setdefault(symbol, len(self.types) + 1)

    def filter_selector(self, symbols: list[str]) -> int:
        """Negative, and counts the bytes of the lists before this one."""
        wanted = tuple([self.type_selector(symbol) for symbol in symbols])
        if wanted not in self.filters:
            self.filters.append(wanted)
        earlier = self.filters[: self.filters.index(wanted)]
        return -1 - sum(
            [(each.bit_length() + 6) // 7 or 1 for row in earlier for each in (*row, 0)]
        )
