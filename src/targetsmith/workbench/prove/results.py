"""What became of one claim. Nothing here needs the solver."""

from typing import Final, NamedTuple

from targetsmith.support.errors import Note, Place
from targetsmith.workbench.findings import Finding, place_as_json

PROVED: Final = "proved"
REFUTED: Final = "refuted"
UNDECIDED: Final = "undecided"
DEFINING: Final = "defining"
"""A pattern from which its instruction has its meaning, so that there is nothing to compare."""
OUTCOMES: Final = (PROVED, REFUTED, UNDECIDED, DEFINING)


class Proof(NamedTuple):
    claim: str
    """Such as "the pattern for 'ADD'"."""
    outcome: str
    place: Place
    records: tuple[str, ...]
    details: tuple[str, ...] = ()
    """The difference and the values that show it, or why nothing was decided."""

    def findings(self) -> list[Finding]:
        if self.outcome not in (REFUTED, UNDECIDED):
            return []
        severity, verb = ("error", "wrong") if self.outcome == REFUTED else ("warning", "undecided")
        message = f"{self.claim} is {verb}: {self.details[0]}"
        notes = tuple([Note(line) for line in self.details[1:]])
        return [Finding(severity, message, self.place, self.outcome, notes, self.records)]

    def as_json(self) -> dict[str, object]:
        return {
            "claim": self.claim,
            "outcome": self.outcome,
            **place_as_json(self.place),
            "details": list(self.details),
        }
