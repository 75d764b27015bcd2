"""`targetsmith mc`: assemble and disassemble, with llvm-mc's flags."""

from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, check_output, chosen_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.mc.commands import assemble_to_object, assemble_to_text, disassemble
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source, encode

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


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    path, *others = parsed.files + parsed.after_dashes or ["-"]
    if others:
        COMMAND.fail("there can be only one input file")
    filetype, output = parsed.choice("-filetype", ("asm", "obj", "null")), parsed.last("-o", "-")
    if parsed.has("-disassemble") and filetype != "asm":
        COMMAND.fail(f"-disassemble writes text, not -filetype={filetype}")
    check_output(output, [path])
    target = chosen_target(parsed, triple=parsed.last("-arch") or parsed.last("-triple"))
    source = Source.read(path)
    if filetype == "asm":
        convert = disassemble if parsed.has("-disassemble") else assemble_to_text
        data = encode(convert(source, target, parsed.has("-show-encoding")))
    else:
        data = assemble_to_object(source, target)
    if filetype != "null":
        write_bytes(output, data)
    return 0
