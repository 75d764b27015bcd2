"""Drop the nodes that nothing needs, and count the uses of the others. Linear."""

from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import Node


def prune(function: Function) -> None:
    """Also points every argument at its replacement, and gives each node its block's number."""
    pending: list[Node] = []
    for block in function.blocks:
        pending.append(block.exit)
        for phi in block.phis:
            phi.uses = 0
            phi.block = block.number
        for node in block.nodes:
            node.uses = 0
            node.block = block.number
            if node.has_effect and node.replacement is None:
                pending.append(node)
    while pending:
        args = pending.pop().args
        for index in range(len(args)):
            arg = args[index]
            if arg.replacement is not None:
                arg = args[index] = arg.current()
            arg.uses += 1
            if arg.uses == 1 and not arg.has_effect:
                pending.append(arg)
    for block in function.blocks:
        if block.phis:
            block.phis = [phi for phi in block.phis if phi.uses]
        block.nodes = [
            node for node in block.nodes if node.uses or (node.has_effect and not node.replacement)
        ]
