"""An operation from an instruction that does more: it has several results, or accumulates."""

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.select.rules import node_key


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
