"""`gcc explain` and `gcc check` on the headers of real ports, beside g++."""

import pytest
from gcc_tables import exported_tables, port_includes, port_tables

import targetsmith
from targetsmith.export.gcc import export_header
from targetsmith.workbench.gcc import check, explain, read_port

HEADERS = {
    "aarch64-linux-gnu": "aarch64",
    "alpha-linux-gnu": "alpha",
    "arm-linux-gnueabihf": "arm",
    "hppa-linux-gnu": "pa",
    "i686-linux-gnu": "i386",
    "m68k-linux-gnu": "m68k",
    "mips-linux-gnu": "mips",
    "riscv64-linux-gnu": "riscv",
    "s390x-linux-gnu": "s390",
    "sparc64-linux-gnu": "sparc",
}


@pytest.mark.parametrize("triple, name", HEADERS.items())
def test_a_port_is_read_as_the_compiler_reads_it(triple, name, tmp_path):
    includes = port_includes(triple)
    true = port_tables(includes, tmp_path)
    port = read_port(includes / "config" / name / f"{name}.h")
    names = [each or f"#{number}" for number, each in enumerate(true["names"])]
    assert [each.name for each in port.registers] == names
    assert [each.fixed for each in port.registers] == true["fixed"]
    assert [each.call_used for each in port.registers] == true["call_used"]
    assert [each.members for each in port.classes] == true["members"]
    assert port.general.number == true["general"]
    aliases = [[alias, each.number] for each in port.registers for alias in each.aliases]
    assert sorted(aliases) == sorted(true.get("aliases", []))
    if "order" in true:
        assert [each.number for each in port.tables["REG_ALLOC_ORDER"].items] == true["order"]
    for role, key in (("stack", "stack"), ("frame", "frame"), ("argument", "arg")):
        assert f"{role} pointer" in port.registers[true[key]].roles
    for each, members in zip(port.classes, true["members"], strict=True):
        shown = explain(port, classes=[each.name]).partition(":")[2].split()
        assert shown == " ".join([names[number] for number in sorted(members)]).split()
    assert [str(each) for each in check(port) if each.severity == "error"] == []


def test_the_export_equals_the_port(tmp_path):
    theirs = port_tables(port_includes("riscv64-linux-gnu"), tmp_path)
    ours = exported_tables(export_header(targetsmith.load_target("riscv64")), tmp_path)
    theirs["aliases"].append(["fp", 8])
    for tables in (ours, theirs):
        tables["aliases"].sort()
    assert {key: ours[key] for key in theirs} == theirs
