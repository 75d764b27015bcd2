"""What every tool knows of a CPU: its registers and its instructions.

The model is plain, immutable data. Its parts refer to each other by number, and a number is an
index into the matching tuple of the `Target`.
"""

from typing import Final, NamedTuple

from targetsmith.support.errors import Place
from targetsmith.target.snippets import Snippet, evaluate

NONE: Final = -1
"""In place of a number: no register, class, operand or slot."""

DISABLED: Final = "is disabled"
"""Why an instruction that a Disable record names is unavailable."""


class Register(NamedTuple):
    number: int
    name: str
    spellings: tuple[str, ...]
    """Every name that assembly may use. The first is the one that is printed."""
    asm_name: str
    """The spelling that is no alternative name."""
    encoding: int
    bits: int
    units: tuple[int, ...]
    """Two registers overlap exactly when they share a unit."""
    parts: tuple["SubRegister", ...]
    """All sub-registers, direct or not."""
    constant: int | None
    """What it always reads as, if it is hard-wired."""
    dwarf_number: int
    address: int = NONE
    """Where it starts in the data space, if it is a place in memory."""


class SubRegister(NamedTuple):
    register: int
    offset: int
    bits: int


class RegisterClass(NamedTuple):
    number: int
    name: str
    members: tuple[int, ...]
    """In the order of allocation."""
    types: tuple[int, ...]
    bits: int
    spill_alignment: int
    """In bytes."""
    allocatable: bool
    place: Place


class Field(NamedTuple):
    """A run of an operand's encoded bits within the instruction."""

    operand_bit: int
    instruction_bit: int
    width: int


class Immediate(NamedTuple):
    """The values that an operand takes. It is encoded as `(value - bias) >> shift`."""

    minimum: int
    maximum: int
    step: int
    """Every value is `bias` plus a multiple of this."""
    signed: bool
    """Whether decoding extends the sign."""
    shift: int
    bias: int
    wraps: bool
    """An address that does not fit loses its upper bits, and that is no error."""
    pc_relative: bool
    pc_offset: int
    """A relative operand counts from the instruction's address plus this."""
    tests: tuple[Snippet, ...]
    """What else a value must satisfy."""


def takes(immediate: Immediate, value: int) -> bool:
    if value < immediate.minimum or value > immediate.maximum:
        return False
    for test in immediate.tests:
        if not evaluate(test, value):
            return False
    return (value - immediate.bias) % immediate.step == 0


class Operand(NamedTuple):
    """A register or an immediate. A compound operand of the description becomes several."""

    name: str
    """For a part of a compound operand, its own name if it has one, else `whole.part`."""
    kind: str
    """The name of the record that gives its type."""
    type: int
    register_class: int
    immediate: Immediate | None
    tied_to: int
    """For an input that shares its register with an output, the index of that output."""
    early_clobber: bool
    fields: tuple[Field, ...]


class Transform(NamedTuple):
    """An SDNodeXForm. One with a `syntax` also applies to symbols, and is then relocated."""

    number: int
    name: str
    function: Snippet
    syntax: str
    """As assembly writes it, with `$` for the argument; empty if it takes only numbers."""
    plain: int = NONE
    """For one that takes a pointer, the transform that does the same to an address, if any."""
    takes_pointer: bool = False
    """It is given a C pointer to its symbol, where data is addressed in words."""


# Where an argument of a step comes from
FROM_VARIABLE: Final = 0  # an operand of the pseudo instruction, or a slot of the pattern
FROM_REGISTER: Final = 1
FROM_NUMBER: Final = 2
FROM_STEP: Final = 3  # the first output of an earlier step


class Argument(NamedTuple):
    source: int
    value: int
    transforms: tuple[int, ...] = ()
    """Applied from first to last."""


class Step(NamedTuple):
    """One instruction of a sequence, with where its operands come from."""

    instruction: int
    arguments: tuple[Argument, ...]


class Instruction(NamedTuple):
    number: int
    name: str
    operands: tuple[Operand, ...]
    """Outputs first. An input tied to an output is listed too."""
    output_count: int
    implicit_defs: tuple[int, ...]
    implicit_uses: tuple[int, ...]
    size: int
    """In address units of the code space. For a pseudo, the size of its expansion."""
    width: int
    """Bits in the encoding; 0 for a pseudo."""
    fixed_bits: int
    fixed_mask: int
    expansion: tuple[Step, ...]
    """For a pseudo, what stands for it. Each step has an argument for every operand."""
    is_pseudo: bool
    has_syntax: bool
    """Whether assembly can spell it. A pseudo that it cannot is expanded before it is printed."""
    has_side_effects: bool
    """Only if the description says so."""
    has_delay_slot: bool
    cycles: int
    unavailable: str
    """Why this variant lacks it ("needs the feature 'x'"), or empty if it has it."""
    place: Place


class Gap(NamedTuple):
    """So many instructions must run between one of `first` and a later one of `second`."""

    first: frozenset[int]
    second: frozenset[int]
    """Empty for every instruction but the nop."""
    length: int
    is_for_results: bool
    """Only where the later one reads a register that the first one writes."""
    place: Place


class Pipeline(NamedTuple):
    """Cycles that are lost between instructions, and the gaps that programs must leave."""

    taken_branch: int
    load_use: int
    clock_hertz: int
    gaps: tuple[Gap, ...]


class MemorySpace(NamedTuple):
    """A CPU addresses *units*, of any width. Files, linker scripts and the simulator's memory count
    bytes, in one range of *file addresses*. There a unit takes a power of two bytes, and fills
    their low bits. The data space starts at 0, so that the file address of data is also a C pointer
    to it. A separate code space lies out of its way.
    """

    name: str
    holds_code: bool
    holds_data: bool
    unit_bits: int
    address_bits: int
    """The memory ignores the bits of an address above these."""
    unit_bytes: int
    base: int
    """The file address of its address 0."""
    start: int
    """The file address from which programs are placed."""
    size: int
    """The bytes from `start` on that pointers reach, for a program, its heap and its stack."""
    stack_size: int
    """In bytes."""
    end: int
    """The file address after the whole memory."""

    def holds(self, file_address: int) -> bool:
        """Whether this lies between the space's address 0 and its end."""
        return self.base <= file_address <= self.end

    def address_of(self, file_address: int) -> int:
        """The CPU's address of the unit that holds a byte."""
        return (file_address - self.base) // self.unit_bytes

    def byte_of(self, address: int) -> int:
        """The file address of a unit."""
        return self.base + address * self.unit_bytes

    def place_of(self, register: Register) -> tuple[int, int]:
        """The file address and the bytes of a register in memory."""
        return self.byte_of(register.address), register.bits // self.unit_bits * self.unit_bytes


def code_space(spaces: tuple[MemorySpace, ...]) -> MemorySpace:
    return next(space for space in spaces if space.holds_code)


def data_space(spaces: tuple[MemorySpace, ...]) -> MemorySpace:
    return next(space for space in spaces if space.holds_data)


class HostCalls(NamedTuple):
    """How a program asks the simulator, or Linux, to read, write and exit."""

    step: Step
    number_register: int
    argument_registers: tuple[int, ...]
    result_register: int
    read: int
    write: int
    exit: int
    clock: int
    set_thread_pointer: int | None
    error_register: int
    """NONE where an error is a negative result."""


class FrontEnd(NamedTuple):
    """How to ask clang for IR that suits this variant."""

    triple: str
    flags: tuple[str, ...]
    """Checked to do nothing but shape the IR. They include the ABI, features and macros."""
    header: str
    """Declarations of the builtins, to be read before any C file."""
