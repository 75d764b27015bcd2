"""Patterns that follow from those of the description."""

from typing import Final

from targetsmith.target import operations as op
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_STEP,
    FROM_VARIABLE,
    NONE,
    Argument,
    Instruction,
    Step,
)
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target
from targetsmith.target.types import VOID

BUILTIN: Final = op.NARROW - 1
"""The operation at the root of a builtin's pattern, whose detail is the instruction."""
HOST_CALL: Final = op.NARROW - 2


def derived_patterns(target: Target) -> list[Pattern]:
    patterns = target.selection.patterns
    derived = [_without_offset(pattern) for pattern in patterns if _has_offset(pattern)]
    derived += _carry_pairs(patterns)
    if target.host_calls is not None:
        step = target.host_calls.step
        inputs = step.arguments[target.instructions[step.instruction].output_count :]
        root = Match(HOST_CALL, VOID, 0, (), NONE, None, (), False)
        derived.append(
            Pattern((root,), (Step(step.instruction, inputs),), 0, NONE, 0, target.place)
        )
    return derived + [
        _builtin(target.instructions[each.instruction]) for each in target.selection.builtins
    ]


def _has_offset(pattern: Pattern) -> bool:
    """Whether this is an access at a register plus a constant that may be zero."""
    root = pattern.roots[0]
    if len(pattern.roots) > 1 or not op.LOAD <= root.operation <= op.STORE:
        return False
    address = root.children[-1]
    if address.operation != op.ADD or address.children[0].operation != op.VALUE:
        return False
    offset = address.children[1]
    if offset.operation != op.CONSTANT or offset.value:
        return False
    return all(evaluate(test, 0) != 0 for test in offset.tests)


def _without_offset(pattern: Pattern) -> Pattern:
    root = pattern.roots[0]
    base, offset = root.children[-1].children[0], root.children[-1].children[1]

    def zeroed(argument: Argument) -> Argument:
        if argument.source == FROM_VARIABLE and argument.value == offset.slot:
            return Argument(FROM_NUMBER, 0, argument.transforms)
        return argument

    steps = [Step(step.instruction, tuple(map(zeroed, step.arguments))) for step in pattern.steps]
    plain = root._replace(children=(*root.children[:-1], base))
    return pattern._replace(roots=(plain,), steps=tuple(steps), added_complexity=0)


def _carry_pairs(patterns: tuple[Pattern, ...]) -> list[Pattern]:
    """Join ADDC with ADDE, and SUBC with SUBE. The slots are the low operands, then the high."""
    on_registers: dict[tuple[int, int], Pattern] = {}
    for pattern in patterns:
        root = pattern.roots[0]
        if op.ADDC <= root.operation <= op.SUBE:
            if all(child.operation == op.VALUE for child in root.children):
                on_registers.setdefault((root.operation, root.type), pattern)
    pairs: list[Pattern] = []
    for (code, type), low in on_registers.items():
        high = on_registers.get((code + 1, type))
        if high is not None and (code == op.ADDC or code == op.SUBC):
            first, second = _renumbered(low, 0, 0), _renumbered(high, 2, len(low.steps))
            roots, steps = first.roots + second.roots, first.steps + second.steps
            pairs.append(Pattern(roots, steps, 4, NONE, 0, low.place))
    return pairs


def _renumbered(pattern: Pattern, first_slot: int, first_step: int) -> Pattern:
    root = pattern.roots[0]
    slots = {child.slot: first_slot + index for index, child in enumerate(root.children)}

    def moved(argument: Argument) -> Argument:
        if argument.source == FROM_VARIABLE:
            return argument._replace(value=slots[argument.value])
        if argument.source == FROM_STEP:
            return argument._replace(value=argument.value + first_step)
        return argument

    children = tuple([child._replace(slot=slots[child.slot]) for child in root.children])
    steps = [Step(step.instruction, tuple(map(moved, step.arguments))) for step in pattern.steps]
    return pattern._replace(
        roots=(root._replace(children=children, slot=NONE),), steps=tuple(steps)
    )


def _builtin(instruction: Instruction) -> Pattern:
    inputs = instruction.operands[instruction.output_count :]
    leaves: list[Match] = []
    for slot, operand in enumerate(inputs):
        field = operand.immediate
        code, tests = (op.VALUE, ()) if field is None else (op.CONSTANT, field.tests)
        leaves.append(Match(code, operand.type, 0, (), slot, None, tests, False))
    type = instruction.operands[0].type if instruction.output_count else VOID
    root = Match(BUILTIN, type, instruction.number, tuple(leaves), NONE, None, (), False)
    step = Step(instruction.number, tuple([Argument(FROM_VARIABLE, leaf.slot) for leaf in leaves]))
    return Pattern((root,), (step,), len(leaves), NONE, 0, instruction.place)
