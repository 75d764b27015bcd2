"""A node of the graph: one operation of `target.operations`, or one of the private ones here.

Leaves (constants, symbols, frame addresses and reserved registers) stand in no block. Every other
node stands in one, after its arguments, and the order of those with effects is kept.
"""

from typing import Final, final

from targetsmith.ir.debug import Location
from targetsmith.target.model import NONE
from targetsmith.target.operations import CONSTANT, SYMBOL, UNDEF

PHI: Final = 100  # one argument for each predecessor of its block
PAIR: Final = 101  # low half, high half
LOW: Final = 102
HIGH: Final = 103
WRAP: Final = 104  # a value of a type without registers, held in the low bits of an integer
READ: Final = 105  # what the register `value` holds at this point
WRITE: Final = 106  # sets the register `value`
CHOICE: Final = 107  # a SELECTCC that is going to be a branch
FUSED: Final = 108  # the rule numbered `value`, already matched; the arguments are its slots
OUTPUT: Final = 109  # the result numbered `detail` of a FUSED node
UNREACHABLE: Final = 110
HELD: Final = 111  # a value in a register, which no pattern sees through
ASM: Final = 112  # the statement of inline assembly numbered `value`; the arguments are its uses
RESULT: Final = 113  # the output register numbered `detail` of an ASM node

PRIVATE_NAMES: Final = {
    PHI: "phi", PAIR: "pair", LOW: "low", HIGH: "high", WRAP: "wrap", READ: "read", WRITE: "write",
    CHOICE: "choice", FUSED: "fused", OUTPUT: "output", UNREACHABLE: "unreachable", HELD: "held",
    ASM: "asm", RESULT: "result",
}  # fmt: skip

AS_POINTER: Final = 1
"""The detail of a SYMBOL that is a C pointer, where that differs from the CPU's address."""

NO_NUMBERS: Final[list[int]] = []


@final
class Node:
    def __init__(self, op: int, type: int, args: "list[Node]", detail: int = 0) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.detail = detail
        """As `target.operations` says. For FRAME, the slot."""
        self.value = 0
        """A constant, signed; the offset from a symbol or a slot; a register."""
        self.symbol = ""
        self.registers = NO_NUMBERS
        """For a call or a return, the registers that its last arguments go to."""
        self.has_effect = False
        """Never dropped, merged or moved. A load with an effect is a volatile one. A call without
        one ends its block, and unwinds to the first successor."""
        self.line: Location | None = None

        self.ones = -1
        """The bits that may be set, signed as a constant is."""
        self.width = type
        """The value is the sign extension of so many low bits."""

        # Each pass keeps these for itself.
        self.number = 0
        self.block = NONE
        self.replacement: Node | None = None
        self.uses = 0
        self.demanded = 0
        self.register = NONE

    def is_leaf(self) -> bool:
        return self.op <= UNDEF

    def is_constant(self, value: int) -> bool:
        return self.op == CONSTANT and self.value == value

    def current(self) -> "Node":
        """What stands for this node now."""
        node = self
        while node.replacement is not None:
            node = node.replacement
        return node


NO_NODES: Final[list[Node]] = []


def symbol_leaf(type: int, name: str, offset: int = 0) -> Node:
    node = Node(SYMBOL, type, NO_NODES)
    node.symbol, node.value = name, offset
    return node
