"""Merge the chains of all programs on a target, and choose those that gain most.

Chains that differ only in constants also compete as one, with immediate operands. Each program
weighs the same, however long it runs. The choice is greedy, and an instruction of a program counts
for only one choice, so the list holds no parts of what is higher up in it.
"""

from collections.abc import Callable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import Final, NamedTuple

from targetsmith.target import operations as op
from targetsmith.workbench.compare.chains import Chains, Occurrence
from targetsmith.workbench.compare.trees import IMMEDIATE, Tree

MOST_IMMEDIATES: Final = 2
MOST_IMMEDIATE_BITS: Final = 12
IMMEDIATE_DISCOUNT: Final = 0.9
"""Immediate operands take opcode space, so they must gain clearly more than fixed constants."""


class Range(NamedTuple):
    is_signed: bool
    bits: int


class Design(NamedTuple):
    """What a new instruction computes."""

    tree: Tree
    immediates: tuple[Range, ...]
    cycles: int


class Use(NamedTuple):
    program: str
    occurrence: Occurrence
    share: float
    """What it saves, as a part of all programs' cycles."""


class Choice(NamedTuple):
    design: Design
    uses: list[Use]
    """The hottest first."""


def choices(chains: Mapping[str, Chains], cycles: Mapping[str, int]) -> list[Choice]:
    """All there are, with uses that may overlap. Both arguments are by program."""
    shapes: dict[Tree, dict[Tree, list[Use]]] = {}
    for program, own in chains.items():
        whole = cycles[program] * len(chains)
        for tree, occurrences in own.items():
            uses = shapes.setdefault(tree.without(op.CONSTANT), {}).setdefault(tree, [])
            uses += [Use(program, each, each.saved_cycles / whole) for each in occurrences]
    found: list[Choice] = []
    for variants in shapes.values():
        found += [_choice(tree, (), uses) for tree, uses in variants.items()]
        found += _generalised(variants)
    return found


def _choice(tree: Tree, immediates: tuple[Range, ...], uses: list[Use]) -> Choice:
    uses = sorted(uses, key=lambda use: -use.share)
    return Choice(Design(tree, immediates, uses[0].occurrence.cycles), uses)


def _generalised(variants: dict[Tree, list[Use]]) -> list[Choice]:
    """From the hottest variant on, take in each that fits. Each size of operands is a choice."""
    first, *others = sorted(variants, key=lambda tree: -sum([u.share for u in variants[tree]]))
    columns = [{leaf.detail} for leaf in first.leaves(op.CONSTANT)]
    uses, found = variants[first].copy(), {}
    for tree in others:
        leaves = tree.leaves(op.CONSTANT)
        wider = [column | {leaf.detail} for column, leaf in zip(columns, leaves, strict=True)]
        ranges = {index: _range(column) for index, column in enumerate(wider) if len(column) > 1}
        bits = sum([each.bits for each in ranges.values()])
        if len(ranges) <= MOST_IMMEDIATES and bits <= MOST_IMMEDIATE_BITS:
            columns = wider
            uses += variants[tree]
            found[tuple(ranges.items())] = len(uses)
    return [
        _choice(_with_immediates(first, list(dict(key))), tuple(dict(key).values()), uses[:count])
        for key, count in found.items()
    ]


def _range(values: set[int]) -> Range:
    is_signed = min(values) < 0
    return Range(is_signed, max([max(v, ~v).bit_length() for v in values]) + is_signed)


def _with_immediates(tree: Tree, positions: list[int]) -> Tree:
    seen: list[Tree] = []

    def changed(node: Tree) -> Tree:
        if node.operation == op.CONSTANT:
            seen.append(node)
            if len(seen) - 1 in positions:
                return Tree(IMMEDIATE, node.type, positions.index(len(seen) - 1))
        return node

    return tree.rewritten(changed)


def best(found: Sequence[Choice], count: int, is_wanted: Callable[[Design], bool]) -> list[Choice]:
    """A choice's worth only falls as others are taken, so few need to be looked at again."""
    taken: set[tuple[str, int]] = set()
    chosen: list[Choice] = []
    queue = [(-_worth(choice), index) for index, choice in enumerate(found)]
    heapify(queue)
    while queue and len(chosen) < count:
        index = heappop(queue)[1]
        choice, places = _apart(found[index], taken)
        if queue and (-_worth(choice), index) > queue[0]:
            heappush(queue, (-_worth(choice), index))
        elif choice.uses and is_wanted(choice.design):
            chosen.append(choice)
            taken |= places
    return sorted(chosen, key=lambda choice: -sum([use.share for use in choice.uses]))


def _worth(choice: Choice) -> float:
    discount = IMMEDIATE_DISCOUNT ** len(choice.design.immediates)
    return sum([use.share for use in choice.uses]) * discount


def _apart(choice: Choice, taken: set[tuple[str, int]]) -> tuple[Choice, set[tuple[str, int]]]:
    """With only uses that overlap neither what is taken nor each other, and their places."""
    places: set[tuple[str, int]] = set()
    uses = []
    for use in choice.uses:
        own = {(use.program, address) for address in use.occurrence.addresses}
        if own.isdisjoint(taken) and own.isdisjoint(places):
            places |= own
            uses.append(use)
    return choice._replace(uses=uses), places
