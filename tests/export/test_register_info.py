"""`-gen-register-info`, beside llvm-tblgen and through LLVM's own iterators."""

import re
from pathlib import Path

import oracles
import pytest
from export.random_targets import target
from tablegen.harness import evaluate, failure, llvm_tblgen

from targetsmith.cli.main import main
from targetsmith.export.llvm import REGISTER_INFO_CLASSES, register_info
from targetsmith.tablegen import load
from targetsmith.tablegen.loading import BUNDLED_INCLUDES
from targetsmith.target.registers import RegisterBank
from targetsmith.target.registers.inference import ClassGraph

DESCRIPTIONS = sorted(
    path for path in Path(BUNDLED_INCLUDES, "targetsmith").glob("*.td") if path.name[0].islower()
)
INTRINSICS = (
    "class IntrinsicProperty; class Intrinsic; class Fusion; defvar IIT_RetNumbers = [[0]];\n"
)
"""llvm-tblgen asks for these, and our prelude has no use for them."""


def test_generated_register_files_give_llvms_bytes():
    compared = 0
    for seed in range(40):
        text = INTRINSICS + target(seed)
        reference = llvm_tblgen("-gen-register-info", "-I", BUNDLED_INCLUDES, text=text)
        if reference.returncode == 0:
            assert register_info(evaluate(text)) == {"": reference.stdout}, f"seed {seed}"
            compared += 1
        else:
            assert f":{failure(evaluate(text), register_info).place.line}:" in reference.stderr
    assert compared > 30


@pytest.mark.parametrize("path", DESCRIPTIONS, ids=lambda path: path.stem)
def test_our_targets_give_llvms_bytes_on_its_prelude(path, capsys):
    arguments = ["-gen-register-info", f"-I{oracles.llvm_21('include')}", str(path)]
    reference = llvm_tblgen(*arguments, "-I", BUNDLED_INCLUDES)
    assert main(["tblgen", "--lazy", *arguments]) == 0
    assert capsys.readouterr().out == reference.stdout


def test_release_22_has_five_files_and_a_prelude_of_its_own(tmp_path):
    tblgen = oracles.tool("llvm-tblgen-22")
    prelude = Path(tblgen).resolve().parent.parent / "include"
    (tmp_path / "toy.td").write_text(re.sub(r'"\+\w+", ', "", target(3)))
    arguments = ["-gen-register-info", f"-I{prelude}", str(tmp_path / "toy.td"), "-o"]
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    oracles.call(tblgen, *arguments, theirs / "Gen.inc")
    assert main(["tblgen", "--lazy", "--llvm-version=22", *arguments, str(ours / "Gen.inc")]) == 0
    expected = {path.name: path.read_text() for path in theirs.iterdir()}
    assert len(expected) == 5
    assert {path.name: path.read_text() for path in ours.iterdir()} == expected


def walk(records):
    bank = RegisterBank(records)
    classes = [node.register_class for node in ClassGraph(bank).nodes]
    for register in bank.registers:
        parts = [f"{part}@{register.index_of[part].number}" for part in register.sub_registers]
        words = [register, f"{register.encoding}:", *parts, "in", *register.super_registers]
        words += ["units", *register.units, "classes"]
        yield " ".join(map(str, words + [each for each in classes if register in each]))


def test_llvms_iterators_find_our_registers_in_our_tables(tmp_path):
    compiler, include, lib = oracles.tool("g++"), oracles.llvm_21("include"), oracles.llvm_21("lib")
    everything = [load(path, only=REGISTER_INFO_CLASSES) for path in DESCRIPTIONS]
    by_tables = {
        register_info(records)[""]: records for records in [*everything, evaluate(target(2))]
    }
    for tables, records in by_tables.items():
        (tmp_path / "tables.inc").write_text(tables)
        initialize = re.search(r"Init\w+MCRegisterInfo", tables)[0]
        oracles.call(
            *[compiler, "-std=c++17", "-fno-rtti", f"-I{include}", f"-I{tmp_path}"],
            *['-DTABLES="tables.inc"', f"-DINITIALIZE={initialize}"],
            *[Path(__file__).with_name("walk_registers.cpp"), "-o", tmp_path / "walk"],
            *[f"-L{lib}", "-lLLVMMC", "-lLLVMSupport", "-lLLVMDemangle"],
        )
        assert oracles.call(tmp_path / "walk").splitlines() == list(walk(records))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def Toy : Target { let InstructionSet = Instructions; }", "", "class 'Target'"),
        ("def Instructions", "def Other : Target; def Instructions", "two records"),
        ("def Saved", 'def "a; b()"', "cannot be a name in C++"),
        ('def All : RegisterClass<"Toy"', 'def All : RegisterClass<"} x {"', "no name in C++"),
    ],
)
def test_what_cannot_be_written_is_refused(old, new, words):
    assert words in failure(evaluate(target(0).replace(old, new)), register_info).message
