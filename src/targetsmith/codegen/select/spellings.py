"""Other ways to write a node, so that it matches a pattern which says the same differently.

The front end has one form for each computation, in the type that C gives it. A designer writes
another, in the type of a register. Given a node and the part of a pattern that it should match,
`spell` gives an equal node that is more like it. It moves extensions inwards, and exchanges
operations that agree on the known bits. Its nodes are *drafts*: they stand in no block yet.
"""

from typing import Final, final

from targetsmith.codegen.graph.bits import exact_log2, fits_unsigned, infer, low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.select.shapes import Shape
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import signed, unsigned

_EXTREMA: Final = (op.SMIN, op.SMAX, op.UMIN, op.UMAX)
_CLAMPS: Final = (*_EXTREMA, op.SELECTCC)
_SUMS: Final = (op.ADD, op.SUB, op.OR, op.XOR)
SPELT_AS: Final[dict[int, tuple[int, ...]]] = {
    **dict.fromkeys((*_EXTREMA, op.SADDSAT, op.SSUBSAT, op.UADDSAT, op.USUBSAT), _CLAMPS),
    **dict.fromkeys(_SUMS, (*_SUMS, op.SELECTCC)),
    op.SRL: (op.SRA,), op.SRA: (op.SRL,), op.ROTL: (op.ROTR,), op.ROTR: (op.ROTL,),
    op.SEXT: (op.SEXT_INREG,), op.ZEXT: (op.AND,),
}  # fmt: skip
"""For an operation, those that `spell` may put in its place."""


def is_draft(node: Node) -> bool:
    return node.block == NONE and not node.is_leaf()


def is_extension(node: Node) -> bool:
    return op.SEXT <= node.op <= op.ANYEXT


def _draft(code: int, type: int, args: list[Node], detail: int = 0) -> Node:
    node = Node(code, type, args, detail)
    infer(node)
    return node


@final
class Speller:
    def __init__(self, builder: Builder) -> None:
        self._b = builder
        self.departs = False
        """Whether a spelling was taken that legalization would not arrive at by itself."""
        self.is_inverted = False
        """Whether a branch was given the opposite condition."""
        self.loads: list[Node] = []
        """The original loads that were drawn into the pattern."""

    def start(self) -> None:
        self.departs, self.is_inverted, self.loads = False, False, []

    def extended(self, extension: int, value: Node, type: int) -> Node:
        if value.type == type:
            return value
        if value.op == op.CONSTANT:
            zeros = extension == op.ZEXT
            return self._b.constant(
                type, unsigned(value.value, value.type) if zeros else value.value
            )
        if is_extension(value) and (extension != op.ZEXT or value.op == op.ZEXT):
            if extension == op.ANYEXT or value.op != op.ANYEXT:
                return _draft(value.op, type, [value.args[0]])
        return _draft(extension, type, [value])

    def _by(self, code: int, left: Node, right: int) -> Node:
        return _draft(code, left.type, [left, self._b.constant(left.type, right)])

    def spell(self, node: Node, shape: Shape, bits: int) -> Node:
        """Only the low `bits` of the result need to be the node's."""
        code = shape.op
        if code == op.SEXT or code == op.ZEXT:
            return self._as_extension(node, code, shape.children[0].type)
        if node.op == op.CONSTANT:
            return self._solved(node, shape)
        if op.LOAD <= node.op <= op.ZEXTLOAD:
            self.loads.append(node)
        elif is_extension(node) and code != op.ANYEXT:
            node = self._moved_inwards(node, shape, bits)
        if node.op == code == op.STORE and node.args[0].type > 0:
            type = max(node.args[0].type, shape.children[0].type)
            value = self.extended(op.ANYEXT, node.args[0], type)
            return Node(code, node.type, [value, node.args[1]], node.detail)
        if node.op == code and (code == op.SETCC or code == op.SELECTCC or code == op.BRCC):
            return self._comparison(node, shape)
        other = node if node.op == code else self._exchanged(node, shape, bits)
        self.departs = self.departs or other is not node
        return other

    # Types

    def _as_extension(self, node: Node, code: int, source: int) -> Node:
        if node.type <= source or (node.op == code and node.args[0].type == source):
            return node
        if not (node.width <= source if code == op.SEXT else fits_unsigned(node, source)):
            return node
        return _draft(code, node.type, [self._truncated(node, source)])

    def _truncated(self, node: Node, type: int) -> Node:
        if node.op == op.CONSTANT:
            return self._b.constant(type, node.value)
        if is_extension(node) and node.args[0].type <= type:
            return self.extended(node.op, node.args[0], type)
        return _draft(op.TRUNC, type, [node])

    def _moved_inwards(self, node: Node, shape: Shape, bits: int) -> Node:
        """From the extension of an operation to the operation on extended arguments."""
        inner, type, wanted = node.args[0], node.type, shape.op
        extension = op.ANYEXT if bits <= inner.type else node.op
        if inner.op == op.LOAD and op.LOAD <= wanted <= op.ZEXTLOAD:
            self.loads.append(inner)
            code = op.SEXTLOAD if extension == op.SEXT else op.ZEXTLOAD
            return _draft(
                op.LOAD if extension == op.ANYEXT else code, type, inner.args, inner.detail
            )
        if wanted == op.NARROW + inner.op and shape.detail == inner.type and extension != op.ZEXT:
            self.departs = self.departs or not self._b.rules.has_narrow(inner.op, type, inner.type)
            args = [self.extended(op.ANYEXT, arg, type) for arg in inner.args]
            return _draft(wanted, type, args, inner.type)
        if inner.op == wanted or wanted in SPELT_AS.get(inner.op, ()):
            is_sum = inner.op in _SUMS and wanted in _SUMS and inner.op != wanted
            other = self._exchanged(inner, shape, inner.type) if is_sum else inner
            wide = self._widened(other, type, extension, bits)
            if wide is not None:
                is_narrow = self._b.rules.has_narrow(inner.op, type, inner.type)
                self.departs = self.departs or is_narrow or other is not inner
                return wide
        is_cut = inner.op == op.TRUNC and inner.args[0].type == type
        whole = inner.args[0] if is_cut else self.extended(op.ANYEXT, inner, type)
        if wanted == op.SEXT_INREG and node.op == op.SEXT:
            return _draft(wanted, type, [whole], inner.type)
        if wanted == op.AND and node.op == op.ZEXT:
            return self._by(op.AND, whole, low_mask(inner.type))
        return whole if is_cut and extension == op.ANYEXT else node

    def _widened(self, node: Node, type: int, extension: int, bits: int) -> Node | None:
        code, args = node.op, node.args
        if op.SADDSAT <= code <= op.USUBSAT:
            return self._as_clamp(node, type, extension)
        if code == op.SELECTCC:
            values = [self.extended(extension, arg, type) for arg in args[2:]]
            return _draft(code, type, args[:2] + values, node.detail)
        inside = _extension_of_arguments(node, extension, bits)
        if not inside:
            return None
        wide = [self.extended(inside, args[0], type)]
        if len(args) > 1:
            wide.append(
                self.extended(op.ZEXT if op.SHL <= code <= op.SRA else inside, args[1], type)
            )
        return _draft(code, type, wide, node.detail)

    def _as_clamp(self, node: Node, type: int, extension: int) -> Node | None:
        """The front end makes a narrow saturating sum of a wide one that is clamped."""
        is_signed = node.op == op.SADDSAT or node.op == op.SSUBSAT
        inside = op.SEXT if is_signed else op.ZEXT
        if extension != inside and extension != op.ANYEXT:
            return None
        self.departs = True
        code = op.ADD if node.op <= op.UADDSAT else op.SUB
        total = _draft(code, type, [self.extended(inside, arg, type) for arg in node.args])
        highest = low_mask(node.type - is_signed)
        return self._by(op.SMIN, self._by(op.SMAX, total, ~highest if is_signed else 0), highest)

    # Operations

    def _solved(self, constant: Node, shape: Shape) -> Node:
        """A constant as the result of an operation, one of whose arguments the pattern fixes."""
        if len(shape.children) != 2 or constant.type <= 0:
            return constant
        b, code, type, value = self._b, shape.op, constant.type, constant.value
        left, right = shape.children[0].fixed_value(), shape.children[1].fixed_value()
        if code == op.SHL and left == 1 and exact_log2(unsigned(value, type)) >= 0:
            result = self._by(code, b.constant(type, 1), exact_log2(unsigned(value, type)))
        elif right is None:
            return constant
        elif code == op.ADD or code == op.XOR:
            first = value - right if code == op.ADD else value ^ right
            result = self._by(code, b.constant(type, first), right)
        elif code == op.SHL and 0 < right < type and value & low_mask(right) == 0:
            result = self._by(code, b.constant(type, value >> right), right)
        else:
            return constant
        self.departs = True
        return result

    def _exchanged(self, node: Node, shape: Shape, bits: int) -> Node:
        code, wanted, type = node.op, shape.op, node.type
        if wanted not in SPELT_AS.get(code, ()) or len(node.args) != 2:
            return node
        left, right = node.args[0], node.args[1]
        is_constant = right.op == op.CONSTANT
        if code in _EXTREMA:
            return self._other_extremum(node, shape)
        if code == op.SRL or code == op.SRA:
            agrees = left.ones >= 0 or (is_constant and 0 <= right.value <= type - bits)
            return _draft(wanted, type, [left, right]) if agrees else node
        if code == op.ROTL or code == op.ROTR:
            return self._by(wanted, left, -right.value % type) if is_constant else node
        if wanted == op.SELECTCC:
            return self._as_choice(node, shape) if code in _SUMS else node
        if code == op.SUB:
            return node
        if wanted == op.SUB:
            return self._by(wanted, left, -right.value) if code == op.ADD and is_constant else node
        if code == op.XOR and wanted == op.ADD and right.is_constant(-1):
            if left.op == op.SHL and left.args[0].is_constant(-1):  # a mask of low bits
                power = _draft(op.SHL, type, [self._b.constant(type, 1), left.args[1]])
                return self._by(op.ADD, power, -1)
        agrees = code in _SUMS and left.ones & right.ones == 0
        return _draft(wanted, type, [left, right]) if agrees else node

    def _as_choice(self, node: Node, shape: Shape) -> Node:
        """The front end turns a sum that is made on a condition into one with a value or zero."""
        for index in range(1, 0 if node.op == op.SUB else -1, -1):
            kept, choice = node.args[1 - index], self._opened(node.args[index])
            if choice.op == op.SELECTCC and any(arm.is_constant(0) for arm in choice.args[2:]):
                arms = [
                    kept if arm.is_constant(0) else _draft(node.op, node.type, [kept, arm])
                    for arm in choice.args[2:]
                ]
                whole = _draft(op.SELECTCC, node.type, choice.args[:2] + arms, choice.detail)
                return self._comparison(whole, shape)
        return node

    def _opened(self, node: Node) -> Node:
        """With an extension moved inwards, where that is possible."""
        if not is_extension(node) or not node.args[0].args:
            return node
        return self._widened(node.args[0], node.type, node.op, node.type) or node

    def _other_extremum(self, node: Node, shape: Shape) -> Node:
        code, wanted, left, right = node.op, shape.op, node.args[0], node.args[1]
        if left.ones >= 0 and right.ones >= 0:
            code = op.SMIN + (code - op.SMIN) % 2
            if wanted in _EXTREMA and (wanted - code) % 2 == 0:
                return _draft(wanted, node.type, [left, right])
        left = self._opened(left)
        if {code, left.op} != {op.SMIN, op.SMAX}:
            return node
        value, inner = left.args[0], left.args[1]
        low, high = (inner, right) if code == op.SMIN else (right, inner)
        if low.op != op.CONSTANT or high.op != op.CONSTANT or low.value > high.value:
            return node
        return self._clamp(value, low, high, shape) or node

    def _clamp(self, value: Node, low: Node, high: Node, shape: Shape) -> Node | None:
        """With constant bounds, it does not matter which is tested first."""
        above, below = self._by(op.SMAX, value, low.value), self._by(op.SMIN, value, high.value)
        if shape.op == op.SMIN:
            return self._by(op.SMIN, above, high.value)
        if shape.op == op.SMAX:
            return self._by(op.SMAX, below, low.value)
        if shape.op != op.SELECTCC:
            return None
        starts_low = op.SMIN in [child.op for child in shape.children[2:]]
        args = [value, low, low, below] if starts_low else [value, high, high, above]
        choice = _draft(op.SELECTCC, value.type, args, op.LT if starts_low else op.GT)
        return self._comparison(choice, shape)

    # Comparisons

    def _comparison(self, node: Node, shape: Shape) -> Node:
        condition, wanted, type = node.detail, shape.detail, shape.children[0].type
        left, right, values = node.args[0], node.args[1], node.args[2:]
        if 0 < left.type < type:
            is_signed = not condition & op.UNSIGNED and condition != op.EQ and condition != op.NE
            with_sign = is_signed or left.type in self._b.rules.narrow_widths
            extension = op.SEXT if with_sign else op.ZEXT
            left, right = (
                self.extended(extension, left, type),
                self.extended(extension, right, type),
            )
        is_order = condition & 7 not in (op.EQ, op.NE) and wanted & 7 not in (op.EQ, op.NE)
        if (condition ^ wanted) & op.UNSIGNED and is_order and left.type > 0:
            if left.ones >= 0 and right.ones >= 0:
                condition ^= op.UNSIGNED
                self.departs = True
        if (condition ^ wanted) & op.LESS and node.op != op.SETCC:
            condition, values = op.inverted(condition), values[::-1]
            self.departs = True
            self.is_inverted = self.is_inverted or node.op == op.BRCC
        if right.op == op.CONSTANT and right.type > 0:
            if condition == wanted ^ op.EQUAL:
                bound = _moved_bound(condition, right)
                if bound is not None:
                    condition, right = wanted, self._b.constant(right.type, bound)
                    self.departs = True
            elif right.value == 0 and (condition == op.EQ or condition == op.NE):
                left = self._bit_test(left, shape.children[0])
        return _draft(node.op, node.type, [left, right, *values], condition)

    def _bit_test(self, tested: Node, shape: Shape) -> Node:
        """A value that is zero just when this one is, and that has the tested bit lowest."""
        if shape.op != op.AND or shape.children[1].fixed_value() != 1:
            return tested
        whole = self._opened(tested)
        if whole.op != op.AND or shape.children[0].op not in (op.SRL, op.SRA):
            return tested
        for index in range(2):
            mask, position = whole.args[index], None
            if mask.op == op.CONSTANT and exact_log2(unsigned(mask.value, mask.type)) >= 0:
                position = self._b.constant(mask.type, exact_log2(unsigned(mask.value, mask.type)))
            elif mask.op == op.SHL and mask.args[0].is_constant(1):
                position = mask.args[1]
            if position is not None:
                self.departs = True
                shifted = _draft(shape.children[0].op, mask.type, [whole.args[1 - index], position])
                return self._by(op.AND, shifted, 1)
        return tested


def _moved_bound(condition: int, bound: Node) -> int | None:
    """The constant for the same test with equality included, or left out, if there is one."""
    order, type = condition & 7, bound.type
    if order not in (op.LT, op.GE, op.LE, op.GT) or type == 1:
        return None
    view = unsigned if condition & op.UNSIGNED else signed
    moved = view(bound.value, type) + (-1 if order == op.LT or order == op.GE else 1)
    return moved if view(moved, type) == moved else None


def _extension_of_arguments(node: Node, extension: int, bits: int) -> int:
    """That with which a wider operation gives the wanted extension of the node, or 0."""
    code, right = node.op, node.args[-1]
    if op.AND <= code <= op.XOR:
        return extension
    is_any = extension == op.ANYEXT
    with_sign = is_any or extension == op.SEXT or node.ones >= 0
    if code == op.SRL or code == op.SRA:
        if right.op == op.CONSTANT and 0 <= right.value <= node.type - bits:
            return op.ANYEXT
    if op.ADD <= code <= op.SHL:
        return op.ANYEXT if is_any else op.SEXT if with_sign and node.width < node.type else 0
    if code == op.SRA or code == op.SDIV or code == op.SREM or op.SMIN <= code <= op.UMAX:
        return op.SEXT if with_sign else op.ZEXT if code >= op.UMIN else 0
    if code == op.SRL or code == op.UDIV or code == op.UREM or code == op.CTPOP:
        return op.ZEXT if extension != op.SEXT or node.ones >= 0 else 0
    if code == op.ABS:
        return op.SEXT if extension != op.SEXT or right.width < node.type else 0
    return extension if code == op.SEXT_INREG and extension != op.ZEXT else 0
