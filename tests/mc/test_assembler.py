"""The assembler's language, mostly beside llvm-mc, and its errors."""

from io import BytesIO

import pytest
from elftools.elf.elffile import ELFFile
from mc.harness import build, code, cpu, llvm_mc

from targetsmith.mc import assemble_to_object, assemble_to_text
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, decode
from targetsmith.target.registry import load_target

EVERYTHING = r"""
    .file "everything.s"
    .equ LATE_TOO, LATE * 2
    .globl main; .type main, @function
main:   # a comment; with a semicolon
    li a2, end - start          /* a distance that is not known yet */
start: li a3, LATE_TOO
    lui gp, %hi(0xdeadbeef); addi gp, gp, %lo(0xdeadbeef)
1:  bnez a0, 1f
    j 1b
1:  beq a0, a1, 1b
    lw a0, (sp)
    sw a0, (4 + 4)(sp)
    lui a0, %hi(table + 8)
    sw a1, %lo(table + 8)(a0)
    call a0
    tail other@plt
    jal weakling
    lui a0, %tprel_hi(counter)
    fence rw, w
    ADDI a0, x0, 'a'
    .p2align 4
end: ret
    .size main, . - main
    .weak weakling
weakling: ret
    .set count, 0
    .rept 3
      .rept 2
        .word count
        .set count, count + 1
      .endr
    .endr

    .section .rodata.str1.1,"aMS",@progbits,1
message: .asciz "a\tb\"#;\\\101\x42", "second"
    .pushsection .rodata
table: .word main, table + 4, -1, 0xffffffff, end - start, other - .
    .half (last - table) / 2, 0b101, 017
    .byte 1 + 2 * 3, 1 | 2 + 4, -7 / 2, -7 % 2, 1 << 4 >> 1, ~1, !5, 1 < 2, 2 != 2, 1 && 2
    .balign 4, 0xaa
    .quad -1 >> 1
    .fill 2, 2, 0x1234
    .space 3, 7
    .uleb128 300, last - table
    .sleb128 -300
    .byte 1; .p2align 2,,1
    .float 1.5; .double -2e10
    .org table + 100
last: .ascii "x"
    .popsection
    .string "third"
    .data
    .hidden alias
    .globl alias
    alias = table + 4
"quoted name": .word "quoted name"
    .section .tbss,"awT",@nobits
counter: .zero 4
    .comm shared, 12, 4
    .local own
    .comm own, 8, 8
    .set LATE, 0x1234
"""


def summary(elf):
    """Contents, relocations and symbols. A relocation's local symbol counts by its place."""
    file = ELFFile(BytesIO(elf))
    table = file.get_section_by_name(".symtab")

    def home(symbol):
        index = symbol["st_shndx"]
        return index if isinstance(index, str) else file.get_section(index).name

    def referent(relocation):
        symbol, addend = table.get_symbol(relocation["r_info_sym"]), relocation["r_addend"]
        if isinstance(symbol["st_shndx"], str):
            return symbol.name, addend
        return home(symbol), symbol["st_value"] + addend

    result = {}
    for section in file.iter_sections():
        if section["sh_flags"] & 2:
            facts = [section[key] for key in ("sh_type", "sh_flags", "sh_addralign", "sh_entsize")]
            result[section.name] = facts, section.data().hex(" ", -4)
        elif section["sh_type"] == "SHT_RELA":
            rows = section.iter_relocations()
            result[section.name] = [(r["r_offset"], r["r_info_type"], referent(r)) for r in rows]
    for symbol in table.iter_symbols():
        if symbol.name and not symbol.name.startswith(("$", ".")):
            kinds = dict(symbol["st_info"]), symbol["st_other"]["visibility"]
            result[symbol.name] = home(symbol), symbol["st_value"], symbol["st_size"], kinds
    return result


@pytest.mark.parametrize("name", ["riscv32", "riscv64"])
def test_an_object_equals_llvms(name):
    # llvm-mc needs these values before they are used, and writes this distance as two relocations.
    text = EVERYTHING.replace(", other - .", "")
    simpler = ".set LATE, 0x1234\n" + text.replace(".set LATE, 0x1234", "")
    expected = summary(llvm_mc(simpler, name, "-filetype=obj"))
    assert summary(assemble_to_object(text, cpu(name))) == expected


def test_printed_assembly_gives_the_same_object():
    target = cpu("riscv32")
    printed = assemble_to_text(EVERYTHING, target)
    direct = summary(assemble_to_object(EVERYTHING, target))
    assert summary(assemble_to_object(printed, target)) == direct
    assert assemble_to_text(printed, target) == printed
    assert (20, 57, ("other", 0)) in direct[".rela.rodata"]


def test_files_as_people_save_them():
    target = cpu("riscv32")
    saved = b"\xef\xbb\xbf# caf\xe9\n" + EVERYTHING.rstrip().encode()
    source = Source("a b.s", decode(saved.replace(b"\n", b"\r\n")))
    assert assemble_to_object(source, target) == assemble_to_object(EVERYTHING, target)


def test_a_size_that_depends_on_a_later_distance_settles():
    text = "a: li a0, (b - a) * 1025\nb:"
    assert code(text, cpu("riscv32")) == code("li a0, 8200", cpu("riscv32"))


def test_many_origins_in_a_row():
    text = "".join(f".org {n * 4}\n.byte {n}\n" for n in range(50))
    assert code(text, cpu("riscv32"))[::4] == bytes(range(50))


def test_a_symbol_that_looks_like_a_register_is_printed_in_quotes():
    text = assemble_to_text('ld a, ("b")\nld a, <"c"', cpu("triple"))
    assert text == '\tld a, ("b")\n\tld a, <"c"\n'


def test_a_function_may_have_a_registers_name():
    text = "\tcall\ta0\n\tj\tt1\n\tlui\ta0, %hi(s1)\n\t.word\tsp\n"
    assert assemble_to_text(text, cpu("riscv32")) == llvm_mc(text, "riscv32").decode() == text


def test_a_symbol_takes_the_widest_form():
    assert len(code("mov r1, #somewhere", cpu("words"))) == 4


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("riscv32", "addi a0, a0, 2048", "1:14: error: the operand must be an integer in"),
        ("riscv32", "beq a0, a1, 3", "a multiple of 2 in the range [-4096, 4094]"),
        ("riscv32", "sw a0, -2049(a0)", "in the range [-2048, 2047]"),
        ("riscv32", "slli a0, a0, 32", "in the range [0, 31]"),
        ("riscv32", "li a0, 1 << 32", "in the range [-2147483648, 4294967295]"),
        ("riscv32", "li a0, there", "1:8: error: this pseudo instruction needs a number"),
        ("riscv32", "lui a0, there", "[0, 1048575] or %hi(symbol)"),
        ("riscv32", "lui a0, %top(x)", "unknown operator; the target has %dtprel(...), %got"),
        ("riscv32", "addi a0, a0, a1", "1:14: error: the operand must be an integer"),
        ("riscv32", "sub a0, a0, 1", "1:13: error: expected a register"),
        ("riscv32", "add a0, a0", "1:11: error: the statement ends early: expected ','"),
        ("riscv32", "nop\n  ret a0", "2:7: error: unexpected text"),
        ("riscv32", "adid a0, a0, 1", "1:1: error: unknown instruction 'adid'; did you mean 'add"),
        ("riscv32", "ld a0, 0(a0)", "this instruction needs the feature '64bit'"),
        ("riscv32", "fence x, y", "must be one of: 0, w, r"),
        ("riscv32", "nop\nj far\n.zero 1 << 20\nfar:", "2:1: error: the distance to"),
        ("riscv32", "j .Lnowhere", "1:1: error: the label '.Lnowhere' is not defined"),
        ("riscv32", "j 1f", "1:3: error: there is no label '1' after this"),
        ("riscv32", "j 1b", "there is no label '1' before this"),
        ("riscv32", "a:\n a:", "2:2: error: the symbol 'a' is already defined"),
        ("riscv32", ".byte 1, 256", "1:10: error: the value must be in the range [-128, 255]"),
        ("riscv32", ".byte b - a\na: .zero 300\nb:", "1:7: error: the value of 'b' must be in"),
        ("riscv32", ".half x", "no DataRelocation for an address in 2 bytes"),
        ("words", ".2byte a - b", "are not in one section"),
        ("riscv32", ".word a * 2", "a number is needed here, but 'a' is an address"),
        ("riscv32", ".word 1 / 0", "division by zero"),
        ("riscv32", ".word " + "9" * 5000, "does not fit in 64 bits"),
        ("riscv32", ".word " + "(" * 5000, "nests more than 100 deep"),
        ("riscv32", ".set a, b\n.set b, a", "defined by itself"),
        ("riscv32", "a: .zero b - a + 1\nb:", "still change after 20 passes"),
        ("riscv32", ".bss\n.byte 1", "can hold only zeros"),
        ("riscv32", ".zero 1 << 31", "would exceed"),
        ("riscv32", ".rept 2000\n.rept 2000\nnop\n.endr\n.endr", "more than 1048576 statements"),
        ("riscv32", ".rept 2", "has no .endr"),
        ("riscv32", ".endr", "no .rept before this"),
        ("riscv32", ".globel f", "did you mean '.globl'"),
        ("riscv32", ".macro m", "this has no .endm"),
        ("riscv32", '.ascii "open', "the string has no end"),
        ("riscv32", "/* open", "the comment has no end"),
        ("riscv32", ".balign 3", "power of two"),
        ("riscv32", "nop\n.org 2", "cannot move back"),
        ("words", "mov r1, #70000", "[-32768, 65535]"),
        ("words", "bge .", "unknown instruction 'bge'"),
        ("slots", "ins $2, $3, 30, 3", "$pos plus $size must be an integer in the range [1, 32]"),
    ],
)  # fmt: skip
def test_errors(name, text, expected):
    with pytest.raises(InputError) as caught:
        build(text, cpu(name))
    assert expected in str(caught.value)
    assert caught.value.place.path == "test.s"


def test_a_missing_feature_is_named():
    with pytest.raises(InputError, match="needs the feature 'm'"):
        build("div a0, a1, a2", load_target("riscv32", features=["-m"]))
