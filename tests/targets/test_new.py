"""`targetsmith new`, the tutorial that starts with it, and the errors for what is missing."""

import re
import sys

import pytest
from oracles import ROOT, call, llvm_21
from portable import check_program, output_of, program
from tutorials import follow

import targetsmith
from targetsmith import InputError
from targetsmith.cli.main import main
from targetsmith.mc import assemble_to_text

INCLUDE = ROOT / "src" / "targetsmith" / "include"


@pytest.fixture
def spark(tmp_path):
    targetsmith.new_description(tmp_path / "spark")
    return tmp_path / "spark.td"


def test_the_tutorial(tmp_path):
    follow(ROOT / "docs" / "tutorial-own-cpu.md", tmp_path)


def test_the_command_that_it_suggests_works(tmp_path, capsys):
    assert main(["new", str(tmp_path / "my cores" / "big-one.td")]) == 0
    _, suggested = capsys.readouterr().out.splitlines()
    command = suggested.replace("targetsmith", f"'{sys.executable}' -m targetsmith", 1)
    assert call("sh", "-c", command).startswith("Hello from big-one!")


@pytest.mark.parametrize("name", ["varargs", "frames", "jumps"])
def test_the_new_cpu_runs_c(spark, name):
    check_program(program(name), spark)


def test_llvm_tblgen_accepts_it(spark):
    flags = ["-I", llvm_21("include"), "-I", INCLUDE]
    assert "BLTU" in call(llvm_21("bin/llvm-tblgen"), "-gen-instr-info", *flags, spark)


@pytest.mark.parametrize("existing", ["spark.td", "spark.c"])
def test_nothing_is_overwritten(tmp_path, capsys, existing):
    (tmp_path / existing).write_text("mine")
    assert main(["new", str(tmp_path / "spark")]) == 1
    assert f"{existing}: error: this file exists already" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(existing, "mine")]


@pytest.mark.parametrize("name", ["", "6502", "a b", 'a"b', "a%s", "a\n", "..", "é"])
def test_a_name_must_be_a_plain_word(tmp_path, name):
    with pytest.raises(InputError, match="cannot be the name of a CPU"):
        targetsmith.new_description(f"{tmp_path}/{name}")
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_is_reported(spark):
    with pytest.raises(InputError, match="cannot make the folder"):
        targetsmith.new_description(spark / "inner")


@pytest.mark.parametrize(
    ("removed", "advice"),
    [
        ("def : Variant", "add def : Variant<"),
        ("def : HostCalls", "add def : HostCalls<(INSTRUCTION), number"),
        ("  let StackPointer", "add let StackPointer = ...;, with a register"),
        ("  let Results", "with a CallingConv<"),
        ("  let CalleeSaved", "with a CalleeSavedRegs<"),
        ("def (ADD|SUB) ", "(set GPR:$d, (add GPR:$a, GPR:$b))"),
        ("def (AND|OR) ", "(set GPR:$d, (and GPR:$a, GPR:$b))"),
        ("def (LW|LB) ", "(set GPR:$d, (load GPR:$address))"),
        ("def (SW|SB) ", "(store GPR:$value, GPR:$address)"),
        ("def CALLR? ", "(call GPR:$address)"),
        ("def JMP ", "(br bb:$label)"),
        (r"def : Pat<\(i32 tglobaladdr", "(set GPR:$d, tglobaladdr:$g)"),
    ],
)
def test_an_error_says_what_to_add_and_the_assembler_still_works(spark, removed, advice):
    spark.write_text(re.sub(f"(?m)^{removed}[^;]*;", "", spark.read_text()))
    with pytest.raises(InputError, match=re.escape(advice)):
        output_of(spark.with_suffix(".c"), spark)
    assert "xor" in assemble_to_text("xor r1, r2, r3", targetsmith.load_target(spark))


def test_a_branch_that_cannot_get_past_a_jump_is_refused(spark):
    spark.write_text(spark.read_text().replace("BranchTarget<2>", "BranchTarget<4>"))
    with pytest.raises(InputError, match="cannot branch 8 bytes, over a jump"):
        output_of(spark.with_suffix(".c"), spark)
