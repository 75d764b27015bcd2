"""Let the value that a loop's variable had before its step die at the step.

If the loop's last branch or the code after it reads the old value, the new one needs another
register, and each trip a copy. Where only the next trip needs the step, it moves to the start of
that trip, and the variable starts one step early. Otherwise a test for equality can compare the
new value with a bound that is one step further.
"""

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.node import PHI, Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.select.rules import Rules
from targetsmith.ir.graph import Loop
from targetsmith.target import operations as op
from targetsmith.target.types import signed


def retire_old_values(function: Function, rules: Rules) -> None:
    if not any(_may_be_header(block) for block in function.blocks):
        return
    prune(function)
    flow, b = Flow(function), Builder(function, rules, Policy())
    escaping = _escaping_phis(flow)
    for loop in flow.loops.loops:
        header = function.blocks[loop.header]
        if len(loop.latches) != 1 or not _may_be_header(header):
            continue
        latch = function.blocks[loop.latches[0]]
        back = header.predecessors.index(latch)
        for phi in header.phis.copy() if len(latch.successors) > 1 else []:
            step = phi.args[back]
            if not _is_step(step, phi):
                continue
            b.enter(header.predecessors[1 - back])
            if step.uses == 1 and (phi in escaping or phi in latch.exit.args):
                _step_first(b, header, phi, back)
            elif phi in latch.exit.args:
                _shift_test(b, latch.exit, step, flow, loop)
    prune(function)


def _may_be_header(block: Block) -> bool:
    sources = block.predecessors
    if not block.phis or len(sources) != 2:
        return False
    return sources[0].number >= block.number or sources[1].number >= block.number


def _escaping_phis(flow: Flow) -> set[Node]:
    """Those that are read outside their loops."""
    found: set[Node] = set()
    for block in flow.blocks:
        for user in [*block.phis, *block.nodes, block.exit]:
            for arg in user.args:
                if arg.op == PHI and arg.block != block.number:
                    loop = flow.loops.innermost[arg.block]
                    if loop is not None and not flow.loops.contains(loop, block.number):
                        found.add(arg)
    return found


def _is_step(node: Node, phi: Node) -> bool:
    if node.op != op.ADD and node.op != op.NARROW + op.ADD:
        return False
    return node.args[0] is phi and node.args[1].op == op.CONSTANT and _is_reversible(node, phi)


def _is_reversible(step: Node, value: Node) -> bool:
    """A narrow addition loses the upper bits, unless they only repeat the sign."""
    return step.op == op.ADD or value.width <= step.detail


def _stepped(b: Builder, value: Node, step: Node, count: int) -> Node:
    distance = count * step.args[1].value
    if value.op == op.CONSTANT:
        return b.constant(value.type, signed(value.value + distance, step.detail or value.type))
    return b.place(
        Node(step.op, value.type, [value, b.constant(value.type, distance)], step.detail)
    )


def _step_first(b: Builder, header: Block, phi: Node, back: int) -> None:
    start = _stepped(b, phi.args[1 - back], phi.args[back], -1)
    early = b.phi(header, phi.type)
    rest, header.nodes = header.nodes, []
    b.enter(header)
    current = phi.replacement = _stepped(b, early, phi.args[back], 1)
    header.nodes += rest
    early.args += [start, current] if back else [current, start]


def _shift_test(b: Builder, test: Node, step: Node, flow: Flow, loop: Loop) -> None:
    if test.op == op.BRCC and (test.detail == op.EQ or test.detail == op.NE):
        index = test.args.index(step.args[0])
        bound = test.args[1 - index].current()
        is_invariant = bound.is_leaf() or not flow.loops.contains(loop, bound.block)
        if is_invariant and _is_reversible(step, bound):
            test.args[index], test.args[1 - index] = step, _stepped(b, bound, step, 1)
