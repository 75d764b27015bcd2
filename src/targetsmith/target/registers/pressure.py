"""Register pressure as LLVM's scheduler counts it: weights of units, and sets of units.

Registers that share an allocatable class, directly or through others, form a family and must all
weigh the same. A light one gets a heavier unit or, if its unit is spoken for, a further unit that
exists only as weight. The pressure sets are the classes' units, and the unions of those that
overlap, without the ones that nearly equal a larger one.
"""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError, Place
from targetsmith.target.registers.classes import RegisterClass
from targetsmith.target.registers.inference import ClassGraph
from targetsmith.target.registers.parts import Register, mask_of, set_bits

_NEARLY_EQUAL: Final = 3
"""A set gives way to a superset that has fewer further units than this."""


@final
class _Family:
    def __init__(self) -> None:
        self.weight = 0
        self.fixed_units: set[int] = set()
        """Units that alone give a member the family's weight."""


@final
class Weights:
    def __init__(self, graph: ClassGraph) -> None:
        bank = graph.bank
        self._bank = bank
        self.of_unit = [0] * len(bank.units)
        """The further units follow the bank's."""
        self.units: list[list[int]] = [[], *[register.units for register in bank.registers]]
        """By register number, with the further units."""
        self._families = _families([node.register_class for node in graph.nodes])
        for register in self._families:
            for unit in register.units:
                self.of_unit[unit] = 0 if bank.units[unit].is_artificial else 1
        self._reweigh(list(self._families))
        self._visited: set[Register] = set()
        self._taken: set[int] = set()
        for _ in range(len(bank.units) + 1):
            if not self._balance_all():
                return
        raise InputError("the weights of the registers do not settle", Place(bank.records.path))

    def of_register(self, register: Register) -> int:
        return self.total(self.units[register.number])

    def total(self, units: list[int]) -> int:
        return sum([self.of_unit[unit] for unit in units])

    def _reweigh(self, changed: list[Register]) -> None:
        members = [register for register in changed if register in self._families]
        for register in members:
            family = self._families[register]
            family.weight = max(family.weight, self.of_register(register))
        for register in members:
            family, units = self._families[register], self.units[register.number]
            if len(units) == 1 and self.of_register(register) == family.weight:
                family.fixed_units.add(units[0])

    def _balance_all(self) -> bool:
        changed = False
        for register in self._bank.registers:
            self._visited, self._taken = set(), set()
            changed = self._balance(register) or changed
        return changed

    def _balance(self, register: Register) -> bool:
        """Bring a register up to its family's weight, after its parts."""
        self._visited.add(register)
        changed = False
        for part in register.parts.values():
            if part not in self._visited:
                changed = self._balance(part) or changed
        if len(self.of_unit) > len(self._bank.units):
            self._take_further_units(register)
        family = self._families.get(register)
        if family is not None and family.weight > self.of_register(register):
            changed = self._add_weight(register, family) or changed
        if len(self.units[register.number]) == 1 or not register.parts:
            self._taken.update(self.units[register.number])
        return changed

    def _take_further_units(self, register: Register) -> None:
        real = len(self._bank.units)
        own = self.units[register.number]
        further: set[int] = set()
        for part in register.parts.values():
            units = self.units[part.number]
            if units[-1] >= real:
                further.update(units[len(part.units) :])
        if not further.issubset(own):
            self.units[register.number] = sorted(further.union(own))
            self._reweigh([register])

    def _add_weight(self, register: Register, family: _Family) -> bool:
        missing = family.weight - self.of_register(register)
        units = self.units[register.number]
        unit = units[0]
        if len(units) > 1 or unit in self._taken or unit in family.fixed_units:
            self.units[register.number] = [*units, len(self.of_unit)]
            self.of_unit.append(missing)
            return True
        if self._bank.units[unit].is_artificial:
            return False
        self.of_unit[unit] += missing
        roots = self._bank.units[unit].roots
        self._reweigh([each for root in roots for each in [root, *root.super_registers]])
        return True


def _families(classes: list[RegisterClass]) -> dict[Register, _Family]:
    masks: list[int] = []
    members: dict[int, Register] = {}
    for each in classes:
        if each.is_allocatable and each.members:
            members.update({member.number: member for member in each.members})
            joined = each.mask | sum([mask for mask in masks if mask & each.mask])
            masks = [mask for mask in masks if not mask & joined] + [joined]
    families: dict[Register, _Family] = {}
    for mask in masks:
        families.update(dict.fromkeys([members[number] for number in set_bits(mask)], _Family()))
    return families


@final
class PressureSet:
    def __init__(self, name: str, mask: int) -> None:
        self.name = name
        self.mask = mask
        self.units = set_bits(mask)


def _unit_count(pressure_set: PressureSet) -> int:
    return len(pressure_set.units)


@final
class Pressure:
    def __init__(self, graph: ClassGraph) -> None:
        self.weights = Weights(graph)
        self._bank = graph.bank
        classes = [node.register_class for node in graph.nodes]
        self._class_units = {each: self._units_of(each) for each in classes}
        found: dict[int, PressureSet] = {}
        for each, mask in self._class_units.items():
            is_wanted = each.record.optional_bool("GeneratePressureSet") is not False
            if each.is_allocatable and is_wanted and mask and mask not in found:
                found[mask] = PressureSet(each.name, mask)
        if not found:
            message = "there is no pressure set: no allocatable register class has members"
            raise InputError(message, Place(graph.bank.records.path))
        joined = self._pruned(_with_unions(self._pruned(list(found.values()))))
        self.sets = sorted(joined, key=_unit_count)

    def _units_of(self, register_class: RegisterClass) -> int:
        real = self._bank.units
        units: set[int] = set()
        for member in register_class.members:
            units.update(self.weights.units[member.number])
        return mask_of(
            [unit for unit in units if unit >= len(real) or not real[unit].is_artificial]
        )

    def _pruned(self, sets: list[PressureSet]) -> list[PressureSet]:
        kept: list[PressureSet] = []
        for small in sets:
            large = next((other for other in sets if self._absorbs(other, small)), None)
            if large is None:
                kept.append(small)
            elif len(small.name) < len(large.name):
                large.name = small.name
        return kept

    def _absorbs(self, large: PressureSet, small: PressureSet) -> bool:
        weight = self.weights.of_unit
        return (
            0 < len(large.units) - len(small.units) < _NEARLY_EQUAL
            and small.mask & large.mask == small.mask
            and weight[small.units[0]] == weight[large.units[0]] == weight[large.units[-1]]
        )

    def class_weight(self, register_class: RegisterClass) -> int:
        """What one member weighs."""
        given = None if register_class.is_inferred else register_class.record.optional_int("Weight")
        if given is not None:
            return given
        if register_class.is_artificial:
            return 0
        first = self._bank.registers[set_bits(register_class.mask)[0] - 1]
        return self.weights.of_register(first)

    def class_limit(self, register_class: RegisterClass) -> int:
        """What all its units weigh."""
        if register_class.is_artificial:
            return 0
        return self.weights.total(set_bits(self._class_units[register_class]))

    def sets_of_class(self, register_class: RegisterClass) -> list[int]:
        mask = self._class_units[register_class]
        return self._sets_with(mask) if register_class.is_allocatable and mask else []

    def sets_of_unit(self, unit: int) -> list[int]:
        return self._sets_with(1 << unit)

    def _sets_with(self, mask: int) -> list[int]:
        return [number for number, each in enumerate(self.sets) if each.mask & mask == mask]


def _with_unions(sets: list[PressureSet]) -> list[PressureSet]:
    found = {each.mask: each for each in sets}
    for position, first in enumerate(sets):
        for second in sets[position + 1 :]:
            union = first.mask | second.mask
            if first.mask & second.mask and union not in found:
                found[union] = PressureSet(f"{first.name}_with_{second.name}", union)
    return list(found.values())
