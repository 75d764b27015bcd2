"""Find the chains of dependent operations in a run, with the cycles that fusing each would save.

Each block that ran becomes a graph of values, in which copies are transparent. From every
instruction as a root, a chain grows by taking in any operand that nothing outside it uses, so all
of its instructions would go. A chain is arithmetic alone, or arithmetic that leads to the address
of an access or to the condition of a branch. The new instruction is taken to be as slow as the
slowest of them. A helper of the runtime, such as for a product, also counts as a chain: that of the
one operation which it stands for.
"""

from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple, final

from targetsmith.codegen.legalize.helpers import INTEGER_HELPERS
from targetsmith.sim.result import Work
from targetsmith.support.errors import InputError
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.target import Target
from targetsmith.target.types import VOID
from targetsmith.workbench.compare.blocks import Block, BlockFinder, Operation
from targetsmith.workbench.compare.code import Code
from targetsmith.workbench.compare.trees import ACCESSES, Lifter, Tree, canonical

MOST_INSTRUCTIONS: Final = 6
MOST_INPUTS: Final = 3
MOST_CHAINS: Final = 400
"""Of a run, only so many different ones are kept."""
MOST_PER_ROOT: Final = 48
COLD: Final = 10_000
"""A block with less than one in so many of all instructions is passed over."""


class Occurrence(NamedTuple):
    addresses: tuple[int, ...]
    executions: int
    cycles: int
    """Of the instruction that would replace these."""
    saved_cycles: int
    """Over all executions."""


Chains = dict[Tree, list[Occurrence]]


@final
class _Value:
    def __init__(self, operation: Operation | None) -> None:
        self.operation = operation
        self.tree: Tree | None = None
        """Over the numbers of other values; None if it can be no part of a chain."""
        self.users: set[int] = set()
        self.escapes = False
        self.is_address_part = False
        """It is the stack pointer, or the upper part of a constant or a symbol."""
        self.by_products: list[_Value] = []
        """Such as flags."""

    def can_be_fused(self) -> bool:
        needed = [each for each in self.by_products if each.users or each.escapes]
        return self.tree is not None and not needed


def find_chains(code: Code, target: Target, work: Mapping[int, Work]) -> Chains:
    try:
        finder, lifter = BlockFinder(target), Lifter(target)
    except InputError:  # without patterns or an ABI, a description still runs assembly
        return {}
    least = sum([each.instructions for each in work.values()]) // COLD
    chains: Chains = {}
    for function in code.functions:
        busy = tuple([at for at in range(function.start, function.end) if at in work])
        if busy:
            operation, type = INTEGER_HELPERS.get(function.name, (NONE, VOID))
            if any(type in each.types and each.allocatable for each in target.classes):
                tree = Tree(operation, type, 0, (Tree(op.VALUE, type, 0), Tree(op.VALUE, type, 1)))
                calls, cycles = work[busy[0]].instructions, sum([work[at].cycles for at in busy])
                chains.setdefault(tree, []).append(Occurrence(busy, calls, 1, cycles))
            for block in finder.blocks(code.body(function)):
                runs = [work.get(each.address, (0, 0))[0] for each in block.code]
                if sum(runs) > least:
                    values = _Graph(target, lifter, finder.units).values_of(block)
                    for tree, occurrence in _chains_in(values, work):
                        chains.setdefault(tree, []).append(occurrence)
    ranked = sorted(chains.items(), key=lambda pair: -sum([o.saved_cycles for o in pair[1]]))
    return dict(ranked[:MOST_CHAINS])


@final
class _Graph:
    def __init__(self, target: Target, lifter: Lifter, units: list[int]) -> None:
        self._stack_pointer = target.abi.stack_pointer
        self._lifter = lifter
        self._units = units
        self._values: list[_Value] = []
        self._held: dict[int, int] = {}
        """By register, the number of its value."""

    def values_of(self, block: Block) -> list[_Value]:
        for operation in block.code:
            self._add(operation)
        for register, number in self._held.items():
            self._values[number].escapes |= self._units[register] & block.live_out != 0
        return self._values

    def _add(self, operation: Operation) -> None:
        inputs = {register: self._read(register) for register in operation.reads}
        instruction, value = operation.instruction, _Value(operation)
        is_plain = instruction.output_count <= 1 and not instruction.has_side_effects
        tree = self._lifter.lift(instruction, operation.operands, inputs) if is_plain else None
        if tree is not None and tree.operation == op.VALUE:
            number = tree.detail
        else:
            number = self._new(value)
            for each in inputs.values():
                self._values[each].users.add(number)
            value.is_address_part = tree is None and not inputs
            if not any(self._values[each].is_address_part for each in inputs.values()):
                value.tree = tree
        for index, register in enumerate(operation.writes):
            if index or not instruction.output_count:
                value.by_products.append(_Value(None))
                self._write(register, self._new(value.by_products[-1]))
            else:
                self._write(register, number)

    def _new(self, value: _Value) -> int:
        self._values.append(value)
        return len(self._values) - 1

    def _read(self, register: int) -> int:
        if register not in self._held:
            for other in self._overlapping(register):
                self._values[self._held[other]].escapes = True
            self._held[register] = self._new(_Value(None))
        self._values[self._held[register]].is_address_part |= register == self._stack_pointer
        return self._held[register]

    def _write(self, register: int, number: int) -> None:
        for other in self._overlapping(register):
            self._values[self._held.pop(other)].escapes |= other != register
        self._held[register] = number

    def _overlapping(self, register: int) -> list[int]:
        return [other for other in self._held if self._units[other] & self._units[register]]


def _chains_in(values: list[_Value], work: Mapping[int, Work]) -> Iterator[tuple[Tree, Occurrence]]:
    for root, value in enumerate(values):
        if value.can_be_fused():
            for members in _growths(values, root):
                tree = canonical(_expanded(values, root, members))
                inputs = {leaf.detail for leaf in tree.leaves(op.VALUE)}
                code = [each for number in sorted(members) if (each := values[number].operation)]
                executions = min([work.get(each.address, (0, 0))[0] for each in code])
                cycles = [each.instruction.cycles for each in code]
                saved = executions * (sum(cycles) - max(cycles))
                if saved and tree.children and 0 < len(inputs) <= MOST_INPUTS:
                    addresses = tuple([each.address for each in code])
                    yield tree, Occurrence(addresses, executions, max(cycles), saved)


def _growths(values: list[_Value], root: int) -> list[frozenset[int]]:
    """The sets of two or more values that make a chain with this root, the smaller first."""
    found = [frozenset([root])]
    for members in found:
        if len(members) == MOST_INSTRUCTIONS or len(found) > MOST_PER_ROOT:
            break
        for number in sorted({each for member in members for each in _operands(values[member])}):
            value, larger = values[number], members | {number}
            if value.can_be_fused() and not value.escapes and value.users <= members:
                assert value.tree is not None
                is_pure = not any(node.operation in ACCESSES for node in value.tree.nodes())
                if is_pure and larger not in found:
                    found.append(larger)
    return found[1:]


def _operands(value: _Value) -> list[int]:
    """Those that a chain may take in: all but what is stored."""
    assert value.tree is not None
    tree = value.tree.children[1] if value.tree.operation == op.STORE else value.tree
    return [leaf.detail for leaf in tree.leaves(op.VALUE)]


def _expanded(values: list[_Value], number: int, members: frozenset[int]) -> Tree:
    def inlined(node: Tree) -> Tree:
        is_inside = node.operation == op.VALUE and node.detail in members
        return _expanded(values, node.detail, members) if is_inside else node

    tree = values[number].tree
    assert tree is not None
    return tree.rewritten(inlined)
