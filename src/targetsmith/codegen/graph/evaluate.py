"""The values of operations on constants. Operands and results are signed."""

from targetsmith.target import operations as op
from targetsmith.target.types import unsigned


def evaluate_binary(code: int, bits: int, a: int, b: int) -> int | None:
    """The result, not yet cut to `bits`; None where it is undefined or not worth knowing."""
    if code == op.ADD:
        return a + b
    if code == op.SUB:
        return a - b
    if code == op.MUL:
        return a * b
    if code == op.AND:
        return a & b
    if code == op.OR:
        return a | b
    if code == op.XOR:
        return a ^ b
    if op.SHL <= code <= op.SRA:
        amount = min(unsigned(b, bits), bits)
        if code == op.SHL:
            return a << amount
        return (a if code == op.SRA else unsigned(a, bits)) >> amount
    if code == op.MULHS:
        return a * b >> bits
    if code == op.MULHU:
        return unsigned(a, bits) * unsigned(b, bits) >> bits
    if code == op.UDIV and b:
        return unsigned(a, bits) // unsigned(b, bits)
    if code == op.UREM and b:
        return unsigned(a, bits) % unsigned(b, bits)
    return None


def holds(condition: int, bits: int, a: int, b: int) -> bool:
    if condition & op.UNSIGNED:
        a, b = unsigned(a, bits), unsigned(b, bits)
    return bool(condition & (op.EQUAL if a == b else op.LESS if a < b else op.GREATER))
