"""The last step to an object: what waited for a symbol becomes bits, or else a relocation.

A value is known if it is a number, or a distance that no linker changes: between two labels of one
section, or from an instruction to a local label of its section, with nothing relaxable between.
"""

from typing import final

from targetsmith.mc.encoding.coding import Coding
from targetsmith.mc.encoding.encoder import Fixup, transform_number
from targetsmith.mc.encoding.fields import immediate_of
from targetsmith.mc.encoding.leb128 import encode_leb128
from targetsmith.mc.encoding.patching import Patcher, holes_of
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import ABSOLUTE, Relocation, Symbol
from targetsmith.mc.streamer import Origin
from targetsmith.mc.streamers.fragments import (
    Branch,
    Datum,
    Distance,
    Fragment,
    Gap,
    OpenSection,
    Operand,
    Padding,
    Request,
    Spot,
)
from targetsmith.mc.streamers.symbol_table import SymbolTable, Terms
from targetsmith.support.errors import InputError, Note
from targetsmith.target import assembly
from targetsmith.target.assembly import RelocationType
from targetsmith.target.model import NONE, takes
from targetsmith.target.target import Target


@final
class Resolver:
    def __init__(self, target: Target, table: SymbolTable) -> None:
        self.origin: Origin | None = None
        """Of the item at hand."""
        self.nothing = Symbol("")
        """The symbol of a relocation that has none."""
        self.nothing.state = ABSOLUTE
        self._target = target
        self._assembly = target.assembly
        self._table = table
        self._patcher = Patcher(target)
        self._buffer = bytearray()
        self._relocations: list[Relocation] = []
        self._known_distances: dict[tuple[OpenSection, int], int] = {}
        """By the place of an instruction that takes a part of one."""

    def bind(self, fragment: Fragment) -> None:
        """Find the labels that its size depends on."""
        self.origin = fragment.origin
        spots = self._table.spots
        if isinstance(fragment, Branch) and fragment.index != NONE:
            terms = self._table.terms(fragment.destination())
            if terms.minus is not None:
                fragment.index = NONE
            elif terms.symbol is not None:
                fragment.goal, fragment.addend = (
                    self._near(terms.symbol, fragment.spot),
                    terms.number,
                )
        elif isinstance(fragment, Distance):
            terms = self._table.terms(fragment.value)
            fragment.addend = terms.number
            if terms.symbol is not None or terms.minus is not None:
                end = None if terms.symbol is None else spots.get(terms.symbol)
                start = None if terms.minus is None else spots.get(terms.minus)
                if end is None or start is None or end.part is not start.part:
                    raise InputError("LEB128 holds a number, or a distance within one section")
                fragment.goal, fragment.start = end, start
        elif isinstance(fragment, Gap):
            terms = self._table.terms(fragment.end)
            fragment.addend = terms.number
            if terms.symbol is not None or terms.minus is not None:
                goal = None if terms.symbol is None else spots.get(terms.symbol)
                if goal is None or goal.part is not fragment.spot.part or terms.minus is not None:
                    raise InputError(".org needs a number, or a label of this section")
                fragment.goal = goal

    def measure(self, part: OpenSection) -> None:
        """Before any section is finished: find the distances that instructions take in parts."""
        for item in part.items:
            if isinstance(item, Operand) and item.fixup.expression.transform != NONE:
                kind = item.coding.relocation(item.fixup)
                if kind is None or not kind.pc_relative or kind.value != assembly.ADDRESS:
                    continue
                self.origin = item.origin
                terms = self._table.terms(item.fixup.expression)
                if item.coding.relaxes or terms.symbol is None or terms.minus is not None:
                    continue
                goal = self._near(terms.symbol, item.spot)
                if goal is not None and goal.stays_with(item.spot) and not kind.anchors:
                    offset = item.spot.offset() + item.fixup.offset
                    distance = goal.address() + terms.number - offset // part.unit_bytes
                    self._known_distances[part, offset] = distance

    def finish(self, part: OpenSection) -> None:
        for fragment in part.fragments:
            self.origin = fragment.origin
            if isinstance(fragment, Gap):
                _check_gap(fragment)
        if not part.has_bytes:
            part.section.zeros += part.sums[-1]
            return
        self._relocations = part.section.relocations
        self._buffer = part.joined(_contents)
        for item in part.items:
            self.origin = item.origin
            if isinstance(item, Operand):
                self._operand(item.spot, item.fixup, item.coding)
            elif isinstance(item, Branch):
                self._branch(item)
            elif isinstance(item, Datum):
                self._datum(item)
            elif isinstance(item, Distance):
                self._distance(item)
            elif isinstance(item, Request):
                self._request(item)
            elif isinstance(item, Padding) and item.is_for_linker():
                self._hint(item.spot.offset(), self._assembly.relaxation.alignment, item.size)
        self._relocations.sort(key=lambda relocation: relocation.offset)
        part.section.data = bytes(self._buffer)

    def _near(self, symbol: Symbol, spot: Spot) -> Spot | None:
        """Where a symbol is, if it is in the same section and nothing can take its place."""
        goal = self._table.spots.get(symbol)
        if goal is None or goal.part is not spot.part or symbol.binding != elf.LOCAL:
            return None
        return None if symbol.type == elf.INDIRECT_FUNCTION else goal

    def _branch(self, branch: Branch) -> None:
        offset, encoder = branch.spot.offset(), branch.coding.encoder
        instructions, goal = branch.instructions, branch.goal
        if branch.index != NONE and goal is not None and not branch.coding.relaxes:
            first, distance = instructions[0], branch.distance()
            immediate = immediate_of(first.instruction.operands[branch.index])
            if goal.stays_with(branch.spot) and takes(immediate, distance):
                instructions = [MCInstruction(first.instruction, first.operands.copy())]
                instructions[0].operands[branch.index] = distance
        fixups: list[Fixup] = []
        data = b""
        for instruction in instructions:
            data += encoder.encode_at(instruction, len(data), fixups)
        self._buffer[offset : offset + len(data)] = data
        for fixup in fixups:
            self._operand(branch.spot, fixup, branch.coding)

    def _operand(self, spot: Spot, fixup: Fixup, coding: Coding) -> None:
        expression, instruction = fixup.expression, fixup.instruction
        operand, offset = instruction.operands[fixup.operand], spot.offset() + fixup.offset
        immediate = immediate_of(operand)
        is_relative = immediate.pc_relative and expression.transform == NONE
        written = self._table.terms(expression)
        terms = self._table.folded(written)
        symbol, number = terms.symbol, terms.number
        if terms.minus is not None:
            raise self._not_a_number(expression.symbol, terms)
        kind = coding.relocation(fixup)
        if symbol is None and written.minus is None and kind is not None and kind.pc_relative:
            symbol = self._table.named(expression.symbol)  # it stands for a fixed address
            number -= symbol.value
        distance = None if kind is None else self._known_distance(spot.part, offset, kind, terms)
        if distance is not None:
            number = distance
        elif symbol is not None:
            number -= immediate.pc_offset if is_relative else 0
            goal = self._near(symbol, spot) if is_relative else None
            relaxes = coding.relaxes and not spot.part.is_rigid
            if kind is not None and (goal is None or relaxes or not goal.stays_with(spot)):
                self._relocate(offset, kind, symbol, number)
                if relaxes and kind.is_relaxable:
                    self._hint(offset, coding.assembly.relaxation.marker, 0)
                return
            if goal is None:
                goal = self._table.spots.get(symbol) if is_relative else None
            if goal is None or goal.part is not spot.part:
                note = Note("declare a Relocation for that operand", instruction.place)
                message = f"no relocation puts '{symbol.name}' in ${operand.name}"
                raise InputError(f"{message} of {instruction.name}", None, [note])
            number += goal.address() - offset // spot.part.unit_bytes
        try:
            self._patcher.fill(self._buffer, offset, holes_of(coding.assembly, fixup), number)
        except InputError as error:
            what = "the distance to" if is_relative else "the value of"
            raise InputError(f"{what} '{expression.symbol}' {error.message}") from None

    def _known_distance(
        self, part: OpenSection, offset: int, kind: RelocationType, terms: Terms
    ) -> int | None:
        if not kind.anchors:
            return self._known_distances.get((part, offset))
        anchor = None if terms.symbol is None else self._table.spots.get(terms.symbol)
        return None if anchor is None else self._known_distances.get((anchor.part, anchor.offset()))

    def _not_a_number(self, name: str, terms: Terms) -> InputError:
        assert terms.minus is not None
        if self._table.folded(terms, even_if_relaxed=True).minus is None:
            return InputError(
                f"the linker may shorten the code from '{terms.minus.name}' to '{name}'"
            )
        return InputError(f"'{name}' and '{terms.minus.name}' are not in one section")

    def _datum(self, datum: Datum) -> None:
        name, offset, part = datum.value.symbol, datum.spot.offset(), datum.value.transform
        terms = self._table.folded(self._table.terms(datum.value))
        symbol, minus, number = terms.symbol, terms.minus, terms.number
        if symbol is None and minus is None and (part == NONE or self._takes_pointer(part)):
            number = number if part == NONE else transform_number(self._target, part, number)
            try:
                self._patcher.store(self._buffer, offset, datum.size, number)
            except InputError as error:
                raise InputError(f"the value of '{name}' {error.message}") from None
            return
        kind = self._assembly.data_relocations.get((datum.size, minus is not None, part))
        if minus is not None:
            start = self._table.spots.get(minus)
            if kind is None or start is None or not start.stays_with(datum.spot):
                self._difference(offset, datum.size, name, terms)
                return
            number += datum.spot.address() - start.address()
        if part != NONE and (kind is None or symbol is None):
            raise InputError(f"{datum.size} bytes of data cannot hold that part of '{name}'")
        if kind is None or symbol is None:
            what = "a distance" if minus is not None else "an address"
            raise InputError(f"the target has no DataRelocation for {what} in {datum.size} bytes")
        if minus is None and part == NONE and not datum.spot.part.header.flags & elf.ALLOCATE:
            symbol, number = self._table.from_section_start(symbol, number)
        self._relocate(offset, self._assembly.relocations[kind], symbol, number)

    def _takes_pointer(self, transform: int) -> bool:
        return self._target.transforms[transform].takes_pointer

    def _distance(self, distance: Distance) -> None:
        terms = self._table.folded(self._table.terms(distance.value))
        if terms.minus is not None:
            if distance.is_signed:
                raise self._not_a_number(distance.value.symbol, terms)
            self._difference(distance.spot.offset(), 0, distance.value.symbol, terms)

    def _difference(self, offset: int, size: int, name: str, terms: Terms) -> None:
        pair = self._assembly.differences.get(size)
        if pair is None or terms.symbol is None or terms.minus is None:
            raise self._not_a_number(name, terms)
        kinds = self._assembly.relocations
        self._relocate(offset, kinds[pair[0]], terms.symbol, terms.number)
        self._relocate(offset, kinds[pair[1]], terms.minus, 0)

    def _request(self, request: Request) -> None:
        at, value = self._table.terms(request.at), self._table.terms(request.value)
        offset, kind = at.number, self._assembly.relocations.get(request.number)
        if at.symbol is not None:
            spot = self._table.spots.get(at.symbol)
            offset = (
                -1 if spot is None or spot.part is not request.spot.part else offset + spot.offset()
            )
        size = 0 if kind is None else kind.size
        if at.minus is not None or not 0 <= offset <= len(self._buffer) - size:
            raise InputError("the place of the relocation is not in this section")
        if value.minus is not None:
            raise InputError("a relocation cannot subtract a symbol")
        if value.symbol is None:
            self._hint(offset, request.number, value.number)
        else:
            self._relocate(
                offset, kind or RelocationType(request.number, "", 0), value.symbol, value.number
            )

    def _hint(self, offset: int, number: int, addend: int) -> None:
        self._table.relocated.add(self.nothing)
        self._relocations.append(Relocation(offset, number, self.nothing, addend))

    def _relocate(self, offset: int, kind: RelocationType, symbol: Symbol, addend: int) -> None:
        self._table.use(symbol)
        if kind.thread_relative or kind.value > assembly.GOT_ENTRY:
            symbol.type = elf.THREAD_OBJECT
        self._relocations.append(Relocation(offset, kind.number, symbol, addend))


def _check_gap(gap: Gap) -> None:
    start, end = gap.spot.offset(), gap.end_offset()
    if end < start:
        raise InputError(f".org cannot move back from {start} to {end}")
    if end != start + gap.size:
        raise InputError(".org cannot depend on a label that it moves")


def _contents(fragment: Fragment) -> bytes:
    """A branch is encoded later, with its fixups."""
    if isinstance(fragment, Padding):
        return fragment.contents()
    if isinstance(fragment, Distance):
        return encode_leb128(fragment.number(), fragment.is_signed, fragment.size)[: fragment.size]
    return bytes([fragment.fill if isinstance(fragment, Gap) else 0]) * fragment.size
