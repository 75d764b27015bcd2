"""An operation from an instruction that also gives other results, accumulates or inverts."""

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.select.rules import node_key
from targetsmith.target import operations as op


def part_of_a_pattern(b: Builder, n: Node) -> Node | None:
    found = b.rules.parts.get(node_key(n))
    if found is None:
        return None
    number, part = found
    pattern = b.rules.patterns[number]
    slots = [b.constant(n.type, 0)] * pattern.slot_count
    for leaf, arg in zip(part.children, n.args, strict=True):
        slots[leaf.slot] = arg
    b.policy.charge(b.rules.rule(number).cost)
    fused = b.fused(number, pattern.roots[0].type, slots)
    return b.output(fused, pattern.roots.index(part), n.type) if part in pattern.roots else fused


def logic_from_one_gate(b: Builder, n: Node) -> Node | None:
    """AND, OR and XOR from an AND, or an OR, whose result is inverted."""
    found = b.rules.gates.get(n.type)
    if found is None:
        return None
    number, inner = found

    def gate(first: Node, second: Node) -> Node:
        b.policy.charge(b.rules.rule(number).cost)
        return b.fused(number, n.type, [first, second])

    left, right = n.args[0], n.args[1]
    if n.op == op.XOR and right.op == op.CONSTANT and right.value == -1:
        return gate(left, left)
    if n.op != op.XOR and n.op != inner:
        return gate(gate(left, left), gate(right, right))
    result = gate(left, right)
    if n.op == op.XOR:
        result = gate(gate(left, result), gate(right, result))
    return result if n.op == op.XOR and inner == op.AND else gate(result, result)
