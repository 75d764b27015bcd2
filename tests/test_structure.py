"""The rules that hold the source tree together."""

import ast
import re

import pytest
from oracles import ROOT

import targetsmith

PACKAGE = ROOT / "src" / "targetsmith"
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE)

MAY_IMPORT = {
    "support": set(),
    "tablegen": {"support"},
    "ir": {"support"},
    "target": {"support", "tablegen"},
    "targets": {"support", "target"},
    "mc": {"support", "target"},
    "codegen": {"support", "ir", "target", "mc"},
    "sim": {"support", "target", "mc"},
    "export": {"support", "tablegen", "target"},
    "driver": {"support", "ir", "target", "mc", "codegen", "sim"},
}
MAY_IMPORT["workbench"] = set(MAY_IMPORT) - {"targets"}
MAY_IMPORT["cli"] = set(MAY_IMPORT) - {"targets"}


def package_of(path):
    return path.relative_to(PACKAGE).parts[0]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_go_one_way(package):
    imported = set()
    for path in MODULES:
        if package_of(path) == package:
            imported.update(
                re.findall(r"^\s*(?:from|import) targetsmith\.(\w+)", path.read_text(), re.M)
            )
    assert imported - {package} <= MAY_IMPORT[package]


def test_every_package_has_its_place():
    assert {package_of(path) for path in MODULES} == set(MAY_IMPORT)


def described_names():
    """What the bundled descriptions call their targets, registers and instructions."""
    entries = targetsmith.registered_targets()[0]
    targets = [targetsmith.load_target(entry.name) for entry in entries]
    registers = {
        name for t in targets for each in t.registers for name in (each.name, *each.spellings)
    }
    return (
        {entry.name for entry in entries},
        registers,
        {i.name for t in targets for i in t.instructions},
    )


def test_generic_code_names_no_target_register_or_opcode():
    from targetsmith.target.operations import NAMES

    targets, registers, instructions = described_names()
    families = re.compile(
        "|".join([*targets, r"risc-?v", "mips", "myriscvx", r"\brv(32|64)"]), re.I
    )
    generic_words = {name.upper() for name in NAMES.values()} | {
        "MIN",
        "MAX",
        "LL",
        "DI",
    }  # as in C, ld and GCC
    words = {name for name in registers if re.fullmatch(r"\$?[a-zA-Z]+\d+", name)}
    words |= {name for name in instructions - generic_words if len(name) > 1}
    found = []
    for path in MODULES:
        if package_of(path) != "targets":
            text = path.read_text()
            found += [(path.name, match[0]) for match in families.finditer(text)]
            strings = [n.value for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Constant)]
            found += [(path.name, value) for value in strings if value in words]
    assert found == []


def test_required_passes_come_in_an_order_that_works():
    from targetsmith.codegen.pipeline import PIPELINE

    names = [each.name for each in PIPELINE]
    assert len(set(names)) == len(names)
    required = [each.name for each in PIPELINE if each.required]
    on_the_graph = ["legalize", "expand", "words", "loops", "select"]
    assert required == [*on_the_graph, "allocate", "frame", "branches", "accumulator", "gaps"]


@pytest.mark.parametrize("level", ["0", "2"])
def test_the_same_input_gives_the_same_bytes(level, tmp_path):
    import os
    import sys

    from oracles import call

    command = [sys.executable, "-m", "targetsmith", "cc", f"-O{level}", "-S", "-o", "-"]
    program = ROOT / "tests" / "programs" / "control.c"
    outputs = {call(*command, program, env={**os.environ, "PYTHONHASHSEED": s}) for s in "12"}
    assert len(outputs) == 1
