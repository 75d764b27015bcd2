"""Functions whose attributes change their frames or their features."""

import io
import random

import pytest
import unicorn
from elftools.elf.elffile import ELFFile
from oracles import call, tool
from unicorn import riscv_const as rv

import targetsmith
from targetsmith import InputError, Settings, load_target

STACK, STACK_SIZE, RESUME = 0x8000000, 0x10000, 0x9000000
WORK = """
volatile int counter, table[20]; volatile double real;
__attribute__((noinline)) void work(void) {
  real = real * 3 + 1; counter++; __asm__ volatile("" ::: CLOBBERS);
}
"""
HANDLERS = {
    "calls": "work();",
    "leaf": "counter += table[counter & 7] + 1; real = real + 1;",
    "large": "volatile int big[3000]; big[2999] = 1; counter += big[2999];",
    "moving": "volatile char some[counter + 40]; some[0] = 1; counter += some[0];",
}


def assembly(tmp_path, text, target=None, *flags):
    source = tmp_path / "a.c"
    source.write_text(text)
    settings = Settings(flags=flags, verify=True)
    return targetsmith.compile_file(
        source, target or load_target("riscv32"), settings, output="assembly"
    ).decode()


@pytest.mark.parametrize(("march", "abi"), [("rv32imafdc", "ilp32f"), ("rv64gc", "lp64d")])
def test_an_interrupt_handler_keeps_every_register(tmp_path, march, abi):
    bits = int(march[2:4])
    changed = ["t0", "t6", "a0", "a7", "ft0", "ft11", "fa7", "fs0"]
    text = WORK.replace("CLOBBERS", ", ".join(f'"{name}"' for name in changed))
    for name, body in HANDLERS.items():
        text += f"__attribute__((interrupt)) void {name}(void) {{ {body} }}\n"
    target = load_target(f"riscv{bits}", march=march, abi=abi)
    (tmp_path / "a.s").write_text(assembly(tmp_path, text, target))
    triple = f"--target=riscv{bits}"
    call(
        tool("clang-22"),
        triple,
        f"-march={march}",
        f"-mabi={abi}",
        "-c",
        tmp_path / "a.s",
        "-o",
        tmp_path / "a.o",
    )
    call(tool("ld.lld-22"), "-e", "calls", "-n", tmp_path / "a.o", "-o", tmp_path / "a")
    elf = ELFFile(io.BytesIO((tmp_path / "a").read_bytes()))
    symbols = {
        each.name: each["st_value"] for each in elf.get_section_by_name(".symtab").iter_symbols()
    }
    for name in HANDLERS:
        cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, getattr(unicorn, f"UC_MODE_RISCV{bits}"))
        cpu.mem_map(0, RESUME + 0x1000)
        for segment in elf.iter_segments("PT_LOAD"):
            cpu.mem_write(segment["p_vaddr"], segment.data())
        cpu.reg_write(rv.UC_RISCV_REG_MSTATUS, 0x7E00)
        cpu.reg_write(rv.UC_RISCV_REG_MEPC, RESUME)
        numbers = random.Random(name)
        before = {rv.UC_RISCV_REG_X0 + n: numbers.getrandbits(bits) for n in range(1, 32)}
        before |= {rv.UC_RISCV_REG_F0 + n: numbers.getrandbits(bits) for n in range(32)}
        before[rv.UC_RISCV_REG_SP] = STACK + STACK_SIZE
        for register, value in before.items():
            cpu.reg_write(register, value)
        below = []

        def store(cpu, access, address, size, value, below):
            below += [address] * (address < cpu.reg_read(rv.UC_RISCV_REG_SP))

        cpu.hook_add(unicorn.UC_HOOK_MEM_WRITE, store, below, STACK, STACK + STACK_SIZE)
        cpu.emu_start(symbols[name], RESUME, count=1000)
        assert cpu.reg_read(rv.UC_RISCV_REG_PC) == RESUME
        assert {register: cpu.reg_read(register) for register in before} == before, name
        assert cpu.mem_read(symbols["counter"], 1) == b"\1" and not below


def test_an_interrupt_needs_its_record(tmp_path):
    text = '__attribute__((interrupt("eic"))) void f(void) {}'
    with pytest.raises(InputError, match="kind 'eic' is not supported"):
        assembly(tmp_path, text, load_target("mips"))


def test_a_naked_function_is_only_its_assembly(tmp_path):
    text = '__attribute__((naked)) void f(void) { __asm__("li s1, 5\\nret"); }'
    lines = assembly(tmp_path, text, None, "-fno-omit-frame-pointer").splitlines()
    code = [line.split() for line in lines if line.strip()[:1] not in ".#" and ":" not in line]
    assert [words[0] for words in code] == ["li", "ret"]


def test_a_function_can_have_more_features_than_its_module(tmp_path):
    body = "(unsigned x) { return __builtin_popcount(x); }\n"
    text = f'int plain{body}__attribute__((target("arch=+zbb"))) int fast{body}int last{body}'
    output = assembly(tmp_path, text)
    assert output.count("cpop") == 1 and output.index("fast:") < output.index(
        "cpop"
    ) < output.index("last:")
    (tmp_path / "a.s").write_text(output)
    call(tool("llvm-mc-22"), "-triple=riscv32", "-mattr=+m", tmp_path / "a.s")


@pytest.mark.parametrize("flag", ["position_independent", "code_model"])
def test_a_code_model_without_patterns_is_refused(tmp_path, flag):
    module = tmp_path / "a.ll"
    module.write_text("define void @f() { ret void }")
    settings = Settings(**{flag: "medium" if flag == "code_model" else True})
    with pytest.raises(InputError, match="not supported for 'tiny16'"):
        targetsmith.compile_ir(module, load_target("tiny16"), settings)
