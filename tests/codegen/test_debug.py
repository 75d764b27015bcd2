"""What debuggers' tools find in the objects of -g."""

import re

import pytest
from oracles import call, tool

from targetsmith.cli.main import main

HEADER = "static inline int twice(int n) {\n  return work(n) * 2;\n}\n"
PROGRAM = """int work(int);
#include "twice.h"
int first(int n) {
  n = work(n);
  return twice(n) + 1;
}
int second(int n) {
  while (n > 3)
    n = work(n);
  return n;
}
"""
CALLS = ["first a.c:4", "twice twice.h:2 first a.c:5", "second a.c:9"]


def compiled(folder, *flags):
    (folder / "twice.h").write_text(HEADER)
    (folder / "a.c").write_text(PROGRAM)
    assert main(["cc", *flags, str(folder / "a.c"), "-o", str(folder / "a.o")]) == 0
    return folder / "a.o"


def linked(path):
    """Relaxation, where it is on, moves every line."""
    program = path.with_suffix(".elf")
    call(
        tool("ld.lld-22"),
        "--defsym=work=0x3ff000",
        "-Ttext=0x400000",
        "-efirst",
        "-X",  # as compilers' drivers do: llvm-addr2line would take a branch's label for a function
        path,
        "-o",
        program,
    )
    return program


def places_of_calls(program):
    listing = call(tool("llvm-objdump-22"), "-d", program)
    addresses = ["0x" + each for each in re.findall(r"(\w+):.*\tjalr?\t", listing)]
    found = call(tool("llvm-addr2line-22"), "-fisa", "-e", program, *addresses)
    found = found.replace(f"{program.parent}/", "")
    return [" ".join(each.split()) for each in re.split(r"0x\w+", found)[1:]]


@pytest.mark.parametrize(
    "flags",
    [
        "--target=riscv32 -march=rv32imc -mrelax -g",
        "--target=riscv64 -march=rv64gc -mrelax -gdwarf-4 -ffunction-sections",
        "--target=riscv64 -mno-relax -g -ffunction-sections",
        "--target=mips -g",
    ],
)
def test_calls_are_found_at_their_lines(tmp_path, flags):
    path = compiled(tmp_path, "-c", "-O1", *flags.split())
    assert b".Ltmp" not in path.read_bytes()
    program = linked(path)
    assert "No errors" in call(tool("llvm-dwarfdump-22"), "--verify", program)
    assert places_of_calls(program) == CALLS
    dump = [tool("llvm-dwarfdump-22"), "--debug-info", "--debug-line", "--debug-frame", program]
    expected = call(*dump)
    text = compiled(tmp_path, "-S", "-O1", *flags.split()).read_text()
    triple, features = flags.split()[0].removeprefix("--target="), "+relax" * ("-mrelax" in flags)
    options = [f"-triple={triple}", f"-mattr={features}", "-filetype=obj"]
    call(tool("llvm-mc-22"), *options, "-o", path, input=text)
    linked(path)
    # On MIPS, llvm-mc spells a frame's first rule in a byte less.
    spelling = re.compile(
        r".*_length.*| +DW_CFA_(nop:|def_cfa: SP_64 \+0|def_cfa_register: SP_64)\n"
    )
    assert spelling.sub("", call(*dump)) == spelling.sub("", expected)


def test_a_cpu_of_16_bits_has_lines_too(tmp_path):
    rows = call(
        tool("llvm-dwarfdump-22"), "--debug-line", compiled(tmp_path, "-c", "-g", "--target=tiny16")
    )
    assert {"2", "4", "5", "8", "9"} <= set(re.findall(r"(?m)^0x\w+ +(\d+) ", rows))
