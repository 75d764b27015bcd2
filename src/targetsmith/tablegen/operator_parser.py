"""Reading bang operators, and working out their types."""

from __future__ import annotations

from typing import Final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen.expressions import Loop, cast, choose, first_true
from targetsmith.tablegen.operators import Operator
from targetsmith.tablegen.reader import Reader
from targetsmith.tablegen.types import (
    ANY_RECORD,
    BIT,
    DAG,
    INT,
    STRING,
    UNTYPED,
    ListType,
    RecordType,
    Type,
    common_type,
)
from targetsmith.tablegen.values import UNSET, String, Value, Variable, integer

_ASSOCIATIVE: Final = frozenset("add mul and or xor strconcat listconcat con".split())
_UNIFORM: Final = {
    **dict.fromkeys("add sub mul div and or xor shl sra srl".split(), INT),
    "strconcat": STRING,
    "con": DAG,
}
"""Operators whose operands and result have one type."""
_COMPARISONS: Final = frozenset("eq ne lt le gt ge".split())
_SIGNATURES: Final[dict[str, tuple[Type, list[Type | None]]]] = {
    "not": (INT, [None]),
    "logtwo": (INT, [None]),
    "initialized": (INT, [None]),
    "repr": (STRING, [None]),
    "tolower": (STRING, [STRING]),
    "toupper": (STRING, [STRING]),
    "match": (BIT, [STRING, STRING]),
    "substr": (STRING, [STRING, INT, INT]),
    "find": (INT, [STRING, STRING, INT]),
    "setdagop": (DAG, [DAG, ANY_RECORD]),
    "getdagname": (STRING, [DAG, INT]),
    "setdagarg": (DAG, [DAG, None, None]),
    "setdagname": (DAG, [DAG, None, STRING]),
}
"""Result and operand types; None is any."""
_LAST_DEFAULTS: Final = {"substr": (1 << 63) - 1, "find": 0}
_RENAMED: Final = {"getop": "getdagop", "setop": "setdagop"}
_WITH_TYPE: Final = ("cast", "isa", "exists", "instances", "getdagarg", "getdagop")
_ON_SEQUENCE: Final = ("size", "empty", "head", "tail", "listflatten")
_NAMES: Final = {
    *_UNIFORM,
    *_COMPARISONS,
    *_SIGNATURES,
    *_WITH_TYPE,
    *_ON_SEQUENCE,
    *"if cond foreach filter foldl range subst dag".split(),
    *"listconcat listremove listsplat interleave".split(),
}


class _MisuseError(Exception):
    """An operator with the wrong number or types of operands."""


class OperatorParser(Reader):
    def operation(self, wanted: Type | None) -> Value:
        """Read from the operator's name to its closing parenthesis."""
        start = self.at
        name = self.advance()[1:]
        name = _RENAMED.get(name, name)
        if name not in _NAMES:
            raise self.unknown("operator", start, [f"!{each}" for each in sorted(_NAMES)])
        try:
            result = self._operation(name, wanted)
        except _MisuseError as misuse:
            raise self.error(str(misuse), start) from None
        except InputError as error:
            if error.place is not None:
                raise
            record = self.context.record
            if record is None:
                raise self.error(error.message, start) from None
            note = Note("in this operator", self.records.tokens.place(start))
            raise record.error(error.message, notes=[note]) from None
        self.expect(")")
        return result

    def _operation(self, name: str, wanted: Type | None) -> Value:
        if name in _WITH_TYPE:
            has_type = name != "getdagop" or self.token == "<"
            if self.texts[self.at + 1] == "code":
                raise _MisuseError(f"!{name} takes the type 'string', not 'code'")
            type = self.bracketed_type() if has_type else ANY_RECORD
            self.expect("(")
            return self._with_type(name, type)
        self.expect("(")
        if name == "if":
            return self._if(wanted)
        if name in _UNIFORM:
            return self._uniform(name, wanted)
        if name in _COMPARISONS:
            return self._comparison(name, wanted)
        if name in _SIGNATURES:
            return self._by_signature(name)
        if name in ("listconcat", "listremove"):
            operands, type = self._alike(name, wanted)
            self._list_type(name, type)
            return self._chain(Operator(name, type), operands)
        if name in _ON_SEQUENCE:
            return self._on_sequence(name)
        if name in ("foreach", "filter"):
            return self._map(name, wanted)
        return self._irregular(name, wanted)

    def _irregular(self, name: str, wanted: Type | None) -> Value:
        if name == "cond":
            return self._cond(wanted)
        if name == "foldl":
            return self._foldl()
        if name == "range":
            return self._range()
        if name == "subst":
            operands = [self.value(), self._next(wanted), self._next(wanted)]
            return self._apply(name, self._typed(name, operands[2]), operands)
        if name == "dag":
            return self._dag()
        if name == "listsplat":
            item = self.value()
            operands = [item, self._checked(name, self._next(None), INT)]
            return self._apply(name, self._typed(name, item).list_of(), operands)
        return self._interleave()

    def _interleave(self) -> Value:
        source = self.value()
        if source.type is not STRING.list_of():
            self._checked("interleave", source, INT.list_of())
        separator = self._checked("interleave", self._next(None), STRING)
        return self._apply("interleave", STRING, [source, separator])

    def _apply(self, name: str, type: Type, operands: list[Value]) -> Value:
        return Operator(name, type).apply(operands, self.context)

    def _next(self, wanted: Type | None) -> Value:
        self.expect(",")
        return self.value(wanted)

    def _typed(self, name: str, value: Value) -> Type:
        if value is UNSET:
            raise _MisuseError(f"!{name} cannot tell the type of '?'")
        return value.type

    def _checked(self, name: str, value: Value, type: Type | None) -> Value:
        if type is not None and value is not UNSET and not value.type.converts_to(type):
            raise _MisuseError(f"!{name} needs type '{type}', and '{value}' is of '{value.type}'")
        return value

    def _list_type(self, name: str, type: Type) -> ListType:
        if not isinstance(type, ListType):
            raise _MisuseError(f"!{name} needs a list, not a value of type '{type}'")
        return type

    def _check_result(self, name: str, type: Type, wanted: Type | None) -> None:
        if wanted is not None and not type.converts_to(wanted):
            raise _MisuseError(f"!{name} gives type '{type}', where '{wanted}' is needed")

    def _with_type(self, name: str, type: Type) -> Value:
        if name == "cast":
            return cast(self.value(), type, self.context)
        if name == "isa":
            return Operator(name, INT, type).apply([self.value()], self.context)
        if name == "getdagarg":
            operands = [self._checked(name, self.value(DAG), DAG), self._next(None)]
            return Operator(name, type, type).apply(operands, self.context)
        if not isinstance(type, RecordType):
            raise _MisuseError(f"!{name} needs a class between its angle brackets, not '{type}'")
        if name == "getdagop":
            return self._apply(name, type, [self._checked(name, self.value(), DAG)])
        start = self.at
        text = String(".*") if name == "instances" and self.token == ")" else self.value()
        if text.type is not STRING:
            raise self.error(f"!{name} needs a string, not '{text}'", start)
        result = INT if name == "exists" else type.list_of()
        return Operator(name, result, type).apply([text], self.context)

    def _by_signature(self, name: str) -> Value:
        result, types = _SIGNATURES[name]
        operands: list[Value] = []
        for type in types:
            if len(operands) == 2 and name in _LAST_DEFAULTS and self.token == ")":
                operands.append(integer(_LAST_DEFAULTS[name]))
            else:
                operand = self._next(None) if operands else self.value()
                if name in _LAST_DEFAULTS and operand is not UNSET and operand.type is not type:
                    message = f"!{name} needs type '{type}' here, not '{operand.type}'"
                    raise self.error(message, self.at)
                operands.append(self._checked(name, operand, type))
        return self._apply(name, result, operands)

    def _alike(self, name: str, type: Type | None) -> tuple[list[Value], Type]:
        """Operands that must have a type in common, and that type."""
        operands: list[Value] = []
        while True:
            start = self.at
            operand = self.value(type)
            own = self._typed(name, operand)
            shared = own if type is None else common_type(type, own)
            if shared is None:
                raise self.error(f"!{name} needs type '{type}' here, not '{own}'", start)
            if type is None or name not in _UNIFORM:
                type = shared
            operands.append(operand)
            if not self.accept(","):
                return operands, type

    def _chain(self, operator: Operator, operands: list[Value]) -> Value:
        """Nest any number of operands to the right."""
        if len(operands) < 2 or (len(operands) > 2 and operator.name not in _ASSOCIATIVE):
            raise _MisuseError(f"!{operator.name} needs two operands")
        result = operands.pop()
        while operands:
            result = operator.apply([operands.pop(), result], self.context)
        return result

    def _uniform(self, name: str, wanted: Type | None) -> Value:
        type = _UNIFORM[name]
        self._check_result(name, type, wanted)
        return self._chain(Operator(name, type), self._alike(name, type)[0])

    def _comparison(self, name: str, wanted: Type | None) -> Value:
        self._check_result(name, BIT, wanted)
        operands, type = self._alike(name, None)
        is_record = isinstance(type, RecordType) and name in ("eq", "ne")
        if not (type is STRING or type.converts_to(INT) or is_record):
            raise _MisuseError(f"!{name} cannot compare values of type '{type}'")
        return self._chain(Operator(name, BIT), operands)

    def _on_sequence(self, name: str) -> Value:
        source = self.value()
        if name in ("size", "empty"):
            if source.type is not STRING and source.type is not DAG:
                self._list_type(name, source.type)
            return self._apply(name, INT, [source])
        type = self._list_type(name, source.type)
        drops_level = name == "head" or (name == "listflatten" and type.depth > 1)
        return self._apply(name, type.element if drops_level else type, [source])

    def _either(self, name: str, results: list[Value]) -> Type:
        """The type of a choice among results."""
        type = UNTYPED
        for result in results:
            if result is not UNSET:
                shared = result.type if type is UNTYPED else common_type(type, result.type)
                if shared is None:
                    message = f"!{name} has results of the types '{type}' and '{result.type}'"
                    raise self.error(message, self.at)
                type = shared
        if type is UNTYPED:
            raise self.error(f"!{name} cannot tell its type: every result is '?'", self.at)
        return type

    def _if(self, wanted: Type | None) -> Value:
        condition = self.value()
        then = self._next(wanted)
        otherwise = self._next(wanted)
        return choose(condition, then, otherwise, self._either("if", [then, otherwise]))

    def _cond(self, wanted: Type | None) -> Value:
        conditions: list[Value] = []
        results: list[Value] = []
        while self.token != ")":
            conditions.append(self.value())
            self.expect(":")
            results.append(self.value(wanted))
            if not self.accept(","):
                break
        return first_true(conditions, results, self._either("cond", results))

    def _dag(self) -> Value:
        head, items, names = self.value(), self._next(None), self._next(None)
        if items is not UNSET:
            self._list_type("dag", items.type)
        elif names is UNSET:
            raise _MisuseError("!dag needs arguments or names")
        return self._apply("dag", DAG, [head, items, self._checked("dag", names, STRING.list_of())])

    def _range(self) -> Value:
        operands = [self.value()]
        while len(operands) < 3 and self.token == ",":
            operands.append(self._next(None))
        if len(operands) == 1 and isinstance(operands[0].type, ListType):
            operands = [self._apply("size", INT, operands)]
        if any(operand.type is not INT for operand in operands):
            raise _MisuseError("!range needs one list, or one to three values of type 'int'")
        if len(operands) == 1:
            operands.insert(0, integer(0))
        if len(operands) == 2:
            operands.append(integer(1))
        return self._apply("range", INT.list_of(), operands)

    def _new_variable_name(self) -> str:
        record = self.context.record
        if record is not None and record.has(self.token):
            raise self.error(f"'{self.token}' is the name of a field already", self.at)
        name = self.name("the name of a variable")
        self.expect(",")
        return name

    def _body(self, variables: list[Variable], wanted: Type | None) -> Value:
        scope = self.push_scope()
        for variable in variables:
            scope.variables[variable.name] = variable
        body = self.value(wanted)
        self.pop_scope()
        return body

    def _map(self, name: str, wanted: Type | None) -> Value:
        variable_name = self._new_variable_name()
        source = self.value()
        self.expect(",")
        if source.type is DAG and name == "foreach":
            variables = [Variable(variable_name, DAG)]
            return Loop(name, variables, [source], self._body(variables, None), DAG).run(
                self.context
            )
        type = self._list_type(name, source.type)
        variables = [Variable(variable_name, type.element)]
        if wanted is not None and not isinstance(wanted, ListType):
            raise _MisuseError(f"!{name} gives a list, where '{wanted}' is needed")
        if name == "filter":
            body = self._body(variables, None)
        else:
            body = self._body(variables, None if wanted is None else wanted.element)
            type = self._typed(name, body).list_of()
        return Loop(name, variables, [source], body, type).run(self.context)

    def _foldl(self) -> Value:
        start, source = self.value(), self._next(None)
        type = self._typed("foldl", start)
        element = self._list_type("foldl", source.type).element
        self.expect(",")
        variables = [Variable(self._new_variable_name(), type)]
        variables.append(Variable(self._new_variable_name(), element))
        body = self._checked("foldl", self._body(variables, None), type)
        if body.type is not type and not isinstance(type, ListType | RecordType):
            raise self.error(
                f"!foldl starts with type '{type}', but adds up '{body.type}'", self.at
            )
        return Loop("foldl", variables, [start, source], body, type).run(self.context)
