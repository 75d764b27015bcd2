"""Run every program on every target, hold the runs against each other, and look for candidates."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Final, NamedTuple

from targetsmith.driver.settings import DEFAULT_SETTINGS, Settings
from targetsmith.support.cores import core_count
from targetsmith.support.errors import InputError
from targetsmith.target.target import Target
from targetsmith.workbench.compare.candidates import find_candidates
from targetsmith.workbench.compare.jobs import Job
from targetsmith.workbench.compare.outcomes import Outcome, difference
from targetsmith.workbench.compare.plan import FilePath, Program, Setup, programs_of, setups_of
from targetsmith.workbench.compare.results import (
    DIFFERS,
    FAILED,
    OK,
    Comparison,
)
from targetsmith.workbench.compare.workers import hire

DEFAULT_CANDIDATES: Final = 5
DEFAULT_MAX_STEPS: Final = 10**10


class Progress(NamedTuple):
    """A job has ended."""

    stage: str
    """`running`, `trying` a candidate, or `measuring` one."""
    done: int
    total: int
    """Of this stage."""
    program: str
    target: str
    has_failed: bool
    was_cached: bool


def compare(
    targets: Iterable[FilePath | Target | Setup] | FilePath | Target | Setup,
    programs: Iterable[FilePath | Program] | FilePath | Program,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    arguments: Sequence[str] = (),
    stdin: bytes = b"",
    ignore: Sequence[str] = (),
    max_steps: int = DEFAULT_MAX_STEPS,
    candidates: int = DEFAULT_CANDIDATES,
    measure: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str = "",
    progress: Callable[[Progress], object] | None = None,
) -> Comparison:
    """What `targetsmith compare` finds. A pair that fails raises nothing, and its run says why."""
    if isinstance(targets, str | os.PathLike | Target | Setup):
        targets = [targets]
    if isinstance(programs, str | os.PathLike | Program):
        programs = [programs]
    setups, rows = setups_of(targets, settings), programs_of(programs, arguments, stdin)
    patterns = _checked([ignore] if isinstance(ignore, str) else ignore)
    pairs = [Job(s, p, os.getcwd(), max_steps, patterns) for p in rows for s in setups]
    most = len(pairs) * max(candidates, 1)
    with hire(executor, scheduler, min(jobs or core_count(), most)) as workers:

        def stage(title: str, work: Sequence[Job]) -> list[Outcome]:
            outcomes: dict[int, Outcome] = {}
            with closing(workers(work)) as ends:
                for index, outcome, was_cached in ends:
                    names = work[index].program.name, work[index].setup.name
                    run = outcome.run._replace(program=names[0], target=names[1])
                    outcomes[index] = outcome._replace(run=run)
                    if progress is not None:
                        state = run.status == FAILED, was_cached
                        progress(Progress(title, len(outcomes), len(work), *names, *state))
            return [outcomes[index] for index in range(len(work))]

        outcomes = _judged(stage("running", pairs), len(setups))
        right = [pair for pair in zip(pairs, outcomes, strict=True) if pair[1].run.status == OK]
        columns = [
            {pair[0].program.name: pair for pair in right if pair[0].setup is setup}
            for setup in (setups if candidates else [])
        ]
        found = find_candidates(columns, candidates, measure, stage)
    runs = tuple([each.run for each in outcomes])
    names = tuple([each.name for each in setups]), tuple([each.name for each in rows])
    return Comparison(*names, runs, tuple(found))


def _checked(patterns: Sequence[str]) -> tuple[str, ...]:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(f"'{pattern}' is no regular expression: {error}") from None
    return tuple(patterns)


def _judged(outcomes: list[Outcome], width: int) -> list[Outcome]:
    """Each is held against the first of its row that did not fail."""
    baseline = dict(pair for each in outcomes[::width] for pair in each.offered)
    judged = []
    for index, outcome in enumerate(outcomes):
        run, start = outcome.run, index - index % width
        if run.status != FAILED:
            first = next(each for each in outcomes[start : index + 1] if each.run.status != FAILED)
            problem = difference(outcome, first)
            run = run._replace(status=DIFFERS if problem else OK, problem=problem)
            run = run._replace(new_instructions=_new_instructions(outcome, baseline))
        judged.append(outcome._replace(run=run))
    return judged


def _new_instructions(outcome: Outcome, baseline: dict[str, int]) -> dict[str, int]:
    """Targets are related if most of the smaller one's instructions are encoded alike in both."""
    shared = baseline.items() & outcome.offered
    if 2 * len(shared) <= min(len(baseline), len(outcome.offered)):
        return {}
    new = [name for name, _ in outcome.offered if name not in baseline]
    counts = outcome.run.counts
    return {name: counts.get(name, 0) for name in sorted(new, key=lambda n: -counts.get(n, 0))}
