"""The asm printer: walks blocks and bundles, and lowers each instruction for a streamer."""

from typing import Final, final

from targetsmith.codegen.backend import Backend
from targetsmith.codegen.emit.debug import DebugWriter
from targetsmith.codegen.emit.exception_tables import CallSite
from targetsmith.codegen.emit.expansions import expand_pseudo
from targetsmith.codegen.emit.remarks import RemarkWriter
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.inline_asm.writer import AssemblyWriter
from targetsmith.codegen.machine.instruction import (
    CALLS,
    DEF,
    IMMEDIATE,
    RETURNS,
    SPILL_CODE,
    SPILLS,
    USE,
    Immediate,
    Instr,
)
from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.streamer import FrameSummary, SavedRegister, Streamer
from targetsmith.support.errors import InputError, Note
from targetsmith.target.model import Instruction
from targetsmith.target.types import bit_width, unsigned

SPILL_MARK: Final = "__spill."
RELOAD_MARK: Final = "__reload."
"""What the labels of spill code start with."""


@final
class AsmPrinter:
    """One for each function."""

    def __init__(
        self,
        function: Function,
        backend: Backend,
        streamer: Streamer,
        debug: DebugWriter | None = None,
        assembly: AssemblyWriter | None = None,
    ) -> None:
        self._function = function
        self._target = backend.target
        self._registers = backend.registers
        self._streamer = streamer
        self._debug = debug
        self._assembly = assembly
        self._rules = backend.rules
        self._remarks = RemarkWriter(function, backend.target, backend.registers, streamer)
        self._mark_count = 0
        self._nops: list[int] = []
        """How many go before each of the next real instructions, the last first."""
        self.sites: list[CallSite] = []
        """Those of all calls, if the function handles exceptions."""

    def begin(self) -> None:
        function, registers = self._function, self._registers
        base, size = registers.frame_base(function.has_frame_pointer()), function.frame_size
        saved = [
            SavedRegister(register, offset - size) for register, offset in function.saved_registers
        ]
        summary = FrameSummary(base, size, registers.return_address, tuple(saved))
        self._streamer.begin_function(function.name, summary)

    def body(self, taken_labels: list[str]) -> None:
        """Those of `taken_labels` whose blocks cannot be reached are put at the start."""
        blocks = self._function.blocks
        present = {block.label for block in blocks} if taken_labels else set()
        for label in taken_labels:
            if label not in present:
                self._streamer.label(label)
        for block in blocks:
            self._block(block, block is blocks[-1])

    def _block(self, block: Block, is_last: bool) -> None:
        remarks, has_handlers = self._remarks, self._function.handlers is not None
        if block.label:
            self._streamer.label(block.label)
        if block.remarks:
            remarks.write(block.remarks, is_last)
        for instr in block.code:
            delayed, returns = instr.delayed, instr.flags & RETURNS != 0
            if delayed is not None and not returns:
                remarks.write_lasting(delayed.remarks)
            if self._debug is not None:
                self._debug.line(instr.line)
            if instr.note:
                self._streamer.comment(instr.note)
            if has_handlers and instr.flags & CALLS:
                self._call(instr, block)
            elif instr.opcode.statement is not None and self._assembly is not None:
                self._assembly.statement(instr, self._rules, self._function.describes_frame)
            else:
                self._bundle(instr)
            if instr.remarks:
                remarks.write(instr.remarks, is_last)
        remarks.end_block()

    def _call(self, call: Instr, block: Block) -> None:
        """A site grows to take in the next call, if that unwinds in the same way."""
        handlers, sites = self._function.handlers, self.sites
        assert handlers is not None
        is_invoke = call is block.code[-1] and block.unwinds()
        pad = block.successors[0].label if is_invoke else ""
        selectors = handlers.selectors[block.origin] if is_invoke else ()
        is_same = bool(sites) and sites[-1].pad == pad and sites[-1].selectors == selectors
        start = sites.pop().start if is_same else self._streamer.here()
        self._bundle(call)
        sites.append(CallSite(start, self._streamer.here(), pad, selectors))

    def _bundle(self, instr: Instr) -> None:
        parts = instr.opcode.parts
        if not parts:
            raise InputError(f"the pseudo instruction {instr.opcode.name} reached the asm printer")
        if instr.flags & SPILL_CODE:
            self._mark_count += 1
            mark = SPILL_MARK if instr.flags & SPILLS else RELOAD_MARK
            self._streamer.label(f"{mark}{self._function.name}.{self._mark_count}")
        if instr.nops:
            self._nops = instr.nops[::-1]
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
                    if instr.delayed.note:
                        self._streamer.comment(instr.delayed.note)
                    self._bundle(instr.delayed)
                else:
                    self._nop()

    def _emit(self, lowered: MCInstruction) -> None:
        instruction = lowered.instruction
        is_spelled = instruction.has_syntax
        if self._nops and (is_spelled or not instruction.expansion):
            is_spelled = self._leave_gap(instruction)
        if not instruction.is_pseudo or (is_spelled and instruction.expansion):
            self._streamer.instruction(lowered)
        elif instruction.expansion:
            for each in expand_pseudo(self._target, lowered, self._streamer):
                self._emit(each)
        elif instruction.number in self._target.assembly.cases:
            self._streamer.instruction(lowered)
        else:
            raise InputError(
                f"the pseudo instruction {instruction.name} reached the asm printer",
                instruction.place,
                [Note("say what stands for it, with PseudoInstExpansion or Expansion")],
            )

    def _leave_gap(self, instruction: Instruction) -> bool:
        """Write the nops before it, unless it is a pseudo that needs some within."""
        target, count = self._target, self._real_count(instruction)
        if any(self._nops[-count:-1]):
            if any(number == instruction.number for number, _ in target.assembly.spans):
                message = f"no gap can be left within {instruction.name}, which is relocated whole"
                raise InputError(message, instruction.place, [Note("put a nop in its expansion")])
            return False
        assert target.nop is not None
        for _ in range(self._nops[-1]):
            self._streamer.instruction(instantiate(target, target.nop, []))
        del self._nops[-count:]
        return True

    def _real_count(self, instruction: Instruction) -> int:
        parts = [self._target.instructions[step.instruction] for step in instruction.expansion]
        return sum([self._real_count(part) for part in parts]) or 1

    def _nop(self) -> None:
        assert self._target.nop is not None
        self._emit(instantiate(self._target, self._target.nop, []))

    def jump_tables(self) -> None:
        streamer, size = self._streamer, self._registers.pointer // 8
        for block in self._function.blocks:
            if block.table is not None:
                streamer.align(size)
                streamer.label(block.table.label)
                for entry in block.table.entries:
                    streamer.value(Expression(entry.label), size)

    def pool(self) -> None:
        streamer = self._streamer
        for (type, value), label in self._function.pool.items():
            bits = bit_width(type)
            streamer.align(bits // 8)
            streamer.label(label)
            streamer.data(
                unsigned(value, bits).to_bytes(
                    bits // 8, "big" if self._target.big_endian else "little"
                )
            )
