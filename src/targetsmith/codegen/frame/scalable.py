"""The part of a frame whose size is a multiple of vscale, and so is known only at run time.

It lies between the fixed slots and the arguments of calls, like an object of variable size that the
prologue allocates. So the function has a frame pointer, from which the fixed slots and the call
frame information count as usual, and a scalable slot is so many times vscale below the fixed ones.
"""

from itertools import pairwise
from typing import final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.frame.sequences import Sequences, register_leaf
from targetsmith.codegen.function import OUTGOING_SIZE, Function, Slot
from targetsmith.codegen.graph.bits import exact_log2, trailing_zeros
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import FUSED, NO_NODES, Node
from targetsmith.codegen.select.constants import constant_leaf
from targetsmith.codegen.select.derived import BUILTIN
from targetsmith.codegen.select.rules import Rules
from targetsmith.ir.layout import align_up
from targetsmith.target import operations as op
from targetsmith.target.constraints import VectorScale
from targetsmith.target.model import NONE, Step
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.types import bit_width, is_scalable


def _declared(rules: Rules) -> VectorScale:
    scale = rules.target.constraints.scale
    if scale is None:
        raise Incomplete(
            "nothing says how wide a scalable vector is",
            "name the instruction that tells with a VectorScale record",
        )
    return scale


def _scale_rule(rules: Rules) -> int:
    step = _declared(rules).step
    root = Match(BUILTIN, rules.registers.pointer, step.instruction, (), NONE, None, (), False)
    steps = (Step(step.instruction, step.arguments[1:]),)
    return rules.number_of(Pattern((root,), steps, 0, NONE, 0, rules.target.place))


def vector_scale(b: Builder) -> Node:
    read = b.fused(_scale_rule(b.rules), b.registers.pointer, [])
    return b.by(op.SRL, read, exact_log2(_declared(b.rules).multiple))


@final
class ScalablePart:
    """The offset of a scalable slot is how many times vscale it starts below the fixed ones."""

    def __init__(
        self, function: Function, rules: Rules, slots: list[Slot], saved: list[int], lent: int
    ) -> None:
        """It adds slots for the `saved` registers, and for so many that the scavenger lends."""
        assert function.moves_stack_pointer
        self._function = function
        self._rules = rules
        self._registers = registers = rules.registers
        self._pointer = registers.pointer
        self._scale = _declared(rules)
        widest = max([each for each in registers.orders if is_scalable(each)], key=bit_width)
        self._saved = {register: self._slot_for(registers.types[register]) for register in saved}
        self.lending = [self._slot_for(widest) for _ in range(lent)]
        size = 0
        for slot in [*slots, *self._saved.values(), *self.lending]:
            size = slot.offset = align_up(size + slot.size, slot.alignment)
        self._size = align_up(size, max(1, rules.target.abi.stack_alignment // self._scale.least))

    def _slot_for(self, type: int) -> Slot:
        return Slot(bit_width(type) // 8, self._registers.spill_alignment(type))

    def enter(self, sequences: Sequences) -> None:
        stack_pointer = self._registers.stack_pointer
        sequences.select(self._below(stack_pointer, self._size), stack_pointer)
        for register, slot in self._saved.items():
            self.transfer(sequences, op.STORE, register, slot)

    def leave(self, sequences: Sequences) -> None:
        for register, slot in self._saved.items():
            self.transfer(sequences, op.LOAD, register, slot)

    def transfer(self, sequences: Sequences, code: int, register: int, slot: Slot) -> None:
        type = self._registers.types[register]
        base, offset = self.locate(sequences, slot, 0)
        sequences.access(code, register, type, bit_width(type), base, offset)

    def locate(self, sequences: Sequences, slot: Slot, offset: int) -> tuple[int, int]:
        """A place in a slot, as a new temporary and a distance from where that points."""
        function, registers = self._function, self._registers
        base = function.new_register(self._pointer, registers.allowed[self._pointer])
        sequences.select(self._below(registers.frame_pointer, slot.offset), base)
        return base, function.slots[OUTGOING_SIZE].offset - function.base_offset + offset

    def _below(self, register: int, count: int) -> Node:
        leaf = register_leaf(register, self._pointer)
        return Node(op.SUB, self._pointer, [leaf, self._times_scale(count)])

    def _times_scale(self, count: int) -> Node:
        """By a multiplication only where shifts and additions would be many."""
        pointer, zeros = self._pointer, trailing_zeros(count)
        unit = Node(FUSED, pointer, NO_NODES)
        unit.value = _scale_rule(self._rules)
        odd, product = count >> zeros, unit
        if odd.bit_count() > 2 and self._rules.has(op.MUL, pointer, pointer):
            product = Node(op.MUL, pointer, [unit, constant_leaf(pointer, odd)])
        else:
            bits = [bit for bit in range(odd.bit_length() - 1, -1, -1) if odd >> bit & 1]
            for higher, lower in pairwise(bits):
                product = Node(op.ADD, pointer, [self._shifted(product, higher - lower), unit])
        return self._shifted(product, zeros - exact_log2(self._scale.multiple))

    def _shifted(self, value: Node, left: int) -> Node:
        amount = constant_leaf(self._pointer, abs(left))
        return (
            Node(op.SHL if left > 0 else op.SRL, self._pointer, [value, amount]) if left else value
        )
