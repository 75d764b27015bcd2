"""The legalizer's rewrites on integers, proved equal to the operations that they stand for.

A few run by default. With EVERY_PROOF=1, each is proved for each of its operations, on the
narrowest type that any of some CPUs gives it. It is also tried with every condition and constant on
the types of up to 16 bits, where the solver may give up on a product or a quotient.
"""

import os
from collections import defaultdict
from functools import cache

import pytest
from oracles import ROOT
from workbench.rewrite_claims import claim, derivations

from targetsmith import load_target
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.legalize.library import LIBRARY
from targetsmith.codegen.legalize.rewrites import arithmetic, conversions, floats, runtime_calls
from targetsmith.target import operations as op
from targetsmith.workbench.prove.solver import MOST_STEPS, decide

NOT_ABOUT_INTEGERS = {
    conversions.convert_in_low_bits,
    conversions.reinterpret,
    conversions.reinterpret_in_memory,
    runtime_calls.call_integer_helper,
    *[each for each in vars(floats).values() if callable(each)],
}
REWRITES = [
    each
    for each in dict.fromkeys(rewrite for rewrites in LIBRARY.values() for rewrite in rewrites)
    if each not in NOT_ABOUT_INTEGERS
]
EVERY = bool(os.environ.get("EVERY_PROOF"))
FEW = "compare_halves sum_through_carry split_by_variable shift_in_a_loop split_product store_parts"
NONLINEAR = {op.MUL, op.MULHS, op.MULHU, op.SDIV, op.UDIV, op.SREM, op.UREM}
NIBBLES = ROOT / "tests/workbench/nibbles.td"


@cache
def instances():
    """By rewrite, the narrowest first."""
    lean = ROOT / "tests/targets/lean.td"
    found = [
        *derivations(load_target(NIBBLES), lambda node: node.op in NONLINEAR and node.type <= 8),
        *derivations(load_target("tiny16")),
    ]
    found += (
        []
        if not EVERY
        else [
            *derivations(load_target(NIBBLES, defines=["WIDE"]), lambda node: node.op == op.ANYEXT),
            *derivations(load_target(ROOT / "examples/pairs8/pairs8.td")),
            *derivations(load_target(ROOT / "examples/harvard/word16.td")),
            *derivations(
                load_target(ROOT / "examples/extensions/mac.td"), lambda n: n.op == op.MUL
            ),
            *derivations(load_target(lean, defines=["ONE_GATE"])),
            *derivations(load_target("riscv64", march="rv64im_zbb")),
        ]
    )
    by_rewrite = defaultdict(list)
    for instance in sorted(found, key=lambda each: width(each[1].example)):
        by_rewrite[instance[2].rewrite].append(instance)
    return by_rewrite


def width(node):
    return max(each.type for each in (node, *node.args))


def decided(instance, steps=MOST_STEPS):
    return decide(lambda _: claim(*instance), steps)


@pytest.mark.parametrize(
    "rewrite",
    [each for each in REWRITES if EVERY or each.__name__ in FEW.split()],
    ids=lambda each: each.__name__,
)
def test_a_rewrite_does_what_its_operation_does(rewrite):
    narrowest, others = {}, {}
    for instance in instances()[rewrite]:
        node = instance[1].example
        narrowest.setdefault(node.op, instance)
        if EVERY and width(node) <= 16:
            others.setdefault((operation_name(node), node.args[-1].value), instance)
    assert narrowest
    for instance in narrowest.values():
        assert decided(instance) == ("proved", ())
    for key, instance in others.items():
        is_hard = instance[1].example.op in NONLINEAR
        outcome, details = decided(instance, MOST_STEPS // 100 if is_hard else MOST_STEPS)
        assert outcome == "proved" or (outcome == "undecided" and is_hard), (key, details)


def test_a_wrong_rewrite_is_refuted(monkeypatch):
    def subtract_without_the_carry(b, n):
        return b.binary(op.ADD, n.args[0], b.by(op.XOR, n.args[1], -1))

    rewrites = [subtract_without_the_carry, arithmetic.subtract_by_complement]
    monkeypatch.setitem(LIBRARY, op.SUB, rewrites)
    found = derivations(load_target("tiny16"), lambda node: node.op == op.SUB and node.type == 16)
    outcomes = {each[2].rewrite: decided(each)[0] for each in found}
    assert [outcomes[each] for each in rewrites] == ["refuted", "proved"]
