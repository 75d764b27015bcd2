"""The o32 convention: our objects and clang's call each other, linked by LLD and run by QEMU."""

import os
import subprocess
from random import Random

import pytest
from oracles import call, tool

from targetsmith import InputError, Settings, compile_file, load_target

FUNCTIONS = int(os.environ.get("MIPS_SIGNATURES", "30"))
CLANG_FLAGS = ["-march=mips32r2", "-msoft-float", "-fno-pic", "-mno-abicalls", "-mno-gpopt"]

START = r"""
void run(void);

static void leave(int status) {
  register long number __asm__("$2") = 4001, first __asm__("$4") = status;
  __asm__ volatile("syscall" : : "r"(number), "r"(first));
}
void same(const char *found, const char *wanted, unsigned size, int function) {
  while (size--)
    if (found[size] != wanted[size]) leave(1 + function % 100);
}
void *memcpy(char *to, const char *from, unsigned size) {
  while (size--) to[size] = from[size];
  return to;
}
void __start(void) { run(); leave(0); }
"""

PRELUDE = """
#include <stdarg.h>
void same(const void *, const void *, unsigned, int);
#define SAME(a, b, function) same(&(a), &(b), sizeof(a), function)
"""

PROMOTED = ["int", "long long", "double", "_Complex float", "_Complex double"]
NARROW = ["signed char", "unsigned char", "short", "unsigned short", "float", "_Complex char"]
STRUCTURES = [
    *[["char"] * count for count in (1, 2, 3, 5, 7, 18)],
    ["short"],
    ["short", "short", "short"],
    ["int", "char"],
    ["float", "float"],
    ["double"],
    ["char", "long long"],
    ["int"] * 5,
    ["long long"] * 10,
]
MEMBERS = {f"struct s{number}": members for number, members in enumerate(STRUCTURES)}


def literal(random, type):
    if type in MEMBERS:
        return "{" + ", ".join(literal(random, member) for member in MEMBERS[type]) + "}"
    if type.startswith("_Complex"):
        return f"{random.randrange(100)} + {random.randrange(100)}i"
    return f"({type}){random.getrandbits(63)}"


def check(type, found, wanted, function):
    if type in NARROW[:4]:  # the extension to a word is part of the convention
        return f"{{ int a = {found}, b = {wanted}; SAME(a, b, {function}); }}"
    paths = [f".m{index}" for index in range(len(MEMBERS[type]))] if type in MEMBERS else [""]
    return " ".join(f"SAME({found}{path}, {wanted}{path}, {function});" for path in paths)


def random_function(random, number):
    """Its declarations, its definition, and a block that calls it."""
    kinds = [PROMOTED, NARROW, list(MEMBERS)]
    result, *named = [random.choice(random.choice(kinds)) for _ in range(random.randint(2, 7))]
    unnamed = [random.choice(random.choice(kinds[::2])) for _ in range(random.randint(-5, 5))]
    named += ["int"] * (bool(unnamed) and named[-1] in NARROW)
    types = [*named, *unnamed, result]
    values = [f"v{number}_{index}" for index in range(len(types))]
    shared = [
        f"static const {type} {value} = {literal(random, type)};"
        for type, value in zip(types, values, strict=True)
    ]
    parameters = [f"{type} p{index}" for index, type in enumerate(named)] + ["..."] * bool(unnamed)
    head = f"{result} f{number}({', '.join(parameters)})"
    body = [f"va_list rest; va_start(rest, p{len(named) - 1});"] * bool(unnamed)
    body += [f"{t} p{i} = va_arg(rest, {t});" for i, t in enumerate(unnamed, len(named))]
    body += [check(type, f"p{i}", values[i], number) for i, type in enumerate(types[:-1])]
    use = f"{result} r = f{number}({', '.join(values[:-1])});"
    return (
        "\n".join([*shared, head + ";"]),
        "\n".join([head + " {", *body, f"return {values[-1]}; }}"]),
        f"{{ {use} {check(result, 'r', values[-1], number)} }}",
    )


def random_halves(seed):
    random = Random(seed)
    shared, callees, calls = zip(
        *[random_function(random, number) for number in range(FUNCTIONS)], strict=True
    )
    types = [
        name + " {" + "".join(f" {member} m{i};" for i, member in enumerate(members)) + " };"
        for name, members in MEMBERS.items()
    ]
    common = [PRELUDE, *types, *shared]
    return "\n".join([*common, "void run(void) {", *calls, "}"]), "\n".join([*common, *callees])


def by_clang(name, path):
    flags = [f"--target={name}-linux-gnu", *CLANG_FLAGS, "-O1", "-w", "-ffreestanding"]
    call(tool("clang-22"), *flags, "-c", path, "-o", path.with_suffix(".clang.o"))
    return path.with_suffix(".clang.o")


def by_us(name, path, level):
    settings = Settings(level, flags=("-w",))
    path.with_suffix(".ours.o").write_bytes(compile_file(path, load_target(name), settings))
    return path.with_suffix(".ours.o")


def check_both_ways(folder, name, level, suffix, caller, callee):
    paths = [folder / "start.c", folder / f"caller{suffix}", folder / f"callee{suffix}"]
    for path, text in zip(paths, [START, caller, callee], strict=True):
        path.write_text(text)
    start, *theirs = [by_clang(name, path) for path in paths]
    ours = [by_us(name, path, level) for path in paths[1:]]
    for objects in ([ours[0], theirs[1]], [theirs[0], ours[1]]):
        call(tool("ld.lld-22"), start, *objects, "-o", folder / "program")
        status = subprocess.run([tool(f"qemu-{name}"), folder / "program"], timeout=60).returncode
        assert status == 0, f"function {status - 1} of {[each.name for each in objects]}"


@pytest.mark.parametrize(("name", "level"), [("mips", "0"), ("mips", "2"), ("mipsel", "2")])
def test_random_signatures(tmp_path, name, level):
    check_both_ways(tmp_path, name, level, ".c", *random_halves(name + level))


@pytest.mark.parametrize("name", ["mips", "mipsel"])
def test_byval_starts_in_registers_and_goes_on_in_memory(tmp_path, name):
    cases = [(n, size, align) for n in range(5) for size, align in [(3, 1), (10, 2), (24, 8)]]
    common = [
        f'target triple = "{name}-unknown-linux-gnu"',
        "declare void @same(ptr, ptr, i32, i32)",
        '@bytes = internal constant [24 x i8] c"abcdefghijklmnopqrstuvwx", align 8',
    ]
    callees, calls, declarations = [], [], []
    for number, (before, size, align) in enumerate(cases):
        types = ["i32"] * before + [f"ptr byval([{size} x i8]) align {align}", "ptr"]
        declarations.append(f"declare void @f{number}({', '.join(types)})")
        values = [*map(str, range(before)), "@bytes", "@bytes"]
        calls.append(f"call void @f{number}({', '.join(map('{} {}'.format, types, values))})")
        callees.append(
            f"define void @f{number}({', '.join(types)}) {{\n"
            f"call void @same(ptr %{before}, ptr %{before + 1}, i32 {size}, i32 {number})\n"
            "ret void\n}"
        )
    caller = [*common, *declarations, "define void @run() {", *calls, "ret void", "}"]
    check_both_ways(tmp_path, name, "2", ".ll", "\n".join(caller), "\n".join(common + callees))


def test_the_address_of_a_result_comes_back(tmp_path):
    """GCC's callers rely on it. This one calls through another prototype, to see it."""
    caller = """
        void same(const void *, const void *, unsigned, int), *make(void *);
        void other(void) {}
        void run(void) { int area[3]; void *a = make(area), *b = area; same(&a, &b, 4, 0); }"""
    callee = """
        void other(void);
        struct s { int a[3]; } make(void) { struct s made; made.a[0] = 1; other(); return made; }"""
    check_both_ways(tmp_path, "mips", "2", ".c", caller, callee)


def test_code_for_hard_float_is_refused(tmp_path):
    (tmp_path / "a.c").write_text("double twice(double x) { return x + x; }")
    flags = ["--target=mips-linux-gnu", "-fno-pic", "-S", "-emit-llvm"]
    call(tool("clang-22"), *flags, tmp_path / "a.c", "-o", tmp_path / "a.ll")
    with pytest.raises(InputError, match="-msoft-float"):
        compile_file(tmp_path / "a.ll", load_target("mips"))
