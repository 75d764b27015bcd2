"""Join the patterns that pass a carry to each other into one, which nothing can come between.

All operands of a chain are in registers at once, so the CPU's registers limit its length.
"""

from typing import final

from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.select.rules import Rule, Rules, fits_flat, operation_key
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_STEP, FROM_VARIABLE, NONE, Argument, Step
from targetsmith.target.selection import Match, Pattern


def _links(rules: Rules, code: int, type: int) -> list[Rule]:
    candidates = rules.candidates(operation_key(code, type, type, 0))
    return [
        rule
        for rule in candidates
        if rule.is_flat and len(rule.emissions[0].opcode.def_allowed) == 1
    ]


def general_link(rules: Rules, code: int, type: int) -> Rule | None:
    """The rule for a link that has all its operands in registers."""
    for rule in _links(rules, code, type):
        if all(child.op == op.VALUE and not child.is_repeat for child in rule.root.children):
            return rule
    return None


def best_link(rules: Rules, node: Node) -> Rule:
    """A general link must exist. No other is taken that has fewer registers to choose from."""
    general = general_link(rules, node.op, node.type)
    assert general is not None
    for rule in _links(rules, node.op, node.type):
        if fits_flat(rule, node) and register_supply(rules, rule) >= register_supply(
            rules, general
        ):
            return rule
    return general


def register_supply(rules: Rules, link: Rule) -> int:
    """How many registers a link's operands can count on, even beside a frame pointer."""
    registers, opcode = rules.registers, link.emissions[0].opcode
    usable = registers.allocatable
    if registers.frame_pointer != NONE:
        usable &= ~registers.overlapping([registers.frame_pointer])
    return min([(each & usable).bit_count() for each in opcode.def_allowed + opcode.use_allowed])


def register_demand(link: Rule, node: Node) -> int:
    inputs = [arg for i, arg in enumerate(node.args) if link.root.children[i].op == op.VALUE]
    return len(set(inputs)) + (0 if link.emissions[0].opcode.has_ties else 1)


@final
class ChainPattern:
    """Its slots are for `operands`, and it has a result for each link."""

    def __init__(self) -> None:
        self.operands: list[Node] = []
        self._roots: list[Match] = []
        self._steps: list[Step] = []

    def append(self, link: Rule, node: Node) -> None:
        root, first_slot, first_step = link.pattern.roots[0], len(self.operands), len(self._steps)
        slots: dict[int, int] = {}
        children: list[Match] = []
        for child, arg in zip(root.children, node.args, strict=True):
            if child.operation != op.VALUE or arg not in self.operands[first_slot:]:
                self.operands.append(arg)
            slots[child.slot] = len(self.operands) - 1
            children.append(child._replace(slot=slots[child.slot]))
        self._roots.append(root._replace(children=tuple(children), slot=NONE))
        for step in link.pattern.steps:
            arguments = [_moved(argument, slots, first_step) for argument in step.arguments]
            self._steps.append(Step(step.instruction, tuple(arguments)))

    def finish(self, rules: Rules) -> int:
        """The number of its rule."""
        roots, steps = tuple(self._roots), tuple(self._steps)
        return rules.number_of(
            Pattern(roots, steps, len(self.operands), NONE, 0, rules.target.place)
        )


def _moved(argument: Argument, slots: dict[int, int], first_step: int) -> Argument:
    if argument.source == FROM_VARIABLE:
        return argument._replace(value=slots[argument.value])
    if argument.source == FROM_STEP:
        return argument._replace(value=argument.value + first_step)
    return argument
