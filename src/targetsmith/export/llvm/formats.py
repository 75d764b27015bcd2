"""The small formats that LLVM's generated files have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final, final

from targetsmith.support.source import encode

_ROW: Final = "\n    "
_ESCAPES: Final = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", '"': '\\"'}
_SPELLINGS: Final = [
    _ESCAPES.get(chr(byte), chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
    for byte in range(256)
]


def banner(title: str, source: str = "") -> str:
    origin = [f"From: {source}"] if source else []
    lines = ["", title, "", "Automatically generated file, do not edit!", *origin, ""]
    return (
        f"/*===- TableGen'erated file {'-' * 37}*- C++ -*-===*\\\n"
        + "".join([f"|* {line}{' ' * (74 - len(encode(line)))} *|\n" for line in lines])
        + f"\\*==={'-' * 70}===*/\n\n"
    )


def boolean(holds: bool) -> str:
    return "true" if holds else "false"


def each(items: Iterable[object], after: str = ", ", before: str = "") -> str:
    """The items, every one between the same two texts."""
    return "".join([f"{before}{item}{after}" for item in items])


def in_rows(items: Iterable[object], count: int) -> str:
    """The elements of an array, so many to a line."""
    return "".join([f"{'' if at % count else _ROW}{item}, " for at, item in enumerate(items)])


def section(macro: str, body: str, gap: str = " ") -> str:
    """What a user gets by defining a macro before the include."""
    return f"#ifdef {macro}\n#undef {macro}\n{body}#endif //{gap}{macro}\n\n"


def in_namespace(name: str, body: str) -> str:
    return f"namespace {name} {{\n{body}}} // end namespace {name}\n"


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
    """C strings in one array. Their order is that of a signed `char`."""

    def __init__(self, texts: list[str]) -> None:
        self._table = SharedTails([_signed(text) for text in set(texts)], "0")
        self.size = self._table.size

    def offset(self, text: str) -> int:
        return self._table.offset(_signed(text))

    def first_end(self) -> int:
        """Where an empty string can be found."""
        return len(self._table.rows[0][1]) if self._table.rows else 0

    def definition(self, declaration: str, as_literal: bool) -> str:
        if not as_literal:
            return f"{declaration}[] = {{\n{self._table.text(_character)}  0\n}};\n\n"
        rows = [f'  /* {at} */ "{_escaped(row)}\\000"\n' for at, row in self._table.rows]
        return (
            "\n#ifdef __GNUC__\n#pragma GCC diagnostic push\n"
            '#pragma GCC diagnostic ignored "-Woverlength-strings"\n#endif\n'
            f"{declaration}[] = {{\n{''.join(rows)}}};\n"
            "#ifdef __GNUC__\n#pragma GCC diagnostic pop\n#endif\n\n"
        )


def _signed(text: str) -> list[int]:
    return [byte if byte < 128 else byte - 256 for byte in encode(text)]


def _character(byte: int) -> str:
    if not 32 < byte < 127:
        return str(byte & 0xFF)
    return f"'\\{chr(byte)}'" if chr(byte) in "\\'" else f"'{chr(byte)}'"


def _escaped(data: list[int]) -> str:
    return "".join([_SPELLINGS[byte] for byte in data])
