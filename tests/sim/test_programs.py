"""Whole programs: the start, host calls, faults, written code, and the change of engines."""

import io
import subprocess

import pytest
from oracles import tool
from sim.harness import HERE, assembled, compiled_by_clang, run, run_both, toy

from targetsmith.sim import native
from targetsmith.sim.host import Streams
from targetsmith.sim.interpreter import Interpreter
from targetsmith.sim.library import Build
from targetsmith.sim.machine import Machine
from targetsmith.sim.result import Exit
from targetsmith.sim.simulator import simulate
from targetsmith.target.registry import load_target

EXIT = "; li a7, 93; ecall"


@pytest.fixture
def target():
    return load_target("riscv32")


@pytest.mark.parametrize("name", ["riscv32", "riscv64"])
def test_compiled_c_does_what_it_does_under_qemu(name, tmp_path):
    target = load_target(name)
    path, program = compiled_by_clang(target, HERE / "workload.c", tmp_path)
    expected = subprocess.run([tool(f"qemu-{name}"), path, "3"], capture_output=True)
    result, output = run_both(program, target, ["workload", "3"])
    assert (result.exit_status, output) == (expected.returncode, expected.stdout)
    assert simulate(program, target, ["workload", "3"], stdout=io.BytesIO()) == result


def test_hot_blocks_give_the_same_result(target, tmp_path):
    _, program = compiled_by_clang(target, HERE / "workload.c", tmp_path)
    expected = simulate(program, target, ["", "6"], stdout=io.BytesIO(), engine="interpreter")
    assert run_with_hot_blocks(program, target, ["", "6"], 50_000) == expected


def run_with_hot_blocks(program, target, arguments, warm_up):
    machine = Machine(program, target, arguments)
    engine = native.start_engine(
        Interpreter(machine, Streams(None, io.BytesIO(), None), None), True
    )
    engine.run(warm_up)
    engine.compile_hottest(1)
    assert engine.install_compiled() > 1
    with pytest.raises(Exit) as exit:
        engine.run(1 << 40)
    engine.close()
    return machine.result(exit.value.args[0], "")


def test_hot_blocks_with_delay_slots_and_stalls():
    text = """li r0, 500; loop: ld r1, sp, 0; calld f; adc r2, r2, r1; addi r0, r0, -1
        bnzd r0, loop; ld r1, sp, 0; addi r0, r2, 0; li r3, 93; host
        f: li r1, 3; inner: addi r1, r1, -1; bnz r1, inner; retd; addi r2, r2, 3"""
    program = assembled(toy(), text)
    assert run_with_hot_blocks(program, toy(), [], 100) == run_both(program, toy())[0]


def test_the_interpreter_goes_on_if_nothing_can_be_built(target, tmp_path, monkeypatch):
    (tmp_path / "ziglang").mkdir()
    (tmp_path / "ziglang" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert Build("int x;", True).finish() is None
    assert run(target, "li a0, 5" + EXIT).exit_status == 5


def test_a_library_is_cached_by_content(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source = "const unsigned long long handlers[] = {42};"
    assert Build("not C", True).finish() is None
    Build(source, True).finish().close()
    assert Build(source, False).finish().handlers(1) == [42]
    assert Build(source + "/* other */", False).finish() is None


@pytest.mark.parametrize(("name", "word"), [("riscv32", 4), ("riscv64", 8)])
def test_the_stack_starts_as_on_linux(name, word):
    target = load_target(name)
    top = target.spaces[0].start + target.spaces[0].size
    text = f"li a0, 1; mv a1, sp; li a2, {top}; sub a2, a2, sp; li a7, 64; ecall" + EXIT
    _, stack = run_both(assembled(target, text), target, ["name", "", "größe"])
    pointer = top - len(stack)
    words = [int.from_bytes(stack[n * word : (n + 1) * word], "little") for n in range(6)]
    texts = [stack[address - pointer :].split(b"\0")[0].decode() for address in words[1:4]]
    assert (pointer % 16, words[0], texts, words[4:]) == (0, 3, ["name", "", "größe"], [0, 0])


def test_standard_input_and_output(target):
    text = """loop: li a0, 0; addi a1, sp, -8; li a2, 5; li a7, 63; ecall; beqz a0, end
        mv a2, a0; li a0, 1; li a7, 64; ecall; j loop; end: li a0, 0x1ff"""
    result, output = run_both(assembled(target, text + EXIT), target, stdin=b"some text\0\xff")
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


def test_endless_recursion_is_a_stack_overflow(target):
    result = run(target, "f: addi sp, sp, -2000; sw ra, 1996(sp); jal f")
    assert result.fault.startswith("stack overflow: the stack has 33554432 bytes")
    assert run(toy(), "f: call f").fault.startswith("stack overflow: the stack has 8160 bytes")


def test_the_heap_may_reach_the_stack_and_hold_other_stacks():
    text = """li r0, 0x1000; li r1, 0x6810; fill: stp r1, r0, 2; addi r1, r1, -1; bnz r1, fill
        li sp, 0xd000; call f; f: ld r0, r0, -2; li r3, 93; host"""
    assert run(toy(), text)[:2] == (1, "")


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
