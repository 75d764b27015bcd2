"""Take traps and interrupts as the description's entries say.

Interrupts are not looked for before every instruction. For each one that is not taken there is a
reason: it is not due yet, or one part of its condition is false. The bits that this reason depends
on are *armed*, and a routine that changes one raises an alert. Until then, the next look is put off
for as many steps as surely pass before a timer is due. So an interrupt comes at the same
instruction in every engine, and waiting for it costs nothing, even while a program masks it.
"""

from typing import final

from targetsmith.sim.machine import NEVER, NO_SLOT, Machine
from targetsmith.sim.procedures import Procedures
from targetsmith.sim.result import Fault
from targetsmith.sim.routines.lowering import armed_cells
from targetsmith.target.semantics import Entry, Watched


@final
class Traps:
    def __init__(self, machine: Machine, procedures: Procedures) -> None:
        self._machine = machine
        self._procedures = procedures
        self._system = machine.target.semantics.system
        self._armed = armed_cells(machine.storage)
        pipeline = machine.target.pipeline
        slowest = max([1, *machine.costs.values()])
        self._most_cycles = slowest + pipeline.taken_branch + pipeline.load_use
        self._trapped_at = self._interrupted_at = -1
        """The steps at which the last of each was taken."""

    def entry_for(self, cause: int) -> Entry | None:
        entries = self._system.traps.get(cause, ())
        return next((each for each in entries if self._obstacle(each) is None), None)

    def take_trap(self, fault: Fault) -> None:
        """Enter the handler. Without one, or if it cannot even begin, the fault is raised."""
        machine, entry = self._machine, self.entry_for(fault.cause)
        if entry is None:
            raise fault
        if self._trapped_at == machine.steps:
            raise Fault(f"a trap handler cannot begin: {fault}", fault.cause)
        self._trapped_at = machine.steps
        value = machine.word(machine.pc)[0] if fault.value is None else fault.value
        decoded = machine.decoded.get(machine.pc)
        next_pc = machine.pc if decoded is None else decoded.end
        if machine.slot != NO_SLOT:
            machine.pc, machine.slot = machine.previous, NO_SLOT
        self._enter(entry, value, next_pc)

    def look(self) -> bool:
        """Keep appointments, take an interrupt if one is due, and set the horizon."""
        machine = self._machine
        while machine.appointments and machine.appointments[0][0] <= machine.steps:
            machine.appointments.pop(0)[1]()
        machine.horizon = machine.appointments[0][0] if machine.appointments else NEVER
        for cell in self._system.watched:
            machine.cells[self._armed + cell] = 0
        for entry in self._system.interrupts:
            wait = self._procedures.evaluate(entry.wait.value)
            reason = entry.wait if wait else self._obstacle(entry)
            if reason is None and machine.slot == NO_SLOT and self._interrupted_at != machine.steps:
                self._interrupted_at = machine.steps
                self._enter(entry, 0, machine.pc)
                machine.horizon = machine.steps + 1
                return True
            if reason is None or wait:
                safe = max(1, wait // self._most_cycles)
                machine.horizon = min(machine.horizon, machine.steps + safe)
            for each in (entry.wait, reason or entry.wait):
                for cell, bits in each.bits.items():
                    machine.cells[self._armed + cell] |= bits
        return False

    def _obstacle(self, entry: Entry) -> Watched | None:
        """The last part of its condition that is false: later ones tend to change less often."""
        evaluate = self._procedures.evaluate
        return next((each for each in reversed(entry.conditions) if not evaluate(each.value)), None)

    def _enter(self, entry: Entry, value: int, next_pc: int) -> None:
        machine = self._machine
        destination = self._procedures.run(entry.effects, value, next_pc)
        machine.pc = next_pc if destination < 0 else destination
        machine.loaded = machine.horizon = 0
        machine.lose(machine.pc, entry.cycles)
