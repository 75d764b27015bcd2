"""Constraints: those of the description that GCC can take, and more where a move needs them."""

from string import ascii_letters, digits
from typing import Final, final

from targetsmith.export.gcc.constraint_names import COMMON, objection
from targetsmith.export.gcc.layout import HardClass, Layout
from targetsmith.export.gcc.text import prose
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.constraints import Span

_FRESH_NAMES: Final = [first + second for first in "YZWQ" for second in digits + ascii_letters]


@final
class Constraints:
    def __init__(self, layout: Layout) -> None:
        self.definitions: dict[str, str] = {}
        self.warnings: list[Note] = []
        self._layout = layout
        self._names: dict[tuple[str, object], str] = {("register", layout.general.name): "r"}
        """By kind and meaning."""
        for each in layout.classes:
            declared = each.declaration
            if declared and declared.constraint and self._may(declared.constraint, declared.place):
                self._register(declared.constraint, f"A register of {each.name}", each)
        self._read_description()

    def of_class(self, hard_class: HardClass) -> str:
        if ("register", hard_class.name) not in self._names:
            self._register(self._fresh(), "", hard_class)
        return self._names["register", hard_class.name]

    def of_memory(self, offsets: Span) -> str:
        if ("memory", offsets) not in self._names:
            self._memory(self._fresh(), "", offsets)
        return self._names["memory", offsets]

    def of_numbers(self, values: Span) -> str:
        if ("number", values) not in self._names:
            self._number(self._fresh(), "", values)
        return self._names["number", values]

    def _read_description(self) -> None:
        layout, declared = self._layout, self._layout.target.constraints
        for name, summary, classes, count, place in declared.registers.values():
            members = layout.target.classes[classes[0]].members if classes else ()
            hard = frozenset(layout.hard(members))
            found = [each for each in layout.classes if each.members == hard]
            if count == 1 and found and self._may(name, place):
                self._register(name, summary or f"A register of {found[0].name}", found[0])
        for name, summary, values, place in declared.immediates.values():
            if self._may(name, place, "const_int"):
                summary = summary or f"A number from {values.minimum} to {values.maximum}"
                self._number(name, summary, values)
        for name, summary, _, _, offsets, place in declared.memory.values():
            if self._may(name, place):
                self._memory(name, summary or "An operand in memory", offsets)

    def _may(self, name: str, place: Place, code: str = "") -> bool:
        gcc = self._layout.target.gcc
        if name in gcc.omitted_constraints or name in self.definitions or name in list(COMMON):
            return False
        reason = objection(name, code, self._taken())
        if reason:
            self.warnings.append(Note(f"the constraint '{name}' is left out: it {reason}", place))
        return not reason

    def _taken(self) -> list[str]:
        return [*COMMON, *self._layout.target.gcc.own_constraints, *self.definitions]

    def _fresh(self) -> str:
        taken = self._taken() + list(self._layout.target.gcc.shared_constraints)
        for name in _FRESH_NAMES:
            if not objection(name, "", taken):
                return name
        message = "no name is left for a constraint; leave one of the letters Y, Z, W and Q unused"
        raise InputError(message, self._layout.target.place)

    def _register(self, name: str, summary: str, hard_class: HardClass) -> None:
        declared, expression = hard_class.declaration, hard_class.name
        if declared is not None and declared.condition:
            expression = f"{declared.condition} ? {expression} : NO_REGS"
        self._names.setdefault(("register", hard_class.name), name)
        self.definitions[name] = (
            f'(define_register_constraint "{name}" "{expression}"\n  {_documentation(summary)})'
        )

    def _number(self, name: str, summary: str, values: Span) -> None:
        self._names.setdefault(("number", values), name)
        self.definitions[name] = (
            f'(define_constraint "{name}"\n  {_documentation(summary)}\n'
            f'  (and (match_code "const_int")\n       (match_test "{_within("ival", values)}")))'
        )

    def _memory(self, name: str, summary: str, offsets: Span) -> None:
        forms = ['(match_code "reg" "0")'] if offsets.minimum <= 0 <= offsets.maximum else []
        if offsets.minimum or offsets.maximum:
            test = _within("INTVAL (XEXP (XEXP (op, 0), 1))", offsets)
            parts = ['(match_code "plus" "0")', '(match_code "reg" "00")']
            parts += ['(match_code "const_int" "01")', f'(match_test "{test}")']
            forms.append(_nested("and", parts))
        self._names.setdefault(("memory", offsets), name)
        test = _nested("and", ['(match_code "mem")', _nested("ior", forms)]).replace("\n", "\n  ")
        self.definitions[name] = (
            f'(define_memory_constraint "{name}"\n  {_documentation(summary)}\n  {test})'
        )


def _documentation(summary: str) -> str:
    return f'"{prose(summary).rstrip(".")}."' if summary else '"@internal"'


def _within(value: str, span: Span) -> str:
    if span.minimum == span.maximum:
        return f"{value} == {span.minimum}"
    multiple = f" && {value} % {span.step} == 0" if span.step > 1 else ""
    return f"IN_RANGE ({value}, {span.minimum}, {span.maximum}){multiple}"


def _nested(operator: str, operands: list[str]) -> str:
    if len(operands) == 1:
        return operands[0]
    return f"({operator} " + "\n".join(operands).replace("\n", "\n     ") + ")"
