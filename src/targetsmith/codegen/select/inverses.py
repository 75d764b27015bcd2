"""Pair each conditional branch with the one on the opposite condition, for block layout."""

from targetsmith.codegen.select.rules import Rule, Rules, operation_key
from targetsmith.codegen.select.shapes import Shape
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_VARIABLE, Argument
from targetsmith.target.types import VOID


def find_inverse(rules: Rules, rule: Rule) -> None:
    rule.knows_inverse = True
    left, right = rule.root.children[0], rule.root.children[1]
    opposite = op.inverted(rule.root.detail)
    for condition, first, second in ((opposite, left, right), (op.swapped(opposite), right, left)):
        for other in rules.candidates(operation_key(op.BRCC, VOID, left.type, condition)):
            slots = {other.pattern.destination_slot: rule.pattern.destination_slot}
            children = other.root.children
            if _pair_up(children[0], first, slots) and _pair_up(children[1], second, slots):
                if _link(rule, other, slots):
                    if not other.knows_inverse:
                        find_inverse(rules, other)
                    return


def _pair_up(theirs: Shape, ours: Shape, slots: dict[int, int]) -> bool:
    """Whether two trees match the same nodes. Notes which of our slots each of theirs is."""
    if theirs.match._replace(slot=0, children=()) != ours.match._replace(slot=0, children=()):
        return False
    slots[theirs.slot] = ours.slot
    if [field for _, field in theirs.fields] != [field for _, field in ours.fields]:
        return False
    return all(_pair_up(child, ours.children[i], slots) for i, child in enumerate(theirs.children))


def _link(rule: Rule, other: Rule, slots: dict[int, int]) -> bool:
    """Record `other` as the inverse, if it can take over the operands that `rule` is given."""
    ours, theirs = rule.emissions[0], other.emissions[0]
    opcode, inverse = ours.opcode, theirs.opcode
    uses = [_in_our_terms(use, slots) for use in theirs.uses]
    if [_in_our_terms(each, slots) for each in theirs.immediates] != ours.immediates:
        return False
    if inverse.def_allowed != opcode.def_allowed or any(use not in ours.uses for use in uses):
        return False
    order = [ours.uses.index(use) for use in uses]
    if [tie if tie < 0 else order[tie] for tie in inverse.ties] != opcode.ties:
        return False
    if inverse.early_defs & ~opcode.early_defs or set(inverse.clobbers) - set(opcode.clobbers):
        return False
    for index, allowed in enumerate(inverse.use_allowed):
        if opcode.use_allowed[order[index]] & ~allowed:
            return False
    opcode.inverse, opcode.inverse_uses = inverse, order
    return True


def _in_our_terms(argument: Argument, slots: dict[int, int]) -> Argument:
    if argument.source != FROM_VARIABLE:
        return argument
    return argument._replace(value=slots[argument.value])
