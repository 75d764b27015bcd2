"""Give accesses the CPU's addresses, where data is addressed in words.

A pointer counts bytes, and so does every address until this pass. Legalization has left only
accesses of whole words, and here each address is shifted right, unless it is made of parts that are
known in words. Where the memory ignores the bits that such a shift clears, a sum is converted term
by term, so that an access can take its offset and an index is not scaled to and fro.

The other way round, the address of a slot is shifted left where it is used as a pointer, and a
symbol is marked for the linker to do so.
"""

from typing import Final, final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import AS_POINTER, ASM, HELD, Node
from targetsmith.codegen.graph.rebuild import Rebuilder, update_arguments
from targetsmith.codegen.legalize.legalizer import Legal
from targetsmith.codegen.legalize.planner import Planner
from targetsmith.target import operations as op
from targetsmith.target.model import NONE

DEEPEST_SUM: Final = 4


def address_words(function: Function, planner: Planner) -> None:
    if planner.rules.unit_shift:
        _Converter(Builder(function, planner.rules, Legal(planner, is_last=True))).run()


def _address_index(node: Node) -> int:
    if op.LOAD <= node.op <= op.UNALIGNED_STORE:
        return len(node.args) - 1
    return 0 if node.op == op.ATOMIC else NONE


@final
class _Converter(Rebuilder):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        space = builder.rules.target.data_space
        self._shift = builder.rules.unit_shift
        self._unit = space.unit_bytes
        self._wraps = space.address_bits + self._shift <= builder.registers.pointer
        self._exit = builder.block.exit
        self._in_words: dict[Node, Node] = {}
        """For the pointers that are made here from an address, that address."""

    def begin(self, block: Block) -> None:
        self._exit = block.exit

    def visit(self, node: Node) -> None:
        self._convert(node)
        node.block = self.b.block.number
        self.b.block.nodes.append(node)

    def add(self, node: Node) -> None:
        self.b.block.exit = node

    def leave(self) -> None:
        b = self.b
        self._convert(self._exit)
        for successor in b.block.successors:
            for phi in successor.phis:
                edge = successor.predecessors.index(b.block)
                phi.args[edge] = self._pointer(phi.args[edge].current())

    def _convert(self, node: Node) -> None:
        update_arguments(node)
        self.b.line = node.line
        addresses = [_address_index(node)]
        if node.op == ASM:
            addresses = self.b.function.statements[node.value].address_uses()
        is_transfer = node.op == op.CALL or node.op == op.TAIL_CALL
        for index, arg in enumerate(node.args):
            if index in addresses:
                node.args[index] = self._words(arg, 0) if arg.op != op.FRAME else self._slot(arg)
            elif index or not is_transfer:
                node.args[index] = self._pointer(arg)

    def _slot(self, frame: Node) -> Node:
        """Its offset still counts bytes. Every slot starts at a word."""
        return self.b.frame(frame.detail, frame.value & -self._unit)

    def _pointer(self, value: Node) -> Node:
        b = self.b
        if value.op == op.SYMBOL:
            pointer = b.symbol(value.symbol, value.value)
            pointer.detail = AS_POINTER
            return pointer
        if op.SYMBOL < value.op < op.FRAME:
            raise Unsupported("with data in words, a symbol can be reached only by its address")
        if value.op != op.FRAME:
            return value
        address = self._words(value, 0)
        pointer = b.by(op.ADD, b.by(op.SHL, address, self._shift), value.value % self._unit)
        self._in_words[pointer] = address
        return pointer

    def _words(self, pointer: Node, depth: int) -> Node:
        """The address of the word that holds a byte."""
        b, code, shift = self.b, pointer.op, self._shift
        if pointer in self._in_words:
            return self._in_words[pointer]
        if code == op.FRAME:
            return b.place(Node(HELD, pointer.type, [self._slot(pointer)]))
        if code == op.SYMBOL and pointer.value % self._unit == 0:
            return b.symbol(pointer.symbol, pointer.value >> shift)
        if op.ADD <= code <= op.SHL and depth < DEEPEST_SUM:
            words = self._by_parts(pointer, depth + 1)
            if words is not None:
                return words
        return b.by(op.SRL, self._pointer(pointer), shift)

    def _by_parts(self, pointer: Node, depth: int) -> Node | None:
        b, left, right = self.b, pointer.args[0], pointer.args[1]
        if pointer.op == op.AND and right.is_constant(-self._unit):
            return self._words(left, depth)
        if pointer.op != op.ADD:
            return None
        if left.op == op.SYMBOL and right.op == op.CONSTANT:
            return self._words(b.symbol(left.symbol, left.value + right.value), depth)
        for base, distance in ((left, right), (right, left)) if self._wraps else ():
            count = self._count(distance, self._shift)
            if count is not None:
                return b.binary(op.ADD, self._words(base, depth), count)
        return None

    def _count(self, distance: Node, shift: int) -> Node | None:
        """What a distance is a multiple of `1 << shift` of, if that is at hand."""
        b, code = self.b, distance.op
        if not shift:
            return distance
        if code == op.CONSTANT and distance.value & (1 << shift) - 1 == 0:
            return b.constant(distance.type, distance.value >> shift)
        if code == op.ADD and distance.args[0] is distance.args[1]:
            return self._count(distance.args[0], shift - 1)
        if code == op.SHL and distance.args[1].op == op.CONSTANT:
            amount = distance.args[1].value
            if amount < shift:
                return self._count(distance.args[0], shift - amount)
            return b.by(op.SHL, distance.args[0], amount - shift)
        return None
