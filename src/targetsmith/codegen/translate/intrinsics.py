"""The intrinsics that compute values from values."""

from typing import Final

from targetsmith.codegen.calls.outgoing import temporary
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import MODES, c_int, call_helper, library_name
from targetsmith.codegen.legalize.rewrites.arithmetic import signed_overflow
from targetsmith.target import operations as op
from targetsmith.target.types import F16, F32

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
_LIBRARY: Final = frozenset(
    "sin cos tan asin acos atan atan2 sinh cosh tanh pow exp exp2 exp10 log log2 log10 floor ceil "
    "trunc rint nearbyint round roundeven lround llround lrint llrint ldexp".split()
)
_OVERFLOWING: Final = {"add": op.ADD, "sub": op.SUB, "mul": op.MUL}
_REDUCTIONS: Final = {
    "add": op.ADD, "mul": op.MUL, "and": op.AND, "or": op.OR, "xor": op.XOR,
    "smin": op.SMIN, "smax": op.SMAX, "umin": op.UMIN, "umax": op.UMAX,
    "fadd": op.FADD, "fmul": op.FMUL, "fmin": op.FMINNUM, "fmax": op.FMAXNUM,
}  # fmt: skip
_EXPONENT_BITS: Final = {16: 5, 32: 8, 64: 11, 128: 15}


def compute_intrinsic(b: Builder, name: str, type: int, args: list[Node]) -> list[Node]:
    """`type` is that of the first result."""
    if name in _OPERATIONS:
        code, count = _OPERATIONS[name]
        return [b.add(Node(code, type, args[:count]))]
    if name in _IDENTITIES:
        return args[:1]
    if name.endswith(".with.overflow") and name[1:4] in _OVERFLOWING:
        return _with_overflow(b, _OVERFLOWING[name[1:4]], name[0] == "s", args[0], args[1])
    if name == "frexp" or name == "modf":
        return _call_with_second_result(b, name, args[0])
    return [_compute_one(b, name, type, args)]


def reduce(b: Builder, kind: str, values: list[Node]) -> Node:
    if kind not in _REDUCTIONS:
        raise Unsupported(f"the intrinsic llvm.vector.reduce.{kind} is not supported")
    result = values[0]
    for value in values[1:]:
        result = b.binary(_REDUCTIONS[kind], result, value)
    return result


def _compute_one(b: Builder, name: str, type: int, args: list[Node]) -> Node:
    if name == "fmuladd":
        if b.rules.has(op.FMA, type, type):
            return b.add(Node(op.FMA, type, args))
        return b.binary(op.FADD, b.binary(op.FMUL, args[0], args[1]), args[2])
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
    if name == "is.fpclass":
        return _classify(b, args[0], args[1].value)
    if name == "powi" and type != F16:
        return call_helper(
            b, f"__powi{MODES[type]}2", [args[0], b.resize(args[1], c_int(b), op.SEXT)], type
        )
    if name in _LIBRARY:
        return _call_library(b, name, type, args)
    raise Unsupported(f"the intrinsic llvm.{name} is not supported")


def _call_library(b: Builder, name: str, type: int, args: list[Node]) -> Node:
    args = [b.convert(op.FPEXTEND, arg, F32) if arg.type == F16 else arg for arg in args]
    result = call_helper(b, library_name(name, args[0].type), args, F32 if type == F16 else type)
    return b.convert(op.FPROUND, result, type)


def _call_with_second_result(b: Builder, name: str, value: Node) -> list[Node]:
    if value.type == F16:
        raise Unsupported(f"the intrinsic llvm.{name} is not supported on half")
    second = c_int(b) if name == "frexp" else value.type
    size = abs(second) // 8
    address = temporary(b, size, size)
    first = call_helper(b, library_name(name, value.type), [value, address], value.type)
    return [first, b.load(op.LOAD, second, abs(second), address)]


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


def _classify(b: Builder, value: Node, classes: int) -> Node:
    """Each class of float is a range of bit patterns, or for a NaN two that differ in the sign."""
    bits = -value.type
    normal = 1 << bits - 1 - _EXPONENT_BITS[bits]
    sign = 1 << bits - 1
    infinity = sign - normal
    quiet = infinity + normal // 2
    positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)]
    negative = [(sign + start, sign + end) for start, end in reversed(positive)]
    pattern = b.convert(op.BITCONVERT, value, bits)
    result = b.constant(1, 0)
    for index, (start, end) in enumerate(
        [(infinity + 1, quiet), (quiet, sign), *negative, *positive]
    ):
        if classes >> index & 1:
            tested = b.by(op.AND, pattern, sign - 1) if index < 2 else pattern
            inside = b.compare(op.ULT, b.by(op.SUB, tested, start), b.constant(bits, end - start))
            result = b.binary(op.OR, result, b.resize(inside, 1))
    return result
