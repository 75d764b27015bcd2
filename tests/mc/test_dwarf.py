"""Call frames and line tables, beside llvm-mc's."""

import re
from io import BytesIO

import pytest
from elftools.elf.elffile import ELFFile
from oracles import ROOT, call, tool

from targetsmith import InputError, load_target
from targetsmith.mc import AssemblerOptions, assemble_to_object, assemble_to_text
from targetsmith.support.source import Source

FRAMES = """
    .globl plain
plain:
    .cfi_startproc
    CALL
    .cfi_def_cfa_offset 32
    .cfi_offset 1, -8
    .cfi_offset 70, -16
    .cfi_offset 9, 24
    .cfi_remember_state
    .fill 20, 4, 0
    CALL
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset 8, 8
    .cfi_val_offset 5, -8
    .cfi_register 6, 7
    .fill 100, 4, 0
    CALL
    .cfi_def_cfa 8, 0
    .cfi_restore 1
    .cfi_restore 70
    .fill 20000, 4, 0
    CALL
    .cfi_undefined 3
    .cfi_same_value 4
    nop
    .cfi_def_cfa_register 2
    .cfi_escape 0x2e, 16
    .cfi_restore_state
    nop
    .cfi_endproc
"""
UNUSUAL_FRAMES = """
catching:
    .cfi_startproc
    .cfi_personality 0x9b, routine
    .cfi_lsda 0x1b, table
    nop
    .cfi_endproc
    .section .text.other, "ax"
    .cfi_startproc simple
    .cfi_return_column 5
    .cfi_signal_frame
    .cfi_def_cfa 2, 8
    nop
    .cfi_endproc
    .cfi_startproc
    .cfi_personality 0xff
    nop
    .cfi_endproc
    .data
routine: .quad 0
table: .quad 0
"""
LINES = """
    .file 1 "src/one.c" SUM
    .file 2 "/usr/include" "two.h" SUM
    .globl plain
plain:
    .loc 1 10 3
    .loc 1 11 0 prologue_end
    CALL
    .loc 2 2000 5 is_stmt 0 discriminator 300
    nop
    .loc 1 12 5 basic_block
    .p2align 4
    .word 0
    .loc 1 13 5 is_stmt 1 isa 2
    .rept 6
    nop
    .endr
    .loc 1 9 1 epilogue_begin
    CALL
    .fill 20000, 4, 0
    .loc 1 0 0
    nop
    .section .text.other, "ax"
    .loc 2 7
    CALL
"""
CPUS = [("riscv32", ""), ("riscv64", "+c,+relax"), ("mips", "")]


def linked_tables(folder, data):
    """As llvm-dwarfdump reads them after LLD has linked, and so relaxed, the code."""
    (folder / "a.o").write_bytes(data)
    flags = ["--unresolved-symbols=ignore-all", "--noinhibit-exec", "-e0", "-Ttext=0x400000"]
    call(tool("ld.lld-22"), *flags, folder / "a.o", "-o", folder / "a")
    text = call(tool("llvm-dwarfdump-22"), "--eh-frame", "--debug-line", folder / "a")
    text = re.sub(
        r"(?m)^ *(total_length|prologue_length|Augmentation data|LSDA|Pers).*\n", "", text
    )
    return re.sub(r"def_cfa_register: SP_64\n +DW_CFA_nop:", "def_cfa: SP_64 +0", text).split("\n")


def check_beside_llvm(folder, text, name, features):
    target = load_target(name, features=[features])
    text = text.replace("CALL", "call plain" if name != "mips" else "nop")
    command = [tool("llvm-mc-22"), f"-triple={name}", f"-mattr={features}", "-filetype=obj"]
    call(*command, "-o", folder / "theirs.o", input=text)
    expected = linked_tables(folder, (folder / "theirs.o").read_bytes())
    assert len(expected) > 20
    assert linked_tables(folder, assemble_to_object(text, target)) == expected
    call(*command, "-o", folder / "printed.o", input=assemble_to_text(text, target))
    assert linked_tables(folder, (folder / "printed.o").read_bytes()) == expected


@pytest.mark.parametrize(("name", "features"), CPUS)
def test_every_rule_of_a_frame(tmp_path, name, features):
    """In .debug_frame, llvm-mc gives all functions the first one's CIE."""
    check_beside_llvm(tmp_path, ".cfi_sections .eh_frame, .debug_frame" + FRAMES, name, features)
    check_beside_llvm(tmp_path, FRAMES + UNUSUAL_FRAMES, name, features)


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize(("name", "features"), CPUS)
def test_every_option_of_a_line(tmp_path, name, features, version):
    text = LINES if version == 4 else '.file 0 "/work" "zero.c" SUM' + LINES
    checksum = "md5 0xf0112233445566778899aabbccddeeff" if version == 5 else ""
    if "relax" in features:  # llvm-mc leaves out the relocation of a long step
        text = text.replace("20000", "2000")
    check_beside_llvm(tmp_path, text.replace("SUM", checksum), name, features)


def test_a_long_step_that_the_linker_shortens(tmp_path):
    text = '.file 1 "a.c"\n.loc 1 1\nf: call f\n.zero 0x20000\n.loc 1 2\nnop'
    data = assemble_to_object(text, load_target("riscv64", features=["+relax"]))
    assert "0x0000000000420004      2 " in "".join(linked_tables(tmp_path, data))


@pytest.mark.parametrize("features", ["+m,+a,+d,+c", "+m,+a,+d,+c,+relax"])
def test_what_gcc_writes(tmp_path, features):
    program = ROOT / "tests" / "ir" / "data" / "program.c"
    flags = ["-O2", "-gdwarf-4", "-fasynchronous-unwind-tables", "-w", "-S", "-o-"]
    flags += [] if "relax" in features else ["-mno-relax"]
    text = call(tool("riscv64-unknown-elf-gcc"), *flags, program)
    check_beside_llvm(tmp_path, text, "riscv64", features)


def test_views_count_the_lines_at_one_address():
    text = """
        .file 1 "a.c"
        .loc 1 1 0 view -0
        .loc 1 2 0 view .LVU1
        .loc 1 3 0 view .LVU2
        nop
        .loc 1 4 0 view .LVU3
        .data
        .uleb128 .LVU1, .LVU2, .LVU3
    """
    target = load_target("tiny16")
    for spelling in (text, assemble_to_text(text, target)):
        elf = ELFFile(BytesIO(assemble_to_object(spelling, target)))
        assert elf.get_section_by_name(".data").data() == bytes([1, 2, 0])


@pytest.mark.parametrize("name", ["riscv32", "mips", "tiny16"])
def test_a_file_of_assembly_gets_its_own_lines(tmp_path, name):
    text = 'nop\n\nnop\n.section .text.other, "ax"\nnop\n'
    path = tmp_path / "a.o"
    options = AssemblerOptions(debug_info=True)
    path.write_bytes(assemble_to_object(Source("own.s", text), load_target(name), options))
    rows = call(tool("llvm-dwarfdump-22"), "--debug-line", path)
    assert re.findall(r"(?m)^0x\w+ +(\d+) .*is_stmt$", rows) == ["1", "3", "5"]
    if name != "tiny16":
        assert "No errors" in call(tool("llvm-dwarfdump-22"), "--verify", path)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (".cfi_offset ra, -4", 1, "between .cfi_startproc and"),
        ("nop\n.cfi_startproc\nnop", 2, "no .cfi_endproc"),
        (".cfi_startproc\n.cfi_startproc", 2, "no .cfi_endproc"),
        (".cfi_startproc\n.data\n.cfi_endproc", 3, "is in .text"),
        (".cfi_startproc\n.cfi_offset ra, -3", 2, "not a multiple of 4"),
        (".cfi_startproc\n.cfi_restore_state", 2, "no .cfi_remember_state"),
        (".cfi_startproc\n.cfi_lsda 0x31, table", 2, "encoding 0x31"),
        (".cfi_sections .sframe", 1, "'.sframe'"),
        (".loc 1 1", 1, "no .file"),
        ('.file 1 "a"\n.file 1 "b"', 2, "already stands for 'a'"),
        ('.file 1 "a"\n.loc 1 1 1 fast', 2, "no option 'fast'"),
        ('.file 1 "a"\n.file 4000000000 "b"', 2, "no .file 2"),
    ],
)
def test_errors(text, line, words):
    with pytest.raises(InputError, match=words) as caught:
        assemble_to_object(text, load_target("riscv32"))
    assert caught.value.place.line == line
