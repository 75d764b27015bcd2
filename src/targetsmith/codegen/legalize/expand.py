"""The last step of legalization: selects become branches, and sign extensions what the CPU has.

Selects on one condition share a branch as long as nothing between them needs their results.
"""

from typing import final

from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.bits import infer
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import CHOICE, HELD, READ, Node
from targetsmith.codegen.graph.rebuild import Rebuilder, update_arguments
from targetsmith.codegen.legalize.choices import branch_on_choices
from targetsmith.codegen.legalize.legalizer import Legal
from targetsmith.codegen.legalize.planner import Planner
from targetsmith.target import operations as op
from targetsmith.target.model import NONE


@final
class _Expander(Rebuilder):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self._waiting: list[Node] = []

    def visit(self, node: Node) -> None:
        if self._waiting and self._ends_wait(node):
            self.leave()
        if node.op == op.SEXT_INREG:
            self.add(node)
            return
        update_arguments(node)
        if node.op == HELD and node.has_effect:
            _pass_effect_on(node)
        if node.op == CHOICE:
            node.block = NONE
            self._waiting.append(node)
        else:
            infer(node)
            node.block = self.b.block.number
            self.b.block.nodes.append(node)

    def _ends_wait(self, node: Node) -> bool:
        if node.op == READ:
            return False
        if node.op == op.CALL or any(arg.op == CHOICE and arg.block == NONE for arg in node.args):
            return True
        if node.op != CHOICE:
            return False
        first = self._waiting[0]
        same = node.args[0].current() is first.args[0] and node.args[1].current() is first.args[1]
        return not same or node.detail != first.detail

    def leave(self) -> None:
        if self._waiting:
            for choice, phi in zip(
                self._waiting, branch_on_choices(self.b, self._waiting), strict=True
            ):
                choice.replacement = phi
                choice.block = phi.block
            self._waiting = []


def _pass_effect_on(held: Node) -> None:
    """Nothing merges nodes any more, so the operation itself can now keep its place."""
    source = held.args[0]
    held.has_effect = False
    if op.ADD <= source.op < op.LOAD or source.op >= op.NARROW:
        source.has_effect = True


def expand(function: Function, planner: Planner) -> None:
    for block in function.blocks:
        for phi in block.phis:
            phi.ones, phi.width = -1, phi.type  # the combiner may have dropped what made them hold
    _Expander(Builder(function, planner.rules, Legal(planner, is_last=True))).run()
