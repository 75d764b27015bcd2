import os
import pickle
import sys

import pytest
from oracles import call
from target.harness import HERE

from targetsmith import load_target
from targetsmith.support import cache
from targetsmith.target import model_cache
from targetsmith.target.storage import unpickle

CPU = """include "base.td"
include "part.td"
#ifdef MORE
def MORE : Op<(outs), (ins)>;
#endif
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("early", "late"):
        (tmp_path / name).mkdir()
    (tmp_path / "cpu.td").write_text(CPU)
    write_part(tmp_path / "late", "A")
    return tmp_path


def write_part(folder, name):
    (folder / "part.td").write_text(f"def {name} : Op<(outs), (ins)>;")
    os.utime(folder / "part.td", (0, 0))


def load(folder, **options):
    folders = [folder / "early", folder / "late", HERE]
    return load_target(folder / "cpu.td", include_dirs=folders, **options)


def names_from_disk(folder, **options):
    model_cache._loaded.clear()
    return [each.name for each in load(folder, **options).instructions]


def test_a_target_is_loaded_once_while_its_files_stay_the_same(folder):
    first = load(folder)
    assert load(folder) is first
    write_part(folder / "late", "B")
    assert load(folder).key != first.key


def test_the_key_covers_contents_absent_files_and_options(folder):
    assert names_from_disk(folder) == ["A"]
    write_part(folder / "late", "B")
    assert names_from_disk(folder) == ["B"]
    write_part(folder / "early", "C")
    assert names_from_disk(folder) == ["C"]
    assert names_from_disk(folder, defines=["MORE"]) == ["C", "MORE"]
    (folder / "early" / "part.td").unlink()
    assert names_from_disk(folder) == ["B"]


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "foreign"])
def test_a_damaged_entry_is_made_again(folder, damage):
    names_from_disk(folder)
    (entry,) = (folder / "cache" / "targetsmith" / "models").iterdir()
    data = entry.read_bytes()
    if damage == "foreign":
        cache.store("models", entry.name, pickle.dumps(range(3)))
    else:
        flipped = data[:900] + bytes([data[900] ^ 1]) + data[901:]
        entry.write_bytes({"empty": b"", "cut": data[:900], "flipped": flipped}[damage])
    assert names_from_disk(folder) == ["A"]
    assert entry.stat().st_size == len(data)


def test_a_cache_that_cannot_be_written_is_no_error(folder):
    (folder / "cache").write_text("")
    assert names_from_disk(folder) == ["A"]


@pytest.mark.parametrize("value", [len, os.getcwd, load_target, model_cache.Target])
def test_only_the_named_tuples_of_the_model_are_unpickled(value):
    with pytest.raises(pickle.UnpicklingError, match="no part of a model"):
        unpickle(pickle.dumps(value))


def test_a_warm_load_imports_no_reader():
    script = """import sys, targetsmith
target = targetsmith.load_target("riscv32")
target.selection, target.abi, target.assembly, target.semantics, target.front_end
print(*sys.modules)"""
    load_target("riscv32")
    call(sys.executable, "-c", script)
    modules = call(sys.executable, "-c", script).split()
    slow = ("targetsmith.tablegen", "targetsmith.target.reader", "importlib.metadata")
    assert [name for name in modules if name.startswith(slow)] == []
