"""Typed nodes as `Match` trees in the canonical forms of `operations`, and their commuted forms."""

from itertools import product
from typing import Final, final

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.reader import nodes
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.patterns.idioms import as_one_operation
from targetsmith.target.reader.patterns.matches import Node
from targetsmith.target.selection import Match
from targetsmith.target.snippets import Snippet
from targetsmith.target.types import VOID, bit_width, signed, type_name

MAX_FORMS: Final = 256
"""Of one tree. Any further orders of its operands are left out."""
_COMPARISONS: Final = (op.SETCC, op.SELECTCC, op.BRCC)
_TO_FLOATS: Final = (op.BITCONVERT, op.SINT_TO_FP, op.UINT_TO_FP)
_FROM_FLOATS: Final = (op.BITCONVERT, op.FP_TO_SINT, op.FP_TO_UINT)


@final
class Finisher:
    def __init__(self, description: Description) -> None:
        self._description = description
        self._tests: dict[tuple[Record, int], tuple[Snippet, ...]] = {}
        self._types = frozenset([each for group in description.classes for each in group.types])
        arithmetic = description.active("Arithmetic")
        self._shifts_wrap = bool(arithmetic) and arithmetic[-1].get_bool("ShiftAmountsWrap")

    def finish(self, node: Node, owner: Record, first_slot: int) -> Match:
        """With the types that are now chosen, and `first_slot` exchanged with slot 0."""
        children = tuple([self.finish(child, owner, first_slot) for child in node.children])
        value_type = VOID if node.type is None else node.type.type
        slot = {0: first_slot, first_slot: 0}.get(node.slot, node.slot)
        match = Match(
            node.operation, value_type, node.detail, children, slot, node.value, (), node.one_use
        )
        if node.operation == op.CONSTANT:
            return self._constant(match, node, owner)
        if node.condition is not None:
            match = match._replace(detail=nodes.condition(node.condition, children[0].type < 0))
        if op.LOAD <= node.operation <= op.STORE:
            return _access(match, node.is_narrow, owner)
        if node.operation == op.SEXT_INREG and not 0 < node.detail < value_type:
            reason = (
                f"sext_inreg from {type_name(node.detail)} does nothing in {type_name(value_type)}"
            )
            raise Unsupported(reason, owner.place)
        return _narrow(as_one_operation(_with_typed_amount(match), self._types, self._shifts_wrap))

    def _constant(self, match: Match, node: Node, owner: Record) -> Match:
        bits, value = match.type, match.value
        if value is not None and not -(1 << (bits - 1)) <= value < 1 << bits:
            raise Unsupported(f"{value} does not fit in {type_name(bits)}", owner.place)
        tests: list[Snippet] = []
        for fragment in node.fragments:
            if (fragment, bits) not in self._tests:
                self._tests[fragment, bits] = self._description.tests(fragment, bits)
            tests += self._tests[fragment, bits]
        return match._replace(value=value and signed(value, bits), tests=tuple(tests))


def _access(match: Match, is_narrow: bool, owner: Record) -> Match:
    value_type = match.children[0].type if match.operation == op.STORE else match.type
    width = bit_width(value_type)
    if match.detail > width or (not is_narrow and match.detail not in (0, width)):
        reason = f"an access of {match.detail} bits does not suit {type_name(value_type)}"
        raise Unsupported(reason, owner.place)
    if match.detail in (0, width):
        operation = op.STORE if match.operation == op.STORE else op.LOAD
        return match._replace(operation=operation, detail=width)
    return match


def _with_typed_amount(match: Match) -> Match:
    """A constant amount has the type of what is shifted, whatever its operand says."""
    if op.SHL <= match.operation <= op.ROTR or match.operation in (op.FSHL, op.FSHR):
        amount = match.children[-1]
        if amount.operation == op.CONSTANT:
            return match._replace(children=(*match.children[:-1], amount._replace(type=match.type)))
    return match


def _narrow(match: Match) -> Match:
    """An operation at a narrow width whose result is sign-extended, or a float, is a NARROW one."""
    if not match.children or match.children[0].slot != NONE:
        return match
    inner = match.children[0]
    if match.operation in _TO_FLOATS and inner.operation == op.TRUNC:
        operation = op.NARROW + match.operation
        return match._replace(operation=operation, detail=inner.type, children=inner.children)
    if match.operation not in (op.SEXT, op.SEXT_INREG):
        return match
    operation = op.NARROW + inner.operation
    if match.operation == op.SEXT and inner.operation in _FROM_FLOATS and not inner.detail:
        return match._replace(operation=operation, detail=inner.type, children=inner.children)
    if match.operation == op.SEXT_INREG:
        if inner.operation in (op.ADD, op.SUB, op.MUL):
            return match._replace(operation=operation, children=inner.children)
        return match
    wide = _on_wide_operands(inner, match.type)
    if wide is None:
        return match
    return match._replace(operation=operation, detail=inner.type, children=wide)


def _on_wide_operands(match: Match, type: int) -> tuple[Match, ...] | None:
    """For a narrow operation, wide trees whose low bits are its operands."""
    if not op.ADD <= match.operation <= op.USUBSAT and not op.FSHL <= match.operation <= op.CTPOP:
        return None
    wide: list[Match] = []
    for child in match.children:
        if child.operation == op.CONSTANT:
            wide.append(child._replace(type=type))
        elif child.operation == op.TRUNC and child.children[0].type == type:
            wide.append(child.children[0])
        else:
            operands = _on_wide_operands(child, type) if child.slot == NONE else None
            if operands is None:
                return None
            wider = child._replace(type=type, children=operands)
            if child.operation > op.XOR:  # its low bits depend on its width
                wider = wider._replace(operation=op.NARROW + child.operation, detail=child.type)
            wide.append(wider)
    return tuple(wide)


def commuted(roots: tuple[Match, ...]) -> list[tuple[Match, ...]]:
    """The roots with their operands in every order that gives other trees, this order first."""
    forms: dict[object, tuple[Match, ...]] = {}
    for form in _combined([_orders(root) for root in roots]):
        slots: dict[int, int] = {}
        forms.setdefault(tuple([_shape(root, slots) for root in form]), form)
    return list(forms.values())


def _combined(choices: list[list[Match]]) -> list[tuple[Match, ...]]:
    return [form for _, form in zip(range(MAX_FORMS), product(*choices), strict=False)]


def _orders(match: Match) -> list[Match]:
    if not match.children:
        return [match]
    is_comparison = match.operation in _COMPARISONS
    may_swap = is_comparison or match.operation in op.COMMUTATIVE or match.operation == op.FMA
    orders: list[Match] = []
    for children in _combined([_orders(child) for child in match.children]):
        constants = [child.operation == op.CONSTANT for child in children[:2]]
        if not may_swap or constants != [True, False]:
            orders.append(match._replace(children=children))
        if may_swap and constants != [False, True]:
            detail = op.swapped(match.detail) if is_comparison else match.detail
            exchanged = (children[1], children[0], *children[2:])
            orders.append(match._replace(detail=detail, children=exchanged))
    return orders


def _shape(match: Match, slots: dict[int, int]) -> object:
    """The tree with its slots numbered in the order in which they turn up."""
    slot = NONE if match.slot == NONE else slots.setdefault(match.slot, len(slots))
    children = tuple([_shape(child, slots) for child in match.children])
    return match.operation, match.type, match.detail, slot, match.value, match.tests, children
