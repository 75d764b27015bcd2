"""The part of the model that machine-code tools read: syntax, byte order, decoding, relocations."""

from typing import Final, NamedTuple

from targetsmith.target.model import NONE, Argument, Operand, Step
from targetsmith.target.snippets import Snippet

MNEMONIC: Final = r"[A-Za-z0-9_.]*"
"""The start of a statement, under which its forms are listed."""
PLACEHOLDER: Final = r"\$\{(\w*)(?::(\w+))?\}"
"""In a directive's template: a fact about the function, and a register class to limit it to."""
FUNCTION_FACTS: Final = (
    "name", "frame_register", "frame_size", "return_register", "saved_mask", "saved_offset"
)  # fmt: skip

# What one of a target's own directives does in the assembler
IGNORE: Final = 0
FILL_DELAY_SLOTS: Final = 1
KEEP_DELAY_SLOTS: Final = 2
SAVE_MODE: Final = 3
RESTORE_MODE: Final = 4


class Syntax(NamedTuple):
    comment: str
    register_prefix: str
    private_prefix: str
    word_size: int


class Piece(NamedTuple):
    """Literal text, and then one of the instruction's operands unless that is NONE."""

    text: str
    operand: int = NONE
    names: tuple[str, ...] = ()
    """For an operand that is written as a name, the name of each value."""
    register_class: int = NONE
    tests: tuple[Snippet, ...] = ()
    """With `register_class`, what an alias asks of the operand beyond what the instruction does."""
    hook: str = ""
    part_count: int = 1
    """A hook prints so many operands, from `operand` on."""


class Form(NamedTuple):
    """One way to write an instruction: its AsmString, or an alias."""

    instruction: int
    pieces: tuple[Piece, ...]
    printed: tuple[Piece, ...]
    """The same, but with one piece for each operand that a hook prints."""
    implied: tuple[tuple[int, Argument], ...]
    """The operands that are not written. A variable is the index of one that is."""
    unavailable: str


class Case(NamedTuple):
    """What the assembler puts in place of a pseudo instruction whose operands pass the tests.

    The variable after the last operand is a label at the first step.
    """

    tests: tuple[tuple[int, Snippet], ...]
    steps: tuple[Step, ...]


class Directives(NamedTuple):
    """A target's own directives. Those around functions are templates with `${...}` in them."""

    file_start: tuple[str, ...] = ()
    before_function: tuple[str, ...] = ()
    after_label: tuple[str, ...] = ()
    after_function: tuple[str, ...] = ()
    after_label_hook: str = ""
    after_function_hook: str = ""
    accepted: tuple[tuple[tuple[str, ...], int], ...] = ()
    """The first words of statements that the assembler accepts, each with what it does."""


class WordOrder(NamedTuple):
    """An instruction is stored as words, each in the target's byte order."""

    word_size: int
    high_word_first: bool


class DecodeTable(NamedTuple):
    """The instructions of one size, by the bits that all of them fix. The best come first."""

    size: int
    mask: int
    candidates: dict[int, tuple[int, ...]]


class Hole(NamedTuple):
    """Where an address goes: an operand of the instruction of this size at this offset."""

    offset: int
    size: int
    operand: Operand
    transforms: tuple[int, ...]


class RelocationType(NamedTuple):
    """Its value is symbol plus addend, less its own address if it is relative."""

    number: int
    name: str
    size: int
    """The bytes that it covers; 0 for a hint that changes nothing."""
    holes: tuple[Hole, ...] = ()
    """Empty for data."""
    pc_relative: bool = False
    thread_relative: bool = False
    in_region: bool = False
    """The bits that the field drops must be those of the next instruction's address."""
    reach: Snippet | None = None
    """What the whole value must satisfy."""
    addend_shift: int = 0
    completed_by: int = NONE
    """An addend kept in place is the field shifted left, plus that of a later relocation."""
    anchors: tuple[int, ...] = ()
    """If any, the symbol marks a relocation of one of these types, whose value is taken."""
    relative_if_thread_local: bool = False
    """For a made-up type, which serves both kinds of symbols."""


class ObjectFormat(NamedTuple):
    machine: int
    flags: int
    has_addends: bool
    name: str
    dumps_words: bool
    thread_pointer_offset: int = 0


class Assembly(NamedTuple):
    syntax: Syntax
    directives: Directives
    printed_forms: dict[int, tuple[Form, ...]]
    """By instruction: its aliases in order of preference, and last its own form."""
    mnemonics: dict[str, tuple[Form, ...]]
    """In the order in which to try them. Under "" are forms that start with no fixed word."""
    cases: dict[int, tuple[Case, ...]]
    word_order: WordOrder
    decode_tables: tuple[DecodeTable, ...]
    sums: dict[tuple[int, int], int]
    """By instruction and operand: the other operand that is added to it in its field."""
    object_format: ObjectFormat
    relocations: dict[int, RelocationType]
    operand_relocations: dict[tuple[int, int, int], int]
    """By instruction, operand and transform."""
    data_relocations: dict[tuple[int, bool], int]
    """By size, and whether it is relative."""
    spans: dict[tuple[int, int], tuple[Hole, ...]]
    """The operands of pseudo instructions that are filled in as one, across their expansion."""
