"""`targetsmith objdump`: list the code and the relocations of ELF files."""

from argparse import ArgumentParser

from targetsmith.mc.commands import objdump
from targetsmith.support.files import write_bytes
from targetsmith.support.source import encode
from targetsmith.target.registry import load_target


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="targetsmith objdump",
        description="Disassemble objects and executables for a described CPU.",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="file", help="an ELF file")
    add("-d", "--disassemble", action="store_true", help="disassemble the sections of code")
    add("-r", "--reloc", action="store_true", help="show the relocations")
    add("-M", choices=["no-aliases"], help="print each instruction by its own mnemonic")
    add("--target", default="", help="a name or a .td file; by default the ELF header decides")
    add("--mattr", action="append", default=[], metavar="+A,-B", help="change features")
    add("-I", dest="folders", action="append", default=[], metavar="FOLDER", help="for TableGen")
    return parser


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if not (options.disassemble or options.reloc):
        parser.error("give -d, -r or both")
    target = None
    if options.target:
        target = load_target(options.target, features=options.mattr, include_dirs=options.folders)
    for path in options.files:
        listing = objdump(
            path,
            target,
            disassembly=options.disassemble,
            relocations=options.reloc,
            aliases=options.M is None,
            features=options.mattr,
        )
        write_bytes("-", encode(listing))
    return 0
