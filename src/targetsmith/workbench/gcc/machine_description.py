"""What a port's `.md` files say of registers: constants, constraints, and who uses the constraints.

Includes are followed. Iterators are not expanded, so a constraint that one of them supplies is
not seen among the uses.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import Source

_TOKEN: Final = re.compile(
    r';[^\n]*|/\*.*?\*/|([()\[\]{]|"(?>[^"\\]|\\.)*+"?|[^\s()\[\]{";]+)', re.DOTALL
)
_BRACE: Final = re.compile(r"\\.|[{}]", re.DOTALL)
_CONSTRAINT: Final = re.compile(r"define_(\w*?)_?constraint")


class Form(NamedTuple):
    """A word, a string without its quotes, or a list, whose text is its bracket."""

    text: str
    offset: int
    items: list["Form"]


class Constant(NamedTuple):
    value: str
    place: Place


class Declaration(NamedTuple):
    """Of a constraint."""

    name: str
    kind: str
    """As in `define_KIND_constraint`; it may be empty."""
    register_class: str
    """A C expression, for a register constraint."""
    summary: str
    code: str
    """If its test starts with `(and (match_code "CODE")`, that code."""
    place: Place


class Use(NamedTuple):
    """The constraints of an operand of an instruction."""

    text: str
    is_in_move: bool
    source: Source
    offset: int


class MachineDescription:
    def __init__(self, paths: Sequence[str]) -> None:
        self.constants: dict[str, Constant] = {}
        self.constraints: list[Declaration] = []
        self.uses: list[Use] = []
        self.missing: list[str] = []
        self._seen: set[str] = set()
        for path in paths:
            self._read(path, os.path.dirname(path))

    def _read(self, path: str, root: str) -> None:
        if os.path.realpath(path) in self._seen:
            return
        self._seen.add(os.path.realpath(path))
        source = Source.read(path)
        for form in _forms(source):
            head, name, third, fourth = ([item.text for item in form.items] + [""] * 4)[:4]
            constraint = _CONSTRAINT.fullmatch(head)
            if head == "include":
                name = form.items[1].items[0].text if name == "(" and form.items[1].items else name
                self._include(name, [root, os.path.dirname(path)])
            elif head == "define_constants" and name:
                for pair in form.items[1].items:
                    if len(pair.items) == 2 and pair.items[0].text.isidentifier():
                        constant = Constant(pair.items[1].text, source.place(pair.offset))
                        self.constants[pair.items[0].text] = constant
            elif constraint:
                kind, place = constraint[1], source.place(form.offset)
                if not name or len(form.items) < 3:
                    raise InputError(f"{head} needs a name and what it stands for", place)
                expression, summary = (third, fourth) if kind == "register" else ("", third)
                self.constraints.append(
                    Declaration(name, kind, _plain(expression), _plain(summary), _code(form), place)
                )
            elif head.startswith("define_insn"):
                for operand in _operands(form):
                    self.uses.append(Use(operand.text, "mov" in name, source, operand.offset))

    def _include(self, name: str, folders: list[str]) -> None:
        paths = [os.path.join(folder, name) for folder in folders]
        path = next(filter(os.path.isfile, paths), None)
        if path is None:
            self.missing.append(name)
        else:
            self._read(path, folders[0])


def _plain(text: str) -> str:
    return " ".join(re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL).split())


def _code(constraint: Form) -> str:
    test = constraint.items[-1].items
    if len(test) > 1 and test[0].text == "and":
        words = [item.text for item in test[1].items]
        if len(words) > 1 and words[0] == "match_code":
            return words[1]
    return ""


def _operands(instruction: Form) -> Iterator[Form]:
    pending = [instruction]
    while pending:
        items = pending.pop().items
        if len(items) == 4 and items[0].text.startswith("match_operand"):
            yield items[3]
        pending += items[::-1]


def _forms(source: Source) -> list[Form]:
    text = source.text
    open_lists = [Form("", 0, [])]
    match = _TOKEN.search(text)
    while match:
        word, start, end = match[1], match.start(), match.end()
        if word in ("(", "["):
            open_lists.append(Form(word, start, []))
        elif word in (")", "]"):
            closed = open_lists.pop()
            if closed.text + word not in ("()", "[]"):
                raise InputError(f"this '{word}' closes nothing", source.place(start))
            open_lists[-1].items.append(closed)
        elif word == "{":
            end = _end_of_code(source, start)
            open_lists[-1].items.append(Form(text[start + 1 : end - 1], start, []))
        elif word:
            open_lists[-1].items.append(Form(word[1:-1] if word[0] == '"' else word, start, []))
        match = _TOKEN.search(text, end)
    if len(open_lists) > 1:
        raise InputError("this is never closed", source.place(open_lists[1].offset))
    return open_lists[0].items


def _end_of_code(source: Source, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(source.text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    raise InputError("this is never closed", source.place(start))
