"""Patterns that follow from those of the description."""

from typing import Final

from targetsmith.target import operations as op
from targetsmith.target.model import (
    FROM_NUMBER,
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
HALT: Final = 1
"""The detail of a HOST_CALL that is the HaltInstruction."""
_FIRST_LINKS: Final = {op.ADDC: op.ADD, op.SUBC: op.SUB, op.SRLC: op.SRL, op.SRAC: op.SRA}


def derived_patterns(target: Target) -> list[Pattern]:
    patterns = target.selection.patterns
    derived = [_without_offset(pattern) for pattern in patterns if _has_offset(pattern)]
    derived += [
        _without_carry(each) for each in patterns if each.roots[0].operation in _FIRST_LINKS
    ]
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


def _without_carry(pattern: Pattern) -> Pattern:
    """The first link of a chain also serves where its carry is not wanted."""
    root = pattern.roots[0]
    amount = Match(op.CONSTANT, root.type, 0, (), NONE, 1, (), False)
    children = root.children if len(root.children) == 2 else (*root.children, amount)
    plain = root._replace(operation=_FIRST_LINKS[root.operation], children=children)
    return pattern._replace(roots=(plain, *pattern.roots[1:]))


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
