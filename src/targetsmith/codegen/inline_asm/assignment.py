"""Find registers for all operands of a statement at once.

The allocator takes one range at a time, and could paint itself into a corner. So a search first
finds a whole assignment, or why there is none. Operands that are sure of a register whatever the
others get are left to the allocator; otherwise all are pinned to what the search found.

The search takes the need with the fewest choices first, and the choice that costs the others least.
Counting the register units that each group of needs has left (Hall's condition) ends hopeless
branches at once, so for nested classes and aligned groups it hardly ever goes back. Where runs may
start anywhere, an early mistake can cost long, so the search starts anew in shuffled orders. Only
the first attempt also tries to leave values in the registers in which they arrive.
"""

from random import Random
from typing import Final, TypeVar, final

from targetsmith.codegen.inline_asm.statement import Need, Registers
from targetsmith.codegen.machine.physical import units_of
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target.model import NONE

_T = TypeVar("_T")
MOST_ATTEMPTS: Final = 50
STEPS_PER_NEED: Final = 5
"""In one attempt."""


def _meet(first: Need, second: Need) -> bool:
    """Whether two needs hold their registers at the same moment."""
    both_before = (first.is_input or first.is_early) and (second.is_input or second.is_early)
    return both_before or (first.is_output and second.is_output)


@final
class _Open:
    """A need with the choices that are left, each with its units."""

    def __init__(self, need: Need, choices: list[tuple[Registers, int]]) -> None:
        self.need = need
        self.choices = choices
        self.units = 0
        for _, units in choices:
            self.units |= units
        self.size = min([units.bit_count() for _, units in choices], default=1)

    def beside(self, other: Need, taken: int) -> "_Open":
        if not taken & self.units or not _meet(self.need, other):
            return self
        return _Open(self.need, [each for each in self.choices if not each[1] & taken])

    def lost_to(self, taken: int) -> int:
        return len([units for _, units in self.choices if units & taken])


@final
class Assignment:
    """`unusable` are the registers that only an operand which names one may have, as a bit set."""

    def __init__(self, registers: RegisterFile, needs: list[Need], unusable: int) -> None:
        self._registers = registers
        self._steps_left = 0
        self._shuffler: Random | None = None
        self._needs = [_Open(need, self._usable(need, unusable)) for need in needs]
        self.rivals = _crowd(self._needs)
        """Needs that cannot all be met, or none."""
        self._hinted = units_of(registers, [need.hint for need in needs if need.hint != NONE])
        if not self.rivals and not self._attempt():
            self.rivals = needs

    def _attempt(self) -> bool:
        for attempt in range(MOST_ATTEMPTS):
            self._steps_left = STEPS_PER_NEED * (len(self._needs) + 10)
            if self._search(self._needs):
                return True
            if self._steps_left > 0:  # everything was tried
                break
            self._hinted, self._shuffler = 0, Random(attempt)
        return False

    def _usable(self, need: Need, unusable: int) -> list[tuple[Registers, int]]:
        return [
            (choice, units_of(self._registers, list(choice)))
            for choice in need.choices
            if need.is_pinned or not any(unusable >> each & 1 for each in choice)
        ]

    def _search(self, pending: list[_Open]) -> bool:
        if not pending:
            return True
        first = min(self._shuffled(pending), key=self._urgency)
        others = [each for each in pending if each is not first]
        rivals = {each.units: each for each in others if _meet(first.need, each.need)}

        def rank(choice: tuple[Registers, int]) -> tuple[int, float]:
            moves = 0 if not choice[1] & self._hinted else -1 if choice[0][0] == hint else 1
            return moves, sum([r.lost_to(choice[1]) / len(r.choices) for r in rivals.values()])

        hint = first.need.hint
        for registers, units in sorted(self._shuffled(first.choices), key=rank):
            self._steps_left -= 1
            if self._steps_left <= 0:
                return False
            first.need.registers = registers
            rest = [each.beside(first.need, units) for each in others]
            if not _crowd(rest) and self._search(rest):
                return True
        return False

    def _urgency(self, each: _Open) -> tuple[bool, int, int]:
        """After a failure, those that hold their registers throughout come before the others."""
        need = each.need
        lasts = len(each.choices) == 1 or (need.is_output and (need.is_input or need.is_early))
        return self._shuffler is not None and not lasts, len(each.choices), -each.size

    def _shuffled(self, items: list[_T]) -> list[_T]:
        return items if self._shuffler is None else self._shuffler.sample(items, len(items))

    def pin(self) -> None:
        """Fix the needs that the allocator cannot be trusted with."""
        allocatable, free = self._registers.allocatable, self._needs
        for need in [each.need for each in self._needs]:
            is_settled = need.is_pinned or len(need.choices) == 1
            if is_settled or need.count > 1 or not allocatable >> need.registers[0] & 1:
                need.is_pinned = True
                taken = units_of(self._registers, list(need.registers))
                free = [each.beside(need, taken) for each in free if each.need is not need]
        is_tight = any(_may_starve(each, free) for each in free)
        for each in free:
            each.need.is_pinned = is_tight


def _may_starve(hungry: _Open, everyone: list[_Open]) -> bool:
    lost = 0
    for other in everyone:
        if other is not hungry and other.units & hungry.units and _meet(hungry.need, other.need):
            is_alike = other.choices == hungry.choices and other.size == 1
            lost += 1 if is_alike else max([hungry.lost_to(units) for _, units in other.choices])
    return lost >= len(hungry.choices)


def _crowd(pending: list[_Open]) -> list[Need]:
    """Needs that want more units at one moment than they have to choose from."""
    before = [each for each in pending if each.need.is_input or each.need.is_early]
    after = [each for each in pending if each.need.is_output]
    for moment in (before, after):
        for units in sorted({each.units for each in moment}, key=lambda units: units.bit_count()):
            within = [each for each in moment if not each.units & ~units]
            if sum([each.size for each in within]) > units.bit_count():
                return [each.need for each in within]
    return []
