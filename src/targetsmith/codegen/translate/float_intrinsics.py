"""The intrinsics on floats that are more than one operation."""

from typing import Final

from targetsmith.codegen.calls.outgoing import temporary
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import MODES, c_int, call_helper, library_name
from targetsmith.codegen.legalize.rewrites.floats import power_of_two, widened
from targetsmith.codegen.legalize.rewrites.shapes import flag, sign_bit
from targetsmith.target import operations as op
from targetsmith.target.types import F16, F32, bit_width, fraction_bits, infinity

WITH_TWO_RESULTS: Final = ("frexp", "modf", "sincos")
_LIBRARY: Final = frozenset(
    "sin cos tan asin acos atan atan2 sinh cosh tanh "
    "pow exp exp2 exp10 log log2 log10 ldexp".split()
)
_TO_INTEGERS: Final = ("lround", "llround", "lrint", "llrint")


def compute_float(b: Builder, name: str, type: int, args: list[Node]) -> Node:
    if name == "fmuladd":
        if b.rules.has(op.FMA, type, type):
            return b.add(Node(op.FMA, type, args))
        return b.binary(op.FADD, b.binary(op.FMUL, args[0], args[1]), args[2])
    if name in op.ROUNDINGS:
        return b.unary(op.FINTEGRAL, args[0], op.ROUNDINGS.index(name))
    if name in _TO_INTEGERS:
        rounded = round_to_integer(b, args[0], type, op.ROUNDINGS.index(name.lstrip("l")))
        return rounded or call_library(b, name, type, args)
    if name == "minimum" or name == "maximum":
        return extremum(b, op.FMINNUM if name == "minimum" else op.FMAXNUM, args[0], args[1])
    if name == "fptosi.sat" or name == "fptoui.sat":
        return _saturate(b, widened(b, args[0]), type, name == "fptosi.sat")
    if name == "is.fpclass":
        return classify(b, args[0], args[1].value)
    if name == "convert.from.fp16":
        return b.convert(op.FPEXTEND, b.convert(op.BITCONVERT, args[0], F16), type)
    if name == "convert.to.fp16":
        return b.convert(op.BITCONVERT, b.convert(op.FPROUND, args[0], F16), type)
    if name in _LIBRARY or name == "powi":
        return call_library(b, name, type, args)
    raise Unsupported(f"the intrinsic llvm.{name} is not supported")


def call_library(b: Builder, name: str, type: int, args: list[Node]) -> Node:
    args = [widened(b, arg) if arg.type < 0 else b.resize(arg, c_int(b), op.SEXT) for arg in args]
    source = args[0].type
    function = f"__powi{MODES[source]}2" if name == "powi" else library_name(name, source)
    return b.convert(op.FPROUND, call_helper(b, function, args, F32 if type == F16 else type), type)


def compute_two_floats(b: Builder, name: str, value: Node) -> list[Node]:
    type, wide = value.type, widened(b, value)
    if name == "sincos":
        return [call_library(b, each, type, [value]) for each in ("sin", "cos")]
    kind = c_int(b) if name == "frexp" else wide.type
    size = bit_width(kind) // 8
    address = temporary(b, size, size)
    first = call_helper(b, library_name(name, wide.type), [wide, address], wide.type)
    results = [first, b.load(op.LOAD, kind, 8 * size, address)]
    return [b.convert(op.FPROUND, each, type) if each.type < 0 else each for each in results]


def round_to_integer(b: Builder, value: Node, type: int, rounding: int) -> Node | None:
    """To a signed one, if an instruction rounds so."""
    container = b.registers.container(type)
    if not b.rules.has(op.FP_TO_SINT, container, value.type, rounding):
        return None
    return b.resize(b.add(Node(op.FP_TO_SINT, container, [value], rounding)), type)


def extremum(b: Builder, code: int, left: Node, right: Node) -> Node:
    """FMINNUM or FMAXNUM, but a NaN wins, and -0 is less than +0."""
    type = left.type
    bits = [b.convert(op.BITCONVERT, each, -type) for each in (left, right)]
    merged = b.binary(op.OR if code == op.FMINNUM else op.AND, bits[0], bits[1])
    beats = op.FLOAT | (op.LT if code == op.FMINNUM else op.GT)
    result = b.select(beats, left, right, left, right)
    result = b.select(op.FLOAT | op.EQ, left, right, b.convert(op.BITCONVERT, merged, type), result)
    not_a_number = b.constant(type, infinity(type) | infinity(type) >> 1)
    return b.select(op.ORDERED, left, right, result, not_a_number)


def _saturate(b: Builder, value: Node, type: int, is_signed: bool) -> Node:
    magnitude, zero = type - is_signed, b.constant(type, 0)
    limit = power_of_two(b, value.type, magnitude)
    result = b.convert(op.FP_TO_SINT if is_signed else op.FP_TO_UINT, value, type)
    result = b.select(op.FLOAT | op.GE, value, limit, b.constant(type, low_mask(magnitude)), result)
    if not is_signed:
        return b.select(op.FLOAT | op.GT, value, b.constant(value.type, 0), result, zero)
    lowest = b.constant(value.type, limit.value | sign_bit(-value.type))
    result = b.select(op.FLOAT | op.LE, value, lowest, b.constant(type, sign_bit(type)), result)
    return b.select(op.ORDERED, value, value, result, zero)


def classify(b: Builder, value: Node, classes: int) -> Node:
    """Each class of float is a range of bit patterns, or for a NaN two that differ in the sign."""
    word, bits = b.registers.word, -value.type
    if b.rules.has(op.FCLASS, word, value.type):
        found = b.by(op.AND, b.convert(op.FCLASS, value, word), classes >> 2 | (classes & 3) << 8)
        return flag(b, op.NE, found, b.constant(word, 0), 1)
    normal, sign, infinite = 1 << fraction_bits(value.type), sign_bit(bits), infinity(value.type)
    quiet = infinite + normal // 2
    positive = [(0, 1), (1, normal), (normal, infinite), (infinite, infinite + 1)]
    negative = [(sign + start, sign + end) for start, end in reversed(positive)]
    pattern = b.convert(op.BITCONVERT, value, bits)
    result = b.constant(1, 0)
    for index, (start, end) in enumerate(
        [(infinite + 1, quiet), (quiet, sign), *negative, *positive]
    ):
        if classes >> index & 1:
            tested = b.by(op.AND, pattern, sign - 1) if index < 2 else pattern
            inside = flag(b, op.ULT, b.by(op.SUB, tested, start), b.constant(bits, end - start), 1)
            result = b.binary(op.OR, result, inside)
    return result
