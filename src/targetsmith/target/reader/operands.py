"""An instruction's operands and encoding, from its operand lists, Constraints and Inst.

Whatever would lose information is an error here: an operand without bits, bits without an operand,
and a field too narrow to tell two registers apart.
"""

import re
from typing import Final, NamedTuple, final

from targetsmith.tablegen import Dag, FieldBit, Record
from targetsmith.target.description import Description, OperandGroup
from targetsmith.target.model import NONE, Field, Operand
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.immediates import read_immediate
from targetsmith.target.types import VOID, bit_width

_TIE: Final = re.compile(r"\$([\w.]+)\s*=\s*\$([\w.]+)")
_EARLY_CLOBBER: Final = re.compile(r"@earlyclobber\s+\$([\w.]+)")


class Encoding(NamedTuple):
    width: int = 0
    fixed_bits: int = 0
    fixed_mask: int = 0


@final
class _Draft:
    """An operand while it is read."""

    def __init__(self, name: str, record: Record) -> None:
        self.name = name
        self.record = record
        self.tied_to = NONE
        self.early_clobber = False
        self.places: list[tuple[int, int]] = []
        """Pairs of a bit of the operand and a bit of the instruction."""


@final
class OperandReader:
    def __init__(self, description: Description, record: Record) -> None:
        self._description = description
        self._record = record
        self._drafts: list[_Draft] = []
        self._indices: dict[str, int] = {}
        self._is_encoded = False
        self.groups: list[OperandGroup] = []
        self.output_count = 0

    def read_lists(self) -> None:
        self._read_list("OutOperandList", "outs")
        self.output_count = len(self._drafts)
        self._read_list("InOperandList", "ins")
        for constraint in self._record.get_str("Constraints").split(","):
            if constraint.strip():
                self._constrain(constraint.strip())

    def read_encoding(self, unit_bits: int) -> Encoding:
        record = self._record
        if not record.has("Inst"):
            raise Unsupported("has no encoding: give it a field named Inst", record.place)
        if record.get_str("PostEncoderMethod"):
            raise Unsupported("is encoded by C++", record.place)
        bits = record.get_bits("Inst")
        width = record.get_int("Size") * unit_bits or len(bits)
        if not 0 < width <= len(bits) or width % unit_bits or any(bits[width:]):
            raise record.error(
                f"the Inst of '{record.name}' has {len(bits)} bits, "
                f"which is not its Size of {record.get_int('Size')} times {unit_bits}",
                "Size",
            )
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
        for draft in self._drafts:
            if draft.tied_to != NONE and not self._drafts[draft.tied_to].places:
                self._drafts[draft.tied_to].places, draft.places = draft.places, []
        return tuple([self._operand(draft) for draft in self._drafts])

    def _read_list(self, field: str, operator: str) -> None:
        record = self._record
        dag = record.get_dag(field)
        if dag.head.text() != operator:
            raise record.error(f"the {field} of '{record.name}' must be ({operator} ...)", field)
        for value, name in zip(dag.arguments, dag.names, strict=True):
            part_names: list[str | None] = []
            if isinstance(value, Dag):
                part_names, name = value.names, name or value.name
                value = value.operator
            if not isinstance(value, Record):
                raise record.error(f"in '{record.name}', '{value}' is no kind of operand", field)
            if value.name != "variable_ops":
                if name is None:
                    raise record.error(f"the '{value.name}' of '{record.name}' needs a name", field)
                self._add_group(name, value, part_names)

    def _add_group(self, name: str, kind: Record, part_names: list[str | None]) -> None:
        first = len(self._drafts)
        parts = kind.get_dag("MIOperandInfo") if kind.is_a("Operand") else None
        if parts is None or not parts.items:
            self._drafts.append(_Draft(name, kind))
        else:
            for index, part in enumerate(parts.arguments):
                if not isinstance(part, Record):
                    raise kind.error(f"'{part}' is no kind of operand", "MIOperandInfo")
                qualified = f"{name}.{parts.names[index] or index}"
                own = part_names[index] if index < len(part_names) else None
                self._name(qualified, len(self._drafts))
                if own is not None:
                    self._name(own, len(self._drafts))
                self._drafts.append(_Draft(own or qualified, part))
        self._name(name, first)
        records = tuple([draft.record for draft in self._drafts[first:]])
        self.groups.append(OperandGroup(name, kind, first, records))

    def _name(self, name: str, index: int) -> None:
        if name in self._indices:
            raise self._record.error(f"'{self._record.name}' has two operands named ${name}")
        self._indices[name] = index

    def _constrain(self, text: str) -> None:
        record = self._record
        found = _TIE.fullmatch(text) or _EARLY_CLOBBER.fullmatch(text)
        if found is None:
            message = f'the constraint "{text}" is neither "$a = $b" nor "@earlyclobber $a"'
            raise record.error(message, "Constraints")
        for name in found.groups():
            if name not in self._indices:
                raise record.error(f"'{record.name}' has no operand named ${name}", "Constraints")
        indices = sorted([self._indices[name] for name in found.groups()])
        drafts = [self._drafts[index] for index in indices]
        if indices[0] >= self.output_count or not all(_is_register(d.record) for d in drafts):
            raise record.error(f'"{text}" must be about an output register', "Constraints")
        if len(indices) == 1:
            drafts[0].early_clobber = True
        elif indices[1] < self.output_count or drafts[1].tied_to != NONE:
            raise record.error(f'"{text}" must tie one input to one output', "Constraints")
        else:
            drafts[1].tied_to = indices[0]

    def _place(self, bit: FieldBit, position: int) -> None:
        record = self._record
        if bit.name not in self._indices:
            raise record.error(
                f"the Inst of '{record.name}' holds '{bit.name}', but no operand has that name",
                bit.name,
            )
        index, offset = self._indices[bit.name], bit.bit
        for group in self.groups:
            if group.name == bit.name and len(group.parts) > 1:
                index, offset = self._packed_part(group, bit.bit)
        self._drafts[index].places.append((offset, position))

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

    def _operand(self, draft: _Draft) -> Operand:
        description, kind = self._description, draft.record
        fields = _runs(draft.places)
        where = f"${draft.name} of '{self._record.name}'"
        if _is_register(kind):
            number = description.class_number(kind)
            register_class = description.classes[number]
            if self._is_encoded and draft.tied_to == NONE:
                self._check_registers(register_class.members, draft, where)
            value_type = register_class.types[0] if register_class.types else VOID
            return Operand(
                draft.name, kind.name, value_type, number, None,
                draft.tied_to, draft.early_clobber, fields,
            )  # fmt: skip
        if kind.name == "unknown" or kind.is_a("PointerLikeRegClass"):
            raise Unsupported(f"has an operand of the kind '{kind.name}'", self._record.place)
        if not kind.is_a("Operand") or kind.get_dag("MIOperandInfo").items:
            raise self._record.error(f"{where} is a '{kind.name}', not an Operand or a register")
        if self._drafts.index(draft) < self.output_count:
            raise self._record.error(f"{where} is an output, so it must be a register")
        value_type = description.value_type(kind.get_record("Type")) or description.pointer_bits
        immediate = read_immediate(description, kind, bit_width(value_type), fields)
        bits = {bit for bit, _ in draft.places}
        if self._is_encoded and not bits and immediate.minimum != immediate.maximum:
            raise self._record.error(f"{where} has no bits in Inst")
        for bit in range(min(bits, default=0), max(bits, default=0)):
            if bit not in bits:
                raise self._record.error(f"bit {bit} of {where} has no place in Inst")
        if immediate.minimum > immediate.maximum:
            raise self._record.error(f"no value of '{kind.name}' fits in the bits of {where}")
        return Operand(draft.name, kind.name, value_type, NONE, immediate, NONE, False, fields)

    def _check_registers(self, members: tuple[int, ...], draft: _Draft, where: str) -> None:
        mask = sum({1 << bit for bit, _ in draft.places})
        names: dict[int, str] = {}
        for member in members:
            register = self._description.registers[member]
            other = names.setdefault(register.encoding & mask, register.name)
            if other != register.name:
                if not mask:
                    raise self._record.error(f"{where} has no bits in Inst")
                raise self._record.error(
                    f"the bits of {where} are the same for '{other}' and '{register.name}': "
                    "widen the field, narrow the class, or set their HWEncoding"
                )


def _is_register(kind: Record) -> bool:
    return kind.is_a("RegisterClass") or kind.is_a("RegisterOperand")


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
