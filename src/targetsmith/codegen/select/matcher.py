"""Choose the rule for a node: the first that matches, and is worth what it costs.

Rules come in the order of what they could save. One that costs more than the node alone must make
up for it with the nodes that it covers and that nothing else needs.
"""

from typing import final

from targetsmith.codegen.graph.node import NO_NODES, PHI, UNREACHABLE, Node
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rule, Rules, node_key
from targetsmith.codegen.select.shapes import Shape
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID


@final
class Matcher:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        most_slots = max([pattern.slot_count for pattern in rules.patterns], default=0)
        self.slots = [Node(UNREACHABLE, VOID, NO_NODES)] * (most_slots + 1)
        """Of the rule that matched last."""
        self.in_loop = False
        """Whether constants are free, because they will be made before the loop."""
        self.last_effect = 0
        """The number of the last node with an effect before the one being matched."""
        self._block = NONE
        self._saved = 0

    def choose(self, node: Node, destination: int = NONE) -> Rule | None:
        """`destination` is the physical register that the result is wanted in, if there is one."""
        key = node_key(node)
        fallback: Rule | None = None
        for rule in self._rules.candidates(key):
            if rule.needs_destination and not _can_write(rule, destination):
                continue
            if not self.matches(rule.root, node):
                continue
            cost = rule.cost_in_loop if self.in_loop else rule.cost
            is_direct_call = node.op == op.CALL and node.args[0].op == op.SYMBOL
            if (
                cost <= CYCLE
                or is_direct_call
                or cost - self._saved <= self._rules.native.get(key, IMPOSSIBLE)
            ):
                return rule
            fallback = fallback or rule
        if fallback is not None:
            self.matches(fallback.root, node)
        return fallback

    def matches(self, root: Shape, node: Node) -> bool:
        self._block = node.block
        self._saved = 0
        if root.op <= op.UNDEF:
            return root.matches_leaf(node) and root.bind(node, self.slots)
        return self._match_children(root, node, True)

    def _match_children(self, shape: Shape, node: Node, is_alone: bool) -> bool:
        for index, child in enumerate(shape.children):
            if not self._match(child, node.args[index], is_alone):
                return False
        return True

    def _match(self, shape: Shape, node: Node, is_alone: bool) -> bool:
        """`is_alone` says that nothing else needs the nodes between the root and this one."""
        code = shape.op
        if code <= op.UNDEF:
            if not shape.matches_leaf(node):
                return False
            if code != op.VALUE and not self.in_loop:
                self._saved += CYCLE if code == op.CONSTANT else 2 * CYCLE
            return shape.bind(node, self.slots)
        is_load = op.LOAD <= code <= op.UNALIGNED_LOAD
        if node.op != code and not (is_load and node.op == op.LOAD):
            return False
        if node.type != shape.type or node.detail != shape.detail:
            return False
        is_alone = is_alone and node.uses <= 1 and node.block == self._block
        if is_load and (not is_alone or node.has_effect or node.number < self.last_effect):
            return False
        if is_alone:
            self._saved += self._rules.cost_apart(shape)
        elif shape.one_use or _is_step(node):
            return False
        return self._match_children(shape, node, is_alone) and shape.bind(node, self.slots)


def _can_write(rule: Rule, register: int) -> bool:
    emission = rule.emissions[rule.result]
    return (
        register != NONE and emission.opcode.def_allowed[emission.results[0]] >> register & 1 == 1
    )


def _is_step(node: Node) -> bool:
    """Whether this advances a loop's variable. Reading the old value instead would cost a copy."""
    return bool(node.args) and node.args[0].op == PHI and node in node.args[0].args
