"""Micro-operations: the few steps that an engine has to know, and all others in terms of them.

A step computes one temporary from atoms. A step that can fault or that changes something has a
guard, one bit that says whether it happens, so there is no control flow apart from counted loops.
An atom's text is a number or a name made here: no text of a description gets into generated code.

Of `operations`, the engines know ADD, SUB, MUL, AND, OR, XOR, the three shifts, UDIV and UREM (by a
divisor that is not zero), CTLZ, CTPOP, SEXT, ZEXT, TRUNC, SETCC, and LOAD and STORE of 1, 2, 4 or 8
bytes. Floating-point operations that round are one kind of step.
"""

import operator
from collections.abc import Callable
from typing import Final, final

from targetsmith.target import operations as op
from targetsmith.target.semantics import SELECT

ASSIGN: Final = 200  # the value; the only step that sets its result again
READ: Final = 201  # the cell
WRITE: Final = 202  # the cell, its new bits, and the mask of those that it keeps
QUEUE_WRITE: Final = 203  # as WRITE and STORE (the address, the value), but put off to the end
QUEUE_STORE: Final = 204
LOOP: Final = 205  # the count; the result is the index
END_LOOP: Final = 206
STOP: Final = 207  # detail: the cause. Perhaps what it tells.
FLOAT: Final = 208  # detail: the operation. Its operands, the mode, and the flags, which it changes
COUNT: Final = 209  # detail: which counter. The instruction's own cycles beyond one.
ALERT: Final = 210  # a write to come changes what interrupts depend on
HOST_CALL: Final = 211
HALT: Final = 212  # the status
IDLE: Final = 213  # the cycles


@final
class Atom:
    def __init__(self, text: str, width: int, is_fixed: bool) -> None:
        self.text = text
        self.width = width
        self.is_fixed = is_fixed
        """Whether the instruction's bits and address decide it."""
        self.is_loaded = False
        """Whether it is computed from what a load read."""


def number(value: int, width: int) -> Atom:
    return Atom(str(value & ((1 << width) - 1)), width, True)


ALWAYS: Final = number(1, 1)
NOTHING: Final = Atom("", 0, True)


@final
class Micro:
    def __init__(
        self, operation: int, result: Atom, arguments: list[Atom], guard: Atom, detail: int = 0
    ) -> None:
        self.operation = operation
        self.result = result
        self.arguments = arguments
        self.guard = guard
        self.detail = detail


@final
class Builder:
    """Collects steps. Each method returns the atom that holds its value."""

    def __init__(self) -> None:
        self.steps: list[Micro] = []
        self.temporaries: list[Atom] = []

    def temporary(self, width: int) -> Atom:
        atom = Atom(f"t{len(self.temporaries)}", width, False)
        self.temporaries.append(atom)
        return atom

    def emit(
        self, operation: int, width: int, *arguments: Atom, guard: Atom = ALWAYS, detail: int = 0
    ) -> Atom:
        fold = _FOLDS.get(-detail if operation == op.SETCC else operation)
        if fold is not None and all(atom.text.isdigit() for atom in arguments):
            return number(fold(*[int(atom.text) for atom in arguments]), width)
        result = self.temporary(width) if width else NOTHING
        if width:
            reads_state = operation in (READ, op.LOAD, LOOP, COUNT)
            result.is_fixed = not reads_state and all(atom.is_fixed for atom in arguments)
            result.is_loaded = operation == op.LOAD or any(atom.is_loaded for atom in arguments)
        self.steps.append(Micro(operation, result, list(arguments), guard, detail))
        return result

    def binary(self, operation: int, left: Atom, right: Atom | int) -> Atom:
        other = number(right, left.width) if isinstance(right, int) else right
        return self.emit(operation, left.width, left, other)

    def compare(self, condition: int, left: Atom, right: Atom | int) -> Atom:
        other = number(right, left.width) if isinstance(right, int) else right
        return self.emit(op.SETCC, 1, left, other, detail=condition)

    def select(self, condition: Atom, if_set: Atom, if_clear: Atom) -> Atom:
        if condition is ALWAYS:
            return if_set
        return self.emit(SELECT, if_set.width, condition, if_set, if_clear)

    def both(self, guard: Atom, condition: Atom) -> Atom:
        return condition if guard is ALWAYS else self.binary(op.AND, guard, condition)

    def resize(self, value: Atom, width: int, signed: bool = False) -> Atom:
        if width == value.width:
            return value
        extension = op.SEXT if signed else op.ZEXT
        return self.emit(op.TRUNC if width < value.width else extension, width, value)

    def extract(self, value: Atom, low: int, width: int) -> Atom:
        return self.resize(self.binary(op.SRL, value, low) if low else value, width)

    def deposit(self, value: Atom, low: int, width: int) -> Atom:
        """The value at a position within zeros."""
        wide = self.resize(value, width)
        return self.binary(op.SHL, wide, low) if low else wide

    def join(self, parts: list[Atom]) -> Atom:
        """The parts side by side, the least significant first."""
        width = sum(part.width for part in parts)
        result, low = self.resize(parts[0], width), parts[0].width
        for part in parts[1:]:
            result = self.binary(op.OR, result, self.deposit(part, low, width))
            low += part.width
        return result

    def modulo(self, value: Atom, divisor: int) -> Atom:
        if divisor >> value.width:
            return value
        if divisor & (divisor - 1):
            return self.binary(op.UREM, value, divisor)
        return self.binary(op.AND, value, divisor - 1)

    def compute(self, operation: int, arguments: list[Atom]) -> Atom:
        """An integer operation whose result is as wide as its first argument."""
        first, last = arguments[0], arguments[-1]
        width = first.width
        if operation in _EXTREMES:
            return self.select(self.compare(_EXTREMES[operation], first, last), first, last)
        if operation in _SATURATING:
            return self._saturate(operation, first, last)
        if operation in (op.MULHS, op.MULHU):
            left, right = [self.resize(a, 2 * width, operation == op.MULHS) for a in arguments]
            return self.extract(self.binary(op.MUL, left, right), width, width)
        if operation in (op.ROTL, op.ROTR, op.FSHL, op.FSHR):
            return self._funnel(first, arguments[-2], last, operation in (op.ROTL, op.FSHL))
        if operation in (op.BSWAP, op.BITREVERSE):
            return self._reverse(first, 8 if operation == op.BSWAP else 1)
        if operation == op.ABS:
            return self._negate_if(self.compare(op.LT, first, 0), first)
        if operation == op.CTTZ:
            below = self.binary(
                op.AND, self.binary(op.SUB, first, 1), self.binary(op.XOR, first, -1)
            )
            return self.emit(op.CTPOP, width, below)
        return self.emit(operation, width, *arguments)

    def divide(self, operation: int, left: Atom, right: Atom) -> Atom:
        """A quotient or a remainder, by a divisor that is not zero."""
        if operation in (op.UDIV, op.UREM):
            return self.binary(operation, left, right)
        sizes = [self.compute(op.ABS, [value]) for value in (left, right)]
        size = self.binary(op.UDIV if operation == op.SDIV else op.UREM, sizes[0], sizes[1])
        sign = self.binary(op.XOR, left, right) if operation == op.SDIV else left
        return self._negate_if(self.compare(op.LT, sign, 0), size)

    def _negate_if(self, condition: Atom, value: Atom) -> Atom:
        return self.select(condition, self.binary(op.SUB, number(0, value.width), value), value)

    def _saturate(self, operation: int, left: Atom, right: Atom) -> Atom:
        plain, signed = _SATURATING[operation]
        width, wide = left.width, left.width + 2
        lowest = -(1 << (width - 1)) if signed else 0
        exact = self.binary(
            plain, self.resize(left, wide, signed), self.resize(right, wide, signed)
        )
        raised = self.compute(op.SMAX, [exact, number(lowest, wide)])
        highest = number(lowest + (1 << width) - 1, wide)
        return self.resize(self.compute(op.SMIN, [raised, highest]), width)

    def _reverse(self, value: Atom, unit: int) -> Atom:
        """Swap neighbouring units, then pairs of them, and so on, within a power of two."""
        wide = 1 << (value.width - 1).bit_length()
        result = self.resize(value, wide)
        while unit < wide:
            mask = ((1 << wide) - 1) // ((1 << unit) + 1)
            lowered = self.binary(op.AND, self.binary(op.SRL, result, unit), mask)
            raised = self.binary(op.SHL, self.binary(op.AND, result, mask), unit)
            result, unit = self.binary(op.OR, lowered, raised), 2 * unit
        return self.extract(result, wide - value.width, value.width)

    def _funnel(self, high: Atom, low: Atom, amount: Atom, leftward: bool) -> Atom:
        near = self.resize(self.modulo(amount, high.width), 32)
        far = self.binary(op.SUB, number(high.width, 32), near)
        upper = self.binary(op.SHL, high, near if leftward else far)
        return self.binary(op.OR, upper, self.binary(op.SRL, low, far if leftward else near))


_FOLDS: Final[dict[int, Callable[..., int]]] = {
    op.ADD: operator.add, op.SUB: operator.sub, op.AND: operator.and_, op.OR: operator.or_,
    op.SRL: operator.rshift, op.ZEXT: int, op.TRUNC: int,
    -op.EQ: operator.eq, -op.NE: operator.ne, -op.ULE: operator.le, -op.UGT: operator.gt,
    -op.UGE: operator.ge,
}  # fmt: skip
"""By operation, or by negated condition: enough to choose among numbered registers."""
_EXTREMES: Final = {op.SMIN: op.LT, op.SMAX: op.GT, op.UMIN: op.ULT, op.UMAX: op.UGT}
_SATURATING: Final = {
    op.SADDSAT: (op.ADD, True),
    op.UADDSAT: (op.ADD, False),
    op.SSUBSAT: (op.SUB, True),
    op.USUBSAT: (op.SUB, False),
}
