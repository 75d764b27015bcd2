"""Small descriptions on top of base.td, and their patterns as text."""

from pathlib import Path

import pytest

from targetsmith import InputError, load_target
from targetsmith.target import operations as op
from targetsmith.target.types import type_name

HERE = Path(__file__).parent


def describe(folder, text, base="base.td", **options):
    path = folder / "cpu.td"
    path.write_text(f'include "{base}"\n{text}\n')
    return load_target(path, include_dirs=[HERE], **options)


def refusal(folder, text, section="name", **options):
    """The error for a description, which must be placed in the user's own text."""
    with pytest.raises(InputError) as caught:
        getattr(describe(folder, text, **options), section)
    assert caught.value.place.path.endswith("cpu.td") and caught.value.place.line > 1
    return caught.value.message


def instruction(target, name):
    return next(each for each in target.instructions if each.name == name)


def match_text(target, match):
    slot = "" if match.slot < 0 else f"${match.slot}"
    if match.operation == op.VALUE:
        return slot
    if match.operation == op.REGISTER:
        return target.registers[match.value].name
    if match.operation == op.CONSTANT and match.value is not None:
        return str(match.value)
    name = op.NAMES[match.operation % op.NARROW]
    if match.operation >= op.NARROW:
        name = "narrow_" + name
    if not match.children:
        return name + slot + "?" * len(match.tests)
    if match.operation in (op.SETCC, op.SELECTCC, op.BRCC):
        name += "." + op.condition_name(match.detail)
    elif match.detail:
        name += f".{match.detail}"
    name += f":{type_name(match.type)}" if match.type not in (0, target.pointer_bits) else ""
    children = " ".join(match_text(target, child) for child in match.children)
    return f"({name}{'!' * match.one_use} {children})"


def step_text(target, step):
    words = [target.instructions[step.instruction].name]
    for source, value, transforms in step.arguments:
        word = target.registers[value].name if source == 1 else f"{'$  %'[source].strip()}{value}"
        words.append("|".join([word, *(target.transforms[each].name for each in transforms)]))
    return " ".join(words)


def patterns(target):
    """Those of the user's own text, each as `roots -> steps`."""
    return [
        " ".join(match_text(target, root) for root in pattern.roots)
        + " -> "
        + "; ".join(step_text(target, step) for step in pattern.steps)
        for pattern in target.selection.patterns
        if pattern.place.path.endswith("cpu.td")
    ]
