"""A port's tables in words: classes as names, registers with their roles, constraints."""

import textwrap
from collections.abc import Sequence
from typing import Final

from targetsmith.export.gcc.constraint_names import COMMON
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.workbench.findings import abridged
from targetsmith.workbench.gcc.port import NO_COLUMN, Constraint, Port, Register, RegisterClass

WIDTH: Final = 100


def explain(
    port: Port,
    *,
    classes: Sequence[str] = (),
    registers: Sequence[str] = (),
    constraints: Sequence[str] = (),
) -> str:
    """All of the port, or only the classes, registers and constraints that are named."""
    if classes or registers or constraints:
        lines = [line for name in classes for line in _class(port, _find_class(port, name))]
        lines += _registers(port, [_find_register(port, name) for name in registers])
        lines += [line for name in constraints for line in _answer(port, name)]
    else:
        lines = [f"{port.count} registers, {len(port.classes)} classes", "", "Classes"]
        lines += [f"  {line}" for each in port.classes for line in _class(port, each)]
        lines += ["", "Registers", *[f"  {line}" for line in _registers(port, port.registers)]]
        chosen = [each for each in port.constraints if each.declaration.kind == "register"]
        if chosen:
            lines += ["", "Register constraints"]
            lines += [f"  {line}" for line in _aligned([_summary(each) for each in chosen])]
    return "".join([f"{line}\n" for line in lines])


def _class(port: Port, each: RegisterClass) -> list[str]:
    alias = ", GENERAL_REGS" if each == port.general and each.name != "GENERAL_REGS" else ""
    text = " ".join([f"{each.name} ({len(each.members)}{alias}):", *port.names(each.members)])
    return textwrap.wrap(text, WIDTH - 2, subsequent_indent="    ", break_on_hyphens=False)


def _registers(port: Port, registers: list[Register]) -> list[str]:
    rows = [["number", "name", "also", "DWARF", "roles", "classes"]] if registers else []
    for each in registers:
        smallest = each.smallest_class.number
        own = [every.name for every in port.classes if every.number == smallest]
        classes = [f"{name}*" if name in own else name for name in each.classes]
        dwarf = {None: "?", NO_COLUMN: ""}.get(each.debug_number, str(each.debug_number))
        roles = ", ".join([_usage(each), *each.roles])
        row = [str(each.number), each.name, " ".join(each.aliases), dwarf, roles, " ".join(classes)]
        rows.append([cell or "-" for cell in row])
    return _aligned(rows)


def _usage(register: Register) -> str:
    """A value other than 0 and 1 means what the port makes of it, and so is shown."""
    value = register.fixed or register.call_used
    word = "fixed" if register.fixed else "call-used" if value else "call-saved"
    return word if value in (0, 1) else f"{word} ({value})"


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _summary(constraint: Constraint) -> list[str]:
    return [constraint.declaration.name, constraint.declaration.register_class]


def _answer(port: Port, written: str) -> list[str]:
    """Which registers an operand may take under a constraint."""
    name = written.lstrip("=+&%")
    if name in ("r", "g") and port.general:
        return [f"'{name}' is GENERAL_REGS", *_choices(port, [port.general])]
    for declaration, classes, undefined, is_known in port.constraints:
        if declaration.name == name and declaration.kind != "register":
            return [f"'{name}' is not a register constraint. {declaration.summary}".rstrip()]
        if declaration.name == name:
            lines = [f"'{name}' is {declaration.register_class}", *_choices(port, classes)]
            lines += [f"  {each} is not a class" for each in undefined]
            return lines if is_known else [*lines, "  GCC chooses this class as it starts"]
    if name in [*COMMON]:
        return [f"'{name}' is not a register constraint. GCC defines it for every port."]
    names = [each.declaration.name for each in port.constraints if each.declaration.register_class]
    advice = f"the register constraints are: {' '.join(['r', *names])}"
    if not port.constraints:
        advice = "no constraints.md lies beside the header; name it after the header"
    raise _absent(port, f"constraint '{name}'", advice)


def _choices(port: Port, classes: Sequence[RegisterClass]) -> list[str]:
    lines = []
    for each in classes:
        lines += [f"  {line}" for line in _class(port, each)]
        fixed = [number for number in each.members if port.registers[number].fixed]
        if fixed:
            lines.append(f"  of these, fixed and so never allocated: {abridged(port.names(fixed))}")
    return lines


def _find_class(port: Port, name: str) -> RegisterClass:
    for each in port.classes:
        if each.name == name or (name == "GENERAL_REGS" and each == port.general):
            return each
    names = " ".join([each.name for each in port.classes])
    raise _absent(port, f"class '{name}'", f"the classes are: {names}")


def _find_register(port: Port, name: str) -> Register:
    found = [each for each in port.registers if name == each.name or name in each.aliases]
    found += [each for each in port.registers if name == str(each.number)]
    if not found:
        names = abridged(port.names(range(port.count)))
        raise _absent(port, f"register '{name}'", f"the registers are: {names}")
    return found[0]


def _absent(port: Port, what: str, advice: str) -> InputError:
    return InputError(f"this port has no {what}", Place(port.header.path), [Note(advice)])
