"""Follow the variables of the source from their nodes to their virtual registers and slots."""

from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import PAIR, WRAP, Node
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL


def name_registers(function: Function) -> None:
    """A value that a pattern covered, or that nothing needed, is nowhere."""
    pending: list[tuple[str, Node]] = function.bindings[::-1]
    function.bindings = []
    while pending:
        name, node = pending.pop()
        node = node.current()
        if node.register >= FIRST_VIRTUAL:
            names = function.variables.setdefault(node.register, [])
            if name not in names:
                names.append(name)
        elif node.op == WRAP:
            pending.append((name, node.args[0]))
        elif node.op == PAIR:
            pending += [(f"{name} (high half)", node.args[1]), (f"{name} (low half)", node.args[0])]
