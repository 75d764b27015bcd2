"""The architecture's canonical string, such as a CPU's objects and clang's -march are given."""

from targetsmith.tablegen import Record
from targetsmith.target.features import Architecture
from targetsmith.target.reader.description import Description


def named_features(description: Description) -> list[Record]:
    """Those that the string names, in its order."""
    records, variant = description.records, description.variant
    rules = {rule.get_record("Feature"): rule for rule in records.derived_in_order("ArchNames")}
    order = [] if variant is None else variant.get_records("ArchOrder")
    order += sorted(records.derived_in_order("ArchVersion"), key=lambda each: each.get_str("Name"))
    return [
        each
        for each in dict.fromkeys(order)
        if each.is_a("ArchVersion")
        and (
            description.holds(rules[each])
            if each in rules
            else each.get_str("Name") in description.features
        )
    ]


def read_architecture(description: Description) -> Architecture:
    named = named_features(description)
    prefix = "" if description.variant is None else description.variant.get_str("ArchPrefix")
    return Architecture(
        prefix + "_".join([each.get_str("Name") + each.get_str("Version") for each in named]),
        frozenset([each.get_str("Name").lower() for each in named]),
    )
