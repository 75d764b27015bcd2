"""A description's features as plain data, and the ways in which users turn them on and off.

Turning one on turns on what it implies; turning one off turns off what implies it. The model keeps
this table, so a change that alters nothing is found out without reading the description again.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.request import architecture

_VERSION: Final = re.compile(r"(\d+(p\d+)?)?")
_MAX_LISTED: Final = 40


class FeatureTable(NamedTuple):
    """Features go by their names in lower case."""

    variant: str
    architectures: tuple[str, ...]
    implied: dict[str, frozenset[str]]
    """By feature: itself, and all that it implies."""
    shorthands: dict[str, frozenset[str]]
    fixed: frozenset[str]
    conflicts: tuple[frozenset[str], ...]
    front_end: frozenset[str]
    """Those that clang lists in a function's attributes whenever they are on."""
    in_architecture: frozenset[str]
    """Those that an architecture's string would name if they were on."""
    prefix: str
    bases: tuple[str, ...]
    place: Place


class Architecture(NamedTuple):
    text: str
    names: frozenset[str]
    """The features that it names. One that is not on would add nothing."""


def is_meant(table: FeatureTable, triple: str) -> bool:
    """Whether a triple names this CPU, and not one that stands in for it in clang."""
    return not triple or not table.architectures or architecture(triple) in table.architectures


def changed(
    table: FeatureTable, on: frozenset[str], changes: Sequence[str], option: str
) -> frozenset[str]:
    """Apply `+name`, `-name` or `name`, or a whole architecture in place of the present one.

    `?name` is `+name` if the description has such a feature, and else nothing. After `?`, an
    architecture's canonical string likewise adds those of its features that are known.
    """
    for change in changes:
        if change.startswith("?"):
            for part in change[1:].lower().removeprefix(table.prefix).split("_"):
                on |= table.implied.get(re.sub(r"\d+p\d+$", "", part), frozenset())
            on |= table.implied.get(change[1:].lower(), frozenset())
            continue
        name = (change[1:] if change.startswith(("+", "-")) else change).lower()
        if name not in table.implied and change.startswith("+"):
            name = re.sub(r"(?<=[a-z])\d+(p\d+)?$", "", name)
        stem = table.prefix.rstrip("0123456789")
        if name not in table.implied and stem and change.lower().startswith(stem):
            named = of_architecture(table, change, option)
            on = named | _without(table, on, table.in_architecture - named)
        elif name not in table.implied:
            raise unknown(table.place, option, "feature", name, table.implied)
        elif not change.startswith("-"):
            on |= table.implied[name]
        elif name in table.fixed:
            raise InputError(f"{option}: '{table.variant}' always needs '{name}'", table.place)
        else:
            on = _without(table, on, frozenset([name]))
    return on


def of_attribute(table: FeatureTable, on: frozenset[str], listed: Sequence[str]) -> frozenset[str]:
    """Apply the target-features of IR, where names that the description lacks are ignored."""
    names = [(change[:1], change[1:].lower()) for change in listed]
    on = _without(table, on, frozenset([name for sign, name in names if sign == "-"]))
    for sign, name in names:
        if sign == "+" and name in table.implied:
            on |= table.implied[name]
    return on


def without_front_end(table: FeatureTable, on: frozenset[str]) -> frozenset[str]:
    return _without(table, on, table.front_end)


def of_architecture(table: FeatureTable, text: str, option: str) -> frozenset[str]:
    """The prefix and then names, each with an optional version such as `2p1`."""
    if not text.lower().startswith(table.prefix):
        wanted = f"it must start with '{table.prefix}' or name a processor"
        raise InputError(f"{option} is not for '{table.variant}': {wanted}", table.place)
    meanings = table.implied | table.shorthands
    rest = text.lower()[len(table.prefix) :]
    if table.bases and not rest.startswith(table.bases):
        bases = " or ".join([f"'{base}'" for base in table.bases])
        raise InputError(f"{option}: '{table.prefix}' must be followed by {bases}", table.place)
    on = table.fixed
    while rest.strip("_"):
        rest = rest.lstrip("_")
        name = max([name for name in meanings if rest.startswith(name)], key=len, default="")
        version = _VERSION.match(rest, len(name))
        assert version is not None
        is_cut_short = table.bases and len(name) > 1 and rest[version.end() :][:1].isalpha()
        if not name or is_cut_short:
            word = rest.partition("_")[0]
            word = re.sub(r"\d+p\d+$", "", word) or word
            raise unknown(table.place, option, "feature", word, meanings)
        on |= meanings[name]
        rest = rest[version.end() :]
    return on


def check_conflicts(table: FeatureTable, on: frozenset[str]) -> None:
    for conflict in table.conflicts:
        if conflict <= on:
            names = " and ".join([f"'{name}'" for name in sorted(conflict)])
            raise InputError(f"'{table.variant}' cannot have the features {names}", table.place)


def unknown(place: Place, option: str, kind: str, name: str, names: Iterable[str]) -> InputError:
    from difflib import get_close_matches

    known = sorted(names)
    close = get_close_matches(name, known, 1)
    listed = ", ".join(known[:_MAX_LISTED]) or "none"
    note = Note(f"did you mean '{close[0]}'?" if close else f"its {kind}s are: {listed}")
    message = f"the description has no {kind} '{name}'"
    return InputError(f"{option}: {message}" if option else message, place, [note])


def _without(table: FeatureTable, on: frozenset[str], names: frozenset[str]) -> frozenset[str]:
    unwanted = names - table.fixed
    return frozenset([each for each in on if not table.implied[each] & unwanted])
