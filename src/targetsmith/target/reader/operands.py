"""An instruction's operands and encoding, from its operand lists, Constraints and Inst.

Whatever would lose information is an error here: an operand without bits, bits without an operand,
and a field too narrow to tell two registers apart.
"""

from typing import NamedTuple, final

from targetsmith.tablegen import FieldBit, Record
from targetsmith.target.model import NONE, Field, Operand
from targetsmith.target.reader.description import Description, OperandGroup
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.immediates import read_immediate
from targetsmith.target.reader.operand_list import OperandList, is_register
from targetsmith.target.types import VOID, bit_width

Known = dict[tuple[object, ...], Operand]
"""Operands that were read before, by all that decides them. Instructions share most."""


class Encoding(NamedTuple):
    width: int = 0
    fixed_bits: int = 0
    fixed_mask: int = 0


@final
class OperandReader:
    def __init__(self, description: Description, record: Record, known: Known) -> None:
        self._known = known
        self._description = description
        self._record = record
        self.declared = OperandList(record)
        self._places: list[list[tuple[int, int]]] = [[] for _ in self.declared.parts]
        """For each operand, pairs of a bit of it and a bit of the instruction."""
        self._is_encoded = False
        self._mistakes: list[str] = []
        self._check_constraints()

    def _mistake(self, rule: str, message: str, field: str = "") -> None:
        if message not in self._mistakes:
            self._description.forgive(rule, self._record, self._record.error(message, field))
        self._mistakes.append(message)

    def read_encoding(self, unit_bits: int) -> Encoding:
        record = self._record
        if not record.has("Inst"):
            raise Unsupported("has no encoding: give it a field named Inst", record.place)
        if record.get_str("PostEncoderMethod"):
            raise Unsupported("is encoded by C++", record.place)
        bits = record.get_bits("Inst")
        width = record.get_int("Size") * unit_bits or len(bits)
        if not 0 < width <= len(bits) or width % unit_bits or any(bits[width:]):
            self._mistake(
                "size",
                f"the Inst of '{record.name}' has {len(bits)} bits, "
                f"which is not its Size of {record.get_int('Size')} times {unit_bits}"
                + (", the UnitBits of the space for code" if len(bits) % unit_bits else ""),
                "Size",
            )
            width = len(bits)
        fixed_bits = fixed_mask = 0
        for position, bit in enumerate(bits[:width]):
            if isinstance(bit, FieldBit):
                self._place(bit, position)
            elif bit is not None:
                fixed_bits |= bit << position
                fixed_mask |= 1 << position
        self._is_encoded = True
        return Encoding(width, fixed_bits, fixed_mask)

    def operands(self) -> tuple[Operand, ...]:
        places = self._places
        for index, part in enumerate(self.declared.parts):
            if part.tied_to != NONE and not places[part.tied_to]:
                places[part.tied_to], places[index] = places[index], []
        operands: list[Operand] = []
        outputs = self.declared.output_parts
        for index, part in enumerate(self.declared.parts):
            role = (index < outputs, self._is_encoded, part.tied_to, part.early_clobber)
            key = (part.record, part.name, tuple(places[index]), role)
            operand = self._known.get(key)
            if operand is None:
                operand = self._operand(index)
                if not self._mistakes:
                    self._known[key] = operand
            operands.append(operand)
        return tuple(operands)

    def _check_constraints(self) -> None:
        parts = self.declared.parts
        for index, part in enumerate(parts):
            if part.early_clobber or part.tied_to != NONE:
                output = index if part.early_clobber else part.tied_to
                are_registers = is_register(part.record) and is_register(parts[output].record)
                if output >= self.declared.output_parts or not are_registers:
                    message = f"the constraint on ${part.name} must be about an output register"
                    raise self._record.error(message, "Constraints")

    def _place(self, bit: FieldBit, position: int) -> None:
        record = self._record
        if bit.name not in self.declared.indices:
            self._mistake(
                "field-without-operand",
                f"the Inst of '{record.name}' holds '{bit.name}', "
                f"but no operand is named ${bit.name}",
                bit.name,
            )
            return
        index, offset = self.declared.indices[bit.name], bit.bit
        for group in self.declared.groups:
            if group.name == bit.name and len(group.parts) > 1:
                index, offset = self._packed_part(group, bit.bit)
        self._places[index].append((offset, position))

    def _packed_part(self, group: OperandGroup, bit: int) -> tuple[int, int]:
        """The operand that a bit of a compound operand belongs to, and which of its bits it is."""
        kind = group.record
        if not kind.is_a("PackedParts"):
            if kind.get_str("EncoderMethod"):
                reason = f"has the operand '{kind.name}', which is encoded by C++: add PackedParts"
                raise Unsupported(reason, kind.place)
            raise self._record.error(
                f"${group.name} of '{self._record.name}' has several parts: "
                f"name them, or give '{kind.name}' the mixin PackedParts"
            )
        widths = kind.get_ints("PartWidths")
        if len(widths) == len(group.parts) and min(widths) >= 0:
            for part in range(len(widths) - 1, -1, -1):
                if bit < widths[part]:
                    return group.first + part, bit
                bit -= widths[part]
        raise kind.error(f"the PartWidths of '{kind.name}' do not cover its parts and its field")

    def _operand(self, index: int) -> Operand:
        part, places = self.declared.parts[index], self._places[index]
        description, kind = self._description, part.record
        fields = _runs(places)
        where = f"${part.name} of '{self._record.name}'"
        if is_register(kind):
            number = description.class_number(kind)
            register_class = description.classes[number]
            if self._is_encoded and part.tied_to == NONE:
                self._check_registers(register_class.members, places, where)
            value_type = register_class.types[0] if register_class.types else VOID
            return Operand(
                part.name, kind.name, value_type, number, None,
                part.tied_to, part.early_clobber, fields,
            )  # fmt: skip
        if kind.name == "unknown" or kind.is_a("PointerLikeRegClass"):
            raise Unsupported(f"has an operand of the kind '{kind.name}'", self._record.place)
        if not kind.is_a("Operand") or kind.get_dag("MIOperandInfo").items:
            raise self._record.error(f"{where} is a '{kind.name}', not an Operand or a register")
        if index < self.declared.output_parts:
            raise self._record.error(f"{where} is an output, so it must be a register")
        value_type = description.value_type(kind.get_record("Type")) or description.pointer_bits
        immediate = read_immediate(description, kind, bit_width(value_type), fields)
        bits = {bit for bit, _ in places}
        if self._is_encoded and not bits and immediate.minimum != immediate.maximum:
            self._mistake("operand-without-bits", f"{where} has no bits in Inst")
        gaps = [bit for bit in range(min(bits, default=0), max(bits, default=0)) if bit not in bits]
        if gaps:
            self._mistake("operand-gap", f"bit {gaps[0]} of {where} has no place in Inst")
        if immediate.minimum > immediate.maximum:
            self._mistake("empty-range", f"no value of '{kind.name}' fits in the bits of {where}")
        return Operand(part.name, kind.name, value_type, NONE, immediate, NONE, False, fields)

    def _check_registers(
        self, members: tuple[int, ...], places: list[tuple[int, int]], where: str
    ) -> None:
        mask = sum({1 << bit for bit, _ in places})
        names: dict[int, str] = {}
        for member in members:
            register = self._description.registers[member]
            other = names.setdefault(register.encoding & mask, register.name)
            if other == register.name:
                continue
            if mask:
                self._mistake(
                    "register-field",
                    f"the bits of {where} are the same for '{other}' and '{register.name}': "
                    "widen the field, narrow the class, or set their HWEncoding",
                )
            else:
                self._mistake("operand-without-bits", f"{where} has no bits in Inst")
            return


def _runs(places: list[tuple[int, int]]) -> tuple[Field, ...]:
    """The places come in the order of the instruction's bits."""
    runs: list[Field] = []
    for bit, position in places:
        if runs and bit - runs[-1].operand_bit == runs[-1].width:
            last = runs[-1]
            if position - last.instruction_bit == last.width:
                runs[-1] = Field(last.operand_bit, last.instruction_bit, last.width + 1)
                continue
        runs.append(Field(bit, position, 1))
    return tuple(runs)
