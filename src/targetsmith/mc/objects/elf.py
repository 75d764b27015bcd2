"""ELF's numbers and layouts. Streamers and objects in memory use the same numbers."""

from typing import Final

from targetsmith.target.target import Target

MAGIC: Final = b"\x7fELF"

# Types of a file
RELOCATABLE: Final = 1
EXECUTABLE: Final = 2

# Types of a section
PROGBITS: Final = 1
SYMBOL_TABLE: Final = 2
STRING_TABLE: Final = 3
RELA: Final = 4
NOTE: Final = 7
NOBITS: Final = 8
REL: Final = 9
INIT_ARRAY: Final = 14
FINI_ARRAY: Final = 15
PREINIT_ARRAY: Final = 16
GROUP: Final = 17

# Flags of a section
WRITE: Final = 0x1
ALLOCATE: Final = 0x2
EXECUTE: Final = 0x4
MERGE: Final = 0x10
STRINGS: Final = 0x20
LINK_ORDER: Final = 0x80
IN_GROUP: Final = 0x200
THREAD_LOCAL: Final = 0x400
RETAIN: Final = 0x200000
EXCLUDE: Final = 0x80000000

COMDAT: Final = 1

# In place of a section's index
FIRST_RESERVED_INDEX: Final = 0xFF00
ABSOLUTE_INDEX: Final = 0xFFF1
COMMON_INDEX: Final = 0xFFF2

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
FILE_SYMBOL: Final = 4
THREAD_OBJECT: Final = 6
INDIRECT_FUNCTION: Final = 10

# Segments
LOAD: Final = 1
CAN_EXECUTE: Final = 1
CAN_WRITE: Final = 2
CAN_READ: Final = 4

PAGE_SIZE: Final = 0x1000


def is_elf(data: bytes) -> bool:
    return data.startswith(MAGIC)


def elf_class(target: Target) -> int:
    return 64 if target.pointer_bits > 32 else 32


def symbol_format(bits: int) -> str:
    """The `struct` format of an entry in a symbol table."""
    return "IBBHQQ" if bits == 64 else "IIIBBH"


def relocation_format(bits: int, has_addend: bool) -> str:
    return ("QQq" if bits == 64 else "IIi")[: 3 if has_addend else 2]
