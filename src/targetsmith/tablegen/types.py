"""The types of TableGen values. Equal types are the same object."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.limits import MAX_NESTING, MAX_WIDTH

if TYPE_CHECKING:
    from targetsmith.tablegen.record import Class


class Type:
    def __init__(self, name: str) -> None:
        self.name = name
        self._list: ListType | None = None

    def __str__(self) -> str:
        return self.name

    def list_of(self) -> ListType:
        if self._list is None:
            self._list = ListType(self)
        return self._list

    def is_a(self, other: Type) -> bool:
        """Whether every value of this type is one of the other, as it stands."""
        return self is other

    def converts_to(self, other: Type) -> bool:
        """Whether some values of this type can be turned into the other."""
        if self is other:
            return True
        if self is INT:
            return other is BIT or isinstance(other, BitsType)
        return self is BIT and (other is INT or (isinstance(other, BitsType) and other.width == 1))


@final
class BitsType(Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"bits<{width}>")
        self.width = width

    def converts_to(self, other: Type) -> bool:
        return self is other or other is INT or (other is BIT and self.width == 1)


@final
class ListType(Type):
    def __init__(self, element: Type) -> None:
        super().__init__(f"list<{element.name}>")
        self.element = element
        self.depth: int = element.depth + 1 if isinstance(element, ListType) else 1
        if self.depth > MAX_NESTING:
            raise InputError(f"lists nest more than {MAX_NESTING:,} deep")

    def is_a(self, other: Type) -> bool:
        return self is other or (isinstance(other, ListType) and self.element.is_a(other.element))

    def converts_to(self, other: Type) -> bool:
        return isinstance(other, ListType) and self.element.converts_to(other.element)


@final
class RecordType(Type):
    """The records that derive from all of some classes."""

    def __init__(self, classes: list[Class]) -> None:
        names = ", ".join([each.name for each in classes])
        super().__init__(names if len(classes) == 1 else "{" + names + "}")
        self.classes = classes
        self._last_supertype: Type = self

    def derives_from(self, ancestor: Class) -> bool:
        for each in self.classes:
            if each is ancestor or ancestor.name in each.lineage.names:
                return True
        return False

    def is_a(self, other: Type) -> bool:
        if self is other or self._last_supertype is other:
            return True
        if not isinstance(other, RecordType):
            return False
        for each in other.classes:
            if not self.derives_from(each):
                return False
        self._last_supertype = other
        return True

    def converts_to(self, other: Type) -> bool:
        return self.is_a(other)


BIT: Final = Type("bit")
INT: Final = Type("int")
STRING: Final = Type("string")
DAG: Final = Type("dag")
UNTYPED: Final = Type("?")
"""The type of `?` alone."""
ANY_RECORD: Final = RecordType([])

_BITS_TYPES: Final[dict[int, BitsType]] = {}


def bits_type(width: int) -> BitsType:
    found = _BITS_TYPES.get(width)
    if found is None:
        if not 0 <= width <= MAX_WIDTH:
            raise InputError(f"the width of bits must be from 0 to {MAX_WIDTH:,}, not {width:,}")
        found = _BITS_TYPES[width] = BitsType(width)
    return found


def record_type(classes: list[Class]) -> RecordType:
    if not classes:
        return ANY_RECORD
    by_name = {each.name: each for each in classes}
    names = sorted(by_name)
    known = by_name[names[0]].record_types
    key = " ".join(names)
    if key not in known:
        known[key] = RecordType([by_name[name] for name in names])
    return known[key]


def common_type(first: Type, second: Type) -> Type | None:
    """The type of something that may have either."""
    if first is second:
        return first
    if isinstance(first, RecordType) and isinstance(second, RecordType):
        return _common_ancestors(first, second)
    if first.converts_to(second):
        return second
    if second.converts_to(first):
        return first
    if isinstance(first, ListType) and isinstance(second, ListType):
        element = common_type(first.element, second.element)
        return None if element is None else element.list_of()
    return None


def _common_ancestors(first: RecordType, second: RecordType) -> RecordType:
    if second.is_a(first):
        return first
    shared: list[Class] = []
    pending = list(first.classes)
    while pending:
        each = pending.pop()
        if second.derives_from(each):
            shared.append(each)
        else:
            pending += each.lineage.parents
    return record_type(shared)
