"""The claim of a derivation: what a rewrite built does what the operation does.

The planner has already tried each rewrite on stand-in operands. Its graph is run here on unknowns,
block by block, with the paths that meet in a block merged. An operation that the rewrite only asked
for is taken at its meaning; where that is undefined or leaves bits open, it may give anything.
"""

import z3

from targetsmith.codegen.graph import node as graph
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.workbench.operations import blocks_of, examples, planner_for
from targetsmith.workbench.prove.bits import Undecidable, extract, joined, number, resized
from targetsmith.workbench.prove.machine import Machine
from targetsmith.workbench.prove.meanings import Evaluation
from targetsmith.workbench.prove.solver import Claim, Difference

CONSTANTS = {
    **dict.fromkeys((op.SHL, op.SRL, op.SRA, op.ROTL, op.ROTR, op.FSHL), (1, 3, 7, 8, 13, -1)),
    op.MUL: (3, 10, -7),
    **dict.fromkeys((op.UDIV, op.UREM), (7, 8, 10)),
    **dict.fromkeys((op.SDIV, op.SREM), (7, 8, -8, -10)),
}


def goals(planner):
    """Those of the table of operations, each also with constants; and sign extensions."""
    for node in examples(planner):
        yield node
        first = node.args[0]
        if node.op in CONSTANTS:
            for value in CONSTANTS[node.op]:
                value %= node.type if node.op in (op.FSHL, *range(op.SHL, op.SDIV)) else 1 << 64
                last = constant(node.type, value - (value >> 63 << 64))
                yield Node(node.op, node.type, [*node.args[:-1], last])
        elif node.op in (op.SETCC, op.BRCC) and first.type > 0:
            yield Node(node.op, node.type, [first, constant(first.type, 0)], node.detail)
        elif node.op == op.ZEXT:
            yield Node(op.ANYEXT, node.type, [first])
        elif node.op == op.ABS:
            yield from [
                Node(op.SEXT_INREG, node.type, [first], n) for n in (1, 8, 32) if n < node.type
            ]
            if planner.rules.registers.holds(node.type):
                yield from [Node(code, node.type, [first, first]) for code in (op.MULHS, op.MULHU)]


def constant(type, value):
    node = Node(op.CONSTANT, type, [])
    node.value = value
    return node


def derivations(target, keep=lambda node: True):
    """All that the planner considers, on integers and without calls, with their plans."""
    planner = planner_for(target)
    plans = list(dict.fromkeys([planner.plan(node) for node in filter(keep, goals(planner))]))
    seen = set(plans)
    for plan in plans:
        for derivation in plan.derivations:
            nodes = [node for block in blocks_of(derivation) for node in block.nodes]
            nodes += [plan.example, *plan.example.args]
            if all(node.type >= 0 and node.op != op.CALL for node in nodes):
                yield planner.rules, plan, derivation
            plans += [each for each in derivation.needs if not (each in seen or seen.add(each))]


def claim(rules, plan, derivation):
    example, machines = plan.example, [Machine(rules.target) for _ in range(3)]
    for machine in machines:  # the graph's addresses count bytes, whatever the CPU's do
        machine.memory.bits, machine.memory.index_bits = 8, rules.registers.pointer
    run = _Run(rules, derivation, Evaluation(machines[0], machines[1]))
    meaning = Evaluation(machines[0], machines[2])
    operands = [run.value(each, {}) for each in example.args]
    expected = meaning.apply(example.op, example.type, example.detail, operands)
    ends, unfinished = run.to_the_end(max(each.type for each in example.args) + 2)
    if example.op == op.BRCC:
        taken = [guard for block, guard, _ in ends if block.number == derivation.entry.number + 1]
        differences = [Difference("whether it jumps", expected, z3.Or(taken))]
    elif example.op == op.STORE:
        anywhere = z3.BitVec("address", rules.registers.pointer)
        units = [each.memory.read(anywhere) for each in machines]
        differences = [Difference("memory[address]", units[2], units[1])]
    else:
        bits = example.type - sum(each.size() for each in meaning.open)
        differences = [
            Difference(
                "the result",
                resized(expected, bits),
                resized(run.value(derivation.result, values), bits),
                guard,
            )
            for _, guard, values in ends
        ]
    differences.append(Difference("whether it ends", z3.BoolVal(False), unfinished))
    return Claim(meaning.defined, differences, {}, [])


class _Run:
    def __init__(self, rules, derivation, evaluation):
        self.rules = rules
        self.derivation = derivation
        self.evaluation = evaluation
        self.sources = {}
        """For each part of a stand-in: the node that it stands for, and its lowest bit there."""
        self.effects = {}
        self.guard = z3.BoolVal(True)
        for node, stand_in, block in derivation.stand_ins:
            if stand_in is node:
                self.effects.setdefault(block, []).append(node)
            else:
                self.note_parts(stand_in, node, 0)

    def note_parts(self, part, source, low):
        if part.op == graph.READ:
            self.sources[part] = source, low
        for index, inner in enumerate(part.args):
            self.note_parts(inner, source, low + index * inner.type)

    def to_the_end(self, most_rounds):
        """Each last block with its condition and values; and when the rounds did not suffice."""
        waiting = {self.derivation.entry: (z3.BoolVal(True), {})}
        order = in_order(self.derivation.entry)
        ends, rounds = [], dict.fromkeys(order, 0)
        while waiting:
            block = min(waiting, key=order.index)
            self.guard, values = waiting.pop(block)
            rounds[block] += 1
            if rounds[block] > most_rounds:
                return ends, self.guard
            condition = self.run_block(block, values)
            if not block.successors:
                ends.append((block, self.guard, values))
            for index, successor in enumerate(block.successors):
                guard = z3.simplify(z3.And(self.guard, z3.Not(condition) if index else condition))
                if not z3.is_false(guard):
                    edge = successor.predecessors.index(block)
                    passed = values | {
                        phi: self.value(phi.args[edge], values) for phi in successor.phis
                    }
                    waiting[successor] = merged(guard, passed, waiting.get(successor))
        return ends, z3.BoolVal(False)

    def run_block(self, block, values):
        """Gives the condition for its first successor."""
        for node in block.nodes:
            values.pop(node, None)
            values.pop(self.sources.get(node, (None,))[0], None)
        condition = z3.BoolVal(True)
        for node in [*block.nodes, *self.effects.get(block, []), block.exit]:
            if node.op == op.BRCC:
                condition = self.computed(node, values)
            elif node.op == op.STORE:
                writes = self.evaluation.after.memory.writes
                count = len(writes)
                self.computed(node, values)
                writes[count:] = [(self.guard, at, unit) for _, at, unit in writes[count:]]
            elif node.type:
                self.value(node, values)
        return condition

    def value(self, node, values):
        if node.op in (graph.PAIR, graph.WRAP) or node.is_leaf():
            return self.computed(node, values)
        if node not in values:
            values[node] = self.computed(node, values)
        return values[node]

    def computed(self, node, values):
        code, evaluation = node.op, self.evaluation
        if code == op.CONSTANT:
            return number(node.value, node.type)
        if code == graph.READ and node in self.sources:
            source, low = self.sources[node]
            whole = evaluation.widened(self.value(source, values), low + node.type)
            return extract(whole, low, node.type)
        if code in (graph.READ, op.UNDEF):
            return z3.BitVec(f"%{node.number}", node.type)
        if code == graph.OUTPUT:
            return extract(self.value(node.args[0], values), node.detail * node.type, node.type)
        operands = [self.value(each, values) for each in node.args]
        if code == graph.FUSED:
            roots = self.rules.patterns[node.value].roots
            return joined([evaluation.of_match(each, dict(enumerate(operands))) for each in roots])
        if code in (graph.PAIR, graph.WRAP, graph.HELD):
            return resized(joined(operands), node.type)
        if code in (graph.LOW, graph.HIGH):
            return extract(operands[0], (code - graph.LOW) * node.type, node.type)
        if code in graph.PRIVATE_NAMES and code != graph.CHOICE:
            raise Undecidable(f"the graph has a '{graph.PRIVATE_NAMES[code]}'")
        evaluation.defined = []
        code = op.SELECTCC if code == graph.CHOICE else code
        result = evaluation.apply(code, node.type, node.detail, operands)
        if node.type and evaluation.defined:
            return z3.If(z3.And(evaluation.defined), result, evaluation.anything(node.type))
        return result


def in_order(entry):
    """Reverse post-order, with a loop's body before what follows the loop."""
    order, seen = [], set()

    def visit(block):
        seen.add(block)
        for successor in reversed(block.successors):
            if successor not in seen:
                visit(successor)
        order.insert(0, block)

    visit(entry)
    return order


def merged(guard, values, other):
    if other is None:
        return guard, values
    both = {
        node: value if value.eq(other[1][node]) else z3.If(guard, value, other[1][node])
        for node, value in values.items()
        if node in other[1]
    }
    return z3.Or(guard, other[0]), both
