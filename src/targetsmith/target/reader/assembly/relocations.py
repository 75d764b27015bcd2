"""Relocation types, from the records or made up, and which operands each of them serves.

Operands that are encoded alike have the same *shape*, and share their relocations.
"""

from typing import Final, NamedTuple, final

from targetsmith.tablegen import Record
from targetsmith.target import assembly
from targetsmith.target.assembly import Hole, Relaxation, RelocationType
from targetsmith.target.model import FROM_VARIABLE, NONE, Field, Instruction, code_space
from targetsmith.target.reader.description import MAX_NESTING, Description

_HIGHEST_NUMBER: Final = 255


class _Site(NamedTuple):
    """An operand that may hold an address, or this part of one."""

    instruction: Instruction
    operand: int
    transform: int
    holes: tuple[Hole, ...]
    pc_relative: bool


@final
class Relocations:
    def __init__(self, description: Description) -> None:
        self.description = description
        self.unit_bytes = code_space(description.spaces).unit_bytes
        self.types: dict[int, RelocationType] = {}
        self.of_operands: dict[tuple[int, int, int], int] = {}
        self.of_data: dict[tuple[int, bool, int], int] = {}
        self.spans: dict[tuple[int, int], tuple[Hole, ...]] = {}
        object_format = description.last("ObjectFormat")
        self.has_addends = object_format is None or object_format.get_bool("HasAddends")
        self.relaxation = self._read_relaxation()
        self.is_made_up = not description.records.derived_in_order("Relocation")
        self.by_shape: dict[object, int] = {}
        self.parts_of: dict[tuple[Field, ...], list[int]] = {}
        """The transforms that declared relocations put into these fields."""
        for record in description.active("IgnoredRelocation"):
            self._add(record, RelocationType(record.get_int("Number"), record.name, 0))
        for record in description.active("DataRelocation"):
            self._read_data(record)
        for record in description.active("Relocation"):
            self._read(record)
        if not description.records.derived_in_order("DataRelocation"):
            self._make_up_data()
        self._serve_operands()
        self._serve_pointers()

    def differences(self) -> dict[int, tuple[int, int]]:
        found = {
            (0 if kind.is_leb128 else kind.size, kind.operation): kind.number
            for kind in self.types.values()
            if not kind.bits
        }
        pairs = {}
        for (size, operation), number in found.items():
            first = found.get((size, assembly.ADD), found.get((size, assembly.SET)))
            if operation == assembly.SUBTRACT and first is not None:
                pairs[size] = (first, number)
        return pairs

    def _read_relaxation(self) -> Relaxation:
        records = self.description.records.derived_in_order("LinkerRelaxation")
        if not records:
            return Relaxation(NONE, NONE, False, 0)
        record = records[-1]
        marker, alignment = record.get_record("Marker"), record.get_record("Alignment")
        return Relaxation(
            marker.get_int("Number"),
            alignment.get_int("Number"),
            self.description.holds(record),
            record.get_int("SmallestPadding"),
        )

    def _part(self, record: Record) -> int:
        description, part = self.description, record.get_record("Part")
        transform = NONE if part.name == "NOOP_SDNodeXForm" else description.transform_number(part)
        if transform != NONE and not description.transforms[transform].syntax:
            raise record.error(f"'{part.name}' is not an AddressPart")
        return transform

    def _add(self, record: Record, kind: RelocationType) -> None:
        if not 0 <= kind.number <= _HIGHEST_NUMBER:
            raise record.error(f"a relocation's number is from 0 to {_HIGHEST_NUMBER}")
        if kind.number in self.types:
            raise record.error(f"'{self.types[kind.number].name}' has this number too")
        self.types[kind.number] = kind

    def _read_data(self, record: Record) -> None:
        number, size = record.get_int("Number"), record.get_int("Size")
        is_relative = record.get_bool("IsPCRelative")
        is_leb128, bits = record.get_bool("IsLEB128"), record.get_int("Bits")
        if size not in (1, 2, 4, 8) or not 0 <= bits < size * 8:
            raise record.error("a relocation of data has 1, 2, 4 or 8 bytes, and fewer Bits")
        kind = RelocationType(
            number,
            record.name,
            size,
            pc_relative=is_relative,
            value=record.get_record("Value").get_int("Kind"),
            operation=record.get_record("Operation").get_int("Kind"),
            bits=bits,
            is_leb128=is_leb128,
            directive=record.get_str("Directive").lower(),
        )
        self._add(record, kind)
        part = self._part(record)
        if kind.operation == assembly.STORE and not (bits or is_leb128):
            self.of_data.setdefault((size, is_relative and part == NONE, part), number)

    def _read(self, record: Record) -> None:
        description, site = self.description, self._declared_site(record)
        if site is None:
            return
        if not self.has_addends and len(site.holes) > 1:
            raise record.error("without HasAddends, a relocation cannot span instructions")
        reach, partner = record.optional_record("Reach"), record.optional_record("CompletedBy")
        tests = () if reach is None else description.tests(reach, description.pointer_bits)
        if partner is not None and partner.is_set("CompletedBy"):
            raise record.error(f"'{partner.name}' is not complete itself", "CompletedBy")
        if not 0 <= record.get_int("AddendShift") < 64:
            raise record.error("the shift is from 0 to 63", "AddendShift")
        kind = RelocationType(
            record.get_int("Number"),
            record.name,
            site.instruction.size * self.unit_bytes if site.holes else 0,
            site.holes,
            site.pc_relative or record.get_bool("IsPCRelative"),
            record.get_bool("IsThreadRelative"),
            record.get_bool("IsInRegion"),
            tests[0] if tests else None,
            record.get_int("AddendShift"),
            NONE if partner is None else partner.get_int("Number"),
            tuple(
                [
                    r.get_int("Number")
                    for r in record.get_records("ValueFrom")
                    if description.holds(r)
                ]
            ),
            value=record.get_record("Value").get_int("Kind"),
            is_relaxable=record.get_bool("IsRelaxable"),
        )
        self._add(record, kind)
        if site.holes:
            self.by_shape.setdefault(self._shape(site), kind.number)
            if site.transform != NONE:
                self.parts_of.setdefault(site.holes[0].operand.fields, []).append(site.transform)
        else:
            self.spans[site.instruction.number, site.operand] = ()
            self.of_operands[site.instruction.number, site.operand, site.transform] = kind.number

    def _declared_site(self, record: Record) -> _Site | None:
        description = self.description
        number = description.instruction_number(record.get_record("Instr"))
        instruction, name = description.instructions[number], record.get_str("OperandName")
        transform = self._part(record)
        for index in description.variables(number).get(name, []):
            if record.is_a("MarkerRelocation") and instruction.is_pseudo:
                return _Site(instruction, index, transform, (), False)
            site = self._site(instruction, index, transform)
            if site is not None:
                return site
        if instruction.unavailable:
            return None
        raise record.error(f"'{instruction.name}' encodes no immediate named ${name}")

    def _site(self, instruction: Instruction, index: int, transform: int) -> _Site | None:
        immediate = instruction.operands[index].immediate
        if immediate is None or (instruction.is_pseudo and transform != NONE):
            return None
        holes = self._holes(instruction, index, 0, () if transform == NONE else (transform,), 0)
        if not holes:
            return None
        return _Site(instruction, index, transform, tuple(holes), immediate.pc_relative)

    def _holes(
        self, instruction: Instruction, index: int, at: int, transforms: tuple[int, ...], depth: int
    ) -> list[Hole]:
        operand, size = instruction.operands[index], instruction.size * self.unit_bytes
        if not instruction.is_pseudo or depth > MAX_NESTING:
            is_encoded = operand.fields and operand.immediate is not None
            return [Hole(at, size, operand, transforms)] if is_encoded else []
        holes: list[Hole] = []
        for step in instruction.expansion:
            inner = self.description.instructions[step.instruction]
            for number, argument in enumerate(step.arguments):
                if argument.source == FROM_VARIABLE and argument.value == index:
                    holes += self._holes(
                        inner, number, at, transforms + argument.transforms, depth + 1
                    )
            at += inner.size * self.unit_bytes
        return holes

    def _shape(self, site: _Site) -> object:
        shape: list[object] = [site.pc_relative]
        for hole in site.holes:
            immediate = hole.operand.immediate
            assert immediate is not None
            shape += [hole.offset, hole.size, hole.operand.fields, hole.transforms]
            shape += [immediate.shift, immediate.bias]
            if self.is_made_up:
                shape.append(immediate)
            elif not hole.transforms and _width(hole) < hole.operand.type:
                shape.append(immediate.signed)
        return tuple(shape)

    def _make_up(self, name: str, kind: RelocationType) -> int | None:
        """Give a type the first free number, if there is one."""
        for number in range(1, _HIGHEST_NUMBER + 1):
            if number not in self.types:
                name = f"R_{self.description.name}_{name}".upper()
                self.types[number] = kind._replace(number=number, name=name)
                return number
        return None

    def _make_up_data(self) -> None:
        for is_relative in (False, True):
            for size in (1, 2, 4, 8):
                name = f"{size * 8}{'_PCREL' if is_relative else ''}"
                number = self._make_up(name, RelocationType(0, "", size, (), is_relative))
                if number is not None:
                    self.of_data[size, is_relative, NONE] = number

    def _sites(self) -> list[_Site]:
        """The widest first, as they deserve the numbers if those run out."""
        transforms = self.description.transforms
        parts = [each.number for each in transforms if each.syntax and not each.takes_pointer]
        sites = []
        for instruction in self.description.instructions:
            for index in range(len(instruction.operands)):
                whole = self._site(instruction, index, NONE)
                if whole is None:
                    continue
                sites.append(whole)
                if not (whole.pc_relative or instruction.is_pseudo):
                    fields = whole.holes[0].operand.fields
                    for part in parts if self.is_made_up else self.parts_of.get(fields, []):
                        hole = whole.holes[0]._replace(transforms=(part,))
                        sites.append(whole._replace(transform=part, holes=(hole,)))
        return sorted(sites, key=lambda site: -sum([_width(hole) for hole in site.holes]))

    def _serve_operands(self) -> None:
        abis = self.description.active("ABI")
        has_threads = any(abi.is_set("ThreadPointer") for abi in abis)
        for site in self._sites():
            instruction, shape = site.instruction, self._shape(site)
            number = self.by_shape.get(shape)
            if instruction.is_pseudo:
                if number is None and not _needs_whole_distance(site):
                    continue
                self.spans[instruction.number, site.operand] = site.holes
            if number is None and self.is_made_up:
                name = f"{instruction.name}_{instruction.operands[site.operand].name}"
                if site.transform != NONE:
                    name += "_" + self.description.transforms[site.transform].name
                size = instruction.size * self.unit_bytes
                kind = RelocationType(0, "", size, site.holes, site.pc_relative)
                number = self._make_up(name, kind._replace(relative_if_thread_local=has_threads))
            if number is not None:
                self.by_shape[shape] = number
                self.of_operands[instruction.number, site.operand, site.transform] = number

    def _serve_pointers(self) -> None:
        """Each type that stores an address, or a part of one, gets a twin for `%pointer`."""
        pointers = {t.plain: t.number for t in self.description.transforms if t.takes_pointer}
        twins: dict[int, int | None] = {}

        def twin(number: int) -> int | None:
            kind = self.types[number]
            if number not in twins and not kind.pc_relative:
                name = kind.name.upper().removeprefix(f"R_{self.description.name}_".upper())
                twins[number] = self._make_up(f"{name}_pointer", kind._replace(takes_pointer=True))
            return twins.get(number)

        for (size, is_relative, part), number in list(self.of_data.items()):
            if part in pointers and (other := twin(number)) is not None:
                self.of_data[size, is_relative, pointers[part]] = other
        for (instruction, operand, part), number in list(self.of_operands.items()):
            if part in pointers and (other := twin(number)) is not None:
                self.of_operands[instruction, operand, pointers[part]] = other


def _width(hole: Hole) -> int:
    return sum([field.width for field in hole.operand.fields])


def _needs_whole_distance(site: _Site) -> bool:
    """Whether the steps of a pseudo instruction take parts of a distance from its start."""
    immediates = [hole.operand.immediate for hole in site.holes]
    return site.pc_relative and not any(each and each.pc_relative for each in immediates)
