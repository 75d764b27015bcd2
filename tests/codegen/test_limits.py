"""What is large, far or not supported."""

import pytest
from portable import output_of

import targetsmith
from targetsmith.support.source import Source


def test_branches_reach_over_long_blocks(tmp_path):
    (tmp_path / "far.c").write_text(f"""
        #include <stdio.h>
        volatile int v, trips = 3;
        int main(void) {{
          for (int i = 0; i < trips; i++) if (i & 1) {{ {"v++;" * 500} }} else v += 2;
          printf("%d", v);
        }}""")
    for level in "02":
        assert output_of(tmp_path / "far.c", "riscv32", level) == "504"


def test_a_jump_that_does_not_reach_goes_through_a_register(tmp_path):
    (tmp_path / "short.td").write_text("""
        include "targetsmith/riscv32.td"
        def : Disable<[PseudoBR]>;
        def SHORT : RVInstB<0b010, OPC_CUSTOM_0, (outs), (ins bare_simm13_lsb0:$imm12),
                            "js", "$imm12"> {
          let rs1 = 0;
          let rs2 = 0;
          let Pattern = [(br bb:$imm12)];
        }""")
    (tmp_path / "far.c").write_text(f"""
        #include <stdio.h>
        volatile int v, trips = 3;
        int main(void) {{
          for (int i = 0; i < trips; i++) {{ {"v++;" * 500} }}
          printf("%d", v);
        }}""")
    assert output_of(tmp_path / "far.c", tmp_path / "short.td") == "1500"


@pytest.mark.parametrize("name", ["riscv32", "riscv64", "mips"])
def test_a_huge_frame_under_pressure(name, tmp_path):
    """Every register is busy while slots far from the stack pointer are read and written."""
    count = 40
    (tmp_path / "frame.c").write_text(f"""
        #include <stdio.h>
        volatile unsigned in = 3;
        int main(void) {{
          volatile unsigned near[50000], far[50001];
          _Alignas(256) volatile char aligned[3];
          near[0] = aligned[0] = 0;
          unsigned {", ".join(f"v{n} = in" for n in range(count))};
          {"".join(f"far[{50000 - n}] = v{n};" for n in range(count))}
          unsigned sum = (unsigned long)aligned % 256 + near[0];
          {"".join(f"sum += far[{50000 - n}] * v{n};" for n in range(count))}
          printf("%u", sum);
        }}""")
    assert output_of(tmp_path / "frame.c", name) == str(9 * count)


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        (
            "%v = atomicrmw add ptr null, i32 1 seq_cst, align 2",
            3,
            "an atomic access of i32 with an alignment of 2 is not supported",
        ),
        ('call void asm "nop", "Q"(i32 0)', 3, "unknown constraint 'Q'"),
        ("%v = load x86_fp80, ptr null", 3, "the type x86_fp80 is not supported"),
        ("call void @llvm.set.rounding(i32 0)", 3, "llvm.set.rounding is not supported"),
        ("%v = alloca [3000000000 x i8]", 3, "does not fit in the address space"),
        ("store volatile i8192 1, ptr null", 3, "more than 4096 bits"),
    ],
)
def test_what_is_not_supported_is_refused_at_its_place(body, line, message):
    text = f'target triple = "riscv32"\ndefine void @f() {{\n  {body}\n  ret void\n}}\n'
    with pytest.raises(targetsmith.InputError, match=message) as raised:
        targetsmith.compile_ir(Source("bad.ll", text))
    assert raised.value.place[:3] == ("bad.ll", line, 3)


def test_a_pseudo_instruction_that_reaches_the_printer_is_named(tmp_path):
    (tmp_path / "pseudo.td").write_text("""include "targetsmith/riscv32.td"
        def Forgotten : Pseudo<(outs GPR:$rd), (ins GPR:$rs), [(set GPR:$rd, (ctpop GPR:$rs))]>;""")
    text = "define i32 @f(i32 %a) {\n %n = call i32 @llvm.ctpop.i32(i32 %a)\n ret i32 %n\n}\n"
    with pytest.raises(targetsmith.InputError, match="pseudo instruction Forgotten") as raised:
        targetsmith.compile_ir(
            Source("f.ll", text), targetsmith.load_target(tmp_path / "pseudo.td")
        )
    assert raised.value.place.line == 2


def test_a_large_argument_is_copied_to_where_the_stack_pointer_now_is(tmp_path):
    (tmp_path / "moving.c").write_text("""
        #include <stdio.h>
        struct big { int part[100]; };
        struct big value;
        volatile int trips = 3;
        __attribute__((weak)) int last(struct big b, char *room) { return b.part[99] + *room; }
        int main(void) {
          int sum = 0;
          for (int i = 1; i <= trips; i++) {
            char *room = __builtin_alloca(64 * i);
            *room = 0, value.part[99] = i;
            sum += last(value, room);
          }
          printf("%d", sum);
        }""")
    assert output_of(tmp_path / "moving.c", "mips") == "6"


def test_what_c_asks_for_is_refused_at_its_line(tmp_path):
    (tmp_path / "my header.h").write_text('static void wait(void) {\n  __asm__("wait");\n}\n')
    (tmp_path / "main.c").write_text('#include "my header.h"\nint main(void) { wait(); }\n')
    for command in (targetsmith.compile_file, targetsmith.build):
        with pytest.raises(targetsmith.InputError, match="unknown instruction 'wait'") as raised:
            command(tmp_path / "main.c")
        assert raised.value.place == (str(tmp_path / "my header.h"), 2, 3, '  __asm__("wait");')
