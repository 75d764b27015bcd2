import pytest
from target.harness import describe, patterns, refusal

from targetsmith.target.snippets import evaluate

INSTRUCTIONS = """
def ADD : Op<(outs G:$d), (ins G:$a, G:$b)>;
def ADDI : Op<(outs G:$d), (ins G:$a, simm6:$k)>;
def CMP : Op<(outs), (ins G:$a, G:$b)> { let Defs = [FLAGS]; }
def JLT : Op<(outs), (ins label:$to)> { let Uses = [FLAGS]; }
def MFLO : Op<(outs G:$d), (ins)> { let Uses = [LO]; }
def Negated : Computed<"-Imm">;
"""


def computes(value, inputs="G:$a, G:$b", output="G"):
    return f"def I : Op<(outs {output}:$d), (ins {inputs}), [(set {output}:$d, {value})]>;"


def does(effect, inputs):
    return f"def I : Op<(outs), (ins {inputs}), [{effect}]>;"


CASES = {
    "a symmetric tree has one form": (computes("(add G:$a, G:$b)"), ["(add $0 $1) -> I $0 $1"]),
    "commuted forms": (
        computes("(and G:$a, (not G:$b))"),
        ["(and $0 (xor $1 -1)) -> I $0 $1", "(and (xor $1 -1) $0) -> I $0 $1"],
    ),
    "a constant goes last": (
        computes("(setlt simm6:$b, $a)", "G:$a, simm6:$b"),
        ["(setcc.gt $1 imm$0?) -> I $1 $0"],
    ),
    "constants are signed": (computes("(and G:$a, 0xff00)", "G:$a"), ["(and $0 -256) -> I $0"]),
    "ineg": (computes("(ineg G:$a)", "G:$a"), ["(sub 0 $0) -> I $0"]),
    "zero_undef": (computes("(ctlz_zero_undef G:$a)", "G:$a"), ["(ctlz $0) -> I $0"]),
    "one value twice": (computes("(mul G:$a, G:$a)", "G:$a"), ["(mul $0 $0) -> I $0"]),
    "a fixed register": (computes("(sub G:$a, R7)", "G:$a"), ["(sub $0 R7) -> I $0"]),
    "a frame slot": (computes("frameindex:$a", "i16imm:$a"), ["frameindex$0 -> I $0"]),
    "any symbol": (computes("tjumptable:$a", "i16imm:$a"), ["globaladdr$0 -> I $0"]),
    "a narrow amount": (
        computes("(shl G:$a, (i8 imm:$b))", "G:$a, i8imm:$b"),
        ["(shl $0 imm$1) -> I $0 $1"],
    ),
    "select on a value": (
        computes("(select G:$c, G:$a, G:$b)", "G:$c, G:$a, G:$b"),
        ["(selectcc.ne $0 0 $1 $2) -> I $0 $1 $2"],
    ),
    "selectcc": (
        computes("(selectcc G:$a, 0, G:$a, G:$b, SETULE)"),
        ["(selectcc.ule $0 0 $0 $1) -> I $0 $1"],
    ),
    "float conditions": (
        computes("(setult F:$a, F:$b)", "F:$a, F:$b"),
        ["(setcc.ult $0 $1) -> I $0 $1", "(setcc.ugt $1 $0) -> I $0 $1"],
    ),
    "a float load": (computes("(load G:$a)", "G:$a", "F"), ["(load.32:f32 $0) -> I $0"]),
    "extload": (computes("(extloadi8 G:$a)", "G:$a"), ["(load.8 $0) -> I $0"]),
    "narrow by sext_inreg": (
        computes("(sext_inreg (sub G:$a, G:$b), i8)"),
        ["(narrow_sub.8 $0 $1) -> I $0 $1"],
    ),
    "narrow by sext": (
        computes("(sext (i8 (srl (trunc G:$a), 3)))", "G:$a"),
        ["(narrow_srl.8 $0 3) -> I $0"],
    ),
    "brcond on a value": (
        does("(brcond G:$a, bb:$to)", "G:$a, label:$to"),
        ["(brcc.ne $0 0) -> I $0 $1"],
    ),
    "compare, then branch": (
        "def : Pattern<(brcc SETLT, G:$a, G:$b, bb:$to), [(CMP $a, $b), (JLT $to)]>;",
        ["(brcc.lt $0 $1) -> CMP $0 $1; JLT $2", "(brcc.gt $1 $0) -> CMP $0 $1; JLT $2"],
    ),
    "an inner instruction without outputs": (
        "def : Pat<(mul G:$a, G:$b), (MFLO (CMP $a, $b))>;",
        ["(mul $0 $1) -> CMP $0 $1; MFLO"],
    ),
    "a repeated dag is one step": (
        """def twice : OutPatFrag<(ops node:$x), (ADD $x, $x)>;
           def : Pat<(shl G:$a, 2), (twice (twice (COPY_TO_REGCLASS $a, G)))>;""",
        ["(shl $0 2) -> ADD $0 $0; ADD %0 %0"],
    ),
    "no instruction at all": (
        "def : Pat<(sub G:$b, (sub G:$b, G:$a)), (i16 $a)>;",
        ["(sub $1 (sub $1 $0)) -> "],
    ),
    "a leaf's own transform": (
        """def minus : ImmLeaf<i16, "return isInt<6>(-Imm);", Negated>;
           def : Pat<(sub G:$a, minus:$k), (ADDI $a, minus:$k)>;
           def : Pat<(xor G:$a, minus:$k), (ADDI $a, (Negated 5))>;"""
        + computes("(or G:$a, minus:$b)", "G:$a, simm6:$b"),
        [
            "(sub $0 imm$1?) -> ADDI $0 $1|Negated",
            "(xor $0 imm$1?) -> ADDI $0 -5",
            "(or $0 imm$1?) -> I $0 $1|Negated",
        ],
    ),
    "alternatives and one use": (
        """def either : PatFrags<(ops node:$x), [(abs $x), (bswap $x)],
                                 "return N->hasOneUse();">;"""
        + computes("(either G:$a)", "G:$a"),
        ["(abs! $0) -> I $0", "(bswap! $0) -> I $0"],
    ),
    "null_frag": (computes("(null_frag G:$a, G:$b)"), []),
    "several results": (
        """def I : Op<(outs G:$v, G:$next), (ins G:$p),
                      [(set G:$next, (add G:$p, 2)), (set G:$v, (load G:$p))]>;""",
        ["(load.16 $0) (add $0 2) -> I $0"],
    ),
    "post_store": (
        computes("(post_truncsti8 G:$a, G:$b, 1)"),
        ["(store.8 $0 $1) (add $1 1) -> I $0 $1"],
    ),
    "pre_store": (
        computes("(pre_store G:$a, G:$b, -2)"),
        ["(store.16 $0 (add $1 -2)) (add $1 -2) -> I $0 $1"],
    ),
    "copies": (
        "let isMoveReg = true in def M : Op<(outs G:$d), (ins G:$s)>;"
        + computes("F:$a", "F:$a", "F"),
        ["$0 -> M $0", "$0 -> I $0"],
    ),
    "default operands": (
        "def mode : OperandWithDefaultOps<i16, (ops (i16 7))>;"
        + computes("(abs G:$a)", "mode:$m, G:$a"),
        ["(abs $0) -> I 7 $0"],
    ),
    "a private node": (
        'def mine : SDNode<"Toy::CALL", SDTNone>; def : NodeMeaning<mine, call>;'
        + does("(mine texternalsym:$f)", "label:$f"),
        ["(call globaladdr$0) -> I $0"],
    ),
    "an address that is named twice is matched one way": (
        """def memory : Operand<i16> { let MIOperandInfo = (ops G, simm6); }
           def address : ComplexPattern<iPTR, 2, "">;
           def : AddressMode<address, (add G:$b, simm6:$k), (ops $b, $k)>;
           def : AddressMode<address, (sub G:$b, imm:$k), (ops (ADDI $b, (Negated $k)), 0)>;"""
        + does("(store (add (i16 (load address:$at)), 1), address:$at)", "memory:$at"),
        [
            "(store.16 (add (load.16 (add $0 imm$1?)) 1) (add $0 imm$1?)) -> I $0 $1",
            "(store.16 (add (load.16 (sub $0 imm$1)) 1) (sub $0 imm$1))"
            " -> ADDI $0 $1|Negated; I %0 0",
        ],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_import(tmp_path, name):
    text, expected = CASES[name]
    target = describe(tmp_path, INSTRUCTIONS + text)
    assert (patterns(target), target.selection.skipped) == (expected, ())


def test_a_class_of_several_types_gives_a_pattern_for_each(tmp_path):
    text = 'def Both : RegisterClass<"Toy", [i32, f32], 32, (add F)>;'
    target = describe(tmp_path, text + computes("(load G:$a)", "G:$a", "Both"))
    assert patterns(target) == ["(load.32:f32 $0) -> I $0", "(load.32:i32 $0) -> I $0"]


def test_a_transform_sees_the_width_of_its_constant(tmp_path):
    target = describe(
        tmp_path,
        """def Wide : RegisterClass<"Toy", [i32], 32, (add F)>;
           def Top : SDNodeXForm<imm, "return getImm(N, N->getZExtValue() >> 12);">;
           def SET : Op<(outs Wide:$d), (ins i32imm:$k)>;
           def : Pat<(i32 imm:$k), (SET (Top $k))>;""",
    )
    (transform,) = target.selection.patterns[0].steps[0].arguments[0].transforms
    assert evaluate(target.transforms[transform].function, -1) == 0xFFFFF


def test_a_pattern_for_another_hardware_mode_is_no_error(tmp_path):
    text = "def : Pat<(i64 (abs GPR:$a)), (ADD $a, $a)>;"
    narrow = describe(tmp_path, text, "targetsmith/riscv32.td")
    assert patterns(narrow) == [] and "hardware mode" in narrow.selection.skipped[0].message
    assert patterns(describe(tmp_path, text, "targetsmith/riscv64.td")) == ["(abs $0) -> ADD $0 $0"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('def mine : SDNode<"X", SDTNone>;' + computes("(mine G:$a, G:$b)"), "a NodeMeaning"),
        ('def at : ComplexPattern<i16, 1, "f">;' + computes("(load at:$a)", "G:$a"), "AddressMode"),
        (
            'def odd : ImmLeaf<i16, "return f(Imm);">;' + computes("odd:$a", "simm6:$a"),
            "'f' is not a function",
        ),
        (
            'def sure : PatFrag<(ops node:$x), (abs $x), "return isSure(N);">;'
            + computes("(sure G:$a)", "G:$a"),
            "'sure' tests what is no constant",
        ),
        ("def : Pat<(abs G:$a), (EXTRACT_SUBREG $a, 1)>;", "'EXTRACT_SUBREG' is not supported"),
        ("def : Pat<(i16 globaladdr:$a), (ADDI R0, (Negated $a))>;", "is no AddressPart"),
        (does("(set FLAGS, (sub G:$a, G:$b))", "G:$a, G:$b"), "sets no operand"),
    ],
)
def test_what_is_outside_the_subset_is_skipped_with_its_reason(tmp_path, text, reason):
    target = describe(tmp_path, INSTRUCTIONS + text)
    (note,) = target.selection.skipped
    assert patterns(target) == [] and reason in note.message
    assert note.place.path.endswith("cpu.td")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (computes("(add G:$a, F:$b)", "G:$a, F:$b"), "to have one type, but they are i16 and f32"),
        (computes("(fadd G:$a, G:$b)"), "but they are a float and i16"),
        (computes("(zext G:$a)", "G:$a"), "to be narrower than"),
        (computes("(load F:$a)", "F:$a"), "needs $a to be i16, but it is f32"),
        (computes("(add G:$a)", "G:$a"), "'add' takes 2 operands, not 1"),
        (computes("(add G:$a, G:$c)"), "reads $c, which is no operand"),
        (computes("(abs G:$a)"), "does not use $b"),
        (computes("(abs (store G:$a, G:$b))"), "has no value"),
        (computes("(add G:$a, imm:$b)", "G:$a, i8imm:$b"), "needs $b to be i8"),
        (does("(set G:$a, 1)", "G:$a"), "$a is not an output"),
        ("def : Pat<(abs G:$a), (ADD $a)>;", "'ADD' takes 2 inputs, not 1"),
        ("def : Pat<(abs G:$a), (ADD $a, $z)>;", "uses $z, which the pattern lacks"),
        ("def : Pat<(abs G:$a), (ADDI $a, $a)>;", "takes a number, but $a is a register"),
        ("def : Pat<(abs G:$a), (ADDI $a, 99)>;", "does not take the value 99"),
        ("def : Pat<(abs G:$a), (ADD $a, 1)>;", "takes a register, not a number"),
        ("def : Pat<(fabs F:$a), (ADD $a, $a)>;", "needs $a to be i16, but it is f32"),
        ("def : Pat<(abs G:$a), (add $a, $a)>;", "is not an instruction"),
        (
            "def loop : PatFrag<(ops node:$x), (loop $x)>;" + computes("(loop G:$a)", "G:$a"),
            "nested more than",
        ),
    ],
)
def test_mistakes_are_located(tmp_path, text, message):
    assert message in refusal(tmp_path, INSTRUCTIONS + text, "selection")
