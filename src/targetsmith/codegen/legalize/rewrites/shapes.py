"""What rewrites ask about types and operands."""

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.types import unsigned


def is_wrapped(b: Builder, type: int) -> bool:
    """Whether this type lives in the low bits of another, as narrow integers and soft floats do."""
    return b.registers.container(type) != type


def can_split(b: Builder, type: int) -> bool:
    registers = b.registers
    if type <= 0 or is_wrapped(b, type):
        return False
    return not registers.holds(type) or registers.has_halves(type)


def wider(b: Builder, type: int) -> int:
    """The next integer type up that is better to compute in, or 0."""
    if type <= 0:
        return 0
    if is_wrapped(b, type):
        return b.registers.container(type)
    return min([held for held in b.registers.integer_types if held > type], default=0)


def constant_operand(node: Node) -> int:
    """The last argument as an unsigned number, or -1 if it is not a constant."""
    last = node.args[-1]
    return unsigned(last.value, last.type) if last.op == op.CONSTANT else -1


def sign_bit(type: int) -> int:
    return 1 << type - 1


def sign_mask(b: Builder, value: Node) -> Node:
    """All ones for a negative value, else zero."""
    return b.by(op.SRA, value, value.type - 1)


def invert(b: Builder, value: Node) -> Node:
    return b.by(op.XOR, value, -1)


def flag(b: Builder, condition: int, left: Node, right: Node, type: int) -> Node:
    """A comparison as a 0 or 1 of the given type."""
    return b.resize(b.compare(condition, left, right), type)


def with_condition(b: Builder, n: Node, condition: int, left: Node, right: Node) -> Node:
    """The same node, deciding by another comparison."""
    return b.add(Node(n.op, n.type, [left, right, *n.args[2:]], condition))
