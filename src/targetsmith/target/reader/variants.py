"""Which CPU of a family a request means: its variant, and the features that are on.

The features start as those that -march names, or else -mcpu, or else the variant's defaults. Then
come a module's, and then -mattr.
"""

from typing import NamedTuple

from targetsmith.support.errors import InputError, Place
from targetsmith.tablegen import Record, Records
from targetsmith.target import features
from targetsmith.target.features import FeatureTable
from targetsmith.target.request import Request, architecture


class Configuration(NamedTuple):
    variant: Record | None
    features: frozenset[Record]
    table: FeatureTable


def configure(records: Records, request: Request) -> Configuration:
    variant = _choose_variant(records, request)
    table = _read_table(records, variant)
    on = (
        _requested(records, variant, table, request)
        if request.exact_features is None
        else frozenset(request.exact_features)
    )
    features.check_conflicts(table, on)
    known = records.derived_in_order("SubtargetFeature")
    return Configuration(variant, frozenset([each for each in known if _name(each) in on]), table)


def _requested(
    records: Records, variant: Record | None, table: FeatureTable, request: Request
) -> frozenset[str]:
    processors = _processors(records)
    on = table.fixed | _implied(_listed(variant, "DefaultFeatures"))
    for option, name in (("-mcpu", request.cpu), ("-march", request.march)):
        if name in processors:
            on = table.fixed | processors[name]
            if any(conflict <= on for conflict in table.conflicts):
                raise InputError(f"{option}={name} is not for '{table.variant}'", table.place)
        elif name and option == "-march":
            on = features.of_architecture(table, name, f"-march={name}")
        elif name not in ("", "generic"):
            raise features.unknown(table.place, option, "processor", name, processors)
    if request.module.features and features.is_meant(table, request.module.triple):
        if not request.march and not request.cpu:
            on = features.without_front_end(table, on)
        on = features.of_attribute(table, on, request.module.features)
    return features.changed(table, on, request.features, "-mattr")


def _read_table(records: Records, variant: Record | None) -> FeatureTable:
    known = records.derived_in_order("SubtargetFeature")
    versioned = records.derived_in_order("ArchVersion")
    return FeatureTable(
        variant=records.path if variant is None else variant.get_str("Name"),
        architectures=() if variant is None else tuple(variant.get_strs("Architectures")),
        implied={_name(each): _implied([each]) for each in known},
        shorthands={
            _name(each): _implied(each.get_records("Features"))
            for each in records.derived_in_order("ArchShorthand")
        },
        fixed=_implied(_listed(variant, "Features")),
        conflicts=tuple(
            [
                frozenset([_name(feature) for feature in each.get_records("Features")])
                for each in records.derived_in_order("ConflictingFeatures")
            ]
        ),
        front_end=_implied(_listed(variant, "FrontEndFeatures")),
        in_architecture=frozenset([_name(each) for each in versioned or known]),
        prefix="" if variant is None else variant.get_str("ArchPrefix").lower(),
        bases=() if variant is None else tuple(variant.get_strs("ArchBases")),
        place=Place(records.path),
    )


def _name(record: Record) -> str:
    return record.get_str("Name").lower()


def _implied(listed: list[Record]) -> frozenset[str]:
    """The names of these, and of all that they imply."""
    found: set[Record] = set()
    pending = list(listed)
    while pending:
        feature = pending.pop()
        if feature not in found:
            found.add(feature)
            pending += feature.get_records("Implies")
    return frozenset([_name(feature) for feature in found])


def _listed(variant: Record | None, field: str) -> list[Record]:
    return [] if variant is None else variant.get_records(field)


def _processors(records: Records) -> dict[str, frozenset[str]]:
    return {
        each.get_str("Name"): _implied(each.get_records("Features"))
        for each in records.derived_in_order("Processor")
    }


def _choose_variant(records: Records, request: Request) -> Record | None:
    variants = records.derived_in_order("Variant")
    if request.variant and variants:
        names = [variant.get_str("Name") for variant in variants]
        if request.variant not in names:
            raise features.unknown(Place(records.path), "", "variant", request.variant, names)
        return variants[names.index(request.variant)]
    defaults = records.derived_in_order("DefaultVariant")
    variants = [default.get_record("Choice") for default in reversed(defaults)] + variants
    triple, name = request.triple or request.module.triple, request.march or request.cpu
    processor = _processors(records).get(name) if name else None
    if processor is not None and not triple:
        meant = [each for each in variants if _implied(each.get_records("Features")) <= processor]
    elif request.march and not request.triple:
        march = request.march.lower()
        meant = [each for each in variants if march.startswith(each.get_str("ArchPrefix").lower())]
    else:
        meant = [
            each for each in variants if architecture(triple) in each.get_strs("Architectures")
        ]
    return (meant or variants)[0] if variants else None
