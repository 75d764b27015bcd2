"""Targetsmith beside llc, llvm-tblgen and QEMU: the table of docs/performance.md.

A PROGRAM is a C file or a folder of them; without any, the project's own are measured. Nothing is
fetched. A row whose peer is missing says so.
"""

import argparse
import shlex
import shutil
import tempfile
from pathlib import Path

import generated_code as code
import simulator
import turnaround

from targetsmith.codegen.pipeline import PIPELINE

ROOT = Path(__file__).parent.parent
OWN_PROGRAMS = [ROOT / "examples" / "queens.c", ROOT / "examples" / "extensions" / "dot.c"]
OWN_PROGRAMS += sorted(ROOT.glob("tests/programs/*.c"))
SPECIAL_PASSES = {
    "fuse": ("extensions/pixels.td", ""),
    "step": ("extensions/increment.td", ""),
    "join": ("extensions/increment.td", ""),
    "fuse-branches": ("extensions/branches.td", "BNEI, BBC"),
    "schedule": ("harvard/word16.td", ""),
}
"""The passes that no bundled CPU needs, each with an example that does, less some instructions."""


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def times(*ratios):
    return "; ".join(f"{ratio:.2f}x" for ratio in ratios)


def changes(ratios):
    return "; ".join(f"{ratio - 1:+.1%}" for ratio in ratios)


class Table:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, scratch
        self.details = []

    def programs(self, machine, level="2", paths=None):
        flags = shlex.split(self.options.cflags)
        paths = paths or self.options.programs or OWN_PROGRAMS
        return [code.Program(path, machine, level, flags, self.scratch) for path in paths]

    def ratios(self, machine, level="2"):
        found = []
        for program in self.programs(machine, level):
            found.append(program.by_us().over(program.by_llc(self.options.llc)))
            self.details.append((program.name, f"{machine} -O{level}", *map(times, found[-1])))
        return found

    def generated_code(self):
        narrow, wide = self.ratios("rv32im"), self.ratios("rv64gc")
        instructions, sizes = zip(code.mean(narrow), code.mean(wide), strict=True)
        worst = [max(each.instructions for each in rows) for rows in (narrow, wide)]
        row("Executed instructions at -O2, rv32im; rv64gc", "llc -O2", times(*instructions))
        row("The same, worst program", "llc -O2", times(*worst))
        row("Code size at -O2, rv32im; rv64gc", "llc -O2", times(*sizes))
        small = code.mean(self.ratios("rv32imac", "s")).size
        row("Code size at -Os, rv32imac", "llc on `optsize` IR", times(small))
        mips = code.mean(self.ratios("mips")).instructions
        row("Executed instructions on MIPS", "llc -O2", times(mips))

    def compile_time(self):
        llc, modules = self.options.llc, sorted(self.scratch.glob("rv32im-O2/*/*.ll"))
        modules.append(turnaround.own_large_module(self.options.llvm_link, self.scratch))
        large = [each for each in modules if turnaround.instruction_count(each) >= turnaround.LARGE]
        ours, theirs = turnaround.compile_costs(large, llc)
        sizes = " and ".join(f"{turnaround.instruction_count(each):,}" for each in large)
        wall, cpu, memory = (mine / other for mine, other in zip(ours, theirs, strict=True))
        row(f"Compile time at -O2, of {sizes} IR instructions: wall", "llc -O2", times(wall))
        row("The same: CPU time; peak memory", "llc -O2", times(cpu, memory))
        ours, theirs = turnaround.start_up(llc, self.scratch)
        row(f"Start-up, {ours.wall:.2f} s", "llc -O2", times(ours.wall / theirs.wall))

    def edit(self):
        source, seconds = self.options.llvm_source, turnaround.edit_to_result(self.scratch)
        ratio = "needs --llvm-source"
        if source and shutil.which(self.options.tblgen):
            ratio = times(seconds / turnaround.register_info(self.options.tblgen, source))
        what = f"From an edited instruction to a program's output, {seconds:.2f} s"
        row(what, "llvm-tblgen `-gen-register-info` on RISCV.td", ratio)

    def simulation(self):
        ratios = times(*simulator.ratios()) if shutil.which("qemu-riscv32") else "needs QEMU"
        row("Simulating a billion instructions: the first time; again", "qemu-user", ratios)

    def passes(self):
        """What leaving out each optional pass costs."""
        machines = [("rv32im", "2"), ("rv32imac", "s"), ("mips", "2")]
        row("Without", *[f"{machine} -O{level}: instructions; size" for machine, level in machines])
        row("---", *["--:"] * len(machines))
        usual = [[(each, each.by_us()) for each in self.programs(*choice)] for choice in machines]
        for name in [each.name for each in PIPELINE if not each.required]:
            if name not in SPECIAL_PASSES:
                losses = [[each.by_us((name,)).over(base) for each, base in rows] for rows in usual]
                row(f"`{name}`", *[changes(code.mean(each)) for each in losses])

    def special_passes(self):
        row("Without", "On", "Instructions; size", "Instructions, at most")
        row("---", "---", "--:", "--:")
        for name, (example, less) in SPECIAL_PASSES.items():
            description = self.scratch / f"{name}.td"
            text = (ROOT / "examples" / example).read_text()
            description.write_text(f"{text}def : Disable<[{less}]>;\n" if less else text)
            # Programs from elsewhere take an int to have 32 bits.
            paths = OWN_PROGRAMS[:1] if example.startswith("harvard") else None
            programs = self.programs(str(description), paths=paths)
            losses = [each.by_us((name,)).over(each.by_us()) for each in programs]
            most = max(each.instructions for each in losses)
            cpu = f"`{example}` less {less}" if less else f"`{example}`"
            row(f"`{name}`", cpu, changes(code.mean(losses)), changes([most]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, metavar="PROGRAM")
    parser.add_argument("--cflags", default="", help="for the programs")
    parser.add_argument("--llvm-source", type=Path, help="holds LLVM's include/ and lib/Target/")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--llvm-link", default="llvm-link-22")
    parser.add_argument("--tblgen", default=shutil.which("llvm-tblgen") or "llvm-tblgen-22")
    parser.add_argument("--details", action="store_true", help="also list each program")
    parser.add_argument("--passes", action="store_true", help="measure the optional passes instead")
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        table = Table(options, Path(folder))
        if options.passes:
            table.passes()
            print()
            table.special_passes()
            return
        row("What", "Peer", "Ours over the peer's")
        row("---", "---", "--:")
        if shutil.which(options.llc) and shutil.which(options.llvm_link):
            table.generated_code()
            table.compile_time()
        else:
            row("Generated code and compile time", "llc -O2", f"needs {options.llc}")
        table.edit()
        table.simulation()
        if options.details:
            print("\n| Program | Machine | Instructions | Size |\n| --- | --- | --: | --: |")
            for cells in table.details:
                row(*cells)


if __name__ == "__main__":
    main()
