"""Loop strength reduction: `a[i]` becomes a pointer that steps, and `i` goes if it can.

In each innermost loop, the values that are linear in an induction variable fall into families that
differ only by a constant. A family becomes a variable of its own where its one addition costs less
than the instructions that this frees. A variable that is left only to end the loop hands that test
to another one, or else counts up to zero.
"""

from typing import Final, final

from targetsmith.codegen.combine.affine import Affine, LoopValues, Variable
from targetsmith.codegen.combine.guards import is_at_least
from targetsmith.codegen.flow import Flow, prepare_loops
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.evaluate import holds
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rules, operation_key
from targetsmith.target import operations as op
from targetsmith.target.types import signed

SETUP_SHARE: Final = 0.05
"""What starting a variable costs, as a share of stepping it on every trip."""
DERIVED_CYCLES: Final = 3.0
"""A guess for an operation that the CPU lacks."""
REGISTERS_PER_VARIABLE: Final = 3
"""A loop gets at most one new variable for so many registers."""


def reduce_strength(function: Function, rules: Rules) -> None:
    blocks = function.blocks
    if not any(block.phis and _is_reached_backwards(block) for block in blocks):
        return
    prepare_loops(function)
    prune(function)
    flow = Flow(function)
    b = Builder(function, rules, Policy())
    for loop in flow.loops.loops:
        header = function.blocks[loop.header]
        if not loop.children and len(header.predecessors) == 2 and len(loop.latches) == 1:
            _Reducer(b, flow, [function.blocks[number] for number in loop.own_nodes]).run()
    prune(function)


def _is_reached_backwards(block: Block) -> bool:
    return any(source.number >= block.number for source in block.predecessors)


@final
class _Use:
    """A linear value, as the argument of something that is not linear."""

    def __init__(self, user: Node, index: int, form: Affine, block: Block) -> None:
        self.user = user
        self.index = index
        self.value = user.args[index]
        self.form = form
        self.block = block
        self.is_address = op.LOAD <= user.op <= op.STORE and index == len(user.args) - 1


@final
class _Reducer:
    def __init__(self, b: Builder, flow: Flow, blocks: list[Block]) -> None:
        self._b = b
        self._flow = flow
        self._blocks = blocks
        self._header = header = blocks[0]
        self._entry = 0 if header.predecessors[0].number < header.number else 1
        self._before = header.predecessors[self._entry]
        self._latch = header.predecessors[1 - self._entry]
        self._values = LoopValues(blocks, self._entry)
        self._uses: list[_Use] = []
        self._escaping: list[Node] = []
        """The linear values that are used after the loop."""
        self._room = len(b.registers.orders[b.registers.pointer]) // REGISTERS_PER_VARIABLE
        self._pointers: list[Variable] = []
        """The variables that every trip uses as an address."""

    def run(self) -> None:
        self._find_uses()
        for variable in self._values.variables:
            if any(self._is_steady_address(use, variable) for use in self._uses):
                self._pointers.append(variable)
        for variable in self._values.variables:
            if variable.phi.type == self._b.registers.pointer:
                self._reduce(variable)

    def _find_uses(self) -> None:
        forms = self._values.forms
        if not forms:
            return
        counts = dict.fromkeys(forms, 0)
        for block in self._blocks:
            for user in [*block.phis, *block.nodes, block.exit]:
                for index, arg in enumerate(user.args):
                    if arg in forms:
                        counts[arg] += 1
                        if user not in forms and forms[arg].variable is not None:
                            self._uses.append(_Use(user, index, forms[arg], block))
        self._escaping = [node for node, count in counts.items() if node.uses > count]

    def _is_steady_address(self, use: _Use, variable: Variable) -> bool:
        is_own = use.form.variable is variable and use.form.is_the_variable()
        return is_own and use.is_address and self._runs_every_trip(use.block)

    def _runs_every_trip(self, block: Block) -> bool:
        return self._flow.dominators.dominates(block.number, self._latch.number)

    def _reduce(self, variable: Variable) -> None:
        uses = [use for use in self._uses if use.form.variable is variable]
        escaping = [n for n in self._escaping if self._values.forms[n].variable is variable]
        test = next((use for use in uses if self._is_exit_test(use, variable)), None)
        families = self._families([use for use in uses if use is not test])
        reducible = [family for family in families if not family[0].form.is_the_variable()]

        chosen = self._choose(variable, uses, reducible[: self._room])
        can_go = not escaping and len(reducible) == len(families) <= self._room
        if can_go and test is not None:
            has_new_taker = any(self._can_take_test(test, variable, each) for each in reducible)
            can_go = has_new_taker or bool(self._takers(test, variable))
        if can_go and self._cost(None, [], reducible) < self._cost(variable, uses, chosen):
            chosen = reducible
        self._room -= len(chosen)
        for family in chosen:
            made = self._make_variable(variable, family)
            if test is not None and self._can_take_test(test, variable, family):
                self._pointers.append(made)
        if test is not None and not escaping and len(chosen) == len(families):
            self._hand_over(test, variable)

    def _takers(self, test: _Use, variable: Variable) -> list[Variable]:
        """The pointers that could end the loop in a variable's place."""
        type = variable.phi.type
        others = [each for each in self._pointers if each is not variable and each.phi.type == type]
        return [each for each in others if self._can_follow(test, variable, each.step)]

    def _families(self, uses: list[_Use]) -> list[list[_Use]]:
        """Each in the order of its offsets, which an access can all reach from the first."""
        by_form: dict[tuple[int, ...], list[_Use]] = {}
        for use in uses:
            by_form.setdefault(use.form.family(), []).append(use)
        families: list[list[_Use]] = []
        for alike in by_form.values():
            alike.sort(key=lambda use: use.form.offset)
            families.append([alike[0]])
            for use in alike[1:]:
                distance = use.form.offset - families[-1][0].form.offset
                if distance and use.is_address and not self._b.rules.is_near_offset(distance):
                    families.append([])
                families[-1].append(use)
        return families

    def _choose(
        self, variable: Variable, uses: list[_Use], candidates: list[list[_Use]]
    ) -> list[list[_Use]]:
        """The families that pay while the variable stays: from all, drop those that do not."""
        chosen, least = candidates, self._cost(variable, uses, candidates)
        for family in candidates:
            fewer = [other for other in chosen if other is not family]
            cost = self._cost(variable, uses, fewer)
            if cost <= least:
                chosen, least = fewer, cost
        return chosen if least < self._cost(variable, uses, []) else []

    def _cost(self, kept: Variable | None, uses: list[_Use], reduced: list[list[_Use]]) -> float:
        """How many instructions the loop runs for these uses."""
        blocks = self._b.function.blocks
        cost = len(reduced) * (1 + SETUP_SHARE) * self._latch.frequency
        served: set[_Use] = set()
        for family in reduced:
            served.update(family)
            adjusted = {use.form.offset: use.block for use in family if not use.is_address}
            adjusted.pop(family[0].form.offset, None)
            cost += sum([block.frequency for block in adjusted.values()])
        pending = [] if kept is None else [kept.following]
        for use in uses:
            if use not in served:
                value = use.value
                is_free = use.is_address and self._is_address_mode(value)
                pending += value.args if is_free else [value]
        seen: set[Node] = set()
        while pending:
            node = pending.pop()
            form = self._values.forms.get(node)
            if node not in seen and form is not None and form.variable is not None:
                seen.add(node)
                if node is not form.variable.phi:
                    cost += blocks[node.block].frequency * self._cycles(node)
                    pending += node.args
        return cost

    def _is_address_mode(self, node: Node) -> bool:
        """Whether an access does this addition for nothing."""
        if node.op != op.ADD:
            return False
        rules, pointer = self._b.rules, node.type
        if node.args[1].op == op.CONSTANT:
            return rules.is_near_offset(node.args[1].value)
        for rule in rules.candidates(operation_key(op.LOAD, pointer, pointer, pointer)):
            address = rule.root.children[0]
            if address.op == op.ADD and all(child.op == op.VALUE for child in address.children):
                return True
        return False

    def _cycles(self, node: Node) -> float:
        cost = self._b.rules.flat_cost(node)
        return cost / CYCLE if cost < IMPOSSIBLE else DERIVED_CYCLES

    def _new_variable(self, start: Node, step: Node) -> Variable:
        b = self._b
        phi = b.phi(self._header, start.type)
        b.enter(self._latch)
        following = b.binary(op.ADD, phi, step)
        phi.args += [start, following] if self._entry == 0 else [following, start]
        return Variable(phi, start, following, step.value if step.op == op.CONSTANT else 0)

    def _make_variable(self, variable: Variable, family: list[_Use]) -> Variable:
        b, form = self._b, family[0].form
        b.enter(self._before)
        step = form.stride(b, variable.following.args[1])
        made = self._new_variable(form.at(b, variable.start), step)
        for use in family:
            block = b.function.blocks[use.value.block]
            rest, block.nodes = block.nodes, []
            b.enter(block)
            use.user.args[use.index] = b.by(op.ADD, made.phi, use.form.offset - form.offset)
            position = rest.index(use.value)
            block.nodes = rest[:position] + block.nodes + rest[position:]
        return made

    def _is_exit_test(self, use: _Use, variable: Variable) -> bool:
        """Whether a use ends the loop on reaching a bound, and nothing else reads its value."""
        user = use.user
        if user.op != op.BRCC or not use.form.is_the_variable():
            return False
        if not self._values.is_invariant(user.args[1 - use.index]):
            return False
        leaves = [each.number not in self._values.inside for each in use.block.successors]
        if leaves[0] == leaves[1] or not self._runs_every_trip(use.block):
            return False
        if use.index == 0 and user.detail != op.EQ and user.detail != op.NE:
            self._make_equality(
                use, variable, user.detail if leaves[0] else op.inverted(user.detail)
            )
        return user.detail == (op.EQ if leaves[0] else op.NE)

    def _make_equality(self, use: _Use, variable: Variable, leaving: int) -> None:
        """Between constants, an order test first holds at a value that can be worked out."""
        test, bits, step = use.user, variable.phi.type, variable.step
        if test.args[1].op != op.CONSTANT:
            return
        if variable.start.op != op.CONSTANT:
            self._make_equality_downwards(use, variable, leaving)
            return
        first, bound = variable.start.value + use.form.offset, test.args[1].value
        for trips in range(max(1, (bound - first) // step), (bound - first) // step + 3):
            last = first + trips * step
            if min(first, last) < 0 and leaving & op.UNSIGNED:
                return
            if signed(first, bits) != first or signed(last, bits) != last:
                return
            stays = not holds(leaving, bits, first, bound) and not holds(
                leaving, bits, last - step, bound
            )
            if stays and holds(leaving, bits, last, bound):
                test.detail = op.EQ if test.detail == leaving else op.NE
                test.args[1] = self._b.constant(bits, last)
                return

    def _make_equality_downwards(self, use: _Use, variable: Variable, leaving: int) -> None:
        """What counts down by one passes no bound that it is known to start at or above."""
        test, kind = use.user, leaving & op.UNSIGNED
        last = test.args[1].value - (0 if leaving & op.EQUAL else 1)
        least = last - use.form.offset
        if variable.step != -1 or leaving & op.GREATER or use.form.offset > 0:
            return
        if least >= 0 and (last >= 0 or not kind):
            if is_at_least(self._flow, self._before, variable.start, least, kind):
                test.detail = op.EQ if test.detail == leaving else op.NE
                test.args[1] = self._b.constant(variable.phi.type, last)

    def _can_take_test(self, test: _Use, variable: Variable, family: list[_Use]) -> bool:
        form = family[0].form
        is_steady = any(use.is_address and self._runs_every_trip(use.block) for use in family)
        if form.factor is not None or not form.scale:
            return False
        if self._is_short(test, variable, form.scale):
            return True
        return is_steady and self._can_follow(test, variable, form.scale * variable.step)

    def _is_short(self, test: _Use, variable: Variable, ratio: int) -> bool:
        """Whether what moves `ratio` times as fast cannot come round to its end too early."""
        bound, start = test.user.args[1 - test.index], variable.start
        if ratio & 1 or (bound.op == op.CONSTANT and start.op == op.CONSTANT):
            distance = bound.value - test.form.offset - start.value
            fits = abs(distance * ratio) < 1 << start.type - 1 and distance * variable.step >= 0
            return ratio & 1 == 1 or (fits and distance % variable.step == 0)
        return False

    def _can_follow(self, test: _Use, variable: Variable, step: int) -> bool:
        """Whether a pointer can end the loop. It cannot wrap round if it must get to its end."""
        if not step or step % variable.step:
            return False
        if self._is_short(test, variable, step // variable.step):
            return True
        for block in self._blocks:
            leaves = any(each.number not in self._values.inside for each in block.successors)
            if (leaves and block is not test.block) or any(n.op == op.CALL for n in block.nodes):
                return False
        return True

    def _hand_over(self, test: _Use, variable: Variable) -> None:
        b, branch = self._b, test.user
        bound = branch.args[1 - test.index]
        takers = self._takers(test, variable)
        if not takers and bound.is_constant(0):
            return
        is_last = test.block is self._latch
        b.enter(self._before)
        shift = (variable.step if is_last else 0) - test.form.offset
        distance = b.by(op.ADD, b.binary(op.SUB, bound, variable.start), shift)
        if takers:
            taker = takers[-1]
            end = b.binary(op.ADD, taker.start, b.by(op.MUL, distance, taker.step // variable.step))
        else:
            backwards = b.constant(bound.type, -variable.step)
            taker, end = self._new_variable(distance, backwards), b.constant(bound.type, 0)
        branch.args[0], branch.args[1] = taker.following if is_last else taker.phi, end
        if variable in self._pointers:
            self._pointers.remove(variable)
