"""Seeded random loops over arrays give what the host gives. SEEDS=N tries more of them."""

import os
import random

import pytest
from oracles import call, tool
from portable import output_of

NAMES = ["riscv32", "riscv64", "mips", "tiny16"]
ELEMENTS = ["uint8_t", "uint16_t", "uint32_t", "uint64_t"]
LOOPS_PER_PROGRAM = 10


def index(generator):
    """Within the array for every i from 0 to 30, k up to 3 and j up to 5."""
    scale = generator.choice(["i", "i", "i", "2 * i", "3 * i", "i * k", "90 - i", "(i + 1) * k"])
    return scale + generator.choice(["", "", " + 1", " + 7", " + j", " + 4 * j + 2"])


def statement(generator):
    first, second = (f"{generator.choice('abc')}[{index(generator)}]" for _ in range(2))
    return generator.choice(
        [
            f"sum += {first};",
            f"{first} = {second} + 1;",
            f"sum = sum * 3 + {first} + i;",
            f"if ({first} & 1) {second} ^= 5;",
            f"if ({first} % 16 == 3) break;",
            f"sum ^= (uint32_t)(&{first} == (void *)0) + {second};",
            f"sum += other({first}, i);",
        ]
    )


def loop(generator, number):
    counter = generator.choice(["int", "unsigned", "long", "size_t", "int", "uint8_t"])
    bound, step = generator.choice(["n", "n", "24", "23"]), generator.choice([1, 1, 1, 2, 3])
    header = generator.choice(
        [
            f"i = 0; i < {bound}; i += {step}",
            f"i = j; i <= {bound}; i += {step}",
            f"i = 0; i != {bound}; i++",
            f"i = {bound}; i > 3; i -= {step}",
            f"i = {bound}; i--;",
            f"i = {bound}; i > 0; i--",
        ]
    )
    types = [generator.choice(ELEMENTS) for _ in "abc"]
    arrays = ", ".join(f"{type} *{name}" for type, name in zip(types, "abc", strict=True))
    body = " ".join(statement(generator) for _ in range(generator.randint(1, 3)))
    function = (
        f"__attribute__((weak)) uint32_t f{number}({arrays}, int n, int j, int k) {{\n"
        f"  uint32_t sum = 0; {counter} i;\n"
        f"#pragma clang loop unroll_count({generator.choice([1, 1, 2])})\n"
        f"  for ({header}) {{ {body} }}\n"
        f"  return sum{generator.choice(['', '', ' + (uint8_t)i'])};\n}}\n"
    )
    given = ", ".join(f"of_{type}" for type in types)
    calls = [
        f"show(f{number}({given}, {n}, {j}, {k}));"
        for n, j, k in [(0, 0, 0), (27, 5, 3), (6, 1, 2)]
    ]
    return function, " ".join(calls)


def program(generator):
    functions, calls = zip(*(loop(generator, n) for n in range(LOOPS_PER_PROGRAM)), strict=True)
    return f"""
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
{" ".join(f"{type} of_{type}[128];" for type in ELEMENTS)}
__attribute__((weak)) uint32_t other(uint32_t a, int b) {{ return a - b; }}
__attribute__((noinline)) static void show(uint32_t sum) {{
  for (int i = 0; i < 128; i++) sum = sum * 5 + {" + ".join(f"of_{t}[i]" for t in ELEMENTS)};
  printf("%lx\\n", (unsigned long)sum);
}}
{"".join(functions)}
int main(void) {{
  for (int i = 0; i < 128; i++) {" = ".join(f"of_{t}[i]" for t in ELEMENTS[::-1])} = i * 37 % 101;
  {" ".join(calls)}
}}
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", len(NAMES)))))
def test_loops_give_what_the_host_gives(seed, tmp_path):
    (tmp_path / "loops.c").write_text(program(random.Random(seed)))
    call(tool("cc"), "-w", tmp_path / "loops.c", "-o", tmp_path / "host")
    assert output_of(tmp_path / "loops.c", NAMES[seed % len(NAMES)]) == call(tmp_path / "host")
