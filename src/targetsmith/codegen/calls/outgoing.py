"""The caller's side of a call."""

from typing import final

from targetsmith.codegen.allocate.moves import spill_slot
from targetsmith.codegen.calls.convention import (
    BY_VALUE,
    POINTER,
    RESULT_ADDRESS,
    VARIADIC,
    Assigner,
    Passed,
)
from targetsmith.codegen.calls.lanes import group_lanes
from targetsmith.codegen.calls.parts import put_together, take_apart
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.function import OUTGOING, Block
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.memory import copy_inline, load_value, store_value
from targetsmith.codegen.graph.node import Node
from targetsmith.ir.layout import align_up
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID, bit_width, is_scalable


def natural_size(type: int) -> int:
    """The bytes of a copy of a value: its own, rounded up to a power of two."""
    return 1 << ((bit_width(type) + 7) // 8 - 1).bit_length()


def argument_assigner(b: Builder) -> Assigner:
    target = b.rules.target
    return Assigner(target.abi.arguments, b.registers, target.big_endian, target.abi.home_area)


def results_fit(b: Builder, results: list[Passed]) -> bool:
    """Place results in registers. If they do not all fit, they go through memory instead."""
    target = b.rules.target
    assigner = Assigner(target.abi.results, b.registers, target.big_endian)
    has_scalable = any(is_scalable(result.type) for result in results)
    for result in results:
        if is_scalable(result.type):
            assigner.require(result)
        if not (is_scalable(result.type) or assigner.assign(result)) or result.is_indirect:
            if has_scalable:
                raise Unsupported("a result with scalable vectors must fit in registers")
            return False
        assigner.earlier_parts += len(result.locations)
    return assigner.stack_size == 0


def result_offsets(results: list[Passed]) -> list[int]:
    """Where results that go through memory lie, and last their total size."""
    offsets: list[int] = []
    end = 0
    for result in results:
        offsets.append(align_up(end, result.alignment))
        end = offsets[-1] + natural_size(result.type)
    return [*offsets, end]


def result_address(b: Builder, facts: int) -> Passed:
    pointer = b.registers.pointer
    return Passed(pointer, POINTER | RESULT_ADDRESS | facts & VARIADIC, pointer // 8)


def temporary(b: Builder, size: int, alignment: int) -> Node:
    return b.frame(b.function.new_slot(size, min(alignment, b.rules.target.abi.stack_alignment)))


@final
class Call:
    """Making one places the arguments and the results. `emit` or `emit_tail` then builds it."""

    def __init__(
        self, b: Builder, arguments: list[Passed], values: list[Node], results: list[Passed]
    ) -> None:
        self._b = b
        self._results = results
        self._result_area: Node | None = None
        if not results_fit(b, results):
            alignment = max([result.alignment for result in results])
            self._result_area = temporary(b, result_offsets(results)[-1], alignment)
            arguments = [result_address(b, arguments[0].facts if arguments else 0), *arguments]
            values = [self._result_area, *values]
        groups = group_lanes(b, arguments, argument_assigner)
        self._arguments = [group.whole for group in groups]
        self._values = [group.join(b, values) for group in groups]
        assigner = argument_assigner(b)
        for argument in self._arguments:
            assigner.require(argument)
        self._stack_size = assigner.stack_size

    def needs_frame(self) -> bool:
        """Whether the callee will read or write memory of ours."""
        if self._result_area is not None or self._stack_size > self._b.rules.target.abi.home_area:
            return True
        return any(each.is_indirect or each.facts & BY_VALUE for each in self._arguments)

    def emit(self, callee: Node, landing: Block | None = None) -> list[Node]:
        """`landing` is where an exception goes."""
        b = self._b
        outgoing = b.function.slots[OUTGOING]
        outgoing.size = max(outgoing.size, self._stack_size)
        call = self._transfer(op.CALL, callee)
        b.call(call, landing)
        results, area = self._results, self._result_area
        if area is not None:
            offsets = result_offsets(results)
            return [
                load_value(b, each.type, b.by(op.ADD, area, offsets[index]), each.alignment)
                for index, each in enumerate(results)
            ]
        parts = [[b.read(at.register, at.type) for at in each.locations] for each in results]
        return [put_together(b, parts[index], each) for index, each in enumerate(results)]

    def emit_tail(self, callee: Node) -> None:
        self._b.add(self._transfer(op.TAIL_CALL, callee))

    def _transfer(self, code: int, callee: Node) -> Node:
        """Everything that could itself need a call is built before the first argument is stored."""
        b = self._b
        parts = [self._parts(each, self._values[i]) for i, each in enumerate(self._arguments)]
        call = Node(code, VOID, [callee])
        call.registers = []
        for index, argument in enumerate(self._arguments):
            if argument.copy_offset != NONE:
                self._copy_to_stack(argument, self._values[index])
            for location, part in zip(argument.locations, parts[index], strict=True):
                if location.register == NONE:
                    b.store(part, bit_width(part.type), b.frame(OUTGOING, location.offset))
                else:
                    call.args.append(part)
                    call.registers.append(location.register)
        return call

    def _parts(self, argument: Passed, value: Node) -> list[Node]:
        b = self._b
        if argument.copy_offset != NONE:
            if not argument.locations:
                return []
            word = b.registers.word
            size = len(argument.locations) * word // 8
            staging = temporary(b, size, word // 8)
            copy_inline(b, staging, value, min(size, argument.size), argument.alignment)
            return [
                b.load(op.LOAD, word, word, b.by(op.ADD, staging, offset))
                for offset in range(0, size, word // 8)
            ]
        if argument.facts & BY_VALUE:
            address = temporary(b, argument.size, argument.alignment)
            copy_inline(b, address, value, argument.size, argument.alignment)
            return take_apart(b, address, argument)
        if argument.is_indirect and is_scalable(value.type):
            address = b.frame(spill_slot(b.function, b.registers, value.type))
            b.store(value, bit_width(value.type), address)
            return [address]
        if argument.is_indirect:
            size = natural_size(value.type)
            address = temporary(b, size, size)
            store_value(b, value, address, size)
            return [address]
        return take_apart(b, value, argument)

    def _copy_to_stack(self, argument: Passed, source: Node) -> None:
        b = self._b
        done = len(argument.locations) * b.registers.word // 8
        if argument.size > done:
            destination = b.frame(OUTGOING, argument.copy_offset)
            rest = b.by(op.ADD, source, done)
            copy_inline(b, destination, rest, argument.size - done, argument.alignment)
