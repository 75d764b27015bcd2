"""How a CPU does each operation of the IR, on each type that C has.

The table asks the legalizer's own planner, so it says what the compiler will do. An operation is
*native* where a pattern covers it, *derived* where rewrites lead to native ones, a *call* where
they lead to a function of the runtime, and otherwise *impossible*.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from targetsmith.codegen.backend import backend_for
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.legalize.helpers import HIGHEST_RANK
from targetsmith.codegen.legalize.planner import Derivation, Plan, Planner, stand_in
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE
from targetsmith.target import operations as op
from targetsmith.target.target import Target
from targetsmith.target.types import F32, F64, VOID

NATIVE: Final = "native"
DERIVED: Final = "derived"
CALL: Final = "call"
UNDERIVABLE: Final = "impossible"
KINDS: Final = (NATIVE, DERIVED, CALL, UNDERIVABLE)

_INTEGERS: Final = (8, 16, 32, 64)
_FLOATS: Final = (F32, F64)
_INTEGER_ARITIES: Final = {
    **dict.fromkeys(range(op.ADD, op.MULHS), 2),
    **dict.fromkeys(range(op.SMIN, op.USUBSAT + 1), 2),
    **dict.fromkeys((op.FSHL, op.FSHR), 3),
    **dict.fromkeys(range(op.ABS, op.CTPOP + 1), 1),
}
_FLOAT_ARITIES: Final = {
    **dict.fromkeys((*range(op.FADD, op.FREM + 1), op.FCOPYSIGN, op.FMINNUM, op.FMAXNUM), 2),
    **dict.fromkeys((op.FNEG, op.FABS, op.FSQRT), 1),
    op.FMA: 3,
}
_INTEGER_CONDITIONS: Final = (*range(op.EQ, op.NE + 1), *range(op.UGT, op.ULE + 1))
_FLOAT_CONDITIONS: Final = tuple(range(op.FLOAT + 1, op.FLOAT + 15))


class Operation(NamedTuple):
    name: str
    """Such as `mul.i32`, `brcc.ult.i16` or `zext.i8.i32`."""
    kind: str
    cycles: int | None
    """The planner's estimate, in which a call or a loop has a flat price. None if impossible."""
    helpers: tuple[str, ...]
    """The functions of the runtime that it calls."""
    plan: Plan
    """`plan.best` is the chosen derivation, if any, and its `needs` are plans again."""


def operation_table(target: Target) -> list[Operation]:
    """In a fixed order: by operation, and then by type."""
    try:
        planner = planner_for(target)
        plans = [planner.plan(node) for node in examples(planner)]
    except Incomplete as error:
        raise error.located(target) from None
    known: dict[Plan, tuple[str, ...]] = {}
    return [summarize(plan, known) for plan in plans]


def planner_for(target: Target, ceiling: int = HIGHEST_RANK) -> Planner:
    return Planner(backend_for(target).rules, ceiling, False)


def summarize(plan: Plan, known: dict[Plan, tuple[str, ...]] | None = None) -> Operation:
    """For any plan. `known` remembers the helpers of those that were met before."""
    name = operation_name(plan.example)
    if plan.cost >= IMPOSSIBLE:
        return Operation(name, UNDERIVABLE, None, (), plan)
    helpers = _helpers(plan, {} if known is None else known)
    kind = NATIVE if plan.best is None else CALL if helpers else DERIVED
    return Operation(name, kind, plan.cost // CYCLE, helpers, plan)


def blocks_of(derivation: Derivation) -> list[Block]:
    """Their `nodes` are the native operations of a derivation."""
    blocks = [derivation.entry]
    for block in blocks:
        blocks += [each for each in block.successors if each not in blocks]
    return blocks


def _helpers(plan: Plan, known: dict[Plan, tuple[str, ...]]) -> tuple[str, ...]:
    if plan.best is not None and plan not in known:
        nodes = [node for block in blocks_of(plan.best) for node in block.nodes]
        names = [node.args[0].symbol for node in nodes if node.op == op.CALL]
        names += [name for need in plan.best.needs for name in _helpers(need, known)]
        known[plan] = tuple(dict.fromkeys(names))
    return known.get(plan, ())


def examples(planner: Planner, widths: Sequence[int] = ()) -> Iterator[Node]:
    """A node on stand-in operands for each row of the table, and for integers of these widths."""
    rules = planner.rules
    builder = Builder(Function("", ""), rules, Policy(splits=True))
    integers = sorted({*_INTEGERS, *widths, *rules.registers.integer_types})
    values = {type: stand_in(builder, type) for type in (*integers, *_FLOATS)}
    address = values[rules.registers.pointer]
    for arities, types in ((_INTEGER_ARITIES, integers), (_FLOAT_ARITIES, _FLOATS)):
        for code, arity in arities.items():
            for type in types:
                if code != op.BSWAP or type % 16 == 0:
                    yield Node(code, type, [values[type]] * arity)
    for code, type, source in _conversions(integers):
        yield Node(code, type, [values[source]])
    for type, value in values.items():
        for condition in _INTEGER_CONDITIONS if type > 0 else _FLOAT_CONDITIONS:
            yield Node(op.SETCC, rules.boolean, [value, value], condition)
            yield Node(op.BRCC, VOID, [value, value], condition)
    for type, value in values.items():
        flag = values[rules.boolean]
        yield Node(op.SELECTCC, type, [flag, flag, value, value], op.NE)
        yield Node(op.LOAD, type, [address], abs(type))
        yield Node(op.STORE, VOID, [value, address], abs(type))


def _conversions(integers: list[int]) -> list[tuple[int, int, int]]:
    """Each as its operation, its type and its operand's type."""
    pairs = [(narrow, wide) for narrow in integers for wide in integers if narrow < wide]
    mixed = [(integer, real) for integer in integers for real in _FLOATS]
    return [
        *[(code, wide, narrow) for code in (op.SEXT, op.ZEXT) for narrow, wide in pairs],
        *[(op.TRUNC, narrow, wide) for narrow, wide in pairs],
        *[(op.BITCONVERT, type, -type) for real in _FLOATS for type in (real, -real)],
        (op.FPEXTEND, F64, F32),
        (op.FPROUND, F32, F64),
        *[(code, real, whole) for code in (op.SINT_TO_FP, op.UINT_TO_FP) for whole, real in mixed],
        *[(code, whole, real) for code in (op.FP_TO_SINT, op.FP_TO_UINT) for whole, real in mixed],
    ]
