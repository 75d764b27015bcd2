"""The one interface through which the code generator and the assembler emit a program.

`AssemblyStreamer` turns the calls into text and `ObjectStreamer` into an ELF object. A symbol is
named by its plain text, which is quoted where assembly needs that. One that starts with
`target.assembly.syntax.private_prefix` stays out of the symbol table where it can. Sizes and
alignments are in bytes. Output starts in `.text`. The constants have ELF's values.
"""

from abc import ABC, abstractmethod
from typing import Final, NamedTuple

from targetsmith.mc.coding import Coding
from targetsmith.mc.dwarf.entries import Entry
from targetsmith.mc.encoder import instantiate
from targetsmith.mc.expansion import Expander
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE, MemorySpace
from targetsmith.target.target import Target

# Flags of a section
WRITE: Final = 0x1
ALLOCATE: Final = 0x2
EXECUTE: Final = 0x4
MERGE: Final = 0x10
STRINGS: Final = 0x20
THREAD_LOCAL: Final = 0x400
RETAIN: Final = 0x200000
EXCLUDE: Final = 0x80000000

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
INDIRECT_FUNCTION: Final = 10

STACK_NOTE: Final = ".note.GNU-stack"

# How assembly spells them. The first name of a value is the one that is printed.
FLAG_LETTERS: Final = {
    "a": ALLOCATE, "e": EXCLUDE, "x": EXECUTE, "w": WRITE, "M": MERGE, "S": STRINGS,
    "T": THREAD_LOCAL, "R": RETAIN,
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
    "gnu_indirect_function": INDIRECT_FUNCTION, "STT_GNU_IFUNC": INDIRECT_FUNCTION,
    "gnu_unique_object": OBJECT, "common": OBJECT,
}  # fmt: skip


class SectionHeader(NamedTuple):
    name: str
    flags: int
    type: int = PROGBITS
    entry_size: int = 0
    """Of the items of a MERGE section."""
    group: str = ""
    """The signature of a comdat: the linker keeps the sections of only one object that has it."""
    linked_to: str = ""
    """A label whose section this one follows, and is kept with."""
    unique: int = NONE
    subsection: int = 0
    """What is emitted goes after all that has a lower number."""

    def key(self) -> tuple[str, str, str, int]:
        """What tells sections apart."""
        return self.name, self.group, self.linked_to, self.unique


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


def space_of(flags: int, target: Target) -> MemorySpace | None:
    """That of a section with these flags, if it is loaded at all."""
    if not flags & ALLOCATE:
        return None
    return target.code_space if flags & EXECUTE else target.data_space


def section_named(name: str) -> SectionHeader:
    """A section with the flags and type that its name implies, as `.text.f` does for code."""
    for usual in _USUAL_SECTIONS:
        if name == usual.name or name.startswith(usual.name + "."):
            return SectionHeader(name, usual.flags, usual.type)
    return SectionHeader(
        name, 0, NOTE if name.startswith(".note") and name != STACK_NOTE else PROGBITS
    )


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


class Origin(ABC):
    """Where something came from, for errors that show only at the end."""

    @abstractmethod
    def locate(self, error: InputError) -> InputError:
        """The error, with this place if it has none."""


class Streamer(ABC):
    """Bad input, such as a value that does not fit or a label defined twice, raises InputError."""

    def __init__(self, target: Target) -> None:
        self.first_target = target
        self.target = target
        """With the features that hold now."""
        self.coding = Coding(target)
        self.header = section_named(".text")
        """Of the current section."""
        self.previous_header = self.header
        self.origin: Origin | None = None
        """Of what is being emitted."""
        self.is_pic = False
        """Whether pseudo instructions take their position-independent expansions."""
        self.is_exact = False
        """Whether instructions are neither compressed nor lengthened."""
        self.temporaries: dict[str, int] = {}
        """The next number for each kind of temporary label."""
        self._codings = {target: self.coding}
        self._headers: dict[tuple[str, str, str, int], SectionHeader] = {}
        self._section_stack: list[tuple[SectionHeader, SectionHeader]] = []

    def begin_file(self) -> None:
        """Give the object the attributes that a compiler's objects have."""
        declared = self.target.assembly.attributes
        if declared is not None:
            for tag, value in declared.defaults.items():
                self.attribute(tag, value)
            if declared.architecture_tag != NONE:
                self.attribute(declared.architecture_tag, self.target.arch)

    def use_target(self, target: Target, is_silent: bool = False) -> None:
        """Continue with the same CPU under other features. Text says so, unless `is_silent`."""
        if target is not self.target:
            self._enter_target(target, is_silent)
            if target not in self._codings:
                self._codings[target] = Coding(target)
            self.target, self.coding = target, self._codings[target]

    def section(self, header: SectionHeader) -> None:
        """Continue in this section. The first header with each key counts."""
        first = self._headers.setdefault(header.key(), header)
        header = first._replace(subsection=header.subsection)
        if header != self.header:
            self._enter_section(header)
        self.previous_header, self.header = self.header, header

    def push_section(self) -> None:
        """Remember the current section for `pop_section`."""
        self._section_stack.append((self.header, self.previous_header))

    def pop_section(self) -> None:
        if not self._section_stack:
            raise InputError("there is no .pushsection before this")
        header, previous = self._section_stack.pop()
        self.section(header)
        self.previous_header = previous

    def temporary(self, stem: str = "tmp") -> str:
        """A new name for a private label."""
        number = self.temporaries.get(stem, 0)
        self.temporaries[stem] = number + 1
        return f"{self.coding.assembly.syntax.private_prefix}{stem}{number}"

    def here(self, stem: str = "tmp") -> str:
        """Define a temporary label."""
        name = self.temporary(stem)
        self.label(name)
        return name

    def instruction(self, instruction: MCInstruction, fills_delay_slots: bool = False) -> None:
        """A real instruction, or a pseudo that has syntax. It may be kept, so do not change it."""
        if instruction.instruction.number in self.coding.assembly.cases:
            for step in Expander(self.target, self.is_pic, self.temporary).expand(instruction):
                if isinstance(step, str):
                    self.label(step)
                else:
                    self.instruction(step, fills_delay_slots)
            return
        self._emit(instruction)
        if fills_delay_slots and instruction.instruction.has_delay_slot:
            if self.target.nop is not None:
                self._emit(instantiate(self.target, self.target.nop, []))

    def fixed_distance(self, end: str, start: str) -> int | None:
        """Between two labels, if it is known by now."""
        return None

    @abstractmethod
    def _enter_target(self, target: Target, is_silent: bool) -> None: ...

    @abstractmethod
    def _enter_section(self, header: SectionHeader) -> None: ...

    @abstractmethod
    def _emit(self, instruction: MCInstruction) -> None: ...

    @abstractmethod
    def source_file(self, name: str) -> None: ...

    @abstractmethod
    def attribute(self, tag: int, value: int | str) -> None:
        """A build attribute, for a target that declares them."""

    @abstractmethod
    def label(self, name: str) -> None: ...

    @abstractmethod
    def binding(self, name: str, binding: int) -> None:
        """Without it, a symbol is local if it is defined and global if it is not."""

    @abstractmethod
    def visibility(self, name: str, visibility: int) -> None: ...

    @abstractmethod
    def symbol_flag(self, name: str, flag: int) -> None:
        """One that a directive of the target sets."""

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
    def align(self, alignment: int, fill: int = NONE, limit: int = 0) -> None:
        """Pad to a power of two, unless that takes more than `limit` bytes.

        Without a byte to fill with, code gets the target's nops and data gets zeros.
        """

    @abstractmethod
    def advance_to(self, offset: int | Expression, fill: int) -> None:
        """Pad up to an offset or a label of this section."""

    @abstractmethod
    def data(self, data: bytes) -> None: ...

    @abstractmethod
    def value(self, value: int | Expression, size: int) -> None:
        """An integer or an address of 1, 2, 4 or 8 bytes, in the target's byte order."""

    @abstractmethod
    def leb128(self, value: int | Expression, signed: bool) -> None:
        """A number, or the distance between two labels of one section."""

    @abstractmethod
    def relocation(self, at: int | Expression, number: int, value: int | Expression) -> None:
        """A relocation at an offset or a label of this section."""

    @abstractmethod
    def debug(self, entry: Entry) -> None:
        """A rule of the call frame, a source file or a source line."""

    @abstractmethod
    def comment(self, text: str) -> None:
        """On lines of its own."""

    @abstractmethod
    def verbatim(self, text: str) -> bool:
        """Assembly text as it is. False if this streamer needs it assembled."""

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
