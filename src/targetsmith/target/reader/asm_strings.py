"""The syntax of an AsmString, which our own printer and LLVM's tables share."""

import re
from typing import Final, NamedTuple

from targetsmith.tablegen.record import Record

_OPENING: Final = re.compile(r"(?<![$\\])\{")
_BRACE: Final = re.compile(r"\{|(?<!\\)\}")
_MARKUP: Final = re.compile(
    r"\\([$|{}\\nt])|\$(\$)|\$\{([^{}:]*)(?::([^{}]*))?\}|\$(\w*)", re.ASCII
)
_CONTROLS: Final = {"n": "\n", "t": "\t"}


class Run(NamedTuple):
    """Literal text, and the `$name` or `${name:modifier}` that follows it, if any."""

    text: str
    name: str | None = None
    modifier: str | None = None


def choose_variant(record: Record, variant: int) -> str:
    """The record's AsmString, with each `{a|b}` replaced by one of its alternatives."""
    text = record.get_str("AsmString")
    chosen: list[str] = []
    position = 0
    while (opening := _OPENING.search(text, position)) is not None:
        chosen.append(text[position : opening.start()])
        position = opening.end()
        depth = 1
        while depth:
            brace = _BRACE.search(text, position)
            if brace is None:
                raise record.error("a '{' of the AsmString is not closed", "AsmString")
            depth += 1 if brace[0] == "{" else -1
            position = brace.end()
        chosen += text[opening.end() : position - 1].split("|")[variant : variant + 1]
    return "".join(chosen) + text[position:]


def split_runs(text: str) -> list[Run]:
    """Only the last run has no name. Escapes are undone."""
    runs: list[Run] = []
    literal = ""
    position = 0
    for match in _MARKUP.finditer(text):
        literal += text[position : match.start()]
        position = match.end()
        escaped = match[1] or match[2]
        if escaped:
            literal += _CONTROLS.get(escaped, escaped)
        else:
            runs.append(Run(literal, match[5] if match[3] is None else match[3], match[4]))
            literal = ""
    runs.append(Run(literal + text[position:]))
    return runs
