"""What a release offered still works: its calls, its flags, its prelude and its examples."""

import json
import re

import pytest
from interface import surface
from interface.record import RECORD, RELEASES, breaks

import targetsmith

SECTIONS = "selection abi assembly linking board semantics front_end constraints gcc".split()
DESCRIPTIONS = [
    path
    for path in sorted(RELEASES.rglob("*.td"))
    if re.search(r'^include "targetsmith/', path.read_text(), re.M)
]
FUNCTION = """
int limit;
int sum(const int *items, int count) {
  int total = 0;
  while (count-- && total < limit) total += *items++;
  return total;
}"""


def test_nothing_that_was_recorded_is_broken():
    found = breaks(json.loads(RECORD.read_text()), surface.everything())
    assert found == [], "if this is meant, run `make record ARGS=--break`"


@pytest.mark.parametrize(
    ("new", "is_broken"),
    [
        ("a b=1 * c=2", False),
        ("a b=1 d=3 * c=2 e=4", False),
        ("a=0 b=1 c=2", False),
        ("a b=1", True),
        ("z b=1 * c=2", True),
        ("a b=5 * c=2", True),
        ("a b * c=2", True),
        ("a d=3 b=1 * c=2", True),
        ("a * b=1 c=2", True),
        ("a b=1 * c=2 d", True),
    ],
)
def test_which_changes_break_a_call(new, is_broken):
    assert bool(breaks({"f()": "a b=1 * c=2".split()}, {"f()": new.split()})) == is_broken


def test_which_changes_break_a_command():
    old = {"cc": {"-o": "value"}}
    assert not breaks(old, {"cc": {"-o": "value", "-c": ""}, "ld": {}})
    assert all(breaks(old, new) for new in ({}, {"cc": {}}, {"cc": {"-o": ""}}))


@pytest.mark.parametrize("path", DESCRIPTIONS, ids=lambda path: str(path.relative_to(RELEASES)))
def test_a_released_description_loads_whole_and_compiles(path, tmp_path):
    target = targetsmith.load_target(path)
    for section in SECTIONS:
        getattr(target, section)
    assert not target.selection.skipped
    source = tmp_path / "sum.c"
    source.write_text(FUNCTION)
    settings = targetsmith.Settings(verify=True)
    code = targetsmith.compile_file(source, target, settings, output="object")
    assert code.startswith(b"\x7fELF") and b"\0sum\0" in code


def test_there_are_released_descriptions():
    assert {"mac", "spark"} < {path.stem for path in DESCRIPTIONS}
