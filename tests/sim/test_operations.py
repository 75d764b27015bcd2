"""Every operation of semantics, at plain and odd widths, against arithmetic on whole numbers."""

import random

import pytest
from sim.harness import ENGINES, assembled, extended_toy, running

from targetsmith.sim.machine import Machine


def signed(value, width):
    return value - (value >> (width - 1) << width)


def on_signed(function):
    return lambda a, b, c, w: function(signed(a, w), signed(b, w), c & 1, w)


def clamp(value, width):
    return max(-(1 << (width - 1)), min(value, (1 << (width - 1)) - 1))


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def digits(value, width):
    return f"{value:0{width}b}"


OPERATIONS = {
    "(add A, B)": lambda a, b, c, w: a + b,
    "(sub A, B)": lambda a, b, c, w: a - b,
    "(mul A, B)": lambda a, b, c, w: a * b,
    "(or (and A, B), (xor (not A), C))": lambda a, b, c, w: a & b | ~a ^ c,
    "(shl A, B)": lambda a, b, c, w: a << min(b, w),
    "(srl A, B)": lambda a, b, c, w: a >> b,
    "(sra A, B)": lambda a, b, c, w: signed(a, w) >> b,
    "(rotl A, B)": lambda a, b, c, w: (a << w | a) << b % w >> w,
    "(rotr A, B)": lambda a, b, c, w: (a << w | a) >> b % w,
    "(fshl A, C, B)": lambda a, b, c, w: (a << w | c) << b % w >> w,
    "(fshr A, C, B)": lambda a, b, c, w: (a << w | c) >> b % w,
    "(udiv A, B)": lambda a, b, c, w: a // b if b else 5,
    "(urem A, B)": lambda a, b, c, w: a % b if b else a,
    "(sdiv A, B)": on_signed(lambda a, b, c, w: quotient(a, b) if b else 5),
    "(srem A, B)": on_signed(lambda a, b, c, w: a - b * quotient(a, b) if b else a),
    "(mulhu A, B)": lambda a, b, c, w: a * b >> w,
    "(mulhs A, B)": on_signed(lambda a, b, c, w: a * b >> w),
    "(umin A, B)": lambda a, b, c, w: min(a, b),
    "(umax A, B)": lambda a, b, c, w: max(a, b),
    "(smin A, B)": on_signed(lambda a, b, c, w: min(a, b)),
    "(smax A, B)": on_signed(lambda a, b, c, w: max(a, b)),
    "(uaddsat A, B)": lambda a, b, c, w: min(a + b, (1 << w) - 1),
    "(usubsat A, B)": lambda a, b, c, w: max(a - b, 0),
    "(saddsat A, B)": on_signed(lambda a, b, c, w: clamp(a + b, w)),
    "(ssubsat A, B)": on_signed(lambda a, b, c, w: clamp(a - b, w)),
    "(abs A)": on_signed(lambda a, b, c, w: abs(a)),
    "(bitreverse A)": lambda a, b, c, w: int(digits(a, w)[::-1], 2),
    "(ctlz A)": lambda a, b, c, w: (digits(a, w) + "1").index("1"),
    "(cttz A)": lambda a, b, c, w: (digits(a, w)[::-1] + "1").index("1"),
    "(ctpop A)": lambda a, b, c, w: digits(a, w).count("1"),
    "(sext_inreg A, i1)": lambda a, b, c, w: -(a & 1),
    "(bit_at A, B)": lambda a, b, c, w: a >> b & 1,
    "(setle A, B)": on_signed(lambda a, b, c, w: a <= b),
    "(setuge A, B)": lambda a, b, c, w: a >= b,
    "(selectcc A, B, C, A, SETGT)": lambda a, b, c, w: c if signed(a, w) > signed(b, w) else a,
    "(add_carry A, B, (bit_at C, 0))": lambda a, b, c, w: a + b + (c & 1) >= 1 << w,
    "(sub_borrow A, B, (bit_at C, 0))": lambda a, b, c, w: a - b - (c & 1) < 0,
    "(add_overflow A, B)": on_signed(lambda a, b, c, w: a + b != clamp(a + b, w)),
    "(sub_overflow A, B, (bit_at C, 0))": on_signed(
        lambda a, b, c, w: a - b - c != clamp(a - b - c, w)
    ),
}
ON_BYTES = {"(bswap A)": lambda a, b, c, w: int.from_bytes(a.to_bytes(w // 8, "big"), "little")}


@pytest.mark.parametrize("width", [1, 13, 64, 104])
def test_operations(width, tmp_path):
    operations = OPERATIONS if width % 8 else OPERATIONS | ON_BYTES
    effects = ", ".join(f"(set (element Results, {n}), {dag})" for n, dag in enumerate(operations))
    target = extended_toy(
        tmp_path,
        f"""
        foreach name = ["A", "B", "C"] in def "" # name : PrivateRegister<{width}>;
        def Results : PrivateArray<{width}, 64>;
        def : Arithmetic {{ let QuotientByZero = 5; }}
        def ALL : Toy<99, (outs), (ins), "">, Semantics<[{effects}]>;
        """,
    )
    program = assembled(target, "all; .4byte 0")
    first = {state.name: state.first_cell for state in target.semantics.storage.states}
    mask, size = (1 << width) - 1, (width + 63) // 64
    generator = random.Random(width)
    values = [0, 1, 2, -1, mask >> 1, 1 << (width - 1), width - 1, width, width + 1]
    values = [value & mask for value in values] + [generator.getrandbits(width) for _ in range(6)]
    for engine in ENGINES:
        machine = Machine(program, target)
        with running(machine, engine) as runner:
            for inputs in [(a, b, generator.choice(values)) for a in values for b in values]:
                for name, value in zip("ABC", inputs, strict=True):
                    for n in range(size):
                        machine.cells[first[name] + n] = value >> (64 * n) & (1 << 64) - 1
                machine.pc = program.entry
                runner.run(machine.steps + 1)
                for index, (dag, function) in enumerate(operations.items()):
                    start = first["Results"] + index * size
                    found = sum(machine.cells[start + n] << (64 * n) for n in range(size))
                    assert found == function(*inputs, width) & mask, (engine, dag, inputs)
