"""Reading and writing whole files, with errors that name them. `-` is a standard stream."""

import os
import stat
import sys
from contextlib import suppress

from targetsmith.support.errors import InputError, Place


def read_bytes(path: str) -> bytes:
    if path == "-":
        return sys.stdin.buffer.read()
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", Place(path)) from None


def write_bytes(path: str, data: bytes, executable: bool = False) -> None:
    """Replace a file all at once, so that a reader or a failure never sees half of it."""
    if path == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    try:
        if _is_special(path):
            with open(path, "wb") as file:
                file.write(data)
        else:
            _replace(os.path.realpath(path), data, 0o777 if executable else 0o666)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", Place(path)) from None


def make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", Place(path)) from None


def _is_special(path: str) -> bool:
    """Whether this is a device or a pipe, which must be written to and never replaced."""
    return os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode)


def _replace(path: str, data: bytes, mode: int) -> None:
    scratch = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(scratch, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(scratch)
        raise
