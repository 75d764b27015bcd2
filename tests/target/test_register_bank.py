"""The register bank, on a register file with every kind of overlap."""

import pytest
from tablegen.harness import evaluate, failure

from targetsmith.target.registers import RegisterBank, Sizes

PRELUDE = """
include "llvm/Target/Target.td"
def lo : SubRegIndex<8>;
def hi : SubRegIndex<8, 8>;
def first : SubRegIndex<16>;
def second : SubRegIndex<16, 16>;
foreach n = [0, 1, 10] in {
  def L # n : Register<"l" # n>;
  def H # n : Register<"h" # n>;
  def R # n : RegisterWithSubRegs<"r" # n, [!cast<Register>("L" # n), !cast<Register>("H" # n)]>,
              DwarfRegNum<[n]> {
    let SubRegIndices = [lo, hi];
    let CoveredBySubRegs = true;
    let HWEncoding = n;
  }
}
"""
MACHINE = """
def Big : HwMode<"+big", []>;
def Word : ValueTypeByHwMode<[DefaultMode, Big], [i16, i32]>;
def Words : RegisterClass<"", [Word], 16, (add R1, R0, R10)> {
  let RegInfos = RegInfoByHwMode<[DefaultMode, Big], [RegInfo<16, 16, 16>, RegInfo<32, 32, 8>]>;
}
def Pairs : RegisterTuples<[first, second], [(add R0, R1), (add R1, R10)]>;
def Doubles : RegisterClass<"", [i32], 16, (add Pairs)>;
def ZERO : Register<"zero"> { let isConstant = true; }
def FLAGS : Register<"flags">, DwarfRegAlias<R10>;
def CARRY : Register<"carry"> { let Aliases = [FLAGS]; }
def Saved : CalleeSavedRegs<(add R1, L0, H0)> { let OtherPreserved = (add L10); }
"""


def make(text):
    return RegisterBank(evaluate(PRELUDE + text))


@pytest.fixture(scope="module")
def bank():
    return make(MACHINE)


def names(things):
    return " ".join(thing.name for thing in things)


def test_registers_are_in_llvms_order(bank):
    assert names(bank.registers) == "CARRY FLAGS ZERO H0 H1 H10 L0 L1 L10 R0 R1 R10 R0_R1 R1_R10"
    assert [register.number for register in bank.registers] == list(range(1, 15))


def test_parts_and_their_indices(bank):
    pair = bank.register("R1_R10")
    assert names(pair.sub_registers) == "R1 L1 H1 R10 L10 H10"
    index = pair.index_of[bank.register("H10")]
    assert (index.name, index.offsets[0], index.sizes[0]) == ("second_then_hi", 24, 8)
    assert names(bank.register("L1").super_registers) == "R1 R0_R1 R1_R10"
    assert (pair.encoding, pair.dwarf_numbers) == (1, [])


def test_registers_overlap_exactly_where_they_share_a_unit(bank):
    assert names(bank.aliases(bank.register("R0"))) == "H0 L0 R0_R1"
    assert names(bank.aliases(bank.register("FLAGS"))) == "CARRY"
    for one in bank.registers:
        sharing = [other for other in bank.registers if set(one.units) & set(other.units)]
        assert bank.aliases(one) == [other for other in sharing if other is not one]


def test_classes_by_mode(bank):
    words = bank.register_class("Words")
    assert bank.modes.names == ["DefaultMode", "Big"]
    assert names(words.members) == "R1 R0 R10"
    assert [names(types) for types in words.types] == ["i16", "i32"]
    assert words.sizes == [Sizes(16, 16, 16), Sizes(32, 32, 8)]
    assert names(bank.classes_of(bank.register("R0_R1"))) == "Doubles"


def test_a_dwarf_alias_shares_the_number(bank):
    assert bank.register("FLAGS").dwarf_numbers == [10]


def test_a_call_preserves_parts_covered_wholes_and_constants(bank):
    saved = bank.convention("Saved")
    assert names(saved.saved) == "R1 L0 H0"
    assert names(saved.preserved) == "ZERO H0 H1 L0 L1 L10 R0 R1 R0_R1"
    assert saved.mask == 0b10_1111_1011_1000


def test_nesting_has_a_limit():
    text = """def X0 : Register<"">; foreach n = 1...200 in { def x # n : SubRegIndex<8>;
        def X # n : RegisterWithSubRegs<"", [!cast<Register>("X" # !sub(n, 1))]> {
          let SubRegIndices = [!cast<SubRegIndex>("x" # n)]; } }"""
    assert "more than 100 deep" in failure(text, make).message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('def X : RegisterWithSubRegs<"x", [R0]>;', "1 SubRegs, and 0 SubRegIndices"),
        ('def X : RegisterWithSubRegs<"x", [R0, R1]> { let SubRegIndices = [lo, lo]; }', "twice"),
        ('def X : Register<"x"> { let SubRegs = [X]; let SubRegIndices = [lo]; }', "of itself"),
        ('def X : RegisterClass<"", [i8], 8, (add lo)>;', "no register"),
        ('def X : RegisterClass<"", [], 8, (add R0)>;', "needs a type"),
        ('def X : RegisterClass<"", [i8], 8, (sequence "R%u", 0, 2)>;', "no record 'R2'"),
        ('def X : RegisterClass<"", [i8], 8, (add R0)> { let AltOrders = [(add R1)]; }', "member"),
        ("def X : RegisterTuples<[lo], [(add R0)]>;", "two sets or more"),
        (
            'def X : RegisterTuples<[lo, hi], [(add R0), (add R1)]>; def R0_R1 : Register<"">;',
            "R0_R1",
        ),
    ],
)
def test_errors_are_at_the_record(text, words):
    error = failure(text, make)
    assert words in error.message
    assert error.place.excerpt[error.place.column - 1] == "X"
