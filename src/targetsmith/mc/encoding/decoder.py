"""Bytes to instructions.

For each size of instruction, the bits that all of that size fix select a short list of candidates.
A candidate matches if its own fixed bits do and every field holds a value that its operand takes.
Of matches of several sizes, the one that fixes the most bits wins.
"""

from typing import final

from targetsmith.mc.encoding.fields import ByteOrder, gather, read_immediate, scatter
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.target.assembly import DecodeTable
from targetsmith.target.model import NONE, Field, Instruction, Operand, takes
from targetsmith.target.target import Target


@final
class Decoder:
    def __init__(self, target: Target) -> None:
        assembly = target.assembly
        self._target = target
        self._tables = assembly.decode_tables
        self._sums = assembly.sums
        self._order = ByteOrder(target.big_endian, assembly.word_order)
        self._registers: dict[tuple[int, tuple[Field, ...]], dict[int, int]] = {}
        self.smallest_size = min([table.size for table in self._tables], default=1)
        self.largest_size = max([table.size for table in self._tables], default=1)

    def decode(self, data: bytes, offset: int) -> MCInstruction | None:
        """The instruction at this offset, with a number for every operand, tied inputs included.

        A relative operand is its distance from the instruction's address plus its `pc_offset`.
        """
        best: MCInstruction | None = None
        for table in self._tables:
            if offset + table.size <= len(data):
                found = self._look_up(table, self._order.unpack(data[offset : offset + table.size]))
                if found is not None and (best is None or _fixed(found) > _fixed(best)):
                    best = found
        return best

    def _look_up(self, table: DecodeTable, bits: int) -> MCInstruction | None:
        candidates = table.candidates.get(bits & table.mask)
        if candidates is not None:
            for number in candidates:
                instruction = self._target.instructions[number]
                if bits & instruction.fixed_mask == instruction.fixed_bits:
                    operands = self._operands(instruction, bits)
                    if operands is not None:
                        return MCInstruction(instruction, operands)
        return None

    def _operands(self, instruction: Instruction, bits: int) -> list[int | Expression] | None:
        values: list[int | Expression] = []
        for index, operand in enumerate(instruction.operands):
            if operand.tied_to != NONE and not operand.fields:
                values.append(values[operand.tied_to])
                continue
            if operand.register_class == NONE:
                value = self._number(instruction, index, bits)
            else:
                value = self._register(operand, bits)
            if value is None:
                return None
            values.append(value)
            if operand.tied_to != NONE:
                if not instruction.operands[operand.tied_to].fields:
                    values[operand.tied_to] = value
                elif values[operand.tied_to] != value:
                    return None
        return values

    def _register(self, operand: Operand, bits: int) -> int | None:
        key = (operand.register_class, operand.fields)
        table = self._registers.get(key)
        if table is None:
            table = self._registers[key] = {}
            for member in reversed(self._target.classes[operand.register_class].members):
                table[scatter(operand.fields, self._target.registers[member].encoding)] = member
        return table.get(bits & scatter(operand.fields, -1))

    def _number(self, instruction: Instruction, index: int, bits: int) -> int | None:
        operand = instruction.operands[index]
        immediate, fields = operand.immediate, operand.fields
        assert immediate is not None
        if not fields:
            return min(max(0, immediate.minimum), immediate.maximum)
        if len(fields) > 1 and scatter(fields, gather(fields, bits)) != bits & scatter(fields, -1):
            return None  # two copies of a bit differ
        value = read_immediate(operand, bits, immediate.signed)
        if self._sums:
            plus = self._sums.get((instruction.number, index))
            if plus is not None:
                value -= self._number(instruction, plus, bits) or 0
        return value if takes(immediate, value) else None


def _fixed(instruction: MCInstruction) -> int:
    return instruction.instruction.fixed_mask.bit_count()
