"""An instruction: its syntax, bits, operands and meaning, and the patterns that select it."""

from collections.abc import Callable
from typing import Final, TypeVar

from targetsmith.mc.encoding.fields import describe_range
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import Form
from targetsmith.target.model import FROM_VARIABLE, NONE, Argument, Instruction, Operand, Step
from targetsmith.target.selection import Pattern
from targetsmith.target.target import Target
from targetsmith.workbench.explain import notation
from targetsmith.workbench.explain.meanings import meaning_lines
from targetsmith.workbench.explain.topics import (
    FIXED,
    Diagram,
    Listing,
    Row,
    Run,
    Table,
    Topic,
    counted,
    facts,
    topic,
    where,
)
from targetsmith.workbench.opcode_space import has_opcode

Item = TypeVar("Item")
UNSET: Final = "-"


def if_readable(read: Callable[[], list[Item]]) -> list[Item]:
    """A description that is not yet whole is explained as far as it goes."""
    try:
        return read()
    except InputError:
        return []


def instruction_topic(target: Target, instruction: Instruction) -> Topic:
    names = [operand.name for operand in instruction.operands]
    is_encoded = has_opcode(instruction)
    digits = (instruction.width + 3) // 4 + 2
    encoding = f"{instruction.fixed_bits:#0{digits}x} under {instruction.fixed_mask:#0{digits}x}"
    return topic(
        "instruction" if is_encoded else "pseudo instruction",
        instruction.name,
        notation.syntax_of(target, instruction) or "without assembly syntax",
        Diagram("", runs_of(instruction)),
        facts(
            ("Absent", instruction.unavailable and f"it {instruction.unavailable}"),
            ("Fixed bits", encoding if is_encoded else ""),
            ("Takes", _takes(instruction)),
            ("Also reads", notation.register_names(target, instruction.implicit_uses)),
            ("Also writes", notation.register_names(target, instruction.implicit_defs)),
            ("Builtin", ", ".join(if_readable(lambda: builtins_of(target, instruction)))),
            ("Shortens", ", ".join(if_readable(lambda: full_forms(target, instruction)))),
            ("Defined at", where(instruction.place)),
        ),
        Table(
            "Operands",
            ("name", "use", "kind", "values"),
            [_operand(target, instruction, index) for index in range(len(names))],
        ),
        Listing("Semantics", if_readable(lambda: meaning_lines(target, instruction))),
        Listing(
            "Expands to", [notation.step_text(target, s, names) for s in instruction.expansion]
        ),
        Table("Aliases", (), _aliases(target, instruction)),
        Table(
            "Patterns",
            ("at", "matches", "gives"),
            if_readable(lambda: _pattern_rows(target, instruction)),
        ),
    )


def runs_of(instruction: Instruction) -> list[Run]:
    """A part of an operand is labelled with the bits of the value that it holds."""
    owners: dict[int, Run] = {}
    for index, operand in reversed(list(enumerate(instruction.operands))):
        shift = operand.immediate.shift if operand.immediate else 0
        role = "output" if index < instruction.output_count else "input"
        role = "immediate" if operand.immediate else role
        for first, low, width in operand.fields:
            label, first = operand.name, first + shift
            if len(operand.fields) > 1 or first:
                label += f"[{first + width - 1}:{first}]" if width > 1 else f"[{first}]"
            owners[low + width - 1] = Run(low + width - 1, low, label, role)
    runs: list[Run] = []
    bit = instruction.width - 1
    while bit >= 0:
        digit = (
            str(instruction.fixed_bits >> bit & 1) if instruction.fixed_mask >> bit & 1 else UNSET
        )
        if bit in owners:
            runs.append(owners[bit])
        elif runs and runs[-1].role == FIXED:
            runs[-1] = runs[-1]._replace(low=bit, label=runs[-1].label + digit)
        else:
            runs.append(Run(bit, bit, digit, FIXED))
        bit = runs[-1].low - 1
    return runs


def patterns_of(target: Target, instruction: Instruction) -> list[Pattern]:
    """Those that give it, also through a pseudo instruction."""
    return [
        pattern
        for pattern in target.selection.patterns
        if any(gives(target, step.instruction, instruction) for step in pattern.steps)
    ]


def gives(target: Target, number: int, instruction: Instruction) -> bool:
    """Whether the instruction of this number is that one, or expands to it."""
    expansion = target.instructions[number].expansion
    return number == instruction.number or any(
        gives(target, step.instruction, instruction) for step in expansion
    )


def builtins_of(target: Target, instruction: Instruction) -> list[str]:
    return [b.name for b in target.selection.builtins if b.instruction == instruction.number]


def full_forms(target: Target, instruction: Instruction) -> list[str]:
    """The instructions that the assembler may compress to this one."""
    return [
        target.instructions[number].name
        for number, rewrites in target.assembly.sizing.shorter.items()
        if any(each.step.instruction == instruction.number for each in rewrites)
    ]


def _pattern_rows(target: Target, instruction: Instruction) -> list[Row]:
    rows: dict[object, Row] = {}
    for pattern in patterns_of(target, instruction):
        text = notation.matched_text(target, pattern)
        key = pattern.place, "".join(sorted(text))  # the commuted forms count as one
        rows.setdefault(key, (where(pattern.place), text, notation.result_text(target, pattern)))
    return list(rows.values())


def _takes(instruction: Instruction) -> str:
    parts = [counted(instruction.width, "bit")] if instruction.width else []
    parts += [counted(instruction.cycles, "cycle")]
    return ", ".join(parts + ["a delay slot"] * instruction.has_delay_slot)


def _operand(target: Target, instruction: Instruction, index: int) -> Row:
    operand = instruction.operands[index]
    use = "out" if index < instruction.output_count else "in"
    if operand.tied_to != NONE:
        return operand.name, use, operand.kind, f"as {instruction.operands[operand.tied_to].name}"
    values = _values(target, operand) + ", but no input" * operand.early_clobber
    return operand.name, use, operand.kind, values


def _values(target: Target, operand: Operand) -> str:
    if operand.immediate is None:
        members = target.classes[operand.register_class].members
        return notation.register_names(
            target, sorted(members, key=lambda r: target.registers[r].encoding)
        )
    return describe_range(operand) + ", from the pc" * operand.immediate.pc_relative


def _aliases(target: Target, instruction: Instruction) -> list[Row]:
    own = notation.own_form(target, instruction)
    forms = [
        form
        for form in notation.accepted_forms(target)
        if form.instruction == instruction.number and form != own and not form.unavailable
    ]
    rows = [_alias(target, instruction, form) for form in forms]
    return [row for row in dict.fromkeys(rows) if row[0] != row[1]]


def _alias(target: Target, instruction: Instruction, form: Form) -> Row:
    names = [operand.name for operand in instruction.operands]
    given = dict(form.implied)
    arguments = [given.get(index, Argument(FROM_VARIABLE, index)) for index in range(len(names))]
    step = Step(instruction.number, tuple(arguments))
    return notation.form_text(form, names), notation.step_text(target, step, names)
