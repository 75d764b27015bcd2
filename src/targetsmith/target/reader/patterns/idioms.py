"""What a pattern spells out, as the one operation that the front end makes of it."""

from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.selection import Match
from targetsmith.target.types import signed


def as_one_operation(match: Match, register_types: frozenset[int], shifts_wrap: bool) -> Match:
    """The children are already in this form."""
    code, children = match.operation, match.children
    if any(child.children and child.slot != NONE for child in children):
        return match  # the result may use what would be dropped
    if code == op.SELECTCC and match.detail & 7 in (op.LT, op.LE, op.GT, op.GE):
        return match if match.detail & op.FLOAT else _choice(match)
    if code == op.SMAX or code == op.OR:
        for first, second in (children, children[::-1]):
            if code == op.SMAX and _is_negation(second, first):
                return _become(match, op.ABS, first)
            if code == op.OR and _is_rotation(first, second, shifts_wrap):
                rotation = op.ROTL if first.operation == op.SHL else op.ROTR
                return _become(match, rotation, *first.children)
    if (code == op.FP_TO_SINT or code == op.FP_TO_UINT) and children[0].operation == op.FINTEGRAL:
        return match._replace(detail=children[0].detail, children=children[0].children)
    if code == op.SUB and _is_fixed(children[1]):
        negated = _number(match.type, -(children[1].value or 0))
        return _become(match, op.ADD, children[0], negated)
    if (code == op.SEXT or code == op.ZEXT) and children[0].operation == op.TRUNC:
        bits, source = children[0].type, children[0].children[0]
        if source.type == match.type and bits not in register_types:
            if code == op.SEXT:
                return _become(match, op.SEXT_INREG, source)._replace(detail=bits)
            return _become(match, op.AND, source, _number(match.type, (1 << bits) - 1))
    return match


def _become(match: Match, operation: int, *children: Match) -> Match:
    return match._replace(operation=operation, detail=0, children=children)


def _number(type: int, value: int) -> Match:
    return Match(op.CONSTANT, type, 0, (), NONE, signed(value, type), (), False)


def _is_fixed(match: Match) -> bool:
    return match.operation == op.CONSTANT and match.value is not None and match.slot == NONE


def _is_same(first: Match, again: Match) -> bool:
    """Whether the second matches just what the first did, and asks no more of it."""
    if first.slot != NONE:
        is_bare = again.operation == op.VALUE and again.value is None
        return first == again or (is_bare and again.slot == first.slot)
    if not first.children:
        return _is_fixed(first) and first == again
    if first._replace(children=()) != again._replace(children=()):
        return False
    return all(_is_same(child, again.children[i]) for i, child in enumerate(first.children))


def _is_negation(match: Match, of: Match) -> bool:
    if match.operation != op.SUB or match.children[0] != _number(match.type, 0):
        return False
    return _is_same(of, match.children[1])


def _choice(match: Match) -> Match:
    left, right, if_less, otherwise = match.children
    if not match.detail & op.LESS:
        if_less, otherwise = otherwise, if_less
    is_unsigned = match.detail & op.UNSIGNED
    if _is_same(left, if_less) and _is_same(right, otherwise):
        return _become(match, op.UMIN if is_unsigned else op.SMIN, left, right)
    if _is_same(right, if_less) and _is_same(left, otherwise):
        return _become(match, op.UMAX if is_unsigned else op.SMAX, left, right)
    if not is_unsigned and right == _number(right.type, 0):
        if _is_negation(if_less, left) and _is_same(left, otherwise):
            return _become(match, op.ABS, left)
    return match


def _is_rotation(along: Match, back: Match, shifts_wrap: bool) -> bool:
    if {along.operation, back.operation} != {op.SHL, op.SRL}:
        return False
    (value, amount), (again, rest) = along.children, back.children
    if not _is_same(value, again):
        return False
    if _is_fixed(amount) and _is_fixed(rest):
        return along.operation == op.SHL and (amount.value or 0) + (rest.value or 0) == along.type
    if rest.operation != op.SUB or not _is_same(amount, rest.children[1]):
        return False
    if rest.children[0] == _number(rest.type, along.type):
        return shifts_wrap or amount.operation == op.CONSTANT
    return shifts_wrap and rest.children[0] == _number(rest.type, 0)
