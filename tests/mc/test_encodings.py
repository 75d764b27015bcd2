"""Text and bytes of instructions: beside llvm-mc, and there and back on every target."""

import re
from random import Random

import pytest
from mc.harness import check_round_trips, code, cpu, llvm_mc, random_instructions, section_of

from targetsmith.mc import assemble_to_text, disassemble
from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.encoding.encoder import Encoder
from targetsmith.mc.printer import Printer
from targetsmith.support.errors import InputError
from targetsmith.target.plugins import registered_targets
from targetsmith.target.registry import load_target
from targetsmith.target.types import signed

REGISTERED = [entry.name for entry in registered_targets()[0]]
RISCV = ["riscv32", "riscv64"]
MIPS = ["mips", "mipsel"]


@pytest.mark.parametrize("name", RISCV)
def test_every_instruction_is_printed_and_encoded_as_by_llvm(name):
    target = cpu(name)
    instructions = random_instructions(target, Random(1), 25)
    plain = Printer(target, aliases=False)
    text = "".join(plain.text(each) + "\n" for each in instructions)
    expected = llvm_mc(text, name, "-mattr=+m", "-show-encoding").decode()
    assert assemble_to_text(text, target, show_encoding=True) == expected
    assert disassemble(code(text, target), target, show_encoding=True) == expected


@pytest.mark.parametrize("name", MIPS)
def test_every_mips_instruction_is_printed_and_encoded_as_by_llvm(name):
    target = cpu(name)
    instructions = [
        each
        for each in random_instructions(target, Random(1), 40)
        if not (each.instruction.name == "EXT" and sum(each.operands[2:]) > 32)
        and not (each.instruction.name == "JALR" and each.operands[0] == each.operands[1])
    ]
    assert len({each.instruction.name for each in instructions}) > 80
    for printer in (Printer(target, aliases=False), Printer(target)):
        lines = [printer.text(each) for each in instructions]
        text = "\n".join([".set noat", ".set noreorder", *lines, ""])
        expected = section_of(llvm_mc(text, name, "-mcpu=mips32r2", "-filetype=obj"))
        assert b"".join(map(Encoder(target).encode, instructions)) == code(text, target) == expected
    printed = llvm_mc(text, name, "-mcpu=mips32r2").decode().splitlines()
    printed = [line.split() for line in printed if ".set" not in line]
    for ours, theirs in zip(lines, printed, strict=True):
        is_ambiguous = theirs[0] in ("move", "jr")  # LLVM prints two encodings alike
        assert ours.split() == theirs or (is_ambiguous and ours.split()[0] in ("addu", "jalr"))


@pytest.mark.parametrize("name", [*REGISTERED, "words", "triple", "slots", "slotsel"])
def test_instructions_survive_print_parse_encode_and_decode(name):
    check_round_trips(cpu(name), Random(2))


def interesting_numbers(random, bits):
    numbers = [sign * (1 << n) + near for n in range(bits) for sign in (1, -1) for near in (-1, 0)]
    numbers += [0x7FFFF7FF, 0x7FFFF800, 0x7FFFFFFE]
    numbers += [
        random.getrandbits(random.randint(1, bits)) << random.randrange(bits) for _ in range(400)
    ]
    numbers += [random.getrandbits(bits) for _ in range(100)]
    return [signed(number, bits) for number in numbers]


@pytest.mark.parametrize("name", RISCV)
def test_li_of_32_bits_equals_llvms(name):
    text = "".join(f"li a0, {number}\n" for number in interesting_numbers(Random(3), 32))
    text += "li a0, 0xfffffffe\n" * (name == "riscv32")
    assert assemble_to_text(text, cpu(name)) == llvm_mc(text, name).decode()


def test_mips_li_equals_llvms():
    numbers = interesting_numbers(Random(3), 32)
    text = "".join(f"li $2, {number}\nla $3, {number % (1 << 32)}\n" for number in numbers)
    assert assemble_to_text(text, cpu("mips")) == llvm_mc(text, "mips").decode()


@pytest.mark.parametrize("features", ["", "+zba,+zbb", "+zba,+zbb,+zbs"])
def test_li_of_64_bits_equals_llvms(features):
    """With Zbs, bseti and addi may stand for another pair."""
    random = Random(4)
    numbers = interesting_numbers(random, 64)
    numbers += [~number for number in numbers[-300:]]
    numbers += [random.getrandbits(31) * random.choice([3, 5, 9]) for _ in range(100)]
    text = "".join(f"li a0, {number}\nret\n" for number in numbers)
    ours = assemble_to_text(text, load_target("riscv64", features=[features])).split("\tret\n")
    theirs = llvm_mc(text, "riscv64", f"-mattr={features}").decode().split("\tret\n")
    for number, mine, expected in zip([*numbers, 0], ours, theirs, strict=True):
        if pair := re.fullmatch(r"\tbseti\ta0, zero, (\d+)\n\taddi\ta0, a0, (.+)\n", mine):
            assert signed((1 << int(pair[1])) + int(pair[2]), 64) == number
            assert expected.count("\n") == 2
        else:
            assert mine == expected


@pytest.mark.parametrize(("name", "triple"), [("slots", "mips"), ("slotsel", "mipsel")])
def test_sums_regions_and_delay_slots_are_encoded_as_by_llvm(name, triple):
    target = cpu(name)
    instructions = random_instructions(target, Random(5), 10)
    lines = [Printer(target).text(each) for each in instructions]
    modes = [".set push", ".set noreorder", *lines, ".set pop", *lines]
    text = "\n".join([".set noat", *modes, ""])
    expected = llvm_mc(text, triple, "-mcpu=mips32r2", "-filetype=obj")
    assert code(text, target) == section_of(expected)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("words", "mov.w r1, #-2", "111e"),
        ("words", "mov r1, #0x1234 ; the low word comes first", "1900 1234"),
        ("words", "mov r1, #-32768; mov r1, #0", "1900 8000"),
        ("words", "LD R2, [r3 - 2]", "2a03 fffe"),
        ("words", "double r5", "2505"),
        ("words", "1: bltu 1b\nblt 1f\n1:", "33ff 3200"),
        ("words", ".byte 1\n.balign 4\n.2byte 0x1234", "0100 0800 1234"),
        ("triple", "ld b, 5", "050500"),
        ("triple", "ld b, (5) ! from memory", "090005"),
        ("triple", "ld b, (2 + 3) * 2", "050a00"),
        ("triple", "ld b, c", "0d0002"),
        ("triple", "d = -a", "170000"),
        ("triple", "ld a, <0x1234; ld a, 0x1234@h", "043400 041200"),
        ("triple", "pair 0xfedc", "04dc00 05fe00"),
        ("triple", ".word 0x1234", "3412"),
    ],
)
def test_unlike_cpus(name, text, expected):
    assert code(text, cpu(name)) == bytes.fromhex(expected)


def test_an_alias_with_a_repeated_operand_is_printed_only_where_it_fits():
    text = assemble_to_text("add r1, r1\nadd r1, r2", cpu("words"))
    assert text == "\tdouble\tr1\n\tadd\tr1, r2\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("riscv32", "13150502"),  # a shift by 32
        ("riscv32", "03350500"),  # of the other variant
        ("riscv32", "130505"),  # cut short
        ("slots", "7c221144"),  # a field that ends before it starts
    ],
)
def test_what_is_no_instruction_does_not_decode(name, data):
    assert Decoder(cpu(name)).decode(bytes.fromhex(data), 0) is None
    with pytest.raises(InputError, match="invalid instruction encoding"):
        disassemble(bytes.fromhex(data), cpu(name))
