"""Read the records of targetsmith/GCC.td."""

import re

from targetsmith.tablegen import Record
from targetsmith.target.gcc import GCC, GCCClass
from targetsmith.target.reader.description import Description
from targetsmith.target.registers import RegisterBank


def read_gcc(description: Description, bank: RegisterBank) -> GCC:
    port = description.last("GCCPort")
    omissions = description.active("GCCOmitted")
    omitted = {number for each in omissions for number in _registers(bank, each, "Registers")}
    records = description.records.derived_in_order("Register")
    defined = [description.numbers[each] for each in records if each in description.numbers]
    classes = {each.get_str("Name"): _class(bank, each) for each in description.active("GCCClass")}
    return GCC(
        registers=tuple([number for number in defined if number not in omitted]),
        classes=tuple(classes.values()),
        has_port=port is not None,
        callee_saved=() if port is None else _registers(bank, port, "CalleeSaved"),
        shared_constraints=() if port is None else tuple(port.get_strs("SharedConstraints")),
        own_constraints=() if port is None else tuple(port.get_strs("OwnConstraints")),
        omitted_constraints=tuple(
            [name for each in omissions for name in each.get_strs("Constraints")]
        ),
    )


def _class(bank: RegisterBank, record: Record) -> GCCClass:
    for field in ("Name", "Condition", "Units", "SavedUnits"):
        text = record.get_str(field)
        if (text or field == "Name") and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
            raise record.error(f"the {field} of a GCCClass must be a name in C", field)
    return GCCClass(
        name=record.get_str("Name"),
        members=_registers(bank, record, "Members"),
        constraint=record.get_str("Constraint"),
        condition=record.get_str("Condition"),
        is_in_port=record.get_bool("IsInPort"),
        units=record.get_str("Units"),
        saved_units=record.get_str("SavedUnits"),
        place=record.place,
    )


def _registers(bank: RegisterBank, record: Record, field: str) -> tuple[int, ...]:
    return tuple([each.number - 1 for each in bank.members(record, field)])
