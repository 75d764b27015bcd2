"""Registers, the indices that name their parts, and the units in which they overlap."""

from __future__ import annotations

from typing import Final, final

from targetsmith.tablegen.record import Record

UNKNOWN: Final = -1
"""For the offset or size of an index that is not one run of bits."""


def set_bits(mask: int) -> list[int]:
    """The positions of the ones in a number, lowest first."""
    digits = format(mask, "b")
    last = len(digits) - 1
    positions: list[int] = []
    at = digits.rfind("1")
    while at >= 0:
        positions.append(last - at)
        at = digits.rfind("1", 0, at)
    return positions


def mask_of(numbers: list[int]) -> int:
    """The number that has ones at these positions."""
    data = bytearray(max(numbers, default=0) // 8 + 1)
    for number in numbers:
        data[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(data, "little")


def qualified(namespace: str, name: str) -> str:
    return f"{namespace}::{name}" if namespace else name


@final
class SubRegisterIndex:
    """A name for a part of a register. Numbers start at 1; an inferred index has no record."""

    def __init__(self, number: int, name: str, namespace: str, modes: int) -> None:
        self.number = number
        self.name = name
        self.namespace = namespace
        self.record: Record | None = None
        self.offsets = [UNKNOWN] * modes
        """In bits, by hardware mode."""
        self.sizes = [UNKNOWN] * modes
        self.composites: dict[SubRegisterIndex, SubRegisterIndex] = {}
        """For an index within this part, the index of the same bits within the whole."""
        self.pieces: list[SubRegisterIndex] = []
        """The indices that it is the concatenation of, if any."""
        self.is_artificial = True
        """Whether all that it names is artificial."""

    def __repr__(self) -> str:
        return self.name

    def compose(self, inner: SubRegisterIndex, result: SubRegisterIndex) -> SubRegisterIndex:
        """Note that `inner` within this part is `result`. Gives the one noted first."""
        for mode, offset in enumerate(self.offsets):
            if offset != UNKNOWN and inner.offsets[mode] != UNKNOWN:
                if result.offsets[mode] == UNKNOWN:
                    result.offsets[mode] = offset + inner.offsets[mode]
                    result.sizes[mode] = inner.sizes[mode]
        return self.composites.setdefault(inner, result)


def index_number(index: SubRegisterIndex) -> int:
    return index.number


@final
class Register:
    """Numbers are those of LLVM's enumeration, from 1. A tuple has a record made for it."""

    def __init__(self, number: int, record: Record) -> None:
        self.number = number
        self.record = record
        self.name = record.name
        self.namespace = record.optional_str("Namespace") or ""
        self.encoding = _encoding(record)
        self.is_covered = bool(record.optional_bool("CoveredBySubRegs"))
        """Whether its sub-registers make up the whole of it."""
        self.is_constant = bool(record.optional_bool("isConstant"))
        self.is_artificial = bool(record.optional_bool("isArtificial"))
        self.dwarf_numbers = record.get_ints("DwarfNumbers")
        """By flavour; negative where it has none."""
        self.direct_parts: list[tuple[SubRegisterIndex, Register]] = []
        self.parts: dict[SubRegisterIndex, Register] = {}
        """All sub-registers, direct or not, in the order of their indices."""
        self.index_of: dict[Register, SubRegisterIndex] = {}
        self.super_registers: list[Register] = []
        """Each comes after its own sub-registers."""
        self.units: list[int] = []
        """Two registers overlap exactly when they share a unit."""

    def __repr__(self) -> str:
        return self.name

    @property
    def sub_registers(self) -> list[Register]:
        """Each direct one followed by its own, then those that span several."""
        found: dict[Register, None] = {}
        self._collect(found)
        return list(found)

    def _collect(self, found: dict[Register, None]) -> None:
        for _, part in self.direct_parts:
            if part not in found:
                found[part] = None
                part._collect(found)
        for part in self.parts.values():
            found[part] = None


def _encoding(record: Record) -> int:
    bits = record.get_bits("HWEncoding") if record.has("HWEncoding") else []
    return sum([1 << position for position, bit in enumerate(bits) if bit == 1])


@final
class Unit:
    """The least overlap: a register with no parts, or what two aliases have in common."""

    def __init__(self, roots: list[Register]) -> None:
        self.roots = roots
        self.is_artificial = any(root.is_artificial for root in roots)
