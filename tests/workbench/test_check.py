"""`targetsmith check`: each rule finds its mistake, at its line, and finds none where none is."""

import json

import pytest
from oracles import ROOT, llvm_21
from workbench.mistakes import write

import targetsmith
from targetsmith.cli.main import main
from targetsmith.workbench.check.rules import ADVICE
from targetsmith.workbench.operations import operation_table

NEG = 'def NEG : Unary<0x50, "neg", [(set $a, (ineg $b))]>'
FLAGS = """def F : Register<"f">;
def Flags : RegisterClass<"CPU", [i32], 32, (add F)> { let isAllocatable = false; }
"""
PAIR = """def P : Register<"p"> { let SubRegs = [R4, R5]; let SubRegIndices = [lo, hi]; }
def Pair : RegisterClass<"CPU", [i64], 64, (add P)> { let isAllocatable = false; }"""
EXTRA = 'def E : Register<"e">; def Extra : RegisterClass<"CPU", [i32], 32, (add E)>;'
SHORT = """def S : Instruction {
  let OutOperandList = (outs); let InOperandList = (ins); let AsmString = "s";
  let Pattern = [(trap)]; let Size = 1; bits<8> Inst = 0x01; }"""

MISTAKES = [
    # The change, the rule, a part of the message, and a part of the line that it is at
    (('0x02, "sub"', '0x01, "sub"'), "ambiguous-encoding", "0x01000000 is both", "def SUB"),
    (
        'def INC : Unary<0x10, "inc", [(set $a, (abs $b))]>;',
        "ambiguous-encoding",
        "'ADDI'",
        "def INC",
    ),
    (SHORT, "ambiguous-encoding", "is 'ADD', and starts with 'S'", "def S "),
    (NEG + " { let Inst{19-16} = 0; }", "operand-without-bits", "$b of 'NEG'", "def NEG"),
    (NEG + " { bits<2> c; let Inst{1-0} = c; }", "field-without-operand", "$c", "def NEG"),
    (NEG + " { let Inst{19} = 0; }", "register-field", "'R0' and 'R8'", "def NEG"),
    (NEG + " { let Size = 2; }", "size", "32 bits", "def NEG"),
    (
        ("SignedImmediate<i32, 16>", "SignedImmediate<i32, 17>"),
        "immediate-range",
        "-32769",
        "def ADDI",
    ),
    ("def : Pat<(mul GPR:$x, imm:$k), (JUMBLE $x, $k)>;", "reading", "JUMBLE", "def : Pat<(mul"),
    (
        "def wide : SignedImmediate<i32, 20>; def : Pat<(sub wide:$k, GPR:$x), (ADDI $x, $k)>;",
        "immediate-range",
        "$k = -32769",
        "def wide",
    ),
    (('0x02, "sub"', '0x02, "add"'), "ambiguous-syntax", "always read as 'ADD'", "def SUB"),
    (
        'def : InstAlias<"sub $x, $y, $z", (ADD GPR:$x, GPR:$y, GPR:$z), 0>;',
        "ambiguous-syntax",
        "'ADD'",
        "def : InstAlias",
    ),
    (NEG + ' { let AsmString = "neg $a"; }', "operand-not-written", "$b", "def NEG"),
    (
        'def TWO : Format<0, (outs), (ins), "", []>, Expansion<[(HOST), (HOST)]>;',
        "pseudo-size",
        "stands for 8",
        "def TWO",
    ),
    (
        'def TWO : Format<0, (outs), (ins), "", []>, Expansion<[(HOST R0)]>;',
        "expansion",
        "0 operands",
        "def TWO",
    ),
    (NEG + ' { let Constraints = "$a = $z"; }', "operands", "$z", "def NEG"),
    (
        f"def lo : SubRegIndex<32>;\ndef hi : SubRegIndex<576, 32>;\n{PAIR}",
        "sub-register",
        "576-bit index 'hi', at bit 32, does not fit in the 64-bit",
        "def hi",
    ),
    (
        f"def lo : SubRegIndex<32>;\ndef hi : SubRegIndex<32, 16>;\n{PAIR}",
        "sub-register",
        "share bit 16",
        "def hi",
    ),
    (
        f"def lo : SubRegIndex<16>;\ndef hi : SubRegIndex<32, 32>;\n{PAIR}",
        "sub-register",
        "'R4', which has 32",
        "def lo",
    ),
    (
        'def Small : RegisterClass<"CPU", [i32], 32, (add R0)> { let Size = 16; }',
        "class-size",
        "16 bits",
        "def Small",
    ),
    (("HWEncoding = 14", "HWEncoding = 3"), "register-encoding", "'LR' and 'R3'", "def LR"),
    (('Register<"lr">', 'Register<"r3">'), "register-name", "'r3'", "def LR"),
    (
        'def U : Register<"u">, DwarfRegNum<[7]>;\ndef V : Register<"v">, DwarfRegNum<[7]>;',
        "dwarf-number",
        "7",
        "def V",
    ),
    (EXTRA, "class-copy", "'Extra' cannot be copied", "def Extra"),
    (
        ("[R0, R1, R2, R3]>>", "[R0, R1, R2, SP]>>"),
        "convention",
        "is the stack pointer",
        "def CC_Arg",
    ),
    (("[R0, R1]>]", "[R0, R8]>]"), "convention", "'R8' passes results", "def CC_Results"),
    (("[R0, R1]>]", "[R0, R0]>]"), "convention", "listed twice", "def CC_Results"),
    (
        ("let FramePointer = R13", "let FramePointer = R5"),
        "convention",
        "does not preserve",
        "def : ABI",
    ),
    (
        ("let FramePointer", "let Reserved = [R2]; let FramePointer"),
        "convention",
        "is reserved",
        "def CC_Arg",
    ),
    (
        "def : Pat<(mul GPR:$x, (i8 GPR:$y)), (ADD $x, $y)>;",
        "pattern",
        "type error",
        "def : Pat<(mul",
    ),
    (
        "def : Pat<(i32 (fp_to_sint (f32 fpimm:$k))), (LI 0)>;",
        "pattern-skipped",
        "never selected",
        "def : Pat<(i32 (fp",
    ),
    ('def PLUS : Binary<0x50, "plus", add>;', "pattern-never-wins", "that for 'ADD'", "def PLUS"),
    (
        "def : Pat<(add GPR:$x, 1), (ADDI (ADDI $x, 2), -1)>;",
        "pattern-never-wins",
        "that for 'ADDI'",
        "def : Pat<(add",
    ),
    (
        "def none : ImmLeaf<i32, [{ return Imm > 70000; }]>;\n"
        "def : Pat<(xor GPR:$x, none:$k), (ADDI $x, $k)>;",
        "pattern-never-wins",
        "no constant",
        "def : Pat<(xor",
    ),
    (
        ('"lw", load>;', '"lw", load> { let mayLoad = false; }'),
        "flags",
        "mayLoad = false",
        "def LW",
    ),
    (
        ('"sub", sub>;', '"sub", sub> { let isCommutable = true; }'),
        "flags",
        "change places",
        "def SUB",
    ),
    (NEG + " { let isBranch = true; }", "flags", "never jumps", "def NEG"),
    (
        FLAGS + NEG + ", Semantics<[(set $a, (ineg $b)), (set F, $b)]>;",
        "flags",
        "changes 'F'",
        "def NEG",
    ),
    (FLAGS + NEG + ", Semantics<[(set $a, (sub F, $b))]>;", "flags", "reads 'F'", "def NEG"),
    (NEG + ", Semantics<[]>;", "flags", "never set", "def NEG"),
    (NEG + ", Semantics<[(set $b, $a)]>;", "semantics", "cannot be set", "def NEG"),
    (
        'def NEG : Unary<0x50, "neg">; def : Pat<(ineg GPR:$x), (NEG $x)>;',
        "no-meaning",
        "'NEG'",
        "def NEG",
    ),
    ("def : Disable<[SW, SB]>;", "impossible-operation", "stores to memory", "def : Variant"),
    ("def : Disable<[BEQ, BNE, BLT, BLTU]>;", "impossible-operation", "branches", "def : Variant"),
    ("def : Disable<[CALLR]>;", "cannot-compile", "through a register", "def : Variant"),
    ("def : Disable<[RET]>;", "cannot-compile", "returns", "def : Variant"),
    ("def : Disable<[LUI]>;", "cannot-compile", "address of a symbol", "def : Variant"),
    (("  CCAssignToStack<4, 4>\n", ""), "cannot-compile", "no place", "def : Variant"),
    ('def : Waiver<"flag", [], "">;', "waiver", "did you mean 'flags'?", "def : Waiver"),
    ('def : Waiver<"flags", [], "">;', "waiver", "covers no finding", "def : Waiver"),
    ('def : Waiver<"size", [], "">;', "waiver", "cannot be waived", "def : Waiver"),
]


@pytest.mark.parametrize(
    ("change", "rule", "words", "line"), MISTAKES, ids=[m[1] for m in MISTAKES]
)
def test_a_mistake_is_found_where_it_is(tmp_path, change, rule, words, line):
    path = write(tmp_path, change)
    findings = targetsmith.check(path).findings
    found = [each for each in findings if each.rule == rule and words in each.message]
    assert found, "\n".join(map(str, findings))
    assert (found[0].place.path, line in found[0].place.excerpt) == (str(path), True)


@pytest.mark.parametrize("name", ["riscv32", "mips", "examples/accumulator/acc8.td"])
def test_bundled_descriptions_are_clean(name):
    """With EVERY_PROOF=1, test_proofs.py asks the same of all."""
    verdict = targetsmith.check(ROOT / name if name.endswith(".td") else name)
    assert (verdict.findings, verdict.omitted) == ((), ())
    assert verdict.operations


def test_every_mistake_is_reported_in_one_run(tmp_path):
    more = f"""{NEG} {{ let Size = 2; }}
        def TIMES : Binary<0x01, "times", mul>;
        def : Pat<(mul GPR:$x, (i8 GPR:$y)), (ADD $x, $y)>;
        def : Pat<(udiv GPR:$x, GPR:$y), (ADD $x, $z)>;"""
    rules = [each.rule for each in targetsmith.check(write(tmp_path, more)).findings]
    assert rules == ["size", "ambiguous-encoding", "pattern", "pattern"]


FEATURES = """
foreach n = ["a", "b"] in {
  def Feature#n : SubtargetFeature<n, "Has" # n, "true", "">;
  def Has#n : Predicate<"Subtarget->has" # n # "()">;
}
def TIMES : Binary<0x50, "times", mul>, Requires<[Hasa]>;
def OVER : Binary<0x50, "over", udiv>, Requires<[Hasb]>;
"""


def test_features_that_are_off_by_default_are_checked_together(tmp_path):
    [finding] = targetsmith.check(write(tmp_path, FEATURES)).findings
    assert finding.records == ("OVER", "TIMES")
    assert finding.notes[-2].message == "this shows with -mattr=+a,+b"
    assert not targetsmith.check(write(tmp_path, FEATURES), features=["+b"]).findings


def test_features_that_conflict_may_share_an_opcode_and_are_each_checked(tmp_path):
    text = FEATURES + "def : ConflictingFeatures<[Featurea, Featureb]>;\n"
    assert not targetsmith.check(write(tmp_path, text)).findings
    text += 'def MOD : Binary<0x01, "mod", urem>, Requires<[Hasb]>;'
    assert [each.records for each in targetsmith.check(write(tmp_path, text)).errors] == [
        ("MOD", "ADD")
    ]


@pytest.mark.parametrize(("opcode", "rules"), [(0x10, []), (0x20, ["ambiguous-encoding"])])
def test_a_hint_may_take_the_place_of_a_sum_into_zero_but_not_of_a_load(tmp_path, opcode, rules):
    text = f"""def : ConstantRegister<R6, 0>;
        def HINT : Format<{opcode}, (outs), (ins), "hint", []>, Semantics<[]> {{
          let Inst{{23-20}} = 6;
        }}"""
    assert [each.rule for each in targetsmith.check(write(tmp_path, text)).findings] == rules


def test_a_waived_finding_does_not_fail(tmp_path):
    text = """def PLUS : Binary<0x50, "plus", add>;
        def MORE : Binary<0x51, "more", add>;
        def : Waiver<"pattern-never-wins", ["PLUS"], "for assembly only">;"""
    verdict = targetsmith.check(write(tmp_path, text))
    assert [each.records for each in verdict.findings] == [("MORE",)]
    assert [each.notes[-1].message for each in verdict.waived] == ["waived: for assembly only"]


def test_the_command_reports_as_a_compiler_does_or_as_json(tmp_path, capsys):
    path = write(tmp_path, ('0x02, "sub"', '0x01, "sub"'))
    line = path.read_text().split("def SUB")[0].count("\n") + 1
    assert main(["check", f"--target={path}"]) == 1
    out, err = capsys.readouterr()
    assert err.startswith(f"{path}:{line}:5: error: 'SUB' cannot be told from 'ADD'")
    assert "note: change an opcode" in err
    assert out.endswith("spark: 1 error, 0 warnings\n")
    assert main(["check", "--json", str(path)]) == 1
    report = json.loads(capsys.readouterr().out)
    [finding] = report["findings"]
    assert (report["passed"], finding["file"], finding["line"]) == (False, str(path), line)
    assert {"name": "add.i32", "kind": "native", "cycles": 1, "helpers": []} in report["operations"]


def test_warnings_fail_only_on_request(tmp_path, capsys):
    path = str(write(tmp_path, 'def : Waiver<"flags", [], "">;'))
    assert [main(["check", path, *flags]) for flags in ([], ["-Werror"], ["-Werror", "-w"])] == [
        0,
        1,
        0,
    ]


def test_the_table_says_how_each_operation_is_done():
    table = {each.name: each for each in operation_table(targetsmith.load_target("tiny16"))}
    assert table["add.i16"][1:4] == ("native", 1, ())
    assert table["add.i32"][1:4] == ("derived", 2, ())
    assert (table["mul.i16"].kind, table["mul.i16"].helpers) == ("call", ("__mulhi3",))


BARE = """include "llvm/Target/Target.td"
foreach n = 0...3 in def R#n : Register<"r" # n> { let HWEncoding = n; }
def G : RegisterClass<"T", [TYPE], 16, (sequence "R%u", 0, 3)> { let Size = 16; }
def II : InstrInfo;
def T : Target { let InstructionSet = II; }
class I<int opcode, dag ins, string text> : Instruction {
  let Namespace = "T"; let OutOperandList = (outs); let InOperandList = ins; let AsmString = text;
  bits<2> r; bits<8> Inst = opcode; let Inst{7-6} = r; let Size = 1;
}
"""


def test_a_description_without_an_integer_is_told_so_in_its_own_file(tmp_path):
    path = tmp_path / "bare.td"
    path.write_text(BARE.replace("TYPE", "untyped"))
    [finding] = targetsmith.check(path).findings
    assert (finding.rule, finding.place[:2]) == ("no-integer-class", (str(path), 3))


def test_a_target_of_llvm_is_held_only_to_what_its_cpp_cannot_mend(tmp_path):
    path = tmp_path / "bare.td"
    path.write_text(
        BARE.replace("TYPE", "i16")
        + """def coded : Operand<i16>, ImmLeaf<i16, [{ return isUInt<3>(Imm); }]>
        { let EncoderMethod = "f"; }
        def A : I<1, (ins G:$r), "a $r">;
        def Twin : I<1, (ins G:$r), "a $r"> { let isCodeGenOnly = true; }
        def Apart : I<1, (ins G:$r), "apart $r"> { let DecoderNamespace = "Other"; }
        def Decoded : I<2, (ins G:$r, G:$s), "d $r, $s"> { let DecoderMethod = "f"; }
        def Clash : I<1, (ins G:$r), "clash $r">;
        def Lost : I<3, (ins G:$r, G:$s), "lost $r, $s">;
        def Wide : I<4, (ins coded:$r), "wide $r">;"""
    )
    verdict = targetsmith.check(path, include_dirs=[llvm_21("include")])
    assert [(each.rule, each.records[0]) for each in verdict.findings] == [
        ("ambiguous-encoding", "Clash"),
        ("operand-without-bits", "Lost"),
        ("immediate-range", "Wide"),
    ]


def test_every_rule_is_in_the_manual():
    manual = (ROOT / "docs/check.md").read_text()
    assert [rule for rule in ADVICE if f"`{rule}`" not in manual] == []
