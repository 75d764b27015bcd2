"""The options that say what to compare, and the progress that is shown meanwhile."""

import shlex
import shutil
import sys
from typing import Final

from targetsmith.cli.common import check_output
from targetsmith.cli.gcc_flags import C_OPTIONS, c_settings, relaxation
from targetsmith.cli.options import Option, Parsed, unsupported
from targetsmith.support.errors import diagnostic
from targetsmith.support.files import read_bytes
from targetsmith.target.plugins import default_entry
from targetsmith.workbench.compare import Comparison, Progress, Setup, compare
from targetsmith.workbench.compare.results import DIFFERS, FAILED
from targetsmith.workbench.compare.sweep import DEFAULT_CANDIDATES, DEFAULT_MAX_STEPS

_OF_THE_SWEEP: Final = (
    Option("--target=TARGET", "a name or a .td file, perhaps with options of its own: 'NAME -Os'"),
    Option("--input=FILE", "give this to each program as its standard input"),
    Option("--ignore=REGEX", "leave the lines that have a match out of the outputs"),
    Option("--max-steps=COUNT", f"fail a run after so many instructions; {DEFAULT_MAX_STEPS:,}"),
    Option("--candidates=N", f"list so many for each target; {DEFAULT_CANDIDATES}"),
    Option("--measure", "also run the programs with each candidate added"),
    Option("--jobs=N", "use so many cores, and not all"),
    Option("-j N"),
    Option("--scheduler=ADDRESS", "use this Dask cluster; needs distributed"),
    Option("--quiet", "show no progress"),
)
_OF_A_TARGET: Final = tuple(
    each for each in C_OPTIONS if each.name not in ("--target", "--jobs", "-x")
)
SWEEP_OPTIONS: Final = (*_OF_THE_SWEEP, *_OF_A_TARGET)


def compared(parsed: Parsed) -> Comparison:
    """The files are the programs."""
    for name in ("-march", "-mcpu", "-mabi"):
        if len(values := parsed.all(name)) > 1:
            hint = f"--target='TARGET {name}={values[0]}'"
            parsed.command.fail(f"{name} holds for all targets; give one its own with {hint}")
    jobs = parsed.count("-j" if parsed.has("-j") else "--jobs", 0, least=1)
    progress = None if parsed.has("--quiet") else _show
    try:
        return compare(
            chosen_setups(parsed),
            parsed.files,
            arguments=parsed.after_dashes,
            stdin=read_bytes(parsed.last("--input")) if parsed.has("--input") else b"",
            ignore=parsed.all("--ignore"),
            max_steps=parsed.count("--max-steps", DEFAULT_MAX_STEPS),
            candidates=parsed.count("--candidates", DEFAULT_CANDIDATES),
            measure=parsed.has("--measure"),
            jobs=jobs or None,
            scheduler=parsed.last("--scheduler"),
            progress=progress,
        )
    finally:
        if progress is not None and sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr)


def chosen_setups(parsed: Parsed) -> list[Setup]:
    return [_setup(parsed, text) for text in parsed.all("--target") or [default_entry().name]]


def check_sweep_output(parsed: Parsed, output: str) -> None:
    inputs = [path for each in parsed.files for path in (each, *each.split(","))]
    check_output(output, [*inputs, *parsed.all("--target"), *parsed.all("--input")])


def print_problems(comparison: Comparison) -> None:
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


def _setup(parsed: Parsed, text: str) -> Setup:
    name, dash, rest = (text, "", "") if text.endswith(".td") else text.partition(" -")
    try:
        words = shlex.split(dash + rest)
    except ValueError as error:
        parsed.command.fail(f"cannot read the options in --target='{text}': {error}")
    own = Parsed(parsed.command._replace(options=_OF_A_TARGET), words)
    if own.files:
        parsed.command.fail(f"'{own.files[0]}' in --target='{text}' is no option")
    names = {each.name for each in _OF_A_TARGET}
    own.options[:0] = [each for each in parsed.options if each[0] in names]
    own.in_order = own.options
    for flag in own.all("-m"):
        if flag not in ("relax", "no-relax"):
            raise unsupported(f"-m{flag}", "-march, -mattr and -mabi say what the CPU has")
    return Setup(
        text,
        name.strip(),
        c_settings(own),
        own.last("-march"),
        own.last("-mcpu"),
        (*relaxation(own), *own.all("-mattr")),
        own.last("-mabi"),
        own.all("--target-include"),
        own.all("--target-define"),
    )


def _show(progress: Progress) -> None:
    stage, done, total, program, target, has_failed, was_cached = progress
    remark = " (cached)" * was_cached + " (failed)" * (has_failed and stage == "running")
    what = {"running": "ran", "trying": "tried a candidate for"}.get(stage, "measured")
    line = f"[{done}/{total}] {what} {program} on {target}{remark}"
    if sys.stderr.isatty():
        bar = "#" * (20 * done // total)
        line = f"{bar:.<20} {line}"[: shutil.get_terminal_size().columns - 1]
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
    else:
        print(line, file=sys.stderr, flush=True)
