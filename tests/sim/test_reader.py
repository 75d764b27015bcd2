"""Reading semantics: where a meaning comes from, inferred widths, and mistakes."""

import pytest
from sim.harness import extended_toy, run

from targetsmith.support.errors import InputError
from targetsmith.target import operations as op

NEW = "def NEW : TwoAndValue<99, (outs Word:$a), (ins Word:$b, value:$k)>"


def meaning(target, name):
    number = next(found.number for found in target.instructions if found.name == name)
    return target.semantics.meanings.get(number) or target.semantics.missing[number]


MISTAKES = {
    "(set $a, $x)": "there is no operand or local named $x (there are: $a, $b, $k)",
    "(set $b, 1)": "$b cannot be set, since it is not among the outputs",
    "(set $a, B0)": "'B0' has 8 bits, but $a needs 16: convert it with sext or zext",
    "(set $a, (add $b, D0))": "'D0' has 32 bits, but 'add' needs 16: convert it with trunc",
    "(set $a, (sext (trunc $b)))": "the width of 'trunc' is unknown: give it a cast",
    "(set $a, (sext D0))": "'sext' cannot make 16 bits out of 32",
    "(set $a, (setlt (load $b), 0))": "the width of 'load' is unknown",
    "(set $a, 0x10000)": "65536 does not fit in 16 bits",
    "(set $a, (add $b))": "'add' takes 2 operands, not 1",
    "(set $a, (bit_at $b, 16))": "$b has bits 15 down to 0, and no bit 16",
    "(set (add $a, 1), $b)": "'add' cannot be set",
    "(set next_pc, $b)": "'next_pc' cannot be set",
    "(add $a, $b)": "'add' is not an effect",
    "(set $a, (addc $b, $b))": "'addc' does not say where the carry is kept",
    "(set $a, Weights)": "'Weights' is an array: write (element array, index)",
    "(store (of_width 12, 0), $b)": "a load or a store moves whole bytes, not 12 bits",
    "(set B0, (fadd B0, B1))": "'fadd' needs a float of 16, 32, 64 or 128 bits, not 8",
    "(set $a, (fpextend D0))": "'fpextend' cannot make 16 bits out of 32",
    "(set $a, (rounded $b, (fsqrt $b)))": "$b has 16 bits, but 'rounded' needs 3",
    "(set $a, (trunc (v4i8 D0)))": "'trunc' cannot take the vector 'D0'",
    "(local $b, 1)": "$b already names an operand or a local",
    "(when $b, (local $x, $b)), (set $a, $x)": "there is no operand or local named $x",
    "(repeat $i, $b, (trap))": "a loop's count is a number or (umin value, number)",
    "(repeat $i, 2, (set $a, $i))": "setting $a must come after the loop",
    "(repeat $i, 2, (set $i, 0))": "$i cannot be set",
    "(set $a, " + "(add_overflow $b, $b, " * 90 + "1" + ")" * 91: "nested too deeply",
    "(repeat $i, 2000, (repeat $j, 2000, (trap)))": "more than 1,000,000 operations",
}


def test_mistakes_are_located_and_plain(tmp_path):
    for effects, message in MISTAKES.items():
        with pytest.raises(InputError) as error:
            _ = extended_toy(tmp_path, f"{NEW}, Semantics<[{effects}]>;").semantics
        assert error.value.message.startswith("in the semantics of 'NEW': ")
        assert message in error.value.message
        assert (error.value.place.path, error.value.place.line) == (
            str(tmp_path / "extended.td"),
            2,
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{NEW}, SemanticsOf<(ADDI $a, $k, 1)>;", "of 'ADDI' cannot be a 'value'"),
        ("def : NaNBoxing<Byte, Word>;", "each 'Byte' must be the low part of a 'Word'"),
        ("def F : PrivateRegister<8>; def : FloatingPoint { let Flags = F; }", "Register<5>"),
    ],
)
def test_records_that_do_not_fit(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        _ = extended_toy(tmp_path, text).semantics


def test_where_a_meaning_comes_from(tmp_path):
    target = extended_toy(
        tmp_path,
        f"""{NEW};
        def : Pat<(xor Word:$b, value:$k), (NEW Word:$b, value:$k)>;
        def ADDE : Three<98>, Selects<(set Word:$a, (adde Word:$b, Word:$c))>;
        def TWICE : One<96, (outs Word:$a), (ins)>, SemanticsOf<(ADDI $a, $a, 2)>;
        def ODD : Three<95>, SemanticsOf<(ADDE $a, $b, $c)>;
        def : InstructionSemantics<LI, [(set $a, (add $k, 1))]>;
        def : InstructionSemantics<MYSTERY, [(set R3, 93), (host_call)]>;
        """,
    )
    assert meaning(target, "NEW").message == "it has neither Semantics nor a Pattern"
    assert "carry" in meaning(target, "ADDE").message
    assert "what 'ADDE' does" in meaning(target, "ODD").message
    assert meaning(target, "LI").is_declared and not meaning(target, "ADDI").is_declared
    assert run(target, "li r0, 4; twice r0; mystery").exit_status == 7


def test_atomic_patterns(tmp_path):
    target = extended_toy(
        tmp_path,
        """def NAND : Three<98>, Selects<(set Word:$a, (atomic_load_nand_i8 $b, $c))>;
           def CAS : Three<97>, Selects<(set Word:$a, (atomic_cmp_swap_i16 $b, $c, 9))>;""",
    )
    start = "li r1, 0x1000; li r2, 6; st r2, r1, 0; "
    for text, status in [
        ("nand r0, r1, r2", 6),
        ("nand r0, r1, seven; ld r0, r1, 0", 0xF9),
        ("cas r0, r1, r2; ld r0, r1, 0", 9),
        ("cas r0, r1, seven; ld r0, r1, 0", 6),
    ]:
        assert run(target, start + text + "; li r3, 93; host").exit_status == status


def test_deep_effects(tmp_path):
    effects = "(when $k, " * 45 + "(set $a, " + "(add 1, " * 45 + "$k" + ")" * 91
    target = extended_toy(tmp_path, f"{NEW}, Semantics<[{effects}]>;")
    assert run(target, "new r0, r0, 5; li r3, 93; host").exit_status == 50


def test_widths_flow_down_from_the_place_that_is_set(tmp_path):
    effects = "(set D0, (mul (sext $b), $k)), (set $a, (sextloadi16 $b))"
    target = extended_toy(tmp_path, f"{NEW}, Semantics<[{effects}]>;")
    product, load = [effect.values[1] for effect in meaning(target, "NEW").effects]
    assert [child.type for child in product.children] == [32, 32]
    assert (load.operation, load.type) == (op.LOAD, 16)


@pytest.mark.parametrize("defines", [(), ("BIG",)])
def test_accesses_of_odd_and_great_widths(tmp_path, defines):
    effects = """(store (concat (of_width 72, 0x0405), (i16 0x0607)), $b),
                 (set $a, (trunc (srl (of_width 88, (load $b)), 8)))"""
    target = extended_toy(tmp_path, f"{NEW}, Semantics<[{effects}]>;", *defines)
    last = 10 if defines else 0
    text = f"li r1, 0x1000; new r0, r1, 0; new r2, r1, 0; ldb b0, r1, {last}; adc r0, r0, r2"
    assert run(target, text + "; li r3, 93; host").exit_status == 7 + 6


def test_names_of_a_description_stay_out_of_generated_code(tmp_path):
    name = "x*/ \\\\n}; import os #"
    text = f"""def "{name}" : PrivateRegister<16>;
        defvar odd = !cast<PrivateRegister>("{name}");
        {NEW}, Semantics<[(set odd, $k), (set $a, odd)]>;"""
    target = extended_toy(tmp_path, text)
    assert run(target, "new r0, r0, 9; new r0, r0, 1; li r3, 93; host").exit_status == 9
