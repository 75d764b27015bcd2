"""What the branches on the way to a block say of a value."""

from typing import Final

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op

MOST_DOMINATORS: Final = 24


def is_at_least(flow: Flow, block: Block, value: Node, least: int, kind: int) -> bool:
    """`least` is not negative, and `kind` is UNSIGNED or 0. False where it is not known."""
    if value.op == op.ZEXT or value.op == op.SEXT:
        inner = op.UNSIGNED if value.op == op.ZEXT else kind
        return is_at_least(flow, block, value.args[0], least, inner)
    if least == 0 and (kind != 0 or value.ones >= 0):
        return True
    for _ in range(MOST_DOMINATORS):
        if block.number == 0:
            break
        above = flow.blocks[flow.dominators.parent[block.number]]
        test = above.exit
        if len(block.predecessors) == 1 and test.op == op.BRCC and test.args[0] is value:
            condition = test.detail if above.successors[0] is block else op.inverted(test.detail)
            bound = test.args[1]
            if bound.op == op.CONSTANT and _least(condition, bound.value, value, kind) >= least:
                return True
        block = above
    return False


def _least(condition: int, bound: int, value: Node, kind: int) -> int:
    """Negative where the condition allows a value that is."""
    is_unsigned = kind != 0 or value.ones >= 0
    if condition == op.NE:
        return 1 if bound == 0 and is_unsigned else -1
    if condition & op.LESS or (condition & op.UNSIGNED and not is_unsigned):
        return -1
    if condition & op.UNSIGNED and bound < 0:
        return -1
    return bound if condition & op.EQUAL else bound + 1
