"""The integer operations as Z3's terms. Each is total, as `target.semantics` defines it."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Final, TypeAlias

import z3

from targetsmith.target import operations as op

Term: TypeAlias = Any
"""A bit vector or a truth value."""


class Undecidable(Exception):
    """A claim cannot be put to the solver. The message says why."""


def number(value: int, bits: int) -> Term:
    return z3.BitVecVal(value, bits)


def known(term: Term) -> int | None:
    """The unsigned value of a term that has only one."""
    simple = z3.simplify(term)
    return int(simple.as_long()) if z3.is_bv_value(simple) else None


def resized(term: Term, bits: int, is_signed: bool = False) -> Term:
    more = bits - term.size()
    if more <= 0:
        return term if more == 0 else z3.Extract(bits - 1, 0, term)
    return z3.SignExt(more, term) if is_signed else z3.ZeroExt(more, term)


def extract(term: Term, low: int, bits: int) -> Term:
    return z3.Extract(low + bits - 1, low, term)


def joined(parts: Sequence[Term]) -> Term:
    """The first is the lowest."""
    return parts[0] if len(parts) == 1 else z3.Concat(*reversed(parts))


def inserted(whole: Term, low: int, part: Term) -> Term:
    end = low + part.size()
    below = [extract(whole, 0, low)] if low else []
    above = [extract(whole, end, whole.size() - end)] if end < whole.size() else []
    return joined([*below, part, *above])


def flag(condition: Term, bits: int) -> Term:
    return z3.If(condition, number(1, bits), number(0, bits))


def chosen(guard: Term, value: Term, otherwise: Term) -> Term:
    return value if z3.is_true(guard) else z3.If(guard, value, otherwise)


def compare(condition: int, a: Term, b: Term) -> Term:
    if condition & 7 in (op.EQ, op.NE):
        return a == b if condition & op.EQUAL else a != b
    if not condition & op.LESS:
        a, b = b, a
    if condition & op.UNSIGNED:
        return z3.ULE(a, b) if condition & op.EQUAL else z3.ULT(a, b)
    return a <= b if condition & op.EQUAL else a < b


def _shift(code: int, value: Term, amount: Term) -> Term:
    bits, count = value.size(), known(amount)
    if code == op.SHL and count is not None:  # as a product, so that sums of shifts are polynomials
        return value * number(1 << min(count, bits), bits)
    if amount.size() > bits:
        amount = z3.If(z3.UGT(amount, bits), number(bits, amount.size()), amount)
    amount = resized(amount, bits)
    if code == op.SRL:
        return z3.LShR(value, amount)
    return value << amount if code == op.SHL else value >> amount


def _funnel(is_left: bool, high: Term, low: Term, amount: Term) -> Term:
    bits, both = high.size(), z3.Concat(high, low)
    amount = resized(z3.URem(resized(amount, max(bits, amount.size())), bits), 2 * bits)
    return extract(both << amount, bits, bits) if is_left else resized(z3.LShR(both, amount), bits)


def _upper_half(is_signed: bool, a: Term, b: Term) -> Term:
    bits = a.size()
    return extract(resized(a, 2 * bits, is_signed) * resized(b, 2 * bits, is_signed), bits, bits)


def _saturated(is_signed: bool, is_sum: bool, a: Term, b: Term) -> Term:
    bits = a.size()
    a, b = resized(a, bits + 2, is_signed), resized(b, bits + 2, is_signed)
    exact, least = a + b if is_sum else a - b, -(1 << bits - 1) * is_signed
    most = least + (1 << bits) - 1
    return resized(z3.If(exact < least, least, z3.If(exact > most, most, exact)), bits)


def _pieces(value: Term, bits: int) -> list[Term]:
    return [extract(value, low, bits) for low in range(0, value.size(), bits)]


def _zeros_before(order: list[Term]) -> Term:
    count = number(len(order), len(order))
    for position in reversed(range(len(order))):
        count = z3.If(order[position] == 1, number(position, len(order)), count)
    return count


def _ones(value: Term) -> Term:
    narrow = min(value.size().bit_length(), value.size())
    bits = [resized(bit, narrow) for bit in _pieces(value, 1)]
    return resized(reduce(lambda a, b: a + b, bits), value.size())


OPERATIONS: Final[dict[int, Callable[..., Term]]] = {
    op.ADD: lambda a, b: a + b,
    op.SUB: lambda a, b: a - b,
    op.MUL: lambda a, b: a * b,
    op.AND: lambda a, b: a & b,
    op.OR: lambda a, b: a | b,
    op.XOR: lambda a, b: a ^ b,
    op.SHL: lambda a, b: _shift(op.SHL, a, b),
    op.SRL: lambda a, b: _shift(op.SRL, a, b),
    op.SRA: lambda a, b: _shift(op.SRA, a, b),
    op.ROTL: lambda a, b: _funnel(True, a, a, b),
    op.ROTR: lambda a, b: _funnel(False, a, a, b),
    op.FSHL: lambda a, b, c: _funnel(True, a, b, c),
    op.FSHR: lambda a, b, c: _funnel(False, a, b, c),
    op.SDIV: lambda a, b: a / b,
    op.UDIV: z3.UDiv,
    op.SREM: z3.SRem,
    op.UREM: z3.URem,
    op.MULHS: lambda a, b: _upper_half(True, a, b),
    op.MULHU: lambda a, b: _upper_half(False, a, b),
    op.SMIN: lambda a, b: z3.If(a < b, a, b),
    op.SMAX: lambda a, b: z3.If(a < b, b, a),
    op.UMIN: lambda a, b: z3.If(z3.ULT(a, b), a, b),
    op.UMAX: lambda a, b: z3.If(z3.ULT(a, b), b, a),
    op.SADDSAT: lambda a, b: _saturated(True, True, a, b),
    op.UADDSAT: lambda a, b: _saturated(False, True, a, b),
    op.SSUBSAT: lambda a, b: _saturated(True, False, a, b),
    op.USUBSAT: lambda a, b: _saturated(False, False, a, b),
    op.ABS: lambda a: z3.If(a < 0, -a, a),
    op.BSWAP: lambda a: joined(_pieces(a, 8)[::-1]),
    op.BITREVERSE: lambda a: joined(_pieces(a, 1)[::-1]),
    op.CTLZ: lambda a: _zeros_before(_pieces(a, 1)[::-1]),
    op.CTTZ: lambda a: _zeros_before(_pieces(a, 1)),
    op.CTPOP: _ones,
}


def unknown_function(name: str, arguments: Sequence[Term], bits: int) -> Term:
    """Of which the solver knows only that equal arguments give equal results."""
    sorts = [each.sort() for each in arguments]
    return z3.Function(name, *sorts, z3.BitVecSort(bits))(*arguments)
