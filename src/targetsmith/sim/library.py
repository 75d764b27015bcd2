"""From C source to native code, through the cache or the clang and LLD of ziglang.

Native code only makes things faster, so nothing here is an error: what cannot be had is None.
"""

import _ctypes
import ctypes
import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Final, NamedTuple, final

from targetsmith.support import cache

Command = tuple[str, ...]

COMPILE: Final = (
    "clang", "-std=c23", "-w", "-ffreestanding", "-nostdinc", "-fomit-frame-pointer",
    "-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fno-strict-aliasing",
    "-fno-math-errno", "-ffp-contract=off", "-c", "source.c", "-o", "product",
)  # fmt: skip
_SHARED_OBJECT: Final = (
    (*COMPILE, "-O1", "-fPIC"),
    ("ld.lld", "-shared", "-Bsymbolic", "product", "-o", "product"),
)
_KIND: Final = "simulator"
_PATIENCE: Final = 120
"""Seconds for one command."""


@final
class Library:
    """A shared object, loaded from memory."""

    def __init__(self, image: bytes) -> None:
        # The loader knows a library by its path, so the file stays open while it is loaded.
        self._descriptor = os.memfd_create("simulator")
        try:
            with open(self._descriptor, "wb", closefd=False) as file:
                file.write(image)
            self.symbols = ctypes.CDLL(f"/proc/self/fd/{self._descriptor}")
        except OSError:
            os.close(self._descriptor)
            raise

    def handlers(self, count: int) -> list[int]:
        return list((ctypes.c_uint64 * count).in_dll(self.symbols, "handlers"))

    def number(self, name: str) -> int:
        return ctypes.c_uint64.in_dll(self.symbols, name).value

    def close(self) -> None:
        _ctypes.dlclose(self.symbols._handle)
        os.close(self._descriptor)


class Source(NamedTuple):
    """C that is only written out if what it makes is not in the cache under its `key`."""

    key: str
    text: Callable[[], str]


def load_library(source: Source, may_build: bool) -> Library | None:
    if not hasattr(os, "memfd_create") or ctypes.sizeof(ctypes.c_void_p) != 8:
        return None
    image = built(source, _SHARED_OBJECT, bytes, may_build)
    try:
        return None if image is None else Library(image)
    except OSError:
        return None


def built(
    source: Source, commands: tuple[Command, ...], digest: Callable[[bytes], bytes], may_build: bool
) -> bytes | None:
    """The digest of the file `product`, which the commands make of `source.c`."""
    key = cache.key(source.key, os.uname().machine, repr(commands))
    data = cache.load(_KIND, key)
    if data is not None or not may_build:
        return data
    text = source.text()
    shared_key = cache.key(text, os.uname().machine, repr(commands))
    data = cache.load(_KIND, shared_key)
    if data is None:
        product = _build(text, commands)
        if product is None:
            return None
        data = digest(product)
        cache.store(_KIND, shared_key, data)
    cache.store(_KIND, key, data)
    return data


def _build(source: str, commands: tuple[Command, ...]) -> bytes | None:
    import subprocess
    from tempfile import TemporaryDirectory

    package = find_spec("ziglang")
    if package is None or package.origin is None:
        return None
    zig = os.path.join(os.path.dirname(package.origin), "zig")
    try:
        with TemporaryDirectory(prefix="targetsmith-") as folder:
            with open(os.path.join(folder, "source.c"), "w") as text:
                text.write(source)
            for command in commands:
                subprocess.run(
                    [zig, *command],
                    cwd=folder,
                    input=b"",
                    capture_output=True,
                    check=True,
                    timeout=_PATIENCE,
                )
            with open(os.path.join(folder, "product"), "rb") as file:
                return file.read()
    except (OSError, subprocess.SubprocessError):
        return None
