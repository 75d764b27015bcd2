"""Flags, sub-registers, delay slots, byte order, private state, cycles and traces."""

import io

import pytest
from sim.harness import ENGINES, assembled, run, run_in_all, running, toy

from targetsmith.sim.machine import Machine
from targetsmith.sim.result import Fault, format_stats
from targetsmith.sim.simulator import simulate
from targetsmith.support.errors import InputError

EXIT = "; li r3, 93; host"
TABLE = "; .data; table: .2byte 3, -4, 5, 0x7fff, 2, 9"


@pytest.fixture(params=ENGINES)
def after(request):
    """The registers after a program, by name."""

    def registers(text, data="", target=None):
        target = target or toy()
        machine = Machine(assembled(target, f"{text}; li r4, 0; trapz r4{data}"), target)
        with running(machine, request.param) as engine, pytest.raises(Fault, match="trap"):
            engine.run(10_000)
        return {r.name.lower(): machine.read_register(r.number) for r in target.registers}

    return registers


def includes(state, **expected):
    assert {name: state[name] for name in expected} == expected


def test_sub_registers_and_overlapping_pairs(after):
    includes(after("li r0, 0x1234; li r1, 0x5678; movb b0, b3"), r0=0x1256, b1=0x12, d0=0x56781256)
    includes(after("li r0, -1; li r1, 0x1ff; incd d1, d0"), r0=0xFFFF, r1=0, r2=0x200, b5=2)


def test_a_constant_register_ignores_writes(after):
    includes(after("li seven, 9; addi r0, seven, 1"), seven=7, r0=8)


def test_assignments_are_parallel(after):
    includes(after("li r0, 1; li r1, 2; swap r0, r1"), r0=2, r1=1)


@pytest.mark.parametrize(
    ("left", "right", "total", "flags"),
    [(1, 2, 3, 0), (-1, 1, 0, 0b0011), (0x7FFF, 1, 0x8000, 0b1100), (-0x8000, -1, 0x7FFF, 0b1001)],
)
def test_flags(after, left, right, total, flags):
    state = after(f"li r0, {left}; li r1, {right}; adc r2, r0, r1; mff r3; adc r0, seven, seven")
    includes(state, r2=total, r3=flags, r0=14 + (flags & 1))


def test_a_product_in_two_named_registers(after):
    state = after("li r0, -300; li r1, 1000; mul r0, r1; mfhi r2; mflo r3")
    assert state["r2"] << 16 | state["r3"] == -300_000 % (1 << 32)


@pytest.mark.parametrize(("defines", "first"), [((), 0x34), (("BIG",), 0x12)])
def test_byte_order(after, defines, first):
    text = "li r1, table; li r0, 0x1234; st r0, r1, 1; ldb b4, r1, 1; ld r3, r1, 1; ld r0, r1, 4"
    includes(after(text, TABLE, toy(*defines)), b4=first, r3=0x1234, r0=5)


def test_a_store_that_increments_its_base(after):
    state = after("li r1, table; addi r2, r1, 0; stp seven, r1, 6; ld r0, r2, 0", TABLE)
    includes(state, r0=7, r1=state["r2"] + 6)


def test_only_the_chosen_arm_loads(after):
    includes(after("li r1, table; ldnz r2, r1; li r1, 0; ldnz r3, r1", TABLE), r2=3, r3=0xFFFF)


def test_calls_push_the_return_address(after):
    text = "addi r1, sp, 0; call f; jmp end; f: ld r0, sp, 0; addi r2, sp, 2; ret; end: nop"
    state = after(text)
    includes(state, r0=0x108, r2=state["sp"], r1=state["sp"])


def test_a_delay_slot_runs_after_the_decision_and_either_way(after):
    text = "li r0, 3; loop: addi r1, r1, 1; bnzd r0, loop; addi r0, r0, -1"
    includes(after(text), r1=4, r0=0xFFFF)


def test_a_call_returns_to_after_its_delay_slot(after):
    text = "calld f; addi r0, r0, 1; addi r1, r1, 1; jmp end; f: retd; addi r2, r0, 5; end: nop"
    includes(after(text), r0=1, r1=1, r2=6)


def test_a_host_call_in_a_delay_slot():
    text = "li r0, 1; li r1, text; li r2, 2; li r3, 64; bnzd r0, end; hostnz r0; li r0, 9; end: nop"
    program = assembled(toy(), text + EXIT + '; .data; text: .ascii "hi"')
    result, output = run_in_all(program, toy())
    assert (result.exit_status, output) == (2, b"hi")


def test_a_jump_in_a_delay_slot_is_a_fault():
    assert run(toy(), "bnzd r0, end; jmp end; end: nop").fault.startswith(
        "a jump stands in a delay"
    )


def test_an_accelerator_accumulates(after):
    text = "li r0, table; li r1, 100; wload r0, r1; addi r0, r0, 2; wdot r0; wdot r0; "
    state = after(
        text + "li r1, 16; wsum r2, r1; li r1, 0; wsum r1, r1; li r3, 64; wsum r3, r3", TABLE
    )
    total = 2 * (5 * -4 + 0x7FFF * 5 + 2 * 0x7FFF + 9 * 2)
    includes(state, r1=total & 0xFFFF, r2=total >> 16, r3=0)


def test_loops_read_the_old_state_and_indices_wrap(after):
    text = "li r0, table; li r1, 3; wload r0, r1; wturn; li r1, 4; wget r1, r1; wget r2, seven; "
    state = after(text + "li r3, 1; wget r3, r3; reverse r0; ldb b0, r0, 3", TABLE)
    includes(state, r1=3, r2=0, r3=5, b0=3)


def test_a_division_by_zero_traps_unless_declared():
    assert run(toy(), "div r0, seven, r1").fault == "division by zero, at 0x100 in _start"


@pytest.mark.parametrize("engine", ENGINES)
def test_an_instruction_without_a_meaning_is_an_error_when_executed(engine):
    assert run(toy(), "li r0, 4" + EXIT + "; mystery").exit_status == 4
    with pytest.raises(InputError, match=r"toy.td:\d+:5: error: cannot execute MYSTERY, at 0x104"):
        simulate(assembled(toy(), "nop; mystery"), toy(), engine=engine)


@pytest.mark.parametrize(
    ("text", "instructions", "extra"),
    [
        ("div r0, seven, seven", 1, 39),
        ("li r0, 3; loop: addi r0, r0, -1; bnz r0, loop", 7, 200),
        ("ld r0, sp, 0; addi r1, r0, 0", 2, 10_000),
        ("ld r0, sp, 0; nop; addi r1, r0, 0", 3, 0),
        ("ld r0, sp, 0; addi r0, r1, 0", 2, 0),
        ("ld seven, sp, 0; addi r0, seven, 0", 2, 0),
        ("ldb b1, sp, 0; addi r1, r0, 0", 2, 10_000),
        ("ldb b1, sp, 0; movb b2, b0", 2, 0),
        ("bnzd seven, on; ld r0, sp, 0; nop; on: addi r1, r0, 0", 3, 10_100),
        ("nop; " * 63 + "ld r0, sp, 0; addi r1, r0, 0", 65, 10_000),
    ],
)
def test_cycles(text, instructions, extra):
    result = run(toy(), text + EXIT)
    assert (result.instructions, result.cycles) == (instructions + 2, instructions + 2 + extra)


def test_max_steps_is_exact_wherever_it_falls():
    text = "loop: ld r0, sp, 0; addi r1, r0, 1; calld f; ld r2, sp, 0; jmp loop; f: hostnz r4; ret"
    program = assembled(toy(), text)
    for steps in [*range(16), 1000]:
        result, _ = run_in_all(program, toy(), max_steps=steps)
        assert result.instructions == sum(result.counts.values()) == steps
        assert result.fault.startswith(f"the program did not end within {steps} instructions, at")


def test_stats():
    assert format_stats(run(toy(), "li r0, 0; nop; li r0, 0" + EXIT)) == (
        "instructions: 5\ncycles: 5\n  LI    3   60.0%\n  HOST  1   20.0%\n  NOP   1   20.0%\n"
    )


def test_trace():
    text = (
        "li r0, 0x1ff; movb b2, b0; li seven, 1; adc r1, r0, r0; call f; f: li r2, 1; wload sp, r2"
    )
    trace = io.StringIO()
    simulate(assembled(toy(), text + EXIT), toy(), trace=trace)
    assert [" ".join(line.split()) for line in trace.getvalue().splitlines()] == [
        "0x0100 0x020001ff li r0, 511 r0=0x01ff",
        "0x0104 0x1a800000 movb b2, b0 b2=0xff",
        "0x0108 0x03800001 li seven, 1",
        "0x010c 0x3c400000 adc r1, r0, r0 r1=0x03fe flags=0x0000",
        "0x0110 0x16000004 call 4 sp=0xffee [0xffee]=0x0114 pc=0x0114",
        "0x0114 0x02800001 li r2, 1 r2=0x0001",
        "0x0118 0x51500000 wload sp, r2 Weights[0]=0x0114",
        "0x011c 0x02c0005d li r3, 93 r3=0x005d",
        "0x0120 0x24000000 host",
    ]
