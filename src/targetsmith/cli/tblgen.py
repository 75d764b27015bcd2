"""`targetsmith tblgen`: evaluate TableGen and run a back end, with llvm-tblgen's flags."""

import argparse
import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from targetsmith.support.errors import InputError
from targetsmith.support.files import read_bytes, write_bytes
from targetsmith.support.source import encode
from targetsmith.tablegen import Records, dumps, load
from targetsmith.tablegen.limits import deep_recursion
from targetsmith.tablegen.loading import BUNDLED_INCLUDES

BACK_ENDS: Final = {
    "print-records": "print all classes and records (the default)",
    "print-detailed-records": "print them with their source lines",
    "dump-json": "print all records as JSON",
    "print-enums": "print the names of the records of -class",
    "print-sets": "print the members of each record of the class Set",
    "null-backend": "print nothing",
    "gen-register-info": "write LLVM's register tables",
    "gen-instr-info": "write LLVM's instruction tables",
    "gen-asm-writer": "write LLVM's assembly writer",
}
_ONE_WORD_OPTIONS: Final = ("class", "lazy", "help", "asmwriternum")
_SWITCHES: Final = ("instr-info-expand-mi-operand-info", "long-string-literals")
"""Options that take a truth value, but only after `=`."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="targetsmith tblgen",
        usage="%(prog)s [BACK END] [OPTION...] [FILE]",
        description="Evaluate a TableGen file, as llvm-tblgen does. Long options take - or --.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="the default is standard input")
    add("-I", dest="folders", action="append", default=[], metavar="FOLDER", help="for includes")
    add("-D", dest="macros", action="append", nargs="?", const="", default=[], metavar="MACRO",
        help="define a macro")  # fmt: skip
    add("-o", dest="output", default="-", metavar="FILE", help="the default is standard output")
    add("-d", dest="depfile", metavar="FILE", help="write a rule for make, with the includes")
    add("--class", dest="class_name", default="", metavar="CLASS", help="for --print-enums")
    add("--write-if-changed", action="store_true", help="leave an output that is up to date alone")
    add("--no-warn-on-unused-template-args", dest="warn_unused", action="store_false",
        help="keep quiet about unused template arguments")  # fmt: skip
    add("--lazy", action="store_true", help="evaluate only what the back end needs")
    add("--llvm-version", type=int, default=21, metavar="N", help="whose files to write: 21 or 22")
    add("--asmwriternum", type=int, default=0, metavar="N", help="which of the AssemblyWriters")
    add("--instr-info-expand-mi-operand-info", dest="expand_operands", type=_truth,
        default=True, metavar="0|1",
        help="whether getOperandType counts the parts of compound operands")  # fmt: skip
    add("--long-string-literals", dest="long_strings", type=_truth, default=True, metavar="0|1",
        help="0 writes strings as lists of characters, for MSVC")  # fmt: skip
    add("--print-include-dir", action="store_true",
        help="print the folder of our own includes, for llvm-tblgen's -I")  # fmt: skip
    group = parser.add_argument_group("back ends")
    for name, summary in BACK_ENDS.items():
        group.add_argument(
            f"--{name}", dest="back_end", action="store_const", const=name, help=summary
        )
    parser.set_defaults(back_end="print-records")
    return parser


def _truth(text: str) -> bool:
    if text.lower() not in ("0", "1", "false", "true"):
        raise argparse.ArgumentTypeError(f"'{text}' is neither 0 nor 1")
    return text.lower() in ("1", "true")


def _with_two_dashes(argument: str) -> str:
    """One spelling for long options. A back end that we lack is refused here."""
    name = argument.lstrip("-").partition("=")[0]
    if not argument.startswith("-") or name[:1] in ("I", "D", ""):
        return argument
    if name.startswith("gen-") and name not in BACK_ENDS:
        known = ", ".join(f"-{each}" for each in BACK_ENDS)
        raise InputError(f"the back end -{name} is not supported; these are: {known}")
    if argument.lstrip("-") in _SWITCHES:
        argument += "=1"
    return "--" + argument.lstrip("-") if "-" in name or name in _ONE_WORD_OPTIONS else argument


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args([_with_two_dashes(argument) for argument in arguments])
    if options.print_include_dir:
        print(BUNDLED_INCLUDES)
        return 0
    if options.depfile and options.output == "-":
        parser.error("-d needs -o")
    needed = _needed_classes(options, parser)
    records = load(
        options.file,
        options.folders,
        options.macros,
        only=needed if options.lazy else None,
        report=_report,
        warn_unused=options.warn_unused,
    )
    with deep_recursion():
        for path, pieces in _outputs(records, options):
            _write(path, pieces, options.write_if_changed)
    if options.depfile:
        includes = "".join(f" {_for_make(path)}" for path in sorted(records.files[1:]))
        _write(options.depfile, [f"{_for_make(options.output)}:{includes}\n"], False)
    return 0


def _needed_classes(
    options: argparse.Namespace, parser: argparse.ArgumentParser
) -> tuple[str, ...] | None:
    """The classes whose records the back end reads; None if it reads all."""
    if options.back_end.startswith("gen-"):
        from targetsmith.export import llvm

        if options.llvm_version not in llvm.RELEASES:
            parser.error(f"--llvm-version must be {' or '.join(map(str, llvm.RELEASES))}")
        if options.back_end == "gen-register-info":
            return llvm.REGISTER_INFO_CLASSES
        if options.llvm_version != 21:
            raise InputError(
                f"-{options.back_end} is not supported for LLVM {options.llvm_version}, only for 21"
            )
        is_writer = options.back_end == "gen-asm-writer"
        return llvm.ASM_WRITER_CLASSES if is_writer else llvm.INSTR_INFO_CLASSES
    return {"print-enums": (options.class_name,), "print-sets": ("Set",), "null-backend": ()}.get(
        options.back_end
    )


def _outputs(records: Records, options: argparse.Namespace) -> list[tuple[str, Iterable[str]]]:
    path, long_strings = options.output, options.long_strings
    if options.back_end == "gen-register-info":
        from targetsmith.export.llvm import register_info

        stem = os.path.splitext(path)[0]
        files = register_info(
            records,
            options.llvm_version,
            os.path.basename(stem),
            _report,
            long_strings=long_strings,
        )
        return [
            (stem + ending if ending and path != "-" else path, [files[ending]])
            for ending in sorted(files)
        ]
    if options.back_end == "gen-instr-info":
        from targetsmith.export.llvm import instr_info

        text = instr_info(
            records,
            expand_operands=options.expand_operands,
            long_strings=long_strings,
            report=_report,
        )
        return [(path, [text])]
    if options.back_end == "gen-asm-writer":
        from targetsmith.export.llvm import asm_writer

        return [(path, [asm_writer(records, options.asmwriternum, long_strings=long_strings)])]
    if options.back_end == "null-backend":
        return [(path, [])]
    if options.back_end == "print-enums":
        return [(path, dumps.print_enums(records, options.class_name))]
    printers = {
        "print-records": dumps.print_records,
        "print-detailed-records": dumps.print_detailed_records,
        "dump-json": dumps.dump_json,
        "print-sets": dumps.print_sets,
    }
    return [(path, printers[options.back_end](records))]


def _report(message: str) -> None:
    print(message, file=sys.stderr)


def _for_make(path: str) -> str:
    return path.replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")


def _write(path: str, pieces: Iterable[str], only_if_changed: bool) -> None:
    if path == "-":
        sys.stdout.buffer.writelines(map(encode, pieces))
        return
    buffer = io.BytesIO()
    buffer.writelines(map(encode, pieces))
    with suppress(InputError):
        if only_if_changed and os.path.isfile(path) and read_bytes(path) == buffer.getvalue():
            return
    write_bytes(path, buffer.getvalue())
