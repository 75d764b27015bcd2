"""Linking, by us and by LLD; ELF in and out; and running the results under QEMU."""

import subprocess

import oracles
import pytest
from mc.harness import build, cpu, llvm_mc

from targetsmith.mc import assemble_to_object
from targetsmith.mc.link.linker import link
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.elf_writer import write_elf
from targetsmith.mc.objects.files import freeze_object, load_program, thaw_object
from targetsmith.support.errors import InputError

RISCV_START = """
    .globl _start
_start:
    la tp, __tls_start
    la t0, __heap_end
    sw t0, -4(t0)
    call main
    li a7, 93
    ecall
"""
RISCV_MAIN = """
    .globl main
main:
    lui a0, %hi(numbers + 0x1804)
    lw a0, %lo(numbers + 0x1804)(a0)
    la a1, pointer
    lw a1, (a1)
    lw a1, (a1)
    add a0, a0, a1
    tail twice
    .data
numbers: .zero 0x1804
    .word 5
pointer: .word seven
"""
TWICE = "int seven = 7; static __thread int more = 3; int twice(int n) { return 2 * n + more++; }"
MIPS_MAIN = """
    .set noreorder
    .globl __start
__start:
    lui $8, %hi(numbers + 0x18004)
    lui $9, %hi(numbers + 8)
    lw $5, %lo(numbers + 8)($9)
    lw $4, %lo(numbers + 0x18004)($8)
    jal helper + 4
    nop
    bne $4, $zero, leave
    ins $4, $5, 4, 3
    .data
numbers: .word 0, 0, 2
    .zero 0x18004 - 12
    .word 5
"""
MIPS_HELPER = """
    .set noreorder
    .globl helper, leave
helper:
    addiu $4, $4, 100
    addiu $4, $4, 1
    .word 0x03e00008
    nop
leave:
    addiu $2, $zero, 4001
    syscall
"""


def exit_status(tmp_path, architecture, elf):
    path = tmp_path / "program"
    path.write_bytes(elf)
    path.chmod(0o755)
    return subprocess.run([oracles.tool(f"qemu-{architecture}"), path], timeout=60).returncode


def linked_by_lld(tmp_path, objects):
    paths = [tmp_path / f"{index}.o" for index in range(len(objects))]
    for path, data in zip(paths, objects, strict=True):
        path.write_bytes(data)
    oracles.call(oracles.tool("ld.lld-22"), *paths, "-o", tmp_path / "by-lld")
    return (tmp_path / "by-lld").read_bytes()


def linked_by_us(target, objects, entry="_start"):
    files = [read_elf(data, "input.o", target) for data in objects]
    return write_elf(link(files, target, LinkOptions(entry)), target)


def compiled(tmp_path, compiler, name, source, stage="-c"):
    flags = [f"-march=rv{name[-2:]}im", "-mabi=ilp32" if name == "riscv32" else "-mabi=lp64"]
    flags += [f"--target={name}"] if "clang" in compiler else []
    output = tmp_path / "compiled.o"
    command = [oracles.tool(compiler), *flags, "-O2", "-g", stage, "-xc", "-", "-o", output]
    oracles.call(*command, input=source)
    return output.read_bytes()


@pytest.mark.parametrize("compiler", ["clang-22", "riscv64-unknown-elf-gcc"])
@pytest.mark.parametrize("name", ["riscv32", "riscv64"])
def test_our_objects_link_beside_another_compilers(tmp_path, name, compiler):
    target = cpu(name)
    main = assemble_to_object(RISCV_MAIN, target)
    objects = [assemble_to_object(RISCV_START, target), main]
    objects.append(compiled(tmp_path, compiler, name, TWICE))
    assert exit_status(tmp_path, name, linked_by_us(target, objects)) == 27
    start = assemble_to_object(".globl _start\n_start: call main\nli a7, 93\necall", target)
    objects = [start, main, compiled(tmp_path, compiler, name, TWICE.replace("__thread", ""))]
    assert exit_status(tmp_path, name, linked_by_lld(tmp_path, objects)) == 27


@pytest.mark.parametrize("compiler", ["clang-22", "riscv64-unknown-elf-gcc"])
def test_another_compilers_assembly_runs(tmp_path, compiler):
    target = cpu("riscv64")
    texts = [RISCV_START, RISCV_MAIN, compiled(tmp_path, compiler, "riscv64", TWICE, "-S").decode()]
    elf = write_elf(link([build(text, target) for text in texts], target), target)
    assert exit_status(tmp_path, "riscv64", elf) == 27


@pytest.mark.parametrize(("name", "triple"), [("slots", "mips"), ("slotsel", "mipsel")])
def test_addends_in_place(tmp_path, name, triple):
    target, texts = cpu(name), [MIPS_MAIN, MIPS_HELPER]
    ours = [assemble_to_object(text, target) for text in texts]
    llvms = [llvm_mc(text, triple, "-mcpu=mips32r2", "-filetype=obj") for text in texts]
    in_memory = link([build(text, target) for text in texts], target, LinkOptions("__start"))
    for elf in (
        write_elf(in_memory, target),
        linked_by_us(target, ours, "__start"),
        linked_by_us(target, llvms, "__start"),
        linked_by_lld(tmp_path, [ours[0], llvms[1]]),
    ):
        assert exit_status(tmp_path, triple, elf) == 0x26


def program(name, *texts, **options):
    target = cpu(name)
    files = [build(text, target, f"{index}.s") for index, text in enumerate(texts)]
    return load_program(link(files, target, LinkOptions(**options)))


def read(loaded, address, size):
    segment = next(s for s in loaded.segments if 0 <= address - s.address < s.size)
    return segment.data[address - segment.address :][:size].ljust(size, b"\0")


def words(loaded, address, count):
    return [int.from_bytes(read(loaded, address + 4 * n, 4), "little") for n in range(count)]


START = ".globl _start\n_start:\n"


def test_symbols_of_each_kind():
    loaded = program(
        "riscv32",
        START
        + ".word chosen, missing, fixed, merged, beaten, __heap_start\n.weak missing, chosen\n"
        "chosen: .comm merged, 4, 4\n.comm beaten, 4",
        ".globl chosen, fixed, beaten\n.set fixed, 0x1234\n.comm merged, 100, 64\n"
        ".data\nchosen: .word 1\nbeaten: .word 2",
    )
    chosen, missing, fixed, merged, beaten = words(loaded, loaded.entry, 5)
    assert (words(loaded, chosen, 1), words(loaded, beaten, 1)) == ([1], [2])
    assert (missing, fixed, merged % 64) == (0, 0x1234, 0)
    assert loaded.symbols["__heap_start"] >= merged + 100


def test_constructors_are_ordered_by_priority():
    section = '.section .init_array{},"aw",@init_array\n.word {}\n'.format
    texts = START + section("", 3) + section(".200", 2), section(".30", 1)
    names = [f"__{kind}_array_{end}" for kind in ("init", "fini") for end in ("start", "end")]
    loaded = program("riscv32", *texts, undefined=tuple(names))
    start, end = loaded.symbols["__init_array_start"], loaded.symbols["__init_array_end"]
    assert words(loaded, start, (end - start) // 4) == [1, 2, 3]
    assert loaded.symbols["__fini_array_start"] == loaded.symbols["__fini_array_end"]


def test_only_what_is_reached_is_kept():
    function = ".section .text.{0}\n.type {0},@function\n{0}: {1}\n".format
    text = function("unused", "call nowhere") + function("used", "ret")
    loaded = program(
        "riscv32", text + ".section .text.start\n" + START + "call used", collects_garbage=True
    )
    assert [each.name for each in loaded.functions] == ["used"]
    assert loaded.entry == cpu("riscv32").spaces[0].start


def test_a_small_memory_is_filled_without_pages():
    text = START + "mov r1, #value\nbne other\n.data\nvalue: .2byte _start"
    loaded = program("words", text, ".globl other\nother: nop", undefined=("__heap_end",))
    assert [(s.address, s.data.hex(), s.writable, s.executable) for s in loaded.segments] == [
        (0x100, "190001083100" + "0800", False, True),
        (0x108, "0100", True, False),
    ]
    assert loaded.symbols["__heap_end"] == 0x108 + loaded.segments[1].size == 0x1100 - 0x200


def test_made_up_relocations_survive_elf():
    target = cpu("triple")
    text = START + "pair there + 0x100\nld a, there@h\nthere: jp _start"
    elf = linked_by_us(target, [assemble_to_object(text, target)])
    loaded = load_program(read_elf(elf, "a.out", target))
    assert loaded.segments[0].data == bytes.fromhex("040900 050300 040200 100200")


def test_an_object_can_be_cached_and_linked_again():
    target = cpu("riscv32")
    files = [build(text, target) for text in (RISCV_START, RISCV_MAIN)]
    files.append(build(".globl twice\ntwice: ret\n.comm seven, 4", target))
    assert (files[1].defined_names(), files[1].undefined_names()) == (["main"], ["twice", "seven"])
    first = write_elf(link(files, target), target)
    thawed = [thaw_object(freeze_object(file)) for file in files]
    assert write_elf(link(thawed, target), target) == first


@pytest.mark.parametrize(
    ("name", "texts", "expected"),
    [
        ("riscv32", ["nop"], "the entry point '_start' is not defined"),
        ("riscv32", [START, START], "1.s: error: duplicate symbol '_start'\n0.s: note"),
        ("riscv32", [START + "call f\n.size _start, 8"], "undefined symbol 'f', used in '_start'"),
        ("riscv32", [START + "j f\n.zero 0x100000", ".globl f\nf: ret"], "1048574], not 1048580"),
        ("riscv64", [START + "lui a0, %hi(f)", ".globl f\nf = 0x7ffff800"], "out of reach"),
        ("riscv32", [START + "addi a0, a0, %pcrel_lo(_start)"], "does not mark the instruction"),
        ("slots", [START + "jal f", ".globl f\nf = 0x10000000"], "leaves the instruction's region"),
        ("words", [START + ".2byte x\n.comm x, 4000"], "overflows by 432 bytes: it has 4096"),
    ],
)  # fmt: skip
def test_errors(name, texts, expected):
    with pytest.raises(InputError) as caught:
        program(name, *texts)
    assert expected in str(caught.value)


def test_a_file_for_another_cpu_is_refused():
    with pytest.raises(InputError, match="is for machine 243, 64-bit"):
        read_elf(assemble_to_object("nop", cpu("riscv64")), "a.o", cpu("riscv32"))
