"""Words, separate memories, gaps and accumulators: the two examples, and other CPUs of their kinds.

ALL_PROGRAMS=1 runs all the portable programs on each of the others, at -O0 and at -O2.
"""

import io
import os
import re
import sys
from random import Random

import pytest
from mc.harness import check_round_trips
from oracles import ROOT, call, llvm_21
from portable import PROGRAMS, check_program
from targets.memories import ACC8, DESCRIPTIONS, WORD16, edited, load

import targetsmith
from targetsmith.mc import assemble_to_text

INCLUDE = ROOT / "src" / "targetsmith" / "include"
ENGINES = ["interpreter", "threaded"]


def run(text, cpu, folder, name="a.s", level="2", flags=(), **options):
    path = folder / name
    path.write_text(text)
    target = cpu if isinstance(cpu, targetsmith.Target) else targetsmith.load_target(cpu)
    settings = targetsmith.Settings(level, flags=flags, verify=True)
    output = io.BytesIO()
    result = targetsmith.run(path, target, settings, stdout=output, max_steps=10**7, **options)
    return result.fault or result.exit_status, output.getvalue().decode()


def compiled(text, cpu, folder):
    """The instructions, with semicolons between them."""
    path = folder / "a.c"
    path.write_text(text)
    target = cpu if isinstance(cpu, targetsmith.Target) else targetsmith.load_target(cpu)
    assembly = targetsmith.compile_file(path, target, targetsmith.Settings(), output="assembly")
    return "; ".join(re.findall(r"^\t([a-z].*)", assembly.decode(), re.M)).replace("\t", " ")


def command(*arguments):
    return call(sys.executable, "-m", "targetsmith", *arguments)


def on_word16(body, data=""):
    """It exits with r1."""
    return f".globl _start\n_start:\n{body}\nli r0, 93\nhost\n.data\n{data}\n"


# C

CHECKS = r"""
struct Node { char name[3]; short small; long large; struct Node *next; };
static struct Node last = {"bc", -2, 100000, 0}, first = {"a", 1, 7, &last};
static char text[] = "odd", *inner = text + 1;
static int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static int twice(int x) { return 2 * x; }
static int (*volatile chosen)(int) = twice;
static volatile int back = -200, count = 5;

__attribute__((noinline)) static long long total(int n, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, n);
  long long sum = 0;
  while (n--) sum += __builtin_va_arg(list, long long);
  return sum;
}
__attribute__((noinline)) static int far(int *p, int i) { return p[i + 203]; }

int main(void) {
  char bytes[count];
  for (int i = 0; i < count; i++) ((volatile char *)bytes)[i] = 'a' + i;
  struct Node *volatile node = &first;
  node->next->name[1] = bytes[3];
  inner[1] = node->next->name[1] + 1;
  if (last.name[0] != 'b' || last.name[1] != 'd' || text[1] != 'd' || text[2] != 'e') return 1;
  if (node->next->large + node->next->small != 99998) return 2;
  if (far(table, back) != 4 || chosen(21) != 42) return 3;
  if (total(2, 1LL << 40, -3LL) != 0xfffffffffd) return 4;
  switch (count) {
  case 1: return table[back]; case 2: return twice(back); case 3: return text[0];
  case 4: return chosen(0); case 5: return 77; case 6: return bytes[0];
  }
}
"""


@pytest.mark.parametrize("name", DESCRIPTIONS)
def test_c_runs_on_other_cpus(name, tmp_path):
    target = load(DESCRIPTIONS[name](), tmp_path)
    assert run(CHECKS, target, tmp_path, "a.c") == (77, "")
    for path in PROGRAMS if os.environ.get("ALL_PROGRAMS") else []:
        check_program(path, target, "0")
        check_program(path, target, "2")


@pytest.mark.parametrize("cpu", [WORD16, ACC8], ids=lambda path: path.stem)
def test_assembly_with_debug_information_runs_alike(cpu, tmp_path):
    (tmp_path / "a.c").write_text(CHECKS)
    target, settings = targetsmith.load_target(cpu), targetsmith.Settings("0", flags=("-g",))
    assembly = targetsmith.compile_file(tmp_path / "a.c", target, settings, output="assembly")
    assert run(assembly.decode(), cpu, tmp_path) == (77, "")


@pytest.mark.parametrize("cpu", [WORD16, ACC8], ids=lambda path: path.stem)
def test_the_examples_are_clean(cpu):
    assert "0 errors, 0 warnings" in command("check", cpu)
    folders = ["-I", llvm_21("include"), "-I", INCLUDE]
    assert call(llvm_21("bin/llvm-tblgen"), "-gen-register-info", *folders, cpu)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("cpu", [WORD16, ACC8], ids=lambda path: path.stem)
def test_a_stack_overflow_is_reported(cpu, engine, tmp_path):
    text = "int f(volatile int n) { return f(n + 1) + n; } int main(void) { return f(0); }"
    fault, _ = run(text, cpu, tmp_path, "a.c", engine=engine)
    assert fault.startswith("stack overflow: the stack has")


def test_firmware_lies_above_the_registers_and_has_a_guarded_stack(tmp_path):
    board = """def rom : MemoryRegion<0x8000, 0x1000> { let Writable = false; }
               def ram : MemoryRegion<0, 0x1000>;"""
    target = load(ACC8.read_text() + board, tmp_path)
    text = """volatile char table[300] = {1, [299] = 2};
    int f(volatile int n) { return n ? f(n - 1) + n : table[0] + table[299]; }
    int main(void) { return f(%d); }"""
    assert run(text % 3, target, tmp_path, "a.c") == (9, "")
    assert run(text % 999, target, tmp_path, "a.c")[0].startswith("stack overflow")


def test_a_handler_needs_its_working_registers_restored(tmp_path):
    text = "volatile char n; __attribute__((interrupt(1))) void f(void) { n++; }"
    returns = """def RTI : Implied<3, (outs), (ins), "rti"> { let Defs = [%s]; }
                 def : InterruptReturn<"1", (RTI)>;"""
    assert compiled(text, load(ACC8.read_text() + returns % "A, X, C", tmp_path), tmp_path)
    with pytest.raises(targetsmith.InputError, match="a handler of interrupts cannot save X"):
        compiled(text, load(ACC8.read_text() + returns % "A, C", tmp_path), tmp_path)


def test_the_heap_may_reach_a_stack_whose_pointer_is_in_memory(tmp_path):
    text = """#include <stdlib.h>
    int main(void) { char *p; int n = 0; while ((p = malloc(200))) *(volatile char *)p = 1, n++;
                     return n > 250; }"""
    assert run(text, ACC8, tmp_path, "a.c") == (1, "")


@pytest.mark.parametrize(
    ("cpu", "text", "code"),
    [
        (WORD16, "int f(int *p) { return p[3]; }", "shr r0, 1; ld r0, [r0+3]; ret"),
        (WORD16, "int f(int *p, int i) { return p[i]; }",
         "shr r0, 1; add r0, r1; ld r0, [r0+0]; ret"),
        (WORD16, "int f(int a) { return a * a; }", "mul r0, r0; nop; ret"),
        (WORD16, "int f(int *p) { return p[0] + p[1]; }",
         "shr r0, 1; ld r1, [r0+0]; ld r0, [r0+1]; nop; add r0, r1; ret"),
        (ACC8, "char f(char a, char b, char c) { return (a & b) ^ c; }",
         "lda 3; and 2; xor 4; sta 2; ret"),
        (ACC8, "int f(int a) { return a + 0x102; }",
         "lda 2; add #2; sta 2; lda 3; adc #1; sta 3; ret"),
        (ACC8, "char f(char *p) { return p[200]; }", "ldx #200; lda [2], x; sta 2; ret"),
    ],
)  # fmt: skip
def test_the_code_is_short(cpu, text, code, tmp_path):
    assert compiled(text, cpu, tmp_path) == code


def test_other_work_fills_a_gap(tmp_path):
    code = compiled("int f(int a, int b, int c) { return a * b + (c ^ 5) / 4u; }", WORD16, tmp_path)
    assert "mul" in code
    assert "nop" not in code


# Assembly


@pytest.mark.parametrize("cpu", [WORD16, ACC8], ids=lambda path: path.stem)
def test_instructions_survive_print_parse_encode_and_decode(cpu):
    check_round_trips(targetsmith.load_target(cpu), Random(2))


def test_an_instruction_of_18_bits_takes_four_bytes():
    text = assemble_to_text("call 0xffff", targetsmith.load_target(WORD16), show_encoding=True)
    assert "[0xff,0xff,0x03,0x00]" in text


@pytest.mark.parametrize(
    ("body", "data", "status"),
    [
        ("li r1, there\nthere:", "", 1),
        ("li r1, end - _start\nnop\nend:", "", 2),
        ("li r1, 1\nbnz r1, . + 2\nli r1, 9", "", 1),
        ("li r1, there\njmp there\n.org 7\nthere:", "", 7),
        ("li r1, there\njmp there\n.byte 1\n.balign 4\nthere:", "", 3),
        ("li r1, b", "a: .word 1, 2\nb:", 0x12),
        ("li r1, a + 1\nld r1, [r1+1]\nnop", "a: .word 5, 6, 7", 7),
        ("li r1, b\nld r1, [r1+0]\nnop", "a: .word 5, 6\n.set b, a + 1", 6),
        ("li r1, %pointer(b + 2)", "a: .byte 1\nb: .byte 2", 0x23),
        ("li r1, %lo(%pointer(a))", "a: .word 0", 0x20),
        ("li r1, %pointer(_start + 3)", "", 3),
        ("li r1, %pointer(b - a)", "a: .word 1, 2\nb:", 4),
        ("li r1, a\nld r1, [r1+0]\nnop", "a: .word %pointer(a + 1)", 0x21),
    ],
)
def test_labels_are_the_addresses_of_the_cpu(body, data, status, tmp_path):
    assert run(on_word16(body, data), WORD16, tmp_path) == (status, "")


def test_code_cannot_be_reached_as_data(tmp_path):
    fault, _ = run(on_word16("li r1, 1\nld r1, [r1+0]"), WORD16, tmp_path)
    assert fault.startswith("cannot read 2 bytes at the unmapped address 0x1, at 0x1")


def test_the_listing_counts_words(tmp_path):
    (tmp_path / "a.s").write_text(on_word16("nop\nagain: bnz r1, again\ncall again"))
    command("cc", "--target", WORD16, tmp_path / "a.s", "-o", tmp_path / "a.out")
    listing = " ".join(command("objdump", "-d", "--target", WORD16, tmp_path / "a.out").split())
    assert "00000001 <again>: 1: 1c400 bnz r1, 0x1 <again> 2: 30001 call 0x1 <again>" in listing


def test_units_of_twelve_bits_assemble_and_run(tmp_path):
    target = load(
        """include "llvm/Target/Target.td"
        include "targetsmith/Target.td"
        def i12 : ValueType<12, 1> { let isInteger = true; }
        def AC : Register<"ac">;
        def Acc : RegisterClass<"P", [i12], 16, (add AC)>;
        def place : Operand<i16>;
        class I<bits<3> opcode, string name, list<dag> effects> : Instruction, Semantics<effects> {
          let OutOperandList = (outs);
          let InOperandList = (ins place:$k);
          let AsmString = name # " $k";
          bits<9> k;
          bits<12> Inst = {opcode, k};
        }
        def TAD : I<1, "tad", [(set AC, (add AC, (load $k)))]>;
        def DCA : I<3, "dca", [(store AC, $k), (set AC, 0)]>;
        def HLT : I<7, "hlt", [(halt_with (bit_range AC, 11, 4))]>;
        def : MemorySpace<i16, 8, 500> { let UnitBits = 12; }""",
        tmp_path,
    )
    text = ".globl _start\n_start: tad a\ntad b\ndca a\ntad a\nhlt 0\n"
    text += ".data\na: .short 0xf00\nb: .short 0x230"
    assert run(text, target, tmp_path) == (0x13, "")


# Gaps in the simulator


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("ld r2, [sp+0]\nmov r1, r2", "MOV reads the result of LD at 0x0 too early: it needs 1"),
        ("mul r2, r2\nbz r0, 1f\nnop\n1: mov r1, r2", "MOV reads the result of MUL at 0x0"),
        ("li r3, 1f\nmul r2, r2\njmp r3\n1: mov r1, r2", "MOV reads the result of MUL at 0x1"),
        ("st r1, [sp+0]\nld r2, [sp+1]", "LD follows ST at 0x0 too early"),
        ("mul r2, r2\nbnz r0, 1f\nnop\n1: mov r1, r2", None),
        ("ld r2, [sp+0]\nmov r1, r3", None),
    ],
)
def test_a_gap_that_is_not_left_stops_the_program(body, fault, engine, tmp_path):
    outcome, _ = run(on_word16(body), WORD16, tmp_path, engine=engine)
    assert outcome == 0 if fault is None else outcome.startswith(fault)


# Mistakes


@pytest.mark.parametrize(
    ("cpu", "old", "new", "message"),
    [
        (WORD16, "0x7ff0, 16>", "0x7ff0, 18>", "C needs data in units of 8, 16, 32 or 64 bits"),
        (WORD16, "0x10000, 18>", "0x10000>", "has 18 bits.*UnitBits of the space for code"),
        (WORD16, "AddressBits = 15", "AddressBits = 14", "within the addresses of 14 bits"),
        (WORD16, r"0x10, 0x7ff0, 16> \{.*", "0x8000, 16, 16>;", "do not reach the start"),
        (WORD16, "StackAlignment = 2", "StackAlignment = 1", "must be at least a word"),
        (WORD16, "def : Nop.*", "", "nothing can fill the gap before"),
        (WORD16, r"\[LD\], 1", "[LD], 0", "a gap has from 1 to 32 instructions"),
        (ACC8, r"!add\(n, 2\)>", "!add(n, 0xf0)>", "'P8' lies in the MemorySpace"),
        (ACC8, r"!add\(n, 2\)>", "!and(n, 15)>", "lies at the address 0 too"),
        (ACC8, r"!add\(n, 2\)>", "!sub(99, n)>", "'P0' must lie in the CPU's byte order"),
        (ACC8, r'Sequence<"R", 16>.All', "[A]", "no value can be passed in A"),
        (ACC8, r'(\(sequence "R%u", 0, 63\))', r"(add \1, A)", "must all be in memory, or none"),
    ],
)  # fmt: skip
def test_mistakes_are_located(cpu, old, new, message, tmp_path):
    text = edited(cpu, (old, new))
    with pytest.raises(targetsmith.InputError, match=message) as caught:
        compiled("int f(int *p) { return *p + 1; }", load(text, tmp_path), tmp_path)
    assert caught.value.place.line > 0
