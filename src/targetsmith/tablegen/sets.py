"""Set theory: ordered sets of records, written as dags such as `(sub (add A, B, C), B)`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.limits import MAX_RANGE
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.values import Dag, Int, List, String, Value

_MAX_DEPTH: Final = 200
_FORMAT: Final = re.compile(r"(?:[^%]|%%)*(?:%[-0 #+]*\d{0,3}[udixXo](?:[^%]|%%)*)?")


@final
class Sets:
    """Expands sets. `fields` maps a class to the field that lists the members of its records."""

    def __init__(self, records: Records, fields: Mapping[str, str] | None = None) -> None:
        self._records = records
        self._fields = dict(fields or {})
        self._expanders: dict[str, Callable[[Record, Sets], list[Record]]] = {}
        self._members: dict[Record, list[Record]] = {}
        self._depth = 0

    def expand_with(
        self, class_name: str, expander: Callable[[Record, Sets], list[Record]]
    ) -> None:
        """Let each record of a class stand for what a function makes of it."""
        self._expanders[class_name] = expander

    def members(self, record: Record) -> list[Record] | None:
        """What a record stands for; None if it is only itself."""
        if record in self._members:
            return self._members[record]
        for name in record.classes:
            if name in self._fields or name in self._expanders:
                self._members[record] = []  # a set that mentions itself adds nothing
                if name in self._fields:
                    self._members[record] = self.expand(record, self._fields[name])
                else:
                    self._members[record] = self._expanders[name](record, self)
                return self._members[record]
        return None

    def expand(self, record: Record, field: str) -> list[Record]:
        """The set that a field describes."""
        return self.evaluate(record.value(field), record, field)

    def evaluate(self, expression: Value, owner: Record, field: str = "") -> list[Record]:
        """The members of an expression, in order. Errors are laid at the owner."""
        depth = self._depth
        try:
            return self._evaluate(expression)
        except InputError as error:
            if error.place is not None:
                raise
            raise owner.error(f"in '{owner.name}': {error.message}", field) from None
        finally:
            self._depth = depth

    def _evaluate(self, expression: Value) -> list[Record]:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise InputError(f"sets nest more than {_MAX_DEPTH} deep")
        if isinstance(expression, Record):
            members = self.members(expression)
            result = [expression] if members is None else members.copy()
        elif isinstance(expression, List):
            result = self._union(expression.items)
        elif isinstance(expression, Dag):
            result = self._operation(expression)
        else:
            raise InputError(f"'{expression}' is not a record, a list or a set operation")
        self._depth -= 1
        return result

    def _union(self, expressions: list[Value]) -> list[Record]:
        members: list[Record] = []
        for expression in expressions:
            members += self._evaluate(expression)
        return list(dict.fromkeys(members))

    def _operation(self, dag: Dag) -> list[Record]:
        name = dag.head.text()
        if name == "add":
            return self._union(dag.items)
        if name == "sequence":
            return self._sequence(dag)
        if name == "interleave":
            columns = [self._evaluate(item) for item in dag.items]
            rows = range(max([len(column) for column in columns], default=0))
            return list(dict.fromkeys([c[row] for row in rows for c in columns if row < len(c)]))
        if name in ("sub", "and"):
            if len(dag.items) < 2 or (name == "and" and len(dag.items) > 2):
                raise InputError(f"'{dag}' needs two sets")
            first = self._evaluate(dag.items[0])
            others = set(self._union(dag.items[1:]))
            return [each for each in first if (each in others) == (name == "and")]
        if name in ("shl", "trunc", "rotl", "rotr", "decimate"):
            return self._by_count(name, dag)
        raise InputError(f"'{name}' is not a set operator, in '{dag}'")

    def _by_count(self, name: str, dag: Dag) -> list[Record]:
        amount = dag.items[1] if len(dag.items) == 2 else None
        if not isinstance(amount, Int):
            raise InputError(f"'{dag}' needs a set and an integer")
        members, count = self._evaluate(dag.items[0]), amount.number
        if name in ("rotl", "rotr"):
            count = (count if name == "rotl" else -count) % max(1, len(members))
            return members[count:] + members[:count]
        if count < 0 or (count == 0 and name == "decimate"):
            raise InputError(f"'{dag}' needs a positive count")
        count = min(count, len(members) + 1)
        if name == "decimate":
            return members[::count]
        return members[count:] if name == "shl" else members[:count]

    def _sequence(self, dag: Dag) -> list[Record]:
        numbers = [item.number for item in dag.items[1:] if isinstance(item, Int)]
        pattern = dag.items[0] if dag.items else None
        is_well_formed = len(numbers) == len(dag.items) - 1 and len(numbers) in (2, 3)
        if not (
            is_well_formed and isinstance(pattern, String) and _FORMAT.fullmatch(pattern.string)
        ):
            raise InputError(
                f"'{dag}' needs a format with one %u, two bounds, and perhaps a stride"
            )
        first, last = numbers[0], numbers[1]
        stride = numbers[2] if len(numbers) == 3 else 1
        if min(first, last) < 0 or stride <= 0 or abs(last - first) // stride > MAX_RANGE:
            raise InputError(f"the bounds or the stride of '{dag}' are out of range")
        direction = 1 if first <= last else -1
        has_number = "%" in pattern.string.replace("%%", "")
        found: list[Value] = []
        for number in range(first, last + direction, stride * direction):
            name = pattern.string % ((number,) if has_number else ())
            record = self._records.get(name)
            if record is None:
                raise InputError(f"there is no record '{name}', which '{dag}' names")
            found.append(record)
        return self._union(found)
