"""`targetsmith tblgen` beside llvm-tblgen on LLVM's own targets: CPU time and peak memory.

    python benchmarks/tablegen.py LLVM_SOURCE [--tblgen PROGRAM] [--runs N] [TARGET...]

LLVM_SOURCE is the folder of LLVM 21 that holds include/ and lib/Target/. Each figure is the least
of the runs. The outputs must be the same bytes. Nothing is cached between runs.
"""

import argparse
import filecmp
import os
import sys
import tempfile
from pathlib import Path

FILES = ["register-info", "instr-info", "asm-writer"]
JOBS = [
    *([*lazy, f"-gen-{name}"] for name in FILES for lazy in (["--lazy"], [])),
    ["-dump-json"],
]


def measure(command, runs):
    """CPU seconds and peak MiB."""
    samples = []
    for _ in range(runs):
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        samples.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return [min(column) for column in zip(*samples, strict=True)]


def compare(job, inputs, options, scratch):
    ours = [sys.executable, "-m", "targetsmith", "tblgen", *job]
    theirs = [options.tblgen, *(flag for flag in job if flag != "--lazy")]
    time, memory = measure([*ours, *inputs, "-o", f"{scratch}/ours"], options.runs)
    their_time, their_memory = measure([*theirs, *inputs, "-o", f"{scratch}/theirs"], options.runs)
    if not filecmp.cmp(f"{scratch}/ours", f"{scratch}/theirs", shallow=False):
        sys.exit(f"the outputs differ: {' '.join(job + inputs)}")
    return (
        f"{time:.1f} s, {time / their_time:.2f}x | {memory:,.0f} MiB, {memory / their_memory:.2f}x"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path)
    parser.add_argument("targets", nargs="*", default=["X86", "RISCV"])
    parser.add_argument("--tblgen", default="llvm-tblgen")
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_intermixed_args()
    print("| Target | Job | CPU time | Peak memory |\n| --- | --- | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.targets:
            folder = options.source / "lib" / "Target" / name
            inputs = [f"-I{options.source / 'include'}", f"-I{folder}", f"{folder / name}.td"]
            for job in JOBS:
                figures = compare(job, inputs, options, scratch)
                print(f"| {name} | `{' '.join(job)}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
