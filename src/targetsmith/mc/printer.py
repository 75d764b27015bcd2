"""Instructions and expressions to text, in llvm-mc's formats.

An instruction is printed as the first of its aliases that fits, or else by its own AsmString. A
compressed one is printed as the full one that it stands for.
"""

import re
from collections.abc import Callable
from typing import Final, NamedTuple, final

from targetsmith.mc.encoding.fields import immediate_of, passes
from targetsmith.mc.encoding.sizing import Sizer
from targetsmith.mc.hooks import OperandView, call_hook
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.support.errors import InputError
from targetsmith.target.assembly import Form, Piece
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction, Operand
from targetsmith.target.target import Target

_PLAIN_SYMBOL: Final = re.compile(r"(?!\.\Z)[A-Za-z_.$][A-Za-z0-9_.$]*\Z")
_NAMED_ESCAPES: Final = {8: "\\b", 9: "\\t", 10: "\\n", 12: "\\f", 13: "\\r", 34: '\\"', 92: "\\\\"}
_ESCAPED: Final = [
    _NAMED_ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
    for byte in range(256)
]


class PrintStyle(NamedTuple):
    aliases: bool = True
    numeric: bool = False
    """Whether registers go by their AsmName, and not by the target's PrintedNames."""
    hexadecimal: bool = False

    def printer(self, target: Target) -> "Printer":
        printer = Printer(target, self.aliases, self.numeric)
        if self.hexadecimal:
            printer.format_number = lambda operand, value: hex(value)
        return printer


DEFAULT_STYLE: Final = PrintStyle()


def quote_bytes(data: bytes) -> str:
    return '"' + "".join([_ESCAPED[byte] for byte in data]) + '"'


def quote_name(name: str) -> str:
    """In a name, only what would end the string is escaped."""
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def register_numbers(target: Target) -> dict[str, int]:
    """Every spelling of a register, with its prefix and in lower case."""
    prefix = target.assembly.syntax.register_prefix
    return {
        (prefix + spelling).lower(): register.number
        for register in reversed(target.registers)
        for spelling in register.spellings
    }


def takes_any_name(instruction: Instruction, index: int) -> bool:
    """Whether a register's name, as this immediate operand, means the symbol of that name."""
    return instruction.is_pseudo or immediate_of(instruction.operands[index]).pc_relative


def _signs(form: Form) -> list[list[str]]:
    return [piece.text.split() for piece in form.pieces]


@final
class _Slot:
    """A piece of a form, laid out for speed."""

    def __init__(self, piece: Piece, instruction: Instruction) -> None:
        self.piece = piece
        self.text = piece.text
        self.operand = piece.operand
        self.is_register = (
            piece.operand != NONE
            and not piece.hook
            and instruction.operands[piece.operand].register_class != NONE
        )


@final
class _Spelling:
    """A form, laid out for speed."""

    def __init__(self, form: Form, instruction: Instruction) -> None:
        self.form = form
        self.slots = [_Slot(piece, instruction) for piece in form.printed]
        fixed = [pair for pair in form.implied if pair[1].source != FROM_VARIABLE]
        self.fixed_operands = [index for index, _ in fixed]
        self.fixed_values = [argument.value for _, argument in fixed]


@final
class Printer:
    def __init__(self, target: Target, aliases: bool = True, numeric: bool = False) -> None:
        self._target = target
        self._aliases = aliases
        self._sizer = Sizer(target)
        self._names: dict[int, dict[int, str]] = {}
        self._forms = target.assembly.printed_forms
        self._spellings: list[list[_Spelling] | None] = [None] * len(target.instructions)
        self._register_numbers = register_numbers(target)
        self._operator_names = {t.syntax.lower().partition("(")[0] for t in target.transforms}
        self._symbols: dict[str, str] = {}
        prefix = target.assembly.syntax.register_prefix
        self.registers = [
            prefix + (each.asm_name if numeric else each.spellings[0]) for each in target.registers
        ]
        self.format_number: Callable[[Operand, int], str] | None = None
        """In place of decimal."""

    def text(self, instruction: MCInstruction, is_exact: bool = False) -> str:
        if self._aliases and not is_exact:
            instruction = self._sizer.uncompressed(instruction)
        values = instruction.operands
        text = ""
        for slot in self._spelling(instruction).slots:
            text += slot.text
            if slot.is_register:
                register = values[slot.operand]
                assert isinstance(register, int)
                text += self.registers[register]
            elif slot.operand != NONE:
                text += self._operand(instruction, slot.piece)
        return text

    def symbol(self, name: str) -> str:
        text = self._symbols.get(name)
        if text is None:
            text = self._symbols[name] = name if _PLAIN_SYMBOL.match(name) else quote_name(name)
        return text

    def value(self, value: int | Expression, in_quotes: bool = False) -> str:
        """With `in_quotes`, a symbol is quoted even if its name is plain."""
        if isinstance(value, int):
            return str(value)
        text = quote_name(value.symbol) if in_quotes else self.symbol(value.symbol)
        syntax = "" if value.transform == NONE else self._target.transforms[value.transform].syntax
        if value.minus:
            text += "-" + self.symbol(value.minus)
        if value.addend:
            text += f"+{value.addend}" if value.addend > 0 else str(value.addend)
        if not syntax:
            return text
        if "($)" not in syntax and (value.minus or value.addend):
            text = f"({text})"
        return syntax.replace("$", text)

    def _spelling(self, instruction: MCInstruction) -> _Spelling:
        spellings = self._spellings[instruction.instruction.number]
        if spellings is None:
            spellings = self._prepare(instruction.instruction)
        for index in range(len(spellings) - 1):
            if self._fits(spellings[index], instruction):
                return spellings[index]
        return spellings[-1]

    def _prepare(self, instruction: Instruction) -> list[_Spelling]:
        forms = self._forms.get(instruction.number)
        if forms is None:
            what = "pseudo instruction" if instruction.is_pseudo else "instruction"
            message = f"the {what} {instruction.name} cannot be printed: it has no AsmString"
            raise InputError(message, instruction.place)
        spellings = [_Spelling(form, instruction) for form in forms[0 if self._aliases else -1 :]]
        self._spellings[instruction.number] = spellings
        return spellings

    def _fits(self, alias: _Spelling, instruction: MCInstruction) -> bool:
        values = instruction.operands
        for index in range(len(alias.fixed_operands)):
            value = values[alias.fixed_operands[index]]
            if not isinstance(value, int) or value != alias.fixed_values[index]:
                return False
        for index, argument in alias.form.implied:
            if argument.source == FROM_VARIABLE and values[index] != values[argument.value]:
                return False
        for piece in alias.form.pieces:
            if piece.operand == NONE:
                continue
            value = values[piece.operand]
            if not isinstance(value, int):
                if piece.tests or value.transform != NONE:
                    return False
            elif piece.register_class != NONE:
                if value not in self._target.classes[piece.register_class].members:
                    return False
            elif not passes(piece.tests, value):
                return False
        return True

    def _operand(self, instruction: MCInstruction, piece: Piece) -> str:
        if piece.hook:
            return self._hooked(instruction, piece)
        value = instruction.operands[piece.operand]
        if isinstance(value, int) and 0 <= value < len(piece.names):
            if piece.names[value] or value == len(piece.names) - 1:  # an empty last one is left out
                return piece.names[value]
        if isinstance(value, int) and piece.numbers is not None:
            names = self._names.get(id(piece.numbers))
            if names is None:
                names = {number: name for name, number in reversed(piece.numbers.items())}
                self._names[id(piece.numbers)] = names
            if value in names:
                return names[value]
        return self._immediate(instruction, piece.operand)

    def _immediate(self, instruction: MCInstruction, index: int) -> str:
        value = instruction.operands[index]
        if not isinstance(value, int):
            return self.value(value, self._would_be_misread(instruction, index, value))
        if self.format_number is not None:
            return self.format_number(instruction.instruction.operands[index], value)
        return str(value)

    def _would_be_misread(self, instruction: MCInstruction, index: int, value: Expression) -> bool:
        """Whether the assembler would take the plain symbol for a register or an operator."""
        name = value.symbol.lower()
        if name not in self._register_numbers:
            return name in self._operator_names
        if value.transform != NONE:
            return "($)" not in self._target.transforms[value.transform].syntax
        if not takes_any_name(instruction.instruction, index):
            return True
        own = self._spelling(instruction).form
        rivals = [form for forms in self._target.assembly.mnemonics.values() for form in forms]
        return any(f.instruction != own.instruction and _signs(f) == _signs(own) for f in rivals)

    def _hooked(self, instruction: MCInstruction, piece: Piece) -> str:
        texts: list[str] = []
        numbers: list[int | None] = []
        for index in range(piece.operand, piece.operand + piece.part_count):
            operand, value = instruction.instruction.operands[index], instruction.operands[index]
            if isinstance(value, int) and operand.register_class != NONE:
                texts.append(self.registers[value])
                numbers.append(self._target.registers[value].encoding)
            else:
                texts.append(self._immediate(instruction, index))
                numbers.append(value if isinstance(value, int) else None)
        view = OperandView(instruction.instruction.name, tuple(texts), tuple(numbers))
        return call_hook(self._target, piece.hook, view)
