"""The claims that the assembler makes when it puts some instructions in the place of another.

Both run from one state, with the same unknown operands, and must leave the same state. They are
given the same addresses, since the length of an instruction is no part of what it means.
"""

from collections.abc import Sequence

import z3

from targetsmith.target.assembly import Form, Rewrite
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction, Operand, Step
from targetsmith.target.target import Target
from targetsmith.workbench.prove.bits import Term
from targetsmith.workbench.prove.machine import (
    Given,
    Jump,
    Machine,
    Number,
    Physical,
    Virtual,
    differing_state,
)
from targetsmith.workbench.prove.numbers import decoded, integer, passes, takes
from targetsmith.workbench.prove.sequences import Run, Symbol
from targetsmith.workbench.prove.solver import Claim, Difference, Fixed

_NUMBER_BITS = 66


class _Operands:
    """Unknowns for operands, and what is assumed of them."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.assumptions: list[Term] = []

    def unknown(self, operand: Operand, classes: Sequence[int] = ()) -> Given:
        """A register that is also in all of the classes, or a number that the operand takes."""
        if operand.immediate is not None:
            value = z3.BitVec(f"${operand.name}", _NUMBER_BITS)
            self.assumptions.append(takes(operand.immediate, value))
            return Number(value)
        members = set(self.target.classes[operand.register_class].members)
        members = members.intersection(*[self.target.classes[each].members for each in classes])
        self.assumptions.append(z3.BoolVal(bool(members)))
        return Physical(*members) if len(members) == 1 else Virtual(f"${operand.name}")

    def of(self, instruction: Instruction, classes: Sequence[tuple[int, int]] = ()) -> list[Given]:
        given: list[Given] = []
        for index, operand in enumerate(instruction.operands):
            narrower = [each for n, each in classes if n == index]
            given.append(
                self.unknown(operand, narrower)
                if operand.tied_to == NONE
                else given[operand.tied_to]
            )
        return given


def compression_claim(target: Target, full: Instruction, rewrite: Rewrite, _: Fixed) -> Claim:
    operands = _Operands(target)
    given = operands.of(full, rewrite.classes)
    for index, value in rewrite.fixed:
        is_register = full.operands[index].immediate is None
        given[index] = Physical(value) if is_register else Number(integer(value))
    for index, other in rewrite.same:
        given[index] = given[other]
    for index, immediate in rewrite.ranges:
        number = given[index]
        if isinstance(number, Number):
            operands.assumptions.append(takes(immediate, number.value))
    shorter = [Machine(target).argument(each, given) for each in rewrite.step.arguments]
    return _same_effect(
        operands, full, given, target.instructions[rewrite.step.instruction], shorter
    )


def spelling_claim(target: Target, first: Form, second: Form, _: Fixed) -> Claim:
    """Two forms that one text can match."""
    operands = _Operands(target)
    instructions = [target.instructions[form.instruction] for form in (first, second)]
    pieces = [[piece for piece in form.pieces if piece.operand != NONE] for form in (first, second)]
    written: list[dict[int, Given]] = [{}, {}]
    for pair in zip(*pieces, strict=True):
        kinds = [
            each.operands[piece.operand] for each, piece in zip(instructions, pair, strict=True)
        ]
        classes = [
            each
            for each in (kinds[1].register_class, *[p.register_class for p in pair])
            if each != NONE
        ]
        given = operands.unknown(kinds[0], classes)
        for side, (piece, kind) in enumerate(zip(pair, kinds, strict=True)):
            written[side][piece.operand] = given
            if isinstance(given, Number) and kind.immediate is not None:
                operands.assumptions += [
                    takes(kind.immediate, given.value),
                    passes(piece.tests, given.value),
                ]
    sides = [
        _completed(target, form, each) for form, each in zip((first, second), written, strict=True)
    ]
    return _same_effect(operands, instructions[0], sides[0], instructions[1], sides[1])


def _completed(target: Target, form: Form, written: dict[int, Given]) -> list[Given]:
    implied = dict(form.implied)

    def given(index: int) -> Given:
        if index in written:
            return written[index]
        argument = implied[index]
        return (
            given(argument.value)
            if argument.source == FROM_VARIABLE
            else Machine(target).argument(argument, [])
        )

    return [given(index) for index in range(len(target.instructions[form.instruction].operands))]


def long_branch_claim(
    target: Target, branch: Instruction, steps: Sequence[Step], _: Fixed
) -> Claim:
    operands, short, long = _Operands(target), Run(Machine(target)), Run(Machine(target))
    label = Symbol("", z3.BitVec("the destination", short.machine.code_bits))
    given = [
        label if each.immediate and each.immediate.pc_relative else value
        for each, value in zip(branch.operands, operands.of(branch), strict=True)
    ]
    short.add(branch, given)
    instructions = [target.instructions[step.instruction] for step in steps]
    end = Symbol("", long.start + sum([each.size for each in instructions]))
    for instruction, step in zip(instructions, steps, strict=True):
        long.add(instruction, [long.passed(each, [*given, end]) for each in step.arguments])
    long.finish()
    jumps = [[Jump(run.jumps, run.destination)] for run in (short, long)]
    differences = _differences(short.machine, long.machine, *jumps)
    return Claim(
        operands.assumptions + short.assumptions + long.assumptions, differences, {}, [], long.loops
    )


def _same_effect(
    operands: _Operands,
    first: Instruction,
    given: list[Given],
    second: Instruction,
    others: list[Given],
) -> Claim:
    machines, jumps = [Machine(operands.target) for _ in range(2)], list[list[Jump]]()
    pc = z3.BitVec("pc", machines[0].code_bits)
    for machine, instruction, values in zip(
        machines, (first, second), (given, others), strict=True
    ):
        read = [
            Number(decoded(operand, each.value)) if isinstance(each, Number) else each
            for operand, each in zip(instruction.operands, values, strict=True)
        ]
        jumps.append(machine.execute(instruction, read, z3.BoolVal(True), pc, second.size))
    return Claim(operands.assumptions, _differences(machines[0], machines[1], *jumps), {}, [])


def _differences(first: Machine, second: Machine, *jumps: list[Jump]) -> list[Difference]:
    taken = [z3.Or([jump.condition for jump in each]) for each in jumps]
    destinations = [z3.BitVecVal(0, first.code_bits)] * 2
    for side, each in enumerate(jumps):
        for condition, destination in each:
            destinations[side] = z3.If(condition, destination, destinations[side])
    anywhere = z3.BitVec("address", first.memory.index_bits)
    return [
        Difference("whether it traps", first.stopped, second.stopped),
        Difference("whether it calls the host", first.left, second.left),
        Difference("whether it jumps", taken[0], taken[1]),
        Difference("the destination", destinations[0], destinations[1], taken[0]),
        Difference("memory[address]", first.memory.read(anywhere), second.memory.read(anywhere)),
        *[Difference(*each) for each in differing_state(first, second)],
    ]
