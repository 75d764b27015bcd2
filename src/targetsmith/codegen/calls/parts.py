"""A value as the parts that a convention passes, and back."""

from targetsmith.codegen.calls.convention import SIGN_EXTENDED, ZERO_EXTENDED, Passed
from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import READ, Node
from targetsmith.codegen.graph.parts import join_parts, split_parts
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width


def take_apart(b: Builder, value: Node, passed: Passed) -> list[Node]:
    """One node for each of the value's locations."""
    types = [location.type for location in passed.locations]
    if len(types) == 1 and value.type == types[0]:
        return [value]
    facts = passed.facts
    extension = (
        op.SEXT if facts & SIGN_EXTENDED else op.ZEXT if facts & ZERO_EXTENDED else op.ANYEXT
    )
    whole = b.convert(op.BITCONVERT, value, bit_width(value.type))
    parts = [b.resize(whole, sum([bit_width(type) for type in types]), extension)]
    if passed.is_in_upper_bits:
        parts = [b.by(op.SHL, parts[0], parts[0].type - whole.type)]
    elif types[0] < value.type < 0:  # a float in the register of a wider one looks like a NaN
        parts = [b.by(op.OR, parts[0], -1 << whole.type)]
    parts = split_parts(b, parts[0], parts[0].type // len(types))
    if b.rules.target.big_endian:
        parts.reverse()
    return [b.convert(op.BITCONVERT, part, types[index]) for index, part in enumerate(parts)]


def put_together(b: Builder, parts: list[Node], passed: Passed) -> Node:
    if len(parts) == 1:
        part = parts[0]
        if part.type == passed.type:
            return part
        if part.op == READ and 0 < passed.type < part.type and not passed.is_in_upper_bits:
            if passed.facts & SIGN_EXTENDED:
                part.width = passed.type
            elif passed.facts & ZERO_EXTENDED:
                part.ones, part.width = low_mask(passed.type), passed.type + 1
    parts = [b.convert(op.BITCONVERT, part, bit_width(part.type)) for part in parts]
    if b.rules.target.big_endian:
        parts.reverse()
    whole, bits = join_parts(b, parts), bit_width(passed.type)
    if passed.is_in_upper_bits:
        whole = b.by(op.SRL, whole, whole.type - bits)
    return b.convert(op.BITCONVERT, b.resize(whole, bits), passed.type)
