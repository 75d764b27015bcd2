"""Our objects in Linux programs, beside GCC's: exceptions, shared libraries and unwinding."""

from pathlib import Path

import pytest
from oracles import call, tool

import targetsmith
from targetsmith import Settings

SOURCES = Path(__file__).with_name("linked")


def compiled(source, folder, *flags, level="2", **settings):
    module, output = folder / f"{source.stem}.ll", folder / f"{source.stem}.o"
    clang = [tool("clang-22"), "--target=riscv64-linux-gnu", "-march=rv64gc", f"-O{level}", "-w"]
    call(*clang, *flags, "-S", "-emit-llvm", source, "-o", module)
    chosen = Settings(level, verify=True, **settings)
    output.write_bytes(targetsmith.compile_ir(module, settings=chosen, output="object"))
    return output


def output_of(folder, *inputs, driver="gcc"):
    call(tool(f"riscv64-linux-gnu-{driver}"), "-w", *inputs, "-o", folder / "program")
    qemu = [tool("qemu-riscv64"), "-L", "/usr/riscv64-linux-gnu"]
    return call(*qemu, "-E", f"LD_LIBRARY_PATH={folder}", folder / "program")


@pytest.fixture(scope="module")
def thrown_by_gcc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcc")
    return output_of(folder, "-std=gnu++14", SOURCES / "throw.cpp", driver="g++")


@pytest.mark.parametrize(
    ("level", "flags"),
    [("0", "-fPIE"), ("2", "-fno-pic"), ("2", "-fPIC -g -fno-omit-frame-pointer")],
)
def test_exceptions_reach_their_handlers(tmp_path, thrown_by_gcc, level, flags):
    ours = compiled(SOURCES / "throw.cpp", tmp_path, "-std=gnu++14", *flags.split(), level=level)
    linking = ["-no-pie"] if flags == "-fno-pic" else []
    assert "again7" in thrown_by_gcc
    assert output_of(tmp_path, *linking, ours, driver="g++") == thrown_by_gcc


def with_library(folder, library, *user):
    call(tool("riscv64-linux-gnu-gcc"), "-shared", "-fPIC", library, "-o", folder / "libstep.so")
    return output_of(folder, *user, f"-L{folder}", "-lstep")


@pytest.mark.parametrize(
    ("level", "flags", "linking"),
    [
        ("2", "-fPIE", "-pie"),
        ("0", "-fno-pic", "-no-pie"),
        ("2", "-fno-pic -mcmodel=medany", "-no-pie"),
    ],
)
def test_a_shared_library_has_thread_locals_and_replaceable_symbols(
    tmp_path, level, flags, linking
):
    expected = with_library(tmp_path, SOURCES / "library.c", SOURCES / "user.c")
    library = compiled(
        SOURCES / "library.c", tmp_path, "-fPIC", "-fsemantic-interposition", level=level
    )
    user = compiled(SOURCES / "user.c", tmp_path, *flags.split(), level=level)
    assert expected.startswith("11 22 33 408 ")
    assert with_library(tmp_path, library, linking, user) == expected
    assert "TEXTREL" not in call(tool("llvm-readelf-22"), "-d", tmp_path / "libstep.so")


WALK = r"""
#include <stdio.h>
#include <unwind.h>
static void *found[8]; static int count;
static _Unwind_Reason_Code note(struct _Unwind_Context *context, void *unused) {
  found[count++] = (void *)_Unwind_GetIP(context);
  return count < 4 ? _URC_NO_REASON : _URC_END_OF_STACK;
}
#define FRAME __attribute__((noinline, disable_tail_calls))
FRAME int inner(void) {
  _Unwind_Backtrace(note, 0);
  return (found[1] == __builtin_return_address(0)) + (found[2] == __builtin_return_address(1))
       + (found[3] == __builtin_return_address(2));
}
FRAME int variadic(int n, ...) {
  __builtin_va_list list; __builtin_va_start(list, n);
  volatile char moving[__builtin_va_arg(list, int)]; moving[0] = 0;
  return n ? inner() + moving[0] : -1;
}
FRAME int large(int n) {
  volatile char fixed[9000]; fixed[8999] = 0;
  return variadic(n, 40) + fixed[8999];
}
int main(int n, char **v) { printf("%d\n", large(n)); }
"""


def test_frame_records_and_the_unwinder_find_the_same_callers(tmp_path):
    source = tmp_path / "walk.c"
    source.write_text(WALK)
    assert output_of(tmp_path, compiled(source, tmp_path, frame_pointer="all")) == "3\n"
