"""Stop a program that does not leave the gaps which its CPU needs between instructions.

An instruction that opens a gap is looked at once, with all the ways that lead on from it. If none
can be too early, nothing more is done. Otherwise the interpreter runs it, and checks what follows.
"""

from typing import final

from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.sim.machine import Decoded, Machine
from targetsmith.sim.result import Fault
from targetsmith.sim.routines.micro import ALWAYS
from targetsmith.target.model import NONE, Gap


@final
class Gaps:
    def __init__(self, machine: Machine) -> None:
        target = machine.target
        self._machine = machine
        self._gaps = target.pipeline.gaps
        self._nops = [instantiate(target, step, []) for step in target.assembly.nops]
        self._risks: dict[Decoded, list[Gap]] = {}
        self.pending: list[tuple[Gap, Decoded, int]] = []
        """The gaps at risk, with the instructions that opened them, and the steps they end at."""

    def at_risk(self, first: Decoded) -> list[Gap]:
        """Of the gaps that an instruction opens, those that what follows may not leave."""
        if not self._gaps:
            return []
        if first not in self._risks:
            opened = [gap for gap in self._gaps if self._numbers(first) & gap.first]
            self._risks[first] = [gap for gap in opened if self._may_be_short(gap, first)]
        return self._risks[first]

    def check(self, decoded: Decoded) -> None:
        """Before the interpreter runs an instruction."""
        step = self._machine.steps
        for gap, first, end in self.pending:
            if step < end and self._must_wait(gap, first, decoded):
                earlier = f"{first.form.instruction.name} at {first.address:#x}"
                count = f"{gap.length} instruction{'s' * (gap.length > 1)}"
                what = "reads the result of" if gap.is_for_results else "follows"
                name = decoded.form.instruction.name
                raise Fault(f"{name} {what} {earlier} too early: it needs {count} between them")
        self.pending = [each for each in self.pending if step + 1 < each[2]]
        self.pending += [(gap, decoded, step + 1 + gap.length) for gap in self.at_risk(decoded)]

    def _numbers(self, decoded: Decoded) -> set[int]:
        """What a gap may call it. A nop is nothing, although it may be a case of an addition."""
        for nop in self._nops:
            if nop.instruction.number == decoded.number and nop.operands == decoded.form.operands:
                return set()
        return {decoded.number, decoded.kind}

    def _must_wait(self, gap: Gap, first: Decoded, later: Decoded) -> bool:
        machine, numbers = self._machine, self._numbers(later)
        if not numbers or (gap.second and not numbers & gap.second):
            return False
        written = machine.cell_set(first, first.routine.written_cells)
        return not gap.is_for_results or bool(
            written & machine.cell_set(later, later.routine.read_cells)
        )

    def _may_be_short(self, gap: Gap, first: Decoded) -> bool:
        """A way is an instruction, and the one before it if that has it in its delay slot."""
        before = self._machine.decoded_before(first)
        ways = {(first, before if before is not None and before.has_delay_slot else None)}
        for _ in range(gap.length):
            following: set[tuple[Decoded, Decoded | None]] = set()
            for decoded, owner in ways:
                jump = None if decoded.has_delay_slot else owner or decoded
                for address in self._next_addresses(decoded, jump):
                    later = None if address == NONE else self._machine.decode(address)
                    if address == NONE or (
                        later is not None and self._must_wait(gap, first, later)
                    ):
                        return True
                    if later is not None:
                        following.add((later, decoded if decoded.has_delay_slot else None))
            ways = following
        return False

    def _next_addresses(self, decoded: Decoded, jump: Decoded | None) -> list[int]:
        """`jump` takes effect after this instruction. NONE is an address that is not known."""
        if jump is None or jump.routine.taken is None:
            return [decoded.end]
        text = jump.routine.destination.text
        destination = jump.fields[int(text[1:])] if text[0] == "f" else NONE
        is_sure = jump.routine.taken is ALWAYS and jump is decoded
        return [destination] if is_sure else [destination, decoded.end]
