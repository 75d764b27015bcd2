"""The expressions that steer evaluation or are very common: casts, fields, choices and loops.

Each has a function that folds it if its operands allow, and a class for when they do not.
"""

from __future__ import annotations

from typing import final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.resolvers import Bindings, Shadow
from targetsmith.tablegen.types import STRING, ListType, RecordType, Type
from targetsmith.tablegen.values import (
    LOOKUP,
    OPEN,
    BitOf,
    Compound,
    Dag,
    List,
    Resolver,
    String,
    Value,
    Variable,
)


def call_text(name: str, operands: list[Value]) -> str:
    return f"!{name}({', '.join([operand.text() for operand in operands])})"


def coerce(value: Value, type: Type) -> Value | None:
    """The implicit conversion: now if possible, as a cast if the types allow it, or None."""
    if value.type is type or value.type.is_a(type):
        return value
    converted = value.convert(type)
    if converted is None and value.type.converts_to(type):
        return Cast(value, type)
    return converted


def find_record(name: str, resolver: Resolver) -> Record | None:
    """A finished record, or at the last the one that is being finished."""
    found = resolver.records.find(name)
    if found is None and resolver.is_final:
        own = resolver.record
        if own is not None and own.name == name:
            return own
    return found


def cast(value: Value, type: Type, resolver: Resolver) -> Value:
    if type is STRING:
        if isinstance(value, Record):
            return value.title if isinstance(value.title, String) else String(value.name)
        number = value.as_int()
        if number is not None:
            return String(number.text())
    elif isinstance(value, String) and isinstance(type, RecordType):
        record = find_record(value.string, resolver)
        if record is None:
            if resolver.is_final:
                raise InputError(f"there is no record '{value.string}' to cast to '{type}'")
            return Cast(value, type)
        if not record.type.is_a(type):
            raise InputError(f"'{record.name}' is of type '{record.type}', not '{type}'")
        return record
    converted = value.convert(type)
    return Cast(value, type) if converted is None else converted


@final
class Cast(Compound):
    def __init__(self, operand: Value, type: Type) -> None:
        super().__init__(type, OPEN | LOOKUP)
        self.operand = operand
        self.include(operand)

    def text(self) -> str:
        return f"!cast<{self.type.name}>({self.operand.text()})"

    def rebuild(self, resolver: Resolver) -> Value:
        operand = resolver.apply(self.operand)
        if operand is self.operand and not resolver.is_final:
            return self
        return cast(operand, self.type, resolver)


def join(left: Value, right: Value) -> Value:
    if isinstance(left, String) and isinstance(right, String):
        return String(left.string + right.string, left.is_code or right.is_code)
    return Join(left, right)


@final
class Join(Compound):
    """`!strconcat`, and `#` on strings."""

    def __init__(self, left: Value, right: Value) -> None:
        super().__init__(STRING, OPEN)
        self.left = left
        self.right = right
        self.include(left)
        self.include(right)

    def text(self) -> str:
        return call_text("strconcat", [self.left, self.right])

    def rebuild(self, resolver: Resolver) -> Value:
        left = resolver.apply(self.left)
        right = resolver.apply(self.right)
        return self if left is self.left and right is self.right else join(left, right)


def field_of(owner: Value, name: str, type: Type, resolver: Resolver) -> Value:
    if isinstance(owner, Record):
        if owner is resolver.record:
            raise InputError(f"'{owner.name}' reads its own field '{name}' through its name")
        slot = owner.layout.slots.get(name)
        if slot is None:
            raise InputError(f"'{owner.name}' has no field '{name}'")
        value = owner.values[slot]
        if not value.needs:
            return value
    return FieldOf(owner, name, type)


@final
class FieldOf(Compound):
    def __init__(self, owner: Value, name: str, type: Type) -> None:
        super().__init__(type, OPEN)
        self.owner = owner
        self.name = name
        self.include(owner)

    def text(self) -> str:
        return f"{self.owner.text()}.{self.name}"

    def rebuild(self, resolver: Resolver) -> Value:
        owner = resolver.apply(self.owner)
        return self if owner is self.owner else field_of(owner, self.name, self.type, resolver)


def choose(condition: Value, then: Value, otherwise: Value, type: Type) -> Value:
    known = condition.as_int()
    if known is None:
        return If(condition, then, otherwise, type)
    return then if known.number else otherwise


@final
class If(Compound):
    """Once the condition is known, only one arm is evaluated."""

    def __init__(self, condition: Value, then: Value, otherwise: Value, type: Type) -> None:
        super().__init__(type, OPEN)
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.include(condition)
        self.include(then)
        self.include(otherwise)

    def text(self) -> str:
        return call_text("if", [self.condition, self.then, self.otherwise])

    def rebuild(self, resolver: Resolver) -> Value:
        condition = resolver.apply(self.condition)
        known = condition.as_int()
        if known is not None:
            return resolver.apply(self.then if known.number else self.otherwise)
        then = resolver.apply(self.then)
        otherwise = resolver.apply(self.otherwise)
        if condition is self.condition and then is self.then and otherwise is self.otherwise:
            return self
        return If(condition, then, otherwise, self.type)


def first_true(conditions: list[Value], results: list[Value], type: Type) -> Value:
    for index, condition in enumerate(conditions):
        known = condition.as_int()
        if known is None:
            return Cond(conditions, results, type)
        if known.number:
            converted = results[index].convert(type)
            return Cast(results[index], type) if converted is None else converted
    raise InputError(f"no condition of '{Cond(conditions, results, type).text()}' holds")


@final
class Cond(Compound):
    def __init__(self, conditions: list[Value], results: list[Value], type: Type) -> None:
        super().__init__(type, OPEN)
        self.conditions = conditions
        self.results = results
        for part in conditions:
            self.include(part)
        for part in results:
            self.include(part)

    def text(self) -> str:
        cases = zip(self.conditions, self.results, strict=True)
        return "!cond(" + ", ".join([f"{when.text()}: {then.text()}" for when, then in cases]) + ")"

    def rebuild(self, resolver: Resolver) -> Value:
        conditions = resolver.apply_all(self.conditions)
        results = resolver.apply_all(self.results)
        if conditions is self.conditions and results is self.results:
            return self
        return first_true(conditions, results, self.type)

    def bit(self, index: int) -> Value:
        return BitOf(self, index)

    def hides_bit_type(self) -> bool:
        return True


@final
class Loop(Compound):
    """`!foreach` or `!filter` over one source, or `!foldl` from a start over a source."""

    def __init__(
        self, name: str, variables: list[Variable], sources: list[Value], body: Value, type: Type
    ) -> None:
        super().__init__(type, OPEN)
        self.name = name
        self.variables = variables
        self.sources = sources
        self.body = body
        for source in sources:
            self.include(source)
        self.include(body)

    def text(self) -> str:
        if self.name == "foldl":
            return call_text(self.name, [*self.sources, *self.variables, self.body])
        return call_text(self.name, [*self.variables, *self.sources, self.body])

    def rebuild(self, resolver: Resolver) -> Value:
        sources = resolver.apply_all(self.sources)
        body = Shadow(resolver, self.variables).apply(self.body)
        if sources is self.sources and body is self.body:
            return self
        return Loop(self.name, self.variables, sources, body, self.type).run(resolver)

    def bit(self, index: int) -> Value:
        return BitOf(self, index)

    def hides_bit_type(self) -> bool:
        return True

    def run(self, resolver: Resolver) -> Value:
        """The result, or the loop itself if it must wait."""
        source = self.sources[-1]
        if isinstance(source, Dag) and self.name == "foreach":
            return self._map_dag(source, resolver)
        if not isinstance(source, List):
            return self
        resolver.records.count_iterations(len(source.items))
        if self.name == "foldl":
            return self._accumulate(source, resolver)
        type = self.type
        if not isinstance(type, ListType):
            return self
        if self.name == "foreach":
            return List([self._body_for(item, resolver) for item in source.items], type.element)
        kept: list[Value] = []
        for item in source.items:
            verdict = self._body_for(item, resolver).as_int()
            if verdict is None:
                return self
            if verdict.number:
                kept.append(item)
        return List(kept, type.element)

    def _body_for(self, item: Value, resolver: Resolver) -> Value:
        bindings = Bindings(resolver.records, resolver.record)
        bindings.bind(self.variables[0], item)
        return bindings.apply(self.body)

    def _accumulate(self, source: List, resolver: Resolver) -> Value:
        total = self.sources[0]
        for item in source.items:
            bindings = Bindings(resolver.records, resolver.record)
            bindings.bind(self.variables[0], total)
            bindings.bind(self.variables[1], item)
            total = bindings.apply(self.body)
        return total

    def _map_dag(self, dag: Dag, resolver: Resolver) -> Value:
        resolver.records.count_iterations(len(dag.items))
        head = self._body_for(dag.head, resolver)
        items = [
            self._map_dag(item, resolver)
            if isinstance(item, Dag)
            else self._body_for(item, resolver)
            for item in dag.items
        ]
        if head is dag.head and items == dag.items:
            return dag
        return Dag(head, dag.name, items, dag.names)
