"""The small formats that LLVM's generated files have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import final

from targetsmith.support.source import encode


def banner(title: str) -> str:
    lines = ["", title, "", "Automatically generated file, do not edit!", ""]
    return (
        f"/*===- TableGen'erated file {'-' * 37}*- C++ -*-===*\\\n"
        + "".join([f"|* {line:<75}*|\n" for line in lines])
        + f"\\*==={'-' * 70}===*/\n\n"
    )


def boolean(holds: bool) -> str:
    return "true" if holds else "false"


def each(items: Iterable[object], after: str = ", ", before: str = "") -> str:
    """The items, every one between the same two texts."""
    return "".join([f"{before}{item}{after}" for item in items])


def lane_mask(mask: int) -> str:
    return f"LaneBitmask(0x{mask:016X})"


def words(mask: int, bits: int, width: int) -> str:
    """A set of so many bits, as words of a width."""
    size = width // 8
    data = mask.to_bytes((bits + width - 1) // width * size, "little")
    return each([data[at : at + size][::-1].hex() for at in range(0, len(data), size)], ", ", "0x")


def unsigned_type(largest: int) -> str:
    return f"uint{8 if largest <= 0xFF else 16 if largest <= 0xFFFF else 32}_t"


@final
class SharedTails:
    """Sequences laid out in one array, where one that ends another is stored only once.

    Sorted from their ends, such a sequence comes just before one that contains it.
    """

    def __init__(self, sequences: Iterable[list[int]], terminator: str = "") -> None:
        self._terminator = terminator
        self._offsets: dict[tuple[int, ...], int] = {}
        self.rows: list[tuple[int, list[int]]] = []
        self.size = 0
        ordered = sorted({tuple(sequence[::-1]) for sequence in sequences})
        waiting: list[tuple[int, ...]] = []
        for position, backward in enumerate(ordered):
            waiting.append(backward)
            is_last = position + 1 == len(ordered)
            if is_last or ordered[position + 1][: len(backward)] != backward:
                for tail in waiting:
                    self._offsets[tail] = self.size + len(backward) - len(tail)
                waiting = []
                self.rows.append((self.size, list(backward[::-1])))
                self.size += len(backward) + (1 if terminator else 0)

    def offset(self, sequence: list[int]) -> int:
        return self._offsets[tuple(sequence[::-1])]

    def text(self, spell: Callable[[int], str] = str) -> str:
        end = self._terminator + "," if self._terminator else ""
        rows = [
            f"  /* {at} */ {each([spell(item) for item in row])}{end}\n" for at, row in self.rows
        ]
        return "".join(rows) + ("" if self.size else "  /* dummy */ 0\n")


@final
class Strings:
    def __init__(self, names: list[str]) -> None:
        self._table = SharedTails([list(encode(name)) for name in names], "\\000")

    def offset(self, name: str) -> int:
        return self._table.offset(list(encode(name)))

    def definition(self, array: str) -> str:
        rows = [f'  /* {at} */ "{_escaped(row)}\\000"\n' for at, row in self._table.rows]
        return (
            "\n#ifdef __GNUC__\n#pragma GCC diagnostic push\n"
            '#pragma GCC diagnostic ignored "-Woverlength-strings"\n#endif\n'
            f"extern const char {array}[] = {{\n{''.join(rows)}}};\n"
            "#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n\n"
        )


def _escaped(data: list[int]) -> str:
    plain = [32 <= byte < 127 and byte not in b'"\\' for byte in data]
    return "".join([chr(byte) if plain[at] else f"\\{byte:03o}" for at, byte in enumerate(data)])
