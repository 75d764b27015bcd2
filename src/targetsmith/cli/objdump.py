"""`targetsmith objdump`: list the code and the relocations of ELF files."""

from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, chosen_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.mc.commands import objdump
from targetsmith.support.files import write_bytes
from targetsmith.support.source import encode

_DISASSEMBLE: Final = ("-d", "--disassemble", "-dr", "-rd")
_RELOCATIONS: Final = ("-r", "--reloc", "-dr", "-rd")

COMMAND: Final = Command(
    "objdump",
    "[OPTION...] FILE...",
    "List objects and executables. Without --target, the ELF header chooses a registered one.",
    (
        Option("-d", "disassemble the sections of code"),
        Option("-r", "show the relocations"),
        Option("-M no-aliases", "print each instruction by its own mnemonic"),
        *TARGET_OPTIONS,
        *(Option(name) for name in ("--disassemble", "--reloc", "-dr", "-rd")),
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    paths = parsed.files + parsed.after_dashes
    if not paths or not parsed.has(*_DISASSEMBLE, *_RELOCATIONS):
        COMMAND.fail("give a file, and -d, -r or both")
    aliases = parsed.choice("-M", ("aliases", "no-aliases")) == "aliases"
    target = chosen_target(parsed) if parsed.has("--target") else None
    for path in paths:
        listing = objdump(
            path,
            target,
            disassembly=parsed.has(*_DISASSEMBLE),
            relocations=parsed.has(*_RELOCATIONS),
            aliases=aliases,
            cpu=parsed.last("-mcpu"),
            features=parsed.all("-mattr"),
        )
        write_bytes("-", encode(listing))
    return 0
