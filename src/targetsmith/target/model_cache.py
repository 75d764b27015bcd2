"""Models, kept in memory and on disk.

An entry is named by the request and our own code. It lists every file that TableGen read, with a
digest, and every place where it looked for one in vain; it counts only while all of that is still
true. A hit imports nothing of TableGen.
"""

import os
from typing import TYPE_CHECKING, Final, NamedTuple, cast

from targetsmith.support import cache
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source
from targetsmith.target.request import Request
from targetsmith.target.storage import pickle, unpickle
from targetsmith.target.target import Core, Target

if TYPE_CHECKING:
    from targetsmith.target.reader.loader import Model

_KIND: Final = "models"


class Entry(NamedTuple):
    files: tuple[tuple[str, str], ...]
    """Paths, with the digests of their texts."""
    absent: tuple[str, ...]
    core: bytes
    sections: dict[str, bytes]


_loaded: Final[dict[str, tuple[Entry, Target]]] = {}


def cached_target(request: Request) -> Target:
    name = cache.key(
        cache.code_key("support", "tablegen", "target"),
        cache.PACKAGE_FOLDER,
        os.path.abspath(request.path),
        repr(request),
    )
    if name in _loaded and _is_current(_loaded[name][0]):
        return _loaded[name][1]
    found = _read(name, request)
    if found is None:
        from targetsmith.target.reader.loader import read_description

        model = read_description(request)
        entry = _entry(model)
        cache.store(_KIND, name, pickle(entry))
        found = entry, _target(name, request, entry, model.core)
    _loaded[name] = found
    return found[1]


def uncached_target(request: Request, model: "Model") -> Target:
    """For a model that was read past its mistakes, and so must serve no other tool."""
    return _target(repr(request), request, _entry(model), model.core)


def _entry(model: "Model") -> Entry:
    files = tuple([(source.path, cache.key(source.text)) for source in model.sources])
    sections = {section: pickle(value) for section, value in model.sections.items()}
    return Entry(files, model.absent, pickle(model.core), sections)


def _read(name: str, request: Request) -> tuple[Entry, Target] | None:
    data = cache.load(_KIND, name)
    if data is None:
        return None
    try:
        entry = cast("Entry", unpickle(data))
        if _is_current(entry):
            return entry, _target(name, request, entry, cast("Core", unpickle(entry.core)))
    except Exception:  # the checksum held, so another program wrote this; it is a miss
        pass
    return None


def _target(name: str, request: Request, entry: Entry, core: Core) -> Target:
    return Target(cache.key(name, repr(entry.files)), core, entry.sections, request, cached_target)


def _is_current(entry: Entry) -> bool:
    try:
        for path, digest in entry.files:
            if not os.path.isfile(path) or cache.key(Source.read(path).text) != digest:
                return False
    except InputError:
        return False
    return not any(os.path.isfile(path) for path in entry.absent)
