"""MIPS beside LLVM's tools and QEMU: its assembly, its objects and its programs."""

import io
import re
import subprocess
from pathlib import Path

import pytest
from mc.harness import code, llvm_mc, section_of
from oracles import call, llvm_21, tool

import targetsmith
from targetsmith import Settings, compile_file, compile_ir, load_target
from targetsmith.mc import assemble_to_object
from targetsmith.support.source import Source

BOTH = pytest.mark.parametrize("name", ["mips", "mipsel"])
CLANG_FLAGS = ["-march=mips32r2", "-msoft-float", "-fno-pic", "-mno-abicalls", "-mno-gpopt", "-O2"]

LIBRARY = r"""
struct __attribute__((packed)) loose { char tag; int word; long long wide; };
struct fields { unsigned a : 5, b : 11, c : 16; };
_Thread_local int counter = 5;
static int table[40000];
int helper(int);

long long dot(const int *a, const int *b, int n) {
  long long sum = 0;
  while (n--) sum += (long long)*a++ * *b++;
  return sum;
}
int pick(int a, int b, int c) { return a > 5 ? b : c; }
int shuffle(struct loose *p, struct fields *f, unsigned x) {
  p->wide += p->word;
  p->word = __builtin_bswap32(x) + __builtin_clz(x) + (x >> 3 | x << 29) + (signed char)x;
  f->b = x;
  table[x % 40000] = table[39999] + counter++;
  switch (x % 7) {
  case 0: return helper(1) + 1;
  case 1: return f->c / x;
  case 2: return x > 100 ? f->a : 9;
  case 3: return helper(x) * x;
  case 5: return p->tag;
  }
  return (int)x % p->word;
}
"""

MAIN = r"""
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>
struct __attribute__((packed)) loose { char tag; int word; long long wide; } loose[2] = {{1, 2, 3}};
extern _Thread_local int counter;
long long dot(const int *, const int *, int);
int shuffle(struct loose *, void *, unsigned);
jmp_buf back;

int helper(int x) { return x + counter; }
int main(int count, char **words) {
  int numbers[] = {1 << 30, -7, 1 << 29}, fields = -1, sum = 0;
  for (int i = 1; i < 15; i++) sum += shuffle(loose + i % 2, &fields, i * 1001 + i) % 1000;
  if (!setjmp(back)) longjmp(back, 1);
  int written = write(99, "", 1);
  printf("%s %lld %d %.2f\n", words[count - 1], dot(numbers, numbers, 3), counter, sum / 8.);
  printf("%lld %d %d\n", loose[1].wide, written, errno);
  return 3;
}
"""


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return file


def clang(name, path, *flags):
    output = path.with_suffix(".out")
    call(tool("clang-22"), f"--target={name}-linux-gnu", *CLANG_FLAGS, *flags, path, "-o", output)
    return output.read_bytes()


def simulated(paths, target, **options):
    output = io.BytesIO()
    result = targetsmith.run(paths, target, stdout=output, arguments=["x"], **options)
    return result.fault or result.exit_status, output.getvalue().decode()


@BOTH
def test_a_program_runs_here_and_under_qemu_as_on_the_host(write, tmp_path, name):
    main, library, target = write("main.c", MAIN), write("library.c", LIBRARY), load_target(name)
    order = "-fsso-struct=big-endian" if name == "mips" else "-O0"
    call(tool("gcc"), "-w", order, "-c", library, "-o", tmp_path / "host.o")
    call(tool("gcc"), "-w", order, main, tmp_path / "host.o", "-o", tmp_path / "host")
    done = subprocess.run([tmp_path / "host", "x"], capture_output=True, text=True)
    expected = (done.returncode, done.stdout)
    for other in (library, write("theirs.o", clang(name, library, "-c"))):
        executable = write("program", targetsmith.build([main, other], target))
        executable.chmod(0o755)
        assert simulated(executable, target) == expected
        done = subprocess.run([tool(f"qemu-{name}"), executable, "x"], capture_output=True)
        assert (done.returncode, done.stdout.decode()) == expected


@BOTH
def test_each_assembler_reads_what_the_other_compiler_writes(write, name):
    path, target = write("library.c", LIBRARY), load_target(name)
    ours = compile_file(path, target, output="assembly").decode()
    for text in (clang(name, path, "-S").decode(), ours):
        expected = llvm_mc(text, name, "-mcpu=mips32r2", "-mattr=+noabicalls", "-filetype=obj")
        assert linked_code(assemble_to_object(text, target), write) == linked_code(expected, write)
    assert section_of(compile_file(path, target)) == section_of(assemble_to_object(ours, target))


def linked_code(elf, write):
    """The code, linked so that it does not matter which symbol a relocation names."""
    linked = write("linked", b"")
    call(tool("ld.lld-22"), write("a.o", elf), "--defsym=helper=64", "-Ttext=0x400000",
         "--section-start=.rodata=0x500000", "-Tbss=0x600000", "-o", linked)  # fmt: skip
    return section_of(linked.read_bytes())


def test_aliases_and_macros_are_llvms():
    lines = """
        move $a0, $t0; move $gp, $s8; move $k0, $31; not $2; neg $2; negu $3; sgt $2, $3, $4
        sgtu $2, $3, $4; j $31; jal $4; addu $2, $3, -4; addu $2, 4; addu $2, $3; addiu $2, 4
        add $2, $3, 4; and $2, $3, 0xffff; or $2, 1; xor $2, $3; slt $2, $3, 4; sltu $2, $3, 4
        sll $2, $3, $4; sra $2, $3, $4; srl $2, 3; sub $2, $3; subu $sp, $sp, 32768; lw $2, ($3)
        ssnop; ehb; pause; li $2, 0xffff8000; lw $2, 0x12348765; sb $2, 0x12348765
        1: blt $2, $3, 1b; bge $2, $3, 1b; bgt $2, $3, 1b; ble $2, $3, 1b; bltu $2, $3, 1b
        bgeu $2, $3, 1b; bgtu $2, $3, 1b; bleu $2, $3, 1b; b 1b; bal 1b; beqz $2, 1b
    """
    expected = llvm_mc(lines, "mips", "-mcpu=mips32r2", "-filetype=obj")
    assert code(lines, load_target("mips")) == section_of(expected)


FUNCTIONS = """
target triple = "mipsel-unknown-linux-gnu"
declare i32 @g(ptr)

define i32 @leaf(i32 %a) {
  ret i32 %a
}
define i32 @calls() {
  %a = call i32 @g(ptr null)
  %b = add i32 %a, 1
  ret i32 %b
}
define i32 @grows(i32 %n) {
  %p = alloca i32, i32 %n
  %r = call i32 @g(ptr %p)
  ret i32 %r
}
"""


def test_the_triple_chooses_the_target_and_the_directives_are_llcs():
    def directives(text):
        found = re.findall(r"^\t\.(?:ent|frame|mask|fmask|end)\b.*", text, re.MULTILINE)
        # llc makes room for the arguments of calls as it goes, where a frame has a variable size.
        return [re.sub(r"\$fp,\d+", "$fp", line) for line in found]

    theirs = call(tool("llc-22"), "-mcpu=mips32r2", "-mattr=+noabicalls", input=FUNCTIONS)
    ours = compile_ir(Source("a.ll", FUNCTIONS)).decode()
    assert directives(ours) == directives(theirs)
    assert "\t.mask \t0xc0000000,-4" in directives(ours)


def test_the_mask_says_where_the_saved_registers_are(write):
    """A debugger finds them from the highest number down, one word apart."""
    source = "int g(int); int f(int n) { int s = 0; while (n--) s += g(n); return s; }"
    text = compile_file(write("a.c", source), load_target("mips"), output="assembly").decode()
    size, mask, offset = re.search(r"\$sp,(\d+),\$ra\n\t.mask \t(\w+),(.*)", text).groups()
    saved = [n for n in range(31, -1, -1) if int(mask, 16) >> n & 1]
    assert len(saved) >= 3
    for index, number in enumerate(saved):
        name = "ra" if number == 31 else number
        assert f"sw\t${name}, {int(size) + int(offset) - 4 * index}($sp)" in text


@BOTH
def test_the_special_instructions_are_selected(write, name):
    text = compile_file(write("a.c", LIBRARY), load_target(name), output="assembly").decode()
    used = {line.split()[0] for line in text.splitlines()}
    assert used >= set("lwl lwr swl swr wsbh rotr clz seb mult mfhi teq rdhwr movz ins".split())


@BOTH
def test_copies_and_fills_at_every_alignment(write, name):
    source = r"""
        #include <string.h>
        char from[140], to[140];
        #define CHECK(size) \
          for (volatile int at = 0; at < 4; at++) { \
            memset(to, 0, sizeof to); \
            memcpy(to + at + 1, from + 2 * at, size); \
            if (memcmp(to + at + 1, from + 2 * at, size)) return 1; \
            if (to[at] || to[at + 1 + size]) return 3; \
            memset(to + at + 1, 0, size); \
            for (int i = 0; i < sizeof to; i++) if (to[i]) return 2; \
          }
        int main(void) {
          for (int i = 0; i < sizeof from; i++) from[i] = i + 1;
          CHECK(3) CHECK(4) CHECK(7) CHECK(8) CHECK(29) CHECK(129)
        }"""
    assert simulated(write("a.c", source), load_target(name)) == (0, "")


def test_a_division_by_zero_traps(write):
    path = write("a.c", "int main(int count, char **words) { return 1000 % (count - 2) + 1; }")
    assert "trap" in simulated(path, load_target("mips"))[0]


@pytest.mark.parametrize("action", ["emitter", "disassembler", "callingconv", "dag-isel"])
def test_llvm_tblgen_generates_the_rest_of_a_back_end(action):
    include = Path(targetsmith.__file__).with_name("include")
    flags = ["-I", llvm_21("include"), "-I", include, include / "targetsmith" / "mips.td"]
    assert "TableGen'erated" in call(llvm_21("bin/llvm-tblgen"), f"-gen-{action}", *flags)


def slots(source, write, **settings):
    """Each jump of a C file's code, with the mnemonic in its delay slot."""
    path = write("slots.c", source)
    text = compile_file(path, load_target("mips"), Settings(**settings), output="assembly")
    words = re.findall(r"^\t([a-z]+)", text.decode(), re.MULTILINE)
    return [(word, words[i + 1]) for i, word in enumerate(words) if word[0] in "bj"]


def test_slots_take_what_comes_before(write):
    source = "int g(int); int f(int a) { return g(a + 1) ^ 2; }"
    assert slots(source, write) == [("jal", "addiu"), ("jr", "addiu")]
    assert slots(source, write, disabled_passes=("delay-slots",)) == [
        ("jal", "nop"),
        ("jr", "nop"),
    ]


def test_the_slot_of_a_loop_repeats_its_first_instruction(write):
    source = """unsigned f(unsigned x, unsigned end) {
      do x = x >> 1 ^ x; while (x > end);
      return x;
    }"""
    assert ("bnez", "srl") in slots(source, write)


def test_no_access_runs_on_a_path_that_did_not_ask_for_it(write):
    source = "void f(int *p, int *q) { if (p) *q = *p; }"
    assert slots(source, write)[0][1] == "nop"


SHORT_BRANCHES = """
include "targetsmith/mips.td"
def near : BranchTarget<2, 4>, ImmLeaf<i32, [{ return isInt<6>(Imm); }]>;
let InOperandList = (ins GPR32:$rs, GPR32:$rt, near:$imm16) in {
  def NearBEQ : Branch<0x04, "beq", seteq>;
  def NearBNE : Branch<0x05, "bne", setne>;
}
def : Disable<[BEQ, BNE, BLEZ, BGTZ, BLTZ, BGEZ]>;
"""


def test_filling_keeps_branches_within_their_reach(write):
    """A branch that is aimed past its destination's first instruction has further to go."""
    functions = [
        f"int f{n}(int skip, int x) {{ if (skip) {{ {'sink = 0;' * n} }} return (x ^ 3) + sink; }}"
        for n in range(1, 12)
    ]
    calls = " + ".join(f"f{n}(0, 2) + f{n}(1, 1)" for n in range(1, 12))
    source = "\n".join(["volatile int sink;", *functions, f"int main() {{ return {calls}; }}"])
    target = load_target(write("short.td", SHORT_BRANCHES))
    settings = Settings(flags=("-fno-inline",), verify=True)
    assert simulated(write("a.c", source), target, settings=settings)[0] == 33
