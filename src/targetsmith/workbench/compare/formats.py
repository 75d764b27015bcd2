"""A comparison as tables for a terminal, as JSON and as CSV."""

import csv
import io
import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Final

from targetsmith.workbench.compare.results import FAILED, MEASURES, OK, Candidate, Comparison, Run

MOST_UNUSED_NAMES: Final = 8
_FORMULA_STARTS: Final = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_json(comparison: Comparison) -> str:
    document = {
        "targets": comparison.targets,
        "programs": comparison.programs,
        "ok": comparison.ok,
        "ratios": {
            target: {measure: comparison.ratio(target, measure) for measure in MEASURES}
            for target in comparison.targets
        },
        "runs": [_run_as_json(run) for run in comparison.runs],
        "candidates": [
            each._asdict()
            | {"sites": [site._asdict() for site in each.sites]}
            | {"gains": [gain._asdict() for gain in each.gains]}
            for each in comparison.candidates
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def _run_as_json(run: Run) -> dict[str, object]:
    functions = [{k: v for k, v in f._asdict().items() if k != "lines"} for f in run.functions]
    unknown = dict.fromkeys(("exit_status", *MEASURES)) if run.status == FAILED else {}
    return run._asdict() | {"functions": functions} | unknown


def as_csv(comparison: Comparison) -> str:
    new = list(dict.fromkeys([name for run in comparison.runs for name in run.new_instructions]))
    figures = ("exit_status", *MEASURES)
    rows: list[list[object]] = [["program", "target", "status", *figures, *new, "problem"]]
    for run in comparison.runs:
        numbers = ["" if run.status == FAILED else getattr(run, name) for name in figures]
        uses = [run.new_instructions.get(name, "") for name in new]
        rows.append([run.program, run.target, run.status, *numbers, *uses, run.problem])
    text = io.StringIO()
    csv.writer(text).writerows([map(_cell, row) for row in rows])
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet takes what follows an apostrophe as text."""
    if isinstance(value, str):
        if value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(_FORMULA_STARTS):
            return f"'{value}"
    return value


def as_text(comparison: Comparison) -> str:
    parts = [_figures(comparison)]
    parts += [_new_instructions(comparison, target) for target in comparison.targets]
    for target in comparison.targets:
        own = [each for each in comparison.candidates if each.target == target]
        parts += [f"Candidates for new instructions on {_printable(target)}:\n"] * bool(own)
        parts += [_candidate(number, each) for number, each in enumerate(own, 1)]
    return "\n".join(filter(None, parts))


def _printable(text: str) -> str:
    return "".join([each if each.isprintable() else "?" for each in text])


def _table(rows: Sequence[Sequence[str]], text_columns: int) -> str:
    """The first columns are set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            _printable(cell.ljust(width) if index < text_columns else cell.rjust(width))
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
            if width
        )
        for row in rows
    ]
    return "".join([line.rstrip() + "\n" for line in lines])


def _change(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio - 1:+.1%}"


def _figures(comparison: Comparison) -> str:
    baseline, *others = comparison.targets
    relative = [name for name in MEASURES if name not in ("spills", "reloads")]
    headings = [cell for name in MEASURES for cell in (name.replace("_", " "), "")]
    rows = [["program", "target", "result", *headings]]
    for run in comparison.runs:
        base = comparison.run(run.program, baseline)
        is_comparable = run is not base and run.status == base.status == OK
        result = f"exit {run.exit_status}" if run.status == OK and run.exit_status else run.status
        row = [run.program if run is base else "", run.target, result]
        for name in MEASURES:
            ours, theirs = getattr(run, name), getattr(base, name)
            ratio = ours / theirs if is_comparable and theirs and name in relative else None
            row += ["" if run.status == FAILED else f"{ours:,}", _change(ratio)]
        rows.append(row)
    for target in others if len(comparison.programs) > 1 else []:
        ratios = [comparison.ratio(target, m) if m in relative else None for m in MEASURES]
        cells = [cell for ratio in ratios for cell in ("", _change(ratio))]
        rows.append(["geometric mean" if target == others[0] else "", target, "", *cells])
    return _table(rows, 3)


def _new_instructions(comparison: Comparison, target: str) -> str:
    runs = [run for run in comparison.runs if run.target == target]
    totals: Counter[str] = Counter()
    for run in runs:
        totals.update(run.new_instructions)
    if not totals:
        return ""
    rows = [["instruction", "program", "executed", "share"]]
    for name, _ in (+totals).most_common():
        users = [(run, count) for run in runs if (count := run.new_instructions.get(name))]
        for run, count in users:
            share = f"{count / run.instructions:.1%}"
            rows.append([name if run is users[0][0] else "", run.program, f"{count:,}", share])
    text = _table(rows, 2) if rows[1:] else ""
    unused = [_printable(name) for name, count in totals.items() if not count]
    if unused:
        rest = len(unused) - MOST_UNUSED_NAMES
        more = f" and {rest} more" if rest > 0 else ""
        text += f"never executed: {', '.join(unused[:MOST_UNUSED_NAMES])}{more}\n"
    return f"New instructions of {_printable(target)}:\n{textwrap.indent(text, '  ')}"


def _candidate(number: int, candidate: Candidate) -> str:
    """As TableGen, so that all of it can be pasted."""
    site = candidate.sites[0]
    notes = [
        f"{number}. {candidate.name} would run about {candidate.executions:,} times, and save"
        f" {candidate.share:.1%} of the cycles.",
        f"In {site.function} of {site.program}, at {site.address:#x}, it stands for:",
        *[f"  {line}" for line in site.code],
    ]
    for gain in candidate.gains:
        if gain.problem:
            notes.append(f"Measured on {gain.program}: {gain.problem.splitlines()[0]}")
        else:
            change = _change(gain.cycles / (gain.cycles + gain.saved_cycles))
            notes.append(f"Measured on {gain.program}: {gain.uses:,} uses, cycles {change}.")
    if not candidate.definition:
        notes += ["No encoding is free for its operands. Its pattern is:", candidate.pattern]
    elif candidate.is_selected is None:
        notes.append("It was not tried, so the compiler may not select it.")
    return "".join([f"// {_printable(note)}\n" for note in notes]) + candidate.definition
