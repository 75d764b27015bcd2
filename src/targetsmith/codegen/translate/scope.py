"""The nodes that stand for the values of one IR function.

An aggregate or a vector is the flat list of its scalars. A scalable vector counts as one of those.
"""

from typing import Final, final

from targetsmith.codegen.code_model import CodeModel
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import call_helper
from targetsmith.codegen.symbols import Symbols
from targetsmith.codegen.translate.scalars import compute
from targetsmith.ir import opcodes, types
from targetsmith.ir import values as ir
from targetsmith.ir.layout import DataLayout
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, bit_width, is_scalable, signed

MOST_SCALARS: Final = 1 << 16
"""In one value."""


def is_composite(type: types.Type) -> bool:
    return types.VECTOR <= type.kind <= types.STRUCT


@final
class Scalar:
    """A part of a composite type."""

    def __init__(self, type: types.Type, offset: int) -> None:
        self.type = type
        self.offset = offset


@final
class Scope:
    def __init__(
        self,
        b: Builder,
        source: ir.Function,
        layout: DataLayout,
        symbols: Symbols,
        model: CodeModel,
    ) -> None:
        self.b = b
        self.layout = layout
        self.symbols = symbols
        self._model = model
        self.nodes: list[Node | None] = [None] * source.value_count
        self._lists: dict[int, list[Node]] = {}
        self._addresses: dict[ir.Global, Node] = {}
        self._scalars: dict[types.Type, list[Scalar]] = {}
        self.use_counts = [0] * source.value_count
        self.address_uses = [0] * source.value_count
        """How many of a value's uses are as the address of a load, a store or another address."""
        for block in source.blocks:
            for instruction in block.instructions:
                self._count_uses(instruction)

    def _count_uses(self, instruction: ir.Instruction) -> None:
        for operand in instruction.operands:
            if operand.number >= 0:
                self.use_counts[operand.number] += 1
        code = instruction.opcode
        if code == opcodes.LOAD or code == opcodes.STORE or code == opcodes.GETELEMENTPTR:
            address = instruction.operands[1 if code == opcodes.STORE else 0]
            if address.number >= 0:
                self.address_uses[address.number] += 1

    def type_of(self, type: types.Type) -> int:
        if type.kind == types.INTEGER:
            return type.bits
        if type.kind == types.POINTER:
            return self.b.registers.pointer
        if type is types.F32 or type is types.F64 or type is types.F128 or type is types.F16:
            return -type.bits
        if type.scalable and self.holder(type):
            return self.holder(type)
        what = "scalable vector type" if type.scalable else "type"
        raise Unsupported(f"the {what} {type!r} is not supported")

    def holder(self, type: types.Type) -> int:
        """The type of the narrowest registers that hold a scalable vector, or else VOID."""
        if not type.scalable:
            return VOID
        bits = self.layout.bits(type)
        held = [each for each in self.b.registers.orders if is_scalable(each)]
        return min([each for each in held if bit_width(each) >= bits], key=bit_width, default=VOID)

    def scalars(self, type: types.Type) -> list[Scalar]:
        found = self._scalars.get(type)
        if found is None:
            found = self._scalars[type] = self._flatten(type)
        return found

    def _flatten(self, type: types.Type) -> list[Scalar]:
        if not is_composite(type):
            return [] if type.kind == types.VOID else [Scalar(type, 0)]
        if type.scalable:
            self.type_of(type)
            return [Scalar(type, 0)]
        if type.kind == types.STRUCT:
            members = list(zip(type.members, self.layout.field_offsets(type), strict=True))
            total = sum([len(self.scalars(member)) for member in type.members])
        else:
            total = type.count * len(self.scalars(type.element))
            size = self.layout.size(type.element)
            count = type.count if 0 < total <= MOST_SCALARS else 0
            members = [(type.element, index * size) for index in range(count)]
        if total > MOST_SCALARS:
            raise Unsupported(f"a value of more than {MOST_SCALARS} scalars is not supported")
        return [
            Scalar(inner.type, offset + inner.offset)
            for member, offset in members
            for inner in self.scalars(member)
        ]

    def node(self, value: ir.Value) -> Node:
        """The node of a scalar."""
        if value.number >= 0:
            node = self.nodes[value.number]
            assert node is not None
            return node
        b = self.b
        if isinstance(value, ir.ConstantInt):
            return b.constant(value.type.bits, value.value)
        if isinstance(value, ir.Global):
            return self._address(value)
        if isinstance(value, ir.ConstantExpression):
            return self._evaluate(value.instruction)[0]
        if isinstance(value, ir.BlockAddress):
            return b.symbol(self.symbols.taken_label(value.function, value.label))
        type = self.type_of(value.type)
        if isinstance(value, ir.Undefined):
            return b.undefined(type)
        return b.constant(type, value.bits if isinstance(value, ir.ConstantFloat) else 0)

    def _address(self, value: ir.Global) -> Node:
        node = self._addresses.get(value)
        if node is None:
            is_thread_local = self.symbols.is_thread_local(value)
            code = self._model.thread_leaf(value) if is_thread_local else self._model.leaf(value)
            node = self._addresses[value] = self.b.symbol(self.symbols.name(value), 0, code)
        if node.op == op.THREAD_INDEX:
            return call_helper(self.b, "__tls_get_addr", [node], node.type)
        return node

    def callee(self, value: ir.Value) -> Node:
        """A direct call needs no table: the linker sends it through a stub where it must."""
        node = self.node(value)
        return self.b.symbol(node.symbol) if node.op == op.GOT_SYMBOL else node

    def flat(self, value: ir.Value) -> list[Node]:
        """The nodes of any value. The list is not to be changed."""
        if not is_composite(value.type):
            return [self.node(value)]
        if value.number >= 0:
            return self._lists[value.number]
        scalars = self.scalars(value.type)
        if value.type.scalable and not isinstance(value, ir.Undefined):
            raise Unsupported(f"a constant of the scalable type {value.type!r} is not supported")
        if isinstance(value, ir.ConstantAggregate):
            return [node for element in value.elements for node in self.flat(element)]
        if isinstance(value, ir.ConstantBytes):
            return [self.b.constant(8, byte) for byte in value.data]
        if isinstance(value, ir.ConstantExpression):
            return self._evaluate(value.instruction)
        parts = [self.type_of(scalar.type) for scalar in scalars]
        if isinstance(value, ir.Undefined):
            return [self.b.undefined(part) for part in parts]
        if any(is_scalable(part) for part in parts):
            raise Unsupported(f"a constant of the scalable type {value.type!r} is not supported")
        return [self.b.constant(part, 0) for part in parts]

    def _evaluate(self, expression: ir.Instruction) -> list[Node]:
        from targetsmith.codegen.translate.composites import compute_composite

        if is_composite(expression.type) or is_composite(expression.operands[0].type):
            return compute_composite(self, expression)
        return [self.compute(expression)]

    def define(self, value: ir.Value, nodes: list[Node]) -> None:
        if is_composite(value.type):
            self._lists[value.number] = nodes
        elif nodes:
            self.nodes[value.number] = nodes[0]

    def compute(self, instruction: ir.Instruction) -> Node:
        """An instruction that only computes a scalar from scalars."""
        if instruction.opcode == opcodes.GETELEMENTPTR:
            return self.element_address(
                instruction, [self.node(each) for each in instruction.operands]
            )
        args = [self.node(operand) for operand in instruction.operands]
        return compute(self.b, instruction, self.type_of(instruction.type), args)

    def element_address(self, instruction: ir.Instruction, args: list[Node]) -> Node:
        """Constant offsets are gathered and added last, where an access can take them."""
        b, type, address, offset = self.b, instruction.element_type, args[0], 0
        number = instruction.number
        gathers = number >= 0 and self.address_uses[number] == self.use_counts[number]
        for position in range(1, len(args)):
            index = args[position]
            if position > 1:
                if type.kind == types.STRUCT:
                    offset += self.layout.field_offsets(type)[index.value]
                    type = type.members[index.value]
                    continue
                type = type.element
            size = self.layout.size(type)
            index = b.resize(index, address.type, op.SEXT)
            if index.op == op.CONSTANT:
                offset += index.value * size
                continue
            if gathers and self._has_near_offset(index, size):
                offset += index.args[1].value * size
                index = index.args[0]
            if gathers and self._has_near_offset(address, 1):
                offset += address.args[1].value
                address = address.args[0]
            address = b.binary(op.ADD, address, b.by(op.MUL, index, size))
        return b.by(op.ADD, address, signed(offset, address.type))

    def _has_near_offset(self, node: Node, scale: int) -> bool:
        if node.op != op.ADD or node.args[1].op != op.CONSTANT:
            return False
        return self.b.rules.is_near_offset(node.args[1].value * scale)
