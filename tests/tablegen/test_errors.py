"""Bad TableGen: where the error is, what it says, and the limits."""

import pytest
from tablegen.fuzzing import attempt, damaged
from tablegen.harness import evaluate, failure

from targetsmith.tablegen import load


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("def D {\n  let Missing = [];\n}", "2:7", "no field 'Missing'"),
        ("def A : Nothing;", "1:9", "no class 'Nothing'"),
        ("def A;\ndef A;", "2:5", "defined already"),
        ('def A { int x = "s"; }', "1:17", "cannot hold"),
        ("def A { bits<2> x = 4; }", "1:5", "does not resolve"),
        ("def A { int x = y; }", "1:17", "no record or variable 'y'"),
        ("def A { int x; int y = x; let x = y; }", "1:5", "does not resolve"),
        ("class C<int n>;\ndef A : C;", "2:9", "'C:n' needs a value"),
        ("def A { int x = !div(1, 0); }", "1:5", "divides by zero"),
        ("def A { int x = !add(1); }", "1:17", "two operands"),
        ('def A { bit x = !match("a", "("); }', "1:5", "not a regular expression"),
        ('class C; def A { C x = !cast<C>("B"); }', "1:14", "no record 'B'"),
        ('assert 0, "no";', "1:8", "assertion failed: no"),
        ("def A { int x = 18446744073709551616; }", "1:17", "64 bits"),
        ('def A { string s = "a\\q"; }', "1:20", "escape"),
        ('def A { string s = "a\n"; }', "1:21", "does not end"),
        ("def A;\n/* /* */", "2:1", "never ends"),
        ("#ifdef X\ndef A;\n", "3:1", "#endif is missing"),
        ('include "nowhere.td"', "1:9", "cannot find"),
        ("def A { int x = ; } /*", "1:17", "expected a value"),
        ("class A; class B : A; class A : B;", "1:33", "derive from itself"),
        ("multiclass M { def a; defm b : M; }", "1:32", "cannot use itself"),
        (
            "multiclass Wide<bits<8> b> { def a; }\nmulticlass Narrow<bits<4> b> : Wide<b>;",
            "2:37",
            "'bits<8>', and cannot be 'Narrow::b' of type 'bits<4>'",
        ),
    ],
)
def test_errors_are_located(text, place, words):
    error = failure(text)
    assert str(error.place) == f"test.td:{place}"
    assert words in error.message


def test_an_error_shows_instantiations_and_includes(tmp_path):
    (tmp_path / "inner.td").write_text(
        "class C<int n> {\n  int x = !div(1, n);\n}\nmulticlass M<int n> { def _a : C<n>; }\n"
    )
    (tmp_path / "main.td").write_text('include "inner.td"\ndefm Bad : M<0>;\n')
    error = failure(tmp_path / "main.td", load)
    assert "'Bad_a', field 'x'" in error.message and error.place.line == 4
    assert [(note.message, note.place.line) for note in error.notes] == [
        ("'x' gets its value here", 2),
        ("instantiated from here", 2),
        ("included from here", 1),
    ]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('def R : Register<"r"> { let CostPerUse = 1; }', "CostPerUse = [1]"),
        ('let CostPerUse = 1 in def R : Register<"r">;', "CostPerUse = [1]"),
        ("def I : Instruction { let neverHasSideEffects = 1; }", "hasSideEffects = 0"),
        ("def S : SubRegIndex;", "SubRegIndex<32>"),
        ('def R : Register<"r">; def C : RegisterClass<"", [i32], 32, [R]>;', "(add A, B)"),
        ("defvar x = !car([1]);", "!head"),
        ('def R : Regsiter<"r">;', "did you mean 'Register'?"),
        ('def R : Register<"r"> { let HwEncoding = 1; }', "did you mean 'HWEncoding'?"),
    ],
)
def test_old_and_near_spellings_get_advice(text, advice):
    assert advice in failure('include "llvm/Target/Target.td"\n' + text).notes[0].message


def test_getters_locate_their_errors():
    record = evaluate("def A {\n  int x = 1;\n  string s;\n}")["A"]
    assert failure("x", record.get_str).notes[0].place.line == 2
    assert "'?' for a string" in failure("s", record.get_str).message
    assert "no field 'y'" in failure("y", record.get_int).message


RUNAWAYS = {
    "recursion": "class F<int n> { int r = F<!add(n, 1)>.r; } def A { int x = F<0>.r; }",
    "same instance": "class F<int n> { int r = F<n>.r; } def A { int x = F<0>.r; }",
    "field chain": "class C {"
    + "".join(f"int f{n};" for n in range(11000))
    + "} def A : C {"
    + "".join(f"let f{n} = f{n + 1};" for n in range(10999))
    + "}",
    "range": "defvar x = !range(1000000000000);",
    "foreach": "foreach i = 0...1000000000000 in def;",
    "nested foreach": "foreach i = 0...9999 in foreach j = 0...9999 in def;",
    "listsplat": "defvar x = !listsplat(0, 1000000000);",
    "string": 'defvar x = !foldl("ab", !range(64), s, i, s # s);',
    "wide dag": "def op; defvar x = !foldl((op), !range(64), d, i, (op d, d));",
    "deep dag": "def op; defvar x = !foldl((op), !range(9999), d, i, (op d));",
    "brackets": "defvar x = " + "[" * 100000,
    "statements": "let a = 1 in " * 100000,
    "types": "def A {" + "list<" * 100000,
    "bits": "def A { bits<1000000000> x; }",
    "pattern": 'defvar x = !match("a", "(((a*){255}){255}){255}");',
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_runaways_meet_a_stated_limit(name):
    error = failure(RUNAWAYS[name])
    assert error.place.line == 1
    assert "more than" in error.message or "from 0 to" in error.message


def test_a_file_that_includes_itself_meets_a_limit(tmp_path):
    (tmp_path / "a.td").write_text('include "a.td"\n')
    assert "more than 200 deep" in failure(tmp_path / "a.td", load).message


def test_damaged_descriptions_give_only_located_errors():
    outcomes = [attempt(damaged(seed)) for seed in range(150)]
    assert 5 < outcomes.count(True) < 145
