"""Choose the order of blocks, so that as few jumps as possible are executed.

Edges are taken in the order of what falling through them saves, and join chains of blocks (Pettis
and Hansen). A branch needs a jump only if neither successor follows it, so a loop ends up rotated
with its test last. Before that, empty blocks are bypassed; after it, a jump to a tiny block that
leaves by a branch or a return is replaced by a copy of that block.
"""

from typing import Final

from targetsmith.codegen.flow import remove_edge, sort_blocks
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.instruction import CALLS, RETURNS
from targetsmith.codegen.select.rules import Rules

TAKEN_BRANCH_COST: Final = 0.1
"""In jumps, where the description gives no penalty. It makes the likelier successor follow."""
COLD: Final = 0.2
"""A successor with less chance than this is not kept in line just to save a jump."""
LONGEST_COPIED_BLOCK: Final = 3


def order_blocks(function: Function, rules: Rules) -> None:
    _bypass_empty_blocks(function)
    penalty = rules.target.pipeline.taken_branch
    _chain(function, max(TAKEN_BRANCH_COST, penalty / (1 + penalty)))
    if not function.optimize_size:
        _copy_tiny_blocks(function)


def _bypass_empty_blocks(function: Function) -> None:
    sort_blocks(function)
    exits: dict[Block, set[Block]] = {}
    for block in reversed(function.blocks):
        if block.code or block.label or len(block.successors) != 1 or block.successors[0] is block:
            continue
        target = block.successors[0]
        for source in block.predecessors.copy():
            if source not in exits:
                exits[source] = set(source.successors)
            if target not in exits[source]:
                exits[source].add(target)
                source.redirect(block, target)
                block.forget_source(source)
                target.predecessors.append(source)
            elif source.table is None and not source.falls_through():  # both ways lead there
                remove_edge(source, block)
                source.code.pop()
            else:
                continue
            exits[source].remove(block)
    sort_blocks(function)


def _saving(block: Block, edge: int, taken_cost: float) -> float:
    """What a branch gains by falling through to one successor, each time that it runs."""
    target, other, chances = block.successors[edge], block.successors[1 - edge], block.chances
    if len(target.predecessors) > 1 and len(other.predecessors) == 1 and chances[1 - edge] > COLD:
        return taken_cost * (chances[edge] - chances[1 - edge])  # the other is sure to be free
    saving = min(chances) + taken_cost * chances[edge]
    return saving / 2 if target.number <= block.number else saving


def _chain(function: Function, taken_cost: float) -> None:
    blocks = function.blocks
    edges: list[tuple[float, int, int]] = []
    for block in blocks:
        branch = block.terminator()
        if (branch is None and block.successors) or block.falls_through():
            edges.append((-block.frequency * (1 + 1e-6), block.number, block.successors[-1].number))
        elif branch is not None and branch.opcode.destination >= 0:
            for index in range(0 if branch.opcode.inverse is not None else 1, 2):
                weight = block.frequency * _saving(block, index, taken_cost)
                edges.append((-weight, block.number, block.successors[index].number))
    edges.sort()
    following = [-1] * len(blocks)
    other_end = list(range(len(blocks)))
    """For the first and the last block of a chain, the other of the two."""
    is_head = [True] * len(blocks)
    for _, source, target in edges:
        if following[source] < 0 and is_head[target] and other_end[source] != target:
            following[source], is_head[target] = target, False
            head, tail = other_end[source], other_end[target]
            other_end[head], other_end[tail] = tail, head
    ordered: list[Block] = []
    for number in range(len(blocks)):
        at = number if is_head[number] else -1
        while at >= 0:
            ordered.append(blocks[at])
            at = following[at]
    function.set_blocks(ordered)


def _copy_tiny_blocks(function: Function) -> None:
    blocks = function.blocks
    for block in blocks:
        if len(block.successors) != 1 or block.terminator() is not None:
            continue
        target = block.successors[0]
        if target.number != block.number + 1 and _is_worth_copying(block, target):
            remove_edge(block, target)
            block.code += [instr.clone() for instr in target.code]
            for successor, chance in zip(target.successors, target.chances, strict=True):
                block.link(successor, chance)
    function.set_blocks([block for block in blocks if block.predecessors or block.number == 0])


def _is_worth_copying(block: Block, target: Block) -> bool:
    last = target.terminator()
    if last is None or target is block or len(target.predecessors) == 1 or target.table is not None:
        return False
    if len(target.code) > LONGEST_COPIED_BLOCK or any(instr.flags & CALLS for instr in target.code):
        return False
    if any(instr.opcode.statement is not None for instr in target.code):
        return False
    if last.flags & RETURNS:
        return True
    if last.opcode.inverse is None:
        return False
    return block.frequency >= 1 or any(
        each.number == block.number + 1 for each in target.successors
    )
