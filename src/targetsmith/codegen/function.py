"""A function on its way through the pipeline: first a graph of nodes, then machine instructions."""

from collections.abc import Callable
from typing import Final, final

from targetsmith.codegen.exceptions import Handlers
from targetsmith.codegen.graph.node import NO_NODES, UNREACHABLE, Node
from targetsmith.codegen.inline_asm.statement import Statement
from targetsmith.codegen.machine.instruction import CALLS, ENDS_BLOCK, FIRST_VIRTUAL, Instr
from targetsmith.codegen.machine.remarks import NO_REMARKS, Remark
from targetsmith.codegen.positions import FEW, Positions
from targetsmith.target.model import NONE, Step
from targetsmith.target.types import VOID

_NO_EXIT: Final = Node(UNREACHABLE, VOID, NO_NODES)


@final
class Block:
    """No two edges join the same blocks. A conditional branch is taken to the first successor."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.predecessors: list[Block] = []
        self.successors: list[Block] = []
        self.chances: list[float] = []
        """Of going to each successor."""
        self.chances_are_known = False
        self.frequency = 1.0
        self.label = ""
        """Set from the start if the block's address is taken."""
        self.origin = NONE
        """The block of the IR that this is a part of."""
        self.table: JumpTable | None = None

        self.phis: list[Node] = []
        self.nodes: list[Node] = []
        self.exit = _NO_EXIT

        self.merges: list[Instr] = []
        """The machine form of `phis`."""
        self.code: list[Instr] = []
        """Until blocks are laid out, no jump ends a block that has one successor."""
        self.remarks = NO_REMARKS
        """What holds at its start."""
        self._sources: Positions | None = None
        self._targets: Positions | None = None

    def link(self, successor: "Block", chance: float = 1.0) -> None:
        self.successors.append(successor)
        self.chances.append(chance)
        successor.predecessors.append(self)

    def edge_from(self, source: "Block") -> int:
        if len(self.predecessors) <= FEW:
            return self.predecessors.index(source)
        self._sources = self._sources or Positions()
        return self._sources.find(self.predecessors, source)

    def edge_to(self, target: "Block") -> int:
        if len(self.successors) <= FEW:
            return self.successors.index(target)
        self._targets = self._targets or Positions()
        return self._targets.find(self.successors, target)

    def replace_source(self, old: "Block", new: "Block") -> int:
        edge = self.edge_from(old)
        self.predecessors[edge] = new
        if self._sources is not None:
            self._sources.noted[new] = edge
        return edge

    def forget_source(self, source: "Block") -> None:
        """The last predecessor takes its place, in the phis too."""
        edge = self.replace_source(source, self.predecessors[-1])
        self.predecessors.pop()
        for phi in self.phis:
            if phi.args:  # a phi that is being built gets them last
                phi.args[edge] = phi.args[-1]
                phi.args.pop()
        for merge in self.merges:
            merge.uses[edge] = merge.uses[-1]
            merge.uses.pop()

    def redirect(self, old: "Block", new: "Block") -> None:
        """Change one successor, leaving the lists of predecessors to the caller."""
        edge = self.edge_to(old)
        self.successors[edge] = new
        if self._targets is not None:
            self._targets.noted[new] = edge
        if self.table is not None:
            self.table.redirect(old, new)

    def release(self) -> None:
        self.predecessors, self.successors, self.table = [], [], None
        self._sources = self._targets = None

    def terminator(self) -> Instr | None:
        return self.code[-1] if self.code and self.code[-1].flags & ENDS_BLOCK else None

    def unwinds(self) -> bool:
        """Whether it ends in a call, whose exceptions go to the first successor."""
        last = self.terminator()
        return last is not None and last.flags & CALLS != 0

    def falls_through(self) -> bool:
        """Whether its last instruction is no branch, and yet goes on to the last successor."""
        last = self.terminator()
        return last is not None and (last.flags & CALLS != 0 or last.opcode.statement is not None)

    def remark(self, code: list[Instr], remarks: list[Remark]) -> None:
        """Note what holds after `code`, which is the beginning of this block's."""
        if code:
            code[-1] = code[-1].clone()  # instructions may be shared
            code[-1].remarks = code[-1].remarks + remarks
        else:
            self.remarks = self.remarks + remarks

    def append(self, code: list[Instr]) -> None:
        """Add instructions at the end, but before any terminator."""
        end = len(self.code) - (self.terminator() is not None)
        self.code[end:end] = code


@final
class JumpTable:
    def __init__(self, label: str, entries: list[Block]) -> None:
        self.label = label
        self.entries = entries
        self._places: dict[Block, list[int]] = {}
        for place, entry in enumerate(entries):
            self._places.setdefault(entry, []).append(place)

    def redirect(self, old: Block, new: Block) -> None:
        places = self._places.pop(old, [])
        self._places.setdefault(new, []).extend(places)
        for place in places:
            self.entries[place] = new


# Slots that every frame has
OUTGOING: Final = 0  # the arguments of calls, at the stack pointer
INCOMING: Final = 1  # the caller's OUTGOING
OUTGOING_SIZE: Final = 2  # no place at all: its address is the size of OUTGOING
FIRST_LOCAL: Final = 3


@final
class Slot:
    def __init__(self, size: int, alignment: int) -> None:
        self.size = size
        self.alignment = alignment
        self.offset = NONE
        """From the bottom of the frame, once that is laid out, if the slot is used."""
        self.is_scalable = False
        """Then its size and its offset are to be multiplied by vscale."""


@final
class Function:
    def __init__(self, name: str, label_prefix: str) -> None:
        self.name = name
        self.label_prefix = label_prefix
        self.label_count = 0
        self.blocks = [Block(0)]
        """A block's number is its index. The entry is first, and has no predecessors."""
        self.is_selected = False
        self.is_allocated = False
        self.is_checked = False
        self.optimize = True
        self.optimize_size = False
        self.calls_returns_twice = False
        self.is_naked = False
        self.interrupt_return: Step | None = None
        """Set for a handler of interrupts, which keeps every register."""

        self.statements: list[Statement] = []
        """Of inline assembly."""
        self.measure_statements: Callable[[], None] | None = None
        """Gives them their sizes, which depend on their registers."""

        self.describes_frame = False
        """It gets call frame information."""
        self.handlers: Handlers | None = None
        self.marks_spills = False
        self.has_lines = False
        self.bindings: list[tuple[str, Node]] = []
        """The values that variables of the source take."""
        self.variables: dict[int, list[str]] = {}
        """The same after selection, by virtual register."""

        self.variable_places: dict[str, tuple[str, int]] = {}
        """For the variables whose distances are known, their group and their offset in it."""

        self.node_count = 0
        self.constants: dict[int, Node] = {}
        self.pool: dict[tuple[int, int], str] = {}
        """By type and value, the labels of the constants that are loaded from memory."""

        self.register_types: list[int] = []
        self.allowed: list[int] = []
        """For each virtual register, the physical ones that it may get, as a bit set."""

        self.slots = [Slot(0, 1) for _ in range(FIRST_LOCAL)]
        self.exchange_slots: dict[int, int] = {}
        """By size, the slot through which a value gets from one kind of register to another."""
        self.spilled_arguments_size = 0
        """Bytes below INCOMING in which arguments that came in registers are stored."""
        self.moves_stack_pointer = False
        self.may_drop_frame_pointer = False
        """It moves the stack pointer only if it turns out to store scalable vectors."""
        self.keeps_frame_pointer = False
        self.abandons_frame = False
        """It returns with other values in the stack pointer and the saved registers."""
        self.frame_size = 0
        self.base_offset = 0
        """From the bottom of the frame to where the register points that reaches the slots."""
        self.saved_registers: list[tuple[int, int]] = []
        """With their offsets from the bottom of the frame."""

    def has_frame_pointer(self) -> bool:
        return self.moves_stack_pointer or self.keeps_frame_pointer

    def new_block(self) -> Block:
        block = Block(len(self.blocks))
        self.blocks.append(block)
        return block

    def set_blocks(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        for number, block in enumerate(blocks):
            block.number = number

    def numbered(self, node: Node) -> Node:
        self.node_count += 1
        node.number = self.node_count
        return node

    def new_slot(self, size: int, alignment: int) -> int:
        self.slots.append(Slot(size, alignment))
        return len(self.slots) - 1

    def release(self) -> None:
        """Free the blocks now: they refer to each other, and the cycle collector may be off."""
        for block in self.blocks:
            block.release()
        self.measure_statements = None

    def pooled_constant(self, type: int, value: int) -> str:
        return self.pool.setdefault((type, value), f"{self.label_prefix}c{len(self.pool)}")

    def new_register(self, type: int, allowed: int) -> int:
        self.register_types.append(type)
        self.allowed.append(allowed)
        return FIRST_VIRTUAL + len(self.allowed) - 1
