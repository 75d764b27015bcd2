"""The features with which a description is checked.

Most of a family's instructions are off by default. So beside the default there are *full* choices,
found greedily: a feature is turned on if that gives instructions or patterns and conflicts with
nothing. What one choice had to leave out is what the next looks for first, until nothing is left.
The features that tell variants and hardware modes apart stay as they are.
"""

from collections import Counter
from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target.reader.description import Description

_CONDITIONAL: Final = ("Instruction", "Pattern", "PatSequence")


def full_choices(description: Description) -> list[tuple[str, ...]]:
    """Each is what to add to the description's features, as -mattr takes it."""
    search = _Search(description)
    default = frozenset([name.lower() for name in description.features])
    choices: list[tuple[str, ...]] = []
    search.cover(default)
    while True:
        on, added = search.grow(default)
        if not added:
            return choices
        choices.append(added)
        search.cover(on)


class _Search:
    def __init__(self, description: Description) -> None:
        records = description.records
        self._subtarget = description.subtarget
        self._table = description.configuration.table
        self._features = {
            each.get_str("Name").lower(): each
            for each in records.derived_in_order("SubtargetFeature")
        }
        self._defining = _defining_features(description)
        self._uncovered = Counter(
            frozenset(record.get_records("Predicates"))
            for class_name in _CONDITIONAL
            for record in records.derived_in_order(class_name)
        )
        """The records that no choice has had so far, counted by their predicates."""
        for predicate in frozenset[Record]().union(*self._uncovered):
            self._subtarget.lacks(predicate)

    def _met(self, on: frozenset[str]) -> list[frozenset[Record]]:
        predicates = list(frozenset[Record]().union(*self._uncovered))
        holding = self._subtarget.holding(
            predicates, frozenset([self._features[name] for name in on])
        )
        return [needed for needed in self._uncovered if needed <= holding]

    def cover(self, on: frozenset[str]) -> None:
        for needed in self._met(on):
            del self._uncovered[needed]

    def grow(self, on: frozenset[str]) -> tuple[frozenset[str], tuple[str, ...]]:
        added: list[str] = []
        best, count = 0, -1
        while count < len(added) and self._uncovered:
            count = len(added)
            for name in self._features:
                trial = on | self._table.implied[name]
                if trial == on or (trial - on) & self._defining:
                    continue
                if not any(conflict <= trial for conflict in self._table.conflicts):
                    score = sum([self._uncovered[needed] for needed in self._met(trial)])
                    if score > best:
                        on, best = trial, score
                        added.append(f"+{name}")
        return on, tuple(added)


def _defining_features(description: Description) -> set[str]:
    records = description.records
    names = [
        feature.get_str("Name")
        for variant in records.derived_in_order("Variant")
        for feature in variant.get_records("Features")
    ]
    for mode in records.derived_in_order("HwMode"):
        names += [change.strip(" +-") for change in mode.get_str("Features").split(",")]
    return {name.lower() for name in names}
