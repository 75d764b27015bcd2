"""Value types as small integers, so that comparing and hashing them costs nothing.

An integer type is its width in bits, a floating-point type is its negated width, and `VOID` is
the type of what has no value. Pointers are integers. A vector that a register holds whole is
negative like a float, since nothing may look at its bits; two low bits mark its width.
"""

from typing import Final

VOID: Final = 0
F16: Final = -16
F32: Final = -32
F64: Final = -64
F128: Final = -128
FLOATS: Final = (F16, F32, F64, F128)
_FRACTION_BITS: Final = {F16: 10, F32: 23, F64: 52, F128: 112}
_VECTOR: Final = 1
_SCALABLE: Final = 2


def vector_type(bits: int, scalable: bool) -> int:
    """A scalable one is vscale times as wide as `bits`, which is its `bit_width`."""
    return -(bits + _VECTOR + (_SCALABLE if scalable else 0))


def is_vector(value_type: int) -> bool:
    return value_type < 0 and -value_type & _VECTOR != 0


def is_scalable(value_type: int) -> bool:
    return value_type < 0 and -value_type & _SCALABLE != 0


def type_name(value_type: int) -> str:
    if value_type == VOID:
        return "void"
    if is_vector(value_type):
        return f"{'nx' if is_scalable(value_type) else ''}v{bit_width(value_type) // 8}i8"
    return f"i{value_type}" if value_type > 0 else f"f{-value_type}"


def bit_width(value_type: int) -> int:
    return value_type if value_type >= 0 else -value_type & -8


def fraction_bits(float_type: int) -> int:
    return _FRACTION_BITS[float_type]


def infinity(float_type: int) -> int:
    """The bits of the positive one."""
    return (1 << -float_type - 1) - (1 << fraction_bits(float_type))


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
