"""One line for each completed instruction, in our own format or as Spike's commit log.

The interpreter's routines get the tracer in place of the cells and of memory, so it sees every
access. Written cells are named by the widest registers that they make up.
"""

from collections.abc import Callable
from typing import Final, TextIO, final

from targetsmith.mc.printer import Printer
from targetsmith.sim.machine import Decoded, Machine, hex_text
from targetsmith.sim.procedures import Procedures
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE, Register
from targetsmith.target.semantics import (
    CELL_BITS,
    VisibleRegister,
    all_effects,
    all_values,
    cells_per_element,
)

_SPIKE_HEADING: Final = "core   0: 3"
"""The hart and its privilege."""


@final
class Tracer:
    def __init__(self, machine: Machine, stream: TextIO, as_spike: bool) -> None:
        self._machine = machine
        self._stream = stream
        self._as_spike = as_spike
        self._printer = Printer(machine.target)
        self._heading = ""
        self._written: list[int] = []
        self._loads: list[int] = []
        self._stores: list[tuple[int, str]] = []
        self._word_column = len(hex_text(0, max(i.width for i in machine.target.instructions)))
        self._holders: dict[int, list[Register]] = {}
        """The registers that each cell is in, the widest first."""
        for register in sorted(machine.target.registers, key=lambda found: -found.bits):
            for piece in machine.storage.pieces[register.number]:
                self._holders.setdefault(piece.cell, []).append(register)
        self._control: dict[int, VisibleRegister] = {}
        """By cell, the first control register that a write to it is seen in."""
        for control in machine.target.semantics.system.control:
            places = [
                each.values[0] for each in all_effects(control.write) if each.kind == form.SET
            ]
            for place in all_values(places):
                if place.operation == form.ELEMENT:
                    self._control.setdefault(
                        machine.storage.states[place.detail].first_cell, control
                    )
        flags = machine.target.semantics.float_flags
        self._flags = NONE if flags is None else machine.storage.states[flags.detail].first_cell

    def __getitem__(self, cell: int) -> int:
        return self._machine.cells[cell]

    def __setitem__(self, cell: int, value: int) -> None:
        self._machine.cells[cell] = value
        self._written.append(cell)

    def load(self, address: int, size: int) -> int:
        self._loads.append(self._machine.space.address_of(address))
        return self._machine.memory.load(address, size)

    def store(self, address: int, value: int, size: int) -> None:
        self._stores.append((self._machine.space.address_of(address), hex_text(value, 8 * size)))
        self._machine.memory.store(address, value, size)

    def note_register(self, register: int) -> None:
        self._written += [piece.cell for piece in self._machine.storage.pieces[register]]

    def clear(self) -> None:
        self._written, self._loads, self._stores = [], [], []

    def run(self, decoded: Decoded, routine: Callable[[], int]) -> int:
        """Spike logs the flags of floats whenever one is raised, even if it was set before."""
        self.clear()
        address, word = (
            self._address(decoded.address),
            hex_text(*self._machine.word(decoded.address)),
        )
        if not self._as_spike:
            text = " ".join(self._printer.text(decoded.form).split())
            self._heading = f"{address}  {word.ljust(self._word_column)}  {text.ljust(28)}"
            return routine()
        self._heading = f"{_SPIKE_HEADING} {address} ({word})"
        if self._flags == NONE or not decoded.routine.only_raises_flags:
            return routine()
        cells = self._machine.cells
        before, cells[self._flags] = cells[self._flags], 0
        try:
            return routine()
        finally:
            cells[self._flags] |= before

    def end(self, destination: int, procedures: Procedures) -> None:
        if self._as_spike:
            print(self._heading, *self._spike_items(procedures), file=self._stream)
        else:
            self._write_line(self._heading, destination)

    def entered(self) -> None:
        """A handler. Spike's log has no line for that."""
        if not self._as_spike:
            self._write_line("trap", self._machine.pc)

    def _write_line(self, heading: str, destination: int) -> None:
        machine, names = self._machine, self._printer.registers
        writes = [
            f"{names[each.number] or each.name}={self._value(each)}" for each in self._registers()
        ]
        for state in machine.storage.states:
            size = cells_per_element(state.bits)
            indices = {(cell - state.first_cell) // size for cell in self._written}
            for index in sorted(n for n in indices if 0 <= n < state.length):
                first = state.first_cell + index * size
                value = sum(self[first + n] << (n * CELL_BITS) for n in range(size))
                name = state.name if state.length == 1 else f"{state.name}[{index}]"
                writes.append(f"{name}={hex_text(value, state.bits)}")
        writes += [f"[{self._address(address)}]={value}" for address, value in self._stores]
        if destination >= 0:
            writes.append(f"pc={self._address(destination)}")
        self._stream.write(f"{heading}  {' '.join(writes)}".rstrip() + "\n")

    def _spike_items(self, procedures: Procedures) -> list[str]:
        """Registers come by their numbers; then loads and stores."""
        registers = [
            (each.encoding, False, f"{_numbered_name(each):3} {self._value(each)}")
            for each in self._registers()
        ]
        controls = [self._control[cell] for cell in self._written if cell in self._control]
        for control in {each.number: each for each in controls}.values():
            value = hex_text(procedures.evaluate(control.read), control.bits)
            registers.append((control.number, True, f"c{control.number}_{control.name} {value}"))
        items = [text for _, _, text in sorted(registers)]
        items += [f"mem {self._address(address)}" for address in self._loads]
        return items + [f"mem {self._address(address)} {value}" for address, value in self._stores]

    def _address(self, address: int) -> str:
        return hex_text(address, self._machine.target.pointer_bits)

    def _value(self, register: Register) -> str:
        return hex_text(self._machine.read_register(register.number), register.bits)

    def _registers(self) -> list[Register]:
        machine, unnamed = self._machine, set(self._written)
        registers: list[Register] = []
        for cell in self._written:
            holders = self._holders.get(cell, []) if cell in unnamed else []
            for register in holders:
                cells = {piece.cell for piece in machine.storage.pieces[register.number]}
                if cells <= unnamed or register is holders[-1]:
                    unnamed -= cells
                    registers.append(register)
                    break
        return registers


def _numbered_name(register: Register) -> str:
    """Its shortest name that ends in its encoding, or else the usual one."""
    numbered = [name for name in register.spellings if name.endswith(str(register.encoding))]
    return min(numbered, key=len, default=(*register.spellings, register.name)[0])
