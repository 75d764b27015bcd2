"""Debug metadata, and bitcode."""

import random
import re
import sys
from pathlib import Path

import pytest
from oracles import ZIG, call, missing

from targetsmith.ir.bitcode import read_ir
from targetsmith.ir.printer import print_module
from targetsmith.ir.reader import read_module
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source

DATA = Path(__file__).parent / "data"
DEBUG = (DATA / "debug.ll").read_text()


def body(text):
    function = read_module(Source("test.ll", text)).symbols["sum"]
    return function, [each for block in function.blocks for each in block.instructions]


def test_locations():
    function, (slot, _, _, _, square, _, assembly, compare, branch, _) = body(DEBUG)
    subprogram = function.subprogram
    assert (subprogram.name, subprogram.line, subprogram.body_line) == ("sum", 3, 4)
    assert subprogram.unit.producer == "by hand, (with) commas"
    assert subprogram.file.md5 == int.from_bytes(bytes(range(16)))
    chain, location = [], square.location
    while location:
        chain.append((location.subprogram.name, location.file.name, location.line, location.column))
        location = location.inlined_at
    assert chain == [
        ("square", "größe.h", 2, 12),
        ("pass", "größe.h", 6, 4),
        ("sum", "sum.c", 7, 10),
    ]
    assert (slot.location, compare.location.line) == (None, 9)
    assert assembly.location is branch.location


def test_records_stand_before_their_instruction():
    function, (slot, store, _, _, square, _, assembly, *_) = body(DEBUG)
    declared, computed, part, poison, several, assigned = store.records
    for record in (declared, assigned):
        assert (record.variable.name, record.value, record.is_address) == ("slot", slot, True)
    assert (computed.value, computed.is_address) == (function.arguments[0], False)
    assert computed.computation.operations == ["DW_OP_plus_uconst", "1", "DW_OP_stack_value"]
    assert (part.value.value, vars_of(part.computation)) == (7, ([], 32, 16))
    assert poison.value is several.value is None
    assert [(each.variable, each.value) for each in square.records] == [(part.variable, assembly)]


def vars_of(computation):
    return computation.operations, computation.first_bit, computation.bits


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("DILexicalBlock(scope: !10", "DILexicalBlock(scope: !11", None),
        ("column: 10, scope: !11", "column: 10, scope: !11, inlinedAt: !21", 7),
        ("column: 10, scope: !11", "column: 10, scope: !99", None),
        ("FullDebug", "NoDebug", None),
    ],
)
def test_debug_information_that_makes_no_sense_is_dropped(old, new, line):
    location = body(DEBUG.replace(old, new))[1][6].location
    assert (location and location.line) == line


def test_long_chains_need_no_recursion():
    chain = [
        f"!{n} = !DILocation(line: 1, scope: !15, inlinedAt: !{n + 1})" for n in range(99, 5099)
    ]
    location = body(DEBUG.replace("inlinedAt: !23", "inlinedAt: !99") + "\n".join(chain))[1][
        4
    ].location
    for _ in range(5000):
        location = location.inlined_at
    assert location.inlined_at is None


@pytest.fixture
def bitcode(tmp_path):
    try:
        import llvmlite  # noqa: F401
    except ImportError:
        missing("llvmlite")
    for flag, name in (("-c", "a.bc"), ("-S", "a.ll")):
        flags = ["--target=riscv32", "-O2", "-g", "-w", "-emit-llvm", flag]
        call(ZIG, "clang", *flags, "-o", tmp_path / name, DATA / "program.c")
    return tmp_path / "a.bc"


def test_bitcode_reads_as_its_text_does(bitcode):
    modules = [read_module(read_ir(str(bitcode.with_suffix(end)))) for end in (".bc", ".ll")]
    first, second = [re.sub("(?m)^declare.*", "", print_module(each)) for each in modules]
    assert first == second
    assert modules[0].symbols["run"].subprogram.line == 16


def test_damaged_bitcode_gets_an_error(bitcode):
    data = bitcode.read_bytes()
    for damaged in (data[:1000], data[:600] + random.Random(1).randbytes(900) + data[1500:]):
        bitcode.write_bytes(damaged)
        with pytest.raises(InputError, match="the bitcode is damaged"):
            read_ir(str(bitcode))


def test_bitcode_without_llvmlite_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    (tmp_path / "a.bc").write_bytes(b"BC\xc0\xde")
    with pytest.raises(InputError, match="needs the package llvmlite"):
        read_ir(str(tmp_path / "a.bc"))
