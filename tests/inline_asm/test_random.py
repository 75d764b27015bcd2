"""Random statements pass the allocation checker, are never refused, and compute what they should.

Each is made from an assignment of registers that is then forgotten. Through one pointer it spoils
its early outputs and clobbers, stores its inputs and loads its outputs. ASM_SEEDS=100 tries more.
"""

import os
from random import Random
from typing import NamedTuple

import pytest
from inline_asm.harness import cpu, emulate, saved, simulate

FIRST_SEED = 7  # on MIPS, it has a statement for which the search must start anew
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("ASM_SEEDS", "1")))


class Kind(NamedTuple):
    constraint: str
    size: int
    choices: list
    """Tuples of the registers' names."""
    load: str
    store: str
    """With @ for the operand. The pointer is %0."""


def groups(prefix, numbers, size=1, step=None):
    runs = [range(first, first + size) for first in numbers if first % (step or size) == 0]
    return [tuple(f"{prefix}{n}" for n in run) for run in runs if set(run) <= set(numbers)]


GENERAL = [1, 5, 6, 7, *range(9, 32)]  # the frame pointer is left out
WORD = ("lw %@, 0(%0)", "sw %@, 0(%0)")
PAIR = (
    WORD[0] + "; .4byte 0x402003 | %N0 << 15 | (%N@ + 1) << 7",
    WORD[1] + "; .4byte 0x2223 | %N0 << 15 | (%N@ + 1) << 20",
)
INTEGERS = [
    Kind("r", 4, groups("x", GENERAL), *WORD),
    Kind("cr", 4, groups("x", range(9, 16)), *WORD),
    Kind("R", 8, groups("x", GENERAL, 2), *PAIR),
    Kind("cR", 8, groups("x", range(9, 16), 2), *PAIR),
    Kind("r", 8, groups("x", GENERAL, 2, 1), *PAIR),
]


def vectors(constraint, numbers, size):
    start = f"vsetivli zero, {2 * size}, e64, m{size}, ta, ma; "
    accesses = [f"{start}v{verb}e64.v %@, (%0)" for verb in "ls"]
    return Kind(constraint, 16 * size, groups("v", numbers, size), *accesses)


STANDARD = [vectors("vr", range(32), size) for size in (1, 2, 4, 8)]
STANDARD += [vectors("vd", range(1, 32), size) for size in (1, 2, 4)] + [vectors("vm", [0], 1)]
FLOATS = [Kind("f", 8, groups("f", range(32)), "fld %@, 0(%0)", "fsd %@, 0(%0)")]
DRAFT = [Kind("v", 16, groups("v", range(32)), "vlw.v %@, (%0)", "vsw.v %@, (%0)")]
MIPS_REGISTERS = [*range(2, 26), 31]
MIPS = [
    Kind("r", 4, groups("$", MIPS_REGISTERS), *WORD),
    Kind("c", 4, [("$25",)], *WORD),
    Kind("r", 8, groups("$", MIPS_REGISTERS, 2, 1), *[f"{w}; {w[:2]} %D@, 4(%0)" for w in WORD]),
]
TINY = [Kind("r", 2, groups("r", range(6)), "ld %@, [%0+0]", "st %@, [%0+0]")]

CPUS = {
    "riscv32": (("riscv32", "rv32imafd"), INTEGERS + FLOATS, "addi %0, %0, {}", simulate),
    "draft": (("draft",), INTEGERS[:2] + DRAFT, "addi %0, %0, {}", simulate),
    "standard": (("riscv32", "rv32gcv"), INTEGERS[:2] + STANDARD, "addi %0, %0, {}", emulate),
    "mips": (("mips",), MIPS, "addiu %0, %0, {}", simulate),
    "tiny16": (("tiny16",), TINY, "add %0, {}", simulate),
}


class Program:
    def __init__(self, random, kinds, advance):
        self.random, self.kinds, self.advance = random, kinds, advance
        self.lines, self.variables = [], []
        self.initial, self.final = bytearray(), bytearray()

    def reserve(self, size, stored=None):
        """The next bytes of the buffer: their offset, and what they hold at first."""
        data = self.random.randbytes(size)
        self.initial += data + bytes(-size % 8)
        self.final += (stored or data) + bytes(-size % 8)
        return len(self.initial) - size - -size % 8, data

    def new_variable(self, size, data):
        self.variables.append((f"v{len(self.variables)}", data))
        self.lines.append(f"T{size} {self.variables[-1][0]};")
        return self.variables[-1]

    def some_variable(self, size):
        known = [each for each in self.variables if len(each[1]) == size]
        if known and self.random.random() < 0.7:
            return self.random.choice(known)
        offset, data = self.reserve(size)
        name, _ = self.new_variable(size, data)
        self.lines.append(f"{name} = *(T{size} *)(buffer + {offset});")
        return name, data

    def plant(self):
        """Operands as (kind, registers, sign), and clobbers, that can all be had at once."""
        random, pointer = self.random, self.random.choice(self.kinds[0].choices)
        before, after, operands, clobbers = set(pointer), set(pointer), [], []
        for _ in range(random.choice([4, 12, 60, 60])):
            kind = random.choice(self.kinds)
            sign = random.choice(["", "", "=", "=&", "+", "+&", "~"])
            taken = (before if sign != "=" else set()) | (after if sign else set())
            free = [each for each in kind.choices if not taken & set(each)]
            if free and len(operands) < 26:
                registers = random.choice(free)
                before |= set(registers) if sign != "=" else set()
                after |= set(registers) if sign else set()
                (clobbers if sign == "~" else operands).append((kind, registers, sign))
        return sorted(operands, key=lambda each: not each[2]), clobbers

    def statement(self):
        operands, clobbers = self.plant()
        inputs = [
            None if sign[:1] == "=" else self.some_variable(k.size) for k, _, sign in operands
        ]
        start, text = len(self.initial), []

        def access(template, operand, size, stored=None):
            text.append(template.replace("%@", operand).replace("@", operand[1:]))
            text.append(self.advance.format(size + -size % 8))
            return self.reserve(size, stored)[1]

        for kind, registers, _ in clobbers:
            if kind.load.count("@") == 1:
                access(kind.load, registers[0], kind.size)
        for number, (kind, _, sign) in enumerate(operands, 1):
            if sign == "=&":
                access(kind.load, f"%{number}", kind.size)
        for number, ((kind, _, _), given) in enumerate(zip(operands, inputs), 1):  # noqa: B905
            if given:
                access(kind.store, f"%{number}", kind.size, given[1])
        before, written, after = [f"void *p = buffer + {start};"], [['"+&r"(p)'], []], []
        for number, ((kind, registers, sign), given) in enumerate(zip(operands, inputs), 1):  # noqa: B905
            label = f' __asm__("{registers[0]}")' if self.random.random() < 0.15 else ""
            before.append(
                f"register T{kind.size} t{number}{label} = {given[0] if given else '{0}'};"
            )
            written[not sign].append(f'"{sign}{kind.constraint}"(t{number})')
            if sign:
                name, _ = self.new_variable(kind.size, access(kind.load, f"%{number}", kind.size))
                after.append(f"{name} = t{number};")
        written.append([f'"{name}"' for _, registers, _ in clobbers for name in registers])
        written[2].append('"memory"')
        sections = " : ".join(", ".join(each) for each in written)
        template = "\\n".join(text)
        self.lines += ["{", *before, f'__asm__ volatile("{template}" : {sections});', *after, "}"]

    def function(self, name):
        self.variables = []
        self.lines.append(f"__attribute__((noinline)) void {name}(void) {{")
        for _ in range(3):
            self.statement()
            self.lines += self.random.choice([[], [], ["elsewhere();"]])
        for variable, data in self.random.sample(self.variables, len(self.variables) // 2):
            offset, _ = self.reserve(len(data), data)
            self.lines.append(f"*(T{len(data)} *)(buffer + {offset}) = {variable};")
        self.lines.append("}")

    def text(self, count):
        for number in range(count):
            self.function(f"f{number}")
        types = "typedef __INT16_TYPE__ T2; typedef __INT32_TYPE__ T4; typedef long long T8;"
        for size in (16, 32, 64, 128):
            types += f"typedef int T{size} __attribute__((vector_size({size}), aligned(8)));"
        calls = "".join(f"f{number}();" for number in range(count))
        return "\n".join(
            [
                f"#include <unistd.h>\n{types}",
                f"_Alignas(8) unsigned char buffer[] = {{{','.join(map(str, self.initial))}}};",
                '__attribute__((noinline)) void elsewhere(void) { __asm__("" ::: "memory"); }',
                *self.lines,
                f"int main(void) {{ {calls} write(1, buffer, sizeof buffer); }}\n",
            ]
        )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", CPUS)
def test_random_statements(name, seed, tmp_path):
    request, kinds, advance, run = CPUS[name]
    for level, count in (("0", 1), ("2", 2)):
        program = Program(Random(f"{name} {seed} {level}"), kinds, advance)
        path = saved(tmp_path, program.text(count))
        assert run(path, cpu(*request), level) == (0, program.final)
