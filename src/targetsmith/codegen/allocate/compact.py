"""Exchange the registers of ranges so that more instructions can be compressed.

Short forms take only some registers, or one register as both a source and the result. First each
range that has most to gain moves into such a register, if those in its way gain less and can go
elsewhere. Then results and sources are made to agree. No exchange adds a copy, a spill or a save.
"""

from typing import Final, final

from targetsmith.codegen.allocate.assign import Assigner
from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.ranges import Range
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, Instr
from targetsmith.codegen.machine.short_forms import ShortForm, ShortForms
from targetsmith.target.model import NONE

MOST_DISPLACED: Final = 12
"""Ranges that make way for one other."""


@final
class _Tie:
    def __init__(self, result: Range, source: Range) -> None:
        self.result = result
        self.source = source


@final
class Compactor:
    def __init__(self, liveness: Liveness, assigner: Assigner, forms: ShortForms) -> None:
        self._liveness = liveness
        self._registers = liveness.registers
        self._assigner = assigner
        self._forms = forms
        self._gains: dict[Range, int] = {}
        self._wanted: dict[Range, int] = {}
        self._ties: list[_Tie] = []
        self._pieces: dict[Range, dict[int, Range]] = {}

    def run(self) -> None:
        liveness = self._liveness
        for block in liveness.function.blocks:
            point = liveness.starts[block.number]
            for instr in block.code:
                point += 2
                self._survey(instr, point)
        gains = self._gains
        for live in sorted(gains, key=lambda each: -gains[each]):
            if not self._wanted[live] >> live.register & 1:
                self._promote(live)
        tied: set[Range] = set()
        for tie in self._ties:
            if self._agree(tie.result, tie.source, tied) or self._agree(
                tie.source, tie.result, tied
            ):
                tied.add(tie.result)
                tied.add(tie.source)

    def _survey(self, instr: Instr, point: int) -> None:
        is_first = True
        for form in self._forms.of(instr.opcode):
            if not form.may_suit(instr, self._registers.allocatable):
                continue
            if form.tied != NONE:
                result = self._range_at(instr, 0, point)
                source = self._range_at(instr, form.tied, point)
                if result is None or source is None:
                    continue
                if result is not source and source.points.contains(point + 1):
                    continue
                self._ties.append(_Tie(result, source))
            if is_first and form.is_narrow:
                self._note_wishes(form, instr, point)
            if form.tied == NONE:
                return
            is_first = False

    def _note_wishes(self, form: ShortForm, instr: Instr, point: int) -> None:
        for index, allowed in enumerate(form.allowed):
            live = self._range_at(instr, index, point)
            if live is not None:
                self._gains[live] = self._gains.get(live, 0) + 1
                self._wanted[live] = self._wanted.get(live, -1) & allowed

    def _range_at(self, instr: Instr, index: int, point: int) -> Range | None:
        """The range, or the piece of it, that holds a virtual register of an instruction."""
        is_result = index < len(instr.defs)
        register = instr.defs[index] if is_result else instr.uses[index - len(instr.defs)]
        if register < FIRST_VIRTUAL:
            return None
        live = self._liveness.range_of(register)
        if not live.is_split:
            return live
        if live not in self._pieces:
            placed = [piece for piece in live.pieces if piece.register != NONE]
            self._pieces[live] = {site: piece for piece in placed for site in piece.sites}
        return self._pieces[live].get(point + is_result)

    def _promote(self, live: Range) -> None:
        choices = self._assigner.choices(live) & self._wanted[live]
        best: list[Range] = []
        register, least = NONE, self._gains[live]
        for each in self._registers.orders[live.type] if choices else []:
            others = (
                self._assigner.in_the_way(live, each, MOST_DISPLACED)
                if choices >> each & 1
                else None
            )
            if others is not None:
                loss = sum([self._gains.get(other, 0) for other in others])
                if loss < least and all(self._assigner.choices(other) for other in others):
                    best, register, least = others, each, loss
                    if not others:
                        break
        if register != NONE:
            self._displace(live, register, best)

    def _displace(self, live: Range, register: int, others: list[Range]) -> None:
        """Or leave everything as it is, if one of the others then finds no register."""
        assigner, moved = self._assigner, [live, *others]
        before = [each.register for each in moved]
        choices = [assigner.choices(other) for other in others]
        for each in moved:
            assigner.release(each)
        assigner.assign(live, register)
        for other, allowed in zip(others, choices, strict=True):
            free = assigner.first_free(other, allowed & self._wanted.get(other, 0))
            free = assigner.first_free(other, allowed) if free == NONE else free
            if free == NONE:
                break
            assigner.assign(other, free)
        else:
            return
        for each in moved:
            if each.register != NONE:
                assigner.release(each)
        for each, old in zip(moved, before, strict=True):
            assigner.assign(each, old)

    def _agree(self, live: Range, other: Range, tied: set[Range]) -> bool:
        """Give `live` the register of `other`, unless that loses as much as it gains."""
        register, wanted = other.register, self._wanted.get(live, -1)
        if live.register == register:
            return True
        if live in tied or (wanted >> live.register & 1 and not wanted >> register & 1):
            return False
        assigner = self._assigner
        if not assigner.is_free(live, register) or not assigner.choices(live) >> register & 1:
            return False
        assigner.release(live)
        assigner.assign(live, register)
        return True
