"""Integer functions of one argument: what is left of a description's C++ once it has been read.

A snippet is an expression, stored as a flat table of nodes with four numbers each: an opcode and
three fields. Children are offsets into the table, and the root is the last node. Values are
mathematical integers; `snippet_compiler` has already made C++'s conversions explicit, and has
bounded the depth and the work of an evaluation.
"""

from typing import Final, NamedTuple

from targetsmith.target.types import signed, unsigned

NODE_SIZE: Final = 4

ARGUMENT: Final = 0
NUMBER: Final = 1  # the number
# One child
IN_RANGE: Final = 2  # child, minimum, maximum
AS_SIGNED: Final = 3  # child, bits
AS_UNSIGNED: Final = 4  # child, bits
BIT_LENGTH: Final = 5
BIT_COUNT: Final = 6
# Three children
CHOOSE: Final = 7
# Two children
ADD: Final = 8
SUBTRACT: Final = 9
MULTIPLY: Final = 10
DIVIDE: Final = 11
REMAINDER: Final = 12
AND: Final = 13
OR: Final = 14
XOR: Final = 15
SHIFT_LEFT: Final = 16
SHIFT_RIGHT: Final = 17
EQUAL: Final = 18
LESS: Final = 19

_SHIFT_MASK: Final = 127


class Snippet(NamedTuple):
    nodes: tuple[int, ...]


def evaluate(snippet: Snippet, value: int) -> int:
    """Apply a snippet. A test gives 0 or 1."""
    nodes = snippet.nodes
    return _value(nodes, len(nodes) - NODE_SIZE, value)


def _value(nodes: tuple[int, ...], at: int, argument: int) -> int:
    opcode = nodes[at]
    if opcode == ARGUMENT:
        return argument
    if opcode == NUMBER:
        return nodes[at + 1]
    first = _value(nodes, nodes[at + 1], argument)
    if opcode == IN_RANGE:
        return 1 if nodes[at + 2] <= first <= nodes[at + 3] else 0
    if opcode == CHOOSE:
        return _value(nodes, nodes[at + 2] if first else nodes[at + 3], argument)
    if opcode < CHOOSE:
        return apply(opcode, first, nodes[at + 2])
    return apply(opcode, first, _value(nodes, nodes[at + 2], argument))


def apply(opcode: int, first: int, second: int) -> int:
    """One arithmetic opcode. It is total: a division by zero gives zero."""
    if opcode == AS_SIGNED:
        return signed(first, second)
    if opcode == AS_UNSIGNED:
        return unsigned(first, second)
    if opcode == EQUAL:
        return 1 if first == second else 0
    if opcode == LESS:
        return 1 if first < second else 0
    if opcode == AND:
        return first & second
    if opcode == ADD:
        return first + second
    if opcode == SUBTRACT:
        return first - second
    if opcode == SHIFT_RIGHT:
        return first >> (second & _SHIFT_MASK)
    if opcode == SHIFT_LEFT:
        return first << (second & _SHIFT_MASK)
    if opcode == OR:
        return first | second
    if opcode == XOR:
        return first ^ second
    if opcode == MULTIPLY:
        return first * second
    if opcode == BIT_LENGTH:
        return first.bit_length()
    if opcode == BIT_COUNT:
        return first.bit_count()
    if second == 0:
        return 0
    quotient = abs(first) // abs(second)
    if (first < 0) != (second < 0):
        quotient = -quotient
    return quotient if opcode == DIVIDE else first - quotient * second
