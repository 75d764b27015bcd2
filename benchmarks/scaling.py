"""How time and memory grow when an input is ten times as large.

    python benchmarks/scaling.py [SHAPE...]

Each growth is that of the whole process, and then that of what it takes beyond a tiny module. The
exit status is 1 if one of the first kind is more than 15.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from processes import TARGETSMITH, cost_of

MOST_GROWTH = 15


def straight_line(size):
    """One block, with some fifty values live at a time."""
    generator, lines = random.Random(1), ["%v0 = load volatile i32, ptr %p"]
    for n in range(1, size):
        left, right = n - 1, generator.randrange(max(0, n - 100), n)
        operation = generator.choice(["add", "xor", "mul", "sub"])
        lines.append(f"%v{n} = {operation} i32 %v{left}, %v{right}")
        if n % 10 == 0:
            lines.append(f"store volatile i32 %v{n}, ptr %p")
    return "define i32 @f(ptr %p) {\n" + "\n".join(lines) + f"\nret i32 %v{size - 1}\n}}\n"


def _loop(n):
    return f"""
      br label %loop{n}
    loop{n}:
      %i{n} = phi i32 [0, %start{n}], [%next{n}, %latch{n}]
      %sum{n} = phi i32 [%total{n}, %start{n}], [%more{n}, %latch{n}]
      %at{n} = getelementptr i32, ptr %p, i32 %i{n}
      %item{n} = load i32, ptr %at{n}
      %is_special{n} = icmp eq i32 %item{n}, {n}
      br i1 %is_special{n}, label %call{n}, label %latch{n}
    call{n}:
      %answer{n} = call i32 @g(i32 %sum{n})
      %is_bad{n} = icmp slt i32 %answer{n}, 0
      br i1 %is_bad{n}, label %fail, label %latch{n}
    latch{n}:
      %term{n} = phi i32 [%item{n}, %loop{n}], [%answer{n}, %call{n}]
      %more{n} = add i32 %sum{n}, %term{n}
      %next{n} = add i32 %i{n}, 1
      %is_done{n} = icmp eq i32 %next{n}, %count
      br i1 %is_done{n}, label %start{n + 1}, label %loop{n}
    start{n + 1}:
      %total{n + 1} = xor i32 %more{n}, %total0"""


def _function(name, loops):
    reasons = ", ".join(f"[{n}, %call{n}]" for n in range(loops))
    return f"""define i32 @{name}(ptr %p, i32 %count, i32 %total0) {{
    start0:{"".join(map(_loop, range(loops)))}
      ret i32 %total{loops}
    fail:
      %reason = phi i32 {reasons}
      ret i32 %reason\n}}\n"""


def huge_function(size):
    return "declare i32 @g(i32)\n" + _function("f", size // 16)


def many_functions(size):
    return "declare i32 @g(i32)\n" + "".join(_function(f"f{n}", 1) for n in range(size // 18))


def huge_switch(size):
    """Its first half is dense, and its second sparse."""
    count = size // 3
    values = [n if n < count // 2 else n * 97 for n in range(count)]
    cases = " ".join(f"i32 {value}, label %case{n}" for n, value in enumerate(values))
    bodies = "".join(f"case{n}:\n%v{n} = mul i32 %y, {n}\nbr label %end\n" for n in range(count))
    results = ", ".join(f"[%v{n}, %case{n}]" for n in range(count))
    return f"""define i32 @f(i32 %x, i32 %y) {{
    start:
      switch i32 %x, label %end [{cases}]
    {bodies}
    end:
      %result = phi i32 [0, %start], {results}
      ret i32 %result\n}}\n"""


def huge_initialiser(size):
    rows = ", ".join(f"%row {{i32 {n}, ptr @table, i16 {n % 999}}}" for n in range(4 * size))
    return f"%row = type {{i32, ptr, i16}}\n@table = global [{4 * size} x %row] [{rows}]\n"


def many_instructions(size):
    """A description, of which each instruction has a pattern."""
    return f"""include "targetsmith/riscv32.td"
    foreach n = 0...{size // 50 - 1} in
      def EXTRA#n : RVInstR<!and(n, 127), !and(!srl(n, 7), 7),
                            !if(!lt(n, 1024), OPC_CUSTOM_0, OPC_CUSTOM_1), (outs GPR:$rd),
                            (ins GPR:$rs1, GPR:$rs2), "extra"#n, "$rd, $rs1, $rs2"> {{
        let Pattern = [(set GPR:$rd, (add (mul GPR:$rs1, (i32 !add(!mul(n, 2), 3))), GPR:$rs2))];
      }}
    """


SHAPES = [
    straight_line, huge_function, many_functions, huge_switch, huge_initialiser, many_instructions
]  # fmt: skip
SIZE = 10_000


def cost(shape, size, scratch):
    module, target = scratch / "module.ll", "riscv32"
    module.write_text(many_functions(18) if shape is many_instructions or not size else shape(size))
    command = [TARGETSMITH, "llc", "--jobs=1", "-filetype=obj", module]
    if shape is not many_instructions:
        return cost_of(*command, f"--target={target}")
    description = scratch / "cpu.td"
    description.write_text(f"{shape(max(size, 50))}// {os.urandom(8).hex()}\n")
    return cost_of(*command, f"--target={description}", runs=1)


def growth(empty, small, large):
    return f"{large / small:.1f}x; {(large - empty) / (small - empty):.1f}x"


def main():
    most = 0.0
    print("| Input | CPU time | Growth | Memory | Growth |\n| --- | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        for shape in [each for each in SHAPES if each.__name__ in sys.argv or len(sys.argv) == 1]:
            empty, small, large = (cost(shape, n, Path(folder)) for n in (0, SIZE, 10 * SIZE))
            time = growth(empty.cpu, small.cpu, large.cpu)
            memory = growth(empty.memory, small.memory, large.memory)
            cells = [f"{large.cpu:.1f} s", time, f"{large.memory / 1024:.0f} MiB", memory]
            name = shape.__name__.replace("_", " ").capitalize()
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
            most = max(most, large.cpu / small.cpu, large.memory / small.memory)
    return most > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
