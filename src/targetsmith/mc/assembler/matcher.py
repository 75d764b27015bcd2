"""A statement to an instruction.

Each form of the mnemonic is tried in turn, and the first that fits is taken; for a symbol, whose
value is not known yet, the widest of those that are written alike. If none fits, the one that came
closest gives the error.
"""

import re
from collections.abc import Iterable
from typing import Final, final

from targetsmith.mc.assembler.expressions import ExpressionReader, parse_number
from targetsmith.mc.assembler.statements import Statement, is_word_character
from targetsmith.mc.assembler.symbols import Symbols
from targetsmith.mc.encoding.expansion import accepts
from targetsmith.mc.encoding.fields import (
    describe_range,
    encoded_width,
    fit,
    fit_part,
    immediate_of,
    passes,
)
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.printer import Printer, takes_any_name
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import MNEMONIC, Form, Piece
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction, Operand
from targetsmith.target.target import Target
from targetsmith.target.types import signed

_MNEMONIC: Final = re.compile(MNEMONIC)
_TOKEN: Final = re.compile(r"[\w.$]+|\S")
_WORD: Final = re.compile(r"[\w.$]+")
_ZERO_OFFSET: Final = re.compile(r"0(?=[ \t]*\()")
_MAX_LISTED: Final = 8

# How close a form came
_WRONG_SYNTAX: Final = 0
_WRONG_VALUE: Final = 1
_UNAVAILABLE: Final = 2


def unknown_word(what: str, word: str, choices: Iterable[str], symbols: Symbols) -> str:
    """The complaint, with the nearest choice unless this is a rehearsal, where nobody reads it."""
    from difflib import get_close_matches

    nearest = [] if symbols.is_rehearsal else get_close_matches(word[:100], sorted(choices), 1, 0.5)
    return f"unknown {what} '{word}'" + (f"; did you mean '{nearest[0]}'?" if nearest else "")


@final
class _Miss:
    def __init__(self, closeness: int, position: int, message: str, width: int = 0) -> None:
        self.closeness = closeness
        self.position = position
        self.message = message
        self.width = width

    def rank(self) -> tuple[int, int, int]:
        return self.closeness, self.position, self.width


@final
class _Syntax:
    """A form, with its literal text cut into words and signs."""

    def __init__(self, form: Form, instruction: Instruction) -> None:
        self.form = form
        self.instruction = instruction
        self.tokens: list[list[str]] = [_TOKEN.findall(p.text.lower()) for p in form.pieces]
        self.width = sum([encoded_width(o.fields) for o in instruction.operands if o.immediate])


@final
class Matcher:
    def __init__(self, target: Target, symbols: Symbols, reader: ExpressionReader) -> None:
        self._target = target
        self._assembly = target.assembly
        self._symbols = symbols
        self._reader = reader
        self._syntaxes: dict[str, list[_Syntax]] = {}
        self._miss: _Miss | None = None
        """The first fault of the form that is being tried."""
        self._operand_start = 0
        self._register_names = Printer(target).registers

    def instruction(self, statement: Statement) -> MCInstruction:
        mnemonic = statement.match(_MNEMONIC).lower()
        start = statement.position - len(mnemonic)
        found: MCInstruction | None = None
        chosen: _Syntax | None = None
        closest: _Miss | None = None
        for syntax in self._candidates(mnemonic):
            if chosen and (syntax.width <= chosen.width or syntax.tokens != chosen.tokens):
                continue
            statement.position = start
            attempt, miss = self._try(statement, syntax), self._miss
            if miss is None:
                found, chosen = attempt, syntax
                if not _has_symbol(attempt):
                    break
            elif closest is None or miss.rank() > closest.rank():
                closest = miss
        if found is not None:
            return found
        if closest is not None and (
            closest.closeness > _WRONG_SYNTAX
            or closest.position > start + len(mnemonic)
            or (mnemonic and mnemonic in self._assembly.mnemonics)
        ):
            raise statement.error(closest.message, closest.position)
        if not mnemonic:
            raise statement.error("expected an instruction, a directive or a label", start)
        message = unknown_word("instruction", mnemonic, self._assembly.mnemonics, self._symbols)
        raise statement.error(message, start)

    def _candidates(self, mnemonic: str) -> list[_Syntax]:
        syntaxes = self._syntaxes.get(mnemonic)
        if syntaxes is None:
            table = self._assembly.mnemonics
            forms = table.get(mnemonic, ()) + (table.get("", ()) if mnemonic else ())
            syntaxes = [_Syntax(f, self._target.instructions[f.instruction]) for f in forms]
            self._syntaxes[mnemonic] = syntaxes
        return syntaxes

    def _try(self, statement: Statement, syntax: _Syntax) -> MCInstruction:
        """The instruction, which is good only if no miss is noted."""
        self._miss = None
        instruction, start = syntax.instruction, statement.position
        values: list[int | Expression] = [0] * len(instruction.operands)
        result = MCInstruction(instruction, values)
        if not self._read(statement, syntax, result):
            return result
        for index, argument in syntax.form.implied:
            is_copy = argument.source == FROM_VARIABLE
            values[index] = values[argument.value] if is_copy else argument.value
        if instruction.number in self._assembly.cases:
            _extend_signs(result)
        if syntax.form.unavailable:
            message = f"this instruction {syntax.form.unavailable}"
            self._miss = _Miss(_UNAVAILABLE if self._miss is None else _WRONG_VALUE, start, message)
        elif instruction.number in self._assembly.cases and not any(
            accepts(case, result) for case in self._assembly.cases[instruction.number]
        ):
            wanted = "a number" if _has_symbol(result) else "a value that it has an expansion for"
            message = f"this pseudo instruction needs {wanted}"
            self._wrong_value(self._operand_start, message, 1 << 64)
        return result

    def _read(self, statement: Statement, syntax: _Syntax, result: MCInstruction) -> bool:
        written = 0
        pieces = syntax.form.pieces
        for number, piece in enumerate(pieces):
            if not self._literal(statement, syntax.tokens[number], piece):
                return False
            if piece.operand == NONE:
                continue
            statement.peek()
            start = self._operand_start = statement.position
            index = piece.operand
            following = pieces[number + 1].text if number + 1 < len(pieces) else ""
            value = self._operand(statement, result.instruction, piece, following)
            if value is None:
                return False
            tied = result.instruction.operands[index].tied_to
            for other in (index, tied):
                if other != NONE and written >> other & 1 and result.operands[other] != value:
                    self._wrong_value(start, "the operand must be the same as the earlier one")
            result.operands[index] = value
            written |= 1 << index
        if statement.peek():
            extra = "too many operands" if statement.peek() == "," else "unexpected text"
            return self._wrong_syntax(statement, extra)
        return True

    def _literal(self, statement: Statement, tokens: list[str], piece: Piece) -> bool:
        for number, token in enumerate(tokens):
            touches_operand = piece.operand != NONE and number == len(tokens) - 1
            if touches_operand and token == "+" and statement.peek() == "-":
                continue
            if touches_operand and token == "(" and (number > 0 or piece.text != "("):
                statement.match(_ZERO_OFFSET)
            statement.peek()
            start = statement.position
            if token[0].isdigit() and not touches_operand:
                stands_alone = tokens[number + 1 : number + 2] in ([], [","])
                if stands_alone and self._is_at_value(statement, token):
                    continue
                statement.position = start
            if statement.accept(token):
                after = statement.text[statement.position : statement.position + 1]
                is_cut_short = is_word_character(token[-1]) and is_word_character(after)
                if not is_cut_short or (touches_operand and not piece.text[-1].isspace()):
                    continue
            statement.position = start
            return self._wrong_syntax(statement, f"expected '{token}'")
        return True

    def _is_at_value(self, statement: Statement, token: str) -> bool:
        """A number in the syntax stands for any expression of that value, which is then read."""
        if is_word_character(statement.text[statement.position - 1 : statement.position]):
            return False
        try:
            return self._reader.expression(statement, in_operand=True) == parse_number(token)
        except InputError:
            if self._symbols.has_failed:
                raise
            return False

    def _operand(
        self, statement: Statement, instruction: Instruction, piece: Piece, following: str
    ) -> int | Expression | None:
        operand = instruction.operands[piece.operand]
        start = statement.position
        if operand.register_class != NONE:
            return self._register(statement, operand, piece)
        if piece.names:
            return self._named(statement, operand, piece)
        if piece.numbers is not None:
            number = piece.numbers.get(statement.match(_WORD).lower())
            if number is not None and statement.peek() in ",()":
                return self._number(start, operand, piece, number, False)
            statement.position = start
        if following.startswith("(") and statement.accept("("):
            is_left_out = self._reader.is_at_register(statement)
            statement.position = start
            if is_left_out:
                return self._number(start, operand, piece, 0, False)
        may_be_any_name = takes_any_name(instruction, piece.operand)
        if not statement.peek() or (not may_be_any_name and self._reader.is_at_register(statement)):
            self._wrong_syntax(statement, f"the operand must be {describe_range(operand)}")
            return None
        is_relative = immediate_of(operand).pc_relative
        self._symbols.wants_address = is_relative
        try:
            value = self._symbols.settle(self._reader.expression(statement, in_operand=True))
        except InputError as error:
            if self._symbols.has_failed:
                raise
            self._wrong_syntax(statement, error.message)
            return None
        finally:
            self._symbols.wants_address = False
        if isinstance(value, int) and is_relative and instruction.is_pseudo:
            if self._assembly.spans.get((instruction.number, piece.operand)):
                value = self._symbols.at_address(value)
        if isinstance(value, int):
            return self._number(start, operand, piece, value, self._reader.is_part)
        self._check_address(start, instruction, piece, value)
        return value

    def _register(self, statement: Statement, operand: Operand, piece: Piece) -> int | None:
        start = statement.position
        register = self._reader.register(statement)
        if register == NONE:
            self._wrong_syntax(statement, "expected a register")
            return None
        number = operand.register_class if piece.register_class == NONE else piece.register_class
        group = self._target.classes[number]
        if register not in group.members:
            names = self._register_names
            for member in group.members:  # registers of several classes may share a name
                if names[member] == names[register]:
                    return member
            listed = ", ".join([names[member] for member in group.members[:_MAX_LISTED]])
            more = ", ..." if len(group.members) > _MAX_LISTED else ""
            self._wrong_value(start, f"the register must be of {group.name}: {listed}{more}")
        return register

    def _named(self, statement: Statement, operand: Operand, piece: Piece) -> int | None:
        """The longest name wins, and so an empty one is what is meant when no other is written."""
        start, best, end = statement.position, NONE, NONE
        values = [value for value in range(len(piece.names)) if fit(operand, value) is not None]
        for value in values:
            statement.position = start
            if all(statement.accept(token) for token in _TOKEN.findall(piece.names[value].lower())):
                if statement.position > end:
                    best, end = value, statement.position
        statement.position = max(start, end)
        if best == NONE:
            listed = ", ".join([piece.names[value] for value in values])
            self._wrong_syntax(statement, f"the operand must be one of: {listed}")
            return None
        return best

    def _number(self, start: int, operand: Operand, piece: Piece, value: int, is_part: bool) -> int:
        fitted = fit_part(operand, value) if is_part else fit(operand, value)
        if fitted is None:
            immediate = immediate_of(operand)
            message = f"the operand must be {describe_range(operand, value)}"
            self._wrong_value(start, message, immediate.maximum - immediate.minimum)
        elif not passes(piece.tests, fitted):
            self._wrong_value(start, "this spelling of the instruction does not take that value")
        return value if fitted is None else fitted

    def _check_address(
        self, start: int, instruction: Instruction, piece: Piece, value: Expression
    ) -> None:
        operand, known = instruction.operands[piece.operand], self._assembly.operand_relocations
        if (instruction.number, piece.operand, value.transform) in known and not piece.tests:
            return
        if (instruction.number, piece.operand) in self._assembly.spans:
            if value.transform == NONE and self._assembly.spans[instruction.number, piece.operand]:
                return
        elif instruction.is_pseudo:
            return
        elif immediate_of(operand).pc_relative and value.transform == NONE:
            return
        is_marker = self._assembly.spans.get((instruction.number, piece.operand)) == ()
        parts = [
            transform.syntax.replace("$", "symbol")
            for transform in self._target.transforms
            if (instruction.number, piece.operand, transform.number) in known
        ]
        choices = " or ".join([describe_range(operand), *parts][is_marker:])
        self._wrong_value(start, f"the operand must be {choices}")

    def _wrong_syntax(self, statement: Statement, message: str) -> bool:
        message = message if statement.peek() else f"the statement ends early: {message}"
        self._miss = _Miss(_WRONG_SYNTAX, statement.position, message)
        return False

    def _wrong_value(self, position: int, message: str, width: int = 0) -> None:
        if self._miss is None:
            self._miss = _Miss(_WRONG_VALUE, position, message, width)


def _extend_signs(pseudo: MCInstruction) -> None:
    """The tests of an expansion see a number as patterns do, however it was written."""
    for index, operand in enumerate(pseudo.instruction.operands):
        value = pseudo.operands[index]
        if isinstance(value, int) and operand.immediate is not None and operand.type > 0:
            if operand.immediate.minimum < 0:
                pseudo.operands[index] = signed(value, operand.type)


def _has_symbol(instruction: MCInstruction) -> bool:
    for value in instruction.operands:
        if not isinstance(value, int):
            return True
    return False
