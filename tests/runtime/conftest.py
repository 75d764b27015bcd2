"""Builds of the runtime by clang alone, so that its tests do not depend on our code generator."""

from functools import cache
from pathlib import Path

import pytest
from oracles import ROOT, ZIG, call, tool

RUNTIME = ROOT / "src" / "targetsmith" / "runtime"
PROGRAMS = Path(__file__).parent / "programs"
SOURCES = sorted(p for p in RUNTIME.glob("*/*.c") if p.parent.name not in ("picolibc", "board"))
FLAGS = [
    f"@{RUNTIME / 'compile_flags.txt'}",
    *["-nostdinc", "-isystem", RUNTIME / "include", "-isystem", ZIG.parent / "lib" / "include"],
    *["-D__JMP_BUF_SIZE=128", "-D__MODULE_OFFSET=0"],
    *["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"],
]
RISCV_CALLS = "-D__HOST_READ=63 -D__HOST_WRITE=64 -D__HOST_EXIT=93"
MACHINES = {
    "riscv32": f"--target=riscv32 -march=rv32i {RISCV_CALLS} -D__HOST_CLOCK=403",
    "riscv64": f"--target=riscv64 -march=rv64im {RISCV_CALLS} -D__HOST_CLOCK=113",
    "mips": "--target=mips-unknown-elf -march=mips32r2 -msoft-float -mno-abicalls -mno-gpopt "
    "-D__HOST_READ=4003 -D__HOST_WRITE=4004 -D__HOST_EXIT=4001 -D__HOST_CLOCK=4403",
}


class Builder:
    def __init__(self, folders):
        self.folder = cache(folders.mktemp)
        self.objects = cache(self._objects)
        self.ours = cache(self._ours)
        self.reference = cache(self._reference)

    def _compile(self, machine, *arguments):
        flags = [*MACHINES[machine].split(), *FLAGS, "-ffunction-sections", "-fdata-sections"]
        call(ZIG, "clang", *flags, "-c", *arguments, cwd=self.folder(machine))

    def _objects(self, machine):
        self._compile(machine, *SOURCES)
        self._compile(machine, "-w", PROGRAMS / "start.S")
        return sorted(self.folder(machine).glob("*.o"))

    def _ours(self, machine, program, without=()):
        """The command that runs a program on our runtime."""
        objects = [path for path in self.objects(machine) if path.stem not in without]
        output = self.folder(machine) / f"test-{program}"
        self._compile(machine, "-w", "-O1", PROGRAMS / f"{program}.c", "-o", f"{output}.obj")
        call(ZIG, "ld.lld", "--gc-sections", "-e_start", f"{output}.obj", *objects, "-o", output)
        return [tool(f"qemu-{machine}"), output]

    def _reference(self, program):
        """The same on glibc and libgcc, with floats in hardware and a 128-bit long double."""
        output = self.folder("reference") / program
        flags = ["-w", "-O1", "-static", "-fno-builtin", "-ffp-contract=off", "-DREFERENCE"]
        call(tool("riscv64-linux-gnu-gcc"), *flags, PROGRAMS / f"{program}.c", "-lm", "-o", output)
        return [tool("qemu-riscv64"), output]

    def as_ir(self, triple):
        """The paths of the runtime's modules for a triple, and of one that includes each header."""
        folder = self.folder("ir")
        headers = sorted((RUNTIME / "include").rglob("*.h"))
        (folder / "headers.c").write_text("".join(f'#include "{path}"\n' for path in headers))
        flags = [
            *f"--target={triple} {RISCV_CALLS} -D__HOST_CLOCK=0".split(),
            *FLAGS,
            "-S",
            "-emit-llvm",
        ]
        call(ZIG, "clang", *flags, *SOURCES, "headers.c", cwd=folder)
        return sorted(folder.glob("*.ll"))


@pytest.fixture(scope="session")
def builder(tmp_path_factory):
    return Builder(tmp_path_factory)


@pytest.fixture(params=MACHINES)
def machine(request):
    return request.param
