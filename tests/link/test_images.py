"""Images of memories, beside objcopy and Icarus Verilog."""

from pathlib import Path

import pytest
from oracles import call, tool

import targetsmith

SOURCE = """
    .globl _start
_start: .byte 1, 2, 3, 4, 5, 6, 7, 8
    .section .rodata
    .balign 16
    .fill 20, 1, 0xab
    .data
    .byte 9, 10, 11
    .section .eeprom, "a"
    .byte 0xee
"""
SCRIPT = """
MEMORY { rom : o = 0x2ffe0, l = 64  ram : o = 0x80000, l = 16  eeprom : o = 0x90000, l = 4 }
SECTIONS {
  .text : { *(.text) } > rom  .rodata : { *(.rodata) } > rom  .data : { *(.data) } > ram AT > rom
  .eeprom : { *(.eeprom) } > eeprom
}
"""
ROM = bytes(range(1, 9)) + bytes(8) + b"\xab" * 20 + bytes([9, 10, 11])


@pytest.fixture
def image(shell):
    def write(flags, path="x.img"):
        shell.cc(f"-nostdlib a.s -T a.ld -o x.img {flags}", a_s=SOURCE, a_ld=SCRIPT)
        return Path(path).read_bytes()

    return write


def words(data, size, order="little"):
    return [int.from_bytes(data[at : at + size], order) for at in range(0, len(data), size)]


def test_binary_and_intel_hex_are_what_objcopy_gives(image):
    Path("elf").write_bytes(image(""))
    objcopy = [tool("llvm-objcopy-22"), "-R.eeprom"]
    call(*objcopy, "-Obinary", "elf", "theirs")
    assert image("--oformat=binary") == Path("theirs").read_bytes() == ROM
    assert Path("x.eeprom.img").read_bytes() == b"\xee" and not Path("x.ram.img").exists()
    text = image("--oformat=ihex").decode()
    assert text.startswith(":020000040002F8\n:08FFE000") and ":040000050002FFE016\n" in text
    call(objcopy[0], "-Iihex", "-Obinary", "x.img", "again")
    assert Path("again").read_bytes() == ROM


def test_padding_and_the_origin(image):
    filled = ROM.replace(bytes(8), b"\xff" * 8)
    assert image("--oformat=binary --pad --fill=0xff") == filled.ljust(64, b"\xff")
    assert image("--oformat=binary --word-width=32") == ROM + b"\0"
    flags = "--oformat=binary --memory=rom --origin=0x2ffdc --word-width=16 --depth=1K"
    assert image(flags) == (bytes(4) + ROM).ljust(2048, b"\0")
    assert image("--oformat=binary --memory=ram --pad --fill=7") == b"\7" * 16


@pytest.mark.parametrize(("target", "order"), [("riscv32", "little"), ("mips", "big")])
def test_icarus_reads_the_words_and_the_lanes(image, target, order):
    flags = f"--target={target} --oformat=verilog --word-width=32 --pad --memory=rom"
    image(flags), image(f"{flags} --byte-lanes", "x.3.img")
    reads = "".join(f'$readmemh("x.{n}.img", b{n});' for n in range(4))
    Path("t.v").write_text(f"""
        module t; reg [31:0] m[0:15]; reg [7:0] b0[0:15], b1[0:15], b2[0:15], b3[0:15]; integer i;
        initial begin $readmemh("x.img", m); {reads}
          for (i = 0; i < 16; i++) $display("%0d %0d", m[i], {{b3[i], b2[i], b1[i], b0[i]}});
        end endmodule""")
    call(tool("iverilog"), "-g2012", "t.v")
    expected = [f"{word} {word}" for word in words(ROM.ljust(64, b"\0"), 4, order)]
    assert call(tool("vvp"), "a.out").splitlines() == expected


def test_the_text_formats(image):
    assert image("--oformat=logisim --word-width=16").decode() == (
        "v2.0 raw\n201 403 605 807 4*0 10*abab a09 b\n"
    )
    assert image("--oformat=mif --word-width=32 --fill=0xff").decode() == (
        "DEPTH = 16;\nWIDTH = 32;\nADDRESS_RADIX = HEX;\nDATA_RADIX = HEX;\nCONTENT\nBEGIN\n"
        "0 : 04030201;\n1 : 08070605;\n2 : FFFFFFFF;\n3 : FFFFFFFF;\n[4..8] : ABABABAB;\n"
        "9 : FF0B0A09;\n[A..F] : FFFFFFFF;\nEND;\n"
    )
    assert image("--oformat=ihex --word-width=32").startswith(
        b":0400000004030201F2\n:0400010008070605E1\n:04000400ABABABAB4C\n"
    )


def test_a_space_without_regions_counts_from_address_zero(shell):
    source = ".globl _start\n_start: .2byte 0x1234"
    shell.cc("--target=tiny16 -nostdlib a.s", a_s=source)
    flags = "--target=tiny16 --word-width=16 a.out -o - --oformat"
    assert shell.cc(f"{flags}=verilog") == "@00000008\n1234\n"
    assert shell.cc(f"{flags}=logisim") == "v2.0 raw\n8*0 1234\n"


def test_an_image_holds_the_program_that_runs_on_bare_metal(shell):
    shell.cc("--bare-metal -mno-relax a.c", a_c="int n = 5; int main() { return n++; }")
    call(tool("llvm-objcopy-22"), "-Obinary", "a.out", "theirs")
    assert targetsmith.build_images("a.c") == {"": Path("theirs").read_bytes()}


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--oformat=srec", 2, "--oformat takes elf, binary, ihex, verilog, mif, logisim"),
        ("--pad", 2, "--pad is for an image"),
        ("--oformat=mif --depth=-1", 2, "--depth takes a number"),
        ("--oformat=mif --depth=38", 1, "the image of 'rom' needs 39 words, but has 38"),
        ("--oformat=mif --word-width=12", 1, "a word has whole bytes"),
        ("--oformat=mif --fill=256", 1, "the fill is a byte"),
        ("--oformat=mif --byte-lanes", 1, "byte lanes need words of several bytes"),
        ("--oformat=mif --memory=flash", 1, "the memories are: rom, ram, eeprom"),
        ("--oformat=mif --origin=0x30000", 1, "start at 0x2ffe0, before the origin"),
        ("--oformat=binary --depth=1000M", 1, "the limit is 67108864"),
        ("--oformat=binary -o -", 1, "2 images cannot all go to standard output"),
    ],
)
def test_refusals(shell, flags, status, message):
    done = shell(f"cc -nostdlib a.s -T a.ld {flags}", a_s=SOURCE, a_ld=SCRIPT)
    assert done[0] == status and message in done[2]
    assert not Path("a.out").exists()
