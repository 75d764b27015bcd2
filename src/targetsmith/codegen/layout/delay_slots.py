"""Fill delay slots with useful work, by bundling an instruction with each branch, jump or call.

The best filler is an earlier instruction of the same block that nothing in between depends on.
Failing that, it is one from the start of a successor: moved where no other edge leads there, and
otherwise copied, with the branch aimed past it. Since a slot runs on both ways out of a conditional
branch, such an instruction must be harmless on the other. A slot that stays empty gets a nop.
Needs: final branches. Gives: no longer code, and branches that still reach.
"""

from typing import Final, final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.layout.branches import block_addresses, label_of, reaches
from targetsmith.codegen.layout.hazards import Hazards
from targetsmith.codegen.layout.passing import Passed, is_barrier, writes
from targetsmith.codegen.machine.instruction import (
    IMMEDIATE,
    Instr,
    Opcode,
)
from targetsmith.codegen.machine.physical import LiveUnits
from targetsmith.codegen.registers import RegisterFile
from targetsmith.mc.instruction import Expression
from targetsmith.target.model import NONE

FARTHEST_FILLER: Final = 12
"""How many instructions a filler may be moved past."""


def fill_delay_slots(function: Function, registers: RegisterFile, hazards: Hazards) -> None:
    if any(_slot_size(instr.opcode) for block in function.blocks for instr in block.code):
        _Filler(function, registers, hazards).run()


def _slot_size(opcode: Opcode) -> int:
    """Of the slot at the end of an opcode, if every way through the opcode runs it."""
    parts = opcode.parts
    if not parts or not parts[-1].delay_size:
        return 0
    for part in parts[:-1]:
        if (IMMEDIATE, opcode.destination) in zip(part.sources, part.indices, strict=True):
            return 0
    return parts[-1].delay_size


def _fits_slot(instr: Instr, size: int) -> bool:
    parts = instr.opcode.parts
    only = parts[0].instruction
    is_single = len(parts) == 1 and len(only.expansion) <= 1
    return is_single and only.size == size and not only.has_side_effects


@final
class _Filler:
    def __init__(self, function: Function, registers: RegisterFile, hazards: Hazards) -> None:
        self._hazards = hazards
        self._function = function
        self._registers = registers
        self._live_on_entry = LiveUnits(function, registers).on_entry
        addresses = block_addresses(function)
        self._starts, self._ends = addresses[:-1], addresses[1:]
        """Of the blocks before any filling, after which no distance is longer."""
        self._heads: dict[int, Block] = {}
        """By a block's number, the new block that holds what was its first instruction."""

    def run(self) -> None:
        blocks = self._function.blocks
        for block in blocks:
            position = 0
            while position < len(block.code):
                if not self._fill_from_before(block.code, position):
                    position += 1
        for block in sorted(blocks, key=lambda each: -each.frequency):
            self._fill_from_after(block)
        laid_out: list[Block] = []
        for block in blocks:
            head = self._heads.get(block.number)
            laid_out += [block] if head is None else [head, block]
        self._function.set_blocks(laid_out)

    def _opens_gap(self, instr: Instr) -> bool:
        """No nop could follow it, within a slot or where the branch leads."""
        firsts = self._hazards.firsts
        return bool(firsts) and any(each.number in firsts for each in self._hazards.issued(instr))

    def _fill_from_before(self, code: list[Instr], position: int) -> bool:
        size = _slot_size(code[position].opcode)
        if not size or self._opens_gap(code[position]):
            return False
        passed = Passed(self._registers)
        passed.add_owner(code[position])
        for index in range(position - 1, max(-1, position - 1 - FARTHEST_FILLER), -1):
            instr = code[index]
            if is_barrier(instr):
                break
            if _fits_slot(instr, size) and passed.allows(instr) and not self._opens_gap(instr):
                _bundle(code, position, instr)
                del code[index]
                return True
            passed.add(instr)
        return False

    def _fill_from_after(self, block: Block) -> None:
        branch = block.terminator()
        if branch is None or branch.delayed is not None or branch.opcode.destination == NONE:
            return
        size = _slot_size(branch.opcode)
        if size and not self._opens_gap(branch):
            edges = list(range(len(block.successors)))
            if len(edges) == 2 and block.chances[1] > block.chances[0]:
                edges.reverse()
            for edge in edges:
                if self._fill_from_successor(block, edge, size):
                    return

    def _fill_from_successor(self, block: Block, edge: int, size: int) -> bool:
        """Edge 0 is the branch's destination, and edge 1 is what follows it."""
        successor = block.successors[edge]
        is_only_way = len(successor.predecessors) == 1
        if not is_only_way and (edge == 1 or not self._reaches_past(block, size)):
            return False
        other = block.successors[1 - edge] if len(block.successors) == 2 else None
        index = self._find_opening(successor.code, size, other)
        if index == NONE:
            return False
        filler = successor.code.pop(index)
        if not is_only_way:
            self._skip_first(block, successor, filler)
        else:
            self._live_on_entry[successor.number] |= writes(filler, self._registers)
        _bundle(block.code, len(block.code) - 1, filler)
        return True

    def _reaches_past(self, block: Block, size: int) -> bool:
        opcode = block.code[-1].opcode
        start = self._ends[block.number] - opcode.size
        return reaches(opcode, self._starts[block.successors[0].number] + size - start)

    def _find_opening(self, code: list[Instr], size: int, other: Block | None) -> int:
        """The index of an instruction that can come first, and that does no harm to `other`."""
        passed = Passed(self._registers)
        for index, instr in enumerate(code[:FARTHEST_FILLER]):
            if is_barrier(instr):
                break
            if _fits_slot(instr, size) and passed.allows(instr) and not self._opens_gap(instr):
                if other is None or self._is_harmless(instr, other):
                    return index
            passed.add(instr)
        return NONE

    def _is_harmless(self, instr: Instr, block: Block) -> bool:
        if instr.flags or instr.opcode.parts[0].instruction.cycles > 1:
            return False
        return not writes(instr, self._registers) & self._live_on_entry[block.number]

    def _skip_first(self, block: Block, target: Block, first: Instr) -> None:
        """Aim a branch past `first`, which has left `target`, but which its other edges need."""
        if target.code or not target.successors:
            head, rest = self._new_head(target), target
            self._live_on_entry[rest.number] |= writes(first, self._registers)
        else:
            head, rest = target, target.successors[0]
        head.code = [first]
        head.predecessors.remove(block)
        block.redirect(head, rest)
        rest.predecessors.append(block)
        branch = block.code[-1]
        branch.immediates = branch.immediates.copy()
        branch.immediates[branch.opcode.destination] = Expression(label_of(self._function, rest))

    def _new_head(self, block: Block) -> Block:
        """An empty block just before another, which takes over its label and the edges into it."""
        head = self._heads[block.number] = Block(len(self._live_on_entry))
        self._live_on_entry.append(self._live_on_entry[block.number])
        self._starts.append(self._starts[block.number])
        head.label, head.predecessors = block.label, block.predecessors
        block.label, block.predecessors = "", []
        for predecessor in head.predecessors:
            predecessor.redirect(block, head)
        head.link(block)
        return head


def _bundle(code: list[Instr], position: int, filler: Instr) -> None:
    owner = code[position] = code[position].clone()  # instructions may be shared
    owner.delayed = filler
