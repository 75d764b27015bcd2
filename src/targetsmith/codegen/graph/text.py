"""Nodes as text, for dumps and messages."""

from targetsmith.codegen.graph.node import CHOICE, FUSED, PRIVATE_NAMES, READ, WRITE, Node
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, type_name

_COMPARING = (op.SETCC, op.SELECTCC, op.BRCC, CHOICE)


def operation_name(node: Node) -> str:
    """Such as `mul.i32`, `sextload.8.i32` or `brcc.ult.i16`."""
    code = node.op % op.NARROW
    words = [op.NAMES.get(code) or PRIVATE_NAMES.get(code, "builtin")]
    if code in _COMPARING:
        words.append(op.condition_name(node.detail))
    elif node.detail and not node.is_leaf():
        words.append(str(node.detail))
    converts = op.SEXT <= code <= op.FP_TO_UINT
    if node.args and (converts or code in _COMPARING or code == op.STORE):
        words.append(type_name(node.args[0].type))
    if node.type != VOID and code != op.SETCC:
        words.append(type_name(node.type))
    return ".".join(words)


def node_text(node: Node, register_names: list[str]) -> str:
    operands = [_reference(arg, register_names) for arg in node.args]
    first = len(operands) - len(node.registers)
    for index, register in enumerate(node.registers):
        operands[first + index] = f"${register_names[register]} = {operands[first + index]}"
    if node.op == READ or node.op == WRITE:
        operands.insert(0, f"${register_names[node.value]}")
    elif node.op == FUSED:
        operands.insert(0, f"rule {node.value}")
    result = "" if node.type == VOID else f"%{node.number} = "
    return f"{result}{operation_name(node)} {', '.join(operands)}".rstrip()


def _reference(node: Node, register_names: list[str]) -> str:
    offset = f"{node.value:+}" if node.value else ""
    if node.op == op.CONSTANT:
        return str(node.value)
    if op.SYMBOL <= node.op < op.FRAME:
        return f"@{node.symbol}{offset}"
    if node.op == op.FRAME:
        return f"slot{node.detail}{offset}"
    if node.op == op.REGISTER:
        return f"${register_names[node.value]}"
    return "undef" if node.op == op.UNDEF else f"%{node.number}"
