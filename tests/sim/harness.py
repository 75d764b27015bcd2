"""Build small programs, and run them in each engine."""

import io
import platform
from contextlib import contextmanager
from pathlib import Path

from oracles import ZIG, call

from targetsmith.mc.assembler.driver import assemble
from targetsmith.mc.link.linker import link
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import load_program
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.sim.host import Streams
from targetsmith.sim.interpreter import Interpreter
from targetsmith.sim.native.engine import start_engine
from targetsmith.sim.simulator import simulate
from targetsmith.support.source import Source
from targetsmith.target.registry import load_target

HERE = Path(__file__).parent
ENGINES = ["interpreter", "threaded", "stitched"]


def whole_riscv(bits):
    """Tests share it, and so its native code."""
    return load_target(march=f"rv{bits}gc_zba_zbb_zbs_zicond")


def toy(*defines):
    return load_target(HERE / "toy.td", defines=defines)


def extended_toy(folder, text, *defines):
    path = folder / "extended.td"
    path.write_text('include "toy.td"\n' + text)
    return load_target(path, include_dirs=[HERE], defines=defines)


def assembled(target, text):
    streamer = ObjectStreamer(target)
    heading = ".globl _start\n.type _start, @function\n_start:\n"
    assemble(Source("test.s", heading + text.replace(";", "\n") + "\n"), target, streamer)
    return load_program(link([streamer.finish_object()], target))


def compiled_by_clang(target, source, folder):
    """The path of the ELF file, and the program in it."""
    machine = [f"--target={target.name}", f"-march=rv{target.pointer_bits}im"]
    call(ZIG, "clang", *machine, "-O2", "-ffreestanding", "-c", source, "-o", folder / "a.o")
    return linked_by_lld(target, folder / "a.o")


def linked_by_lld(target, object_file):
    path = object_file.with_suffix(".elf")
    call(ZIG, "ld.lld", object_file, "-o", path)
    return path, load_program(read_elf(path.read_bytes(), str(path), target))


def run_in_all(program, target, arguments=(), stdin=b"", **options):
    """The result and the output, on which all engines must agree."""
    outcomes = []
    for engine in ENGINES:
        output = io.BytesIO()
        streams = {"stdin": io.BytesIO(stdin), "stdout": output, "stderr": io.BytesIO()}
        result = simulate(program, target, arguments, engine=engine, **streams, **options)
        outcomes.append((result, output.getvalue()))
    assert outcomes == outcomes[:1] * len(ENGINES)
    return outcomes[0]


def run(target, text, **options):
    return run_in_all(assembled(target, text), target, **{"max_steps": 200_000, **options})[0]


@contextmanager
def running(machine, engine):
    """One engine by itself. Unlike `simulate`, this does not go on without native code."""
    interpreter = Interpreter(machine, Streams(None, None, None))
    interpreter.stack.start([])
    if engine == "interpreter":
        yield interpreter
        return
    native = start_engine(interpreter, engine, True)
    assert native is not None, "the native engine was not built"
    yield native
    if engine == "stitched" and platform.machine() == "x86_64":
        assert native.stitched_blocks(), "the stencils were not built"
