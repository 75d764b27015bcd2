"""Move instructions down to where their results are needed, and drop those that nothing needs.

One backward pass. An instruction goes to the block that dominates all its uses, if that runs less
often. Within a block, the step of a loop's variable goes after the last use of the old value, so
that both can have one register.
"""

from typing import Final, final

from targetsmith.codegen.flow import Flow, sort_blocks, split_edge
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.instruction import (
    COPY,
    ENDS_BLOCK,
    FIRST_VIRTUAL,
    HAS_EFFECT,
    Instr,
)
from targetsmith.target.model import NONE

WORTH_SINKING: Final = 0.9
"""The new block must run at most this much as often as the old one."""
EDGE_CHANCE_FOR_CONSTANTS: Final = 0.45
"""An edge that is taken less often gets a block of its own for the constants of its phis."""


def sink(function: Function) -> None:
    _split_rare_edges(function)
    _Sinker(function).run()
    for block in function.blocks:
        _delay_steps(block)


def _split_rare_edges(function: Function) -> None:
    made_here = [NONE] * len(function.allowed)
    for block in function.blocks:
        if len(block.successors) > 1:
            for instr in block.code:
                if (
                    not instr.uses
                    and not instr.flags
                    and instr.defs
                    and instr.defs[0] >= FIRST_VIRTUAL
                ):
                    made_here[instr.defs[0] - FIRST_VIRTUAL] = block.number
    edges: list[tuple[Block, Block]] = []
    for block in function.blocks:
        if block.merges and len(block.predecessors) > 1:
            for index, source in enumerate(block.predecessors):
                values = [merge.uses[index] - FIRST_VIRTUAL for merge in block.merges]
                count = len([v for v in values if v >= 0 and made_here[v] == source.number])
                if count and len(source.successors) > 2:
                    edges.append((source, block))
                elif count:
                    chance = source.chances[source.edge_to(block)]
                    if chance * (count + 1) < 2 * EDGE_CHANCE_FOR_CONSTANTS * count:
                        edges.append((source, block))
    for source, block in edges:
        split_edge(function, source, block)
    if edges:
        sort_blocks(function)


@final
class _Sinker:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._flow = Flow(function)
        self._needed_in = [NONE] * len(function.allowed)
        """For each virtual register, the block that dominates its uses so far."""
        self._arrivals: list[list[Instr]] = [[] for _ in function.blocks]

    def run(self) -> None:
        blocks = self._function.blocks
        for block in blocks:
            for merge in block.merges:
                for index, register in enumerate(merge.uses):
                    self._note_use(register, block.predecessors[index].number)
        for block in reversed(blocks):
            kept = [instr for instr in reversed(block.code) if self._stays(instr, block)]
            kept.reverse()
            block.code = kept
        for block, arrivals in zip(blocks, self._arrivals, strict=True):
            if arrivals:
                arrivals.reverse()
                block.code = arrivals + block.code

    def _note_use(self, register: int, block: int) -> None:
        if register >= FIRST_VIRTUAL:
            so_far = self._needed_in[register - FIRST_VIRTUAL]
            if so_far != block:
                common = (
                    block
                    if so_far == NONE
                    else self._flow.dominators.common_dominator(so_far, block)
                )
                self._needed_in[register - FIRST_VIRTUAL] = common

    def _stays(self, instr: Instr, block: Block) -> bool:
        home = block
        if len(instr.defs) == 1 and instr.defs[0] >= FIRST_VIRTUAL and not instr.flags & HAS_EFFECT:
            needed_in = self._needed_in[instr.defs[0] - FIRST_VIRTUAL]
            if needed_in == NONE:
                return False
            if needed_in != block.number and not instr.flags and instr.opcode is not COPY:
                home = self._best_home(block, needed_in)
        for register in instr.uses:
            self._note_use(register, home.number)
        if home is not block:
            self._arrivals[home.number].append(instr)
        return home is block

    def _best_home(self, block: Block, needed_in: int) -> Block:
        flow = self._flow
        loop = flow.loops.innermost[needed_in]
        while loop is not None and not flow.loops.contains(loop, block.number):
            needed_in = flow.dominators.parent[loop.header]
            loop = flow.loops.innermost[needed_in]
        home = flow.blocks[needed_in]
        return home if home.frequency <= WORTH_SINKING * block.frequency else block


def _delay_steps(block: Block) -> None:
    steps: dict[int, int] = {}
    for successor in block.successors:
        if successor.number <= block.number and successor.merges:
            edge = successor.edge_from(block)
            for merge in successor.merges:
                steps[merge.uses[edge]] = merge.defs[0]
    if not steps:
        return
    code = block.code
    for index in range(len(code) - 1, -1, -1):
        instr = code[index]
        if (
            len(instr.defs) == 1
            and not instr.flags
            and instr.defs[0] in steps
            and instr.opcode is not COPY
        ):
            place = _after_last_use(code, index, steps[instr.defs[0]])
            code.insert(place, code.pop(index))


def _after_last_use(code: list[Instr], step: int, old: int) -> int:
    """Where a step can go so that the old value is not needed after it; else where it is."""
    new, last = code[step].defs[0], step
    is_needed = False
    for index in range(step + 1, len(code)):
        uses = code[index].uses
        is_needed = is_needed or new in uses
        if old in uses:
            fills_register = code[index].opcode is COPY and code[index].defs[0] < FIRST_VIRTUAL
            if is_needed or fills_register or code[index].flags & ENDS_BLOCK:
                return step
            last = index
    return last
