"""The V extension in the assembler and the disassembler, beside llvm-mc."""

import subprocess
from functools import cache
from itertools import product

import oracles
import pytest
from mc.harness import code, llvm_mc, section_of

from targetsmith import InputError, load_target
from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.printer import Printer

FLAGS = ("riscv64", "-mattr=+v")


@cache
def target():
    return load_target("riscv64", features=["+v"])


def words():
    """Every operation's number, with registers that no instruction forbids together."""
    for funct6, mask, funct3 in product(range(64), range(2), range(7)):
        has_selector = funct6 in (0x10, 0x12, 0x13, 0x14, 0x27)
        for vs2, vs1 in product((0, 16), range(32) if has_selector else (24, 5)):
            yield funct6 << 26 | mask << 25 | vs2 << 20 | vs1 << 15 | funct3 << 12 | 8 << 7 | 0x57
    for top, kind, width, opcode in product(range(128), (0, 8, 11, 16), (0, 5, 6, 7), (7, 0x27)):
        yield top << 25 | kind << 20 | 11 << 15 | width << 12 | 24 << 7 | opcode
    for top in [*range(0x110), 0x7FF, 0x80C, *range(0xC00, 0xD10, 3), 0xFFF]:
        yield top << 20 | 13 << 15 | 7 << 12 | 10 << 7 | 0x57


def test_the_encodings_are_those_of_llvm():
    data = [word.to_bytes(4, "little") for word in words()]
    listing = "".join(f"[{' '.join(map(hex, each))}]\n" for each in data)
    command = [oracles.tool("llvm-mc-22"), "-triple", *FLAGS, "-disassemble", "-show-encoding"]
    shown = subprocess.run(command, input=listing, capture_output=True, text=True).stdout
    expected = {}
    for line in shown.splitlines():
        text, _, encoding = line.partition("# encoding: ")
        expected[bytes(int(each, 16) for each in encoding.strip("[]").split(","))] = text.split()
    decoder, printer = Decoder(target()), Printer(target())
    decoded = {each: found for each in data if (found := decoder.decode(each, 0))}
    assert {each: printer.text(found).split() for each, found in decoded.items()} == expected
    seen = {found.instruction.name for found in decoded.values()}
    real = [each for each in target().instructions if not each.is_pseudo]
    assert seen == {each.name for each in real if each.name.startswith("V")}
    text = "".join(" ".join(line) + "\n" for line in expected.values())
    assert code(text, target()) == b"".join(expected)


SPELLINGS = """
vsetvli a0, a1, e8, m1, ta, ma; vsetivli a0, 31, 0x3ff; vsetvli a0, a1, 0xd1
vsetvli x0,x0,e64,mf8,tu,mu
vle32.v v1, 0(a0); vle32.v v1,(a0),v0.t; vl1r.v v3, (a0); vl8r.v v8, (a0); vs4r.v v4, 0(sp)
vneg.v v1, v2, v0.t; vnot.v v1, v2; vwcvt.x.x.v v2, v4; vwcvtu.x.x.v v2, v4; vncvt.x.x.w v1, v4
vfneg.v v1, v2; vfabs.v v1, v2, v0.t; vmmv.m v1, v2; vmnot.m v1, v2; vmclr.m v3; vmset.m v3
vmsgt.vv v1, v2, v3; vmsgtu.vv v1, v2, v3, v0.t; vmsge.vv v1, v2, v3; vmsgeu.vv v1, v2, v3
vmfgt.vv v1, v2, v3; vmfge.vv v1, v2, v3; vmslt.vi v1, v2, 16; vmsge.vi v1, v2, -15, v0.t
vmsltu.vi v1, v2, 0; vmsltu.vi v1, v2, 7; vmsgeu.vi v1, v2, 0, v0.t; vmsgeu.vi v1, v2, 1
vmsge.vx v1, v2, a0; vmsgeu.vx v1, v2, a0, v0.t; vmsge.vx v0, v2, a0, v0.t, v3
vmsgeu.vx v4, v2, a0, v0.t, v3; vadd.vi v1, v2, -16; vsll.vi v1, v2, 31; csrr a0, vlenb
"""


def test_other_spellings_mean_what_they_do_to_llvm():
    assert code(SPELLINGS, target()) == section_of(llvm_mc(SPELLINGS, *FLAGS, "-filetype=obj"))


def test_what_vtype_leaves_out_is_m1_tu_and_mu():
    short = "vsetvli a0, a1, e16; vsetvli a0, a1, e16, m2; vsetivli a0, 3, e16, ta, ma"
    full = "vsetvli a0,a1,e16,m1,tu,mu; vsetvli a0,a1,e16,m2,tu,mu; vsetivli a0,3,e16,m1,ta,ma"
    assert code(short, target()) == code(full, target())


@pytest.mark.parametrize(
    "text",
    ["vl2r.v v3, (a0)", "vadd.vi v1, v2, 16", "vadd.vv v1, v2, v3, v1.t", "vle8.v v1, 4(a0)"],
)
def test_wrong_operands_are_refused(text):
    with pytest.raises(InputError):
        code(text, target())


def test_nothing_of_it_exists_without_the_feature():
    plain = load_target("riscv64", march="rv64gc")
    assert not [each.name for each in plain.registers + plain.instructions if each.name[0] == "V"]
    assert target().registers[: len(plain.registers)] == plain.registers
