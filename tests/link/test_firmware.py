"""Programs that start on bare metal, from a ROM and a RAM."""

from pathlib import Path

import pytest
from link.test_foreign_objects import sysroot
from link.test_scripts import placement
from oracles import ROOT

PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
int given = 40, zeroed[9];
__attribute__((section(".noinit"))) volatile int kept;
__attribute__((constructor(200))) static void second(void) { given += 2 * !zeroed[8]; }
__attribute__((constructor(101))) static void first(void) { given += zeroed[0]; }
void __prepare_cpu(void) { *(volatile int *)&zeroed[0] = *(volatile int *)&zeroed[8] = kept = 9; }
int main(int count, char **arguments) {
  char *volatile heap = malloc(16), local;
  printf("%d %d %d %d\\n", given, kept, count, heap > (char *)zeroed && heap < &local);
  return 3;
}
"""
EXPECTED = (3, "42 9 0 1\n", "")
BOARD = """
include "{}"
def rom : MemoryRegion<0x1000, {}> {{ let Writable = false; }}
def ram : MemoryRegion<0xa000, 0x1000> {{ let StackSize = 1024; }}
"""
REGIONS = "MEMORY { rom (rx) : o = 0x20000000, l = 32K  ram (rw) : o = 0x80000000, l = 4K }"
SECTIONS = """
SECTIONS {
  .text : { *(.text*) *(.rodata*) } > rom
  .data : { *(.data*) } > ram AT > rom
  .sdata : { *(.sdata*) } > ram AT > rom
  .bss (NOLOAD) : { *(.bss*) *(.sbss*) } > ram
}
"""


@pytest.mark.parametrize("cpu", ["riscv32", "mips", "tiny16"])
def test_a_description_declares_its_memory_map(shell, cpu):
    board = BOARD.format(f"targetsmith/{cpu}.td", 0x8000)
    shell.cc("--target=board.td a.c", board_td=board, a_c=PROGRAM)
    assert shell("run --target=board.td a.out") == EXPECTED
    found = placement("a.out")
    assert (found["entry"], found[".data"][0], found["__stack_top"]) == (0x1000, "0xa000", "0xb000")
    assert 0x1000 < int(found[".data"][2][0], 16) < 0x9000 and found["__heap_end"] == "0xac00"


@pytest.mark.parametrize(
    "script", [REGIONS, REGIONS + SECTIONS, REGIONS + SECTIONS + "_estack = 0x80000c00;"]
)
def test_our_start_up_serves_a_script(shell, script):
    shell.cc("-T a.ld a.c", a_ld=script, a_c=PROGRAM)
    assert shell("run a.out") == EXPECTED
    found = placement("a.out")
    assert found["_start"] == "0x20000000" and found[".data"][2][0].startswith("0x2000")
    assert found["__stack_top"] == found.get("_estack", "0x80001000")


def test_without_regions_it_also_runs_under_qemu(shell):
    script = "SECTIONS { . = 0x40000000; .text : { *(.text*) } }"
    for flags in ("--bare-metal", "-T a.ld", f"--bare-metal {sysroot()}"):
        shell.cc(f"a.c {flags}", a_ld=script, a_c=PROGRAM)
        assert shell.run() == EXPECTED[:2]


def test_picolibc_starts_by_its_own_script(shell):
    folder = sysroot().partition("=")[2] + "/lib"
    source = "#include <stdio.h>\n#include <stdlib.h>\nint n = 6; __thread int t = 1, z;\n"
    source += 'int main() { printf("%d %d\\n", n + t + z, !malloc(9)); exit(4); }'
    shell.cc(f"{sysroot()} -T {folder}/picolibc.ld -Wl,--defsym=__flash_size=1M a.c", a_c=source)
    assert shell("run a.out") == (4, "7 0\n", "")


def test_code_may_run_from_a_region_of_its_name(shell):
    source = """
        __attribute__((section(".fast"), noinline)) int twice(int n) { return 2 * n; }
        volatile float n = 21; int main() { return twice(n); }
    """
    script = REGIONS.replace("}", "fast : o = 0x40000000, l = 64 }")
    assert shell("run -march=rv32imf -T a.ld a.c", a_ld=script, a_c=source) == (42, "", "")
    shell.cc("-T a.ld a.c")
    assert placement("a.out")["twice"] == "0x40000000"


def test_hello_world_fits_in_4_kib_with_its_stack(shell):
    source = '#include <stdio.h>\nint main(int n, char **v) { printf("hello %d\\n", n + 42); }'
    script = "MEMORY { ram : ORIGIN = 0, LENGTH = 4K }"
    assert shell("run -march=rv32i -T a.ld a.c", a_ld=script, a_c=source) == (0, "hello 42\n", "")


def test_an_overflow_is_told_with_the_sizes_and_leaves_a_map(shell):
    board = BOARD.format("targetsmith/riscv32.td", 0x8000)
    source = "char big[3100]; int main(int n, char **v) { return big[n]++; }"
    status, _, errors = shell("cc --target=b.td a.c -Wl,-Map=a.map", b_td=board, a_c=source)
    assert status == 1 and "the region 'ram' overflows by " in errors
    assert "it has 4096" in errors and "the stack 1024)" in errors
    assert " big\n" in Path("a.map").read_text() and not Path("a.out").exists()
    assert shell("run --target=b.td a.c -Wl,--defsym=__stack_size=512")[0] == 0


def test_regions_of_separate_spaces(shell):
    board = f"""
        include "{ROOT}/examples/harvard/word16.td"
        def rom : MemoryRegion<0, 0x2000> {{ let Writable = false; let InCodeSpace = true; }}
        def ram : MemoryRegion<0x100, 0x700>;
    """
    assert shell("run --target=b.td a.c", b_td=board, a_c=PROGRAM) == EXPECTED
    shell.cc("--target=b.td a.c --oformat=mif -o a.mif")
    assert Path("a.mif").read_text().startswith("DEPTH = 8192;\nWIDTH = 18;")
    assert Path("a.ram.mif").read_text().startswith("DEPTH = 1792;\nWIDTH = 16;")


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("def more : MemoryRegion<0xaff0, 32>;", "this region overlaps 'ram'"),
        ("def more : MemoryRegion<0xffffffff, 2>;", "does not lie within the addresses of 32 bits"),
        ("def : MemoryRegion<0, 16>;", "a region needs a name"),
    ],
)
def test_a_bad_region_is_refused(shell, record, message):
    board = BOARD.format("targetsmith/riscv32.td", 16) + record
    status, _, errors = shell("cc --target=b.td a.c", b_td=board, a_c="int main() {}")
    assert status == 1 and errors.startswith("b.td:5:") and message in errors


@pytest.mark.parametrize("flags", ["--bare-metal", "-T a.ld"])
def test_lld_needs_the_programs_own_start_up(shell, flags):
    status, _, errors = shell(
        f"cc -fuse-ld=lld a.c {flags}",
        a_ld=REGIONS + SECTIONS,
        a_c="int n = 1; int main() { return n++; }",
    )
    assert status == 1 and "only with our linker" in errors


@pytest.mark.parametrize("linker", ["", "-fuse-ld=lld"])
def test_the_heap_starts_past_the_timer(shell, linker):
    source = (
        "#include <stdlib.h>\nint main() { char *volatile p = malloc(1 << 27); return p[9]++; }"
    )
    shell.cc(f"a.c {linker}", a_c=source)
    found = placement("a.out")
    assert (found["__heap_start"], found["__heap_end"]) == ("0x200c000", "0xe010000")
    assert shell.run() == (0, "")


def test_no_section_may_cover_a_register_in_memory(shell):
    flags = f"--target='{ROOT}/examples/accumulator/acc8.td' -nostdlib a.s -T a.ld"
    source, script = ".globl _start\n_start: .zero 4", "MEMORY { ram : o = 0, l = 4K }"
    status, _, errors = shell(f"cc {flags}", a_s=source, a_ld=script)
    assert status == 1 and "(0x0 to 0x4) covers the register" in errors


def test_a_64_bit_program_starts_above_two_gigabytes(shell):
    script = "MEMORY { ram : ORIGIN = 0x80000000, LENGTH = 64K }"
    flags = "--target=riscv64 -mcmodel=medany -T a.ld a.c"
    assert shell(f"run {flags}", a_ld=script, a_c=PROGRAM) == EXPECTED
