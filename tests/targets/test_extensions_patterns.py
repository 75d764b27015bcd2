"""What designers write is selected from what clang makes of C, and computes the same as the base.

Each case is an instruction's pattern and a C expression. The cases of a group share a description.
"""

import io
import re

import pytest

import targetsmith

# fmt: off
INSIDE = {  # operations that the CPU has only within these patterns
    "mac": ("(add $c, (mul $a, $b))", "(unsigned)x * y + z"),
    "sad": ("(add (abs (sub $a, $b)), $c)", "abs((short)x - (short)y) + (unsigned)z"),
    "clamp": ("(smin (smax $a, $b), $c)", "min(max(x, y), z)"),
    "clampbyte": ("(smax (smin $a, 255), 0)", "x < 0 ? 0 : x > 255 ? 255 : x"),
    "saturate": ("(smin (smax (add $a, $b), -32768), 32767)",
                 "min(max((short)x + (short)y, -32768), 32767)"),
    "limit": ("(select (XLenVT (setgt $a, $k)), $k, (select (XLenVT (setlt $a, -9)), -9, $a))",
              "min(max(x, -9), 20)"),
    "swapxor": ("(xor (bswap $a), $b)", "swap(a) ^ b"),
    "rotateadd": ("(add (rotr $a, $k), $b)", "(a >> 7 | a << BITS - 7) + b"),
    "countadd": ("(add (ctpop (xor $a, $b)), $c)", "__builtin_popcount(x ^ y) + (unsigned)z"),
    "halves": ("(mul (sext (i16 (trunc $a))), (sext_inreg $b, i16))", "(short)x * (short)y"),
    "addif": ("(select (XLenVT (setne $c, 0)), (sub $a, $b), $a)", "c ? a - b : a"),
    "stepif": ("(select (XLenVT (setge $a, $b)), $c, (xor $a, $c))", "x < y ? x ^ z : z"),
    "accumulate": ("(umax (zextloadi8 $a), $b)", "umax(bytes[x & 3], y)"),
}
SPELT = {  # other spellings of what clang emits
    "least": ("(select (XLenVT (setlt $a, $b)), $a, $b)", "min(x, y)"),
    "most": ("(select (XLenVT (setult $a, $b)), $b, $a)", "umax(x, y)"),
    "magnitude": ("(select (XLenVT (setlt $a, 0)), (ineg $a), $a)", "abs(x | 1)"),
    "turn": ("(or (shl $a, $b), (srl $a, (sub BITS, $b)))", "a << b % BITS | a >> -b % BITS"),
    "append": ("(or (shl $a, 8), $k)", "a << 8 | 21"),
    "scale": ("(add (shl $a, 2), (and $b, 3))", "((unsigned)x << 2) + (y & 3)"),
    "setbit": ("(or $a, (shl 1, $k))", "a | 1 << 20"),
    "clearbit": ("(and $a, (not (shl 1, $k)))", "a & ~(1ul << 20)"),
    "extract": ("(and (sra $a, 3), (sub (shl 1, $k), 1))", "x >> 3 & 0x3fff"),
    "lowbits": ("(and $a, (sub (shl 1, $b), 1))", "a & (1ul << b % 32) - 1"),
    "subtract": ("(mul (sub $a, $k), $b)", "(a - 5) * b"),
    "above": ("(add (XLenVT (setgt $a, $k)), $b)", "(x > 10) + (unsigned)y"),
}
WIDE = {  # through a type that no register has
    "fraction": ("(trunc (sra (mul (i64 (sext $a)), (i64 (sext $b))), (i64 15)))",
                 "(long long)x * y >> 15"),
    "average": ("(trunc (srl (add (i64 (zext $a)), (i64 (zext $b))), (i64 1)))",
                "((unsigned long long)a + b) >> 1"),
}
WORDS = {  # on the low words of 64-bit registers
    "macw": ("(sext (i32 (add (trunc $c), (mul (trunc $a), (trunc $b)))))",
             "(int)((unsigned)x * y + z)"),
    "msuw": ("(sext_inreg (sub $c, (mul $a, $b)), i32)", "(int)(z - (unsigned)x * y)"),
    "swapw": ("(sext (i32 (xor (bswap (i32 (trunc $a))), (trunc $b))))",
              "(int)__builtin_bswap32(x) ^ y"),
}
BRANCHES = {  # each without the branch on the opposite condition
    "onbit": ("(brcond (and (srl $a, $k), 1), bb:$to)", "!(x & 1 << 17)"),
    "onmask": ("(brcond (XLenVT (seteq (and $a, $b), 0)), bb:$to)", "a & b"),
    "near": ("(brcond (XLenVT (setlt (abs (sub $a, $b)), 11)), bb:$to)",
             "abs((short)x - (short)y) < 11"),
    "over": ("(brcond (XLenVT (setgt $a, $k)), bb:$to)", "x <= 10"),
}
# fmt: on

PRELUDE = """
#include <unistd.h>
#define BITS (8 * sizeof(long))
#define abs __builtin_abs
#define swap(a) (BITS == 32 ? __builtin_bswap32(a) : __builtin_bswap64(a))
static int min(int x, int y) { return x < y ? x : y; }
static int max(int x, int y) { return x > y ? x : y; }
static unsigned umax(unsigned x, unsigned y) { return x > y ? x : y; }
unsigned char bytes[] = {0, 9, 200, 255};
volatile long values[] = {0, 1, 10, 11, -10, 300, 1 << 17, 0x7fff7fff, (long)0x8765432180008001};
typedef unsigned long word;
#define FUNCTION(name) word name(word a, word b, word c, int x, int y, int z)
"""
MAIN = """
int main(void) {
  for (int f = 0; f < sizeof all / sizeof *all; f++)
    for (int i = 0; i < 81; i++) {
      long a = values[i / 9], b = values[i % 9], c = values[i * 5 % 7];
      word r = all[f](a, b, c, a, b, c);
      write(1, &r, sizeof r);
    }
}
"""


def instruction(number, name, pattern):
    """With just the operands that the pattern names."""
    kinds = {"a": "GPR", "b": "GPR", "c": "GPR", "k": "uimm5", "to": "bare_simm13_lsb0"}
    used = [each for each in kinds if re.search(rf"\${each}\b", pattern)]
    inputs = ", ".join(f"{kinds[each]}:${each}" for each in used)
    shown = ", ".join(f"${each}" for each in used)
    fields = [f"bits<{12 if each == 'to' else 5}> {each};" for each in used]
    if "to" in used:
        outputs, bits = "", used
    else:
        outputs, shown, bits = "GPR:$d", f"$d, {shown}", ["d", *used]
        fields.append("bits<5> d;")
        pattern = f"(set $d, {pattern})"
    width = 5 * len(bits) + 7 * ("to" in used)
    return f"""
def {name.upper()} : RVInst<(outs {outputs}), (ins {inputs}), "{name}", "{shown}", [{pattern}],
                            InstFormatOther> {{
  {" ".join(fields)}
  let Inst{{31-0}} = 0;
  let Inst{{{9 + width}-10}} = {{{", ".join(bits)}}};
  let Inst{{9-0}} = {(number // 4) << 7 | [0x0B, 0x2B, 0x5B, 0x7B][number % 4]};
}}"""


def describe(folder, bits, text):
    path = folder / "cpu.td"
    path.write_text(f'include "targetsmith/riscv{bits}.td"\n{text}\n')
    return targetsmith.load_target(path)


def compare_with_the_base(folder, bits, target, source, flags=()):
    """The mnemonics in each function."""
    path, settings = folder / "program.c", targetsmith.Settings(verify=True, flags=("-w", *flags))
    path.write_text(source)
    outputs = io.BytesIO(), io.BytesIO()
    for cpu, output in zip((target, targetsmith.load_target(f"riscv{bits}")), outputs, strict=True):
        result = targetsmith.run(path, cpu, settings, stdout=output, max_steps=10**6)
        assert result.exit_status == 0, result.fault
    assert outputs[0].getvalue() == outputs[1].getvalue() != b""
    assembly = targetsmith.compile_file(path, target, settings, output="assembly").decode()
    bodies = re.findall(r"^(\w+):(.*?)^\t\.size", assembly, re.MULTILINE | re.DOTALL)
    return {name: re.findall(r"^\t(\w[\w.]*)", body, re.MULTILINE) for name, body in bodies}


def program(bodies):
    functions = "".join(f"FUNCTION(f_{name}) {{ {body} }}\n" for name, body in bodies.items())
    table = ", ".join(f"f_{name}" for name in bodies)
    return (
        f"{PRELUDE}{functions}typeof(f_{next(iter(bodies))}) *volatile all[] = {{{table}}};{MAIN}"
    )


@pytest.mark.parametrize(
    ("cases", "bits"),
    [
        *[(cases, bits) for cases in (INSIDE, SPELT, BRANCHES) for bits in (32, 64)],
        (WIDE, 32),
        (WORDS, 64),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else str(value),
)
def test_each_pattern_is_selected(tmp_path, cases, bits):
    text = "".join(
        instruction(number, name, pattern.replace("BITS", str(bits)))
        for number, (name, (pattern, _)) in enumerate(cases.items())
    )
    form = "if ({}) return write(1, bytes, 1) + 1; return 7;" if cases is BRANCHES else "return {};"
    source = program({name: form.format(value) for name, (_, value) in cases.items()})
    used = compare_with_the_base(tmp_path, bits, describe(tmp_path, bits, text), source)
    assert {name: used[f"f_{name}"] for name in cases if name not in used[f"f_{name}"]} == {}


@pytest.mark.parametrize("bits", [32, 64])
def test_an_accumulating_instruction_stands_in_for_the_multiplier(tmp_path, bits):
    text = instruction(0, "mac", INSIDE["mac"][0]) + "def : Disable<[MUL, MULW]>;"
    source = program({"sum": "return a * b + c;", "product": "return (unsigned)x * y;"})
    used = compare_with_the_base(tmp_path, bits, describe(tmp_path, bits, text), source)
    assert used["f_sum"] == ["mac", "ret"]
    assert "mac" in used["f_product"] and "call" not in used["f_product"]


DIVIDE = """
def DIVREM : RVInstR4<0, 0, OPC_CUSTOM_0, (outs GPR:$rd, GPR:$rs3), (ins GPR:$rs1, GPR:$rs2),
                      "divrem", "$rd, $rs3, $rs1, $rs2"> {
  let Pattern = [(set $rd, (udiv $rs1, $rs2)), (set $rs3, (urem $rs1, $rs2))];
}
"""


@pytest.mark.parametrize("others", ["", "def : Disable<[DIVU, REMU]>;"], ids=["beside", "alone"])
def test_one_instruction_gives_two_results(tmp_path, others):
    text = DIVIDE + others
    source = program({"both": "b |= 1; return a / b ^ a % b;", "one": "return a % (b | 1);"})
    used = compare_with_the_base(tmp_path, 32, describe(tmp_path, 32, text), source)
    assert used["f_both"].count("divrem") == 1 and "divu" not in used["f_both"]
    assert ("divrem" in used["f_one"]) == bool(others)


def stepping(name, number, step, is_before):
    """A load and a store of words, which advance their base by a constant or by a register."""
    inputs, shown = (", GPR:$rs3", ", $rs3") if step == "$rs3" else ("", "")
    unused = "" if inputs else "let rs3 = 0;"
    address = f"(add $rs1, {step})" if is_before else "$rs1"
    store = "pre_store" if is_before else "post_store"
    return f"""
let Constraints = "$next = $rs1" in {{
  def L{name} : RVInstR4<0, {number}, OPC_CUSTOM_0, (outs GPR:$rd, GPR:$next),
                         (ins GPR:$rs1{inputs}), "l{name}", "$rd, $rs1{shown}"> {{
    let Pattern = [(set $rd, (load {address})), (set $next, (add $rs1, {step}))];
    let rs2 = 0; {unused}
  }}
  def S{name} : RVInstR4<1, {number}, OPC_CUSTOM_0, (outs GPR:$next),
                         (ins GPR:$rs2, GPR:$rs1{inputs}), "s{name}", "$rs2, $rs1{shown}"> {{
    let Pattern = [(set $next, ({store} $rs2, $rs1, (XLenVT {step})))];
    let rd = 0; {unused}
  }}
}}"""


LOOPS = """
#include <unistd.h>
#define APART __attribute__((noinline))
int data[64], copy[64];
APART void unrolled(int *to, int *from, int count) {
  for (int i = 0; i < count; i += 4)
    to[i] = ~from[i], to[i + 1] = from[i + 1], to[i + 2] = -from[i + 2], to[i + 3] = from[i + 3];
}
APART void in_place(int *at, int count) { for (int i = 0; i < count; i++) at[i] ^= at[i] >> 3; }
APART void backwards(int *to, int *from, int *first) { while (from != first) *--to = *--from + 1; }
APART int strided(int *at, int stride, int count) {
  int sum = 0;
  while (count--) sum += *at, at += stride;
  return sum;
}
APART int *branching(int *to, int *from, int *end) {
  for (; from != end; from++) if (*from & 4) *to++ = *from;
  return to;
}
APART int *search(int *at, int wanted) { while (*at != wanted) at++; return at; }
APART void chain(int **at, int **end) { for (; at != end; at++) *at = (int *)(at + 1); }
int main(int one) {
  for (int i = 0; i < 64; i++) data[i] = i * i * 37;
  unrolled(copy, data, 32 * one);
  in_place(copy, 40 * one);
  backwards(copy + 63 + one, data + 9 * one, data + one);
  copy[50] = strided(data + one, 3 * one, 20 * one);
  copy[51] = branching(copy + 32 + one, data + one, data + 16 * one) - copy;
  copy[52] = search(data + one, 37 * 49 * one) - data;
  chain((int **)data + one, (int **)data + 9 * one);
  copy[53] = (int **)data[5] - (int **)data;
  write(1, copy, sizeof copy);
}
"""


def test_accesses_advance_their_pointers(tmp_path):
    text = stepping("up", 0, 4, False) + stepping("down", 1, -4, True)
    target = describe(tmp_path, 32, text + stepping("by", 2, "$rs3", False))
    used = compare_with_the_base(tmp_path, 32, target, LOOPS)
    assert {"lup", "sup"} <= set(used["unrolled"]) or {"lby", "sby"} <= set(used["unrolled"])
    assert {"lup", "sup"} & set(used["in_place"])
    assert {"ldown", "sdown"} <= set(used["backwards"])
    assert "lby" in used["strided"]
    assert {"lup", "sup"} <= set(used["branching"])
    assert "lup" in used["search"]


def test_a_fixed_step_is_spread_over_an_unrolled_loop(tmp_path):
    target = describe(tmp_path, 32, stepping("up", 0, 4, False))
    used = compare_with_the_base(tmp_path, 32, target, LOOPS)
    assert used["unrolled"].count("lup") == used["unrolled"].count("sup") == 4


@pytest.mark.parametrize(("cycles", "is_taken"), [(1, True), (9, False)])
def test_a_slow_instruction_loses_to_its_parts(tmp_path, cycles, is_taken):
    cases = {name: INSIDE[name] for name in ("mac", "sad")}
    text = "".join(instruction(n, name, cases[name][0]) for n, name in enumerate(cases))
    text += stepping("by", 2, "$rs3", False)
    text += f"def : InstructionCycles<[MAC, SAD, Lby], {cycles}>;"
    bodies = {name: f"return {value};" for name, (_, value) in cases.items()}
    bodies["lby"] = (
        "int *p = (int *)values; for (c = c % 4 + 2; c--; p += b & 1) a ^= *p; return a;"
    )
    used = compare_with_the_base(tmp_path, 32, describe(tmp_path, 32, text), program(bodies))
    assert [name in used[f"f_{name}"] for name in bodies] == [is_taken] * 3
