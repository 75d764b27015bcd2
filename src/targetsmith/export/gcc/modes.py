"""GCC's machine modes, and which of them a bank holds."""

from typing import Final, NamedTuple

from targetsmith.export.gcc.layout import Bank, Layout, bytes_of, vector_sizes
from targetsmith.export.gcc.text import comment, paragraphs
from targetsmith.target.types import bit_width, is_vector


class Mode(NamedTuple):
    name: str
    size: int
    """In bytes."""
    is_float: bool = False
    element: str = ""
    """Of a vector."""


SCALARS: Final = (
    Mode("QI", 1), Mode("HI", 2), Mode("SI", 4), Mode("DI", 8),
    Mode("SF", 4, True), Mode("DF", 8, True),
)  # fmt: skip
"""Those that every port has."""

_OTHER_FLOATS: Final = {2: "HF, 2, ieee_half_format", 16: "TF, 16, ieee_quad_format"}


def vector_modes(size: int) -> list[Mode]:
    """A register holds any vector of its size."""
    elements = [each for each in SCALARS if each.size < size]
    return [Mode(f"V{size // e.size}{e.name}", size, e.is_float, e.name) for e in elements]


def all_vector_modes(layout: Layout) -> list[Mode]:
    sizes = {size for bank in layout.banks for size in vector_sizes(bank)}
    return [mode for size in sorted(sizes) for mode in vector_modes(size)]


def integer_size(bank: Bank) -> int:
    """Of the widest integer that it holds; 0 if none."""
    return max([bytes_of(held) for held in bank.types if held > 0], default=0)


def float_sizes(bank: Bank) -> list[int]:
    return sorted([bit_width(held) // 8 for held in bank.types if held < 0 and not is_vector(held)])


def holds(bank: Bank, mode: Mode) -> bool:
    """A register for vectors also holds a scalar, as its first element."""
    if mode.element:
        return mode.size in vector_sizes(bank)
    if bank.is_general or (vector_sizes(bank) and mode.size <= bank.size):
        return True
    return mode.size in float_sizes(bank) if mode.is_float else mode.size <= integer_size(bank)


def modes_text(layout: Layout, heading: str) -> str:
    added = [bank for bank in layout.banks if not bank.is_in_port]
    sizes = sorted({size for bank in added for size in float_sizes(bank)} & _OTHER_FLOATS.keys())
    lines = [f"FLOAT_MODE ({_OTHER_FLOATS[size]});" for size in sizes]
    for mode in all_vector_modes(layout):
        count = mode.name.removesuffix(mode.element)[1:]
        lines.append(
            f"VECTOR_MODE ({'FLOAT' if mode.is_float else 'INT'}, {mode.element}, {count});"
        )
    return paragraphs(
        [comment(heading), "\n".join(lines) or comment("GCC has all that are needed.")]
    )
