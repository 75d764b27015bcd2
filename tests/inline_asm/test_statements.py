"""Inline assembly: what it computes, how its operands are written, and what is refused."""

import re
from pathlib import Path

import pytest
from inline_asm.harness import assembly, cpu, saved, simulate

import targetsmith
from targetsmith import InputError

HERE = Path(__file__).parent


@pytest.mark.parametrize("level", "02")
@pytest.mark.parametrize("name", ["riscv32", "riscv64", "mips", "mipsel", "tiny16"])
def test_statements_run(name, level):
    assert simulate(HERE / "statements.c", cpu(name), level) == (0, b"")


def written(tmp_path, body, target, level="2"):
    """The lines of the statements in a function."""
    source = f"int g[9]; void f(int x, int *p, long long w, float s, double d) {{\n{body}\n}}"
    text = "\n".join(assembly(saved(tmp_path, source), target, level))
    return re.findall(r"(?m)^.APP\n(.*)", text)


OPERANDS = {
    ("riscv32", "rv32gc"): {
        '"# %0 %1" :: "rK"(5), "rK"(500)': r"# 5 a\d",
        '"# %0 %1 %2" :: "I"(-2048), "J"(0), "K"(31)': "# -2048 0 31",
        '"# %0 %1 %c2" :: "S"(g + 1), "i"(g), "n"(3)': r"# g\+4 g 3",
        '"# %0 %1" :: "A"(p[2]), "m"(p[2])': r"# 0\(a\d\) 8\(a\d\)",
        '"# %z0 %z1 add%i1 add%i2" :: "rJ"(0), "rI"(x), "rI"(1)': r"# zero \w+ add addi",
        '"# %0 %N0" :: "R"(w)': "# (a0 10|a2 12|a4 14|t1 6|t3 28)",
        '"# %0 %1 %2" :: "f"(s), "cf"(d), "cr"(x)': r"# f\w+ f(a[0-5]|s[01]) (a[0-5]|s[01])",
        '"# %a0 {first|second} $ %%" :: "p"(p)': r"# 0\(\w+\) first \$ %",
    },
    ("mips", ""): {
        '"# %0 %1 %2 %3" :: "I"(-1), "K"(65535), "L"(65536), "N"(-7)': "# -1 65535 65536 -7",
        '"# %x0 %X1 %m1 %z2" :: "I"(-2), "I"(17), "J"(0)': r"# 0xfffe 0x11 16 \$0",
        '"# %0 %1 %2" :: "c"(x), "R"(p[1]), "ZC"(p[2])': r"# \$25 4\(\$\d+\) 8\(\$\d+\)",
        '"# %M0 %L0" :: "d"(w)': r"# \$\d+ \$\d+",
    },
    ("tiny16", ""): {'"# %0 %1 %2" :: "rI"(9), "rJ"(32), "m"(p[2])': r"# 9 r\d \[r\d\+4\]"},
}


@pytest.mark.parametrize("request_", OPERANDS)
def test_operands_are_written_as_their_constraints_say(request_, tmp_path):
    cases = OPERANDS[request_]
    body = "\n".join(f"__asm__ volatile({each});" for each in cases)
    for line, pattern in zip(written(tmp_path, body, cpu(*request_)), cases.values(), strict=True):
        assert re.fullmatch(pattern, line)


def test_operands_go_to_memory_when_registers_run_out(tmp_path):
    inputs = ", ".join(f'"rm"(g[{n}])' for n in range(9))
    template = " ".join(f"%{n}" for n in range(9))
    (line,) = written(tmp_path, f'__asm__ volatile("# {template}" :: {inputs});', cpu("tiny16"))
    assert len(set(line.split()[1:])) == 9
    assert 0 < line.count("[sp+") < 9


def test_a_statement_without_effect_or_used_output_is_dropped(tmp_path):
    body = '__asm__("# dropped" : "=r"(x)); __asm__ volatile("# kept" : "=r"(x));'
    ir = """define void @f() { %x = call i32 asm "# dropped", "=r"()
            %y = call i32 asm sideeffect "# kept $0", "={FP}"() ret void }"""
    lines = assembly(saved(tmp_path, ir, "test.ll"), cpu("riscv32"), "0")
    assert "# kept s0" in lines and "# dropped" not in lines
    assert written(tmp_path, body, cpu("riscv32")) == ["# kept"]


def test_a_statement_fills_no_delay_slot(tmp_path):
    path = saved(tmp_path, 'void f(void) { __asm__ volatile("addiu $2, $2, 1" ::: "$2"); }')
    lines = assembly(path, cpu("mips"))
    assert lines.index("addiu $2, $2, 1") < lines.index("jr $ra")


MANY = ", ".join(f'"cr"(g[{n}])' for n in range(9))
REFUSED = {
    '"" : "=Q"(x)': "unknown constraint 'Q': those of 'riscv32' are A I J K R",
    '"" : "=f"(s)': "the constraint 'f' needs the feature 'f'",
    '"" : "=vr"(x)': "the constraint 'vr' needs the feature 'v'",
    '"" : "=R"(x)': "operand 0 ('R') does not fit: 'R' is 2 registers with 64 bits in all, "
    "but the operand has 32 bits",
    '"" :: "K"(32)': "'K' takes a number from 0 to 31, not 32",
    '"" :: "i"(x)': "'i' takes a constant",
    f'"" :: {MANY}': "there are too few registers for operand 0 ('cr'), operand 1 ('cr')",
    '"" : "=&cr"(x) :: "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5"': "no register is left for",
    '"# %q0" :: "r"(x)': "unknown modifier 'q' on operand 0",
    '"# %c0" :: "r"(x)': "the modifier 'c' does not apply to operand 0",
    '"frobnicate a0"': "unknown instruction 'frobnicate'",
    '"" :: "r"(__builtin_alloca(x)) : "s0"': "changes s0, which this function needs as its frame",
}


@pytest.mark.parametrize("statement", REFUSED, ids=range(len(REFUSED)))
def test_errors_name_the_line_and_the_reason(statement, tmp_path):
    path = saved(
        tmp_path, f"int g[9]; void f(int x, float s) {{\n\n__asm__ volatile({statement});}}"
    )
    with pytest.raises(InputError) as raised:
        targetsmith.compile_file(path, cpu("riscv32"))
    assert REFUSED[statement] in raised.value.message
    assert (Path(raised.value.place.path).name, raised.value.place.line) == ("test.c", 3)


def test_text_that_cannot_be_assembled_is_kept_with_a_warning(tmp_path, capsys):
    body = '__asm__ volatile("frobnicate %0" :: "i"(3) : "gp");'
    assert written(tmp_path, body, cpu("riscv32")) == ["frobnicate 3"]
    warnings = capsys.readouterr().err
    assert re.search(r"test.c:2:\d+: warning: unknown instruction 'frobnicate'", warnings)
    assert re.search(r"test.c:2:\d+: warning: '(gp|x3)' is reserved", warnings)


def test_only_a_file_that_needs_stand_ins_runs_clang_again(tmp_path, monkeypatch):
    from targetsmith.driver import constraints

    runs, run_clang = [], constraints.run_clang
    monkeypatch.setattr(constraints, "run_clang", lambda *args: runs.append(1) or run_clang(*args))
    for name, letter, count in (("riscv32", "cr", 1), ("tiny16", "r", 1), ("draft", "v", 3)):
        runs.clear()
        written(tmp_path, f'__asm__ volatile("# %0" :: "{letter}"(x) : "memory");', cpu(name))
        assert len(runs) == count
