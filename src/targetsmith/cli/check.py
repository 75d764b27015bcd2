"""`targetsmith check`: find the mistakes in a description."""

import json
import sys
from collections import Counter
from itertools import groupby
from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.workbench.check import Verdict, check
from targetsmith.workbench.findings import totals
from targetsmith.workbench.operations import KINDS
from targetsmith.workbench.prove.results import OUTCOMES

MOST_AT_ONE_PLACE: Final = 5
COMMAND: Final = Command(
    "check",
    "[OPTION...] [FILE.td]",
    "Find the mistakes in a description: its encodings, registers, patterns and completeness.",
    (
        *TARGET_OPTIONS,
        Option("-march=ARCH", "check only with these features"),
        Option("-mabi=ABI", "check with this calling convention"),
        Option("-I FOLDER", "the same as --target-include"),
        Option("-D NAME", "the same as --target-define"),
        Option("--prove", "also prove patterns, aliases and compressions; needs z3-solver"),
        Option("--operations", "list how the CPU does each operation"),
        Option("--json", "write everything as JSON"),
        Option("-w", "show no warnings"),
        Option("-Werror", "fail on a warning too"),
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    names = [*parsed.all("--target")[-1:], *parsed.files, *parsed.after_dashes]
    if len(names) > 1:
        COMMAND.fail("only one description can be checked at a time")
    verdict = check(
        "".join(names),
        march=parsed.last("-march"),
        cpu=parsed.last("-mcpu"),
        features=parsed.all("-mattr"),
        abi=parsed.last("-mabi"),
        include_dirs=parsed.all("--target-include") + parsed.all("-I"),
        defines=parsed.all("--target-define") + parsed.all("-D"),
        prove=parsed.has("--prove"),
    )
    if parsed.has("-w"):
        verdict = verdict._replace(findings=tuple(verdict.errors))
    if parsed.has("--json"):
        print(json.dumps(verdict.as_json(), indent=2))
    else:
        _print_findings(verdict)
        if parsed.has("--operations"):
            _print_operations(verdict)
        _print_summary(verdict)
    return 1 if verdict.errors or (verdict.findings and parsed.has("-Werror")) else 0


def _print_findings(verdict: Verdict) -> None:
    """One line of a loop or a multiclass can make the same mistake in many records."""
    for (rule, place), group in groupby(verdict.findings, lambda each: (each.rule, each.place)):
        findings = list(group)
        for finding in findings[:MOST_AT_ONE_PLACE]:
            print(finding, file=sys.stderr)
        if len(findings) > MOST_AT_ONE_PLACE:
            more = len(findings) - MOST_AT_ONE_PLACE
            print(f"{place}: note: and {more} more of [{rule}]; --json lists all", file=sys.stderr)


def _print_operations(verdict: Verdict) -> None:
    print(f"{'operation':24}{'how':12}{'cycles':>6}  calls")
    for name, kind, cycles, helpers, _ in verdict.operations:
        print(
            f"{name:24}{kind:12}{'' if cycles is None else cycles:>6}  {' '.join(helpers)}".rstrip()
        )


def _print_summary(verdict: Verdict) -> None:
    for title, words, counts in (
        ("operations", KINDS, Counter([each.kind for each in verdict.operations])),
        ("proofs", OUTCOMES, Counter([each.outcome for each in verdict.proofs])),
    ):
        if counts:
            print(f"{title}: {', '.join([f'{counts[word]} {word}' for word in words])}")
    for text in verdict.omitted:
        print(f"not checked: {text}")
    waived = f", {len(verdict.waived)} waived" if verdict.waived else ""
    print(f"{verdict.name}: {totals(verdict.findings)}{waived}")
