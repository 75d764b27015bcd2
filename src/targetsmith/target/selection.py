"""The part of the model that the code generator reads: patterns and the ABI."""

from typing import Final, NamedTuple

from targetsmith.support.errors import Note, Place
from targetsmith.target.model import Argument, Step
from targetsmith.target.snippets import Snippet


class Match(NamedTuple):
    """A node of the tree that a pattern covers, in the forms of `operations`.

    Fragments and address modes are already expanded and every type is known. Constants are kept
    signed, and stand last among the operands of a commutative operation or a comparison.
    """

    operation: int
    type: int
    detail: int
    children: tuple["Match", ...]
    slot: int
    """Where the matched value is kept for the steps, or NONE. A slot met twice is one value."""
    value: int | None
    """For CONSTANT, the only value that matches, if there is one. For REGISTER, the register.
    For VALUE, the register class, if the pattern names one."""
    tests: tuple[Snippet, ...]
    """For CONSTANT, what its value must satisfy."""
    one_use: bool


class Pattern(NamedTuple):
    """Trees, and the instructions that compute them.

    A step has an argument for each *input* of its instruction; outputs are new registers. The
    values of the roots that have one are the outputs of the last step that has any, in order. With
    no steps, the value is that of slot 0. A root of VALUE describes a copy.
    """

    roots: tuple[Match, ...]
    """One, unless the instruction has several results."""
    steps: tuple[Step, ...]
    slot_count: int
    destination_slot: int
    """The slot that holds a branch's destination, or NONE."""
    added_complexity: int
    place: Place
    halves: tuple[Argument, ...] = ()
    """If set, the value is instead a pair of registers, with these as its low and high half."""
    names: tuple[str, ...] = ()
    """What the description calls each slot."""


class Builtin(NamedTuple):
    """A C function whose calls become one instruction, with its inputs as the arguments."""

    name: str
    instruction: int


class Selection(NamedTuple):
    patterns: tuple[Pattern, ...]
    """In the description's order, each commuted form after its original."""
    builtins: tuple[Builtin, ...]
    skipped: tuple[Note, ...]
    """The patterns that could not be imported, with the reasons."""


# The actions of a calling convention, named after their classes
IF_TYPE: Final = 0  # types, actions
IF: Final = 1  # condition, actions
DELEGATE: Final = 2  # actions
ASSIGN_TO_REGISTER: Final = 3  # registers, shadows
ASSIGN_TO_STACK: Final = 4  # size, alignment, shadows
PROMOTE: Final = 5  # types
BIT_CONVERT: Final = 6  # types
PASS_INDIRECT: Final = 7
PASS_BY_VALUE: Final = 8  # size, alignment, registers
PASS_WIDE_INDIRECT: Final = 9  # size
ALIGN_REGISTERS: Final = 10  # registers
ALIGN_STACK: Final = 11  # alignment
KEEP_TOGETHER: Final = 12  # registers
PROMOTE_TO_UPPER_BITS: Final = 13  # types

ARGUMENT_FACTS: Final = (
    "ArgFlags.isByVal", "ArgFlags.isSRet", "ArgFlags.isInReg", "ArgFlags.isNest",
    "ArgFlags.isSExt", "ArgFlags.isZExt", "ArgFlags.isPointer", "ArgFlags.isSplit",
    "ArgFlags.isSplitEnd", "ArgFlags.isVarArg", "State.isVarArg", "ArgFlags.isMask",
)  # fmt: skip
"""What a CCIf may ask. Its condition takes a bit set, with bit n for the nth of these."""


class Action(NamedTuple):
    kind: int
    actions: tuple["Action", ...] = ()
    types: tuple[int, ...] = ()
    registers: tuple[int, ...] = ()
    shadows: tuple[int, ...] = ()
    size: int = 0
    alignment: int = 0
    condition: Snippet | None = None


def named_registers(actions: tuple[Action, ...]) -> list[int]:
    return [n for each in actions for n in (*each.registers, *named_registers(each.actions))]


class Convention(NamedTuple):
    name: str
    actions: tuple[Action, ...]
    place: Place


class ABI(NamedTuple):
    """Registers that an ABI does not have are NONE."""

    name: str
    stack_pointer: int
    frame_pointer: int
    thread_pointer: int
    return_address: int
    """NONE where a call pushes it on the stack."""
    reserved: tuple[int, ...]
    stack_alignment: int
    arguments: Convention
    results: Convention
    callee_saved: tuple[int, ...]
    preserved: int
    """The registers that a call leaves whole, as a bit set."""
    variadic_registers: tuple[int, ...]
    home_area: int
    returns_result_address: bool
    needs_soft_float: bool
    has_frame_record: bool
    has_return_stack: bool
    """A call keeps the return address neither in a register nor in the frame."""
    interrupt_returns: dict[str, Step]
    """By the kind of interrupt."""
    place: Place
