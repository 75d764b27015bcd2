"""The flow of control in a function: order, edges, loops, and how often each block runs.

Frequencies follow Wu and Larus: branch chances are propagated through each loop, innermost first,
which gives the chance of going round again and so the number of trips.
"""

from typing import Final, final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.node import NO_NODES, Node
from targetsmith.ir.graph import DominatorTree, Loop, LoopForest, reverse_postorder
from targetsmith.target.operations import BR
from targetsmith.target.types import VOID

RARE: Final = 1 / 2048
"""The chance of an exception, or of going where the program ends."""
LOOP_EXIT_CHANCE: Final = 1 / 16
MOST_TRIPS: Final = 64.0
LEAST_FREQUENCY: Final = 1e-6
MOST_FREQUENCY: Final = 1e12


def _successor_numbers(function: Function) -> list[list[int]]:
    return [[successor.number for successor in block.successors] for block in function.blocks]


def sort_blocks(function: Function) -> None:
    """Put the blocks in reverse post-order, and drop those that cannot be reached."""
    blocks = function.blocks
    if len(blocks) == 1:
        return
    successors = _successor_numbers(function)
    for numbers in successors:
        numbers.sort(reverse=True)  # so that the present order is kept where it can be
    order = reverse_postorder(successors)
    if len(order) < len(blocks):
        reached = set(order)
        for block in blocks:
            if block.number not in reached:
                for successor in block.successors:
                    successor.forget_source(block)
                block.successors, block.chances = [], []
    function.set_blocks([blocks[number] for number in order])


def remove_edge(source: Block, target: Block) -> None:
    index = source.edge_to(target)
    del source.successors[index]
    del source.chances[index]
    if len(source.chances) == 1:
        source.chances[0] = 1.0
    target.forget_source(source)


def split_edge(function: Function, source: Block, target: Block) -> Block:
    middle = function.new_block()
    middle.exit = Node(BR, VOID, NO_NODES)
    middle.frequency = edge_frequency(source, target)
    middle.predecessors.append(source)
    middle.successors.append(target)
    middle.chances.append(1.0)
    source.redirect(target, middle)
    target.replace_source(source, middle)
    return middle


def edge_frequency(source: Block, target: Block) -> float:
    return source.frequency * source.chances[source.edge_to(target)]


@final
class Flow:
    """Dominators and loops, valid until an edge changes."""

    def __init__(self, function: Function) -> None:
        self.blocks = function.blocks
        self.dominators = DominatorTree(_successor_numbers(function))
        self.loops = LoopForest(self.dominators)

    def entries(self, loop: Loop) -> list[Block]:
        """The blocks outside a loop that lead into it."""
        sources = self.blocks[loop.header].predecessors
        return [source for source in sources if not self.loops.contains(loop, source.number)]


def prepare_loops(function: Function) -> None:
    """Give each loop with one way in a block of its own on that way, and estimate frequencies."""
    flow = Flow(function)
    _guess_loop_exits(flow)
    _estimate_frequencies(flow)
    edges = [(flow.entries(loop), function.blocks[loop.header]) for loop in flow.loops.loops]
    for entries, header in edges:
        if len(entries) == 1 and len(entries[0].successors) > 1 and not header.label:
            split_edge(function, entries[0], header)
    if edges:
        sort_blocks(function)


def _guess_loop_exits(flow: Flow) -> None:
    for block in flow.blocks:
        loop = flow.loops.innermost[block.number]
        if loop is None or block.chances_are_known or len(block.successors) < 2:
            continue
        stays = [flow.loops.contains(loop, successor.number) for successor in block.successors]
        exits = stays.count(False)
        if exits:
            leave, stay = LOOP_EXIT_CHANCE / exits, (1 - LOOP_EXIT_CHANCE) / (len(stays) - exits)
            block.chances = [stay if inside else leave for inside in stays]
            block.chances_are_known = True


def _estimate_frequencies(flow: Flow) -> None:
    """Needs the blocks in reverse post-order."""
    blocks = flow.blocks
    trips = [1.0] * len(blocks)
    for loop in reversed(flow.loops.loops):
        _propagate([blocks[number] for number in sorted(flow.loops.nodes(loop))], trips)
        header = blocks[loop.header]
        again = sum([edge_frequency(blocks[latch], header) for latch in loop.latches])
        trips[loop.header] = 1 / max(1 - again, 1 / MOST_TRIPS)
    _propagate(blocks, trips)


def _propagate(region: list[Block], trips: list[float]) -> None:
    for block in region:
        block.frequency = 0.0
    region[0].frequency = 1.0
    for block in region:
        frequency = block.frequency * trips[block.number]
        block.frequency = min(max(frequency, LEAST_FREQUENCY), MOST_FREQUENCY)
        for index, successor in enumerate(block.successors):
            if successor.number > block.number:
                successor.frequency += block.frequency * block.chances[index]
