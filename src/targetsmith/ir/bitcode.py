"""Files of IR in either form. The optional package llvmlite turns bitcode into text.

LLVM's reader may abort, crash or ask for all memory on damaged bitcode, so it runs in a process of
its own, within limits.
"""

import sys
from typing import Final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.files import read_bytes
from targetsmith.support.source import Source, decode

MAGIC: Final = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
"""Of bitcode, and of its wrapper."""
_SECONDS: Final = 20
_MEMORY: Final = 1 << 31
"""With `_SECONDS`, what the process gets for a start, and again for each `_STEP` bytes."""
_STEP: Final = 1 << 22

_CONVERTER: Final = """
import sys
from contextlib import suppress
from llvmlite import binding

with suppress(ImportError, ValueError, OSError):
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
try:
    module = binding.parse_bitcode(sys.stdin.buffer.read())
except RuntimeError as error:
    sys.exit(str(error))
sys.stdout.buffer.write(str(module).encode())
"""


def read_ir(path: str) -> Source:
    """The text of a file of IR or bitcode, or of standard input for `-`."""
    data, name = read_bytes(path), "<stdin>" if path == "-" else path
    return Source(name, decode(_to_text(data, name) if data.startswith(MAGIC) else data))


def _to_text(data: bytes, path: str) -> bytes:
    import subprocess
    from importlib.util import find_spec

    if find_spec("llvmlite") is None:
        note = Note("install it with: pip install 'targetsmith[bitcode]'")
        raise InputError("reading LLVM bitcode needs the package llvmlite", Place(path), [note])
    shares = 1 + len(data) // _STEP
    command = [sys.executable, "-P", "-c", _CONVERTER, str(_MEMORY * shares)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS * shares)
    except subprocess.TimeoutExpired:
        reason = f"LLVM did not finish in {_SECONDS * shares} seconds"
    else:
        if done.returncode == 0:
            return done.stdout
        lines = done.stderr.decode("ascii", "replace").strip().splitlines()
        reason = lines[-1] if lines else "LLVM's reader crashed"
    message = "the bitcode is damaged, or from a later LLVM than llvmlite's"
    raise InputError(message, Place(path), [Note(reason)])
