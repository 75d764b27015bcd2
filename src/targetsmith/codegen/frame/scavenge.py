"""Find registers for the temporaries that are needed after allocation.

Each lives for a few instructions of one block. Where no register is free, one that those
instructions do not touch is lent: stored in a slot that needs no temporary itself, and reloaded.
"""

from typing import Final, final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.frame.scalable import ScalablePart
from targetsmith.codegen.frame.sequences import Sequences, has_temporaries
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.instruction import COPY, ENDS_BLOCK, FIRST_VIRTUAL, Instr
from targetsmith.codegen.machine.physical import LiveUnits, units_of, written_units
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import bit_width, is_scalable


class NeedsLendingSlot(Exception):
    """The frame must be laid out again, with one more."""


@final
class Scavenger:
    def __init__(
        self,
        function: Function,
        rules: Rules,
        base: int,
        lending_offsets: list[int],
        scalable: ScalablePart | None = None,
    ) -> None:
        self._function = function
        self._registers = rules.registers
        self._sequences = Sequences(function, rules)
        self._live_units = LiveUnits(function, rules.registers)
        self._base = base
        self._scalable = scalable
        self._lending_offsets = lending_offsets

    def run(self, block: Block) -> None:
        while has_temporaries(block.code):
            self._assign_all(block)
            self._sequences.code = []
            for instr in block.code:
                self._sequences.add(instr)
                if instr.remarks and instr not in self._sequences.code[-1:]:
                    block.remark(self._sequences.code, instr.remarks)
            block.code = self._sequences.code

    def _assign_all(self, block: Block) -> None:
        code, live = block.code, self._live_units.on_exit(block)
        done: list[Instr] = []
        loans: list[Instr] = []
        """The first instruction of the store of each register that is lent at this point."""
        while code:
            instr = code[-1]
            for temporary in instr.uses + instr.defs:
                if temporary >= FIRST_VIRTUAL and temporary in instr.uses + instr.defs:
                    live = self._assign(code, temporary, live, loans, done)
            live = self._live_units.before(instr, live)
            done.append(code.pop())
            if instr in loans:
                loans[loans.index(instr)] = _REPAID
        done.reverse()
        block.code = done

    def _assign(
        self, code: list[Instr], temporary: int, live: int, loans: list[Instr], done: list[Instr]
    ) -> int:
        """Replace a temporary that the last instruction of `code` is the last to name."""
        registers, last = self._registers, code[-1]
        start = len(code) - 1
        while temporary not in code[start].defs or temporary in code[start].uses:
            start -= 1
        touched = 0
        for instr in code[start:]:
            is_plain = not instr.opcode.early_defs and not instr.opcode.clobbers
            if instr is not code[start] or not is_plain:
                touched |= units_of(registers, instr.uses)
            if instr is not last or not is_plain or temporary in last.defs:
                touched |= written_units(registers, instr)
        taken = touched | self._live_units.before(last, live) & (
            -1 if start < len(code) - 1 else live
        )
        number = temporary - FIRST_VIRTUAL
        type, allowed = self._function.register_types[number], self._function.allowed[number]
        candidates = [each for each in registers.orders[type] if allowed >> each & 1]
        if last.opcode is COPY and last.defs[0] in candidates:
            candidates.insert(0, last.defs[0])
        register = self._first_outside(candidates, taken)
        if register == NONE:
            touched |= written_units(registers, last) | units_of(registers, code[start].uses)
            register = self._first_outside(candidates, touched | registers.unit_sets[self._base])
            if allowed & registers.scratch:  # lending would need an address in turn
                raise _no_register()
            self._lend(register, type, code, start, loans, done)
            live &= ~registers.unit_sets[register]
        for instr in code[start:]:
            if temporary in instr.defs or temporary in instr.uses:
                instr.defs = [register if each == temporary else each for each in instr.defs]
                instr.uses = [register if each == temporary else each for each in instr.uses]
        return live

    def _lend(
        self,
        register: int,
        type: int,
        code: list[Instr],
        start: int,
        loans: list[Instr],
        done: list[Instr],
    ) -> None:
        moves_base = any(self._base in instr.defs for instr in code[start:])
        if register == NONE or moves_base or code[-1].flags & ENDS_BLOCK:
            raise _no_register()
        slot = loans.index(_REPAID) if _REPAID in loans else len(loans)
        if slot == len(self._lending_offsets):
            raise NeedsLendingSlot
        done += reversed(self._transfer(op.LOAD, register, type, slot))
        store = self._transfer(op.STORE, register, type, slot)
        code[start:start] = store
        loans[slot : slot + 1] = store[:1]

    def _transfer(self, code: int, register: int, type: int, slot: int) -> list[Instr]:
        self._sequences.code = []
        if self._scalable is not None and is_scalable(type):
            self._scalable.transfer(self._sequences, code, register, self._scalable.lending[slot])
            return self._sequences.code
        self._sequences.access(
            code, register, type, bit_width(type), self._base, self._lending_offsets[slot]
        )
        if has_temporaries(self._sequences.code) and not self._registers.scratch:
            raise _no_register()
        return self._sequences.code

    def _first_outside(self, candidates: list[int], units: int) -> int:
        for register in candidates:
            if not self._registers.unit_sets[register] & units:
                return register
        return NONE


_REPAID: Final = Instr(COPY, [], [], [])


def _no_register() -> Incomplete:
    return Incomplete(
        "no register is left in which to compute an address in the frame or a far jump",
        "loads and stores with a longer offset from the stack pointer would help",
        "without any offset, one register must be neither callee-saved nor used to pass values",
    )
