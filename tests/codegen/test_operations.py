"""Every integer operation of the IR, at many widths, computes what its definition says.

This is the test of the rewrite library: most of these are derived on every target.
ALL_OPERATIONS=1 runs them all everywhere; otherwise each case takes a seeded sample.
"""

import os
import random

import pytest
from portable import output_of

import targetsmith

WIDTHS = [1, 8, 13, 16, 32, 40, 64, 128]
TARGETS = {entry.name: {} for entry in targetsmith.registered_targets()[0]}
CPUS = [*[(name, {}) for name in TARGETS], ("riscv32", {"march": "rv32i"})]
FUNCTIONS_PER_PROGRAM = 12
PAIRS = 10


def signed(value, bits):
    return value - (value >> bits - 1 << bits)


def clamp(value, bits):
    return max(-(1 << bits - 1), min(value, (1 << bits - 1) - 1))


def quotient(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def rotate(high, low, amount, bits):
    return (high << bits | low) << amount % bits >> bits


def instruction(name):
    return "%r = " + name + " {T} %a, {b}"


def intrinsic(name, arguments="{T} %a, {T} {b}"):
    return "%r = call {T} @llvm." + name + ".{T}(" + arguments + ")"


def comparison(name):
    return "%c = icmp " + name + " {T} %a, {b}\n%r = select i1 %c, {T} %a, {T} -1"


def branch(name):
    return (
        "%c = icmp " + name + " {T} %a, {b}\nbr i1 %c, label %y, label %n\n"
        "y:\nbr label %n\nn:\n%r = phi {T} [%a, %y], [-1, %entry]"
    )


def overflow(name):
    return (
        "%p = call {{{T}, i1}} @llvm." + name + ".with.overflow.{T}({T} %a, {T} {b})\n"
        "%c = extractvalue {{{T}, i1}} %p, 1\n%r = select i1 %c, {T} -1, {T} 0"
    )


# By name: the IR, and its value from the unsigned a and b, the signed s and t, and the width n.
# The value is None where it is undefined.
OPERATIONS = {
    "add": (instruction("add"), lambda a, b, s, t, n: a + b),
    "sub": (instruction("sub"), lambda a, b, s, t, n: a - b),
    "mul": (instruction("mul"), lambda a, b, s, t, n: a * b),
    "and": (instruction("and"), lambda a, b, s, t, n: a & b),
    "or": (instruction("or"), lambda a, b, s, t, n: a | b),
    "xor": (instruction("xor"), lambda a, b, s, t, n: a ^ b),
    "shl": (instruction("shl"), lambda a, b, s, t, n: a << b if b < n else None),
    "lshr": (instruction("lshr"), lambda a, b, s, t, n: a >> b if b < n else None),
    "ashr": (instruction("ashr"), lambda a, b, s, t, n: s >> b if b < n else None),
    "udiv": (instruction("udiv"), lambda a, b, s, t, n: a // b if b else None),
    "urem": (instruction("urem"), lambda a, b, s, t, n: a % b if b else None),
    "sdiv": (
        instruction("sdiv"),
        lambda a, b, s, t, n: quotient(s, t) if t not in (0, -1) else None,
    ),
    "srem": (
        instruction("srem"),
        lambda a, b, s, t, n: s - quotient(s, t) * t if t not in (0, -1) else None,
    ),
    "smin": (intrinsic("smin"), lambda a, b, s, t, n: min(s, t)),
    "smax": (intrinsic("smax"), lambda a, b, s, t, n: max(s, t)),
    "umin": (intrinsic("umin"), lambda a, b, s, t, n: min(a, b)),
    "umax": (intrinsic("umax"), lambda a, b, s, t, n: max(a, b)),
    "sadd.sat": (intrinsic("sadd.sat"), lambda a, b, s, t, n: clamp(s + t, n)),
    "ssub.sat": (intrinsic("ssub.sat"), lambda a, b, s, t, n: clamp(s - t, n)),
    "uadd.sat": (intrinsic("uadd.sat"), lambda a, b, s, t, n: min(a + b, (1 << n) - 1)),
    "usub.sat": (intrinsic("usub.sat"), lambda a, b, s, t, n: max(a - b, 0)),
    "abs": (intrinsic("abs", "{T} %a, i1 false"), lambda a, b, s, t, n: abs(s)),
    "ctlz": (intrinsic("ctlz", "{T} %a, i1 false"), lambda a, b, s, t, n: n - a.bit_length()),
    "cttz": (
        intrinsic("cttz", "{T} %a, i1 false"),
        lambda a, b, s, t, n: (~a & a - 1 & (1 << n) - 1).bit_count(),
    ),
    "ctpop": (intrinsic("ctpop", "{T} %a"), lambda a, b, s, t, n: a.bit_count()),
    "bitreverse": (
        intrinsic("bitreverse", "{T} %a"),
        lambda a, b, s, t, n: int(f"{a:0{n}b}"[::-1], 2),
    ),
    "bswap": (
        intrinsic("bswap", "{T} %a"),
        lambda a, b, s, t, n: None if n % 16 else int.from_bytes(a.to_bytes(n // 8), "little"),
    ),
    "rotl": (
        intrinsic("fshl", "{T} %a, {T} %a, {T} {b}"),
        lambda a, b, s, t, n: rotate(a, a, b, n),
    ),
    "rotr": (
        intrinsic("fshr", "{T} %a, {T} %a, {T} {b}"),
        lambda a, b, s, t, n: rotate(a, a, -b, n),
    ),
    "fshl": (
        intrinsic("fshl", "{T} %a, {T} %b, {T} {b}"),
        lambda a, b, s, t, n: rotate(a, b, b, n),
    ),
    "fshr": (
        intrinsic("fshr", "{T} %a, {T} %b, {T} {b}"),
        lambda a, b, s, t, n: (a << n | b) >> b % n,
    ),
    "uadd.overflow": (overflow("uadd"), lambda a, b, s, t, n: -(a + b >> n)),
    "usub.overflow": (overflow("usub"), lambda a, b, s, t, n: -(a < b)),
    "umul.overflow": (overflow("umul"), lambda a, b, s, t, n: -(a * b >> n > 0)),
    "sadd.overflow": (overflow("sadd"), lambda a, b, s, t, n: -(clamp(s + t, n) != s + t)),
    "ssub.overflow": (overflow("ssub"), lambda a, b, s, t, n: -(clamp(s - t, n) != s - t)),
    "smul.overflow": (overflow("smul"), lambda a, b, s, t, n: -(clamp(s * t, n) != s * t)),
}
CONDITIONS = {
    "eq": lambda a, b, s, t: a == b,
    "ne": lambda a, b, s, t: a != b,
    "ult": lambda a, b, s, t: a < b,
    "ule": lambda a, b, s, t: a <= b,
    "ugt": lambda a, b, s, t: a > b,
    "uge": lambda a, b, s, t: a >= b,
    "slt": lambda a, b, s, t: s < t,
    "sle": lambda a, b, s, t: s <= t,
    "sgt": lambda a, b, s, t: s > t,
    "sge": lambda a, b, s, t: s >= t,
}
for condition, holds in CONDITIONS.items():
    for form in (comparison, branch):
        OPERATIONS[f"{form.__name__}.{condition}"] = (
            form(condition),
            lambda a, b, s, t, n, holds=holds: a if holds(a, b, s, t) else -1,
        )

DRIVER = """
#include <stdio.h>
void compute(unsigned char *out);
int main(void) {
  static _Alignas(16) unsigned char out[COUNT];
  compute(out);
  for (unsigned i = 0; i < COUNT; i++)
    putchar("0123456789abcdef"[out[i] >> 4]), putchar("0123456789abcdef"[out[i] & 15]);
}
"""


def operand(generator, bits):
    near = generator.choice([0, 0, 1 << bits - 1, 1 << generator.randrange(bits), 1 << bits // 2])
    choices = [
        near + generator.randint(-2, 2),
        generator.getrandbits(bits),
        generator.randrange(bits),
    ]
    return generator.choice([*choices, generator.randint(-12, 12)]) % (1 << bits)


def defined_cases(generator, bits, value_of, fixed):
    cases = []
    for _ in range(50 * PAIRS):
        b = operand(generator, bits) if fixed is None else fixed
        a = b if generator.random() < 0.1 else operand(generator, bits)
        value = value_of(a, b, signed(a, bits), signed(b, bits), bits)
        if value is not None and len(cases) < PAIRS:
            cases.append((a, b, value % (1 << bits)))
    return cases


def module_for(generator, bits, jobs):
    """IR whose `compute` stores each result in 16 bytes, and what they should be."""
    type_name, functions, calls, expected = f"i{bits}", [], [], []
    for number, (name, by_constant) in enumerate(jobs):
        text, value_of = OPERATIONS[name]
        fixed = operand(generator, bits) if by_constant else None
        cases = defined_cases(generator, bits, value_of, fixed)
        if not cases:
            continue
        body = text.format(T=type_name, b="%b" if fixed is None else signed(fixed, bits))
        wide = "%w = zext {0} %r to i128" if bits < 128 else "%w = add {0} %r, 0"
        functions.append(
            f"define void @f{number}(ptr %in, ptr %out) {{\nentry:\n"
            f"%a = load {type_name}, ptr %in\n%at = getelementptr {type_name}, ptr %in, i8 1\n"
            f"%b = load {type_name}, ptr %at\n{body}\n{wide.format(type_name)}\n"
            "store i128 %w, ptr %out\nret void\n}"
        )
        for a, b, value in cases:
            index, pair = len(expected), [f"{type_name} {signed(x, bits)}" for x in (a, b)]
            functions.append(f"@in{index} = constant [2 x {type_name}] [{', '.join(pair)}]")
            calls.append(f"%o{index} = getelementptr i128, ptr %out, i16 {index}")
            calls.append(f"call void @f{number}(ptr @in{index}, ptr %o{index})")
            expected.append((f"{name} {type_name} {a:#x}, {b:#x}, constant: {by_constant}", value))
    compute = ["define void @compute(ptr %out) {", *calls, "ret void", "}"]
    return "\n".join(functions + compute) + "\n", expected


@pytest.mark.parametrize("bits", WIDTHS)
@pytest.mark.parametrize(("name", "choices"), CPUS, ids=lambda value: str(value).strip("{}"))
def test_operations_compute_their_definitions(name, choices, bits, tmp_path):
    target = targetsmith.load_target(name, **choices)
    generator = random.Random(f"{name} {choices} {bits} {os.environ.get('SEED', '')}")
    jobs = [(operation, by_constant) for operation in OPERATIONS for by_constant in (False, True)]
    generator.shuffle(jobs)
    batch = FUNCTIONS_PER_PROGRAM // (3 if bits > 4 * target.pointer_bits else 1)
    for start in range(0, len(jobs) if os.environ.get("ALL_OPERATIONS") else 1, batch):
        text, expected = module_for(generator, bits, jobs[start : start + batch])
        (tmp_path / "compute.ll").write_text(text)
        (tmp_path / "main.c").write_text(DRIVER.replace("COUNT", str(16 * len(expected))))
        data = bytes.fromhex(output_of([tmp_path / "main.c", tmp_path / "compute.ll"], target))
        order = "big" if target.big_endian else "little"
        found = [int.from_bytes(data[at : at + 16], order) for at in range(0, len(data), 16)]
        assert [(case, value) for (case, _), value in zip(expected, found, strict=True)] == expected
