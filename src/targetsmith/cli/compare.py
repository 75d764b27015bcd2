"""`targetsmith compare`: what does a change to a CPU gain?"""

import os
import sys
from typing import Final

from targetsmith.cli.common import check_output
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.cli.sweeps import SWEEP_OPTIONS, compared
from targetsmith.support.errors import diagnostic
from targetsmith.support.files import write_bytes
from targetsmith.support.source import encode
from targetsmith.workbench.compare import Comparison, as_csv, as_json, as_text
from targetsmith.workbench.compare.results import DIFFERS, FAILED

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
    inputs = [path for each in parsed.files for path in (each, *each.split(","))]
    check_output(output, [*inputs, *parsed.all("--target"), *parsed.all("--input")])
    kind = parsed.last_of("--json", "--csv")[2:] or os.path.splitext(output)[1][1:].lower()
    comparison = compared(parsed)
    if output != "-" and kind in _FORMATS:
        write_bytes("-", encode(as_text(comparison)))
    write_bytes(output, encode(_FORMATS.get(kind, as_text)(comparison)))
    _print_problems(comparison)
    return 0 if comparison.ok else 1


def _print_problems(comparison: Comparison) -> None:
    failures: dict[str, list[str]] = {}
    for run in comparison.runs:
        pair = f"{run.program} on {run.target}"
        if run.status == FAILED:
            failures.setdefault(run.problem, []).append(pair)
        elif run.status == DIFFERS:
            print(diagnostic("error", f"{pair} differs: {run.problem}", None), file=sys.stderr)
    for problem, pairs in failures.items():
        note = diagnostic("note", f"this failed {'; '.join(pairs)}", None)
        print(f"{problem}\n{note}", file=sys.stderr)
