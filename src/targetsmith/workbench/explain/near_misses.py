"""Why a pattern did not cover a function's graph.

The pattern is laid over every node with its root's operation, and the places where most of it fits
are the nearest misses. Where all of it fits, the selector's own matcher says what it prefers. Both
the graph that selection sees and that before legalization are searched, as an operation that the
CPU lacks is gone from the first.
"""

from collections.abc import Sequence
from typing import NamedTuple

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import FUSED, PHI, Node
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.select.matcher import Matcher
from targetsmith.codegen.select.rules import CYCLE, Rule, Rules
from targetsmith.codegen.select.shapes import Shape
from targetsmith.ir.debug import Location
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import type_name
from targetsmith.workbench.explain.derivations import instruction_names
from targetsmith.workbench.explain.notation import operation_word, tree_text
from targetsmith.workbench.explain.topics import counted, where


class Miss(NamedTuple):
    share: float
    """Of the pattern's nodes, those that fit."""
    line: Location | None
    reason: str


class _Fit:
    """A pattern's trees laid over nodes."""

    def __init__(self, rules: Rules, rule: Rule) -> None:
        self._rules = rules
        self._rule = rule
        self.slots: dict[int, Node] = {}
        self.inner: list[tuple[Shape, Node]] = []
        """The operations that fit, outermost first."""
        self.count = 0.0
        self.problems: list[str] = []

    def lay(self, shape: Shape, node: Node) -> None:
        problem = self._difference(shape, node)
        if problem:
            self.problems.append(problem)
            self.count += _is_alike(shape, node) / 2
            return
        self.count += 1
        if shape.children:
            self.inner.append((shape, node))
        for child, arg in zip(shape.children, node.args, strict=False):
            self.lay(child, arg)

    def _difference(self, shape: Shape, node: Node) -> str:
        wanted = tree_text(self._rules.target, self._rule.pattern, shape.match)
        if shape.op > op.UNDEF:
            is_same = _is_alike(shape, node) and node.type == shape.type
            is_same = is_same and node.detail == shape.detail
            if is_same and len(shape.children) > 1 and op.UNDEF < shape.children[0].op:
                is_same = node.args[0].type == shape.children[0].type
        else:
            is_same = shape.matches_leaf(node)
        if not is_same:
            if shape.op == node.op == op.CONSTANT and shape.fixed_value() is None:
                ranges = [f" ({f.minimum} to {f.maximum})" for _, f in shape.fields[:1]]
                return f"{wanted}{''.join(ranges)} does not take the constant {node.value}"
            return f"it needs {wanted} where the code has {_described(node)}"
        if shape.slot != NONE and self.slots.setdefault(shape.slot, node) is not node:
            return f"it needs one value for each {wanted}, and the code has two"
        return ""


def near_misses(
    function: Function, rules: Rules, wanted: Sequence[Rule], is_legal: bool
) -> list[Miss]:
    """A legal graph is the one just before selection."""
    depths = Flow(function).loops.depth if is_legal else []
    matcher, misses = Matcher(rules), []
    nodes = [node for block in function.blocks for node in [*block.nodes, block.exit]]
    for block in function.blocks:
        matcher.in_loop = is_legal and depths[block.number] > 0 and function.optimize
        matcher.last_effect = 0
        for user in [*block.nodes, block.exit]:
            for node in [user, *[arg for arg in user.args if arg.is_leaf() and is_legal]]:
                for rule in wanted:
                    if not _is_alike(rule.root, node):
                        misses += _other_users(rules, rule, node)
                        continue
                    fit = _laid(rules, rule, node, nodes)
                    if fit.problems:
                        reason = fit.problems[0]
                    elif is_legal:
                        reason = _why_passed_over(rules, matcher, rule, node, fit)
                    else:
                        reason = _why_not_fused(function, rule)
                    size = sum([len(root.walk()) for root in rule.roots])
                    misses.append(Miss(fit.count / size, user.line, reason))
            if user.has_effect:
                matcher.last_effect = user.number
    return misses


def _is_alike(shape: Shape, node: Node) -> bool:
    serves = node.op == op.LOAD and op.LOAD < shape.op <= op.ZEXTLOAD
    return serves or node.op % op.NARROW == shape.op % op.NARROW


def _other_users(rules: Rules, rule: Rule, user: Node) -> list[Miss]:
    """Where an inner operation of the pattern is there, but goes to another than its root."""
    wanted = tree_text(rules.target, rule.pattern, rule.root.match)
    return [
        Miss(
            0, user.line, f"it needs {wanted}, but the {_described(arg)} goes to {_described(user)}"
        )
        for arg in user.args
        if user.op < PHI and any(c.children and _is_alike(c, arg) for c in rule.root.children)
    ]


def _laid(rules: Rules, rule: Rule, node: Node, nodes: list[Node]) -> _Fit:
    """Each further root lies on the node that suits it best, of those that share an operand."""
    chosen = [node]

    def attempt(roots: list[Node]) -> _Fit:
        fit = _Fit(rules, rule)
        for shape, root in zip(rule.roots, roots, strict=False):
            fit.lay(shape, root)
        return fit

    for shape in rule.roots[1:]:
        fit = attempt(chosen)
        shared = {each for each in fit.slots.values() if each.op != op.CONSTANT}
        others = [n for n in nodes if _is_alike(shape, n) and not shared.isdisjoint(n.args)]
        if not others:
            text = tree_text(rules.target, rule.pattern, shape.match)
            fit.problems.append(f"nothing computes its other result, {text}, from these operands")
            return fit
        chosen.append(max(others, key=lambda other: attempt([*chosen, other]).count))
    return attempt(chosen)


def _why_not_fused(function: Function, rule: Rule) -> str:
    if not function.optimize:
        return "it matches before legalization, where only optimised code is searched"
    cycles = counted(rule.cost // CYCLE, "cycle")
    return (
        f"it matches before legalization, but at {cycles} it gains nothing on other code for this"
    )


def _why_passed_over(rules: Rules, matcher: Matcher, rule: Rule, node: Node, fit: _Fit) -> str:
    cycles = counted(rule.cost // CYCLE, "cycle")
    if len(rule.roots) > 1:
        return (
            f"its results match, but it gains nothing at {cycles}, "
            "or an operand is not ready where the first result is needed"
        )
    if rule.needs_destination:
        return "its result goes to a register that is not for allocation"
    shared = [(s, n) for s, n in fit.inner[1:] if n.uses > 1 or n.block != node.block]
    if not matcher.matches(rule.root, node):
        return _why_kept_apart(fit, shared)
    winner = matcher.choose(node)
    if winner is rule and node.op == op.BRCC:
        return "it was selected, but the layout of blocks turned the branch round or removed it"
    if winner is None or winner is rule:
        return "it matches, but the pattern of a user covers this too, or a later pass drops it"
    name = f"{instruction_names(rules, winner)} ({where(winner.pattern.place)})"
    if winner.pattern.added_complexity > rule.pattern.added_complexity:
        return f"it matches, but {name} has a higher AddedComplexity"
    if shared:
        return (
            f"it matches, but the {operation_name(shared[0][1])} within it is needed elsewhere or "
            f"lies in another block, so its {cycles} would only replace {name}"
        )
    if _extent(winner) > _extent(rule):
        text = tree_text(rules.target, winner.pattern, winner.root.match)
        return f"it matches, but {name} covers more: {text}"
    if winner.cost == rule.cost and _extent(winner) == _extent(rule):
        return f"it matches, but {name} is as good, and is shorter or comes first"
    ours = "it" if len(rule.pattern.steps) < 2 else f"the sequence {instruction_names(rules, rule)}"
    theirs = counted(winner.cost // CYCLE, "cycle")
    return f"{ours} matches and takes {cycles}, but {name} takes {theirs} and leaves cheaper code"


def _extent(rule: Rule) -> int:
    """The operations, constants and symbols that it covers."""
    return len([shape for shape in rule.root.walk() if shape.op != op.VALUE])


def _why_kept_apart(fit: _Fit, shared: list[tuple[Shape, Node]]) -> str:
    for shape, node in shared:
        if shape.one_use or op.LOAD <= shape.op <= op.UNALIGNED_LOAD:
            return f"the {operation_name(node)} within it is needed elsewhere, or in another block"
    if any(op.LOAD <= shape.op <= op.UNALIGNED_LOAD for shape, _ in fit.inner[1:]):
        return "the load within it is volatile, or would have to move past a store or a call"
    return "an operation within it steps a loop's variable, whose old value would need a copy"


def _described(node: Node) -> str:
    if node.op == op.CONSTANT:
        return f"the constant {node.value}"
    if node.op == op.LOAD:
        return f"load.{node.detail}"
    if node.op == FUSED:
        return "the result of another pattern"
    if PHI <= node.op < op.NARROW:
        return f"an {type_name(node.type)} in a register"
    return operation_word(node.op, node.detail) if node.is_leaf() else operation_name(node)
