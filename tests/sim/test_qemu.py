"""RISC-V's extensions in each engine against QEMU: every instruction, and compiled programs.

One program runs each instruction over a table of inputs, and prints its results, its flags and the
memory that it may change. TARGETSMITH_CASES sets the length of the table.
"""

import os
import random
import struct
import subprocess

import pytest
from oracles import ZIG, call, tool
from sim.harness import HERE, linked_by_lld, run_in_all, whole_riscv

from targetsmith.mc.encoding.encoder import Encoder
from targetsmith.mc.instruction import MCInstruction
from targetsmith.target.model import takes
from targetsmith.target.registry import load_target

CASES = int(os.environ.get("TARGETSMITH_CASES", "32"))
BOX = 0xFFFFFFFF << 32
MODES = [0, 1, 2, 3, 4, 7, 7]
REGISTERS = {"rd": 13, "rs1": 10, "rs2": 11, "rs3": 12}
PREPARATIONS = {
    "SC_W": "andi t0, a1, 1; beqz t0, 2f; lr.w t0, (a0); 2:",
    "SC_D": "andi t0, a1, 1; beqz t0, 2f; lr.d t0, (a0); 2:",
    "CTZW": "li t0, 1 << 32; or a0, a0, t0",  # QEMU 7 counts on into the upper word
}
RESULT = struct.Struct("<4Q")


def edge_float(generator, width):
    """Exponents and fractions near their ends, near those of other formats, and near integers."""
    fraction = {32: 23, 64: 52}[width]
    bias = (1 << (width - fraction - 2)) - 1
    near = generator.choice([0, 0, 0, 1, fraction, 23, 31, 32, 63, 64, 127, -127, -149, bias // 2])
    exponent = generator.choice([0, 2 * bias + 1, bias + near, bias + near, bias - near])
    exponent = min(max(exponent + generator.choice([-1, 0, 0, 1]), 0), 2 * bias + 1)
    cut = generator.randrange(fraction + 1)
    digits = generator.choice(
        [0, 0, -1, 1 << cut, -1 << cut, generator.getrandbits(fraction) << cut, 1]
        + [generator.getrandbits(fraction)] * 2
    )
    return generator.getrandbits(1) << (width - 1) | exponent << fraction | digits % (1 << fraction)


def float_inputs(generator, width):
    """Three floats, of which the last may all but cancel the product of the others."""
    values = [edge_float(generator, width) for _ in range(3)]
    number, bits = {32: ("f", "I"), 64: ("d", "Q")}[width]
    if generator.random() < 0.15:
        values[1] = values[0] ^ generator.getrandbits(1) << (width - 1) ^ generator.getrandbits(1)
    if generator.random() < 0.2:
        a, b = struct.unpack(2 * number, struct.pack(2 * bits, *values[:2]))
        if abs(a * b) < 1e38:
            values[2] = struct.unpack(bits, struct.pack(number, -a * b))[0]
    if width == 64:
        return values
    return [value | (BOX if generator.random() < 0.97 else BOX >> 1 & BOX) for value in values]


def edge_integer(generator):
    low, high = sorted(generator.choices(range(65), k=2))
    choices = [1 << low | 1 << high, (1 << high) - (1 << low), generator.getrandbits(high), 0]
    return generator.choice(choices) * generator.choice([1, -1]) % (1 << 64)


def row(generator, width):
    """Three floats, two integers, and the rounding mode with the flags."""
    control = generator.choice([0, 0, 0, 1, 2, 3, 4]) << 5 | generator.choice([0, 1, 1, 8])
    integers = [edge_integer(generator), edge_integer(generator), control]
    return struct.pack("<6Q", *float_inputs(generator, width), *integers)


def uses(generator, target, instruction):
    """The instruction with each rounding mode, float CSR or some shifts, on registers 10 to 13."""
    names = [operand.name for operand in instruction.operands]
    has_three = "shamt" in names or instruction.name.startswith("CSRR")
    for variant in MODES if "frm" in names else [1, 2, 3] if has_three else [0]:
        values = []
        for operand in instruction.operands:
            if operand.immediate is None:
                members = target.classes[operand.register_class].members
                wanted = REGISTERS[operand.name]
                values += [n for n in members if target.registers[n].encoding == wanted]
            elif operand.name in ("shamt", "rs1"):
                values.append(
                    generator.choice([n for n in range(64) if takes(operand.immediate, n)])
                )
            else:
                values.append(variant)
        yield MCInstruction(instruction, values)


def loop(target, use):
    """s0 walks the inputs and s1 the results. The last word of a result is the memory."""
    load, store = ("lw", "sw") if target.pointer_bits == 32 else ("ld", "sd")
    kinds = [operand.kind for operand in use.instruction.operands]
    table = "singles" if "FPR32" in kinds[use.instruction.output_count :] else "doubles"
    address = "addi a0, s1, 24" if any(kind.startswith("GPRMem") for kind in kinds) else ""
    return f"""
        la s0, {table}; li s2, {CASES}
    1:  fld fa0, 0(s0); fld fa1, 8(s0); fld fa2, 16(s0); {load} a0, 24(s0); {load} a1, 32(s0)
        {store} a0, 24(s1); {address}
        {PREPARATIONS.get(use.instruction.name[:4], "")}
        lw t0, 40(s0); fscsr t0
        .byte {", ".join(map(str, Encoder(target).encode(use)))}
        fsd fa3, 0(s1); {store} a3, 8(s1); frcsr t0; sw t0, 16(s1)
        addi s0, s0, 48; addi s1, s1, {RESULT.size}; addi s2, s2, -1; bnez s2, 1b
    """


def qemu_output(target, path):
    command = [tool(f"qemu-{target.name}"), path]
    return subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.parametrize("bits", [32, 64])
def test_every_instruction_of_the_extensions(bits, tmp_path):
    target, generator = whole_riscv(bits), random.Random(bits)
    assert not target.semantics.missing
    base = load_target(f"riscv{bits}").instructions
    added = [
        each
        for each in target.instructions
        if (base[each.number].unavailable or each.name.startswith("CSRR"))
        and (each.width, each.unavailable) == (32, "")
        and not each.name.startswith("CZERO")  # QEMU 7 lacks it
    ]
    assert len(added) == {32: 131, 64: 196}[bits]
    cases = [use for instruction in added for use in uses(generator, target, instruction)]
    tables = {width: [row(generator, width) for _ in range(CASES)] for width in (32, 64)}
    size = len(cases) * CASES * RESULT.size
    (tmp_path / "test.s").write_text(f"""
        .globl _start
        _start: la s1, results
        {"".join(loop(target, use) for use in cases)}
        li a0, 1; la a1, results; li a2, {size}; li a7, 64; ecall
        li a0, 0; li a7, 93; ecall
        .data; .balign 8
        singles: .byte {", ".join(map(str, b"".join(tables[32])))}
        doubles: .byte {", ".join(map(str, b"".join(tables[64])))}
        .bss; .balign 8
        results: .zero {size}
    """)
    machine = [f"--target={target.name}", f"-march=rv{bits}imafd", "-mno-relax"]
    call(ZIG, "clang", *machine, "-c", tmp_path / "test.s", "-o", tmp_path / "test.o")
    path, program = linked_by_lld(target, tmp_path / "test.o")
    result, output = run_in_all(program, target)
    assert (result.fault, len(output)) == ("", size)
    pairs = zip(
        RESULT.iter_unpack(output), RESULT.iter_unpack(qemu_output(target, path)), strict=True
    )
    for index, (found, expected) in enumerate(pairs):
        use = cases[index // CASES]
        assert found == expected, (use.instruction.name, use.operands, index % CASES)


@pytest.mark.parametrize("march", ["rv32imafdc", "rv64gc_zba_zbb_zbs"])
def test_a_compiled_program(march, tmp_path):
    target = whole_riscv(march[2:4])
    flags = [
        f"--target={target.name}",
        f"-march={march}",
        "-O2",
        "-ffreestanding",
        "-fno-math-errno",
    ]
    call(ZIG, "clang", *flags, "-c", HERE / "extensions.c", "-o", tmp_path / "a.o")
    path, program = linked_by_lld(target, tmp_path / "a.o")
    result, output = run_in_all(program, target)
    assert (result.fault, output) == ("", qemu_output(target, path))
    assert {"FMADD_D", "FSQRT_S", "AMOADD_W_AQRL", "C_ADDI", "C_JR"} <= set(result.counts)
