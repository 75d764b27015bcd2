"""How to build a constant that no pattern gives: by shifts and additions from one that some does.

The search is greedy: take off the widest low part that one instruction can add, shift out the
zeros that this leaves, and go on. A float is built as an integer and moved over. Where
that costs more than a load, the constant is loaded.
"""

from typing import Final, final

from targetsmith.codegen.graph.bits import low_mask, trailing_zeros
from targetsmith.codegen.graph.node import NO_NODES, PAIR, Node
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rules
from targetsmith.target import operations as op
from targetsmith.target.types import signed, unsigned

MOST_COST: Final = 3 * CYCLE
"""A constant that costs more than this to build is loaded instead, where that is possible."""


def constant_leaf(type: int, value: int) -> Node:
    node = Node(op.CONSTANT, type, NO_NODES)
    node.value = signed(value, abs(type))
    return node


@final
class Recipe:
    def __init__(self, tree: Node, cost: int) -> None:
        self.tree = tree
        self.cost = cost


def build_constant(rules: Rules, type: int, value: int) -> Recipe:
    """The cost is IMPOSSIBLE if there is no way."""
    if type < 0:
        return _build_float(rules, type, value)
    best = _build(rules, type, value)
    if value > 0 and best.cost > 2 * CYCLE:
        zeros = type - value.bit_length()
        for filler in (low_mask(zeros), 0):
            shifted = _build(rules, type, signed(value << zeros | filler, type))
            best = _cheaper(best, _apply(rules, op.SRL, shifted, zeros))
    return best


def _build_float(rules: Rules, type: int, value: int) -> Recipe:
    """From an integer register. Crossing over counts twice, since a load is as short as most."""
    best = Recipe(constant_leaf(type, value), IMPOSSIBLE)
    for integer in rules.registers.integer_types:
        ways = [(op.BITCONVERT, 0), (op.NARROW + op.BITCONVERT, -type)]
        for code, detail in ways if value else [*ways, (op.SINT_TO_FP, 0)]:
            if rules.has(code, type, integer, detail):
                bits = build_constant(rules, integer, value)
                tree = Node(code, type, [bits.tree], detail)
                best = _cheaper(best, Recipe(tree, bits.cost + 2 * rules.flat_cost(tree)))
    return best


def _cheaper(first: Recipe, second: Recipe) -> Recipe:
    return second if second.cost < first.cost else first


def _apply(rules: Rules, code: int, left: Recipe, right: int) -> Recipe:
    type = left.tree.type
    node = Node(code, type, [left.tree, constant_leaf(type, right)])
    return Recipe(node, left.cost + _cost_with_constant(rules, node))


def _cost_with_constant(rules: Rules, node: Node) -> int:
    """The cost of a node whose second argument is an immediate, or takes one pattern to make."""
    best = IMPOSSIBLE
    for rule in rules.candidates_for(node):
        if rule.is_flat and not rule.needs_destination and not rule.root.children[0].only_registers:
            first, operand = rule.root.children[0], rule.root.children[1]
            if (
                first.op == op.VALUE
                and not operand.is_repeat
                and operand.matches_leaf(node.args[1])
            ):
                extra = rules.flat_cost(node.args[1]) if operand.op == op.VALUE else 0
                best = min(best, rule.cost + extra)
    return best


def _build(rules: Rules, type: int, value: int) -> Recipe:
    leaf = constant_leaf(type, value)
    direct = Recipe(leaf, rules.flat_cost(leaf))
    if direct.cost < IMPOSSIBLE:
        return direct
    if rules.registers.has_halves(type):
        low = build_constant(rules, type // 2, signed(value, type // 2))
        high = build_constant(rules, type // 2, value >> type // 2)
        return Recipe(Node(PAIR, type, [low.tree, high.tree]), low.cost + high.cost)
    if value == 0:
        return direct
    if value < 0 and rules.flat_cost(constant_leaf(type, -1)) >= IMPOSSIBLE:
        if rules.has(op.SUB, type, type) and value != -(1 << type - 1):
            zero, size = _build(rules, type, 0), _build(rules, type, -value)
            return Recipe(Node(op.SUB, type, [zero.tree, size.tree]), zero.cost + size.cost + CYCLE)
        value = unsigned(value, type)
    if value & 1 == 0:
        zeros = trailing_zeros(value)
        return _shift_left(rules, _build(rules, type, value >> zeros), zeros)
    return _add_low_part(rules, direct, value)


def _add_low_part(rules: Rules, failure: Recipe, value: int) -> Recipe:
    type = failure.tree.type
    stand_in = Recipe(failure.tree, 0)
    for most_cost in (CYCLE, IMPOSSIBLE - 1):
        for bits in range(min(type // 2, abs(value).bit_length() - 1), 0, -1):
            for code, low in (
                (op.ADD, signed(value, bits)),
                (op.OR, unsigned(value, bits)),
                (op.ADD, unsigned(value, bits)),
            ):
                if _apply(rules, code, stand_in, low).cost <= most_cost:
                    return _apply(rules, code, _build(rules, type, signed(value - low, type)), low)
    return failure


def _shift_left(rules: Rules, recipe: Recipe, amount: int) -> Recipe:
    while amount and recipe.cost < IMPOSSIBLE:
        step = amount
        while step and _apply(rules, op.SHL, recipe, step).cost >= IMPOSSIBLE:
            step -= 1
        if step:
            recipe = _apply(rules, op.SHL, recipe, step)
        else:
            doubled = Node(op.ADD, recipe.tree.type, [recipe.tree, recipe.tree])
            recipe = Recipe(doubled, recipe.cost + rules.flat_cost(doubled))
        amount -= max(step, 1)
    return recipe
