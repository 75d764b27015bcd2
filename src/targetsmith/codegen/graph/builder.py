"""Makes nodes. Each is first simplified, then lowered if the policy does not accept it, and last
merged with an equal one in its block.

Once types are legal, a value whose type no register holds is a constant, a WRAP of its container
or a PAIR of its halves. Those nodes stand in no block, and vanish as their users take them apart.
"""

from typing import Final, final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.flow import RARE, remove_edge
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.bits import infer, low_mask, signed_width
from targetsmith.codegen.graph.fold import fold
from targetsmith.codegen.graph.node import (
    CHOICE,
    FUSED,
    HIGH,
    LOW,
    NO_NODES,
    OUTPUT,
    PAIR,
    PHI,
    READ,
    WRAP,
    WRITE,
    Node,
)
from targetsmith.codegen.select.rules import Rules
from targetsmith.ir.debug import Location
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, bit_width, signed

TYPE_BITS: Final = 14
WIDEST_INTEGER: Final = 1 << 12


class Policy:
    """Which nodes may stay as they are. This one, for the graph as translated, accepts all."""

    def __init__(self, splits: bool = False) -> None:
        self.splits = splits
        """Whether values must be taken apart until registers hold them."""

    def has(self, code: int, type: int, source: int, detail: int) -> bool:
        """Whether such a node stays with any arguments. `source` is the first one's type."""
        return True

    def lower(self, builder: "Builder", node: Node) -> Node | None:
        """Build and return what stands for a node that may not stay."""
        return None

    def charge(self, cost: int) -> None:
        """Note a cost that the nodes of a rewrite do not show."""

    def may_call(self, helper: str) -> bool:
        return True


@final
class Builder:
    def __init__(self, function: Function, rules: Rules, policy: Policy) -> None:
        self.function = function
        self.rules = rules
        self.registers = rules.registers
        self.policy = policy
        self.block = function.blocks[0]
        self.line: Location | None = None
        """What new nodes come from."""
        self._known: dict[int, Node] = {}

    def enter(self, block: Block) -> None:
        self.block = block
        self._known.clear()

    def add(self, node: Node) -> Node:
        """What stands for a new node: itself, now placed in the block, or something better."""
        result = fold(self, node)
        if result is None:
            result = self.policy.lower(self, node)
        return self.place(node) if result is None else result

    def place(self, node: Node) -> Node:
        code, args = node.op, node.args
        node.line = self.line
        if op.BR <= code <= op.TAIL_CALL or (code == op.CALL and not node.has_effect):
            self.block.exit = node
            return node
        is_pure_rule = code == FUSED and not node.has_effect and bool(args)
        if code < op.LOAD or code >= op.NARROW or code == CHOICE or is_pure_rule:
            key = ((args[0].number << 22) + args[-1].number << 8) + code + (node.detail << 52)
            twin = self._known.get(key)
            if twin is not None and twin.type == node.type and _same(twin, node):
                return twin
            self._known[key] = node
        self.block.nodes.append(node)
        return self._finish(node)

    def _finish(self, node: Node) -> Node:
        infer(node)
        node.block = self.block.number
        return self.function.numbered(node)

    # Leaves

    def constant(self, type: int, value: int) -> Node:
        """For a floating-point type, `value` is the bit pattern."""
        if type > WIDEST_INTEGER:
            raise Unsupported(f"integers of more than {WIDEST_INTEGER} bits are not supported")
        value = signed(value, bit_width(type))
        key = (value << TYPE_BITS) + type
        node = self.function.constants.get(key)
        if node is None:
            node = self.function.constants[key] = self.function.numbered(
                Node(op.CONSTANT, type, NO_NODES)
            )
            node.value = node.ones = value
            node.width = signed_width(value)
        return node

    def undefined(self, type: int) -> Node:
        return self.function.numbered(Node(op.UNDEF, type, NO_NODES))

    def symbol(self, name: str, offset: int = 0, code: int = op.SYMBOL) -> Node:
        node = self.function.numbered(Node(code, self.registers.pointer, NO_NODES))
        node.symbol = name
        node.value = offset
        return node

    def frame(self, slot: int, offset: int = 0) -> Node:
        node = self.function.numbered(Node(op.FRAME, self.registers.pointer, NO_NODES, slot))
        node.value = offset
        return node

    # Computations

    def unary(self, code: int, value: Node, detail: int = 0) -> Node:
        return self.add(Node(code, value.type, [value], detail))

    def binary(self, code: int, left: Node, right: Node) -> Node:
        return self.add(Node(code, left.type, [left, right]))

    def by(self, code: int, left: Node, right: int) -> Node:
        return self.add(Node(code, left.type, [left, self.constant(left.type, right)]))

    def negate(self, value: Node) -> Node:
        return self.binary(op.SUB, self.constant(value.type, 0), value)

    def convert(self, code: int, value: Node, type: int) -> Node:
        return value if value.type == type else self.add(Node(code, type, [value]))

    def resize(self, value: Node, type: int, extension: int = op.ZEXT) -> Node:
        return self.convert(extension if type > value.type else op.TRUNC, value, type)

    def extend_within(self, value: Node, bits: int, extension: int) -> Node:
        """Fill what lies above the low `bits` of a value."""
        if extension == op.ANYEXT or bits >= value.type:
            return value
        if extension == op.SEXT:
            return self.unary(op.SEXT_INREG, value, bits)
        return self.by(op.AND, value, low_mask(bits))

    def compare(self, condition: int, left: Node, right: Node) -> Node:
        """0 or 1, in the type that the CPU's comparisons give."""
        return self.add(Node(op.SETCC, self.rules.boolean, [left, right], condition))

    def select(self, condition: int, left: Node, right: Node, yes: Node, no: Node) -> Node:
        return self.add(Node(op.SELECTCC, yes.type, [left, right, yes, no], condition))

    def select_if(self, value: Node, yes: Node, no: Node) -> Node:
        return self.select(op.NE, value, self.constant(value.type, 0), yes, no)

    def fused(self, rule: int, type: int, slots: list[Node], has_effect: bool = False) -> Node:
        node = Node(FUSED, type, slots)
        node.value = rule
        node.has_effect = has_effect
        return self.place(node)

    def output(self, fused: Node, index: int, type: int) -> Node:
        return self.place(Node(OUTPUT, type, [fused], index))

    # Values of types that no register holds

    def wrap(self, container: Node, type: int) -> Node:
        if container.op == op.CONSTANT:
            return self.constant(type, container.value)
        return self._finish(Node(WRAP, type, [container]))

    def unwrap(self, value: Node) -> Node:
        type = self.registers.container(value.type)
        if value.op == op.CONSTANT:
            return self.constant(type, value.value & 1 if value.type == 1 else value.value)
        return self.undefined(type) if value.op == op.UNDEF else value.args[0]

    def pair(self, low: Node, high: Node) -> Node:
        type = 2 * low.type
        if low.op == op.CONSTANT and high.op == op.CONSTANT:
            return self.constant(type, high.value << low.type | low.value & low_mask(low.type))
        if low.op == LOW and high.op == HIGH and low.args[0] is high.args[0]:
            return low.args[0]
        node = Node(PAIR, type, [low, high])
        vanishes = self.policy.splits and not self.registers.holds(type)
        return self._finish(node) if vanishes else self.place(node)

    def low(self, value: Node) -> Node:
        return self._half(value, 0)

    def high(self, value: Node) -> Node:
        return self._half(value, 1)

    def _half(self, value: Node, index: int) -> Node:
        half = value.type // 2
        if value.op == PAIR:
            return value.args[index]
        if value.op == op.CONSTANT:
            return self.constant(half, value.value >> half * index)
        if value.op == op.UNDEF:
            return self.undefined(half)
        return self.place(Node(LOW + index, half, [value]))

    # Memory, registers and other effects

    def load(self, code: int, type: int, bits: int, address: Node, volatile: bool = False) -> Node:
        node = Node(op.LOAD if bits == bit_width(type) else code, type, [address], bits)
        node.has_effect = volatile
        return self.add(node)

    def store(self, value: Node, bits: int, address: Node) -> Node:
        return self.effect(op.STORE, [value, address], bits)

    def effect(self, code: int, args: list[Node], detail: int = 0) -> Node:
        node = Node(code, VOID, args, detail)
        node.has_effect = True
        return self.add(node)

    def read(self, register: int, type: int) -> Node:
        node = Node(READ, type, NO_NODES)
        node.value = register
        return self.place(node)

    def write(self, register: int, value: Node) -> None:
        node = Node(WRITE, VOID, [value])
        node.value = register
        node.has_effect = True
        self.place(node)

    # Control

    def phi(self, block: Block, type: int) -> Node:
        """A phi whose arguments are still to be added."""
        node = self.function.numbered(Node(PHI, type, []))
        node.block = block.number
        block.phis.append(node)
        return node

    def new_block(self) -> Block:
        block = self.function.new_block()
        block.origin = self.block.origin
        return block

    def split_off(self) -> Block:
        """A new block that takes over the edges out of this one, so that more can come between."""
        block, rest = self.block, self.new_block()
        rest.successors, rest.chances, rest.table = block.successors, block.chances, block.table
        rest.chances_are_known = block.chances_are_known
        for successor in rest.successors:
            successor.replace_source(block, rest)
        block.successors, block.chances, block.table = [], [], None
        block.chances_are_known = False
        return rest

    def call(self, call: Node, landing: Block | None) -> None:
        """A call that may unwind to `landing` ends its block, and we go on in a new one."""
        call.has_effect = landing is None
        self.add(call)
        if landing is not None:
            following = self.new_block()
            self.block.link(landing, RARE)
            self.block.link(following, 1 - RARE)
            self.block.chances_are_known = True
            self.enter(following)

    def jump(self, target: Block) -> None:
        self.block.link(target)
        self.place(Node(op.BR, VOID, NO_NODES))

    def branch(
        self, condition: int, left: Node, right: Node, yes: Block, no: Block, chance: float = 0.5
    ) -> None:
        """End the block. If the outcome is known, only one of the two edges is made."""
        if yes is no:
            self.jump(yes)
            return
        self.block.link(yes, chance)
        self.block.link(no, 1 - chance)
        self.test(condition, left, right)

    def test(self, condition: int, left: Node, right: Node) -> Node:
        """End a block that already has its two successors."""
        return self.add(Node(op.BRCC, VOID, [left, right], condition))

    def decide(self, taken: bool) -> Node:
        """End a block that has two successors with a jump to one of them."""
        remove_edge(self.block, self.block.successors[1 if taken else 0])
        return self.place(Node(op.BR, VOID, NO_NODES))

    def swap_successors(self) -> None:
        self.block.successors.reverse()
        self.block.chances.reverse()


def _same(first: Node, second: Node) -> bool:
    if first.op != second.op or first.detail != second.detail or first.value != second.value:
        return False
    for index in range(len(first.args)):
        if first.args[index] is not second.args[index]:
            return False
    return True
