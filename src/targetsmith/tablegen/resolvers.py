"""The kinds of substitution: of arguments, of a record's own fields, and under a binder."""

from typing import final

from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.values import (
    LOOKUP,
    OPEN,
    OWN_NAME,
    PLAIN_NAMES,
    UNSET,
    Resolver,
    String,
    Value,
    Variable,
    name_bit,
)


@final
class Bindings(Resolver):
    """Gives variables their values. A value may mention the other variables, as defaults do."""

    def __init__(self, records: Records, record: Record | None) -> None:
        super().__init__(records, record)
        self._values: dict[str, Value] = {}
        self._settled: dict[str, Value | None] | None = None

    def bind(self, variable: Variable, value: Value) -> None:
        self._values[variable.name] = value
        self.mask |= variable.needs & ~OPEN

    def lookup(self, name: str) -> Value | None:
        value = self._values.get(name)
        if value is None or not value.needs & self.mask or len(self._values) == 1:
            return value
        if self._settled is None:
            self._settled = {}
        if name not in self._settled:
            self._settled[name] = None
            self._settled[name] = self.apply_nested(value)
        return self._settled[name]


@final
class OwnFields(Resolver):
    """Finishes a record: its fields stand for their values, and look-ups get no further chance."""

    def __init__(self, records: Records, record: Record, new_name: str) -> None:
        super().__init__(records, record)
        self.mask |= PLAIN_NAMES | LOOKUP | OWN_NAME
        self.is_final = True
        self.keeps_unset_bits = True
        self._owner = record
        self._old_name = record.name if new_name else ""
        self._new_name = new_name
        self._settled: dict[str, Value | None] | None = None

    def lookup(self, name: str) -> Value | None:
        settled = self._settled
        if settled is not None and name in settled:
            return settled[name]
        slot = self._owner.layout.slots.get(name)
        if slot is None:
            return String(self._new_name) if name == self._old_name else None
        value = self._owner.values[slot]
        if not value.needs:
            return None if value is UNSET else value
        if settled is None:
            settled = self._settled = {}
        settled[name] = None
        value = settled[name] = self.apply_nested(value)
        return value


@final
class Shadow(Resolver):
    """Another substitution, but for the variables that an operator binds."""

    def __init__(self, outer: Resolver, hidden: list[Variable]) -> None:
        super().__init__(outer.records, outer.record)
        self.mask = outer.mask
        self.is_final = outer.is_final
        self._outer = outer
        self._hidden = hidden

    def lookup(self, name: str) -> Value | None:
        for variable in self._hidden:
            if variable.name == name:
                return None
        return self._outer.lookup(name)


@final
class Search(Resolver):
    """Changes nothing, and notes whether it met a variable."""

    def __init__(self, records: Records, name: str) -> None:
        super().__init__(records, None)
        self.mask = name_bit(name)
        self.found = False
        self._name = name

    def lookup(self, name: str) -> Value | None:
        self.found = self.found or name == self._name
        return None
