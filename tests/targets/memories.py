"""CPUs with other kinds of memory, made by changing the descriptions of ours."""

import re
from pathlib import Path

from oracles import ROOT

import targetsmith

WORD16 = ROOT / "examples" / "harvard" / "word16.td"
ACC8 = ROOT / "examples" / "accumulator" / "acc8.td"
TINY16 = ROOT / "src" / "targetsmith" / "include" / "targetsmith" / "tiny16.td"
TEMPLATE = ROOT / "src" / "targetsmith" / "templates" / "cpu.td"
ACCUMULATORS = Path(__file__).with_name("accumulators")


def edited(path, *changes):
    text = path.read_text()
    for old, new in changes:
        text, count = re.subn(old, new, text)
        assert count, old
    return text


def template_in_words(bits, space, *more):
    return edited(
        TEMPLATE,
        ("@NAME@", "cpu"),
        ("let Size = 4;", ""),
        (r"BranchTarget<2>", "BranchTarget"),
        (r"def : MemorySpace<.*", space.format(bits=bits)),
        *more,
    )


SHARED = "def : MemorySpace<i32, 0x400, 0x100000> {{ let UnitBits = {bits}; }}"
APART = "def : CodeSpace<i32, 0, 0x40000, 40>; def : DataSpace<i32, 0x400, 0x100000, {bits}>;"

DESCRIPTIONS = {
    # Every bit of an address counts, and C reaches half of the memory.
    "all_words": lambda: edited(WORD16, (r"0x7ff0, 16> \{.*", "0xfff0, 16>;")),
    # Instructions of one or two words, shifts by one only, and calls that push
    "shared_words": lambda: edited(
        TINY16,
        (r"let Size = \d;", ""),
        (r"BranchTarget<1>", "BranchTarget"),
        (r"isShiftedUInt<(.*), 1>", r"isUInt<\1>"),
        (r"ImmediateFormat<false, 1>", "ImmediateFormat<false>"),
        (r"0x10, 0xfff0>;", "0x10, 0x7ff0> { let UnitBits = 16; }"),
    ),
    "bytes_apart": lambda: """include "targetsmith/tiny16.td"
        def : CodeSpace<i16, 0, 0x10000>;
        def : DataSpace<i16, 2, 0xfffe>;""",
    "riscv_apart": lambda: """include "targetsmith/riscv32.td"
        def : CodeSpace<i32, 0, 0x100000>;
        def : DataSpace<i32, 0x100, 0x100000>;""",
    "shared_32": lambda: template_in_words(32, SHARED),
    "halves_of_32": lambda: template_in_words(16, SHARED, (r"BranchTarget\b", "BranchTarget<1>")),
    "big_endian_32": lambda: template_in_words(
        32,
        APART,
        ("bits<32> Inst", "bits<40> Inst"),
        (r"let Inst\{31-24\}", "let Inst{39-32}"),
        (r'"xtensa">;', '"sparc"> { let IsBigEndian = true; }'),
    ),
    # As MIPS I: gaps beside delay slots
    "slots_and_gaps": lambda: """include "targetsmith/mipsel.td"
        def : ResultGap<[LB, LBu, LH, LHu, LW], 1>;
        def : ResultGap<[MUL, MULT, MULTu, LUi], 3>;
        def : Gap<[MFHI, MFLO], 2> { let Second = [MULT, MULTu]; }""",
    # After every result and every transfer, within pairs of instructions and with short branches
    "all_gaps": lambda: WORD16.read_text().replace("def near : BranchTarget;", """
        def near : BranchTarget, ImmLeaf<i16, "return isInt<6>(Imm);">;""") + """
        def : ResultGap<[LI, LHI, LEA, MOV, CALL, CALLr, SLT, SLTU], 3>;
        def : Gap<[BZ, BNZ, JMP, JMPr, CALL, RET], 1> { let Second = [LD, ST]; }
        def : Gap<[XOR], 1>;""",
    "gaps_before_pseudos": lambda: """include "targetsmith/riscv32.td"
        def : ResultGap<[LW, LBU, ADDI], 2>;""",
    "gaps_on_flags": lambda: """include "targetsmith/tiny16.td"
        def : ResultGap<[CMP, CMPi, CMPq, ADD, ADC, ADDq, LDq, LDS], 2>;""",
    "accumulator_with_gaps": lambda: ACC8.read_text() + """
        def NOP : Implied<0x03, (outs), (ins), "nop">;
        def : Nop<(NOP)>;
        def : ResultGap<[LDX, LDXi, LDAx], 1>;""",
    # The stack pointer is a real register, and a call pushes.
    "real_stack": lambda: edited(
        ACC8,
        ("defvar Stack = P31;", 'def Stack : Register<"sp">;'),
        ("let ReturnAddress = Link;", ""),
        ("let isAllocatable = false in", "if true then"),
    ) + """
        def Top : RegisterClass<"Acc8", [i16], 8, (add Stack)>;
        def step : SignedImmediate<i16, 8>;
        let Constraints = "$s = $old" in
        def ADS : Short<0x70, (outs Top:$s), (ins Top:$old, step:$k), "ads $k",
                        [(set $s, (add $old, $k))]>;
        def LDS : Short<0x71, (outs Top:$s), (ins page:$k), "lds $k", [(set $s, (load $k))]>;
        def STS : Short<0x72, (outs), (ins Top:$s, page:$k), "sts $k", [(store $s, $k)]>;
        def LDAs : Short<0x73, (outs Acc:$a), (ins Top:$s, page:$k), "lda $k, sp",
                         [(set $a, (load (add $s, $k)))]>;
        def STAs : Short<0x74, (outs), (ins Acc:$a, Top:$s, page:$k), "sta $k, sp",
                         [(store $a, (add $s, $k))]>;""",
    "pages": lambda: (ACCUMULATORS / "pages.td").read_text(),
    "words": lambda: (ACCUMULATORS / "words.td").read_text(),
    "wide_index": lambda: (ACCUMULATORS / "wide_index.td").read_text().replace(
        'include "acc8.td"', edited(ACC8, (r"(InMemory<.*>);", r"\1 { let HWEncoding = n; }"))
    ),
}  # fmt: skip


def load(text, folder):
    path = folder / "cpu.td"
    path.write_text(text)
    return targetsmith.load_target(path)
