"""Our images run on tiny16 in Verilog, instruction for instruction as in our simulator."""

import io
import shutil

from oracles import ROOT, call, tool
from tutorials import follow

import targetsmith
from targetsmith.cli.main import main

EXAMPLE = ROOT / "examples" / "circuit"
VALUES = (0, 1, -1, 0x7FFF, 0x8000, 0x12B4)


def test_the_tutorial(tmp_path):
    tool("iverilog")
    folder = shutil.copytree(EXAMPLE, tmp_path / "circuit")
    follow(ROOT / "docs" / "tutorial-circuit.md", folder)
    assert (folder / "board.td").read_text() == (EXAMPLE / "board.td").read_text()


def every_instruction():
    lines = [".globl _start", "_start: mov sp, 0x8800", "mov r5, 0x8100", "call f", "mov r2, f"]
    lines += ["call r2", "jmp 1f", "f: nop", "ret", "1: mov r2, 1f", "jmp r2", "1: bra 1f", "1:"]
    for left in VALUES:
        load = f"mov r0, {left}"
        for name in ("not", "neg", "swab", "sxb", "zxb", "shr", "sar", "rrc"):
            lines += [load, f"{name} r0"]
        for size, offset in (("", 6), ("b", 7)):
            for place in (f"r5+{offset}", f"r5+{offset + 600}", 0x8400 + offset):
                lines += [load, f"st{size} r0, [{place}]", f"ld{size} r3, [{place}]"]
        lines += ["sts r0, [sp+300]", "lds r4, [sp+300]", "lea r6, [r0+999]"]
        for right in VALUES:
            lines.append(f"mov r1, {right}")
            for name in ("mov", "and", "or", "xor", "add", "adc", "sub", "sbc", "cmp"):
                lines += [load, f"{name} r0, r1", load, f"{name} r0, {right}"]
            for name in ("jeq", "jne", "jlt", "jge", "jlo", "jhs"):
                lines += [f"{name} 1f", "nop", "1:"]
    return "\n".join([*lines, "mov r0, 42", "st r0, [0xff02]", ""])


def test_every_instruction(tmp_path):
    source, board = tmp_path / "all.s", EXAMPLE / "board.td"
    source.write_text(every_instruction())
    image = ["--oformat=verilog", "--word-width=16", "--pad", "-o", str(tmp_path / "image.hex")]
    assert main(["cc", f"--target={board}", "-nostdlib", str(source), *image]) == 0
    call(tool("iverilog"), "-g2012", "-o", tmp_path / "board", *EXAMPLE.glob("*.v"))
    assert call(tool("vvp"), "-n", "board", cwd=tmp_path) == "exit status 42\n"

    target, log = targetsmith.load_target(board), io.StringIO()
    settings = targetsmith.Settings(start_files=False, library=False)
    result = targetsmith.run(source, target, settings, trace=log, trace_format="spike")
    assert (tmp_path / "circuit.log").read_text() == log.getvalue()
    real = {each.name for each in target.instructions if each.fixed_mask}
    assert real - result.counts.keys() == {"TRAP", "HOST"}
