"""Inline assembly: what it computes, how its operands are written, and what is refused."""

import re
from pathlib import Path

import pytest
from inline_asm.harness import assembly, cpu, saved, simulate
from oracles import ROOT

import targetsmith
from targetsmith import InputError, Settings

HERE = Path(__file__).parent


@pytest.mark.parametrize("level", "02")
@pytest.mark.parametrize("name", ["riscv32", "riscv64", "mips", "mipsel", "tiny16"])
def test_statements_run(name, level):
    assert simulate(HERE / "statements.c", cpu(name), level) == (0, b"")


EXAMPLES = {
    "accumulator/acc8.td": ("char", r"ldx #0\n lda %1, x\n add %2\n sta %0"),
    "harvard/word16.td": ("int", "ld %0, %1; nop; nop; add %0, %2"),
}


@pytest.mark.parametrize("level", "02")
@pytest.mark.parametrize("description", EXAMPLES)
def test_statements_run_on_unusual_cpus(description, level, tmp_path):
    type, template = EXAMPLES[description]
    source = f"""{type} table[] = {{1, 2, 3, 40}};
    __attribute__((noinline)) {type} add({type} *p, {type} x) {{
      asm("{template}" : "=&r"(x) : "m"(p[3]), "g"(x));
      return x;
    }}
    int main(void) {{ {type} local[] = {{0, 0, 0, 7}}; return add(local, add(table, 2)); }}"""
    target = cpu(ROOT / "examples" / description)
    assert simulate(saved(tmp_path, source), target, level) == (49, b"")


def test_a_cpu_that_cannot_write_an_address_is_told_so_only_if_it_must(tmp_path):
    text = (ROOT / "examples" / "accumulator" / "acc8.td").read_text()
    target = cpu(saved(tmp_path, re.sub(r"def : MemoryConstraint.*", "", text), "bare.td"))
    assert written(tmp_path, 'asm volatile("lda %0" :: "g"(3));', target) == ["lda 3"]
    with pytest.raises(InputError, match="shows how the constraint 'm' is written"):
        written(tmp_path, 'asm volatile("lda %0" :: "m"(*p));', target)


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
        '"# %0 %1" :: "F"(2.0f), "g"(*(struct { int a[5]; } *)p)': r"# 1073741824 0\(a\d\)",
        '"# %a0 {first|second} $ %%" :: "p"(p)': r"# 0\(\w+\) first \$ %",
    },
    ("mips", ""): {
        '"# %0 %1 %2 %3" :: "I"(-1), "K"(65535), "L"(65536), "N"(-7)': "# -1 65535 65536 -7",
        '"# %x0 %X1 %m1 %z2" :: "I"(-2), "I"(17), "J"(0)': r"# 0xfffe 0x11 16 \$0",
        '"# %0 %1 %2" :: "c"(x), "R"(p[1]), "ZC"(p[2])': r"# \$25 4\(\$\d+\) 8\(\$\d+\)",
        '"# %0" :: "l"(x)': r"# \$lo",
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
    '"" : "=Q"(x)': "unknown constraint 'Q': those of 'riscv32' are A E F I J K R",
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
    '"j 1f"': "there is no label '1' after this",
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


ELSEWHERE = {
    'void f(void) {\n\n  asm goto("frobnicate %l0" :::: out); out:; }': "unknown instruction",
    'asm("nop");\n\n  asm("nop\\n\\t"\n"frobnicate r0, r1");': "unknown instruction",
    'void f(void) {\nasm("" ::: "r1",\n  "r12"); }': "'tiny16' has no register 'r12'",
}


@pytest.mark.parametrize("source", ELSEWHERE, ids=["goto", "file scope", "clobber"])
def test_other_errors_have_their_place_in_the_c(source, tmp_path):
    with pytest.raises(InputError, match=ELSEWHERE[source]) as raised:
        targetsmith.build(saved(tmp_path, source), cpu("tiny16"))
    assert raised.value.place[1:] == (3, 3, source.splitlines()[2])


def test_clang_speaks_of_what_the_user_wrote(tmp_path, capsys):
    line = 'void f(int x) { if (IS(x)) asm("" :: "v"(x));  /* then */  int idle; }'
    path = saved(tmp_path, f"#define IS(x) ((x) == 1)\n{line}\n")
    text = targetsmith.compile_file(
        path, cpu("draft"), Settings(flags=("-Wall", "-g")), output="assembly"
    )
    column = line.index("idle")
    assert capsys.readouterr().err.splitlines() == [
        f"{path}:2:{column + 1}: warning: unused variable 'idle' [-Wunused-variable]",
        line,
        " " * column + "^",
        "1 warning generated.",
    ]
    assert b"test.c" in text and b'"-"' not in text


def test_kept_text_may_describe_its_functions_frame(tmp_path, capsys):
    path = saved(tmp_path, 'void f(void) { asm(".cfi_undefined ra"); }')
    text = targetsmith.compile_file(
        path, cpu("riscv32"), Settings(flags=("-g",)), output="assembly"
    )
    assert b".cfi_undefined ra" in text and capsys.readouterr().err == ""


def test_a_global_register_variable_needs_its_register_reserved(tmp_path):
    source = r"""#include <stdio.h>
    register int count asm("r4");
    __attribute__((noinline)) void step(void) { printf("%d", count++); }
    int main(void) { count = 7; step(); step(); return count; }"""
    with pytest.raises(InputError, match="reserve it with") as raised:
        simulate(saved(tmp_path, source), cpu("tiny16"))
    advice = raised.value.message.partition("reserve it with")[2]
    description = saved(tmp_path, f'include "targetsmith/tiny16.td"\n{advice}', "fixed.td")
    assert simulate(tmp_path / "test.c", targetsmith.load_target(description)) == (9, b"78")


def test_a_statement_that_throws_to_a_handler_is_refused(tmp_path):
    source = 'struct A { ~A(); }; void f() { A a; asm("call g" ::: "unwind"); }'
    with pytest.raises(InputError, match="catching what inline assembly throws"):
        assembly(saved(tmp_path, source, "test.cpp"), cpu("riscv32"))


def test_any_cpu_can_have_handlers_of_interrupts(tmp_path):
    description = 'include "targetsmith/tiny16.td"\ndef : InterruptReturn<"", (RET)>;'
    target = targetsmith.load_target(saved(tmp_path, description, "handlers.td"))
    source = """
    __attribute__((interrupt(1))) void handler(void) { asm volatile("mov r0, 1" ::: "r0"); }
    int main(void) {
      register int kept asm("r0") = 42;
      asm volatile("call %1" : "+r"(kept) : "i"(handler));
      return kept;
    }"""
    assert simulate(saved(tmp_path, source), target) == (42, b"")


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
