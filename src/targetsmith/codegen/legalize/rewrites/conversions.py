"""Extensions, truncations and changes of type that keep the bits."""

from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.shapes import can_split, is_wrapped, sign_mask, wider
from targetsmith.target import operations as op


def extend(b: Builder, n: Node) -> Node | None:
    value, type = n.args[0], n.type
    container = b.registers.container(type)
    if is_wrapped(b, value.type):
        value = b.resize(b.extend_within(b.unwrap(value), value.type, n.op), container, n.op)
        return value if container == type else b.wrap(value, type)
    if container != type:
        return b.wrap(b.convert(n.op, value, container), type)
    if not can_split(b, type):
        return None
    low = b.convert(n.op, value, type // 2)
    if n.op == op.SEXT:
        return b.pair(low, sign_mask(b, low))
    return b.pair(low, b.constant(low.type, 0) if n.op == op.ZEXT else b.undefined(low.type))


def extend_in_place(b: Builder, n: Node) -> Node | None:
    value = n.args[0]
    if n.op == op.ANYEXT or not b.registers.holds(value.type) or not b.registers.holds(n.type):
        return None
    return b.extend_within(b.convert(op.ANYEXT, value, n.type), value.type, n.op)


def extend_with_zeros(b: Builder, n: Node) -> Node | None:
    if not b.rules.has(op.ZEXT, n.type, n.args[0].type):
        return None
    return b.convert(op.ZEXT, n.args[0], n.type)


def truncate(b: Builder, n: Node) -> Node | None:
    value, container = n.args[0], b.registers.container(n.type)
    if is_wrapped(b, value.type):
        value = b.unwrap(value)
    elif container == n.type:
        return b.resize(b.low(value), n.type) if can_split(b, value.type) else None
    value = b.resize(value, container)
    return value if container == n.type else b.wrap(value, n.type)


def reinterpret(b: Builder, n: Node) -> Node | None:
    value = n.args[0]
    if n.type < 0:
        return b.wrap(value, n.type) if is_wrapped(b, n.type) else None
    return b.unwrap(value) if is_wrapped(b, value.type) else None


def convert_in_low_bits(b: Builder, n: Node) -> Node | None:
    """Between a float and an integer that is narrower than its register."""
    value, code = n.args[0], op.NARROW + n.op
    bits = max(n.type, value.type)
    type, source = b.registers.container(n.type), b.registers.container(value.type)
    if not b.registers.holds(min(n.type, value.type)) or not b.rules.has(code, type, source, bits):
        return None
    if n.type < 0:
        return b.add(Node(code, type, [b.unwrap(value)], bits))
    return b.wrap(b.add(Node(code, type, [value], bits)), bits)


def reinterpret_in_memory(b: Builder, n: Node) -> Node | None:
    value, function = n.args[0], b.function
    if not b.registers.holds(min(n.type, value.type)):
        return None
    bits = max(n.type, value.type)
    if bits not in function.exchange_slots:
        alignment = min(bits // 8, b.rules.target.abi.stack_alignment)
        function.exchange_slots[bits] = function.new_slot(bits // 8, alignment)
    address = b.frame(function.exchange_slots[bits])
    b.store(value, bits, address)
    return b.load(op.LOAD, n.type, bits, address)


def sign_extend_wider(b: Builder, n: Node) -> Node | None:
    type = wider(b, n.type)
    if not type:
        return None
    return b.resize(b.unary(op.SEXT_INREG, b.convert(op.ANYEXT, n.args[0], type), n.detail), n.type)


def sign_extend_halves(b: Builder, n: Node) -> Node | None:
    if not can_split(b, n.type):
        return None
    value, half = n.args[0], n.type // 2
    low = b.extend_within(b.low(value), n.detail, op.SEXT)
    if n.detail <= half:
        return b.pair(low, sign_mask(b, low))
    return b.pair(low, b.extend_within(b.high(value), n.detail - half, op.SEXT))


def sign_extend_by_shifts(b: Builder, n: Node) -> Node | None:
    spare = n.type - n.detail
    return (
        b.by(op.SRA, b.by(op.SHL, n.args[0], spare), spare) if b.registers.holds(n.type) else None
    )


def sign_extend_by_subtraction(b: Builder, n: Node) -> Node | None:
    if not b.registers.holds(n.type):
        return None
    bits, sign = b.by(op.AND, n.args[0], low_mask(n.detail)), 1 << n.detail - 1
    return b.negate(bits) if sign == 1 else b.by(op.ADD, b.by(op.XOR, bits, sign), -sign)
