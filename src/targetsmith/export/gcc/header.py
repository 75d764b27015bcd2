"""The header of register tables. It needs no other, and is both C and C++."""

import re
from collections.abc import Callable
from typing import Final

from targetsmith.export.gcc.layout import FAKE_NAMES, Bank, Layout
from targetsmith.export.gcc.text import braced, comment, paragraphs, quoted, rows
from targetsmith.target.model import NONE

WORD_BITS: Final = 32

_GUARD: Final = "TARGETSMITH_REGISTERS_H"
_NO_NUMBER: Final = "~0U"


def header_text(layout: Layout, heading: str) -> str:
    body = paragraphs([*_numbers(layout), *_registers(layout), *_classes(layout), *_dwarf(layout)])
    replaced = ""
    if layout.target.gcc.has_port:
        names = re.findall(r"^#define (\w+)", body, re.MULTILINE)
        replaced = "\n".join(
            [comment("These replace the port's."), *[f"#undef {n}" for n in names]]
        )
    guard = f"#ifndef {_GUARD}\n#define {_GUARD}"
    return paragraphs([comment(heading), guard, replaced, body, "#endif"])


def _table(name: str, lines: list[str]) -> str:
    return f"#define {name} \\\n" + braced(lines).replace("\n", " \\\n")


def _by_bank(
    layout: Layout, entries: Callable[[Bank], list[str]], fakes: list[str], most: int = 16
) -> list[str]:
    lines = []
    for bank in layout.banks:
        first, last = layout.registers[bank.first].names[0], layout.registers[bank.last].names[0]
        lines += [comment(first if first == last else f"{first} to {last}")]
        lines += rows(entries(bank), most)
    return [*lines, comment("Fake"), *rows(fakes, most)]


def _per_register(layout: Layout, values: list[str], most: int = 16) -> list[str]:
    fakes = values[len(layout.registers) :]
    return _by_bank(layout, lambda bank: values[bank.first : bank.last + 1], fakes, most)


def _numbers(layout: Layout) -> list[str]:
    texts = [f"#define FIRST_PSEUDO_REGISTER {layout.count}"]
    for bank in layout.banks:
        name = f"{bank.name}_REG"
        texts.append(
            f"#define {name}_FIRST {bank.first}\n"
            f"#define {name}_LAST {bank.last}\n"
            f"#define {name}_NUM {len(bank.members)}\n"
            f"#define {name}_P(REGNO) ((unsigned int) (REGNO) - {name}_FIRST < {name}_NUM)"
        )
    roles = _roles(layout)
    texts.append("\n".join([f"#define {name}_REGNUM {number}" for name, number in roles.items()]))
    if "STACK_POINTER" in roles and "HARD_FRAME_POINTER" in roles:
        pairs = [
            f"{{ {fake}_POINTER_REGNUM, {real}_POINTER_REGNUM }},"
            for fake in ("ARG", "FRAME")
            for real in ("STACK", "HARD_FRAME")
        ]
        texts.append(_table("ELIMINABLE_REGS", pairs))
    return texts


def _roles(layout: Layout) -> dict[str, int]:
    """GCC cannot do without a frame pointer, so a CPU that has none gives up its last choice."""
    roles: dict[str, int] = {}
    abi = layout.abi
    if abi is not None:
        for name, register in (
            ("STACK_POINTER", abi.stack_pointer),
            ("HARD_FRAME_POINTER", abi.frame_pointer),
            ("THREAD_POINTER", abi.thread_pointer),
            ("RETURN_ADDR", abi.return_address),
        ):
            if register != NONE and layout.hard((register,)):
                roles[name] = min(layout.hard((register,)))
        free = layout.allocatable(layout.general.members) - set(roles.values())
        size = layout.target.pointer_bits // 8
        starts = [each.first for each in layout.groups if each.first in free and each.size >= size]
        if starts:
            last = max(starts, key=lambda number: (layout.registers[number].is_saved, number))
            roles.setdefault("HARD_FRAME_POINTER", last)
    return roles | {"ARG_POINTER": layout.count - 2, "FRAME_POINTER": layout.count - 1}


def _registers(layout: Layout) -> list[str]:
    registers = layout.registers
    fixed = [str(int(each.is_fixed)) for each in registers]
    used = [str(int(not each.is_saved)) for each in registers]
    names = [each.names[0] for each in registers]
    known = {name for group in layout.groups for name in group.names}
    names += [f"?{name}" if name in known else name for name in FAKE_NAMES]
    aliases = [f"{{ {quoted(n)}, {each.number} }}" for each in registers for n in each.names[1:]]
    overlaps = [
        f"{{ {quoted(name)}, {group.first}, {group.length} }}"
        for group in layout.groups
        for name in group.names
        if name not in registers[group.first].names
    ]
    fakes = [str(layout.count - 2), str(layout.count - 1)]
    order = _by_bank(layout, lambda bank: [str(n) for n in layout.allocation_order(bank)], fakes)
    first_name = f"{{ {quoted(names[0])}, 0 }}"  # since C has no empty array
    return [
        _table("FIXED_REGISTERS", _per_register(layout, [*fixed, "1", "1"])),
        _table("CALL_USED_REGISTERS", _per_register(layout, [*used, "1", "1"])),
        _table("REG_ALLOC_ORDER", order),
        _table("REGISTER_NAMES", _per_register(layout, [quoted(name) for name in names], 8)),
        _table("ADDITIONAL_REGISTER_NAMES", rows(aliases or [first_name], 4)),
        _table("OVERLAPPING_REGISTER_NAMES", rows(overlaps, 4)) if overlaps else "",
    ]


def _classes(layout: Layout) -> list[str]:
    everything = frozenset(range(layout.count))
    classes: dict[str, frozenset[int]] = {"NO_REGS": frozenset()}
    classes.update({each.name: each.members for each in layout.classes})
    classes["FRAME_REGS"] = everything - frozenset(range(len(layout.registers)))
    classes["ALL_REGS"] = everything
    contents = []
    for name, members in classes.items():
        mask = sum([1 << number for number in members])
        words = [mask >> at & (1 << WORD_BITS) - 1 for at in range(0, layout.count, WORD_BITS)]
        contents.append(
            "{ " + ", ".join([f"0x{word:08x}" for word in words]) + f" }}, /* {name} */"
        )
    by_size = sorted(classes, key=lambda name: len(classes[name]))
    smallest = [
        next(iter([name for name in by_size if number in classes[name]]))
        for number in range(layout.count)
    ]
    general = layout.general.name
    return [
        "enum reg_class\n" + braced([*[f"{name}," for name in classes], "LIM_REG_CLASSES"]) + ";",
        "#define N_REG_CLASSES ((int) LIM_REG_CLASSES)"
        + ("" if general == "GENERAL_REGS" else f"\n#define GENERAL_REGS {general}"),
        _table("REG_CLASS_NAMES", [f'"{name}",' for name in classes]),
        _table("REG_CLASS_CONTENTS", contents),
        _array("enum reg_class regno_to_class", _per_register(layout, smallest, 8)),
        "#define REGNO_REG_CLASS(REGNO) (regno_to_class[REGNO])",
    ]


def _array(declaration: str, lines: list[str]) -> str:
    return f"static const {declaration}[FIRST_PSEUDO_REGISTER] =\n{braced(lines)};"


def _dwarf(layout: Layout) -> list[str]:
    numbers = [each.dwarf_number for each in layout.registers] + [NONE, NONE]
    entries = [_NO_NUMBER if number == NONE else str(number) for number in numbers]
    link = _roles(layout).get("RETURN_ADDR")
    column = max(numbers) + 1 if link is None or numbers[link] == NONE else numbers[link]
    return [
        comment("DWARF's numbers, with GCC's INVALID_REGNUM for a register that has none.")
        + "\n"
        + _array("unsigned int regno_to_dwarf", _per_register(layout, entries)),
        "#define DBX_REGISTER_NUMBER(REGNO) \\\n"
        "  ((unsigned int) (REGNO) < FIRST_PSEUDO_REGISTER"
        f" ? regno_to_dwarf[REGNO] : {_NO_NUMBER})\n"
        "#define DEBUGGER_REGNO(REGNO) DBX_REGISTER_NUMBER (REGNO)\n"
        "#define DWARF_FRAME_REGNUM(REGNO) DBX_REGISTER_NUMBER (REGNO)\n"
        f"#define DWARF_FRAME_RETURN_COLUMN {column}\n"
        f"#define DWARF_FRAME_REGISTERS {max(layout.count, column + 1, max(numbers) + 1)}",
    ]
