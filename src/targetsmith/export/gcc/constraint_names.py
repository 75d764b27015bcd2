"""The names that GCC lets a port give to a constraint."""

import re
from collections.abc import Iterable
from typing import Final

COMMON: Final = "rmoV<>pisnEFX"
"""What GCC defines for every port."""


def reserved_for(name: str) -> str:
    """The only kind of expression that a constraint of this name may match, if there is one."""
    return "const_int" if name[0] in "IJKLMNOP" else "const_double" if name[0] in "GH" else ""


def objection(name: str, code: str, others: Iterable[str]) -> str:
    """Why GCC refuses a constraint that matches `code` beside the others; empty if it does not."""
    if not re.fullmatch(r"[A-Za-z0-9_<>]+", name):
        return "has other characters than letters, digits, '_', '<' and '>'"
    if name[0] == "g":
        return "starts with 'g', which GCC keeps for itself"
    if reserved_for(name) not in ("", code):
        return f"starts with '{name[0]}', which is reserved for a {reserved_for(name)}"
    for other in others:
        if other == name:
            return "is already defined"
        if other.startswith(name):
            return f"is a prefix of '{other}'"
        if name.startswith(other):
            return f"has '{other}' as a prefix"
        if other[0] == name[0] and len(other) != len(name):
            return f"starts like '{other}', but has another length"
    return ""
