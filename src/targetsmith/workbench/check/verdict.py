"""What a check comes to."""

from typing import NamedTuple

from targetsmith.workbench.findings import Finding
from targetsmith.workbench.operations import Operation
from targetsmith.workbench.prove.results import Proof


class Verdict(NamedTuple):
    name: str
    findings: tuple[Finding, ...]
    """By file and line, without those that are waived."""
    waived: tuple[Finding, ...]
    operations: tuple[Operation, ...]
    """Empty if no code can be generated."""
    proofs: tuple[Proof, ...]
    omitted: tuple[str, ...]
    """What was not checked, and why."""

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "error"]

    def as_json(self) -> dict[str, object]:
        return {
            "target": self.name,
            "passed": not self.errors,
            "findings": [each.as_json() for each in self.findings],
            "waived": [each.as_json() for each in self.waived],
            "omitted": list(self.omitted),
            "operations": [
                {"name": name, "kind": kind, "cycles": cycles, "helpers": list(helpers)}
                for name, kind, cycles, helpers, _ in self.operations
            ],
            "proofs": [each.as_json() for each in self.proofs],
        }
