"""Turn the steps of a pattern into opcodes.

Usually each step is an opcode of its own, so that later passes can move and merge it. Steps that
talk through implicit registers, and those of a branch, become one opcode with several parts.
"""

from typing import final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.machine.instruction import DEF, FIXED, IMMEDIATE, USE, Opcode, Part
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target.model import (
    FROM_REGISTER,
    FROM_STEP,
    NONE,
    Argument,
    Instruction,
    Operand,
    Step,
)
from targetsmith.target.target import Target


@final
class Emission:
    """An opcode, and where its operands come from. A use FROM_STEP names an earlier emission."""

    def __init__(self, opcode: Opcode) -> None:
        self.opcode = opcode
        self.uses: list[Argument] = []
        self.immediates: list[Argument] = []
        self.immediate_operands: list[Operand] = []
        self.results: list[int] = []
        """The outputs of the last part that has any."""
        self.flags = 0


@final
class OpcodeMaker:
    def __init__(
        self, target: Target, instructions: list[Instruction], registers: RegisterFile
    ) -> None:
        self._instructions = instructions
        self._registers = registers
        self._nop_size = (
            0 if target.nop is None else self._instructions[target.nop.instruction].size
        )
        self._shared: dict[str, Opcode] = {}

    def emissions(self, steps: tuple[Step, ...], is_joined: bool) -> list[Emission]:
        if is_joined or (len(steps) > 1 and any(self._is_glued(step) for step in steps)):
            return [self._emission(list(steps), joined=True)]
        return [self._share(self._emission([step], joined=False)) for step in steps]

    def _is_glued(self, step: Step) -> bool:
        instruction = self._instructions[step.instruction]
        outputs = instruction.operands[: instruction.output_count]
        return bool(instruction.implicit_uses) or any(self._is_lone(each) for each in outputs)

    def _is_lone(self, operand: Operand) -> bool:
        """Whether an operand can only be one register, which is not for allocation."""
        members = self._registers.class_members[operand.register_class]
        return members & (members - 1) == 0 and not members & self._registers.allocatable

    def _share(self, emission: Emission) -> Emission:
        """Equal opcodes are one object, so that equal instructions can be told by identity."""
        part = emission.opcode.parts[0]
        key = f"{part.instruction.number} {part.sources} {part.indices}"
        emission.opcode = self._shared.setdefault(key, emission.opcode)
        return emission

    def _emission(self, steps: list[Step], joined: bool) -> Emission:
        instructions = [self._instructions[step.instruction] for step in steps]
        emission = Emission(Opcode("+".join([each.name for each in instructions])))
        opcode = emission.opcode
        for index, instruction in enumerate(instructions):
            is_last = index == len(steps) - 1
            self._add_part(emission, instruction, steps[index], joined, is_last)
            part, count = opcode.parts[-1], instruction.output_count
            inputs = zip(part.sources[count:], part.indices[count:], strict=True)
            opcode.reads += [register for source, register in inputs if source == FIXED]
        opcode.clobbers = [
            each for each in opcode.clobbers if each not in self._registers.constants
        ]
        opcode.has_ties = any(tie != NONE for tie in opcode.ties)
        return emission

    def add_to(self, opcode: Opcode, part: Part) -> None:
        """With its delay slot, and the registers that it does not name."""
        instruction = part.instruction
        if self._has_delay_slot(instruction):
            if not self._nop_size:
                advice = "name the instruction that does nothing with a Nop record"
                raise Incomplete(f"nothing can fill the delay slot of {instruction.name}", advice)
            part.delay_size = self._nop_size
            part.size += self._nop_size
        opcode.parts.append(part)
        opcode.size += part.size
        self._add_hidden_registers(opcode, instruction)

    def _has_delay_slot(self, instruction: Instruction) -> bool:
        while instruction.expansion:
            instruction = self._instructions[instruction.expansion[-1].instruction]
        return instruction.has_delay_slot

    def _add_hidden_registers(self, opcode: Opcode, instruction: Instruction) -> None:
        opcode.clobbers += instruction.implicit_defs
        opcode.reads += instruction.implicit_uses
        for step in instruction.expansion:
            inner = self._instructions[step.instruction]
            for index, argument in enumerate(step.arguments):
                if argument.source == FROM_REGISTER:
                    (opcode.clobbers if index < inner.output_count else opcode.reads).append(
                        argument.value
                    )
            self._add_hidden_registers(opcode, inner)

    def _add_part(
        self, emission: Emission, instruction: Instruction, step: Step, joined: bool, is_last: bool
    ) -> None:
        opcode, count = emission.opcode, instruction.output_count
        part = Part(instruction, [NONE] * count, [NONE] * count)
        ties = [NONE] * count
        first_use = len(emission.uses)
        for operand, argument in zip(instruction.operands[count:], step.arguments, strict=True):
            source, index = self._place_input(emission, operand, argument, joined, first_use)
            tied = operand.tied_to
            if tied != NONE and source == USE:
                ties[tied] = index
                source, index = DEF, NONE
            elif tied != NONE:
                part.sources[tied], part.indices[tied] = source, index
            part.sources.append(source)
            part.indices.append(index)
        for index in range(count):
            operand = instruction.operands[index]
            members = self._registers.class_members[operand.register_class]
            if part.sources[index] == NONE and not is_last and self._is_lone(operand):
                part.sources[index], part.indices[index] = FIXED, members.bit_length() - 1
                opcode.clobbers.append(part.indices[index])
            elif part.sources[index] == NONE:
                part.sources[index], part.indices[index] = DEF, len(opcode.def_allowed)
                opcode.def_allowed.append(members)
                opcode.def_types.append(operand.type)
                opcode.ties.append(ties[index])
            if part.sources[index] == DEF:
                opcode.def_allowed[part.indices[index]] &= members
                if operand.early_clobber or not is_last:
                    opcode.early_defs |= 1 << part.indices[index]
        for index in range(count, len(instruction.operands)):
            tied = instruction.operands[index].tied_to
            if tied != NONE:
                part.indices[index] = part.indices[tied]
        if count:
            emission.results = [part.indices[i] for i in range(count) if part.sources[i] == DEF]
        self.add_to(opcode, part)

    def _place_input(
        self, emission: Emission, operand: Operand, argument: Argument, joined: bool, first_use: int
    ) -> tuple[int, int]:
        """A value that a part reads twice is one use. Its uses start at `first_use`."""
        opcode = emission.opcode
        if operand.register_class == NONE:
            emission.immediates.append(argument)
            emission.immediate_operands.append(operand)
            return IMMEDIATE, len(emission.immediates) - 1
        members = self._registers.class_members[operand.register_class]
        if argument.source == FROM_REGISTER and operand.tied_to == NONE:
            return FIXED, argument.value
        if argument.source == FROM_STEP and joined:
            earlier = opcode.parts[argument.value]
            if earlier.sources[0] == DEF:
                opcode.def_allowed[earlier.indices[0]] &= members
            return earlier.sources[0], earlier.indices[0]
        if operand.tied_to == NONE and argument in emission.uses[first_use:]:
            index = emission.uses.index(argument, first_use)
            opcode.use_allowed[index] &= members
            return USE, index
        emission.uses.append(argument)
        opcode.use_allowed.append(members)
        return USE, len(emission.uses) - 1
