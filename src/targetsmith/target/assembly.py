"""The part of the model that machine-code tools read: syntax, byte order, decoding, relocations."""

from typing import Final, NamedTuple

from targetsmith.target.model import NONE, Argument, Immediate, Operand, Step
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
CHANGE_FEATURES: Final = 5
START_PIC: Final = 6
STOP_PIC: Final = 7
START_EXACT: Final = 8
STOP_EXACT: Final = 9

# What a relocation takes of its symbol
ADDRESS: Final = 0
GOT_ENTRY: Final = 1  # the address of a word that holds the symbol's address
THREAD_OFFSET_ENTRY: Final = 2  # of a word that holds its offset from the thread pointer
THREAD_INDEX_ENTRY: Final = 3  # of two words: its module's number, and its MODULE_OFFSET
THREAD_DESCRIPTOR: Final = 4  # of two words: a function that finds it, and that one's argument
MODULE_OFFSET: Final = 5  # its offset among its module's thread-locals

# What a relocation does with its value. All but the first drop the bits that do not fit.
STORE: Final = 0
SET: Final = 1
ADD: Final = 2
SUBTRACT: Final = 3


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
    numbers: dict[str, int] | None = None
    """Names, in lower case, that may stand for a number. The first of a value is printed."""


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
    label: str = ""
    """What that label's name starts with; empty if no step uses it."""
    needs_pic: bool = False
    is_alternative: bool = False
    """It replaces what an earlier case gave, if it ends in fewer instructions."""


class Rewrite(NamedTuple):
    """An instruction that does the same as one whose operands pass these checks, by index."""

    fixed: tuple[tuple[int, int], ...]
    same: tuple[tuple[int, int], ...]
    classes: tuple[tuple[int, int], ...]
    ranges: tuple[tuple[int, Immediate], ...]
    step: Step


class Sizing(NamedTuple):
    """The shorter and the longer forms of instructions, by number."""

    shorter: dict[int, tuple[Rewrite, ...]]
    longer: dict[int, tuple[Rewrite, ...]]
    long_branches: dict[int, tuple[Step, ...]]
    """The variable after the last operand is the distance to the end of the steps."""
    branch_operands: dict[int, int]
    """The relative operand of each instruction that has a longer form."""


class OwnDirective(NamedTuple):
    words: tuple[str, ...]
    """What a statement starts with."""
    action: int
    changes: tuple[str, ...] = ()
    """For CHANGE_FEATURES. If there are none, the statement lists them."""


class Directives(NamedTuple):
    """A target's own directives. Those around functions are templates with `${...}` in them."""

    file_start: tuple[str, ...] = ()
    before_function: tuple[str, ...] = ()
    after_label: tuple[str, ...] = ()
    after_function: tuple[str, ...] = ()
    after_label_hook: str = ""
    after_function_hook: str = ""
    accepted: tuple[OwnDirective, ...] = ()
    """The statements that the assembler accepts, the longest first."""
    symbol_flags: tuple[tuple[str, int], ...] = ()
    """Directives that set bits in a symbol's `st_other`."""


class WordOrder(NamedTuple):
    """An instruction is stored as words, each in the target's byte order."""

    word_bits: int
    high_word_first: bool
    unit_bits: int
    unit_bytes: int


class DecodeTable(NamedTuple):
    """The instructions of so many bytes, by the bits that all of them fix. The best come first."""

    size: int
    mask: int
    candidates: dict[int, tuple[int, ...]]


class Hole(NamedTuple):
    """Where an address goes: an operand of the instruction of so many bytes at this offset."""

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
    value: int = ADDRESS
    operation: int = STORE
    bits: int = 0
    """Of data, if it changes only so many low bits."""
    is_leb128: bool = False
    """It covers an unsigned LEB128 number, whose length stays."""
    is_relaxable: bool = False
    """The linker may shorten its instruction, if the object allows that."""
    directive: str = ""
    """How assembly writes such data, in place of an operator."""
    takes_pointer: bool = False
    """As `Transform.takes_pointer`."""


class Relaxation(NamedTuple):
    """The relocations that let a linker shorten code; NONE where the target has none."""

    marker: int
    alignment: int
    """Its addend is the length of padding, of which the linker deletes what is too much."""
    is_enabled: bool
    smallest_padding: int


class Attributes(NamedTuple):
    """The section of build attributes."""

    section: str
    type: int
    vendor: str
    directive: str
    tags: dict[str, int]
    defaults: dict[int, int]
    architecture_tag: int


class ObjectFormat(NamedTuple):
    machine: int
    flags: int
    has_addends: bool
    name: str
    dumps_words: bool
    thread_pointer_offset: int = 0
    module_offset: int = 0
    abi_flags: tuple[tuple[str, int], ...] = ()
    feature_flags: tuple[tuple[int, str], ...] = ()
    """Bits of the flags, each with a feature that a file with them needs."""

    def flags_of(self, abi: str) -> int:
        flags = self.flags
        for name, more in self.abi_flags:
            flags |= more if name == abi else 0
        return flags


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
    data_relocations: dict[tuple[int, bool, int], int]
    """By size, whether a place is subtracted, and transform."""
    differences: dict[int, tuple[int, int]]
    """By size, with 0 for LEB128: the relocations that give one symbol less another."""
    spans: dict[tuple[int, int], tuple[Hole, ...]]
    """The operands of pseudo instructions that are filled in as one, across their expansion."""
    sizing: Sizing
    nops: tuple[Step, ...]
    """What pads code, the longest first."""
    relaxation: Relaxation
    attributes: Attributes | None
    mapping_symbols: tuple[str, ...]
    """The names that mark the start of code and of data, if the target has them."""
