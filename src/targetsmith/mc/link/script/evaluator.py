"""The values of a script's expressions, symbols and regions.

A script may use what it places only later, so it is run again and again until nothing changes, and
each pass sees the last one's values. Only the last pass's errors count.

Arithmetic is GNU ld's, on 64 bits. A value is a plain number, an absolute address or an offset in
an output section. A number that is assigned inside a section counts from that section's start.
"""

import operator
from collections.abc import Callable
from typing import Final, NamedTuple, final

from targetsmith.mc.link.outputs import Output
from targetsmith.mc.link.script.syntax import (
    DOT,
    NUMBER,
    SYMBOL,
    Assignment,
    Expression,
    RegionStatement,
    Script,
    Where,
)
from targetsmith.mc.link.symbols import SymbolTable
from targetsmith.mc.objects.elf import PAGE_SIZE
from targetsmith.support.errors import InputError, Note
from targetsmith.target.linking import Region
from targetsmith.target.types import signed, unsigned

_BITS: Final = 64
_COMPARISONS: Final[dict[str, Callable[[int, int], bool]]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le,
    ">=": operator.ge, "&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b),
}  # fmt: skip
_ARITHMETIC: Final[dict[str, Callable[[int, int], int]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_,
    "^": operator.xor, "<<": lambda a, b: a << b % _BITS, ">>": lambda a, b: a >> b % _BITS,
}  # fmt: skip


class Value(NamedTuple):
    offset: int
    section: Output | None = None
    is_number: bool = False

    def address(self) -> int:
        start = 0 if self.section is None else self.section.section.address
        return unsigned(start + self.offset, _BITS)


def aligned(address: int, alignment: int) -> int:
    return address + -address % alignment if alignment > 1 else address


@final
class Evaluator:
    def __init__(
        self,
        script: Script,
        table: SymbolTable,
        section_starts: dict[str, int],
        lookup: Callable[[str], Value | None],
    ) -> None:
        """`lookup` knows the symbols of the objects and of the layout."""
        self.values: dict[str, Value] = {}
        self.outputs: dict[str, Output] = {}
        self.regions: dict[str, Region] = {}
        self.errors: list[InputError] = []
        self.dot = 0
        self.inside: Output | None = None
        self.headers_size = 0
        self._script = script
        self._table = table
        self._section_starts = section_starts
        self._lookup = lookup
        self._assigned: set[str] = set()

    def begin_pass(self) -> None:
        self.errors, self.dot, self.inside, self._assigned = [], 0, None, set()

    def address(self, expression: Expression | None) -> int | None:
        """None if there is no expression, or it has no value in this pass."""
        value = None if expression is None else self._attempt(expression)
        return None if value is None else value.address()

    def assign(self, assignment: Assignment) -> None:
        name, inside = assignment.name, self.inside
        if assignment.is_provided and (name in self._assigned or name not in self._table.provided):
            return
        value = self._attempt(assignment.value)
        if value is None or not name:
            return
        if value.is_number:
            value = Value(value.offset, inside)
        if name != DOT:
            self.values[name] = value
            self._assigned.add(name)
        elif inside is not None and value.address() < self.dot:
            message = f"'.' cannot move back, from {self.dot:#x} to {value.address():#x}"
            self.errors.append(assignment.where.error(message))
        else:
            self.dot = value.address()

    def declare(self, region: RegionStatement) -> None:
        origin, length = self.address(region.origin), self.address(region.length)
        writable = "w" in region.allowed or not (region.allowed or "w" in region.refused)
        writable |= bool(region.refused) and "w" not in region.refused
        self.regions[region.name] = Region(region.name, origin or 0, length or 0, writable)

    def region(self, name: str, where: Where) -> Region:
        region = self.regions.get(self._script.aliases.get(name, name))
        if region is None:
            note = Note(f"the regions are: {', '.join(self.regions) or 'none'}")
            raise where.error(f"there is no region '{name}'", [note])
        return region

    def _attempt(self, expression: Expression) -> Value | None:
        try:
            return self._evaluate(expression)
        except InputError as error:
            self.errors.append(error)
            return None

    def _evaluate(self, expression: Expression) -> Value:
        name, operands = expression.operator, expression.operands
        if not operands:
            return self._leaf(expression)
        first = self._evaluate(operands[0])
        if name == "?":
            return self._evaluate(operands[1 if first.offset else 2])
        if len(operands) == 1:
            return self._unary(expression, first)
        second = self._evaluate(operands[1])
        if name == "DATA_SEGMENT_RELRO_END":
            return second
        if name == "DATA_SEGMENT_ALIGN":
            page = max(first.offset, 1)
            return self._located(aligned(self.dot, page) + self.dot % page)
        return self._binary(expression, first, second)

    def _leaf(self, expression: Expression) -> Value:
        kind, name = expression.operator, expression.name
        if kind == NUMBER:
            return self._number(expression.number)
        if kind == SYMBOL:
            return self._located(self.dot) if name == DOT else self._symbol(expression)
        if kind == "DEFINED":
            return self._number(name in self._assigned or self._table.of_objects(name) is not None)
        if kind == "ORIGIN":
            return self._located(self.region(name, expression.where).start)
        if kind == "LENGTH":
            return self._number(self.region(name, expression.where).size)
        if kind == "SIZEOF_HEADERS":
            return self._number(self.headers_size)
        if kind == "CONSTANT":
            if name not in ("MAXPAGESIZE", "COMMONPAGESIZE"):
                raise expression.where.error(f"there is no constant '{name}'")
            return self._number(PAGE_SIZE)
        output = self.outputs.get(name)
        if output is None:
            raise expression.where.error(f"there is no output section '{name}'")
        if kind == "ADDR":
            return Value(0, output)
        if kind == "LOADADDR":
            return Value(output.load_address())
        return self._number(output.size if kind == "SIZEOF" else output.section.alignment)

    def _symbol(self, expression: Expression) -> Value:
        name = expression.name
        value = None if name in self._assigned else self._lookup(name)
        value = value or self.values.get(name)
        if value is None:
            raise expression.where.error(f"the symbol '{name}' is not defined")
        return self._number(value.offset) if value.section is None else value

    def _unary(self, expression: Expression, value: Value) -> Value:
        name = expression.operator
        if name in ("ALIGN", "BLOCK", "NEXT"):
            return self._located(aligned(self.dot, value.offset))
        if name == "ABSOLUTE":
            return Value(value.address())
        if name == "LOG2CEIL":
            return self._number(max(value.address() - 1, 0).bit_length())
        if name == "SEGMENT_START" and "." + expression.name in self._section_starts:
            return Value(self._section_starts["." + expression.name])
        if name == "ASSERT" and not value.offset:
            raise expression.where.error(expression.name or "this assertion fails")
        offset = value.offset
        result = {"-": -offset, "~": ~offset, "!": int(not offset)}.get(name, offset)
        return Value(unsigned(result, _BITS), value.section, value.is_number)

    def _binary(self, expression: Expression, left: Value, right: Value) -> Value:
        """On offsets where one is a number or both lie in one section, and else on addresses."""
        name = expression.operator
        if not left.is_number and not right.is_number and left.section is not right.section:
            left, right = Value(left.address()), Value(right.address())
        a, b = left.offset, right.offset
        if name in _COMPARISONS:
            return self._number(_COMPARISONS[name](a, b))
        kept = right if left.is_number else left
        if name in ("MAX", "MIN", "ALIGN"):
            result = aligned(a, b) if name == "ALIGN" else max(a, b) if name == "MAX" else min(a, b)
            return Value(unsigned(result, _BITS), kept.section, kept.is_number)
        if name in _ARITHMETIC:
            result = _ARITHMETIC[name](a, b)
        elif not b:
            raise expression.where.error("this divides by zero")
        else:
            a, b = signed(a, _BITS), signed(b, _BITS)
            quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
            result = quotient if name == "/" else a - quotient * b
        if left.is_number == right.is_number:
            return self._number(result)
        return Value(unsigned(result, _BITS), kept.section)

    def _number(self, number: int) -> Value:
        """Outside a section, every number is an absolute address."""
        return Value(unsigned(int(number), _BITS), None, self.inside is not None)

    def _located(self, address: int) -> Value:
        start = 0 if self.inside is None else self.inside.section.address
        return Value(unsigned(address - start, _BITS), self.inside)
