"""`targetsmith run`: build a program for a described CPU, and simulate it."""

import sys
from typing import Final

from targetsmith.cli.gcc_flags import C_OPTIONS, c_inputs, c_settings, c_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.driver.commands import run
from targetsmith.sim.result import format_stats
from targetsmith.support.errors import Place, diagnostic

COMMAND: Final = Command(
    "run",
    "[OPTION...] FILE... [-- ARGUMENT...]",
    "Build C, LLVM IR, assembly, objects and archives, or take an ELF executable,\n"
    "and simulate it. The program's standard streams and exit status are this command's.",
    (
        Option("--stats", "report instructions and cycles on standard error"),
        Option("--trace", "write a line for each instruction to standard error"),
        Option("--max-steps=COUNT", "stop with an error after so many instructions"),
        *C_OPTIONS,
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    settings, steps = c_settings(parsed), parsed.last("--max-steps", "0")
    if not (steps.isascii() and steps.isdigit() and len(steps) < 20):
        COMMAND.fail(f"--max-steps takes a count, not '{steps}'")
    result = run(
        c_inputs(parsed),
        c_target(parsed),
        settings,
        arguments=parsed.after_dashes,
        max_steps=int(steps) if parsed.has("--max-steps") else None,
        trace=sys.stderr if parsed.has("--trace") else None,
    )
    sys.stdout.flush()
    if result.fault:
        print(
            diagnostic("error", result.fault, Place(parsed.files[0]) if parsed.files else None),
            file=sys.stderr,
        )
    if parsed.has("--stats"):
        sys.stderr.write(format_stats(result))
    return result.exit_status
