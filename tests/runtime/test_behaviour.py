"""Run C programs on our runtime and on glibc, and compare what they print.

RUNTIME_ROUNDS in the environment asks for more random cases.
"""

import os
import struct
import subprocess

import pytest
from elftools.elf.elffile import ELFFile
from oracles import call

ROUNDS = int(os.environ.get("RUNTIME_ROUNDS", "300"))
INPUT = "-9876543210123 -5 0.1 1e-320-0x1.8p1\nINF rest of the line\nlast"


def lines(command, rounds):
    environment = {"GREETING": "hello", "TZ": "UTC"}
    return call(*command, rounds, input=INPUT, env=environment, encoding="latin-1").split("\n")


def compared(builder, machine, program, rounds):
    ours = lines(builder.ours(machine, program), rounds)
    theirs = lines(builder.reference(program), rounds)
    if machine == "mips":  # its long double is a double
        theirs = [line for line in theirs if not line.startswith("tf")]
    assert len(theirs) > rounds
    return list(zip(ours, theirs, strict=True))


@pytest.mark.parametrize("program", ["integers", "floats", "text", "library", "everyday"])
def test_prints_what_glibc_prints(builder, machine, program):
    pairs = compared(builder, machine, program, ROUNDS)
    assert [pair for pair in pairs if pair[0] != pair[1]][:5] == []


def test_transcendental_functions_are_nearly_always_correctly_rounded(builder, machine):
    pairs = compared(builder, machine, "transcendental", ROUNDS // 5)
    differing = [(ours.split(), theirs.split()) for ours, theirs in pairs if ours != theirs]
    for ours, theirs in differing:
        assert ours[:-1] == theirs[:-1]
        assert abs(int(ours[-1], 16) - int(theirs[-1], 16)) == 1, (ours, theirs)
    assert len(differing) < len(pairs) / 100


def distance(first, second, width):
    """In units of the last place, between floats that are given as their bits."""
    if "nan" in (first, second):
        return 0 if first == second else float("inf")
    sign, values = 1 << width - 1, [int(first, 16), int(second, 16)]
    first, second = [sign - value if value & sign else value for value in values]
    return abs(first - second)


def test_the_other_functions_keep_their_error_bounds(builder):
    """Doubles are held to glibc's long doubles. Those have errors of their own, up to 9 units."""
    worst = {}
    for ours, theirs in compared(builder, "riscv64", "bounded", ROUNDS // 5)[:-1]:
        (name, width, argument, *results), expected = ours.split(), theirs.split()
        assert expected[:3] == [name, width, argument]
        for pair in zip(results, expected[3:], strict=True):
            error = distance(*pair, int(width)), ours, theirs
            worst[name, width] = max(worst.get((name, width), error), error)
    bounds = {"64": {"tgamma": 3, "lgamma": 2}, "128": {"tgamma": 9, "lgamma": 9, "erfc": 4}}
    for (name, width), error in worst.items():
        usual = (
            5 if name[0] == "c" and name not in ("cos", "cosh", "cbrt") else int(width) // 32 - 1
        )
        assert error[0] <= bounds[width].get(name, usual), error


def test_half_floats_convert_as_in_python(builder, machine):
    def narrowed(text):
        value = float.fromhex(text)
        overflows = abs(value) >= 65520
        return int.from_bytes(struct.pack(">e", value * float("inf") if overflows else value))

    for line in lines(builder.ours(machine, "halves"), ROUNDS)[:-1]:
        half, single, double, near_double, from_double, near_single, from_single = line.split()
        (value,) = struct.unpack(">e", int(half).to_bytes(2))
        assert float.fromhex(single).hex() == float.fromhex(double).hex() == value.hex()
        if "nan" not in near_double:
            assert int(from_double) == narrowed(near_double), line
            assert int(from_single) == narrowed(near_single), line


def test_hello_world_is_small(builder):
    command = builder.ours("riscv32", "hello", without=("format_float",))
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("hello 42\n", 3)
    with open(command[1], "rb") as file:
        elf = ELFFile(file)
        assert sum(elf.get_section_by_name(name).data_size for name in [".text", ".rodata"]) < 4096
        names = {symbol.name for symbol in elf.get_section_by_name(".symtab").iter_symbols()}
    assert not names & {"__udivdi3", "__umoddi3", "__muldi3", "malloc"}


def test_a_failed_assertion_aborts(builder, machine):
    done = subprocess.run(builder.ours(machine, "failure"), capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("before\n", 134)
    assert done.stderr.endswith("failure.c:6: main: Assertion `argc == 12' failed.\n")
