"""Compile time beside llc's, and the time from an edit to a result beside llvm-tblgen's."""

import re
import secrets
import subprocess
from pathlib import Path

from processes import TARGETSMITH, Cost, cost_of

import targetsmith

LARGE = 10_000
"""IR instructions."""
RUNTIME = Path(targetsmith.__file__).with_name("runtime")
TINY = 'target triple = "riscv32"\ndefine i32 @f(i32 %a) {\n  ret i32 %a\n}\n'
HELLO = '#include <stdio.h>\nint main(void) { printf("hello, %d\\n", 42); }\n'
EDITED = """include "targetsmith/riscv32.td"
def MAC : RVInstR<0, 0, OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$sum, GPR:$rs1, GPR:$rs2),
                  "mac{}", "$rd, $rs1, $rs2"> {{
  let Constraints = "$rd = $sum";
  let Pattern = [(set GPR:$rd, (add GPR:$sum, (mul GPR:$rs1, GPR:$rs2)))];
}}
"""


def instruction_count(module):
    return len(re.findall(rb"(?m)^  [%a-z]", module.read_bytes()))


def own_large_module(llvm_link, scratch):
    """Our floats, and the part of our C library that needs no host, joined into one."""
    flags = (RUNTIME / "compile_flags.txt").read_text().split()
    settings = targetsmith.Settings(flags=("-w", *flags))
    names = "libm/double helpers/float libc/printf libc/scanf libc/string libc/strtod libc/stdlib"
    sources = [RUNTIME / f"{name}.c" for name in [*names.split(), "libm/math", "libm/quad"]]
    parts = [scratch / f"part{number}.ll" for number in range(len(sources))]
    for source, part in zip(sources, parts, strict=True):
        part.write_bytes(targetsmith.compile_file(source, None, settings, output="ir"))
    subprocess.run([llvm_link, "-S", *parts, "-o", scratch / "runtime.ll"], check=True)
    return scratch / "runtime.ll"


def compile_costs(modules, llc):
    """Ours and llc's: the sums of the times, and the most memory."""
    totals = []
    for compiler in [TARGETSMITH, "llc"], [llc]:
        costs = [cost_of(*compiler, "-O2", "-filetype=obj", module) for module in modules]
        wall, cpu, memory = zip(*costs, strict=True)
        totals.append(Cost(sum(wall), sum(cpu), max(memory)))
    return totals


def start_up(llc, scratch):
    (scratch / "tiny.ll").write_text(TINY)
    return compile_costs([scratch / "tiny.ll"], llc)


def edit_to_result(scratch):
    """Seconds to hello world's output, with a description that no cache has seen."""
    (scratch / "hello.c").write_text(HELLO)
    seconds = []
    for _ in range(4):
        (scratch / "edited.td").write_text(EDITED.format(secrets.token_hex(4)))
        command = [TARGETSMITH, "run", "--target", scratch / "edited.td", scratch / "hello.c"]
        seconds.append(cost_of(*command, runs=1).wall)
    return min(seconds)


def register_info(tblgen, source):
    folder = source / "lib" / "Target" / "RISCV"
    includes = ["-I", source / "include", "-I", folder]
    return cost_of(tblgen, "-gen-register-info", *includes, folder / "RISCV.td", runs=2).wall
