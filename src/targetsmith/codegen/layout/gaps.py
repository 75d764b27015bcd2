"""Leave the gaps that a CPU without interlocks needs between instructions.

`schedule` reorders each block, so that other work falls into the gaps. `fill_gaps` then puts nops
in what is left. A block starts with all that its predecessors leave pending, which is found by
iteration. Nothing is left pending across a call or a return, but what that instruction itself asks.
"""

from typing import Final, final

from targetsmith.codegen.accumulator.expansion import expand_routines
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.layout.branches import lengthen_branches
from targetsmith.codegen.layout.hazards import NOTHING, Hazards, Issued, Pending, aged
from targetsmith.codegen.layout.passing import Passed, is_barrier
from targetsmith.codegen.machine.instruction import CALLS, NO_NOPS, RETURNS, Instr
from targetsmith.codegen.select.rules import Rules
from targetsmith.target.model import NONE

_UNKNOWN: Final = Issued(NONE, -1, -1)
"""What runs after a call or a return."""

WINDOW: Final = 8
"""How many instructions one may be moved past."""


def schedule(function: Function, rules: Rules, hazards: Hazards) -> None:
    for block in function.blocks if hazards.gaps else []:
        waiting = [(instr, hazards.issued(instr)) for instr in reversed(block.code)]
        block.code, pending = [], NOTHING
        while waiting:
            instr, issued = waiting.pop(_best(waiting, pending, rules, hazards))
            block.code.append(instr)
            for each in issued:
                pending = hazards.after(aged(pending, hazards.wait(pending, each)), each)


def _best(
    waiting: list[tuple[Instr, list[Issued]]], pending: Pending, rules: Rules, hazards: Hazards
) -> int:
    """The next is last. Of those that need not wait, one that opens a gap goes first."""
    passed, best = Passed(rules.registers), NONE
    for index in range(len(waiting) - 1, max(-1, len(waiting) - 1 - WINDOW), -1):
        instr, issued = waiting[index]
        if is_barrier(instr) or instr.remarks:
            break
        if passed.allows(instr) and not hazards.wait(pending, issued[0]):
            if issued[-1].number in hazards.firsts:
                return index
            best = index if best == NONE else best
        passed.add(instr)
    return len(waiting) - 1 if best == NONE else best


def fill_gaps(function: Function, rules: Rules, hazards: Hazards) -> None:
    """Needs: final branches. Gives: branches that still reach."""
    while hazards.gaps:
        for block in function.blocks:
            block.code = [_own(instr) for instr in block.code]
        _Filler(function, rules, hazards).run()
        if not lengthen_branches(function, rules):
            return
        expand_routines(function, rules)  # of any jump through a register


def _own(instr: Instr) -> Instr:
    """Instructions may be shared."""
    own = instr.clone()
    own.delayed = instr.delayed
    return own


@final
class _Filler:
    def __init__(self, function: Function, rules: Rules, hazards: Hazards) -> None:
        self._function = function
        self._hazards = hazards
        nop = rules.target.nop
        self._nop_size = 0 if nop is None else rules.instructions[nop.instruction].size

    def run(self) -> None:
        blocks, outside = self._function.blocks, self._hazards.after_transfer
        on_entry = [outside] + [NOTHING] * (len(blocks) - 1)
        stale = set(blocks)
        while stale:
            for block in blocks:
                if block in stale:
                    stale.remove(block)
                    left = self._fill(block, on_entry[block.number])
                    for successor in block.successors:
                        if not left <= on_entry[successor.number]:
                            on_entry[successor.number] |= left
                            stale.add(successor)

    def _fill(self, block: Block, pending: Pending) -> Pending:
        """Gives what is pending on any way out. An instruction waits at its start if it can."""
        hazards, left = self._hazards, NOTHING
        for instr in block.code:
            issued, nops = hazards.issued(instr), []
            ahead = [*issued, _UNKNOWN] if instr.flags & (CALLS | RETURNS) else issued
            for index, each in enumerate(issued):
                end = _end_of_run(ahead, index) if index else len(ahead)
                waits = [hazards.wait(pending, ahead[n]) - n + index for n in range(index, end)]
                nops.append(0 if each.is_in_slot else max(waits))
                pending = hazards.after(aged(pending, nops[-1]), each)
                left |= pending if each.may_leave else NOTHING
            if instr.flags & CALLS:
                pending |= hazards.after_transfer
            if any(nops) and not self._nop_size:
                advice = "name the instruction that does nothing with a Nop record"
                raise Incomplete(f"nothing can fill the gap before {instr.opcode.name}", advice)
            instr.nops = nops if any(nops) else NO_NOPS
            instr.nops_size = sum(nops) * self._nop_size
        return left | pending


def _end_of_run(ahead: list[Issued], index: int) -> int:
    """After what follows an instruction at once: its delay slot, and another function's first."""
    end = index + 1
    while end < len(ahead) and (ahead[end].is_in_slot or ahead[end] is _UNKNOWN):
        end += 1
    return end
