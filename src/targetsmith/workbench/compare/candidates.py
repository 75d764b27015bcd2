"""From chains to candidates that are known to gain.

A chain of machine instructions need not be a tree that the compiler ever sees, and an instruction
that it does select may cost more copies than it saves. So each choice is tried: its definition is
added to the description, and the program in which it is hottest is built and run again. What that
run saves corrects the estimate. Choices that gain nothing give way to the next, for a few rounds.
Only if none is left are the others listed, with what is known of them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Final, final

from targetsmith.workbench.compare.chains import MOST_INSTRUCTIONS
from targetsmith.workbench.compare.definitions import Definer, Definition
from targetsmith.workbench.compare.jobs import Job, target_of
from targetsmith.workbench.compare.outcomes import Outcome, difference
from targetsmith.workbench.compare.ranking import Choice, Design, Use, best, choices
from targetsmith.workbench.compare.results import Candidate, Gain, Site

MOST_ROUNDS: Final = 3
MOST_SITES: Final = 3
PATIENCE: Final = 4
"""A trial may execute so many times the instructions of the run without it."""

Stage = Callable[[str, Sequence[Job]], list[Outcome]]
"""Does jobs, under a title for the progress."""
Column = Mapping[str, tuple[Job, Outcome]]
"""The runs of one target that went right, by program."""


def find_candidates(
    columns: Sequence[Column], count: int, tries_all: bool, stage: Stage
) -> list[Candidate]:
    searches = [_Search(column, count) for column in columns if column]

    def try_out(title: str, wanted: Callable[[_Search], list[tuple[Design, str]]]) -> None:
        trials = [(search, *each) for search in searches for each in wanted(search)]
        outcomes = stage(title, [search.job(design, program) for search, design, program in trials])
        for (search, design, program), outcome in zip(trials, outcomes, strict=True):
            search.note(design, program, outcome)

    for _ in range(MOST_ROUNDS):
        try_out("trying", _Search.first_trials)
    if tries_all:
        try_out("measuring", _Search.further_trials)
    return [candidate for search in searches for candidate in search.candidates()]


@final
class _Search:
    def __init__(self, column: Column, count: int) -> None:
        self._column = column
        self._count = count
        self._choices = choices(
            {program: outcome.chains for program, (_, outcome) in column.items()},
            {program: outcome.run.cycles for program, (_, outcome) in column.items()},
        )
        job = next(iter(column.values()))[0]
        self._name = job.setup.name
        self._definer = Definer(target_of(job.setup, job.folder))
        self._alone = cache(self._definer.define)
        self._compiled = [name for name, (job, _) in column.items() if job.program.is_compiled()]
        self._gains: dict[Design, dict[str, Gain]] = {}
        """By program, with the trial that decides first."""

    def _has_gained(self, design: Design) -> bool:
        first = next(iter(self._gains.get(design, {}).values()), None)
        return first is not None and first.uses > 0 and first.saved_cycles > 0

    def _is_hopeful(self, design: Design) -> bool:
        return self._has_gained(design) if design in self._gains else self._has_room(design)

    def _has_room(self, design: Design) -> bool:
        return bool(self._alone(design).text)

    def first_trials(self) -> list[tuple[Design, str]]:
        trials = []
        for choice in best(self._choices, self._count, self._is_hopeful):
            shares = {program: _share(choice, program) for program in self._compiled}
            if choice.design not in self._gains and any(shares.values()):
                trials.append((choice.design, max(shares, key=shares.__getitem__)))
        return trials

    def further_trials(self) -> list[tuple[Design, str]]:
        designs = [choice.design for choice in self._chosen() if self._has_gained(choice.design)]
        return [(d, name) for d in designs for name in self._compiled if name not in self._gains[d]]

    def job(self, design: Design, program: str) -> Job:
        job, before = self._column[program]
        steps = min(job.max_steps, PATIENCE * before.run.instructions)
        return job._replace(addition=self._alone(design).text, max_steps=steps)

    def note(self, design: Design, program: str, after: Outcome) -> None:
        before, run = self._column[program][1], after.run
        problem = run.problem or difference(after, before)
        uses, saved = run.counts.get(self._alone(design).name, 0), before.run.cycles - run.cycles
        figures = (0, 0, 0, 0) if problem else (uses, run.instructions, run.cycles, saved)
        self._gains.setdefault(design, {})[program] = Gain(program, *figures, problem)

    def _chosen(self) -> list[Choice]:
        return (
            best(self._choices, self._count, self._has_gained)
            or best(self._choices, self._count, self._is_hopeful)
            or best(self._choices, self._count, lambda design: True)
        )

    def candidates(self) -> list[Candidate]:
        chosen = sorted(self._chosen(), key=lambda choice: -self._expected(choice)[2])
        definitions: list[Definition] = []
        for choice in chosen:
            definition = self._definer.define(choice.design, definitions)
            if not definition.text:  # there may be room for it in place of another
                unplaced = [each._replace(region=None) for each in definitions]
                definition = self._definer.define(choice.design, unplaced)
            definitions.append(definition)
        return [self._candidate(*pair) for pair in zip(chosen, definitions, strict=True)]

    def _expected(self, choice: Choice) -> tuple[int, int, float]:
        """Executions, saved cycles and their share: measured where they were, and else estimated
        with the error that the first trial showed."""
        gains = self._gains.get(choice.design, {}) if self._has_gained(choice.design) else {}
        figures = dict.fromkeys(self._column, (0.0, 0.0))
        for program, occurrence, _ in choice.uses:
            uses, saved = figures[program]
            figures[program] = uses + occurrence.executions, saved + occurrence.saved_cycles
        for first in [*gains.values()][:1]:
            uses, saved = figures[first.program]
            use_ratio = min(first.uses / uses, 1) if uses else 1
            saving_ratio = min(first.saved_cycles / saved, 1) if saved else 1
            figures = {name: (u * use_ratio, s * saving_ratio) for name, (u, s) in figures.items()}
        figures |= {name: (gain.uses, gain.saved_cycles) for name, gain in gains.items()}
        shares = [saved / self._column[name][1].run.cycles for name, (_, saved) in figures.items()]
        uses, saved = map(sum, zip(*figures.values(), strict=True))
        return round(uses), round(saved), sum(shares) / len(shares)

    def _candidate(self, choice: Choice, definition: Definition) -> Candidate:
        gains = tuple(self._gains.get(choice.design, {}).values())
        return Candidate(
            self._name,
            definition.name,
            definition.pattern,
            definition.text,
            *self._expected(choice),
            gains[0].uses > 0 if gains else None,
            tuple([self._site(use) for use in choice.uses[:MOST_SITES]]),
            gains,
        )

    def _site(self, use: Use) -> Site:
        addresses = use.occurrence.addresses
        function = next(
            each
            for each in self._column[use.program][1].run.functions
            if each.lines[0].address <= addresses[0] <= each.lines[-1].address and each.code_size
        )
        code = tuple([line.text for line in function.lines if line.address in addresses])
        code = code if len(code) <= MOST_INSTRUCTIONS else ("the whole function",)
        return Site(use.program, function.name, addresses[0], use.occurrence.executions, code)


def _share(choice: Choice, program: str) -> float:
    return sum([use.share for use in choice.uses if use.program == program])
