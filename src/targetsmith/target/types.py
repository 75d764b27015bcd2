"""Value types as small integers, so that comparing and hashing them costs nothing.

An integer type is its width in bits, a floating-point type is its negated width, and `VOID` is
the type of what has no value. Pointers are integers.
"""

from typing import Final

VOID: Final = 0
F16: Final = -16
F32: Final = -32
F64: Final = -64
F128: Final = -128


def type_name(value_type: int) -> str:
    if value_type == VOID:
        return "void"
    return f"i{value_type}" if value_type > 0 else f"f{-value_type}"


def bit_width(value_type: int) -> int:
    return value_type if value_type >= 0 else -value_type


def signed(value: int, bits: int) -> int:
    """The low `bits` of a value, read as two's complement. Constants are kept in this form."""
    if bits > 60 and -(1 << 60) <= value < (1 << 60):
        return value
    sign = 1 << (bits - 1)
    return ((value & (sign - 1 + sign)) ^ sign) - sign


def unsigned(value: int, bits: int) -> int:
    if bits > 60 and 0 <= value < (1 << 60):
        return value
    return value & ((1 << bits) - 1)
