"""The features with which a description is checked.

Most of a family's instructions are off by default. So beside the default there is a *fullest*
choice, found greedily: a feature is turned on if that gives instructions or patterns and conflicts
with nothing. The features that tell variants and hardware modes apart stay as they are.
"""

from collections import Counter

from targetsmith.tablegen import Record
from targetsmith.target.description import Description

_CONDITIONAL = ("Instruction", "Pattern", "PatSequence")


def fullest_features(description: Description) -> tuple[str, ...]:
    """What to add to a description's features, as -mattr takes it."""
    records, subtarget = description.records, description.subtarget
    table = description.configuration.table
    features = {
        each.get_str("Name").lower(): each for each in records.derived_in_order("SubtargetFeature")
    }
    conditions = Counter(
        frozenset(record.get_records("Predicates"))
        for class_name in _CONDITIONAL
        for record in records.derived_in_order(class_name)
    )
    predicates = [each for each in records.derived_in_order("Predicate") if _uses(conditions, each)]
    for predicate in predicates:
        subtarget.lacks(predicate)

    def score(on: frozenset[str]) -> int:
        holding = subtarget.holding(predicates, frozenset([features[name] for name in on]))
        return sum([count for needed, count in conditions.items() if needed <= holding])

    on = frozenset([name.lower() for name in description.features])
    fixed, best = _defining_features(description) - on, score(on)
    added: list[str] = []
    count = -1
    while count < len(added):
        count = len(added)
        for name in features:
            trial = on | table.implied[name]
            if trial == on or trial & fixed or any(each <= trial for each in table.conflicts):
                continue
            gain = score(trial) - best
            if gain > 0:
                on, best = trial, best + gain
                added.append(f"+{name}")
    return tuple(added)


def _uses(conditions: Counter[frozenset[Record]], predicate: Record) -> bool:
    return any(predicate in needed for needed in conditions)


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
