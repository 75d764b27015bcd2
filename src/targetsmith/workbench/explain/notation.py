"""Patterns as dags, and instructions as assembly with the names of their operands.

A pattern is shown as the compiler has it: with fragments and address modes expanded.
"""

from collections.abc import Sequence

from targetsmith.target import operations as op
from targetsmith.target.assembly import Form
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_REGISTER,
    FROM_STEP,
    FROM_VARIABLE,
    NONE,
    Argument,
    Instruction,
    Step,
)
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.target.types import VOID, bit_width, type_name
from targetsmith.workbench.findings import abridged
from targetsmith.workbench.reading import assembly_of


def byte_order(target: Target) -> str:
    return "big-endian" if target.big_endian else "little-endian"


def register_name(target: Target, number: int) -> str:
    """As assembly prints it."""
    register = target.registers[number]
    return register.spellings[0] if register.spellings and register.spellings[0] else register.name


def register_names(target: Target, numbers: Sequence[int]) -> str:
    return abridged(list(dict.fromkeys([register_name(target, number) for number in numbers])))


def operation_word(code: int, detail: int) -> str:
    """Such as `add`, `brcc.ult` or `sextload.8`."""
    name = op.NAMES.get(code % op.NARROW, "builtin")
    if code in (op.SETCC, op.SELECTCC, op.BRCC):
        return f"{name}.{op.condition_name(detail)}"
    if code == op.ATOMIC:
        return f"{name}_{op.ATOMIC_KINDS[detail & 15]}.{op.atomic_bits(detail)}"
    if code in (op.FP_TO_SINT, op.FP_TO_UINT, op.FINTEGRAL):
        return f"{name}.{op.ROUNDINGS[detail]}"
    return f"{name}.{detail}" if detail and code > op.UNDEF and name != "builtin" else name


def matched_text(target: Target, pattern: Pattern) -> str:
    return ", ".join([tree_text(target, pattern, root) for root in pattern.roots])


def tree_text(target: Target, pattern: Pattern, match: Match, outer_type: int = VOID) -> str:
    """A type is shown where it differs from that of the tree around it."""
    code, name = match.operation, "" if match.slot == NONE else f":{_slot(pattern, match.slot)}"
    if code == op.VALUE:
        kind = type_name(match.type) if match.value is None else target.classes[match.value].name
        return kind + name
    if code == op.REGISTER and match.value is not None:
        return target.registers[match.value].name
    if code == op.CONSTANT and match.value is not None:
        return str(match.value)
    if code == op.CONSTANT:
        return _immediate_kind(target, pattern, match.slot) + name
    is_whole = code == op.LOAD and match.detail == bit_width(match.type)
    word = operation_word(code, 0 if is_whole else match.detail)
    if code <= op.UNDEF:
        return word + name
    if match.type not in (VOID, outer_type):
        word += f".{type_name(match.type)}"
    children = [tree_text(target, pattern, child, match.type) for child in match.children]
    return _dag(word, children)


def result_text(target: Target, pattern: Pattern) -> str:
    """A step that another reads stands within that one."""
    names = [_slot(pattern, slot) for slot in range(pattern.slot_count)]
    texts: list[str] = []
    for step in pattern.steps:
        arguments = [_argument(target, each, names, texts) for each in step.arguments]
        texts.append(_dag(target.instructions[step.instruction].name, arguments))
    read = {a.value for step in pattern.steps for a in step.arguments if a.source == FROM_STEP}
    return ", ".join([text for index, text in enumerate(texts) if index not in read])


def step_text(target: Target, step: Step, names: Sequence[str]) -> str:
    """As assembly, for a step with an argument for every operand."""
    instruction = target.instructions[step.instruction]
    operands = [_argument(target, each, names, ()) for each in step.arguments]
    form = own_form(target, instruction)
    return form_text(form, operands) if form else _dag(instruction.name, operands)


def own_form(target: Target, instruction: Instruction) -> Form | None:
    assembly = assembly_of(target)
    return assembly.printed_forms.get(instruction.number, (None,))[-1] if assembly else None


def accepted_forms(target: Target) -> list[Form]:
    """Of all instructions, with their aliases."""
    assembly = assembly_of(target)
    return [form for group in assembly.mnemonics.values() for form in group] if assembly else []


def form_text(form: Form, operands: Sequence[str]) -> str:
    pieces = [p.text + ("" if p.operand == NONE else operands[p.operand]) for p in form.pieces]
    return " ".join("".join(pieces).split())


def syntax_of(target: Target, instruction: Instruction) -> str:
    form = own_form(target, instruction)
    return form_text(form, [each.name for each in instruction.operands]) if form else ""


def mnemonic_of(target: Target, instruction: Instruction) -> str:
    return syntax_of(target, instruction).partition(" ")[0] or instruction.name


def _slot(pattern: Pattern, slot: int) -> str:
    """The part of an address mode goes by its own name."""
    return f"${pattern.names[slot].rpartition(':')[2] if slot < len(pattern.names) else slot}"


def _immediate_kind(target: Target, pattern: Pattern, slot: int) -> str:
    """That of an operand which takes the constant as it is."""
    for number, arguments in pattern.steps:
        if number < len(target.instructions):
            instruction = target.instructions[number]
            inputs = instruction.operands[instruction.output_count :]
            for operand, argument in zip(inputs, arguments, strict=True):
                if argument == Argument(FROM_VARIABLE, slot) and operand.immediate:
                    return operand.kind
    return "imm"


def _dag(head: str, arguments: Sequence[str]) -> str:
    return f"({head} {', '.join(arguments)})" if arguments else f"({head})"


def _argument(
    target: Target, argument: Argument, names: Sequence[str], steps: Sequence[str]
) -> str:
    source, value, transforms = argument
    if source == FROM_REGISTER:
        text = register_name(target, value)
    elif source == FROM_NUMBER:
        text = str(value)
    elif source == FROM_VARIABLE:
        text = names[value] if value < len(names) else "here"
    else:
        text = steps[value]
    for number in transforms:
        transform = target.transforms[number]
        text = (transform.syntax or f"{transform.name}($)").replace("$", text)
    return text
