"""Selects as branches."""

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node


def branch_on_choices(b: Builder, choices: list[Node]) -> list[Node]:
    """One branch for several CHOICE nodes that compare the same, and a phi for each.

    Each outcome gets a block of its own, into which later passes move what only it needs.
    """
    first = choices[0]
    join = b.split_off()
    yes, no = b.new_block(), b.new_block()
    b.branch(first.detail, first.args[0], first.args[1], yes, no)
    for arm in (yes, no):
        b.enter(arm)
        b.jump(join)
    b.enter(join)
    phis = [b.phi(join, choice.type) for choice in choices]
    for phi, choice in zip(phis, choices, strict=True):
        phi.args += choice.args[2:]
    return phis
