"""Objects of GCC, clang and picolibc, linked by us and run in the simulator and under QEMU.

ALL_LINKS=1 in the environment asks for every ABI with every compiler.
"""

import os
import re
from itertools import product
from pathlib import Path

import pytest
from oracles import call, missing, tool

PROGRAMS = Path(__file__).parent / "programs"
SOURCES = [PROGRAMS / "main.c", PROGRAMS / "other.c"]
PICOLIBC = Path("/usr/lib/picolibc/riscv64-unknown-elf")
EXPECTED = (42, "101 105 2 5 7 104 -1 123 42 1 32940\n0 0 6.25\ngoodbye\n")
CPUS = {
    "ilp32": "rv32im", "ilp32e": "rv32emc", "ilp32f": "rv32imafc", "ilp32d": "rv32gc",
    "lp64": "rv64im", "lp64f": "rv64imafc", "lp64d": "rv64gc",
}  # fmt: skip
COMPILERS = {
    "gcc": "riscv64-unknown-elf-gcc -Os -msave-restore -mcmodel=medany -ftls-model=initial-exec",
    "gcc-pic": "riscv64-unknown-elf-gcc -O2 -fPIC -gz -falign-loops=16 -funwind-tables",
    "clang": "clang-22 -O1 -ffunction-sections -fdata-sections -fasynchronous-unwind-tables",
    "clang-pic": "clang-22 -O2 -fPIC -mtls-dialect=desc",
}
LINKS = [("ilp32", "gcc"), ("ilp32", "clang-pic"), ("lp64d", "gcc-pic"), ("lp64d", "clang")]
if os.environ.get("ALL_LINKS"):
    LINKS = list(product(CPUS, COMPILERS))


def sysroot():
    return f"--sysroot={PICOLIBC}" if PICOLIBC.exists() else missing("picolibc")


def compile_by(compiler, abi, *arguments):
    name, *flags = COMPILERS[compiler].split()
    flags += [f"--target=riscv{CPUS[abi][2:4]}"] if "clang" in name else []
    flags += [f"-march={CPUS[abi]}", f"-mabi={abi}", "-g", "-fcommon"]
    sysroot()
    call(tool(name), *flags, "-isystem", PICOLIBC / "include", "-c", *arguments)


def address_of(symbol, program="a.out"):
    return re.search(rf"(\w+) \w {symbol}\n", call(tool("llvm-nm-22"), program))[1]


@pytest.mark.parametrize(("abi", "compiler"), LINKS)
def test_objects_link_with_picolibc_and_keep_their_debug_information(shell, abi, compiler):
    compile_by(compiler, abi, *SOURCES)
    shell.cc(f"{sysroot()} main.o other.o")
    assert shell.run() == EXPECTED
    for function, line in [("address_of_shared", "other.c:9"), ("note", "main.c:21")]:
        assert line in call(tool("llvm-addr2line-22"), "-e", "a.out", address_of(function))
    frames = call(tool("llvm-dwarfdump-22"), "--debug-frame", "--eh-frame", "a.out")
    assert f"pc={address_of('pressure')[-8:]}..." in frames


@pytest.mark.parametrize("abi", CPUS if os.environ.get("ALL_LINKS") else ["ilp32"])
@pytest.mark.parametrize("library", ["runtime", "picolibc"])
@pytest.mark.parametrize("linker", ["", "-fuse-ld=lld"])
def test_each_linker_takes_each_library(shell, abi, library, linker):
    flags = f"-march={CPUS[abi]} -mabi={abi} {sysroot() if library == 'picolibc' else ''}"
    compile_by("gcc", abi, SOURCES[1])
    shell.cc(f"{flags} {linker} -fcommon -fPIC '{SOURCES[0]}' other.o -lm")
    assert shell.run() == EXPECTED


def test_calls_are_shortened_as_lld_shortens_them(shell):
    compile_by("gcc-pic", "lp64d", *SOURCES)
    jumps = []
    for flags in ("", "-fuse-ld=lld", "-Wl,--no-relax"):
        shell.cc(f"{sysroot()} main.o other.o {flags}")
        listing = call(tool("llvm-objdump-22"), "-Mno-aliases", "-d", "a.out")
        jumps.append(len(re.findall(r"auipc\t(?:ra|t1),", listing)))
        assert shell.run() == EXPECTED
    absent_functions = 3  # whose address, 0, does not move with the code
    assert jumps[0] <= jumps[1] + absent_functions < 6 and jumps[2] > 30


def test_picolibcs_own_start_file_finds_its_symbols(shell):
    compile_by("gcc", "ilp32", *SOURCES)
    shell.cc(f"{sysroot()} -nostartfiles {PICOLIBC}/lib/rv32im/ilp32/crt0-hosted.o main.o other.o")
    assert shell.run() == EXPECTED


@pytest.mark.parametrize("flags", ["", "-Wl,--gc-sections"])
def test_each_section_group_is_linked_once(shell, flags):
    source, plain = PROGRAMS / "shapes.cpp", ["-fno-rtti", "-fno-exceptions", "-funwind-tables"]
    shell.cc(f"-c {' '.join(plain)} -DMAIN '{source}' -o first.o")
    shell.cc(f"-c {' '.join(plain)} '{source}' -o second.o")
    shell.cc(f"first.o second.o {flags}")
    assert shell.run() == (6, "first\ngone 7\ngone 8\n")
    frames = call(tool("llvm-dwarfdump-22"), "--eh-frame", "a.out")
    assert frames.count(f"pc={address_of('_ZNK7PolygonILi3EE5sidesEv')}...") == 1
    assert "pc=00000000" not in frames


def test_another_abi_is_refused_by_name(shell):
    compile_by("gcc", "ilp32d", SOURCES[1])
    status, _, errors = shell("cc a.c other.o", a_c="void note() {} int main() {}")
    assert status == 1
    assert "other.o: error: the object is for double-precision float registers, but" in errors
    status, _, errors = shell(f"cc {sysroot()} -mabi=ilp32e a.c")
    assert status == 1 and "no libraries for rv32im/ilp32e" in errors


def test_architectures_are_united(shell):
    call(tool("clang-22"), "--target=riscv32", "-march=rv32iac_zba", "-c", SOURCES[1])
    shell.cc("a.c other.o", a_c="void note() {} int bump(int); int main() { return bump(2); }")
    header = call(tool("llvm-readelf-22"), "-h", "-A", "a.out")
    assert "RVC" in header and re.search(r"rv32i\w+_m\w+_a2\w+_c2\w+_zba", header)
    assert shell.run() == (102, "")
