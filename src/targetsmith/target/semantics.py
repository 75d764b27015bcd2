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

A float is its bits in the IEEE format of that width. FADD, FSUB, FMUL, FDIV, FSQRT, FMA,
FINTEGRAL and the conversions have a rounding mode as a further, last child. They, FMINNUM, FMAXNUM
and a SETCC of floats raise flags, which gather in `Semantics.float_flags` unless the instruction
sets that itself. FINTEGRAL raises the inexact flag only if its detail is 1.
"""

from typing import Final, NamedTuple

from targetsmith.support.errors import Note
from targetsmith.target.model import Step

# Operations that only semantics have
OPERAND: Final = 100  # detail: its index. A relative operand reads as its destination.
LOCAL: Final = 101  # detail: its number
ELEMENT: Final = 102  # detail: the state. Child: the index, modulo the length.
PC: Final = 103  # the instruction's own address
EXTRACT: Final = 104  # detail: the lowest bit that is taken from the child
CONCAT: Final = 105  # the first child is the most significant
SELECT: Final = 106  # one bit, the value if it is set, the value if it is not
NEXT_PC: Final = 107  # the address after the instruction
COUNTER: Final = 108  # detail: INSTRUCTIONS or CYCLES, of those before this one
UNBOXED: Final = 109  # the low bits of a register whose others are all set, or else a NaN
ARGUMENT: Final = 110  # outside instructions: what is written, or what a trap tells

INSTRUCTIONS: Final = 0
CYCLES: Final = 1

# Rounding modes. With any other, an operation traps.
NEAREST_EVEN: Final = 0
TOWARD_ZERO: Final = 1
DOWNWARD: Final = 2
UPWARD: Final = 3
NEAREST_AWAY: Final = 4

# Flags
INEXACT: Final = 1
UNDERFLOW: Final = 2
OVERFLOW: Final = 4
DIVISION_BY_ZERO: Final = 8
INVALID: Final = 16

MODE_BITS: Final = 3
FLAG_BITS: Final = 5
CLASS_BITS: Final = 10
FRACTION_BITS: Final = {16: 10, 32: 23, 64: 52, 128: 112}
"""By the width of a format."""

# Effects
SET: Final = 0  # values: an OPERAND, REGISTER, UNBOXED, ELEMENT, LOCAL, LOAD or PC; its value
WHEN: Final = 1  # values: one bit
REPEAT: Final = 2  # values: the LOCAL that counts from 0, the count, and a CONSTANT bound on it
TRAP: Final = 3  # nothing is written. Values: none, or a CONSTANT cause and perhaps what it tells.
HOST_CALL: Final = 4  # made after the writes, as are the next two
HALT: Final = 5  # values: the exit status
IDLE: Final = 6  # values: the cycles

# The causes of traps that every CPU has, and the names of their records
PLAIN_TRAP: Final = 0
BY_ZERO: Final = 1
BAD_ROUNDING: Final = 2
ILLEGAL_INSTRUCTION: Final = 3
FETCH_FAULT: Final = 4
LOAD_FAULT: Final = 5
STORE_FAULT: Final = 6
MISALIGNED_LOAD: Final = 7
MISALIGNED_STORE: Final = 8
HOST_CALL_TRAP: Final = 9
CAUSE_RECORDS: Final = (
    "PlainTrap", "DivisionByZero", "InvalidRounding", "IllegalInstruction", "FetchFault",
    "LoadFault", "StoreFault", "MisalignedLoad", "MisalignedStore", "HostCallTrap",
)  # fmt: skip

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
    selectors: tuple[int, ...] = ()
    """The immediate operands that choose a control register."""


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
    initial: int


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


class VisibleRegister(NamedTuple):
    """A control register with its number, or a mapped one with its address."""

    name: str
    number: int
    bits: int
    read: Value
    write: tuple[Effect, ...]


class Watched(NamedTuple):
    value: Value
    bits: dict[int, int]
    """By cell, those that it depends on."""


class Entry(NamedTuple):
    """How the CPU takes a trap or an interrupt."""

    conditions: tuple[Watched, ...]
    """All must hold."""
    wait: Watched
    """The cycles until an interrupt is due."""
    effects: tuple[Effect, ...]
    cycles: int


class System(NamedTuple):
    causes: tuple[str, ...]
    """The text of each."""
    traps: dict[int, tuple[Entry, ...]]
    """By cause. Here and among the interrupts, the first whose condition holds is taken."""
    interrupts: tuple[Entry, ...]
    watched: dict[int, int]
    """By cell, the bits that decide whether and when an interrupt comes."""
    control: tuple[VisibleRegister, ...]
    mapped: tuple[VisibleRegister, ...]
    needs_alignment: bool


class Semantics(NamedTuple):
    meanings: dict[int, Meaning]
    """By instruction, for the real ones of this variant."""
    equivalents: dict[int, Step]
    """For others, the instruction with a meaning whose work they do. Variables are operands."""
    missing: dict[int, Note]
    """For the rest of those, why they have no meaning."""
    storage: Storage
    quotient_by_zero: int | None
    """The remainder is then the dividend. If None, a division by zero traps."""
    float_flags: Value | None
    """The ELEMENT in which floating-point flags gather."""
    system: System


def all_effects(effects: tuple[Effect, ...]) -> list[Effect]:
    """These and those within them."""
    found = list(effects)
    for effect in found:
        found += effect.body
    return found


def all_values(roots: list[Value]) -> list[Value]:
    """These and those within them."""
    found = list(roots)
    for value in found:
        found += value.children
    return found


def infinity(width: int) -> int:
    return (1 << (width - 1)) - (1 << FRACTION_BITS[width])


def canonical_nan(width: int) -> int:
    return infinity(width) | 1 << (FRACTION_BITS[width] - 1)


def cells_per_element(bits: int) -> int:
    return (bits + CELL_BITS - 1) // CELL_BITS
