"""Who uses each node, and in which order nodes stand. Valid until the graph changes."""

from typing import final

from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import PHI, Node


@final
class Use:
    """One argument of a node. A phi's counts as the last thing in the block that it comes from."""

    def __init__(self, user: Node, index: int, block: int, place: int) -> None:
        self.user = user
        self.index = index
        self.block = block
        self.place = place


@final
class Users:
    def __init__(self, function: Function) -> None:
        self.places: dict[Node, int] = {}
        """Numbers that rise through each block, and from block to block."""
        self._uses: dict[Node, list[Use]] = {}
        for block in function.blocks:
            for node in [*block.phis, *block.nodes, block.exit]:
                place = self.places[node] = len(self.places)
                for index in range(0 if node.op == PHI else len(node.args)):
                    self._note(Use(node, index, block.number, place))
            for successor in block.successors:
                edge = successor.edge_from(block) if successor.phis else 0
                for phi in successor.phis:
                    self._note(Use(phi, edge, block.number, self.places[block.exit]))

    def _note(self, use: Use) -> None:
        value = use.user.args[use.index]
        if not value.is_leaf():
            self._uses.setdefault(value, []).append(use)

    def of(self, node: Node) -> list[Use]:
        return self._uses.get(node, [])


def insert_before(function: Function, inserted: dict[Node, list[Node]]) -> None:
    """Put nodes before those of the function, or before the exits of its blocks."""
    for block in function.blocks:
        nodes: list[Node] = []
        for node in block.nodes:
            nodes += inserted.get(node, [])
            nodes.append(node)
        block.nodes = nodes + inserted.get(block.exit, [])
