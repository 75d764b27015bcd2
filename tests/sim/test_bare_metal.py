"""Control registers, traps, interrupts, devices and the ways to end, alike in every engine."""

import io
from pathlib import Path

import pytest
from oracles import ZIG, call
from sim.harness import HERE, assembled, extended_toy, run, run_in_all, toy, whole_riscv

import targetsmith
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import load_program
from targetsmith.sim.simulator import Simulator, simulate
from targetsmith.sim.traps import Traps
from targetsmith.support.errors import InputError

EXIT = "; li a7, 93; ecall"
TOY_EXIT = "; li r3, 93; host"
WITH_HANDLER = "lla t0, handler; csrw mtvec, t0;"
TO_HOST = "; .data; .p2align 3; .globl tohost, fromhost; tohost: .8byte 0; fromhost: .8byte 0"


@pytest.fixture(scope="module")
def target():
    return whole_riscv(32)


def extended(folder, name, text, **options):
    (folder / "cpu.td").write_text(f'include "targetsmith/{name}.td"\n{text}')
    return targetsmith.load_target(folder / "cpu.td", **options)


def test_the_commit_log_is_that_of_spike(target, tmp_path):
    """firmware.log is Spike's for --isa=rv32gcb_zicntr --priv=m, without its boot ROM, and without
    mstatush and tcontrol, which it lists for mret."""
    machine = ["--target=riscv32", "-march=rv32gc", "-mno-relax"]
    call(ZIG, "clang", *machine, "-c", HERE / "firmware.S", "-o", tmp_path / "a.o")
    place = ["-N", "-Ttext=0x80000000", "--image-base=0x80000000"]
    call(ZIG, "ld.lld", *place, tmp_path / "a.o", "-o", tmp_path / "a")
    program = load_program(read_elf((tmp_path / "a").read_bytes(), "a", target))
    log = io.StringIO()
    result = simulate(program, target, trace=log, trace_format="spike")
    assert log.getvalue() == (HERE / "firmware.log").read_text()
    assert run_in_all(program, target)[0] == result and result[:2] == (10, "")


def test_a_declared_csr_has_a_name_a_mask_and_effects(tmp_path):
    text = """def LEDS : CSR<0x7c0, "leds"> { let Initial = 0x41; let WriteMask = 0x0f; }
        def : CSR<0x7c1, "toggle"> { let Read = (not LEDS); let Write = [(set LEDS, (xor LEDS, $value))]; }
        def : CSR<0xf14, "mhartid"> { let Initial = 3; }
        def : CSR<0x3a1, "lone">;"""  # noqa: E501
    target = extended(tmp_path, "riscv32", text)
    program = """csrr a0, leds; csrwi leds, 0x1e; csrr a1, 0x7c0; csrrwi a2, toggle, 2
        csrr a3, leds; csrr a4, mhartid; csrwi lone, 9; csrwi pmpcfg0, 5; csrr a5, lone"""
    cpu = Simulator(assembled(target, program), target)
    cpu.step(9)
    values = [cpu.registers[f"a{n}"] for n in range(6)]
    assert values == [0x41, 0x4E, 0xFFFFFFB1, 0x4C, 3, 9]


@pytest.mark.parametrize(
    ("text", "cause", "value"),
    [
        ("unimp", 2, 0),
        ("fsrmi 7; fadd.s fa0, fa0, fa0", 2, 0x00A57553),
        ("li t1, 64; jr t1", 1, 64),
        ("li a7, 500; ecall", 11, 0),
    ],
)
def test_a_handler_learns_the_cause(target, text, cause, value):
    handler = f"; .p2align 2; handler: csrr a0, mtval; li t0, {value}; xor a0, a0, t0; snez a0, a0"
    handler += "; slli a0, a0, 7; csrr t0, mcause; or a0, a0, t0"
    assert run(target, WITH_HANDLER + text + handler + EXIT)[:2] == (cause, "")


def test_a_handler_that_cannot_begin_is_a_fault(target):
    result = run(target, "csrwi mtvec, 16; ebreak")
    assert result.fault.startswith("a trap handler cannot begin: cannot execute at the unmapped")


TIMER = """li s1, 0x2004000; li t0, {due}; sw t0, 0(s1); sw zero, 4(s1); li t0, 0x80; csrs mie, t0
    csrsi mstatus, 8; 1: {wait}; j 1b
    .p2align 2; handler: rdtime a0; li t0, {due}; sub a0, a0, t0; csrr t0, mcause; bgez t0, 1b"""


@pytest.mark.parametrize("due", [40, 41, 42, 43, 150_001])
def test_the_timer_interrupts_at_its_very_cycle(target, due):
    text = WITH_HANDLER + TIMER.format(due=due, wait="addi s2, s2, 1; xor s3, s3, s2; nop")
    result = run(target, text + EXIT)
    assert (result.fault, result.exit_status, result.instructions) == (
        "",
        0,
        due + 7 + (due > 2047),
    )


def test_masking_holds_the_timer_back_at_no_cost(target, monkeypatch):
    """Interrupts are open only after the `csrsi`, and the handler gives its distance from there."""
    text = """li s1, 0x2004000; li t0, 20004; sw t0, 0(s1); sw zero, 4(s1); li t0, 0x80
        csrs mie, t0; 1: nop; nop; nop; csrsi mstatus, 8; open: csrci mstatus, 8; nop; j 1b
        .p2align 2; handler: csrr a0, mepc; lla t0, open; sub a0, a0, t0"""
    looks, look = [], Traps.look
    monkeypatch.setattr(Traps, "look", lambda self: looks.append(1) or look(self))
    result = run(target, WITH_HANDLER + text + EXIT)
    assert result[:2] == (0, "") and 20_010 < result.instructions < 20_018 and len(looks) < 200


def test_waiting_for_the_timer_takes_no_instructions(target):
    result = run(target, WITH_HANDLER + TIMER.format(due=2_000_000_000, wait="wfi") + EXIT)
    assert result.cycles > 2_000_000_000 and result.instructions < 30 and not result.fault


def test_c_takes_interrupts_and_still_prints():
    output = io.BytesIO()
    target = targetsmith.load_target(march="rv32im_zicsr")
    result = targetsmith.run(HERE / "ticks.c", target, stdout=output, max_steps=10**6)
    assert (result[:2], output.getvalue()) == ((0, ""), b"5 ticks, 1 call\n")


TOY_SYSTEM = """
def Saved : PrivateRegister<16>;
def Alarm : MappedRegister<0x20, 16, "alarm">;
def : MappedRegister<0x22, 16, "saved"> { let Read = (i16 Saved); let Write = []; }
def Overflow : TrapCause<"too big">;
def LIMIT : One<100, (outs), (ins Word:$a)>,
            Semantics<[(when (setugt $a, 99), (raise Overflow, $a))]>;
def STOP : One<101, (outs), (ins Word:$a)>, Semantics<[(halt_with $a)]>;
def : AlignedAccesses;
def : TrapEntry<[Overflow, DivisionByZero, MisalignedLoad], (setne R4, 0),
                [(set Saved, pc), (set R0, (trunc $value)), (set pc, R4)]> { let Cycles = 1000000; }
def : InterruptEntry<(bit_at R2, 15), [(set R2, 0), (call R4)]> {
  let Wait = (usubsat (i64 (zext Alarm)), cycle_count);
}
"""


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    return extended_toy(tmp_path_factory.mktemp("system"), TOY_SYSTEM)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("li r1, 99; limit r1; stop r1", (99, "")),
        ("li r1, 100; limit r1", (1, "too big, at 0x104 in _start")),
        ("li r4, on; li r1, 100; limit r1; nop; on: stop r0", (100, "")),
        ("li r4, on; ld r1, seven, 0x1002; on: stop r0", (9, "")),
        ("st r1, seven, 0x1002", (1, "misaligned write at the address 0x1009, at 0x100 in _start")),
        ("li r4, on; bnzd r4, on; div r1, r4, r1; on: ld r0, r1, 0x22; stop r0", (4, "")),
        ("li r0, 0x1234; st r0, r1, 0x20; ldb b0, r1, 0x21; stop r0", (0x12, "")),
    ],
)
def test_any_cpu_has_traps_and_mapped_registers(system, text, outcome):
    result = run(system, text)
    assert result[:2] == outcome and result.cycles // 10**6 == ("on:" in text)
    assert sum(work.cycles for work in result.profile.values()) == result.cycles


@pytest.mark.parametrize("due", [0, 103, 104, 205, 10_300, 60_000])
def test_an_interrupt_waits_for_its_register_and_for_a_delay_slot(system, due):
    """The handler's status is the return address, which must not be that of the slot."""
    text = f"""li r0, {due}; st r0, r1, 0x20; li r4, on; li r2, 0x8000
        loop: ld r0, sp, 0; addi r1, r0, 1; bnzd seven, loop; nop; on: ld r0, sp, 0; stop r0"""
    result = run(system, text)
    assert result.exit_status in (0x10, 0x14, 0x18) and not result.fault
    assert due <= result.cycles - 10_002 < due + 10_200


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def : InterruptEntry<(setne cycle_count, 0), []>;", "say when it is due in Wait"),
        ("def : InterruptEntry<(i16 (load R0)), []>;", "cannot depend on memory"),
        ("def : TrapEntry<[PlainTrap], (i1 1), [(raise R0)]>;", "needs a TrapCause"),
        ('def : MappedRegister<2, 12, "r">;', "has whole bytes"),
        ('def : MappedRegister<2, 8, "r"> { let Write = [(set pc, 0)]; }', "cannot set 'pc'"),
        ("def : PrivateRegister<2> { let Initial = 4; }", "does not fit in 2 bits"),
        ("def : ConsoleAddress<0x10000>;", "not an address of 16 bits"),
        ('def F : ControlRegisters<8>; def : ControlRegister<F, 1, "r"> '
         "{ let Read = (element F, 1); }", "depends on itself"),
        ('def F : ControlRegisters<8>; def : ControlRegister<F, 1, "r"> '
         "{ let Write = [(set (element F, 1), $value)]; }", "writes it again"),
    ],
)  # fmt: skip
def test_mistakes_are_located(tmp_path, text, message):
    with pytest.raises(InputError, match=f"extended.td:2:.*{message}"):
        run(extended_toy(tmp_path, text), "nop")


def test_a_console_and_an_exit_address_given_to_the_run():
    text = (
        "loop: ld r0, r1, 0x30; addi r2, r0, 1; st r2, r1, 0x30; bnz r2, loop; st seven, r1, 0x32"
    )
    result, output = run_in_all(
        assembled(toy(), text), toy(), stdin=b"HAL", console=0x30, exit_address=0x32
    )
    assert (result[:2], output) == ((7, ""), b"IBM\0")


@pytest.mark.parametrize(
    ("text", "status", "printed"),
    [
        ("li a0, 7; sw a0, 0(t0); 1: j 1b", 3, b""),
        ("li a0, 1; sw a0, 0(t0); ebreak", 0, b""),
        ("li a0, 513; sw zero, 4(t0); sw a0, 0(t0)", 1, b""),
        ("li a0, 65; sw a0, 0(t0); li a0, 0x1010000; sw a0, 4(t0); lw a0, 0(t0); "
         "addi a0, a0, 5; sw a0, 0(t0); 1: j 1b", 2, b"A"),
        ("lla a0, call; sw a0, 0(t0); 1: lw a1, 8(t0); beqz a1, 1b; lw a0, 0(a0); sw a0, 0(t0); "
         "2: j 2b; .data; call: .4byte 64, 0, 1, 0, abc, 0, 3, 0; abc: .ascii \"abc\"", 1, b"abc"),
    ],
)  # fmt: skip
def test_tohost(target, text, status, printed):
    program = assembled(target, "lla t0, tohost;" + text + TO_HOST)
    result, output = run_in_all(program, target, max_steps=1000)
    assert (result[:2], output) == ((status, ""), printed)


@pytest.mark.parametrize(
    "ending",
    [
        "def : ExitAddress<4>;",
        'def HALT : Plain<23, (outs), (ins), "halt">; def : HaltInstruction<(HALT), R2>;',
    ],
)
def test_the_runtime_needs_no_host_calls(tmp_path, ending):
    source = Path(targetsmith.__file__).with_name("include") / "targetsmith" / "tiny16.td"
    lines = [line for line in source.read_text().splitlines() if "HOST" not in line]
    (tmp_path / "cpu.td").write_text("\n".join([*lines, "def : ConsoleAddress<2>;", ending]))
    (tmp_path / "echo.c").write_text(
        "#include <stdio.h>\nint main(void) { for (int c; (c = getchar()) != EOF;) putchar(c + 1);"
        " return 42; }"
    )
    output, target = io.BytesIO(), targetsmith.load_target(tmp_path / "cpu.td")
    result = targetsmith.run(tmp_path / "echo.c", target, stdin=io.BytesIO(b"HAL"), stdout=output)
    assert (result[:2], output.getvalue()) == ((42, ""), b"IBM")
