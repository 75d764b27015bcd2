"""What the pages of docs/ say, for the tests that hold them to the product."""

import re
from functools import cache

from oracles import ROOT

DOCS = ROOT / "docs"
_GUIDES = ("architecture.md", "performance.md", "to-llvm.md")
REFERENCE = [
    path.name
    for path in sorted(DOCS.glob("*.md"))
    if path.name not in _GUIDES and not path.name.startswith("tutorial-")
]


def prose(path):
    """A page without its examples: a name that only an example has is not described."""
    return re.sub(r"(?ms)^```.*?^```$", "", path.read_text(encoding="utf-8"))


def code(text):
    """What a text sets as code."""
    return " ".join(re.findall(r"`([^`]+)`", text))


@cache
def names(text):
    return frozenset(re.findall(r"\w+", code(text)))


@cache
def pages():
    return [prose(DOCS / page) for page in REFERENCE]


def pages_with(name):
    return "\n\n".join(page for page in pages() if name in names(page))


def passages_with(name):
    """The tables and paragraphs that have the name."""
    return "\n\n".join(each for each in pages_with(name).split("\n\n") if name in names(each))
