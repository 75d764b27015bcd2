"""From C source to a loaded library, through the cache or the clang and LLD of ziglang.

Native code only makes things faster, so nothing here is an error: what cannot be had is None.
"""

import _ctypes
import ctypes
import os
from array import array
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Final, final

from targetsmith.support import cache

if TYPE_CHECKING:
    from subprocess import Popen

_KIND: Final = "simulator"
_COMPILE: Final = (
    "clang", "-std=c23", "-O1", "-w", "-fPIC", "-ffreestanding", "-nostdinc",
    "-fomit-frame-pointer", "-fno-stack-protector", "-fno-asynchronous-unwind-tables",
    "-fno-strict-aliasing", "-fvisibility=protected",
    "-c", "code.c", "-o", "code.o",
)  # fmt: skip
_LINK: Final = ("ld.lld", "-shared", "-Bsymbolic", "code.o", "-o", "code.so")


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

    def fill(self, name: str, words: list[int]) -> None:
        ctypes.memmove(self.symbols[name], array("Q", words).tobytes(), 8 * len(words))

    def close(self) -> None:
        _ctypes.dlclose(self.symbols._handle)
        os.close(self._descriptor)


@final
class Build:
    """Gets a library from the cache, or else builds it while the caller goes on."""

    def __init__(self, source: str, may_compile: bool) -> None:
        self._key = cache.key(source, os.uname().machine, *_COMPILE, *_LINK)
        self._image = cache.load(_KIND, self._key)
        self._folder = ""
        self._commands = [_COMPILE, _LINK]
        self._process: Popen[bytes] | None = None
        if self._image is None and may_compile:
            from tempfile import mkdtemp

            with suppress(OSError):
                self._folder = mkdtemp(prefix="targetsmith-")
                with open(os.path.join(self._folder, "code.c"), "w") as file:
                    file.write(source)
                self._advance()

    def is_done(self) -> bool:
        process = self._process
        if process is not None and process.poll() is not None:
            self._process = None
            if process.returncode == 0:
                with suppress(OSError):
                    self._advance()
        return self._process is None

    def finish(self) -> Library | None:
        try:
            while not self.is_done() and self._process is not None:
                self._process.wait()
            return None if self._image is None else Library(self._image)
        except OSError:
            return None
        finally:
            self.cancel()

    def cancel(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._process = None
        if self._folder:
            from shutil import rmtree

            rmtree(self._folder, ignore_errors=True)
            self._folder = ""

    def _advance(self) -> None:
        if self._commands:
            import subprocess

            quiet = subprocess.DEVNULL
            command = [_zig(), *self._commands.pop(0)]
            self._process = subprocess.Popen(
                command, cwd=self._folder, stdin=quiet, stdout=quiet, stderr=quiet
            )
        else:
            with open(os.path.join(self._folder, "code.so"), "rb") as file:
                self._image = file.read()
            cache.store(_KIND, self._key, self._image)


def _zig() -> str:
    package = find_spec("ziglang")
    if package is None or package.origin is None:
        raise FileNotFoundError("ziglang is not installed")
    return os.path.join(os.path.dirname(package.origin), "zig")
