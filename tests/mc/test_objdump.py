"""`targetsmith objdump`, beside llvm-objdump."""

import random
import re

import pytest
from mc.harness import CPUS, cpu, llvm_mc
from oracles import ROOT, ZIG, call, tool

from targetsmith import InputError, load_target
from targetsmith.cli.main import main
from targetsmith.mc import assemble_to_object, objdump

PROGRAM = ROOT / "tests" / "ir" / "data" / "program.c"


@pytest.fixture
def listing(capfd):
    def run(*arguments):
        assert main(["objdump", *map(str, arguments)]) == 0
        return capfd.readouterr().out

    return run


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """An object of clang's and one of ours, an archive of both, and a shared library."""
    folder = tmp_path_factory.mktemp("files")
    flags = ["--target=riscv64", "-march=rv64gc", "-O1", "-g", "-w", "-c", str(PROGRAM), "-o"]
    call(ZIG, "clang", "-fPIC", *flags, folder / "theirs.o")
    assert main(["cc", *flags, str(folder / "ours.o")]) == 0
    call(tool("llvm-ar-22"), "rc", folder / "both.a", folder / "theirs.o", folder / "ours.o")
    unresolved = "--unresolved-symbols=ignore-all"
    call(ZIG, "ld.lld", unresolved, "-X", "-erun", folder / "ours.o", "-o", folder / "program")
    return folder


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("both.a", "-drS"),
        ("theirs.o", "-r -t -h"),
        ("ours.o", "-s -j .data --section=.text"),
        ("ours.o", "-d -M no-aliases --no-show-raw-insn"),
        ("program", "-dSlht"),
    ],
)
def test_listings_are_llvms(listing, files, name, flags):
    expected = call(tool("llvm-objdump-22"), *flags.split(), files / name)
    assert ("S" in flags) == ("\n;   pair.value *= scale" in expected)
    assert listing(*flags.split(), files / name) == expected


def test_gccs_object_shows_the_source_that_its_program_does(listing, tmp_path):
    """llvm-objdump finds no lines in GCC's objects, but does once they are linked."""
    gcc, path = tool("riscv64-unknown-elf-gcc"), tmp_path / "a.o"
    call(gcc, "-O1", "-g", "-w", "-ffunction-sections", "-c", PROGRAM, "-o", path)
    call(gcc, "-nostdlib", "-Wl,--unresolved-symbols=ignore-all,-erun", path, "-o", tmp_path / "a")
    expected = re.findall("(?m)^;.*", call(tool("llvm-objdump-22"), "-S", tmp_path / "a"))
    assert len(expected) > 15
    assert re.findall("(?m)^;.*", listing("-S", path)) == expected


def test_a_cpu_of_16_bits_shows_its_source_too(listing, tmp_path):
    (tmp_path / "a.c").write_text("int main(void) {\n  return 77;\n}\n")
    for stage in (["-c"], []):
        flags = ["--target=tiny16", "-g", *stage, str(tmp_path / "a.c"), "-o", str(tmp_path / "a")]
        assert main(["cc", *flags]) == 0
        assert ";   return 77;\n" in listing("-S", tmp_path / "a")


def test_features_come_from_flags_attributes_and_the_user(listing, tmp_path):
    path = tmp_path / "a.o"

    def mnemonics(*flags):
        return re.findall(r"(?m)^ +\w+:.*?\t(\S+)", listing("-d", *flags, path))

    text = "c.li a0, 1\nsh1add a0, a0, a0\n.byte 7\n"
    path.write_bytes(llvm_mc(text, "riscv32", "-mattr=+c,+zba", "-filetype=obj"))
    assert mnemonics() == ["li", "<unknown>", ".byte"]
    assert mnemonics("--mattr=+zba") == ["li", "sh1add", ".byte"]
    stated = '.attribute arch, "rv32imc_zba_zihintpause"\n' + text
    path.write_bytes(llvm_mc(stated, "riscv32", "-filetype=obj"))
    assert mnemonics() == ["li", "sh1add", ".byte"]
    assert mnemonics("--mattr=-zba") == ["li", "<unknown>", ".byte"]


def test_a_users_instruction_is_found_beside_the_files_features(listing, tmp_path):
    text = '.attribute arch, "rv32imc"\nc.li a0, 1\n.insn 0x00c5850b\n'
    (tmp_path / "a.o").write_bytes(llvm_mc(text, "riscv32", "-filetype=obj"))
    description = ROOT / "examples" / "extensions" / "mac.td"
    found = listing("-d", f"--target={description}", tmp_path / "a.o")
    assert "li\ta0, 0x1" in found and "mac\ta0, a1, a2" in found


def test_an_unregistered_cpu_needs_its_description(listing, tmp_path):
    path, text = tmp_path / "a.o", "f: mov r1, #300\nbne f\n.2byte 0xffff\n.zero 20"
    path.write_bytes(assemble_to_object(text, cpu("words")))
    with pytest.raises(InputError, match="give its description with --target"):
        objdump(path)
    assert listing("-d", f"--target={CPUS / 'words.td'}", path).splitlines()[5:] == [
        "00000000 <f>:",
        "       0: 19 00 01 2c  \tmov\tr1, #0x12c",
        "       4: 31 fd        \tbne\t0x0 <f>",
        "       6: ff ff        \t<unknown>",
        "\t\t...",
    ]


def test_a_missing_source_is_a_warning(tmp_path, capfd):
    flags = ["--target=riscv32", "-g", "-c", "-xc", "-", "-o", tmp_path / "a.o"]
    call(ZIG, "clang", *flags, input='#line 1 "gone.c"\nvoid f(void) {}')
    assert "\tret" in objdump(tmp_path / "a.o", source=True)
    assert "warning: cannot show the source" in capfd.readouterr().err


def test_damaged_files_are_listed_or_refused(files, tmp_path):
    data, path, rng = (files / "theirs.o").read_bytes(), tmp_path / "a.o", random.Random(1)
    target, refused = load_target("riscv64", march="rv64gc"), 0
    everything = dict.fromkeys(["relocations", "source", "headers", "symbols", "contents"], True)
    for _ in range(20):
        damaged = bytearray(data)
        for _ in range(4):
            damaged[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(damaged)
        try:
            objdump(path, target, **everything)
        except InputError:
            refused += 1
    assert 0 < refused < 20
