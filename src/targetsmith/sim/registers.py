"""A machine's registers by name, for the Python API."""

from collections.abc import Iterator, Mapping
from typing import final

from targetsmith.sim.interpreter import Interpreter
from targetsmith.target.model import NONE, Register
from targetsmith.target.semantics import CELL_BITS, State, VisibleRegister, cells_per_element
from targetsmith.target.types import unsigned

Key = str | tuple[str, int]
"""A name, or that of a PrivateArray and an index."""


@final
class Registers(Mapping[Key, int]):
    """By every name that assembly or the description has for one. Values are read as unsigned."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._machine = machine = interpreter.machine
        system = machine.target.semantics.system
        self._named: dict[str, Register | VisibleRegister | State] = {
            state.name: state for state in machine.storage.states
        }
        self._named.update({each.name: each for each in system.control + system.mapped})
        for register in sorted(machine.target.registers, key=lambda each: each.bits):
            self._named.update(dict.fromkeys((register.name, *register.spellings), register))
        self._named.pop("", None)

    def __iter__(self) -> Iterator[Key]:
        for name, found in self._named.items():
            if not isinstance(found, State) or found.length == 1:
                yield name

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, key: Key) -> int:
        found, cells = self._find(key)
        if isinstance(found, Register):
            return unsigned(self._machine.read_register(found.number), found.bits)
        if isinstance(found, VisibleRegister):
            return self._interpreter.procedures.evaluate(found.read)
        return sum(self._machine.cells[cell] << n * CELL_BITS for n, cell in enumerate(cells))

    def __setitem__(self, key: Key, value: int) -> None:
        machine, (found, cells) = self._machine, self._find(key)
        if not -(1 << found.bits >> 1) <= value < 1 << found.bits:
            raise ValueError(f"{value} does not fit in the {found.bits} bits of {key!r}")
        value = unsigned(value, found.bits)
        if isinstance(found, Register):
            machine.write_register(found.number, value)
        elif isinstance(found, VisibleRegister):
            self._interpreter.procedures.run(found.write, value)
        for n, cell in enumerate(cells):
            machine.cells[cell] = unsigned(value >> n * CELL_BITS, CELL_BITS)
        machine.horizon = 0
        if machine.stack_pointer != NONE:
            self._interpreter.stack.moved(None)

    def _find(self, key: Key) -> tuple[Register | VisibleRegister | State, range]:
        """For private state, also its cells."""
        name, index = (key, 0) if isinstance(key, str) else key
        found = self._named[name]
        if not 0 <= index < (found.length if isinstance(found, State) else 1):
            raise KeyError(key)
        if not isinstance(found, State):
            return found, range(0)
        size = cells_per_element(found.bits)
        return found, range(found.first_cell + index * size, found.first_cell + (index + 1) * size)
