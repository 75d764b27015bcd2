"""The guide "From prototype to LLVM", followed; and the C++ printer that it builds, beside ours."""

import shutil
from random import Random

import oracles
import pytest
import tutorials
from mc.harness import random_instructions
from targets import test_plugin

from targetsmith import load_target
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.printer import Printer

GUIDE = oracles.ROOT / "docs" / "to-llvm.md"
EXAMPLE = test_plugin.EXAMPLE
installed = test_plugin.installed


def spelt(target, each):
    """As myriscvx-print reads an instruction."""
    pairs = zip(each.instruction.operands, each.operands, strict=True)
    words = [
        str(value) if operand.immediate else target.registers[value].name
        for operand, value in pairs
    ]
    return " ".join([each.instruction.name, *words])


def samples(target):
    """Of all that has an AsmString, with the operands that aliases fix."""
    number = {register.name: register.number for register in target.registers}
    named = {instruction.name: instruction for instruction in target.instructions}
    return [
        *random_instructions(target, Random(0), 200),
        MCInstruction(named["PseudoCALL"], [64]),
        MCInstruction(named["PseudoLI"], [number["A0"], 1 << 20]),
        MCInstruction(named["PseudoLA"], [number["A0"], 4096]),
        *[
            MCInstruction(named[name], [number[first], number[second], value])
            for name in ("ADDI", "JALR")
            for first in ("ZERO", "RA", "A0")
            for second in ("ZERO", "RA", "A0")
            for value in (0, 1)
        ],
    ]


def test_llvm_prints_every_instruction_as_we_do(tmp_path, monkeypatch):
    oracles.tool("cmake"), oracles.tool("g++")
    monkeypatch.setenv("LLVM_21", str(oracles.llvm_21("lib/cmake/llvm").parents[2]))
    shutil.copytree(EXAMPLE, tmp_path / "a folder" / "examples" / "myriscvx")
    tutorials.follow(GUIDE, tmp_path / "a folder")
    program = tmp_path / "a folder" / "build" / "printer" / "myriscvx-print"

    target = load_target("myriscvx64")
    instructions = samples(target)
    assert {each.instruction.number for each in instructions} == set(target.assembly.printed_forms)
    printer = Printer(target)
    ours = ["\t" + printer.text(each) for each in instructions]
    lines = "".join(spelt(target, each) + "\n" for each in instructions)
    assert oracles.call(program, input=lines).splitlines() == ours
    aliases = {"nop", "li", "mv", "not", "neg", "beqz", "bnez", "j", "ret", "jr"}
    assert aliases <= {line.split()[0] for line in ours}


@pytest.mark.parametrize(
    ("language", "name"), [("cmake", "CMakeLists.txt"), ("cpp", "MYRISCVXInstPrinter.cpp")]
)
def test_the_guide_quotes_the_example(language, name):
    [quoted] = [
        each[3] for each in tutorials.BLOCK.findall(GUIDE.read_text()) if each[0] == language
    ]
    assert quoted in (EXAMPLE / "llvm" / name).read_text()
