"""`-gen-instr-info` and `-gen-asm-writer` beside llvm-tblgen. SEEDS=100 tries more descriptions."""

import os
import re
from pathlib import Path

import oracles
import pytest
from export.random_instructions import description
from mc.harness import CPUS
from tablegen.harness import evaluate, failure, llvm_tblgen

from targetsmith import load_target
from targetsmith.cli.main import main
from targetsmith.export.llvm import (
    ASM_WRITER_CLASSES,
    INSTR_INFO_CLASSES,
    asm_writer,
    instr_info,
    register_info,
)
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.printer import Printer
from targetsmith.tablegen import load
from targetsmith.tablegen.loading import BUNDLED_INCLUDES

BACK_ENDS = {instr_info: "-gen-instr-info", asm_writer: "-gen-asm-writer"}
CLASSES = (*INSTR_INFO_CLASSES, *ASM_WRITER_CLASSES)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Where toy.td and LLVM's prelude are. Empty files hide the intrinsics of LLVM's targets."""
    prelude, hiding = oracles.llvm_21("include"), tmp_path_factory.mktemp("include")
    (hiding / "llvm" / "IR").mkdir(parents=True)
    for path in prelude.glob("llvm/IR/Intrinsics?*.td"):
        (hiding / path.relative_to(prelude)).touch()
    return [str(each) for each in (hiding, prelude, Path(__file__).parent, BUNDLED_INCLUDES)]


def reference(folders, *arguments):
    return llvm_tblgen(*map(str, arguments), *[f"-I{folder}" for folder in folders])


def check_same(ours, theirs):
    assert theirs.returncode == 0, theirs.stderr
    assert ours.split("\n") == theirs.stdout.split("\n")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_generated_descriptions_give_llvms_bytes(folders, tmp_path, seed):
    path, is_odd = tmp_path / "generated.td", seed % 2
    path.write_text("#define AS_X86\n" * is_odd + description(seed, 90))
    records = load(path, folders, only=CLASSES if is_odd else None)
    check_same(instr_info(records), reference(folders, path, "-gen-instr-info"))
    for number in (0, 1):
        theirs = reference(folders, path, "-gen-asm-writer", f"-asmwriternum={number}")
        check_same(asm_writer(records, number), theirs)


@pytest.mark.parametrize(
    "flags",
    [
        "-gen-instr-info -DAS_X86 -instr-info-expand-mi-operand-info=0 -long-string-literals=0",
        "-gen-asm-writer -asmwriternum 1 --long-string-literals=false",
        "-gen-register-info --long-string-literals=0",
    ],
)
def test_options_do_what_llvms_do(folders, tmp_path, capsys, flags):
    path = tmp_path / "a b.td"
    path.write_text(description(2, 30))
    arguments = [*flags.split(), str(path)]
    assert main(["tblgen", "--lazy", *arguments, *[f"-I{folder}" for folder in folders]]) == 0
    check_same(capsys.readouterr().out, reference(folders, *arguments))


@pytest.mark.parametrize(
    "path",
    ["examples/pairs8/pairs8.td", "src/targetsmith/templates/cpu.td"],
)
def test_our_descriptions_give_llvms_bytes(folders, path):
    records = load(oracles.ROOT / path, folders, only=CLASSES)
    for back_end, flag in BACK_ENDS.items():
        check_same(back_end(records), reference(folders, oracles.ROOT / path, flag))


UNARY = "Op<(outs Low:$d), (ins Low:$a), "
LOAD = UNARY + '"", [(set Low:$d, (load Low:$a))]>'
FAULTS = [
    (asm_writer, f'def B : {UNARY}"b $c">;', "no operand named $c"),
    (asm_writer, f'def B : {UNARY}"b $ ">;', "$$ prints it"),
    (asm_writer, f'def B : {UNARY}"b ${{a">;', "$"),
    (asm_writer, 'def : InstAlias<"b", (A R0)>;', "too few operands"),
    (asm_writer, 'def : InstAlias<"b", (A R0, R9)>;', "not in the class 'Low'"),
    (instr_info, f'def B : {UNARY}""> {{ let Constraints = "$d=$a"; }}', "spaced as in"),
    (instr_info, f"def B : {LOAD} {{ let mayLoad = 0; }}", "contradicts mayLoad"),
    (instr_info, f'def B : {UNARY}"", [(set Low:$d, (not $a))]>;', "a class or a type"),
    (instr_info, "def : Pat<(not Low:$a), (A $a, $a)>;", "takes 1 operands, not 2"),
    (instr_info, 'let SchedModel = Big in def : InstRW<[], (instregex "Z")>;', "no instruction"),
]


@pytest.mark.parametrize(("back_end", "line", "words"), FAULTS)
def test_a_fault_is_refused_at_its_line_as_llvm_refuses_it(folders, back_end, line, words):
    text = f'include "toy.td"\ndef A : {UNARY}"a $d, $a">;\n{line}\n'
    error = failure(evaluate(text, include_dirs=folders, only=CLASSES), back_end)
    assert words in error.message
    assert (error.place.path, error.place.line) == ("test.td", 3)
    flags = [BACK_ENDS[back_end], *[f"-I{folder}" for folder in folders]]
    assert llvm_tblgen(*flags, text=text).returncode != 0


def test_without_llvms_prelude_the_error_says_what_to_do():
    records = evaluate('include "targetsmith/tiny16.td"')
    assert "GET_REGINFO_ENUM" in register_info(records)[""]
    for back_end in BACK_ENDS:
        assert re.search("Target.td of LLVM 21.* -I", failure(records, back_end).notes[0].message)


def test_our_printer_and_the_writer_read_an_asm_string_alike(folders, tmp_path):
    path = tmp_path / "escapes.td"
    path.write_text(
        f'include "{CPUS / "words.td"}"\n'
        "def Words : Target;\n"
        r'def ODD : OnRegister<2, 31, (ins), "{odd|odd}\\t\\{$$${rd:low}\\}">;'
    )
    target = load_target(path)
    [odd] = [each for each in target.instructions if each.name == "ODD"]
    assert Printer(target).text(MCInstruction(odd, [target.registers[-1].number])) == "odd\t{$r7}"
    assert r'"odd\t{$\000"' in asm_writer(load(path, folders, only=CLASSES))
