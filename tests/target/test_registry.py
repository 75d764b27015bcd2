import sys

import pytest
from target.harness import HERE

from targetsmith import InputError, load_target, registered_targets
from targetsmith.cli.main import main
from targetsmith.target.registry import find_hook

PLUGIN = f"""
from targetsmith import TargetEntry
PATH = {str(HERE / "base.td")!r}
TOY = TargetEntry("toy", "A toy", PATH, "toy", ("plaything",), {{"shout": str.upper}})
MISSING = TargetEntry("missing", "", "nowhere.td")
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def add(package, code, **points):
        (tmp_path / f"{package}.py").write_text(code)
        (tmp_path / f"{package}-1.0.dist-info").mkdir()
        lines = "".join(f"{name} = {package}:{value}\r\n" for name, value in points.items())
        text = f"[console_scripts]\nx = y:z\n\n[targetsmith.targets]\n{lines}\n[other]\nw = y:z\n"
        (tmp_path / f"{package}-1.0.dist-info" / "entry_points.txt").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, package, raising=False)

    return add


def test_a_plugin_is_found_by_name_and_by_triple(install):
    install("toys", PLUGIN, toy="TOY")
    assert load_target("toy") is load_target("toy-none-elf")
    assert load_target(triple="plaything-none-elf").name == "toy"
    assert find_hook(load_target("toy"), "shout")("a") == "A"
    with pytest.raises(InputError, match="no installed package registers the hook 'other'"):
        find_hook(load_target("toy"), "other")


def test_broken_plugins_are_reported_and_the_others_work(install, capsys):
    install("toys", PLUGIN, toy="TOY", missing="MISSING", misnamed="TOY", odd="__name__")
    install("failing", "raise RuntimeError('no luck')", failing="X", riscv32="X")
    assert main(["targets"]) == 0
    output, warnings = capsys.readouterr()
    assert "toy     - A toy\n" in output and "riscv32 - RISC-V (32-bit)\n" in output
    for reason in ["RuntimeError: no luck", "nowhere.td", "calls itself", "not a TargetEntry"]:
        assert reason in warnings
    assert "'targetsmith' and 'failing' each register a target named 'riscv32'" in warnings
    assert load_target("riscv32").pointer_bits == 32
    with pytest.raises(InputError, match="is broken"):
        load_target("failing")


def test_a_name_that_two_plugins_take_means_neither(install):
    install("toys", PLUGIN, toy="TOY")
    install("more_toys", PLUGIN, toy="TOY")
    assert "toy" not in [entry.name for entry in registered_targets()[0]]
    with pytest.raises(InputError, match="each register"):
        load_target("toy")


def test_an_unknown_name_gets_the_known_ones():
    with pytest.raises(InputError, match=r"no target 'vax'\n.*riscv32, riscv64"):
        load_target("vax")
