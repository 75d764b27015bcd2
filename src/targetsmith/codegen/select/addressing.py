"""Keep the patterns of one code model: absolute addresses, or those that count from the pc."""

from targetsmith.target import operations as op
from targetsmith.target.selection import Match, Pattern


def addressed(patterns: list[Pattern], is_relative: bool) -> list[Pattern]:
    """In those that are kept, every SYMBOL is a plain one. A direct call suits both models."""
    kept: list[Pattern] = []
    for pattern in patterns:
        details = [detail for root in pattern.roots for detail in _symbol_details(root)]
        if is_relative and _is_direct_call(pattern.roots[0]):  # only it can go through a stub
            kept.append(pattern._replace(added_complexity=pattern.added_complexity + 1))
        elif not details:
            kept.append(pattern)
        elif all(bool(detail) == is_relative for detail in details):
            kept.append(pattern._replace(roots=tuple([_plain(root) for root in pattern.roots])))
    return kept


def _is_direct_call(match: Match) -> bool:
    is_call = match.operation == op.CALL or match.operation == op.TAIL_CALL
    return is_call and match.children[0].operation == op.SYMBOL


def _symbol_details(match: Match) -> list[int]:
    if match.operation == op.SYMBOL:
        return [match.detail]
    if _is_direct_call(match):
        return []
    return [detail for child in match.children for detail in _symbol_details(child)]


def _plain(match: Match) -> Match:
    if match.operation == op.SYMBOL:
        return match._replace(detail=0)
    return match._replace(children=tuple([_plain(child) for child in match.children]))
