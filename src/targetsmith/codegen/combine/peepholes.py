"""Simplifications that pay only where nothing else uses the nodes that they replace."""

from typing import final

from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.rebuild import Rebuilder, update_arguments
from targetsmith.codegen.select.rules import CYCLE
from targetsmith.target import operations as op
from targetsmith.target.types import signed


def _is_own(node: Node, code: int) -> bool:
    """Whether this is an operation with a constant, and has one user."""
    return node.op == code and node.uses == 1 and node.args[1].op == op.CONSTANT


@final
class Peepholes(Rebuilder):
    def visit(self, node: Node) -> None:
        update_arguments(node)
        simpler = self._scaled_field(node) if node.op == op.SHL else None
        if simpler is None:
            self.add(node)
        else:
            node.replacement = simpler

    def _scaled_field(self, node: Node) -> Node | None:
        """`(x >> a & mask) << b`, as a table index is, needs only one shift."""
        masked, up = node.args[0], node.args[1].value
        if node.args[1].op != op.CONSTANT or not _is_own(masked, op.AND):
            return None
        shifted, b = masked.args[0], self.b
        if not _is_own(shifted, op.SRL) or not 0 < up <= shifted.args[1].value:
            return None
        mask = b.constant(node.type, signed(masked.args[1].value << up, node.type))
        if not b.rules.takes_immediate(Node(op.AND, node.type, [shifted, mask]), CYCLE):
            return None
        return b.binary(op.AND, b.by(op.SRL, shifted.args[0], shifted.args[1].value - up), mask)
