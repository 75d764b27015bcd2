"""The list of all registers: those that are defined and those that tuples make, in LLVM's order."""

import re
from typing import Final

from targetsmith.tablegen.building import duplicate
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.sets import Sets
from targetsmith.tablegen.types import INT
from targetsmith.tablegen.values import ONE, UNSET, List, String, Value

_RUNS: Final = re.compile(r"[0-9]+|[^0-9]+")
_SORTED_WITH_TUPLES: Final = "X86Reg"
"""llvm-tblgen sorts tuples among the other registers if the first has a class of this name."""


def register_records(records: Records, sets: Sets) -> list[Record]:
    defined = records.derived("Register")
    groups = [defined]
    names = {record.name for record in defined}
    for definition in records.derived("RegisterTuples"):
        tuples = sets.members(definition) or []
        for record in tuples:
            if record.name in names:
                raise definition.error(f"'{definition.name}' makes '{record.name}' a second time")
            names.add(record.name)
        groups.append(tuples)
    if defined and defined[0].is_a(_SORTED_WITH_TUPLES):
        groups = [[record for group in groups for record in group]]
    return [record for group in groups for record in sorted(group, key=register_order)]


def register_order(record: Record) -> tuple[int, int, list[str], list[tuple[int, str]]]:
    """By the number of runs of digits and of letters; then by the letters; then by the digits."""
    runs: list[str] = _RUNS.findall(record.name)
    numbers = [(len(run), run) for run in runs[1::2]]
    return record.optional_int("PositionOrder") or 0, len(runs), runs[::2], numbers


def member_registers(sets: Sets, expression: Value, owner: Record, field: str) -> list[Record]:
    """The members of a set, which must all be registers."""
    members = sets.evaluate(expression, owner, field)
    for member in members:
        if not member.is_a("Register"):
            raise owner.error(f"'{owner.name}' lists '{member.name}', which is no register", field)
    return members


def tuple_members(definition: Record, sets: Sets) -> list[Record]:
    dags = definition.get_dags("SubRegs")
    if len(dags) < 2 or len(dags) != len(definition.get_records("SubRegIndices")):
        message = f"'{definition.name}' needs two sets or more, and one index for each"
        raise definition.error(message, "SubRegs")
    columns = [member_registers(sets, dag, definition, "SubRegs") for dag in dags]
    count = min([len(column) for column in columns])
    spellings = definition.get_strs("RegAsmNames") if definition.has("RegAsmNames") else []
    if spellings and len(spellings) < count:
        message = f"'{definition.name}' makes {count} tuples, and names {len(spellings)}"
        raise definition.error(message, "RegAsmNames")
    return [
        _make(definition, [column[row] for column in columns], spellings[row] if spellings else "")
        for row in range(count)
    ]


def _make(definition: Record, members: list[Record], spelling: str) -> Record:
    """A tuple is like its first member, but for its parts and what identifies it."""
    record = duplicate(members[0])
    record.title = String("_".join([member.name for member in members]))
    record.location, record.sites = definition.location, definition.sites
    changes: dict[str, Value] = {
        "SubRegs": List([*members], record.type),
        "SubRegIndices": definition.value("SubRegIndices"),
        "CoveredBySubRegs": ONE,
        "DwarfNumbers": List([], INT),
        "DwarfAlias": UNSET,
        "Aliases": List([], record.type),
    }
    if spelling:
        changes["AsmName"] = String(spelling)
    for field, value in changes.items():
        if record.has(field):
            record.values[record.layout.slots[field]] = value
    return record
