"""Send every node of a function through a builder again, in order.

A node that the builder accepts is kept as it is, so a pass that changes little allocates little.
"""

from targetsmith.codegen.flow import sort_blocks
from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import ASM, FUSED, HIGH, LOW, PAIR, UNREACHABLE, Node
from targetsmith.codegen.graph.prune import prune


class Rebuilder:
    def __init__(self, builder: Builder) -> None:
        self.b = builder

    def run(self) -> None:
        function = self.b.function
        for block in function.blocks.copy():
            self._rebuild_block(block)
        self.finish()
        sort_blocks(function)
        prune(function)

    def _rebuild_block(self, block: Block) -> None:
        nodes, exit = block.nodes, block.exit
        block.nodes = []
        self.b.enter(block)
        self.begin(block)
        for node in nodes:
            self.visit(node)
        self.leave()
        if exit.op == UNREACHABLE or exit.op == FUSED or exit.op == ASM:
            self.b.block.exit = exit
        else:
            self.add(exit)

    def visit(self, node: Node) -> None:
        self.add(node)

    def begin(self, block: Block) -> None:
        """Called before a block's first node is rebuilt."""

    def leave(self) -> None:
        """Called before a block's exit is rebuilt."""

    def finish(self) -> None:
        """Called after the last block."""

    def add(self, node: Node) -> None:
        update_arguments(node)
        code, self.b.line = node.op, node.line
        if code == PAIR:
            result = self.b.pair(node.args[0], node.args[1])
        elif code == LOW or code == HIGH:
            result = self.b.low(node.args[0]) if code == LOW else self.b.high(node.args[0])
        else:
            result = self.b.add(node)
        if result is not node:
            node.replacement = result


def update_arguments(node: Node) -> None:
    args = node.args
    for index in range(len(args)):
        if args[index].replacement is not None:
            args[index] = args[index].current()
