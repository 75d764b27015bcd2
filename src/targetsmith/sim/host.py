"""Host calls: read, write, exit and the clock, as in Linux. Only the standard streams exist."""

from typing import BinaryIO, Final, NamedTuple

from targetsmith.sim.machine import Machine
from targetsmith.sim.memory import Memory
from targetsmith.sim.result import Exit, Fault
from targetsmith.support.errors import InputError, Note
from targetsmith.target.model import NONE, HostCalls

_BAD_DESCRIPTOR: Final = -9
_INPUT_OUTPUT_ERROR: Final = -5
_RUNTIME_FUNCTIONS: Final = ("__host_call", "__host_instruction")


class Streams(NamedTuple):
    """None is a stream that is closed."""

    stdin: BinaryIO | None
    stdout: BinaryIO | None
    stderr: BinaryIO | None

    def write(self, descriptor: int, data: bytes) -> None:
        stream = self[descriptor]
        if stream is not None and data:
            stream.write(data)
            stream.flush()


def is_meant_for_host(machine: Machine, has_exit_device: bool) -> bool:
    """For a program whose own handler would take a host call: whether it wants the host after all.

    The runtime's calls do. Without the runtime, known calls do if there is no other way to end.
    """
    calls = machine.target.host_calls
    if any(name in machine.program.symbols for name in _RUNTIME_FUNCTIONS):
        return machine.function_at(machine.pc) in _RUNTIME_FUNCTIONS
    if calls is None or has_exit_device:
        return False
    number = machine.read_register(calls.number_register)
    return number in (calls.read, calls.write, calls.exit, calls.clock)


def host_call(machine: Machine, streams: Streams) -> int:
    """Do what the registers ask for, and return the register that got the result."""
    calls = machine.target.host_calls
    if calls is None:
        note = Note("add one: def : HostCalls<instruction, number, arguments, result>;")
        raise InputError("a host call needs a HostCalls record", machine.target.place, [note])
    number = machine.read_register(calls.number_register)
    arguments = [machine.read_register(register) for register in calls.argument_registers[:3]]
    if number == calls.set_thread_pointer and machine.target.abi.thread_pointer != NONE:
        machine.write_register(machine.target.abi.thread_pointer, arguments[0])
        return _finish(machine, calls, 0)
    if number == calls.clock:
        nanoseconds = machine.cycles() * 10**9 // machine.target.pipeline.clock_hertz
        parts = [part.to_bytes(8, machine.memory.order) for part in divmod(nanoseconds, 10**9)]
        machine.memory.write(arguments[1], b"".join(parts))
        return _finish(machine, calls, 0)
    name = {calls.read: "read", calls.write: "write", calls.exit: "exit"}.get(number)
    if name is None:
        known = f"read is {calls.read}, write {calls.write} and exit {calls.exit}"
        raise Fault(f"unknown host call {number} ({known})")
    return _finish(machine, calls, transfer(machine.memory, streams, name, *arguments))


def transfer(memory: Memory, streams: Streams, call: str, *arguments: int) -> int:
    """The result of `read` or `write`; or `exit`."""
    descriptor, address, size = arguments
    if call == "exit":
        raise Exit(descriptor)
    stream = streams[descriptor] if descriptor in ((0,) if call == "read" else (1, 2)) else None
    if stream is None:
        return _BAD_DESCRIPTOR
    if not size:
        return 0
    try:
        if call == "write":
            streams.write(descriptor, memory.read(address, size))
            return size
        memory.check(memory.writable, "write", address, size)
        data = getattr(stream, "read1", stream.read)(size) or b""  # do not wait for all of it
    except BrokenPipeError:
        raise
    except OSError:
        return _INPUT_OUTPUT_ERROR
    memory.write(address, data)
    return len(data)


def read_byte(streams: Streams) -> int:
    """-1 at the end."""
    data = b"" if streams.stdin is None else streams.stdin.read(1)
    return data[0] if data else -1


def _finish(machine: Machine, calls: HostCalls, result: int) -> int:
    if calls.error_register != NONE:
        machine.write_register(calls.error_register, int(result < 0))
        result = abs(result)
    machine.write_register(calls.result_register, result)
    return calls.result_register
