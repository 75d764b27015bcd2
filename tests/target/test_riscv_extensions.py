"""The text and bytes of RISC-V's extensions, beside llvm-mc."""

from random import Random

import pytest
from mc.harness import code, llvm_mc, random_instructions

from targetsmith import InputError, load_target
from targetsmith.mc import assemble_to_text, disassemble
from targetsmith.mc.printer import Printer

EXTENSIONS = ["m", "a", "f", "d", "zba", "zbb", "zbs", "zicond"]
SPELLINGS = """
fmv.s f1, f2; fneg.s f1, f2; fabs.d f1, f2; fgt.s a0, f1, f2; fge.d a0, f1, f2
fadd.s f1, f2, f3; fmadd.d f1, f2, f3, f4; fsqrt.d f1, f2; fcvt.d.s f1, f2; fcvt.d.wu f1, a0
fmv.x.s a0, f1; fmv.s.x f1, a0; flw f1, (a0); amoadd.w.aqrl a0, a1, 0(a2); lr.w a0, 0(a1)
frcsr a0; fscsr a0; fscsr a0, a1; frsr a0; fssr a0; frrm a0; fsrm a0; fsrm a0, a1; fsrmi 2
fsrmi a0, 2; frflags a0; fsflags a0; fsflags a0, a1; fsflagsi 3; fsflagsi a0, 3
csrr a0, mepc; csrw mepc, a0; csrs mie, a0; csrc mie, a0; csrw mepc, 1; csrs mie, 2; csrc mie, 3
csrrw a0, mepc, 1; csrrs a0, mie, 2; csrrc a0, mie, 3; csrr a0, 0x300 + 5; csrr a0, sptbr
rdcycle a0; rdtime a0; rdinstret a0; sfence.vma; sfence.vma a0
ror a0, a1, 3; bset a0, a1, 3; bclr a0, a1, 3; binv a0, a1, 3; bext a0, a1, 3; zext.h a0, a1
"""
ONLY_IN = {32: "rdcycleh a0; rdtimeh a0; rdinstreth a0", 64: "zext.w a0, a1; rorw a0, a1, 3"}


def extended(bits):
    return load_target(march=f"rv{bits}i_" + "_".join(EXTENSIONS))


def check(text, target):
    attributes = "-mattr=" + ",".join("+" + name for name in EXTENSIONS)
    expected = llvm_mc(text, target.name, attributes, "-show-encoding").decode().splitlines()
    assert assemble_to_text(text, target, show_encoding=True).splitlines() == expected
    assert disassemble(code(text, target), target, show_encoding=True).splitlines() == expected


@pytest.mark.parametrize("bits", [32, 64])
def test_every_instruction_and_spelling(bits):
    target = extended(bits)
    plain = Printer(target, aliases=False)
    instructions = random_instructions(target, Random(bits), 8)
    lines = [plain.text(each) for each in instructions]
    check("\n".join([*lines, SPELLINGS.strip(), ONLY_IN[bits], ""]).replace("; ", "\n"), target)


@pytest.mark.parametrize("bits", [32, 64])
def test_every_control_register_has_its_name(bits):
    target = extended(bits)
    text = "".join(f"csrrs a0, {number}, a1\n" for number in range(4096))
    named = llvm_mc(text, target.name).decode()
    assert assemble_to_text(text, target) == named
    assert code(named, target) == code(text, target)


@pytest.mark.parametrize(
    ("march", "text", "message"),
    [
        ("rv32ec", "add a0, a0, a6", "the register must be of GPR"),
        ("rv32im", "fadd.s f1, f2, f3", "needs the feature 'f'"),
        ("rv32im", "amoadd.w a0, a1, (a2)", "needs the feature 'zaamo'"),
        ("rv32gc", "fadd.s f1, f2, f3, 5", "one of: rne, rtz, rdn, rup, rmm, dyn"),
        ("rv64gc", "csrr a0, cycleh", "the operand must be"),
    ],
)
def test_what_a_variant_lacks_is_refused(march, text, message):
    with pytest.raises(InputError, match=message):
        code(text, load_target(march=march))
