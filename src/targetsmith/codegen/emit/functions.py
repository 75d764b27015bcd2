"""The asm printer: walks blocks and bundles, and lowers each instruction for a streamer."""

from typing import final

from targetsmith.codegen.backend import Backend
from targetsmith.codegen.function import Function
from targetsmith.codegen.machine.instruction import DEF, IMMEDIATE, USE, Immediate, Instr
from targetsmith.mc.encoder import instantiate
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.streamer import FrameSummary, SavedRegister, Streamer, section_named
from targetsmith.support.errors import InputError, Note
from targetsmith.target.types import bit_width, unsigned


@final
class AsmPrinter:
    def __init__(self, backend: Backend, streamer: Streamer) -> None:
        self._target = backend.target
        self._registers = backend.registers
        self._streamer = streamer

    def function(self, function: Function, taken_labels: list[str]) -> None:
        """Those of `taken_labels` whose blocks cannot be reached are put at the start."""
        streamer = self._streamer
        streamer.begin_function(function.name, self._frame(function))
        present = {block.label for block in function.blocks} if taken_labels else set()
        for label in taken_labels:
            if label not in present:
                streamer.label(label)
        for block in function.blocks:
            if block.label:
                streamer.label(block.label)
            for instr in block.code:
                self._bundle(instr)
        streamer.end_function(function.name)
        self._tables(function)

    def _frame(self, function: Function) -> FrameSummary:
        registers, size = self._registers, function.frame_size
        base = registers.frame_base(function.moves_stack_pointer)
        saved = [
            SavedRegister(register, offset - size) for register, offset in function.saved_registers
        ]
        return FrameSummary(base, size, registers.return_address, tuple(saved))

    def _bundle(self, instr: Instr) -> None:
        parts = instr.opcode.parts
        if not parts:
            raise InputError(f"the pseudo instruction {instr.opcode.name} reached the asm printer")
        for part in parts:
            operands: list[Immediate] = []
            indices = part.indices
            for position, source in enumerate(part.sources):
                index = indices[position]
                if source == USE:
                    operands.append(instr.uses[index])
                elif source == DEF:
                    operands.append(instr.defs[index])
                else:
                    operands.append(instr.immediates[index] if source == IMMEDIATE else index)
            self._emit(MCInstruction(part.instruction, operands))
            if part.delay_size:
                if instr.delayed is not None and part is parts[-1]:
                    self._bundle(instr.delayed)
                else:
                    self._nop()

    def _emit(self, lowered: MCInstruction) -> None:
        instruction = lowered.instruction
        if not instruction.is_pseudo or (instruction.has_syntax and instruction.expansion):
            self._streamer.instruction(lowered)
        elif instruction.expansion:
            for step in instruction.expansion:
                self._emit(instantiate(self._target, step, lowered.operands))
        else:
            raise InputError(
                f"the pseudo instruction {instruction.name} reached the asm printer",
                instruction.place,
                [Note("say what stands for it, with PseudoInstExpansion or Expansion")],
            )

    def _nop(self) -> None:
        assert self._target.nop is not None
        self._emit(instantiate(self._target, self._target.nop, []))

    def _tables(self, function: Function) -> None:
        streamer, size = self._streamer, self._registers.pointer // 8
        tables = [block.table for block in function.blocks if block.table is not None]
        if tables or function.pool:
            streamer.section(section_named(".rodata"))
        for table in tables:
            streamer.align(size)
            streamer.label(table.label)
            for entry in table.entries:
                streamer.value(Expression(entry.label), size)
        for (type, value), label in function.pool.items():
            bits = bit_width(type)
            streamer.align(bits // 8)
            streamer.label(label)
            streamer.data(
                unsigned(value, bits).to_bytes(
                    bits // 8, "big" if self._target.big_endian else "little"
                )
            )
