"""The targets that installed packages register, in the entry point group `targetsmith.targets`.

Importing `importlib.metadata` would take longer than loading a cached model, so the
`entry_points.txt` files on `sys.path` are read directly. A package is imported only when one of its
targets is asked for.
"""

import os
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Final, NamedTuple

from targetsmith.support.errors import InputError, Place

_GROUP: Final = b"[targetsmith.targets]"
_OWN_PACKAGE: Final = "targetsmith"


class TargetEntry(NamedTuple):
    """What an entry point names: enough to list a target without loading its description."""

    name: str
    description: str
    path: str | os.PathLike[str]
    """Of the `.td` file."""
    variant: str = ""
    """The name of its Variant. If empty, the description's default."""
    architectures: tuple[str, ...] = ()
    """The first words of triples that mean this target, besides its name."""
    hooks: Mapping[str, Callable[..., object]] = {}
    """The functions that the description's records name."""


class EntryPoint(NamedTuple):
    name: str
    reference: str
    package: str
    place: Place


def entry_points() -> dict[str, list[EntryPoint]]:
    """By name, in alphabetical order. Where packages share a name, ours comes first."""
    found: list[EntryPoint] = []
    seen: set[str] = set()
    for folder in sys.path:
        try:
            names = sorted(os.listdir(folder or "."))
        except OSError:
            continue
        for name in names:
            if name.endswith((".dist-info", ".egg-info")):
                package = name.rpartition(".")[0].partition("-")[0].lower()
                if package not in seen:
                    seen.add(package)
                    found += _read(os.path.join(folder, name, "entry_points.txt"), package)
    by_name: dict[str, list[EntryPoint]] = {}
    for point in sorted(found, key=lambda point: (point.name, point.package != _OWN_PACKAGE)):
        by_name.setdefault(point.name, []).append(point)
    return by_name


def _read(path: str, package: str) -> list[EntryPoint]:
    try:
        with open(path, "rb") as file:
            lines = [line.strip() for line in file]
    except OSError:
        return []
    points: list[EntryPoint] = []
    for line in lines[lines.index(_GROUP) + 1 :] if _GROUP in lines else []:
        if line.startswith(b"["):
            break
        name, _, reference = line.decode("utf-8", "replace").partition("=")
        if reference and not name.startswith(("#", ";")):
            points.append(EntryPoint(name.strip(), reference.strip(), package, Place(path)))
    return points


def clash(points: list[EntryPoint]) -> InputError:
    packages = " and ".join([f"'{point.package}'" for point in points])
    message = f"the packages {packages} each register a target named '{points[0].name}'"
    return InputError(message, points[-1].place)


def default_entry() -> TargetEntry:
    """The bundled target that commands build for if nothing names one."""
    entry: TargetEntry = import_module(f"{_OWN_PACKAGE}.targets").DEFAULT
    return entry


def resolve(points: list[EntryPoint]) -> TargetEntry:
    """The target of one name. No plug-in can take a bundled target's name away."""
    point = points[0]
    if len(points) > 1 and point.package != _OWN_PACKAGE:
        raise clash(points)
    module, _, attributes = point.reference.partition("[")[0].partition(":")
    try:
        entry: object = import_module(module.strip())
        for attribute in attributes.strip().split("."):
            entry = getattr(entry, attribute)
    except (Exception, SystemExit) as error:
        raise _broken(point, f"{type(error).__name__}: {error}") from None
    if not isinstance(entry, TargetEntry):
        raise _broken(point, f"{point.reference} is not a TargetEntry")
    fields: list[object] = list(entry)
    kinds: list[type | tuple[type, type]] = [str, str, (str, os.PathLike), str, tuple, Mapping]
    for field, value, kind in zip(TargetEntry._fields, fields, kinds, strict=True):
        if not isinstance(value, kind):
            raise _broken(point, f"its {field} cannot be of the type {type(value).__name__}")
    if entry.name != point.name:
        raise _broken(point, f"{point.reference} calls itself '{entry.name}'")
    if not os.path.isfile(entry.path):
        raise _broken(point, f"there is no file {entry.path}")
    return entry


def _broken(point: EntryPoint, reason: str) -> InputError:
    message = f"the target '{point.name}' of the package '{point.package}' is broken: {reason}"
    return InputError(message, point.place)


def registered_targets() -> tuple[list[TargetEntry], list[InputError]]:
    """The targets that work, by name, and what is wrong with the others."""
    entries: list[TargetEntry] = []
    problems: list[InputError] = []
    for points in entry_points().values():
        try:
            entries.append(resolve(points))
        except InputError as error:
            problems.append(error)
            continue
        if len(points) > 1:
            problems.append(clash(points))
    return entries, problems
