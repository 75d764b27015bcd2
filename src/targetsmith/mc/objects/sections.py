"""Sections' headers, what their names imply, and how assembly spells flags and types."""

from typing import Final, NamedTuple

from targetsmith.mc.objects import elf
from targetsmith.target.model import NONE, MemorySpace
from targetsmith.target.target import Target

STACK_NOTE: Final = ".note.GNU-stack"

# How assembly spells them. The first name of a value is the one that is printed.
FLAG_LETTERS: Final = {
    "a": elf.ALLOCATE,
    "e": elf.EXCLUDE,
    "x": elf.EXECUTE,
    "w": elf.WRITE,
    "M": elf.MERGE,
    "S": elf.STRINGS,
    "T": elf.THREAD_LOCAL,
    "R": elf.RETAIN,
}
SECTION_TYPES: Final = {
    "progbits": elf.PROGBITS,
    "nobits": elf.NOBITS,
    "note": elf.NOTE,
    "init_array": elf.INIT_ARRAY,
    "fini_array": elf.FINI_ARRAY,
    "preinit_array": elf.PREINIT_ARRAY,
}
BINDINGS: Final = {
    ".globl": elf.GLOBAL,
    ".global": elf.GLOBAL,
    ".weak": elf.WEAK,
    ".local": elf.LOCAL,
}
VISIBILITIES: Final = {
    ".hidden": elf.HIDDEN,
    ".protected": elf.PROTECTED,
    ".internal": elf.INTERNAL,
}
SYMBOL_TYPES: Final = {
    "function": elf.FUNCTION,
    "object": elf.OBJECT,
    "notype": elf.NO_TYPE,
    "tls_object": elf.THREAD_OBJECT,
    "STT_FUNC": elf.FUNCTION,
    "STT_OBJECT": elf.OBJECT,
    "STT_NOTYPE": elf.NO_TYPE,
    "STT_TLS": elf.THREAD_OBJECT,
    "gnu_indirect_function": elf.INDIRECT_FUNCTION,
    "STT_GNU_IFUNC": elf.INDIRECT_FUNCTION,
    "gnu_unique_object": elf.OBJECT,
    "common": elf.OBJECT,
}


class SectionHeader(NamedTuple):
    name: str
    flags: int
    type: int = elf.PROGBITS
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
    SectionHeader(".text", elf.ALLOCATE | elf.EXECUTE),
    SectionHeader(".init", elf.ALLOCATE | elf.EXECUTE),
    SectionHeader(".fini", elf.ALLOCATE | elf.EXECUTE),
    SectionHeader(".rodata", elf.ALLOCATE),
    SectionHeader(".data", elf.ALLOCATE | elf.WRITE),
    SectionHeader(".sdata", elf.ALLOCATE | elf.WRITE),
    SectionHeader(".bss", elf.ALLOCATE | elf.WRITE, elf.NOBITS),
    SectionHeader(".sbss", elf.ALLOCATE | elf.WRITE, elf.NOBITS),
    SectionHeader(".tdata", elf.ALLOCATE | elf.WRITE | elf.THREAD_LOCAL),
    SectionHeader(".tbss", elf.ALLOCATE | elf.WRITE | elf.THREAD_LOCAL, elf.NOBITS),
    SectionHeader(".init_array", elf.ALLOCATE | elf.WRITE, elf.INIT_ARRAY),
    SectionHeader(".fini_array", elf.ALLOCATE | elf.WRITE, elf.FINI_ARRAY),
    SectionHeader(".preinit_array", elf.ALLOCATE | elf.WRITE, elf.PREINIT_ARRAY),
)


def space_of(flags: int, target: Target) -> MemorySpace | None:
    """That of a section with these flags, if it is loaded at all."""
    if not flags & elf.ALLOCATE:
        return None
    return target.code_space if flags & elf.EXECUTE else target.data_space


def section_named(name: str) -> SectionHeader:
    """A section with the flags and type that its name implies, as `.text.f` does for code."""
    for usual in _USUAL_SECTIONS:
        if name == usual.name or name.startswith(usual.name + "."):
            return SectionHeader(name, usual.flags, usual.type)
    return SectionHeader(
        name, 0, elf.NOTE if name.startswith(".note") and name != STACK_NOTE else elf.PROGBITS
    )
