"""The devices that a description or a program declares: mapped registers, console, exit, tohost."""

from collections import Counter
from typing import Final, final

from targetsmith.sim.host import Streams, read_byte, transfer
from targetsmith.sim.machine import Machine
from targetsmith.sim.memory import Device
from targetsmith.sim.procedures import Procedures
from targetsmith.sim.result import Exit, Fault
from targetsmith.sim.routines.lowering import Polled
from targetsmith.target.semantics import EXTRACT, Value, VisibleRegister

TO_HOST: Final = "tohost"
_FROM_HOST: Final = "fromhost"
_PATIENCE: Final = 16
"""Steps for which one half of `tohost` waits for the other."""
_POLLING: Final = 1000
_PRINT: Final = 0x0101
_LINUX_CALLS: Final = {63: "read", 64: "write", 93: "exit"}


def attach_devices(
    machine: Machine,
    procedures: Procedures,
    streams: Streams,
    console: int | None,
    exit_address: int | None,
    is_traced: bool,
) -> None:
    """A mapped register gives way to a program that was linked to lie there."""
    memory, program = machine.memory, machine.program
    taken = [(each.address, each.size) for each in program.segments]
    taken += [(each.start, each.size) for each in program.regions]
    for register in machine.target.semantics.system.mapped:
        device = _mapped(machine, procedures, register, is_traced)
        if not any(start <= device.start < start + size for start, size in taken):
            memory.attach(device)
    if console is not None:
        console = machine.space.byte_of(console)
        memory.attach(Device(
            console, console + 1,
            lambda offset, size: read_byte(streams),
            lambda offset, size, value: streams.write(1, bytes([value & 0xFF])),
        ))  # fmt: skip
    if exit_address is not None:
        exit_address = machine.space.byte_of(exit_address)
        memory.attach(Device(exit_address, exit_address + 1, None, _exit))
    if TO_HOST in program.symbols:
        memory.attach(_ToHost(machine, streams).device)


def _exit(offset: int, size: int, value: int) -> None:
    raise Exit(value)


def _mapped(
    machine: Machine, procedures: Procedures, register: VisibleRegister, is_traced: bool
) -> Device:
    """An instruction that keeps reading it gets a routine with the read built in."""
    reads: Counter[int] = Counter()
    order, width = machine.memory.order, register.bits // 8

    def content() -> bytes:
        return procedures.evaluate(register.read).to_bytes(width, order)

    def read(offset: int, size: int) -> int:
        reads[machine.pc] += 1
        is_plain = machine.space.unit_bits == 8 and offset + size <= width
        if reads[machine.pc] == _POLLING and is_plain and not is_traced:
            low = 8 * (offset if order == "little" else width - offset - size)
            value = Value(EXTRACT, 8 * size, low, (register.read,))
            machine.set_polled(machine.pc, Polled(register.number + offset, value))
        return int.from_bytes(content()[offset : offset + size], order)

    def write(offset: int, size: int, value: int) -> None:
        if offset or size < width:
            data = content()[:offset] + value.to_bytes(size, order) + content()[offset + size :]
            value = int.from_bytes(data[:width], order)
        procedures.run(register.write, value)

    start = machine.space.byte_of(register.number)
    return Device(start, start + width, read, write)


@final
class _ToHost:
    """The word by which a program under Spike ends, prints a byte, or asks for a system call."""

    def __init__(self, machine: Machine, streams: Streams) -> None:
        self._machine = machine
        self._streams = streams
        start = machine.program.symbols[TO_HOST]
        self._content = bytearray(4 if start + 4 in machine.program.boundaries else 8)
        self._written: set[int] = set()
        self.device = Device(start, start + len(self._content), self._read, self._write)

    def _read(self, offset: int, size: int) -> int:
        return int.from_bytes(self._content[offset : offset + size], self._machine.memory.order)

    def _write(self, offset: int, size: int, value: int) -> None:
        machine = self._machine
        data = value.to_bytes(size, machine.memory.order)[: len(self._content) - offset]
        self._content[offset : offset + len(data)] = data
        self._written.update(range(offset, offset + len(data)))
        if len(self._written) == len(self._content):
            self._obey()
        elif not machine.appointments:
            machine.appointments.append((machine.steps + _PATIENCE, self._obey))
            machine.horizon = 0

    def _obey(self) -> None:
        memory, command = self._machine.memory, self._read(0, len(self._content))
        self._content[:] = bytes(len(self._content))
        self._written.clear()
        self._machine.appointments.clear()
        if command >> 48 == _PRINT:
            self._streams.write(1, bytes([command & 0xFF]))
        elif command >> 48:
            raise Fault(f"unknown command {command:#x} in {TO_HOST}")
        elif command & 1:
            raise Exit(command >> 1 & 0xFF or int(command > 1))
        elif command:
            number, *arguments = [memory.load(command + 8 * n, 8) for n in range(4)]
            if number not in _LINUX_CALLS:
                raise Fault(f"unknown system call {number} in {TO_HOST}")
            result = transfer(memory, self._streams, _LINUX_CALLS[number], *arguments)
            memory.store(command, result % (1 << 64), 8)
            if _FROM_HOST in self._machine.program.symbols:
                memory.store(self._machine.program.symbols[_FROM_HOST], 1, 8)
