import pytest
from target.harness import describe, instruction, refusal, step_text

from targetsmith import load_target
from targetsmith.target.model import NONE, Field


@pytest.mark.parametrize(
    ("kind", "bits", "expected"),
    [
        ("SignedImmediate<i16, 6>", "5-0", (-32, 31, 1, True)),
        ("SignedImmediate<i16, 12>", "5-0", (-32, 31, 1, True)),
        ("UnsignedImmediate<i16, 4>", "5-0", (0, 15, 1, False)),
        ("Operand<i16>", "15-0", (-32768, 65535, 1, False)),
        ("Operand<i16>", "7-0", (0, 255, 1, False)),
        ("BranchTarget<1>", "7-0", (-256, 254, 2, True)),
        ("Operand<i16>, ImmediateFormat<false, 2> { let Bias = 1; }", "2-0", (1, 29, 4, False)),
        (
            "Operand<i16>, ImmLeaf<i16, [{ return isShiftedInt<6, 2>(Imm); }]>",
            "7-2",
            (-128, 124, 4, True),
        ),
        ("Operand<i16>, ImmLeaf<i16, [{ return isPowerOf2_32(Imm); }]>", "3-0", (0, 15, 1, False)),
    ],
)
def test_an_immediate_takes_what_its_field_and_its_test_allow(tmp_path, kind, bits, expected):
    kind += "" if kind.endswith("}") else ";"
    text = f"""def kind : {kind}
      def I : Real<(outs), (ins kind:$k)> {{ bits<16> k; let Inst{{{bits}}} = k{{{bits}}}; }}"""
    assert instruction(describe(tmp_path, text), "I").operands[0].immediate[:4] == expected


def test_scattered_bits_become_runs():
    branch = instruction(load_target("riscv32"), "BEQ")
    assert (branch.width, branch.size, branch.fixed_bits, branch.fixed_mask) == (
        32,
        4,
        0x63,
        0x707F,
    )
    offset = branch.operands[2]
    assert offset.fields == (Field(10, 7, 1), Field(0, 8, 4), Field(4, 25, 6), Field(11, 31, 1))
    assert offset.immediate[:5] == (-4096, 4094, 2, True, 1) and offset.immediate.pc_relative


def test_compound_operands_are_flattened(tmp_path):
    target = describe(
        tmp_path,
        """def memory : Operand<i16>, PackedParts<[3, 6]> {
             let MIOperandInfo = (ops G:$base, simm6);
           }
           def PACKED : Real<(outs), (ins memory:$at)> { bits<9> at; let Inst{12-4} = at; }
           def NAMED : Real<(outs), (ins (memory $b, $o):$at)> {
             bits<3> b; bits<6> o; let Inst{2-0} = b; let Inst{13-8} = o;
           }""",
    )
    found = [(each.name, each.fields) for i in target.instructions for each in i.operands]
    assert found == [
        ("at.base", (Field(0, 10, 3),)),
        ("at.1", (Field(0, 4, 6),)),
        ("b", (Field(0, 0, 3),)),
        ("o", (Field(0, 8, 6),)),
    ]


def test_constraints_and_implicit_registers(tmp_path):
    target = describe(
        tmp_path,
        """def I : Real<(outs G:$d, G:$t), (ins G:$s), [(set G:$d, (not G:$s)), (implicit FLAGS)]> {
             let Constraints = "$s = $d, @earlyclobber $t";
             let Uses = [LO];
             let Size = 2;
             bits<3> s; bits<3> t; let Inst{2-0} = s; let Inst{5-3} = t;
           }""",
    )
    found = instruction(target, "I")
    assert [(o.tied_to, o.early_clobber, o.fields) for o in found.operands] == [
        (NONE, False, (Field(0, 0, 3),)),
        (NONE, True, (Field(0, 3, 3),)),
        (0, False, ()),
    ]
    names = [target.registers[n].name for n in found.implicit_defs + found.implicit_uses]
    assert (names, found.width, found.size) == (["FLAGS", "LO"], 16, 2)


def test_a_pseudo_takes_after_its_expansion(tmp_path):
    target = describe(
        tmp_path,
        """def JUMP : Real<(outs G:$link), (ins label:$to)>, Cycles<3> {
             bits<3> link; bits<8> to; let Inst{2-0} = link; let Inst{10-3} = to;
           }
           def WAIT : Real<(outs), (ins)> { let Defs = [FLAGS]; }
           def INNER : Op<(outs), (ins label:$a)>, PseudoInstExpansion<(JUMP R7, label:$a)> {
             let isCodeGenOnly = true;
           }
           def OUTER : Op<(outs), (ins label:$b)>, Expansion<[(WAIT), (INNER $b)]>;
           def : InstructionCycles<[WAIT], 10>;""",
    )
    outer = instruction(target, "OUTER")
    assert [step_text(target, step) for step in outer.expansion] == ["WAIT", "JUMP R7 $0"]
    assert (outer.size, outer.cycles, outer.width, outer.has_syntax) == (8, 13, 0, True)
    assert {target.registers[each].name for each in outer.implicit_defs} == {"FLAGS", "R7"}
    reach = outer.operands[0].immediate
    assert (reach.minimum, reach.maximum, reach.pc_offset) == (-256, 254, 4)


def test_reasons_for_being_unavailable(tmp_path):
    target = describe(
        tmp_path,
        """def A : Real<(outs), (ins)>, Requires<[HasFast]>;
           def B : Real<(outs), (ins)>;
           def : Disable<[B]>;
           def C : Op<(outs), (ins)>, PseudoInstExpansion<(B)>;
           def D : Instruction { let OutOperandList = (outs); let InOperandList = (ins); }
           def Odd : Predicate<"MF->getFunction().hasOptSize()">;
           def E : Real<(outs), (ins)>, Requires<[Odd]>;""",
    )
    assert [each.unavailable for each in target.instructions] == [
        "needs the feature 'fast'",
        "is disabled",
        "stands for 'B', which is disabled",
        "has no encoding: give it a field named Inst",
        "needs the predicate 'Odd', which cannot be evaluated",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def I : Real<(outs), (ins i16imm:$k)>;", "$k of 'I' has no bits"),
        ("def I : Real<(outs G:$d), (ins)>;", "$d of 'I' has no bits"),
        ("def I : Real<(outs), (ins)> { bits<3> rd; let Inst{2-0} = rd; }", "no operand is named"),
        ("def I : Real<(outs G:$d), (ins)> { bits<2> d; let Inst{1-0} = d; }", "'R0' and 'R4'"),
        (
            "def I : Real<(outs), (ins simm6:$k)> { bits<6> k; let Inst{1-0} = k{5, 3}; }",
            "bit 4 of $k",
        ),
        ("def I : Real<(outs), (ins)> { let Size = 8; }", "not its Size of 8"),
        ("def I : Real<(outs), (ins)> { let Size = 2; let Inst{20} = 1; }", "not its Size of 2"),
        ("def I : Op<(outs G:$a), (ins G:$a)>;", "two operands named $a"),
        ("def I : Op<(outs G), (ins)>;", "needs a name"),
        ("def I : Op<(ins), (outs)>;", "must be (outs ...)"),
        ("def I : Op<(outs simm6:$k), (ins)>;", "must be a register"),
        ('def I : Op<(outs G:$d), (ins)> { let Constraints = "$d = $x"; }', "no operand named $x"),
        ('def I : Op<(outs G:$d), (ins)> { let Constraints = "d"; }', "is neither"),
        ("def I : Op<(outs), (ins)>, PseudoInstExpansion<(I)>;", "never ends"),
        ("def I : Op<(outs), (ins simm6:$k)>; def : Nop<(I 32)>;", "does not take the value 32"),
        ("def I : Op<(outs), (ins G:$r)>; def : Nop<(I F0)>;", "'F0' is not one"),
        ("def I : Op<(outs), (ins G:$r)>; def : Nop<(I)>;", "has 1 operands, not 0"),
        ("def : MemorySpace<i16, 0x8000, 0x9000>;", "does not lie within"),
    ],
)
def test_mistakes_are_located(tmp_path, text, message):
    assert message in refusal(tmp_path, text)
