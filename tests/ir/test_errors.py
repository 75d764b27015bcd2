"""Each case marks with `^` where its error must point."""

import pytest

from targetsmith.ir.reader import read_module
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, decode

HEADER = """declare void @v(i32, ...)
declare i32 @llvm.abs.i32(i32, i1)
define i32 @f(i32 %a, ptr %p, i1 %c) {
entry:
"""
DIAMOND = "br i1 %c, label %l, label %r\nl:\n%x = add i32 1, 1\nbr label %r\nr:\n"

MODULES = [
    ("@g = global i32^* null", "typed pointers"),
    ("%t = type { %t^* }", "typed pointers"),
    ("@g = global void (i32)^* null", "typed pointers"),
    ("%t = type { ^%t }", "contains itself"),
    ("@g = global ^%t zeroinitializer", "not defined"),
    ("@g = global ptr ^@h", "not defined"),
    ("@g = global i8 ^256", "value of type 'i8'"),
    ("@g = global float ^0.1", "value of type 'float'"),
    ("@g = global ^i0 0", "from 1 to"),
    ("@g = global [2 x i8] [i8 1^]", "needs 2 elements"),
    ('@g = global [2 x i8] ^c"abc"', "has type '[3 x i8]'"),
    ('@g = global [2 x i8] c^"ab', "does not end"),
    ("@g = global i8 0, align ^3", "power of two"),
    ("@g = global i8 0, ^comdat", "not defined"),
    ("@g = global i8 0\n^@g = global i8 0", "defined twice"),
    ("@g = global ptr ^@h\n@h = addrspace(1) global i8 0", "has type 'ptr addrspace(1)'"),
    ("@g = global i8 ^trunc (i4 1 to i8)", "cannot convert"),
    ("@g = global " + "[1 x " * 128 + "^[1 x i8" + "]" * 129 + " undef", "nest at most"),
    ("^@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "back to itself"),
    ('target datalayout = ^"e-p:x"', "malformed 'p:x'"),
    ("declare i32 ^@llvm.ctpop.i32(i64)", "cannot have type"),
    ("declare void @f() ^#3", "not defined"),
    ("declare void ^@f(i32 byval(i8))", "needs a pointer"),
    ("^@llvm.global_ctors = appending global [1 x ptr] [ptr null]", "must be an array of"),
    ("^int main() {}", "expected a global"),
    ("!0 = !{}\n^defne void @f()", "expected a global"),
    ("define void @f() {\nret void^", "after this"),
]
BODIES = [
    ("^frob i32 %a", "expected an instruction"),
    ("%x = ^cleanuppad within none []", "not supported"),
    ("%x = add i32 %a, ^%b\nret i32 0", "not defined"),
    ("%x = add i64 ^%a, 1", "has type 'i32'"),
    ("%x = add i8 ^%y, 1\n%y = add i32 1, 1\nret i32 0", "has type 'i32'"),
    ("%x = add ^exact i32 1, 1", "cannot be 'exact'"),
    ("^%a = add i32 1, 1", "defined twice"),
    ("^%x = store i32 1, ptr %p", "no result"),
    ("br label ^%nowhere", "not defined"),
    ("%x = add i32 1, 1\n^next:", "terminator"),
    ("^br label %entry", "entry block"),
    ("^ret void", "returns 'i32'"),
    ("^%x = fadd i32 %a, %a\nret i32 0", "needs floats"),
    ("^%x = load i32, i32 %a\nret i32 0", "needs a pointer"),
    ("^%x = load atomic i32, ptr %p release, align 4\nret i32 0", "ordering"),
    ("^%x = select i32 %a, i32 1, i32 2\nret i32 0", "condition"),
    ("^%x = getelementptr { i8 }, ptr %p, i32 0, i32 %a\nret i32 0", "names a field"),
    ("^%x = extractvalue { i8 } undef, 1\nret i32 0", "no part"),
    ("^call void (i32, ...) @v()\nret i32 0", "takes 1 arguments"),
    ("^call void (i32, ...) @v(i8 1)\nret i32 0", "argument 1"),
    ("^%x = call i32 @llvm.abs.i32(i32 1, i1 %c)\nret i32 0", "must be a constant"),
    ("^%x = call i32 @llvm.abs.i32(i32 1)\nret i32 0", "has type"),
    ('^call void asm "", "=r,r"(i32 1)\nret i32 0', "1 results, 1 arguments"),
    ("store ptr ^@llvm.abs.i32, ptr %p", "no address"),
    ("store ptr blockaddress(@f, ^%gone), ptr %p\nret i32 0", "no label"),
    ("store ptr blockaddress(@f, ^%\0), ptr %p\nret i32 0", "expected a label"),
    ("store ptr blockaddress(@f, ^%é), ptr %p\nret i32 0", "expected a label"),
    ("^%n = call i32 @llvm.ctpop.i32(i64 1)\nret i32 0", "cannot have type"),
    ("^switch i8 0, label %l [i8 -1, label %l i8 255, label %l]\nl:\nret i32 0", "twice"),
    ("^%x = add i32 %x, 1\nret i32 0", "does not dominate"),
    (DIAMOND + "^ret i32 %x", "does not dominate"),
    (DIAMOND + "^%y = phi i32 [%x, %l], [%x, %entry]\nret i32 0", "does not dominate"),
    (DIAMOND + "^%y = phi i32 [%x, %l]\nret i32 0", "lacks an entry for '%entry'"),
    (DIAMOND + "^%y = phi i32 [0, %l], [0, %entry], [0, %r]\nret i32 0", "more entries"),
    (DIAMOND + "fence acquire\n^%y = phi i32 [0, %l], [0, %entry]\nret i32 0", "come first"),
    (
        "br i1 %c, label %l, label %l\nl:\n^%y = phi i32 [0, %entry], [1, %entry]\nret i32 0",
        "different values",
    ),
    ("^invoke void %p() to label %l unwind label %l\nl:\nret i32 0", "landingpad"),
]


@pytest.mark.parametrize(
    ("marked", "message"), MODULES + [(HEADER + body + "\n}", message) for body, message in BODIES]
)
def test_error_and_place(marked, message):
    source = Source("test.ll", marked.replace("^", ""))
    with pytest.raises(InputError) as caught:
        read_module(source)
    assert message in caught.value.message
    assert caught.value.place == source.place(marked.index("^"))


def test_bitcode_is_refused_by_name():
    with pytest.raises(InputError, match="bitcode"):
        read_module(Source("test.bc", decode(b"BC\xc0\xde\x35\x14")))
