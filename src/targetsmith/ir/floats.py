"""Floating-point literals, to and from bit patterns.

LLVM writes a `float` as the `double` of the same value, and other formats in hexadecimal after a
letter. The two 128-bit formats have their low half first.
"""

import re
import struct
from typing import Final

from targetsmith.ir.types import BF16, DOUBLE_DOUBLE, F16, F32, F64, F80, F128, Type

_LETTERS: Final = {F16: "H", BF16: "R", F80: "K", F128: "L", DOUBLE_DOUBLE: "M"}
_FRACTION_BITS: Final = {F16: 10, BF16: 7, F32: 23, F64: 52}
_LITERAL: Final = re.compile(r"0x([HRKLM]?)([0-9A-Fa-f]+)|[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?")


def _swap_halves(bits: int) -> int:
    return bits >> 64 | (bits & ((1 << 64) - 1)) << 64


def _convert(bits: int, source: Type, target: Type) -> int:
    """The same value in another format. Bits that do not fit are dropped."""
    source_fraction, target_fraction = _FRACTION_BITS[source], _FRACTION_BITS[target]
    source_top = (1 << (source.bits - 1 - source_fraction)) - 1
    target_top = (1 << (target.bits - 1 - target_fraction)) - 1
    sign = bits >> (source.bits - 1) << (target.bits - 1)
    exponent = bits >> source_fraction & source_top
    significand = bits & ((1 << source_fraction) - 1)
    if exponent == source_top:
        payload = significand << target_fraction >> source_fraction
        return sign | target_top << target_fraction | payload
    if exponent:
        significand |= 1 << source_fraction
    if significand == 0:
        return sign
    scale = max(exponent, 1) - source_top // 2 - source_fraction
    exponent = min(max(scale + significand.bit_length() - 1 + target_top // 2, 1), target_top - 1)
    shift = scale - (exponent - target_top // 2 - target_fraction)
    significand = significand << shift if shift >= 0 else significand >> -shift
    significand &= (2 << target_fraction) - 1
    return sign | ((exponent - 1) << target_fraction) + significand


def parse_float(token: str, type: Type) -> int | None:
    """None unless the token is exactly a value of the type."""
    match = _LITERAL.fullmatch(token)
    if match is None:
        return None
    if match[1]:
        bits = int(match[2], 16)
        if match[1] != _LETTERS.get(type) or bits >> type.bits:
            return None
        return _swap_halves(bits) if type.bits == 128 else bits
    double = int(match[2], 16) if match[2] else int.from_bytes(struct.pack(">d", float(token)))
    if type not in _FRACTION_BITS or double >> 64:
        return None
    bits = _convert(double, F64, type)
    return bits if _convert(bits, type, F64) == double else None


def format_float(bits: int, type: Type) -> str:
    if type not in _LETTERS:
        return f"0x{_convert(bits, type, F64):016X}"
    digits = f"{_swap_halves(bits) if type.bits == 128 else bits:X}"
    return "0x" + _LETTERS[type] + digits.zfill(type.bits // 4)
