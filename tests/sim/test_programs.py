"""Whole programs: the start, host calls, faults, written code, and the change of engines."""

import io
import re
import subprocess

import pytest
from oracles import tool
from sim.harness import HERE, assembled, compiled_by_clang, extended_toy, run, run_in_all, toy

from targetsmith.sim.native import library
from targetsmith.sim.native.engine import STEPS_BEFORE_STITCHING
from targetsmith.sim.simulator import simulate
from targetsmith.target.registry import load_target

EXIT = "; li a7, 93; ecall"
TWICE = """def TWICE : Two<100, (outs Word:$a), (ins Word:$b)>,
    Semantics<[(set $a, (mul $b, FACTOR))]>;"""


@pytest.fixture
def target():
    return load_target("riscv32")


@pytest.mark.parametrize("name", ["riscv32", "riscv64"])
def test_compiled_c_does_what_it_does_under_qemu(name, tmp_path):
    target = load_target(name)
    path, program = compiled_by_clang(target, HERE / "workload.c", tmp_path)
    expected = subprocess.run([tool(f"qemu-{name}"), path, "3"], capture_output=True)
    result, output = run_in_all(program, target, ["workload", "3"])
    assert (result.exit_status, output) == (expected.returncode, expected.stdout)
    assert simulate(program, target, ["workload", "3"], stdout=io.BytesIO()) == result


def long_runs_agree(program, target, arguments):
    """Left to itself, a run passes through all stages, and stitches many blocks at a time."""
    results = [
        simulate(program, target, arguments, stdout=io.BytesIO(), engine=engine)
        for engine in ["threaded", "stitched", "auto"]
    ]
    assert results[0].instructions > 2 * STEPS_BEFORE_STITCHING and not results[0].fault
    assert results == results[:1] * 3


def test_a_long_run(target, tmp_path):
    _, program = compiled_by_clang(target, HERE / "workload.c", tmp_path)
    long_runs_agree(program, target, ["workload", "300"])


def test_a_long_run_with_delay_slots_and_stalls():
    text = """li r0, 50000; loop: ld r1, sp, 0; calld f; adc r2, r2, r1; addi r0, r0, -1
        bnzd r0, loop; ld r1, sp, 0; addi r0, r2, 0; li r3, 93; host
        f: li r1, 90; inner: addi r1, r1, -1; bnz r1, inner; retd; addi r2, r2, 3"""
    long_runs_agree(assembled(toy(), text), toy(), [])


def test_the_interpreter_goes_on_if_nothing_can_be_built(target, tmp_path, monkeypatch):
    monkeypatch.setattr(library, "zig_path", lambda: str(tmp_path / "absent"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert run(target, "li a0, 5" + EXIT).exit_status == 5
    assert not list(tmp_path.glob("targetsmith/simulator/*"))


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The count of functions in each build of native code, which starts with an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    counts, build = [], library._build

    def counted(source, commands):
        counts.append(len(re.findall(r"^i64 f", source, re.MULTILINE)))
        return build(source, commands)

    monkeypatch.setattr(library, "_build", counted)
    return counts


def test_only_what_runs_long_and_has_changed_is_built(builds, tmp_path):
    loop = "li r0, {}; loop: twice r1, r0; addi r0, r0, -1; bnz r0, loop; li r3, 93; host"
    for factor, rounds, expected in [(2, 1000, 0), (2, 30_000, 1), (2, 30_000, 1), (3, 30_000, 2)]:
        text = TWICE.replace("FACTOR", str(factor))
        target = extended_toy(tmp_path, text)
        assert simulate(assembled(target, loop.format(rounds)), target).fault == ""
        assert len(builds) == expected
    assert builds[0] > 10 and builds[1] == 1


@pytest.mark.parametrize(("name", "word"), [("riscv32", 4), ("riscv64", 8)])
def test_the_stack_starts_as_on_linux(name, word):
    target = load_target(name)
    top = target.spaces[0].start + target.spaces[0].size
    text = f"li a0, 1; mv a1, sp; li a2, {top}; sub a2, a2, sp; li a7, 64; ecall" + EXIT
    _, stack = run_in_all(assembled(target, text), target, ["name", "", "größe"])
    pointer = top - len(stack)
    words = [int.from_bytes(stack[n * word : (n + 1) * word], "little") for n in range(6)]
    texts = [stack[address - pointer :].split(b"\0")[0].decode() for address in words[1:4]]
    assert (pointer % 16, words[0], texts, words[4:]) == (0, 3, ["name", "", "größe"], [0, 0])


def test_standard_input_and_output(target):
    text = """loop: li a0, 0; addi a1, sp, -8; li a2, 5; li a7, 63; ecall; beqz a0, end
        mv a2, a0; li a0, 1; li a7, 64; ecall; j loop; end: li a0, 0x1ff"""
    result, output = run_in_all(assembled(target, text + EXIT), target, stdin=b"some text\0\xff")
    assert (result.exit_status, output) == (255, b"some text\0\xff")


@pytest.mark.parametrize(("call", "descriptor"), [(64, 0), (64, 3), (63, 1), (63, 3), (64, -1)])
def test_there_are_no_other_files(target, call, descriptor):
    text = f"li a0, {descriptor}; mv a1, sp; li a2, 1; li a7, {call}; ecall; neg a0, a0"
    assert run(target, text + EXIT).exit_status == 9


FAULTS = {
    "lw a0, 0(zero)": "cannot read 4 bytes at the null pointer",
    "sb a0, 12(zero)": "cannot write 1 byte at the unmapped address 0xc",
    "lh a0, -1(zero)": "cannot read 2 bytes at the unmapped address 0xffffffff",
    "lw a0, -3(s0)": "cannot read 4 bytes at the unmapped address 0x1000fffd",
    "sw a0, -3(s0)": "cannot write 4 bytes at the unmapped address 0x1000fffd",
    "sw a0, 0(ra)": "cannot write 4 bytes at the read-only address 0x10014",
    "sb a0, 0(s1)": "cannot write 1 byte at the read-only address",
    "jr zero": "cannot execute at the null pointer",
    "jr s0": "cannot execute at the unmapped address 0x10010000",
    "ebreak": "trap",
    ".word 0xffffffff": "cannot decode 0xffffffff",
    "ecall": "unknown host call 0 (read is 63, write 64 and exit 93)",
}


@pytest.mark.parametrize("instruction", FAULTS)
def test_a_fault_names_the_address_and_the_function(target, instruction):
    text = f"""lui s0, 0x10010; lui s1, %hi(k); addi s1, s1, %lo(k); nop; jal f
        .type f, @function; f: lw a0, -4(s0); {instruction}; nop; .section .rodata; k: .byte 1"""
    result = run(target, text)
    assert result.fault.startswith(FAULTS[instruction])
    assert result.fault.endswith(", at 0x10018 in f")
    assert (result.exit_status, result.instructions) == (1, 6 + instruction.startswith("jr"))


def test_a_host_call_checks_its_buffer(target):
    result = run(target, "li a0, 1; mv a1, sp; li a2, -1; li a7, 64; ecall")
    assert result.fault.startswith("cannot read 4294967295 bytes at the unmapped address")


def test_code_that_the_program_writes(target):
    """Each round makes `addi a0, a0, round` and `ret` on the stack, and calls them."""
    text = """li s0, 40; li s1, 0x50513; li t0, 0x8067; sw t0, -4(sp)
        loop: slli t0, s0, 20; or t0, t0, s1; sw t0, -8(sp); jalr -8(sp); jalr -8(sp)
        addi s0, s0, -1; bnez s0, loop"""
    assert run(target, text + EXIT).exit_status == 2 * sum(range(41)) % 256


def test_an_instruction_that_rewrites_the_next_one(target):
    text = """j code; .data; .p2align 2; code: auipc t0, 0; li s0, 9
        loop: slli t1, s0, 4; sb t1, 18(t0); addi a1, zero, 0; add a0, a0, a1
        addi s0, s0, -1; bnez s0, loop"""
    assert run(target, text + EXIT).exit_status == sum(range(10))
