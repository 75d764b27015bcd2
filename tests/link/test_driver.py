"""`targetsmith cc` as makefiles and CMake use it."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from oracles import call, tool

MAIN = "int first(void); int main(void) { return first(); }"
MEMBERS = {
    "first_c": "int second(void); int first(void) { return second() + 1; }",
    "second_c": "int third(void); int second(void) { return third() * 2; }",
    "third_c": "int total = 10; int third(void) { return total; }",
    "constructor_c": "extern int total; __attribute__((constructor)) void add() { total += 5; }",
}


def symbols(program="a.out"):
    rows = re.findall(r"(\w+) \w (\S+)", call(tool("llvm-nm-22"), program))
    return {name: int(address, 16) for address, name in rows}


@pytest.mark.parametrize("kind", ["rcs", "rcS", "rcsT", "--format=bsd rcs"])
def test_archives_give_what_is_needed_in_any_order(shell, kind):
    shell.cc("-c first.c second.c third.c constructor.c", **MEMBERS)
    Path("lib").mkdir()
    os.rename("constructor.o", "a constructor with a long name.o")
    archiver = [tool("llvm-ar-22"), *kind.split()]
    call(*archiver, "lib/libodd.a", "third.o", "a constructor with a long name.o", "first.o")
    call(*archiver, "lib/libeven.a", "second.o")
    shell.cc("a.c -Llib -Wl,--start-group -leven -l:libodd.a -Wl,--end-group", a_c=MAIN)
    assert shell.run() == (21, "") and "add" not in symbols()
    assert (
        shell("run a.c -Wl,--whole-archive lib/libodd.a -Wl,--no-whole-archive lib/libeven.a")[0]
        == 31
    )
    assert shell("run lib/libeven.a lib/libodd.a a.c -u add")[0] == 31
    status, _, errors = shell("cc a.c lib/libodd.a")
    assert status == 1 and "first.o): error: undefined symbol 'second', used in 'first'" in errors


def test_options_of_the_linker(shell):
    source = """
        extern char limit[], next[]; int value = 3; int unused(void) { return 0; }
        int __real_abs(int); int __wrap_abs(int n) { return __real_abs(n) + 100; }
        int abs(int); int main() { return abs(-(long)limit) + (next - (char *)&value); }
    """
    flags = "-fno-builtin -ffunction-sections -Wl,--wrap=abs,--defsym,limit=0x10,-z,noexecstack"
    flags += " -Xlinker --defsym=next=value+4 a.c"
    shell.cc(f"{flags} -Wl,-Ttext=0x200000 -Tdata=400000", a_c=source)
    found = symbols()
    assert shell.run() == (120, "") and "unused" in found
    assert (found["_start"], found["value"]) == (0x200000, 0x400000)
    shell.cc(f"{flags} -Wl,--gc-sections")
    assert "unused" not in symbols()
    shell.cc(f"{flags} -g -s")
    assert shell.run() == (120, "") and symbols() == {}
    assert b".debug_line" not in Path("a.out").read_bytes()


def test_a_program_may_bring_its_own_start(shell):
    start = ".globl begin\nbegin: call main\nli a7, 93\necall\n"
    source = "volatile long long n = 700; int main() { return n / (n - 600); }"
    status, _, errors = shell("cc -nostdlib -ffreestanding -e begin a.s a.c", a_s=start, a_c=source)
    assert status == 1 and "undefined symbol '__divdi3'" in errors
    for flags in ("-nostdlib -lgcc", "-nostartfiles"):
        shell.cc(f"-e begin a.s a.c {flags}")
        assert shell.run() == (7, "") and "_start" not in symbols()


def test_lld_takes_scripts_and_makes_shared_libraries(shell):
    script = (
        "SECTIONS { . = 0x123000; .text : { *(.text*) } . = ALIGN(4096); .data : { *(.data*) } }"
    )
    shell.cc("-fuse-ld=lld -T a.ld a.c", a_ld=script, a_c="int main() { return 9; }")
    assert shell.run() == (9, "") and symbols()["main"] == 0x123000
    source = "extern int other; __thread int own; int f(void) { return other + own++; }"
    shell.cc("-fuse-ld=lld -shared -fPIC -Wl,-soname,libf.so.1 f.c -o libf.so", f_c=source)
    listing = call(tool("llvm-readelf-22"), "-d", "-r", "libf.so")
    assert "[libf.so.1]" in listing and "TLS_DTPMOD32" in listing


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-T a.ld", "a.ld: error: cannot find this script"),
        ("-Wl,--icf=all", "--icf=all is not supported by our linker"),
        ("-shared", "only static executables\ntargetsmith: note: -fuse-ld=lld"),
        ("-fuse-ld=gold", "the linker 'gold' is not supported"),
        ("-Wl,--defsym=a=b", "--defsym:1:3: error: the symbol 'b' is not defined"),
        ("-Wl,-Ttext=xyz", "in hexadecimal"),
        ("-Wl,-Ttext=20000,-Tbss=20000", "overlap"),
        ("-Wa,-adhln", "-Wa,-adhln is not supported"),
        ("-ffixed-x9", "-ffixed-x9 is not supported"),
        ("-fstack-protector-strong", "-fstack-protector-strong is not supported"),
        ("-mno-div", "-mno-div is not supported"),
        ("--specs=picolibc.specs", "--sysroot takes another C library"),
        ("--sysroot=nowhere", "nowhere: error: this sysroot has no folder include"),
        ("-Wall -Werror", "unused variable"),
        ("-Dmain=mian", "undefined symbol 'main', used in '__start'"),
    ],
)
def test_refusals_name_the_flag(shell, flags, message):
    status, _, errors = shell(f"cc a.c b.s {flags}", a_c="int main() { int unused; }", b_s="")
    assert status == 1 and message in errors and not Path("a.out").exists()


def test_flags_of_firmware_makefiles_and_response_files(shell):
    flags = """-mcmodel=medany -msmall-data-limit=8 -mstrict-align -msave-restore -mtune=size -flto
        -fno-tree-loop-distribute-patterns -fno-common -Wlogical-op -Werror -pipe -gdwarf-4 -Og
        -Wl,-melf32lriscv,--nmagic,-z,max-page-size=4096,--no-warn-rwx-segments,--cref
        --specs=nano.specs -Wp,-MMD,a.dep -Wp,-DONE=1 '-DTEXT="a b"' @more"""
    Path("flags").write_bytes(b"\xef\xbb\xbf" + flags.replace("\n", "\r\n").encode())
    source = "int two(void); int main() { return ONE + sizeof TEXT + two(); }"
    more = r"-x c the\ source.txt -x assembler two.txt -x none"
    Path("the source.txt").write_text(source)
    shell.cc("@flags", more=more, two_txt=".globl two\ntwo: li a0, 2\nret")
    assert shell.run() == (7, "") and "source.txt" in Path("a.dep").read_text()
    status, _, errors = shell("cc @again", again="@again")
    assert status == 2 and "response files" in errors


def test_questions(shell):
    assert shell.cc("-march=rv64im -dumpmachine") == "riscv64-unknown-elf\n"
    assert re.fullmatch(r"[\d.]+\n", shell.cc("-dumpversion"))
    assert "Target: riscv32" in shell("cc -v")[2]
    for folder in ("include", "lib/rv32i/ilp32", "lib/rv32im/ilp32", "lib/rv32imac/ilp32"):
        Path("root", folder).mkdir(parents=True)
    Path("root/lib/rv32im/ilp32/libc.a").touch()
    assert shell.cc("--sysroot root -print-file-name=libc.a") == "root/lib/rv32im/ilp32/libc.a\n"
    assert shell.cc("--sysroot root -mattr=-m -print-multi-directory") == "rv32i/ilp32\n"


def test_cmake_and_make_build_a_project(shell):
    project = """
        cmake_minimum_required(VERSION 3.16)
        project(example C ASM)
        include(CheckSymbolExists)
        check_symbol_exists(fork unistd.h HAS_FORK)
        add_library(parts STATIC first.c second.S)
        add_executable(example a.c)
        target_link_libraries(example parts m)
        message(STATUS "found ${CMAKE_C_COMPILER_ID} ${CMAKE_SIZEOF_VOID_P} [${HAS_FORK}]")
    """
    files = {"CMakeLists.txt": project, "a.c": MAIN, "first.c": MEMBERS["first_c"]}
    files["second.S"] = "#define VALUE 4\n.globl second\nsecond: li a0, VALUE\nret\n"
    for name, text in files.items():
        Path(name).write_text(text)
    Path("targetsmith").write_text(
        f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m targetsmith "$@"'
    )
    Path("targetsmith").chmod(0o755)
    environment = {**os.environ, "CC": f"{Path.cwd()}/targetsmith cc"}
    assert "found Clang 4 []" in call(tool("cmake"), "-B", "build", env=environment)
    call(tool("make"), "-C", "build")
    assert shell.run("build/example") == (5, "")
