"""The engine that starts at once, one instruction at a time.

An instruction's routine becomes a Python function when that instruction is first met. The
interpreter is also what the native engine falls back on, so every fault is reported from here.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TextIO, final

from targetsmith.sim import ieee
from targetsmith.sim.host import Streams, host_call
from targetsmith.sim.machine import NO_SLOT, Decoded, Machine
from targetsmith.sim.micro import STOP_REASONS
from targetsmith.sim.python_source import python_function
from targetsmith.sim.result import Exit, Fault
from targetsmith.sim.trace import Tracer
from targetsmith.target.semantics import CYCLES


@final
class Interpreter:
    def __init__(self, machine: Machine, streams: Streams, trace: TextIO | None) -> None:
        self.machine = machine
        self._streams = streams
        self._functions: dict[int, Callable[..., int]] = {}
        self._names: dict[str, Any] = {
            "cells": machine.cells,
            "load": machine.memory.load,
            "store": machine.memory.store,
            "stop": _stop,
            "count": self._count,
            "ieee": ieee.compute,
            "host_call": self._host_call,
        }
        self._tracer = None if trace is None else Tracer(machine, trace)
        if self._tracer is not None:
            self._names.update(cells=self._tracer, store=self._tracer.store)

    def run(self, limit: int) -> None:
        """Go on until the machine has made so many steps in all."""
        machine, tracer = self.machine, self._tracer
        while machine.steps < limit:
            decoded = machine.decoded.get(machine.pc) or machine.decode(machine.pc)
            if decoded is None:
                raise machine.refusal(machine.pc)
            if machine.loaded:
                machine.stalls += bool(machine.loaded & decoded.uses)
                machine.loaded = 0
            if machine.slot != NO_SLOT and (decoded.routine.taken or decoded.has_delay_slot):
                raise Fault("a jump stands in a delay slot")
            if tracer is not None:
                tracer.begin(decoded)
            try:
                destination = (decoded.run or self._prepare(decoded))()
            except Exit:
                self._complete(decoded, -1)
                raise
            self._complete(decoded, destination)

    def _complete(self, decoded: Decoded, destination: int) -> None:
        machine = self.machine
        machine.steps += 1
        machine.counts[decoded.number] += 1
        machine.loaded = decoded.loads
        if destination >= 0:
            machine.taken_branches += 1
        if self._tracer is not None:
            self._tracer.end(destination)
        if machine.slot != NO_SLOT:
            destination, machine.slot = machine.slot, NO_SLOT
        elif decoded.has_delay_slot:
            destination, machine.slot = -1, destination
        machine.previous = decoded.address
        machine.pc = decoded.end if destination < 0 else destination

    def _prepare(self, decoded: Decoded) -> Callable[[], int]:
        function = self._functions.get(decoded.kind)
        if function is None:
            function = python_function(decoded.routine, self._names)
            self._functions[decoded.kind] = function
        run = decoded.run = partial(function, *decoded.fields)
        return run

    def _count(self, counter: int) -> int:
        return self.machine.cycles() if counter == CYCLES else self.machine.steps

    def _host_call(self) -> None:
        register = host_call(self.machine, self._streams)
        if self._tracer is not None:
            self._tracer.note_register(register)


def _stop(reason: int) -> None:
    raise Fault(STOP_REASONS[reason])
