"""The float operations of a program that reads the exception flags or sets the rounding mode.

Each is the usual operation, with its operands and its result held at their place among the effects.
So it is neither moved past a call, nor merged with another, nor dropped.
"""

from typing import Final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import HELD, Node
from targetsmith.codegen.translate.float_intrinsics import call_library
from targetsmith.codegen.translate.intrinsics import compute_intrinsic
from targetsmith.codegen.translate.scalars import BINARY, CONVERSIONS
from targetsmith.ir import opcodes
from targetsmith.target import operations as op

PREFIX: Final = "experimental.constrained."
_QUIET: Final = (op.FLOAT | op.EQ, op.ORDERED)


def compute_constrained(b: Builder, name: str, type: int, args: list[Node], said: str) -> Node:
    """`said` is the first metadata argument, which for a comparison is its predicate."""
    code = opcodes.OPCODES.get(name, opcodes.UNREACHABLE)
    args = [_held(b, arg) for arg in args]
    if name == "fcmp" or name == "fcmps":
        if said not in opcodes.FLOAT_PREDICATES:
            raise Unsupported(f"'{said}' is no predicate of a comparison")
        return _compare(b, op.FLOAT | opcodes.FLOAT_PREDICATES[said], name == "fcmps", args)
    if opcodes.FADD <= code <= opcodes.FREM:
        result = b.binary(BINARY[code], args[0], args[1])
    elif code in CONVERSIONS:
        result = b.convert(CONVERSIONS[code], args[0], type)
    elif name in op.ROUNDINGS:  # a way through an integer would raise other exceptions
        result = call_library(b, name, type, args)
    else:
        result = compute_intrinsic(b, name, type, args)[0]
    return _held(b, result)


def _held(b: Builder, value: Node) -> Node:
    """What no register holds is computed by calls, which keep their places anyway."""
    type = b.registers.container(value.type) if value.type > 0 else value.type
    if not b.registers.holds(type):
        return value
    node = Node(HELD, type, [b.convert(op.ANYEXT, value, type)])
    node.has_effect = True
    return b.convert(op.TRUNC, b.place(node), value.type)


def _compare(b: Builder, condition: int, signals: bool, args: list[Node]) -> Node:
    """Of the plain comparisons, those of order signal a quiet NaN, and those of equality do not."""
    left, right = args[0], args[1]
    is_quiet = condition in _QUIET or op.inverted(condition) in _QUIET
    if signals and is_quiet:
        _held(b, b.compare(op.FLOAT | op.LE, left, right))
    if signals or is_quiet or not b.registers.holds(left.type):
        return b.resize(_held(b, b.compare(condition, left, right)), 1)
    are_ordered, zero = _held(b, b.compare(op.ORDERED, left, right)), b.constant(left.type, 0)
    numbers = [b.select_if(are_ordered, each, zero) for each in args]
    if_unordered = b.constant(are_ordered.type, int(condition & op.UNORDERED != 0))
    outcome = b.select_if(are_ordered, b.compare(condition, numbers[0], numbers[1]), if_unordered)
    return b.resize(outcome, 1)
