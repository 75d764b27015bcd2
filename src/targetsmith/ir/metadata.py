"""The metadata of a module, kept as text. A node is taken apart only when someone asks for it.

Metadata may be dropped without changing a program, so what is missing or malformed reads as empty.
"""

import re
from typing import Final, final

from targetsmith.ir.lexer import unquote

_DEFINITION: Final = re.compile(r"^[ \t]*+(![-\w$.\\]++)[ \t]*=[ \t]*(?:distinct[ \t]+)?(.*)", re.M)
_OPENING: Final = re.compile(r"!(\w*)\s*[({]")
_PUNCTUATION: Final = re.compile(r'"[^"]*"|[,(){}]')
_INTEGER: Final = re.compile(r"(?:i[0-9]+\s+)?(-?[0-9]{1,20}|true|false)")
_STRING: Final = re.compile(r'!?"[^"]*"')


def integer_of(text: str) -> int | None:
    """For `7`, `i32 7` or `true`."""
    match = _INTEGER.fullmatch(text)
    if match is None:
        return None
    return int(match[1] == "true") if match[1].isalpha() else int(match[1])


def string_of(text: str) -> str | None:
    return unquote(text) if _STRING.fullmatch(text) else None


@final
class Node:
    """`!{item, ...}`, whose kind is empty, or `!Kind(field: value, ...)`."""

    def __init__(self, kind: str, items: list[str]) -> None:
        self.kind = kind
        self.items = items
        self._fields: dict[str, str] = {}
        for item in items if kind else []:
            name, _, value = item.partition(":")
            self._fields[name.rstrip()] = value.lstrip()

    def field(self, name: str) -> str:
        return self._fields.get(name, "")

    def number(self, name: str) -> int:
        """A field of 32 bits."""
        return (integer_of(self.field(name)) or 0) & 0xFFFFFFFF

    def string(self, name: str) -> str:
        return string_of(self.field(name)) or ""


_EMPTY: Final = Node("", [])


@final
class MetadataTable:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._nodes: dict[str, Node] = {}

    def add_definitions(self, text: str, start: int, end: int) -> None:
        self._texts.update(_DEFINITION.findall(text, start, end))

    def node(self, reference: str) -> Node:
        """For `!7`, `!name`, or a node that is written in place."""
        node = self._nodes.get(reference)
        if node is None:
            node = self._nodes[reference] = _parse(self._texts.get(reference, reference))
        return node

    def module_flags(self) -> dict[str, int | str]:
        flags: dict[str, int | str] = {}
        for reference in self.node("!llvm.module.flags").items:
            items = self.node(reference).items
            if len(items) == 3:
                name, number, text = string_of(items[1]), integer_of(items[2]), string_of(items[2])
                value = text if number is None else number
                if name is not None and value is not None:
                    flags[name] = value
        return flags

    def integers(self, reference: str) -> list[int]:
        """Those among the items of a node."""
        numbers = [integer_of(item) for item in self.node(reference).items]
        return [number for number in numbers if number is not None]


def _parse(text: str) -> Node:
    opening = _OPENING.match(text)
    if opening is None:
        return _EMPTY
    items: list[str] = []
    start, depth = opening.end(), 0
    for match in _PUNCTUATION.finditer(text, start):
        sign = match[0]
        if sign == "(" or sign == "{":
            depth += 1
        elif depth and (sign == ")" or sign == "}"):
            depth -= 1
        elif not depth and not sign.startswith('"'):
            item = text[start : match.start()].strip()
            if item:
                items.append(item)
            if sign != ",":
                return Node(opening[1], items)
            start = match.end()
    return _EMPTY
