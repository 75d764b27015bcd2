"""The options that `llc`, `cc` and `run` share."""

from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, chosen_target
from targetsmith.cli.options import Option, Parsed, unsupported
from targetsmith.driver.modules import module_settings
from targetsmith.driver.settings import LEVELS, Settings
from targetsmith.support.files import read_bytes
from targetsmith.support.source import Source
from targetsmith.target.target import Target

STATIC_ONLY: Final = "all code is linked statically, at a fixed address"

PASS_OPTIONS: Final = (
    Option("--verify", "check the code after each pass"),
    Option("--print-after=PASS", "print each function to standard error after this pass"),
    Option("--disable-pass=PASS", "leave out an optional pass"),
    Option("--time-passes", "report the time that each pass takes"),
)
_PASSED_ON: Final = (
    Option("-I FOLDER", "look here for headers; also -iquote, -isystem and -idirafter"),
    Option("-D NAME[=VALUE]", "define a macro"),
    Option("-U NAME", "undefine a macro"),
    Option("-include FILE", "read this header first"),
    Option("-std=STANDARD", "the version of C"),
    Option("-W...", "warnings, as clang has them; also -w and -pedantic"),
    Option("-f...", "the dialect and the IR's optimisation, as clang has them"),
    *(Option(f"{name} FOLDER") for name in ("-iquote", "-isystem", "-idirafter")),
    *(Option(name) for name in ("-w", "-ansi", "-pedantic", "-pedantic-errors", "-nostdinc")),
)
C_OPTIONS: Final = (
    *TARGET_OPTIONS,
    Option("-march=ARCH", "the features, as the target's prefix and their names"),
    Option("-mabi=ABI", "the calling convention"),
    Option("-O...", "optimise: -O0, -O1, -O2 (the default), -O3 or -Os"),
    *_PASSED_ON,
    Option("-x LANGUAGE", "c, ir, assembler or assembler-with-cpp, whatever the suffixes say"),
    Option("-g...", "accepted; no debug information is written"),
    Option("-nostdlib", "link neither the start-up code nor the C library"),
    Option("-l LIBRARY", "accepted for c, m and gcc, which the runtime provides"),
    *PASS_OPTIONS,
    Option("-L FOLDER"),
    *(Option(name) for name in ("-static", "-shared", "-pie", "-no-pie", "-pipe", "-nostartfiles")),
)
_OTHER_LEVELS: Final = {"": "1", "g": "1", "fast": "3"}
_POSITION_INDEPENDENT: Final = ("-fpic", "-fPIC", "-fpie", "-fPIE", "-shared", "-pie")
_LIBRARIES: Final = ("c", "m", "gcc")


def pass_settings(parsed: Parsed, level: str) -> Settings:
    if level not in LEVELS:
        parsed.command.fail(f"there is no optimisation level -O{level}")
    return Settings(
        level=level,
        verify=parsed.has("--verify", "-verify-machineinstrs"),
        print_after=parsed.items("--print-after"),
        disabled_passes=parsed.items("--disable-pass"),
        time_passes=parsed.has("--time-passes"),
    )


def c_settings(parsed: Parsed) -> Settings:
    passed_on = {option.name: option for option in _PASSED_ON}
    flags: list[str] = []
    for name, value in parsed.options:
        if name + value in _POSITION_INDEPENDENT:
            raise unsupported(name + value, STATIC_ONLY)
        if name == "-l" and value not in _LIBRARIES:
            raise unsupported(f"-l{value}", "the only library is the runtime")
        if name == "-W" and value.startswith(("l,", "a,")):
            if value != "l,--gc-sections":
                raise unsupported(name + value, "our assembler and linker take no options")
        elif name == "-std":
            flags.append(f"-std={value}")
        elif name in passed_on:
            flags += [name, value] if passed_on[name].takes_value else [name + value]
    level = parsed.last("-O", "2")
    settings = pass_settings(parsed, _OTHER_LEVELS.get(level, level))
    return settings._replace(
        flags=tuple(flags),
        language=parsed.last("-x").removeprefix("none"),
        library=parsed.has("-l") or not parsed.has("-nostdlib"),
    )


def c_target(parsed: Parsed, settings: Settings) -> Target:
    """Where no option names a target, a first input that is IR or ELF says what it is for."""
    if not parsed.files:
        parsed.command.fail("there is no input file")
    name, first = parsed.last("--target"), parsed.files[0]
    module = module_settings(Source.read(first)) if first.endswith(".ll") else None
    if not name and not parsed.has("-march"):
        from targetsmith.driver.commands import language_of

        if language_of(first, settings) == "elf":
            from targetsmith.mc.commands import target_of

            name = target_of(read_bytes(first), first, ()).name
    return chosen_target(parsed, name=name, march=parsed.last("-march"), module=module)
