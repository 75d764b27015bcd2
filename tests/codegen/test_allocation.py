"""Seeded random functions keep their values on few registers, and the checker can tell when not."""

import random

import pytest
from portable import output_of

import targetsmith
from targetsmith.support.source import Source

FEW_REGISTERS = """
include "targetsmith/riscv32.td"
def Narrow : IntegerABI<"narrow"> {{
  let FrontEndName = "ilp32";
  let Reserved = [X3, {reserved}];
}}
"""
RESERVED = {
    "all": "X4",
    "few-saved": ", ".join(f"X{n}" for n in [7, *range(18, 32)]),
    "none-saved": ", ".join(f"X{n}" for n in [5, 7, 8, 9, *range(18, 32)]),
}


class Writer:
    """C that is also run here: each statement is written and, as a closure, kept."""

    def __init__(self, generator, count):
        self.generator, self.count, self.loops = generator, count, 0

    def variable(self):
        return self.generator.randrange(self.count)

    def statement(self, depth):
        a, b, c = self.variable(), self.variable(), self.variable()
        kind = self.generator.randrange(7 if depth else 4)
        constant = self.generator.getrandbits(self.generator.choice([4, 20, 32]))
        if kind == 0:
            return f"v{a} = mix(v{b}, v{c});", lambda v: v.__setitem__(a, v[b] * 3 ^ v[c])
        if kind == 1:
            return f"v{a} += v{b} ^ {constant}u;", lambda v: v.__setitem__(
                a, v[a] + (v[b] ^ constant)
            )
        if kind == 2:
            return f"t = v{a}, v{a} = v{b}, v{b} = t;", lambda v: v.update({a: v[b], b: v[a]})
        if kind == 3:
            return f"v{a} = v{b} - v{c};", lambda v: v.__setitem__(a, v[b] - v[c])
        (first, run_first), (second, run_second) = self.block(depth - 1), self.block(depth - 1)
        if kind == 4:
            text = f"if (v{a} & 4) {{ {first} }} else {{ {second} }}"
            return text, lambda v: (run_first if v[a] & 4 else run_second)(v)
        self.loops += 1
        text = f"for (int i{self.loops} = trips; i{self.loops}--;) {{ {first} }}"
        return text, lambda v: [run_first(v) for _ in range(3)]

    def block(self, depth, length=4):
        statements = [self.statement(depth) for _ in range(length)]
        return "\n".join(text for text, _ in statements), lambda v: [
            run(v) for _, run in statements
        ]


def random_program(seed):
    generator = random.Random(seed)
    count = generator.choice([6, 14, 30])
    body, run = Writer(generator, count).block(3, 8)
    values = {n: generator.getrandbits(32) for n in range(count)}
    text = f"""
        #include <stdio.h>
        volatile unsigned in[] = {{{", ".join(f"{value}u" for value in values.values())}}};
        volatile int trips = 3;
        __attribute__((weak)) unsigned mix(unsigned a, unsigned b) {{ return a * 3 ^ b; }}
        int main(void) {{
          unsigned t, {", ".join(f"v{n} = in[{n}]" for n in range(count))};
          {body}
          {"".join(f'printf("%x ", v{n});' for n in range(count))}
        }}"""
    run(values)
    return text, "".join(f"{values[n] % (1 << 32):x} " for n in range(count))


@pytest.mark.parametrize("registers", RESERVED)
@pytest.mark.parametrize("seed", range(5))
def test_random_functions_keep_their_values(registers, seed, tmp_path_factory, tmp_path):
    description = tmp_path_factory.getbasetemp() / f"{registers}.td"
    description.write_text(FEW_REGISTERS.format(reserved=RESERVED[registers]))
    text, expected = random_program(f"{registers} {seed}")
    (tmp_path / "random.c").write_text(text)
    target = targetsmith.load_target(description, abi="narrow")
    assert output_of(tmp_path / "random.c", target) == expected


ACROSS_A_CALL = """
target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
declare void @other()
define i32 @f(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %product = mul i32 %a, %b
  call void @other()
  %result = sub i32 %sum, %product
  ret i32 %result
}
"""


def allocated_with_checker():
    from targetsmith.codegen.allocate.allocator import allocate_registers
    from targetsmith.codegen.allocate.checker import Checker
    from targetsmith.codegen.backend import backend_for
    from targetsmith.codegen.code_model import CodeModel
    from targetsmith.codegen.pipeline import PIPELINE
    from targetsmith.codegen.translate.translator import translate
    from targetsmith.ir.reader import read_module

    backend = backend_for(targetsmith.load_target("riscv32"))
    module = read_module(Source("f.ll", ACROSS_A_CALL))
    function = backend.new_function("f")
    model = CodeModel(module, backend.target, "", None)
    translate(function, module.symbols["f"], module, backend.rules, backend.symbols, model)
    for each in PIPELINE[: [each.name for each in PIPELINE].index("allocate")]:
        each.run(function, backend)
    checker = Checker(function, backend.registers)
    allocate_registers(function, backend.registers, backend.short_forms)
    checker.check()
    return (
        {instr.opcode.name: instr for instr in function.blocks[0].code},
        checker,
        backend.registers,
    )


def test_the_checker_finds_a_value_that_was_overwritten():
    code, checker, _ = allocated_with_checker()
    code["MUL"].defs[0] = code["SUB"].uses[1] = code["ADD"].defs[0]
    with pytest.raises(AssertionError, match="does not find its value"):
        checker.check()


def test_the_checker_finds_a_value_that_a_call_destroys():
    code, checker, registers = allocated_with_checker()
    code["MUL"].defs[0] = code["SUB"].uses[1] = registers.names.index("X5")
    with pytest.raises(AssertionError, match="does not find its value in X5"):
        checker.check()
