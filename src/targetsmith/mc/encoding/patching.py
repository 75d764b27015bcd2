"""Writing a relocation's value into code or data, and reading an addend that is kept there."""

from typing import final

from targetsmith.mc.encoding.encoder import Fixup, transform_number
from targetsmith.mc.encoding.fields import (
    ByteOrder,
    describe_range,
    fit,
    fit_part,
    fits_either_way,
    place_immediate,
    read_immediate,
    scatter,
)
from targetsmith.mc.encoding.leb128 import LONGEST, decode_leb128, encode_leb128
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import ADD, STORE, SUBTRACT, Assembly, Hole, RelocationType
from targetsmith.target.model import NONE
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target
from targetsmith.target.types import signed, unsigned


@final
class Patcher:
    """A value that does not fit raises an InputError, which the caller gives its context."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._order = ByteOrder(target.big_endian, target.assembly.word_order)

    def apply(self, buffer: bytearray, offset: int, kind: RelocationType, value: int) -> None:
        if kind.reach is not None and not evaluate(kind.reach, value):
            raise InputError(f"is {value}, which is out of reach")
        if kind.holes:
            self.fill(buffer, offset, kind.holes, value)
        elif kind.is_leb128:
            old, length = decode_leb128(bytes(buffer[offset : offset + LONGEST]))
            if not length:
                raise InputError("is not in a LEB128 number")
            value = unsigned(_combined(kind, old, value), 7 * length)
            buffer[offset : offset + length] = encode_leb128(value, False, length)
        elif kind.operation != STORE:
            old = self._order.unpack_data(bytes(buffer[offset : offset + kind.size]))
            mask = (1 << (kind.bits or kind.size * 8)) - 1
            self.store(buffer, offset, kind.size, old & ~mask | _combined(kind, old, value) & mask)
        elif kind.size:
            self.store(buffer, offset, kind.size, value)

    def fill(self, buffer: bytearray, offset: int, holes: tuple[Hole, ...], value: int) -> None:
        for hole in holes:
            part = value
            for transform in hole.transforms:
                part = transform_number(self._target, transform, part)
            operand = hole.operand
            fitted = fit_part(operand, part) if hole.transforms else fit(operand, part)
            if fitted is None:
                raise InputError(f"must be {describe_range(operand, part)}, not {part}")
            self._replace(buffer, offset, hole, fitted)

    def store(self, buffer: bytearray, offset: int, size: int, value: int) -> None:
        buffer[offset : offset + size] = self.datum(value, size)

    def datum(self, value: int, size: int) -> bytes:
        check_datum(value, size)
        return self._order.pack_data(unsigned(value, size * 8), size)

    def keep_addend(
        self, buffer: bytearray, offset: int, kind: RelocationType, addend: int
    ) -> None:
        """Leave an addend in the relocated bytes, for an object without explicit addends."""
        holes = kind.holes
        if holes and not holes[0].transforms:
            if _addend_in(holes[0], place_immediate(holes[0].operand, addend)) != addend:
                raise InputError(f"is {addend}, which does not fit in the instruction")
            self._replace(buffer, offset, holes[0], addend)
        else:
            self.apply(buffer, offset, kind, addend)

    def addend(self, data: bytes, offset: int, kind: RelocationType) -> int:
        """What an object without explicit addends keeps in the relocated bytes."""
        if not kind.holes:
            value = self._order.unpack_data(data[offset : offset + kind.size])
            return signed(value, kind.size * 8) if kind.size else 0
        hole = kind.holes[0]
        bits = self._order.unpack(data[offset + hole.offset : offset + hole.offset + hole.size])
        return _addend_in(hole, bits) << kind.addend_shift

    def _replace(self, buffer: bytearray, offset: int, hole: Hole, value: int) -> None:
        start = offset + hole.offset
        bits = self._order.unpack(bytes(buffer[start : start + hole.size]))
        bits = bits & ~scatter(hole.operand.fields, -1) | place_immediate(hole.operand, value)
        buffer[start : start + hole.size] = self._order.pack(bits, hole.size)


def _combined(kind: RelocationType, old: int, value: int) -> int:
    if kind.operation == ADD:
        return old + value
    return old - value if kind.operation == SUBTRACT else value


def _addend_in(hole: Hole, bits: int) -> int:
    return read_immediate(hole.operand, bits, extend_sign=True)


def check_datum(value: int, size: int) -> None:
    bits = size * 8
    if not fits_either_way(value, bits):
        lowest, highest = -(1 << (bits - 1)), (1 << bits) - 1
        raise InputError(f"must be in the range [{lowest}, {highest}], not {value}")


def holes_of(assembly: Assembly, fixup: Fixup) -> tuple[Hole, ...]:
    instruction, transform = fixup.instruction, fixup.expression.transform
    if instruction.is_pseudo:
        return assembly.spans[instruction.number, fixup.operand]
    transforms = () if transform == NONE else (transform,)
    size = instruction.size * assembly.word_order.unit_bytes
    return (Hole(0, size, instruction.operands[fixup.operand], transforms),)
