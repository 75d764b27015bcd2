"""A stack that overflows is reported, wherever it lies; a change of stacks is not."""

import pytest
from sim.harness import run, toy, whole_riscv

EXIT = "; li a7, 93; ecall"
STACKS = """; .bss; .p2align 4
    .type low, @object; low: .zero 256; .size low, 256
    .type high, @object; high: .zero 256; .size high, 256"""
DESCEND = "; addi sp, sp, -{0}; sw ra, 0(sp); addi sp, sp, {0}"


@pytest.fixture(scope="module")
def target():
    return whole_riscv(32)


def test_endless_recursion(target):
    result = run(target, "f: addi sp, sp, -2000; sw ra, 1996(sp); jal f")
    assert result.fault.startswith("stack overflow: the stack has 33554432 bytes")
    assert run(toy(), "f: call f").fault.startswith("stack overflow: the stack has 8160 bytes")


def test_the_pointer_may_move_in_a_delay_slot():
    result = run(toy(), "f: bnzd seven, on; addi sp, sp, -100; on: st r0, sp, 0; jmp f")
    assert result.fault.startswith("stack overflow") and result.instructions == 81 * 4 + 2


@pytest.mark.parametrize(
    "text",
    [
        "li t0, 0x5000000; sub sp, sp, t0; sw ra, 0(sp)",
        "li t0, 0x20000000; sub sp, sp, t0; sw ra, 0(sp)",
        "li t0, 0x5000000; sub t0, sp, t0; andi t0, t0, -16; mv sp, t0; sw ra, 100(t0)",
        "lla sp, high + 256; j 1f; 1: nop" + DESCEND.format(260),
        "lla sp, high + 256; j 1f; 1: lla sp, high; j 1f; 1: nop" + DESCEND.format(272),
        "lla t0, 2f; csrw mtvec, t0; li t0, 0x20000000; sub sp, sp, t0; sw ra, 0(sp); 2: nop",
    ],
)
def test_overflows(target, text):
    assert run(target, text + EXIT + STACKS).fault.startswith("stack overflow: the stack ")


@pytest.mark.parametrize(
    "text",
    [
        "lla sp, high + 256; j 1f; 1: nop" + DESCEND.format(256),
        "lla sp, high + 256; j 1f; 1: lla sp, high; j 1f; 1: nop" + DESCEND.format(256),
        "lla t0, high; sw t0, 0(sp); j 1f; 1: lw sp, 0(sp); j 1f; 1: nop" + DESCEND.format(16),
        "xor sp, sp, sp; lla t0, low; sw t0, 0(t0)",
        "li t0, 0x5000000; sub sp, sp, t0; add sp, sp, t0; sub t0, sp, t0; sw t0, 0(t0)",
    ],
)
def test_what_is_no_overflow(target, text):
    assert run(target, text + EXIT + STACKS)[:2] == (0, "")


def test_the_heap_may_reach_the_stack_and_hold_other_stacks():
    text = """li r0, 0x1000; li r1, 0x6810; fill: stp r1, r0, 2; addi r1, r1, -1; bnz r1, fill
        li sp, 0xd000; call f; f: ld r0, r0, -2; li r3, 93; host"""
    assert run(toy(), text)[:2] == (1, "")
