"""Values of any type as the parts that registers hold."""

from collections.abc import Callable

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import PHI, WRAP, Node


def assemble(b: Builder, type: int, make_part: Callable[[int], Node]) -> Node:
    """A value made of new parts, lowest first."""
    if b.registers.holds(type):
        return make_part(type)
    container = b.registers.container(type)
    if container != type:
        return b.wrap(assemble(b, container, make_part), type)
    part = b.registers.part_type(type)
    return join_parts(b, [make_part(part) for _ in range(type // part)])


def split_parts(b: Builder, value: Node, type: int) -> list[Node]:
    """Halve a value until its parts have this type. The lowest is first."""
    if value.type == type:
        return [value]
    return split_parts(b, b.low(value), type) + split_parts(b, b.high(value), type)


def join_parts(b: Builder, parts: list[Node]) -> Node:
    while len(parts) > 1:
        parts = [b.pair(parts[index], parts[index + 1]) for index in range(0, len(parts), 2)]
    return parts[0]


def split_phi(b: Builder, type: int) -> Node:
    """The builder is at the start of the phi's block."""
    return assemble(b, type, lambda part: b.phi(b.block, part))


def add_phi_argument(b: Builder, phi: Node, value: Node) -> None:
    """Give a phi, or each part of a split one, its next argument."""
    if phi.op == PHI:
        phi.args.append(value)
    elif phi.op == WRAP:
        add_phi_argument(b, phi.args[0], b.unwrap(value))
    else:
        add_phi_argument(b, phi.args[0], b.low(value))
        add_phi_argument(b, phi.args[1], b.high(value))
