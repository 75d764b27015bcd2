"""An operand's value and the bits that hold it; an instruction's bits and its bytes."""

from typing import final

from targetsmith.target.assembly import WordOrder
from targetsmith.target.model import Field, Immediate, Operand, takes
from targetsmith.target.snippets import NODE_SIZE, NUMBER, Snippet, evaluate
from targetsmith.target.types import signed, unsigned


def scatter(fields: tuple[Field, ...], raw: int) -> int:
    """An operand's encoded bits, moved to their places in the instruction."""
    bits = 0
    for field in fields:
        bits |= ((raw >> field.operand_bit) & ((1 << field.width) - 1)) << field.instruction_bit
    return bits


def gather(fields: tuple[Field, ...], bits: int) -> int:
    raw = 0
    for field in fields:
        raw |= ((bits >> field.instruction_bit) & ((1 << field.width) - 1)) << field.operand_bit
    return raw


def encoded_width(fields: tuple[Field, ...]) -> int:
    width = 0
    for field in fields:
        width = max(width, field.operand_bit + field.width)
    return width


def immediate_of(operand: Operand) -> Immediate:
    immediate = operand.immediate
    assert immediate is not None, operand.name
    return immediate


def place_immediate(operand: Operand, value: int) -> int:
    immediate = immediate_of(operand)
    return scatter(operand.fields, (value - immediate.bias) >> immediate.shift)


def read_immediate(operand: Operand, bits: int, extend_sign: bool) -> int:
    immediate = immediate_of(operand)
    raw = gather(operand.fields, bits)
    if extend_sign and operand.fields:
        width = encoded_width(operand.fields)
        raw = signed(raw, width)
        if raw < 0 and (immediate.maximum - immediate.bias) >> immediate.shift >> width > 0:
            raw &= immediate.maximum  # it is SignExtendedTo that width
    return (raw << immediate.shift) + immediate.bias


def passes(tests: tuple[Snippet, ...], value: int) -> bool:
    for test in tests:
        if not evaluate(test, value):
            return False
    return True


def fits_either_way(value: int, bits: int) -> bool:
    """Whether so many bits hold the value, as a signed or as an unsigned number."""
    return -(1 << (bits - 1)) <= value < (1 << bits)


def fit(operand: Operand, value: int) -> int | None:
    """The value as the operand takes it, if it does. All ones and -1 are one value of a type."""
    immediate = immediate_of(operand)
    if takes(immediate, value):
        return value
    if operand.type > 0 and fits_either_way(value, operand.type):
        other = unsigned(value, operand.type) if value < 0 else signed(value, operand.type)
        if takes(immediate, other):
            return other
    if immediate.wraps and (value - immediate.bias) % immediate.step == 0:
        return read_immediate(operand, place_immediate(operand, value), immediate.signed)
    return None


def fit_part(operand: Operand, value: int) -> int | None:
    """As `fit`, for a part of an address: that is a pattern of bits, so its sign is no matter."""
    immediate = immediate_of(operand)
    width = encoded_width(operand.fields) + immediate.shift
    if operand.fields and not immediate.bias and fits_either_way(value, width):
        value = signed(value, width) if immediate.signed else unsigned(value, width)
    return fit(operand, value)


def describe_range(operand: Operand, value: int | None = None) -> str:
    """What the operand must be, to follow "must be"."""
    immediate = immediate_of(operand)
    if any(
        test.nodes[:2] == (NUMBER, 0) and len(test.nodes) == NODE_SIZE for test in immediate.tests
    ):
        return "a symbol"
    what = "an integer"
    if immediate.step > 1:
        rest = immediate.bias % immediate.step
        what = f"{f'{rest} more than ' if rest else ''}a multiple of {immediate.step}"
    text = f"{what} in the range [{immediate.minimum}, {immediate.maximum}]"
    if value is not None and immediate.minimum <= value <= immediate.maximum:
        if not passes(immediate.tests, value):
            text += f" that '{operand.kind}' allows"
    return text


@final
class ByteOrder:
    """Turns data and instructions into bytes and back."""

    def __init__(self, big_endian: bool, order: WordOrder) -> None:
        self.big_endian = big_endian
        self.word_bits = order.word_bits
        self.unit_bits = order.unit_bits
        self.unit_bytes = order.unit_bytes
        self.swaps_words = order.high_word_first != big_endian
        self.has_spare_bits = order.unit_bits != 8 * order.unit_bytes

    def pack_data(self, value: int, size: int) -> bytes:
        """The value is not negative, and fits."""
        return value.to_bytes(size, "big") if self.big_endian else value.to_bytes(size, "little")

    def unpack_data(self, data: bytes) -> int:
        return int.from_bytes(data, "big") if self.big_endian else int.from_bytes(data, "little")

    def pack(self, bits: int, size: int) -> bytes:
        """An instruction of so many bytes."""
        if self.swaps_words:
            bits = self._swapped(bits, size)
        if self.has_spare_bits:
            bits = self._respaced(bits, self.unit_bits, 8 * self.unit_bytes)
        return self.pack_data(bits, size)

    def unpack(self, data: bytes) -> int:
        bits = self.unpack_data(data)
        if self.has_spare_bits:
            bits = self._respaced(bits, 8 * self.unit_bytes, self.unit_bits)
        return self._swapped(bits, len(data)) if self.swaps_words else bits

    def _respaced(self, bits: int, old_step: int, new_step: int) -> int:
        result = position = 0
        while bits:
            result |= unsigned(bits, self.unit_bits) << position
            bits >>= old_step
            position += new_step
        return result

    def _swapped(self, bits: int, size: int) -> int:
        result = 0
        for _ in range(size // self.unit_bytes * self.unit_bits // self.word_bits):
            result = result << self.word_bits | bits & ((1 << self.word_bits) - 1)
            bits >>= self.word_bits
        return result
