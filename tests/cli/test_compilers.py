"""The command lines of llc, cc and run."""

import io
import sys
from functools import partial
from pathlib import Path

import pytest
from in_process import run_line
from oracles import call

MULTIPLY = "define i32 @f(i32 %a, i32 %b) #0 {\n  %c = mul i32 %a, %b\n  ret i32 %c\n}\n"


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs a command line in a folder of its own, after writing the files that are given."""
    monkeypatch.chdir(tmp_path)
    return partial(run_line, capfd)


def module(triple="riscv32", features=None, more=""):
    attributes = "nounwind" if features is None else f'"target-features"="{features}"'
    return f'target triple = "{triple}"\n{more}\n{MULTIPLY}attributes #0 = {{ {attributes} }}\n'


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (module(), "", "\tmul\t"),
        (module(features="+32bit,+other"), "", "__mulsi3"),
        (module(features="+32bit"), "--mattr +m", "\tmul\t"),
        (module(features="+m"), "-mattr=-zmmul -O0", "__mulsi3"),
        (module("riscv64-unknown-elf"), "-O=3 -relocation-model=static", "\tmulw\t"),
        (module(), "-mtriple=riscv64 -target-abi lp64", "\tmulw\t"),
        (module(), "-march=riscv64 -mcpu=generic-rv64", "__mul"),
    ],
)
def test_llc_follows_its_flags_and_then_the_module(command, text, flags, expected):
    status, output, _ = command(f"llc {flags} a.ll -o -", a_ll=text)
    assert status == 0 and expected in output


def test_llc_names_its_output_after_its_input(command, monkeypatch):
    assert command("llc a.ll", a_ll=module()) == command("llc -filetype=obj a.ll") == (0, "", "")
    assert Path("a.o").read_bytes().startswith(b"\x7fELF") and "mul" in Path("a.s").read_text()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(module().encode())))
    assert "\tmul\t" in command("llc")[1]


def test_llc_imports_little(tmp_path):
    (tmp_path / "a.ll").write_text(module(more='target datalayout = "e-p:32:32"'))
    script = """import sys
from targetsmith.cli.main import main
assert main(["llc", "-filetype=obj", "a.ll"]) == 0
print(*sys.modules)"""
    modules = [call(sys.executable, "-c", script, cwd=tmp_path).split() for _ in range(2)][1]
    slow = ("argparse", "subprocess", "dataclasses", "targetsmith.sim", "targetsmith.tablegen")
    assert [name for name in modules if name.startswith(slow)] == []


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("llc -relocation-model=ropi a.ll", 1, "-relocation-model=ropi is not supported"),
        ("llc -code-model=large a.ll", 1, "-code-model=large is not supported"),
        ("llc -mattr=+other a.ll", 1, "no feature 'other'"),
        ("llc -mtriple=vax a.ll", 1, "no target 'vax'"),
        ("llc --target=riscv64 a.ll", 1, "a.ll:2:1: error: the module's data layout has 32-bit"),
        ("llc big.ll", 1, "is big-endian, but 'riscv32'"),
        ("llc none.ll", 1, "none.ll: error: cannot read"),
        ("llc -filetype=exe a.ll", 2, "takes asm, obj, null"),
        ("llc -O7 a.ll", 2, "no optimisation level"),
        ("llc -frobnicate a.ll", 2, "no option '-frobnicate'"),
        ("llc a.ll big.ll", 2, "only one input"),
        ("cc", 2, "no input file"),
        ("cc a.c -I", 2, "needs a value"),
        ("cc -c a.c bad.c", 2, "cannot name one file"),
        ("cc -lz a.c", 1, "cannot find the library -lz"),
        ("cc -Wl,-T,x a.c", 1, "x: error: cannot find this script"),
        ("cc -c -emit-llvm a.c", 1, "only as text"),
        ("cc -x ada a.c", 1, "the language 'ada' is not supported"),
        ("cc a.txt", 1, "a.txt: error: this kind of file"),
        ("cc bad.c", 1, "bad.c:1:21: error: use of undeclared identifier"),
        ("cc a.c", 1, "absent"),
        ("cc -c a.c -o a.c", 1, "would be overwritten"),
    ],
)
def test_refusals_leave_the_output_alone(command, line, status, message):
    name, *rest = line.split()
    found, output, errors = command(
        f"{name} -o kept {' '.join(rest)}",
        kept="as it was",
        a_ll=module(more='target datalayout = "e-p:32:32"'),
        big_ll=module(more='target datalayout = "E-p:32:32"'),
        a_c="int absent(void); int main() { return absent(); }",
        bad_c="int main() { return x; }",
        a_txt="",
    )
    assert (found, output) == (status, "") and message in errors
    assert Path("kept").read_text() == "as it was"


@pytest.mark.parametrize("name", ["llc", "cc", "run", "targets"])
def test_help(command, name):
    status, output, _ = command(f"{name} --help")
    assert status == 0 and output.startswith(f"usage: targetsmith {name}")


def test_cc_stops_at_each_stage(command):
    Path("inc").mkdir()
    Path("inc/n.h").write_text("#define N (M + 1)\n")
    flags = "-Iinc -D M=4 -std=c11 -Wall -g -march=rv64im"
    source = '#include "n.h"\nint main(void) { int unused; return N + sizeof(long); }\n'
    assert "return (4 + 1) +" in command(f"cc -E {flags} a.c", a_c=source)[1]
    assert "ret i32 13" in command(f"cc -S -emit-llvm {flags} a.c -o -")[1]
    status, _, warnings = command(f"cc -S {flags} a.c")
    assert status == 0 and "a.c:2:22: warning" in warnings
    assert command("cc -c --target riscv64 a.s") == command("cc a.o -lm") == (0, "", "")
    assert command("run a.out") == (13, "", "")


@pytest.mark.parametrize("target", ["riscv32", "cpu.td"])
def test_cc_writes_rules_for_make(command, target):
    status, _, _ = command(
        f"cc --target={target} -MMD -MP -c a.c -o b.o",
        a_c='#include <stdio.h>\n#include "n.h"\n',
        n_h="",
        cpu_td='include "targetsmith/riscv32.td"\ndef : Builtin<"__sum", ADD>;',
    )
    assert status == 0 and Path("b.d").read_text().split() == ["b.o:", "a.c", "n.h", "n.h:"]
    assert command(f"cc --target={target} -MM -MT all a.c")[1] == "all: a.c n.h\n"


def test_a_language_can_be_named(command):
    assert "#define __riscv_mul 1" in command("cc -x c -E -dM /dev/null")[1]
    assert command("run -xassembler a.txt", a_txt=".globl main\nmain: li a0, 6\nret\n")[0] == 6


def test_run_passes_arguments_and_reports(command):
    source = "#include <stdio.h>\nint main(int c, char **v) { puts(v[1]); return c; }"
    status, output, report = command("run --stats a.c -- --help b", a_c=source)
    assert (status, output) == (3, "--help\n") and report.startswith("instructions: ")


def test_run_ends_a_loop_and_traces_it(command):
    status, _, errors = command(
        "run --trace --max-steps 3 a.s", a_s=".globl _start\n_start: j _start\n"
    )
    *trace, message = errors.splitlines()
    assert status == 1 and len(trace) == 3 and "within 3 instructions" in message
