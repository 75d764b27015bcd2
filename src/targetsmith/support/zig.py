"""Where the ziglang package keeps its program, which is both clang and LLD."""

import os
from functools import cache
from importlib.util import find_spec

from targetsmith.support.errors import InputError, Note


@cache
def zig_path() -> str:
    package = find_spec("ziglang")
    if package is None or package.origin is None:
        note = Note("install it with: pip install ziglang")
        raise InputError("compiling C needs the ziglang package", None, [note])
    return os.path.join(os.path.dirname(package.origin), "zig")
