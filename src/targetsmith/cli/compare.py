"""`targetsmith compare`: what does a change to a CPU gain?"""

import os
from typing import Final

from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.cli.sweeps import SWEEP_OPTIONS, check_sweep_output, compared, print_problems
from targetsmith.support.files import write_bytes
from targetsmith.support.source import encode
from targetsmith.workbench.compare import as_csv, as_json, as_text

COMMAND: Final = Command(
    "compare",
    "[--target=TARGET...] [OPTION...] PROGRAM... [-- ARGUMENT...]",
    "Build and run each program on each target, check that the outputs agree, and list\n"
    "candidates for new instructions. A program is a file, a folder, or files with commas between.",
    (
        Option("--json", "write JSON"),
        Option("--csv", "write CSV, with a row for each run"),
        Option("-o FILE", "write to this file, whose suffix may choose JSON or CSV"),
        *SWEEP_OPTIONS,
    ),
)
_FORMATS: Final = {"json": as_json, "csv": as_csv}


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    if not parsed.files:
        COMMAND.fail("there is no program to compare")
    if parsed.has("--json") and parsed.has("--csv"):
        COMMAND.fail("--json and --csv exclude each other")
    for name in parsed.files:
        if name.endswith((".json", ".csv")):
            COMMAND.fail(f"'{name}' is no program; to write to it, say -o {name}")
    output = parsed.last("-o", "-")
    check_sweep_output(parsed, output)
    kind = parsed.last_of("--json", "--csv")[2:] or os.path.splitext(output)[1][1:].lower()
    comparison = compared(parsed)
    if output != "-" and kind in _FORMATS:
        write_bytes("-", encode(as_text(comparison)))
    write_bytes(output, encode(_FORMATS.get(kind, as_text)(comparison)))
    print_problems(comparison)
    return 0 if comparison.ok else 1
