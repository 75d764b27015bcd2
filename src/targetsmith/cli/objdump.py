"""`targetsmith objdump`: list the code, the relocations and the tables of ELF files."""

import re
from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, chosen_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.mc.listing.files import objdump
from targetsmith.support.files import write_bytes
from targetsmith.support.source import encode

_LONG_NAMES: Final = {
    "d": ("--disassemble",),
    "r": ("--reloc",),
    "S": ("--source",),
    "l": ("--line-numbers",),
    "h": ("--section-headers", "--headers"),
    "t": ("--syms",),
    "s": ("--full-contents",),
}
_LETTERS: Final = re.compile(f"-[{''.join(_LONG_NAMES)}]+")

COMMAND: Final = Command(
    "objdump",
    "[OPTION...] FILE...",
    "List objects, archives and executables. Letters combine, as in -drS.\n"
    "Without --target, the ELF header chooses a registered one.",
    (
        Option("-d", "disassemble the sections of code"),
        Option("-r", "show the relocations"),
        Option("-S", "disassemble, with the source above its instructions"),
        Option("-l", "disassemble, with the names of files and the numbers of lines"),
        Option("-h", "list the sections"),
        Option("-t", "list the symbols"),
        Option("-s", "show the contents of the sections"),
        Option("-j SECTION", "only this section; may be repeated"),
        Option("-M no-aliases", "print each instruction by its own mnemonic"),
        Option("--no-show-raw-insn", "leave out the bytes of instructions"),
        *TARGET_OPTIONS,
        Option("--section=SECTION"),
        Option("--disassembler-options=OPTIONS"),
        *(Option(name) for names in _LONG_NAMES.values() for name in names),
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, _spelled_out(arguments))
    paths = parsed.files + parsed.after_dashes
    asked = {letter for letter, names in _LONG_NAMES.items() if parsed.has(*names)}
    if not paths or not asked:
        COMMAND.fail("give a file, and what to show: -d, -r, -S, -l, -h, -t or -s")
    option = "-M" if parsed.has("-M") else "--disassembler-options"
    aliases = parsed.choice(option, ("aliases", "no-aliases")) == "aliases"
    target = chosen_target(parsed) if parsed.has("--target") else None
    for path in paths:
        listing = objdump(
            path,
            target,
            disassembly=not asked.isdisjoint("dSl"),
            relocations="r" in asked,
            source="S" in asked,
            line_numbers="l" in asked,
            headers="h" in asked,
            symbols="t" in asked,
            contents="s" in asked,
            sections=parsed.all("-j") + parsed.all("--section"),
            aliases=aliases,
            raw_bytes=not parsed.has("--no-show-raw-insn"),
            cpu=parsed.last("-mcpu"),
            features=parsed.all("-mattr"),
        )
        write_bytes("-", encode(listing))
    return 0


def _spelled_out(arguments: list[str]) -> list[str]:
    """With a long name for each letter. A lone `-h` still asks for help."""
    spelled: list[str] = []
    for index, argument in enumerate(arguments):
        if argument == "--" or arguments == ["-h"]:
            return spelled + arguments[index:]
        if _LETTERS.fullmatch(argument):
            spelled += [_LONG_NAMES[letter][0] for letter in argument[1:]]
        else:
            spelled.append(argument)
    return spelled
