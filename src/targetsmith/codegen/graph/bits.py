"""What is known of a node's bits, from what is known of its arguments'."""

from targetsmith.codegen.graph.node import (
    CHOICE,
    FUSED,
    HELD,
    HIGH,
    LOW,
    PAIR,
    PHI,
    READ,
    WRAP,
    Node,
)
from targetsmith.target import operations as op
from targetsmith.target.types import signed


def low_mask(bits: int) -> int:
    return (1 << bits) - 1


def signed_width(value: int) -> int:
    return (value if value >= 0 else ~value).bit_length() + 1


def exact_log2(value: int) -> int:
    """The exponent of a power of two, or -1."""
    return value.bit_length() - 1 if value > 0 and value & (value - 1) == 0 else -1


def trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1


def fits_unsigned(node: Node, bits: int) -> bool:
    return node.ones >= 0 and node.ones.bit_length() <= bits


def infer(node: Node) -> None:
    """Set `ones` and `width`. Those of a phi, a register or a fused node are its maker's."""
    code, type = node.op, node.type
    if type <= 0 or code == PHI or code == READ or code == FUSED:
        return
    node.ones, node.width = -1, type
    if code >= op.NARROW:
        _infer_narrow(node)
    elif op.ADD <= code <= op.UMAX:
        _infer_binary(node, code, node.args[0], node.args[1])
    else:
        _infer_other(node)
    if node.ones >= 0:
        length = node.ones.bit_length()
        if length >= type:
            node.ones = signed(node.ones, type)
        elif length < node.width:
            node.width = length + 1
    elif node.ones != -1:
        node.ones = signed(node.ones, type)
    if node.width > type:
        node.width = type


def _up_to(largest: int) -> int:
    return low_mask(largest.bit_length())


def _infer_binary(node: Node, code: int, left: Node, right: Node) -> None:
    a, b = left.ones, right.ones
    widest = max(left.width, right.width)
    if code == op.ADD or code == op.SUB:
        either = a | b
        node.ones = -(either & -either)
        if code == op.ADD and either >= 0:
            node.ones &= _up_to(a + b)
        node.width = widest + 1
    elif code == op.AND:
        node.ones, node.width = a & b, widest
    elif code == op.OR or code == op.XOR or op.SMIN <= code <= op.UMAX:
        node.ones, node.width = a | b, widest
        if (code == op.SMAX or code == op.UMIN) and (a >= 0 or b >= 0):
            most = a if b < 0 or 0 <= a < b else b
            node.ones &= _up_to(most) if code == op.UMIN else low_mask(node.type - 1)
    elif code == op.MUL:
        node.ones = -((a & -a) * (b & -b))
        if a >= 0 and b >= 0:
            node.ones &= _up_to(a * b)
        node.width = left.width + right.width
    elif op.SHL <= code <= op.SRA and right.op == op.CONSTANT and 0 < b < node.type:
        if code == op.SHL:
            node.ones, node.width = a << b, left.width + b
        elif code == op.SRA or a >= 0:
            node.ones, node.width = a >> b, max(1, left.width - b)
        else:
            node.ones = a >> b & low_mask(node.type - b)
    elif a >= 0 and (code == op.SRL or code == op.SRA):
        node.ones = _up_to(a)
    elif code == op.SRA:
        node.width = left.width


def _infer_narrow(node: Node) -> None:
    node.width = node.detail
    if op.CTLZ <= node.op - op.NARROW <= op.CTPOP:
        node.ones = _up_to(node.detail)
    amount = node.args[-1]
    if amount.op == op.CONSTANT and 0 < amount.value < node.detail:
        if node.op == op.NARROW + op.SRL:
            node.ones = node.args[0].ones >> amount.value & low_mask(node.detail - amount.value)
        elif node.op == op.NARROW + op.SRA:
            node.width -= amount.value
    source = node.args[0].ones
    if source >= 0 and amount.ones >= 0:
        if node.op == op.NARROW + op.ADD:
            largest = source + amount.ones
        elif node.op == op.NARROW + op.MUL:
            largest = source * amount.ones
        elif node.op == op.NARROW + op.SHL and amount.op == op.CONSTANT and amount.ones < 64:
            largest = source << amount.ones
        else:
            return
        if largest.bit_length() < node.detail:
            node.ones = _up_to(largest)


def _infer_other(node: Node) -> None:
    code = node.op
    if code == op.SETCC:
        node.ones = 1
    elif code == op.ZEXTLOAD:
        node.ones = low_mask(node.detail)
    elif code == op.SEXTLOAD:
        node.width = node.detail
    elif code == op.ATOMIC:
        node.width = op.atomic_bits(node.detail)
    elif code == op.SELECTCC or code == CHOICE:
        yes, no = node.args[2], node.args[3]
        node.ones, node.width = yes.ones | no.ones, max(yes.width, no.width)
    elif op.CTLZ <= code <= op.CTPOP:
        node.ones = _up_to(node.type)
    elif code == op.ABS and node.args[0].width < node.type:
        node.ones = low_mask(node.args[0].width)
    elif code == op.SEXT_INREG:
        source = node.args[0]
        node.ones, node.width = signed(source.ones, node.detail), min(source.width, node.detail)
    elif code == op.ZEXT:
        node.ones = node.args[0].ones & low_mask(node.args[0].type)
    elif code == op.SEXT or code == op.TRUNC or code == WRAP or code == LOW or code == HELD:
        node.ones, node.width = node.args[0].ones, node.args[0].width
    elif code == HIGH:
        node.ones = node.args[0].ones >> node.type
    elif code == PAIR:
        low, high = node.args[0], node.args[1]
        node.ones = high.ones << low.type | low.ones & low_mask(low.type)
