"""Reads registers, classes and calling conventions from records.

What only LLVM's tables need is worked out from a bank by `inference`, `lanes` and `pressure`.
"""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError, Place
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.sets import Sets
from targetsmith.tablegen.values import Value
from targetsmith.target.registers.classes import RegisterClass, read_types
from targetsmith.target.registers.modes import Modes
from targetsmith.target.registers.parts import Register, mask_of
from targetsmith.target.registers.structure import Indices, Structure
from targetsmith.target.registers.tuples import member_registers, register_records, tuple_members

BANK_CLASSES: Final = (
    "HwMode",
    "SubRegIndex",
    "Register",
    "RegisterTuples",
    "RegisterClass",
    "CalleeSavedRegs",
)
"""The classes whose records a bank reads, for `load(..., only=BANK_CLASSES)`."""


@final
class Convention:
    """A `CalleeSavedRegs`."""

    def __init__(self, record: Record, saved: list[Register], preserved: list[Register]) -> None:
        self.name = record.name
        self.record = record
        self.saved = saved
        """What a callee saves, in order."""
        self.preserved = preserved
        """All that a call leaves alone, by number: the saved registers, `OtherPreserved` and the
        constant ones, with their parts and the registers that they cover."""
        self.mask = mask_of([register.number for register in preserved])
        """A one for the number of each preserved register."""

    def __repr__(self) -> str:
        return self.name


@final
class RegisterBank:
    def __init__(self, records: Records) -> None:
        self.records = records
        self.modes = Modes(records)
        self.sets = Sets(records, {"RegisterClass": "MemberList", "CalleeSavedRegs": "SaveList"})
        self.sets.expand_with("RegisterTuples", tuple_members)
        self.registers = [
            Register(position + 1, record)
            for position, record in enumerate(register_records(records, self.sets))
        ]
        """In the order of their numbers, which start at 1."""
        self._by_record = {register.record: register for register in self.registers}
        self._by_name = {register.name: register for register in self.registers}
        indices = Indices(records, self.modes)
        self.structure = Structure(self._by_record, indices)
        self.indices = indices.all
        self.units = self.structure.units
        self._share_dwarf_numbers()
        self.classes = [self._read_class(record) for record in records.derived("RegisterClass")]
        """The declared classes, by name."""
        self.conventions = [self._convention(each) for each in records.derived("CalleeSavedRegs")]

    def register(self, name: str) -> Register:
        if name not in self._by_name:
            raise self._absent("register", name)
        return self._by_name[name]

    def register_class(self, name: str) -> RegisterClass:
        for each in self.classes:
            if each.name == name:
                return each
        raise self._absent("register class", name)

    def convention(self, name: str) -> Convention:
        for each in self.conventions:
            if each.name == name:
                return each
        raise self._absent("CalleeSavedRegs", name)

    def members(self, record: Record, field: str) -> list[Register]:
        """The registers of a field that holds a set: a dag, a list, a class or a register."""
        return self._members(record.value(field), record, field)

    def classes_of(self, register: Register) -> list[RegisterClass]:
        return [each for each in self.classes if register in each]

    def aliases(self, register: Register) -> list[Register]:
        """The other registers that overlap this one, by number."""
        roots = [root for unit in register.units for root in self.units[unit].roots]
        found = {each.number for root in roots for each in [root, *root.super_registers]}
        return [self.registers[number - 1] for number in sorted(found - {register.number})]

    def covered(self, registers: list[Register]) -> set[Register]:
        """These registers, their parts, and every register that consists of nothing else."""
        found = {each for register in registers for each in [register, *register.parts.values()]}
        wholes = {whole for each in found for whole in each.super_registers if whole.is_covered}
        for whole in sorted(wholes, key=_part_count):
            if all(part in found for part in whole.parts.values()):
                found.add(whole)
        return found

    def _absent(self, kind: str, name: str) -> InputError:
        return InputError(f"there is no {kind} '{name}'", Place(self.records.path))

    def _members(self, expression: Value, owner: Record, field: str) -> list[Register]:
        records = member_registers(self.sets, expression, owner, field)
        return [self._by_record[record] for record in records]

    def _share_dwarf_numbers(self) -> None:
        for register in self.registers:
            original = register.record.optional_record("DwarfAlias")
            if original is not None and original.is_a("Register"):
                register.dwarf_numbers = self._by_record[original].dwarf_numbers

    def _read_class(self, record: Record) -> RegisterClass:
        declared = RegisterClass(record.name, record, self._members(record, record, "MemberList"))
        read_types(declared, self.modes)
        for dag in record.get_dags("AltOrders") if record.has("AltOrders") else []:
            order = self._members(dag, record, "AltOrders")
            for register in order:
                if register not in declared:
                    message = f"an order of '{record.name}' has '{register}', which is no member"
                    raise record.error(message, "AltOrders")
            declared.alternative_orders.append(order)
        return declared

    def _convention(self, record: Record) -> Convention:
        saved = self._members(record, record, "SaveList")
        preserved = self.covered(saved)
        if record.is_set("OtherPreserved"):
            preserved |= self.covered(self.members(record, "OtherPreserved"))
        preserved |= self.covered([each for each in self.registers if each.is_constant])
        return Convention(record, saved, [each for each in self.registers if each in preserved])


def _part_count(register: Register) -> int:
    return len(register.parts)
