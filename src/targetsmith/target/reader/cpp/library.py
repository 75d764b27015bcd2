"""The functions of LLVM's MathExtras.h and bit.h, and the methods of its constants, as terms."""

import re
from typing import Final

from targetsmith.target import snippets as op
from targetsmith.target.reader.cpp.terms import Term, Terms

_WIDTH_SUFFIX: Final = re.compile(r"(.*?)_?(32|64)(_Ceil)?")
_SYNONYMS: Final = {
    "countTrailingZeros": "countr_zero", "countTrailingOnes": "countr_one",
    "countLeadingZeros": "countl_zero", "countLeadingOnes": "countl_one",
    "countPopulation": "popcount", "has_single_bit": "isPowerOf2", "logBase2": "Log2",
    "getActiveBits": "bit_width", "isIntN": "isInt", "isUIntN": "isUInt",
}  # fmt: skip


def call(terms: Terms, name: str, arguments: list[Term], type_bits: int) -> Term | None:
    """A free function, or None if there is no such one.

    Numbers in angle brackets come first among the arguments. `type_bits` is the width of a type
    in angle brackets, or 0.
    """
    sized = _WIDTH_SUFFIX.fullmatch(name)
    if sized:
        name, type_bits = sized[1] + (sized[3] or ""), int(sized[2])
    name = _SYNONYMS.get(name, name)
    if name in ("min", "max") and len(arguments) == 2:
        less = terms.binary("<", arguments[0], arguments[1])
        first, second = arguments if name == "min" else arguments[::-1]
        return terms.choose(less, first, second)
    if len(arguments) == 1:
        return _of_one(terms, name, arguments[0], type_bits or arguments[0].bits)
    widths = [terms.constant(argument) for argument in arguments[:-1]]
    known = [width for width in widths if width is not None and 0 <= width <= 64]
    if not known or len(known) != len(widths):
        return None
    return _with_widths(terms, name, known, arguments[-1], type_bits)


def method(terms: Terms, name: str, value: Term, bits: int, arguments: list[Term]) -> Term | None:
    """A method of a constant of so many bits: of its node, or of its APInt."""
    as_signed, as_unsigned = terms.convert(value, bits, True), terms.convert(value, bits, False)
    if len(arguments) == 1 and name in ("isSignedIntN", "isIntN"):
        if name == "isIntN":
            return call(terms, "isUInt", [arguments[0], as_unsigned], 0)
        return call(terms, "isInt", [arguments[0], as_signed], 0)
    if arguments:
        return None
    if name == "getSExtValue":
        return terms.convert(as_signed, 64, True)
    if name in ("getZExtValue", "getLimitedValue"):
        return terms.convert(as_unsigned, 64, False)
    if name == "getBitWidth":
        return terms.number(bits, 32, False)
    limit = 1 << bits
    ranges = {
        "isZero": (0, 0), "isOne": (1, 1), "isAllOnes": (-1, -1), "isNegative": (-limit, -1),
        "isNonNegative": (0, limit), "isStrictlyPositive": (1, limit),
    }  # fmt: skip
    if name in ranges:
        return terms.in_range(as_signed, ranges[name][0], ranges[name][1])
    return _of_one(terms, _SYNONYMS.get(name, name), as_unsigned, bits)


def _with_widths(terms: Terms, name: str, widths: list[int], value: Term, bits: int) -> Term | None:
    if name == "SignExtend" and len(widths) == 1 and widths[0] and bits:
        return terms.convert(terms.convert(value, widths[0], True), bits, True)
    shifted = name in ("isShiftedInt", "isShiftedUInt")
    if not (shifted or name in ("isInt", "isUInt")) or len(widths) != (2 if shifted else 1):
        return None
    width = sum(widths)
    if width >= 64:
        fits = terms.boolean(True)
    elif name.endswith("UInt") or width == 0:
        fits = terms.in_range(value, 0, (1 << width) - 1)
    else:
        half = 1 << (width - 1)
        fits = terms.in_range(terms.convert(value, 64, True), -half, half - 1)
    if not shifted:
        return fits
    low_bits = terms.binary("&", value, terms.number((1 << widths[1]) - 1, 64, False))
    return terms.binary("&&", fits, terms.negate(low_bits))


def _of_one(terms: Terms, name: str, value: Term, bits: int) -> Term | None:
    if name == "abs":
        zero = terms.number(0)
        return terms.choose(terms.binary("<", value, zero), terms.binary("-", zero, value), value)
    one = terms.number(1, 64, False)
    if name == "maskTrailingOnes":
        mask = terms.binary("-", terms.binary("<<", one, value), one)
        return terms.convert(mask, bits, False)
    word = terms.convert(value, bits, False)
    ones = terms.number((1 << bits) - 1, 64, False)
    if name in ("countr_one", "countl_one"):
        name, word = name.replace("one", "zero"), terms.binary("^", word, ones)
    below = terms.binary("-", word, one)
    if name == "countr_zero":
        trailing = terms.binary("&", below, terms.binary("^", word, ones))
        return terms.count(op.BIT_COUNT, trailing)
    if name == "countl_zero":
        return terms.binary("-", terms.number(bits), terms.count(op.BIT_LENGTH, word))
    if name in ("popcount", "bit_width"):
        return terms.count(op.BIT_COUNT if name == "popcount" else op.BIT_LENGTH, word)
    if name == "Log2":
        return terms.binary("-", terms.count(op.BIT_LENGTH, word), terms.number(1, 32, False))
    if name == "Log2_Ceil":
        length = terms.count(op.BIT_LENGTH, terms.convert(below, bits, False))
        return terms.convert(length, 32, False)
    if name == "isPowerOf2":
        return terms.in_range(terms.count(op.BIT_COUNT, word), 1, 1)
    if name in ("isMask", "isShiftedMask"):
        filled = word if name == "isMask" else terms.binary("|", word, below)
        gap = terms.binary("&", terms.binary("+", filled, one), filled)
        return terms.binary("&&", word, terms.negate(gap))
    if name in ("Lo", "Hi") and bits == 32:
        half = value if name == "Lo" else terms.binary(">>", value, terms.number(32))
        return terms.convert(half, 32, False)
    return None
