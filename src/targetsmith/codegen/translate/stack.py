"""Objects on the stack."""

from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.function import OUTGOING_SIZE
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.model import NONE


def allocate_fixed(b: Builder, size: int, alignment: int) -> Node:
    """An object that is aligned beyond the stack gets a larger slot, and its place within it."""
    if size >> b.registers.pointer - 1:
        raise Unsupported(f"an object of {size} bytes does not fit in the address space")
    stack_alignment = b.rules.target.abi.stack_alignment
    if alignment <= stack_alignment:
        return b.frame(b.function.new_slot(size, alignment))
    slack = alignment - stack_alignment
    slot = b.function.new_slot(size + slack, stack_alignment)
    return b.by(op.AND, b.frame(slot, slack), -alignment)


def allocate_dynamic(b: Builder, size: Node, alignment: int) -> Node:
    """The arguments of calls move down with the stack pointer, so the object lies above them."""
    outgoing = b.frame(OUTGOING_SIZE)
    start = b.binary(op.SUB, b.binary(op.ADD, read_stack_pointer(b), outgoing), size)
    start = b.by(op.AND, start, -max(alignment, b.rules.target.abi.stack_alignment))
    write_stack_pointer(b, b.binary(op.SUB, start, outgoing))
    return start


def read_stack_pointer(b: Builder) -> Node:
    return b.read(b.registers.stack_pointer, b.registers.pointer)


def write_stack_pointer(b: Builder, value: Node) -> None:
    if b.registers.frame_pointer == NONE:
        raise Incomplete(
            "the ABI has no FramePointer", "one is needed for objects of variable size on the stack"
        )
    b.function.moves_stack_pointer = True
    b.write(b.registers.stack_pointer, value)
