"""The options that `llc`, `cc` and `run` share."""

from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, chosen_target
from targetsmith.cli.options import Option, Parsed, unsupported
from targetsmith.driver.modules import module_settings
from targetsmith.driver.settings import LEVELS, Settings
from targetsmith.support.files import read_bytes
from targetsmith.support.source import Source
from targetsmith.target.target import Target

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
    Option("-f...", "the dialect, the optimisation and the kind of code, as clang has them"),
    Option("-g...", "write line tables"),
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
    Option("-mcmodel=MODEL", "small (also medlow) or medium (also medany)"),
    Option("-mrelax", "let the linker shorten code; also -mno-relax"),
    Option("-mno-relax"),
    Option("-nostdlib", "link neither the start-up code nor the C library"),
    Option("-l LIBRARY", "accepted for c, m and gcc, which the runtime provides"),
    *PASS_OPTIONS,
    Option("-L FOLDER"),
    *(Option(name) for name in ("-static", "-shared", "-pie", "-no-pie", "-pipe", "-nostartfiles")),
)
_OTHER_LEVELS: Final = {"": "1", "g": "1", "fast": "3"}
_POSITION_INDEPENDENT: Final = ("-fpic", "-fPIC", "-fpie", "-fPIE")
_FIXED_POSITION: Final = ("-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE")
_CODE_MODELS: Final = {
    "": "", "small": "small", "medlow": "small", "medium": "medium", "medany": "medium",
}  # fmt: skip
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


def code_model(parsed: Parsed, option: str) -> str:
    model = parsed.last(option)
    if model not in _CODE_MODELS:
        raise unsupported(f"{option}={model}", "the models are small and medium")
    return _CODE_MODELS[model]


def _is_asked_for(parsed: Parsed, name: str) -> bool:
    return parsed.last_of(f"-f{name}", f"-fno-{name}") == f"-f{name}"


def c_settings(parsed: Parsed) -> Settings:
    passed_on = {option.name: option for option in _PASSED_ON}
    flags: list[str] = []
    for name, value in parsed.options:
        if name in ("-shared", "-pie"):
            raise unsupported(name, "all code is linked statically, at a fixed address")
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
    position = parsed.last_of(*_POSITION_INDEPENDENT, *_FIXED_POSITION)
    flags += [f"-mcmodel={model}" for model in parsed.all("-mcmodel")[-1:]]
    return settings._replace(
        flags=tuple(flags),
        position_independent=position in _POSITION_INDEPENDENT if position else None,
        code_model=code_model(parsed, "-mcmodel"),
        function_sections=_is_asked_for(parsed, "function-sections"),
        data_sections=_is_asked_for(parsed, "data-sections"),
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
    features = ["+relax"] if parsed.last_of("-mrelax", "-mno-relax") == "-mrelax" else []
    march = parsed.last("-march")
    return chosen_target(parsed, name=name, march=march, features=features, module=module)
