"""Give the ordered blocks their jumps and labels, and lengthen the branches that do not reach.

A conditional branch that is too short goes to a jump right behind it, and a jump that is too short
becomes a longer one or goes through a register. Sizes only grow, so repeating this ends.
"""

from typing import final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.frame.scavenge import Scavenger
from targetsmith.codegen.frame.sequences import Sequences
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.node import NO_NODES, Node, symbol_leaf
from targetsmith.codegen.machine.instruction import ENDS_BLOCK, HAS_EFFECT, IMMEDIATE, Instr, Opcode
from targetsmith.codegen.select.advice import missing_pattern
from targetsmith.codegen.select.emitter import Emitter
from targetsmith.codegen.select.rules import Rules
from targetsmith.codegen.select.shapes import fits
from targetsmith.mc.instruction import Expression
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID


def finish_branches(function: Function, rules: Rules) -> None:
    if function.measure_statements is not None and any(b.successors for b in function.blocks):
        function.measure_statements()
    _Branches(function, rules).run()


def lengthen_branches(function: Function, rules: Rules) -> bool:
    """Once more, after code has grown. Says whether any had to be."""
    return _Branches(function, rules).settle()


def label_of(function: Function, block: Block) -> str:
    if not block.label:
        function.label_count += 1
        block.label = f"{function.label_prefix}{function.label_count}"
    return block.label


def block_addresses(function: Function) -> list[int]:
    """Where each block starts, and last where the function ends."""
    addresses = [0]
    for block in function.blocks:
        sizes = [instr.opcode.size + instr.nops_size for instr in block.code]
        addresses.append(addresses[-1] + sum(sizes))
    return addresses


@final
class _Branches:
    """Afterwards a block has at most one branch or jump, which goes to its first successor."""

    def __init__(self, function: Function, rules: Rules) -> None:
        self._function = function
        self._rules = rules
        self._emitter = Emitter(function, rules)
        self._jump_rules = rules.candidates_for(Node(op.BR, VOID, NO_NODES))
        self._lengthened: set[Block] = set()

    def run(self) -> None:
        function = self._function
        old, blocks = function.blocks, []
        for index, block in enumerate(old):
            blocks += self._connect(block, old[index + 1] if index + 1 < len(old) else None)
        function.set_blocks(blocks)
        self.settle()

    def settle(self) -> bool:
        function, has_changed = self._function, False
        while self._lengthen():
            has_changed = True
        for block in function.blocks:
            branch = block.terminator()
            if branch is not None and branch.opcode.destination != NONE:
                branch.immediates = branch.immediates.copy()
                branch.immediates[branch.opcode.destination] = Expression(
                    label_of(function, block.successors[0])
                )
            if block.unwinds():
                label_of(function, block.successors[0])
            for entry in [] if block.table is None else block.table.entries:
                label_of(function, entry)
        return has_changed

    def _connect(self, block: Block, following: Block | None) -> list[Block]:
        branch = block.terminator()
        if branch is None:
            if block.successors and block.successors[0] is not following:
                self._add_jump(block, 0)
        elif block.falls_through() and block.successors[-1] is not following:
            return [block, self._detour(block, -1)]
        elif branch.opcode.destination != NONE and block.successors[1] is not following:
            if block.successors[0] is following or block.chances[0] < block.chances[1]:
                _invert(block)
            if block.successors[1] is not following:
                return [block, self._detour(block, 1)]
        return [block]

    def _add_jump(self, block: Block, rank: int) -> None:
        if not self._jump_rules:
            raise missing_pattern(self._rules, Node(op.BR, VOID, NO_NODES))
        self._emitter.code = block.code
        self._emitter.apply(self._jump_rules[rank], [], NONE, HAS_EFFECT | ENDS_BLOCK)

    def _detour(self, block: Block, edge: int) -> Block:
        """A block on an edge that does nothing but jump."""
        target, middle = block.successors[edge], Block(NONE)
        block.successors[edge] = middle
        target.forget_source(block)
        middle.predecessors.append(block)
        middle.link(target)
        self._add_jump(middle, 0)
        return middle

    def _lengthen(self) -> bool:
        function = self._function
        addresses = block_addresses(function)
        blocks: list[Block] = []
        far: list[Block] = []
        changed = False
        for block in function.blocks:
            blocks.append(block)
            branch = block.terminator()
            if branch is None or branch.opcode.destination == NONE:
                continue
            distance = (
                addresses[block.successors[0].number]
                - addresses[block.number + 1]
                + branch.opcode.size
            )
            if reaches(branch.opcode, distance):
                continue
            changed = True
            if len(block.successors) == 1:
                far += self._lengthen_jump(block, distance)
            else:
                blocks += self._lengthen_branch(block, distance)
        function.set_blocks(blocks)
        if far:
            scavenger = Scavenger(function, self._rules, self._rules.registers.stack_pointer, [])
            for block in far:
                scavenger.run(block)
        return changed

    def _lengthen_branch(self, block: Block, distance: int) -> list[Block]:
        """The blocks that now follow it."""
        if block in self._lengthened:
            raise Incomplete(
                f"{block.code[-1].opcode.name} cannot branch {distance} bytes, over a jump",
                "the field of its label is too narrow, or leaves out too many low bits",
            )
        self._lengthened.add(block)
        if _invert(block):
            return [self._detour(block, 1)]
        return [self._detour(block, 1), self._detour(block, 0)]

    def _lengthen_jump(self, block: Block, distance: int) -> list[Block]:
        """The block, if it now has a temporary."""
        jump = block.code.pop()
        size = jump.opcode.size
        if jump.delayed is not None:
            block.code.append(jump.delayed)
        for rank, rule in enumerate(self._jump_rules):
            opcode = rule.emissions[0].opcode
            if opcode.size >= size and reaches(opcode, distance):
                self._add_jump(block, rank)
                return []
        address = symbol_leaf(
            self._rules.registers.pointer, label_of(self._function, block.successors[0])
        )
        sequences = Sequences(self._function, self._rules)
        sequences.code = block.code
        sequences.select(Node(op.BRIND, VOID, [address]))
        return [block]


def _invert(block: Block) -> bool:
    branch = block.code[-1]
    inverse = branch.opcode.inverse
    if inverse is None:
        return False
    uses = [branch.uses[index] for index in branch.opcode.inverse_uses]
    block.code[-1] = Instr(inverse, branch.defs, uses, branch.immediates)
    block.code[-1].flags, block.code[-1].line = branch.flags, branch.line
    block.code[-1].note = branch.note
    block.code[-1].delayed = branch.delayed
    block.successors.reverse()
    block.chances.reverse()
    return True


def reaches(opcode: Opcode, distance: int) -> bool:
    """`distance` is from the start of the opcode's first part."""
    for part in opcode.parts:
        for index, source in enumerate(part.sources):
            field = part.instruction.operands[index].immediate
            if (
                source == IMMEDIATE
                and part.indices[index] == opcode.destination
                and field is not None
            ):
                if field.pc_relative and not fits(distance - field.pc_offset, field):
                    return False
        distance -= part.size
    return True
