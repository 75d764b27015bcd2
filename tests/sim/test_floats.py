"""Floats and vectors in a CPU of one's own. test_qemu.py has singles and doubles in depth."""

import math
import operator
import random
import struct
from fractions import Fraction

import pytest
from sim.harness import ENGINES, assembled, extended_toy, run, running

from targetsmith.sim.machine import Machine

UNIT = """
foreach n = 0...3 in def V#n : Numbered<"v" # n, n>;
def Wide : RegisterClass<"Toy", [TYPES], 16, (sequence "V%u", 0, 3)>;
class OnWide<int opcode> : Two<opcode, (outs Wide:$a), (ins Wide:$b, Wide:$c), "$a, $b, $c"> {
  bits<3> c;
  let Inst{18-16} = c;
}
"""


def results(target, text, inputs):
    """What the text leaves in v0, given v1 and v2. All engines must agree."""
    program = assembled(target, f"{text} v0, v1, v2; .4byte 0")
    numbers = {register.name: register.number for register in target.registers}
    found = {engine: [] for engine in ENGINES}
    for engine in ENGINES:
        machine = Machine(program, target)
        with running(machine, engine) as runner:
            for left, right in inputs:
                machine.write_register(numbers["V1"], left)
                machine.write_register(numbers["V2"], right)
                machine.pc = program.entry
                runner.run(machine.steps + 1 + text.count(";"))
                found[engine].append(machine.read_register(numbers["V0"]))
    assert all(each == found["interpreter"] for each in found.values())
    return found["interpreter"]


def with_patterns(folder, types, operations):
    text = UNIT.replace("TYPES", types) + "".join(
        f"def W{name} : OnWide<{90 + n}>, Selects<(set Wide:$a, ({name} Wide:$b, Wide:$c))>;"
        for n, name in enumerate(operations)
    )
    return extended_toy(folder, text)


ARITHMETIC = {"fadd": operator.add, "fmul": operator.mul, "fdiv": operator.truediv}


def test_halves_round_as_python_packs_them(tmp_path):
    def half(bits):
        return struct.unpack("<e", struct.pack("<H", bits))[0]

    def packed(number):
        too_large = abs(number) >= 65520
        return struct.pack("<e", math.copysign(math.inf, number) if too_large else number)

    target, generator = with_patterns(tmp_path, "f16", ARITHMETIC), random.Random(16)
    finite = [generator.randrange(1, 0x7C00) | generator.getrandbits(1) << 15 for _ in range(600)]
    pairs = list(zip(finite[::2], finite[1::2], strict=True))
    for name, function in ARITHMETIC.items():
        found = [struct.pack("<H", bits) for bits in results(target, "w" + name, pairs)]
        assert found == [packed(function(half(a), half(b))) for a, b in pairs]


def test_quads_are_the_nearest(tmp_path):
    def quad(bits):
        return ((1 << 112) + bits % (1 << 112)) * Fraction(2) ** ((bits >> 112) - 16383 - 112)

    target, generator = with_patterns(tmp_path, "f128", ARITHMETIC), random.Random(128)
    values = [generator.randrange(16300 << 112, 16400 << 112) for _ in range(60)]
    pairs = list(zip(values[::2], values[1::2], strict=True))
    for name, function in ARITHMETIC.items():
        for (a, b), bits in zip(pairs, results(target, "w" + name, pairs), strict=True):
            errors = [abs(quad(bits + step) - function(quad(a), quad(b))) for step in (0, -1, 1)]
            assert errors[0] == min(errors)


def test_rounding_to_whole_numbers(tmp_path):
    names = ["ffloor", "fceil", "ftrunc", "fround", "froundeven", "frint"]
    text = """def Raised : PrivateRegister<5>; def : FloatingPoint { let Flags = Raised; }
              def FLAGGED : OnWide<89>, Semantics<[(set $a, (zext Raised)), (set Raised, 0)]>;"""
    for n, name in enumerate(names):
        text += f"def W{name} : OnWide<{90 + n}>, Selects<(set Wide:$a, ({name} Wide:$b))>;"
    target = extended_toy(tmp_path, UNIT.replace("TYPES", "f64") + text)

    def bits(*numbers):
        return list(struct.unpack("<4Q", struct.pack("<4d", *numbers)))

    inputs = [(each, 0) for each in bits(-0.3, 2.5, -3.5, 1e300)]
    expected = [(-1, 2, -4), (-0.0, 3, -3), (-0.0, 2, -3), (-0.0, 3, -4), *[(-0.0, 2, -4)] * 2]
    for name, numbers in zip(names, expected, strict=True):
        assert results(target, "w" + name, inputs) == bits(*numbers, 1e300)
    for name, flags in [("ffloor", 0), ("frint", 1)]:
        assert results(target, f"w{name} v0, v1, v2; flagged", inputs[:1]) == [flags]


def test_conditions_on_floats(tmp_path):
    names = ["oeq", "one", "olt", "oge", "ueq", "une", "ule", "ugt", "o", "uo", "lt", "ne"]
    bits = ", ".join(f"(i1 (setcc $b, $c, SET{name.upper()}))" for name in names)
    text = f"def ALL : OnWide<90>, Semantics<[(set $a, (zext (concat {bits})))]>;"
    target = extended_toy(tmp_path, UNIT.replace("TYPES", "f32") + text)
    one, minus_two, nan = 0x3F800000, 0xC0000000, 0x7FC00000
    pairs = [(0, 1 << 31), (minus_two, one), (one, minus_two), (one, nan)]
    assert [f"{each:012b}" for each in results(target, "all", pairs)] == [
        "100110101000",
        "011001101011",
        "010101011001",
        "000011110101",
    ]


@pytest.mark.parametrize(
    ("types", "name", "letter", "function"),
    [
        ("v4i32", "add", "I", lambda a, b: (a + b) % (1 << 32)),
        ("v32i8", "srl", "B", operator.rshift),
        ("v2f64", "fmul", "d", operator.mul),
    ],
)
def test_vectors_work_by_lanes(types, name, letter, function, tmp_path):
    count = int(types[1:].replace("f", "i").partition("i")[0])
    layout = struct.Struct(f"<{count}{letter}")
    left = [{"I": 0xFFFFFFFF, "B": 0xFF, "d": 0.1}[letter] - n for n in range(count)]
    right = [n % 9 + 1 for n in range(count)]
    pair = [int.from_bytes(layout.pack(*lanes), "little") for lanes in (left, right)]
    [found] = results(with_patterns(tmp_path, types, [name]), "w" + name, [pair])
    assert found.to_bytes(layout.size, "little") == layout.pack(*map(function, left, right))


def test_a_cast_says_which_lanes_are_meant(tmp_path):
    text = """def PADD : Three<95>, Selects<(set (v2i8 Word:$a), (add Word:$b, Word:$c))>;
              def WADD : OnWide<94>, Selects<(set Wide:$a, (add Wide:$b, Wide:$c))>;"""
    pairs = "def v2i8 : VectorType<2, i8, 37>;"
    target = extended_toy(tmp_path, pairs + UNIT.replace("TYPES", "v4i32, v8i16") + text)
    program = "li r1, 0x1ff; padd r1, r1, r1; movb b0, b3; li r3, 93; host"
    assert run(target, program).exit_status == 2
    assert any("lanes of 'add' are unknown" in n.message for n in target.semantics.missing.values())
