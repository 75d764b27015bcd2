"""What an instruction does, as assignments in a notation like C's."""

import textwrap
from collections.abc import Sequence
from typing import Final

from targetsmith.target import operations as op
from targetsmith.target import semantics as sem
from targetsmith.target.model import NONE, Instruction
from targetsmith.target.semantics import Effect, Value
from targetsmith.target.target import Target
from targetsmith.target.types import bit_width, signed, type_name
from targetsmith.workbench.explain.notation import register_name, step_text

_WIDTH: Final = 94
_INFIX: Final = {
    op.ADD: "+", op.SUB: "-", op.MUL: "*", op.AND: "&", op.OR: "|", op.XOR: "^", op.SHL: "<<",
    op.SRL: ">>u", op.SRA: ">>s", op.SDIV: "/s", op.UDIV: "/u", op.SREM: "%s", op.UREM: "%u",
}  # fmt: skip
_ASSOCIATIVE: Final = (op.ADD, op.AND, op.OR, op.XOR)
_RELATIONS: Final = {op.EQ: "==", op.NE: "!=", op.GT: ">", op.GE: ">=", op.LT: "<", op.LE: "<="}
_WORDS: Final = {
    **op.NAMES, sem.PC: "pc", sem.NEXT_PC: "next_pc", sem.CONCAT: "concat",
    sem.UNBOXED: "unboxed", sem.ARGUMENT: "argument",
}  # fmt: skip
_STATEMENTS: Final = {sem.HOST_CALL: "host_call", sem.HALT: "halt", sem.IDLE: "idle"}


def meaning_lines(target: Target, instruction: Instruction) -> list[str]:
    """Empty for a pseudo instruction, and for one that this variant lacks."""
    semantics, number = target.semantics, instruction.number
    if number in semantics.meanings:
        effects = semantics.meanings[number].effects
        return _Writer(target, instruction).effects(effects) or ["nothing"]
    if number in semantics.equivalents:
        names = [operand.name for operand in instruction.operands]
        return [f"the same as {step_text(target, semantics.equivalents[number], names)}"]
    return [f"unknown: {semantics.missing[number].message}"] if number in semantics.missing else []


class _Writer:
    def __init__(self, target: Target, instruction: Instruction) -> None:
        self._target = target
        self._operands = instruction.operands

    def effects(self, effects: Sequence[Effect]) -> list[str]:
        lines: list[str] = []
        for effect in effects:
            body = self.effects(effect.body)
            if effect.kind == sem.WHEN and effect.values[0].operation == op.CONSTANT:
                lines += body if effect.values[0].detail else []
                continue
            lines += textwrap.wrap(self._statement(effect), _WIDTH, subsequent_indent="    ")
            lines += [f"  {line}" for line in body]
        return lines

    def _statement(self, effect: Effect) -> str:
        kind, values = effect.kind, [self._value(each) for each in effect.values]
        if kind == sem.SET:
            return f"{values[0]} = {values[1]}"
        if kind == sem.WHEN:
            return f"if {values[0]}:"
        if kind == sem.REPEAT:
            return f"for {values[0]} below {values[1]}:"
        if kind == sem.TRAP and values:
            values[0] = f'"{self._target.semantics.system.causes[effect.values[0].detail]}"'
        return f"{_STATEMENTS.get(kind, 'trap')}({', '.join(values)})"

    def _value(self, value: Value, is_operand: bool = False) -> str:
        code, children = value.operation, value.children
        if children and children[0].operation == op.CONSTANT and code in (sem.SELECT, op.ZEXT):
            chosen = children[0] if code == op.ZEXT else children[1 if children[0].detail else 2]
            return self._value(chosen._replace(type=value.type), is_operand)
        symbol = _relation(value.detail) if code == op.SETCC else _INFIX.get(code)
        if symbol or code == sem.SELECT:
            is_chain = code in _ASSOCIATIVE
            parts = [self._value(c, not (is_chain and c.operation == code)) for c in children]
            text = f" {symbol} ".join(parts) if symbol else "{} ? {} : {}".format(*parts)
            return f"({text})" if is_operand else text
        if code == sem.EXTRACT:
            high = value.detail + bit_width(value.type) - 1
            bits = f"{high}:{value.detail}" if high > value.detail else high
            return f"{self._value(children[0], True)}[{bits}]"
        inner = ", ".join([self._value(child) for child in children])
        if code == op.LOAD:
            return f"mem{bit_width(value.type)}[{inner}]"
        if code == sem.ELEMENT:
            state = self._target.semantics.storage.states[value.detail]
            return f"{state.name}[{inner}]" if state.length > 1 else state.name
        return f"{self._word(value)}({inner})" if children else self._word(value)

    def _word(self, value: Value) -> str:
        code, detail = value.operation, value.detail
        if code == op.CONSTANT:
            number = signed(detail, value.type) if value.type >= 8 else detail
            return str(number) if abs(number) < 256 else hex(detail)
        if code == op.REGISTER:
            return register_name(self._target, detail)
        if code == sem.OPERAND:
            tied = self._operands[detail].tied_to
            return self._operands[detail if tied == NONE else tied].name
        if code == sem.LOCAL:
            return f"local{detail}"
        if code == sem.COUNTER:
            return "cycles" if detail == sem.CYCLES else "instructions"
        if code == op.SETCC:
            return f"compare.{op.condition_name(detail)}"
        converts = op.SEXT <= code <= op.FP_TO_UINT
        return _WORDS[code] + (f".{type_name(value.type)}" if converts else "")


def _relation(condition: int) -> str | None:
    """None for a comparison of floats."""
    if condition & op.FLOAT:
        return None
    symbol = _RELATIONS.get(condition & ~op.UNSIGNED)
    if symbol is None or condition in (op.EQ, op.NE):
        return symbol
    return symbol + ("u" if condition & op.UNSIGNED else "s")
