"""C runs on a CPU that needs a register for every frame access, and has no move.

ALL_PROGRAMS=1 runs all the portable programs on each form of it.
"""

import os
from pathlib import Path

import pytest
from portable import PROGRAMS, check_program, program

import targetsmith

CASES = [("PLAIN", "frames"), ("ONE_GATE", "pressure"), ("FIXED_REGISTERS", "varargs")]
if os.environ.get("ALL_PROGRAMS"):
    CASES = [(form, path.stem) for form, _ in CASES for path in PROGRAMS]


@pytest.mark.parametrize(("form", "name"), CASES)
def test_c_runs(form, name):
    target = targetsmith.load_target(Path(__file__).with_name("lean.td"), defines=[form])
    check_program(program(name), target)
