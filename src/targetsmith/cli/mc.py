"""`targetsmith mc`: assemble and disassemble, with llvm-mc's flags."""

import os
from typing import Final

from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.mc.commands import assemble_to_object, assemble_to_text, disassemble
from targetsmith.support.errors import InputError, Place
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source, encode
from targetsmith.target.registry import load_target
from targetsmith.target.target import Target

TARGET_OPTIONS: Final = (
    Option("--target=TARGET", "a registered name, a triple, or the path of a .td file"),
    Option("-mcpu=CPU", "take the features of this processor"),
    Option("-mattr=+A,-B", "turn features on and off"),
    Option("--target-include=FOLDER", "look here for the description's includes"),
    Option("--target-define=NAME", "define a macro for the description"),
)
COMMAND: Final = Command(
    "mc",
    "[OPTION...] [FILE]",
    "Assemble or disassemble a file, or standard input, for a described CPU.",
    (
        Option("-o FILE", "the output; by default standard output"),
        Option("-filetype=TYPE", "asm (the default), obj or null"),
        Option("-show-encoding", "add each instruction's bytes as a comment"),
        Option("-disassemble", "read a list of bytes, as in 0x13 0x05"),
        Option("-triple=TRIPLE", "choose the target by its triple"),
        Option("-arch=TARGET", "choose the target by its name"),
        *TARGET_OPTIONS,
        Option("-target-abi=ABI", "the calling convention"),
        Option("-assemble"),
    ),
)


def chosen_target(parsed: Parsed) -> Target:
    return load_target(
        parsed.last("--target"),
        triple=parsed.last("-arch") or parsed.last("-triple"),
        cpu=parsed.last("-mcpu"),
        features=parsed.all("-mattr"),
        abi=parsed.last("-target-abi"),
        include_dirs=parsed.all("--target-include"),
        defines=parsed.all("--target-define"),
    )


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    path, *others = parsed.files + parsed.after_dashes or ["-"]
    if others:
        COMMAND.fail("there can be only one input file")
    filetype, output = parsed.choice("-filetype", ("asm", "obj", "null")), parsed.last("-o", "-")
    if parsed.has("-disassemble") and filetype != "asm":
        COMMAND.fail(f"-disassemble writes text, not -filetype={filetype}")
    if os.path.isfile(output) and os.path.isfile(path) and os.path.samefile(path, output):
        raise InputError("this input would be overwritten by the output", Place(path))
    target, source = chosen_target(parsed), Source.read(path)
    if filetype == "asm":
        convert = disassemble if parsed.has("-disassemble") else assemble_to_text
        data = encode(convert(source, target, parsed.has("-show-encoding")))
    else:
        data = assemble_to_object(source, target)
    if filetype != "null":
        write_bytes(output, data)
    return 0
