"""Write the assignment into the code: physical operands, and moves wherever a value changes place.

Moves gather in *gaps*: the one before each instruction, and one on each edge. Those of a gap are
parallel. Phis become the moves of their edges.
"""

from typing import final

from targetsmith.codegen.allocate.assign import Assigner
from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.moves import Move, frame_access, sequence, stack_place
from targetsmith.codegen.allocate.points import is_marked
from targetsmith.codegen.allocate.ranges import Range
from targetsmith.codegen.allocate.residences import Residences
from targetsmith.codegen.allocate.spills import Crossing, Slots, Spilled
from targetsmith.codegen.flow import edge_frequency, split_edge
from targetsmith.codegen.function import Block
from targetsmith.codegen.machine.instruction import ENDS_BLOCK, FIRST_VIRTUAL, Instr
from targetsmith.codegen.machine.remarks import Remark
from targetsmith.target import operations as op
from targetsmith.target.model import NONE


@final
class Resolver:
    """The gap before the instruction at a point is half that point. Those of edges are negative."""

    def __init__(self, liveness: Liveness, assigner: Assigner) -> None:
        self._liveness = liveness
        self._function = liveness.function
        self._assigner = assigner
        self._moves: dict[int, list[Move]] = {}
        self._residences = Residences(liveness) if self._function.variables else None
        self._remarks: dict[int, list[Remark]] = {}
        """What holds after each gap."""
        self._block_count = len(liveness.starts)
        self._spilled: dict[Range, Spilled] = {}
        for live in liveness.ranges:
            if live is not None and live.is_split:
                self._spilled[live] = Spilled(live)

    def run(self) -> None:
        blocks = self._function.blocks.copy()
        if self._spilled:
            for block in blocks:
                self._note_phi_definitions(block)
            slots = Slots(self._liveness)
            for spilled in self._spilled.values():
                self._plan(spilled, slots)
        for block in blocks:
            self._move_into_phis(block)
            self._rewrite(block)
        for block in blocks:
            self._place_edge_moves(block)

    def _edge(self, source: Block, target: Block) -> int:
        return -1 - source.number * self._block_count - target.number

    def _add(self, gap: int, target: int, source: int, live: Range) -> None:
        self._moves.setdefault(gap, []).append(Move(target, source, live.type, live.recipe))

    def _place(self, live: Range, point: int) -> int:
        if not live.is_split:
            return live.register
        spilled = self._spilled[live]
        return spilled.place(spilled.piece_at(point))

    def _note_phi_definitions(self, block: Block) -> None:
        liveness, start = self._liveness, self._liveness.starts[block.number]
        for merge in block.merges:
            live = liveness.range_of(merge.defs[0])
            if not live.is_split:
                continue
            spilled = self._spilled[live]
            spilled.phi_blocks.add(block.number)
            piece = spilled.piece_at(start)
            for index, source in enumerate(block.predecessors):
                if merge.uses[index] == NONE:
                    continue
                if liveness.range_of(merge.uses[index]) is live:
                    self._cross_edge(spilled, source, block)
                elif piece is not None:
                    piece.is_dirty = True
                    spilled.definition_cost += edge_frequency(source, block)

    def _cross_edge(self, spilled: Spilled, source: Block, target: Block) -> None:
        before = spilled.piece_at(self._liveness.ends[source.number])
        after = spilled.piece_at(self._liveness.starts[target.number])
        if before is not after:
            frequency = edge_frequency(source, target)
            spilled.crossings.append(Crossing(self._edge(source, target), before, after, frequency))

    def _plan(self, spilled: Spilled, slots: Slots) -> None:
        liveness, whole = self._liveness, spilled.whole
        for start in whole.points.among(liveness.block_starts):
            block = self._function.blocks[liveness.block_at[start >> 1]]
            if block.number not in spilled.phi_blocks:
                for source in block.predecessors:
                    self._cross_edge(spilled, source, block)
        for index in range(len(spilled.pieces)):
            self._cross_within_blocks(spilled, index)
        for site in whole.defs:
            spilled.definition_cost += liveness.frequency_at(site)
        if spilled.choose_stores():
            spilled.home = slots.home_for(whole)
        for crossing in spilled.crossings:
            if spilled.is_needed(crossing):
                place = spilled.place(crossing.target)
                self._add(crossing.gap, place, spilled.place(crossing.source), whole)
                if self._residences is not None:
                    remarks = self._remarks.setdefault(crossing.gap, [])
                    remarks += self._residences.moved(whole, place)

    def _cross_within_blocks(self, spilled: Spilled, index: int) -> None:
        liveness, points, piece = self._liveness, spilled.whole.points, spilled.pieces[index]
        first, last = spilled.firsts[index], spilled.lasts[index]
        if (
            first & 1 == 0
            and not is_marked(liveness.block_starts, first)
            and points.contains(first - 1)
        ):
            source = spilled.piece_at(first - 1)
            spilled.crossings.append(
                Crossing(first >> 1, source, piece, liveness.frequency_at(first))
            )
        if points.contains(last + 1) and not is_marked(liveness.block_starts, last + 1):
            if spilled.piece_at(last + 1) is None:
                # After a use, the store goes before the instruction: it may be a call or a branch.
                source = piece if last & 1 else spilled.piece_at(last - 1)
                spilled.crossings.append(
                    Crossing(last + 1 >> 1, source, None, liveness.frequency_at(last))
                )

    def _move_into_phis(self, block: Block) -> None:
        liveness = self._liveness
        for merge in block.merges:
            live = liveness.range_of(merge.defs[0])
            targets = [self._place(live, liveness.starts[block.number])]
            if self._residences is not None:
                block.remark([], self._residences.defined(merge.defs[0], targets[0]))
            if live.is_split and targets[0] >= 0 and self._spilled[live].stores_at_definitions:
                targets.append(self._spilled[live].home)
            for index, source in enumerate(block.predecessors):
                value = live if merge.uses[index] == NONE else liveness.range_of(merge.uses[index])
                if value is not live:
                    place = self._place(value, liveness.ends[source.number])
                    for target in targets:
                        if target != place:
                            self._add(self._edge(source, block), target, place, value)

    def _rewrite(self, block: Block) -> None:
        point = self._liveness.starts[block.number]
        code: list[Instr] = []
        for instr in block.code:
            point += 2
            if self._moves and point >> 1 in self._moves:
                code += self._sequence(point >> 1, point - 1, point)
            self._rewrite_instruction(instr, point, code)
        block.code = code

    def _rewrite_instruction(self, instr: Instr, point: int, code: list[Instr]) -> None:
        liveness, uses, defs = self._liveness, instr.uses, instr.defs
        code.append(instr)
        for index in range(len(uses)):
            if uses[index] >= FIRST_VIRTUAL:
                uses[index] = self._place(liveness.range_of(uses[index]), point)
        for index in range(len(defs)):
            if defs[index] >= FIRST_VIRTUAL:
                live = liveness.range_of(defs[index])
                register = self._place(live, point + 1)
                virtual, defs[index] = defs[index], register
                self._note_definition(instr, virtual, register)
                if register < 0:
                    code.pop()  # a constant that is made where it is used
                elif live.is_split and self._spilled[live].stores_at_definitions:
                    if not instr.flags & ENDS_BLOCK:
                        slot = stack_place(self._spilled[live].home)
                        code.append(frame_access(op.STORE, register, live.type, slot))
                        self._note_definition(code[-1], virtual, self._spilled[live].home)

    def _note_definition(self, instr: Instr, register: int, place: int) -> None:
        if self._residences is not None:
            instr.remarks = instr.remarks + self._residences.defined(register, place)

    def _sequence(self, gap: int, before: int, after: int) -> list[Instr]:
        registers, moves, spare = self._liveness.registers, self._moves[gap], 0
        if len(moves) > 1:
            for register in registers.orders[moves[0].type]:
                if self._is_idle(register, before) and self._is_idle(register, after):
                    spare |= 1 << register
        spare &= self._assigner.usable & ~self._assigner.unsaved
        code = sequence(self._function, registers, moves, spare)
        if code and gap in self._remarks:
            code[-1].remarks = self._remarks[gap]
        return code

    def _is_idle(self, register: int, point: int) -> bool:
        for unit in self._liveness.registers.units[register]:
            if is_marked(self._assigner.busy[unit], point):
                return False
        return True

    def _place_edge_moves(self, source: Block) -> None:
        liveness, successors = self._liveness, source.successors.copy()
        gaps = [self._moves.get(self._edge(source, target), []) for target in successors]
        for index, target in enumerate(successors):
            if not gaps[index]:
                continue
            code = self._sequence(
                self._edge(source, target),
                liveness.ends[source.number],
                liveness.starts[target.number],
            )
            if source.terminator() is None:
                source.code += code
            elif len(target.predecessors) == 1:
                target.code[0:0] = code
            elif (
                len(successors) == 2
                and not gaps[1 - index]
                and self._can_precede(code, source, index)
            ):
                source.append(code)
            else:
                split_edge(self._function, source, target).code = code

    def _can_precede(self, code: list[Instr], source: Block, edge: int) -> bool:
        """Whether an edge's moves are harmless before the branch, and cheaper there."""
        if len(code) > (len(code) + 1) * source.chances[edge] + 0.25:
            return False
        registers, branch = self._liveness.registers, source.code[-1]
        touched = registers.overlapping(branch.uses + branch.defs + branch.opcode.clobbers)
        other = self._liveness.starts[source.successors[1 - edge].number]
        for instr in code:
            if not instr.defs or instr.defs[0] >= FIRST_VIRTUAL:
                return False
            if touched >> instr.defs[0] & 1 or not self._is_idle(instr.defs[0], other):
                return False
        return True
