"""The shorter and the longer forms of an instruction, by the description's equivalences."""

from typing import final

from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.target.assembly import Rewrite
from targetsmith.target.model import FROM_VARIABLE, NONE, takes
from targetsmith.target.target import Target


@final
class _Rule:
    """A rewrite, laid out for speed."""

    def __init__(self, target: Target, rewrite: Rewrite) -> None:
        self.step = rewrite.step
        self.same = rewrite.same
        self.ranges = rewrite.ranges
        self.choices = [(index, {value}) for index, value in rewrite.fixed]
        self.choices += [(n, set(target.classes[group].members)) for n, group in rewrite.classes]

    def applies(self, values: list[int | Expression], takes_any_address: bool) -> bool:
        for index, choices in self.choices:
            if values[index] not in choices:
                return False
        for index, other in self.same:
            if values[index] != values[other]:
                return False
        for index, immediate in self.ranges:
            value = values[index]
            if isinstance(value, int):
                if not takes(immediate, value):
                    return False
            elif not takes_any_address:
                if (
                    not immediate.pc_relative
                    or value.transform != NONE
                    or value.addend
                    or value.minus
                ):
                    return False
        return True


@final
class Sizer:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._sizing = target.assembly.sizing
        self._shorter: dict[int, list[_Rule]] = {}
        self._longer: dict[int, list[_Rule]] = {}

    def compressed(self, instruction: MCInstruction) -> MCInstruction:
        """Or itself. A branch to a label is compressed in the hope that it reaches."""
        return self._rewritten(instruction, self._sizing.shorter, self._shorter, False)

    def uncompressed(self, instruction: MCInstruction) -> MCInstruction:
        """Or itself."""
        return self._rewritten(instruction, self._sizing.longer, self._longer, True)

    def long_branch(self, branch: MCInstruction) -> list[MCInstruction]:
        """What reaches further than a branch of full size; nothing if the target does not say."""
        steps = self._sizing.long_branches.get(branch.instruction.number, ())
        result: list[MCInstruction] = []
        for step in reversed(steps):
            instruction = self._target.instructions[step.instruction]
            rest = sum([each.instruction.size for each in result])
            for operand, argument in zip(instruction.operands, step.arguments, strict=True):
                if argument[:2] == (FROM_VARIABLE, len(branch.operands)) and operand.immediate:
                    rest -= operand.immediate.pc_offset
            part = instantiate(self._target, step, [*branch.operands, rest + instruction.size])
            if all(isinstance(value, int) for value in part.operands):
                size = self.compressed(part).instruction.size
                short = instantiate(self._target, step, [*branch.operands, rest + size])
                short = self.compressed(short)
                part = short if short.instruction.size == size else part
            result.insert(0, part)
        return result

    def _rewritten(
        self,
        instruction: MCInstruction,
        rewrites: dict[int, tuple[Rewrite, ...]],
        prepared: dict[int, list[_Rule]],
        takes_any_address: bool,
    ) -> MCInstruction:
        number = instruction.instruction.number
        if number not in rewrites:
            return instruction
        rules = prepared.get(number)
        if rules is None:
            rules = prepared[number] = [_Rule(self._target, each) for each in rewrites[number]]
        for rule in rules:
            if rule.applies(instruction.operands, takes_any_address):
                return instantiate(self._target, rule.step, instruction.operands)
        return instruction
