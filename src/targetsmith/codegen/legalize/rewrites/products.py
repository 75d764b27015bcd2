"""Multiplication and division. Division by a constant follows Granlund and Montgomery."""

from typing import Final

from targetsmith.codegen.graph.bits import exact_log2, low_mask, trailing_zeros
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.loop import CountedLoop
from targetsmith.codegen.graph.node import PAIR, Node
from targetsmith.codegen.legalize.rewrites.shapes import (
    can_split,
    constant_operand,
    flag,
    is_wrapped,
    sign_mask,
    wider,
)
from targetsmith.codegen.legalize.rewrites.shifts import loop_count
from targetsmith.codegen.select.rules import CYCLE
from targetsmith.target import operations as op

LOOP_COST_PER_BIT: Final = 256 * CYCLE
"""So high that a loop is built only where no helper may be called."""
MOST_TERMS: Final = 16


def _whole_product(b: Builder, left: Node, right: Node) -> Node:
    low = b.binary(op.MUL, left, right)
    return b.pair(low, b.binary(op.MULHU, left, right))


def _extends_low_half(value: Node) -> bool:
    """Whether the high half holds nothing but the low half's sign."""
    half = value.type // 2
    if value.width <= half or value.op != PAIR:
        return value.width <= half
    low, high = value.args[0], value.args[1]
    is_shifted = high.op == op.SRA and high.args[0] is low
    return is_shifted and constant_operand(high) == half - 1


def split_product(b: Builder, n: Node) -> Node | None:
    if not can_split(b, n.type):
        return None
    half, left, right = n.type // 2, n.args[0], n.args[1]
    first, second = b.low(left), b.low(right)
    low = b.binary(op.MUL, first, second)
    is_signed = _extends_low_half(left) and _extends_low_half(right)
    if is_signed and b.rules.has(op.MULHS, half, half):
        return b.pair(low, b.binary(op.MULHS, first, second))
    high = b.binary(
        op.ADD, b.binary(op.MULHU, first, second), b.binary(op.MUL, first, b.high(right))
    )
    return b.pair(low, b.binary(op.ADD, high, b.binary(op.MUL, b.high(left), second)))


def multiply_by_shifts(b: Builder, n: Node) -> Node | None:
    """Horner's rule over the constant's signed digits, of which no two neighbours are both set."""
    if n.args[1].op != op.CONSTANT:
        return None
    value, factor = n.args[0], n.args[1].value
    terms: list[tuple[int, int]] = []
    position = 0
    while factor and len(terms) <= MOST_TERMS:
        zeros = trailing_zeros(factor)
        position += zeros
        factor >>= zeros
        digit = 1 if factor == 3 else 2 - (factor & 3)
        terms.append((position, digit))
        factor -= digit
    if factor:
        return None
    above, digit = terms.pop()
    total = value if digit > 0 else b.negate(value)
    for position, digit in reversed(terms):
        total = b.binary(
            op.ADD if digit > 0 else op.SUB, b.by(op.SHL, total, above - position), value
        )
        above = position
    return b.by(op.SHL, total, above)


def multiply_in_a_loop(b: Builder, n: Node) -> Node | None:
    if is_wrapped(b, n.type):
        return None
    b.policy.charge(n.type * LOOP_COST_PER_BIT)
    zero = b.constant(n.type, 0)
    loop = CountedLoop(b, loop_count(b, b.constant(n.type, n.type), n.type), [zero, n.args[1]])
    total, rest = b.by(op.SHL, loop.values[0], 1), loop.values[1]
    total = b.binary(op.ADD, total, b.select(op.LT, rest, zero, n.args[0], zero))
    loop.close([total, b.by(op.SHL, rest, 1)])
    return loop.values[0]


def upper_half_by_widening(b: Builder, n: Node) -> Node | None:
    type, extension = 2 * n.type, op.SEXT if n.op == op.MULHS else op.ZEXT
    if n.type > max(b.registers.word, 32):
        return None
    type = b.registers.container(type) if wider(b, n.type) >= type else type
    left, right = b.convert(extension, n.args[0], type), b.convert(extension, n.args[1], type)
    return b.resize(b.by(op.SRL, b.binary(op.MUL, left, right), n.type), n.type)


def upper_half_by_quarters(b: Builder, n: Node) -> Node | None:
    if is_wrapped(b, n.type):
        return None
    half, left, right = n.type // 2, n.args[0], n.args[1]
    if can_split(b, n.type):
        factors = [
            (x, y) for x in (b.low(left), b.high(left)) for y in (b.low(right), b.high(right))
        ]
        products = [_whole_product(b, x, y) for x, y in factors]
    else:
        factors = [(x, y) for x in _halves(b, left) for y in _halves(b, right)]
        products = [b.binary(op.MUL, x, y) for x, y in factors]
    middle = b.binary(op.ADD, products[1], b.by(op.SRL, products[0], half))
    other = b.binary(op.ADD, products[2], b.by(op.AND, middle, low_mask(half)))
    top = b.binary(op.ADD, products[3], b.by(op.SRL, middle, half))
    return b.binary(op.ADD, top, b.by(op.SRL, other, half))


def _halves(b: Builder, value: Node) -> list[Node]:
    half = value.type // 2
    return [b.by(op.AND, value, low_mask(half)), b.by(op.SRL, value, half)]


def upper_half_of_other_sign(b: Builder, n: Node) -> Node | None:
    left, right = n.args[0], n.args[1]
    other, fix = (op.MULHU, op.SUB) if n.op == op.MULHS else (op.MULHS, op.ADD)
    upper = b.binary(fix, b.binary(other, left, right), b.binary(op.AND, sign_mask(b, left), right))
    return b.binary(fix, upper, b.binary(op.AND, sign_mask(b, right), left))


def _reciprocal(divisor: int, bits: int, dividend_bits: int) -> tuple[int, int]:
    """A multiplier and the least shift, such that `x * multiplier >> bits + shift` divides."""
    shift = 0
    while True:
        power = 1 << bits + shift
        multiplier = -(-power // divisor)
        if (multiplier * divisor - power) << dividend_bits <= power:
            return multiplier, shift
        shift += 1


def _can_use_reciprocal(b: Builder, n: Node) -> bool:
    return not b.function.optimize_size and n.type <= 2 * b.registers.word


def divide_unsigned_by_constant(b: Builder, n: Node) -> Node | None:
    divisor, value, bits = constant_operand(n), n.args[0], n.type
    if divisor < 2 or not _can_use_reciprocal(b, n):
        return None
    if divisor >> bits - 1:
        return flag(b, op.UGE, value, n.args[1], bits)
    known_bits = value.ones.bit_length() if value.ones >= 0 else bits
    multiplier, shift = _reciprocal(divisor, bits, known_bits)
    if multiplier >> bits and divisor % 2 == 0:
        zeros = trailing_zeros(divisor)
        value = b.by(op.SRL, value, zeros)
        multiplier, shift = _reciprocal(divisor >> zeros, bits, bits - zeros)
    upper = b.by(op.MULHU, value, multiplier)
    if multiplier >> bits:  # its top bit is added without overflow
        upper = b.binary(op.ADD, b.by(op.SRL, b.binary(op.SUB, value, upper), 1), upper)
        shift -= 1
    return b.by(op.SRL, upper, shift)


def divide_signed_by_constant(b: Builder, n: Node) -> Node | None:
    value, bits = n.args[0], n.type
    divisor = n.args[1].value if n.args[1].op == op.CONSTANT else 0
    power = exact_log2(abs(divisor))
    if power == 0:
        quotient = value
    elif power > 0:
        rounding = b.by(op.SRL, value if power == 1 else sign_mask(b, value), bits - power)
        quotient = b.by(op.SRA, b.binary(op.ADD, value, rounding), power)
    elif divisor and _can_use_reciprocal(b, n):
        multiplier, shift = _reciprocal(abs(divisor), bits, bits - 1)
        upper = b.by(op.MULHS, value, multiplier)
        if multiplier >> bits - 1:
            upper = b.binary(op.ADD, upper, value)
        quotient = b.binary(op.ADD, b.by(op.SRA, upper, shift), b.by(op.SRL, upper, bits - 1))
    else:
        return None
    return quotient if divisor > 0 else b.negate(quotient)


def remainder_by_dividing(b: Builder, n: Node) -> Node | None:
    quotient = b.binary(op.SDIV if n.op == op.SREM else op.UDIV, n.args[0], n.args[1])
    return b.binary(op.SUB, n.args[0], b.binary(op.MUL, quotient, n.args[1]))


def divide_magnitudes(b: Builder, n: Node) -> Node | None:
    if is_wrapped(b, n.type):
        return None
    left, right = n.args[0], n.args[1]
    code = op.UDIV if n.op == op.SDIV else op.UREM
    size = b.binary(code, b.unary(op.ABS, left), b.unary(op.ABS, right))
    sign = sign_mask(b, b.binary(op.XOR, left, right) if n.op == op.SDIV else left)
    return b.binary(op.SUB, b.binary(op.XOR, size, sign), sign)


def divide_in_a_loop(b: Builder, n: Node) -> Node | None:
    """The dividend is shifted into the remainder, and the quotient into its place."""
    if is_wrapped(b, n.type):
        return None
    type, divisor = n.type, n.args[1]
    b.policy.charge(type * LOOP_COST_PER_BIT)
    zero = b.constant(type, 0)
    loop = CountedLoop(b, loop_count(b, b.constant(type, type), type), [n.args[0], zero])
    quotient, remainder = loop.values[0], loop.values[1]
    larger = b.binary(op.OR, b.by(op.SHL, remainder, 1), flag(b, op.LT, quotient, zero, type))
    goes = b.binary(op.OR, b.compare(op.UGE, larger, divisor), b.compare(op.LT, remainder, zero))
    digits = b.binary(op.OR, b.by(op.SHL, quotient, 1), b.resize(goes, type))
    loop.close([digits, b.select_if(goes, b.binary(op.SUB, larger, divisor), larger)])
    return quotient if n.op == op.UDIV else remainder
