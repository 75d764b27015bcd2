import re

import pytest
from oracles import call, tool

from targetsmith.ir.reader import read_module
from targetsmith.support.source import Source

TYPES = [
    *["i1", "i24", "i33", "i64", "i128", "i200", "half", "double", "fp128", "ptr"],
    *["ptr addrspace(1)", "<3 x i32>", "<9 x i1>", "<2 x ptr>", "[3 x i24]", "[0 x i64]", "{}"],
    *["{ i8, i64, i8 }", "<{ i8, i64, i8 }>", "{ i8, { i16, [3 x i8] }, double }"],
]


@pytest.mark.parametrize(
    "layout",
    [
        "e",
        "e-m:e-p:32:32-i64:64-n32-S128",
        "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
        "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8-a:8",
        "E-p:32:16:32-p1:64:64:64:32-i128:128-f128:64-v128:32-a:32-Fi8",
    ],
)
def test_sizes_and_offsets_are_llvms(layout):
    lines = [f'target datalayout = "{layout}"']
    for number, type in enumerate(TYPES):
        for name, indices in [("end", "i32 1"), ("field", "i32 0, i32 1")]:
            address = f"getelementptr ({{ i8, {type} }}, ptr null, {indices})"
            lines.append(f"@{name}{number} = global i16 ptrtoint (ptr {address} to i16)")
    text = "\n".join(lines)
    folded = call(tool("opt-22"), "-S", "-passes=globalopt", input=text)
    module = read_module(Source("test.ll", text))
    ours = []
    for variable in module.variables[::2]:
        pair = variable.initializer.instruction.operands[0].instruction.element_type
        ours += [module.layout.size(pair), module.layout.field_offsets(pair)[1]]
    assert ours == [int(number) for number in re.findall(r"global i16 (\d+)", folded)]
