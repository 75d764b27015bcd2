"""Expanding `foreach`, `if` and multiclasses into records.

Their bodies are kept as entries: unfinished records, checks and further loops. An expansion
copies the entries with its variables bound. Inside a multiclass that goes as far as what is known
allows, and the rest waits for a `defm`.
"""

from __future__ import annotations

from typing import TypeAlias, final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen.building import (
    Reference,
    duplicate,
    finish,
    name_variable,
    resolved_check,
    run_check,
    substitute,
)
from targetsmith.tablegen.expressions import If, choose
from targetsmith.tablegen.limits import MAX_NESTING, MAX_RECORDS
from targetsmith.tablegen.record import Check, Class, Record, Site
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.resolvers import Bindings
from targetsmith.tablegen.types import Type
from targetsmith.tablegen.values import LOOKUP, OWN_NAME, List, Value, Variable


@final
class Foreach:
    """A loop. An `if` is one with no variable, over a list of one element or none."""

    def __init__(self, location: int, variable: Variable | None, source: Value) -> None:
        self.location = location
        self.variable = variable
        self.source = source
        self.entries: list[Entry] = []


Entry: TypeAlias = Record | Check | Foreach


@final
class Multiclass:
    def __init__(self, heading: Class) -> None:
        self.heading = heading
        self.entries: list[Entry] = []


@final
class Defset:
    def __init__(self, location: int, element: Type) -> None:
        self.location = location
        self.element = element
        self.members: list[Value] = []


def records_in(entries: list[Entry], found: list[Record]) -> list[Record]:
    for entry in entries:
        if isinstance(entry, Record):
            found.append(entry)
        elif isinstance(entry, Foreach):
            records_in(entry.entries, found)
    return found


def least_iterations(loop: Foreach) -> int:
    """How often a nest of loops runs, counting only those whose lists are known."""
    source = loop.source
    inner = [least_iterations(entry) for entry in loop.entries if isinstance(entry, Foreach)]
    return len(source.items) * (1 + sum(inner)) if isinstance(source, List) else 0


def define(entry: Record | Check, records: Records, defsets: list[Defset]) -> None:
    """Finish a record, or run a check, at the top level."""
    if isinstance(entry, Check):
        run_check(entry, records, None)
        return
    finish(entry, records)
    for defset in defsets:
        if not entry.type.is_a(defset.element):
            note = Note("the defset is here", records.tokens.place(defset.location))
            message = f"'{entry.name}' is not of the type of its defset, '{defset.element}'"
            raise entry.error(message, notes=[note])
        defset.members.append(entry)


@final
class Expansion:
    """One expansion. If it is final, every loop must be able to run."""

    def __init__(self, records: Records, defsets: list[Defset], is_final: bool) -> None:
        self._records = records
        self._defsets = defsets
        self._is_final = is_final
        self._variables: list[Variable] = []
        self._values: list[Value] = []
        self._site = -1
        self._depth = 0

    def instantiate(
        self, multiclass: Multiclass, reference: Reference, name: Value, output: list[Entry]
    ) -> None:
        heading = multiclass.heading
        self._variables = [each.variable for each in heading.parameters] + [name_variable(heading)]
        self._values = [*reference.parameter_values(reference.arguments), name]
        self._site = reference.location
        self._expand(multiclass.entries, output, True)

    def inherit(self, multiclass: Multiclass, reference: Reference, heir: Multiclass) -> None:
        first = len(heir.entries)
        self.instantiate(multiclass, reference, name_variable(heir.heading), heir.entries)
        for record in records_in(heir.entries[first:], []):
            if record.sites is not None:
                record.sites.is_listed = False

    def run(self, loop: Foreach, output: list[Entry] | None) -> None:
        """Unroll a loop into `output`, or define its records if there is none."""
        self._depth += 1
        try:
            if self._depth > MAX_NESTING:
                raise InputError(f"loops nest more than {MAX_NESTING:,} deep")
            source = self._source(loop)
        except InputError as error:
            if error.place is not None:
                raise
            raise self._records.tokens.error(error.message, loop.location, self._notes()) from None
        if not isinstance(source, List):
            assert output is not None
            waiting = Foreach(loop.location, loop.variable, source)
            output.append(waiting)
            self._expand(loop.entries, waiting.entries, False)
        elif loop.variable is None:
            if source.items:
                self._expand(loop.entries, output, False)
        else:
            self._variables.append(loop.variable)
            for item in source.items:
                self._values.append(item)
                self._expand(loop.entries, output, False)
                self._values.pop()
            self._variables.pop()
        self._depth -= 1

    def _notes(self) -> list[Note]:
        if self._site < 0:
            return []
        return [Note("instantiated from here", self._records.tokens.place(self._site))]

    def _bindings(self) -> Bindings:
        bindings = Bindings(self._records, None)
        for index, variable in enumerate(self._variables):
            bindings.bind(variable, self._values[index])
        return bindings

    def _source(self, loop: Foreach) -> Value:
        source = self._bindings().apply(loop.source)
        if isinstance(source, If) and self._is_final:
            bindings = self._bindings()
            bindings.is_final = True
            bindings.mask |= LOOKUP | OWN_NAME
            condition = bindings.apply(source.condition)
            if condition.as_int() is None:
                raise InputError(f"the condition '{condition}' does not resolve")
            source = choose(condition, source.then, source.otherwise, source.type)
        if isinstance(source, List):
            self._records.count_iterations(len(source.items))
        elif self._is_final:
            raise InputError(f"foreach needs a list, and '{source}' does not resolve to one")
        return source

    def _expand(self, entries: list[Entry], output: list[Entry] | None, lists_site: bool) -> None:
        bindings: Bindings | None = None
        for entry in entries:
            if isinstance(entry, Foreach):
                self.run(entry, output)
                continue
            if bindings is None or output is None:  # a new definition may decide a look-up
                bindings = self._bindings()
            copy: Record | Check
            if isinstance(entry, Check):
                bindings.record = None
                copy = resolved_check(entry, bindings)
            else:
                copy = self._copy(entry, bindings, lists_site)
            if output is None:
                define(copy, self._records, self._defsets)
            elif len(output) < MAX_RECORDS:
                output.append(copy)
            else:
                raise InputError(f"an expansion has more than {MAX_RECORDS:,} records")

    def _copy(self, prototype: Record, bindings: Bindings, lists_site: bool) -> Record:
        self._records.count_iterations(1)
        record = duplicate(prototype)
        if self._site >= 0:
            record.sites = Site(self._site, lists_site, record.sites)
        bindings.record = record
        substitute(record, bindings)
        return record
