"""The flags of gcc that `cc` and `run` take. Each is passed on, honoured or refused by name."""

import re
import sys
from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, chosen_target
from targetsmith.cli.compiling import PASS_OPTIONS, code_model, pass_settings
from targetsmith.cli.options import Option, Parsed, unsupported
from targetsmith.driver.inputs import LINKED, language_of
from targetsmith.driver.modules import module_settings
from targetsmith.driver.settings import Settings
from targetsmith.ir.bitcode import read_ir
from targetsmith.mc.objects.elf import is_elf
from targetsmith.support.errors import diagnostic
from targetsmith.support.files import read_bytes
from targetsmith.target.target import Target

_FOR_CLANG: Final = (
    Option("-I FOLDER", "look here for headers; also -iquote, -isystem and -idirafter"),
    Option("-D NAME[=VALUE]", "define a macro"),
    Option("-U NAME", "undefine a macro"),
    Option("-include FILE", "read this header first; also -imacros"),
    Option("-W...", "warnings, as clang has them; also -w and -pedantic"),
    Option("-f...", "the dialect, the optimisation and the kind of code, as clang has them"),
    Option("-g...", "write line tables"),
    Option("-nostdinc", "look in no standard folder for headers"),
    *(Option(f"{name} PATH") for name in ("-iquote", "-isystem", "-idirafter", "-imacros")),
    *(Option(name) for name in ("-w", "-ansi", "-pedantic", "-pedantic-errors", "-undef", "-H")),
    *(
        Option(name)
        for name in ("-trigraphs", "-nostdinc++", "-Xclang FLAG", "-Xpreprocessor FLAG")
    ),
)
_FOR_THE_LINKER: Final = (
    Option("-L FOLDER", "look here for libraries"),
    Option("-l LIBRARY", "link libLIBRARY.a; the runtime stands for c, m and gcc"),
    Option("-e SYMBOL", "start the program here"),
    Option("-u SYMBOL", "link this, although nothing refers to it"),
    Option("-s", "leave out symbols and debug information"),
    Option("-T SCRIPT", "place the sections by this linker script; also -Ttext=ADDRESS"),
    Option("-shared", "for LLD: link a shared library"),
    *(Option(form) for form in ("-static", "-pie", "-no-pie", "-r", "-z KEYWORD")),
)
C_OPTIONS: Final = (
    *TARGET_OPTIONS,
    Option("-march=ARCH", "the features, as the target's prefix and their names"),
    Option("-mabi=ABI", "the calling convention"),
    Option("-mcmodel=MODEL", "small (also medlow) or medium (also medany)"),
    Option("-m...", "-mrelax and -mno-relax: whether the linker may shorten code"),
    Option("-O...", "optimise: -O0, -O1, -O2 (the default), -O3 or -Os"),
    Option("-std=STANDARD", "the version of the language"),
    *_FOR_CLANG,
    Option("-x LANGUAGE", "c, c++, ir, assembler or assembler-with-cpp, for the files that follow"),
    *_FOR_THE_LINKER,
    Option("-Xlinker FLAG", "for the linker; also -Wl,FLAG,... and for the assembler -Wa,FLAG,..."),
    Option("-fuse-ld=lld", "link with LLD"),
    Option("--sysroot=FOLDER", "take this C library, such as picolibc, in place of the runtime"),
    Option("-nostdlib", "-nostartfiles and -nodefaultlibs: link no start-up code and no library"),
    Option("--bare-metal", "start without a loader; a script, a memory map or an image implies it"),
    *PASS_OPTIONS,
    *(Option(name) for name in ("-nostartfiles", "-nodefaultlibs", "-Xassembler FLAG", "-v")),
    *(Option(name) for name in ("-pipe", "-rdynamic", "-static-libgcc", "-no-canonical-prefixes")),
    *(Option(name) for name in ("-specs=FILE", "--param=SETTING", "-pthread", "-pg", "--coverage")),
    Option("-save-temps..."),
)
_OTHER_LEVELS: Final = {"": "1", "g": "1", "fast": "3"}
_POSITION_INDEPENDENT: Final = ("-fpic", "-fPIC", "-fpie", "-fPIE")
_FIXED_POSITION: Final = ("-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE")

_TUNING: Final = (
    r"-f(no-)?(lto.*|fat-lto-objects|use-linker-plugin|(tree|ipa|sched|gcse|reorder|graphite).*"
    r"|toplevel-reorder|strict-volatile-bitfields|conserve-stack|allow-store-data-races|web"
    r"|move-loop-invariants|section-anchors|var-tracking.*|devirtualize.*|partial-inlining"
    r"|(inline|if)-(small-functions|functions-called-once|conversion2?)|isolate-erroneous.*)"
    r"|-m(no-)?(strict-align|save-restore|explicit-relocs|plt|shorten-memrefs)|-mf?div"
    r"|-m(tune|small-data-limit|isa-spec|branch-cost|align-data)=.*|-specs(nano|nosys)\.specs"
)
"""These change nothing that a program can observe, and we have no use for them."""
_SIDE_FILES: Final = r"-f(stack-usage|callgraph-info.*|dump-.*|cyclomatic-complexity)|-save-temps.*"
_REFUSED: Final = {
    r"-ffixed-.*|-fcall-(used|saved)-.*": "the description says which registers are reserved",
    r"-f(stack-protector.*|stack-clash-protection|split-stack|stack-check)": "there are no guards",
    r"-f(patchable-function-entry.*|cf-protection(?!=none).*)": "no entry code is added",
    r"-pg|--coverage|-fprofile-(arcs|generate.*)": "`targetsmith run --stats` counts instructions",
    r"-pthread|-fopenmp": "a program has one thread",
    r"-specs.*": "--sysroot takes another C library",
}
_MADE_OF_LOOPS: Final = ("memset", "memcpy", "memmove", "strlen")


def c_inputs(parsed: Parsed) -> list[tuple[str, str]]:
    """Each file with its language, apart from the archives, which are among the linker's flags."""
    inputs, language = [], ""
    for name, value in parsed.in_order:
        if name == "-x":
            language = value.removeprefix("none")
        elif not name and not value.endswith(".a"):
            inputs.append((value, language))
    return inputs


def c_settings(parsed: Parsed) -> Settings:
    level = parsed.last("-O", "2")
    position = parsed.last_of(*_POSITION_INDEPENDENT, *_FIXED_POSITION)
    return pass_settings(parsed, _OTHER_LEVELS.get(level, level))._replace(
        flags=_clang_flags(parsed),
        assembler_flags=tuple([word for each in parsed.options for word in _passed(*each, "a")]),
        link_flags=_link_flags(parsed),
        linker=parsed.last("-fuse-ld"),
        sysroot=parsed.last("--sysroot"),
        start_files=not parsed.has("-nostdlib", "-nostartfiles"),
        bare_metal=parsed.has("--bare-metal"),
        library=not parsed.has("-nostdlib", "-nodefaultlibs"),
        position_independent=position in _POSITION_INDEPENDENT if position else None,
        code_model=code_model(parsed, "-mcmodel"),
        function_sections=_is_asked_for(parsed, "function-sections"),
        data_sections=_is_asked_for(parsed, "data-sections"),
    )


def c_target(parsed: Parsed) -> Target:
    """What no option says, a first input that is IR or ELF does."""
    inputs = [(path, language_of(path, Settings(language=x))) for path, x in c_inputs(parsed)]
    first, language = inputs[0] if inputs else ("", "")
    march, features = parsed.last("-march"), relaxation(parsed)
    if language == LINKED and not march and is_elf(data := read_bytes(first)):
        from targetsmith.driver.elf_target import abi_of, architecture_of, read_objects
        from targetsmith.mc.objects.identify import target_of

        name = parsed.last("--target") or target_of(data, first).name
        target = chosen_target(parsed, name=name, features=features)
        objects = read_objects([path for path, kind in inputs if kind == LINKED], target)
        if not parsed.has("-mcpu") and (whole := architecture_of(objects, target)):
            march, features = whole.partition("_")[0], [f"?{whole}", *features]
            target = chosen_target(parsed, name=name, march=march, features=features)
        if objects and (abi := abi_of(objects[0], target)) != target.abi_name:
            target = chosen_target(parsed, name=name, march=march, abi=abi, features=features)
    else:
        module = module_settings(read_ir(first)) if language == "ir" and first != "-" else None
        target = chosen_target(parsed, march=march, features=features, module=module)
    _check_machine_flags(parsed, target)
    return target


def relaxation(parsed: Parsed) -> list[str]:
    choice = parsed.last_of("-mrelax", "-mno-relax", "-Wa,-mrelax", "-Wa,-mno-relax")
    return [] if choice.endswith("-mno-relax") else ["+relax" if choice else "?relax"]


def _check_machine_flags(parsed: Parsed, target: Target) -> None:
    true = ("-mrelax", "-mno-relax", "-mbig-endian" if target.big_endian else "-mlittle-endian")
    for flag in [f"-m{value}" for value in parsed.all("-m")]:
        if flag not in true and not re.fullmatch(_TUNING, flag):
            if flag not in target.front_end.flags:
                raise unsupported(flag, "-march, -mattr and -mabi say what the CPU has")


def _is_asked_for(parsed: Parsed, name: str) -> bool:
    return parsed.last_of(f"-f{name}", f"-fno-{name}") == f"-f{name}"


def _passed(name: str, value: str, tool: str) -> list[str]:
    """What an option passes on to the assembler or the linker, by the letter after -W."""
    if name == "-W" and value.startswith(tool + ","):
        return [word for word in value.split(",")[1:] if word]
    return [value] if name == {"a": "-Xassembler", "l": "-Xlinker"}[tool] else []


def _clang_flags(parsed: Parsed) -> tuple[str, ...]:
    for_clang = {option.name: option for option in _FOR_CLANG}
    flags = ["-ffast-math"] if parsed.last("-O") == "fast" else []
    for name, value in parsed.options:
        written = name + value
        if written == "-fno-tree-loop-distribute-patterns":
            flags += [f"-fno-builtin-{function}" for function in _MADE_OF_LOOPS]
        elif name in ("-f", "-specs", "-pthread", "-pg", "--coverage", "-save-temps"):
            flags += [written] if _is_for_clang(written) else []
        elif name in ("-std", "-mcmodel"):
            flags.append(f"{name}={value}")
        elif name in for_clang and not written.startswith(("-Wl,", "-Wa,", "-Wp,-M")):
            flags += [name, value] if for_clang[name].takes_value else [written]
    if parsed.has("-W"):
        flags.insert(0, "-Wno-unknown-warning-option")  # makefiles have those of GCC
    return (*flags, "-v") if parsed.has("-v") else tuple(flags)


def _is_for_clang(flag: str) -> bool:
    if re.fullmatch(_TUNING, flag):
        return False
    for pattern, reason in _REFUSED.items():
        if re.fullmatch(pattern, flag):
            raise unsupported(flag.replace("-specs", "-specs="), reason)
    if re.fullmatch(_SIDE_FILES, flag):
        print(diagnostic("warning", f"{flag} writes no file", None), file=sys.stderr)
        return False
    return True


def _link_flags(parsed: Parsed) -> tuple[str, ...]:
    names = {option.name for option in _FOR_THE_LINKER}
    flags: list[str] = []
    for name, value in parsed.in_order:
        if name in ("-l", "-T"):
            flags.append(name + value)
        elif name in names:
            flags += [name, value] if value else [name]
        elif not name and value.endswith(".a"):
            flags.append(value)
        flags += _passed(name, value, "l")
    return tuple(flags)
