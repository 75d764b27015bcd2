"""Lane masks: one bit for each smallest sub-register index, and for the others their union."""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError, Place
from targetsmith.target.registers.bank import RegisterBank
from targetsmith.target.registers.parts import Register, SubRegisterIndex

LANES: Final = 64
ALL_LANES: Final = (1 << LANES) - 1


@final
class Lanes:
    def __init__(self, bank: RegisterBank) -> None:
        leaves = [index for index in bank.indices if not index.composites]
        if len(leaves) > LANES:
            message = f"'{leaves[LANES]}' needs a lane, and LLVM has only {LANES}"
            raise InputError(message, Place(bank.records.path))
        self._lanes = {index: lane for lane, index in enumerate(leaves)}
        self.masks = {index: 1 << lane for index, lane in self._lanes.items()}
        for index in bank.indices:
            self._gather(index)
        self.covering = ALL_LANES
        """The lanes of the indices that only covered registers have."""
        for index in bank.structure.uncovering:
            self.covering &= ~self.masks[index]

    def _gather(self, index: SubRegisterIndex) -> int:
        if index not in self.masks:
            self.masks[index] = ALL_LANES  # what an index that contains itself comes to
            mask = 0
            for composite in index.composites.values():
                mask |= self._gather(composite)
            self.masks[index] = mask
        return self.masks[index]

    def rotations(self, index: SubRegisterIndex) -> list[tuple[int, int]]:
        """The steps (mask, rotation to the left) from the lanes of a part to those of its whole."""
        if not index.composites:
            return [(ALL_LANES, self._lanes[index])]
        masks: dict[int, int] = {}
        for leaf, lane in self._lanes.items():
            if leaf in index.composites:
                # A composite with parts of its own has no one lane; llvm-tblgen takes -1.
                rotation = (self._lanes.get(index.composites[leaf], -1) - lane) % LANES
                masks[rotation] = masks.get(rotation, 0) | 1 << lane
        if len(masks) <= 1:
            return [(ALL_LANES, next(iter(masks), 0))]
        return [(mask, rotation) for rotation, mask in masks.items()]

    def of_units(self, register: Register) -> list[int]:
        """The lanes of each unit of a register."""
        masks = dict.fromkeys(register.units, ALL_LANES)
        for index, part in register.parts.items():
            if not part.parts:
                for unit in part.units:
                    masks[unit] &= self.masks[index]
        return list(masks.values())
