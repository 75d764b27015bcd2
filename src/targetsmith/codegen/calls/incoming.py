"""The callee's side of a call: parameters, variadic arguments and the return."""

from typing import final

from targetsmith.codegen.calls.convention import (
    RESULT_ADDRESS,
    SIGN_EXTENDED,
    UNNAMED,
    VARIADIC,
    ZERO_EXTENDED,
    Location,
    Passed,
)
from targetsmith.codegen.calls.lanes import group_lanes
from targetsmith.codegen.calls.outgoing import (
    argument_assigner,
    result_address,
    result_offsets,
    results_fit,
)
from targetsmith.codegen.calls.parts import put_together, take_apart
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.function import INCOMING
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.memory import load_value, store_value
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID, bit_width, is_scalable


@final
class Entry:
    """Making one reads the parameters, in the entry block."""

    def __init__(
        self, b: Builder, parameters: list[Passed], results: list[Passed], reads_variadic: bool
    ) -> None:
        self._b = b
        self.results = results
        self.returns_in_memory = not results_fit(b, results)
        if self.returns_in_memory:
            parameters = [result_address(b, parameters[0].facts if parameters else 0), *parameters]
        groups = group_lanes(b, parameters, argument_assigner)
        parameters = [group.whole for group in groups]
        assigner = argument_assigner(b)
        for parameter in parameters:
            assigner.require(parameter)
        candidates = b.rules.target.abi.variadic_registers if reads_variadic else ()
        unnamed = [register for register in candidates if assigner.is_free(register)]

        # Registers are read before anything else can need them.
        word = b.registers.word
        parts = [[self._read(location) for location in each.locations] for each in parameters]
        spare = [b.read(register, word) for register in unnamed]
        link = b.registers.return_address
        self._link = None if link == NONE else b.read(link, b.registers.pointer)
        self.first_unnamed = self._spill(spare) if spare else assigner.stack_size
        """Where the variadic arguments start, as an offset into INCOMING."""
        wholes = [self._parameter(each, parts[i]) for i, each in enumerate(parameters)]
        self.values = [lane for i, group in enumerate(groups) for lane in group.split(b, wholes[i])]
        self.returned_address: Node | None = None
        """Of a result in memory, where the ABI wants it handed back."""
        if b.rules.target.abi.returns_result_address and (self.returns_in_memory or not results):
            for index, parameter in enumerate(parameters):
                if parameter.facts & RESULT_ADDRESS:
                    self.returned_address = wholes[index]
        self._result_area = self.values.pop(0) if self.returns_in_memory else None

    def _read(self, location: Location) -> Node:
        b, type = self._b, location.type
        if location.register != NONE:
            return b.read(location.register, type)
        return b.undefined(type)

    def _spill(self, words: list[Node], following: int = 0) -> int:
        """Store registers so that they continue in the stack arguments, and say where they start.

        `following` counts the argument registers after these.
        """
        b = self._b
        abi, size = b.rules.target.abi, b.registers.word // 8
        start = abi.home_area - (len(words) + following) * size
        if start < 0 and b.registers.pushed_bytes:
            raise Incomplete(
                "the return address lies between the stack arguments and those in registers",
                "pass variadic and by-value arguments on the stack, or give the ABI a HomeArea",
            )
        b.function.spilled_arguments_size = max(b.function.spilled_arguments_size, -start)
        for index, word in enumerate(words):
            b.store(word, word.type, b.frame(INCOMING, start + index * size))
        return start

    def _parameter(self, parameter: Passed, parts: list[Node]) -> Node:
        b = self._b
        if parameter.copy_offset != NONE:
            if not parts:
                return b.frame(INCOMING, parameter.copy_offset)
            return b.frame(INCOMING, self._spill(parts, parameter.registers_after))
        for index, location in enumerate(parameter.locations):
            if location.register == NONE:
                address = b.frame(INCOMING, location.offset)
                parts[index] = b.load(op.LOAD, location.type, bit_width(location.type), address)
        if parameter.is_indirect and is_scalable(parameter.type):
            return b.load(op.LOAD, parameter.type, bit_width(parameter.type), parts[0])
        if parameter.is_indirect:
            return load_value(b, parameter.type, parts[0], parameter.alignment)
        return put_together(b, parts, parameter)

    def return_address(self) -> Node:
        b, pointer = self._b, self._b.registers.pointer
        if b.rules.target.abi.has_return_stack:
            raise Unsupported("the return address cannot be read from the hardware's own stack")
        return self._link or b.load(op.LOAD, pointer, pointer, b.frame(INCOMING, -pointer // 8))

    def emit_return(self, values: list[Node]) -> None:
        """A result that is poison needs no values. One that is undefined is still extended."""
        b, area = self._b, self._result_area
        exit = Node(op.RETURN, VOID, [])
        exit.registers = []
        offsets = result_offsets(self.results)
        for index, result in enumerate(self.results[: len(values)]):
            if area is not None:
                store_value(b, values[index], b.by(op.ADD, area, offsets[index]), result.alignment)
            elif values[index].op != op.UNDEF or result.facts & (SIGN_EXTENDED | ZERO_EXTENDED):
                exit.args += take_apart(b, values[index], result)
                exit.registers += [location.register for location in result.locations]
        if self.returned_address is not None:
            address = result_address(b, 0)
            if results_fit(b, [address]):
                exit.args += take_apart(b, self.returned_address, address)
                exit.registers += [location.register for location in address.locations]
        b.add(exit)


def next_variadic(b: Builder, list_address: Node, value: Passed) -> Node:
    """`va_arg` on a list that is one pointer: step over what the convention does on the stack."""
    pointer = b.registers.pointer
    value.facts |= UNNAMED | VARIADIC
    assigner = argument_assigner(b)
    assigner.take_all()
    assigner.stack_size = 1  # so that the first offset shows the alignment
    assigner.require(value)
    first = value.locations[0].offset
    alignment = 1 << first.bit_length() - 1
    cursor = b.load(op.LOAD, pointer, pointer, list_address)
    if alignment > pointer // 8:
        cursor = b.by(op.AND, b.by(op.ADD, cursor, alignment - 1), -alignment)
    b.store(b.by(op.ADD, cursor, assigner.stack_size - alignment), pointer, list_address)
    parts = [
        b.load(op.LOAD, at.type, bit_width(at.type), b.by(op.ADD, cursor, at.offset - alignment))
        for at in value.locations
    ]
    if value.is_indirect:
        return load_value(b, value.type, parts[0], value.alignment)
    return put_together(b, parts, value)
