"""The registers, classes and constraints of a GCC port, as its header gives them.

Tables are kept as they are written, too short or too long, for the rules to judge. Registers and
classes are as GCC would see them: what a table leaves out is 0.
"""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, NamedTuple, TypeVar

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.workbench.gcc.header import VARIABLE, Header
from targetsmith.workbench.gcc.machine_description import Declaration
from targetsmith.workbench.gcc.syntax import Node, Unreadable

MAX_REGISTERS: Final = 1 << 14
WORD_BITS: Final = 32
NO_COLUMN: Final = (1 << 32) - 2
"""This and the next are GCC's ways to say that a register has no DWARF number."""

ROLES: Final = {
    "STACK_POINTER_REGNUM": "stack pointer",
    "FRAME_POINTER_REGNUM": "frame pointer",
    "HARD_FRAME_POINTER_REGNUM": "hard frame pointer",
    "ARG_POINTER_REGNUM": "argument pointer",
    "STATIC_CHAIN_REGNUM": "static chain",
    "RETURN_ADDR_REGNUM": "return address",
    "RETURN_ADDRESS_POINTER_REGNUM": "return address pointer",
    "THREAD_POINTER_REGNUM": "thread pointer",
    "PIC_OFFSET_TABLE_REGNUM": "PIC base",
}
_PREDICATES: Final = {"FUNCTION_ARG_REGNO_P": "argument", "FUNCTION_VALUE_REGNO_P": "result"}
_TABLES: Final = (
    "FIXED_REGISTERS", "CALL_USED_REGISTERS", "CALL_REALLY_USED_REGISTERS", "REGISTER_NAMES",
    "ADDITIONAL_REGISTER_NAMES", "OVERLAPPING_REGISTER_NAMES", "REG_ALLOC_ORDER",
    "REG_CLASS_NAMES", "REG_CLASS_CONTENTS", "ELIMINABLE_REGS",
)  # fmt: skip

_Result = TypeVar("_Result")


class Entry(NamedTuple):
    """A table, a row or a value. What is not known has no number and no text."""

    place: Place
    number: int | None = None
    text: str | None = None
    items: tuple["Entry", ...] = ()


class Register(NamedTuple):
    number: int
    name: str
    """Its number after a `#`, if it has no name or that is not known."""
    aliases: tuple[str, ...]
    fixed: int
    call_used: int
    """Some ports use other values than 0 and 1, for what depends on the options."""
    classes: tuple[str, ...]
    smallest_class: Entry
    """What REGNO_REG_CLASS gives."""
    debug_number: int | None
    frame_column: int | None
    """These two are NO_COLUMN where it has none, and None where that is not known."""
    roles: tuple[str, ...]


class RegisterClass(NamedTuple):
    number: int
    name: str
    members: frozenset[int]
    place: Place


class Constraint(NamedTuple):
    declaration: Declaration
    classes: tuple[RegisterClass, ...]
    """Each that it stands for under some options."""
    undefined: tuple[str, ...]
    """Names in it that are no class."""
    is_known: bool
    """If not, GCC chooses a class as it starts."""


class Port:
    """`read_port` makes one."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self.notes = list(header.notes)
        """What was missing or assumed."""
        self._unknown: dict[str, Note] = {}
        self._evaluator = header.evaluator
        if not header.classes:
            raise self._lacking("enum reg_class")
        self.tables = {name: self._table(name) for name in _TABLES if name in header.macros}
        self.numbers = self._numbers()
        """The macros that are a register's number, a class or a count, where they are known."""
        self.count = self._count()
        self.classes = self._classes()
        self.general = self._general()
        self.class_table = self._class_table()
        """The array behind REGNO_REG_CLASS, if there is one."""
        self.registers = self._registers()
        self.constraints = [self._constraint(each) for each in header.description.constraints]
        self.notes += self._unknown.values()
        if self._evaluator.assumed:
            flags = ", ".join(sorted(self._evaluator.assumed))
            self.notes.append(Note(f"taken as 0: {flags}; -D sets them"))

    def column(self, table: str) -> list[Entry]:
        """An entry for each register."""
        entries = self.tables[table].items[: self.count] if table in self.tables else ()
        return [*entries, *[Entry(self.header.place_of(table), 0)] * (self.count - len(entries))]

    def names(self, numbers: frozenset[int] | Sequence[int]) -> list[str]:
        return [self.registers[number].name for number in sorted(numbers)]

    @property
    def call_used_table(self) -> str:
        name = "CALL_REALLY_USED_REGISTERS"
        return name if name in self.tables else "CALL_USED_REGISTERS"

    def _lacking(self, what: str) -> InputError:
        advice = Note("if another header of the port has it, name that one too")
        message = f"this header does not define {what}"
        return InputError(message, Place(self.header.path), [*self.notes, advice])

    def _attempt(self, what: str, evaluate: Callable[[], _Result]) -> _Result | None:
        try:
            return evaluate()
        except Unreadable as problem:
            note = Note(f"{what} is not known: {problem.message}", self.header.place(problem.token))
            self._unknown.setdefault(what, note)
            return None

    def _table(self, name: str) -> Entry:
        try:
            node = self.header.expression(name)
            if node.kind != "list":
                raise Unreadable("expected '{'", node.token)
        except Unreadable as problem:
            place = self.header.place(problem.token)
            raise InputError(f"in {name}: {problem.message}", place) from None
        return self._entry(name, node)._replace(place=self.header.place_of(name))

    def _entry(self, table: str, node: Node, position: int = 0) -> Entry:
        place, what = self.header.place(node.token), f"a part of {table}"
        if node.kind == "list":
            items = [self._entry(table, each, index) for index, each in enumerate(node.children)]
            return Entry(place, items=tuple(items))
        if table in ("REGISTER_NAMES", "REG_CLASS_NAMES") or ("NAMES" in table and not position):
            return Entry(place, text=self._attempt(what, lambda: self._evaluator.string(node)))
        return Entry(place, self._attempt(what, lambda: self._evaluator.integer(node)))

    def _numbers(self) -> dict[str, int]:
        numbers = {}
        for name in self.header.names():
            if name in _TABLES or self.header.macros[name].takes_arguments:
                continue
            assumed = dict(self._evaluator.assumed)
            try:
                numbers[name] = self._evaluator.integer(self.header.expression(name))
            except Unreadable:
                self._evaluator.assumed = assumed
        return numbers

    def _count(self) -> int:
        name, header = "FIRST_PSEUDO_REGISTER", self.header
        if name not in header.macros:
            raise self._lacking(name)
        count = self._attempt(name, lambda: self._evaluator.integer(header.expression(name)))
        if count is None:
            if "FIXED_REGISTERS" not in self.tables:
                raise self._lacking("FIXED_REGISTERS")
            count = len(self.tables["FIXED_REGISTERS"].items)
            self.notes += [
                self._unknown.pop(name),
                Note(f"taken as {count}, the length of FIXED_REGISTERS; a .md file may define it"),
            ]
        if not 0 < count <= MAX_REGISTERS:
            message = f"a port has from 1 to {MAX_REGISTERS} registers, not {count}"
            raise InputError(message, header.place_of(name))
        return count

    def _classes(self) -> list[RegisterClass]:
        rows = (
            self.tables["REG_CLASS_CONTENTS"].items if "REG_CLASS_CONTENTS" in self.tables else ()
        )
        classes: list[RegisterClass] = []
        for name, definition in self.header.classes.items():
            number = self._entry("enum reg_class", definition.body).number
            if name != "LIM_REG_CLASSES" and number in (None, len(classes)):
                written = Entry(self.header.place(definition.body.token))
                row = rows[len(classes)] if len(classes) < len(rows) else written
                mask = row_mask(row)
                members = frozenset([each for each in range(self.count) if mask >> each & 1])
                classes.append(RegisterClass(len(classes), name, members, row.place))
        return classes

    def _general(self) -> RegisterClass | None:
        try:
            return self._class_of(self.header.expression("GENERAL_REGS"))
        except Unreadable:
            return None

    def _class_of(self, node: Node) -> RegisterClass:
        number = self._evaluator.integer(node)
        if not 0 <= number < len(self.classes):
            raise Unreadable(f"there is no class {number}", node.token)
        return self.classes[number]

    def _class_table(self) -> Entry | None:
        try:
            if "REGNO_REG_CLASS" in self.header.names():
                node = self.header.expression("REGNO_REG_CLASS")
                if node.kind == "index" and node.children[1].text == VARIABLE:
                    return self._entry("REGNO_REG_CLASS", self._evaluator.table(node.children[0]))
        except Unreadable:
            pass  # it is said when REGNO_REG_CLASS is evaluated
        return None

    def _for_each(self, name: str) -> list[Entry]:
        """What a macro gives for each register, with the place that it comes from."""
        unknown = Entry(self.header.place_of(name))
        is_defined = name in self.header.names()
        node = self._attempt(name, partial(self.header.expression, name)) if is_defined else None
        if node is None:
            return [unknown] * self.count
        calls = [partial(self._applied, node, number) for number in range(self.count)]
        return [self._attempt(name, call) or unknown for call in calls]

    def _applied(self, node: Node, number: int) -> Entry:
        place = self.header.place(self._evaluator.source(node, **{VARIABLE: number}).token)
        return Entry(place, self._evaluator.integer(node, **{VARIABLE: number}))

    def _dwarf_numbers(self, *names: str) -> list[int | None]:
        """By the first of these macros that is defined."""
        entries = self._for_each(next(name for name in names if name in self.header.macros))
        numbers = [entry.number for entry in entries]
        return [each if each is None or 0 <= each < NO_COLUMN else NO_COLUMN for each in numbers]

    def _registers(self) -> list[Register]:
        numbers = range(self.count)
        roles: list[list[str]] = [[] for _ in numbers]
        for name, role in ROLES.items():
            if self.numbers.get(name) in numbers:
                roles[self.numbers[name]].append(role)
        for name, role in _PREDICATES.items():
            for number, entry in enumerate(self._for_each(name)):
                roles[number] += [role] if entry.number else []
        self._unknown = {key: each for key, each in self._unknown.items() if key not in _PREDICATES}
        aliases: dict[int | None, list[str]] = {}
        for name, entry in self.aliases("ADDITIONAL_REGISTER_NAMES"):
            aliases.setdefault(entry.number, []).append(name)
        names, fixed = self.column("REGISTER_NAMES"), self.column("FIXED_REGISTERS")
        call_used, smallest = self.column(self.call_used_table), self._for_each("REGNO_REG_CLASS")
        debug = self._dwarf_numbers("DEBUGGER_REGNO", "DBX_REGISTER_NUMBER")
        frame = self._dwarf_numbers("DWARF_FRAME_REGNUM", "DEBUGGER_REGNO", "DBX_REGISTER_NUMBER")
        return [
            Register(
                number=number,
                name=names[number].text or f"#{number}",
                aliases=tuple([n for n in aliases.get(number, ()) if n != names[number].text]),
                fixed=fixed[number].number or 0,
                call_used=call_used[number].number or 0,
                classes=tuple([each.name for each in self.classes if number in each.members]),
                smallest_class=smallest[number],
                debug_number=debug[number],
                frame_column=frame[number],
                roles=tuple(roles[number]),
            )
            for number in numbers
        ]

    def aliases(self, table: str) -> list[tuple[str, Entry]]:
        """Further names, each with its register's number."""
        rows = [row.items for row in self.tables[table].items] if table in self.tables else []
        return [(row[0].text, row[1]) for row in rows if len(row) > 1 and row[0].text]

    def _constraint(self, declaration: Declaration) -> Constraint:
        if declaration.kind != "register":
            return Constraint(declaration, (), (), True)
        classes, undefined, is_known = [], [], True
        try:
            outcomes = self._evaluator.outcomes(self.header.expression(declaration.register_class))
        except Unreadable:
            outcomes, is_known = [], False
        for node in outcomes:
            if node.kind == "name" and node.text not in self.header.classes and node.text.isupper():
                undefined.append(node.text)
            elif node.kind == "name" and node.text in self.header.classes:
                classes += [self._class_of(node)] if node.text != "LIM_REG_CLASSES" else []
            else:
                is_known = False
        return Constraint(declaration, tuple(dict.fromkeys(classes)), tuple(undefined), is_known)


def row_mask(row: Entry) -> int:
    """The bits of a row of REG_CLASS_CONTENTS."""
    words = [(word.number or 0) % (1 << WORD_BITS) for word in row.items or [row]]
    return sum([word << WORD_BITS * index for index, word in enumerate(words)])


def read_port(
    header: str | os.PathLike[str],
    *others: str | os.PathLike[str],
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
) -> Port:
    """Read the header of a GCC port, or standard input for `-`.

    `others` are further `.h`, `.cc` and `.md` files of the port, for those that do not lie beside
    it. `defines` are as after -D, and win over the header's own.
    """
    path = os.fspath(header)
    folders = [os.fspath(folder) for folder in include_dirs]
    try:
        return Port(Header(path, [os.fspath(each) for each in others], folders, defines))
    except RecursionError:
        raise InputError("an expression here is nested too deeply", Place(path)) from None
