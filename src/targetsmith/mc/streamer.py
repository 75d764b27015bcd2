"""The one interface through which the code generator and the assembler emit a program.

`AssemblyStreamer` turns the calls into text and `ObjectStreamer` into an ELF object. A symbol is
named by its plain text, which is quoted where assembly needs that. One that starts with
`target.assembly.syntax.private_prefix` stays out of the symbol table where it can. Sizes and
alignments are in bytes. Output starts in `.text`.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

from targetsmith.mc.dwarf.entries import Entry
from targetsmith.mc.encoding.coding import Coding
from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.mc.encoding.expansion import Expander
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.objects.sections import SectionHeader, section_named
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE
from targetsmith.target.target import Target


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
