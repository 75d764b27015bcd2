"""Match patterns with several roots, such as an access that also advances its pointer.

One root is the *anchor*: the access, if there is one. The others are found among the users of the
anchor's operands. All become one FUSED node in the anchor's place, if their operands are ready
there, their results are not needed before, and the instruction costs less than they do apart.
"""

from typing import Final, final

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import FUSED, NO_NODES, OUTPUT, Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.graph.users import Users, insert_before
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rule, Rules, node_key
from targetsmith.codegen.select.shapes import Shape
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_VARIABLE, NONE
from targetsmith.target.types import VOID

MOST_USERS: Final = 32
"""Of one value, that are searched for a further root."""
MOST_RAISED: Final = 8
"""Nodes that are looked at to move one operand up to the anchor."""


def is_access(code: int) -> bool:
    return op.LOAD <= code <= op.STORE


@final
class JointRules:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.anchors: dict[int, list[tuple[int, int]]] = {}
        """By an operation, the numbers of rules and of their roots that it may anchor."""
        for number, pattern in enumerate(rules.patterns):
            codes = [root.operation for root in pattern.roots]
            accesses = [index for index, code in enumerate(codes) if is_access(code)]
            computes = [op.ADD <= code % op.NARROW <= op.STORE for code in codes]
            if len(codes) > 1 and len(accesses) < 2 and all(computes):
                for index in accesses or range(len(codes)):
                    code = op.LOAD if op.LOAD <= codes[index] < op.STORE else codes[index]
                    self.anchors.setdefault(code, []).append((number, index))

    def anchored_by(self, node: Node) -> list[tuple[int, int]]:
        return self.anchors.get(op.LOAD if op.LOAD <= node.op < op.STORE else node.op, [])

    def cost_apart(self, node: Node) -> int:
        return self.rules.native.get(node_key(node), CYCLE)

    def cost_together(self, anchor: Node, other: Node) -> int:
        """That of the cheapest instruction for just these two nodes."""
        best = IMPOSSIBLE
        for number, index in self.anchored_by(anchor):
            rule, slots = self.rules.rule(number), dict[int, Node]()
            if len(rule.roots) == 2 and _matches(rule.roots[index], anchor, slots):
                if _matches(rule.roots[1 - index], other, slots):
                    best = min(best, rule.cost)
        return best


def _matches(shape: Shape, node: Node, slots: dict[int, Node]) -> bool:
    if shape.op <= op.UNDEF:
        if not shape.matches_leaf(node):
            return False
    else:
        serves = node.op == op.LOAD and op.LOAD < shape.op < op.STORE
        if (node.op != shape.op and not serves) or node.type != shape.type:
            return False
        if node.detail != shape.detail:
            return False
        for index, child in enumerate(shape.children):
            if is_access(child.op) or not _matches(child, node.args[index], slots):
                return False
    return shape.slot == NONE or slots.setdefault(shape.slot, node) is node


def join_roots(function: Function, joint: JointRules) -> None:
    if joint.anchors:
        _Joiner(function, joint).run()


@final
class _Joiner:
    def __init__(self, function: Function, joint: JointRules) -> None:
        self._function = function
        self._joint = joint
        self._flow = Flow(function)
        self._users = Users(function)
        self._inserted: dict[Node, list[Node]] = {}
        self._pinned: set[Node] = set()
        """The operands of what was joined, which may now be needed earlier than `_users` says."""

    def run(self) -> None:
        for block in self._function.blocks:
            for node in block.nodes:
                for number, index in self._joint.anchored_by(node):
                    if node.replacement is None:
                        self._attempt(number, index, node)
        if self._inserted:
            insert_before(self._function, self._inserted)
            prune(self._function)

    def _attempt(self, number: int, index: int, anchor: Node) -> None:
        rule, slots = self._joint.rules.rule(number), dict[int, Node]()
        if not _matches(rule.roots[index], anchor, slots):
            return
        roots: list[Node] = []
        for shape in rule.roots:
            root = anchor if shape is rule.roots[index] else self._find(shape, anchor, slots)
            if root is None or root in roots:
                return
            roots.append(root)
        args = slot_arguments(rule, slots)
        raised: list[Node] = []
        if all(self._can_be_ready(arg, anchor, roots, raised) for arg in args):
            apart = sum([self._joint.cost_apart(root) for root in roots])
            if rule.cost + CYCLE * self._copies(rule, args, anchor, roots) < apart:
                self._raise(raised, anchor)
                self._join(number, args, anchor, roots)

    def _find(self, shape: Shape, anchor: Node, slots: dict[int, Node]) -> Node | None:
        for node in self._above(shape, slots):
            bound = slots.copy()
            if node.replacement is None and _matches(shape, node, bound):
                if node not in self._pinned and self._can_move(node, anchor):
                    slots.update(bound)
                    return node
        return None

    def _above(self, shape: Shape, slots: dict[int, Node]) -> list[Node]:
        """The nodes that may match a shape, because they use what it is known to."""
        if shape.op == op.VALUE and shape.slot in slots:
            return [slots[shape.slot]]
        for child in shape.children:
            uses = [use for node in self._above(child, slots) for use in self._users.of(node)]
            if uses:
                return [use.user for use in uses if use.user.op == shape.op][:MOST_USERS]
        return []

    def _can_be_ready(
        self, value: Node, anchor: Node, roots: list[Node], raised: list[Node]
    ) -> bool:
        """Adds to `raised` the arithmetic that has to move up to the anchor for it, users first."""
        pending, dominators = [value], self._flow.dominators
        for node in pending:
            if node in roots or len(pending) > MOST_RAISED:
                return False
            if node.is_leaf():
                continue
            if self._users.places[node] < self._users.places[anchor]:
                if not dominators.dominates(node.block, anchor.block):
                    return False
            elif op.ADD <= node.op <= op.SRA and dominators.dominates(anchor.block, node.block):
                raised.append(node)
                pending += node.args
            else:
                return False
        return True

    def _raise(self, raised: list[Node], anchor: Node) -> None:
        nodes = self._inserted[anchor] = []
        for node in reversed(raised):
            if node.replacement is None:
                twin = node.replacement = Node(node.op, node.type, node.args)
                twin.number = node.number
                nodes.append(twin)
                self._pinned.update(node.args)

    def _can_move(self, node: Node, anchor: Node) -> bool:
        place = self._users.places[anchor]
        if node.block != anchor.block:
            loops, may_trap = self._flow.loops, op.SDIV <= node.op % op.NARROW <= op.UREM
            if may_trap or loops.innermost[node.block] is not loops.innermost[anchor.block]:
                return False
            return self._flow.dominators.dominates(anchor.block, node.block)
        return all(use.place >= place for use in self._users.of(node))

    def _copies(self, rule: Rule, args: list[Node], anchor: Node, roots: list[Node]) -> int:
        """How many of the operands that the instruction overwrites are still needed."""
        emission, place = rule.emissions[rule.result], self._users.places[anchor]
        loops, count = self._flow.loops.innermost, 0
        for tie in emission.opcode.ties:
            if tie != NONE and emission.uses[tie].source == FROM_VARIABLE:
                value = args[emission.uses[tie].value]
                later = [use.user for use in self._users.of(value) if use.place > place]
                count += (
                    value.is_leaf()
                    or loops[value.block] is not loops[anchor.block]
                    or any(user not in roots for user in later)
                )
        return count

    def _join(self, number: int, args: list[Node], anchor: Node, roots: list[Node]) -> None:
        values = [root for root in roots if root.type != VOID]
        fused = Node(FUSED, values[0].type, args)
        fused.value, fused.number, fused.has_effect = number, anchor.number, anchor.has_effect
        nodes = self._inserted[anchor]
        nodes.append(fused)
        anchor.replacement = fused
        self._pinned.update(args)
        for index, root in enumerate(values):
            output = root.replacement = Node(OUTPUT, root.type, [fused], index)
            output.number = root.number
            nodes.append(output)
            self._users.places[root] = self._users.places[anchor]


def slot_arguments(rule: Rule, slots: dict[int, Node]) -> list[Node]:
    """Those of a FUSED node. A slot that no instruction reads keeps nothing alive."""
    args = [Node(op.UNDEF, VOID, NO_NODES)] * rule.slot_count
    for step in rule.pattern.steps:
        for argument in step.arguments:
            if argument.source == FROM_VARIABLE and argument.value in slots:
                args[argument.value] = slots[argument.value]
    return args
