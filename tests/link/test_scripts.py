"""Linker scripts, beside GNU ld."""

import re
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
    shell.cc(f"-nostdlib {INPUTS} '-Wl,{','.join(flags)}'")
    assert placement("a.out") == placement("gnu")


START = ".globl _start\n_start: call work\n.data\n.word 1\n.section .text.work\nwork: ret"
ROM = "MEMORY { rom : ORIGIN = 0x100, LENGTH = 8 }\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SECTIONS {\n  .text : { *(.text) }\n", "2:23: error: expected '}', but the text ends"),
        ("SECTIONS {\n  .text { *(.text) } }", "2:9: error: expected ':', but found '{'"),
        ("SECTIONS { .text : {\n*(.text } }", "2:9: error: expected a section's pattern or ')'"),
        ("SECTIONS { .text : { .text } }", "1:22: error: '.text' is no object"),
        ("\n\na = 1\nb = 2;", "4:1: error: expected ';', but found 'b'"),
        ("// no comment", "1:1: error: expected a command or an assignment, but found '/'"),
        ("a = 1; /* open", "1:8: error: this comment does not end"),
        ("SECTION { }", "1:1: error: there is no command 'SECTION'"),
        ("MEMORY { rom : ORIGIN = 0, SIZE = 4 }", "1:28: error: expected LENGTH"),
        (ROM + ROM, "2:10: error: the region 'rom' is declared twice"),
        ("a = 12KB;", "1:5: error: '12KB' is not a number"),
        ("a = ROUND(1);", "1:5: error: there is no function 'ROUND'"),
        ("a = 1 / (2 - 2);", "1:7: error: this divides by zero"),
        ("a = b;\nb = a;", "1:5: error: the symbol 'b' is not defined"),
        ("a = SIZEOF(.txet);", "1:5: error: there is no output section '.txet'"),
        ("a = " + "(" * 500, "error: an expression is at most 100 operators deep"),
        ("a = 1" + " + 1" * 500, "error: an expression is at most 100 operators deep"),
        ("INCLUDE a.ld", "error: at most 1000 scripts are included, 10 deep"),
        ("\nINCLUDE b.ld", "2:9: error: cannot find the script 'b.ld'"),
        ("INPUT(b.o)", "1:7: error: cannot find the file 'b.o'"),
        ("SECTIONS {\n OVERLAY : { } }", "2:2: error: OVERLAY is not supported"),
        ("SECTIONS { } INSERT AFTER .text", "1:14: error: INSERT is not supported"),
        ('OUTPUT_FORMAT("binary")', "1:1: error: OUTPUT_FORMAT can name only ELF"),
        ('\nASSERT(SIZEOF(.text) < 4, "too much code")', "2:1: error: too much code"),
        ("SECTIONS { .text : { *(.text*)\n. = 2; } }", "2:1: error: '.' cannot move back"),
        (ROM + "SECTIONS { .text : { *(.text) } > ram }", "2:35: error: there is no region 'ram'"),
        (ROM + "SECTIONS { .text : { *(.text) } }", "2:12: error: no region is given for '.text'"),
        (ROM + "SECTIONS { .text 0 : { *(.text) } > rom }", "lies below the region 'rom'"),
        (
            ROM + "SECTIONS { .text : { *(.text*) } > rom .data 0x800 : { *(.data) } AT > rom }",
            "the region 'rom' overflows by 4 bytes: it has 8, and the program needs 12 "
            "(.text 8, .data 4)",
        ),
        ("SECTIONS { .text : { *(.text*) } .data 4 : { *(.data) } }", ".data (0x4 to 0x8) overlap"),
        ("SECTIONS { .text 0xfffffffc : { *(.text*) } }", "ends beyond the last address"),
        ("SECTIONS { .note (INFO) : { . += 4096M; } }", ".note ends beyond the last address"),
        ("SECTIONS { .none 4096M : { . = ALIGN(4); } . = 0; }", ".none ends beyond the last"),
        ("SECTIONS { /DISCARD/ : { *(.text.work) } }", "'work' lies in a discarded section"),
        ("SECTIONS { .text : { . += SIZEOF(.text) + 4; } }", "still change after 100 passes"),
    ],
)
def test_a_bad_script_is_refused_at_its_place(shell, text, message):
    Path("a.out").write_text("earlier")
    status, _, errors = shell("cc -nostdlib a.s -T a.ld", a_s=START, a_ld=text)
    assert status == 1 and message in errors and Path("a.out").read_text() == "earlier"


def test_a_script_may_be_saved_in_any_way(shell):
    text = "/* café */\nSECTIONS {\n  # here\n  .text 0x400 : { *(.text*) }\n}"
    shell.cc("-nostdlib a.s -T a.ld -o clean", a_s=START, a_ld=text)
    for data in (text.encode("utf-8-sig").replace(b"\n", b"\r\n"), text.encode("latin-1")):
        Path("a.ld").write_bytes(data)
        shell.cc("-nostdlib a.s -Wl,--script=a.ld")
        assert Path("a.out").read_bytes() == Path("clean").read_bytes()


def test_a_call_that_a_later_cut_moves_out_of_reach_stays_long(shell):
    """At first `far` is just within a megabyte of the last call, which then moves back."""
    source = ".globl _start\n_start:\n.rept 9\ncall near\n.endr\ncall far\nli a7, 93\necall\n"
    source += 'near: ret\n.section .far, "ax"\nfar: li a0, 5\nret'
    script = "SECTIONS { .text 0x10000 : { *(.text) } .far 0x110040 : { *(.far) } }"
    shell.cc("-nostdlib a.s -T a.ld", a_s=source, a_ld=script)
    assert shell.run() == (5, "") and placement("a.out")[".text"][1] == 9 * 4 + 8 + 12


def test_symbols_may_come_from_a_script_among_the_inputs(shell):
    source = "extern char port[], size[]; int wide = 7; int main() { return port - size + wide; }"
    script = "PROVIDE(port = base + 0x20); base = 0x1000; PROVIDE(wide = 0); PROVIDE(idle = no);"
    shell.cc("a.c a.ld -Wl,--defsym=size=base+(1<<3)", a_c=source, a_ld=script)
    assert shell.run() == (31, "") and "idle" not in placement("a.out")


def test_the_map_and_the_usage_are_those_of_gnu_ld(shell, objects):
    shutil.copytree(objects[0], ".", dirs_exist_ok=True)
    flags = [*objects[1], "--print-memory-usage", "-T", str(HERE / "scripts" / "flash-and-ram.ld")]
    linker = [tool("riscv64-unknown-elf-ld"), "-melf32lriscv", "-Map=gnu.map"]
    usage = call(*linker, *flags, *INPUTS.split())
    assert shell.cc(f"-nostdlib {INPUTS} '-Wl,-Map,a.map,{','.join(flags)}'") == usage

    def rows(path):
        text = Path(path).read_text().partition("Linker script and memory map")[2]
        text = re.sub(r"0x0*(?=\w)", "", text).partition(".comment")[0]
        sections = re.findall(r"(?m)^ ?(\.\S+|COMMON)\s+(\w+) +([1-9a-f]\w*)\b(.*)", text)
        return {row for row in sections if not re.search("attributes|bss|tdata", row[0])}

    assert rows("a.map") == rows("gnu.map") and len(rows("a.map")) > 20
    assert re.search(rf"0x0*{placement('a.out')['scale'][2:]} +scale\n", Path("a.map").read_text())
