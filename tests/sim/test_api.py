"""Stepping a program from Python, its state, its devices and its profile."""

import io

import pytest
from sim.harness import ENGINES, assembled, run, toy, whole_riscv

import targetsmith
from targetsmith.cli.main import main
from targetsmith.sim.procedures import Procedures
from targetsmith.sim.simulator import Simulator

EXIT = "; li r3, 93; host"
COUNT = "li r0, 5; loop: addi r1, r1, 2; middle: addi r0, r0, -1; bnz r0, loop; end: addi r0, r1, 0"


@pytest.fixture(params=ENGINES)
def start(request):
    def started(text, target=None):
        target = target or toy()
        return Simulator(assembled(target, text), target, engine=request.param)

    return started


def test_steps_and_registers(start):
    cpu = start(COUNT + EXIT)
    assert cpu.step(3) and (cpu.pc, cpu.instructions, cpu.registers["r0"]) == (0x10C, 3, 4)
    cpu.registers["b3"], cpu.registers["R0"], cpu.registers["seven"] = 1, -1, 0
    assert [cpu.registers[name] for name in ("r1", "d0", "seven")] == [0x102, 0x102FFFF, 7]
    cpu.registers["Weights", 1] = 9
    assert (cpu.registers["Weights", 1], dict(cpu.registers)["r1"]) == (9, 0x102)
    cpu.pc = cpu.symbols["end"]
    assert not cpu.step(100) and cpu.result.exit_status == 2 and cpu.instructions == 6
    assert not cpu.step() and cpu.run() is cpu.result and cpu.instructions == 6


def test_running_until_a_place_in_the_middle_of_a_block(start):
    cpu = start(COUNT + EXIT)
    cpu.step(7)
    sums = [cpu.run(until="middle") or cpu.registers["r1"] for _ in range(4)]
    assert sums == [6, 8, 10, run(toy(), COUNT + EXIT)]


def test_memory_and_code_can_be_changed(start):
    cpu = start(COUNT + "; li r2, word; ld r2, r2, 0" + EXIT + "; .data; word: .2byte 0x1234")
    cpu.step(7)
    assert cpu.read("word", 2) == b"\x34\x12"
    cpu.write("word", b"\x78")
    cpu.write("loop", b"\x10")
    assert (cpu.run().exit_status, cpu.registers["r2"]) == (2 * 2 + 3 * 16, 0x1278)
    assert cpu.result.counts["ADDI"] == 11


def test_a_device_hides_memory_that_was_in_use(start):
    cpu, seen = start("li r1, 0x8000; loop: ld r0, r1, 2; st r0, r1, 4; jmp loop"), []

    def write(offset, size, value):
        seen.append((offset, size, value))
        if len(seen) == 2:
            cpu.exit(5)

    cpu.step(31)
    cpu.attach(0x8000, 8, read=lambda offset, size: cpu.instructions - 2**16, write=write)
    assert cpu.run(max_steps=100)[:3] == (5, "", 36) and seen == [(4, 2, 31), (4, 2, 34)]


def test_a_polled_register_is_read_without_its_device_until_another_hides_it(start, monkeypatch):
    text = "li s0, 0x200bff8; 1: lhu a0, 0(s0); add a1, a1, a0; lw a2, 0(sp); j 1b"
    cpu, evaluations, evaluate = start(text, whole_riscv(32)), [], Procedures.evaluate
    monkeypatch.setattr(Procedures, "evaluate", lambda *a: evaluations.append(1) or evaluate(*a))
    cpu.step(2 + 4 * 3000)
    assert cpu.registers["a1"] == sum(range(2, 4 * 3000, 4)) and len(evaluations) < 1100
    cpu.attach(0x200BFF8, 4, read=lambda offset, size: 77)
    assert cpu.step(4) and cpu.registers["a0"] == 77 and cpu.profile()[0x10006] == (3001, 3001)


def test_a_device_that_fails_leaves_the_instruction_undone(start):
    cpu = start("nop; ld r0, seven, 0; st r0, seven, 0")
    cpu.attach(7, 2, read=lambda offset, size: 1 // cpu.registers["r1"])
    with pytest.raises(ZeroDivisionError):
        cpu.run()
    cpu.registers["r1"] = 1
    assert cpu.run().fault == "cannot write 2 bytes at the device address 0x7, at 0x108 in _start"
    assert cpu.result.counts == {"LD": 1, "NOP": 1}


def test_a_device_cannot_step_and_python_can_end_the_program(start):
    cpu = start("nop; ld r0, seven, 0")
    cpu.attach(7, 2, read=lambda offset, size: cpu.step())
    with pytest.raises(RuntimeError):
        cpu.run()
    cpu.exit(3)
    assert cpu.run()[:3] == (3, "", 1)


def test_python_raises_an_interrupt_and_reads_control_registers(start):
    text = "1: nop; j 1b; .p2align 2; table: .fill 11, 4, 0; external: j external"
    cpu = start(text, whole_riscv(32))
    for name, value in {"mtvec": cpu.symbols["table"] + 1, "mie": -1, "mstatus": 8}.items():
        cpu.registers[name] = value
    cpu.step(101)
    cpu.registers["MEIP"] = 1
    cpu.run(until="external", max_steps=5)
    names = ("mcause", "mepc", "mip", "mie", "minstret", "mtime")
    assert [cpu.registers[name] for name in names] == [0x8000000B, 0x10002, 0x800, 0x888, 101, 101]


def test_the_profile_has_the_cycles_of_each_address():
    text = "li r0, 3; loop: ld r1, sp, 0; div r1, r1, seven; addi r0, r0, -1; bnz r0, loop"
    assert list(run(toy(), text + EXIT).profile.items())[:5] == [
        (0x100, (1, 1)), (0x104, (3, 3)), (0x108, (3, 30_120)), (0x10C, (3, 3)), (0x110, (3, 203))
    ]  # fmt: skip


def test_wrong_requests(start):
    cpu = start("nop")
    for error, request in [
        (KeyError, lambda: cpu.registers["r9"]),
        (KeyError, lambda: cpu.registers["Weights", 99]),
        (KeyError, lambda: cpu.run(until="nowhere")),
        (ValueError, lambda: cpu.registers.__setitem__("b0", 256)),
        (ValueError, lambda: cpu.read(0, 1)),
        (ValueError, lambda: cpu.write(0xFFFF, b"ab")),
        (ValueError, lambda: cpu.attach(0, 0)),
        (TypeError, lambda: Simulator(assembled(toy(), "nop"), toy(), stdot=None)),
    ]:
        with pytest.raises(error):
            request()


PORTS = """.globl _start
_start: li t0, 0x40000000; li a0, 33; sw a0, 64(t0); lw a0, 64(t0); sb a0, 0(t0); sw a0, 4(t0)"""


def test_the_public_call(tmp_path):
    (tmp_path / "a.s").write_text(PORTS)
    output = io.BytesIO()
    cpu = targetsmith.simulator(
        tmp_path / "a.s", console=0x40000000, ram=[(0x40000040, 4)], stdout=output
    )
    assert cpu.step(5) and output.getvalue() == b"!"


def test_the_command_line(tmp_path, capfd):
    (tmp_path / "a.s").write_text(PORTS)
    flags = ["--console=0x40000000", "--exit-address=0x40000004", "--ram=0x40000040:1K"]
    flags += ["--trace-format=spike", f"--trace-file={tmp_path / 'log'}"]
    (tmp_path / "log").write_text("old\n")
    assert main(["run", str(tmp_path / "absent.s"), *flags]) == 1 and capfd.readouterr().err
    assert (tmp_path / "log").read_text() == "old\n"
    assert main(["run", str(tmp_path / "a.s"), *flags]) == 33 and capfd.readouterr() == ("!", "")
    *earlier, last = (tmp_path / "log").read_text().splitlines()
    assert len(earlier) == 5
    assert last == "core   0: 3 0x00010014 (0x00a2a223) mem 0x40000004 0x00000021"
