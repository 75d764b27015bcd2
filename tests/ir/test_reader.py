import random
import re
import struct
from pathlib import Path

import pytest
from oracles import ZIG, call, tool

from targetsmith.ir import opcodes as op
from targetsmith.ir import types
from targetsmith.ir.floats import format_float, parse_float
from targetsmith.ir.printer import print_module
from targetsmith.ir.reader import ModuleReader, read_module
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, decode

DATA = Path(__file__).parent / "data"
EVERYTHING = (DATA / "everything.ll").read_text()


def read(text):
    return read_module(Source("test.ll", text))


def instructions(function):
    return [instruction for block in function.blocks for instruction in block.instructions]


def round_trip(text):
    printed = print_module(read(text))
    assert print_module(read(printed)) == printed
    return printed


def test_the_sample_has_every_opcode():
    found = {i.opcode for function in read(EVERYTHING).functions for i in instructions(function)}
    assert found == set(op.OPCODES.values())


def test_llvm_reads_the_same_module_from_what_we_print():
    def canonical(text):
        """As LLVM prints it, without local names and without the hints that we drop."""
        text = call(tool("opt-22"), "-S", "-passes=strip-nondebug", input=text)
        text = re.sub(r', !nontemporal !\d+| \[ "align.*| captures\(none\)|(?<= !)\d+', "", text)
        return [line for line in text.split("\n") if not re.match(r"[;!]|$", line)]

    original = EVERYTHING.replace('%"inner one" = type <{ i8, i64 }>', "")
    original = original.replace('%"inner one"', "<{ i8, i64 }>")
    assert canonical(round_trip(EVERYTHING)) == canonical(original)


@pytest.mark.parametrize("clang", ["zig", "clang-15"])
@pytest.mark.parametrize(
    "flags",
    [
        "--target=riscv32 -O0 -g",
        "--target=riscv64 -O2 -g -fno-discard-value-names",
        "--target=mips -O2",
        "--target=msp430 -O1 -D_Thread_local=",
        "--target=avr -mmcu=atmega328 -O2 -D_Thread_local=",
    ],
)
def test_what_clang_writes_survives(clang, flags):
    command = [ZIG, "clang"] if clang == "zig" else [tool(clang)]
    text = call(*command, *flags.split(), "-w", "-S", "-emit-llvm", "-o-", DATA / "program.c")
    printed = round_trip(text)
    assert printed.count("\n  store ") == text.count("\n  store ") > 0
    assert "call void @llvm.dbg" not in printed
    call(tool("llvm-as-22"), "--disable-output", input=printed)


def test_globals():
    module = read(EVERYTHING)
    symbols = module.symbols
    assert module.flags == {"wchar_size": 4, "target-abi": "ilp32"}
    assert module.assembly == ['nop ; "quoted"']
    assert symbols["text"].initializer.data == b'a\0\\;"\xff'
    assert symbols["late"].initializer.elements[0].value == -1
    assert symbols["early"].initializer.instruction.operands[0] is symbols["late"]
    assert [element.bits for element in symbols["floats"].initializer.elements] == [
        *[0x3C00, 0x3F80, 0xBFC00000, 1, 0x7FF8000000000001],
        *[0x3FFF8 << 60, 0x3FFF << 112 | 1],
    ]
    shared = symbols["shared"]
    assert (shared.comdat, shared.thread_local, shared.dso_local) == ("shared", "localexec", True)
    assert symbols["far"].type is types.pointer_type(2)
    assert not symbols["odd name"].is_definition
    assert symbols["llvm.sadd.with.overflow.i32"].intrinsic == "sadd.with.overflow"


def test_only_two_escapes_are_special():
    module = read(r'@s = global [10 x i8] c"\\41\41\n\4é"')
    assert module.variables[0].initializer.data == r"\41A\n\4é".encode()


def test_bodies():
    module = read(EVERYTHING)
    control = module.symbols["control"]
    switch, phi, invoke, *_ = instructions(control)
    values = control.arguments + instructions(control)
    assert [value.number for value in values] == list(range(control.value_count))
    assert switch.weights == [1, 0xFFFFFFFF, 3]
    assert phi.operands[2] is invoke
    assert [block.name for block in control.blocks if block.address_taken] == ["a b"]
    assert module.error("", invoke.offset).place.excerpt.startswith("  %next = invoke")
    fixed, _, load, *_ = instructions(module.symbols["memory"])
    assert (fixed.alignment, load.alignment, load.flags) == (4, 8, op.VOLATILE)


def test_bodies_are_read_only_when_asked():
    reader = ModuleReader(Source("test.ll", EVERYTHING.replace("ret ptr null", "nonsense")))
    control = reader.module.symbols["control"]
    for _ in range(2):
        assert control.is_definition and not control.blocks
        reader.load(control)
        assert len(control.blocks) == 8
        reader.unload(control)
    with pytest.raises(InputError, match="nonsense"):
        reader.load(reader.module.symbols["resolver"])


def test_layout_of_the_text_does_not_matter():
    saved = "\ufeff; é\n" + re.sub("(?m)^", "\t ", EVERYTHING).rstrip().replace("\n", "\r\n")
    assert round_trip(decode(saved.encode() + b" ; \xe9")) == round_trip(EVERYTHING)
    module = read("define i8 @f(i8 %x){%y=add i8 %x,1 ret i8 %y}")
    assert [i.opcode for i in instructions(module.functions[0])] == [op.ADD, op.RET]


def test_huge_functions_need_no_recursion():
    count = 5000
    blocks = [f"b{n}:\n br i1 %c, label %b{n + 1}, label %b{n // 2 + 1}" for n in range(count)]
    text = "define void @f(i1 %c) {\n" + "\n".join(blocks) + f"\nb{count}:\n ret void\n}}"
    assert len(read(text).functions[0].blocks) == count + 1


def test_types_that_double_at_each_level_stay_small():
    levels = [f"%t{n + 1} = type {{ %t{n}, %t{n} }}" for n in range(100)]
    text = "\n".join(["%t0 = type { i8 }", *levels, "@g = global %t100 zeroinitializer"])
    assert len(round_trip(text)) < 2 * len(text)
    assert len(repr(read(text).variables[0].value_type)) < 1000


def test_floats_are_exact():
    generator = random.Random(1)
    for _ in range(2000):
        bits = generator.getrandbits(32) >> generator.choice([0, 0, 9, 20])
        (value,) = struct.unpack(">f", bits.to_bytes(4))
        token = format_float(bits, types.F32)
        assert value != value or token == "0x" + struct.pack(">d", value).hex().upper()
        assert parse_float(token, types.F32) == bits
        assert parse_float(f"0x{int(token, 16) | 1:X}", types.F32) is None
