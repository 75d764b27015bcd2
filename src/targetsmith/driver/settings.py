"""How to compile, whatever the target."""

from typing import Final, NamedTuple

LEVELS: Final = {"0": 0, "1": 1, "2": 2, "3": 3, "s": 2, "z": 2}
"""What follows -O, and the code generator's level for it."""


class Settings(NamedTuple):
    level: str = "2"
    """What follows -O: 0, 1, 2, 3, s or z."""
    flags: tuple[str, ...] = ()
    """For the C front end, such as -I, -D and -std=."""
    language: str = ""
    """As -x has it, for all inputs but `.o` and `.a` files. If empty, suffixes decide."""
    assembler_flags: tuple[str, ...] = ()
    """As -Wa, passes them on."""
    link_flags: tuple[str, ...] = ()
    """As -Wl, passes them on, such as -L, -l and --gc-sections."""
    linker: str = ""
    """`lld`, or empty for our own."""
    sysroot: str = ""
    """The folder of a C library to take in place of our runtime."""
    start_files: bool = True
    """Whether to link the start-up code."""
    bare_metal: bool = False
    """Whether that code sets up the stack and the variables itself, even without a memory map."""
    library: bool = True
    """Whether to link the C library and the helpers."""
    position_independent: bool | None = None
    """If None, the module's flags decide."""
    code_model: str = ""
    """`small` or `medium`. If empty, the module's flags decide."""
    function_sections: bool = False
    data_sections: bool = False
    frame_pointer: str = ""
    """Which functions keep one: `all`, `non-leaf` or `none`. If empty, their attributes decide."""
    verify: bool = False
    """Whether to check the code after each pass."""
    print_after: tuple[str, ...] = ()
    disabled_passes: tuple[str, ...] = ()
    time_passes: bool = False
    marks_spills: bool = False
    """Whether each of the register allocator's stores and loads gets a local symbol."""
    jobs: int = 1
    """How many processes may share the functions of a large module. They are forked."""


DEFAULT_SETTINGS: Final = Settings()


class Image(NamedTuple):
    """How to write the contents of a memory."""

    format: str = "binary"
    """Or `ihex`, `verilog`, `mif` or `logisim`."""
    word_width: int | None = None
    """In bits. If None, a word is what one address holds."""
    byte_lanes: bool = False
    origin: int | None = None
    """The address of the first word. If None, the memory's."""
    depth: int | None = None
    """The count of words to pad to."""
    pad: bool = False
    """Whether to pad to the end of the memory."""
    fill: int = 0
    memory: str = ""
    """The one region or space to write. If empty, each that holds anything."""


DEFAULT_IMAGE: Final = Image()
