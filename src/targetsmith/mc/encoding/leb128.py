"""Numbers of any length, seven bits in each byte."""

from typing import Final

LONGEST: Final = 10
"""Bytes for 64 bits."""


def encode_leb128(value: int, is_signed: bool = False, length: int = 0) -> bytes:
    """Padded to `length`. A negative value that is not signed is taken as 64 bits."""
    if value < 0 and not is_signed:
        value &= (1 << 64) - 1
    data = bytearray()
    while len(data) + 1 < length or not (-64 <= value < 64 if is_signed else value < 128):
        data.append(value & 0x7F | 0x80)
        value >>= 7
    data.append(value & 0x7F)
    return bytes(data)


def decode_leb128(data: bytes) -> tuple[int, int]:
    """The unsigned number that the data starts with, and its length; 0 if it has no end."""
    value = 0
    for index in range(len(data)):
        value |= (data[index] & 0x7F) << 7 * index
        if data[index] < 0x80:
            return value, index + 1
    return value, 0
