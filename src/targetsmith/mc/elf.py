"""What the ELF reader and writer share."""

from typing import Final

from targetsmith.target.target import Target

MAGIC: Final = b"\x7fELF"

# Types of a file
RELOCATABLE: Final = 1
EXECUTABLE: Final = 2

# Types of a section, beside those that a streamer knows
SYMBOL_TABLE: Final = 2
STRING_TABLE: Final = 3
RELA: Final = 4
REL: Final = 9
GROUP: Final = 17

# Flags of a section, likewise
LINK_ORDER: Final = 0x80
IN_GROUP: Final = 0x200

COMDAT: Final = 1

# In place of a section's index
FIRST_RESERVED_INDEX: Final = 0xFF00
ABSOLUTE_INDEX: Final = 0xFFF1
COMMON_INDEX: Final = 0xFFF2

FILE_SYMBOL: Final = 4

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
