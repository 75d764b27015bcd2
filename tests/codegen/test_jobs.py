"""A module gives the same bytes, or the same error, however many processes compile it."""

import subprocess
import sys

import pytest

from targetsmith.codegen.compiler import TEXT_PER_PROCESS

FUNCTION = """
define i32 @f{n}(ptr %p, i32 %k, double %x) uwtable {{
entry:
  ; {padding}
  %room = alloca i32, i32 %k
  store volatile double 1.{n}1, ptr %room
  switch i32 %k, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %a
                                i32 3, label %b  i32 4, label %c  i32 5, label %a ]
a:
  %u = call i32 @f{callee}(ptr @table, i32 {n}, double %x)
  %v = add i32 %u, %k
  ret i32 %v
b:
  %w = load i32, ptr getelementptr (i32, ptr @table, i32 {n})
  ret i32 %w
c:
  {extra}
  ret i32 {n}
other:
  ret i32 -1
}}
"""
COUNT = 40


def module(extras):
    padding = "." * (3 * TEXT_PER_PROCESS // COUNT)
    functions = [
        FUNCTION.format(n=n, callee=n // 2, padding=padding, extra=extras.get(n, ""))
        for n in range(COUNT)
    ]
    return "@table = global [64 x i32] zeroinitializer\n" + "".join(functions)


def llc(text, *flags):
    command = [sys.executable, "-m", "targetsmith", "llc", "-o", "-", *flags]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--target=riscv64", "-mattr=+c,+f,+d", "-relocation-model=pic", "-filetype=obj"],
        ["--target=mips"],
    ],
)
def test_the_bytes_are_the_same(flags):
    text = module({COUNT - 3: 'call void asm sideeffect "nop", ""()'})
    alone = llc(text, "--jobs=1", *flags)
    assert alone[0] == 0
    assert llc(text, "--jobs=3", *flags) == alone


def test_the_first_error_is_reported():
    text = module({COUNT - 9: "%bad = add i32 %k, %first", COUNT - 2: "%bad = add i32 %k, %last"})
    status, output, errors = llc(text, "--jobs=3", "--target=riscv32")
    assert (status, output) == (1, b"")
    assert b"%first" in errors
    assert b"%last" not in errors
