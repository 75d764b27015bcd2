"""The ways in which one operand can meet its constraint, the best first.

An immediate is better than a register or a pair, and that is better than memory.
"""

from typing import Final, final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.inline_asm.constraints import Constraint
from targetsmith.codegen.inline_asm.letters import Bank, Letters
from targetsmith.codegen.inline_asm.statement import (
    IMMEDIATE,
    MEMORY,
    REGISTER,
    Address,
    Registers,
)
from targetsmith.codegen.translate.scope import Scope, is_composite
from targetsmith.ir import types
from targetsmith.ir import values as ir
from targetsmith.target import operations as op
from targetsmith.target.constraints import is_within
from targetsmith.target.model import NONE
from targetsmith.target.types import bit_width, is_scalable, is_vector, unsigned

TIED: Final = 3
"""A kind of option: the same place as an output."""


@final
class Given:
    """An operand as the IR has it."""

    def __init__(self, number: int, constraint: Constraint, type: types.Type) -> None:
        self.number = number
        self.constraint = constraint
        self.type = type
        self.value: ir.Value | None = None
        """An input, or the address of an indirect operand."""

    def name(self) -> str:
        return f"operand {self.number} ('{self.constraint.text()}')"


@final
class Option:
    def __init__(self, kind: int) -> None:
        self.kind = kind
        self.symbol = ""
        self.number = 0
        """The immediate, or the output that it is tied to."""
        self.holder = NONE
        """The type of its registers."""
        self.choices: list[Registers] = []
        self.is_named = False
        self.is_converted = False
        self.address: Address | None = None


def operands_of(call: ir.Instruction, constraints: list[Constraint]) -> list[Given]:
    """Without labels and clobbers. The verifier has checked that the numbers agree."""
    results = list(members_of(call.type))
    operands: list[Given] = []
    position = 0
    for constraint in constraints:
        if constraint.is_clobber or constraint.is_label:
            continue
        if constraint.is_output and not constraint.is_indirect:
            operands.append(Given(len(operands), constraint, results.pop(0)))
            continue
        value, pointee = call.operands[position], call.signature.parameters[position].type
        operands.append(
            Given(len(operands), constraint, pointee if constraint.is_indirect else value.type)
        )
        operands[-1].value = value
        position += 1
    return operands


def members_of(type: types.Type) -> tuple[types.Type, ...]:
    if type.kind == types.STRUCT:
        return type.members
    return () if type.kind == types.VOID else (type,)


def fitting_bank(scope: Scope, banks: list[Bank], type: types.Type) -> Bank | None:
    """One that holds this very type, or else the first that is wide enough."""
    bits = scope.layout.bits(type)
    if type.scalable:
        banks = [bank for bank in banks if is_scalable(bank.type) and bit_width(bank.type) >= bits]
    exact = [bank for bank in banks if _is_exact(scope, bank, type)]
    return next((bank for bank in exact + banks if bank.bits >= bits), None)


def _is_exact(scope: Scope, bank: Bank, type: types.Type) -> bool:
    if is_composite(type):
        return False
    return bank.type == scope.layout.bits(type) * (-1 if type.kind == types.FLOAT else 1)


@final
class Options:
    def __init__(self, scope: Scope, letters: Letters, given: Given, codes: list[str]) -> None:
        self._scope = scope
        self._letters = letters
        self._given = given
        self.found: list[Option] = []
        self.complaints: list[str] = []
        """Why the other constraints of a choice do not do."""
        lacking: Incomplete | None = None
        for code in letters.expand(codes):
            try:
                self._consider(code)
            except Incomplete as error:
                lacking = error
        if lacking is not None and not self.found:
            raise lacking
        self.found.sort(key=lambda option: (cost(option), option.is_converted))

    def _consider(self, code: str) -> None:
        letters = self._letters
        address = letters.address(code)
        if code[0].isdigit():
            self.found.append(Option(TIED))
            self.found[-1].number = int(code)
        elif address is not None and self._given.type.scalable and not self._is_in_memory():
            self.complaints.append("a scalable vector cannot be copied to memory for it")
        elif address is not None:
            self.found.append(Option(MEMORY))
            self.found[-1].address = address
        elif letters.banks(code):
            self._consider_registers(code)
        elif code.isalnum():
            self._consider_immediate(code)

    def _is_in_memory(self) -> bool:
        return self._given.constraint.is_indirect

    def _consider_registers(self, code: str) -> None:
        letters, type = self._letters, self._given.type
        banks, bits = letters.banks(code), self._scope.layout.bits(type)
        declared = letters.declared.registers.get(code)
        count = alignment = 1 if declared is None else declared.registers
        bank = fitting_bank(self._scope, banks, type) if count == 1 else None
        widest = max(banks, key=lambda each: each.bits)
        if type.kind == types.OTHER:
            self.complaints.append(f"the type {type!r} is not supported")
        elif not bits:
            self.complaints.append("it has no size")
        elif type.scalable and bank is None:
            self.complaints.append(f"no register of '{code}' holds the type {type!r}")
        elif count > 1 and not (count - 1) * widest.bits < bits <= count * widest.bits:
            self.complaints.append(
                f"'{code}' is {count} registers with {count * widest.bits} bits in all, "
                f"but the operand has {bits} bits"
            )
        elif bank is None and count == 1 and widest.type < 0:
            self.complaints.append(
                f"a register of '{code}' has {widest.bits} bits, but the operand has {bits} bits"
            )
        else:
            option = Option(REGISTER)
            bank = bank or widest
            count = 1 if type.scalable else -(-bits // bank.bits)
            option.holder, option.choices = bank.type, letters.runs(bank, count, alignment)
            option.is_named = code[0] == "{"
            is_natural = is_vector(bank.type) and type.kind == types.VECTOR
            option.is_converted = not is_natural and not _is_exact(self._scope, bank, type)
            if option.choices:
                self.found.append(option)
            else:
                self.complaints.append(
                    f"its {bits} bits need {count} consecutive registers, which '{code}' lacks"
                )

    def _consider_immediate(self, code: str) -> None:
        given, option = self._given, Option(IMMEDIATE)
        value = None if self._is_in_memory() or is_composite(given.type) else given.value
        node: Node | None = None
        if value is not None:  # one that is only in a vector register has no node
            node = self._scope.nodes[value.number] if value.number >= 0 else self._scope.node(value)
        if node is None or not _read_constant(node, option):
            self.complaints.append(f"'{code}' takes a constant, and this is not one")
            return
        declared = self._letters.declared.immediates.get(code)
        if option.symbol and (declared is not None or code == "n"):
            self.complaints.append(f"'{code}' takes a number, not an address")
        elif declared is not None:
            span = declared.values
            readings = [option.number, unsigned(option.number, bit_width(node.type))]
            fitting = [number for number in readings if is_within(span, number)]
            if fitting:
                option.number = fitting[0]
                self.found.append(option)
            else:
                what = "a number" if span.step == 1 else f"a multiple of {span.step}"
                self.complaints.append(
                    f"'{code}' takes {what} from {span.minimum} to {span.maximum}, "
                    f"not {option.number}"
                )
        elif code == "s" and not option.symbol:
            self.complaints.append("it must be the address of a symbol, not a number")
        else:
            self.found.append(option)


def _read_constant(node: Node, option: Option) -> bool:
    if node.op == op.ADD and node.args[1].op == op.CONSTANT:
        option.number, node = node.args[1].value, node.args[0]
    if node.op != op.CONSTANT and not (node.is_leaf() and node.symbol):
        return False
    option.symbol = node.symbol
    option.number += node.value & 1 if node.type == 1 else node.value
    return True


def cost(option: Option) -> int:
    if option.kind == REGISTER and len(option.choices[0]) > 2:
        return MEMORY + 1
    return REGISTER if option.kind == TIED else option.kind
