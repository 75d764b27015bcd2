"""Lay out the frame, add the prologue and the epilogues, and replace what referred to slots.

From the stack pointer up: the arguments of calls, slots from the smallest to the largest, saved
registers, arguments that came in registers, any pushed return address, and the caller's arguments.
A frame pointer holds the stack pointer's value after the prologue, or points above the saved
registers if the ABI has frame records. It reaches the slots only where the stack pointer moves; in
a frame with a record the smallest slots then lie at the top.
"""

from typing import final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.frame.saving import registers_to_save
from targetsmith.codegen.frame.scalable import ScalablePart
from targetsmith.codegen.frame.scavenge import NeedsLendingSlot, Scavenger
from targetsmith.codegen.frame.sequences import Sequences, has_temporaries
from targetsmith.codegen.function import (
    FIRST_LOCAL,
    INCOMING,
    OUTGOING,
    OUTGOING_SIZE,
    Function,
    Slot,
)
from targetsmith.codegen.inline_asm.machine import reach_slots
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.codegen.machine.physical import units_of
from targetsmith.codegen.machine.remarks import FrameChange
from targetsmith.codegen.select.rules import Rules
from targetsmith.ir.layout import align_up
from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width, is_scalable


def lay_out_frame(function: Function, rules: Rules) -> None:
    if function.may_drop_frame_pointer and not _stores_scalable(function, rules):
        function.moves_stack_pointer = False
    bodies = [(block.code, block.remarks) for block in function.blocks]
    lending_slots = 0
    while True:
        try:
            _Frame(function, rules, lending_slots).build()
        except NeedsLendingSlot:
            lending_slots += 1
            for block, body in zip(function.blocks, bodies, strict=True):
                block.code, block.remarks = body
        else:
            return


def _stores_scalable(function: Function, rules: Rules) -> bool:
    """In a slot, or because it saves such a register."""
    registers = rules.registers
    if function.interrupt_return is not None or any(slot.is_scalable for slot in function.slots):
        return True
    return any(is_scalable(registers.types[each]) for each in registers.callee_saved)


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
        self._has_record = function.has_frame_pointer() and rules.target.abi.has_frame_record
        self._block = function.blocks[0]
        self._anchor = (registers.stack_pointer, registers.pushed_bytes)
        """A register, and the distance from where it points to the top of the frame."""
        self._lending_offsets: list[int] = []
        self._lower_part = 0
        """Of a large frame, what the prologue allocates only after saving registers."""
        self._scalable: ScalablePart | None = None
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
                elif instr.opcode.statement is not None:
                    for operand in instr.opcode.statement.in_slots:
                        used[operand.slot] = True
        slots = [slot for slot in range(FIRST_LOCAL, len(used)) if used[slot]]
        if function.interrupt_return is not None and slots:  # a temporary for a large frame
            written |= registers.unit_sets[registers.orders[registers.pointer][0]]
        return slots, registers_to_save(function, self._rules, written, calls), calls

    def _place_everything(self, lending_slots: int) -> None:
        function, registers, slots = self._function, self._registers, self._function.slots
        alignment, word = self._rules.target.abi.stack_alignment, registers.word // 8
        used, saved, calls = self._survey()
        from_top = self._has_record and function.moves_stack_pointer
        widest = max([bit_width(type) for type in registers.orders if not is_scalable(type)]) // 8
        scalable = [slots[each] for each in used if slots[each].is_scalable]
        scalable_saved = [each for each in saved if is_scalable(registers.types[each])]
        if scalable or scalable_saved:
            self._scalable = ScalablePart(
                function, self._rules, scalable, scalable_saved, lending_slots
            )
            used = [each for each in used if not slots[each].is_scalable]
            saved = [each for each in saved if each not in scalable_saved]
        lending = [Slot(widest, min(widest, alignment)) for _ in range(lending_slots)]
        locals_ = sorted([slots[each] for each in used], key=lambda s: (s.size, -s.alignment))
        end = align_up(slots[OUTGOING].size, alignment if function.moves_stack_pointer else word)
        slots[OUTGOING].offset, slots[OUTGOING_SIZE].offset = 0, end
        for slot in (lending + locals_)[:: -1 if from_top else 1]:
            slot.offset = align_up(end, max(slot.alignment, 1 << self._rules.unit_shift))
            end = slot.offset + slot.size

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
        if function.is_naked and (end or scalable):
            raise Unsupported("a naked function cannot have anything on the stack")
        slots[INCOMING].offset = whole
        function.frame_size = 0 if function.is_naked else whole - pushed
        function.base_offset = whole - function.spilled_arguments_size if from_top else 0
        function.saved_registers = [
            (register, whole - depths[i]) for i, register in enumerate(saved)
        ]
        self._lending_offsets = [slot.offset - function.base_offset for slot in lending]
        if saved and not self._rules.is_near_offset(whole):
            self._lower_part = whole - align_up(top, alignment)

    def build(self) -> None:
        function, sequences = self._function, self._sequences
        for block in function.blocks:
            self._block, sequences.code = block, []
            if block.number == 0:
                self._prologue()
            for instr in block.code:
                start = len(sequences.code)
                if instr.flags & machine.RETURNS and not function.abandons_frame:
                    self._epilogue()
                if _names_slot(instr):
                    self._reach_slot(instr)
                elif instr.opcode.statement is not None:
                    slots = instr.opcode.statement.in_slots
                    places = [self._locate(each.slot, each.number) for each in slots]
                    reach_slots(function, sequences, instr, places, self._registers.pointer)
                else:
                    sequences.add(
                        instr
                        if instr.opcode.parts and not has_temporaries([instr])
                        else instr.clone()
                    )
                if function.has_lines:
                    self._pass_on(instr, start)
            block.code = sequences.code
        needy = [block for block in function.blocks if has_temporaries(block.code)]
        if needy:
            scavenger = Scavenger(
                function, self._rules, self._base, self._lending_offsets, self._scalable
            )
            for block in needy:
                scavenger.run(block)

    def _pass_on(self, instr: Instr, start: int) -> None:
        """Give an instruction's line and remarks to those from `start` on, which stand for it."""
        code = self._sequences.code
        for index in range(start, len(code)):
            code[index] = code[index].clone()
            code[index].line = instr.line
            if not instr.opcode.parts:
                code[index].note = instr.note
        if instr.remarks and (start == len(code) or code[-1].remarks is not instr.remarks):
            self._block.remark(code, instr.remarks)

    def _locate(self, number: int, offset: int) -> tuple[int, int]:
        """A place in a slot, as a register and a distance from where that points."""
        slot = self._function.slots[number]
        if slot.is_scalable and self._scalable is not None:
            return self._scalable.locate(self._sequences, slot, offset)
        if number == OUTGOING or number == OUTGOING_SIZE:
            return self._registers.stack_pointer, slot.offset + offset
        return self._base, slot.offset + offset - self._function.base_offset

    def _reach_slot(self, instr: Instr) -> None:
        sequences, slot = self._sequences, instr.number(0)
        base, offset = self._locate(slot, instr.number(1))
        if slot == OUTGOING_SIZE:
            sequences.select(sequences.distance(offset), instr.defs[0])
        elif instr.opcode is machine.FRAME_ADDRESS:
            sequences.add_offset(instr.defs[0], base, offset)
        else:
            register = instr.defs[0] if instr.defs else instr.uses[0]
            sequences.access(
                instr.number(4), register, instr.number(2), instr.number(3), base, offset
            )
            if self._function.marks_spills:
                sequences.code[-1] = sequences.code[-1].clone()
                sequences.code[-1].flags |= instr.flags & machine.SPILL_CODE

    def _move_stack_pointer(self, distance: int) -> None:
        self._sequences.add_offset(
            self._registers.stack_pointer, self._registers.stack_pointer, distance
        )

    def _transfer_saved(self, code: int, register: int, offset: int) -> None:
        type, base = self._registers.types[register], self._registers.stack_pointer
        self._sequences.access(
            code, register, type, bit_width(type), base, offset - self._lower_part
        )

    def _prologue(self) -> None:
        function, registers = self._function, self._registers
        stack, frame = registers.stack_pointer, registers.frame_pointer
        whole = function.frame_size + registers.pushed_bytes
        upper = whole - self._lower_part
        self._move_stack_pointer(self._lower_part - function.frame_size)
        self._locate_frame(stack, upper, True)
        for register, offset in function.saved_registers:
            self._transfer_saved(op.STORE, register, offset)
        for register, offset in function.saved_registers:
            self._describe(entries.OFFSET, register, offset - whole, True)
        if self._has_record:
            self._sequences.add_offset(frame, stack, upper - function.spilled_arguments_size)
            self._locate_frame(frame, function.spilled_arguments_size, True)
            self._move_stack_pointer(-self._lower_part)
        else:
            self._move_stack_pointer(-self._lower_part)
            self._locate_frame(stack, whole, True)
            if function.has_frame_pointer():
                self._sequences.copy(frame, stack)
                self._locate_frame(frame, whole, True)
        if self._scalable is not None:
            self._scalable.enter(self._sequences)

    def _epilogue(self) -> None:
        if self._scalable is not None:
            self._scalable.leave(self._sequences)
        function, registers, body = self._function, self._registers, self._anchor
        stack, rest = registers.stack_pointer, function.frame_size - self._lower_part
        self._sequences.add_offset(stack, self._base, self._lower_part - function.base_offset)
        self._locate_frame(stack, rest + registers.pushed_bytes, False)
        for register, offset in function.saved_registers:
            self._transfer_saved(op.LOAD, register, offset)
        for register, _ in function.saved_registers:
            self._describe(entries.RESTORE, register, 0, False)
        self._move_stack_pointer(rest)
        self._locate_frame(stack, registers.pushed_bytes, False)
        self._anchor = body

    def _locate_frame(self, register: int, offset: int, is_lasting: bool) -> None:
        """From here on, this sum is the stack pointer's value before the call."""
        if (register, offset) != self._anchor:
            kind = entries.DEF_CFA_OFFSET if register == self._anchor[0] else entries.DEF_CFA
            self._anchor = (register, offset)
            self._describe(kind, register, offset, is_lasting)

    def _describe(self, kind: str, register: int, offset: int, is_lasting: bool) -> None:
        number = self._rules.target.registers[register].dwarf_number
        if number >= 0 and self._function.describes_frame:
            change = FrameChange(FrameRule(kind, number, offset), is_lasting)
            self._block.remark(self._sequences.code, [change])
