"""The sections about programs: targets side by side, where the cycles go, and what might help."""

from typing import Final
from xml.etree.ElementTree import Element

from targetsmith.workbench.compare.results import (
    FAILED,
    MEASURES,
    OK,
    Candidate,
    Comparison,
    FunctionProfile,
    Run,
)
from targetsmith.workbench.explain.topics import counted
from targetsmith.workbench.report.markup import COLOURS, Child, bar, code, folded, table, tag

CHARTED: Final = {"cycles": "Cycles", "instructions": "Instructions", "code_size": "Bytes of code"}
MOST_BARS: Final = 10
MOST_LISTINGS: Final = 3
"""Of the functions of one run."""


def comparison_section(comparison: Comparison) -> list[Element]:
    legend = [
        tag(f"span.chip.c{index % COLOURS}", name) for index, name in enumerate(comparison.targets)
    ]
    problems = [
        tag("div.card.finding.error", tag("b", f"{_name(run)} {run.status}"), code([run.problem]))
        for run in comparison.runs
        if run.status != OK
    ]
    rows = [
        (run.program, run.target, _new_uses(run), *[f"{getattr(run, m):,}" for m in MEASURES])
        for run in comparison.runs
        if run.status != FAILED
    ]
    heading = ["program", "target", "new instructions", *[m.replace("_", " ") for m in MEASURES]]
    charts = [_chart(comparison, measure) for measure in CHARTED if len(comparison.runs) > 1]
    return [
        tag("p", *legend),
        *problems,
        tag("div.columns.charts", *charts),
        tag("div.card", table(heading, rows, len(MEASURES))),
    ]


def _name(run: Run) -> str:
    return f"{run.program} on {run.target}"


def _new_uses(run: Run) -> str:
    return ", ".join([f"{name} {count:,}" for name, count in run.new_instructions.items()])


def _change(ratio: float) -> Element:
    change = round(ratio - 1, 3)
    return tag("b.better" if change < 0 else "b.worse", f"{change:+.1%}") if change else tag("b")


def _chart(comparison: Comparison, measure: str) -> Element:
    """Where there are several targets, each program has its own scale."""
    rows: list[Child] = []
    for program in comparison.programs:
        runs = [comparison.run(program, target) for target in comparison.targets]
        values = [0 if run.status == FAILED else getattr(run, measure) for run in runs]
        peers = runs if len(runs) > 1 else comparison.runs
        most = max([getattr(run, measure) for run in peers if run.status != FAILED], default=0)
        rows.append(tag("h4", program))
        for index, (run, value) in enumerate(zip(runs, values, strict=True)):
            is_compared = index and values[0] and run.status == runs[0].status == OK
            rows += [
                bar(value / (most or 1), index),
                tag("span.figure", f"{value:,}" if run.status == OK else run.status),
                _change(value / values[0]) if is_compared else tag("span"),
            ]
    means = [1.0] + [comparison.ratio(each, measure) or 0 for each in comparison.targets[1:]]
    if len(comparison.programs) > 1 and any(means[1:]):
        rows.append(tag("h4", "geometric mean"))
        for index, mean in enumerate(means):
            rows += [
                bar(mean / max(means), index),
                tag("span.figure", f"{mean:.3f}" if mean else "none"),
                _change(mean) if index and mean else tag("span"),
            ]
    return tag("div.card", tag("h3", CHARTED[measure]), tag("div.chart", *rows))


def profile_section(comparison: Comparison) -> list[Element]:
    runs = [run for run in comparison.runs if run.status != FAILED]
    return [_profile(run, comparison.targets.index(run.target), run is runs[-1]) for run in runs]


def _profile(run: Run, colour: int, is_open: bool) -> Element:
    cycles = [(each.name, each.cycles) for each in run.functions]
    return folded(
        tag("h3", _name(run), " ", tag("small", counted(run.cycles, "cycle"))),
        tag(
            "div.columns",
            _shares("Cycles by function", cycles, run.cycles, colour),
            _shares("Instructions executed", list(run.counts.items()), run.instructions, colour),
        ),
        *[_listing(each, colour) for each in run.functions[:MOST_LISTINGS]],
        is_open=is_open,
    )


def _shares(title: str, counts: list[tuple[str, int]], total: int, colour: int) -> Element:
    rest = sum([count for _, count in counts[MOST_BARS:]])
    cells: list[Child] = []
    for name, count in counts[:MOST_BARS] + [("all others", rest)] * (rest > 0):
        share = count / (total or 1)
        cells += [tag("code", name), bar(share, colour), tag("span.figure", f"{share:.1%}")]
    return tag("div", tag("h4", title), tag("div.chart.shares", *cells))


def _listing(function: FunctionProfile, colour: int) -> Element:
    most = max([line.cycles for line in function.lines], default=0) or 1
    rows = [
        (
            tag("code.muted", f"{address:x}"),
            tag("code", " ".join(text.split())),
            bar(cycles / most, colour),
            f"{instructions:,}",
            f"{cycles:,}",
        )
        for address, text, instructions, cycles in function.lines
    ]
    title = tag("span", tag("code", function.name), f": {counted(function.cycles, 'cycle')}")
    return folded(title, table(("address", "instruction", "", "runs", "cycles"), rows, 2))


def candidate_section(comparison: Comparison) -> list[Element]:
    return [_candidate(each) for each in comparison.candidates]


def _candidate(candidate: Candidate) -> Element:
    worth = f"may save {candidate.share:.1%} of the cycles on {candidate.target}"
    sites = [
        (site.program, site.function, code(site.code), f"{site.executions:,}")
        for site in candidate.sites
    ]
    gains = [(each.program, f"{each.uses:,}", f"{each.saved_cycles:,}") for each in candidate.gains]
    return folded(
        tag("h3", tag("code", candidate.pattern), " ", tag("small", worth)),
        code([candidate.definition]) if candidate.definition else tag("p", "No encoding is free."),
        tag("p", "The compiler did not select it.") if candidate.is_selected is False else None,
        table(("program", "function", "code", "runs"), sites, 1),
        table(("program", "uses", "cycles saved"), gains, 2) if gains else None,
    )
