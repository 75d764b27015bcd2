"""Local simplification of a node that is about to be built.

A fold returns what stands for the node, or None, having perhaps put the node in its canonical form.
It never undoes a rewrite: it makes another kind of node only where the policy has that kind.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from targetsmith.codegen.graph.bits import exact_log2, fits_unsigned, infer, low_mask
from targetsmith.codegen.graph.evaluate import evaluate_binary
from targetsmith.codegen.graph.fold_comparison import fold_comparison
from targetsmith.codegen.graph.node import CHOICE, Node
from targetsmith.target import operations as op
from targetsmith.target.types import FLOATS, bit_width, signed, unsigned

if TYPE_CHECKING:
    from targetsmith.codegen.graph.builder import Builder


def fold(b: Builder, node: Node) -> Node | None:
    code = node.op
    if op.ADD <= code <= op.USUBSAT:
        return _fold_binary(b, node)
    if code == op.BRCC or code == op.SETCC or code == op.SELECTCC or code == CHOICE:
        return fold_comparison(b, node)
    if op.SEXT <= code <= op.BITCONVERT:
        return _fold_conversion(b, node)
    if code == op.SEXT_INREG:
        return _fold_sign_extension(b, node.args[0], node.detail)
    if code == op.STORE:
        _fold_stored_value(b, node)
    return None


def _has(b: Builder, code: int, type: int) -> bool:
    return b.policy.has(code, type, type, 0)


def _fold_binary(b: Builder, node: Node) -> Node | None:
    code, type, args = node.op, node.type, node.args
    if args[0].is_leaf() and args[1].op != op.CONSTANT and code in op.COMMUTATIVE:
        args.reverse()
    left, right = args[0], args[1]
    if right.op == op.CONSTANT:
        if left.op == op.CONSTANT:
            value = evaluate_binary(code, type, left.value, right.value)
            return None if value is None else b.constant(type, value)
        return _fold_with_constant(b, code, left, right.value)
    if left.is_constant(0) and op.SHL <= code <= op.ROTR:
        return left
    if left is right and (code == op.SUB or code == op.XOR):
        return b.constant(type, 0)
    if left is right and (code == op.AND or code == op.OR):
        return left
    if code == op.ADD and _has(b, op.SUB, type):
        if _is_negation(right):
            return b.binary(op.SUB, left, right.args[1])
        if _is_negation(left):
            return b.binary(op.SUB, right, left.args[1])
    if _is_negation(node) and _is_inverted_flag(right) and _has(b, op.ADD, type):
        return b.by(op.ADD, right.args[0], -1)
    if code == op.SUB and _is_negation(right) and _has(b, op.ADD, type):
        return b.binary(op.ADD, left, right.args[1])
    if code == op.SUB and right.op == op.MUL and b.rules.parts:
        return _fold_remainder(b, left, right)
    return None


def _fold_remainder(b: Builder, dividend: Node, product: Node) -> Node | None:
    """The front end computes a remainder from its quotient, but one instruction may give both."""
    for index, quotient in enumerate(product.args):
        divisor, code, type = product.args[1 - index], quotient.op + 2, product.type
        if (code == op.SREM or code == op.UREM) and quotient.args == [dividend, divisor]:
            if b.rules.is_part(code, type) and _has(b, code, type):
                return b.binary(code, dividend, divisor)
    return None


def _is_negation(node: Node) -> bool:
    return node.op == op.SUB and node.args[0].is_constant(0)


def _is_inverted_flag(node: Node) -> bool:
    return _is_by_constant(node, op.XOR) and node.args[1].value == 1 and node.args[0].ones == 1


def _is_by_constant(node: Node, code: int) -> bool:
    return node.op == code and node.args[1].op == op.CONSTANT


def _fold_with_constant(b: Builder, code: int, left: Node, value: int) -> Node | None:
    type = left.type
    if code == op.ADD:
        return _fold_offset(b, left, value)
    if code == op.AND:
        return _fold_mask(b, left, value)
    if op.SHL <= code <= op.SRA:
        return _fold_shift(b, code, left, unsigned(value, type))
    if value == 0:
        if code == op.MUL or code == op.MULHU or code == op.MULHS:
            return b.constant(type, 0)
        return left if code in (op.SUB, op.OR, op.XOR, op.ROTL, op.ROTR) else None
    if code == op.SUB and _has(b, op.ADD, type):
        return b.by(op.ADD, left, -value)
    if code == op.OR and left.ones & ~value == 0:
        return b.constant(type, value)
    if code == op.XOR and value == 1 and left.op == op.SETCC and _has_inverse(b, left):
        return b.compare(op.inverted(left.detail), left.args[0], left.args[1])
    if (code == op.OR or code == op.XOR) and _is_by_constant(left, code):
        inner = left.args[1].value
        return b.by(code, left.args[0], inner | value if code == op.OR else inner ^ value)
    power = exact_log2(unsigned(value, type))
    if power >= 0:
        if code == op.MUL and (power == 0 or _has(b, op.SHL, type)):
            return b.by(op.SHL, left, power)
        if code == op.UDIV:
            return b.by(op.SRL, left, power)
        if code == op.UREM:
            return b.by(op.AND, left, low_mask(power))
    if (code == op.SDIV or code == op.SREM) and left.ones >= 0 and value > 0:
        return b.by(code + 1, left, value) if _has(b, code + 1, type) else None
    return None


def _has_inverse(b: Builder, comparison: Node) -> bool:
    source = comparison.args[0].type
    inverse = op.inverted(comparison.detail)
    return source > 0 and b.policy.has(op.SETCC, comparison.type, source, inverse)


def _fold_offset(b: Builder, base: Node, offset: int) -> Node | None:
    if offset == 0:
        return base
    if base.op == op.FRAME:
        return b.frame(base.detail, signed(base.value + offset, base.type))
    if _is_by_constant(base, op.ADD):
        return b.by(op.ADD, base.args[0], base.args[1].value + offset)
    return None


def _fold_mask(b: Builder, value: Node, mask: int) -> Node | None:
    type = value.type
    if value.ones & mask == 0:
        return b.constant(type, 0)
    if value.ones & ~mask == 0:
        return value
    if _is_by_constant(value, op.AND):
        return b.by(op.AND, value.args[0], value.args[1].value & mask)
    if mask > 0:
        if value.op == op.SEXT_INREG and mask.bit_length() <= value.detail:
            return b.by(op.AND, value.args[0], mask)
        if value.op == op.LOAD and mask == low_mask(value.detail):
            return _extend_load(b, value, op.ZEXTLOAD)
    return None


def _extend_load(b: Builder, load: Node, code: int) -> Node | None:
    """A load that leaves its upper bits undefined can as well define them as a user wants."""
    if load.detail >= load.type or not b.policy.has(
        code, load.type, load.args[0].type, load.detail
    ):
        return None
    load.op = code
    infer(load)
    return load


def _fold_shift(b: Builder, code: int, value: Node, amount: int) -> Node | None:
    type = value.type
    if amount == 0 or (code == op.SRA and value.width == 1):
        return value
    if amount >= type:
        return b.by(code, value, type - 1) if code == op.SRA else b.constant(type, 0)
    if code != op.SHL and fits_unsigned(value, amount):
        return b.constant(type, 0)
    if _is_by_constant(value, code) and _has(b, code, type):
        return b.by(code, value.args[0], min(type, amount + value.args[1].value))
    if code != op.SHL and _is_by_constant(value, op.SHL) and value.args[1].value == amount:
        source, kept = value.args[0], type - amount
        if source.width <= kept if code == op.SRA else fits_unsigned(source, kept):
            return source
        if code == op.SRA and kept >= 8 and b.policy.has(op.SEXT_INREG, type, type, kept):
            return b.unary(op.SEXT_INREG, source, kept) if exact_log2(kept) > 0 else None
    return None


def _fold_sign_extension(b: Builder, value: Node, bits: int) -> Node | None:
    if value.width <= bits:
        return value
    if value.op == op.CONSTANT:
        return b.constant(value.type, signed(value.value, bits))
    if bits == 1 and value.ones == 1 and _has(b, op.SUB, value.type):
        return b.negate(value)
    if value.op == op.LOAD and value.detail == bits:
        return _extend_load(b, value, op.SEXTLOAD)
    if value.op == op.SEXT_INREG:
        return b.unary(op.SEXT_INREG, value.args[0], bits)
    if _is_by_constant(value, op.AND) and ~value.args[1].value & low_mask(bits) == 0:
        return b.unary(op.SEXT_INREG, value.args[0], bits)
    if _is_by_constant(value, op.SRL) and value.args[1].value == value.type - bits:
        if _has(b, op.SRA, value.type):
            return b.binary(op.SRA, value.args[0], value.args[1])
    if op.ADD <= value.op <= op.MUL and b.rules.has_narrow(value.op, value.type, bits):
        return b.add(Node(op.NARROW + value.op, value.type, value.args.copy(), bits))
    return None


def _fold_conversion(b: Builder, node: Node) -> Node | None:
    code, type, value = node.op, node.type, node.args[0]
    if value.op == op.CONSTANT:
        zeros = code == op.ZEXT or (code == op.ANYEXT and value.type == 1)
        return b.constant(type, unsigned(value.value, value.type) if zeros else value.value)
    if value.op == op.UNDEF:
        return b.constant(type, 0) if code == op.ZEXT or code == op.SEXT else b.undefined(type)
    if code == op.BITCONVERT:
        return b.convert(code, value.args[0], type) if value.op == code else None
    if not op.SEXT <= value.op <= op.TRUNC:
        return None
    source = value.args[0]
    if value.op != op.TRUNC:
        if code == op.TRUNC or code == value.op or code == op.ANYEXT:
            return b.resize(source, type, value.op)
        return b.resize(source, type) if value.op == op.ZEXT else None
    if code == op.TRUNC or code == op.ANYEXT:
        return b.resize(source, type, op.ANYEXT)
    unchanged = source.width <= value.type if code == op.SEXT else fits_unsigned(source, value.type)
    return b.resize(source, type, code) if unchanged else None


def _fold_stored_value(b: Builder, store: Node) -> None:
    value, bits = store.args[0], store.detail
    if value.op == op.CONSTANT:
        if bits < value.type:
            store.args[0] = b.constant(value.type, signed(value.value, bits))
        elif value.type in FLOATS and (bits <= b.registers.word or value.value == 0):
            store.args[0] = b.constant(bits, value.value)
    elif value.op == op.BITCONVERT and bits == bit_width(value.type) and not b.policy.splits:
        store.args[0] = value.args[0]
