"""C++'s integer arithmetic, built as the nodes of a snippet.

Equal nodes are shared and constants are folded as they are made, so whatever depends only on the
features is gone by the time that a snippet is finished.
"""

from typing import Final, NamedTuple, final

from targetsmith.support.errors import Place
from targetsmith.target import snippets as op
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.snippets import NODE_SIZE, Snippet

MAX_DEPTH: Final = 200
MAX_WORK: Final = 5000
"""Nodes that one evaluation may visit."""

_ARITHMETIC: Final = {
    "+": op.ADD, "-": op.SUBTRACT, "*": op.MULTIPLY, "/": op.DIVIDE, "%": op.REMAINDER,
    "&": op.AND, "|": op.OR, "^": op.XOR,
}  # fmt: skip


class Term(NamedTuple):
    """A node and its C++ type. A `bool` has one bit."""

    node: int
    bits: int
    signed: bool


@final
class Terms:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._nodes: list[tuple[int, int, int, int]] = []
        self._numbers: dict[tuple[int, int, int, int], int] = {}
        self._depths: list[int] = []
        self._works: list[int] = []

    def argument(self) -> Term:
        return Term(self._node(op.ARGUMENT), 64, True)

    def number(self, value: int, bits: int = 32, signed: bool = True) -> Term:
        return Term(self._node(op.NUMBER, value), bits, signed)

    def boolean(self, value: bool) -> Term:
        return self.number(int(value), 1, False)

    def constant(self, term: Term) -> int | None:
        opcode, value, _, _ = self._nodes[term.node]
        return value if opcode == op.NUMBER else None

    def convert(self, term: Term, bits: int, signed: bool) -> Term:
        """Keep the low bits. Use `truth` to make a bool."""
        spare = bits - term.bits
        if (signed == term.signed and spare >= 0) or (signed and spare > 0):
            return Term(term.node, bits, signed)
        return self._wrap(term.node, bits, signed)

    def truth(self, term: Term) -> Term:
        return term if term.bits == 1 and not term.signed else self.negate(self.negate(term))

    def negate(self, term: Term) -> Term:
        return self.in_range(term, 0, 0)

    def in_range(self, term: Term, minimum: int, maximum: int) -> Term:
        value = self.constant(term)
        if value is not None:
            return self.boolean(minimum <= value <= maximum)
        return Term(self._node(op.IN_RANGE, term.node, minimum, maximum), 1, False)

    def count(self, opcode: int, term: Term) -> Term:
        """BIT_LENGTH or BIT_COUNT."""
        return Term(self._fold(opcode, self.convert(term, term.bits, False).node, 0), 32, True)

    def choose(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if (then.bits, then.signed) != (otherwise.bits, otherwise.signed):
            then, otherwise = self._common(then, otherwise)
        known = self.constant(condition)
        if known is not None:
            return then if known else otherwise
        if then == otherwise:
            return then
        node = self._node(op.CHOOSE, condition.node, then.node, otherwise.node)
        return Term(node, then.bits, then.signed)

    def binary(self, operator: str, left: Term, right: Term) -> Term:
        if operator == "&&":
            return self.choose(left, self.truth(right), self.boolean(False))
        if operator == "||":
            return self.choose(left, self.boolean(True), self.truth(right))
        if operator in ("<<", ">>"):
            left = self._promote(left)
            if operator == ">>":
                node = self._pair(op.SHIFT_RIGHT, left, right)
                return Term(node, left.bits, left.signed)
            return self._wrap(self._pair(op.SHIFT_LEFT, left, right), left.bits, left.signed)
        left, right = self._common(left, right)
        if operator in _ARITHMETIC:
            node = self._pair(_ARITHMETIC[operator], left, right)
            if operator in "&|^":
                return Term(node, left.bits, left.signed)
            return self._wrap(node, left.bits, left.signed)
        if operator in (">", "<="):
            left, right = right, left
        test = Term(self._pair(op.EQUAL if operator in "==!=" else op.LESS, left, right), 1, False)
        return self.negate(test) if operator in ("!=", "<=", ">=") else test

    def finish(self, root: Term) -> Snippet:
        """The snippet of the nodes that the root needs."""
        needed = {root.node}
        for node in range(root.node, -1, -1):
            if node in needed:
                needed.update(_children(self._nodes[node]))
        offsets = {node: index * NODE_SIZE for index, node in enumerate(sorted(needed))}
        table: list[int] = []
        for node in offsets:
            fields = list(self._nodes[node])
            for index, child in enumerate(_children(self._nodes[node]), 1):
                fields[index] = offsets[child]
            table += fields
        return Snippet(tuple(table))

    def _promote(self, term: Term) -> Term:
        return Term(term.node, 32, True) if term.bits < 32 else term

    def _common(self, left: Term, right: Term) -> tuple[Term, Term]:
        """The usual arithmetic conversions."""
        left, right = self._promote(left), self._promote(right)
        bits = max(left.bits, right.bits)
        signed = (left.signed or left.bits < bits) and (right.signed or right.bits < bits)
        return self.convert(left, bits, signed), self.convert(right, bits, signed)

    def _wrap(self, node: int, bits: int, signed: bool) -> Term:
        return Term(
            self._fold(op.AS_SIGNED if signed else op.AS_UNSIGNED, node, bits), bits, signed
        )

    def _fold(self, opcode: int, child: int, detail: int) -> int:
        kind, value, _, _ = self._nodes[child]
        if kind == op.NUMBER:
            return self._node(op.NUMBER, op.apply(opcode, value, detail))
        return self._node(opcode, child, detail)

    def _pair(self, opcode: int, left: Term, right: Term) -> int:
        first, second = self.constant(left), self.constant(right)
        if first is not None and second is not None:
            return self._node(op.NUMBER, op.apply(opcode, first, second))
        return self._node(opcode, left.node, right.node)

    def _node(self, opcode: int, first: int = 0, second: int = 0, third: int = 0) -> int:
        node = (opcode, first, second, third)
        if node not in self._numbers:
            children = _children(node)
            depth = 1 + max([self._depths[child] for child in children], default=0)
            work = 1 + sum([self._works[child] for child in children])
            if depth > MAX_DEPTH or work > MAX_WORK:
                raise Unsupported("this C++ is too long to evaluate", self._place)
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
            self._depths.append(depth)
            self._works.append(work)
        return self._numbers[node]


def _children(node: tuple[int, int, int, int]) -> list[int]:
    opcode, first, second, third = node
    if opcode <= op.NUMBER:
        return []
    if opcode < op.CHOOSE:
        return [first]
    return [first, second, third] if opcode == op.CHOOSE else [first, second]
