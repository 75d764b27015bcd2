"""Operations on vectors, which work on each lane by itself. Lane 0 is the lowest bits."""

import re
from collections.abc import Callable
from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target.reader.semantics.terms import Mistake, Term, combined, extracted
from targetsmith.target.reader.trees import Tree
from targetsmith.target.semantics import CONCAT, Value

UNDECIDED: Final = -1
"""The lane of a register whose class has vectors of several kinds."""

_VECTOR_NAME: Final = re.compile(r"(?:nx)?v\d+[if](\d+)")


def lane_of(types: list[Record]) -> int:
    """Of a value that may have any of these types; 0 if the first is no vector."""
    found = [_VECTOR_NAME.fullmatch(each.name) for each in types]
    if not found or found[0] is None:
        return 0
    return int(found[0][1]) if len({each[1] for each in found if each}) == 1 else UNDECIDED


def passed_on(casts: tuple[Record, ...], tree: Tree) -> Tree:
    """An operand has the vector type of the result, unless it has a cast of its own."""
    vectors = tuple([cast for cast in casts if lane_of([cast])])
    return tree if tree.casts or tree.number is not None else tree._replace(casts=vectors[:1])


def scalar(term: Term, user: str) -> Term:
    if term.lane:
        raise Mistake(f"{user} cannot take the vector {term.label}: 'bitconvert' gives its bits")
    return term


def lanewise(label: str, operands: list[Term], make: Callable[[list[Value]], Value]) -> Term:
    """As `combined`. Beside a vector, a number or an immediate is the same in every lane."""
    whole, lane = combined(label, operands, make), max(each.lane for each in operands)
    if lane <= 0:
        if any(each.lane for each in operands):
            raise Mistake(f"the lanes of {label} are unknown: give it a cast, as in (v4i32 ...)")
        return whole

    def make_all(width: int) -> Value:
        columns = [_lanes(each, width, lane, label) for each in operands]
        results = [make(list(row)) for row in zip(*columns, strict=True)]
        return Value(CONCAT, width, 0, tuple(results[::-1]))

    return whole._replace(make=make_all, lane=lane)


def _lanes(term: Term, width: int, lane: int, user: str) -> list[Value]:
    if not term.width and not term.is_vague:
        return [term.make(lane)] * (width // lane)
    value = term.at(width, user)
    if value.operation == CONCAT and all(part.type == lane for part in value.children):
        return list(value.children[::-1])
    return [extracted(value, low, lane) for low in range(0, width, lane)]
