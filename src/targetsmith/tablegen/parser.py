"""Reading statements, and carrying each out as soon as it has been read."""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.building import (
    Let,
    Reference,
    declare,
    inherit,
    initialize,
    name_variable,
    no_such_field,
    stored,
)
from targetsmith.tablegen.expansion import (
    Defset,
    Entry,
    Expansion,
    Foreach,
    Multiclass,
    define,
    least_iterations,
    records_in,
)
from targetsmith.tablegen.expressions import choose, join
from targetsmith.tablegen.lexer import END
from targetsmith.tablegen.limits import MAX_ITERATIONS
from targetsmith.tablegen.operators import Operator
from targetsmith.tablegen.reader import is_name
from targetsmith.tablegen.record import Check, Class, Field, Parameter, Record
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.resolvers import Search
from targetsmith.tablegen.types import BIT, INT, STRING, BitsType, ListType, RecordType, bits_type
from targetsmith.tablegen.value_parser import ValueParser, ends_name
from targetsmith.tablegen.values import ONE, UNSET, List, Value, Variable, integer

_ONCE: Final = List([ONE], BIT)
_NEVER: Final = List([], BIT)


@final
class Parser(ValueParser):
    def __init__(self, records: Records, warn_unused: bool, skips: dict[int, int]) -> None:
        """`skips` leads from the start of a statement that is not wanted to its end."""
        super().__init__(records)
        self._skips = skips
        self._warn_unused = warn_unused
        self._multiclasses: dict[str, Multiclass] = {}
        self._multiclass: Multiclass | None = None
        self._loops: list[Foreach] = []
        self._lets: list[Let] = []
        self._defsets: list[Defset] = []

    def parse(self) -> None:
        try:
            while self.token != END:
                self._statement()
        except InputError as error:
            if error.place is not None:
                raise
            raise self.error(error.message, max(0, self.at - 1)) from None
        if self.records.tokens.failure is not None:
            raise self.records.tokens.failure

    def _statement(self) -> None:
        if self._skips and self.at in self._skips:
            self.jump(self._skips[self.at])
            return
        self.records.statement = self.at
        self.enter()
        token = self.token
        if token == "def":
            self._def()
        elif token == "defm":
            self._defm()
        elif token == "let":
            self._let()
        elif token == "defvar":
            self._defvar()
        elif token == "foreach":
            self._foreach()
        elif token == "if":
            self._if_statement()
        elif token == "assert" or token == "dump":
            self._add(self._check())
        else:
            self._declaration_statement()
        self.leave()

    def _declaration_statement(self) -> None:
        token = self.token
        if token not in ("class", "multiclass", "defset", "deftype"):
            raise self.expected("a statement such as 'def', 'class' or 'let'")
        if self._multiclass is not None:
            raise self.error(f"'{token}' is not allowed inside a multiclass", self.at)
        if token in ("class", "multiclass") and self._loops:
            raise self.error(f"'{token}' is not allowed inside 'foreach' or 'if'", self.at)
        self.advance()
        if token == "class":
            self._class()
        elif token == "multiclass":
            self._multiclass_statement()
        elif token == "defset":
            self._defset()
        else:
            self._deftype()

    def _block(self) -> None:
        self.expect("{")
        while not self.accept("}"):
            self._statement()

    def _block_or_statement(self) -> None:
        if self.token == "{":
            self._block()
        else:
            self._statement()

    def _add(self, entry: Entry) -> None:
        multiclass = self._multiclass
        if self._loops:
            self._loops[-1].entries.append(entry)
        elif isinstance(entry, Foreach):
            if least_iterations(entry) > MAX_ITERATIONS:
                message = f"these loops run more than {MAX_ITERATIONS:,} times"
                raise self.error(message, entry.location)
            output = None if multiclass is None else multiclass.entries
            Expansion(self.records, self._defsets, multiclass is None).run(entry, output)
        elif multiclass is not None:
            multiclass.entries.append(entry)
        else:
            define(entry, self.records, self._defsets)

    # Records

    def _object_name(self) -> Value:
        """The name after `def` or `defm`; in a multiclass it follows NAME unless it has it."""
        if ends_name(self.token):
            return UNSET
        start = self.at
        name = self.value(STRING, True)
        if name is UNSET:
            return name
        if name.type is not STRING:
            raise self.error(f"the name '{name}' is not a string", start)
        if self._multiclass is None:
            return name
        prefix = name_variable(self._multiclass.heading)
        search = Search(self.records, prefix.name)
        search.apply(name)
        return name if search.found else join(prefix, name)

    def _def(self) -> None:
        location = self.at
        self.advance()
        if is_name(self.token):
            location = self.at
        name = self._object_name()
        title = self.records.new_anonymous_name() if name is UNSET else name
        record = Record(title, location, self.records.no_parents)
        record.is_anonymous = name is UNSET
        self._record_body(record)
        self._add(record)

    def _class(self) -> None:
        location = self.at
        name = self.name("the name of a class")
        record = self.records.classes.get(name)
        if name in self.type_names:
            raise self.error(f"'{name}' is the name of a type already", location)
        if record is None:
            record = Class(name, location, self.records.no_parents, ":")
            self.records.classes[name] = record
        elif record.values or record.parameters or record.lineage.parents:
            raise self.error(f"the class '{name}' is defined already", location)
        record.location = location
        self._parameters(record)
        self._record_body(record)
        self._end_template(record)

    def _parameters(self, template: Class) -> None:
        """Open the scope of a class or multiclass, and read its template arguments."""
        scope = self.push_scope()
        scope.template = self.context.record = template
        if not self.accept("<"):
            return
        while True:
            field = self._field_heading()
            if field.name in scope.parameters:
                raise self.error(f"there are two template arguments '{field.name}'", field.location)
            variable = Variable(template.prefix + field.name, field.type)
            parameter = Parameter(variable, field.location, stored(UNSET, field.type, field.name))
            if self.accept("="):  # here its own name still means what it does outside
                parameter.default = stored(self.value(field.type), field.type, field.name)
            scope.parameters[field.name] = parameter
            template.parameters.append(parameter)
            if not self.accept(","):
                break
        self.expect(">")

    def _end_template(self, template: Class) -> None:
        self.pop_scope()
        for parameter in template.parameters:
            if self._warn_unused and not parameter.is_used:
                message = f"unused template argument: {parameter.variable.name}"
                self.records.report("warning", message, parameter.location)

    def _class_reference(self) -> Reference:
        location = self.at
        return self.reference(self.known_class(), location)

    def _record_body(self, record: Record) -> None:
        self.push_scope(record)
        self.context.record = record
        more = self.accept(":")
        while more:
            inherit(record, self._class_reference(), self.records)
            more = self.accept(",")
        for let in self._lets:
            let.apply(record)
        if not self.accept(";"):
            if not self.accept("{"):
                raise self.expected("'{' or ';'")
            while not self.accept("}"):
                self._body_item(record)
            self._refuse_semicolon()
        self.context.record = None
        self.pop_scope()

    def _refuse_semicolon(self) -> None:
        if self.token == ";":
            raise self.error("no ';' may follow the '}' of a body", self.at)

    def _body_item(self, record: Record) -> None:
        token = self.token
        if token == "let":
            self._field_let(record)
        elif token == "defvar":
            self._defvar()
        elif token == "assert" or token == "dump":
            record.checks = [*record.checks, self._check()]
        else:
            self._field_declaration(record)

    def _field_heading(self) -> Field:
        is_loose = self.accept("field")
        type = self.type()
        location = self.at
        if self.token == "NAME":
            raise self.error("'NAME' is reserved", location)
        return Field(self.name("a name to declare"), type, location, is_loose)

    def _field_declaration(self, record: Record) -> None:
        field = self._field_heading()
        if field.name in self.scope.variables:
            raise self.error(f"'{field.name}' is a local variable already", field.location)
        slot = declare(record, field)
        if self.accept("="):
            start = self.at
            value = self.value(field.type)
            try:
                initialize(record, slot, value)
            except InputError as error:
                raise self.error(error.message, start, error.notes) from None
        self.expect(";")

    def _field_let(self, record: Record) -> None:
        self.advance()
        location = self.at
        name = self.name("the name of a field")
        slot = record.layout.slots.get(name)
        if slot is None:
            error = no_such_field(record, name)
            raise self.error(error.message, location, error.notes)
        bits = self.ranges("}")[::-1] if self.token == "{" else []
        self.expect("=")
        type = record.layout.fields[slot].type
        value = self.value(bits_type(len(bits)) if bits and isinstance(type, BitsType) else type)
        self.expect(";")
        Let(name, bits, value, location).apply(record)

    def _check(self) -> Check:
        condition: Value | None = None
        location = self.at
        if self.advance() == "assert":
            location = self.at
            condition = self.value()
            self.expect(",")
        message = self.value()
        if condition is None and isinstance(message, Record):
            message = Operator("repr", STRING).apply([message], self.context)
        self.expect(";")
        return Check(location, condition, message)

    # Multiclasses

    def _multiclass_reference(self, converts: bool) -> tuple[Multiclass, Reference]:
        location = self.at
        name = self.name("the name of a multiclass")
        multiclass = self._multiclasses.get(name)
        if multiclass is None:
            raise self.unknown("multiclass", location, self._multiclasses)
        if multiclass is self._multiclass:
            raise self.error(f"the multiclass '{name}' cannot use itself", location)
        return multiclass, self.reference(multiclass.heading, location, converts)

    def _multiclass_statement(self) -> None:
        location = self.at
        name = self.name("the name of a multiclass")
        if name in self._multiclasses:
            raise self.error(f"the multiclass '{name}' is defined already", location)
        multiclass = Multiclass(Class(name, location, self.records.no_parents, "::"))
        self._multiclass = self._multiclasses[name] = multiclass
        self._parameters(multiclass.heading)
        inherits = more = self.accept(":")
        while more:
            parent, reference = self._multiclass_reference(converts=False)
            Expansion(self.records, self._defsets, False).inherit(parent, reference, multiclass)
            more = self.accept(",")
        self.context.record = None
        if not (inherits and self.accept(";")):
            if self.token == "{" and self.texts[self.at + 1] == "}":
                raise self.error("a multiclass needs at least one statement", self.at + 1)
            self._block()
            self._refuse_semicolon()
        self._end_template(multiclass.heading)
        self._multiclass = None

    def _defm(self) -> None:
        self.advance()
        name = self._object_name()
        if name is UNSET:
            name = self.records.new_anonymous_name()
            if self._multiclass is not None:
                name = join(name_variable(self._multiclass.heading), name)
        self.expect(":")
        entries: list[Entry] = []
        is_final = self._multiclass is None and not self._loops
        while True:
            multiclass, reference = self._multiclass_reference(converts=True)
            expansion = Expansion(self.records, self._defsets, is_final)
            expansion.instantiate(multiclass, reference, name, entries)
            more = self.accept(",")
            if not more or self.token in self.records.classes:
                break
        while more:
            parent = self._class_reference()
            for record in records_in(entries, []):
                inherit(record, parent, self.records)
            more = self.accept(",")
        for entry in entries:
            if self._lets:
                for record in records_in([entry], []):
                    for let in self._lets:
                        let.apply(record)
            self._add(entry)
        self.expect(";")

    # Statements that hold others

    def _let(self) -> None:
        self.advance()
        lets: list[Let] = []
        while not lets or self.accept(","):
            location = self.at
            name = self.name("the name of a field")
            bits = self.ranges(">")[::-1] if self.token == "<" else []
            self.expect("=")
            lets.append(Let(name, bits, self.value(), location))
        self.expect("in")
        outer = self._lets
        self._lets = outer + lets
        if self.token == "{":
            self.push_scope()
            self._block()
            self.pop_scope()
        else:
            self._statement()
        self._lets = outer

    def _foreach(self) -> None:
        location = self.at
        self.advance()
        name = self.name("the name of a variable")
        self.expect("=")
        source = self._loop_source()
        self.expect("in")
        assert isinstance(source.type, ListType)
        self._loop(Foreach(location, Variable(name, source.type.element), source))

    def _loop_source(self) -> Value:
        if self.token == "{":
            numbers = self.ranges("}")
        else:
            first = self.value()
            if isinstance(first.type, ListType):
                return first
            numbers = self.range_from(first)
        return List([integer(number) for number in numbers], INT)

    def _loop(self, loop: Foreach) -> None:
        scope = self.push_scope()
        if loop.variable is not None:
            scope.variables[loop.variable.name] = loop.variable
        self._loops.append(loop)
        self._block_or_statement()
        self._loops.pop()
        self.pop_scope()
        self._add(loop)

    def _if_statement(self) -> None:
        location = self.at
        self.advance()
        condition = self.value()
        self.expect("then")
        self._loop(Foreach(location, None, choose(condition, _ONCE, _NEVER, _ONCE.type)))
        if self.accept("else"):
            self._loop(Foreach(location, None, choose(condition, _NEVER, _ONCE, _ONCE.type)))

    def _check_new_global(self) -> None:
        if self.token in self.records.defs or self.token in self.records.globals:
            raise self.error(f"'{self.token}' is a record or a global variable already", self.at)

    def _defvar(self) -> None:
        self.advance()
        record = self.context.record
        is_global = self.scope.outer is None
        if is_global:
            self._check_new_global()
        elif self.token in self.scope.variables or (record is not None and record.has(self.token)):
            raise self.error(f"'{self.token}' is a local variable or a field already", self.at)
        name = self.name("the name of a variable")
        self.expect("=")
        value = self.value()
        self.expect(";")
        (self.records.globals if is_global else self.scope.variables)[name] = value

    def _defset(self) -> None:
        location = self.at
        type = self.type()
        if not isinstance(type, ListType):
            raise self.error(f"a defset must be a list, not of type '{type}'", location)
        self._check_new_global()
        name = self.name("the name of the defset")
        self.expect("=")
        self._defsets.append(Defset(location, type.element))
        self._block()
        self.records.globals[name] = List(self._defsets.pop().members, type.element)

    def _deftype(self) -> None:
        if self.token in self.type_names or self.token in self.records.classes:
            raise self.error(f"'{self.token}' is the name of a type already", self.at)
        name = self.name("the name of a type")
        self.expect("=")
        location = self.at
        type = self.type()
        if isinstance(type, RecordType):
            raise self.error(f"deftype cannot rename the class '{type}'", location)
        self.expect(";")
        self.type_names[name] = type
