"""The engine that starts at once, one instruction at a time.

An instruction's routine becomes a Python function when that instruction is first met. The
interpreter is also what the native engine falls back on, so every fault, trap, interrupt and access
to a device happens here.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, final

from targetsmith.sim.gaps import Gaps
from targetsmith.sim.host import Streams, host_call, is_meant_for_host
from targetsmith.sim.machine import NO_SLOT, Decoded, Machine
from targetsmith.sim.procedures import Procedures
from targetsmith.sim.result import Exit, Fault
from targetsmith.sim.routines import ieee
from targetsmith.sim.routines.python_source import python_function
from targetsmith.sim.stack import Stack
from targetsmith.sim.traps import Traps
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE

if TYPE_CHECKING:
    from targetsmith.sim.trace import Tracer


class Breakpoint(Exception):
    """The next instruction is one to stop before."""


@final
class Interpreter:
    def __init__(self, machine: Machine, streams: Streams, tracer: "Tracer | None" = None) -> None:
        self.machine = machine
        self.stack = Stack(machine)
        self.gaps = Gaps(machine)
        self.has_exit_device = False
        self.resumed_at = (0, machine.pc)
        """The step and the address at which a breakpoint does not stop the run."""
        self._streams = streams
        self._tracer = tracer
        self._functions: dict[int, Callable[..., int]] = {}
        self._names: dict[str, Any] = {
            "cells": machine.cells,
            "load": machine.memory.load,
            "store": machine.memory.store,
            "stop": self._stop,
            "count": self._count,
            "ieee": ieee.compute,
            "alert": self._alert,
            "host_call": self._host_call,
            "halt": _halt,
            "idle": self._idle,
        }
        if tracer is not None:
            self._names.update(cells=tracer, load=tracer.load, store=tracer.store)
        self.procedures = Procedures(machine, self._names)
        self._traps = Traps(machine, self.procedures)

    def run(self, limit: int) -> None:
        """Go on until the machine has made so many steps in all."""
        machine = self.machine
        while machine.steps < limit:
            try:
                self._run(limit)
            except Fault as fault:
                is_access = fault.cause in (form.LOAD_FAULT, form.STORE_FAULT)
                if self._tracer is not None:
                    self._tracer.clear()
                self._traps.take_trap(self.stack.explain(fault) if is_access else fault)
                self._entered()

    def look(self) -> None:
        """Do what is due at the machine's horizon."""
        if self._tracer is not None:
            self._tracer.clear()
        if self._traps.look():
            self._entered()

    def _run(self, limit: int) -> None:
        machine, tracer, breakpoints = self.machine, self._tracer, self.machine.breakpoints
        has_gaps = bool(machine.target.pipeline.gaps)
        while machine.steps < limit:
            if machine.steps >= machine.horizon:
                self.look()
            pc = machine.pc
            if pc in breakpoints and (machine.steps, pc) != self.resumed_at:
                raise Breakpoint
            decoded = machine.decoded.get(pc) or machine.decode(pc)
            if decoded is None:
                raise machine.refusal(pc)
            if machine.loaded:
                if machine.loaded & decoded.uses:
                    machine.lose(pc, machine.target.pipeline.load_use)
                machine.loaded = 0
            if machine.slot != NO_SLOT and (decoded.routine.taken or decoded.has_delay_slot):
                raise Fault("a jump stands in a delay slot", form.ILLEGAL_INSTRUCTION)
            if has_gaps:
                self.gaps.check(decoded)
            run = decoded.run or self._prepare(decoded)
            decoded.count += 1  # now, since it may overwrite itself
            try:
                destination = run() if tracer is None else tracer.run(decoded, run)
            except Exit:
                self._complete(decoded, -1)
                raise
            except BaseException:
                machine.credit(decoded, -1)
                raise
            self._complete(decoded, destination)
            if decoded.moves_stack:
                self.stack.moved(decoded)

    def _complete(self, decoded: Decoded, destination: int) -> None:
        machine = self.machine
        machine.steps += 1
        machine.extra_cycles += decoded.extra_cycles
        machine.loaded = decoded.loads
        if destination >= 0 and machine.target.pipeline.taken_branch:
            machine.lose(decoded.address, machine.target.pipeline.taken_branch)
        if self._tracer is not None:
            self._tracer.end(destination, self.procedures)
        if machine.slot != NO_SLOT:
            destination, machine.slot = machine.slot, NO_SLOT
        elif decoded.has_delay_slot:
            destination, machine.slot = -1, destination
        machine.previous = decoded.address
        machine.pc = decoded.end if destination < 0 else destination

    def _entered(self) -> None:
        """A handler, that is."""
        if self._tracer is not None:
            self._tracer.entered()
        self.gaps.pending = []
        if self.machine.stack_pointer != NONE:
            self.stack.moved(None)

    def _prepare(self, decoded: Decoded) -> Callable[[], int]:
        function = self._functions.get(decoded.function)
        if function is None:
            function = python_function(decoded.routine, self._names)
            self._functions[decoded.function] = function
        run = decoded.run = partial(function, *decoded.fields)
        return run

    def _stop(self, cause: int, value: int | None = None) -> None:
        text = self.machine.target.semantics.system.causes[cause]
        is_access = cause in (form.MISALIGNED_LOAD, form.MISALIGNED_STORE) and value is not None
        raise Fault(f"{text} at the address {value:#x}" if is_access else text, cause, value)

    def _count(self, counter: int) -> int:
        return self.machine.cycles() if counter == form.CYCLES else self.machine.steps

    def _alert(self) -> None:
        self.machine.horizon = 0

    def _idle(self, cycles: int) -> None:
        self.machine.lose(self.machine.pc, cycles)
        self._alert()

    def _host_call(self) -> None:
        has_handler = self._traps.entry_for(form.HOST_CALL_TRAP) is not None
        if has_handler and not is_meant_for_host(self.machine, self.has_exit_device):
            self._stop(form.HOST_CALL_TRAP)
        register = host_call(self.machine, self._streams)
        if self._tracer is not None:
            self._tracer.note_register(register)


def _halt(status: int) -> None:
    raise Exit(status)
