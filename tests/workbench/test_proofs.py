"""`check --prove`. With EVERY_PROOF=1 it runs on every bundled target and example."""

import os
import random
import re

import pytest
import z3
from oracles import ROOT
from workbench.mistakes import write

import targetsmith
from targetsmith.cli.main import main
from targetsmith.target.snippets import evaluate
from targetsmith.workbench.prove.numbers import applied

TWO_STEPS = """def AVOID : Format<0, (outs GPR:$d), (ins GPR:$x, GPR:$y), "",
    [(set $d, (and $x, (not $y)))]>,
    Expansion<[(OR $d, $x, $y), (XOR $d, $d, $y)]> { let Size = 8; CONSTRAINT }"""
SHORT = """def : InstructionWords<16, true>;
def INC : Instruction, Semantics<[(set $a, (add $old, 1))]> {
  let OutOperandList = (outs GPR:$a); let InOperandList = (ins GPR:$old);
  let AsmString = "inc $a"; let Constraints = "$a = $old";
  bits<4> a; bits<16> Inst = 0x8000; let Inst{3-0} = a;
}
def : CompressPat<(ADDI GPR:$a, GPR:$a, STEP), (INC GPR:$a)>;"""

CLAIMS = [
    # A right record, what makes it wrong, and the difference that shows
    ("def : Pat<(mul GPR:$x, 3), (ADD (ADD $x, $x), $x)>;", ("3", "4"), "the result"),
    ("def : Pat<(ineg GPR:$x), (SUB (LI 0), $x)>;", ("(LI 0), $x", "$x, (LI 0)"), "the result"),
    ("def : Pat<(udiv GPR:$x, 8), (SHR $x, (LI 3))>;", ("udiv", "sdiv"), "the result"),
    ("def : Pat<(srl (shl GPR:$x, 24), 24), (AND $x, (LI 255))>;", ("srl", "sra"), "the result"),
    (
        'def Minus : Computed<"-Imm">;\ndef : Pat<(sub GPR:$x, uimm16:$k), (ADDI $x, (Minus $k))>;',
        ("-Imm", "Imm == 12345 ? 0 : -Imm"),
        "$k = 0x3039",
    ),
    ("def : Pat<(i32 (extloadi8 GPR:$p)), (LB $p, 0)>;", ("extload", "sextload"), "the result"),
    (
        "def : Pat<(truncstorei8 (and GPR:$x, 255), GPR:$p), (SB $x, $p, 0)>;",
        ("SB", "SW"),
        "memory",
    ),
    (
        "def : Pat<(brcc SETGT, GPR:$x, GPR:$y, bb:$to), (BLT $y, $x, $to)>;",
        ("BLT", "BLTU"),
        "jumps",
    ),
    ("def : Pat<(tail_call GPR:$f), (JMPR $f)>;", ("(JMPR", "(CALLR"), "return address"),
    (
        TWO_STEPS.replace("CONSTRAINT", 'let Constraints = "@earlyclobber $d";'),
        ("@earlyclobber $d", ""),
        "$d and $y get one register",
    ),
    (SHORT.replace("STEP", "1"), ("$a, 1)", "$a, 2)"), "$a: "),
]


def outcomes(path):
    own = path.read_text().split("class Unary")[0].count("\n")
    proofs = targetsmith.check(path, prove=True).proofs
    return [each for each in proofs if each.place.line > own]


@pytest.mark.parametrize(("text", "change", "words"), CLAIMS)
def test_a_right_record_is_proved_and_a_wrong_one_refuted(tmp_path, text, change, words):
    assert [each.outcome for each in outcomes(write(tmp_path, text))] == ["proved"]
    [proof] = outcomes(write(tmp_path, text.replace(*change)))
    assert proof.outcome == "refuted"
    assert words in " ".join(proof.details)


def test_the_values_that_are_printed_show_the_difference(tmp_path, capsys):
    path = write(tmp_path, "def : Pat<(mul GPR:$x, 5), (ADD (ADD $x, $x), $x)>;")
    assert main(["check", "--prove", str(path)]) == 1
    out, err = capsys.readouterr()
    found = re.search(r"result: (\S+), but it should be (\S+) \[refuted\].*\$x = (\S+)", err, re.S)
    actual, expected, x = [int(each, 0) % 2**32 for each in found.groups()]
    assert (actual, expected) == (3 * x % 2**32, 5 * x % 2**32) != (actual, actual)
    assert "1 refuted" in out


def test_a_pattern_that_defines_its_instruction_is_not_proved(tmp_path):
    text = 'def NEG : Unary<0x50, "neg", [(set $a, (ineg $b))]>'
    assert outcomes(write(tmp_path, text + ";"))[0].outcome == "defining"
    for meaning, outcome in (("(add (not $b), 1)", "proved"), ("(not $b)", "refuted")):
        path = write(tmp_path, f"{text}, Semantics<[(set $a, {meaning})]>;")
        assert outcomes(path)[0].outcome == outcome


def test_what_cannot_be_decided_is_counted_so(tmp_path):
    text = 'def NEG : Unary<0x50, "neg">; def : Pat<(ineg GPR:$x), (NEG $x)>;'
    [proof] = outcomes(write(tmp_path, text))
    assert (proof.outcome, proof.details) == ("undecided", ("'NEG' has no semantics",))


def test_a_carry_is_followed_through_its_chain(tmp_path):
    text = (ROOT / "src/targetsmith/include/targetsmith/tiny16.td").read_text()
    path = tmp_path / "tiny16.td"
    path.write_text(text.replace("(sub_borrow $a, b, c)", "(sub_borrow $a, b)"))
    refuted = [
        each for each in targetsmith.check(path, prove=True).proofs if each.outcome == "refuted"
    ]
    assert {name for each in refuted for name in each.records} == {"SBC", "SBCi"}


def test_cpp_means_to_the_solver_what_it_means_to_the_compiler():
    draw, target = random.Random(1), targetsmith.load_target("riscv64")
    for transform in target.transforms:
        for value in (0, -1, -(2**63), *[draw.getrandbits(n) - 2 ** (n - 1) for n in (12, 33, 64)]):
            term = applied(transform.function, z3.BitVecVal(value, 64))
            assert term.as_signed_long() == evaluate(transform.function, value), transform.name


def descriptions():
    names = [entry.name for entry in targetsmith.registered_targets()[0]]
    paths = sorted((ROOT / "examples").rglob("*.td"))
    whole = re.compile(r'^include "(llvm/Target/Target|targetsmith/(?!Target)\w+)\.td"', re.M)
    return names + [str(each.relative_to(ROOT)) for each in paths if whole.search(each.read_text())]


@pytest.mark.parametrize("name", descriptions() if os.environ.get("EVERY_PROOF") else ["tiny16"])
def test_bundled_descriptions_are_clean_and_proved(name):
    verdict = targetsmith.check(ROOT / name if name.endswith(".td") else name, prove=True)
    found = [each.outcome for each in verdict.proofs if each.outcome != "defining"]
    assert [str(each) for each in verdict.findings if each.rule != "undecided"] == []
    assert verdict.omitted == ()
    assert found.count("undecided") <= 0.02 * len(found) > 0
