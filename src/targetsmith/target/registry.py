"""Find a target by its name, by a triple or by the path of its description, and load it."""

import os
from collections.abc import Callable, Sequence

from targetsmith.support.errors import InputError, Note
from targetsmith.target.model_cache import cached_target
from targetsmith.target.plugins import (
    TargetEntry,
    default_entry,
    entry_points,
    registered_targets,
    resolve,
)
from targetsmith.target.request import ModuleSettings, Request, architecture
from targetsmith.target.target import Target


def load_target(
    name_or_path: str | os.PathLike[str] = "",
    *,
    triple: str = "",
    march: str = "",
    cpu: str = "",
    features: Sequence[str] = (),
    abi: str = "",
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
) -> Target:
    """The model of a CPU. While its files stay the same, so does the object.

    `name_or_path` is a registered name, a triple or a `.td` file. Without it the triple decides,
    or else it is the default target. `features` are as in -mattr: "+a,-b". `include_dirs` and
    `defines` go to TableGen.
    """
    return cached_target(
        make_request(name_or_path, triple, march, cpu, features, abi, include_dirs, defines)
    )


def load_for_module(module: ModuleSettings) -> Target:
    """The CPU that a module of IR asks for."""
    return cached_target(make_request("", "", "", "", (), "", (), (), module))


def make_request(
    name_or_path: str | os.PathLike[str],
    triple: str,
    march: str,
    cpu: str,
    features: Sequence[str],
    abi: str,
    include_dirs: Sequence[str | os.PathLike[str]],
    defines: Sequence[str],
    module: ModuleSettings | None = None,
) -> Request:
    module = module or ModuleSettings()
    name = os.fspath(name_or_path) or triple or module.triple
    if name.endswith(".td") or os.sep in name:
        path, variant = name, ""
    else:
        entry = find_entry(name) if name else default_entry()
        path, variant = os.fspath(entry.path), entry.variant if name else ""
    changes = [change.strip() for each in features for change in each.split(",") if change.strip()]
    folders = tuple([os.fspath(folder) for folder in include_dirs])
    return Request(
        path, variant, triple, march, cpu, tuple(changes), abi, folders, tuple(defines), module
    )


def find_entry(name: str) -> TargetEntry:
    """The registered target that a name or a triple means."""
    points = entry_points()
    first_word = architecture(name)
    for candidate in (name, first_word):
        if candidate in points:
            return resolve(points[candidate])
    entries, problems = registered_targets()
    for entry in entries:
        if first_word in entry.architectures:
            return entry
    names = ", ".join([entry.name for entry in entries]) or "none"
    notes = [Note(f"the registered targets are: {names}; the path of a .td file also serves")]
    notes += [Note(problem.message, problem.place) for problem in problems]
    raise InputError(f"there is no target '{name}'", None, notes)


def find_hook(target: Target, name: str) -> Callable[..., object]:
    """The function that a description names, from the target's own package if that has it."""
    entries, _ = registered_targets()
    for entry in sorted(entries, key=lambda entry: entry.name != target.name):
        if name in entry.hooks:
            return entry.hooks[name]
    raise InputError(f"no installed package registers the hook '{name}'", target.place)
