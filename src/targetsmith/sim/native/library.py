"""From C functions to native code, through the cache or the clang and LLD of ziglang.

Functions are built in batches, but the cache knows each by its own text. So after an edit to a
description only what has changed is built, and similar CPUs share their code. Native code only
makes things faster, so nothing here is an error: what cannot be had is left out.
"""

import _ctypes
import ctypes
import os
import sys
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Final, Generic, TypeVar, final

from targetsmith.sim.machine import Machine
from targetsmith.sim.native import c_source
from targetsmith.support import cache
from targetsmith.support.errors import InputError
from targetsmith.support.zig import zig_path

Function = TypeVar("Function")
Command = tuple[str, ...]

COMPILE: Final = (
    "clang", "-std=c23", "-w", "-ffreestanding", "-nostdinc", "-fomit-frame-pointer",
    "-fno-stack-protector", "-fno-asynchronous-unwind-tables", "-fno-strict-aliasing",
    "-fno-math-errno", "-ffp-contract=off", "-c", "source.c", "-o", "product",
)  # fmt: skip
_KIND: Final = "simulator"
_CLOSE_ON_EXEC: Final = 1
_PATIENCE: Final = 120
"""Seconds for one command."""


class Functions(ABC, Generic[Function]):
    """The native code for the kinds of function in `c_source`, in one of its forms."""

    commands: tuple[Command, ...]
    """They make the file `product` of `source.c`."""

    def __init__(self, machine: Machine, as_stencils: bool) -> None:
        self._machine = machine
        self._preludes = [c_source.prelude(machine, as_stencils, each) for each in (False, True)]
        maker = cache.key(os.uname().machine, repr(self.commands), cache.code_key("sim"))
        self._keys = [cache.key(maker, prelude) for prelude in self._preludes]
        self._batches: dict[bytes, bytes | None] = {}
        self._found: dict[int, Function | None] = {}
        self.unbuilt: dict[int, tuple[str, str]] = {}
        """By kind, the name and the body of each that was asked for and is not in the cache."""

    @abstractmethod
    def digest(self, product: bytes) -> bytes:
        """What the cache keeps of a batch."""

    @abstractmethod
    def load(self, batch: bytes, name: str) -> Function | None:
        """One function of such a digest."""

    def get(self, kind: int) -> Function | None:
        if kind not in self._found:
            body = c_source.body(self._machine, kind)
            name = "f" + cache.key(self._keys[c_source.needs_floats(body)], body)
            key = cache.load(_KIND, name)
            if key is not None and key not in self._batches:
                self._batches[key] = cache.load(_KIND, key.decode())
            batch = None if key is None else self._batches[key]
            self._found[kind] = None if batch is None else self.load(batch, name)
            if batch is None:
                self.unbuilt[kind] = (name, body)
        return self._found[kind]

    def build(self, kinds: Iterable[int]) -> None:
        """These, and all that were asked for in vain. None is tried twice."""
        for kind in kinds:
            self.get(kind)
        wanted, self.unbuilt = self.unbuilt, {}
        bodies = dict(sorted(wanted.values()))
        source = self._preludes[any(map(c_source.needs_floats, bodies.values()))]
        source += "".join([c_source.function(name, body) for name, body in bodies.items()])
        product = _build(source, self.commands) if bodies else None
        if product is not None:
            batch, key = self.digest(product), cache.key(*bodies)
            cache.store(_KIND, key, batch)
            for name in bodies:
                cache.store(_KIND, name, key.encode())
            self._found.update({kind: self.load(batch, name) for kind, (name, _) in wanted.items()})


@final
class Handlers(Functions[int]):
    """Their addresses, in shared objects that stay loaded as long as this lives."""

    commands = (
        (*COMPILE, "-O1", "-fPIC"),
        ("ld.lld", "-shared", "-Bsymbolic", "product", "-o", "product"),
    )

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine, False)
        self._libraries: dict[bytes, _Library] = {}

    def digest(self, product: bytes) -> bytes:
        return product

    def load(self, batch: bytes, name: str) -> int | None:
        try:
            if batch not in self._libraries:
                self._libraries[batch] = _Library(batch)
        except OSError:
            return None
        return ctypes.cast(self._libraries[batch].symbols[name], ctypes.c_void_p).value


@final
class _Library:
    """A shared object, loaded from memory."""

    def __init__(self, image: bytes) -> None:
        # The loader knows a library by its path, so the file stays open while it is loaded.
        descriptor = _c_library().memfd_create(b"simulator", _CLOSE_ON_EXEC)
        if descriptor < 0:
            raise OSError("no file can be made in memory")
        try:
            with open(descriptor, "wb", closefd=False) as file:
                file.write(image)
            self.symbols = ctypes.CDLL(f"/proc/self/fd/{descriptor}")
        except OSError:
            os.close(descriptor)
            raise
        weakref.finalize(self, _unload, self.symbols._handle, descriptor)


def _unload(handle: int, descriptor: int) -> None:
    _ctypes.dlclose(handle)
    os.close(descriptor)


def _c_library() -> ctypes.CDLL:
    """A Python that was built to run anywhere, as conda's is, leaves `memfd_create` out of `os`."""
    return ctypes.CDLL(None)


def has_native_host() -> bool:
    is_suitable = sys.platform == "linux" and ctypes.sizeof(ctypes.c_void_p) == 8
    return is_suitable and hasattr(_c_library(), "memfd_create")


def _build(source: str, commands: tuple[Command, ...]) -> bytes | None:
    import subprocess
    from tempfile import TemporaryDirectory

    try:
        with TemporaryDirectory(prefix="targetsmith-") as folder:
            with open(os.path.join(folder, "source.c"), "w") as text:
                text.write(source)
            for command in commands:
                subprocess.run(
                    [zig_path(), *command],
                    cwd=folder,
                    input=b"",
                    capture_output=True,
                    check=True,
                    timeout=_PATIENCE,
                )
            with open(os.path.join(folder, "product"), "rb") as file:
                return file.read()
    except (InputError, OSError, subprocess.SubprocessError):
        return None
