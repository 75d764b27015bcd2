"""Effects and values that belong to no instruction, as Python functions."""

from collections.abc import Callable
from typing import Any, final

from targetsmith.sim.machine import Machine
from targetsmith.sim.routines import lowering
from targetsmith.sim.routines.python_source import python_function
from targetsmith.target import semantics as form
from targetsmith.target.semantics import Effect, Value
from targetsmith.target.types import unsigned


@final
class Procedures:
    def __init__(self, machine: Machine, names: dict[str, Any]) -> None:
        """`names` are those that routines use. What is run must be part of the machine's model."""
        self._machine = machine
        self._names = names
        self._functions: dict[int, tuple[Callable[..., int], list[lowering.Field]]] = {}

    def run(self, effects: tuple[Effect, ...], argument: int, next_pc: int | None = None) -> int:
        """Where they jump to, or -1."""
        function, fields = self._functions.get(id(effects)) or self._prepare(effects, effects)
        pc = self._machine.pc
        given = {
            lowering.ARGUMENT: argument,
            lowering.ADDRESS: pc,
            lowering.NEXT_ADDRESS: pc if next_pc is None else next_pc,
        }
        return function(*[unsigned(given.get(kind, 0), width) for kind, _, width in fields])

    def evaluate(self, value: Value) -> int:
        """A routine gives back only where it jumps to, so this one jumps to the value."""
        function, fields = self._functions.get(id(value)) or self._prepare(
            value, (Effect(form.SET, (Value(form.PC, value.type), value)),)
        )
        return int(function(*[self._machine.pc] * len(fields)))

    def _prepare(
        self, owner: object, effects: tuple[Effect, ...]
    ) -> tuple[Callable[..., int], list[lowering.Field]]:
        routine = lowering.lower_effects(self._machine.target, effects)
        self._functions[id(owner)] = (python_function(routine, self._names), routine.fields)
        return self._functions[id(owner)]
