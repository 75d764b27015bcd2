"""From a file to its records."""

import gc
import os
from collections.abc import Callable, Sequence
from typing import Final

import targetsmith
from targetsmith.support.source import Source
from targetsmith.tablegen.lexer import Tokens
from targetsmith.tablegen.limits import deep_recursion
from targetsmith.tablegen.parser import Parser
from targetsmith.tablegen.records import Records

BUNDLED_INCLUDES: Final = os.path.join(os.path.dirname(targetsmith.__file__), "include")


def load(
    path: str | os.PathLike[str] | Source,
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
    *,
    report: Callable[[str], None] | None = None,
    warn_unused: bool = False,
) -> Records:
    """Evaluate a TableGen file, or standard input for `-`. Bad input raises `InputError`.

    An include is looked for in the current folder, in `include_dirs`, beside the file that
    includes it, and last among our own. `report` gets each `dump` and warning.
    """
    source = path if isinstance(path, Source) else Source.read(os.fspath(path))
    folders = [os.fspath(folder) for folder in include_dirs]
    was_collecting = gc.isenabled()
    gc.disable()  # nearly all that is made here stays alive
    try:
        with deep_recursion():
            records = Records(Tokens(source, [*folders, BUNDLED_INCLUDES], defines), report)
            Parser(records, warn_unused).parse()
            return records
    finally:
        if was_collecting:
            gc.enable()
