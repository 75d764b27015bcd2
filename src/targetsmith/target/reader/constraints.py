"""The records of inline assembly: constraints, operand modifiers and the scale of vectors."""

import re
from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target.constraints import (
    GENERIC,
    PARTS,
    Constraints,
    ImmediateConstraint,
    MemoryConstraint,
    Modifier,
    RegisterConstraint,
    Span,
    VectorScale,
)
from targetsmith.target.model import NONE
from targetsmith.target.reader.description import Description
from targetsmith.target.request import architecture

MAX_COUNT: Final = 16
"""Of the registers of one operand."""
_NAME: Final = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,8}")
_PLACEHOLDER: Final = re.compile(r"\{(\w+)\}")


def read_constraints(description: Description) -> Constraints:
    named: dict[str, Record] = {}
    unavailable: dict[str, str] = {}
    for record in description.records.derived_in_order("AsmConstraint"):
        name = record.get_str("Name")
        if not _NAME.fullmatch(name):
            raise record.error("a constraint's name is a letter, and up to 8 letters or digits")
        if description.holds(record):
            named[name] = record
        else:
            unavailable.setdefault(name, description.lacks(record))
    variant, around = description.variant, description.last("InlineAsmDirectives")
    found = Constraints(
        registers={},
        immediates={},
        memory={},
        aliases={},
        unavailable={name: why for name, why in unavailable.items() if name not in named},
        modifiers={
            _letter(record): _modifier(description, record)
            for record in description.active("OperandModifier")
        },
        before=() if around is None else tuple(around.get_strs("Before")),
        after=() if around is None else tuple(around.get_strs("After")),
        scale=_scale(description),
        front_end_is_own=variant is not None
        and architecture(variant.get_str("FrontEndTriple")) in variant.get_strs("Architectures"),
    )
    for name, record in named.items():
        summary = record.get_str("Summary")
        if record.is_a("RegisterConstraint"):
            found.registers[name] = _register(description, record)
        elif record.is_a("ImmediateConstraint"):
            found.immediates[name] = ImmediateConstraint(name, summary, _span(record), record.place)
        elif record.is_a("MemoryConstraint"):
            found.memory[name] = _memory(description, record)
        elif record.is_a("ConstraintAlias"):
            found.aliases[name] = _choices(record, named)
        else:
            raise record.error(
                "a constraint is a RegisterConstraint, an ImmediateConstraint, "
                "a MemoryConstraint or a ConstraintAlias"
            )
    return found


def _register(description: Description, record: Record) -> RegisterConstraint:
    classes = tuple([description.class_number(each) for each in record.get_records("Classes")])
    count = record.get_int("Count")
    if not classes:
        raise record.error("a register constraint needs a class", "Classes")
    if not 1 <= count <= MAX_COUNT:
        raise record.error(f"Count must be from 1 to {MAX_COUNT}", "Count")
    return RegisterConstraint(
        record.get_str("Name"), record.get_str("Summary"), classes, count, record.place
    )


def _span(record: Record) -> Span:
    span = Span(record.get_int("Minimum"), record.get_int("Maximum"), record.get_int("MultipleOf"))
    if span.step < 1 or span.maximum // span.step * span.step < span.minimum:
        raise record.error(f"no number meets the constraint '{record.get_str('Name')}'")
    return span


def _memory(description: Description, record: Record) -> MemoryConstraint:
    syntax, offsets = _text(record, "Syntax", ("base", "offset")) or "", _span(record)
    if "{base}" not in syntax or ("{offset}" not in syntax and offsets[:2] != (0, 0)):
        raise record.error("the syntax needs {base}, and {offset} unless that is 0", "Syntax")
    if not offsets.minimum <= 0 <= offsets.maximum:
        raise record.error("an address must be able to have the offset 0")
    base = description.class_number(record.get_record("Base"))
    if description.pointer_bits not in description.classes[base].types:
        raise record.error(f"'{description.classes[base].name}' holds no addresses", "Base")
    name, summary = record.get_str("Name"), record.get_str("Summary")
    return MemoryConstraint(name, summary, syntax, base, offsets, record.place)


def _choices(record: Record, named: dict[str, Record]) -> tuple[str, ...]:
    choices = record.get_strs("Choices")
    for choice in choices:
        is_generic = len(choice) == 1 and choice in GENERIC
        if named[choice].is_a("ConstraintAlias") if choice in named else not is_generic:
            raise record.error(f"'{choice}' is no constraint, or is an alias itself", "Choices")
    return tuple(choices)


def _text(record: Record, field: str, placeholders: tuple[str, ...]) -> str | None:
    text = record.optional_str(field)
    for name in _PLACEHOLDER.findall(text or ""):
        if name not in placeholders:
            listed = " and ".join([f"{{{each}}}" for each in placeholders])
            raise record.error(f"{field} cannot have {{{name}}}, only {listed}", field)
    return text


def _letter(record: Record) -> str:
    letter = record.get_str("Letter")
    if not re.fullmatch("[A-Za-z]", letter):
        raise record.error("a modifier is one letter")
    return letter


def _modifier(description: Description, record: Record) -> Modifier:
    transform, part = record.get_record("Transform"), record.get_str("Part")
    if part not in PARTS:
        raise record.error(f"Part must be one of: {', '.join(PARTS)}", "Part")
    is_plain = transform.name == "NOOP_SDNodeXForm"
    return Modifier(
        for_register=_text(record, "ForRegister", ("text", "encoding")),
        for_immediate=_text(record, "ForImmediate", ("text", "hex")),
        for_zero=_text(record, "ForZero", ("text", "hex")),
        for_memory=_text(record, "ForMemory", ("text",)),
        transform=NONE if is_plain else description.transform_number(transform),
        part=part,
    )


def _scale(description: Description) -> VectorScale | None:
    record = description.last("VectorScale")
    if record is None:
        return None
    step = description.step(record.get_dag("Instr"), record, {"scale": [0]})
    instruction = description.instructions[step.instruction]
    if instruction.unavailable:
        raise record.error(f"'{instruction.name}' {instruction.unavailable}")
    if instruction.output_count != 1 or instruction.operands[0].type != description.pointer_bits:
        raise record.error(f"'{instruction.name}' must have one output, as wide as an address")
    scale = VectorScale(step, record.get_int("Multiple"), record.get_int("Least"))
    if any(each < 1 or each & (each - 1) for each in (scale.multiple, scale.least)):
        raise record.error("Multiple and Least must be powers of two")
    return scale
