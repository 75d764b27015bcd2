"""Objects on the stack."""

from typing import Final

from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.function import INCOMING, OUTGOING_SIZE
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.model import NONE

DEEPEST_FRAME: Final = 1024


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


def frame_address(b: Builder, depth: Node) -> Node:
    """Of the function so many calls up. Those in between must keep their frame pointers."""
    pointer, has_record = b.registers.pointer, b.rules.target.abi.has_frame_record
    if depth.op != op.CONSTANT or not 0 <= depth.value <= DEEPEST_FRAME:
        raise Unsupported(f"the depth of a frame must be a constant from 0 to {DEEPEST_FRAME}")
    if not has_record:
        if depth.value:
            raise Unsupported("an outer frame cannot be found, as the ABI has no frame records")
        return b.frame(INCOMING)
    b.function.keeps_frame_pointer = True
    address = _as_pointer(b, b.read(b.registers.frame_pointer, pointer))
    for _ in range(depth.value):
        saved = b.load(op.LOAD, pointer, pointer, b.by(op.ADD, address, -2 * pointer // 8))
        address = _as_pointer(b, saved)
    return address


def return_address(b: Builder, depth: Node) -> Node:
    """Of an outer frame."""
    pointer = b.registers.pointer
    return b.load(op.LOAD, pointer, pointer, b.by(op.ADD, frame_address(b, depth), -pointer // 8))


def read_stack_pointer(b: Builder) -> Node:
    return _as_pointer(b, b.read(b.registers.stack_pointer, b.registers.pointer))


def write_stack_pointer(b: Builder, value: Node) -> None:
    require_frame_pointer(b)
    b.write(b.registers.stack_pointer, as_address(b, value))


def _as_pointer(b: Builder, address: Node) -> Node:
    return b.by(op.SHL, address, b.rules.unit_shift)


def as_address(b: Builder, pointer: Node) -> Node:
    """As the stack pointer holds it, where data is addressed in words."""
    return b.by(op.SRL, pointer, b.rules.unit_shift)


def require_frame_pointer(b: Builder) -> None:
    if b.registers.frame_pointer == NONE:
        raise Incomplete(
            "the ABI has no FramePointer", "one is needed for objects of variable size on the stack"
        )
    b.function.moves_stack_pointer = True
