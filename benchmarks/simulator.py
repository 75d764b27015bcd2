"""The simulator's rate beside qemu-user's, on RISC-V programs, start-up included.

    python benchmarks/simulator.py [--target NAME] [ELF...]

Without files it builds tests/sim/workload.c and runs about a billion instructions of it. Each
program runs in a new process: first with only the model in the cache, and then again.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

WORKLOAD = Path(__file__).parent.parent / "tests" / "sim" / "workload.c"
ROUNDS = "29000"

LOAD = """
import sys
from targetsmith.target.registry import load_target
target = load_target(sys.argv[1])
"""
SIMULATE = f"""{LOAD}
from targetsmith.mc.elf_reader import read_elf
from targetsmith.mc.objects import load_program
from targetsmith.sim.simulator import simulate
program = load_program(read_elf(open(sys.argv[2], "rb").read(), sys.argv[2], target))
result = simulate(program, target, sys.argv[2:])
print(result.fault or result.instructions, file=sys.stderr)
sys.exit(result.exit_status)
"""


def build_workload(target, folder):
    zig = Path(find_spec("ziglang").origin).with_name("zig")
    machine = [f"--target={target}", f"-march=rv{target[-2:]}im", "-O2", "-ffreestanding"]
    subprocess.run([zig, "clang", *machine, "-c", WORKLOAD, "-o", folder / "a.o"], check=True)
    subprocess.run([zig, "ld.lld", folder / "a.o", "-o", folder / "workload"], check=True)
    return folder / "workload"


def timed(command, environment=None):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, env=environment)
    return time.perf_counter() - start, done


def compare(target, command):
    peer, expected = timed([f"qemu-{target}", *command])
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "XDG_CACHE_HOME": cache}
        subprocess.run([sys.executable, "-c", LOAD, target], env=environment, check=True)
        ours = [sys.executable, "-c", SIMULATE, target, *command]
        (cold, _), (warm, done) = timed(ours, environment), timed(ours, environment)
    if (done.returncode, done.stdout) != (expected.returncode, expected.stdout):
        sys.exit(f"{command[0]} differs from qemu: {done.stderr.decode()}")
    millions = int(done.stderr.split()[-1]) / 1e6
    columns = [f"{seconds:6.2f} s {millions / seconds:6.0f} M/s" for seconds in (peer, cold, warm)]
    ratios = f"{cold / peer:5.1f}x {warm / peer:5.1f}x"
    print(f"{Path(command[0]).name:16} {millions:8.0f} M  {'  '.join(columns)}  {ratios}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--target", default="riscv32", choices=["riscv32", "riscv64"])
    parser.add_argument("programs", nargs="*", metavar="ELF")
    options = parser.parse_args()
    headings = [f"{heading:>19}" for heading in ("qemu", "ours, first run", "ours, cached")]
    print(f"{'program':14} instructions  {'  '.join(headings)}  ours / qemu")
    with tempfile.TemporaryDirectory() as folder:
        commands = [[path] for path in options.programs]
        for command in commands or [[build_workload(options.target, Path(folder)), ROUNDS]]:
            compare(options.target, command)


if __name__ == "__main__":
    main()
