"""Read what happens outside instructions: visible registers, and the entries to handlers."""

from collections.abc import Callable
from typing import TypeVar

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.reader.semantics.effects import EffectReader
from targetsmith.target.reader.semantics.terms import Mistake, constant, settled
from targetsmith.target.reader.semantics.values import Context, ValueReader, tree_of
from targetsmith.target.semantics import (
    CELL_BITS,
    Effect,
    Entry,
    Storage,
    System,
    Value,
    VisibleRegister,
    Watched,
    all_effects,
    all_values,
    cells_per_element,
)

_Read = TypeVar("_Read")


def read_system(context: Context) -> System:
    description = context.description
    traps: dict[int, tuple[Entry, ...]] = {}
    for record in description.active("TrapEntry"):
        entry = _located(context, record, _trap_entry)
        for cause in record.get_records("Causes"):
            traps[context.causes[cause]] = (entry, *traps.get(context.causes[cause], ()))
    interrupts = [
        _located(context, each, _interrupt) for each in description.active("InterruptEntry")
    ]
    watched: dict[int, int] = {}
    for entry in interrupts:
        for each in (*entry.conditions, entry.wait):
            _watch(each.value, -1, context.storage, watched)
    control = [each for file in context.files.values() for each in file]
    mapped = description.active("MappedRegister")
    return System(
        causes=tuple([cause.get_str("Text") for cause in context.causes]),
        traps=traps,
        interrupts=tuple(interrupts),
        watched=watched,
        control=tuple([_located(context, each, _visible) for each in control]),
        mapped=tuple([_located(context, each, _visible) for each in mapped]),
        needs_alignment=bool(description.active("AlignedAccesses")),
    )


def _located(context: Context, record: Record, read: Callable[[Context, Record], _Read]) -> _Read:
    try:
        return read(context, record)
    except Mistake as mistake:
        raise record.error(str(mistake)) from None


def _visible(context: Context, record: Record) -> VisibleRegister:
    is_mapped = record.is_a("MappedRegister")
    bits = context.storage.states[context.states[record]].bits
    if is_mapped and bits % 8:
        raise Mistake(f"a MappedRegister has whole bytes, not {bits} bits")
    reader = EffectReader(context, None)
    read = reader.values.visible(record)
    write = reader.write_visible(record, Value(form.ARGUMENT, bits))
    if any(effect.values[0].operation == form.PC for effect in _assignments(write)):
        raise Mistake("writing a register cannot set 'pc'")
    number = record.get_int("Address" if is_mapped else "Number")
    return VisibleRegister(record.get_str("Name"), number, bits, read, write)


def _assignments(effects: tuple[Effect, ...]) -> list[Effect]:
    return [effect for effect in all_effects(effects) if effect.kind == form.SET]


def _trap_entry(context: Context, record: Record) -> Entry:
    reader = EffectReader(context, None)
    reader.values.names["value"] = settled("$value", Value(form.ARGUMENT, 64))
    return _entry(reader, record, constant(0, 64))


def _interrupt(context: Context, record: Record) -> Entry:
    wait = ValueReader(context, None).term(tree_of(record.get_dag("Wait"), record)).at(64, "Wait")
    entry = _entry(EffectReader(context, None), record, wait)
    conditions = [each.value for each in entry.conditions]
    if any(value.operation in (op.LOAD, form.PC) for value in all_values([*conditions, wait])):
        raise Mistake("whether an interrupt comes cannot depend on memory or on 'pc'")
    if any(value.operation == form.COUNTER for value in all_values(conditions)):
        raise Mistake("an interrupt's condition cannot read a counter: say when it is due in Wait")
    return entry


def _entry(reader: EffectReader, record: Record, wait: Value) -> Entry:
    if record.get_int("Cycles") < 0:
        raise Mistake("a count of cycles cannot be negative")
    condition = reader.values.condition(tree_of(record.get_dag("Condition"), record))
    watched = [Watched(value, {}) for value in (*_conjuncts(condition), wait)]
    for value, bits in watched:
        _watch(value, -1, reader.values.context.storage, bits)
    effects = reader.field(record, "Effects")
    return Entry(tuple(watched[:-1]), watched[-1], effects, record.get_int("Cycles"))


def _conjuncts(condition: Value) -> list[Value]:
    if condition.operation != op.AND:
        return [condition]
    return [each for child in condition.children for each in _conjuncts(child)]


def _watch(value: Value, bits: int, storage: Storage, watched: dict[int, int]) -> None:
    """Note the cells that these bits of a value depend on."""
    if value.operation == form.EXTRACT:
        _watch(value.children[0], ((1 << value.type) - 1) << value.detail, storage, watched)
        return
    pieces: list[tuple[int, int]] = []
    if value.operation == op.REGISTER:
        pieces = [(piece.cell, piece.offset) for piece in storage.pieces[value.detail]]
    elif value.operation == form.ELEMENT:
        state = storage.states[value.detail]
        size = cells_per_element(state.bits)
        pieces = [(state.first_cell + n, n % size * CELL_BITS) for n in range(size * state.length)]
    for cell, offset in pieces:
        watched[cell] = watched.get(cell, 0) | bits >> offset & ((1 << CELL_BITS) - 1)
    for child in value.children:
        _watch(child, -1, storage, watched)
