"""The findings that a description says it knows of."""

from difflib import get_close_matches

from targetsmith.support.errors import Note
from targetsmith.tablegen import Record
from targetsmith.workbench.check.rules import ADVICE, READERS_RULES
from targetsmith.workbench.check.subject import as_finding
from targetsmith.workbench.findings import Finding

_OF_PROOFS = ("refuted", "undecided")


def apply_waivers(
    findings: list[Finding], waivers: list[Record], *, needs_reading: bool, has_proofs: bool
) -> tuple[list[Finding], list[Finding]]:
    """Those that stand, with the mistakes in the waivers themselves, and those that are waived.

    If the description `needs_reading` by our own tools, what stops them cannot be waived.
    """
    barred = READERS_RULES if needs_reading else frozenset()
    standing, waived = list(findings), list[Finding]()
    for waiver in waivers:
        rule, names = waiver.get_str("Rule"), set(waiver.get_strs("Names"))
        covered = [
            each
            for each in findings
            if each.rule == rule and (not names or not names.isdisjoint(each.records))
        ]
        severity = "error"
        if rule not in ADVICE:
            close = get_close_matches(rule, ADVICE, 1)
            problem = f"there is no rule '{rule}'" + (
                f"; did you mean '{close[0]}'?" if close else ""
            )
        elif rule in barred:
            problem = f"'{rule}' cannot be waived, since no tool reads past it"
        elif not covered and (has_proofs or rule not in _OF_PROOFS):
            problem, severity = "this waiver covers no finding: remove it", "warning"
        else:
            note = Note(f"waived: {waiver.get_str('Reason')}", waiver.place)
            waived += [
                each._replace(notes=(*each.notes, note)) for each in covered if each in standing
            ]
            standing = [each for each in standing if each not in covered]
            continue
        standing.append(as_finding("waiver", waiver.error(problem), waiver.place, (), severity))
    return standing, waived
