"""A run that can be stepped, looked into and given devices; and `simulate`, which runs to the end.

The interpreter starts at once. When a run has taken about as long as loading the native engine
would, that is loaded from the cache; when it has taken about as long as building it would, it is
built. The two engines share all their state and give the same results.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO, Final, Literal, TextIO, TypedDict, Unpack, final

from targetsmith.mc.objects.files import Program
from targetsmith.sim.devices import TO_HOST, attach_devices
from targetsmith.sim.host import Streams
from targetsmith.sim.interpreter import Breakpoint, Interpreter
from targetsmith.sim.machine import NEVER, NO_SLOT, Machine
from targetsmith.sim.memory import Device
from targetsmith.sim.registers import Registers
from targetsmith.sim.result import Exit, Fault, Result, Work
from targetsmith.target.semantics import FETCH_FAULT
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.sim.native.engine import NativeEngine

Engine = Literal["auto", "interpreter", "threaded", "stitched"]
TRACE_FORMATS: Final = ("text", "spike")

STEPS_BEFORE_LOADING: Final = 10_000
STEPS_BEFORE_BUILDING: Final = 60_000
_FEW_STEPS: Final = 16
"""For no more than these, the way into native code does not pay."""


class Options(TypedDict, total=False):
    """docs/simulator.md describes them. None is as good as leaving one out."""

    stdin: BinaryIO | None
    stdout: BinaryIO | None
    stderr: BinaryIO | None
    trace: TextIO | None
    trace_format: str | None
    console: int | None
    exit_address: int | None
    ram: Sequence[tuple[int, int]] | None
    engine: Engine | None


def simulate(
    program: Program,
    target: Target,
    arguments: Sequence[str] = (),
    *,
    max_steps: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """Run a program. `arguments` is all of argv, and a stream that is not given is our own.

    Instructions and cycles are always counted. A fault of the program, or reaching `max_steps`,
    is reported in the result. A fault of the description raises InputError.
    """
    return Simulator(program, target, arguments, **options).finish(max_steps)


@final
class Simulator:
    """A program on its CPU, before its next instruction."""

    def __init__(
        self,
        program: Program,
        target: Target,
        arguments: Sequence[str] = (),
        **options: Unpack[Options],
    ) -> None:
        for name in options.keys() - Options.__annotations__:
            raise TypeError(f"the simulator has no option {name!r}")
        more = [(start, start + size) for start, size in options.get("ram") or ()]
        self._machine = machine = Machine(program, target, more)
        streams = Streams(
            options.get("stdin") or getattr(sys.stdin, "buffer", None),
            options.get("stdout") or getattr(sys.stdout, "buffer", None),
            options.get("stderr") or getattr(sys.stderr, "buffer", None),
        )
        trace, trace_format, tracer = options.get("trace"), options.get("trace_format"), None
        if trace_format not in (None, *TRACE_FORMATS):
            raise ValueError(f"a trace is 'text' or 'spike', not {trace_format!r}")
        if trace is not None:
            from targetsmith.sim.trace import Tracer

            tracer = Tracer(machine, trace, trace_format == "spike")
        self._interpreter = interpreter = Interpreter(machine, streams, tracer)
        interpreter.stack.start(arguments)
        console, exit_address = options.get("console"), options.get("exit_address")
        console = target.board.console if console is None else console
        exit_address = target.board.exit if exit_address is None else exit_address
        attach_devices(machine, interpreter.procedures, streams, console, exit_address, bool(trace))
        interpreter.has_exit_device = exit_address is not None or TO_HOST in program.symbols

        self._choice = "interpreter" if trace else options.get("engine") or "auto"
        self._native: NativeEngine | None = None
        self._attempts = {
            "auto": [STEPS_BEFORE_BUILDING, STEPS_BEFORE_LOADING],
            "interpreter": [],
        }.get(self._choice, [0])
        """The steps at which to try for native code, the last of them first."""
        self._is_running = False
        self.symbols = program.symbols
        self.result: Result | None = None
        """Set when the program has ended."""

    @property
    def pc(self) -> int:
        return self._machine.pc

    @pc.setter
    def pc(self, address: int) -> None:
        if not 0 <= address < 1 << self._machine.target.pointer_bits:
            raise ValueError(f"{address:#x} is not an address of this CPU")
        self._machine.pc, self._machine.slot = address, NO_SLOT

    @property
    def instructions(self) -> int:
        return self._machine.steps

    @property
    def cycles(self) -> int:
        return self._machine.cycles()

    @cached_property
    def registers(self) -> Registers:
        return Registers(self._interpreter)

    def profile(self) -> dict[int, Work]:
        """By address, the instructions and the cycles so far."""
        return self._result(0, "").profile

    def read(self, place: int | str, size: int) -> bytes:
        """Memory at an address or a symbol. Devices are not asked."""
        try:
            return self._machine.memory.read(self._address(place), max(size, 0))
        except Fault as fault:
            raise ValueError(str(fault)) from None

    def write(self, place: int | str, data: bytes) -> None:
        """Likewise; code and constants too."""
        machine, address = self._machine, self._address(place)
        try:
            machine.memory.patch(address, data)
        except Fault as fault:
            raise ValueError(str(fault)) from None
        machine.forget(address, len(data))

    def attach(
        self,
        place: int | str,
        size: int,
        *,
        read: Callable[[int, int], int] | None = None,
        write: Callable[[int, int, int], object] | None = None,
    ) -> None:
        """Loads there call `read(offset, size)`, and stores `write(offset, size, value)`."""
        address = self._address(place)
        if address < 0 or size <= 0:
            raise ValueError("a device needs an address from 0, and a size from 1")
        self._machine.memory.attach(Device(address, address + size, read, write))
        for site, polled in self._machine.polled.items():
            if polled is not None and address <= polled.address < address + size:
                self._machine.set_polled(site, None)

    def exit(self, status: int = 0) -> None:
        """End the program; from a device, with the instruction that has called it."""
        if self._is_running:
            raise Exit(status)
        self.result = self.result or self._result(status & 0xFF, "")

    def step(self, count: int = 1) -> bool:
        """Complete so many instructions, and tell whether the program can go on."""
        return self.run(max_steps=count) is None

    def run(self, until: int | str | None = None, max_steps: int | None = None) -> Result | None:
        """Go on to the program's end, or else give None: before the instruction at an address or a
        symbol, or after so many more."""
        machine = self._machine
        if self._is_running:
            raise RuntimeError("a device cannot run the simulator that has called it")
        if self.result is not None:
            return self.result
        if isinstance(until, str):
            until = machine.code_space.address_of(self.symbols[until])
        stops = set() if until is None else {until}
        if self._native is not None:
            self._native.stop_at(stops)
        machine.breakpoints = stops
        self._interpreter.resumed_at = (machine.steps, machine.pc)
        self._is_running = True
        try:
            self._advance(NEVER if max_steps is None else min(machine.steps + max_steps, NEVER))
        except Breakpoint:
            pass
        except Exit as request:
            self.result = self._result(request.status, "")
        except Fault as fault:
            self.result = self._after(fault)
        finally:
            self._is_running = False
        return self.result

    def finish(self, max_steps: int | None = None) -> Result:
        """Likewise, but not to end within so many instructions is a fault."""
        if self.run(max_steps=max_steps) is None or self.result is None:
            self.result = self._after(
                Fault(f"the program did not end within {max_steps} instructions")
            )
        return self.result

    def _address(self, place: int | str) -> int:
        return self.symbols[place] if isinstance(place, str) else place

    def _advance(self, limit: int) -> None:
        machine, interpreter = self._machine, self._interpreter
        while self._attempts and self._attempts[-1] < limit:
            interpreter.run(self._attempts.pop())
            from targetsmith.sim.native.engine import start_engine

            self._native = start_engine(interpreter, self._choice, not self._attempts)
            if self._native is not None:
                self._attempts = []
        if self._native is None or (self._choice == "auto" and limit - machine.steps <= _FEW_STEPS):
            interpreter.run(limit)
        else:
            self._native.run(limit)

    def _after(self, fault: Fault) -> Result:
        """A device may still owe the program its end."""
        machine = self._machine
        try:
            while machine.appointments:
                machine.appointments.pop(0)[1]()
        except Exit as request:
            return self._result(request.status, "")
        except Fault as earlier:
            fault = earlier
        place = machine.previous if fault.cause == FETCH_FAULT else machine.pc
        return self._result(1, f"{fault}, at {machine.locate(place)}")

    def _result(self, exit_status: int, fault: str) -> Result:
        if self._native is not None:
            self._native.settle()
        return self._machine.result(exit_status, fault)
