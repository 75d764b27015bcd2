"""Run a program to its end, in the interpreter and then in native code.

The interpreter starts at once. When a run has taken about as long as loading the native engine
would, that is loaded from the cache; when it has taken about as long as building it would, it is
built. The two engines share all their state and give the same results.
"""

import sys
from collections.abc import Sequence
from typing import BinaryIO, Final, Literal, TextIO

from targetsmith.mc.objects import Program
from targetsmith.sim.host import Streams
from targetsmith.sim.interpreter import Interpreter
from targetsmith.sim.machine import Machine
from targetsmith.sim.result import Exit, Fault, Result
from targetsmith.target.target import Target

Engine = Literal["auto", "interpreter", "threaded", "stitched"]

STEPS_BEFORE_LOADING: Final = 10_000
STEPS_BEFORE_BUILDING: Final = 200_000
_UNLIMITED: Final = (1 << 62) - 1


def simulate(
    program: Program,
    target: Target,
    arguments: Sequence[str] = (),
    *,
    stdin: BinaryIO | None = None,
    stdout: BinaryIO | None = None,
    stderr: BinaryIO | None = None,
    max_steps: int | None = None,
    trace: TextIO | None = None,
    engine: Engine = "auto",
) -> Result:
    """Run a program. `arguments` is all of argv, and a stream that is not given is our own.

    Instructions and cycles are always counted. A fault of the program, or reaching `max_steps`,
    is reported in the result. A fault of the description raises InputError.
    """
    streams = Streams(
        stdin or getattr(sys.stdin, "buffer", None),
        stdout or getattr(sys.stdout, "buffer", None),
        stderr or getattr(sys.stderr, "buffer", None),
    )
    machine = Machine(program, target, arguments)
    limit = _UNLIMITED if max_steps is None else min(max_steps, _UNLIMITED)
    interpreter = Interpreter(machine, streams, trace)
    try:
        if trace is None and engine != "interpreter":
            _run_natively(interpreter, limit, engine)
        interpreter.run(limit)
        raise Fault(f"the program did not end within {limit} instructions")
    except Exit as request:
        return machine.result(request.args[0], "")
    except Fault as fault:
        return machine.result(1, f"{fault}, at {machine.locate(machine.pc)}")


def _run_natively(interpreter: Interpreter, limit: int, choice: Engine) -> None:
    """Run up to the limit, unless native code cannot be had."""
    for steps, may_build in ((STEPS_BEFORE_LOADING, False), (STEPS_BEFORE_BUILDING, True)):
        if choice == "auto":
            if limit <= steps:
                return
            interpreter.run(steps)
        from targetsmith.sim.native import start_engine

        engine = start_engine(interpreter, may_build)
        if engine is not None:
            try:
                if choice == "stitched":
                    engine.stitch_all()
                elif choice == "threaded":
                    engine.stitch_nothing()
                engine.run(limit)
            finally:
                engine.close()
            return
