"""Values: constants, and expressions that wait for their variables.

Values never change. Substitution (`Resolver.apply`) makes new ones, and folds what it can.
Each value carries `needs`, a small Bloom filter of the variables in it, so a substitution passes
over whatever it cannot touch in one test; a constant has `needs == 0`. A compound value
remembers its last substitution, so shared parts are worked on once.
"""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.limits import MAX_NESTING, MAX_RECURSION, MAX_SIZE, deep_recursion
from targetsmith.tablegen.types import (
    BIT,
    DAG,
    INT,
    STRING,
    UNTYPED,
    BitsType,
    ListType,
    Type,
    bits_type,
)

if TYPE_CHECKING:
    from targetsmith.tablegen.record import Data, Record
    from targetsmith.tablegen.records import Records

OPEN: Final = 1
"""In `needs`: not a constant."""
LOOKUP: Final = 2
"""In `needs`: looks for a record, and must try again when its own record is finished."""
UNSETTLED: Final = 4
"""In `needs`: any substitution at all simplifies it."""
OWN_NAME: Final = 8
"""In `needs`: holds the name of an anonymous record, which may yet change."""
_BITS_PER_KIND: Final = 28
PLAIN_NAMES: Final = ((1 << _BITS_PER_KIND) - 1) << 4
"""In `needs`: fields and loop variables. The bits above are for template arguments."""
VARIABLES: Final = ((1 << 2 * _BITS_PER_KIND) - 1) << 4 | OWN_NAME

_NAME_BITS: Final[dict[str, int]] = {}


def name_bit(name: str) -> int:
    """The bit that stands for a variable in `needs`. Neighbours get different bits."""
    bit = _NAME_BITS.get(name)
    if bit is None:
        first = 4 + _BITS_PER_KIND if ":" in name else 4
        bit = _NAME_BITS[name] = 1 << (first + len(_NAME_BITS) % _BITS_PER_KIND)
    return bit


class Resolver:
    """A substitution. This one has no variables, and gives the context for folding."""

    def __init__(self, records: Records, record: Record | None) -> None:
        self.records = records
        self.record = record
        self.mask = UNSETTLED
        self.is_final = False
        self.keeps_unset_bits = False
        records.resolvers += 1
        self.stamp: int = records.resolvers

    def apply(self, value: Value) -> Value:
        return value.resolve(self) if value.needs & self.mask else value

    def apply_all(self, values: list[Value]) -> list[Value]:
        """The same list if nothing changes."""
        result = values
        for index in range(len(values)):
            old = values[index]
            if old.needs & self.mask:
                new = old.resolve(self)
                if new is not old:
                    if result is values:
                        result = values.copy()
                    result[index] = new
        return result

    def apply_nested(self, value: Value) -> Value:
        """`apply`, where a chain of definitions may lead arbitrarily deep."""
        records = self.records
        records.depth += 1
        if records.depth > MAX_RECURSION:
            raise _too_deep()
        result = self.apply(value)
        records.depth -= 1
        return result

    def lookup(self, name: str) -> Value | None:
        return None


def _too_deep() -> InputError:
    return InputError(f"evaluation nests more than {MAX_RECURSION:,} deep; does a recursion end?")


class Value:
    def __init__(self, type: Type, needs: int) -> None:
        self.type = type
        self.needs = needs
        self.depth = 0
        self.size = 1

    def __str__(self) -> str:
        with deep_recursion():
            return self.text()

    def __repr__(self) -> str:
        return str(self)

    def text(self) -> str:
        """As llvm-tblgen prints it."""
        raise NotImplementedError

    def unquoted(self) -> str:
        return self.text()

    def data(self) -> Data:
        """As plain Python data. An expression that never got its variables stays a `Value`."""
        return self

    def key(self) -> object:
        """Something hashable that equal values share."""
        return (self.text(),)

    def resolve(self, resolver: Resolver) -> Value:
        return self

    def convert(self, type: Type) -> Value | None:
        """This value in another type, if that can be had now."""
        if self.type.is_a(type):
            return self
        if self.type is BIT and isinstance(type, BitsType) and type.width == 1:
            return Bits([self])
        return None

    def bit(self, index: int) -> Value:
        return self if self.type is BIT else BitOf(self, index)

    def as_int(self) -> Int | None:
        return None

    def is_complete(self) -> bool:
        """Whether it has no `?` at its top or among its elements."""
        return True

    def include(self, part: Value) -> None:
        """Account for a part, while this value is being made."""
        self.needs |= part.needs
        self.size += part.size
        if part.depth >= self.depth:
            self.depth = part.depth + 1
            if self.depth > MAX_NESTING:
                raise InputError(f"a value nests more than {MAX_NESTING:,} deep")
        if self.size > MAX_SIZE:
            raise InputError(f"a value has more than {MAX_SIZE:,} parts")


@final
class Unset(Value):
    def text(self) -> str:
        return "?"

    def data(self) -> Data:
        return None

    def key(self) -> object:
        return self

    def convert(self, type: Type) -> Value | None:
        return self

    def bit(self, index: int) -> Value:
        return self

    def is_complete(self) -> bool:
        return False


@final
class Int(Value):
    def __init__(self, number: int) -> None:
        super().__init__(INT, 0)
        self.number = number

    def text(self) -> str:
        return str(self.number)

    def data(self) -> Data:
        return self.number

    def key(self) -> object:
        return self.number

    def convert(self, type: Type) -> Value | None:
        number = self.number
        if type is INT:
            return self
        if type is BIT:
            return ZERO if number == 0 else ONE if number == 1 else None
        if isinstance(type, BitsType):
            width = type.width
            if width >= 64 or number >> width == 0 or (width > 0 and number >> (width - 1) == -1):
                return constant_bits(number, width)
        return None

    def bit(self, index: int) -> Value:
        return ONE if index < 64 and self.number >> index & 1 else ZERO

    def as_int(self) -> Int | None:
        return self


@final
class Bit(Value):
    def __init__(self, number: int) -> None:
        super().__init__(BIT, 0)
        self.integer = integer(number)

    def text(self) -> str:
        return "1" if self is ONE else "0"

    def data(self) -> Data:
        return self.integer.number

    def key(self) -> object:
        return self

    def convert(self, type: Type) -> Value | None:
        if type is BIT:
            return self
        if isinstance(type, BitsType) and type.width != 1:
            return None
        return self.integer.convert(type)

    def as_int(self) -> Int | None:
        return self.integer


@final
class String(Value):
    def __init__(self, string: str, is_code: bool = False) -> None:
        super().__init__(STRING, 0)
        self.string = string
        self.is_code = is_code
        if len(string) > MAX_SIZE:
            raise InputError(f"a string has more than {MAX_SIZE:,} characters")
        self.size += len(string) >> 4

    def text(self) -> str:
        return f"[{{{self.string}}}]" if self.is_code else f'"{self.string}"'

    def unquoted(self) -> str:
        return self.string

    def data(self) -> Data:
        return self.string

    def key(self) -> object:
        return (STRING, self.string) if self.is_code else self.string


@final
class Variable(Value):
    """A field, a loop variable, or a template argument under its qualified name."""

    def __init__(self, name: str, type: Type) -> None:
        super().__init__(type, OPEN | name_bit(name))
        self.name = name

    def text(self) -> str:
        return self.name

    def resolve(self, resolver: Resolver) -> Value:
        found = resolver.lookup(self.name)
        return self if found is None else found


@final
class AnonymousName(Value):
    """A name that its record gives up, if another record has taken it by then."""

    def __init__(self, number: int) -> None:
        super().__init__(STRING, OPEN | OWN_NAME)
        self.name = f"anonymous_{number}"

    def text(self) -> str:
        return self.name

    def resolve(self, resolver: Resolver) -> Value:
        renamed = resolver.lookup(self.name)
        return String(self.name) if renamed is None else renamed


@final
class BitOf(Value):
    def __init__(self, whole: Value, index: int) -> None:
        super().__init__(BIT, OPEN)
        self.whole = whole
        self.index = index
        self.include(whole)
        self.size = 1  # the bits of one value share it

    def text(self) -> str:
        return f"{self.whole.text()}{{{self.index}}}"

    def resolve(self, resolver: Resolver) -> Value:
        whole = resolver.apply(self.whole)
        return self if whole is self.whole else whole.bit(self.index)


@final
class Bits(Value):
    """Bits, the least significant first."""

    def __init__(self, bits: list[Value]) -> None:
        super().__init__(bits_type(len(bits)), 0)
        self.bits = bits
        self._integer: Int | None = None
        self._text = ""
        for bit in bits:
            if bit.needs:
                self.include(bit)
                if isinstance(bit, Compound) and bit.hides_bit_type():
                    self.needs |= UNSETTLED

    def text(self) -> str:
        if not self._text:
            self._text = "{ " + ", ".join([bit.text() for bit in reversed(self.bits)]) + " }"
        return self._text

    def data(self) -> Data:
        number = self.unsigned()
        return [bit.data() for bit in self.bits] if number is None else number

    def unsigned(self) -> int | None:
        """The number that the bits spell, if all are known."""
        number = 0
        for bit in reversed(self.bits):
            if not isinstance(bit, Bit):
                return None
            number = number * 2 + bit.integer.number
        return number

    def resolve(self, resolver: Resolver) -> Value:
        bits = self.bits
        whole: Value = self
        resolved: Value = self
        for index in range(len(bits)):
            old = bits[index]
            if isinstance(old, BitOf):
                if old.whole is not whole:
                    whole = old.whole
                    resolved = resolver.apply(whole)
                if resolved is whole:
                    continue
                new = resolved.bit(old.index)
            elif old.needs:
                new = resolver.apply(old).bit(0)
            else:
                continue
            if new is not old and not (new is UNSET and resolver.keeps_unset_bits):
                if bits is self.bits:
                    bits = bits.copy()
                bits[index] = new
        return self if bits is self.bits else Bits(bits)

    def convert(self, type: Type) -> Value | None:
        if type is self.type:
            return self
        if type is BIT and len(self.bits) == 1:
            return self.bits[0]
        return self.as_int() if type is INT else None

    def bit(self, index: int) -> Value:
        if index >= len(self.bits):
            raise InputError(f"'{self.text()}' has no bit {index}")
        return self.bits[index]

    def as_int(self) -> Int | None:
        if self._integer is None and not self.needs:
            number = self.unsigned()
            if number is not None:
                self._integer = integer(wrap(number))
        return self._integer

    def is_complete(self) -> bool:
        return all(bit is not UNSET for bit in self.bits)


class Compound(Value):
    """A value with parts."""

    def __init__(self, type: Type, needs: int) -> None:
        super().__init__(type, needs)
        self._stamp = 0
        self._resolved: Value | None = None

    def resolve(self, resolver: Resolver) -> Value:
        if self._stamp == resolver.stamp:
            known = self._resolved
            return self if known is None else known
        records = resolver.records
        records.depth += 1
        if records.depth > MAX_RECURSION:
            raise _too_deep()
        result = self.rebuild(resolver)
        records.depth -= 1
        # What a record leaves open may depend on which of its fields was asked for first.
        if not (resolver.is_final and result.needs):
            self._stamp = resolver.stamp
            self._resolved = None if result is self else result
        return result

    def rebuild(self, resolver: Resolver) -> Value:
        """Substitute in the parts."""
        raise NotImplementedError

    def hides_bit_type(self) -> bool:
        """Whether its only bit is written `value{0}`, although its type is `bit`."""
        return False


@final
class List(Compound):
    def __init__(self, items: list[Value], element: Type) -> None:
        super().__init__(element.list_of(), 0)
        self.items = items
        self.element = element
        for item in items:
            self.include(item)

    def text(self) -> str:
        return "[" + ", ".join([item.text() for item in self.items]) + "]"

    def data(self) -> Data:
        with deep_recursion() if self.depth > 100 else nullcontext():
            return [item.data() for item in self.items]

    def key(self) -> object:
        return (self.type, tuple([item.key() for item in self.items]))

    def rebuild(self, resolver: Resolver) -> Value:
        items = resolver.apply_all(self.items)
        return self if items is self.items else List(items, self.element)

    def convert(self, type: Type) -> Value | None:
        if type is self.type:
            return self
        if not isinstance(type, ListType):
            return None
        items: list[Value] = []
        changed = False
        for item in self.items:
            converted = item.convert(type.element)
            if converted is None:
                return None
            items.append(converted)
            changed = changed or converted is not item
        return List(items, type.element) if changed else self

    def is_complete(self) -> bool:
        return all(item.is_complete() for item in self.items)


@final
class Dag(Compound):
    """`(operator:$name argument:$name, ...)`. Names are without their `$`, or None."""

    def __init__(
        self, head: Value, name: str | None, items: list[Value], names: list[str | None]
    ) -> None:
        super().__init__(DAG, 0)
        self.head = head
        self.name = name
        self.items = items
        self.names = names
        self.include(head)
        for item in items:
            self.include(item)

    @property
    def operator(self) -> Data:
        return self.head.data()

    @property
    def arguments(self) -> list[Data]:
        return [item.data() for item in self.items]

    def text(self) -> str:
        parts = ["(", self.head.text()]
        if self.name is not None:
            parts.append(":$" + self.name)
        for index, item in enumerate(self.items):
            parts.append(", " if index else " ")
            parts.append(item.text())
            name = self.names[index]
            if name is not None:
                parts.append(":$" + name)
        parts.append(")")
        return "".join(parts)

    def key(self) -> object:
        items = tuple([item.key() for item in self.items])
        return (self.head.key(), self.name, items, tuple(self.names))

    def rebuild(self, resolver: Resolver) -> Value:
        items = resolver.apply_all(self.items)
        head = resolver.apply(self.head)
        if items is self.items and head is self.head:
            return self
        return Dag(head, self.name, items, self.names)


def wrap(number: int) -> int:
    """The number as a signed 64-bit integer."""
    if -(1 << 61) <= number < 1 << 61:
        return number
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


def integer(number: int) -> Int:
    return _SMALL_INTEGERS[number] if 0 <= number < 256 else Int(number)


def constant_bits(number: int, width: int) -> Bits:
    """The low bits of a 64-bit integer; those above the 64th are zero."""
    is_common = width <= 16 and 0 <= number < 1024
    found = _COMMON_BITS.get(number * 32 + width) if is_common else None
    if found is None:
        source = Int(number)
        found = Bits([source.bit(index) for index in range(width)])
        if is_common:
            _COMMON_BITS[number * 32 + width] = found
    return found


def slice_bits(value: Value, indices: list[int]) -> Bits | None:
    """`value{indices}`, the least significant first; None if it has no such bits."""
    type = value.type
    width = 64 if isinstance(value, Int) else type.width if isinstance(type, BitsType) else 0
    if max(indices) >= width:
        return None
    if isinstance(value, Int | Bits):
        return Bits([value.bit(index) for index in indices])
    return Bits([BitOf(value, index) for index in indices])


_SMALL_INTEGERS: Final = [Int(number) for number in range(256)]
_COMMON_BITS: Final[dict[int, Bits]] = {}
UNSET: Final = Unset(UNTYPED, 0)
ZERO: Final = Bit(0)
ONE: Final = Bit(1)
