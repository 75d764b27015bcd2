"""`targetsmith gcc`: GCC's register tables, out of a description and in from a port."""

import os
import sys
from typing import TYPE_CHECKING, Final

from targetsmith.cli.common import TARGET_OPTIONS, chosen_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.support.errors import diagnostic
from targetsmith.support.files import make_folder, write_bytes
from targetsmith.support.source import encode

if TYPE_CHECKING:
    from targetsmith.workbench.gcc import Port

EXPORT: Final = Command(
    "gcc export",
    "[OPTION...]",
    "Print GCC's register tables for a target, as a C header.",
    (
        Option("-o FOLDER", "write the header, hooks, modes, constraints and moves there instead"),
        Option("-march=ARCH", "the architecture, as for cc"),
        Option("-mabi=ABI", "the calling convention"),
        *TARGET_OPTIONS,
    ),
)
_PORT_SYNOPSIS: Final = "[OPTION...] HEADER [FILE.h | FILE.cc | FILE.md]..."
_PORT_OPTIONS: Final = (
    Option("-I FOLDER", "look here for includes"),
    Option("-D NAME[=VALUE]", "define a macro, or set a flag such as TARGET_64BIT"),
)
EXPLAIN: Final = Command(
    "gcc explain",
    _PORT_SYNOPSIS,
    "Show the classes, registers and constraints in the header of a GCC port.",
    (
        Option("--constraint=NAME", "only say which registers this constraint may take"),
        Option("--class=NAME", "only show this class"),
        Option("--register=NAME", "only show the register with this name or number"),
        *_PORT_OPTIONS,
    ),
)
CHECK: Final = Command(
    "gcc check",
    _PORT_SYNOPSIS,
    "Find the mistakes in the register tables of a GCC port.",
    (
        Option("-w", "show no warnings"),
        Option("-Werror", "fail on a warning too"),
        *_PORT_OPTIONS,
    ),
)
GCC: Final = Command(
    "gcc",
    "export|explain|check [ARGUMENT...]",
    "GCC's register tables. `targetsmith gcc COMMAND --help` explains a command.",
    (
        Option("export", "write the tables for a described CPU"),
        Option("explain", "show the classes, registers and constraints of a port's header"),
        Option("check", "find the mistakes in a port's header"),
    ),
)


def main(arguments: list[str]) -> int:
    name, *rest = arguments or [""]
    if name == "export":
        return _export(Parsed(EXPORT, rest))
    if name == "explain":
        return _explain(Parsed(EXPLAIN, rest))
    if name == "check":
        return _check(Parsed(CHECK, rest))
    if name not in ("-h", "-help", "--help"):
        GCC.fail(f"there is no command '{name}'" if name else "a command is needed")
    print(GCC.help().replace("options:", "commands:"), end="")
    return 0


def _export(parsed: Parsed) -> int:
    from targetsmith.export.gcc import export_files, export_header

    if parsed.files or parsed.after_dashes:
        EXPORT.fail("it takes no file; name a description with --target")
    target, folder = chosen_target(parsed, march=parsed.last("-march")), parsed.last("-o", "-")
    if folder == "-":
        write_bytes("-", encode(export_header(target)))
        return 0
    export = export_files(target)
    make_folder(folder)
    for name, text in export.files.items():
        write_bytes(os.path.join(folder, name), encode(text))
    for message, place in export.warnings:
        print(diagnostic("warning", message, place), file=sys.stderr)
    return 0


def _port(parsed: Parsed) -> "Port":
    from targetsmith.workbench.gcc import read_port

    files = parsed.files + parsed.after_dashes
    if not files:
        parsed.command.fail("a header is needed")
    port = read_port(*files, include_dirs=parsed.all("-I"), defines=parsed.all("-D"))
    for message, place in port.notes:
        print(diagnostic("note", message, place and place._replace(excerpt="")), file=sys.stderr)
    return port


def _explain(parsed: Parsed) -> int:
    from targetsmith.workbench.gcc import explain

    text = explain(
        _port(parsed),
        classes=parsed.items("--class"),
        registers=parsed.items("--register"),
        constraints=parsed.items("--constraint"),
    )
    write_bytes("-", encode(text))
    return 0


def _check(parsed: Parsed) -> int:
    from targetsmith.workbench.findings import totals
    from targetsmith.workbench.gcc import check

    port = _port(parsed)
    findings = [each for each in check(port) if each.severity == "error" or not parsed.has("-w")]
    for finding in findings:
        print(finding, file=sys.stderr)
    print(f"{port.count} registers, {len(port.classes)} classes: {totals(findings)}")
    return int(any(each.severity == "error" or parsed.has("-Werror") for each in findings))
