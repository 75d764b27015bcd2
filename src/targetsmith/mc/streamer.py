"""The one interface through which the code generator and the assembler emit a program.

`AssemblyStreamer` turns the calls into text and `ObjectStreamer` into an ELF object. A symbol is
named by its plain text, which is quoted where assembly needs that. One that starts with
`target.assembly.syntax.private_prefix` stays out of the symbol table where it can. Sizes and
alignments are in bytes. Output starts in `.text`. The constants have ELF's values.
"""

from abc import ABC, abstractmethod
from typing import Final, NamedTuple

from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.support.source import Source

# Flags of a section
WRITE: Final = 0x1
ALLOCATE: Final = 0x2
EXECUTE: Final = 0x4
MERGE: Final = 0x10
STRINGS: Final = 0x20
THREAD_LOCAL: Final = 0x400
RETAIN: Final = 0x200000

# Types of a section
PROGBITS: Final = 1
NOTE: Final = 7
NOBITS: Final = 8
INIT_ARRAY: Final = 14
FINI_ARRAY: Final = 15
PREINIT_ARRAY: Final = 16

# Bindings of a symbol
LOCAL: Final = 0
GLOBAL: Final = 1
WEAK: Final = 2

# Visibilities of a symbol
DEFAULT: Final = 0
INTERNAL: Final = 1
HIDDEN: Final = 2
PROTECTED: Final = 3

# Types of a symbol. One in a thread-local section becomes THREAD_OBJECT by itself.
NO_TYPE: Final = 0
OBJECT: Final = 1
FUNCTION: Final = 2
SECTION: Final = 3
THREAD_OBJECT: Final = 6

# How assembly spells them. The first name of a value is the one that is printed.
FLAG_LETTERS: Final = {
    "a": ALLOCATE, "x": EXECUTE, "w": WRITE, "M": MERGE, "S": STRINGS, "T": THREAD_LOCAL,
    "R": RETAIN,
}  # fmt: skip
SECTION_TYPES: Final = {
    "progbits": PROGBITS, "nobits": NOBITS, "note": NOTE, "init_array": INIT_ARRAY,
    "fini_array": FINI_ARRAY, "preinit_array": PREINIT_ARRAY,
}  # fmt: skip
BINDINGS: Final = {".globl": GLOBAL, ".global": GLOBAL, ".weak": WEAK, ".local": LOCAL}
VISIBILITIES: Final = {".hidden": HIDDEN, ".protected": PROTECTED, ".internal": INTERNAL}
SYMBOL_TYPES: Final = {
    "function": FUNCTION, "object": OBJECT, "notype": NO_TYPE, "tls_object": THREAD_OBJECT,
    "STT_FUNC": FUNCTION, "STT_OBJECT": OBJECT, "STT_NOTYPE": NO_TYPE, "STT_TLS": THREAD_OBJECT,
}  # fmt: skip


class SectionHeader(NamedTuple):
    name: str
    flags: int
    type: int = PROGBITS
    entry_size: int = 0
    """Of the items of a MERGE section."""


_USUAL_SECTIONS: Final = (
    SectionHeader(".text", ALLOCATE | EXECUTE),
    SectionHeader(".init", ALLOCATE | EXECUTE),
    SectionHeader(".fini", ALLOCATE | EXECUTE),
    SectionHeader(".rodata", ALLOCATE),
    SectionHeader(".data", ALLOCATE | WRITE),
    SectionHeader(".sdata", ALLOCATE | WRITE),
    SectionHeader(".bss", ALLOCATE | WRITE, NOBITS),
    SectionHeader(".sbss", ALLOCATE | WRITE, NOBITS),
    SectionHeader(".tdata", ALLOCATE | WRITE | THREAD_LOCAL),
    SectionHeader(".tbss", ALLOCATE | WRITE | THREAD_LOCAL, NOBITS),
    SectionHeader(".init_array", ALLOCATE | WRITE, INIT_ARRAY),
    SectionHeader(".fini_array", ALLOCATE | WRITE, FINI_ARRAY),
    SectionHeader(".preinit_array", ALLOCATE | WRITE, PREINIT_ARRAY),
)


def section_named(name: str) -> SectionHeader:
    """A section with the flags and type that its name implies, as `.text.f` does for code."""
    for usual in _USUAL_SECTIONS:
        if name == usual.name or name.startswith(usual.name + "."):
            return SectionHeader(name, usual.flags, usual.type)
    return SectionHeader(name, 0)


class SavedRegister(NamedTuple):
    register: int
    offset: int
    """Of its slot, from the stack pointer's value on entry; so it is negative."""


class FrameSummary(NamedTuple):
    """What a target's directives may say of a function. Registers are numbers in the model."""

    frame_register: int
    size: int
    return_register: int
    """NONE where a call pushes the return address."""
    saved: tuple[SavedRegister, ...]


class Streamer(ABC):
    """Bad input, such as a value that does not fit or a label defined twice, raises InputError."""

    def __init__(self) -> None:
        self.source: Source | None = None
        self.origin = 0
        """The place in `source` that is being emitted, for errors that show only at the end."""

    @abstractmethod
    def source_file(self, name: str) -> None: ...

    @abstractmethod
    def section(self, header: SectionHeader) -> None:
        """Continue in this section. The first header of each name counts."""

    @abstractmethod
    def label(self, name: str) -> None: ...

    @abstractmethod
    def binding(self, name: str, binding: int) -> None:
        """Without it, a symbol is local if it is defined and global if it is not."""

    @abstractmethod
    def visibility(self, name: str, visibility: int) -> None: ...

    @abstractmethod
    def symbol_type(self, name: str, symbol_type: int) -> None: ...

    @abstractmethod
    def symbol_size(self, name: str, size: int | Expression) -> None: ...

    @abstractmethod
    def assign(self, name: str, value: int | Expression) -> None:
        """Define a symbol as a number, or as an alias for an address."""

    @abstractmethod
    def common(self, name: str, size: int, alignment: int) -> None:
        """Zeroed data. The linker merges those of one name, unless it was bound as LOCAL."""

    @abstractmethod
    def align(self, alignment: int) -> None:
        """Pad to a power of two: code with the target's nop, and data with zeros."""

    @abstractmethod
    def instruction(self, instruction: MCInstruction) -> None:
        """A real instruction, or a pseudo that has syntax. It may be kept, so do not change it."""

    @abstractmethod
    def data(self, data: bytes) -> None: ...

    @abstractmethod
    def value(self, value: int | Expression, size: int) -> None:
        """An integer or an address of 1, 2, 4 or 8 bytes, in the target's byte order."""

    @abstractmethod
    def zeros(self, count: int) -> None: ...

    @abstractmethod
    def directive(self, text: str) -> None:
        """A directive that means something only to a reader of the text."""

    @abstractmethod
    def begin_function(self, name: str, frame: FrameSummary) -> None:
        """Define the function's label and its type, with the target's directives around it."""

    @abstractmethod
    def end_function(self, name: str) -> None:
        """Give the function its size, after the target's closing directives."""

    @abstractmethod
    def finish(self) -> bytes:
        """The whole file."""
