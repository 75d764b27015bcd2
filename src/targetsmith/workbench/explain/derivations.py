"""An operation: the patterns that cover it, or its derivation by the legalizer's own planner."""

import re
from collections import Counter
from typing import Final

from targetsmith.codegen.graph.node import CHOICE, PHI, Node
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.legalize.planner import Derivation, Plan, Planner
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rule, Rules, fits_flat
from targetsmith.target import operations as op
from targetsmith.target.selection import Pattern
from targetsmith.target.target import Target
from targetsmith.target.types import signed
from targetsmith.workbench import operations
from targetsmith.workbench.explain.notation import matched_text
from targetsmith.workbench.explain.topics import (
    Listing,
    Row,
    Table,
    Topic,
    aligned,
    counted,
    topic,
    where,
)

WIDEST: Final = 128
_QUESTION: Final = re.compile(r"([a-z_]+(?:\.[a-z0-9]+)*)(?:[:,](-?\d{1,40}|0x[0-9a-f]{1,32}))?")


def operation_topics(target: Target, question: str) -> list[Topic]:
    """For `mul.i32`, for `mul.i32:10` with a constant as its last operand, or for all of `mul`."""
    found = _QUESTION.fullmatch(question)
    if found is None or found[1].partition(".")[0] not in op.NAMES.values():
        return []
    name, planner = found[1], operations.planner_for(target)
    widths = [int(digits) for digits in re.findall(r"\.i([1-9]\d{0,2})\b", name)]
    nodes = list(operations.examples(planner, [each for each in widths if each <= WIDEST]))
    exact = [node for node in nodes if operation_name(node) == name]
    if found[2]:
        value = int(found[2], 16 if "x" in found[2] else 10)
        exact = [_with_constant(node, value) for node in exact if node.args[-1].type > 0]
    if exact:
        return [_operation_topic(planner, exact[0], question)]
    words = name.split(".")
    family = [
        operations.summarize(planner.plan(node))
        for node in nodes
        if (own := operation_name(node).split("."))[0] == words[0] and set(words) <= set(own)
    ]
    if not family or found[2]:
        return []
    return [topic("operation", name, counted(len(family), "form"), summary_table(family))]


def summary_table(table: list[operations.Operation]) -> Table:
    rows = [
        (name, kind, "" if cycles is None else str(cycles), ", ".join(helpers))
        for name, kind, cycles, helpers, _ in table
    ]
    return Table("", ("operation", "how", "cycles", "calls"), rows)


def instructions_of(rules: Rules, pattern: Pattern) -> list[int]:
    """On an accumulator machine, those of the routine that a pseudo instruction stands for."""
    numbers: list[int] = []
    for step in pattern.steps:
        routine = rules.routines.get(step.instruction)
        numbers += [action.instruction for action in routine] if routine else [step.instruction]
    return numbers


def instruction_names(rules: Rules, rule: Rule) -> str:
    names = [rules.instructions[number].name for number in instructions_of(rules, rule.pattern)]
    return ", ".join(names) or "no instruction"


def _with_constant(node: Node, value: int) -> Node:
    constant = Node(op.CONSTANT, node.args[-1].type, [])
    constant.value = signed(value, constant.type)
    return Node(node.op, node.type, [*node.args[:-1], constant], node.detail)


def _operation_topic(planner: Planner, node: Node, name: str) -> Topic:
    rules = planner.rules
    patterns: dict[object, Row] = {}
    for rule in rules.candidates_for(node):
        text, gives = matched_text(rules.target, rule.pattern), instruction_names(rules, rule)
        row = (where(rule.pattern.place), str(rule.cost // CYCLE), gives, text)
        patterns.setdefault((*row[:3], "".join(sorted(text))), row)
    heading = ("at", "cycles", "gives", "matches")
    table = Table("Patterns, in the order of trial", heading, list(patterns.values()))
    direct = planner.direct_cost(node)
    if direct < IMPOSSIBLE:
        cycles = min(direct, rules.flat_cost(node)) // CYCLE
        return topic("operation", name, f"native, {counted(cycles, 'cycle')}", table)
    plan = planner.plan(node)
    _, kind, estimate, helpers, _ = operations.summarize(plan)
    summary = f"a call of {', '.join(helpers)}" if helpers else kind
    if estimate is not None:
        summary += f", {'about ' * (plan.best is not None)}{counted(estimate, 'cycle')}"
    others = sorted([each for each in plan.derivations if each is not plan.best], key=_cost)
    return topic(
        "operation",
        name,
        summary,
        Listing("Derivation", aligned(_tree(rules, plan, 1, 0, set())) if plan.best else []),
        Table("Rewrites that were not taken", (), [_loser(each) for each in others]),
        table,
    )


def _tree(rules: Rules, plan: Plan, count: int, depth: int, shown: set[Plan]) -> list[Row]:
    """A row for each operation, with the cycles that one of it takes and how it is done."""
    head = (_item(_goal_name(plan.example), count, depth), _cycles(plan.cost))
    if plan.best is None:
        return [(*head, _native(rules, plan.example))]
    if plan in shown:
        return [(*head, "as above")]
    shown.add(plan)
    rows: list[Row] = [(*head, _rewrite_name(plan.best))]
    blocks = operations.blocks_of(plan.best)
    nodes = [node for block in blocks for node in [*block.nodes, block.exit]]
    direct = Counter([row for node in nodes if (row := _direct_row(rules, node))])
    for (name, cycles, how), times in direct.items():
        rows.append((_item(name, times, depth + 1), cycles, how))
    for need, times in Counter(plan.best.needs).items():
        rows += _tree(rules, need, times, depth + 1, shown)
    return rows


def _direct_row(rules: Rules, node: Node) -> tuple[str, str, str] | None:
    if node.op == op.CALL:
        return "call", "", node.args[0].symbol
    if node.op == CHOICE:
        return operation_name(node), "", "a branch"
    cost = rules.flat_cost(node) if op.UNDEF < node.op % op.NARROW < PHI else IMPOSSIBLE
    return (
        (operation_name(node), _cycles(cost), _native(rules, node)) if cost < IMPOSSIBLE else None
    )


def _native(rules: Rules, node: Node) -> str:
    fitting = [r for r in rules.candidates_for(node) if r.is_flat and fits_flat(r, node)]
    return instruction_names(rules, min(fitting, key=lambda r: r.cost)) if fitting else "native"


def _loser(derivation: Derivation) -> Row:
    lacking = dict.fromkeys(
        [_goal_name(n.example) for n in derivation.needs if n.cost >= IMPOSSIBLE]
    )
    reason = f"it needs {', '.join(lacking)}" if lacking else _cycles(_cost(derivation))
    return _rewrite_name(derivation), reason


def _goal_name(node: Node) -> str:
    constants = [f":{arg.value}" for arg in node.args if arg.op == op.CONSTANT]
    return operation_name(node) + "".join(constants)


def _item(name: str, count: int, depth: int) -> str:
    return "  " * depth + name + (f" x{count}" if count > 1 else "")


def _cost(derivation: Derivation) -> int:
    return derivation.cost + sum([need.cost for need in derivation.needs])


def _cycles(cost: int) -> str:
    return counted(cost // CYCLE, "cycle")


def _rewrite_name(derivation: Derivation) -> str:
    return derivation.rewrite.__name__.replace("_", " ")
