"""The other tools that tests compare with. A missing one skips a test, except in CI."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
ZIG = Path(find_spec("ziglang").origin).with_name("zig")
LLVM_21 = Path(os.environ.get("LLVM_21", ROOT / "build" / "llvm-21"))
"""The prefix of conda-forge's llvmdev 21."""


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def tool(name):
    return shutil.which(name) or missing(name)


def llvm_21(relative):
    """A file or folder of LLVM 21, such as `bin/llvm-tblgen` or `include`."""
    path = LLVM_21 / relative
    return path if path.exists() else missing(f"LLVM 21's {relative}")


def call(*command, **options):
    """The standard output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout
