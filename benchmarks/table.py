"""The code generator beside llc -O2 on RV32IM and RV64IM, and `run` beside llvm-tblgen.

    python benchmarks/compiler.py [--llvm-source FOLDER] [--cflags FLAGS] [PROGRAM...]

A PROGRAM is a C file or a folder of them; without any, the project's own are measured. Both back
ends get the same IR, and both results are linked with our runtime and counted by our simulator.
With --llvm-source, the folder of LLVM 21 that holds include/ and lib/Target/, hello world is timed
beside `llvm-tblgen -gen-register-info` on RISCV.td.
"""

import argparse
import io
import os
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

import targetsmith

ROOT = Path(__file__).parent.parent
OWN_PROGRAMS = [ROOT / "examples" / "queens.c", ROOT / "examples" / "extensions" / "dot.c"]
OWN_PROGRAMS += sorted(ROOT.glob("tests/programs/*.c"))
TARGETSMITH = str(Path(sys.executable).with_name("targetsmith"))
HELLO = '#include <stdio.h>\nint main(void) { printf("hello, %d\\n", 42); }\n'


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: int


def cost_of(*command, runs=3):
    """The least of a few runs of a whole process."""
    samples = []
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(runs):
        start, words = time.perf_counter(), [str(word) for word in command]
        _, status, usage = os.wait4(
            os.posix_spawnp(words[0], words, os.environ, file_actions=quiet), 0
        )
        if status:
            sys.exit(f"failed: {shlex.join(words)}")
        samples.append(
            (time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
        )
    return Cost(*[min(column) for column in zip(*samples, strict=True)])


def code_size(path):
    with open(path, "rb") as file:
        sections = ELFFile(file).iter_sections()
        return sum(section["sh_size"] for section in sections if section.name.startswith(".text"))


def measure(compiler, modules, target):
    """What a program prints, and then its instructions, code bytes, wall time and CPU time."""
    objects = [module.with_suffix(".o") for module in modules]
    costs = [
        cost_of(*compiler, "-O2", "-filetype=obj", module, "-o", output)
        for module, output in zip(modules, objects, strict=True)
    ]
    output = io.BytesIO()
    result = targetsmith.run(objects, target, stdout=output)
    figures = [result.instructions, sum(map(code_size, objects))]
    figures += [sum(cost.wall for cost in costs), sum(cost.cpu for cost in costs)]
    return (result.fault, result.exit_status, output.getvalue()), figures


def compare(program, target, options, scratch):
    modules = []
    settings = targetsmith.Settings(flags=("-w", "-mno-relax", *shlex.split(options.cflags)))
    for source in sorted(program.glob("*.c")) if program.is_dir() else [program]:
        modules.append(scratch / f"{source.stem}.ll")
        modules[-1].write_bytes(targetsmith.compile_file(source, target, settings, output="ir"))
    behaviour, ours = measure([TARGETSMITH, "llc"], modules, target)
    expected, theirs = measure([options.llc], modules, target)
    if behaviour != expected:
        sys.exit(f"{program} behaves differently under llc")
    return [mine / other for mine, other in zip(ours, theirs, strict=True)]


def row(name, ratios):
    print(f"{name:24}" + "".join(f"{ratio:14.2f}" for ratio in ratios), flush=True)


def time_hello(options, scratch):
    source, folder = options.llvm_source, options.llvm_source / "lib" / "Target" / "RISCV"
    tblgen = [options.tblgen, "-gen-register-info", "-I", source / "include", "-I", folder]
    peer = cost_of(*tblgen, folder / "RISCV.td").wall
    (scratch / "hello.c").write_text(HELLO)
    warm = cost_of(TARGETSMITH, "run", scratch / "hello.c").wall
    (scratch / "edited.td").write_text(
        f'include "targetsmith/riscv32.td"\ndef Edit{time.time_ns()};\n'
    )
    edited = cost_of(
        TARGETSMITH, "run", "--target", scratch / "edited.td", scratch / "hello.c", runs=1
    )
    print(f"\nllvm-tblgen -gen-register-info on RISCV.td: {peer:.2f} s")
    print(f"hello world, warm cache: {warm:.2f} s, {warm / peer:.2f}x")
    print(f"the same after editing the description: {edited.wall:.2f} s, {edited.wall / peer:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("programs", nargs="*", type=Path, metavar="PROGRAM")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--tblgen", default="llvm-tblgen")
    parser.add_argument("--llvm-source", type=Path)
    parser.add_argument("--cflags", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("riscv32", "riscv64"):
            headings = ("instructions", "code size", "wall time", "CPU time")
            print(
                f"\n{name + ', ours / llc':24}" + "".join(f"{heading:>14}" for heading in headings)
            )
            rows = []
            for program in options.programs or OWN_PROGRAMS:
                rows.append(compare(program, targetsmith.load_target(name), options, Path(folder)))
                row(program.name, rows[-1])
            row("geometric mean", map(statistics.geometric_mean, zip(*rows, strict=True)))
        if options.llvm_source:
            time_hello(options, Path(folder))


if __name__ == "__main__":
    main()
