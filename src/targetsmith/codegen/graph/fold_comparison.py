"""Simplification of the nodes that compare their first two arguments.

The canonical form has any constant on the right, compares with zero where it can, and otherwise
with "less" or "not less", which is what immediates are offered for. A test of another comparison's
result becomes that comparison.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.evaluate import holds
from targetsmith.codegen.graph.node import CHOICE, Node
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, unsigned

if TYPE_CHECKING:
    from targetsmith.codegen.graph.builder import Builder


def fold_comparison(b: Builder, node: Node) -> Node | None:
    args = node.args
    if len(args) == 4 and args[2] is args[3]:
        return args[2]
    if node.detail & op.FLOAT:
        outcomes = node.detail & 15
        return _decide(b, node, outcomes == 15) if outcomes in (0, 15) else None
    while True:
        outcomes = _possible_outcomes(node)
        if outcomes & node.detail == 0 or outcomes & ~node.detail == 0:
            return _decide(b, node, outcomes & node.detail != 0)
        if not _simplify(b, node):
            break
    if node.op == op.SETCC and args[1].is_constant(0) and args[0].ones == 1:
        if node.detail == op.NE:
            return b.resize(args[0], node.type)
        if node.detail == op.EQ:
            return b.by(op.XOR, b.resize(args[0], node.type), 1)
    if (
        node.op == CHOICE
        and args[1].is_constant(0)
        and args[0].ones == 1
        and args[0].type == node.type
    ):
        return _mask_with_flag(b, node)
    return None


def _mask_with_flag(b: Builder, node: Node) -> Node | None:
    """A choice between zero and a value, by what is 0 or 1 already, needs no branch."""
    flag, type = node.args[0], node.type
    if node.detail != op.EQ and node.detail != op.NE:
        return None
    if not all(b.rules.has(code, type, type) for code in (op.ADD, op.SUB, op.AND)):
        return None
    if_clear, if_set = (
        node.args[2 if node.detail == op.EQ else 3],
        node.args[3 if node.detail == op.EQ else 2],
    )
    if if_clear.is_constant(0):
        return b.binary(op.AND, b.negate(flag), if_set)
    return b.binary(op.AND, b.by(op.ADD, flag, -1), if_clear) if if_set.is_constant(0) else None


def _decide(b: Builder, node: Node, outcome: bool) -> Node:
    if node.op == op.BRCC:
        return b.decide(outcome)
    if node.op == op.SETCC:
        return b.constant(node.type, int(outcome))
    return node.args[2 if outcome else 3]


def _possible_outcomes(node: Node) -> int:
    left, right = node.args[0], node.args[1]
    if left is right and left.op != op.UNDEF:
        return op.EQUAL
    if right.op != op.CONSTANT:
        return op.EQUAL | op.LESS | op.GREATER
    value, kind = right.value, node.detail & op.UNSIGNED
    if left.op == op.CONSTANT:
        is_less = holds(op.LESS | kind, left.type, left.value, value)
        return op.EQUAL if left.value == value else op.LESS if is_less else op.GREATER
    outcomes = op.LESS | op.GREATER | (0 if value & ~left.ones else op.EQUAL)
    if left.ones >= 0:
        if value <= 0 and (value == 0 or not kind):
            outcomes &= ~op.LESS
        elif value < 0 or value >= left.ones:
            outcomes &= ~op.GREATER
    elif kind and (value == 0 or value == -1):
        outcomes &= ~(op.LESS if value == 0 else op.GREATER)
    return outcomes


def _become(b: Builder, node: Node, condition: int, left: Node, right: Node) -> bool:
    """Change what a node compares, if the policy has that comparison."""
    code, type = (op.BRCC, VOID) if node.op == CHOICE else (node.op, node.type)
    if not b.policy.has(code, type, left.type, condition):
        return False
    node.detail = condition
    node.args[0], node.args[1] = left, right
    return True


def _simplify(b: Builder, node: Node) -> bool:
    condition, left, right = node.detail, node.args[0], node.args[1]
    if right.op != op.CONSTANT:
        return left.op == op.CONSTANT and _become(b, node, op.swapped(condition), right, left)
    if condition == op.EQ or condition == op.NE:
        return _simplify_equality(b, node, left, right.value)
    return _simplify_bound(b, node, left, right.value)


def _simplify_bound(b: Builder, node: Node, left: Node, value: int) -> bool:
    condition, type = node.detail, left.type
    zero = b.constant(type, 0)
    order = condition & 7
    is_strict_bound = order == op.LT or order == op.GE
    if condition & op.UNSIGNED:
        if value == int(is_strict_bound):
            return _become(b, node, op.EQ if condition & op.LESS else op.NE, left, zero)
        if is_strict_bound or value == -1:
            return False
        return _become(b, node, condition ^ op.EQUAL, left, b.constant(type, value + 1))
    if type == 1:
        return False
    if is_strict_bound:
        to_zero = value == 1 and node.op != op.SETCC
        return to_zero and _become(b, node, condition ^ op.EQUAL, left, zero)
    if value == 0 or unsigned(value, type) == low_mask(type - 1):
        return False
    return _become(b, node, condition ^ op.EQUAL, left, b.constant(type, value + 1))


def _simplify_equality(b: Builder, node: Node, left: Node, value: int) -> bool:
    condition, type = node.detail, left.type
    if value:
        only_one_bit = value == left.ones and value > 0 and value & (value - 1) == 0
        return only_one_bit and _become(b, node, op.inverted(condition), left, b.constant(type, 0))
    code, args = left.op, left.args
    if code == op.XOR and left.ones == 1 and args[1].op == op.CONSTANT and args[1].value == 1:
        return _become(b, node, op.inverted(condition), args[0], node.args[1])
    if code == op.ZEXT and args[0].type == 1:
        return False
    if (code == op.ZEXT or code == op.SEXT) and b.registers.holds(args[0].type):
        return _become(b, node, condition, args[0], b.constant(args[0].type, 0))
    if code == op.SETCC:
        holds_if_set = True
    elif code == CHOICE and args[2].op == op.CONSTANT and args[3].op == op.CONSTANT:
        if (args[2].value == 0) == (args[3].value == 0):
            return False
        holds_if_set = args[2].value != 0
    else:
        return False
    source = args[0].type
    if not b.registers.holds(source) and not 0 < source < b.registers.word:
        if source < 0 or left.block != b.block.number:  # too costly to compare twice
            return False
    inner = left.detail if holds_if_set == (condition == op.NE) else op.inverted(left.detail)
    if inner & op.FLOAT and not b.rules.has(op.BRCC, VOID, source, inner):
        return False
    return _become(b, node, inner, args[0], args[1])
