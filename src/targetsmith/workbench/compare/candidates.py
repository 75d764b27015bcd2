"""From chains to candidates that the compiler is known to select.

A chain of machine instructions need not be a tree that the compiler ever sees. So each choice is
tried: its definition is added to the description, the program in which it is hottest is built
again, and the function must then have the new instruction. Choices that fail give way to the next,
for a few rounds. Only if none is left are the others listed, with what is known of them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Final, final

from targetsmith.workbench.compare.definitions import Definer, Definition
from targetsmith.workbench.compare.jobs import Job, target_of
from targetsmith.workbench.compare.outcomes import Outcome
from targetsmith.workbench.compare.ranking import Choice, Design, Use, best, choices
from targetsmith.workbench.compare.results import Candidate, Site

MOST_ROUNDS: Final = 4
MOST_SITES: Final = 3

Stage = Callable[[str, Sequence[Job]], list[Outcome]]
"""Does jobs, under a title for the progress."""


def find_candidates(
    columns: Sequence[Mapping[str, tuple[Job, Outcome]]], count: int, stage: Stage
) -> list[Candidate]:
    """A column has the runs of one target that went right, by program."""
    searches = [_Search(column, count) for column in columns if column]
    for _ in range(MOST_ROUNDS):
        trials = [(search, choice) for search in searches for choice in search.untried()]
        if not trials:
            break
        outcomes = stage("trying", [search.trial(choice) for search, choice in trials])
        for (search, choice), outcome in zip(trials, outcomes, strict=True):
            search.note(choice, outcome)
    return [candidate for search in searches for candidate in search.candidates()]


@final
class _Search:
    def __init__(self, column: Mapping[str, tuple[Job, Outcome]], count: int) -> None:
        self._count = count
        self._jobs = {program: job for program, (job, _) in column.items()}
        self._runs = {program: outcome.run for program, (_, outcome) in column.items()}
        self._choices = choices(
            {program: outcome.chains for program, (_, outcome) in column.items()},
            {program: run.cycles for program, run in self._runs.items()},
        )
        job = next(iter(self._jobs.values()))
        self._name = job.setup.name
        self._definer = Definer(target_of(job.setup, job.folder))
        self._alone = cache(self._definer.define)
        self._is_selected: dict[Design, bool] = {}
        self._can_try = any(job.program.is_compiled() for job in self._jobs.values())

    def _hopeful(self, design: Design) -> bool:
        return self._is_selected.get(design, True) and bool(self._alone(design).text)

    def untried(self) -> list[Choice]:
        chosen = best(self._choices, self._count, self._hopeful) if self._can_try else []
        return [choice for choice in chosen if choice.design not in self._is_selected]

    def trial(self, choice: Choice) -> Job:
        definition = self._alone(choice.design)
        uses = [use for use in choice.uses if self._jobs[use.program].program.is_compiled()]
        job = self._jobs[(uses or choice.uses)[0].program]
        return job._replace(addition=definition.text, sought=definition.name)

    def note(self, choice: Choice, outcome: Outcome) -> None:
        program = self.trial(choice).program.name
        hottest = next(use for use in choice.uses if use.program == program)
        self._is_selected[choice.design] = self._site(hottest).function in outcome.users

    def candidates(self) -> list[Candidate]:
        chosen = (
            best(self._choices, self._count, lambda design: self._is_selected.get(design, False))
            or best(self._choices, self._count, self._hopeful)
            or best(self._choices, self._count, lambda design: True)
        )
        definitions: list[Definition] = []
        for choice in chosen:
            definition = self._definer.define(choice.design, definitions)
            if not definition.text:  # there is room for it only in place of another
                nameless = [each._replace(region=None) for each in definitions]
                definition = self._definer.define(choice.design, nameless)
            definitions.append(definition)
        return [self._candidate(*pair) for pair in zip(chosen, definitions, strict=True)]

    def _candidate(self, choice: Choice, definition: Definition) -> Candidate:
        return Candidate(
            self._name,
            definition.name,
            definition.pattern,
            definition.text,
            sum([use.occurrence.executions for use in choice.uses]),
            sum([use.occurrence.saved_cycles for use in choice.uses]),
            sum([use.share for use in choice.uses]),
            self._is_selected.get(choice.design),
            tuple([self._site(use) for use in choice.uses[:MOST_SITES]]),
        )

    def _site(self, use: Use) -> Site:
        addresses = use.occurrence.addresses
        function = next(
            each
            for each in self._runs[use.program].functions
            if each.lines[0].address <= addresses[0] <= each.lines[-1].address and each.code_size
        )
        code = tuple([line.text for line in function.lines if line.address in addresses])
        return Site(use.program, function.name, addresses[0], use.occurrence.executions, code)
