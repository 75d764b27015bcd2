"""Which CPU of a family a request means: its variant, and the features that are on.

The features start as the variant's defaults, or as those that -march or -mcpu name. Then come a
module's, and then -mattr. Turning one on turns on what it implies; turning one off turns off what
implies it.
"""

import re
from difflib import get_close_matches
from typing import Final, NamedTuple

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.tablegen import Record, Records
from targetsmith.target.request import Request, architecture

_VERSION: Final = re.compile(r"(\d+(p\d+)?)?_*")


class Configuration(NamedTuple):
    variant: Record | None
    features: frozenset[Record]


def configure(records: Records, request: Request) -> Configuration:
    variant = _choose_variant(records, request)
    known = {feature.get_str("Name").lower(): feature for feature in _features(records)}
    fixed = implied(_listed(variant, "Features"))
    on = set(fixed)
    if request.march:
        on |= implied(_read_march(records, variant, known, request.march))
    if request.cpu not in ("", "generic"):
        on |= implied(_processor_features(records, request.cpu))
    elif not request.march:
        on |= implied(_listed(variant, "DefaultFeatures"))
    if request.module.features and _is_meant(variant, request.module.triple):
        if not request.march and not request.cpu:  # clang lists all of its own that are on
            for feature in implied(_listed(variant, "FrontEndFeatures")) - fixed:
                on = {each for each in on if feature not in implied([each])}
        for change in sorted(request.module.features, reverse=True):
            named = known.get(change[1:].lower())
            if named is not None:
                on = _changed(on, named, change[0] == "+") | fixed
    for change in request.features:
        name = (change[1:] if change[0] in "+-" else change).lower()
        if name not in known:
            raise _unknown(records, "-mattr", "feature", name, list(known))
        on = _changed(on, known[name], change[0] != "-")
        if variant is not None and not fixed <= on:
            raise variant.error(f"-mattr: '{variant.get_str('Name')}' always needs '{name}'")
    return Configuration(variant, frozenset(on))


def implied(features: list[Record]) -> set[Record]:
    """These, and all that they imply."""
    found: set[Record] = set()
    pending = list(features)
    while pending:
        feature = pending.pop()
        if feature not in found:
            found.add(feature)
            pending += feature.get_records("Implies")
    return found


def _features(records: Records) -> list[Record]:
    return records.derived_in_order("SubtargetFeature")


def _changed(on: set[Record], feature: Record, enable: bool) -> set[Record]:
    if enable:
        return on | implied([feature])
    return {each for each in on if feature not in implied([each])} if feature in on else on


def _listed(variant: Record | None, field: str) -> list[Record]:
    return [] if variant is None else variant.get_records(field)


def _is_meant(variant: Record | None, triple: str) -> bool:
    """Whether a triple names this CPU, and not one that stands in for it in clang."""
    return (
        variant is None or not triple or architecture(triple) in variant.get_strs("Architectures")
    )


def _choose_variant(records: Records, request: Request) -> Record | None:
    variants = records.derived_in_order("Variant")
    if request.variant and variants:
        names = [variant.get_str("Name") for variant in variants]
        if request.variant not in names:
            raise _unknown(records, "", "variant", request.variant, names)
        return variants[names.index(request.variant)]
    defaults = records.derived_in_order("DefaultVariant")
    variants = [default.get_record("Choice") for default in reversed(defaults)] + variants
    triple = request.triple or request.module.triple
    if request.march and not request.triple:
        march = request.march.lower()
        meant = [each for each in variants if march.startswith(each.get_str("ArchPrefix").lower())]
    else:
        meant = [variant for variant in variants if _is_meant(variant, triple)]
    return (meant or variants)[0] if variants else None


def _processor_features(records: Records, name: str) -> list[Record]:
    processors = {each.get_str("Name"): each for each in records.derived("Processor")}
    if name not in processors:
        raise _unknown(records, "-mcpu", "processor", name, list(processors))
    return processors[name].get_records("Features")


def _read_march(
    records: Records, variant: Record | None, known: dict[str, Record], march: str
) -> list[Record]:
    """A processor, or a prefix and then names, each with an optional version such as `2p1`."""
    if any(each.get_str("Name") == march for each in records.derived_in_order("Processor")):
        return _processor_features(records, march)
    prefix = "" if variant is None else variant.get_str("ArchPrefix").lower()
    if variant is not None and not march.lower().startswith(prefix):
        raise InputError(
            f"-march={march} is not for '{variant.get_str('Name')}': "
            f"it must start with '{prefix}' or name a processor",
            Place(records.path),
        )
    meanings = {name: [feature] for name, feature in known.items() if name}
    for shorthand in records.derived_in_order("ArchShorthand"):
        meanings[shorthand.get_str("Name").lower()] = shorthand.get_records("Features")
    features: list[Record] = []
    rest = march.lower()[len(prefix) :].lstrip("_")
    while rest:
        name = max([name for name in meanings if rest.startswith(name)], key=len, default="")
        if not name:
            option = f"-march={march}"
            raise _unknown(records, option, "feature", rest.partition("_")[0], list(meanings))
        features += meanings[name]
        version = _VERSION.match(rest, len(name))
        assert version is not None
        rest = rest[version.end() :]
    return features


def _unknown(records: Records, option: str, kind: str, name: str, names: list[str]) -> InputError:
    close = get_close_matches(name, names, 1)
    listed = ", ".join(sorted(names)[:40]) or "none"
    note = Note(f"did you mean '{close[0]}'?" if close else f"its {kind}s are: {listed}")
    message = f"the description has no {kind} '{name}'"
    return InputError(f"{option}: {message}" if option else message, Place(records.path), [note])
