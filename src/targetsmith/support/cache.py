"""A store of byte strings under XDG_CACHE_HOME, keyed by the content that they were made from.

Entries are written atomically and carry a checksum, so concurrent builds are safe and a damaged
entry reads as a missing one. A cache that cannot be written only makes things slower.
"""

import os
from _blake2 import blake2b  # what hashlib offers, without the time that it takes to load OpenSSL
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Final

from targetsmith.support.errors import InputError
from targetsmith.support.files import write_bytes

PACKAGE_FOLDER: Final = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_DIGEST_SIZE: Final = 16


def key(*parts: str | bytes) -> str:
    """A name for whatever is made from these parts."""
    state = blake2b(digest_size=_DIGEST_SIZE)
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()


@cache
def code_key(*folders: str) -> str:
    """A key for our own source files in these folders of the package."""
    parts: list[str | bytes] = []
    for folder in folders:
        for parent, children, names in os.walk(os.path.join(PACKAGE_FOLDER, folder)):
            children[:] = sorted(child for child in children if child != "__pycache__")
            for name in sorted(names):
                if name.endswith((".py", ".c", ".h")):
                    with open(os.path.join(parent, name), "rb") as file:
                        parts += [name, file.read()]
    return key(*parts)


def load(kind: str, name: str) -> bytes | None:
    try:
        with open(os.path.join(_folder(kind), name), "rb") as file:
            checksum, data = file.read(_DIGEST_SIZE), file.read()
    except OSError:
        return None
    return data if checksum == _checksum(data) else None


def store(kind: str, name: str, data: bytes) -> None:
    with suppress(OSError, InputError):
        os.makedirs(_folder(kind), exist_ok=True)
        write_bytes(os.path.join(_folder(kind), name), _checksum(data) + data)


@contextmanager
def as_file(data: bytes, suffix: str) -> Iterator[str]:
    """The path of a file that holds the data: the same each time, if the cache is writable."""
    name = key(data) + suffix
    try:
        os.makedirs(_folder("files"), exist_ok=True)
        write_bytes(path := os.path.join(_folder("files"), name), data)
    except (OSError, InputError):
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            write_bytes(path := os.path.join(folder, name), data)
            yield path
    else:
        yield path


def _checksum(data: bytes) -> bytes:
    return blake2b(data, digest_size=_DIGEST_SIZE).digest()


def _folder(kind: str) -> str:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(home, "targetsmith", kind)
