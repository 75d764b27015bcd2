"""The simulator's CPU time over qemu-user's, for whole processes of `targetsmith run`.

    python benchmarks/simulator.py [--target NAME] [ELF...]

Without files it measures three programs of about a billion instructions each. The first run of a
program finds only the model in the cache, so it includes building the native code.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).parent
TARGETSMITH = [sys.executable, "-m", "targetsmith"]
OWN_PROGRAMS = [
    ("sorting", "riscv32", [HERE.parent / "tests" / "sim" / "workload.c", "-nostdlib"], "29000"),
    ("tight loop", "riscv32", [HERE / "long_runs.c"], "tight"),
    ("floats", "riscv64", [HERE / "long_runs.c", "-march=rv64gc"], "floats"),
]
RUNS = 3

Measurement = namedtuple("Measurement", "instructions qemu first again")
"""The times are the least of a few runs, in seconds."""


def timed(command, environment=None):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done


def measure(target, program, *arguments):
    run, samples = [*TARGETSMITH, "run", "--target", target, "--stats", program], []
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "XDG_CACHE_HOME": cache}
        timed([*run, "--max-steps=1"], environment)
        for _ in range(RUNS):
            shutil.rmtree(Path(cache, "targetsmith", "simulator"), ignore_errors=True)
            peer, expected = timed([f"qemu-{target}", program, *arguments])
            first, _ = timed([*run, "--", *arguments], environment)
            again, done = timed([*run, "--", *arguments], environment)
            if (done.returncode, done.stdout) != (expected.returncode, expected.stdout):
                sys.exit(f"{program} differs from QEMU: {done.stderr.decode()}")
            samples.append((peer, first, again))
    instructions = int(done.stderr.partition(b"instructions:")[2].split()[0])
    return Measurement(instructions, *map(min, zip(*samples, strict=True)))


def own_measurements():
    with tempfile.TemporaryDirectory() as folder:
        for name, target, inputs, argument in OWN_PROGRAMS:
            program = Path(folder, "program")
            build = [*TARGETSMITH, "cc", "--target", target, "-O2", *inputs, "-o", program]
            subprocess.run(build, check=True)
            yield name, measure(target, program, argument)


def ratios():
    """Geometric means over our own programs: for the first run, and for a later one."""
    rows = [(each.first / each.qemu, each.again / each.qemu) for _, each in own_measurements()]
    return [geometric_mean(column) for column in zip(*rows, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--target", default="riscv32", help="QEMU must have the same name for it")
    parser.add_argument("programs", nargs="*", metavar="ELF")
    options = parser.parse_args()
    given = ((Path(path).name, measure(options.target, path)) for path in options.programs)
    print("| Program | Instructions | qemu-user | Ours, the first time | Ours, again |")
    print("| --- | --: | --: | --: | --: |")
    for name, (count, qemu, first, again) in given if options.programs else own_measurements():
        cells = f"{count / 1e6:,.0f} M | {qemu:.2f} s | {first / qemu:.1f}x | {again / qemu:.1f}x"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
