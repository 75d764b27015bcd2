"""Put constant offsets into the symbols that they are added to, where that saves instructions.

A symbol that a function uses with several offsets is better made once, and kept in a register.
"""

from typing import Final

from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import NO_NODES, Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op

MOST_OFFSETS: Final = 2
LARGEST_OFFSET: Final = 1 << 20
"""Beyond it, the sum might be out of a relocation's reach though the symbol is not."""


def fold_symbol_offsets(function: Function, rules: Rules) -> None:
    sums: dict[str, list[Node]] = {}
    for block in function.blocks:
        for node in block.nodes:
            if (
                node.op == op.ADD
                and node.args[0].op == op.SYMBOL
                and node.args[1].op == op.CONSTANT
            ):
                sums.setdefault(node.args[0].symbol, []).append(node)
    for name, nodes in sums.items():
        near = {node.args[1].value for node in nodes if rules.is_near_offset(node.args[1].value)}
        for node in nodes:
            offset = node.args[1].value
            if abs(offset) < LARGEST_OFFSET and (offset not in near or len(near) <= MOST_OFFSETS):
                node.replacement = symbol = Node(op.SYMBOL, node.type, NO_NODES)
                symbol.symbol, symbol.value = name, offset
    if sums:
        prune(function)
