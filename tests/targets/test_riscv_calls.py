"""The seven ABIs: our objects and GCC's call each other.

RISCV_SIGNATURES says how many random functions each case has, and SEED chooses others.
"""

import os
import re
import string
from random import Random

import pytest
from portable import output_of
from riscv_programs import PRELUDE, Machine

from targetsmith import InputError, compile_file, load_target

FUNCTIONS = int(os.environ.get("RISCV_SIGNATURES", "8"))
CASES = [
    ("rv32im", "ilp32", "2"), ("rv32imfd", "ilp32", "2"), ("rv32emc", "ilp32e", "2"),
    ("rv32imf", "ilp32f", "2"), ("rv32imfd", "ilp32f", "0"), ("rv32imafdc", "ilp32d", "2"),
    ("rv64imfd", "lp64", "0"), ("rv64imf", "lp64f", "2"), ("rv64imfd", "lp64f", "2"),
    ("rv64gc", "lp64d", "2"),
]  # fmt: skip

NARROW = ["signed char", "unsigned char", "short", "unsigned short", "_Bool", "float"]
PROMOTED = ["int", "unsigned", "long", "long long", "double", "long double"]
FLOATS = ["float", "double", "_Complex float", "_Complex double"]
MEMBERS = [*FLOATS, "float", "double", "signed char", "short", "int", "long long", "long double"]


class Program:
    def __init__(self, seed, is_64_bit):
        self.random = Random(seed)
        self.promoted = PROMOTED + ["__int128"] * is_64_bit + FLOATS[2:]
        self.shared, self.callees, self.calls = ["#include <stdarg.h>", PRELUDE], [], []
        self.leaves = {}
        """For each aggregate, the path and the type of each scalar that has a value."""

    def aggregate(self, depth=0):
        random, members, leaves = self.random, [], []
        kind = random.choice(["struct"] * 7 + ["union"])
        for index in range(random.choice([1, 1, 2, 2, 2, 2, 2, 3, 5])):
            form, name = random.random(), f"m{index}"
            type = self.aggregate(1) if form < 0.1 and not depth else random.choice(MEMBERS)
            paths, suffix = [f".{name}"], ""
            if form > 0.9:
                type = random.choice(["int", "unsigned", "short"])
                suffix = f" : {random.randint(2, 15)}"
            elif form > 0.8:
                paths = [f".{name}[{each}]" for each in range(random.randint(1, 3))]
                suffix = f"[{len(paths)}]"
            elif form > 0.75:
                suffix = f" __attribute__((aligned({random.choice([8, 16])})))"
            members.append(f"{type} {name}{suffix};")
            if kind == "struct" or index == 0:
                leaves += [(path + rest, leaf) for path in paths for rest, leaf in self.of(type)]
        type = f"{kind} t{len(self.leaves)}"
        packing = " __attribute__((packed))" * (random.random() < 0.1)
        self.shared.append(f"{type} {{ {' '.join(members)} }}{packing};")
        self.leaves[type] = leaves
        return type

    def of(self, type):
        return self.leaves.get(type, [("", type)])

    def type(self, is_named):
        kinds = [self.promoted, FLOATS[0 if is_named else 1 :], None, None, *[NARROW] * is_named]
        kind = self.random.choice(kinds)
        return self.random.choice(kind) if kind else self.aggregate()

    def literal(self, type):
        if type.startswith("_Complex"):
            return f"{self.random.random()} + {self.random.random()}i"
        if "float" in type or "double" in type:
            return f"{self.random.uniform(-9, 9)}L / 3"
        return f"({type})-{self.random.getrandbits(63)}LL"

    def constant(self, name, type):
        parts = [f"{path} = " * bool(path) + self.literal(leaf) for path, leaf in self.of(type)]
        self.shared.append(f"static const {type} {name} = {{{', '.join(parts)}}};")

    def check(self, type, found, wanted):
        """Narrow integers are compared in a whole register, since the ABI extends them."""
        tests = [f"{found}{path} != {wanted}{path}" for path, _ in self.of(type)]
        return f'if ({" || ".join(tests)}) fail("{wanted}");'

    def add_function(self, number):
        random = self.random
        result, *named = [self.type(True) for _ in range(random.randint(2, 8))]
        named[:0] = [random.choice(FLOATS[:2]) for _ in range(random.choice([0, 0, 6, 7, 9]))]
        unnamed = [self.type(False) for _ in range(random.randint(-5, 4))]
        named += ["int"] * (bool(unnamed) and named[-1] in NARROW)
        types = [*named, *unnamed, result]
        values = [f"v{number}_{index}" for index in range(len(types))]
        for value, type in zip(values, types, strict=True):
            self.constant(value, type)
        parameters = [f"{type} p{i}" for i, type in enumerate(named)] + ["..."] * bool(unnamed)
        head = f"{result} f{number}({', '.join(parameters)})"
        body = [f"va_list rest; va_start(rest, p{len(named) - 1});"] * bool(unnamed)
        body += [f"{t} p{i} = va_arg(rest, {t});" for i, t in enumerate(unnamed, len(named))]
        body += [self.check(type, f"p{i}", values[i]) for i, type in enumerate(types[:-1])]
        self.shared.append(head + ";")
        self.callees.append("\n".join([head + " {", *body, f"return {values[-1]}; }}"]))
        use = f"{result} r = f{number}({', '.join(values[:-1])});"
        self.calls.append(f"{{ {use} {self.check(result, 'r', values[-1])} }}")

    def halves(self):
        """Floats of both widths stay live across all the calls."""
        run = [
            "volatile float single = 1.1f; volatile double twice = 1.1;",
            "void run(void) { float s = single, t = single; double d = twice, e = twice;",
            *self.calls,
            'if (s != single || t != single || d != twice || e != twice) fail("saved"); }',
        ]
        return "\n".join(self.shared + run), "\n".join(self.shared + self.callees)


@pytest.mark.parametrize(("march", "abi", "level"), CASES)
def test_random_signatures(tmp_path, march, abi, level):
    program = Program(march + abi + os.environ.get("SEED", ""), march.startswith("rv64"))
    for number in range(FUNCTIONS):
        program.add_function(number)
    caller, callee = program.halves()
    cpu = Machine(tmp_path, march, abi)
    assert cpu.failures(cpu.by_us("caller.c", caller, level), cpu.by_gcc("callee.c", callee)) == []
    assert cpu.failures(cpu.by_gcc("caller.c", caller), cpu.by_us("callee.c", callee, level)) == []


@pytest.mark.parametrize(("march", "low", "high"), [("rv32i", "a2", "a3"), ("rv32e", "a1", "a2")])
def test_an_unnamed_pair_is_aligned_only_where_the_stack_is(tmp_path, march, low, high):
    (tmp_path / "a.c").write_text("void v(int, ...); void f(void) { v(101, 0x700000009); }")
    text = compile_file(
        tmp_path / "a.c", load_target("riscv32", march=march), output="assembly"
    ).decode()
    assert set(re.findall(r"li\s+(a\d), ([79])", text)) == {(low, "9"), (high, "7")}


@pytest.mark.parametrize(
    ("march", "abi"),
    [("rv32imac", "ilp32"), ("rv32ec", "ilp32e"), ("rv32ef", "ilp32e"), ("rv32imafc", "ilp32f"),
     ("rv32g", "ilp32d"), ("rv64imac", "lp64"), ("rv64if", "lp64f"), ("rv64gc", "lp64d")],
)  # fmt: skip
def test_the_default_abi_is_clangs(march, abi):
    assert load_target(f"riscv{march[2:4]}", march=march).abi.name == abi


@pytest.mark.parametrize(
    ("march", "abi", "feature"),
    [("rv32imf", "ilp32d", "d"), ("rv32im", "ilp32f", "f"), ("rv32e", "ilp32", "e")],
)
def test_an_abi_needs_its_features(march, abi, feature):
    with pytest.raises(InputError, match=f"the ABI '{abi}' .*'{feature}'"):
        load_target("riscv32", march=march, abi=abi)


@pytest.mark.parametrize(("march", "abi"), [("rv32im", "ilp32"), ("rv64imfd", "lp64d")])
def test_vectors_and_halves_are_passed_as_llvm_does(tmp_path, march, abi):
    """Clang never passes vectors so, and GCC 12 has no half."""
    sizes = {"<4 x i32>": 16, "<2 x i16>": 4, "<3 x i8>": 3, "<4 x float>": 16, "<2 x double>": 16}
    sizes |= {"<2 x i64>": 16, "half": 2, "{float, float, float}": 12}
    common = ["declare void @same(ptr, ptr, i32, ptr)"]
    common.append(f'@bytes = private constant [26 x i8] c"{string.ascii_letters[:26]}", align 16')
    callees, calls, declarations = [], [], []
    for n, (type, size) in enumerate(sizes.items()):
        head = f"{type} @f{n}({type} %a{n}, i32 0, {type} %b{n})"
        declarations.append(f"declare {type} @f{n}({type}, i32, {type})")
        callees.append(f"define {head.replace('i32 0', 'i32 %z')} {{ ret {type} %b{n} }}")
        calls += [
            f"%a{n} = freeze {type} zeroinitializer\n%b{n} = load {type}, ptr @bytes",
            f"%r{n} = call {head}\nstore {type} %r{n}, ptr %out",
            f"call void @same(ptr %out, ptr @bytes, i32 {size}, ptr @bytes)",
        ]
    run = ["define void @run() {", "%out = alloca i128, align 16", *calls, "ret void", "}"]
    caller, callee = "\n".join(common + declarations + run), "\n".join(callees)
    cpu = Machine(tmp_path, march, abi)
    assert cpu.failures(cpu.by_us("caller.ll", caller), cpu.by_clang("callee.ll", callee)) == []
    assert cpu.failures(cpu.by_clang("caller.ll", caller), cpu.by_us("callee.ll", callee)) == []


@pytest.mark.parametrize(("march", "abi"), [("rv32imfd", "ilp32d"), ("rv64imfd", "lp64f")])
def test_longjmp_restores_float_registers(tmp_path, march, abi):
    (tmp_path / "a.c").write_text("""
        #include <setjmp.h>
        #include <stdio.h>
        jmp_buf buffer;
        volatile float given = 1.5f;
        void (*volatile leave)(jmp_buf, int) = longjmp;
        __attribute__((noinline)) void spoil(void) {
          float a = given * 3, b = given * 5;
          for (int i = 0; i < 9; i++) leave(buffer, 1), given = a + b;
        }
        __attribute__((noinline)) void attempt(void) { if (!setjmp(buffer)) spoil(); }
        int main(void) {
          float kept = given;
          for (int i = 0; i < given * 2; i++) attempt(), kept += given;
          printf("%d", (int)kept);
        }""")
    target = load_target(f"riscv{march[2:4]}", march=march, abi=abi)
    assert output_of(tmp_path / "a.c", target) == "6"
