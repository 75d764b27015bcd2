"""`targetsmith mc`: assemble and disassemble, with llvm-mc's flags."""

from argparse import ArgumentParser

from targetsmith.mc.commands import assemble_to_object, assemble_to_text, disassemble
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source, encode
from targetsmith.target.registry import load_target


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="targetsmith mc",
        description="Assemble or disassemble for a described CPU.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", nargs="?", default="-", help="the input; standard input if it is left out")
    add("--target", default="", help="a registered name, or the path of a .td file")
    add("-triple", "--triple", default="", help="choose the target by its triple")
    add("-mcpu", "--mcpu", default="", metavar="CPU", help="take the features of this processor")
    add("-mattr", "--mattr", action="append", default=[], metavar="+A,-B", help="change features")
    add("-target-abi", "--target-abi", default="", metavar="ABI", help="the ABI of the object")
    add("-I", dest="folders", action="append", default=[], metavar="FOLDER", help="for TableGen")
    add("-filetype", "--filetype", choices=["asm", "obj"], default="asm", help="what to write")
    add("-show-encoding", "--show-encoding", action="store_true", help="add the bytes as comments")
    add("-disassemble", "--disassemble", action="store_true", help="read bytes, as in 0x13 0x05")
    add("-o", dest="output", default="-", metavar="FILE", help="the output; - is standard output")
    return parser


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.disassemble and options.filetype == "obj":
        parser.error("-disassemble writes text, not -filetype=obj")
    target = load_target(
        options.target,
        triple=options.triple,
        cpu=options.mcpu,
        features=options.mattr,
        abi=options.target_abi,
        include_dirs=options.folders,
    )
    source = Source.read(options.file)
    if options.filetype == "obj":
        write_bytes(options.output, assemble_to_object(source, target))
    else:
        convert = disassemble if options.disassemble else assemble_to_text
        write_bytes(options.output, encode(convert(source, target, options.show_encoding)))
    return 0
