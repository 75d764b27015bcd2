"""The rules for a port's constraints. They apply where a `.md` file was read."""

import re
from collections.abc import Iterator
from typing import Final

from targetsmith.export.gcc.constraint_names import COMMON, objection
from targetsmith.workbench.findings import Finding, error, warning
from targetsmith.workbench.gcc.port import Port, RegisterClass


def _names_are_allowed(port: Port) -> Iterator[Finding]:
    has_own_memory_letter = "TARGET_MEM_CONSTRAINT" in port.header.macros
    names = [letter for letter in COMMON if letter != "m" or not has_own_memory_letter]
    for declaration, _, undefined, _ in port.constraints:
        name = declaration.name
        reason = objection(name, declaration.code, names)
        if reason:
            yield error(f"the constraint '{name}' {reason}", declaration.place)
        else:
            names.append(name)
        for each in undefined:
            message = f"the constraint '{name}' names {each}, which is not a class"
            yield error(message, declaration.place)


def _alternatives(port: Port, texts: set[str]) -> dict[str, list[list[str]]]:
    """For the constraints of each operand, the names in each of its alternatives."""
    names = [re.escape(each.declaration.name) for each in port.constraints]
    pattern = re.compile("|".join([*names, "."]))
    return {
        text: [pattern.findall(re.sub(r"#.*|<\w+>", "", each)) for each in text.split(",")]
        for text in texts
    }


def _classes_by_name(port: Port) -> dict[str, list[RegisterClass]]:
    classes = {each.declaration.name: each.classes for each in port.constraints}
    classes["r"] = classes["g"] = (port.general,) if port.general else ()
    return {name: [each for each in choice if each.members] for name, choice in classes.items()}


def _unions_exist(port: Port) -> Iterator[Finding]:
    uses = port.header.description.uses
    alternatives = _alternatives(port, {use.text for use in uses})
    classes = _classes_by_name(port)
    known = {each.members for each in port.classes}
    for use in uses:
        for names in alternatives.pop(use.text, []):
            allowed = [classes[name][0] for name in names if len(classes.get(name, [])) == 1]
            union = frozenset([member for each in allowed for member in each.members])
            if union and union not in known:
                known.add(union)
                together = " and ".join(dict.fromkeys([each.name for each in allowed]))
                message = f"this operand allows {together}, but no class is their union"
                yield warning(message, use.source.place(use.offset))


def _classes_can_be_moved(port: Port) -> Iterator[Finding]:
    texts = {use.text for use in port.header.description.uses if use.is_in_move}
    classes = _classes_by_name(port)
    operands = _alternatives(port, texts).values()
    used = {name for operand in operands for names in operand for name in names}
    if not used or any(
        each.declaration.name in used and not each.is_known for each in port.constraints
    ):
        return
    moved = {member for name in used for each in classes.get(name, []) for member in each.members}
    for constraint in port.constraints:
        name = constraint.declaration.name
        for each in classes[name]:
            allocatable = {number for number in each.members if not port.registers[number].fixed}
            if allocatable and not allocatable & moved:
                moved |= allocatable
                message = f"no move pattern takes a register of {each.name}"
                yield warning(
                    f"{message}, so a value under '{name}' cannot be spilled",
                    constraint.declaration.place,
                )


CONSTRAINT_RULES: Final = (_names_are_allowed, _unions_exist, _classes_can_be_moved)
