"""The intrinsics that compute values from values."""

from typing import Final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.arithmetic import signed_overflow
from targetsmith.codegen.legalize.rewrites.shapes import sign_bit, sign_mask
from targetsmith.codegen.translate.float_intrinsics import (
    WITH_TWO_RESULTS,
    compute_float,
    compute_two_floats,
    extremum,
)
from targetsmith.target import operations as op

_OPERATIONS: Final = {
    "smin": (op.SMIN, 2), "smax": (op.SMAX, 2), "umin": (op.UMIN, 2), "umax": (op.UMAX, 2),
    "sadd.sat": (op.SADDSAT, 2), "uadd.sat": (op.UADDSAT, 2),
    "ssub.sat": (op.SSUBSAT, 2), "usub.sat": (op.USUBSAT, 2),
    "abs": (op.ABS, 1), "bswap": (op.BSWAP, 1), "bitreverse": (op.BITREVERSE, 1),
    "ctlz": (op.CTLZ, 1), "cttz": (op.CTTZ, 1), "ctpop": (op.CTPOP, 1), "ptrmask": (op.AND, 2),
    "fabs": (op.FABS, 1), "copysign": (op.FCOPYSIGN, 2), "sqrt": (op.FSQRT, 1), "fma": (op.FMA, 3),
    "minnum": (op.FMINNUM, 2), "maxnum": (op.FMAXNUM, 2),
    "minimumnum": (op.FMINNUM, 2), "maximumnum": (op.FMAXNUM, 2),
}  # fmt: skip
"""With the number of arguments that matter."""
_IDENTITIES: Final = frozenset(
    "expect expect.with.probability threadlocal.address launder.invariant.group "
    "strip.invariant.group annotation ptr.annotation ssa.copy arithmetic.fence canonicalize".split()
)
_OVERFLOWING: Final = {"add": op.ADD, "sub": op.SUB, "mul": op.MUL}
_REDUCTIONS: Final = {
    "add": op.ADD, "mul": op.MUL, "and": op.AND, "or": op.OR, "xor": op.XOR,
    "smin": op.SMIN, "smax": op.SMAX, "umin": op.UMIN, "umax": op.UMAX,
    "fadd": op.FADD, "fmul": op.FMUL, "fmin": op.FMINNUM, "fmax": op.FMAXNUM,
    "fminimum": op.FMINNUM, "fmaximum": op.FMAXNUM,
}  # fmt: skip


def compute_intrinsic(b: Builder, name: str, type: int, args: list[Node]) -> list[Node]:
    """`type` is that of the first result."""
    if name in _OPERATIONS:
        code, count = _OPERATIONS[name]
        return [b.add(Node(code, type, args[:count]))]
    if name in _IDENTITIES:
        return args[:1]
    if name.endswith(".with.overflow") and name[1:4] in _OVERFLOWING:
        return _with_overflow(b, _OVERFLOWING[name[1:4]], name[0] == "s", args[0], args[1])
    if name in WITH_TWO_RESULTS:
        return compute_two_floats(b, name, args[0])
    return [_compute_one(b, name, type, args)]


def reduce(b: Builder, kind: str, values: list[Node]) -> Node:
    if kind not in _REDUCTIONS:
        raise Unsupported(f"the intrinsic llvm.vector.reduce.{kind} is not supported")
    result, code = values[0], _REDUCTIONS[kind]
    for value in values[1:]:
        keeps_nans = kind.endswith("imum")
        result = extremum(b, code, result, value) if keeps_nans else b.binary(code, result, value)
    return result


def _compute_one(b: Builder, name: str, type: int, args: list[Node]) -> Node:
    if name == "fshl" or name == "fshr":
        if args[0] is not args[1]:
            return b.add(Node(op.FSHL if name == "fshl" else op.FSHR, type, args))
        amount = b.by(op.UREM, args[2], type) if args[2].op == op.CONSTANT else args[2]
        return b.binary(op.ROTL if name == "fshl" else op.ROTR, args[0], amount)
    if name == "scmp" or name == "ucmp":
        kind = op.UNSIGNED if name == "ucmp" else 0
        above = b.resize(b.compare(op.GT | kind, args[0], args[1]), type)
        return b.binary(op.SUB, above, b.resize(b.compare(op.LT | kind, args[0], args[1]), type))
    if name == "is.constant":
        return b.constant(1, 0)
    if name == "objectsize":
        return b.constant(type, 0 if args[1].value else -1)
    if name == "sshl.sat" or name == "ushl.sat":
        return _shift_saturating(b, name == "sshl.sat", args[0], args[1])
    if name == "allow.runtime.check" or name == "allow.ubsan.check":
        return b.constant(1, 1)
    return compute_float(b, name, type, args)


def _shift_saturating(b: Builder, is_signed: bool, value: Node, amount: Node) -> Node:
    shifted, limit = b.binary(op.SHL, value, amount), b.constant(value.type, -1)
    if is_signed:
        limit = b.by(op.XOR, sign_mask(b, value), sign_bit(value.type) - 1)
    back = b.binary(op.SRA if is_signed else op.SRL, shifted, amount)
    return b.select(op.EQ, back, value, shifted, limit)


def _with_overflow(b: Builder, code: int, is_signed: bool, left: Node, right: Node) -> list[Node]:
    type, zero = left.type, b.constant(left.type, 0)
    result = b.binary(code, left, right)
    if code == op.MUL and b.registers.container(type) != type:
        extension = op.SEXT if is_signed else op.ZEXT
        exact = b.binary(
            code, b.resize(left, 2 * type, extension), b.resize(right, 2 * type, extension)
        )
        overflow = b.compare(op.NE, exact, b.resize(result, 2 * type, extension))
    elif code == op.MUL:
        upper = b.binary(op.MULHS if is_signed else op.MULHU, left, right)
        overflow = b.compare(op.NE, upper, b.by(op.SRA, result, type - 1) if is_signed else zero)
    elif is_signed:
        overflow = b.compare(op.LT, signed_overflow(b, code, left, right, result), zero)
    else:
        overflow = (
            b.compare(op.ULT, result, left) if code == op.ADD else b.compare(op.ULT, left, right)
        )
    return [result, b.resize(overflow, 1)]
