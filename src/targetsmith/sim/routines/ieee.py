"""IEEE 754 arithmetic on bit patterns, for the interpreter. floats.h is the native engine's.

A finite number is a sign, a whole significand and a power of two. An operation finds its result
exactly, or to two spare bits and a last one that is set if anything is lost, and then rounds once.
Every NaN that results is the canonical one, and tininess is detected after rounding.
"""

from math import isqrt
from typing import final

from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.semantics import FRACTION_BITS, canonical_nan, infinity
from targetsmith.target.types import signed

Outcome = tuple[int, int]
"""The result's bits, and the flags that it raises."""


@final
class _Number:
    def __init__(self, sign: int, significand: int, exponent: int, is_infinite: bool) -> None:
        self.sign = sign
        self.significand = significand
        self.exponent = exponent
        self.is_infinite = is_infinite
        self.is_zero = not significand and not is_infinite


def compute(operation: int, width: int, source_width: int, mode: int, *operands: int) -> Outcome:
    """`width` is the result's, and `source_width` the operands'."""
    if operation in (op.SINT_TO_FP, op.UINT_TO_FP):
        whole = signed(operands[0], source_width) if operation == op.SINT_TO_FP else operands[0]
        return _round(_Number(int(whole < 0), abs(whole), 0, False), width, mode)
    magnitudes = [bits & ~(1 << (source_width - 1)) for bits in operands]
    top = infinity(source_width)
    numbers = [_unpack(bits, source_width) for bits in operands]
    if operation in (op.FP_TO_SINT, op.FP_TO_UINT):
        numbers[0].sign &= magnitudes[0] <= top
        return _to_integer(numbers[0], width, operation == op.FP_TO_SINT, mode)
    if max(magnitudes) > top:
        is_invalid = any(top < each < canonical_nan(source_width) for each in magnitudes)
        if operation == op.FMA and sorted(magnitudes[:2]) == [0, top]:
            is_invalid = True
        return canonical_nan(width), form.INVALID * is_invalid
    if operation == op.FDIV and numbers[1].is_zero and 0 < magnitudes[0] < top:
        sign = numbers[0].sign ^ numbers[1].sign
        return sign << (width - 1) | top, form.DIVISION_BY_ZERO
    if operation == op.FINTEGRAL and magnitudes[0] < top:
        size, is_inexact = _shift(numbers[0], 0, mode)
        bits, _ = _round(_Number(numbers[0].sign, size, 0, False), width, mode)
        return bits, form.INEXACT * is_inexact
    exact = _evaluate(operation, numbers, FRACTION_BITS[width], mode)
    return (canonical_nan(width), form.INVALID) if exact is None else _round(exact, width, mode)


def _evaluate(operation: int, numbers: list[_Number], fraction: int, mode: int) -> _Number | None:
    """None if the operation is invalid."""
    first, last = numbers[0], numbers[-1]
    if operation in (op.FADD, op.FSUB):
        last.sign ^= operation == op.FSUB
        return _sum(first, last, mode)
    if operation in (op.FMUL, op.FMA):
        product = _product(first, numbers[1])
        return product if product is None or operation == op.FMUL else _sum(product, last, mode)
    if operation == op.FDIV:
        return _quotient(first, last, 2 * fraction + 4)
    if operation == op.FSQRT:
        return _root(first, 2 * fraction + 6)
    return first


def _sum(left: _Number, right: _Number, mode: int) -> _Number | None:
    if left.is_infinite and right.is_infinite and left.sign != right.sign:
        return None
    if left.is_infinite or right.is_infinite:
        return left if left.is_infinite else right
    exponent = min(left.exponent, right.exponent)
    total = sum(
        (-each.significand if each.sign else each.significand) << (each.exponent - exponent)
        for each in (left, right)
    )
    if total:
        return _Number(int(total < 0), abs(total), exponent, False)
    sign = left.sign if left.sign == right.sign else int(mode == form.DOWNWARD)
    return _Number(sign, 0, 0, False)


def _product(left: _Number, right: _Number) -> _Number | None:
    is_infinite = left.is_infinite or right.is_infinite
    if is_infinite and (left.is_zero or right.is_zero):
        return None
    significand = left.significand * right.significand
    return _Number(left.sign ^ right.sign, significand, left.exponent + right.exponent, is_infinite)


def _quotient(left: _Number, right: _Number, scale: int) -> _Number | None:
    sign = left.sign ^ right.sign
    if (left.is_infinite and right.is_infinite) or (left.is_zero and right.is_zero):
        return None
    if left.is_infinite or right.is_infinite:
        return _Number(sign, 0, 0, left.is_infinite)
    whole, rest = divmod(left.significand << scale, right.significand)
    return _Number(sign, whole | bool(rest), left.exponent - right.exponent - scale, False)


def _root(number: _Number, scale: int) -> _Number | None:
    if number.sign and not number.is_zero:
        return None
    scale += number.exponent & 1
    square = number.significand << scale
    root = isqrt(square)
    exponent = (number.exponent - scale) // 2
    return _Number(number.sign, root | (root * root != square), exponent, number.is_infinite)


def _to_integer(number: _Number, width: int, is_signed: bool, mode: int) -> Outcome:
    size, is_inexact = _shift(number, 0, mode)
    lowest = -(1 << (width - 1)) if is_signed else 0
    highest, mask = lowest + (1 << width) - 1, (1 << width) - 1
    value = -size if number.sign else size
    if number.is_infinite or not lowest <= value <= highest:
        return (lowest if number.sign else highest) & mask, form.INVALID
    return value & mask, form.INEXACT * is_inexact


def _lowest_exponent(width: int) -> int:
    """Of a normal number's leading bit."""
    return 2 - (1 << (width - FRACTION_BITS[width] - 2))


def _unpack(bits: int, width: int) -> _Number:
    """A NaN reads as an infinity."""
    fraction = FRACTION_BITS[width]
    sign, magnitude = divmod(bits, 1 << (width - 1))
    if magnitude >= infinity(width):
        return _Number(sign, 0, 0, True)
    steps = max((magnitude >> fraction) - 1, 0)
    exponent = steps + _lowest_exponent(width) - fraction
    return _Number(sign, magnitude - (steps << fraction), exponent, False)


def _shift(number: _Number, unit: int, mode: int) -> tuple[int, bool]:
    """The magnitude as a rounded multiple of 2 ** unit, and whether that is inexact."""
    count = unit - number.exponent
    if count <= 0:
        return number.significand << -count, False
    kept, rest = divmod(number.significand, 1 << count)
    if mode in (form.NEAREST_EVEN, form.NEAREST_AWAY):
        goes_up = rest + (kept & 1 if mode == form.NEAREST_EVEN else 1) > 1 << (count - 1)
    else:
        goes_up = rest != 0 and _is_outward(number, mode)
    return kept + goes_up, rest != 0


def _is_outward(number: _Number, mode: int) -> bool:
    return mode == (form.DOWNWARD if number.sign else form.UPWARD)


def _round(number: _Number, width: int, mode: int) -> Outcome:
    sign, top = number.sign << (width - 1), infinity(width)
    if number.is_infinite or number.is_zero:
        return sign | top * number.is_infinite, 0
    fraction, lowest = FRACTION_BITS[width], _lowest_exponent(width)
    leading = number.exponent + number.significand.bit_length() - 1
    kept, is_inexact = _shift(number, max(leading, lowest) - fraction, mode)
    magnitude = (max(leading - lowest, 0) << fraction) + kept
    if magnitude >= top:
        is_infinite = mode in (form.NEAREST_EVEN, form.NEAREST_AWAY) or _is_outward(number, mode)
        return sign | top - (not is_infinite), form.OVERFLOW | form.INEXACT
    if not is_inexact:
        return sign | magnitude, 0
    if leading < lowest:
        leading += _shift(number, leading - fraction, mode)[0] >> (fraction + 1)
    return sign | magnitude, form.INEXACT | form.UNDERFLOW * (leading < lowest)
