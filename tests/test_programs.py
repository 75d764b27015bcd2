"""The portable programs, on every registered target and on the example CPUs.

Each CPU runs a few of them, and each is run by some CPU. ALL_PROGRAMS=1 runs all on all, at -O0
and at -O2.
"""

import os

import pytest
from oracles import ROOT, call, tool
from portable import PROGRAMS, check_program

import targetsmith

CPUS = {entry.name: entry.name for entry in targetsmith.registered_targets()[0]}
CPUS["pairs8"] = ROOT / "examples" / "pairs8" / "pairs8.td"
CPUS["word16"] = ROOT / "examples" / "harvard" / "word16.td"
CPUS["acc8"] = ROOT / "examples" / "accumulator" / "acc8.td"
STRIDE = 1 if os.environ.get("ALL_PROGRAMS") else 7

CASES = [
    pytest.param(path, cpu, level, id=f"{name}-{path.stem}-O{level}")
    for place, (name, cpu) in enumerate(CPUS.items())
    for path, level in [(path, level) for path in PROGRAMS for level in "02"][
        place % STRIDE :: STRIDE
    ]
]


@pytest.mark.parametrize(("path", "cpu", "level"), CASES)
def test_a_program_prints_what_it_should(path, cpu, level):
    check_program(path, cpu, level)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_the_host_prints_the_same(path, tmp_path):
    call(tool("cc"), "-w", path, "-o", tmp_path / "program")
    assert call(tmp_path / "program") == path.with_suffix(".expected").read_text()
