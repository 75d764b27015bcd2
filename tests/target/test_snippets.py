import random

import pytest
from oracles import call, tool

from targetsmith.support.errors import Place
from targetsmith.target.reader.cpp.compiler import Context, compile_body
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.snippets import NODE_SIZE, evaluate
from targetsmith.target.types import signed

SUBTARGET = {"haswide": 1, "issmall": 0, "getlanes": 4, "FeatureWide": 1}
TYPES = "int8_t uint8_t int16_t uint16_t int unsigned int64_t uint64_t bool".split()
LITERALS = "0 1 7 255 2047 0x80000000 2147483648 5u 3ULL 0xffffffffffffffff 017 9L".split()
VALUES = [0, 1, -1, 2, 100, -128, 65535, 2**31, -(2**31), 2**63 - 1, -(2**63), 0x123456789A]


def compiled(text, bits=64):
    return compile_body(text, Context(SUBTARGET, bits), Place("x.td", 1, 1), False)


def expression(choose, depth):
    if depth == 0:
        return choose.choice(["Imm", "Imm", *LITERALS])
    a, b, c = (expression(choose, choose.randrange(depth)) for _ in range(3))
    operator = choose.choice("+ - * & | ^ == != < > <= >= && ||".split())
    return choose.choice(
        [
            f"({a} {operator} {b})",
            f"({a} {operator} {b} {choose.choice('+ * & | < =='.split())} {c})",
            f"({a} {choose.choice('/%')} (({b} & 63) + 1))",
            f"({a} {choose.choice(['<<', '>>'])} ({b} & 15))",
            f"({choose.choice('-~!+')}{a})",
            f"({a} ? {b} : {c})",
            f"(({choose.choice(TYPES)}){a})",
        ]
    )


def test_random_bodies_agree_with_a_c_compiler(tmp_path):
    choose = random.Random(1)
    bodies = []
    for _ in range(300):
        a, b, c, d = (expression(choose, 3) for _ in range(4))
        bodies.append(
            f"{choose.choice(TYPES)} x = {a}; if ({b}) {{ x += {c}; if (x & 1) return x; }}"
            f" else x ^= 5; return x - {d};"
        )
    values = ", ".join(f"(int64_t){value % 2**64}ULL" for value in VALUES)
    (tmp_path / "a.c").write_text(
        "#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n"
        + "".join(f"int64_t f{n}(int64_t Imm) {{ {body} }}\n" for n, body in enumerate(bodies))
        + f"int64_t (*fs[])(int64_t) = {{{', '.join(f'f{n}' for n in range(len(bodies)))}}};\n"
        + f"int64_t vs[] = {{{values}}};\n"
        + f"int main() {{ for (int f = 0; f < {len(bodies)}; f++)"
        + f" for (int v = 0; v < {len(VALUES)}; v++)"
        + ' printf("%lld\\n", (long long)fs[f](vs[v])); }\n'
    )
    call(tool("cc"), "-w", "-fwrapv", tmp_path / "a.c", "-o", tmp_path / "a")
    expected = iter(call(tmp_path / "a").split())
    for body in bodies:
        snippet = compiled(body)
        for value in VALUES:
            assert evaluate(snippet, value) == int(next(expected)), (body, value)


def ones(value, bits=64):
    return f"{value % 2**bits:0{bits}b}"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("isInt<12>(Imm)", lambda x: -2048 <= x < 2048),
        ("isIntN(8, Imm)", lambda x: -128 <= x < 128),
        ("isUInt<5>(Imm)", lambda x: 0 <= x < 32),
        ("isUInt<64>(Imm)", lambda x: True),
        ("isShiftedInt<6, 2>(Imm)", lambda x: -128 <= x < 128 and x % 4 == 0),
        ("llvm::isShiftedUInt<6, 2>(Imm)", lambda x: 0 <= x < 256 and x % 4 == 0),
        ("SignExtend64<12>(Imm)", lambda x: signed(x, 12)),
        ("SignExtend32(Imm, 5)", lambda x: signed(x, 5)),
        ("isMask_64(Imm)", lambda x: set(ones(x).lstrip("0")) == {"1"}),
        ("isMask_32(Imm)", lambda x: set(ones(x, 32).lstrip("0")) == {"1"}),
        ("isShiftedMask_64(Imm)", lambda x: set(ones(x).strip("0")) == {"1"}),
        ("isPowerOf2_64(~Imm)", lambda x: ones(x).count("0") == 1),
        ("Imm > 0 ? Log2_64(Imm) : 0", lambda x: x.bit_length() - 1 if x > 0 else 0),
        ("Imm > 0 ? Log2_64_Ceil(Imm) : 0", lambda x: (x - 1).bit_length() if x > 0 else 0),
        ("llvm::countr_zero(uint32_t(Imm))", lambda x: 32 - len(ones(x, 32).rstrip("0"))),
        ("countr_one<uint64_t>(Imm)", lambda x: 64 - len(ones(x).rstrip("1"))),
        ("countl_zero<uint16_t>(Imm)", lambda x: 16 - len(ones(x, 16).lstrip("0"))),
        ("countl_one<uint8_t>(Imm)", lambda x: 8 - len(ones(x, 8).lstrip("1"))),
        ("popcount(static_cast<uint64_t>(Imm))", lambda x: ones(x).count("1")),
        ("maskTrailingOnes<uint32_t>(Imm & 31)", lambda x: 2 ** (x & 31) - 1),
        ("Hi_32(Imm) ^ Lo_32(Imm)", lambda x: (x >> 32 ^ x) % 2**32),
        ("std::min<int64_t>(Imm, 9) + std::max(2, 3)", lambda x: min(x, 9) + 3),
        ("Imm >= INT32_MIN && Imm <= UINT16_MAX", lambda x: -(2**31) <= x < 2**16),
    ],
)
def test_library_functions(text, meaning):
    snippet = compiled(f"return {text};")
    for value in [*range(-300, 300), *VALUES]:
        assert evaluate(snippet, value) == meaning(value), value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("return N->getZExtValue();", 0xFFF0),
        ("return cast<ConstantSDNode>(N)->getSExtValue();", -16),
        ("return N->getAPIntValue().countr_zero();", 4),
        ("return Imm.isSignedIntN(5) && !Imm.isIntN(5);", 1),
        ("return getImm(N, N->getZExtValue() >> 8);", 0xFF),
        ("SDLoc L(N); return CurDAG->getTargetConstant(~N->getZExtValue(), L, MVT::i8);", 15),
        ("EVT T = N->getValueType(0); return CurDAG->getConstant(0x18000, SDLoc(N), T);", -0x8000),
        ('assert(N && "a ; b"); /* c */ return 1; // d', 1),
    ],
)
def test_a_node_has_the_width_of_its_type(text, expected):
    assert evaluate(compiled(text, bits=16), -16) == expected


def test_features_are_folded_when_read():
    text = """if (Subtarget->isSmall() || !STI.hasFeature(Toy::FeatureWide)) return 0;
              return Subtarget->hasWide() ? isUInt<4>(Imm) : Subtarget->getLanes();"""
    assert compiled(text) == compiled("return isUInt<4>(Imm);")
    assert len(compiled(text).nodes) == 2 * NODE_SIZE


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("for (;;) {} return 1;", "cannot start with 'for'"),
        ("if (Imm) return 1;", "does not always return"),
        ("return mystery(Imm);", "'mystery' is not a function"),
        ("return N->hasOneUse();", "'hasOneUse' is not a method"),
        ("return Subtarget->hasOther();", "no feature answers"),
        ("return isInt<Imm>(Imm);", "'isInt' is not a function"),
        ("return N;", "'N' is not an integer"),
        ("return 99999999999999999999;", "does not fit"),
        ("return (1", "expected '\\)'"),
        ("return " + "(" * 500, "nested more than"),
        ("return " + "-" * 500 + "1;", "nested more than"),
        ("int x = Imm;" + "x = x * x + 1;" * 40 + "return x;", "too long"),
    ],
)
def test_what_is_outside_the_subset_is_named(text, reason):
    with pytest.raises(Unsupported, match=reason):
        compiled(text)
