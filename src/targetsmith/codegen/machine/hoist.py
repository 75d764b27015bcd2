"""Move invariant instructions out of loops, and merge those that compute the same.

One pass in reverse post-order. An instruction goes to the least frequent block before a loop in
which its operands are ready; if an equal instruction dominates that place, it is dropped instead.
"""

from typing import Final, final

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.equality import fingerprint, is_same_operation
from targetsmith.codegen.machine.instruction import COPY, FIRST_VIRTUAL, UNDEFINED, Instr
from targetsmith.target.model import NONE

MOST_TWINS: Final = 8
"""How many equal instructions are searched for one that dominates."""


def hoist_and_merge(function: Function) -> None:
    _Hoister(function).run()


@final
class _Hoister:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._flow = Flow(function)
        count = len(function.allowed)
        self._homes = [0] * count
        """For each virtual register, the block that defines it."""
        self._renamed = list(range(FIRST_VIRTUAL, FIRST_VIRTUAL + count))
        self._feeds_phi = [False] * count
        self._known: dict[int, list[Instr]] = {}

    def run(self) -> None:
        blocks = self._function.blocks
        for block in blocks:
            for merge in block.merges:
                self._homes[merge.defs[0] - FIRST_VIRTUAL] = block.number
                for register in merge.uses:
                    if register >= FIRST_VIRTUAL:
                        self._feeds_phi[register - FIRST_VIRTUAL] = True
        for block in blocks:
            block.code = [instr for instr in block.code if self._stays(instr, block)]
        for block in blocks:
            for merge in block.merges:
                self._rename(merge)

    def _rename(self, instr: Instr) -> None:
        uses = instr.uses
        for index in range(len(uses)):
            if uses[index] >= FIRST_VIRTUAL:
                uses[index] = self._renamed[uses[index] - FIRST_VIRTUAL]

    def _stays(self, instr: Instr, block: Block) -> bool:
        self._rename(instr)
        home = block
        if self._is_movable(instr):
            home = self._best_home(instr, block)
            twins = self._known.setdefault(fingerprint(instr), [])
            twin = self._dominating_twin(instr, twins, home)
            if twin != NONE:
                self._renamed[instr.defs[0] - FIRST_VIRTUAL] = twin
                return False
            twins.append(instr)
        for register in instr.defs:
            if register >= FIRST_VIRTUAL:
                self._homes[register - FIRST_VIRTUAL] = home.number
        if home is not block:
            home.append([instr])
        return home is block

    def _is_movable(self, instr: Instr) -> bool:
        if instr.flags or len(instr.defs) != 1 or instr.defs[0] < FIRST_VIRTUAL:
            return False
        if instr.opcode is COPY or instr.opcode is UNDEFINED:
            return False
        if (
            not instr.uses
        ):  # for a phi, a constant costs no more than the copy that would replace it
            return not self._feeds_phi[instr.defs[0] - FIRST_VIRTUAL]
        return True

    def _best_home(self, instr: Instr, block: Block) -> Block:
        flow, best = self._flow, block
        loop = flow.loops.innermost[block.number]
        while loop is not None:
            for register in instr.uses:
                if register >= FIRST_VIRTUAL:
                    if flow.loops.contains(loop, self._homes[register - FIRST_VIRTUAL]):
                        return best
            before = flow.blocks[flow.dominators.parent[loop.header]]
            if before.frequency < best.frequency:
                best = before
            loop = loop.parent
        return best

    def _dominating_twin(self, instr: Instr, twins: list[Instr], home: Block) -> int:
        allowed = self._function.allowed
        for index in range(len(twins) - 1, max(-1, len(twins) - 1 - MOST_TWINS), -1):
            twin = twins[index]
            other = twin.defs[0] - FIRST_VIRTUAL
            if self._flow.dominators.dominates(
                self._homes[other], home.number
            ) and is_same_operation(twin, instr):
                if allowed[other] == allowed[instr.defs[0] - FIRST_VIRTUAL]:
                    return twin.defs[0]
        return NONE
