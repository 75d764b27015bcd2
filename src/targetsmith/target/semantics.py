"""What instructions do: the part of the model that simulators and provers read.

An instruction's meaning is a list of effects over typed trees. Every read of a register, of private
state or of memory sees the state from before the instruction; the writes then happen together, and
of two writes to one place the later wins. Only locals change at once.

A value is a string of bits, and every operation is total. Beyond what `operations` says:

    CONSTANT        detail: the value, unsigned
    REGISTER        detail: the register
    SHL, SRL, SRA   the amount has any width; a long shift moves every bit out
    ROTL, FSHL, ... the amount has any width, and is taken modulo the width of the result
    SDIV, SREM      wrap on overflow; for a divisor of zero, see Semantics.quotient_by_zero
    CTLZ, CTTZ      give the width for zero
    SEXT, ZEXT      from the child's width, which is smaller
    SETCC           gives one bit
    LOAD            reads as many bits as its type has
"""

from typing import Final, NamedTuple

from targetsmith.support.errors import Note

# Operations that only semantics have
OPERAND: Final = 100  # detail: its index. A relative operand reads as its destination.
LOCAL: Final = 101  # detail: its number
ELEMENT: Final = 102  # detail: the state. Child: the index, modulo the length.
PC: Final = 103  # the instruction's own address
EXTRACT: Final = 104  # detail: the lowest bit that is taken from the child
CONCAT: Final = 105  # the first child is the most significant
SELECT: Final = 106  # one bit, the value if it is set, the value if it is not

# Effects
SET: Final = 0  # values: an OPERAND, REGISTER, ELEMENT, LOCAL, LOAD or PC, and what it gets
WHEN: Final = 1  # values: one bit
REPEAT: Final = 2  # values: the LOCAL that counts from 0, the count, and a CONSTANT bound on it
TRAP: Final = 3  # nothing is written
HOST_CALL: Final = 4  # made after the writes

CELL_BITS: Final = 64


class Value(NamedTuple):
    operation: int
    type: int
    detail: int = 0
    children: tuple["Value", ...] = ()


class Effect(NamedTuple):
    kind: int
    values: tuple[Value, ...] = ()
    body: tuple["Effect", ...] = ()


class Meaning(NamedTuple):
    effects: tuple[Effect, ...]
    is_declared: bool
    """False if it was taken from the instruction's Pattern, which it therefore cannot check."""


class Piece(NamedTuple):
    """Some bits of a register, and the cell that holds them and nothing else."""

    cell: int
    offset: int
    bits: int


class State(NamedTuple):
    """A private register, or an array of them. Each takes whole cells, its low bits first."""

    name: str
    bits: int
    length: int
    first_cell: int


class Storage(NamedTuple):
    """Registers and private state as numbered cells. Overlapping registers share cells."""

    pieces: tuple[tuple[Piece, ...], ...]
    """By register, low bits first. All registers that one operand can be are cut alike."""
    constants: dict[int, int]
    """The cells that are hard-wired, with their values."""
    register_cells: int
    """The cells below this belong to registers."""
    states: tuple[State, ...]
    cell_count: int


class Semantics(NamedTuple):
    meanings: dict[int, Meaning]
    """By instruction, for the real ones of this variant."""
    missing: dict[int, Note]
    """For the rest of those, why they have no meaning."""
    storage: Storage
    quotient_by_zero: int | None
    """The remainder is then the dividend. If None, a division by zero traps."""


def cells_per_element(bits: int) -> int:
    return (bits + CELL_BITS - 1) // CELL_BITS
