"""The constraints of a statement, as the IR writes them: `=&r,=*m,0,{name},~{name}`."""

import re
from typing import Final, final

from targetsmith.codegen.errors import Unsupported

_CONSTRAINT: Final = re.compile(r"(?:\{[^}]*\}|[^,])+")
_PREFIX: Final = re.compile(r"[=~!]?[*&%]*")
_CODE: Final = re.compile(r"\{[^}]+\}|\d{1,6}|\^..|@\d|[A-Za-z<>]|\|", re.ASCII)


@final
class Constraint:
    def __init__(self, text: str) -> None:
        prefix = _PREFIX.match(text)
        assert prefix is not None
        self.is_output = "=" in prefix[0]
        self.is_clobber = "~" in prefix[0]
        self.is_label = "!" in prefix[0]
        self.is_indirect = "*" in prefix[0]
        """The argument is the operand's address."""
        self.is_early = "&" in prefix[0]
        self.commutes = "%" in prefix[0]
        """The operand may change places with the next."""
        self.alternatives = _alternatives(text, prefix.end())
        """In each, any of these will do: a constraint, an output's number, or `{register}`."""

    def codes(self, alternative: int) -> list[str]:
        return self.alternatives[alternative if len(self.alternatives) > 1 else 0]

    def text(self) -> str:
        """As C writes it."""
        return ",".join(["".join(codes) for codes in self.alternatives])


def read_constraints(text: str) -> list[Constraint]:
    return [Constraint(each) for each in _CONSTRAINT.findall(text)]


def _alternatives(text: str, position: int) -> list[list[str]]:
    alternatives: list[list[str]] = [[]]
    while position < len(text):
        found = _CODE.match(text, position)
        if found is None:
            raise Unsupported(f"the constraint '{text}' cannot have '{text[position]}'")
        code, position = found[0], found.end()
        if code == "|":
            alternatives.append([])
        elif code[0] == "@":  # the length of a name that follows
            alternatives[-1].append(text[position : position + int(code[1])])
            position += int(code[1])
        else:
            alternatives[-1].append(code.removeprefix("^"))
    if not all(all(codes) and bool(codes) for codes in alternatives):
        raise Unsupported(f"the constraint '{text}' allows nothing")
    return alternatives
