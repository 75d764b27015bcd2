"""`targetsmith mc` and `targetsmith objdump`."""

import io

import oracles
import pytest
from mc.harness import CPUS, build, cpu, llvm_mc

from targetsmith.cli.main import main
from targetsmith.mc.link.linker import link
from targetsmith.mc.objects.elf_writer import write_elf

PROGRAM = """
    .globl _start
    .type _start, @function
_start:
    addi sp, sp, -16
    lui a0, %hi(x + 4)
    lw a0, %lo(x + 4)(a0)
again:
    beqz a0, again
    bltu a0, a1, .Lend
    j _start
    call again
.Lend:
    mul a0, a0, a1
    .data
x:  .word _start
"""


@pytest.fixture
def command(capfd, monkeypatch):
    def run(*arguments, given=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        status = main(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return run


def test_mc_reads_standard_input(command):
    text = "mv a0, a1\nlw t0, -4(sp)\n"
    expected = llvm_mc(text, "riscv64", "-show-encoding").decode()
    assert command("mc", "-triple=riscv64", "-show-encoding", given=text) == (0, expected, "")


@pytest.mark.parametrize(
    "flags",
    [
        "-show-encoding",
        "-show-encoding -M no-aliases",
        "-riscv-no-aliases -M numeric",
        "--print-imm-hex",
        "-position-independent",
    ],
)
def test_mc_prints_as_llvm_mc_does(command, flags):
    text = "li a0, N\nlw t0, -4(sp)\namoadd.w.aqrl a0, a1, (a2)\namoadd.w x0, ra, (x0)\nret\n"
    text += ".insn r CUSTOM_0, 0, 1, a0, a1, a2\n" * ("numeric" not in flags)
    text += "la a0, x\n" * ("show" not in flags)
    flags = ["-mattr=+a,+c", "-defsym", "N=0x1f", *flags.split()]
    expected = llvm_mc(text, "riscv64", *flags).decode().removeprefix("N = 31\n")
    status, printed, _ = command("mc", "-triple", "riscv64-unknown-elf", *flags, given=text)
    assert (status, printed) == (0, "\t.set\tN, 31\n" + expected)


def test_mc_warns_as_it_is_told(command):
    text = '.warning "careful"'
    assert command("mc", given=text)[::2] == (0, f"<stdin>:1:1: warning: careful\n{text}\n^\n")
    assert command("mc", "-no-warn", given=text) == (0, "", "")
    assert command("mc", "-fatal-warnings", given=text)[0] == 1


def test_mc_adds_sections(command, tmp_path):
    flags = ["-g", "-no-exec-stack", "-riscv-add-build-attributes", "-filetype=obj"]
    assert command("mc", *flags, "-o", tmp_path / "a.o", given="nop")[0] == 0
    headers = command("objdump", "-h", tmp_path / "a.o")[1].split()
    assert {".debug_line", ".note.GNU-stack", ".riscv.attributes"} <= set(headers)


def test_mc_disassembles(command):
    assert command("mc", "-disassemble", "-hex", given="6780 0000") == (0, "\tret\n", "")
    listed = "0x13 0x05,0x15 0x00 # one\n[0x67,0x80,0,0]"
    assert command("mc", "-disassemble", given=listed) == (0, "\taddi\ta0, a0, 1\n\tret\n", "")
    status, _, error = command("mc", "-disassemble", given=listed + " 0xff 0xff")
    assert (status, error[:34]) == (1, "<stdin>:2:17: error: invalid instr")


def test_an_error_leaves_the_output_whole(command, tmp_path):
    output = tmp_path / "a.o"
    output.write_text("before")
    status, _, error = command(
        "mc", "-mattr=-m", "-filetype=obj", "-o", output, given="rem x1,x1,x1"
    )
    assert (status, output.read_text()) == (1, "before")
    assert error.startswith("<stdin>:1:1: error: this instruction needs the feature 'm'")


@pytest.mark.parametrize("flags", ["-dr", "-r"])
@pytest.mark.parametrize("name", ["riscv32", "riscv64"])
def test_objdump_lists_an_object_as_llvm_does(command, tmp_path, name, flags):
    path = tmp_path / "a.o"
    text = PROGRAM.replace("call again", "")
    assert command("mc", "--target", name, "-filetype=obj", "-o", path, given=text)[0] == 0
    expected = oracles.call(oracles.tool("llvm-objdump-22"), flags, "--mattr=+m", path)
    assert command("objdump", flags, path) == (0, expected, "")


def test_objdump_lists_an_executable_as_llvm_does(command, tmp_path):
    target, path = cpu("riscv32"), tmp_path / "a.out"
    path.write_bytes(write_elf(link([build(PROGRAM, target)], target), target))
    expected = oracles.call(oracles.tool("llvm-objdump-22"), "-d", "--mattr=+m", path)
    assert "jalr\t-0xc(ra) <again>" in expected
    assert command("objdump", "-d", path) == (0, expected, "")


def test_objdump_needs_the_description_of_an_unregistered_cpu(command, tmp_path):
    path, flag = tmp_path / "a.o", f"--target={CPUS / 'words.td'}"
    text = "f: mov r1, #300\nbne f\n.2byte 0xffff\n.zero 20"
    command("mc", flag, "-filetype=obj", "-o", path, given=text)
    status, _, error = command("objdump", "-d", path)
    assert status == 1
    assert "give its description with --target" in error
    assert command("objdump", "-d", flag, path)[1].splitlines()[5:] == [
        "00000000 <f>:",
        "       0: 19 00 01 2c  \tmov\tr1, #0x12c",
        "       4: 31 fd        \tbne\t0x0 <f>",
        "       6: ff ff        \t<unknown>",
        "\t\t...",
    ]
