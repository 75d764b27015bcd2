"""Our code beside llc -O2's. Both get the same IR, our runtime and our simulator's count."""

import io
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

import targetsmith

MACHINES = {
    "rv32im": ("riscv32", {"march": "rv32im"}, "+m"),
    "rv32imac": ("riscv32", {"march": "rv32imac"}, "+m,+a,+c"),
    "rv64gc": ("riscv64", {"march": "rv64gc", "abi": "lp64d"}, "+m,+a,+f,+d,+c"),
    "mips": ("mips", {}, "+mips32r2,+soft-float,+noabicalls"),
}
"""The target, how it is loaded, and the features for llc. Any other machine is a description."""


class Figures(NamedTuple):
    instructions: float
    size: float

    def over(self, other):
        return Figures(self.instructions / other.instructions, self.size / other.size)


def mean(rows):
    return Figures(*map(statistics.geometric_mean, zip(*rows, strict=True)))


class Program:
    """A C file, or a folder of them, as IR for one machine."""

    def __init__(self, path, machine, level, flags, scratch):
        name, choices, self._features = MACHINES.get(machine, (machine, {}, ""))
        self.name = path.stem
        self.target = targetsmith.load_target(name, **choices)
        self.modules = []
        folder = scratch / f"{Path(machine).stem}-O{level}" / path.name
        folder.mkdir(parents=True, exist_ok=True)
        settings = targetsmith.Settings(level=level, flags=("-w", *flags))
        for source in sorted(path.glob("*.c")) if path.is_dir() else [path]:
            self.modules.append(folder / f"{source.stem}.ll")
            text = targetsmith.compile_file(source, self.target, settings, output="ir")
            self.modules[-1].write_bytes(text)
        self._behaviour = None

    def by_llc(self, llc):
        for module in self.modules:
            flags = ["-O2", f"-mattr={self._features}", "-filetype=obj"]
            subprocess.run([llc, *flags, module], check=True)
        return self._measure()

    def by_us(self, without=()):
        settings = targetsmith.Settings(disabled_passes=without)
        for module in self.modules:
            data = targetsmith.compile_ir(module, self.target, settings, output="object")
            module.with_suffix(".o").write_bytes(data)
        return self._measure()

    def _measure(self):
        objects, output = [module.with_suffix(".o") for module in self.modules], io.BytesIO()
        result = targetsmith.run(objects, self.target, stdout=output)
        behaviour = (result.exit_status, output.getvalue())
        if result.fault or self._behaviour not in (None, behaviour):
            sys.exit(f"{self.name} on {self.target.name}: {result.fault or 'the results differ'}")
        self._behaviour = behaviour
        return Figures(result.instructions, sum(map(_code_size, objects)))


def _code_size(path):
    with open(path, "rb") as file:
        sections = ELFFile(file).iter_sections()
        return sum(section["sh_size"] for section in sections if section.name.startswith(".text"))
