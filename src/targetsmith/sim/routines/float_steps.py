"""Floating-point operations as micro-operations.

Those that round are one step each. Comparing, choosing and classifying need only the order of bit
patterns, so they are written here once, in integer steps, for both engines.
"""

from typing import final

from targetsmith.sim.routines import micro
from targetsmith.sim.routines.micro import Atom, Builder, Micro, number
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.semantics import FRACTION_BITS, Value, canonical_nan, infinity


@final
class FloatSteps:
    def __init__(self, build: Builder, flags: Atom) -> None:
        """`flags` is a variable, to which each operation adds those that it raises."""
        self.build = build
        self.flags = flags

    def compute(self, value: Value, arguments: list[Atom], guard: Atom) -> Atom:
        operation, build = value.operation, self.build
        if operation == op.SETCC:
            return self._compare(value.detail, arguments[0], arguments[1], guard)
        if operation in (op.FMINNUM, op.FMAXNUM):
            return self._extreme(operation == op.FMINNUM, arguments[0], arguments[1], guard)
        if operation == op.FCLASS:
            return self._classify(arguments[0])
        is_unknown = build.compare(op.UGT, arguments[-1], form.NEAREST_AWAY)
        build.emit(micro.STOP, 0, guard=build.both(guard, is_unknown), detail=form.BAD_ROUNDING)
        is_silent = operation == op.FINTEGRAL and not value.detail
        kept = build.binary(op.OR, self.flags, ~form.INEXACT) if is_silent else None
        result = build.emit(
            micro.FLOAT, value.type, *arguments, self.flags, guard=guard, detail=operation
        )
        if kept is not None:
            flags = build.binary(op.AND, self.flags, kept)
            build.steps.append(Micro(micro.ASSIGN, self.flags, [flags], guard))
        return result

    def _compare(self, condition: int, left: Atom, right: Atom, guard: Atom) -> Atom:
        """Asking which is greater signals for any NaN."""
        build, outcomes = self.build, condition & (op.LESS | op.EQUAL | op.GREATER)
        unordered = build.binary(op.OR, self._is_nan(left), self._is_nan(right))
        is_quiet = bool(outcomes & op.LESS) == bool(outcomes & op.GREATER)
        self._raise_invalid(self._signals(left, right) if is_quiet else unordered, guard)
        if outcomes in (0, op.LESS | op.EQUAL | op.GREATER):
            holds = number(int(outcomes != 0), 1)
        else:
            holds = build.compare(outcomes, self._rank(left, 0), self._rank(right, 0))
        return build.select(unordered, number(int(bool(condition & op.UNORDERED)), 1), holds)

    def _extreme(self, is_least: bool, left: Atom, right: Atom, guard: Atom) -> Atom:
        build = self.build
        self._raise_invalid(self._signals(left, right), guard)
        relation = op.LT if is_least else op.GT
        is_left = build.compare(relation, self._rank(left, -1), self._rank(right, -1))
        chosen = build.select(self._is_nan(right), left, build.select(is_left, left, right))
        chosen = build.select(self._is_nan(left), right, chosen)
        nan = number(canonical_nan(left.width), left.width)
        return build.select(self._is_nan(chosen), nan, chosen)

    def _classify(self, value: Atom) -> Atom:
        """Count the bounds that the magnitude reaches, outwards from the zeros in the middle."""
        build, width = self.build, value.width
        magnitude, top = self._magnitude(value), infinity(width)
        reached = number(0, form.CLASS_BITS)
        for bound in (1, 1 << FRACTION_BITS[width], top, top + 1, canonical_nan(width)):
            reaches = build.resize(build.compare(op.UGE, magnitude, bound), reached.width)
            reached = build.binary(op.ADD, reached, reaches)
        is_negative = build.both(
            build.compare(op.LT, value, 0), build.compare(op.ULE, magnitude, top)
        )
        below = build.binary(op.SUB, number(3, reached.width), reached)
        index = build.select(is_negative, below, build.binary(op.ADD, reached, 4))
        return build.binary(op.SHL, number(1, reached.width), index)

    def _magnitude(self, value: Atom) -> Atom:
        return self.build.binary(op.AND, value, (1 << (value.width - 1)) - 1)

    def _rank(self, value: Atom, of_negative_zero: int) -> Atom:
        """A signed integer that is ordered as the numbers are."""
        build = self.build
        below = build.binary(op.SUB, number(of_negative_zero, value.width), self._magnitude(value))
        return build.select(build.compare(op.LT, value, 0), below, value)

    def _is_nan(self, value: Atom) -> Atom:
        return self.build.compare(op.UGT, self._magnitude(value), infinity(value.width))

    def _signals(self, left: Atom, right: Atom) -> Atom:
        build, quiet = self.build, canonical_nan(left.width)
        each = [
            build.both(self._is_nan(value), build.compare(op.ULT, self._magnitude(value), quiet))
            for value in (left, right)
        ]
        return build.binary(op.OR, each[0], each[1])

    def _raise_invalid(self, condition: Atom, guard: Atom) -> None:
        build = self.build
        raised = build.binary(op.OR, self.flags, form.INVALID)
        build.steps.append(Micro(micro.ASSIGN, self.flags, [raised], build.both(guard, condition)))
