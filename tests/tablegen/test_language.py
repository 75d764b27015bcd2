"""The language, beside llvm-tblgen and by known values."""

import re
from pathlib import Path

import pytest
from tablegen.harness import evaluate, llvm_tblgen, printed
from tablegen.random_programs import program

from targetsmith.cli.main import main
from targetsmith.tablegen import FieldBit, Sets, load
from targetsmith.tablegen.regex_search import matches

LANGUAGE = str(Path(__file__).with_name("language.td"))


@pytest.mark.parametrize(
    "flags",
    ["-print-records", "-dump-json", "-print-sets", "-print-enums -class=Early", "-null-backend"],
)
def test_back_ends_agree_with_llvm(flags, capsys):
    reference = llvm_tblgen(*flags.split(), LANGUAGE)
    assert reference.returncode == 0, reference.stderr
    for lazy in ([], ["--lazy"]):
        assert main(["tblgen", *lazy, *flags.split(), LANGUAGE]) == 0
        assert capsys.readouterr().out == reference.stdout


def test_detailed_records_agree_with_llvm_but_for_its_memory_statistics(capsys):
    reference = llvm_tblgen("-print-detailed-records", LANGUAGE).stdout
    assert main(["tblgen", "-print-detailed-records", LANGUAGE]) == 0
    assert capsys.readouterr().out == reference[: reference.index("\n" + "-" * 20 + " Memory")]


def test_generated_programs_give_llvms_records():
    compared = 0
    for seed in range(120):
        text = program(seed)
        reference = llvm_tblgen(text=text)
        if reference.returncode == 0:
            assert printed(text) == reference.stdout, f"seed {seed}"
            compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    ("type", "expression", "value"),
    [
        ("int", "!add(0x7fffffffffffffff, 1)", -(2**63)),
        ("int", "!div(-7, 2)", -3),
        ("int", "!srl(-1, 60)", 15),
        ("int", "0xffffffffffffffff", -1),
        ("int", '!size("é")', 2),
        ("int", "!foldl(0, [1, 2, 3], sum, n, !add(!mul(sum, 10), n))", 123),
        ("bits<4>", "-2", 14),
        ("bits<3>", "0b110100{5-3}", 6),
        ("string", '"a" # 1 # b', "a1b"),
        ("string", r'"tab\t" "\"q\""', 'tab\t"q"'),
        ("list<int>", "[10, 11, 12, 13][3...2, 0]", [13, 12, 10]),
        ("list<int>", "!range(5, 0, -2)", [5, 3, 1]),
        ("list<int>", "[1, ?]", [1, None]),
    ],
)
def test_values(type, expression, value):
    assert evaluate(f"def A {{ {type} x = {expression}; }}")["A"]["x"] == value


def test_a_cond_fills_a_slice():
    records = evaluate("""
        class F<bit c> { int v = 2; bits<4> Inst; let Inst{3-2} = !cond(c : v, 1 : 0b00); }
        def I : F<1>;""")
    assert records["I"].get_bits("Inst") == [None, None, 0, 1]


def test_the_parent_of_a_multiclass_gets_arguments_in_their_own_types():
    records = evaluate("""
        class Flag<bit b> { bit B = b; }
        multiclass Inner<bit b = 0> { def "" { Flag F = Flag<b>; } }
        multiclass Given : Inner<0>;
        defm A : Inner; defm B : Inner<0>; defm C : Given;""")
    assert [records[name].get_record("F").name[-1] for name in "ABC"] == ["1", "1", "0"]


def test_a_nameless_defm_in_a_loop_keeps_its_first_record_and_warns():
    messages = []
    text = "multiclass M<int n> { def a { int N = n; } } foreach i = [1, 2] in defm : M<i>;"
    assert [record["N"] for record in evaluate(text, report=messages.append)] == [1]
    assert "'anonymous_0a' is made again" in messages[0]


def test_a_recursion_that_ends_may_be_deep():
    records = evaluate("""
        class Sum<int n> { int ret = !if(n, !add(n, Sum<!sub(n, 1)>.ret), 0); }
        def A { int x = Sum<1000>.ret; }""")
    assert records["A"].get_int("x") == 500500


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        "^a.c$",
        "(ab|c)+d?$",
        "a{2,3}b",
        "^[^a-b]*$",
        r"\.|x{0}y",
        "(a*)*b",
        "^(a|b){2,}",
        "[]a]",
    ],
)
def test_patterns_match_as_pythons_do(pattern):
    for text in ["", "abc", "aab", "aaaab", "cabd", "c.c", "y", "]", "ba"]:
        assert matches(pattern, text) == bool(re.search(pattern, text)), text


def test_patterns_are_posix_and_never_backtrack():
    assert matches(r"^[[:digit:]\]+$", "1\\2")
    assert not matches("(a*)*b", "a" * 200)


def test_records_and_their_fields():
    records = load(LANGUAGE)
    record = records["A_x_s"]
    assert record.classes == ["Encoded", "Marked"] and record.is_a("Marked")
    assert record.get_bits("Inst") == [
        *[FieldBit("rd", bit) for bit in range(3)],
        *[1, None, None, 0, 1, 0, 0, 1, 0],
    ]
    assert record.optional_int("rd") is None and record.optional_str("Absent") is None
    assert record.get_list("Table") == [[1, None], []]
    dag = record.get_dag("Operands")
    assert (dag.operator, dag.name) == (records["add"], "whole")
    assert (dag.arguments, dag.names) == ([1, None, "c"], ["a", "b", None])
    assert "def _s" in record.place.excerpt
    assert 'let Text = "inner"' in record.field_place("Text").excerpt
    assert "code Action" in record.field_place("Action").excerpt
    assert [each.name for each in records.derived("Early")][2:6] == ["R0", "R1", "R2", "R10"]
    assert records.derived_in_order("Early")[0].name == "heir"


@pytest.mark.parametrize(
    ("expression", "members"),
    [
        ('(sequence "R%u", 3, 0, 2)', "R3 R1"),
        ("(add R2, [R1, R2], (add))", "R2 R1"),
        ("(sub All, R1, (add R0))", "R2 R3"),
        ("(and (add R3, R0), (shl All, 1))", "R3"),
        ("(trunc All, 9)", "R0 R1 R2 R3"),
        ("(rotl All, -1)", "R3 R0 R1 R2"),
        ("(rotr All, 6)", "R2 R3 R0 R1"),
        ("(decimate All, 3)", "R0 R3"),
        ("(interleave (shl All, 2), All)", "R2 R0 R3 R1"),
    ],
)
def test_sets(expression, members):
    operators = "add sub and shl trunc rotl rotr decimate interleave sequence".split()
    records = evaluate(f"""
        {"".join(f"def {name};" for name in operators)}
        class R; class Set<dag d> {{ dag Members = d; }}
        foreach n = 0...3 in def R # n : R;
        def All : Set<(sequence "R%u", 0, 3)>;
        def S : Set<{expression}>;""")
    found = Sets(records, {"Set": "Members"}).members(records["S"])
    assert [record.name for record in found] == members.split()
