"""Lay out the frame, add the prologue and the epilogues, and replace what referred to slots.

From the stack pointer up: the arguments of calls, slots from the smallest to the largest, saved
registers, arguments that came in registers, any pushed return address, and the caller's arguments.
A frame pointer, where there is one, holds the stack pointer's value after the prologue.
"""

from typing import final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.frame.scavenge import NeedsLendingSlot, Scavenger
from targetsmith.codegen.frame.sequences import Sequences, has_temporaries
from targetsmith.codegen.function import FIRST_LOCAL, INCOMING, OUTGOING, OUTGOING_SIZE, Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.codegen.machine.physical import units_of
from targetsmith.codegen.select.constants import constant_leaf
from targetsmith.codegen.select.rules import Rules
from targetsmith.ir.layout import align_up
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import bit_width


def lay_out_frame(function: Function, rules: Rules) -> None:
    bodies = [block.code for block in function.blocks]
    lending_slots = 0
    while True:
        try:
            _Frame(function, rules, lending_slots).build()
        except NeedsLendingSlot:
            lending_slots += 1
            for block, body in zip(function.blocks, bodies, strict=True):
                block.code = body
        else:
            return


def _names_slot(instr: Instr) -> bool:
    opcode = instr.opcode
    return (
        opcode is machine.FRAME_LOAD
        or opcode is machine.FRAME_STORE
        or opcode is machine.FRAME_ADDRESS
    )


@final
class _Frame:
    def __init__(self, function: Function, rules: Rules, lending_slots: int) -> None:
        self._function = function
        self._rules = rules
        self._registers = registers = rules.registers
        self._sequences = Sequences(function, rules)
        self._base = registers.frame_base(function.moves_stack_pointer)
        self._lending_offsets: list[int] = []
        self._lower_part = 0
        """Of a large frame, what the prologue allocates only after saving registers."""
        self._place_everything(lending_slots)

    def _survey(self) -> tuple[list[int], list[int], bool]:
        """The slots that are used, the registers to save, and whether there are calls."""
        function, registers = self._function, self._registers
        used = [False] * len(function.slots)
        written, calls = 0, False
        for block in function.blocks:
            for instr in block.code:
                written |= units_of(registers, instr.defs) | units_of(
                    registers, instr.opcode.clobbers
                )
                calls = calls or instr.flags & machine.CALLS != 0
                if _names_slot(instr):
                    used[instr.number(0)] = True
        if calls and registers.return_address != NONE:
            written |= registers.unit_sets[registers.return_address]
        written = 0 if function.abandons_frame else written
        saved = [each for each in registers.callee_saved if registers.unit_sets[each] & written]
        saved = [each for each in saved if not registers.reserved >> each & 1]
        if function.moves_stack_pointer and registers.frame_pointer not in saved:
            saved.append(registers.frame_pointer)
        return [slot for slot in range(FIRST_LOCAL, len(used)) if used[slot]], saved, calls

    def _place_everything(self, lending_slots: int) -> None:
        function, registers, slots = self._function, self._registers, self._function.slots
        alignment, word = self._rules.target.abi.stack_alignment, registers.word // 8
        used, saved, calls = self._survey()
        end = align_up(slots[OUTGOING].size, alignment if function.moves_stack_pointer else word)
        slots[OUTGOING_SIZE].offset = end
        self._lending_offsets = [end + index * word for index in range(lending_slots)]
        end += lending_slots * word
        for number in sorted(
            used, key=lambda number: (slots[number].size, -slots[number].alignment)
        ):
            slots[number].offset = align_up(end, slots[number].alignment)
            end = slots[number].offset + slots[number].size

        pushed = registers.pushed_bytes
        top = pushed + function.spilled_arguments_size
        depths: list[int] = []
        for register in saved:
            type = registers.types[register]
            top = align_up(
                top + bit_width(type) // 8, min(registers.spill_alignment(type), alignment)
            )
            depths.append(top)
        whole = align_up(end + top, alignment) if calls or end or top > pushed else pushed
        if whole >> registers.pointer - 1:
            raise Unsupported(f"a frame of {whole} bytes does not fit in the address space")
        slots[INCOMING].offset = whole
        function.frame_size = whole - pushed
        function.saved_registers = [
            (register, whole - depths[i]) for i, register in enumerate(saved)
        ]
        if saved and not self._rules.is_near_offset(whole):
            self._lower_part = whole - align_up(top, alignment)

    def build(self) -> None:
        function, sequences = self._function, self._sequences
        for block in function.blocks:
            sequences.code = []
            if block.number == 0:
                self._prologue()
            for instr in block.code:
                if instr.flags & machine.RETURNS and not function.abandons_frame:
                    self._epilogue()
                if _names_slot(instr):
                    self._reach_slot(instr)
                else:
                    sequences.add(
                        instr
                        if instr.opcode.parts and not has_temporaries([instr])
                        else instr.clone()
                    )
            block.code = sequences.code
        needy = [block for block in function.blocks if has_temporaries(block.code)]
        if needy:
            scavenger = Scavenger(function, self._rules, self._base, self._lending_offsets)
            for block in needy:
                scavenger.run(block)

    def _reach_slot(self, instr: Instr) -> None:
        sequences, slot = self._sequences, instr.number(0)
        base = self._registers.stack_pointer if slot == OUTGOING else self._base
        offset = self._function.slots[slot].offset + instr.number(1)
        if slot == OUTGOING_SIZE:
            sequences.select(constant_leaf(self._registers.pointer, offset), instr.defs[0])
        elif instr.opcode is machine.FRAME_ADDRESS:
            sequences.add_offset(instr.defs[0], base, offset)
        else:
            register = instr.defs[0] if instr.defs else instr.uses[0]
            sequences.access(
                instr.number(4), register, instr.number(2), instr.number(3), base, offset
            )

    def _move_stack_pointer(self, distance: int) -> None:
        self._sequences.add_offset(
            self._registers.stack_pointer, self._registers.stack_pointer, distance
        )

    def _transfer_saved(self, code: int) -> None:
        registers = self._registers
        for register, offset in self._function.saved_registers:
            type, place = registers.types[register], offset - self._lower_part
            self._sequences.access(
                code, register, type, bit_width(type), registers.stack_pointer, place
            )

    def _prologue(self) -> None:
        self._move_stack_pointer(self._lower_part - self._function.frame_size)
        self._transfer_saved(op.STORE)
        self._move_stack_pointer(-self._lower_part)
        self._sequences.copy(self._base, self._registers.stack_pointer)

    def _epilogue(self) -> None:
        self._sequences.add_offset(self._registers.stack_pointer, self._base, self._lower_part)
        self._transfer_saved(op.LOAD)
        self._move_stack_pointer(self._function.frame_size - self._lower_part)
