"""Floats, atomics and vectors: the same IR, compiled by us and by LLVM, gives the same bytes.

A case is the body of a function that reads %a, %b and %c from memory and gives %r. Each runs on
many operands. ALL_OPERATIONS=1 takes every case; otherwise each CPU gets a seeded sample.
"""

import os
import re
from random import Random

import pytest
from oracles import call, tool
from portable import output_of
from riscv_programs import PRELUDE, Machine

from targetsmith import compile_file, load_target

CPUS = [
    ("rv32imafdc", "ilp32d", "2"), ("rv64gc", "lp64d", "2"), ("rv32imf", "ilp32f", "0"),
    ("rv64imafd", "lp64", "0"), ("rv32im", "ilp32", "2"),
]  # fmt: skip
SAMPLE = 20
FLOATS = ["half", "float", "double"]
PREDICATES = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split()
ORDERINGS = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"]

DRIVER = r"""
typedef struct { _Alignas(16) unsigned char bytes[48]; } Bytes;
typedef void Case(Bytes *operands, Bytes *result);
extern Case *const ours[], *const theirs[];
static const double numbers[] = {
  0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 3.7, -100.2, 255, 256, 32767.5, 65504, 1e-7,
  1e-40, 1e-310, 8388607.5, 2147483648.0, -2147483648.0, 4294967295.0, 4503599627370495.5, 1e18,
  -1e19, 1e300, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};

static unsigned next(void) {
  static unsigned long long state = 1;
  return (state = state * 6364136223846793005 + 1442695040888963407) >> 33;
}
static void fill(unsigned char *at, char kind) {
  static const unsigned char edges[] = {0, 0, 0xff, 0x80, 0x7f, 1};
  unsigned form = next() % 3;
  for (int i = 0; i < 16; i++) at[i] = form ? edges[next() % (form == 1 ? 6 : 2 + 4 * !i)] : next();
  for (int i = 0; i < 2; i++) {
    double number = numbers[next() % (sizeof numbers / sizeof *numbers)];
    if (kind == 'h') ((_Float16 *)at)[i] = number;
    if (kind == 'f') ((float *)at)[i] = number, ((float *)at)[i + 2] = next() % 99;
    if (kind == 'd') ((double *)at)[i] = number;
  }
}
void run(void) {
  for (int n = 0; n < sizeof cases / sizeof *cases; n++)
    for (int round = 0; round < 300; round++) {
      Bytes in[2], out[2] = {0};
      for (int i = 0; i < 48; i += 16) fill(in[0].bytes + i, cases[n][0]);
      if (round % 4 == 0) __builtin_memcpy(in[0].bytes + 16, in[0].bytes, 16);
      in[1] = in[0];
      ours[n](&in[0], &out[0]), theirs[n](&in[1], &out[1]);
      same(&out[0], &out[1], sizeof *out, cases[n]), same(&in[0], &in[1], sizeof *in, cases[n]);
    }
}

// What GCC's libraries lack
float __extendhfsf2(_Float16 x) { volatile _Float16 boxed = x; return boxed; }
_Float16 __truncsfhf2(float x) { return x; }
_Float16 __truncdfhf2(double x) { return x; }
float roundevenf(float x) { return __builtin_rintf(x); }
double roundeven(double x) { return __builtin_rint(x); }
#define EXTREMUM(T, name, suffix) \
  T f##name##suffix(T x, T y) { return __builtin_elementwise_##name(x, y); }
EXTREMUM(float, minimum, f) EXTREMUM(float, maximum, f)
EXTREMUM(double, minimum, ) EXTREMUM(double, maximum, )

#define NAMED(name, N) __asm__("__atomic_" #name "_" #N)
#define CHANGE(T, N, name, new) \
  T name##N(T *, T) NAMED(name, N); \
  T name##N(T *p, T v) { T old = *p; *p = new; return old; }
#define ATOMICS(T, N) \
  CHANGE(T, N, load, old) CHANGE(T, N, store, v) CHANGE(T, N, exchange, v) \
  CHANGE(T, N, fetch_add, old + v) CHANGE(T, N, fetch_sub, old - v) \
  CHANGE(T, N, fetch_and, old & v) CHANGE(T, N, fetch_nand, ~(old & v)) \
  CHANGE(T, N, fetch_or, old | v) CHANGE(T, N, fetch_xor, old ^ v) \
  _Bool swap##N(T *, T *, T) NAMED(compare_exchange, N); \
  _Bool swap##N(T *p, T *e, T v) { return *p == *e ? *p = v, 1 : (*e = *p, 0); }
ATOMICS(unsigned char, 1) ATOMICS(unsigned short, 2) ATOMICS(unsigned, 4)
ATOMICS(unsigned long long, 8)
"""


def mangled(type):
    for name, short in {"half": "f16", "float": "f32", "double": "f64", "ptr": "p0"}.items():
        type = type.replace(name, short)
    return re.sub(r"<(\d+) x (\w+)>", r"v\1\2", type)


def intrinsic(name, result, types, arguments):
    return f"%r = call {result} @llvm.{'.'.join([name, *map(mangled, types)])}({arguments})"


def alike(name, type, count):
    return intrinsic(name, type, [type], ", ".join(f"{type} %{each}" for each in "abc"[:count]))


def in_range(type, low, high):
    """%x is %a, or 0 where that would make a conversion undefined."""
    return (
        f"%w = {'fpext' if type != 'double' else 'bitcast'} {type} %a to double\n"
        f"%p = fcmp oge double %w, {low}.0\n%q = fcmp olt double %w, {high}.0\n"
        f"%s = and i1 %p, %q\n%x = select i1 %s, {type} %a, {type} 0.0\n"
    )


def float_cases(T, word):
    """Each has the type of its operands, that of its result, and its body."""
    for name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield T, T, f"%r = {name} {T} %a, %b"
    for constant in ("0.0", "-0.0", "1.0", "-2.5", "1027.0"):
        yield T, T, f"%r = fdiv {T} {constant}, %a"
        yield T, T, f"%r = freeze {T} {constant}"
    yield T, T, f"%r = fmul {T} %a, 2.0"
    yield T, T, f"%r = fneg {T} %a"
    for name in "fabs sqrt floor ceil trunc round roundeven rint nearbyint".split():
        yield T, T, alike(name, T, 1)
    for name in ("copysign", "minimum", "maximum", "minnum", "maxnum"):
        yield T, T, alike(name, T, 2)
    for a, c in ("ac", "xc", "az", "xz") if T != "half" else ():
        negated = f"%x = fneg {T} %a\n%z = fneg {T} %c\n"
        yield T, T, negated + intrinsic("fmuladd", T, [T], f"{T} %{a}, {T} %b, {T} %{c}")
        yield (
            T,
            T,
            f"%x = fmul contract {T} %a, %b\n%r = fsub contract {T} "
            + ("%x, %c" if a == "a" else "%c, %x"),
        )
    for predicate in PREDICATES:
        test = f"%t = fcmp {predicate} {T} %a, "
        yield T, "i8", test + "%b\n%r = zext i1 %t to i8"
        yield T, T, test + f"0.0\n%r = select i1 %t, {T} %c, {T} %b"
        yield (
            T,
            "i64",
            test
            + (
                "%b\nbr i1 %t, label %y, label %n\ny:\nbr label %n\nn:\n"
                "%r = phi i64 [-5, %y], [7, %entry]"
            ),
        )
        magnitude = intrinsic("fabs", T, [T], f"{T} %a").replace("%r", "%x")
        yield (
            T,
            T,
            (
                f"{magnitude}\n%t = fcmp {predicate} {T} %x, 0x7FF0000000000000\n"
                f"%r = select i1 %t, {T} 1.0, {T} 0.0"
            ),
        )
    for classes in (3, 96, 264, 504, 516, 144):
        test = intrinsic("is.fpclass", "i1", [T], f"{T} %a, i32 {classes}").replace("%r", "%t")
        yield T, "i8", test + "\n%r = zext i1 %t to i8"
    for bits in (8, 32, 64):
        N, half = f"i{bits}", 1 << bits - 1
        for name, low, high, widen in (("si", -half, half, "sext"), ("ui", 0, 2 * half, "zext")):
            convert = f"%y = fpto{name} {T} %x to {N}\n%r = {widen} {N} %y to i128"
            yield T, "i128", in_range(T, low, high) + convert
            yield T, N, intrinsic(f"fpto{name}.sat", N, [N, T], f"{T} %a")
            yield N, T, f"%r = {name}tofp {N} %a to {T}"
    for name in ("lrint", "lround") if T != "half" else ():
        yield T, word, in_range(T, -99999, 99999) + intrinsic(name, word, [word, T], f"{T} %x")
    rounded = intrinsic("floor", T, [T], f"{T} %x").replace("%r", "%y")
    yield T, "i32", in_range(T, -999, 999) + rounded + f"\n%r = fptosi {T} %y to i32"
    bits = "i" + mangled(T)[1:]
    yield T, bits, f"%x = fadd {T} %a, %b\n%y = bitcast {T} %x to {bits}\n%r = xor {bits} %y, 5"
    yield bits, T, f"%x = lshr {bits} %a, 2\n%y = bitcast {bits} %x to {T}\n%r = fadd {T} %y, %y"
    yield T, T, f"%x = load {T}, ptr %in, align 1\n%r = fadd {T} %x, %b"
    for other in FLOATS:
        if other != T:
            name = "fpext" if FLOATS.index(other) > FLOATS.index(T) else "fptrunc"
            yield T, other, f"%r = {name} {T} %a to {other}"


def atomic_cases(random):
    names = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"
    for T in ("i8", "i16", "i32", "i64", "half", "float", "double"):
        floats = ["xchg", "fadd", "fsub", "fmax", "fmin", "fminimum"]
        lanes = 2 if T in FLOATS else 4
        for name in floats if T in FLOATS else names.split():
            at = f"%p = getelementptr {T}, ptr %in, i32 {random.randrange(lanes)}\n"
            yield T, T, at + f"%r = atomicrmw {name} ptr %p, {T} %b {random.choice(ORDERINGS)}"
        size = int(mangled(T)[1:]) // 8
        yield T, T, f"%r = load atomic {T}, ptr %in seq_cst, align {size}\nfence acq_rel"
        yield T, T, f"store atomic {T} %b, ptr %in release, align {size}\n%r = freeze {T} %a"
        for ordering in ORDERINGS if T not in FLOATS else ():
            yield (
                T,
                "i128",
                (
                    f"%p = getelementptr {T}, ptr %in, i32 {random.randrange(2)}\n"
                    f"%x = cmpxchg ptr %p, {T} %b, {T} %c {ordering} acquire\n"
                    f"%o = extractvalue {{{T}, i1}} %x, 0\n%s = extractvalue {{{T}, i1}} %x, 1\n"
                    f"%w = zext {T} %o to i128\n%n = sub i128 -1, %w\n"
                    "%r = select i1 %s, i128 %w, i128 %n"
                ),
            )


def vector_cases():
    for count, element in ((16, "i8"), (4, "i32"), (2, "i64"), (3, "i16")):
        T, M = f"<{count} x {element}>", f"<{count} x i1>"
        mask = f"%m = icmp slt {T} %a, %b\n"
        yield T, T, f"%x = mul {T} %a, %b\n%r = xor {T} %x, splat ({element} 3)"
        yield T, T, mask + f"%r = select {M} %m, {T} %c, {T} %a"
        yield T, "i32", mask + f"%x = bitcast {M} %m to i{count}\n%r = zext i{count} %x to i32"
        yield T, T, alike("uadd.sat", T, 2)
        yield T, T, alike("vector.reverse", T, 1)
        for name in ("add", "smax", "xor"):
            yield T, element, intrinsic(f"vector.reduce.{name}", element, [T], f"{T} %a")
        loaded = f"ptr align 8 %in, {M} %m, {T} %c"
        yield T, T, mask + intrinsic("masked.load", T, [T, "ptr"], loaded)
        yield T, T, mask + intrinsic("masked.expandload", T, [T], loaded)
        store = intrinsic("masked.store", "void", [T, "ptr"], f"{T} %c, ptr align 8 %in, {M} %m")
        yield T, T, mask + store.removeprefix("%r = ") + f"\n%r = freeze {T} %a"
        yield (
            T,
            element,
            (
                f"%i = extractelement {T} %b, i32 0\n%j = and {element} %i, 1\n"
                f"%r = extractelement {T} %a, {element} %j"
            ),
        )
    T = "<4 x float>"
    yield T, T, alike("fmuladd", T, 3)
    yield T, "<8 x i16>", f"%x = fdiv {T} %a, %b\n%r = bitcast {T} %x to <8 x i16>"
    yield T, "float", intrinsic("vector.reduce.fadd", "float", [T], f"float 1.0, {T} %a")
    yield T, "float", intrinsic("vector.reduce.fminimum", "float", [T], f"{T} %a")
    yield "<6 x i16>", "<4 x i24>", "%r = bitcast <6 x i16> %a to <4 x i24>"
    yield (
        "<1 x i32>",
        "<1 x i32>",
        ("%r = add <1 x i32> %a, bitcast (i32 ptrtoint (ptr @fail to i32) to <1 x i32>)"),
    )


def bit_cases(random):
    for T in ("i16", "i32", "i64"):
        bits = int(T[1:])
        amount = f"%n = and {T} %b, {bits - 1}\n%m = shl {T} 1, %n\n"
        for name in ("ctlz", "cttz", "abs"):
            yield T, T, intrinsic(name, T, [T], f"{T} %a, i1 false")
        for name, count in (("ctpop", 1), ("bswap", 1), ("umin", 2), ("smax", 2), ("sshl.sat", 0)):
            yield (
                T,
                T,
                alike(name, T, count)
                if count
                else amount + intrinsic(name, T, [T], f"{T} %a, {T} %n"),
            )
        for name in ("fshl", "fshr"):
            for by in ("%b", random.randrange(1, bits)):
                yield T, T, intrinsic(name, T, [T], f"{T} %a, {T} %a, {T} {by}")
        for name in ("and", "or", "xor"):
            yield T, T, f"%x = xor {T} %b, -1\n%r = {name} {T} %a, %x"
            yield T, T, amount + f"%r = {name} {T} %a, %m"
            yield T, T, amount + f"%x = xor {T} %m, -1\n%r = {name} {T} %a, %x"
            for bit in (random.randrange(11, bits), bits - 1):
                for constant in (1 << bit, ~(1 << bit) % (1 << bits)):
                    yield T, T, f"%r = {name} {T} %a, {constant}"
        for by in ("%n", random.randrange(bits)):
            yield T, T, amount + f"%x = lshr {T} %a, {by}\n%r = and {T} %x, 1"
        for factor in (3, 5, 6, 9, 11, 24, 25, 40, 45, 73, 81):
            yield T, T, f"%x = mul {T} %a, {factor}\n%r = add {T} %x, %b"
        for shift in range(5):
            yield (
                T,
                "i128",
                (
                    f"%x = trunc {T} %a to i8\n%y = sext i8 %x to i128\n%z = zext {T} %b to i128\n"
                    f"%w = shl i128 %z, {shift}\n%r = add i128 %w, %y"
                ),
            )
            yield (
                "i32",
                "i64",
                (
                    f"%x = zext i32 %a to i64\n%y = sext i32 %b to i64\n%w = shl i64 %x, {shift}\n"
                    "%r = add i64 %w, %y"
                ),
            )


def module(cases, name):
    lines = ["declare void @fail(ptr)"]
    for number, (operand, result, body) in enumerate(cases):
        lines += [f"define internal void @f{number}(ptr %in, ptr %out) {{", "entry:"]
        for index, letter in enumerate("abc"):
            lines.append(f"%at{letter} = getelementptr i8, ptr %in, i32 {16 * index}")
            lines.append(f"%{letter} = load {operand}, ptr %at{letter}")
        lines += [body, f"store {result} %r, ptr %out", "ret void", "}"]
    table = ", ".join(f"ptr @f{number}" for number in range(len(cases)))
    return "\n".join([*lines, f"@{name} = constant [{len(cases)} x ptr] [{table}]", ""])


def check(folder, march, abi, level, cases):
    cases = list(cases)
    if not os.environ.get("ALL_OPERATIONS"):
        cases = Random(march + abi + os.environ.get("SEED", "")).sample(cases, SAMPLE)
    cpu = Machine(folder, march, abi)
    kinds = [operand.strip("<>").split()[-1] for operand, _, _ in cases]
    names = [f"{kinds[n]}: {case[2]}".replace("\n", "; ") for n, case in enumerate(cases)]
    table = "static const char *cases[] = {" + ",\n".join(f'"{name}"' for name in names) + "};"
    objects = [
        cpu.by_clang("driver.c", PRELUDE + table + DRIVER, f"-march={march[:4]}imfd_zfh"),
        cpu.by_clang("theirs.ll", module(cases, "theirs")),
        cpu.by_us("ours.ll", module(cases, "ours"), level),
    ]
    assert cpu.failures(*objects) == []


@pytest.mark.parametrize(("march", "abi", "level"), CPUS)
def test_floats(tmp_path, march, abi, level):
    cases = [case for type in FLOATS for case in float_cases(type, f"i{march[2:4]}")]
    check(tmp_path, march, abi, level, cases)


@pytest.mark.parametrize(("march", "abi", "level"), CPUS[:4])
def test_atomics(tmp_path, march, abi, level):
    check(tmp_path, march, abi, level, atomic_cases(Random(march)))


@pytest.mark.parametrize(("march", "abi", "level"), CPUS[:2])
def test_vectors(tmp_path, march, abi, level):
    check(tmp_path, march, abi, level, vector_cases())


@pytest.mark.parametrize(("march", "abi"), [("rv32im", "ilp32"), ("rv64im", "lp64")])
def test_bit_manipulation(tmp_path, march, abi):
    check(tmp_path, march + "_zba_zbb_zbs", abi, "2", bit_cases(Random(march)))


STRICT = r"""
#pragma STDC FENV_ACCESS ON
void mode(int);
int flags(void);
#define CASE(statement) flags(), (statement), *out++ = flags()
void NAME(double *out, volatile double *in) {
  double x = in[0], y = in[1];
  for (int rounding = 3; rounding >= 0; rounding--)
    mode(rounding), *out++ = x / y, *out++ = (float)x, *out++ = __builtin_flt_rounds();
  CASE(x * y), CASE((int)x), CASE(__builtin_sqrt(-y)), CASE(*out++ = x < y), CASE(*out++ = x != y);
  CASE(*out++ = __builtin_isless(x, y)), CASE(*out++ = __builtin_islessgreater(x, y));
}
"""
STRICT_DRIVER = r"""
void ours(double *, double *), theirs(double *, double *);
void mode(int rounding) { __asm__ volatile("fsrm %0" : : "r"(rounding)); }
int flags(void) { int old; __asm__ volatile("fsflags %0, zero" : "=r"(old)); return old; }
void run(void) {
  static double numbers[] = {0.1, 3, 0, 1e300, 1e300, __builtin_nan(""), 1}, a[32], b[32];
  for (int i = 0; i < 6; i++)
    ours(a, numbers + i), theirs(b, numbers + i), same(a, b, 256, "differs");
}
"""


@pytest.mark.parametrize(("march", "abi", "level"), CPUS[:2])
def test_constrained_floats_keep_their_modes_and_flags(tmp_path, march, abi, level):
    cpu, flag = Machine(tmp_path, march, abi), "-fno-math-errno"
    ours = cpu.by_us("ours.c", STRICT, level, "-DNAME=ours", flag)
    theirs = cpu.by_clang("theirs.c", STRICT, "-DNAME=theirs", flag)
    assert cpu.failures(cpu.by_gcc("driver.c", PRELUDE + STRICT_DRIVER), ours, theirs) == []


def test_orderings_are_mapped_as_llvm_does(tmp_path):
    bodies = [f"fence {ordering}" for ordering in ORDERINGS[1:]]
    for ordering in ORDERINGS:
        bodies.append(f"atomicrmw add ptr %p, i32 1 {ordering}")
        if ordering != "acq_rel":  # for which we take the LR of seq_cst
            bodies.append(f"cmpxchg ptr %p, i64 0, i64 1 {ordering} monotonic")
    bodies += [f"load atomic i32, ptr %p {each}, align 4" for each in ("acquire", "seq_cst")]
    bodies += [f"store atomic i8 0, ptr %p {each}, align 1" for each in ("release", "seq_cst")]
    bodies.append('fence syncscope("singlethread") seq_cst')
    text = "".join(f"define void @f{n}(ptr %p) {{ {b}\nret void }}\n" for n, b in enumerate(bodies))
    cpu = Machine(tmp_path, "rv64ima", "lp64")

    def ordered(path):
        listing = call(tool("llvm-objdump-22"), "-d", "--mattr=+a", path)
        return re.findall(r"<f\d+>:|fence.*|\t(?:amo|lr|sc)\S+", listing)

    assert ordered(cpu.by_us("a.ll", text)) == ordered(cpu.by_clang("a.ll", text))


def test_selects_with_zicond(tmp_path):
    """QEMU lacks it, so the simulator runs the same program with and without."""
    conditions = ["a", "a == b", "a != 7", "a < b", "a >= 5", "(unsigned)a > b", "(unsigned)a < 9"]
    arms = ["b : c", "c : 0", "0 : c"]
    bodies = [f"{condition} ? {each}" for condition in conditions for each in arms]
    lines = [
        f"__attribute__((noinline)) int f{n}(int a, int b, int c) {{ return {body}; }}"
        for n, body in enumerate(bodies)
    ]
    calls = "".join(f'printf("%d ", f{n}(a, b, 77));' for n in range(len(bodies)))
    loops = "for (int a = -1; a < 10; a++) for (int b = -1; b < 9; b += 3)"
    path = tmp_path / "a.c"
    main = f"int main() {{ {loops} {{ {calls} }} }}"
    path.write_text("\n".join(["#include <stdio.h>", *lines, main]))
    target = load_target("riscv32", march="rv32im_zicond")
    assert output_of(path, target) == output_of(path, "riscv32")
    assert compile_file(path, target, output="assembly").count(b"czero") >= len(bodies)
