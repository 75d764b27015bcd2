"""The assembler's own command line, as -Wa, passes it on, in GNU as's spellings."""

import re
from collections.abc import Sequence
from typing import Final

from targetsmith.driver.settings import Settings
from targetsmith.mc.assembler.driver import assemble
from targetsmith.mc.assembler.options import AssemblerOptions, defined_symbols
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source
from targetsmith.target.target import Target

_WITHOUT_EFFECT: Final = re.compile(r"--(execstack|warn)|-m((no-)?relax|isa-spec=.*|abi=.*)")
_DEBUG: Final = re.compile(r"-g[1-3]?|-ggdb[1-3]?|--?gdwarf(-?\d)?|-gline-tables-only")
_WITH_VALUES: Final = ("-I", "--defsym")


def assemble_with_flags(
    source: Source, target: Target, streamer: Streamer, settings: Settings
) -> None:
    """As under gcc, the compiler's -I, -g and -fPIC reach the assembler too."""
    own = _with_values(settings.assembler_flags)
    both = _with_values(settings.flags) + own
    options = AssemblerOptions(
        include_dirs=[value for flag, value in both if flag == "-I"],
        symbols=defined_symbols([value for flag, value in own if flag == "--defsym"]),
        is_pic=bool(settings.position_independent),
    )
    for flag, _ in both:
        if flag == "-g0" or _DEBUG.fullmatch(flag):
            options = options._replace(debug_info=flag != "-g0")
    for flag, value in own:
        if flag == "--fatal-warnings":
            options = options._replace(warnings="fatal")
        elif flag in ("-W", "--no-warn"):
            options = options._replace(warnings="hide")
        elif flag == "--noexecstack":
            options = options._replace(no_exec_stack=True)
        elif flag.startswith("-march="):
            target = target.for_option(f"-Wa,{flag}", [flag.removeprefix("-march=")])
        elif not (value or _DEBUG.fullmatch(flag) or _WITHOUT_EFFECT.fullmatch(flag)):
            raise InputError(f"-Wa,{flag} is not supported: our assembler has no such option")
    assemble(source, target, streamer, options)


def _with_values(words: Sequence[str]) -> list[tuple[str, str]]:
    """A value is attached to its flag, or is the next word."""
    flags, pending = [], list(reversed(words))
    while pending:
        word = pending.pop()
        name = next((each for each in _WITH_VALUES if word.startswith(each)), word)
        value = word[len(name) :].removeprefix("=")
        flags.append((name, pending.pop() if word in _WITH_VALUES and pending else value))
    return flags
