"""Candidates for new instructions: pasted as they are printed, they are selected and they gain."""

import io
import re

import pytest
from oracles import ROOT
from tutorials import follow

import targetsmith
from targetsmith.workbench.compare import as_text

KERNELS = """
#define KERNEL __attribute__((noinline))
unsigned table[32];
KERNEL unsigned mix(unsigned a, unsigned b) { return (a & ~b) ^ (a | 0x55); }
KERNEL unsigned pick(unsigned *from, unsigned index) { return from[index]; }
KERNEL unsigned flags(unsigned *from, int count) {
  unsigned seen = 0;
  for (int i = 0; i < count; i++)
    if (from[i] & 8) *(volatile unsigned *)&seen = i;
  return seen;
}
int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 200; i++)
    sum += table[i % 32] = mix(pick(table, i * 5 % 32), i);
  for (int i = 0; i < 8; i++) sum += flags(table, 32 - i);
  return sum % 251;
}
"""


@pytest.mark.parametrize(
    ("name", "count", "kinds"),
    [("mips", 4, ["(xor", "(load", "(brcond"]), ("tiny16", 2, ["(xor"])],
)
def test_all_that_is_printed_can_be_pasted_together(name, count, kinds, tmp_path):
    program, extended = tmp_path / "kernels.c", tmp_path / "extended.td"
    program.write_text(KERNELS)
    found = targetsmith.compare(name, program, candidates=count)
    [base], text = found.runs, as_text(found)
    assert len(found.candidates) == count
    assert all(any(kind in each.pattern for each in found.candidates) for kind in kinds), text
    savings = [each.saved_cycles for each in found.candidates]
    assert savings == sorted(savings, reverse=True) and savings[-1] > 0

    extended.write_text(f'include "targetsmith/{name}.td"\n{text[text.index("//") :]}')
    result = targetsmith.run(program, targetsmith.load_target(extended), stdout=io.BytesIO())
    assert result.exit_status == base.exit_status
    assert [result.counts.get(each.name) for each in found.candidates] == [
        each.executions for each in found.candidates
    ]
    assert base.cycles - result.cycles > max(savings)
    assert not targetsmith.check(extended).findings


def test_a_value_that_is_needed_later_ends_a_chain(tmp_path):
    """An executable cannot be built again, so this is the analysis alone."""
    source, program = tmp_path / "chains.s", tmp_path / "chains"
    source.write_text("""
    .globl main
    main:   mov r0, 50
    again:  st r1, [sp+0xfff0]
            and r1, r3      # the next trip stores this
            mov r2, r1
            swab r2         # these two are the only chain
            or r2, r3
            st r2, [sp+0xfff0]
            add r0, -1
            cmp r0, 0
            jne again
            ret
    """)
    program.write_bytes(targetsmith.build(source, targetsmith.load_target("tiny16")))
    found = targetsmith.compare("tiny16", program).candidates
    [only] = [each for each in found if each.sites[0].function == "main"]
    assert only.pattern == "(set GPR:$rd, (or (bswap GPR:$rs1), GPR:$rs2))"
    assert (only.executions, only.saved_cycles, only.is_selected) == (50, 50, None)
    assert only.sites[0].code == ("swab r2", "or r2, r3")


def test_measuring_tries_every_program(tmp_path):
    (tmp_path / "kernels.c").write_text(KERNELS)
    (tmp_path / "idle.c").write_text("int main(void) { return 0; }")
    programs = [tmp_path / "idle.c", tmp_path / "kernels.c"]
    found = targetsmith.compare("tiny16", programs, candidates=1, measure=True)
    hot, idle = found.candidates[0].gains
    assert (idle.uses, idle.saved_cycles) == (0, 0)
    assert hot.cycles + hot.saved_cycles == found.runs[1].cycles > hot.cycles
    assert found.candidates[0].share == pytest.approx(hot.saved_cycles / found.runs[1].cycles / 2)


def test_a_missing_multiplier_is_suggested(tmp_path):
    program = tmp_path / "square.c"
    program.write_text("""volatile unsigned x = 12345;
        int main(void) { for (int i = 0; i < 20; i++) x = x * x + 1; return x & 63; }""")
    [first] = targetsmith.compare("tiny16", program, candidates=1).candidates
    assert first.pattern == "(set GPR:$rd, (mul GPR:$rs1, GPR:$rs2))"
    assert first.is_selected and first.share > 0.5 and first.sites[0].function == "__mulhi3"


def test_the_tutorial(tmp_path):
    outputs = "".join(
        text for _, text in follow(ROOT / "docs/tutorial-find-instruction.md", tmp_path)
    )
    promised = re.search(r"save ([\d.]+)%", outputs)[1]
    assert float(promised) > 40
    assert re.search(rf"mine\.td +ok +[\d,]+ +-{promised}%", outputs)
