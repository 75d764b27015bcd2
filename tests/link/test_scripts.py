"""Linker scripts, beside GNU ld."""

import shutil
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from oracles import call, tool

HERE = Path(__file__).parent
SCRIPTS = sorted(path.name for path in (HERE / "scripts").glob("*.ld"))
MEMBERS = {
    "first.c": "int third(int); int second(int); int helper(int n) { return second(third(n)); }",
    "second.c": "int second(int n) { return n + 2; }",
    "third.c": "int third(int n) { return n - 3; }",
}
INPUTS = "reset.o board.o drivers.o libhelpers.a"
BUILDS = {
    "plain": ("-march=rv32im -O1", ""),
    "collected": ("-march=rv32imc -Os -ffunction-sections -fdata-sections", "--gc-sections"),
}


@pytest.fixture(scope="module", params=BUILDS)
def objects(request, tmp_path_factory):
    """A folder with GCC's objects, and the flags for linking them."""
    folder, (flags, link_flags) = tmp_path_factory.mktemp("objects"), BUILDS[request.param]
    for name, text in MEMBERS.items():
        (folder / name).write_text(text)
    sources = [HERE / "programs" / name for name in ("reset.s", "board.c", "drivers.c")]
    compiler = [tool("riscv64-unknown-elf-gcc"), *flags.split(), "-mabi=ilp32", "-mno-relax", "-c"]
    call(*compiler, *sources, *MEMBERS, cwd=folder)
    call(tool("llvm-ar-22"), "rcs", "libhelpers.a", "second.o", "first.o", "third.o", cwd=folder)
    return folder, link_flags.split()


def placement(path):
    """Of each section its address, load address and size; the symbols; and the entry point."""
    with open(path, "rb") as file:
        elf = ELFFile(file)
        found, threads = {"entry": elf["e_entry"]}, []
        segments = list(elf.iter_segments("PT_LOAD"))
        for section in elf.iter_sections():
            if section["sh_flags"] & 2 and section["sh_size"]:
                threads += [section["sh_addr"]] if section["sh_flags"] & 0x400 else []
                stored = [
                    hex(each["p_paddr"] + section["sh_offset"] - each["p_offset"])
                    for each in segments
                    if each.section_in_segment(section) and section["sh_type"] != "SHT_NOBITS"
                ]
                found[section.name] = hex(section["sh_addr"]), section["sh_size"], stored
                found[section.name, "contents"] = section.data().hex() if stored else ""
        for symbol in elf.get_section_by_name(".symtab").iter_symbols():
            kind = symbol["st_info"]["type"]
            if kind not in ("STT_FILE", "STT_SECTION") and symbol.name[:1] not in ("", "$", "."):
                found[symbol.name] = hex(
                    symbol["st_value"] + (threads[0] if kind == "STT_TLS" else 0)
                )
    return found


@pytest.mark.parametrize("script", SCRIPTS)
def test_everything_is_where_gnu_ld_puts_it(shell, objects, script):
    folder, flags = objects
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    flags = [*flags, "-e_start", "--defsym=__ram_size=8K", f"-L{HERE / 'scripts'}", "-T", script]
    call(tool("riscv64-unknown-elf-ld"), "-melf32lriscv", *flags, *INPUTS.split(), "-o", "gnu")
    shell.cc(f"-nostdlib {INPUTS} -Wl,{','.join(flags)}")
    assert placement("a.out") == placement("gnu")
