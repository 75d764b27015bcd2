"""Values whose width may still be open, and the rules that settle it.

Widths flow up a tree from registers and casts, and then down again into whatever adapts: numbers,
immediates, truth values, loads and extensions. So a tree is first read as a `Term`, which knows its
width if it has one and can make a `Value` of any width if it has not.
"""

from collections.abc import Callable
from typing import Final, NamedTuple

from targetsmith.target import operations as op
from targetsmith.target.semantics import EXTRACT, Value
from targetsmith.target.types import unsigned

MAX_BITS: Final = 2048


class Mistake(Exception):
    """Something wrong in an effect. The reader adds the instruction and the place."""


class Term(NamedTuple):
    label: str
    """What a message calls it."""
    make: Callable[[int], Value]
    width: int = 0
    """0 if it adapts."""
    usual: int = 0
    """The width that it takes if nothing else decides; 0 for plain numbers."""
    is_vague: bool = False
    """Whether something else has to decide."""
    is_float: bool = False
    lane: int = 0
    """The bits in each lane of a vector."""

    def at(self, width: int, user: str) -> Value:
        if self.width not in (0, width):
            cast = "trunc" if self.width > width else "sext or zext"
            have = f"{self.label} has {self.width} bits"
            raise Mistake(f"{have}, but {user} needs {width}: convert it with {cast}")
        return self.make(width)

    def alone(self, otherwise: int = 0) -> Value:
        """At its own width. `otherwise` is the one for plain numbers, where any would do."""
        width = self.width or (0 if self.is_vague else self.usual or otherwise)
        if not width:
            raise Mistake(f"the width of {self.label} is unknown: give it a cast, as in (i32 ...)")
        return self.make(width)


def checked_width(width: int) -> int:
    if not 1 <= width <= MAX_BITS:
        raise Mistake(f"a width is from 1 to {MAX_BITS} bits, not {width}")
    return width


def settled(label: str, value: Value, is_float: bool = False, lane: int = 0) -> Term:
    return Term(label, lambda _: value, checked_width(value.type), is_float=is_float, lane=lane)


def adapting(label: str, value: Value) -> Term:
    """An unsigned value that takes the width of its context."""
    return Term(label, lambda width: resized(value, width), usual=value.type)


def number(value: int) -> Term:
    def make(width: int) -> Value:
        if not -(1 << (width - 1)) <= value < (1 << width):
            raise Mistake(f"{value} does not fit in {width} bit{'s' * (width != 1)}")
        return constant(value, width)

    return Term(str(value), make)


def combined(label: str, terms: list[Term], make: Callable[[list[Value]], Value]) -> Term:
    """The result of an operation whose operands all have its own width."""
    return Term(
        label,
        lambda width: make([term.at(width, label) for term in terms]),
        next((term.width for term in terms if term.width), 0),
        max(term.usual for term in terms),
        any(term.is_vague for term in terms),
    )


def alike(label: str, terms: list[Term], otherwise: int) -> list[Value]:
    """Operands that must have one width, which the result does not show."""
    together = combined(label, terms, lambda values: Value(op.VALUE, 0, 0, tuple(values)))
    vague = [term.label for term in terms if term.is_vague]
    return list(together._replace(label=vague[0] if vague else label).alone(otherwise).children)


def constant(value: int, width: int) -> Value:
    return Value(op.CONSTANT, width, unsigned(value, width))


def operation(code: int, *children: Value) -> Value:
    return Value(code, children[0].type, 0, children)


def comparison(condition: int, left: Value, right: Value) -> Value:
    return Value(op.SETCC, 1, condition, (left, right))


def extracted(value: Value, low: int, width: int) -> Value:
    return value if width == value.type else Value(EXTRACT, width, low, (value,))


def resized(value: Value, width: int, signed: bool = False) -> Value:
    if width <= value.type:
        return extracted(value, 0, width)
    return Value(op.SEXT if signed else op.ZEXT, width, 0, (value,))


def nonzero(value: Value) -> Value:
    while value.operation == op.ZEXT:
        value = value.children[0]
    return value if value.type == 1 else comparison(op.NE, value, constant(0, value.type))


def flag_of(name: str, left: Value, right: Value, carry: Value | None) -> Value:
    """The bit that add_carry, add_overflow, sub_borrow or sub_overflow gives."""
    code = op.ADD if name.startswith("add") else op.SUB
    is_signed, width = name.endswith("overflow"), left.type
    wide = width + 2
    exact = operation(code, resized(left, wide, is_signed), resized(right, wide, is_signed))
    if carry is not None:
        exact = operation(code, exact, resized(carry, wide))
    if is_signed:  # move the signed range onto the unsigned one
        exact = operation(op.ADD, exact, constant(1 << (width - 1), wide))
    return nonzero(extracted(exact, width, 2))
