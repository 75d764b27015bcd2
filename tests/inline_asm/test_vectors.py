"""Values in vector registers: those of the example, and those of the V extension."""

import re
import sys
from pathlib import Path

import pytest
from inline_asm.harness import DRAFT, assembly, cpu, emulate, saved, simulate
from mc.harness import code
from oracles import ROOT, call, llvm_21
from tutorials import follow

import targetsmith
from targetsmith import InputError, load_target

TARGETSMITH = [sys.executable, "-m", "targetsmith"]

PROGRAM = (Path(__file__).parent / "vectors.c").read_text()
INCLUDE = ROOT / "src" / "targetsmith" / "include"
LANES = "typedef int lanes __attribute__((vector_size(16)));\n"
ACROSS_A_CALL = """void g(void);
void f(lanes *p) { lanes v; __asm__("vlw.v %0, %1" : "=v"(v) : "A"(p[1])); g(); *p = v; }"""


def edited(tmp_path, pattern, replacement):
    text, count = re.subn(pattern, replacement, DRAFT.read_text(), flags=re.DOTALL)
    assert count == 1
    return load_target(saved(tmp_path, text, "edited.td"))


@pytest.mark.parametrize("level", "02")
def test_values_live_in_the_drafts_registers(level, tmp_path):
    assert simulate(saved(tmp_path, "#define DRAFT\n" + PROGRAM), cpu("draft"), level) == (0, b"")


@pytest.mark.parametrize("level", "02")
@pytest.mark.parametrize("bits", [32, 64])
def test_values_live_in_the_standard_registers_of_any_length(bits, level, tmp_path):
    target = cpu(f"riscv{bits}", f"rv{bits}gcv")
    assert emulate(saved(tmp_path, PROGRAM), target, level) == (0, b"")


def test_the_drafts_load_has_its_encoding():
    assert code("vlw.v v0, (a5)", cpu("draft", "rv32gcv")) == (0x1207E007).to_bytes(4, "little")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_listing_shows_the_load_under_its_line(level, tmp_path):
    line = 'asm volatile("vlw.v %0, %1" : "=&v"(v) : "A"(b[10]));'
    path = saved(tmp_path, f"int b[20];\nvoid _start(void) {{\nint v;\n{line}\n}}\n")
    flags = ["-Wall", "-g", "-march=rv32gcv", "-mabi=ilp32f", "-nostdlib", level]
    call(*TARGETSMITH, "cc", "--target", DRAFT, *flags, path, "-o", tmp_path / "out")
    listing = call(*TARGETSMITH, "objdump", "-drS", "--target", DRAFT, tmp_path / "out")
    assert re.search(re.escape(line) + r"(\n +[0-9a-f]+:.*)*\svlw\.v\s", listing)


def test_a_value_that_only_flows_stays_whole(tmp_path):
    lines = assembly(saved(tmp_path, LANES + ACROSS_A_CALL), cpu("draft"))
    assert [line[:5] for line in lines if line[:1] == "v"] == ["vlw.v", "vsw.v", "vlw.v", "vsw.v"]
    assert len([line for line in lines if line.startswith("sw ")]) == 2


def test_prologues_save_the_registers_that_are_declared_so(tmp_path):
    target = edited(tmp_path, "// def : AlsoCalleeSaved", "def : AlsoCalleeSaved")
    source = LANES + 'void spoil(void) { __asm__ volatile("" ::: "v3", "v30"); }'
    lines = assembly(saved(tmp_path, source), target)
    assert [line[:9] for line in lines if line[:1] == "v"] == ["vsw.v v30", "vlw.v v30"]
    assert simulate(saved(tmp_path, "#define DRAFT\n" + PROGRAM), target) == (0, b"")


def test_a_class_may_list_a_scalar_before_its_vector(tmp_path):
    target = edited(tmp_path, r"\[v4i32\]", "[i32, v4i32]")
    source = """lanes given = {1, 2, 3, 4};
    int main(void) { lanes v; __asm__("vlw.v %0, %1" : "=v"(v) : "A"(given)); return v[3]; }"""
    assert simulate(saved(tmp_path, LANES + source), target) == (4, b"")


@pytest.mark.parametrize("source", [[DRAFT], ["-DRISCV_V", INCLUDE / "targetsmith/riscv32.td"]])
def test_llvm_tblgen_accepts_the_registers(source):
    flags = ["-gen-register-info", "-I", llvm_21("include"), "-I", INCLUDE]
    assert "V31" in call(llvm_21("bin/llvm-tblgen"), *flags, *source)


def test_new_letters_work_in_alternatives_macros_and_register_variables(tmp_path):
    source = r"""
    #define SHOW(letters, x) __asm__ volatile("# %0 %1" :: "K,r"(99), letters(x))
    void f(int x, int *p) {
      SHOW("r," "v", x);
      register int pinned __asm__("v7") = x;
      { int pinned = x; __asm__ volatile("# %0" :: "r"(pinned) : "v0"); }
      __asm__ volatile("# %0 %1" : "+v"(pinned), "+vm"(*p) :: "v0", "v1");
    }"""
    lines = [line for line in assembly(saved(tmp_path, source), cpu("draft")) if line[:2] == "# "]
    assert re.fullmatch(r"# a\d v\d+ # a\d # v7 v2", " ".join(lines[-3:]))


def test_a_handler_of_interrupts_saves_the_vector_registers_that_it_changes(tmp_path):
    source = '__attribute__((interrupt)) void f(void) { __asm__ volatile("" ::: "v9"); }'
    lines = assembly(saved(tmp_path, source), cpu("riscv32", "rv32gcv"))
    assert [line[:9] for line in lines if line[:1] == "v"] == ["vs8r.v v8", "vl8r.v v8"]


SIGNATURE = "(m1 a, m2 b, mask c, m1 d, mask e, m8 f, m8 g)"
TYPES = """typedef __rvv_int32m1_t m1; typedef __rvv_int32m2_t m2; typedef __rvv_int32m8_t m8;
typedef __rvv_bool8_t mask;
"""


def test_scalable_arguments_are_where_the_psabi_has_them(tmp_path):
    operands = ", ".join(f'"vr"({name})' for name in "abcdefg")
    body = f'__asm__ volatile("# %0 %1 %2 %3 %4 %5 %6" :: {operands}); return e;'
    path = saved(tmp_path, f"{TYPES} mask callee{SIGNATURE} {{ {body} }}")
    lines = assembly(path, cpu("riscv32", "rv32gcv"))
    assert [line for line in lines if line.startswith(("v", "# ", "s"))] == [
        "vl8r.v v24, (a0)",
        "# v8 v10 v0 v9 v12 v16 v24",
        "vmv1r.v v0, v12",
    ]


def test_longer_registers_hold_longer_fixed_vectors(tmp_path):
    source = """typedef int eight __attribute__((vector_size(32)));
    void f(eight *p) { __asm__ volatile("# %0" :: "vm"(*p)); }"""
    assert "# v0" in assembly(saved(tmp_path, source), cpu("riscv32", "rv32gcv_zvl256b"))
    with pytest.raises(InputError, match="has 128 bits, but the operand has 256"):
        assembly(saved(tmp_path, source), cpu("riscv32", "rv32gcv"))


def test_a_function_or_a_statement_may_turn_the_extension_on(tmp_path):
    source = r"""int x;
    __attribute__((target("arch=+v"))) void f(__rvv_int8m1_t *p) {
      __asm__ volatile("vadd.vv v1, v2, %0\n lui a0, %%hi(x)" :: "vm"(*p) : "v1", "a0");
    }
    __asm__(".option push\n.option arch, +v\n vadd.vv v4, v5, v6\n.option pop");"""
    made = targetsmith.compile_file(saved(tmp_path, source), cpu("riscv32", "rv32gc"))
    for text in ("vadd.vv v1, v2, v0", "vadd.vv v4, v5, v6"):
        assert code(text, cpu("riscv32", "rv32gcv")) in made


def test_tuples_are_refused_by_name(tmp_path):
    source = 'void f(void) { __rvv_int32m1x2_t pair; __asm__ volatile("" : "=vr"(pair)); }'
    with pytest.raises(InputError, match=r"riscv\.vector\.tuple.* is not supported"):
        assembly(saved(tmp_path, source), cpu("riscv32", "rv32gcv"))


def test_other_scalable_operations_are_refused_by_name(tmp_path):
    ir = """define void @f(ptr %p) {
      %a = load <vscale x 2 x i32>, ptr %p
      %b = add <vscale x 2 x i32> %a, %a
      store <vscale x 2 x i32> %b, ptr %p
      ret void }"""
    with pytest.raises(InputError, match="'add' on the scalable vector type <vscale x 2 x i32>"):
        targetsmith.compile_file(saved(tmp_path, ir, "test.ll"), cpu("riscv32", "rv32gcv"))


def test_the_tutorial(tmp_path):
    follow(ROOT / "docs" / "tutorial-register-file.md", tmp_path)
