"""`targetsmith explain`. What it says of code is held against what the compiler makes."""

import re

import pytest
from oracles import ROOT
from tutorials import follow

import targetsmith
from targetsmith import InputError, Settings, explain, explain_function, load_target
from targetsmith.cli.main import main
from targetsmith.workbench.explain.instructions import runs_of
from targetsmith.workbench.operations import operation_table

EXAMPLES = ROOT / "examples"
MAC = EXAMPLES / "extensions" / "mac.td"
CPUS = [
    "riscv32",
    "mips",
    "tiny16",
    EXAMPLES / "pairs8" / "pairs8.td",
    EXAMPLES / "harvard" / "word16.td",
    EXAMPLES / "accumulator" / "acc8.td",
    EXAMPLES / "vector-registers" / "riscv32-vp.td",
]
every_cpu = pytest.mark.parametrize("cpu", CPUS, ids=lambda each: getattr(each, "stem", each))
PROGRAM = """\
extern void use(int *);
long sum(short *p, int n) {
  int kept[2] = {n, 7};
  long total = 0;
  for (int i = 0; i < n; i++)
    total += p[i] < 0 ? 3 : p[i];
  use(kept);
  return total;
}
"""


def words(text):
    return " ".join(text.split())


def extended(tmp_path, text):
    path = tmp_path / "more.td"
    path.write_text(text)
    return load_target(path)


def why_not(tmp_path, target, instruction, body, level="2"):
    path = tmp_path / "f.c"
    path.write_text(f"int f(int a, int b, int c, int *p) {{\n  {body}\n}}\n")
    text = explain_function(path, "f", target, Settings(level=level), why_not=[instruction])
    return words(text.partition("?\n")[2])


def test_an_instruction():
    text = words(explain("mac", load_target(MAC)))
    assert "| 0000000 | rs2 | rs1 | 000 | rd | 0001011 |" in text
    assert "0x0000000b under 0xfe00707f" in text
    assert "sum in GPR as rd" in text
    assert "rd = rd + (rs1 * rs2)" in text
    assert "mac.td:7 (add.i32 GPR:$sum, (mul GPR:$rs1, GPR:$rs2)) (MAC $sum, $rs1, $rs2)" in text
    assert text.count("(MAC ") == 1


def test_a_split_field_shows_the_bits_of_the_value():
    text = words(explain("BEQ"))
    assert (
        "| imm12[12] | imm12[10:5] | rs2 | rs1 | 000 | imm12[4:1] | imm12[11] | 1100011 |" in text
    )
    assert "a multiple of 2 in the range [-4096, 4094], from the pc" in text
    assert "if rs1 == rs2: pc = imm12" in text
    assert explain("beqz") == explain("BEQ")


def test_an_instruction_of_a_feature_that_is_off():
    assert "it needs the feature 'f'" in explain("fadd.s")
    assert "needs the feature" not in explain("fadd.s", load_target(march="rv32imf"))


def test_registers_and_classes():
    assert explain("a0").startswith("register X10: 32 bits, argument, result, caller-saved\n")
    assert "callee-saved" in explain("s1") and "Always reads 0" in words(explain("zero"))
    assert "return address" in explain("$ra", load_target("mips"))
    assert "Members, in order a0-a5, s0, s1" in words(explain("GPRC"))
    assert re.search(r"7:0 \w+ 15:8 \w+", words(explain("P4", load_target(CPUS[3]))))


def test_conventions():
    assert "take the first free of a0-a7" in explain("abi") == explain("ilp32")
    assert "take the first free of a0-a5" in explain("ilp32e")
    assert "if ArgFlags.isVarArg:" in explain("CC_RISCV")
    text = words(explain("CSR_Word16", load_target(CPUS[4])))
    assert "Saved, in order R8-R13 Mask 0x0001f800 A call preserves R8-R13" in text


def test_operations():
    assert explain("mul.i32").startswith("operation mul.i32: native, 1 cycle\n")
    assert "mul.i32 x3 1 cycle MUL mulhu.i32 1 cycle MULHU" in words(explain("mul.i64"))
    assert "add.i64 x3" in explain("add.i128")
    plain = load_target(march="rv32i")
    assert "a call of __mulsi3" in explain("mul.i32", plain)
    assert "multiply by shifts" in explain("mul.i32:10", plain).partition("not taken")[0]


@every_cpu
def test_every_part_can_be_explained(cpu):
    target = load_target(cpu)
    present = [each for each in target.instructions if not each.unavailable]
    for each in (*present, *target.registers, *target.classes):
        assert f" {each.name}: " in explain(each.name, target)
    for instruction in target.instructions:
        runs = runs_of(instruction)
        bits = [bit for run in runs for bit in range(run.high, run.low - 1, -1)]
        assert bits == list(reversed(range(instruction.width)))
    assert "Stack pointer" in explain("abi", target)
    assert target.instructions[0].name in explain("", target)


@pytest.mark.parametrize("cpu", CPUS[:3])
def test_an_operation_costs_what_check_says(cpu):
    target = load_target(cpu)
    for name, _, cycles, *_ in operation_table(target)[::83]:
        assert re.search(rf"\b{cycles:,} cycles?$", explain(name, target).partition("\n")[0])


@every_cpu
def test_a_function_is_the_compilers_own_code_and_all_of_it_has_a_reason(cpu, tmp_path):
    target, path = load_target(cpu), tmp_path / "a file.c"
    path.write_text(PROGRAM)
    assembly = targetsmith.compile_file(path, target, output="assembly").decode()
    expected = [words(line) for line in re.findall(r"^\t[a-zA-Z].*", assembly, re.M)]
    text = explain_function(path, "sum", target)
    lines = [re.split(r"  +", line) for line in re.findall(r"^      (\S.*)", text, re.M)]
    assert [line[0] for line in lines] == expected
    assert "// a file.c:6: total += p[i] < 0 ? 3 : p[i];" in text
    bare = [line[0] for line in lines if len(line) == 1]
    assert len(bare) < len(lines) / 2 and "for the frame" in text


def test_each_instruction_names_its_pattern():
    text = explain_function(MAC.with_name("dot.c"), "dot", load_target(MAC), why_not=["mac"])
    assert re.search(r"mac \w+, \w+, \w+ +mac.td:7 +\(add.i32 \(mul ", text)
    assert re.search(r"bne .* \(brcc.ne ", text)
    assert text.endswith("Why not MAC?\n  It was chosen once.\n")


@pytest.mark.parametrize(
    ("instruction", "body", "answer"),
    [
        ("xori", "return a ^ 5000;", "f.c:2: return a ^ 5000; simm12:$imm12 (-2048 to 2047) does"),
        ("mac", "return c - a * b;", "but the mul.i32 goes to sub.i32"),
        ("mac", "return c + (a & b);", "(mul.i32 GPR:$rs1, GPR:$rs2) where the code has and.i32"),
        ("xor", "return a ^ 5;", "covers more: (xor.i32 GPR:$rs1, simm12:$imm12)"),
        ("div", "return a;", "no operation that starts one of its patterns"),
        ("fadd.s", "return a;", "It needs the feature 'f'."),
        ("wfi", "return a;", "It has no pattern"),
    ],
)  # fmt: skip
def test_why_not(instruction, body, answer, tmp_path):
    assert answer in why_not(tmp_path, load_target(MAC), instruction, body)


def test_why_not_a_dear_instruction(tmp_path):
    target = extended(tmp_path, MAC.read_text() + "def : InstructionCycles<[MAC], 5>;")
    answer = why_not(tmp_path, target, "MAC", "return c + a * b;")
    assert "it matches and takes 5 cycles, but ADD (Base.td:" in answer
    target = extended(tmp_path, MAC.read_text() + "def : InstructionCycles<[MAC], 2>;")
    answer = why_not(tmp_path, target, "MAC", "return c + (*p = a * b);")
    assert "the mul.i32 within it is needed elsewhere" in answer


def test_why_not_an_instruction_that_others_hide(tmp_path):
    target = extended(
        tmp_path,
        """include "targetsmith/riscv32.td"
        class Op<bits<3> f, string name> : RVInstR<0, f, OPC_CUSTOM_0, (outs GPR:$rd),
            (ins GPR:$rs1, GPR:$rs2), name, "$rd, $rs1, $rs2">;
        def TWIN : Op<0, "twin"> { let Pattern = [(set GPR:$rd, (xor GPR:$rs1, GPR:$rs2))]; }
        def FIRST : Op<1, "first"> {
          let Pattern = [(set GPR:$rd, (or GPR:$rs1, GPR:$rs2))];
          let AddedComplexity = 5;
        }
        def LEAST : Op<2, "least"> {
          let Pattern = [(set GPR:$rd, (add (smin GPR:$rs1, GPR:$rs2), 1))];
        }
        def : InstructionCycles<[LEAST], 90>;
        def CALLED : Op<3, "called">;
        def : Builtin<"called", CALLED>;
        """,
    )
    assert "XOR (Base.td:" in (tie := why_not(tmp_path, target, "TWIN", "return a ^ b;"))
    assert "is as good" in tie
    assert "FIRST (more.td:5) has a higher" in why_not(tmp_path, target, "OR", "return a | b;")
    answer = why_not(tmp_path, target, "LEAST", "return (a < b ? a : b) + 1;")
    assert "it matches before legalization, but at 90 cycles" in answer
    assert "only from a call of called" in why_not(tmp_path, target, "CALLED", "return a;")


def test_why_not_an_instruction_with_two_results(tmp_path):
    target = load_target(MAC.with_name("increment.td"))
    answer = why_not(tmp_path, target, "lw.post", "return *p;")
    assert "nothing computes its other result" in answer


def test_what_is_not_there_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"(?s)no instruction, .* 'GPRCC'.*did you mean GPRC"):
        explain("GPRCC")
    for name in ("mul.i0", "mul.i999", "mul:3", "fadd.f32:1", "\udcff"):
        with pytest.raises(InputError, match="has no instruction"):
            explain(name)
    path = tmp_path / "f.c"
    path.write_text("static int g(int a) { return a; }\nint f(int a) { return g(a); }")
    with pytest.raises(InputError, match=r"(?s)function 'g'.*there are: f\n.*-fno-inline"):
        explain_function(path, "g")
    with pytest.raises(InputError, match="has no instruction 'mull'"):
        explain_function(path, why_not=["mull"])


def test_a_description_cannot_write_to_the_terminal(tmp_path):
    text = MAC.read_text().replace("def MAC", 'def "M\x1b[2JAC"')
    assert "\x1b" not in explain("mac", extended(tmp_path, text))


def test_the_command(capsys):
    assert main(["explain", f"--target={MAC}", "mac", "sp"]) == 0
    target = load_target(MAC)
    assert capsys.readouterr().out == explain("mac", target) + "\n" + explain("sp", target)
    assert main(["explain", "-march=rv32i", str(MAC.with_name("dot.c")), "--why-not=mul"]) == 0
    out = capsys.readouterr().out
    assert "function dot:" in out and "function main:" in out and "It needs the feature" in out
    assert main(["explain", "absent.c"]) == 1
    with pytest.raises(SystemExit, match="2"):
        main(["explain", "--why-not=mul", "add"])


def test_the_manual_is_true(tmp_path):
    follow(ROOT / "docs" / "explain.md", tmp_path)
