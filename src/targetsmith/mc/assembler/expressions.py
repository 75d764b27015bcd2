"""Expressions, with the GNU assembler's operators and precedence, in 64 bits.

A value is a number or `symbol - symbol + number`. The target's `AddressPart` records add operators
that apply to both.
"""

import re
from typing import Final, final

from targetsmith.mc.assembler.statements import Statement, is_word_character, unescape
from targetsmith.mc.assembler.symbols import Symbols
from targetsmith.mc.encoding.encoder import transform_number
from targetsmith.mc.instruction import Expression
from targetsmith.mc.printer import register_numbers
from targetsmith.target.assembly import ADDRESS
from targetsmith.target.model import NONE
from targetsmith.target.target import Target
from targetsmith.target.types import signed, unsigned

MAX_NESTING: Final = 100
MAX_FORMULAS: Final = 1000
_MAX_DIGITS: Final = 200

_PRECEDENCE: Final = {
    "||": 1, "&&": 2, "==": 3, "!=": 3, "<>": 3, "<": 3, "<=": 3, ">": 3, ">=": 3, "+": 4, "-": 4,
    "|": 5, "^": 5, "&": 5, "!": 5, "*": 6, "/": 6, "%": 6, "<<": 6, ">>": 6,
}  # fmt: skip
_NUMBER: Final = re.compile(r"[0-9][0-9A-Za-z_]*")
_NUMERIC_LABEL: Final = re.compile(r"[0-9]+[bf]\Z")
_DIGITS: Final = re.compile(r"(?:0x([0-9a-f]+)|0b([01]+)|(0[0-7]*)|([1-9][0-9]*))u?l?l?\Z")
_BASES: Final = (0, 16, 2, 8, 10)
_CHARACTER: Final = re.compile(r"'(?:\\[0-7]{1,3}|\\.|[^\\])'?")
_WORD: Final = re.compile(r"[A-Za-z0-9_.$]*")


@final
class _Operator:
    """An AddressPart: the text before its argument and the text after."""

    def __init__(self, transform: int, syntax: str) -> None:
        self.transform = transform
        self.before, _, self.after = syntax.lower().partition("$")


@final
class ExpressionReader:
    def __init__(self, target: Target, symbols: Symbols) -> None:
        self.is_part = False
        """Whether the last expression was an AddressPart of a number."""
        self.address_limit = min(1 << target.pointer_bits, 1 << 63) - 1
        self._formula_count = 0
        self._relative_parts: set[int] | None = None
        self._target = target
        self._symbols = symbols
        self._registers = register_numbers(target)
        self._registers_of = {target: self._registers}
        self._register_prefix = target.assembly.syntax.register_prefix.lower()
        self._stops_at_registers = False
        operators = [_Operator(t.number, t.syntax) for t in target.transforms if t.syntax]
        operators.sort(key=lambda operator: -len(operator.before) - len(operator.after))
        self._prefixes = [operator for operator in operators if operator.before]
        self._suffixes = [operator for operator in operators if not operator.before]

    def use_registers(self, target: Target) -> None:
        """Other features may bring other registers."""
        if target not in self._registers_of:
            self._registers_of[target] = register_numbers(target)
        self._registers = self._registers_of[target]

    def register(self, statement: Statement) -> int:
        """Read a register, or else read nothing and give NONE."""
        statement.peek()
        start = statement.position
        if not statement.lower.startswith(self._register_prefix, start):
            return NONE
        word = _WORD.match(statement.lower, start + len(self._register_prefix))
        assert word is not None
        name = statement.lower[start : word.end()]
        register = self._registers.get(name, NONE)
        if register == NONE and "." in name[1:]:
            name = name[: name.index(".", 1)]
            register = self._registers.get(name, NONE)
        if register != NONE:
            statement.position = start + len(name)
        return register

    def is_at_register(self, statement: Statement) -> bool:
        statement.peek()
        start = statement.position
        found = self.register(statement) != NONE and statement.text[statement.position :][:1] != "."
        statement.position = start
        return found

    def expression(self, statement: Statement, in_operand: bool = False) -> int | Expression:
        """In an operand it ends before an operator that a register follows."""
        self._stops_at_registers = in_operand
        self.is_part = False
        self._formula_count = 0
        statement.peek()
        start = statement.position
        value = self._binary(statement, 1, 0)
        if isinstance(value, Expression) and not value.symbol:
            raise statement.error(f"the address '{value.minus}' cannot be negated", start)
        return value

    def number(self, statement: Statement, what: str, minimum: int, maximum: int) -> int:
        statement.peek()
        start = statement.position
        value = self._known(statement, start, self.expression(statement))
        if not minimum <= value <= maximum:
            raise statement.error(f"{what} must be in the range [{minimum}, {maximum}]", start)
        return value

    def optional(self, statement: Statement, what: str, minimum: int, maximum: int) -> int | None:
        """A number after a comma, which may be left out."""
        if not statement.accept(",") or statement.peek() in ("", ","):
            return None
        return self.number(statement, what, minimum, maximum)

    def _known(self, statement: Statement, position: int, value: int | Expression) -> int:
        value = self._symbols.settle(value)
        if isinstance(value, Expression):
            what = f"'{value.symbol or value.minus}' is an address"
            if value.symbol and value.minus:
                what = f"the distance from '{value.minus}' to '{value.symbol}' is up to the linker"
            raise statement.error(f"a number is needed here, but {what}", position)
        return value

    def _binary(self, statement: Statement, lowest: int, depth: int) -> int | Expression:
        left = self._unary(statement, depth)
        while True:
            operator = statement.peek()
            start = statement.position
            if statement.text[start : start + 2] in _PRECEDENCE:
                operator = statement.text[start : start + 2]
            precedence = _PRECEDENCE.get(operator, 0)
            if precedence < lowest:
                return left
            statement.position += len(operator)
            if self._stops_at_registers and not self._is_at_term(statement):
                statement.position = start
                return left
            right = self._binary(statement, precedence + 1, depth + 1)
            self.is_part = False
            if operator == "+" or operator == "-":
                left = self._sum(statement, start, left, right, operator == "-")
            else:
                first = self._known(statement, start, left)
                second = self._known(statement, start, right)
                if second == 0 and (operator == "/" or operator == "%"):
                    raise statement.error("division by zero", start)
                left = signed(_compute(operator, first, second), 64)

    def _is_at_term(self, statement: Statement) -> bool:
        return statement.peek() not in ",)]}" and not self.is_at_register(statement)

    def _sum(
        self,
        statement: Statement,
        position: int,
        left: int | Expression,
        right: int | Expression,
        subtract: bool,
    ) -> int | Expression:
        if isinstance(left, Expression) and isinstance(right, Expression):
            left, right = self._symbols.settle(left), self._symbols.settle(right)
        first = Expression("", left) if isinstance(left, int) else left
        second = Expression("", right) if isinstance(right, int) else right
        if first.transform != NONE and isinstance(right, int):
            if self._target.transforms[first.transform].syntax.endswith("($)"):
                addend = signed(first.addend + (-right if subtract else right), 64)
                return Expression(first.symbol, addend, first.transform, first.minus)
        if first.transform != NONE or second.transform != NONE:
            raise statement.error("nothing can be added to a part of an address", position)
        if subtract:
            second = Expression(second.minus, -second.addend, NONE, second.symbol)
        if (first.symbol and second.symbol) or (first.minus and second.minus):
            raise statement.error("two addresses cannot be added", position)
        symbol, minus = first.symbol or second.symbol, first.minus or second.minus
        number = signed(first.addend + second.addend, 64)
        return number if symbol == minus else Expression(symbol, number, NONE, minus)

    def _unary(self, statement: Statement, depth: int) -> int | Expression:
        character = statement.peek()
        start = statement.position
        if depth > MAX_NESTING:
            raise statement.error(f"the expression nests more than {MAX_NESTING} deep")
        for operator in self._prefixes:
            if statement.accept(operator.before):
                return self._prefixed(statement, operator, depth)
        if character and character in "+-~!":
            statement.position += 1
            value = self._unary(statement, depth + 1)
            if character == "+" or character == "-":
                return self._sum(statement, start, 0, value, character == "-")
            number = self._known(statement, start, value)
            return ~number if character == "~" else int(number == 0)
        value = self._primary(statement, depth)
        for operator in self._suffixes:
            if statement.accept(operator.after):
                return self._part(statement, operator, value)
        return value

    def _prefixed(self, statement: Statement, operator: _Operator, depth: int) -> int | Expression:
        if not operator.after:
            return self._part(statement, operator, self._unary(statement, depth + 1))
        value = self._binary(statement, 1, depth + 1)
        statement.expect(operator.after)
        return self._part(statement, operator, value)

    def _part(
        self, statement: Statement, operator: _Operator, argument: int | Expression
    ) -> int | Expression:
        value = self._symbols.settle(argument)
        if isinstance(value, int):
            if operator.transform in self._linkers_parts():
                raise statement.error("this operator needs a symbol, not a number")
            self.is_part = self._symbols.has_computed = True
            return transform_number(self._target, operator.transform, value)
        if not value.symbol:
            raise statement.error(f"the address '{value.minus}' cannot be negated")
        if value.transform != NONE:
            raise statement.error("a part of an address has no parts")
        return Expression(value.symbol, value.addend, operator.transform, value.minus)

    def _linkers_parts(self) -> set[int]:
        """The operators whose value is no function of the address alone."""
        if self._relative_parts is None:
            assembly = self._target.assembly
            uses = [*assembly.operand_relocations.items(), *assembly.data_relocations.items()]
            kinds = [(key[2], assembly.relocations[number]) for key, number in uses]
            self._relative_parts = {part for part, _ in kinds} - {
                part
                for part, kind in kinds
                if not (kind.pc_relative or kind.thread_relative or kind.anchors)
                and kind.value == ADDRESS
            }
        return self._relative_parts

    def wide_number(self, statement: Statement, bits: int) -> int:
        """One that may have more than 64 bits if it stands alone."""
        statement.peek()
        start, number = statement.position, parse_number(statement.match(_NUMBER))
        if number is None or statement.peek() not in ("", ","):
            statement.position = start
            return self._known(statement, start, self.expression(statement))
        if number >> bits:
            raise statement.error(f"the number does not fit in {bits} bits", start)
        return number

    def _primary(self, statement: Statement, depth: int) -> int | Expression:
        character = statement.peek()
        if character == "(":
            statement.position += 1
            value = self._binary(statement, 1, depth + 1)
            statement.expect(")")
            return value
        if "0" <= character <= "9":
            return self._literal(statement)
        if character == "'":
            text = statement.match(_CHARACTER)
            if text:
                return unescape(text[1:-1] if len(text) > 2 and text[-1] == "'" else text[1:])[0]
        name = statement.optional_name()
        if not name:
            raise statement.error(self._complaint(statement))
        if name == "." and character == ".":
            return Expression(self._symbols.here())
        statement.accept("@plt")
        formula = self._symbols.formulas.get(name)
        if formula is None:
            return self._symbols.value(name)
        self._formula_count += 1
        if self._formula_count > MAX_FORMULAS:
            raise statement.error(f"the expression uses .eqv more than {MAX_FORMULAS} times")
        return self._binary(
            Statement(statement.home, statement.offset, formula, True), 1, depth + 1
        )

    def _complaint(self, statement: Statement) -> str:
        if statement.peek() == "%" and is_word_character(
            statement.text[statement.position + 1 :][:1]
        ):
            known = [transform.syntax for transform in self._target.transforms if transform.syntax]
            listed = ", ".join(sorted({syntax.replace("$", "...") for syntax in known}))
            return f"unknown operator; the target has {listed or 'none'}"
        return "expected an expression"

    def _literal(self, statement: Statement) -> int | Expression:
        start = statement.position
        text = statement.match(_NUMBER).lower()
        if _NUMERIC_LABEL.match(text):
            return Expression(self._symbols.numeric(statement, start, text[:-1], text[-1] == "f"))
        number = parse_number(text)
        if number is None:
            raise statement.error("this is not a number", start)
        if number >> 64:
            raise statement.error("the number does not fit in 64 bits", start)
        return signed(number, 64)


def parse_number(text: str) -> int | None:
    """One with very many digits comes out as some number that is too large for any use."""
    found = _DIGITS.match(text.lower())
    if found is None:
        return None
    group = found.lastindex or 0
    return int(found[group], _BASES[group]) if len(text) <= _MAX_DIGITS else 1 << 4 * _MAX_DIGITS


def _compute(operator: str, first: int, second: int) -> int:
    if operator == "*":
        return first * second
    if operator == "/" or operator == "%":
        quotient = abs(first) // abs(second) * (-1 if (first < 0) != (second < 0) else 1)
        return quotient if operator == "/" else first - quotient * second
    if operator == "<<" or operator == ">>":
        if not 0 <= second < 64:
            return 0
        return first << second if operator == "<<" else unsigned(first, 64) >> second
    if operator == "&&" or operator == "||":
        return int(bool(first and second) if operator == "&&" else bool(first or second))
    if operator == "&" or operator == "|":
        return first & second if operator == "&" else first | second
    if operator == "^" or operator == "!":
        return first ^ second if operator == "^" else first | ~second
    relation = "<" if first < second else ">" if first > second else "="
    return -int(relation in ("<>" if operator == "!=" else operator))
