"""Rebuild a function from operations that patterns cover, on types that registers hold.

Sign extensions in a register and selects that will be branches are left for `expand`, since the
combiner in between removes many of the former and sees through the latter.
"""

from typing import Final, final

from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import WIDEST_INTEGER, Builder
from targetsmith.codegen.graph.node import CHOICE, Node
from targetsmith.codegen.graph.parts import add_phi_argument, split_phi
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.graph.rebuild import Rebuilder
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.legalize.choices import branch_on_choices
from targetsmith.codegen.legalize.planner import Native, Plan, Planner
from targetsmith.codegen.select.advice import missing_pattern
from targetsmith.codegen.select.rules import IMPOSSIBLE, Rules
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width

DEEPEST_DERIVATION: Final = 150


@final
class Legal(Native):
    def __init__(self, planner: Planner, is_last: bool) -> None:
        super().__init__(planner)
        self._is_last = is_last
        self._depth = 0

    def lower(self, builder: Builder, node: Node) -> Node | None:
        code, planner = node.op, self.planner
        if code == CHOICE:
            return branch_on_choices(builder, [node])[0] if self._is_last else None
        if planner.direct_cost(node) < IMPOSSIBLE:
            return None
        if code == op.SEXT_INREG and not self._is_last and builder.registers.holds(node.type):
            return None
        plan = planner.plan(node)
        derivation = plan.best
        if derivation is None:
            if plan.cost < IMPOSSIBLE:
                return None
            raise impossible(planner.rules, plan)
        self._depth += 1
        assert self._depth < DEEPEST_DERIVATION, (
            f"the derivation of {operation_name(node)} is cyclic"
        )
        result = derivation.rewrite(builder, node)
        assert result is not None, f"the rewrite planned for {operation_name(node)} does not apply"
        self._depth -= 1
        return result


def impossible(rules: Rules, plan: Plan) -> Incomplete | Unsupported:
    """Blame the nearest operation on types that registers hold."""
    pending = [plan]
    for each in pending:
        node = each.example
        if all(rules.registers.holds(arg.type) for arg in node.args):
            if not node.type or rules.registers.holds(node.type):
                return missing_pattern(rules, node)
        for derivation in each.derivations:
            pending += [n for n in derivation.needs if n.cost >= IMPOSSIBLE and n not in pending]
    return Unsupported(f"the operation {operation_name(plan.example)} is not supported")


@final
class _Legalizer(Rebuilder):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self._split: list[tuple[Block, Node]] = []

    def begin(self, block: Block) -> None:
        for phi in block.phis.copy():
            if not self.b.registers.holds(phi.type):
                phi.replacement = split_phi(self.b, phi.type)
                self._split.append((block, phi))

    def visit(self, node: Node) -> None:
        if bit_width(node.type) > WIDEST_INTEGER:
            raise Unsupported(f"integers of more than {WIDEST_INTEGER} bits are not supported")
        self.add(node)

    def finish(self) -> None:
        for block, phi in self._split:
            for index, arg in enumerate(phi.args):
                self.b.enter(block.predecessors[index])
                add_phi_argument(self.b, phi.current(), arg.current())


def legalize(function: Function, planner: Planner) -> None:
    prune(function)
    _Legalizer(Builder(function, planner.rules, Legal(planner, is_last=False))).run()
