"""What a comparison finds. docs/compare.md describes each field."""

from typing import Final, NamedTuple

OK: Final = "ok"
DIFFERS: Final = "differs"
FAILED: Final = "failed"
MEASURES: Final = ("instructions", "cycles", "code_size", "spills", "reloads")
"""The fields of a Run that are tabulated."""


class Line(NamedTuple):
    """An instruction of the program, with how often it ran."""

    address: int
    text: str
    instructions: int
    cycles: int


class FunctionProfile(NamedTuple):
    name: str
    address: int
    code_size: int
    instructions: int
    cycles: int
    spills: int
    reloads: int
    lines: tuple[Line, ...]


class Run(NamedTuple):
    """One program on one target. If it has FAILED, its figures mean nothing."""

    program: str
    target: str
    status: str = OK
    problem: str = ""
    """Why it has failed, or how it differs."""
    exit_status: int = 0
    output: str = ""
    """The start of its standard output."""
    instructions: int = 0
    cycles: int = 0
    code_size: int = 0
    """In bytes, with the parts of the runtime that are linked."""
    spills: int = 0
    """The register allocator's stores that were executed."""
    reloads: int = 0
    counts: dict[str, int] = {}  # noqa: RUF012
    """By instruction, the most frequent first."""
    new_instructions: dict[str, int] = {}  # noqa: RUF012
    """The counts of all that the first target lacks, if the two are related."""
    functions: tuple[FunctionProfile, ...] = ()
    """Those that ran, the most cycles first."""


class Site(NamedTuple):
    """A place where a chain runs."""

    program: str
    function: str
    address: int
    executions: int
    code: tuple[str, ...]


class Gain(NamedTuple):
    """A program on a target with one candidate added."""

    program: str
    uses: int
    instructions: int
    cycles: int
    saved_cycles: int
    problem: str = ""
    """If it failed or its output changed; the figures are then 0."""


class Candidate(NamedTuple):
    """A chain of dependent operations that one new instruction could do."""

    target: str
    name: str
    pattern: str
    definition: str
    """TableGen to add to the target's description. Empty if no encoding is free."""
    executions: int
    saved_cycles: int
    """Over all programs, like `executions`; an estimate for those that it was not tried on."""
    share: float
    """The mean over the programs of the part of their cycles that this is."""
    is_selected: bool | None
    """Whether the compiler used the definition, if that could be tried."""
    sites: tuple[Site, ...]
    """The hottest few."""
    gains: tuple[Gain, ...] = ()
    """First that of the program in which it is hottest."""


class Comparison(NamedTuple):
    targets: tuple[str, ...]
    """The first is the baseline."""
    programs: tuple[str, ...]
    runs: tuple[Run, ...]
    """By program, and then by target."""
    candidates: tuple[Candidate, ...]
    """By target, and then the best first."""

    @property
    def ok(self) -> bool:
        """Whether every pair ran, and all outputs agree."""
        return all(run.status == OK for run in self.runs)

    def run(self, program: str, target: str) -> Run:
        row = self.programs.index(program)
        return self.runs[row * len(self.targets) + self.targets.index(target)]

    def ratio(self, target: str, measure: str) -> float | None:
        """To the baseline: the geometric mean over the programs that are right on both."""
        from statistics import geometric_mean

        pairs = [(self.run(p, target), self.run(p, self.targets[0])) for p in self.programs]
        ratios = [
            getattr(run, measure) / getattr(base, measure)
            for run, base in pairs
            if run.status == base.status == OK and getattr(run, measure) and getattr(base, measure)
        ]
        return geometric_mean(ratios) if ratios else None
