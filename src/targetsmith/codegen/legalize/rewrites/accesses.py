"""Loads and stores of widths that the CPU lacks. Every access is aligned."""

from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.shapes import can_split, invert, is_wrapped
from targetsmith.target import operations as op


def _half_addresses(b: Builder, address: Node, half: int) -> tuple[Node, Node]:
    """Of the low half, and of the high half."""
    second = b.by(op.ADD, address, half // 8)
    return (second, address) if b.rules.target.big_endian else (address, second)


def load_parts(b: Builder, n: Node) -> Node | None:
    type, address, volatile = n.type, n.args[0], n.has_effect
    if is_wrapped(b, type):
        container = b.registers.container(type)
        return b.wrap(b.load(op.LOAD, container, n.detail, address, volatile), type)
    if not can_split(b, type):
        return None
    half = type // 2
    if n.detail <= half:
        return b.convert(op.ANYEXT, b.load(op.LOAD, half, n.detail, address, volatile), type)
    low_address, high_address = _half_addresses(b, address, half)
    low = b.load(op.LOAD, half, half, low_address, volatile)
    return b.pair(low, b.load(op.LOAD, half, half, high_address, volatile))


def store_parts(b: Builder, n: Node) -> Node | None:
    value, address = n.args[0], n.args[1]
    if is_wrapped(b, value.type):
        return b.store(b.unwrap(value), n.detail, address)
    if not can_split(b, value.type):
        return None
    half = value.type // 2
    if n.detail <= half:
        return b.store(b.low(value), n.detail, address)
    low_address, high_address = _half_addresses(b, address, half)
    b.store(b.low(value), half, low_address)
    return b.store(b.high(value), half, high_address)


def load_in_two(b: Builder, n: Node) -> Node | None:
    type, half = n.type, n.detail // 2
    if type < 0 or not b.registers.holds(type) or half < 8 << b.rules.unit_shift:
        return None
    low_address, high_address = _half_addresses(b, n.args[0], half)
    low = b.extend_within(b.load(op.LOAD, type, half, low_address, n.has_effect), half, op.ZEXT)
    high = b.load(op.LOAD, type, half, high_address, n.has_effect)
    return b.binary(op.OR, low, b.by(op.SHL, high, half))


def store_in_two(b: Builder, n: Node) -> Node | None:
    value, half = n.args[0], n.detail // 2
    if value.type < 0 or not b.registers.holds(value.type) or half < 8 << b.rules.unit_shift:
        return None
    low_address, high_address = _half_addresses(b, n.args[1], half)
    high = b.by(op.SRL, value, half)
    b.store(value, half, low_address)
    return b.store(high, half, high_address)


def place_in_word(b: Builder, address: Node, type: int, bits: int) -> tuple[Node, Node]:
    """The address of the word that holds some bits, and how far up in it they lie."""
    word, byte = _byte_in_word(b, address, type, bits)
    return word, b.by(op.SHL, byte, 3)


def _byte_in_word(b: Builder, address: Node, type: int, bits: int) -> tuple[Node, Node]:
    size = type // 8
    if address.op == op.FRAME and size == 1 << b.rules.unit_shift:  # a slot starts at a word
        word = b.frame(address.detail, address.value & -size)
        byte = b.constant(type, address.value % size)
    else:
        word, byte = b.by(op.AND, address, -size), b.by(op.AND, b.resize(address, type), size - 1)
    return word, b.by(op.XOR, byte, size - bits // 8 if b.rules.target.big_endian else 0)


def _is_part_of_a_word(b: Builder, type: int, bits: int) -> bool:
    return bits < type and b.rules.has(op.LOAD, type, b.registers.pointer, type)


def load_within_a_word(b: Builder, n: Node) -> Node | None:
    if not _is_part_of_a_word(b, n.type, n.detail):
        return None
    address, shift = place_in_word(b, n.args[0], n.type, n.detail)
    return b.binary(op.SRL, b.load(op.LOAD, n.type, n.type, address, n.has_effect), shift)


def load_either_half(b: Builder, n: Node) -> Node | None:
    """For a CPU on which a shift by a variable is a loop."""
    if not _is_part_of_a_word(b, n.type, n.detail) or n.type != 2 * n.detail:
        return None
    address, is_high = _byte_in_word(b, n.args[0], n.type, n.detail)
    word = b.load(op.LOAD, n.type, n.type, address, n.has_effect)
    return b.select_if(is_high, b.by(op.SRL, word, n.detail), word)


def store_either_half(b: Builder, n: Node) -> Node | None:
    value, ones = n.args[0], low_mask(n.detail)
    type = value.type
    if not _is_part_of_a_word(b, type, n.detail) or type != 2 * n.detail:
        return None
    address, is_high = _byte_in_word(b, n.args[1], type, n.detail)
    word = b.load(op.LOAD, type, type, address)
    high = b.binary(op.OR, b.by(op.AND, word, ones), b.by(op.SHL, value, n.detail))
    low = b.binary(op.OR, b.by(op.AND, word, ~ones), b.by(op.AND, value, ones))
    return b.store(b.select_if(is_high, high, low), type, address)


def store_within_a_word(b: Builder, n: Node) -> Node | None:
    type, ones = n.args[0].type, low_mask(n.detail)
    if not _is_part_of_a_word(b, type, n.detail):
        return None
    address, shift = place_in_word(b, n.args[1], type, n.detail)
    keep = invert(b, b.binary(op.SHL, b.constant(type, ones), shift))
    new = b.binary(op.SHL, b.by(op.AND, n.args[0], ones), shift)
    others = b.binary(op.AND, b.load(op.LOAD, type, type, address), keep)
    return b.store(b.binary(op.OR, others, new), type, address)
