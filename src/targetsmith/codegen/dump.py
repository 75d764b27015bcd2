"""A function as text, at any point of the pipeline."""

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.text import node_text
from targetsmith.codegen.machine.text import instruction_text


def function_text(function: Function, register_names: list[str]) -> str:
    lines = [f"function {function.name}"]
    for block in function.blocks:
        sources = f"from {_names(block.predecessors)}; " if block.predecessors else ""
        lines.append(f"b{block.number}:  ; {sources}frequency {block.frequency:.3g}")
        if function.is_selected:
            body = [instruction_text(instr, register_names) for instr in block.merges + block.code]
        else:
            body = [
                node_text(node, register_names) for node in [*block.phis, *block.nodes, block.exit]
            ]
        lines += [f"    {line}" for line in body]
        if block.successors:
            lines.append(f"    -> {_names(block.successors)}")
    return "\n".join(lines) + "\n"


def _names(blocks: list[Block]) -> str:
    return ", ".join([f"b{block.number}" for block in blocks])
