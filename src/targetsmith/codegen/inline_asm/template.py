"""The text of a statement, with its operands filled in.

The IR writes an operand as `$0` or `${0:modifier}`, a dollar as `$$`, and the texts for several
dialects of assembly as `$(first$|second$)`. The first is ours.
"""

import re
from typing import Final, final

from targetsmith.codegen.inline_asm.letters import Letters
from targetsmith.codegen.inline_asm.statement import IMMEDIATE, REGISTER, Operand, Statement
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.mc.encoding.encoder import as_pointer
from targetsmith.mc.instruction import Expression
from targetsmith.mc.printer import Printer
from targetsmith.target.constraints import Modifier
from targetsmith.target.model import NONE
from targetsmith.target.snippets import evaluate
from targetsmith.target.types import unsigned

_ESCAPE: Final = re.compile(r"\$(?:([$(|)])|(\d{1,6})|\{(\d{0,6})(?::(\w*))?\}|)")
_PLAIN: Final = Modifier("{text}", "{text}", None, "{text}", NONE, "first")
_BARE: Final = Modifier(None, "{text}", None, None, NONE, "first")
_AS_ADDRESS: Final = Modifier("{text}", "{text}", None, "{text}", NONE, "first")
_GENERIC: Final = {"": _PLAIN, "c": _BARE, "l": _BARE, "n": _BARE, "a": _AS_ADDRESS}


@final
class Template:
    def __init__(
        self, letters: Letters, printer: Printer, statement: Statement, instr: Instr
    ) -> None:
        self._letters = letters
        self._target = letters.rules.target
        self._printer = printer
        self._statement = statement
        self._instr = instr

    def text(self, unique: int) -> str:
        template, pieces, position = self._statement.template, [], 0
        dialect = NONE
        for found in _ESCAPE.finditer(template):
            sign, is_ours = found[1], dialect <= 0
            if is_ours:
                pieces.append(template[position : found.start()])
            position = found.end()
            if sign == "(":
                dialect = 0
            elif dialect != NONE and (sign == "|" or sign == ")"):
                dialect = dialect + 1 if sign == "|" else NONE
            elif is_ours and sign:
                pieces.append("}" if sign == ")" else sign)
            elif is_ours:
                pieces.append(self._filled(found[2] or found[3] or "", found[4] or "", unique))
        return "".join(pieces) + (template[position:] if dialect <= 0 else "")

    def _filled(self, number: str, letter: str, unique: int) -> str:
        syntax, operands = self._target.assembly.syntax, self._statement.operands
        if not number:
            facts = {
                "uid": str(unique),
                "comment": syntax.comment,
                "private": syntax.private_prefix,
            }
            if letter not in facts:
                raise self._statement.error("a '$' in the template is followed by no operand")
            return facts[letter]
        if int(number) >= len(operands):
            raise self._statement.error(f"the template names operand {number}, which is not there")
        modifiers = self._letters.declared.modifiers
        modifier = modifiers.get(letter) or _GENERIC.get(letter)
        if modifier is None:
            known = " ".join(sorted({*modifiers, *_GENERIC} - {""}))
            raise self._statement.error(
                f"unknown modifier '{letter}' on operand {number}",
                f"those of '{self._target.name}' are {known}",
            )
        operand = operands[int(number)]
        if operand.kind == IMMEDIATE:
            text = self._immediate(operand, modifier, letter == "n" and letter not in modifiers)
        elif operand.kind == REGISTER:
            text = self._register(operand, modifier)
        else:
            text = modifier.for_memory and modifier.for_memory.replace(
                "{text}", self._memory(operand)
            )
        if text is None:
            kind = ("this constant", "this register", "memory")[operand.kind]
            raise self._statement.error(
                f"the modifier '{letter}' does not apply to operand {number}, which is {kind}"
            )
        return text

    def _immediate(self, operand: Operand, modifier: Modifier, negates: bool) -> str | None:
        number, form = -operand.number if negates else operand.number, modifier.for_immediate
        if operand.symbol:
            if form is None or negates or "{hex}" in form or modifier.transform != NONE:
                return None
            address = Expression(operand.symbol, number)
            if not operand.symbol.startswith(self._target.assembly.syntax.private_prefix):
                address = as_pointer(self._target, address)
            return form.replace("{text}", self._printer.value(address))
        if number == 0 and modifier.for_zero is not None:
            form = modifier.for_zero
        if modifier.transform != NONE:
            number = evaluate(self._target.transforms[modifier.transform].function, number)
        digits = f"{unsigned(number, 64):x}"
        return form and form.replace("{text}", str(number)).replace("{hex}", digits)

    def _registers(self, operand: Operand) -> list[int]:
        need, instr = operand.need, self._instr
        assert need is not None
        if need.is_output:
            return instr.defs[need.first_def : need.first_def + need.count]
        return instr.uses[need.first_use : need.first_use + need.count]

    def _register(self, operand: Operand, modifier: Modifier) -> str | None:
        registers, form, part = self._registers(operand), modifier.for_register, modifier.part
        if form is None or (part == "second" and len(registers) < 2):
            return None
        is_last = part == ("low" if self._target.big_endian else "high")
        register = registers[-1 if is_last else int(part == "second")]
        name = self._name(register)
        address = self._letters.address("m") if modifier is _AS_ADDRESS else None
        if address is not None:  # where memory has words, a pointer is no address
            return None if self._letters.rules.unit_shift else address.text(name, 0)
        encoding = str(self._target.registers[register].encoding)
        return form.replace("{encoding}", encoding).replace("{text}", name)

    def _memory(self, operand: Operand) -> str:
        assert operand.address is not None
        if operand.need is not None:
            base, offset = self._registers(operand)[0], operand.number
        else:
            index, instr = self._statement.in_slots.index(operand), self._instr
            base, offset = instr.uses[len(instr.opcode.use_allowed) + index], instr.number(index)
        return operand.address.text(self._name(base), offset >> self._letters.rules.unit_shift)

    def _name(self, register: int) -> str:
        """One in memory is written as its address, unless instructions take it as a register."""
        described, classes = self._target.registers[register], self._target.classes
        for instruction in self._target.instructions if described.address != NONE else ():
            groups = [each.register_class for each in instruction.operands if not each.immediate]
            if instruction.has_syntax and any(register in classes[n].members for n in groups):
                break
        else:
            if described.address != NONE:
                return str(described.address)
        return self._letters.spelling(register)
