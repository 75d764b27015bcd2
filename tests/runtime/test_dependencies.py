"""What the runtime's IR asks of a code generator, for front ends of each kind."""

import re

import pytest

from targetsmith.ir import opcodes as op
from targetsmith.ir.reader import read_module
from targetsmith.ir.types import FLOAT, POINTER
from targetsmith.ir.values import ConstantInt, Function
from targetsmith.support.source import Source

WIDTHS = {"qi": 8, "hi": 16, "si": 32, "di": 64, "ti": 128}
RANKS = {
    **dict.fromkeys(["shl", "ashl", "lshr", "ashr", "fshl", "fshr"], 0),
    "mul": 1,
    "umul.with.overflow": 1,
    "smul.with.overflow": 1,
    **dict.fromkeys(["udiv", "urem", "umod"], 2),
    **dict.fromkeys(["sdiv", "srem", "div", "mod"], 3),
}
LEFT_OUT_FOR_SPEED = set("atomic complex_functions double posix quad strftime system wchar".split())
FROM_THE_DRIVER = set(
    "main __host_call __set_thread_pointer __tls_start __heap_start __heap_end "
    "__startup_table __startup_table_end "
    "__init_array_start __init_array_end __fini_array_start __fini_array_end".split()
)


@pytest.fixture(
    scope="module", params=["riscv64", "sparc", "msp430", "avr -mmcu=atmega328 -nostdlib"]
)
def modules(request, builder):
    paths = [path for path in builder.as_ir(request.param) if path.stem not in LEFT_OUT_FOR_SPEED]
    return {path.stem: read_module(Source.read(str(path))) for path in paths}


def reached_instructions(function):
    """Those of a function, and of the functions of its module that it calls."""
    functions = [function]
    for reached in functions:
        for block in reached.blocks:
            for instruction in block.instructions:
                yield instruction
                callee = instruction.operands[-1] if instruction.opcode == op.CALL else None
                if isinstance(callee, Function) and callee not in functions:
                    functions.append(callee)


def operation(instruction):
    if instruction.opcode == op.CALL:
        return instruction.operands[-1].intrinsic
    return op.OPCODE_NAMES[instruction.opcode]


def test_integer_helpers_use_only_narrower_or_earlier_operations(modules):
    helpers = [f for f in modules["integer"].functions if f.name.startswith("__")]
    assert len(helpers) == 8 * len(WIDTHS)
    for helper in helpers:
        name, mode = re.fullmatch(r"__(\w+)(\w\w)3", helper.name).groups()
        for instruction in reached_instructions(helper):
            rank = RANKS.get(operation(instruction))
            amount = instruction.operands[-1 - (instruction.opcode == op.CALL) :][:1]
            if rank is not None and not (rank == 0 and isinstance(amount[0], ConstantInt)):
                used = (instruction.operands[0].type.bits, rank)
                assert used < (WIDTHS[mode], RANKS[name]), helper.name


def test_float_helpers_use_only_integers(modules):
    moves = {"bitcast", "ret", "phi", "select", "fneg", "fabs", "copysign", "freeze", ""}
    exact = [f for f in modules["math"].functions if re.match("sqrt|floor|fmod|fm(in|ax)", f.name)]
    for function in modules["float"].functions + exact:
        for instruction in reached_instructions(function):
            if any(value.type.kind == FLOAT for value in [instruction, *instruction.operands]):
                assert operation(instruction) in moves | {"load", "store"}, function.name


def test_helpers_take_and_return_their_values_directly(modules):
    for function in modules["float"].functions + modules["integer"].functions:
        returns_in_memory = "ti" in function.name and modules["float"].triple.startswith("avr")
        if function.name.startswith("__") and not returns_in_memory:
            assert POINTER not in [type.kind for type in function.value_type.members], function.name


def test_memory_functions_call_nothing(modules):
    for name in ["memcpy", "memmove", "memset"]:
        for instruction in reached_instructions(modules["string"].symbols[name]):
            assert not operation(instruction).startswith("mem")


def test_every_symbol_is_defined_once(modules):
    symbols = [symbol for module in modules.values() for symbol in module.symbols.values()]
    defined = [s.name for s in symbols if s.is_definition and s.linkage in ("external", "weak")]
    needed = {s.name for s in symbols if not s.is_definition and not s.name.startswith("llvm.")}
    assert len(defined) == len(set(defined))
    assert needed - set(defined) == FROM_THE_DRIVER
