"""The rules that a port's register tables must keep, and those that they should.

Each rule is a function that yields findings. It passes over whatever is not known.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Final

from targetsmith.workbench.findings import Finding, abridged, error, warning
from targetsmith.workbench.gcc.constraint_rules import CONSTRAINT_RULES
from targetsmith.workbench.gcc.port import NO_COLUMN, WORD_BITS, Entry, Port, Register, row_mask

_REQUIRED: Final = ("FIXED_REGISTERS", "REGISTER_NAMES", "REG_CLASS_NAMES", "REG_CLASS_CONTENTS")
_PER_REGISTER: Final = (
    "FIXED_REGISTERS", "CALL_USED_REGISTERS", "CALL_REALLY_USED_REGISTERS", "REGISTER_NAMES",
)  # fmt: skip
_ALIASES: Final = ("ADDITIONAL_REGISTER_NAMES", "OVERLAPPING_REGISTER_NAMES")
_ROW_COMMENT: Final = re.compile(r"[^{}]*\{?[^{}]*\}[\s,]*/\*\s*([A-Z]\w*)\s*\*/[\s\\]*")
_FAKE_NAME: Final = re.compile(r"[$%?]?(argp?|frame|[as]fp)")


def check(port: Port) -> list[Finding]:
    """Errors first, and then in the order of their places."""
    findings = [finding for rule in _RULES for finding in rule(port)]
    return sorted(dict.fromkeys(findings), key=lambda each: (each.severity, each.place))


def _listed(port: Port, numbers: Sequence[int] | frozenset[int]) -> str:
    return abridged(port.names(numbers))


# Tables


def _tables_exist(port: Port) -> Iterator[Finding]:
    for name in (*_REQUIRED, port.call_used_table):
        if name not in port.tables:
            may_be_elsewhere = name == "REGISTER_NAMES" and not port.header.is_whole
            report = warning if may_be_elsewhere else error
            yield report(f"{name} is not defined", port.header.place_of(name))
    if {"CALL_USED_REGISTERS", "CALL_REALLY_USED_REGISTERS"} <= port.tables.keys():
        message = "CALL_USED_REGISTERS and CALL_REALLY_USED_REGISTERS may not both be defined"
        yield error(message, port.tables["CALL_REALLY_USED_REGISTERS"].place)


def _tables_have_an_entry_for_each_register(port: Port) -> Iterator[Finding]:
    for name in _PER_REGISTER:
        table = port.tables.get(name)
        if table is not None and len(table.items) != port.count:
            yield error(_length(port, name, table), table.place)


def _length(port: Port, name: str, table: Entry) -> str:
    return f"{name} has {len(table.items)} entries, but FIRST_PSEUDO_REGISTER is {port.count}"


def _fixed_registers_are_call_used(port: Port) -> Iterator[Finding]:
    if port.call_used_table == "CALL_USED_REGISTERS":
        entries = port.column("CALL_USED_REGISTERS")
        saved = [each.number for each in port.registers if each.fixed]
        saved = [number for number in saved if entries[number].number == 0]
        if saved:
            message = f"fixed, but not in CALL_USED_REGISTERS: {_listed(port, saved)}"
            yield warning(message, entries[saved[0]].place)


def _names_are_unique(port: Port) -> Iterator[Finding]:
    owners: dict[str, int] = {}
    repeated: dict[str, Entry] = {}
    entries = enumerate(port.column("REGISTER_NAMES"))
    names = [(each.text or "", Entry(each.place, number)) for number, each in entries]
    for name, entry in names + port.aliases("ADDITIONAL_REGISTER_NAMES"):
        if (
            name
            and entry.number is not None
            and owners.setdefault(name, entry.number) != entry.number
        ):
            repeated.setdefault(name, entry)
    if repeated:
        message = f"more than one register is named {abridged([*repeated])}"
        yield warning(message, next(iter(repeated.values())).place)


# Classes


def _classes_are_in_their_places(port: Port) -> Iterator[Finding]:
    places = {
        name: port.header.place(each.body.token) for name, each in port.header.classes.items()
    }
    names = list(places)
    if names[0] != "NO_REGS":
        yield error(f"the first class must be NO_REGS, not {names[0]}", places[names[0]])
    elif port.classes[0].members:
        members = _listed(port, port.classes[0].members)
        yield error(f"NO_REGS must be empty, but holds {members}", port.classes[0].place)
    if [each.name for each in port.classes[-1:]] + names[-1:] != ["ALL_REGS", "LIM_REG_CLASSES"]:
        message = "enum reg_class must end with ALL_REGS and then LIM_REG_CLASSES"
        yield error(message, places[names[-1]])
    if port.general is None:
        place = port.header.place_of("GENERAL_REGS")
        yield error("GENERAL_REGS must be a class", place if place.line else places[names[0]])


def _class_tables_agree(port: Port) -> Iterator[Finding]:
    count = len(port.classes)
    for name in ("REG_CLASS_NAMES", "REG_CLASS_CONTENTS"):
        table = port.tables.get(name)
        items = [each for each in table.items if (each.text or "")[:4] != "LIM_"] if table else []
        if table is not None and len(items) != count:
            message = (
                f"{name} has {len(table.items)} entries, but enum reg_class has {count} classes"
            )
            yield error(message, table.place)
    if port.numbers.get("N_REG_CLASSES", count) != count:
        message = f"N_REG_CLASSES is {port.numbers['N_REG_CLASSES']}, but there are {count} classes"
        yield error(message, port.header.place_of("N_REG_CLASSES"))
    if "REG_CLASS_NAMES" in port.tables:
        entries = port.tables["REG_CLASS_NAMES"].items
        labels = [(entry.text, entry) for entry in entries]
        yield from _labels_agree(port, labels, "REG_CLASS_NAMES has {1} where the enum has {0}")
    if "REG_CLASS_CONTENTS" in port.tables:
        rows = port.tables["REG_CLASS_CONTENTS"].items
        comments = [_ROW_COMMENT.fullmatch((row.items or [row])[-1].place.excerpt) for row in rows]
        labels = [(each and each[1], row) for each, row in zip(comments, rows, strict=True)]
        yield from _labels_agree(port, labels, "this is the row of {0}, but its comment says {1}")


def _labels_agree(
    port: Port, labels: list[tuple[str | None, Entry]], message: str
) -> Iterator[Finding]:
    """A label that belongs to another class, and is missing there, shows a wrong order."""
    pairs = list(zip(port.classes, labels, strict=False))
    misplaced = {each.name for each, (label, _) in pairs if label not in (None, each.name)}
    for each, (label, entry) in pairs:
        if each.name in misplaced and not (label == "GENERAL_REGS" and each == port.general):
            report = error if label in misplaced else warning
            yield report(message.format(each.name, label), entry.place)


def _rows_have_their_size(port: Port) -> Iterator[Finding]:
    words = -(-port.count // WORD_BITS)
    table = port.tables.get("REG_CLASS_CONTENTS")
    for each, row in zip(port.classes, table.items if table else (), strict=False):
        size = f"the row of {each.name} has {len(row.items)} words"
        size += f", but {port.count} registers need {words}"
        if len(row.items) > words:
            yield error(size, row.place)
        elif 0 < len(row.items) < words and each.number:
            yield error(f"{size}; GCC fills it with zeros", row.place)
        elif row_mask(row) >> port.count:
            highest = row_mask(row).bit_length() - 1
            message = f"{each.name} has bit {highest}, but the last register is {port.count - 1}"
            yield warning(f"{message}; GCC ignores it", row.place)


def _classes_nest(port: Port) -> Iterator[Finding]:
    for each in port.classes:
        lacking = frozenset(range(port.count)) - each.members
        if each.name == "ALL_REGS" and lacking:
            yield warning(f"ALL_REGS lacks {_listed(port, lacking)}", each.place)
    for earlier, later in combinations(port.classes, 2):
        if later.members and later.members < earlier.members:
            message = f"{later.name} lies within {earlier.name}, and so should come before it"
            yield warning(message, later.place)


def _class_table_is_whole(port: Port) -> Iterator[Finding]:
    table = port.class_table
    if table is not None and len(table.items) != port.count:
        message = _length(port, "the table of REGNO_REG_CLASS", table)
        rest = port.registers[len(table.items) :]
        if rest:
            names = _listed(port, [each.number for each in rest])
            message += f"; it is filled with NO_REGS, and so GCC fixes {names}"
        is_harmless = rest and all(each.fixed for each in rest)
        yield (warning if is_harmless else error)(message, table.place)


def _registers_are_in_their_class(port: Port) -> Iterator[Finding]:
    faults: dict[tuple[str, str], list[Register]] = {}
    for register in port.registers[: len(port.class_table.items) if port.class_table else None]:
        fault = _fault_of_class(port, register)
        if fault is not None:
            faults.setdefault(fault, []).append(register)
    for (severity, fault_text), registers in faults.items():
        names = _listed(port, [each.number for each in registers])
        place = registers[0].smallest_class.place
        yield Finding(severity, f"REGNO_REG_CLASS of {names} is {fault_text}", place)


def _fault_of_class(port: Port, register: Register) -> tuple[str, str] | None:
    number = register.smallest_class.number
    if number is None or (number == 0 and (register.fixed or not register.classes)):
        return None
    if not 0 <= number < len(port.classes):
        return "error", f"{number}, which is not a class"
    _, name, members, _ = port.classes[number]
    if number == 0:
        return "error", f"{name}, which makes a register fixed"
    if register.number not in members:
        return "warning" if register.fixed else "error", f"{name}, which does not hold it"
    for each in port.classes:
        if register.number in each.members and each.members < members and not register.fixed:
            return "warning", f"{name}, but a smaller class holds it"
    return None


# The order of allocation


def _order_is_a_permutation(port: Port) -> Iterator[Finding]:
    table = port.tables.get("REG_ALLOC_ORDER")
    if table is None:
        return
    if len(table.items) > port.count:
        yield error(_length(port, "REG_ALLOC_ORDER", table), table.place)
    for entry in table.items:
        yield from _in_range(port, "this entry of REG_ALLOC_ORDER", entry)
    order = [entry.number for entry in port.column("REG_ALLOC_ORDER")]
    if None in order:
        return
    absent = [port.registers[each] for each in sorted(set(range(port.count)) - set(order))]
    needed = [each.number for each in absent if each.classes and not each.fixed]
    needed = [] if _has_variable_names(port) else needed
    others = [each.number for each in absent if each.number not in needed]
    if needed:
        message = f"REG_ALLOC_ORDER lacks {_listed(port, needed)}, which GCC may allocate"
        yield error(message, table.place)
    if others:
        yield warning(f"REG_ALLOC_ORDER lacks {_listed(port, others)}", table.place)
    elif len(table.items) < port.count and not needed:
        yield warning(_length(port, "REG_ALLOC_ORDER", table), table.place)
    counts = Counter([entry.number for entry in table.items])
    repeated = [number for number in range(port.count) if counts[number] > 1]
    if repeated:
        last = [entry for entry in table.items if entry.number == repeated[0]][-1]
        yield warning(f"REG_ALLOC_ORDER repeats {_listed(port, repeated)}", last.place)


def _has_variable_names(port: Port) -> bool:
    """Such a port decides as it starts which of its registers exist."""
    names = port.header.expression("REGISTER_NAMES") if "REGISTER_NAMES" in port.tables else None
    return names is not None and all(each.kind == "index" for each in names.children)


def _clobbered_registers_come_first(port: Port) -> Iterator[Finding]:
    """Within the general registers, and within each largest class that is apart from them."""
    table = port.tables.get("REG_ALLOC_ORDER")
    if table is None or port.general is None:
        return
    apart = [each for each in port.classes if not each.members & port.general.members]
    largest = [each for each in apart if not any(each.members < other.members for other in apart)]
    for bank in (port.general, *largest):
        saved = None
        for entry in table.items:
            if entry.number is None or entry.number not in bank.members:
                continue
            register = port.registers[entry.number]
            if register.fixed or register.roles[:1] == ("return address",):
                continue
            if not register.call_used:
                saved = saved or register
            elif saved:
                message = f"{register.name} is free in a function, but comes after {saved.name}"
                yield warning(f"{message}, which costs a save", entry.place)
                break


# Registers by their numbers


def _in_range(port: Port, what: str, entry: Entry) -> Iterator[Finding]:
    if entry.number is not None and not 0 <= entry.number < port.count:
        message = f"{what} is {entry.number}, but the last register is {port.count - 1}"
        yield error(message, entry.place)


def _numbers_are_registers(port: Port) -> Iterator[Finding]:
    for table in _ALIASES:
        for name, entry in port.aliases(table):
            yield from _in_range(port, f"the number of '{name}'", entry)
    for name, number in port.numbers.items():
        is_register = name.endswith("_REGNUM") and not re.search(
            "DWARF|DBX|VIRT|PSEUDO|CANONICAL", name
        )
        if is_register and 0 <= number < NO_COLUMN:
            yield from _in_range(port, name, Entry(port.header.place_of(name), number))


def _fake_pointers(port: Port) -> list[tuple[str, Register]]:
    """Those that are neither the stack pointer nor the hardware's frame pointer."""
    numbers, hard = port.numbers, "HARD_FRAME_POINTER_REGNUM"
    frame = numbers.get(hard if hard in port.header.macros else "FRAME_POINTER_REGNUM")
    real = (frame, numbers.get("STACK_POINTER_REGNUM"))
    return [
        (name, port.registers[numbers[name]])
        for name in ("ARG_POINTER_REGNUM", "FRAME_POINTER_REGNUM")
        if frame is not None
        and 0 <= numbers.get(name, -1) < port.count
        and numbers[name] not in real
    ]


def _fake_pointers_are_eliminated(port: Port) -> Iterator[Finding]:
    """A few ports give an ordinary register to the argument pointer; they have no fake name."""
    table = port.tables.get("ELIMINABLE_REGS")
    eliminated = [row.items[0].number for row in table.items if row.items] if table else []
    fakes = [each for each in port.registers if _FAKE_NAME.fullmatch(each.name)]
    for name, register in _fake_pointers(port):
        is_ordinary = not fakes and port.general and register.number in port.general.members
        report = warning if is_ordinary else error
        what = f"{name} is {register.number} ({register.name})"
        if not register.fixed:
            yield report(f"{what}, which is not fixed", port.header.place_of(name))
        if table and register.number not in eliminated and None not in eliminated:
            yield report(f"{what}, which ELIMINABLE_REGS does not eliminate", table.place)
        for each in fakes if register not in fakes else []:
            if not each.fixed:
                place = port.column("REGISTER_NAMES")[each.number].place
                yield error(f"register {each.number} is named '{each.name}', but {what}", place)


def _fake_pointers_lie_outside_the_banks(port: Port) -> Iterator[Finding]:
    """They may count among the general registers, as they hold addresses."""
    numbers = port.numbers
    general = port.general.members if port.general else frozenset()
    allocatable = {each.number for each in port.registers if not each.fixed}
    for name, register in _fake_pointers(port):
        what = f"{name} is {register.number} ({register.name})"
        for first in [each for each in numbers if each.endswith("_REG_FIRST")]:
            last = first.removesuffix("FIRST") + "LAST"
            bank = {each for each in allocatable if numbers[first] <= each <= numbers.get(last, -1)}
            if bank - general and numbers[first] <= register.number <= numbers[last]:
                place = port.header.place_of(name)
                yield error(f"{what}, which lies between {first} and {last}", place)
        for each in port.classes:
            bank = allocatable & each.members
            if register.number in each.members and bank and not bank & general:
                yield error(f"{what}, which lies in {each.name}", each.place)


def _unwinding_can_name_registers(port: Port) -> Iterator[Finding]:
    name = "DWARF_ALT_FRAME_RETURN_COLUMN"
    allocatable = [each for each in port.registers if not each.fixed]
    for each in allocatable:
        number = each.debug_number if each.frame_column == NO_COLUMN else each.frame_column
        if name in port.numbers and number == port.numbers[name]:
            message = f"{each.name} has the DWARF number {number}, which is {name}"
            yield error(message, port.header.place_of(name))
    saved = [each for each in allocatable if not each.call_used]
    lost = [each.number for each in saved if each.frame_column == NO_COLUMN]
    if lost and len(lost) < len(saved):
        message = f"{_listed(port, lost)}: call-saved, but without a DWARF frame column"
        place = port.column(port.call_used_table)[lost[0]].place
        yield warning(f"{message}; does the prologue save them?", place)


_RULES: Final = (
    _tables_exist,
    _tables_have_an_entry_for_each_register,
    _fixed_registers_are_call_used,
    _names_are_unique,
    _classes_are_in_their_places,
    _class_tables_agree,
    _rows_have_their_size,
    _classes_nest,
    _class_table_is_whole,
    _registers_are_in_their_class,
    _order_is_a_permutation,
    _clobbered_registers_come_first,
    _numbers_are_registers,
    _fake_pointers_are_eliminated,
    _fake_pointers_lie_outside_the_banks,
    _unwinding_can_name_registers,
    *CONSTRAINT_RULES,
)
