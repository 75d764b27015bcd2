"""Scheduling classes: the instructions that every processor model treats alike.

Instructions start in one class for each itinerary and list of writes and reads. Each `InstRW` then
splits off those that it names, unless an earlier one made exactly that class. The classes that
variants lead to are no part of the instruction tables.
"""

from typing import final

from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.export.llvm.instructions.name_search import NameSearch
from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.sets import Sets
from targetsmith.tablegen.types import UNTYPED
from targetsmith.tablegen.values import Dag, List, String, Value


@final
class SchedulingClass:
    def __init__(self, number: int, name: str, itinerary: Record, accesses: list[Record]) -> None:
        self.number = number
        self.name = name
        self.itinerary = itinerary
        self.accesses = accesses
        """Its `SchedWrite`s, and then its `SchedRead`s."""
        self.overrides: dict[Record, Record] = {}
        """The first `InstRW` of each model that names its instructions."""
        self.size = 0


@final
class Schedule:
    def __init__(self, instructions: InstructionSet) -> None:
        self.instructions = instructions
        records = instructions.records
        self.classes: list[SchedulingClass] = []
        self.class_of: dict[Record, SchedulingClass] = {}
        self._by_name = {each.name: each for each in instructions.all}
        self._search = NameSearch(list(self._by_name))
        self._classify(records["NoItinerary"])
        sets = Sets(records)
        sets.expand_with("InstRW", self._named_by)
        for override in records.derived("InstRW"):
            self._split(override, sets.members(override) or [])

    def _add(self, name: str, itinerary: Record, accesses: list[Record]) -> SchedulingClass:
        self.classes.append(SchedulingClass(len(self.classes), name, itinerary, accesses))
        return self.classes[-1]

    def _classify(self, no_itinerary: Record) -> None:
        known: dict[tuple[Record, ...], SchedulingClass] = {}
        known[(no_itinerary,)] = self._add("NoInstrModel", no_itinerary, [])
        for instruction in self.instructions.all:
            record = instruction.record
            itinerary = record.get_record("Itinerary")
            listed = record.get_records("SchedRW") if record.is_set("SchedRW") else []
            writes = [each for each in listed if each.is_a("SchedWrite")]
            reads = [each for each in listed if not each.is_a("SchedWrite")]
            key = (itinerary, *writes, *reads)
            if key not in known:
                named = writes if itinerary is no_itinerary else [itinerary, *writes]
                name = "_".join([each.name for each in named])
                name += "".join(["_" + each.name for each in reads])
                known[key] = self._add(name, itinerary, writes + reads)
            self.class_of[record] = known[key]

    def _split(self, override: Record, members: list[Record]) -> None:
        if not members:
            raise override.error("this InstRW names no instruction", "Instrs")
        model = override.get_record("SchedModel")
        groups: dict[SchedulingClass, list[Record]] = {}
        for member in members:
            if member not in self.class_of:
                raise override.error(f"'{member.name}' is no instruction", "Instrs")
            groups.setdefault(self.class_of[member], []).append(member)
        for old, group in groups.items():
            is_whole = bool(old.overrides) and old.size == len(group)
            if model in old.overrides and (
                not is_whole or model.get_bool("FullInstRWOverlapCheck")
            ):
                note = Note("the other is here", old.overrides[model].place)
                message = f"two InstRWs of '{model.name}' name '{group[0].name}'"
                raise override.error(message, notes=[note])
            new = old
            if not is_whole:
                new = self._add(
                    "_".join([each.name for each in group]), old.itinerary, old.accesses
                )
                new.overrides = old.overrides.copy()
                new.size = len(group)
                old.size -= len(group)
                for member in group:
                    self.class_of[member] = new
            new.overrides.setdefault(model, override)

    def _named_by(self, override: Record, sets: Sets) -> list[Record]:
        try:
            expression = self._as_set(override.value("Instrs"))
        except InputError as error:
            raise override.error(error.message, "Instrs") from None
        return sets.evaluate(expression, override, "Instrs")

    def _as_set(self, value: Value) -> Value:
        """With lists for `instrs` and `instregex`, which plain set theory lacks."""
        if not isinstance(value, Dag):
            return value
        operator = value.head.text()
        if operator == "instregex":
            return List([each for item in value.items for each in self._matching(item)], UNTYPED)
        items = [self._as_set(item) for item in value.items]
        if operator == "instrs":
            return List(items, UNTYPED)
        return Dag(value.head, value.name, items, value.names)

    def _matching(self, pattern: Value) -> list[Record]:
        if not isinstance(pattern, String):
            raise InputError(f"instregex takes strings, not '{pattern}'")
        opcodes = [self._by_name[name].opcode for name in self._search.matching(pattern.string)]
        if not opcodes:
            raise InputError(f"no instruction matches {pattern}")
        return [self.instructions.all[opcode].record for opcode in sorted(opcodes)]
