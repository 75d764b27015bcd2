"""The C front end: the clang in the ziglang package, which turns C into optimised IR."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Final

from targetsmith.driver.sysroot import include_folder
from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.support.errors import InputError
from targetsmith.support.source import decode, encode
from targetsmith.support.zig import zig_path
from targetsmith.target.model import FrontEnd

RUNTIME_FOLDER: Final = os.path.join(PACKAGE_FOLDER, "runtime")
TO_IR: Final = ("-S", "-emit-llvm", "-fno-vectorize", "-fno-slp-vectorize")
HEADER_PATH: Final = "/dev/stdin"
"""The declarations of builtins reach clang through its input, and so need no file."""


class ToolError(InputError):
    """Clang or LLD refused the input. The message is its own diagnostics."""

    def __str__(self) -> str:
        return self.message


def identity() -> str:
    """What tells one build of clang from another, without running it."""
    return f"{zig_path()} {os.path.getsize(zig_path())}"


def own_headers() -> str:
    return os.path.join(os.path.dirname(zig_path()), "lib", "include")


def run_clang(
    front_end: FrontEnd,
    flags: Sequence[str],
    path: str,
    text: bytes = b"",
    sysroot: str = "",
    reword: Callable[[str], str] = str,
) -> bytes:
    """What clang writes for a file, or for `text` if the path is `-`. Warnings are passed on."""
    command = [zig_path(), "clang", f"--target={front_end.triple}", *front_end.flags]
    command += ["-Qunused-arguments", "-fno-crash-diagnostics", "-nostdinc"]
    if sys.stderr.isatty():
        command.append("-fcolor-diagnostics")
    header = encode(front_end.header)
    if header and path == "-":
        text = header + b"#line 1\n" + text
    elif header:
        command += ["-include", HEADER_PATH]
        text = header
    command += flags
    if "-nostdinc" not in flags:
        folders = [os.path.join(RUNTIME_FOLDER, "include"), own_headers()]
        for folder in [own_headers(), include_folder(sysroot)] if sysroot else folders:
            command += ["-isystem", folder]
    looks_like_flag = path != "-" and path.startswith(("-", "@"))
    command += ["-o", "-", os.path.join(".", path) if looks_like_flag else path]
    return run_tool(command, text, reword)


def run_tool(
    command: Sequence[str], text: bytes = b"", reword: Callable[[str], str] = str
) -> bytes:
    """The output of zig with the name of a tool and its arguments. `reword` edits diagnostics."""
    try:
        done = subprocess.run(command, input=text, capture_output=True)
    except OSError as error:
        raise InputError(f"cannot run {command[1]}: {error.strerror}") from None
    if done.returncode:
        fallback = f"targetsmith: error: {command[1]} ended with status {done.returncode}"
        raise ToolError(reword(done.stderr.decode(errors="replace")).rstrip() or fallback)
    sys.stderr.write(reword(decode(done.stderr)))
    return done.stdout
