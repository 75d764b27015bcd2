"""`targetsmith mc`: assemble and disassemble, with llvm-mc's flags."""

import re
from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, check_output, chosen_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.mc.assembler.options import AssemblerOptions, defined_symbols
from targetsmith.mc.commands import assemble_to_object, assemble_to_text, disassemble
from targetsmith.mc.printer import PrintStyle
from targetsmith.support.errors import InputError
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source, encode

COMMAND: Final = Command(
    "mc",
    "[OPTION...] [FILE]",
    "Assemble or disassemble a file, or standard input, for a described CPU.",
    (
        Option("-o FILE", "the output; by default standard output"),
        Option("-filetype=TYPE", "asm (the default), obj or null"),
        Option("-show-encoding", "add each instruction's bytes as a comment", True),
        Option("-M STYLE", "no-aliases, or numeric for the registers' plain names"),
        Option("-print-imm-hex", "print numbers in hexadecimal", True),
        Option("-disassemble", "read a list of bytes, as in 0x13 0x05"),
        Option("-hex", "with -disassemble: the bytes are bare digits, as in 1305", True),
        Option("-I FOLDER", "look here for .include and .incbin"),
        Option("-defsym=NAME=NUMBER", "assign a symbol"),
        Option("-g", "make a line table for the file itself", True),
        Option("-position-independent", "expand pseudo instructions for a shared library", True),
        Option("-add-build-attributes", "start with the attributes of a compiler's objects", True),
        Option("-no-exec-stack", "note that the stack need not be executable", True),
        Option("-fatal-warnings", "treat .warning as an error", True),
        Option("-no-warn", "print no warnings; also -W", True),
        Option("-triple=TRIPLE", "choose the target by its triple"),
        Option("-arch=TARGET", "choose the target by its name"),
        *TARGET_OPTIONS,
        Option("-target-abi=ABI", "the calling convention"),
        Option("-dwarf-version=N"),
        *(Option(name) for name in ("-assemble", "-W", "-n", "-preserve-comments")),
    ),
)

_OF_A_TARGET: Final = re.compile(r"--?[a-z0-9]+-(no-aliases|add-build-attributes)")
"""llvm-mc puts a target's name before these."""


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, [_in_general(each) for each in arguments])
    path, *others = parsed.files + parsed.after_dashes or ["-"]
    if others:
        COMMAND.fail("there can be only one input file")
    filetype, output = parsed.choice("-filetype", ("asm", "obj", "null")), parsed.last("-o", "-")
    if parsed.has("-disassemble") and filetype != "asm":
        COMMAND.fail(f"-disassemble writes text, not -filetype={filetype}")
    parsed.choice("-dwarf-version", ("4", "2", "3", "5"))
    shows_encoding, style = parsed.is_on("-show-encoding"), _style(parsed)
    check_output(output, [path])
    target = chosen_target(parsed, triple=parsed.last("-arch") or parsed.last("-triple"))
    source = Source.read(path)
    if parsed.has("-disassemble"):
        code = _bare_bytes(source) if parsed.is_on("-hex") else source
        data = encode(disassemble(code, target, shows_encoding, style))
    elif filetype == "asm":
        data = encode(assemble_to_text(source, target, shows_encoding, style, _options(parsed)))
    else:
        data = assemble_to_object(source, target, _options(parsed))
    if filetype != "null":
        write_bytes(output, data)
    return 0


def _in_general(argument: str) -> str:
    found = _OF_A_TARGET.fullmatch(argument)
    if found is None:
        return argument
    return "-Mno-aliases" if found[1] == "no-aliases" else "-" + found[1]


def _style(parsed: Parsed) -> PrintStyle:
    words = parsed.items("-M")
    for word in words:
        if word not in ("no-aliases", "numeric"):
            COMMAND.fail(f"-M takes no-aliases and numeric, but not '{word}'")
    return PrintStyle("no-aliases" not in words, "numeric" in words, parsed.is_on("-print-imm-hex"))


def _options(parsed: Parsed) -> AssemblerOptions:
    is_quiet = parsed.is_on("-no-warn") or parsed.has("-W")
    return AssemblerOptions(
        include_dirs=parsed.all("-I"),
        symbols=defined_symbols(parsed.all("-defsym")),
        is_pic=parsed.is_on("-position-independent"),
        debug_info=parsed.is_on("-g"),
        warnings="hide" if is_quiet else "fatal" if parsed.is_on("-fatal-warnings") else "show",
        build_attributes=parsed.is_on("-add-build-attributes"),
        no_exec_stack=parsed.is_on("-no-exec-stack"),
    )


def _bare_bytes(source: Source) -> bytes:
    data = bytearray()
    for found in re.finditer(r"#.*|([0-9a-fA-F]{2})|(\S)", source.text):
        if found[2]:
            raise InputError("expected two hexadecimal digits", source.place(found.start()))
        data += bytes.fromhex(found[1] or "")
    return bytes(data)
