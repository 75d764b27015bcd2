"""Write C and GCC's machine descriptions, so that a description's names stay text in both."""

import re
import textwrap
from collections.abc import Sequence
from typing import Final

from targetsmith.support.source import encode

WIDTH: Final = 100

_PLAIN: Final = re.compile(rb"[ !#-&(-)+->@-\[\]-z|~]")


def quoted(text: str) -> str:
    """A string. Quotes, braces, `*` and `?` are in octal, which no reader takes for more."""
    pieces = [bytes([byte]) for byte in encode(text)]
    escaped = [each.decode() if _PLAIN.match(each) else f"\\{each[0]:03o}" for each in pieces]
    return '"' + "".join(escaped).replace("\\011", "\\t") + '"'


def identifier(name: str) -> str:
    word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    return word if word[:1].isalpha() else f"R{word}"


def prose(text: str) -> str:
    """For a comment or a constraint's documentation."""
    return re.sub(r"[^A-Za-z0-9 _.,:;'()$%#+=<>-]", "_", text)


def comment(text: str) -> str:
    return textwrap.fill(f"/* {prose(text)}", WIDTH - 4, subsequent_indent="   ") + "  */"


def remark(text: str) -> str:
    """A comment in a machine description."""
    return textwrap.fill(prose(text), WIDTH, initial_indent=";; ", subsequent_indent=";; ")


def rows(items: Sequence[str], most: int) -> list[str]:
    """The lines of a list, each with a power of two of items and no more than `most`."""
    longest = max([len(item) for item in items], default=0) + 2
    while most > 1 and most * longest > WIDTH - 6:
        most //= 2
    return [", ".join(items[at : at + most]) + "," for at in range(0, len(items), most)]


def braced(lines: Sequence[str]) -> str:
    return "{\n" + "".join([f"  {line}\n" for line in lines]) + "}"


def paragraphs(texts: Sequence[str]) -> str:
    return "\n\n".join([text.strip("\n") for text in texts if text]) + "\n"
