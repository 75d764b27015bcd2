"""The back ends that list records: plain, detailed, as JSON, as names and as sets.

Each gives its text piece by piece, since a large target comes to hundreds of megabytes.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from json.encoder import encode_basestring
from typing import Final, final

from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import encode
from targetsmith.tablegen.printing import declaration_text, record_text
from targetsmith.tablegen.record import Class, Layout, Lineage, Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.sets import Sets
from targetsmith.tablegen.values import (
    UNSET,
    Bit,
    BitOf,
    Bits,
    Dag,
    Int,
    List,
    String,
    Value,
    Variable,
)

_MOST_REMEMBERED: Final = 100_000
_LONGEST_REMEMBERED: Final = 4_000


def _in_order(names: list[str]) -> list[str]:
    return sorted(names, key=encode)


def print_records(records: Records) -> Iterator[str]:
    yield "------------- Classes -----------------\n"
    for name in _in_order(list(records.classes)):
        yield "class " + record_text(records.classes[name])
    yield "------------- Defs -----------------\n"
    for name in _in_order(list(records.defs)):
        yield "def " + record_text(records.defs[name])


def _derived(records: Records, class_name: str) -> list[Record]:
    if class_name not in records.classes:
        raise InputError(f"there is no class '{class_name}'", Place(records.path))
    return records.derived(class_name)


def print_enums(records: Records, class_name: str) -> Iterator[str]:
    yield "".join([f"{record.name}, " for record in _derived(records, class_name)]) + "\n"


def print_sets(records: Records) -> Iterator[str]:
    sets = Sets(records, {"Set": "Elements"})
    for record in _derived(records, "Set"):
        members = "".join([f" {member.name}" for member in sets.members(record) or []])
        yield f"{record.name} = [{members} ]\n"


@final
class _Lines:
    """Locations as `file:line`."""

    def __init__(self, records: Records) -> None:
        self._tokens = records.tokens
        self._known: dict[int, str] = {}

    def of(self, location: int) -> str:
        if location not in self._known:
            place = self._tokens.place(location)
            self._known[location] = f"{os.path.basename(place.path)}:{place.line}"
        return self._known[location]

    def of_record(self, record: Record) -> list[str]:
        """The definition, then each `defm` on the way out."""
        sites = [self.of(site.location) for site in record.all_sites() if site.is_listed]
        return [self.of(record.location), *sites]


def print_detailed_records(records: Records) -> Iterator[str]:
    lines = _Lines(records)
    yield f"DETAILED RECORDS for file {'-' if records.path == '<stdin>' else records.path}\n"
    yield _heading("Global Variables", len(records.globals)) + "\n"
    for name in _in_order(list(records.globals)):
        yield f"{name} = {records.globals[name].text()}\n"
    yield _heading("Classes", len(records.classes))
    for name in _in_order(list(records.classes)):
        yield _details(records.classes[name], lines)
    yield _heading("Records", len(records.defs))
    for name in _in_order(list(records.defs)):
        yield _details(records.defs[name], lines)


def _heading(title: str, count: int) -> str:
    return f"\n{'-' * 20} {title} ({count}) {'-' * 20}\n"


def _section(title: str, rows: list[str]) -> str:
    return f"  {title}:\n" + "".join(rows) if rows else f"  {title}: (none)\n"


def _details(record: Record, lines: _Lines) -> str:
    places = [f"|{line}|" for line in lines.of_record(record)]
    text = "\n" + (record.name or '""') + f"  {places[0]}\n"
    if len(places) > 1:
        text += f"  Defm sequence: {' '.join(places[::-1])}\n"
    if isinstance(record, Class):
        rows = [
            f"    {declaration_text(each.variable.type, each.variable.name, each.default)}"
            f"  |{lines.of(each.location)}|\n"
            for each in record.parameters
        ]
        text += _section("Template args", rows)
    parents = record.lineage.parents
    supers = [
        each.name if each in parents else f"({each.name})" for each in record.lineage.ancestors
    ]
    text += f"  Superclasses: {' '.join(supers) or '(none)'}\n"
    rows = [
        f"    {'field ' if field.is_loose else ''}"
        f"{declaration_text(field.type, field.name, record.values[slot])}"
        f"  |{lines.of(record.field_location(slot))}|\n"
        for slot, field in enumerate(record.layout.fields)
    ]
    return text + _section("Fields", rows)


def dump_json(records: Records) -> Iterator[str]:
    writer = _JsonWriter(records)
    names = _in_order(list(records.defs))
    instances: dict[str, list[str]] = {name: [] for name in _in_order(list(records.classes))}
    for name in names:
        for ancestor in records.defs[name].lineage.ancestors:
            instances[ancestor.name].append(name)
    lists = [f"{_quoted(name)}:{_strings(members)}" for name, members in instances.items()]
    yield '{"!instanceof":{' + ",".join(lists) + '},"!tablegen_json_version":1'
    for name in names:
        yield writer.record(records.defs[name])
    yield "}\n"


def _quoted(text: str) -> str:
    if not text.isascii():
        text = encode(text).decode("utf-8", "replace")
    quoted: str = encode_basestring(text)
    return quoted


def _strings(texts: list[str]) -> str:
    return "[" + ",".join([_quoted(text) for text in texts]) + "]"


@final
class _JsonWriter:
    """Keys are sorted. What many records share is spelt once."""

    def __init__(self, records: Records) -> None:
        self._lines = _Lines(records)
        self._layouts: dict[Layout, tuple[str, list[tuple[str, int]]]] = {}
        self._lineages: dict[Lineage, str] = {}
        self._values: dict[Value, str] = {}

    def record(self, record: Record) -> str:
        layout, lineage = record.layout, record.lineage
        if layout not in self._layouts:
            loose = _strings([field.name for field in layout.fields if field.is_loose])
            keys = [(f",{_quoted(name)}:", layout.slots[name]) for name in sorted(layout.slots)]
            self._layouts[layout] = loose, keys
        if lineage not in self._lineages:
            self._lineages[lineage] = _strings(record.classes)
        loose, keys = self._layouts[layout]
        name = _quoted(record.name)
        parts = [
            f',{name}:{{"!anonymous":{"true" if record.is_anonymous else "false"}',
            f',"!fields":{loose},"!locs":{_strings(self._lines.of_record(record))}',
            f',"!name":{name},"!superclasses":{self._lineages[lineage]}',
        ]
        if len(self._values) > _MOST_REMEMBERED:
            self._values.clear()
        for key, slot in keys:
            parts.append(key)
            parts.append(self._value(record.values[slot]))
        parts.append("}")
        return "".join(parts)

    def _value(self, value: Value) -> str:
        text = self._values.get(value)
        if text is None:
            text = self._spell(value)
            if len(text) < _LONGEST_REMEMBERED:
                self._values[value] = text
        return text

    def _array(self, values: list[Value]) -> str:
        return "[" + ",".join([self._value(value) for value in values]) + "]"

    def _spell(self, value: Value) -> str:
        if value is UNSET:
            return "null"
        if isinstance(value, Int | Bit):
            return value.text()
        if isinstance(value, String):
            return _quoted(value.string)
        if isinstance(value, Bits):
            return self._array(value.bits)
        if isinstance(value, List):
            return self._array(value.items)
        printable = _quoted(value.text())
        if isinstance(value, Record):
            return f'{{"def":{printable},"kind":"def","printable":{printable}}}'
        if isinstance(value, Dag):
            return f'{{{self._dag(value)},"printable":{printable}}}'
        if isinstance(value, Variable):
            return f'{{"kind":"var","printable":{printable},"var":{printable}}}'
        if isinstance(value, BitOf) and isinstance(value.whole, Variable):
            whole = _quoted(value.whole.name)
            return (
                f'{{"index":{value.index},"kind":"varbit","printable":{printable},"var":{whole}}}'
            )
        return f'{{"kind":"complex","printable":{printable}}}'

    def _dag(self, dag: Dag) -> str:
        pairs: list[str] = []
        for index, item in enumerate(dag.items):
            name = dag.names[index]
            pairs.append(f"[{self._value(item)},{'null' if name is None else _quoted(name)}]")
        label = "" if dag.name is None else f',"name":{_quoted(dag.name)}'
        return f'"args":[{",".join(pairs)}],"kind":"dag"{label},"operator":{self._value(dag.head)}'
