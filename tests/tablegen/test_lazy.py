"""Loading only the records of some classes."""

import pytest
from tablegen.harness import evaluate, failure

from targetsmith.tablegen.printing import record_text

CLASSES = """
class Wanted; class Other<int n = 0> { int N = n; }
multiclass Pair { def _a : Other<1>; def _b : Other<2>; }
"""
UNNEEDED = "def Unneeded : Other;"

CASES = {
    "direct": "def A : Other; def W : Wanted { Other x = A; }",
    "heir": "class Heir : Wanted; multiclass M { def w : Heir; } foreach i = [1] in defm X#i : M;",
    "mixin": "defm P : Pair, Wanted;",
    "let": "def A : Other; class H : Wanted { Other x; } let x = A in { def W : H; }",
    "defm name": "defm P : Pair; defm Q : Pair; def W : Wanted { int x = !add(P_a.N, Q_b.N); }",
    "cast": 'foreach i = [2] in def O#i : Other; def W : Wanted { Other x = !cast<Other>("O"#2); }',
    "exists": 'defm P : Pair; def W : Wanted { bit x = !exists<Other>("P_" # "b"); }',
    "instances": "defm P : Pair; def W : Wanted { int x = !size(!instances<Wanted>()); }",
    "defset": "defset list<Other> S = { defm P : Pair; } def W : Wanted { list<Other> x = S; }",
    "anonymous": "def : Other; defvar v = Other<5>; def : Wanted;",
    "instance": "def : Other; class K<int n> { Wanted w = Wanted<>; } def Z : K<1>;",
    "named anonymous": "def : Other<1>; def W : Wanted { string s = !cast<string>(Other<2>); }",
}


@pytest.mark.parametrize("name", CASES)
def test_the_wanted_records_are_the_same(name):
    text = CLASSES + CASES[name] + UNNEEDED
    eager, lazy = evaluate(text), evaluate(text, only=["Wanted"])
    wanted = [record_text(record) for record in eager.derived("Wanted")]
    assert wanted and [record_text(record) for record in lazy.derived("Wanted")] == wanted
    assert "Unneeded" not in lazy


def test_errors_elsewhere_are_missed_and_needed_ones_are_not():
    assert len(evaluate(CLASSES + "def Bad : Nothing; def W : Wanted;", only=["Wanted"])) == 1
    text = CLASSES + "def W : Wanted { int x = Absent; }"
    assert "'Absent'" in failure(text, lambda text: evaluate(text, only=["Wanted"])).message


def test_a_dump_is_reported_once():
    messages = []
    text = CLASSES + 'def V : Wanted { dump "hello"; }' + CASES["defm name"]
    evaluate(text, only=["Wanted"], report=messages.append)
    assert len(messages) == 1 and "hello" in messages[0]


def test_where_most_of_a_large_description_is_needed_all_is_evaluated():
    text = CLASSES + f"def W : Wanted {{ list<int> x = [{'1, ' * 60_000}]; }}" + UNNEEDED
    assert "Unneeded" in evaluate(text, only=["Wanted"])


def test_a_long_history_does_not_make_all_be_evaluated():
    history = f"def : Other {{ list<int> x = [{'1, ' * 60_000}]; }}"
    records = evaluate(CLASSES + history + "def : Wanted;" + UNNEEDED, only=["Wanted"])
    assert [each.name for each in records.derived("Wanted")] == ["anonymous_1"]
    assert "Unneeded" not in records
