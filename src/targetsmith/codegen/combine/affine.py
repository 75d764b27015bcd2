"""The values of a loop that are linear in one of its induction variables."""

from typing import Final, final

from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.types import signed

MOST_TERMS: Final = 4


@final
class Variable:
    """A phi that goes up by the same amount on each trip."""

    def __init__(self, phi: Node, start: Node, following: Node, step: int) -> None:
        self.phi = phi
        self.start = start
        self.following = following
        self.step = step


@final
class Affine:
    """`variable * scale * factor + terms + offset`, where only the variable changes in the loop."""

    def __init__(self, variable: Variable | None, scale: int, offset: int) -> None:
        self.variable = variable
        self.scale = scale
        self.factor: Node | None = None
        self.terms: list[tuple[Node, int]] = []
        self.offset = offset

    def family(self) -> tuple[int, ...]:
        """The same for values that differ only in their offsets."""
        terms = sorted([(node.number, weight) for node, weight in self.terms])
        factor = 0 if self.factor is None else self.factor.number
        return (self.scale, factor, *[number for term in terms for number in term])

    def is_the_variable(self) -> bool:
        """Apart from an offset."""
        return self.scale == 1 and self.factor is None and not self.terms

    def times(self, weight: int, bits: int) -> "Affine":
        scale, offset = signed(self.scale * weight, bits), signed(self.offset * weight, bits)
        result = Affine(self.variable, scale, offset)
        result.factor = self.factor
        result.terms = [(node, signed(own * weight, bits)) for node, own in self.terms]
        return result

    def stride(self, b: Builder, distance: Node) -> Node:
        """How far this value moves when its variable moves by `distance`."""
        scaled = b.by(op.MUL, distance, self.scale)
        return scaled if self.factor is None else b.binary(op.MUL, self.factor, scaled)

    def at(self, b: Builder, value: Node) -> Node:
        """This value, where its variable is `value`."""
        total = self.stride(b, value)
        for node, weight in self.terms:
            total = b.binary(op.ADD, b.by(op.MUL, node, weight), total)
        return b.by(op.ADD, total, self.offset)


@final
class LoopValues:
    """Of a loop with one way in and one way back, whose blocks are in reverse post-order."""

    def __init__(self, blocks: list[Block], entry: int) -> None:
        """`entry` is the index of the header's predecessor that lies outside."""
        self.inside = {block.number for block in blocks}
        self.variables: list[Variable] = []
        self.forms: dict[Node, Affine] = {}
        for phi in blocks[0].phis:
            following = phi.args[1 - entry]
            if following.op == op.ADD and following.args[0] is phi:
                if following.args[1].op == op.CONSTANT:
                    variable = Variable(phi, phi.args[entry], following, following.args[1].value)
                    self.variables.append(variable)
                    self.forms[phi] = Affine(variable, 1, 0)
        for block in blocks if self.variables else []:
            for node in block.nodes:
                if op.ADD <= node.op <= op.MUL or node.op == op.SHL:
                    form = self._derive(node)
                    if form is not None:
                        self.forms[node] = form

    def is_invariant(self, node: Node) -> bool:
        return node.is_leaf() or node.block not in self.inside

    def _form(self, node: Node) -> Affine | None:
        if node.op == op.CONSTANT:
            return Affine(None, 0, node.value)
        if not self.is_invariant(node):
            return self.forms.get(node)
        form = Affine(None, 0, 0)
        form.terms = [(node, 1)]
        return form

    def _derive(self, node: Node) -> Affine | None:
        bits, second = node.type, node.args[1]
        left, right = self._form(node.args[0]), self._form(second)
        if left is None or right is None:
            return None
        if node.op == op.ADD or node.op == op.SUB:
            return _sum(left, right if node.op == op.ADD else right.times(-1, bits), bits)
        if second.op == op.CONSTANT and (node.op == op.MUL or 0 <= second.value < bits):
            return left.times(second.value if node.op == op.MUL else 1 << second.value, bits)
        if node.op == op.MUL and self.is_invariant(second):
            return _product(left, second)
        if node.op == op.MUL and self.is_invariant(node.args[0]):
            return _product(right, node.args[0])
        return None


def _sum(left: Affine, right: Affine, bits: int) -> Affine | None:
    if left.variable is None:
        left, right = right, left
    if right.variable is not None:
        if right.variable is not left.variable or right.factor is not left.factor:
            return None
    scale, offset = signed(left.scale + right.scale, bits), signed(left.offset + right.offset, bits)
    result = Affine(left.variable, scale, offset)
    result.factor = left.factor
    result.terms = left.terms + right.terms
    return result if len(result.terms) <= MOST_TERMS else None


def _product(form: Affine, factor: Node) -> Affine | None:
    if form.variable is None or form.factor is not None or form.terms:
        return None
    result = Affine(form.variable, form.scale, 0)
    result.factor = factor
    result.terms = [(factor, form.offset)] if form.offset else []
    return result
