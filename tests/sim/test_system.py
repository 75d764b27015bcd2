"""What QEMU's user mode cannot show: counters, machine registers, traps and Zicond."""

import pytest
from sim.harness import assembled, run, run_in_all, whole_riscv

from targetsmith.target.registry import load_target

EXIT = "; li a7, 93; ecall"
COSTS = """include "targetsmith/riscv32.td"
def : InstructionCycles<[LW], 3>;
def : Pipeline { let TakenBranchCycles = 2; let LoadUseCycles = 1; let ClockHertz = 100; }
"""


@pytest.fixture(scope="module")
def target():
    return whole_riscv(32)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("li a1, 7; csrw mtvec, a1; csrsi mtvec, 8; csrci mtvec, 1; csrr a0, mtvec", 12),
        ("csrwi mscratch, 5; csrrwi a0, mscratch, 6; csrr a1, mscratch; add a0, a0, a1", 11),
        ("csrr a0, mhartid", 0),
        ("fsrmi 3; fsflagsi 17; frcsr a0", 3 << 5 | 17),
        ("li a1, -1; fscsr a1; frrm a0; frflags a1; add a0, a0, a1", 38),
        ("lla a0, 1f; csrw mepc, a0; li a0, 0x80; csrw mstatus, a0; mret; ebreak\n"
         "1: csrr a0, mstatus", 0x88),
        ("nop; nop; rdinstret a0", 2),
        ("nop; li a0, 40; csrw minstret, a0; nop; csrr a0, minstret", 41),
        ("csrwi mcycleh, 9; rdcycleh a0; rdtimeh a1; add a0, a0, a1", 9),
        ("li a1, 5; czero.eqz a0, a1, a1; czero.eqz a1, a1, zero; add a0, a0, a1", 5),
        ("li a1, 5; czero.nez a0, a1, zero; czero.nez a1, a1, a1; add a0, a0, a1", 5),
        ("lr.w a0, (sp); addi a1, sp, 4; sc.w a0, a0, (a1)", 1),
    ],
)  # fmt: skip
def test_results(target, text, status):
    result = run(target, text + EXIT)
    assert (result.fault, result.exit_status) == ("", status)


def test_the_system_coprocessor_of_mips():
    text = """
        la $t0, 1f; mtc0 $t0, $14; li $t0, 0x12; mtc0 $t0, $12; mtc0 $zero, $12, 1
        eret; break
        1: ei; di $t1; mfc0 $a0, $12; addu $a0, $a0, $t1; li $v0, 4001; syscall
    """
    result = run(load_target("mips"), text)
    assert (result.fault, result.exit_status) == ("", 0x10 + 0x11)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("csrwi mhartid, 1", "illegal instruction"),
        ("csrr a0, 0x7c0", "illegal instruction"),
        ("addi a0, sp, 2; amoadd.w a0, a0, (a0)", "misaligned write at the address 0x1000ffe2"),
        ("fsrmi 5; fadd.d fa0, fa0, fa0, rtz; fadd.d fa0, fa0, fa0", "invalid rounding mode"),
        ("nop; .4byte 0x02a55553", "cannot decode"),
    ],
)
def test_faults(target, text, fault):
    result = run(target, text + EXIT)
    assert result.fault.startswith(fault) and result.instructions == text.count(";")


def test_counters_and_the_clock_follow_the_declared_costs(tmp_path):
    """A round of the loop takes 3 + 1 + 1 + 1 + 1 cycles, and 2 more if it branches back."""
    (tmp_path / "costs.td").write_text(COSTS)
    target = load_target(tmp_path / "costs.td", march="rv32imc")
    text = """li a3, 30
        1: lw a0, 0(sp); add a0, a0, a0; addi a3, a3, -1; bnez a3, 1b
        rdcycle a4; rdinstret a5; addi a1, sp, -32; li a7, 403; ecall
        sw a4, 16(a1); sw a5, 20(a1); li a0, 1; li a2, 24; li a7, 64; ecall"""
    result, output = run_in_all(assembled(target, text + EXIT), target)
    words = [int.from_bytes(output[n : n + 4], "little") for n in range(0, 24, 4)]
    assert words == [2, 0, 730_000_000, 0, 269, 122]
    assert result.counts["C_LWSP"] == 30


def test_a_program_may_wait_for_the_clock(target):
    result = run(target, "li a1, 5000; 1: rdtime a0; bltu a0, a1, 1b" + EXIT)
    assert (result.fault, result.instructions) == ("", 5004)
