"""Instructions to bytes.

The first use of an instruction makes its plan: the fixed bits, and a coder for each operand. A
register's coder is a table of bits that are already in place. An operand that is an expression is
left as zeros, and reported as a fixup. A pseudo instruction is encoded as its expansion.
"""

from typing import final

from targetsmith.mc.encoding.fields import (
    ByteOrder,
    describe_range,
    encoded_width,
    fit,
    fit_part,
    immediate_of,
    place_immediate,
    scatter,
)
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.support.errors import InputError
from targetsmith.target.model import (
    FROM_VARIABLE,
    NONE,
    Field,
    Instruction,
    Operand,
    Step,
)
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target
from targetsmith.target.types import signed


@final
class Fixup:
    """An operand that waits for an address."""

    def __init__(
        self, offset: int, instruction: Instruction, operand: int, expression: Expression
    ) -> None:
        self.offset = offset
        self.instruction = instruction
        self.operand = operand
        self.expression = expression


@final
class _Coder:
    def __init__(self, index: int, operand: Operand, registers: list[int], plus: int) -> None:
        self.index = index
        self.operand = operand
        self.registers = registers
        """By register: its bits, or NONE if the operand does not take it. Empty for a number."""
        self.plus = plus
        # Numbers in this range are simply masked and shifted.
        self.minimum = 0
        self.maximum = -1
        self.mask = 0
        self.position = 0
        immediate = operand.immediate
        if immediate is None or len(operand.fields) != 1 or plus != NONE:
            return
        field = operand.fields[0]
        if immediate.step == 1 and not (immediate.tests or immediate.bias or field.operand_bit):
            self.minimum, self.maximum = immediate.minimum, immediate.maximum
            self.mask, self.position = (1 << field.width) - 1, field.instruction_bit


@final
class _Plan:
    def __init__(self, instruction: Instruction, coders: list[_Coder], size: int) -> None:
        self.fixed_bits = instruction.fixed_bits
        self.size = size
        self.is_pseudo = instruction.is_pseudo
        self.coders = coders


@final
class Encoder:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.assembly = target.assembly
        self.order = ByteOrder(target.big_endian, self.assembly.word_order)
        self._plans: list[_Plan | None] = [None] * len(target.instructions)
        self._register_tables: dict[tuple[int, tuple[Field, ...]], list[int]] = {}

    def encode(self, instruction: MCInstruction) -> bytes:
        """The bytes of an instruction whose operands are all registers and numbers."""
        fixups: list[Fixup] = []
        data = self.encode_at(instruction, 0, fixups)
        if fixups:
            raise InputError(f"the address of '{fixups[0].expression.symbol}' is not known")
        return data

    def encode_at(self, instruction: MCInstruction, offset: int, fixups: list[Fixup]) -> bytes:
        """The bytes of an instruction that goes at this offset. Its fixups join the list."""
        plan = self._plans[instruction.instruction.number]
        if plan is None:
            plan = self._plan(instruction.instruction)
        if plan.is_pseudo:
            return self._encode_pseudo(instruction, offset, fixups)
        bits = plan.fixed_bits
        operands = instruction.operands
        for coder in plan.coders:
            value = operands[coder.index]
            if not isinstance(value, int):
                fixups.append(Fixup(offset, instruction.instruction, coder.index, value))
            elif coder.registers:
                placed = coder.registers[value]
                if placed < 0:
                    raise self._wrong_register(instruction.instruction, coder.operand, value)
                bits |= placed
            elif coder.minimum <= value <= coder.maximum:
                bits |= (value & coder.mask) << coder.position
            else:
                bits |= _place_number(instruction, coder, value)
        return self.order.pack(bits, plan.size)

    def size_of(self, instruction: Instruction) -> int:
        """In bytes."""
        return instruction.size * self.order.unit_bytes

    def padding(self, count: int) -> bytes:
        """So many bytes that do nothing when run: any odd bytes as zeros, and ever longer nops."""
        data = b""
        for step in self.assembly.nops if count else ():
            nop = self.encode(instantiate(self.target, step, []))
            data = nop * (count // len(nop)) + data
            count %= len(nop)
        return bytes(count) + data

    def _plan(self, instruction: Instruction) -> _Plan:
        if not (instruction.expansion if instruction.is_pseudo else instruction.width):
            what = "pseudo instruction" if instruction.is_pseudo else "instruction"
            lacking = "expansion" if instruction.is_pseudo else "Inst bits"
            message = f"the {what} {instruction.name} cannot be encoded: it has no {lacking}"
            raise InputError(message, instruction.place)
        coders = []
        for index, operand in enumerate(instruction.operands):
            if operand.fields:
                plus = self.assembly.sums.get((instruction.number, index), NONE)
                coders.append(_Coder(index, operand, self._register_table(operand), plus))
        plan = _Plan(instruction, coders, self.size_of(instruction))
        self._plans[instruction.number] = plan
        return plan

    def _register_table(self, operand: Operand) -> list[int]:
        if operand.register_class == NONE:
            return []
        key = (operand.register_class, operand.fields)
        table = self._register_tables.get(key)
        if table is None:
            registers = self.target.registers
            table = self._register_tables[key] = [NONE] * len(registers)
            for member in self.target.classes[operand.register_class].members:
                table[member] = scatter(operand.fields, registers[member].encoding)
        return table

    def _wrong_register(self, instruction: Instruction, operand: Operand, value: int) -> InputError:
        return InputError(
            f"${operand.name} of {instruction.name} cannot be {self.target.registers[value].name},"
            f" which is not in the class {self.target.classes[operand.register_class].name}",
            instruction.place,
        )

    def _encode_pseudo(self, pseudo: MCInstruction, offset: int, fixups: list[Fixup]) -> bytes:
        instruction = pseudo.instruction
        values = pseudo.operands.copy()
        for index, value in enumerate(pseudo.operands):
            if isinstance(value, Expression) and (instruction.number, index) in self.assembly.spans:
                fixups.append(Fixup(offset, instruction, index, value))
                values[index] = 0
        data = b""
        for step in instruction.expansion:
            part = instantiate(self.target, step, values)
            data += self.encode_at(part, offset + len(data), fixups)
        return data


def _place_number(instruction: MCInstruction, coder: _Coder, value: int) -> int:
    operand = coder.operand
    fitted = fit(operand, value)
    if fitted is None:
        raise InputError(
            f"${operand.name} of {instruction.instruction.name} must be "
            f"{describe_range(operand, value)}, not {value}"
        )
    if coder.plus != NONE:
        immediate, other = immediate_of(operand), instruction.operands[coder.plus]
        limit = (1 << encoded_width(operand.fields) << immediate.shift) - 1 + immediate.bias
        if not isinstance(other, int) or not immediate.bias <= fitted + other <= limit:
            raise InputError(
                f"${instruction.instruction.operands[coder.plus].name} plus ${operand.name} must "
                f"be an integer in the range [{immediate.bias}, {limit}]"
            )
        fitted += other
    return place_immediate(operand, fitted)


def transform_number(target: Target, transform: int, value: int) -> int:
    """A transform of a constant. A part of an address sees it as a signed pointer."""
    function = target.transforms[transform]
    if function.takes_pointer:
        value *= target.data_space.unit_bytes
    if function.syntax:
        value = signed(value, target.pointer_bits)
    return evaluate(function.function, value)


def as_pointer(target: Target, address: Expression) -> Expression:
    """What a C pointer to a symbol holds, or a part of that. The addend then counts bytes."""
    if target.data_space.unit_bytes > 1:
        for twin in target.transforms:
            if twin.takes_pointer and twin.plain == address.transform:
                return Expression(address.symbol, address.addend, twin.number, address.minus)
    return address


def instantiate(target: Target, step: Step, variables: list[int | Expression]) -> MCInstruction:
    """A step of an expansion, given the operands of what it stands for."""
    instruction = target.instructions[step.instruction]
    operands: list[int | Expression] = []
    for index, argument in enumerate(step.arguments):
        value = variables[argument.value] if argument.source == FROM_VARIABLE else argument.value
        for transform in argument.transforms:
            value = _transform(target, transform, value)
        if argument.transforms and isinstance(value, int):
            if target.transforms[argument.transforms[-1]].syntax:
                fitted = fit_part(instruction.operands[index], value)
                value = value if fitted is None else fitted
        operands.append(value)
    return MCInstruction(instruction, operands)


def _transform(target: Target, transform: int, value: int | Expression) -> int | Expression:
    if isinstance(value, int):
        return transform_number(target, transform, value)
    function = target.transforms[transform]
    inner = None if value.transform == NONE else target.transforms[value.transform]
    is_whole = inner is None or (inner.takes_pointer and inner.plain == NONE)
    if not is_whole or not function.syntax:
        raise InputError(f"{function.name} needs a number here, not the address '{value.symbol}'")
    part = Expression(value.symbol, value.addend, transform, value.minus)
    return part if inner is None else as_pointer(target, part)
