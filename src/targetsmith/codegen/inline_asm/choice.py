"""Choose an alternative of a statement's constraints, and an option for each operand.

The cheapest choice is taken whose registers can all be found. Where they cannot, operands give way
to their next options, such as memory, from the last to the first.
"""

from itertools import pairwise
from typing import final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.inline_asm.assignment import Assignment
from targetsmith.codegen.inline_asm.letters import Letters
from targetsmith.codegen.inline_asm.options import TIED, Given, Option, Options, cost
from targetsmith.codegen.inline_asm.statement import REGISTER, Address, Need, Operand
from targetsmith.codegen.translate.scope import Scope
from targetsmith.target import operations as op
from targetsmith.target.constraints import is_within
from targetsmith.target.types import bit_width


@final
class Plan:
    """The operands and the needs that follow from one option for each operand. Builds nothing."""

    def __init__(self, scope: Scope, given: list[Given], options: list[Option]) -> None:
        self._scope = scope
        self.given = given
        self.options = options
        self.operands: list[Operand] = []
        self.needs: list[Need] = []
        self.values: dict[Need, Given] = {}
        """What the inputs in registers are."""
        self.bases: dict[Need, Node] = {}
        """And the addresses, apart from those of temporaries."""
        for each, option in zip(given, options, strict=True):
            self.operands.append(self._operand(each, option))

    def _operand(self, given: Given, option: Option) -> Operand:
        if option.kind == TIED:
            return self._tied(given, option.number)
        operand = Operand(option.kind)
        operand.symbol, operand.number = option.symbol, option.number
        if option.kind == REGISTER:
            operand.need = self._in_registers(given, option)
        elif option.address is not None:
            self._in_memory(given, option.address, operand)
        return operand

    def _tied(self, given: Given, output: int) -> Operand:
        if output >= given.number or not self.given[output].constraint.is_output:
            raise Unsupported(f"{given.name()} is tied to {output}, which is no output")
        operand = self.operands[output]
        need = operand.need
        if operand.kind == REGISTER and need is not None:
            if need.is_input:
                raise Unsupported(f"{given.name()} is the second that is tied to that output")
            layout, wanted = self._scope.layout, self.given[output].type
            room = max(layout.bits(wanted), need.count * bit_width(need.type))
            if layout.bits(given.type) > room or given.type.scalable != wanted.scalable:
                raise Unsupported(f"{given.name()} does not fit the registers of that output")
            need.is_input, self.values[need] = True, given
        return operand

    def _in_registers(self, given: Given, option: Option) -> Need:
        if not given.constraint.is_output:
            for need, other in self.values.items():
                if other.value is given.value and _can_share(need, option):
                    return need
        need = Need(given.name(), option.holder, option.choices)
        need.is_pinned = option.is_named
        need.is_output = given.constraint.is_output
        need.is_early = need.is_output and given.constraint.is_early
        if not need.is_output:
            need.is_input, self.values[need] = True, given
        self.needs.append(need)
        return need

    def _in_memory(self, given: Given, address: Address, operand: Operand) -> None:
        registers, offsets = self._scope.b.registers, address.offsets
        operand.address = address
        has_offset = offsets.minimum < offsets.maximum
        reaches_frame = has_offset and address.members >> registers.stack_pointer & 1 != 0
        base: Node | None = None
        if given.constraint.is_indirect and given.value is not None:
            base = self._scope.node(given.value)
            if base.op == op.ADD and base.args[1].op == op.CONSTANT:
                offset = base.args[1].value  # with room behind it, for the likes of 4+%0
                units, rest = divmod(offset, 1 << self._scope.b.rules.unit_shift)
                if not rest and is_within(offsets, units) and units + 16 <= offsets.maximum:
                    operand.number, base = offset, base.args[0]
            if base.op == op.FRAME and reaches_frame:
                operand.slot, operand.number = base.detail, operand.number + base.value
                return
        elif reaches_frame:
            return
        choices = [(each,) for each in address.bases]
        for need, other in self.bases.items():
            if other is base and need.choices == choices:
                operand.need = need
                return
        operand.need = need = Need(f"the address of {given.name()}", registers.pointer, [*choices])
        need.is_input = True
        self.needs.append(need)
        if base is not None:
            self.bases[need] = base


def _can_share(need: Need, option: Option) -> bool:
    """With an input of the same value. That of an output is shared only if there is no other."""
    if need.is_early or need.type != option.holder or option.is_named != need.is_pinned:
        return False
    if need.is_output:
        return len(option.choices) == 1 and need.choices == option.choices
    return set(need.choices) <= set(option.choices)


def choose(scope: Scope, letters: Letters, given: list[Given], unusable: int) -> Plan:
    """If no choice has registers enough, the best one, so that its fault can be reported."""
    candidates: list[tuple[list[Given], list[list[Option]]]] = []
    complaints: list[str] = []
    for alternative in range(_count_alternatives(given)):
        for order in _orders(given):
            every = [Options(scope, letters, g, g.constraint.codes(alternative)) for g in order]
            misfits = [number for number, options in enumerate(every) if not options.found]
            if misfits:
                reasons = "; ".join(dict.fromkeys(every[misfits[0]].complaints))
                complaints.append(f"{order[misfits[0]].name()} does not fit: {reasons}")
            else:
                candidates.append((order, [options.found for options in every]))
    if not candidates:
        raise Unsupported(complaints[0])
    candidates.sort(key=lambda each: sum([cost(options[0]) for options in each[1]]))
    best = Plan(scope, candidates[0][0], [options[0] for options in candidates[0][1]])
    if len(candidates) == 1 and all(len(options) == 1 for options in candidates[0][1]):
        return best
    for order, options in candidates:
        chosen = [each[0] for each in options]
        changes = [(n, each) for n in range(len(order) - 1, -1, -1) for each in options[n][1:]]
        while True:
            plan = Plan(scope, order, chosen.copy())
            rivals = Assignment(scope.b.registers, plan.needs, unusable).rivals
            if not rivals:
                return plan
            helpful = [each for each in changes if plan.operands[each[0]].need in rivals]
            if not helpful:
                break
            changes.remove(helpful[0])
            chosen[helpful[0][0]] = helpful[0][1]
    return best


def _count_alternatives(given: list[Given]) -> int:
    counts = {len(each.constraint.alternatives) for each in given} - {1}
    if len(counts) > 1:
        raise Unsupported("the operands have different numbers of alternatives")
    return max(counts, default=1)


def _orders(given: list[Given]) -> list[list[Given]]:
    """As written, and with each pair of inputs that commute exchanged."""
    orders = [given]
    for first, second in pairwise(given):
        is_indirect = first.constraint.is_indirect or second.constraint.is_indirect
        if first.constraint.commutes and not first.constraint.is_output and not is_indirect:
            pair = [
                Given(first.number, first.constraint, second.type),
                Given(second.number, second.constraint, first.type),
            ]
            pair[0].value, pair[1].value = second.value, first.value
            orders.append(given[: first.number] + pair + given[second.number + 1 :])
    return orders
