"""One line for each completed instruction: its address, word and text, and what it wrote.

The interpreter's routines get the tracer in place of the cells, so it sees every write. Written
cells are named by the widest registers that they make up.
"""

from typing import TextIO, final

from targetsmith.sim.machine import Decoded, Machine, word_text
from targetsmith.target.model import Register
from targetsmith.target.semantics import CELL_BITS, cells_per_element


@final
class Tracer:
    def __init__(self, machine: Machine, stream: TextIO) -> None:
        from targetsmith.mc.printer import Printer

        self._machine = machine
        self._stream = stream
        self._printer = Printer(machine.target)
        self._heading = ""
        self._written: list[int] = []
        self._stores: list[str] = []
        self._word_column = 2 + 2 * max(i.size for i in machine.target.instructions if i.width)
        self._holders: dict[int, list[Register]] = {}
        """The registers that each cell is in, the widest first."""
        for register in sorted(machine.target.registers, key=lambda found: -found.bits):
            for piece in machine.storage.pieces[register.number]:
                self._holders.setdefault(piece.cell, []).append(register)

    def __getitem__(self, cell: int) -> int:
        return self._machine.cells[cell]

    def __setitem__(self, cell: int, value: int) -> None:
        self._machine.cells[cell] = value
        self._written.append(cell)

    def store(self, address: int, value: int, size: int) -> None:
        self._machine.memory.store(address, value, size)
        self._stores.append(f"[{self._address(address)}]={_hex(value, 8 * size)}")

    def note_register(self, register: int) -> None:
        self._written += [piece.cell for piece in self._machine.storage.pieces[register]]

    def begin(self, decoded: Decoded) -> None:
        memory = self._machine.memory
        word = word_text(memory.fetch(decoded.address, decoded.end - decoded.address), memory)
        text = " ".join(self._printer.text(decoded.form).split())
        address = self._address(decoded.address)
        self._heading = f"{address}  {word.ljust(self._word_column)}  {text.ljust(28)}"

    def end(self, destination: int) -> None:
        writes = self._register_writes() + self._state_writes() + self._stores
        if destination >= 0:
            writes.append(f"pc={self._address(destination)}")
        self._stream.write(f"{self._heading}  {' '.join(writes)}".rstrip() + "\n")
        self._written, self._stores = [], []

    def _address(self, address: int) -> str:
        return _hex(address, self._machine.target.pointer_bits)

    def _register_writes(self) -> list[str]:
        machine, unnamed = self._machine, set(self._written)
        writes: list[str] = []
        for cell in self._written:
            holders = self._holders.get(cell, []) if cell in unnamed else []
            for register in holders:
                cells = {piece.cell for piece in machine.storage.pieces[register.number]}
                if cells <= unnamed or register is holders[-1]:
                    unnamed -= cells
                    name = self._printer.registers[register.number]
                    value = _hex(machine.read_register(register.number), register.bits)
                    writes.append(f"{name or register.name}={value}")
                    break
        return writes

    def _state_writes(self) -> list[str]:
        writes: list[str] = []
        for state in self._machine.storage.states:
            size = cells_per_element(state.bits)
            indices = {(cell - state.first_cell) // size for cell in self._written}
            for index in sorted(n for n in indices if 0 <= n < state.length):
                first = state.first_cell + index * size
                value = sum(self[first + n] << (n * CELL_BITS) for n in range(size))
                name = state.name if state.length == 1 else f"{state.name}[{index}]"
                writes.append(f"{name}={_hex(value, state.bits)}")
        return writes


def _hex(value: int, bits: int) -> str:
    return "0x" + hex(value)[2:].zfill((bits + 3) // 4)
