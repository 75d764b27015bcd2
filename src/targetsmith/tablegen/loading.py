"""From a file to its records."""

import os
from collections.abc import Callable, Sequence
from typing import Final

import targetsmith
from targetsmith.support.errors import InputError
from targetsmith.support.garbage import no_collection
from targetsmith.support.source import Source
from targetsmith.tablegen.lazy import Slice
from targetsmith.tablegen.lexer import Tokens
from targetsmith.tablegen.limits import deep_recursion
from targetsmith.tablegen.parser import Parser
from targetsmith.tablegen.records import Records

BUNDLED_INCLUDES: Final = os.path.join(os.path.dirname(targetsmith.__file__), "include")
_MAX_LAZY_RUNS: Final = 12


def load(
    path: str | os.PathLike[str] | Source,
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
    *,
    only: Sequence[str] | None = None,
    report: Callable[[str], None] | None = None,
    warn_unused: bool = False,
) -> Records:
    """Evaluate a TableGen file, or standard input for `-`. Bad input raises `InputError`.

    An include is looked for in the current folder, in `include_dirs`, beside the file that
    includes it, and last among our own. With `only`, the result has all records of these classes
    and what they refer to, and may lack the rest. `report` gets each `dump` and warning.
    """
    source = path if isinstance(path, Source) else Source.read(os.fspath(path))
    folders = [os.fspath(folder) for folder in include_dirs]
    with deep_recursion(), no_collection():
        tokens = Tokens(source, [*folders, BUNDLED_INCLUDES], defines)
        records = None if only is None else _load_slice(tokens, only, report, warn_unused)
        if records is None:
            records = Records(tokens, report)
            Parser(records, warn_unused, {}).parse()
    return records


def _load_slice(
    tokens: Tokens, classes: Sequence[str], report: Callable[[str], None] | None, warn_unused: bool
) -> Records | None:
    """None if it takes the whole description to get the records, or the error."""
    try:
        chosen = Slice(tokens.texts, classes)
    except InputError:
        return None
    for _ in range(_MAX_LAZY_RUNS):
        if not chosen.is_worth_running():
            return None
        messages: list[str] = []
        records = Records(tokens, messages.append)
        try:
            Parser(records, warn_unused, chosen.skips()).parse()
        except InputError:
            if not chosen.grow_after_failure(records):
                return None
            continue
        if not chosen.grow_after_success(records):
            if report is not None:
                for message in messages:
                    report(message)
            return records
    return None
