"""Hand-written and GCC-written files: macros, conditions, modes, and their limits."""

import re
from io import BytesIO
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from mc.harness import build, code, cpu, llvm_mc, section_of
from oracles import ROOT, call, tool

from targetsmith import InputError, load_target
from targetsmith.cli.main import main
from targetsmith.mc import AssemblerOptions, assemble_to_object, assemble_to_text

HERE = Path(__file__).parent
LANGUAGE = (HERE / "language.s").read_text()
OPTIONS = AssemblerOptions(include_dirs=[str(HERE)])


def linked(folder, data, *flags):
    """All that is loaded."""
    (folder / "a.o").write_bytes(data)
    unresolved = "--unresolved-symbols=ignore-all"
    call(tool("ld.lld-22"), unresolved, "-e0", *flags, folder / "a.o", "-o", folder / "a")
    sections = ELFFile(BytesIO((folder / "a").read_bytes())).iter_sections()
    return {s.name: s.data().hex(" ", -4) for s in sections if s["sh_flags"] & 2}


@pytest.mark.parametrize(("name", "features"), [("riscv32", "+m"), ("riscv64", "+m,+c,+relax")])
def test_the_language_gives_llvms_program(tmp_path, name, features):
    target, flags = load_target(name, features=[features]), [f"-mattr={features}", f"-I{HERE}"]
    theirs = llvm_mc(LANGUAGE, name, *flags, "-filetype=obj")
    ours = assemble_to_object(LANGUAGE, target, OPTIONS)
    expected = linked(tmp_path, theirs)
    assert linked(tmp_path, ours) == expected
    assert "relax" in features or section_of(ours) == section_of(theirs)
    printed = assemble_to_text(LANGUAGE, target, options=OPTIONS)
    assert linked(tmp_path, assemble_to_object(printed, target)) == expected
    assert linked(tmp_path, llvm_mc(printed, name, *flags, "-filetype=obj")) == expected


@pytest.mark.parametrize(
    ("gcc", "bits", "flags"),
    [
        ("riscv64-unknown-elf-gcc", 32, "-march=rv32imafdc -mabi=ilp32d -O0 -g"),
        ("riscv64-linux-gnu-gcc", 64, "-O2 -fPIC -fasynchronous-unwind-tables"),
    ],
)
def test_what_gcc_writes_gives_llvms_program(tmp_path, gcc, bits, flags):
    text = call(tool(gcc), *flags.split(), "-w", "-S", "-o-", ROOT / "tests/ir/data/program.c")
    text = re.sub(r'(\.file 0 .*)"', r'\1.0"', text)  # llvm-mc loses a file 1 that equals file 0
    name, features = f"riscv{bits}", "+m,+a,+f,+d,+c,+relax"
    how = ["-shared"] if "PIC" in flags else []
    expected = linked(tmp_path, llvm_mc(text, name, f"-mattr={features}", "-filetype=obj"), *how)
    ours = assemble_to_object(text, load_target(name, features=[features]))
    assert linked(tmp_path, ours, *how) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('.data\nmsg: .ascii "Hello, world!\\n"\n.set n, . - msg\n.text\nli a2, n', [0x00E00613]),
        ("lui gp, %hi(0xdeadbeef)\naddi gp, gp, %lo(0xdeadbeef)", [0xDEADC1B7, 0xEEF18193]),
        ("bge a0, a1, far\n.rept 1100\nnop\n.endr\nfar: ret", [0x00B54463, 0x1340106F]),
    ],
)
def test_distances_parts_of_numbers_and_far_branches(text, words):
    assert code(text, cpu("riscv32")).startswith(b"".join(w.to_bytes(4, "little") for w in words))


def test_a_call_of_a_number_goes_to_that_address(tmp_path):
    text = ".equ ROM, 0x4000\ncall ROM\ntail 0x5000\nj LATE\n.set LATE, 0x6000"
    linked(tmp_path, assemble_to_object(text, cpu("riscv32")), "-Ttext=0x20000")
    listing = call(tool("llvm-objdump-22"), "-d", tmp_path / "a")
    assert re.findall(r"\tj.*<(.*)>", listing) == ["ROM", ".Laddress5000", "LATE"]


def test_a_symbol_that_is_used_early_has_its_first_value():
    text = "j next\na: nop\n.set next, a\nb: nop\n.set next, b"
    assert code(text, cpu("riscv32")) == code("j 4\nnop\nnop", cpu("riscv32"))


def test_a_local_alias_cannot_be_replaced_with_its_symbol(tmp_path):
    text = "f: nop\n.set a, f\n.set b, g\ntail a\ntail b\n.set a, a + 4\nli a0, a - f\n.globl f, g"
    target = cpu("riscv32")
    direct = text.replace("tail a", "tail .Lf").replace("f: ", "f: .Lf: ").replace("a - f", "4")
    expected = linked(tmp_path, llvm_mc(direct, "riscv32", "-filetype=obj"), "-shared")
    for spelling in (text, assemble_to_text(text, target)):
        ours = linked(tmp_path, assemble_to_object(spelling, target), "-shared")
        assert ours[".text"] == expected[".text"]


def test_the_alternate_syntax_of_macros():
    text = """
        .altmacro
        .macro item value, text
        LOCAL start
        start: .byte value, 1f - start
        .ascii "text&s"
        1:
        .endm
        item %(2 * 3), <a, b!>>
        item 7 c
    """
    assert code(text, cpu("tiny16")) == b"\6\x08a, b>s\7\4cs"


def test_an_architecture_leaves_relaxation_on():
    text = '.attribute arch, "rv32i2p1_c2p0_xother1p0"\ncall f\n.option arch, rv32i\ncall f'
    section = build(text, load_target("riscv32", features=["+relax"])).sections[0]
    assert [each.number for each in section.relocations] == [19, 51, 19, 51]
    assert len(code('.attribute arch, "rv32i2p1_c2p0_xother1p0"\nnop', cpu("riscv32"))) == 2


def test_an_error_in_a_macro_names_each_use(tmp_path):
    (tmp_path / "a b.inc").write_text(".macro inner n\n  addi a0, a0, \\n\n.endm\n")
    text = '.include "a b.inc"\n.macro outer\n inner 5000\n.endm\nnop\nouter'
    with pytest.raises(InputError, match="addi a0, a0, 5000") as caught:
        build(text, cpu("riscv32"), str(tmp_path / "main.s"))
    places = [caught.value.place, *[note.place for note in caught.value.notes]]
    assert [(Path(p.path).name, p.line, p.column) for p in places] == [
        ("a b.inc", 2, 16), ("main.s", 3, 2), ("main.s", 6, 1)
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".macro m\nm\n.endm\nm", "nest more than 1000 deep"),
        ('.include "test.s"', "nest more than 1000 deep"),
        (".macro m a\nm \\a\\a\n.endm\nm x", "more than 67108864 characters"),
        (".macro m\n.set d, d+1\n.if d < 50\nm;m\n.endif\nd = d-1\n.endm\nd=0;m", "16384 times"),
        (".rept 1 << 62\nnop\n.endr", "more than 1048576 statements"),
        (".rept 1 << 62\n.byte \\+\n.endr", "more than 1048576 statements"),
        (".rept -1\n.endr", "the count must be in the range"),
        (".fill 1 << 30, 8, 1", "would exceed 268435456 bytes"),
        (".space 1 << 29, 1", "would exceed 268435456 bytes"),
        (".bss\n.zero 1 << 31\n.zero 1 << 31", "would exceed 4294967295 bytes"),
        (".org 1 << 30", "would exceed 268435456 bytes"),
        (".p2align 40", "in the range [0, 24]"),
        ('.include "missing.s"', "cannot find the file 'missing.s'"),
        (".if 1", "this condition has no .endif"),
        (".if 1\n.else\n.else\n.endif", "no open .if for this .else"),
        (".if x\n.endif", "'x' is an address"),
        (".macro m a:req\n.endm\nm", "needs a value for 'a'"),
        (".macro m a\n.endm\nm 1, 2", "takes no more arguments"),
        (".macro m\n.endm\n.macro m\n.endm", "already defined"),
        (".exitm", "not in a macro"),
        (".option pop", "no saved mode"),
        (".option fast", ".option takes one of: arch,"),
        (".option arch, +q", "no feature 'q'"),
        ('.attribute arch, "rv64i"', "must start with 'rv32'"),
        (".option arch, -m\ndiv a0, a0, a0", "needs the feature"),
        ("auipc a0, %pcrel_hi(0x1000)", "needs a symbol, not a number"),
        (".insn r 0x32, 0, 0, a0, a0, a0", "1:9: error: the operand must be"),
        (".insn r OP, 8, 0, a0, a0, a0", "in the range [0, 7]"),
        (".octa 0x1" + "0" * 32, "does not fit in 128 bits"),
        (".symver a, a@b", "'.symver' is not supported"),
    ],
)
def test_errors_and_limits(tmp_path, text, expected):
    path = tmp_path / "test.s"
    path.write_text(text)
    with pytest.raises(InputError) as caught:
        build(text, cpu("riscv32"), str(path))
    assert expected in str(caught.value)
    assert caught.value.place.line > 0


def test_the_driver_preprocesses_and_passes_its_flags_on(tmp_path, capfd):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "a.h").write_text("#define TWICE(x...) x; x\n#ifdef BAD\n\nwrong\n#endif\n")
    (tmp_path / "inc" / "b.inc").write_text("li a1, GIVEN\n")
    source, output = tmp_path / "a.S", tmp_path / "a.o"
    source.write_text('#include "a.h"\n# a comment\nTWICE(li a0, N)\n.include "b.inc"\nla a0, x\n')
    flags = ["cc", "-c", str(source), "-o", str(output), f"-I{tmp_path}/inc", "-DN=3"]
    flags += ["-Wa,--defsym,GIVEN=4", "-fPIC", "-g"]
    assert main(flags) == 0
    expected = code("li a0, 3; li a0, 3; li a1, 4; lga a0, x", cpu("riscv32"))
    assert section_of(output.read_bytes()) == expected
    rows = call(tool("llvm-dwarfdump-22"), "--debug-line", output)
    assert re.findall(r"(?m)^0x\w+ +(\d+) .*is_stmt$", rows) == ["3", "3", "1", "5"]
    assert main([*flags, "-DBAD"]) == 1
    assert "a.h:4:1: error: unknown instruction 'wrong'" in capfd.readouterr().err
