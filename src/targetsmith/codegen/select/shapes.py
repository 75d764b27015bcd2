"""The tree of a pattern, in the form in which it is matched against nodes."""

from typing import final

from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.model import NONE, Argument, Immediate, Transform
from targetsmith.target.selection import Match
from targetsmith.target.snippets import evaluate
from targetsmith.target.types import unsigned


def immediate_value(
    value: int, type: int, argument: Argument, field: Immediate | None, transforms: list[Transform]
) -> int:
    """A constant as an operand takes it: transformed, and unsigned if only that fits."""
    for number in argument.transforms:
        value = evaluate(transforms[number].function, value)
    if field is not None and value < field.minimum and type > 0:
        return unsigned(value, type)
    return value


def fits(value: int, field: Immediate) -> bool:
    return field.minimum <= value <= field.maximum and (value - field.bias) % field.step == 0


@final
class Shape:
    def __init__(self, match: Match, transforms: list[Transform]) -> None:
        self.match = match
        self.op = match.operation
        self.type = match.type
        self.detail = match.detail
        self.slot = match.slot
        self.one_use = match.one_use
        self.children: list[Shape] = [Shape(child, transforms) for child in match.children]
        self.is_repeat = False
        """Its slot is already filled when the matcher gets here."""
        self.only_registers = 0
        """If set, these are the only values that match: no other can be put in them."""
        self.fields: list[tuple[Argument, Immediate]] = []
        """For a constant, the operands that it must fit."""
        self._transforms = transforms
        self._accepted: dict[int, bool] = {}

    def walk(self) -> "list[Shape]":
        """This shape and all within it, in the order of matching."""
        shapes = [self]
        for child in self.children:
            shapes += child.walk()
        return shapes

    def fixed_value(self) -> int | None:
        """That of a constant which has only one."""
        return self.match.value if self.op == op.CONSTANT else None

    def accepts(self, value: int) -> bool:
        answer = self._accepted.get(value)
        if answer is None:
            answer = self._accepted[value] = self._test(value)
        return answer

    def _test(self, value: int) -> bool:
        if self.match.value is not None and value != self.match.value:
            return False
        for test in self.match.tests:
            if not evaluate(test, value):
                return False
        for argument, field in self.fields:
            if not fits(
                immediate_value(value, self.type, argument, field, self._transforms), field
            ):
                return False
        return True

    def matches_leaf(self, node: Node) -> bool:
        if self.op == op.VALUE:
            if self.only_registers:
                return node.op == op.REGISTER and self.only_registers >> node.value & 1 == 1
            return node.type == self.type
        if self.op == op.REGISTER:
            return node.op == op.REGISTER and node.value == self.match.value
        return node.op == self.op and (node.op != op.CONSTANT or self.accepts(node.value))

    def bind(self, node: Node, slots: list[Node]) -> bool:
        if self.is_repeat:
            return slots[self.slot] is node
        if self.slot != NONE:
            slots[self.slot] = node
        return True
