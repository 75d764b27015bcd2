"""Find the cheapest derivation of each operation that the CPU lacks.

A *goal* is an operation with its types, and with its constant operand where that matters. Each
rewrite for a goal is tried on stand-in operands, which shows what it costs and which further goals
it needs. Costs are then relaxed over all the goals reached, as in Bellman and Ford's algorithm, so
cyclic derivations never win. Goals are planned when they first turn up, and remembered.
"""

from typing import Final, final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.node import CHOICE, Node
from targetsmith.codegen.graph.parts import assemble
from targetsmith.codegen.legalize.helpers import rank
from targetsmith.codegen.legalize.library import LIBRARY, Rewrite
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rules, node_key
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID

STEP_COST: Final = 1
"""Of using a rewrite at all, so that the shorter of two equal derivations wins."""
CHOICE_COST: Final = 3 * CYCLE // 2
"""Of a select as a branch, on top of the branch itself."""


@final
class Derivation:
    """What a rewrite built, from the block `entry` on, for the example of a plan."""

    def __init__(self, rewrite: Rewrite, entry: Block, result: Node, trial: "_Trial") -> None:
        self.rewrite = rewrite
        self.entry = entry
        self.result = result
        self.cost = trial.cost
        self.needs: list[Plan] = trial.needs
        self.stand_ins: list[tuple[Node, Node, Block]] = trial.stand_ins
        """Each node that needs a plan, what took its place, and where."""


@final
class Plan:
    def __init__(self, example: Node) -> None:
        self.example = example
        self.cost = IMPOSSIBLE
        self.derivations: list[Derivation] = []
        self.best: Derivation | None = None
        """None where the operation stays as it is, or is impossible."""


def _deciding_operand(node: Node) -> int:
    """The index of the constant argument that a goal includes, or NONE."""
    code = node.op
    if code == op.MUL or op.SHL <= code <= op.UREM or code == op.FSHL or code == op.FSHR:
        return len(node.args) - 1 if node.args[-1].op == op.CONSTANT else NONE
    if code == op.BRCC or code == op.SETCC or code == op.SELECTCC:
        return 1 if node.args[1].is_constant(0) else NONE
    return NONE


def _may_beat_native(node: Node) -> bool:
    code = node.op
    return (code == op.MUL or op.SDIV <= code <= op.UREM) and node.args[1].op == op.CONSTANT


@final
class Planner:
    def __init__(self, rules: Rules, ceiling: int, optimize_size: bool) -> None:
        """Only helpers of a rank below `ceiling` are called."""
        self.rules = rules
        self.ceiling = ceiling
        self._optimize_size = optimize_size
        self._plans: dict[int, Plan] = {}
        self._unexplored: list[Plan] = []

    def direct_cost(self, node: Node) -> int:
        """The cost of a node that needs no plan, or IMPOSSIBLE."""
        cost = self.rules.native.get(node_key(node), IMPOSSIBLE)
        if cost < IMPOSSIBLE:
            return IMPOSSIBLE if cost > CYCLE and _may_beat_native(node) else cost
        return self.rules.flat_cost(node) if node.op in LIBRARY else 0

    def plan(self, node: Node) -> Plan:
        plan = self.goal(node)
        explored: list[Plan] = []
        while self._unexplored:
            explored.append(self._unexplored.pop())
            self._explore(explored[-1])
        explored.reverse()
        while sum([_relax(each) for each in explored]):
            pass
        return plan

    def goal(self, node: Node) -> Plan:
        key, index = node_key(node), _deciding_operand(node)
        if index != NONE:
            key += 2 * node.args[index].value + 1 << 48
        plan = self._plans.get(key)
        if plan is None:
            plan = self._plans[key] = Plan(Node(node.op, node.type, node.args.copy(), node.detail))
            self._unexplored.append(plan)
        return plan

    def _explore(self, plan: Plan) -> None:
        example = plan.example
        plan.cost = self.rules.native.get(node_key(example), IMPOSSIBLE)
        kept = _deciding_operand(example)
        function = Function("", "")
        function.optimize_size = self._optimize_size
        trial = _Trial(self)
        b = Builder(function, self.rules, trial)
        args = [
            b.constant(arg.type, arg.value) if index == kept else stand_in(b, arg.type)
            for index, arg in enumerate(example.args)
        ]
        example.args = args
        for rewrite in LIBRARY[example.op]:
            entry = function.new_block()
            b.enter(entry)
            if example.op == op.BRCC:
                b.block.link(function.new_block())
                b.block.link(function.new_block())
            trial.cost, trial.needs, trial.stand_ins = STEP_COST, [], []
            result = rewrite(b, example)
            if result is not None:
                plan.derivations.append(Derivation(rewrite, entry, result, trial))


def stand_in(b: Builder, type: int) -> Node:
    return assemble(b, type, lambda part: b.read(0, part))


def _relax(plan: Plan) -> bool:
    before = plan.cost
    for derivation in plan.derivations:
        cost = derivation.cost
        for need in derivation.needs:
            cost += need.cost
        if cost < plan.cost:
            plan.cost, plan.best = cost, derivation
    return plan.cost < before


class Native(Policy):
    """The policies under which only what the CPU has may stay."""

    def __init__(self, planner: Planner) -> None:
        super().__init__(splits=True)
        self.planner = planner

    def has(self, code: int, type: int, source: int, detail: int) -> bool:
        return self.planner.rules.has(code, type, source, detail)

    def may_call(self, helper: str) -> bool:
        return rank(helper) < self.planner.ceiling


@final
class _Trial(Native):
    """Adds up what a rewrite builds, and puts stand-ins for whatever needs a plan of its own."""

    def __init__(self, planner: Planner) -> None:
        super().__init__(planner)
        self.cost = 0
        self.needs: list[Plan] = []
        self.stand_ins: list[tuple[Node, Node, Block]] = []

    def charge(self, cost: int) -> None:
        self.cost += cost

    def lower(self, builder: Builder, node: Node) -> Node | None:
        if node.op == CHOICE:
            self.cost += CHOICE_COST
            self._count(Node(op.BRCC, VOID, node.args[:2], node.detail))
        elif not self._count(node):
            result = node if node.type == VOID else stand_in(builder, node.type)
            self.stand_ins.append((node, result, builder.block))
            return result
        return None

    def _count(self, node: Node) -> bool:
        cost = self.planner.direct_cost(node)
        if cost < IMPOSSIBLE:
            self.cost += cost
        else:
            self.needs.append(self.planner.goal(node))
        return cost < IMPOSSIBLE
