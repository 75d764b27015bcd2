"""How instructions lie in memory, and the tables that decode them."""

from math import gcd

from targetsmith.target.assembly import DecodeTable, WordOrder
from targetsmith.target.model import Instruction, Step, code_space
from targetsmith.target.reader.description import Description


def _encoded(description: Description) -> list[Instruction]:
    """One without a fixed bit is a way to write any bits, so it says nothing of the encoding."""
    return [each for each in description.instructions if each.fixed_mask and not each.is_pseudo]


def read_word_order(description: Description) -> WordOrder:
    instructions, space = _encoded(description), code_space(description.spaces)
    unit = space.unit_bits
    common = gcd(*[instruction.width for instruction in instructions]) or unit
    declared = description.last("InstructionWords")
    if declared is not None:
        bits = declared.get_int("WordBits")
        if bits <= 0 or bits % unit or (instructions and common % bits):
            units = "bytes" if unit == 8 else f"units of {unit} bits"
            raise declared.error(f"instructions are not made of whole {units} and {bits}-bit words")
        return WordOrder(bits, declared.get_bool("HighWordFirst"), unit, space.unit_bytes)
    low = all(each.fixed_mask & (1 << common) - 1 for each in instructions)
    high = all(each.fixed_mask >> each.width - common for each in instructions)
    return WordOrder(
        common, description.big_endian if low == high else high, unit, space.unit_bytes
    )


def read_decode_tables(description: Description) -> tuple[DecodeTable, ...]:
    def preference(instruction: Instruction) -> tuple[int, bool]:
        record = description.instruction_records[instruction.number]
        is_twin = record.optional_bool("isCodeGenOnly") or record.optional_bool("isAsmParserOnly")
        return -instruction.fixed_mask.bit_count(), bool(is_twin)

    available = sorted([i for i in _encoded(description) if not i.unavailable], key=preference)
    tables, unit_bytes = [], code_space(description.spaces).unit_bytes
    for size in sorted({instruction.size for instruction in available}):
        members = [instruction for instruction in available if instruction.size == size]
        mask = -1
        for instruction in members:
            mask &= instruction.fixed_mask
        candidates: dict[int, list[int]] = {}
        for instruction in members:
            candidates.setdefault(instruction.fixed_bits & mask, []).append(instruction.number)
        by_bits = {bits: tuple(numbers) for bits, numbers in candidates.items()}
        tables.append(DecodeTable(size * unit_bytes, mask, by_bits))
    return tuple(tables)


def read_nops(description: Description) -> tuple[Step, ...]:
    records = description.active("Nop")[-1:] + description.active("ShortNop")
    steps = [description.step(record.get_dag("Instr"), record) for record in records]
    steps = [step for step in steps if description.instructions[step.instruction].size]
    return tuple(sorted(steps, key=lambda step: -description.instructions[step.instruction].size))


def read_sums(description: Description) -> dict[tuple[int, int], int]:
    sums: dict[tuple[int, int], int] = {}
    for instruction in description.instructions:
        groups = description.operand_groups[instruction.number]
        parts = [part for group in groups for part in group.parts]
        for index, part in enumerate(parts):
            if not part.is_a("EncodedPlus"):
                continue
            name = part.get_str("PlusOperand")
            others = [
                number
                for number, operand in enumerate(instruction.operands)
                if operand.name == name and operand.immediate is not None
            ]
            if not others or parts[others[0]].is_a("EncodedPlus"):
                record = description.instruction_records[instruction.number]
                raise record.error(f"'{part.name}' adds ${name}, which is no plain immediate here")
            sums[instruction.number, index] = others[0]
    return sums
