"""`targetsmith run`: build a program for a described CPU, and simulate it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, TextIO

from targetsmith.cli.gcc_flags import C_OPTIONS, c_inputs, c_settings, c_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.driver.commands import simulator
from targetsmith.sim.result import format_stats
from targetsmith.sim.simulator import TRACE_FORMATS
from targetsmith.support.errors import InputError, Place, diagnostic

COMMAND: Final = Command(
    "run",
    "[OPTION...] FILE... [-- ARGUMENT...]",
    "Build C, LLVM IR, assembly, objects and archives, or take an ELF executable,\n"
    "and simulate it. The program's standard streams and exit status are this command's.",
    (
        Option("--stats", "report instructions and cycles on standard error"),
        Option("--trace", "write a line for each instruction to standard error"),
        Option("--trace-format=FORMAT", "the same, as 'text' or as the commit log of 'spike'"),
        Option("--trace-file=FILE", "the same, to this file"),
        Option("--console=ADDRESS", "print what is stored there, and read input from there"),
        Option("--exit-address=ADDRESS", "exit with the status that is stored there"),
        Option("--ram=START:SIZE", "add RAM; may be repeated"),
        Option("--max-steps=COUNT", "stop with an error after so many instructions"),
        *C_OPTIONS,
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    settings, steps = c_settings(parsed), parsed.count("--max-steps", 0)
    trace_format = parsed.choice("--trace-format", TRACE_FORMATS)
    console, exit_address = parsed.number("--console"), parsed.number("--exit-address")
    ram = [_ram(parsed, text) for text in parsed.all("--ram")]
    with _trace_stream(parsed) as trace:
        cpu = simulator(
            c_inputs(parsed),
            c_target(parsed),
            settings,
            arguments=parsed.after_dashes,
            trace=trace,
            trace_format=trace_format,
            console=console,
            exit_address=exit_address,
            ram=ram,
        )
        if trace and trace is not sys.stdout and os.path.isfile(parsed.last("--trace-file")):
            trace.truncate(0)  # only now, so that a program that does not build leaves it whole
        result = cpu.finish(steps if parsed.has("--max-steps") else None)
    sys.stdout.flush()
    if result.fault:
        print(
            diagnostic("error", result.fault, Place(parsed.files[0]) if parsed.files else None),
            file=sys.stderr,
        )
    if parsed.has("--stats"):
        sys.stderr.write(format_stats(result))
    return result.exit_status


def _ram(parsed: Parsed, text: str) -> tuple[int, int]:
    start, _, size = text.partition(":")
    if not size:
        COMMAND.fail(f"--ram takes START:SIZE, not '{text}'")
    return parsed.number_in("--ram", start), parsed.number_in("--ram", size)


@contextmanager
def _trace_stream(parsed: Parsed) -> Iterator[TextIO | None]:
    path = parsed.last("--trace-file", "")
    if not path:
        yield sys.stderr if parsed.has("--trace") or parsed.has("--trace-format") else None
    elif path == "-":
        yield sys.stdout
    else:
        try:
            file = open(path, "a", encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write this file: {error.strerror}", Place(path)) from None
        with file:
            yield file
