"""Making one record: declare and set fields, inherit, substitute, finish.

The order of these steps is part of the language, because a class instance that is met on the way
takes the next anonymous name.
"""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import advice
from targetsmith.tablegen.expressions import coerce
from targetsmith.tablegen.record import Assignment, Check, Class, Field, Layout, Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.resolvers import Bindings, OwnFields
from targetsmith.tablegen.types import STRING, BitsType, Type, bits_type
from targetsmith.tablegen.values import (
    OPEN,
    OWN_NAME,
    UNSET,
    VARIABLES,
    BitOf,
    Bits,
    Compound,
    Resolver,
    String,
    Value,
    Variable,
)

_MAX_NOTES: Final = 12
_LONGEST_SPELLING: Final = 1000


def stored(value: Value, type: Type, name: str) -> Value:
    """The value as a field of this type holds it: `bits` are always spelt out."""
    result = coerce(value, type)
    if result is None:
        raise InputError(
            f"'{name}' is of type '{type}', and cannot hold '{value}' of type '{value.type}'",
            notes=advice.for_wrong_value(name),
        )
    if isinstance(type, BitsType) and not isinstance(result, Bits):
        return Bits([result.bit(index) for index in range(type.width)])
    return result


def declare(record: Record, field: Field) -> int:
    """Add an unset field, or unset the one that has this name. Gives its slot."""
    slot = record.layout.slots.get(field.name)
    value = stored(UNSET, field.type, field.name)
    if slot is not None:
        _store(record, slot, value)
        return slot
    if record.layout.is_shared:
        record.layout = record.layout.copy()
    record.layout.add(field)
    record.values.append(value)
    return len(record.values) - 1


def _store(record: Record, slot: int, value: Value) -> None:
    field = record.layout.fields[slot]
    record.values[slot] = stored(value, field.type, field.name)


def initialize(record: Record, slot: int, value: Value) -> None:
    if isinstance(value, Variable) and value.name == record.layout.fields[slot].name:
        raise InputError(f"'{value.name}' cannot be set to itself")
    _store(record, slot, value)


@final
class Let:
    """An assignment to a field, or to some of its bits (the least significant first)."""

    def __init__(self, name: str, bits: list[int], value: Value, location: int) -> None:
        self.name = name
        self.bits = bits
        self.value = value
        self.location = location

    def apply(self, record: Record) -> None:
        try:
            slot = record.layout.slots.get(self.name)
            if slot is None:
                raise no_such_field(record, self.name)
            if self.bits:
                record.values[slot] = self._merged(record.values[slot])
            else:
                initialize(record, slot, self.value)
        except InputError as error:
            tokens = record.lineage.tokens
            notes = [*error.notes, Note(f"in '{record.name}'", record.place)]
            raise tokens.error(error.message, self.location, notes) from None
        record.assignments = Assignment(slot, self.location, record.assignments)

    def _merged(self, old: Value) -> Bits:
        if not isinstance(old, Bits):
            raise InputError(f"'{self.name}' is not of a bits type")
        new = coerce(self.value, bits_type(len(self.bits)))
        if new is None:
            raise InputError(f"'{self.value}' does not fit {len(self.bits)} bits of '{self.name}'")
        if len(set(self.bits)) < len(self.bits):
            raise InputError(f"a bit of '{self.name}' is set twice")
        bits = old.bits.copy()
        for index, position in enumerate(self.bits):
            if position >= len(bits):
                raise InputError(f"'{self.name}' has {len(bits)} bits, and no bit {position}")
            bits[position] = new.bit(index)
        return Bits(bits)


def no_such_field(record: Record, name: str) -> InputError:
    return InputError(
        f"'{record.name}' has no field '{name}'", notes=advice.for_unknown(name, record.fields)
    )


@final
class Reference:
    """A class or multiclass with arguments; `positions` says which parameter each is for."""

    def __init__(
        self, target: Class, positions: list[int], arguments: list[Value], location: int
    ) -> None:
        self.target = target
        self.positions = positions
        self.arguments = arguments
        self.location = location
        self.positional = len(arguments)
        """How many of the arguments were given without a name."""

    def parameter_values(self, arguments: list[Value]) -> list[Value]:
        values = [parameter.default for parameter in self.target.parameters]
        for index, position in enumerate(self.positions):
            values[position] = arguments[index]
        return values

    def bind(self, bindings: Bindings, arguments: list[Value]) -> None:
        parameters = self.target.parameters
        for index, value in enumerate(self.parameter_values(arguments)):
            bindings.bind(parameters[index].variable, value)


def name_variable(owner: Class) -> Variable:
    return Variable(owner.prefix + "NAME", STRING)


def inherit(record: Record, parent: Reference, records: Records) -> None:
    target = parent.target
    if target.name in record.lineage.names:
        message = f"'{record.name}' derives from '{target.name}' already"
        raise records.tokens.error(message, parent.location)
    if isinstance(record, Class) and target.own_type.derives_from(record):
        raise records.tokens.error(f"'{record.name}' would derive from itself", parent.location)
    try:
        _take_fields(record, target)
    except InputError as error:
        raise records.tokens.error(error.message, parent.location) from None
    bindings = Bindings(records, record)
    parent.bind(bindings, parent.arguments)
    own_name = name_variable(record) if isinstance(record, Class) else record.title
    bindings.bind(name_variable(target), own_name)
    substitute(record, bindings)
    _add_parent(record, target)
    if isinstance(record, Class) and record.has_heirs:
        records.no_parents.refresh()


def _add_parent(record: Record, parent: Class) -> None:
    parent.has_heirs = True
    record.lineage = record.lineage.extended(parent)
    record.type = record.lineage.type


def _take_fields(record: Record, parent: Class) -> None:
    if parent.checks:
        record.checks = record.checks + parent.checks
    if not record.values:
        parent.layout.is_shared = True
        record.layout = parent.layout
        record.values = parent.values.copy()
        record.assignments = parent.assignments
    elif parent.values:
        record.layout, slots = _merge(record.layout, parent)
        for index, slot in enumerate(slots):
            if slot == len(record.values):
                record.values.append(parent.values[index])
            else:
                _store(record, slot, parent.values[index])


def _merge(layout: Layout, parent: Class) -> tuple[Layout, list[int]]:
    """The layout with a further parent's fields, and the slot that each of them has in it."""
    if parent not in layout.merges:
        merged = layout.copy()
        for slot, field in enumerate(parent.layout.fields):
            if field.name not in merged.slots:
                location = parent.field_location(slot)
                merged.add(Field(field.name, field.type, location, field.is_loose))
        layout.is_shared = merged.is_shared = True
        layout.merges[parent] = merged, [merged.slots[name] for name in parent.fields]
    return layout.merges[parent]


def duplicate(record: Record) -> Record:
    copy = Record(record.title, record.location, record.lineage)
    record.layout.is_shared = True
    copy.is_anonymous = record.is_anonymous
    copy.layout = record.layout
    copy.values = record.values.copy()
    copy.checks = record.checks
    copy.assignments = record.assignments
    copy.sites = record.sites
    return copy


def substitute(record: Record, resolver: Resolver) -> None:
    """Apply a substitution to the whole of a record, in place."""
    values = record.values
    mask = resolver.mask
    slot = -1
    try:
        record.title = resolver.apply(record.title)
        for slot in range(len(values)):
            old = values[slot]
            if old.needs & mask:
                new = old.resolve(resolver)
                if new is not old:
                    _store(record, slot, new)
        slot = -1
        if record.checks:
            record.checks = [resolved_check(check, resolver) for check in record.checks]
    except InputError as error:
        raise _within(error, record, slot) from None


def _within(error: InputError, record: Record, slot: int) -> InputError:
    """The error, with a word on the record that was being evaluated."""
    if error.place is None:
        field = record.layout.fields[slot].name if slot >= 0 else ""
        where = f"'{record.name}', field '{field}'" if field else f"'{record.name}'"
        return record.error(f"in {where}: {error.message}", field, error.notes)
    if len(error.notes) >= _MAX_NOTES:
        return error
    note = Note(f"while evaluating '{record.name}'", record.place)
    return InputError(error.message, error.place, [*error.notes, note])


def resolved_check(check: Check, resolver: Resolver) -> Check:
    condition = None if check.condition is None else resolver.apply(check.condition)
    return Check(check.location, condition, resolver.apply(check.message))


def run_check(check: Check, records: Records, record: Record | None) -> None:
    if check.condition is None:
        records.report("note", check.message.unquoted(), check.location)
        return
    verdict = check.condition.as_int()
    if verdict is not None and verdict.number:
        return
    if verdict is None:
        message = f"the condition of an assert must be a known number, not '{check.condition}'"
    else:
        message = f"assertion failed: {check.message.unquoted()}"
    notes: list[Note] = []
    if record is not None:
        culprit = record.error(f"in '{record.name}'")
        notes = [Note(culprit.message, culprit.place), *culprit.notes]
    raise records.tokens.error(message, check.location, notes)


def finish(record: Record, records: Records) -> None:
    """Resolve a definition against itself, check it, and add it to the records."""
    new_name = ""
    has_anonymous_prefix = record.title.needs & OWN_NAME != 0
    if record.is_anonymous and record.name in records.defs:
        new_name = records.new_anonymous_name().name
    substitute(record, OwnFields(records, record, new_name))
    if not isinstance(record.title, String):
        raise record.error(f"the name '{record.title}' does not resolve to a string")
    earlier = records.defs.get(record.title.string)
    if earlier is not None and has_anonymous_prefix:  # llvm-tblgen keeps the first, silently
        message = f"'{record.name}' is made again, and dropped; give its defm a name"
        records.report("warning", message, record.location)
        return
    if earlier is not None:
        note = Note("the first definition is here", earlier.place)
        raise record.error(f"'{record.name}' is defined already", notes=[note])
    _check_resolved(record)
    for check in record.checks:
        run_check(check, records, record)
    records.add(record)


def _check_resolved(record: Record) -> None:
    values = record.values
    for slot in range(len(values)):
        value = values[slot]
        if value.needs:
            field = record.layout.fields[slot]
            if not field.is_loose and not _is_encoding(value, record):
                message = f"in '{record.name}', '{field.name}' does not resolve: it is '{value}'"
                raise record.error(message, field.name)


def _is_encoding(value: Value, record: Record) -> bool:
    """Whether these are bits that are constant, or stand for bits of the record's fields."""
    if not isinstance(value, Bits):
        return False
    for bit in value.bits:
        if isinstance(bit, BitOf):
            whole = bit.whole
            if not (isinstance(whole, Variable) and record.has(whole.name)):
                return False
        elif bit.needs and not isinstance(bit, Variable):
            return False
    return True


def instance(
    reference: Reference, arguments: list[Value], location: int, records: Records
) -> Value:
    """`Class<arguments>`: the one anonymous record for these arguments, once they are known."""
    for argument in arguments:
        if argument.needs & VARIABLES:
            return Instance(reference, arguments, location)
    keys = [argument.key() for argument in arguments]
    if reference.positional < len(arguments):
        keys.append((reference.positional, tuple(reference.positions)))
    key = tuple(keys)
    record = reference.target.instances.get(key)
    if record is None:
        record = Record(records.new_anonymous_name(), location, records.no_parents)
        _instantiate(record, reference, arguments, records)
        reference.target.instances[key] = record
    return record


def _instantiate(
    record: Record, reference: Reference, arguments: list[Value], records: Records
) -> None:
    record.is_anonymous = True
    _take_fields(record, reference.target)
    bindings = Bindings(records, record)
    reference.bind(bindings, arguments)
    records.depth += 2
    substitute(record, bindings)
    _add_parent(record, reference.target)
    substitute(record, OwnFields(records, record, ""))
    records.depth -= 2
    records.add(record)
    for check in record.checks:
        run_check(check, records, record)


@final
class Instance(Compound):
    def __init__(self, reference: Reference, arguments: list[Value], location: int) -> None:
        super().__init__(reference.target.own_type, OPEN)
        self.location = location
        self.reference = reference
        self.arguments = arguments
        for argument in arguments:
            self.include(argument)

    def text(self) -> str:
        reference = self.reference
        parts: list[str] = []
        for index, argument in enumerate(self.arguments):
            parameter = reference.target.parameters[reference.positions[index]]
            label = str(index) if index < reference.positional else f'"{parameter.variable.name}"'
            parts.append(f"{label}: {argument.text()}")
        return f"{reference.target.name}<{', '.join(parts)}>"

    def rebuild(self, resolver: Resolver) -> Value:
        arguments = resolver.apply_all(self.arguments)
        if arguments is self.arguments:
            return self
        result = instance(self.reference, arguments, self.location, resolver.records)
        if isinstance(result, Instance) and isinstance(resolver.record, Class):
            result.take_first_location()
        return result

    def take_first_location(self) -> None:
        """llvm-tblgen places an instance where one that is spelt alike was first met."""
        if self.size < _LONGEST_SPELLING:
            key = self.text(), tuple([argument.type for argument in self.arguments])
            self.location = self.reference.target.spellings.setdefault(key, self.location)
