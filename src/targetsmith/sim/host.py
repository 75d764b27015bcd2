"""Host calls: read, write, exit and the clock, as in Linux. Only the standard streams exist."""

from typing import BinaryIO, Final, NamedTuple

from targetsmith.sim.machine import Machine
from targetsmith.sim.result import Exit, Fault
from targetsmith.support.errors import InputError, Note
from targetsmith.target.model import NONE, HostCalls

_BAD_DESCRIPTOR: Final = -9
_INPUT_OUTPUT_ERROR: Final = -5


class Streams(NamedTuple):
    """None is a stream that is closed."""

    stdin: BinaryIO | None
    stdout: BinaryIO | None
    stderr: BinaryIO | None


def host_call(machine: Machine, streams: Streams) -> int:
    """Do what the registers ask for, and return the register that got the result."""
    calls = machine.target.host_calls
    if calls is None:
        note = Note("add one: def : HostCalls<instruction, number, arguments, result>;")
        raise InputError("a host call needs a HostCalls record", machine.target.place, [note])
    number = machine.read_register(calls.number_register)
    arguments = [machine.read_register(register) for register in calls.argument_registers]
    descriptor, address, size = [*arguments, 0, 0, 0][:3]
    if number == calls.exit:
        raise Exit(descriptor & 0xFF)
    if number == calls.set_thread_pointer and machine.target.abi.thread_pointer != NONE:
        machine.write_register(machine.target.abi.thread_pointer, descriptor)
        return _finish(machine, calls, 0)
    if number == calls.clock:
        nanoseconds = machine.cycles() * 10**9 // machine.target.pipeline.clock_hertz
        parts = [part.to_bytes(8, machine.memory.order) for part in divmod(nanoseconds, 10**9)]
        machine.memory.write(address, b"".join(parts))
        return _finish(machine, calls, 0)
    if number not in (calls.read, calls.write):
        known = f"read is {calls.read}, write {calls.write} and exit {calls.exit}"
        raise Fault(f"unknown host call {number} ({known})")
    try:
        if number == calls.read:
            result = _read(machine, streams.stdin if descriptor == 0 else None, address, size)
        else:
            result = _write(
                machine, streams[descriptor] if descriptor in (1, 2) else None, address, size
            )
    except BrokenPipeError:
        raise
    except OSError:
        result = _INPUT_OUTPUT_ERROR
    return _finish(machine, calls, result)


def _finish(machine: Machine, calls: HostCalls, result: int) -> int:
    if calls.error_register != NONE:
        machine.write_register(calls.error_register, int(result < 0))
        result = abs(result)
    machine.write_register(calls.result_register, result)
    return calls.result_register


def _read(machine: Machine, stream: BinaryIO | None, address: int, size: int) -> int:
    if stream is None:
        return _BAD_DESCRIPTOR
    if not size:
        return 0
    machine.memory.check(machine.memory.writable, "write", address, size)
    data = getattr(stream, "read1", stream.read)(size) or b""  # do not wait for all of it
    machine.memory.write(address, data)
    return len(data)


def _write(machine: Machine, stream: BinaryIO | None, address: int, size: int) -> int:
    if stream is None:
        return _BAD_DESCRIPTOR
    if size:
        stream.write(machine.memory.read(address, size))
        stream.flush()
    return size
