"""Sizes, alignments and field offsets, as a `target datalayout` string gives them."""

from typing import Final, final

from targetsmith.ir.types import ARRAY, FLOAT, INTEGER, OTHER, POINTER, STRUCT, VECTOR, Type

_DEFAULTS: Final = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-a:0:64"


def align_up(offset: int, alignment: int) -> int:
    return (offset + alignment - 1) // alignment * alignment


@final
class _Shape:
    def __init__(self, size: int, alignment: int, offsets: list[int]) -> None:
        self.size = size
        self.alignment = alignment
        self.offsets = offsets


@final
class DataLayout:
    """Answers in bytes, unless a name says bits. A scalable vector counts as if `vscale` were 1.

    Raises ValueError, with the faulty part as its message, for a malformed string.
    """

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.big_endian = False
        self.stack_alignment = 0
        """0 where the string does not say."""
        self.program_address_space = 0
        self._pointer_bits: dict[int, int] = {}
        self._index_bits: dict[int, int] = {}
        self._alignments: dict[str, dict[int, int]] = {letter: {} for letter in "pifva"}
        """By a specification's letter, then by width or address space."""
        self._shapes: dict[Type, _Shape] = {}
        for part in (f"{_DEFAULTS}-{text}" if text else _DEFAULTS).split("-"):
            try:
                self._read(part)
            except (ValueError, IndexError):
                raise ValueError(part) from None

    def _read(self, part: str) -> None:
        letter = part[0]
        if part in ("e", "E"):
            self.big_endian = part == "E"
        elif letter == "S":
            self.stack_alignment = _alignment_in_bytes(int(part[1:]))
        elif letter == "P":
            self.program_address_space = int(part[1:])
        elif letter in self._alignments:
            head, *rest = part[1:].split(":")
            key = int(head.lstrip("ue") or "0")
            numbers = [int(number) for number in rest]
            if letter == "p":
                bits = numbers.pop(0)
                index_bits = numbers[2] if len(numbers) > 2 else bits
                if not 0 < index_bits <= bits < 1 << 16:
                    raise ValueError
                self._pointer_bits[key] = bits
                self._index_bits[key] = index_bits
            self._alignments[letter][key] = max(1, _alignment_in_bytes(numbers[0]))
        elif letter not in "mnAFG":
            raise ValueError

    def pointer_bits(self, address_space: int = 0) -> int:
        return self._pointer_bits.get(address_space) or self._pointer_bits[0]

    def index_bits(self, address_space: int = 0) -> int:
        """The width in which `getelementptr` computes."""
        return self._index_bits.get(address_space) or self._index_bits[0]

    def bits(self, type: Type) -> int:
        """The bits that hold a value: 1 for `i1`, 12 for `<3 x i4>`."""
        if type.kind == POINTER:
            return self.pointer_bits(type.address_space)
        if type.kind == VECTOR:
            return type.count * self.bits(type.element)
        return type.bits or self.size(type) * 8

    def store_size(self, type: Type) -> int:
        """The bytes that a store may overwrite: 3 for `i24`."""
        return (self.bits(type) + 7) // 8

    def size(self, type: Type) -> int:
        """The distance between the elements of an array, as C's `sizeof`: 4 for `i24`."""
        return self._shape(type).size

    def alignment(self, type: Type) -> int:
        """The alignment that the ABI requires."""
        return self._shape(type).alignment

    def field_offsets(self, struct: Type) -> list[int]:
        return self._shape(struct).offsets

    def _shape(self, type: Type) -> _Shape:
        shape = self._shapes.get(type)
        if shape is None:
            shape = self._shapes[type] = self._measure(type)
        return shape

    def _measure(self, type: Type) -> _Shape:
        if not type.sized or type.kind == OTHER:  # only its target knows a `target(...)`
            return _Shape(0, 1, [])
        if type.kind == ARRAY:
            element = self._shape(type.element)
            return _Shape(element.size * type.count, element.alignment, [])
        if type.kind == STRUCT:
            return self._measure_struct(type)
        alignment = self._scalar_alignment(type)
        return _Shape(align_up(self.store_size(type), alignment), alignment, [])

    def _measure_struct(self, type: Type) -> _Shape:
        offsets: list[int] = []
        size = 0
        alignment = 1
        for member in type.members:
            field = self._shape(member)
            if not type.packed:
                size = align_up(size, field.alignment)
                alignment = max(alignment, field.alignment)
            offsets.append(size)
            size += field.size
        if not type.packed:
            alignment = max(alignment, self._alignments["a"][0])
        return _Shape(align_up(size, alignment), alignment, offsets)

    def _scalar_alignment(self, type: Type) -> int:
        if type.kind == POINTER:
            pointers = self._alignments["p"]
            return pointers.get(type.address_space, pointers[0])
        if type.kind == INTEGER:
            integers = self._alignments["i"]
            wide_enough = [bits for bits in integers if bits >= type.bits]
            return integers[min(wide_enough) if wide_enough else max(integers)]
        natural = 1 << (self.store_size(type) - 1).bit_length()
        return self._alignments["f" if type.kind == FLOAT else "v"].get(self.bits(type), natural)


def _alignment_in_bytes(bits: int) -> int:
    if bits % 8 or bits & (bits - 1):
        raise ValueError
    return bits // 8
