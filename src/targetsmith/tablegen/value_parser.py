"""Reading values. They are typed and folded as they are read; there is no syntax tree."""

from __future__ import annotations

from typing import Final

from targetsmith.tablegen import advice
from targetsmith.tablegen.building import Instance, Reference, instance
from targetsmith.tablegen.expressions import Cast, cast, coerce, field_of, join
from targetsmith.tablegen.lexer import unquote
from targetsmith.tablegen.operator_parser import OperatorParser
from targetsmith.tablegen.operators import Operator, interval
from targetsmith.tablegen.reader import is_name, is_number
from targetsmith.tablegen.record import Class, Record
from targetsmith.tablegen.types import (
    BIT,
    INT,
    STRING,
    BitsType,
    ListType,
    RecordType,
    Type,
    common_type,
)
from targetsmith.tablegen.values import (
    ONE,
    UNSET,
    ZERO,
    Bits,
    Dag,
    Int,
    List,
    String,
    Value,
    Variable,
    integer,
    slice_bits,
)

_WORDS: Final[dict[str, Value]] = {"?": UNSET, "true": integer(1), "false": integer(0)}


def ends_name(token: str) -> bool:
    return token == ":" or token == ";" or token == "{"


class ValueParser(OperatorParser):
    def value(self, wanted: Type | None = None, is_name_part: bool = False) -> Value:
        self.enter()
        result = self._simple_value(wanted, is_name_part)
        while True:
            token = self.token
            if token == ".":
                result = self._field(result)
            elif token == "#":
                result = self._paste(result, wanted)
            elif token == "{" and not is_name_part:
                result = self._bit_slice(result)
            elif token == "[":
                result = self._list_slice(result)
            else:
                self.leave()
                return result

    def _simple_value(self, wanted: Type | None, is_name_part: bool) -> Value:
        token = self.token
        if is_name(token):
            if self.texts[self.at + 1] == "<":
                return self._instance()
            return self._identifier(is_name_part)
        first = token[0]
        if first == '"':
            return self._string()
        if token == "(":
            return self._dag_value()
        if token == "[":
            return self._list(wanted)
        if first == "!":
            return self.operation(wanted)
        if is_number(token):
            number = self.number()
            if token.startswith("0b"):
                return Bits([ONE if digit == "1" else ZERO for digit in token[:1:-1]])
            return integer(number)
        if first == "[":
            return String(self.advance()[2:-2], True)
        if token == "{":
            return self._bits()
        if token not in _WORDS:
            raise self.expected("a value")
        return _WORDS[self.advance()]

    def _instance(self) -> Value:
        start = self.at
        reference = self.reference(self.known_class(), start)
        value = instance(reference, reference.arguments, start, self.records)
        if isinstance(value, Instance):
            value.take_first_location()
        return value

    def _identifier(self, is_name_part: bool) -> Value:
        start = self.at
        name = self.advance()
        found = self.scope.find(name)
        if found is not None:
            return found
        if is_name_part:
            return String(name)
        found = self.records.find(name)
        if found is None:
            found = self.records.globals.get(name)
        if found is not None:
            return found
        record = self.context.record
        if record is not None and not isinstance(record, Class):
            if isinstance(record.title, String) and record.name == name:
                return Cast(record.title, record.type)
        raise self.unknown(
            "record or variable",
            start,
            [*self.scope.names(), *self.records.globals, *self.records.defs],
        )

    def _string(self) -> Value:
        text = ""
        while self.token[0] == '"':
            text += unquote(self.advance())
        return String(text)

    def _values_until(self, closer: str, wanted: Type | None) -> list[Value]:
        self.advance()
        values: list[Value] = []
        while self.token != closer:
            values.append(self.value(wanted))
            if not self.accept(","):
                break
            if self.token == "}":  # only a list may end in a comma
                raise self.expected("a value")
        self.expect(closer)
        return values

    def _bits(self) -> Value:
        start = self.at
        bits: list[Value] = []
        for part in reversed(self._values_until("}", None)):
            type = part.type
            if isinstance(type, BitsType) and isinstance(part, Bits | Variable):
                bits += [part.bit(index) for index in range(type.width)]
            else:
                bit = coerce(part, BIT)
                if bit is None:
                    raise self.error(f"'{part}' is not a bit; a slice would spell out bits", start)
                bits.append(bit)
        return Bits(bits)

    def _list(self, wanted: Type | None) -> Value:
        if wanted is not None and not isinstance(wanted, ListType):
            raise self.error(f"this is a list, where '{wanted}' is needed", self.at)
        needed = None if wanted is None else wanted.element
        items = self._values_until("]", needed)
        element: Type | None = None
        for item in items:
            if item is not UNSET:
                shared = item.type if element is None else common_type(element, item.type)
                if shared is None:
                    message = f"a list has elements of the types '{element}' and '{item.type}'"
                    raise self.error(message, self.at)
                element = shared
        if self.token == "<":
            element = self._element_type(element, self.bracketed_type())
        if needed is not None:
            self._element_type(element, needed)
        element = element or needed
        if element is None:
            raise self.error("this list needs a type, as in []<int>", self.at)
        return List(items, element)

    def _element_type(self, found: Type | None, needed: Type) -> Type:
        if found is not None and not found.converts_to(needed):
            raise self.error(f"a list has elements of type '{found}', not '{needed}'", self.at)
        return needed

    def _dag_value(self) -> Value:
        self.advance()
        if not (is_name(self.token) or self.token in ("?", "[", "!cast", "!getdagop", "!getop")):
            raise self.expected("the operator of a dag")
        head = self.value()
        name = self._label() if self.accept(":") else None
        items: list[Value] = []
        names: list[str | None] = []
        more = self.token != ")"
        while more:
            if self.token[0] == "$":
                items.append(UNSET)
                names.append(self._label())
            else:
                items.append(self.value())
                names.append(self._label() if self.accept(":") else None)
            more = self.accept(",")
        self.expect(")")
        return Dag(head, name, items, names)

    def _label(self) -> str:
        if self.token[0] != "$" or self.token == "$":
            raise self.expected("a name such as $x")
        return self.advance()[1:]

    def _field(self, owner: Value) -> Value:
        self.advance()
        start = self.at
        name = self.name("the name of a field")
        type = owner.type
        holders: list[Record] = []
        if isinstance(owner, Record):
            holders.append(owner)
        elif isinstance(type, RecordType):
            holders += type.classes
        for holder in holders:
            slot = holder.layout.slots.get(name)
            if slot is not None:
                return field_of(owner, name, holder.layout.fields[slot].type, self.context)
        notes = advice.for_unknown(name, [field for each in holders for field in each.fields])
        raise self.error(f"'{owner}' of type '{type}' has no field '{name}'", start, notes)

    def _paste(self, left: Value, wanted: Type | None) -> Value:
        start = self.at
        self.advance()
        if isinstance(left.type, ListType):
            if ends_name(self.token):
                return left
            return self._concatenate(left, self.value(wanted))
        left = self._as_string(left, start)
        right = String("") if ends_name(self.token) else self.value(None, True)
        return join(left, self._as_string(right, start))

    def _concatenate(self, left: Value, right: Value) -> Value:
        return Operator("listconcat", left.type).apply([left, right], self.context)

    def _as_string(self, value: Value, location: int) -> Value:
        if value is UNSET:
            raise self.error("'?' cannot be pasted", location)
        return value if value.type is STRING else cast(value, STRING, self.context)

    def _bit_slice(self, whole: Value) -> Value:
        start = self.at
        result = slice_bits(whole, self.ranges("}")[::-1])
        if result is None:
            raise self.error(f"'{whole}' of type '{whole.type}' does not have these bits", start)
        return result

    def ranges(self, closer: str) -> list[int]:
        """The numbers in `{7-4, 0}`, as written."""
        self.advance()
        numbers = self.range_from(self.value())
        while self.accept(","):
            numbers += self.range_from(self.value())
        self.expect(closer)
        return numbers

    def range_from(self, first: Value) -> list[int]:
        last = self._range_end()
        if last is None:
            last = first
        if not (isinstance(first, Int) and isinstance(last, Int)):
            raise self.error("the ends of a range must be known integers", self.at)
        if first.number < 0 or last.number < 0:
            raise self.error("a range cannot be negative", self.at)
        return interval(first.number, last.number)

    def _range_end(self) -> Value | None:
        if self.accept("...") or self.accept("-"):
            return self.value()
        if is_number(self.token):
            if self.token[0] != "-":
                raise self.expected("'...' or '-' in a range")
            return integer(-self.number())
        return None

    def _list_slice(self, source: Value) -> Value:
        type = source.type
        if not isinstance(type, ListType):
            raise self.error(f"'{source}' is not a list, and has no elements", self.at)
        self.advance()
        piece = self._slice_piece()
        if piece.type is INT and self.accept("]"):
            return Operator("element", type.element).apply([source, piece], self.context)
        pieces = [piece]
        while self.accept(",") and self.token != "]":
            pieces.append(self._slice_piece())
        self.expect("]")
        return Operator("slice", type).apply([source, self._indices(pieces)], self.context)

    def _slice_piece(self) -> Value:
        """An index, or a list of them."""
        start = self.at
        first = self.value()
        last = self._range_end()
        if last is not None and first.type is INT and last.type is INT:
            return Operator("interval", INT.list_of()).apply([first, last], self.context)
        if last is not None or (first.type is not INT and first.type is not INT.list_of()):
            raise self.error("an index must be an int, a range or a list<int>", start)
        return first

    def _indices(self, pieces: list[Value]) -> Value:
        lists: list[Value] = []
        singles: list[Value] = []
        for piece in pieces:
            if piece.type is INT:
                singles.append(piece)
            else:
                lists += [List(singles, INT), piece] if singles else [piece]
                singles = []
        if singles:
            lists.append(List(singles, INT))
        result = lists[0]
        for other in lists[1:]:
            result = self._concatenate(result, other)
        return result

    def reference(self, target: Class, location: int, converts: bool = True) -> Reference:
        """Read any arguments after the name of a class or multiclass. They are always checked,
        but the parent of a multiclass gets them in their own types.
        """
        reference = Reference(target, [], [], location)
        if self.accept("<") and not self.accept(">"):
            self._argument(reference, converts)
            while self.accept(","):
                self._argument(reference, converts)
            self.expect(">")
        if len(reference.positions) < len(target.parameters):
            for position, parameter in enumerate(target.parameters):
                if position not in reference.positions and not parameter.default.is_complete():
                    message = f"the template argument '{parameter.variable.name}' needs a value"
                    raise self.error(
                        message, location, advice.for_wrong_value(parameter.variable.name)
                    )
        return reference

    def _argument(self, reference: Reference, converts: bool) -> None:
        start = self.at
        target = reference.target
        position = len(reference.positions)
        is_named = self.texts[start + 1] == "="
        if position >= len(target.parameters):
            raise self.error(f"'{target.name}' takes only {position} template arguments", start)
        if is_named:
            position = self._named_position(reference)
        elif reference.positional < position:
            raise self.error("an argument without a name cannot follow a named one", start)
        else:
            reference.positional += 1
        variable = target.parameters[position].variable
        if self.token == "[" and not isinstance(variable.type, ListType):
            message = f"the template argument '{variable.name}' is no list"
            raise self.error(message, self.at, advice.for_wrong_value(variable.name))
        value = self.value(variable.type)
        if is_named and value is UNSET:
            raise self.error("a named argument cannot be '?'", start)
        converted = coerce(value, variable.type)
        if converted is None:
            raise self.error(
                f"the template argument '{variable.name}' is of type '{variable.type}', "
                f"and cannot be '{value}' of type '{value.type}'",
                start,
                advice.for_wrong_value(variable.name),
            )
        reference.positions.append(position)
        reference.arguments.append(converted if converts else value)

    def _named_position(self, reference: Reference) -> int:
        start = self.at
        target = reference.target
        name = unquote(self.advance()) if self.token[0] == '"' else self.name("a name before '='")
        self.advance()
        for position, parameter in enumerate(target.parameters):
            if parameter.variable.name == target.prefix + name:
                if position in reference.positions:
                    raise self.error(f"the template argument '{name}' is given twice", start)
                return position
        raise self.error(f"'{target.name}' has no template argument '{name}'", start)
