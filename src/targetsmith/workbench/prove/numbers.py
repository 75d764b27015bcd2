"""The description's C++ and the ranges of immediates, as terms.

Both speak of mathematical integers. Here an integer is a signed bit vector, and each operation
makes its result wide enough that nothing is lost.
"""

import z3

from targetsmith.mc.encoding.fields import encoded_width, immediate_of
from targetsmith.target import operations as op
from targetsmith.target import snippets
from targetsmith.target.model import Immediate, Operand
from targetsmith.target.snippets import NODE_SIZE, Snippet
from targetsmith.workbench.prove.bits import OPERATIONS, Term, flag, number, resized

_SHIFT_BITS = 7
_BITWISE = {snippets.AND: op.AND, snippets.OR: op.OR, snippets.XOR: op.XOR}


def integer(value: int) -> Term:
    return number(value, value.bit_length() + 1)


def alike(first: Term, second: Term, spare: int = 0) -> tuple[Term, Term]:
    bits = max(first.size(), second.size()) + spare
    return resized(first, bits, True), resized(second, bits, True)


def within(value: Term, minimum: int, maximum: int) -> Term:
    wide = resized(value, max(value.size(), integer(minimum).size(), integer(maximum).size()), True)
    return z3.And(wide >= minimum, wide <= maximum)


def applied(snippet: Snippet, argument: Term) -> Term:
    nodes = snippet.nodes
    values: dict[int, Term] = {}

    def value(at: int) -> Term:
        if at not in values:
            values[at] = compute(*nodes[at : at + NODE_SIZE])
        return values[at]

    def compute(code: int, a: int, b: int, c: int) -> Term:
        if code <= snippets.NUMBER:
            return argument if code == snippets.ARGUMENT else integer(a)
        if code == snippets.IN_RANGE:
            return flag(within(value(a), b, c), 2)
        if code == snippets.CHOOSE:
            return z3.If(value(a) != 0, *alike(value(b), value(c)))
        return (
            _unary(code, value(a), b)
            if code < snippets.CHOOSE
            else _binary(code, value(a), value(b))
        )

    return z3.simplify(value(len(nodes) - NODE_SIZE))


def _unary(code: int, value: Term, bits: int) -> Term:
    if code == snippets.AS_SIGNED:
        return resized(value, min(bits, value.size()))
    if code == snippets.AS_UNSIGNED:
        return z3.ZeroExt(1, resized(value, bits, True))
    magnitude = OPERATIONS[op.ABS](resized(value, value.size() + 1, True))
    if code == snippets.BIT_COUNT:
        count = OPERATIONS[op.CTPOP](magnitude)
    else:
        count = magnitude.size() - OPERATIONS[op.CTLZ](magnitude)
    return resized(count, magnitude.size().bit_length() + 1)


def _binary(code: int, first: Term, second: Term) -> Term:
    if code in (snippets.SHIFT_LEFT, snippets.SHIFT_RIGHT):
        amount = resized(second, _SHIFT_BITS, True)
        if code == snippets.SHIFT_RIGHT:
            return OPERATIONS[op.SRA](first, amount)
        return OPERATIONS[op.SHL](resized(first, first.size() + (1 << _SHIFT_BITS), True), amount)
    if code == snippets.MULTIPLY:
        a, b = alike(first, second, min(first.size(), second.size()))
        return a * b
    if code in _BITWISE:
        return OPERATIONS[_BITWISE[code]](*alike(first, second))
    a, b = alike(first, second, 1)
    if code in (snippets.EQUAL, snippets.LESS):
        return flag(a == b if code == snippets.EQUAL else a < b, 2)
    if code in (snippets.ADD, snippets.SUBTRACT):
        return a + b if code == snippets.ADD else a - b
    return z3.If(b == 0, b, a / b if code == snippets.DIVIDE else z3.SRem(a, b))


def passes(tests: tuple[Snippet, ...], value: Term) -> Term:
    return z3.And([applied(test, value) != 0 for test in tests])


def fits(immediate: Immediate, value: Term) -> Term:
    """Whether a value is in range and on a step. The operand's other tests are not asked."""
    low_bits = (immediate.step - 1).bit_length()
    in_range = within(value, immediate.minimum, immediate.maximum)
    if not low_bits:
        return in_range
    return z3.And(in_range, resized(value, low_bits, True) == immediate.bias % immediate.step)


def takes(immediate: Immediate, value: Term) -> Term:
    return z3.And(fits(immediate, value), passes(immediate.tests, value))


def decoded(operand: Operand, value: Term) -> Term:
    """What the CPU reads from the field that a value was put in, whether it fits or not."""
    immediate, width = immediate_of(operand), encoded_width(operand.fields)
    if not operand.fields:
        return value
    bits = max(value.size(), width + immediate.shift, immediate.maximum.bit_length()) + 2
    stored = (resized(value, bits, True) - immediate.bias) & -immediate.step
    raw = resized(resized(stored, width + immediate.shift), bits, immediate.signed)
    if immediate.signed and immediate.minimum >= 0 and not immediate.bias:  # it is SignExtendedTo
        raw &= (1 << immediate.maximum.bit_length()) - 1
    return z3.simplify(raw + immediate.bias)
