"""Choose how each address of a global is made: by itself, or from a base that several share.

The module's variables lie at known distances from each other (`emit.definitions`), so those that a
function uses and that an access can reach from one base get one, where that runs fewer
instructions. Every other constant offset is put into its symbol.
"""

from typing import Final, final

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.node import HELD, PHI, Node, symbol_leaf
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.graph.users import insert_before
from targetsmith.codegen.select.constants import constant_leaf
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op

BASE_COST: Final = 2.5
"""In accesses that each make part of an address: the base's instructions, and its register."""
LARGEST_OFFSET: Final = 1 << 20
"""Beyond it, the sum might be out of a relocation's reach though the symbol is not."""


@final
class _Reference:
    def __init__(self, user: Node, index: int, block: Block, symbol: str, offset: int) -> None:
        self.user = user
        self.index = index
        self.block = block
        self.symbol = symbol
        self.offset = offset
        self.position = offset
        """From the start of the symbol's group."""


def share_addresses(function: Function, rules: Rules) -> None:
    if rules.unit_shift:
        return  # a pointer to a symbol and its address are different numbers
    groups: dict[str, list[_Reference]] = {}
    for reference in _references(function):
        group, start = function.variable_places.get(reference.symbol, (reference.symbol, 0))
        reference.position += start
        groups.setdefault(group, []).append(reference)
    sharer = _Sharer(function, rules)
    for references in groups.values():
        references.sort(key=lambda reference: reference.position)
        first = 0
        for index in range(1, len(references) + 1):
            if index == len(references) or not sharer.reaches(references[first], references[index]):
                sharer.serve(references[first:index])
                first = index
    if groups:
        insert_before(function, sharer.inserted)
        prune(function)


def _is_sum(node: Node) -> bool:
    if node.op != op.ADD or node.args[0].op != op.SYMBOL or node.args[1].op != op.CONSTANT:
        return False
    return abs(node.args[1].value) < LARGEST_OFFSET


def _references(function: Function) -> list[_Reference]:
    found: list[_Reference] = []
    for block in function.blocks:
        for user in [*block.phis, *block.nodes, block.exit]:
            for index, arg in enumerate(user.args):
                if arg.op == op.SYMBOL:
                    is_callee = index == 0 and (user.op == op.CALL or user.op == op.TAIL_CALL)
                    if not is_callee and not _is_sum(user):
                        found.append(_Reference(user, index, block, arg.symbol, arg.value))
                elif _is_sum(arg):
                    symbol, offset = arg.args[0].symbol, arg.args[1].value
                    found.append(_Reference(user, index, block, symbol, offset))
    return found


@final
class _Sharer:
    def __init__(self, function: Function, rules: Rules) -> None:
        self._function = function
        self._rules = rules
        self._flow: Flow | None = None
        self.inserted: dict[Node, list[Node]] = {}
        """The new nodes, by the node that they precede."""

    def reaches(self, base: _Reference, other: _Reference) -> bool:
        distance = other.position - base.position
        return not distance or self._rules.is_near_offset(distance)

    def serve(self, references: list[_Reference]) -> None:
        movable = [each for each in references if each.user.op != PHI]
        home = (
            self._home(movable) if movable and movable[0].position < movable[-1].position else None
        )
        for reference in references:
            if home is None or reference.user.op == PHI:
                reference.user.args[reference.index] = self._symbol(reference)
        if home is not None:
            self._share(movable, home)

    def _symbol(self, reference: _Reference) -> Node:
        return symbol_leaf(self._rules.registers.pointer, reference.symbol, reference.offset)

    def _home(self, references: list[_Reference]) -> Block | None:
        """The block for a shared base, if one pays."""
        if self._flow is None:
            self._flow = Flow(self._function)
        flow, number = self._flow, references[0].block.number
        for reference in references:
            number = flow.dominators.common_dominator(number, reference.block.number)
        home, loop = flow.blocks[number], flow.loops.innermost[number]
        while loop is not None:
            before = flow.blocks[flow.dominators.parent[loop.header]]
            home, loop = before if before.frequency < home.frequency else home, loop.parent
        saved: dict[int, float] = {}
        for each in references:
            gain = min(each.block.frequency, 2 * home.frequency)  # a loop makes each part only once
            saved[each.position] = min(saved.get(each.position, 0.0) + gain, 2 * home.frequency)
        return home if sum(saved.values()) > BASE_COST * home.frequency else None

    def _share(self, references: list[_Reference], home: Block) -> None:
        first = references[0]
        base = Node(HELD, self._rules.registers.pointer, [self._symbol(first)])
        users = {each.user for each in references if each.block is home}
        earliest = next((node for node in home.nodes if node in users), home.exit)
        self._insert(base, earliest)
        for reference in references:
            address, distance = base, reference.position - first.position
            if distance:
                address = Node(op.ADD, base.type, [base, constant_leaf(base.type, distance)])
                self._insert(address, reference.user)
            reference.user.args[reference.index] = address

    def _insert(self, node: Node, before: Node) -> None:
        self.inserted.setdefault(before, []).append(self._function.numbered(node))
