"""Merge the equal instructions that end several blocks with one successor, or several returns.

Blocks are grouped by their last instruction, and each group's common end becomes a block of its
own, whose predecessors are grouped in turn. That is linear. Unless size counts most, a merge must
not add a jump to a way that is often taken.
"""

from typing import Final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.equality import fingerprint, is_same_operation
from targetsmith.codegen.machine.instruction import RETURNS, Instr

RARELY: Final = 0.02
"""How often, for each entry to the function, an added jump may run."""
SHORTEST_RETURN: Final = 3
"""Instructions that are worth a jump to another block's copy of them."""


def merge_tails(function: Function) -> None:
    if function.calls_returns_twice:
        return
    returns = [b for b in function.blocks[1:] if b.code and b.code[-1].flags & RETURNS]
    for group in _groups(returns) if function.optimize_size else []:
        if _common_length(group) >= SHORTEST_RETURN:
            _split_off(function, group)
    pending = [block for block in function.blocks if len(block.predecessors) > 1]
    while pending:
        target = pending.pop()
        sources = [each for each in target.predecessors if _may_share(each, target)]
        busiest = max([each.frequency for each in sources], default=0.0)
        merged: set[Block] = set()
        for group in _groups(sources):
            frequencies = [each.frequency for each in group]
            added = 0.0 if max(frequencies) >= busiest else sum(frequencies) - max(frequencies)
            if function.optimize_size or added <= RARELY:
                pending.append(_split_off(function, group))
                merged.update(group)
                pending[-1].link(target)
        target.predecessors = [each for each in target.predecessors if each not in merged]


def _may_share(block: Block, target: Block) -> bool:
    """The entry has the prologue."""
    return block.number != 0 and block is not target and block.terminator() is None


def _groups(blocks: list[Block]) -> list[list[Block]]:
    """Of at least two blocks that end alike."""
    groups: list[list[Block]] = []
    similar: dict[int, list[list[Block]]] = {}
    for block in blocks:
        if block.code:
            known = similar.setdefault(fingerprint(block.code[-1]), [])
            group = next((each for each in known if _same(each[0].code[-1], block.code[-1])), None)
            if group is None:
                known.append([block])
                groups.append(known[-1])
            else:
                group.append(block)
    return [group for group in groups if len(group) > 1]


def _same(first: Instr, second: Instr) -> bool:
    return first.defs == second.defs and is_same_operation(first, second)


def _common_length(group: list[Block]) -> int:
    model, length = group[0].code, 1
    shortest = min([len(block.code) for block in group])
    while length < shortest and all(_same(model[-1 - length], b.code[-1 - length]) for b in group):
        length += 1
    return length


def _split_off(function: Function, group: list[Block]) -> Block:
    length, tail = _common_length(group), function.new_block()
    tail.code = group[0].code[-length:]
    tail.frequency = sum([block.frequency for block in group])
    for block in group:
        block.code = block.code[:-length]
        block.successors, block.chances = [], []
        block.link(tail)
    return tail
