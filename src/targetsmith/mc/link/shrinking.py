"""Cut the surplus of alignment padding, and shorten the instructions that objects mark for it.

Padding is marked with the most that could be needed; what is needed depends only on the offset in
the part, once that is as aligned as the padding asks. An instruction is shortened by the
description's records if its destination is in reach, and each round brings more into reach. Cutting
can also move two places apart, where alignment or a script holds one of them still. So at the end,
whatever no longer reaches is made long for good.
"""

from typing import Final, NamedTuple, final

from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.encoding.encoder import Encoder, instantiate
from targetsmith.mc.encoding.fields import immediate_of
from targetsmith.mc.instruction import Expression
from targetsmith.mc.link.layout import Layout
from targetsmith.mc.link.parts import Edit, Part
from targetsmith.mc.link.symbols import SymbolTable
from targetsmith.mc.objects.elf import EXECUTE
from targetsmith.mc.objects.files import MAX_ALIGNMENT, Relocation, Section
from targetsmith.target.linking import Shortening
from targetsmith.target.model import FROM_VARIABLE, NONE
from targetsmith.target.target import Target

_ROUNDS: Final = 3


class _Choice(NamedTuple):
    """What so many bytes can become, for a distance in this range."""

    size: int
    data: bytes
    relocation: int
    minimum: int
    maximum: int
    step: int

    def reaches(self, distance: int) -> bool:
        return self.minimum <= distance <= self.maximum and distance % self.step == 0


@final
class _Site:
    """Padding, or an instruction that may be shortened."""

    def __init__(self, relocation: Relocation, size: int, choices: list[_Choice]) -> None:
        self.relocation = relocation
        self.size = size
        self.is_padding = not choices
        self.choices = choices
        """The shortest first."""
        self.chosen: _Choice | None = None


def align_for_padding(part: Part, target: Target) -> None:
    number = target.assembly.relaxation.alignment
    for relocation in part.relocations if number != NONE else []:
        if relocation.number == number:
            room = len(part.section.data) - relocation.offset
            if not 0 <= relocation.addend <= min(room, MAX_ALIGNMENT - 1):
                raise part.error(relocation.offset, "the padding has an impossible length")
            part.alignment = max(part.alignment, 1 << relocation.addend.bit_length())


@final
class Shrinker:
    def __init__(self, target: Target, table: SymbolTable, shortens: bool) -> None:
        self._target = target
        self._table = table
        self._relaxation = target.assembly.relaxation
        shortens = shortens and not target.pipeline.gaps  # they are counted in instructions
        self._shortenings = target.linking.shortenings if shortens else {}
        self._decoder = Decoder(target)
        self._encoder = Encoder(target)
        self._code: dict[Section | None, Part] = {}
        self._known: dict[tuple[int, int, bytes], list[_Choice]] = {}

    def shrink(self, layout: Layout) -> None:
        """Leaves the layout placed."""
        sites: dict[Part, list[_Site]] = {}
        if self._relaxation.marker != NONE or self._relaxation.alignment != NONE:
            sites = {p: self._sites(p) for p in layout.parts if p.section.flags & EXECUTE}
        self._code = {part.section: part for part in sites}
        rounds, has_changed = 0, True
        while has_changed:
            for part, own in sites.items():
                self._edit(part, own)
            layout.place()
            rounds += 1
            has_changed = sum([self._choose(p, own, rounds) for p, own in sites.items()]) > 0
        for part, own in sites.items():
            _retype(part, own)

    def _sites(self, part: Part) -> list[_Site]:
        marked = {r.offset for r in part.relocations if r.number == self._relaxation.marker}
        sites: list[_Site] = []
        for relocation in part.relocations:
            if relocation.number == self._relaxation.alignment:
                sites.append(_Site(relocation, relocation.addend, []))
            elif relocation.number in self._shortenings and relocation.offset in marked:
                choices = self._choices(part, relocation)
                if choices:
                    sites.append(_Site(relocation, choices[0].size, choices))
        sites.sort(key=lambda site: site.relocation.offset)
        end = 0
        for site in sites:
            if site.relocation.offset < end:
                raise part.error(end, "relocations that shorten code overlap")
            end = site.relocation.offset + site.size
        return sites

    def _choices(self, part: Part, relocation: Relocation) -> list[_Choice]:
        kind = self._target.assembly.relocations.get(relocation.number)
        start = relocation.offset
        data = part.section.data[start : start + (0 if kind is None else kind.size)]
        key = (relocation.number, part.file.flags, data)
        if key not in self._known:
            found = [
                self._choice(shortening, data)
                for shortening in self._shortenings[relocation.number]
                if part.file.flags & shortening.flags == shortening.flags
            ]
            self._known[key] = [choice for choice in found if choice is not None]
        return self._known[key]

    def _choice(self, shortening: Shortening, data: bytes) -> _Choice | None:
        bound: dict[int, int | Expression] = {}
        offset = 0
        for step in shortening.long:
            found = self._decoder.decode(data, offset)
            if found is None or found.instruction.number != step.instruction:
                return None
            for index, argument in enumerate(step.arguments):
                value = found.operands[index]
                if argument.source == FROM_VARIABLE:
                    if bound.setdefault(argument.value, value) != value:
                        return None
                elif (
                    found.instruction.operands[index].immediate is None and value != argument.value
                ):
                    return None
            offset += found.instruction.size
        kind = self._target.assembly.relocations.get(shortening.relocation)
        if kind is None or not kind.pc_relative or offset != len(data):
            return None
        variables = [bound.get(index, 0) for index in range(max(bound, default=0) + 1)]
        short = self._encoder.encode(instantiate(self._target, shortening.short, variables))
        reach = immediate_of(kind.holes[0].operand)
        return _Choice(offset, short, kind.number, reach.minimum, reach.maximum, reach.step)

    def _choose(self, part: Part, sites: list[_Site], round: int) -> bool:
        """Gives whether anything changed its size."""
        has_changed = False
        for site in sites:
            if not site.choices or (site.chosen is None and round > _ROUNDS):
                continue
            symbol = self._table.resolve(site.relocation.symbol)
            home = self._code.get(symbol.section)
            if home is None:
                continue
            distance = home.address_of(symbol, site.relocation.addend)
            distance -= part.address + part.moved(site.relocation.offset)
            if site.chosen is not None and not site.chosen.reaches(distance):
                site.choices = site.choices[site.choices.index(site.chosen) + 1 :]
            elif round > _ROUNDS:
                continue
            best = next((choice for choice in site.choices if choice.reaches(distance)), None)
            has_changed |= best is not site.chosen
            site.chosen = best
        return has_changed

    def _edit(self, part: Part, sites: list[_Site]) -> None:
        edits: list[Edit] = []
        cut = 0
        for site in sites:
            offset = site.relocation.offset
            if site.chosen is not None:
                data = site.chosen.data
            elif not site.is_padding:
                continue
            else:
                needed = (cut - offset) % (1 << site.size.bit_length())
                if needed > site.size:
                    raise part.error(offset, "the padding is too short to align what follows")
                data = self._encoder.padding(needed)
            edits.append(Edit(offset, site.size, data))
            cut += site.size - len(data)
        part.set_edits(edits)


def _retype(part: Part, sites: list[_Site]) -> None:
    """Give shortened instructions their new relocations."""
    changed: dict[Relocation, Relocation] = {}
    for site in sites:
        if site.chosen is not None:
            old = site.relocation
            changed[old] = Relocation(old.offset, site.chosen.relocation, old.symbol, old.addend)
    if changed:
        part.relocations = [changed.get(each, each) for each in part.relocations]
