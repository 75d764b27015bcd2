"""The bundled descriptions: beside LLVM, and damaged."""

import random
import re
import shutil
from pathlib import Path

import pytest
from oracles import ROOT, call, llvm_21

from targetsmith import InputError, load_target, registered_targets
from targetsmith.support.errors import Place

INCLUDE = ROOT / "src" / "targetsmith" / "include"
BUNDLED = {e.name: e for e in registered_targets()[0] if "targetsmith" in Path(e.path).parts}
SECTIONS = ("selection", "abi", "assembly", "semantics", "front_end")
CORE = "name features registers classes instructions transforms spaces nop host_calls".split()


@pytest.mark.parametrize("action", ["register-info", "instr-info", "asm-writer"])
@pytest.mark.parametrize("name", BUNDLED)
def test_llvm_tblgen_accepts_it(name, action):
    tblgen, prelude = llvm_21("bin/llvm-tblgen"), llvm_21("include")
    output = call(tblgen, f"-gen-{action}", "-I", prelude, "-I", INCLUDE, BUNDLED[name].path)
    assert "TableGen'erated" in output


def test_llvm_tblgen_accepts_our_prelude():
    assert "def ADD {" in call(llvm_21("bin/llvm-tblgen"), "-I", INCLUDE, BUNDLED["riscv32"].path)


def test_both_preludes_give_the_same_model():
    ours, theirs = load_target("riscv64"), load_target("riscv64", include_dirs=[llvm_21("include")])
    assert ours.key != theirs.key
    for part in (*CORE, *SECTIONS):
        assert getattr(ours, part) == getattr(theirs, part), part


def damage(text, choose):
    """Replace a word or a number by another, so that most of the results still parse."""
    code = re.sub(r"//.*", lambda comment: " " * len(comment[0]), text)
    form = choose.choice([r"(?<=\$)\w+", r"\b\d\w*", r"(?<=[(<])[A-Za-z]\w+", r"(?<=, )[\w:$]+"])
    words = list(re.finditer(form, code))
    if not words:
        return text[: choose.randrange(len(text))]
    old = choose.choice(words)
    new = choose.choice([choose.choice(words)[0]] * 6 + ["0", "-1", "?", "1000000000000", "(ops)"])
    return text[: old.start()] + new + text[old.end() :]


def check_damaged(folder, seed):
    choose = random.Random(seed)
    shutil.copytree(INCLUDE / "targetsmith", folder / "targetsmith")
    path = choose.choice(sorted((folder / "targetsmith").glob("*/*.td")))
    path.write_text(damage(path.read_text(), choose))
    users = [name for name in sorted(BUNDLED) if name.startswith(path.parent.name)]
    errors = []
    try:
        target = load_target(choose.choice(users or sorted(BUNDLED)), include_dirs=[folder])
    except InputError as error:
        errors.append(error)
    for section in () if errors else SECTIONS:
        try:
            getattr(target, section)
        except InputError as error:
            errors.append(error)
    for error in errors:
        assert isinstance(error.place, Place) and error.place.line > 0, error
    return bool(errors)


def test_damage_gives_located_errors(tmp_path):
    refused = [check_damaged(tmp_path / str(seed), seed) for seed in range(20)]
    assert sum(refused) >= 4
