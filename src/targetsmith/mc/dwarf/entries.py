"""What passes through `Streamer.debug`. Each entry stands for one directive of assembly."""

from typing import Final, final

# The rules of a call frame, by what follows `.cfi_` in their directives
SECTIONS: Final = "sections"
STARTPROC: Final = "startproc"
ENDPROC: Final = "endproc"
DEF_CFA: Final = "def_cfa"
DEF_CFA_REGISTER: Final = "def_cfa_register"
DEF_CFA_OFFSET: Final = "def_cfa_offset"
ADJUST_CFA_OFFSET: Final = "adjust_cfa_offset"
OFFSET: Final = "offset"
REL_OFFSET: Final = "rel_offset"
VAL_OFFSET: Final = "val_offset"
REGISTER: Final = "register"
RESTORE: Final = "restore"
UNDEFINED: Final = "undefined"
SAME_VALUE: Final = "same_value"
REMEMBER_STATE: Final = "remember_state"
RESTORE_STATE: Final = "restore_state"
WINDOW_SAVE: Final = "window_save"
RETURN_COLUMN: Final = "return_column"
SIGNAL_FRAME: Final = "signal_frame"
PERSONALITY: Final = "personality"
LSDA: Final = "lsda"
LABEL: Final = "label"
ESCAPE: Final = "escape"

OPERANDS: Final = {
    SECTIONS: "t", STARTPROC: "t", ENDPROC: "", DEF_CFA: "rn", DEF_CFA_REGISTER: "r",
    DEF_CFA_OFFSET: "n", ADJUST_CFA_OFFSET: "n", OFFSET: "rn", REL_OFFSET: "rn", VAL_OFFSET: "rn",
    REGISTER: "ro", RESTORE: "r", UNDEFINED: "r", SAME_VALUE: "r", REMEMBER_STATE: "",
    RESTORE_STATE: "", WINDOW_SAVE: "", RETURN_COLUMN: "r", SIGNAL_FRAME: "", PERSONALITY: "es",
    LSDA: "es", LABEL: "s", ESCAPE: "d",
}  # fmt: skip
"""In order: `register`; `number` as a number, an other register or an encoding; `text` as a
symbol or as it is; `data`."""

EH_FRAME: Final = ".eh_frame"
DEBUG_FRAME: Final = ".debug_frame"
DEBUG_LINE: Final = ".debug_line"
SIMPLE: Final = "simple"

# How a pointer is encoded in unwind tables: one format, and any of the modifiers
ABSOLUTE_POINTER: Final = 0x00
UNSIGNED_4: Final = 0x03
SIGNED_4: Final = 0x0B
PC_RELATIVE: Final = 0x10
INDIRECT: Final = 0x80
OMITTED: Final = 0xFF
POINTER_SIZES: Final = {0: 0, 2: 2, 3: 4, 4: 8, 8: 0, 10: 2, 11: 4, 12: 8}
"""By the format of an encoding. 0 is the size of an address."""

# Flags of a source line
IS_STATEMENT: Final = 1
BASIC_BLOCK: Final = 2
PROLOGUE_END: Final = 4
EPILOGUE_BEGIN: Final = 8
LINE_FLAGS: Final = {
    "basic_block": BASIC_BLOCK, "prologue_end": PROLOGUE_END, "epilogue_begin": EPILOGUE_BEGIN
}  # fmt: skip


class Entry:
    """A FrameRule, a SourceFile or a SourceLine."""


@final
class FrameRule(Entry):
    """A `.cfi_` directive. Registers are DWARF's numbers, and offsets are in bytes."""

    def __init__(
        self, kind: str, register: int = 0, number: int = 0, text: str = "", data: bytes = b""
    ) -> None:
        self.kind = kind
        self.register = register
        self.number = number
        self.text = text
        self.data = data


@final
class SourceFile(Entry):
    """`.file` with a number. File 0 is the unit's own, and asks for DWARF 5."""

    def __init__(
        self,
        number: int,
        directory: str,
        name: str,
        md5: int | None = None,
        text: bytes | None = None,
    ) -> None:
        self.number = number
        self.directory = directory
        self.name = name
        self.md5 = md5
        self.text = text


@final
class SourceLine(Entry):
    """`.loc`: where the code from the next instruction on comes from."""

    def __init__(self, file: int, line: int, column: int = 0, flags: int = IS_STATEMENT) -> None:
        self.file = file
        self.line = line
        self.column = column
        self.flags = flags
        self.isa = 0
        self.discriminator = 0
        self.view = ""
        """A symbol for the count of earlier lines at this address, or "-0" to count anew."""
