"""tiny16 and the example pairs8: CPUs with a carry, on which nearly all of C is derived."""

import re

import pytest
from oracles import ROOT, call, llvm_21
from portable import check_program, output_of, program

import targetsmith
from targetsmith.mc import assemble_to_text

INCLUDE = ROOT / "src" / "targetsmith" / "include"
TINY16 = INCLUDE / "targetsmith" / "tiny16.td"
TEMPLATE = INCLUDE.with_name("templates") / "cpu.td"
PAIRS8 = ROOT / "examples" / "pairs8" / "pairs8.td"


def mnemonics(text, cpu, tmp_path):
    path = tmp_path / "a.c"
    path.write_text(text)
    settings = targetsmith.Settings(verify=True)
    assembly = targetsmith.compile_file(
        path, targetsmith.load_target(cpu), settings, output="assembly"
    )
    return " ".join(re.findall(r"^\t([a-z]+)", assembly.decode(), re.MULTILINE))


@pytest.mark.parametrize("action", ["-gen-emitter", "-gen-register-info", "-gen-callingconv"])
@pytest.mark.parametrize("path", [TINY16, PAIRS8], ids=lambda path: path.stem)
def test_llvm_tblgen_accepts_it(path, action):
    assert call(llvm_21("bin/llvm-tblgen"), action, "-I", llvm_21("include"), "-I", INCLUDE, path)


def test_llvm_tblgen_accepts_the_patterns_of_tiny16():
    folders = ["-I", llvm_21("include"), "-I", INCLUDE]
    assert "Tiny16Descs" in call(llvm_21("bin/llvm-tblgen"), "-gen-instr-info", *folders, TINY16)


@pytest.mark.parametrize(
    ("cpu", "text", "encoding"),
    [
        (TINY16, "adc r1, r2", "0x11,0x02"),
        (TINY16, "mov r3, -2", "0xf3,0x17"),
        (TINY16, "mov r3, 0x1234", "0x43,0x08,0x34,0x12"),
        (TINY16, "ld r0, [r1+62]", "0xc8,0x2f"),
        (TINY16, "ld r0, [r1+64]", "0x88,0x0a,0x40,0x00"),
        (PAIRS8, "mov p2, 0x1234", "0x0a,0x34,0x12"),
        (PAIRS8, "st r13, [sp-1]", "0x06,0xfd,0xff"),
    ],
)
def test_an_instruction_takes_its_shortest_encoding(cpu, text, encoding):
    assert f"[{encoding}]" in assemble_to_text(text, targetsmith.load_target(cpu), True)


@pytest.mark.parametrize(
    ("cpu", "text", "wanted"),
    [
        (TINY16, "int f(int a) { return a << 1; }", "add ret"),
        (TINY16, "long f(long a) { return a + 70000; }", "add adc ret"),
        (TINY16, "long f(long a, long b) { return a - b; }", "sub sbc ret"),
        (TINY16, "long long f(long long a) { return a << 1; }", "add adc adc adc ret"),
        (TINY16, "long long f(long long a) { return a >> 1; }", "sar rrc rrc rrc ret"),
        (TINY16, "long long f(long long a) { return a + 1; }", "add adc adc adc ret"),
        (PAIRS8, "long f(long a, long b) { return a - b; }", "sub sbc sbc sbc ret"),
        (PAIRS8, "long f(long a) { return a >> 1; }", "sar rrc rrc rrc ret"),
    ],
)
def test_wide_operations_are_one_chain(cpu, text, wanted, tmp_path):
    assert mnemonics(text, cpu, tmp_path) == wanted


@pytest.mark.parametrize("name", ["floats", "varargs", "structs", "lifetime", "frames"])
@pytest.mark.parametrize("cpu", [TINY16, PAIRS8], ids=lambda path: path.stem)
def test_what_small_cpus_find_hardest(cpu, name):
    check_program(program(name), cpu)


def test_the_example_program():
    assert output_of(PAIRS8.with_name("primes.c"), PAIRS8) == "303 primes, whose sum is 277050\n"


BYTE_CONSTANTS = """
def : Disable<[MOVPi, MOVP]>;
def LOW : AddressPart<"lo($)", "Imm & 0xff">;
def HIGH : AddressPart<"hi($)", "(Imm >> 8) & 0xff">;
def : Pat<(i16 tglobaladdr:$g), (REG_SEQUENCE Pair, (MOVi (HIGH $g)), high, (MOVi (LOW $g)), low)>;
"""


@pytest.mark.parametrize(("name", "level"), [("control", "2"), ("frames", "0")])
def test_a_pattern_builds_a_pair_from_its_halves(name, level, tmp_path):
    (tmp_path / "cpu.td").write_text(PAIRS8.read_text() + BYTE_CONSTANTS)
    check_program(program(name), tmp_path / "cpu.td", level)


def test_a_pair_needs_both_halves(tmp_path):
    (tmp_path / "cpu.td").write_text(PAIRS8.read_text() + BYTE_CONSTANTS.replace("high,", "low,"))
    with pytest.raises(targetsmith.InputError, match="left out: REG_SEQUENCE must join two"):
        check_program(program("control"), tmp_path / "cpu.td")


VALUES = [
    0x8000_0000_FFFF_0001,
    0x7FFF_FFFF_0000_FFFF,
    0xFFFF_FFFF_FFFF_FFFF,
    0x0123_89AB_4567_CDEF,
]
SHIFTS = {16: [1, 9, 15], 32: [1, 7, 13, 16, 31], 64: [1, 3, 11, 23, 46, 63]}
RESERVING = "let Reserved = [{}];\n  let StackPointer"
THREE_ADDRESSES = """
def C : Register<"c">;
def Status : RegisterClass<"CPU", [i32], 32, (add C)> { let isAllocatable = false; }
class Adds<dag c, dag carry>
    : Semantics<[(set (concat (bit_at C, 0), $a), (add (add (zext $b), (zext c)), carry))]>;
let Defs = [C] in def SEC : Format<0x50, (outs), (ins), "sec", []>, Semantics<[(set C, 1)]>;
let Defs = [C] in def ADDS : Binary<0x51, "adds", addc>, Adds<(i32 $c), (of_width 33, 0)>;
let Defs = [C], Uses = [C] in {
  def ADC : Binary<0x52, "adc", adde>, Adds<(i32 $c), (bit_at C, 0)>;
  def SBC : Binary<0x53, "sbc", sube>, Adds<(not $c), (bit_at C, 0)>;
}
def : Pattern<(subc GPR:$a, GPR:$b), [(SEC), (SBC $a, $b)]>;
def : Variant"""
CHANGES = {
    "three addresses, and a borrow that clears": (TEMPLATE, "def : Variant", THREE_ADDRESSES),
    "tiny16": (TINY16, "", ""),
    "pairs8": (PAIRS8, "", ""),
    "short chains": (TINY16, "let StackPointer", RESERVING.format("R5")),
    "no room for chains": (TINY16, "let StackPointer", RESERVING.format("R4, R5")),
    "short shifts": (PAIRS8, "let StackPointer", RESERVING.format("P4, P5")),
    "no constants": (TINY16, "def : Nop", "def : Disable<[ADCi, SBCi, SUBi]>;\ndef : Nop"),
    "no shifts through the carry": (TINY16, "def : Nop", "def : Disable<[RRC]>;\ndef : Nop"),
}


def expressions():
    """Each as C, in `a` and `b` of so many bits, and its value."""
    for bits, amounts in SHIFTS.items():
        signed = f"(int{bits}_t)"

        def sign(value, bits=bits):
            return value - (value >> bits - 1 << bits)

        yield bits, "a + b", lambda a, b: a + b
        yield bits, "a - b", lambda a, b: a - b
        yield bits, "a + 0x1ffff0000", lambda a, b: a + 0x1FFFF0000
        yield bits, "a < b", lambda a, b: a < b
        yield bits, f"{signed}a >= {signed}b", lambda a, b, s=sign: s(a) >= s(b)
        yield bits, f"{signed}a > {signed}b ? opaque(a) : b", lambda a, b, s=sign: max(s(a), s(b))
        for n in amounts:
            yield bits, f"a << {n}", lambda a, b, n=n: a << n
            yield bits, f"a >> {n}", lambda a, b, n=n: a >> n
            yield bits, f"{signed}a >> {n}", lambda a, b, n=n, s=sign: s(a) >> n


@pytest.mark.parametrize("change", CHANGES)
def test_carries_cross_every_part(change, tmp_path):
    base, old, new = CHANGES[change]
    (tmp_path / "cpu.td").write_text(base.read_text().replace(old, new, 1))
    functions, expected = [], []
    for bits, text, value_of in expressions():
        head = f"uint64_t f{len(functions)}(uint64_t x, uint64_t y)"
        functions.append(f"{head} {{ uint{bits}_t a = x, b = y; return a = {text}; }}\n")
        cut = [value % (1 << bits) for value in VALUES]
        expected += [(text, bits, value_of(a, b) % (1 << bits)) for a in cut for b in cut]
    (tmp_path / "a.c").write_text(
        f"""#include <stdint.h>
        #include <unistd.h>
        __attribute__((weak)) uint64_t opaque(uint64_t value) {{ return value; }}
        {"".join(functions)}
        __typeof__(f0) *all[] = {{{", ".join(f"f{n}" for n in range(len(functions)))}, 0}};
        uint64_t values[] = {{{", ".join(map(hex, VALUES))}}};
        int main(void) {{
          for (int f = 0; all[f]; f++)
            for (int pair = 0; pair < 16; pair++) {{
              uint64_t result = all[f](values[pair / 4], values[pair % 4]);
              char text[16], *bytes = (char *)&result;
              for (int i = 0; i < 16; i++)
                text[i] = "0123456789abcdef"[bytes[7 - i / 2] >> (i % 2 ? 0 : 4) & 15];
              write(1, text, 16);
            }}
        }}"""
    )
    results = re.findall(".{16}", output_of(tmp_path / "a.c", tmp_path / "cpu.td"))
    assert [(*case[:2], int(r, 16)) for case, r in zip(expected, results, strict=True)] == expected
