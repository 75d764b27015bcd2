"""`targetsmith report`: a CPU's manual, with profiles of programs, as one page of HTML."""

from typing import Final

from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.cli.sweeps import (
    SWEEP_OPTIONS,
    check_sweep_output,
    chosen_setups,
    compared,
    print_problems,
)
from targetsmith.support.files import write_bytes
from targetsmith.target.registry import make_request
from targetsmith.workbench.reading import readable_target
from targetsmith.workbench.report.page import report

COMMAND: Final = Command(
    "report",
    "[--target=TARGET...] [OPTION...] [PROGRAM...] -o FILE.html [-- ARGUMENT...]",
    "Write one page about the last target: its opcode space, instructions, registers, convention\n"
    "and findings. Programs are run on every target, as by `compare`, for charts and profiles.",
    (Option("-o FILE", "write to this file; by default report.html"), *SWEEP_OPTIONS),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    setups, output = chosen_setups(parsed), parsed.last("-o", "report.html")
    if len(setups) > 1 and not parsed.files:
        COMMAND.fail("several targets need a program to compare them on")
    for name in parsed.files:
        if name.endswith((".html", ".td")):
            option = "-o " if name.endswith(".html") else "--target="
            COMMAND.fail(f"'{name}' is no program; say {option}{name}")
    check_sweep_output(parsed, output)
    _, path, _, march, cpu, features, abi, folders, defines = setups[-1]
    assert isinstance(path, str)
    stated = [each for each in features if not each.startswith("?")]  # so check tries all features
    target = readable_target(make_request(path, "", march, cpu, stated, abi, folders, defines))
    comparison = compared(parsed) if parsed.files else None
    write_bytes(output, report(target, comparison).encode())
    if comparison is not None:
        print_problems(comparison)
    return 0 if comparison is None or comparison.ok else 1
