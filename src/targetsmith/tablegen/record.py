"""A record, and the typed getters that read its fields.

Records with the same fields share one `Layout`, and those with the same parents one `Lineage`,
so a record is little more than a list of values.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple, TypeAlias, final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.tablegen.lexer import Tokens
from targetsmith.tablegen.limits import MAX_NESTING
from targetsmith.tablegen.types import RecordType, Type, record_type
from targetsmith.tablegen.values import UNSET, Bit, BitOf, Bits, Dag, List, String, Value, Variable

Data: TypeAlias = "int | str | Record | Dag | list[Data] | Value | None"
"""A value as Python data: `?` is None, and `bit` and fully known `bits` are integers."""


class FieldBit(NamedTuple):
    """A bit that stands for one bit of a field that has no value, such as an operand."""

    name: str
    bit: int


@final
class Field:
    """A declaration. One made with the word `field` is loose: it may stay unresolved."""

    def __init__(self, name: str, type: Type, location: int, is_loose: bool) -> None:
        self.name = name
        self.type = type
        self.location = location
        self.is_loose = is_loose


@final
class Layout:
    """Fields in order. Once shared, a layout does not change."""

    def __init__(self, fields: list[Field], slots: dict[str, int]) -> None:
        self.fields = fields
        self.slots = slots
        self.is_shared = False
        self.merges: dict[Class, tuple[Layout, list[int]]] = {}

    def copy(self) -> Layout:
        return Layout(self.fields.copy(), self.slots.copy())

    def add(self, field: Field) -> None:
        self.slots[field.name] = len(self.fields)
        self.fields.append(field)


@final
class Lineage:
    """Direct parents, and all ancestors with each after its own."""

    def __init__(self, tokens: Tokens, parents: list[Class]) -> None:
        self.tokens = tokens
        self.parents = parents
        self.ancestors: list[Class] = []
        self.names: set[str] = set()
        self.type: RecordType = record_type(parents)
        self._longer: dict[Class, Lineage] = {}
        self._collect()

    def _collect(self) -> None:
        self.ancestors = []
        for parent in self.parents:
            self.ancestors += parent.lineage.ancestors
            self.ancestors.append(parent)
        if len(self.ancestors) > MAX_NESTING:
            raise InputError(f"a record has more than {MAX_NESTING:,} classes")
        self.names = {each.name for each in self.ancestors}

    def refresh(self) -> None:
        """Catch up, in all that extend this one, with a class that got parents after heirs."""
        lineages = [self]
        for lineage in lineages:
            lineages += lineage._longer.values()
        is_stale = True
        while is_stale:
            before = [len(lineage.ancestors) for lineage in lineages]
            for lineage in lineages:
                lineage._collect()
            is_stale = before != [len(lineage.ancestors) for lineage in lineages]

    def extended(self, parent: Class) -> Lineage:
        found = self._longer.get(parent)
        if found is None:
            found = self._longer[parent] = Lineage(self.tokens, [*self.parents, parent])
        return found


@final
class Assignment:
    """Where a `let` set a field, and the earlier ones."""

    def __init__(self, slot: int, location: int, earlier: Assignment | None) -> None:
        self.slot = slot
        self.location = location
        self.earlier = earlier


@final
class Check:
    """An `assert`; or a `dump`, which has no condition."""

    def __init__(self, location: int, condition: Value | None, message: Value) -> None:
        self.location = location
        self.condition = condition
        self.message = message


@final
class Site:
    """A `defm` that made a record, and the ones within it. llvm-tblgen lists only some."""

    def __init__(self, location: int, is_listed: bool, inner: Site | None) -> None:
        self.location = location
        self.is_listed = is_listed
        self.inner = inner


_NO_FIELDS: Final = Layout([], {})
_NO_FIELDS.is_shared = True
_NO_CHECKS: Final[list[Check]] = []


class Record(Value):
    """A `def`. The getters `get_*` raise an `InputError` where a field is missing, unset or of
    another type; the getters `optional_*` give None where it is missing or unset.
    """

    def __init__(self, title: Value, location: int, lineage: Lineage) -> None:
        super().__init__(lineage.type, 0)
        self.title = title
        """The name, which is an expression until the record is finished."""
        self.location = location
        self.lineage = lineage
        self.is_anonymous = False
        self.layout = _NO_FIELDS
        self.values: list[Value] = []
        self.checks = _NO_CHECKS
        self.assignments: Assignment | None = None
        self.sites: Site | None = None

    @property
    def name(self) -> str:
        return self.title.unquoted()

    @property
    def place(self) -> Place:
        return self.lineage.tokens.place(self.location)

    @property
    def classes(self) -> list[str]:
        """The names of all its classes, each after those that it derives from."""
        return [each.name for each in self.lineage.ancestors]

    @property
    def fields(self) -> list[str]:
        return [field.name for field in self.layout.fields]

    def is_a(self, class_name: str) -> bool:
        return class_name in self.lineage.names

    def has(self, field: str) -> bool:
        return field in self.layout.slots

    def is_set(self, field: str) -> bool:
        """Whether it has the field, and the value is not `?`."""
        return self.has(field) and self.value(field) is not UNSET

    def field_place(self, field: str) -> Place:
        """Where the field was last set by a `let`, or else declared."""
        return self.lineage.tokens.place(self.field_location(self._slot(field)))

    def field_type(self, field: str) -> str:
        return self.layout.fields[self._slot(field)].type.name

    def error(self, message: str, field: str = "", notes: Sequence[Note] = ()) -> InputError:
        """An error at this record, with the instantiations and includes that led to it."""
        tokens = self.lineage.tokens
        chain = [Note("instantiated from here", tokens.place(s.location)) for s in self.all_sites()]
        if self.has(field):
            chain.insert(0, Note(f"'{field}' gets its value here", self.field_place(field)))
        return tokens.error(message, self.location, [*notes, *chain])

    def __getitem__(self, field: str) -> Data:
        return self.value(field).data()

    def value(self, field: str) -> Value:
        return self.values[self._slot(field)]

    def get_int(self, field: str) -> int:
        """An `int`, a `bit`, or fully known `bits`, which are unsigned."""
        return self._int(field, self.value(field))

    def get_bool(self, field: str) -> bool:
        return self.get_int(field) != 0

    def get_str(self, field: str) -> str:
        return self._str(field, self.value(field))

    def get_record(self, field: str) -> Record:
        return self._record(field, self.value(field))

    def get_dag(self, field: str) -> Dag:
        return self._dag(field, self.value(field))

    def get_list(self, field: str) -> list[Data]:
        return [item.data() for item in self._items(field)]

    def get_ints(self, field: str) -> list[int]:
        return [self._int(field, item) for item in self._items(field)]

    def get_strs(self, field: str) -> list[str]:
        return [self._str(field, item) for item in self._items(field)]

    def get_records(self, field: str, class_name: str = "") -> list[Record]:
        """If a class is given, all must be of it."""
        records = [self._record(field, item) for item in self._items(field)]
        for record in records:
            if class_name and not record.is_a(class_name):
                raise self._wrong(field, record, f"a '{class_name}'")
        return records

    def get_dags(self, field: str) -> list[Dag]:
        return [self._dag(field, item) for item in self._items(field)]

    def get_bits(self, field: str) -> list[int | FieldBit | None]:
        """The least significant first: 0, 1, None for `?`, or a bit of another field."""
        value = self.value(field)
        if not isinstance(value, Bits):
            raise self._wrong(field, value, "bits")
        return [self._bit(field, bit) for bit in value.bits]

    def optional_int(self, field: str) -> int | None:
        is_known = self.has(field) and self.value(field).is_complete()
        return self.get_int(field) if is_known else None

    def optional_bool(self, field: str) -> bool | None:
        return self.get_bool(field) if self.is_set(field) else None

    def optional_str(self, field: str) -> str | None:
        return self.get_str(field) if self.is_set(field) else None

    def optional_record(self, field: str) -> Record | None:
        return self.get_record(field) if self.is_set(field) else None

    def optional_dag(self, field: str) -> Dag | None:
        return self.get_dag(field) if self.is_set(field) else None

    def text(self) -> str:
        return self.title.unquoted()

    def key(self) -> object:
        return self

    def field_location(self, slot: int) -> int:
        assignment = self.assignments
        while assignment is not None:
            if assignment.slot == slot:
                return assignment.location
            assignment = assignment.earlier
        return self.layout.fields[slot].location

    def all_sites(self) -> list[Site]:
        """The innermost first."""
        sites: list[Site] = []
        site = self.sites
        while site is not None:
            sites.append(site)
            site = site.inner
        return sites[::-1]

    def _slot(self, field: str) -> int:
        slot = self.layout.slots.get(field)
        if slot is None:
            raise self.error(f"'{self.name}' has no field '{field}'")
        return slot

    def _wrong(self, field: str, value: Value, wanted: str) -> InputError:
        return self.error(f"in '{self.name}', '{field}' has '{value}' for {wanted}", field)

    def _int(self, field: str, value: Value) -> int:
        data = value.data()
        if not isinstance(data, int):
            raise self._wrong(field, value, "an integer")
        return data

    def _str(self, field: str, value: Value) -> str:
        if not isinstance(value, String):
            raise self._wrong(field, value, "a string")
        return value.string

    def _record(self, field: str, value: Value) -> Record:
        if not isinstance(value, Record):
            raise self._wrong(field, value, "a record")
        return value

    def _dag(self, field: str, value: Value) -> Dag:
        if not isinstance(value, Dag):
            raise self._wrong(field, value, "a dag")
        return value

    def _items(self, field: str) -> list[Value]:
        value = self.value(field)
        if not isinstance(value, List):
            raise self._wrong(field, value, "a list")
        return value.items

    def _bit(self, field: str, bit: Value) -> int | FieldBit | None:
        if isinstance(bit, Bit):
            return bit.integer.number
        if isinstance(bit, Variable):
            return FieldBit(bit.name, 0)
        if isinstance(bit, BitOf) and isinstance(bit.whole, Variable):
            return FieldBit(bit.whole.name, bit.index)
        if bit is not UNSET:
            raise self._wrong(field, bit, "a constant bit or a bit of a field")
        return None


@final
class Parameter:
    """A template argument as declared."""

    def __init__(self, variable: Variable, location: int, default: Value) -> None:
        self.variable = variable
        self.location = location
        self.default = default
        self.is_used = False


@final
class Class(Record):
    """A `class`, or the heading of a `multiclass`. Its fields may hold expressions."""

    def __init__(self, name: str, location: int, lineage: Lineage, separator: str) -> None:
        super().__init__(String(name), location, lineage)
        self.prefix = name + separator
        """What qualifies the names of its template arguments."""
        self.parameters: list[Parameter] = []
        self.record_types: dict[str, RecordType] = {}
        self.own_type = RecordType([self])
        self.record_types[name] = self.own_type
        self.instances: dict[object, Record] = {}
        self.spellings: dict[object, int] = {}
        """Where each instance that waits for its arguments was first met."""
        self.has_heirs = False
