"""The parser's foundation: a cursor over the tokens, scopes, and types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final, final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import advice
from targetsmith.tablegen.building import name_variable
from targetsmith.tablegen.lexer import END
from targetsmith.tablegen.limits import MAX_NESTING
from targetsmith.tablegen.record import Class, Parameter, Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.types import BIT, DAG, INT, STRING, Type, bits_type
from targetsmith.tablegen.values import Resolver, Value, Variable, wrap

KEYWORDS: Final = frozenset(
    "assert bit bits class code dag def defm defset deftype defvar dump else false field foreach "
    "if in include int let list multiclass string then true".split()
)
_SIMPLE_TYPES: Final = {"bit": BIT, "int": INT, "string": STRING, "code": STRING, "dag": DAG}


def is_number(token: str) -> bool:
    first = ord(token[0])
    if first == 43 or first == 45:  # a sign
        return len(token) > 1
    if not 48 <= first <= 57:
        return False
    if token.isdigit():
        return True
    if len(token) < 3:
        return False
    return (token.startswith("0x") and token[2] in "0123456789abcdefABCDEF") or (
        token.startswith("0b") and token[2] in "01"
    )


def is_name(token: str) -> bool:
    first = ord(token[0])
    if 65 <= first <= 90 or first == 95:
        return True
    if 97 <= first <= 122:
        return token not in KEYWORDS
    return 48 <= first <= 57 and not is_number(token)


@final
class Scope:
    """Local variables; then the fields of a record, and the parameters of a template."""

    def __init__(self, outer: Scope | None, record: Record | None) -> None:
        self.outer = outer
        self.record = record
        self.variables: dict[str, Value] = {}
        self.parameters: dict[str, Parameter] = {}
        self.template: Class | None = None

    def names(self) -> list[str]:
        names: list[str] = []
        scope: Scope | None = self
        while scope is not None:
            names += [*scope.variables, *scope.parameters]
            names += [] if scope.record is None else scope.record.fields
            scope = scope.outer
        return names

    def find(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope is not None:
            value = scope.variables.get(name)
            if value is not None:
                return value
            record = scope.record
            if record is not None:
                slot = record.layout.slots.get(name)
                if slot is not None:
                    return Variable(name, record.layout.fields[slot].type)
            if scope.template is not None:
                parameter = scope.parameters.get(name)
                if parameter is not None:
                    parameter.is_used = True
                    return parameter.variable
                if name == "NAME":
                    return name_variable(scope.template)
            scope = scope.outer
        return None


class Reader:
    def __init__(self, records: Records) -> None:
        self.records = records
        self.texts = records.tokens.texts
        self.at = 0
        self.token = self.texts[0]
        self.scope = Scope(None, None)
        self.context = Resolver(records, None)
        """For folding; its record is the one that is being read."""
        self.type_names: dict[str, Type] = {}
        self._nesting = 0
        self.jump(0)

    def jump(self, location: int) -> None:
        texts = self.texts
        while texts[location] == "include" and texts[location + 1] != END:
            location += 2
        self.at = location
        self.token = texts[location]

    def advance(self) -> str:
        """Pass over the token, and give it."""
        token = self.token
        self.jump(self.at + 1)
        return token

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.jump(self.at + 1)
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.expected(f"'{token}'")

    def error(self, message: str, location: int, notes: Sequence[Note] = ()) -> InputError:
        return self.records.tokens.error(message, location, notes)

    def unknown(self, what: str, location: int, known: Iterable[str]) -> InputError:
        name = self.texts[location]
        return self.error(f"there is no {what} '{name}'", location, advice.for_unknown(name, known))

    def expected(self, what: str) -> InputError:
        failure = self.records.tokens.failure
        if self.token == END and failure is not None:
            return failure
        found = "the end of the file" if self.token == END else f"'{self.token[:40]}'"
        return self.error(f"expected {what}, not {found}", self.at)

    def enter(self) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise self.error(f"this nests more than {MAX_NESTING:,} deep", self.at)

    def leave(self) -> None:
        self._nesting -= 1

    def push_scope(self, record: Record | None = None) -> Scope:
        self.scope = Scope(self.scope, record)
        return self.scope

    def pop_scope(self) -> None:
        assert self.scope.outer is not None
        self.scope = self.scope.outer

    def name(self, what: str) -> str:
        if not is_name(self.token):
            raise self.expected(what)
        return self.advance()

    def number(self) -> int:
        token = self.token
        if not is_number(token):
            raise self.expected("a number")
        base = 16 if token.startswith("0x") else 2 if token.startswith("0b") else 10
        number = int(token, base) if base != 10 or len(token) < 1000 else 1 << 64
        if not -(1 << 63) <= number < 1 << 64:
            raise self.error("this number does not fit 64 bits", self.at)
        self.advance()
        return wrap(number)

    def known_class(self) -> Class:
        found = self.records.classes.get(self.token)
        if found is None:
            if is_name(self.token):
                raise self.unknown("class", self.at, self.records.classes)
            raise self.expected("the name of a class")
        self.advance()
        return found

    def type(self) -> Type:
        token = self.token
        known = _SIMPLE_TYPES.get(token) or self.type_names.get(token)
        if known is not None:
            self.advance()
            return known
        if self.accept("bits"):
            self.expect("<")
            known = bits_type(self.number())
            self.expect(">")
            return known
        if self.accept("list"):
            return self.bracketed_type().list_of()
        if not is_name(token):
            raise self.expected("a type")
        return self.known_class().own_type

    def bracketed_type(self) -> Type:
        self.expect("<")
        self.enter()
        type = self.type()
        self.leave()
        self.expect(">")
        return type

    def value(self, wanted: Type | None = None, is_name_part: bool = False) -> Value:
        """Read a value. In a name, a word that is no variable stands for itself."""
        raise NotImplementedError
