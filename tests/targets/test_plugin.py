"""The example plug-in, installed by pip into a folder of its own."""

import os
import re
import shutil
import subprocess
import sys
from random import Random

import pytest
from mc.harness import check_round_trips, llvm_mc, random_instructions, section_of
from oracles import ROOT, call, llvm_21, tool
from portable import PROGRAMS, check_program
from sim import test_unicorn

import targetsmith
from targetsmith.mc import assemble_to_object
from targetsmith.mc.encoding.encoder import Encoder
from targetsmith.mc.printer import Printer

EXAMPLE = ROOT / "examples" / "myriscvx"
NAMES = ["myriscvx32", "myriscvx64"]
BOTH = pytest.mark.parametrize("name", NAMES)
STRIDE = 1 if os.environ.get("ALL_PROGRAMS") else 11

PROGRAM = r"""
#include <stdio.h>
int main(int count, char **words) {
  for (int i = 0; i < 2 * count; i++) printf("%d ", i * i - 7);
  return 3;
}"""


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")  # pip builds beside the source
    flags = ["--no-index", "--no-build-isolation", "--no-deps", "--target", folder / "site"]
    call(sys.executable, "-m", "pip", "install", *flags, source)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        patch.setenv("PYTHONPATH", str(folder / "site"), prepend=os.pathsep)
        yield
    sys.modules.pop("myriscvx", None)


def command(*arguments, **options):
    return call(sys.executable, "-m", "targetsmith", *arguments, **options)


def test_it_is_listed_beside_the_bundled_targets():
    listed = re.findall(r"^ +(\w+) +- (.*)", command("targets"), re.MULTILINE)
    assert {("myriscvx32", "MYRISCVX (32-bit)"), ("myriscvx64", "MYRISCVX (64-bit)")} < set(listed)


@pytest.mark.parametrize(
    ("name", "path", "level"),
    [(name, path, level) for name in NAMES for path in PROGRAMS for level in "02"][::STRIDE],
    ids=lambda value: getattr(value, "stem", value),
)
def test_a_portable_program(name, path, level):
    check_program(path, name, level)


@BOTH
def test_a_program_also_runs_under_qemu(tmp_path, name):
    (tmp_path / "a.c").write_text(PROGRAM)
    command("cc", "--target", name, tmp_path / "a.c", "-o", tmp_path / "a")
    done = subprocess.run([tool(f"qemu-riscv{name[-2:]}"), tmp_path / "a"], capture_output=True)
    assert (done.returncode, done.stdout) == (3, b"-7 -6 ")
    assert "<main>:" in command("objdump", "--target", name, "-d", tmp_path / "a")
    assert "littleriscv" in command("objdump", "-d", tmp_path / "a")  # a bundled target comes first


@BOTH
def test_instructions_are_risc_vs(name):
    """Each survives printing and decoding, and has the bits that llvm-mc gives it."""
    target = targetsmith.load_target(name)
    check_round_trips(target, Random(1))
    instructions = random_instructions(target, Random(2), 20)
    text = "".join(Printer(target).text(each) + "\n" for each in instructions)
    expected = llvm_mc(text, f"riscv{name[-2:]}", "-mattr=+m", "-filetype=obj")
    assert b"".join(map(Encoder(target).encode, instructions)) == section_of(expected)


@BOTH
def test_instructions_do_what_unicorn_does(monkeypatch, name):
    base = test_unicorn.ISAS[f"riscv{name[-2:]}"]
    registers = targetsmith.load_target(name).registers
    numbers = {
        each.name: base.registers[f"X{each.encoding}"] for each in registers if each.encoding
    }
    monkeypatch.setitem(test_unicorn.ISAS, name, base._replace(registers=numbers))
    monkeypatch.setattr(test_unicorn, "ENGINES", ["interpreter"])
    test_unicorn.test_every_instruction_against_unicorn(name)


@BOTH
def test_the_hooks_print_memory_operands_and_the_saved_registers(tmp_path, name):
    target, path = targetsmith.load_target(name), tmp_path / "a.c"
    path.write_text(PROGRAM)
    text = targetsmith.compile_file(path, target, output="assembly").decode()
    saved = re.findall(r"\ts[wd]\t(\w+), \d+\(sp\)", text)
    numbers = {register.spellings[0]: register.encoding for register in target.registers}
    mask = sum(1 << numbers[each] for each in saved)
    assert len(saved) > 1 and f"\t.mask \t0x{mask:08x},-{target.pointer_bits // 8}\n" in text
    direct = targetsmith.compile_file(path, target)
    assert section_of(assemble_to_object(text, target)) == section_of(direct)


def test_mc_uses_the_hook():
    text = command("mc", "--target", "myriscvx64", "-show-encoding", input="ld x10, -8(x2)")
    assert text.split() == "ld a0, -8(sp) # encoding: [0x03,0x35,0x81,0xff]".split()


@pytest.mark.parametrize(
    "action",
    "dag-isel callingconv emitter disassembler asm-matcher subtarget pseudo-lowering".split(),
)
def test_llvm_tblgen_accepts_it(action):
    folders = [llvm_21("include"), ROOT / "src" / "targetsmith" / "include", EXAMPLE / "myriscvx"]
    flags = [f"-gen-{action}", *[f"-I{folder}" for folder in folders], folders[-1] / "MYRISCVX.td"]
    assert "TableGen'erated" in call(llvm_21("bin/llvm-tblgen"), *flags)
