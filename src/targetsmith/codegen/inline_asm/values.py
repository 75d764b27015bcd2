"""Operands as what their registers hold, and back.

A value is here the flat list of its scalars, or one node of a vector type. It gets into a vector
register, and out of one, through a slot as wide as the register: that needs no instruction but the
load and the store, and leaves alone whatever state says how long vectors are.
"""

from typing import final

from targetsmith.codegen.allocate.moves import spill_slot
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.frame.scalable import vector_scale
from targetsmith.codegen.graph.loop import CountedLoop
from targetsmith.codegen.graph.memory import copy_inline, load_value, store_value
from targetsmith.codegen.graph.node import HELD, Node
from targetsmith.codegen.translate.composites import pack, unpack
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import types
from targetsmith.target import operations as op
from targetsmith.target.types import VOID, bit_width, is_scalable, is_vector, unsigned


def holder_of(value: list[Node]) -> int:
    """The vector type that a value has, or VOID if it is scalars."""
    return value[0].type if value and is_vector(value[0].type) else VOID


@final
class Values:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._b = scope.b
        self._slots: dict[int, int] = {}

    # Registers

    def to_registers(
        self, value: list[Node], type: types.Type, part: int, count: int
    ) -> list[Node]:
        """The parts are in the order of memory."""
        b = self._b
        if all(node.op == op.UNDEF for node in value):
            return [b.undefined(part) for _ in range(count)]
        if is_vector(part):
            return self.convert(value, type, part)
        value = self.convert(value, type, VOID)
        if len(value) == count == 1 and value[0].type == part:
            return value
        bits, width = self._as_integer(value, type), bit_width(part)
        whole = self._widen(bits, width * count)
        if part < value[0].type < 0:  # a float in the register of a wider one looks like a NaN
            whole = b.by(op.OR, whole, -1 << bits.type)
        parts = [b.resize(b.by(op.SRL, whole, n * width), width) for n in range(count)]
        parts = [b.convert(op.BITCONVERT, each, part) for each in parts]
        return parts[::-1] if self._scope.layout.big_endian else parts

    def _widen(self, bits: Node, width: int) -> Node:
        """As far as it costs nothing, a value is extended as compiled code would keep it."""
        b = self._b
        if bits.type in b.rules.narrow_widths:
            return b.resize(bits, width, op.SEXT)
        if bits.op == op.CONSTANT:
            return b.constant(width, unsigned(bits.value, bits.type))
        return b.resize(bits, width, op.ZEXT if bits.type == 1 else op.ANYEXT)

    def from_registers(self, parts: list[Node], type: types.Type) -> list[Node]:
        if is_vector(parts[0].type):
            return parts
        is_scalar = type.kind <= types.POINTER
        if is_scalar and len(parts) == 1 and parts[0].type == self._scope.type_of(type):
            return parts
        whole = parts[0] if len(parts) == 1 and parts[0].type > 0 else pack(self._scope, parts)
        return self._from_integer(self._b.resize(whole, self._scope.layout.bits(type)), type)

    def _as_integer(self, value: list[Node], type: types.Type) -> Node:
        if type.kind > types.VECTOR:
            raise Unsupported(f"an operand of the type {type!r} is not supported")
        if len(value) == 1:
            return self._b.convert(op.BITCONVERT, value[0], bit_width(value[0].type))
        return pack(self._scope, value)

    def _from_integer(self, whole: Node, type: types.Type) -> list[Node]:
        if type.kind == types.VECTOR:
            return unpack(self._scope, whole, type)
        return [self._b.convert(op.BITCONVERT, whole, self._scope.type_of(type))]

    def convert(self, value: list[Node], type: types.Type, holder: int) -> list[Node]:
        """To a vector register of this type, or to scalars if that is VOID."""
        source = holder_of(value)
        if source == holder:
            return value
        if holder != VOID and all(node.op == op.UNDEF for node in value):
            return [self._b.undefined(holder)]
        if source != VOID and holder != VOID and type.scalable:
            address = self._staging(max(source, holder, key=bit_width))
        elif source != VOID and holder != VOID:
            return self.convert(self.convert(value, type, VOID), type, holder)
        else:
            address = self._staging(source or holder)
        alignment = self._b.rules.access_alignment
        if source == VOID:
            self.store(value, type, address, alignment)
        else:
            self.store_register(value[0], address)
        if holder == VOID:
            return self.load(type, VOID, address, alignment)
        return [self.load_register(holder, address)]

    # Memory

    def load_register(self, holder: int, address: Node, volatile: bool = False) -> Node:
        return self._b.load(op.LOAD, holder, bit_width(holder), address, volatile)

    def store_register(self, value: Node, address: Node) -> None:
        self._b.store(value, bit_width(value.type), address)

    def load(
        self, type: types.Type, holder: int, address: Node, alignment: int, volatile: bool = False
    ) -> list[Node]:
        """No byte beyond the value is read."""
        b = self._b
        if holder == VOID:
            if not self._is_by_lanes(type):
                whole = load_value(b, self._scope.layout.bits(type), address, alignment, volatile)
                return self._from_integer(whole, type)
            return [
                load_value(b, self._scope.type_of(type.scalar), place, aligned, volatile)
                for place, aligned in self._lanes(type, address, alignment)
            ]
        if not self._fills(type, holder, address, alignment):
            source, address = address, self._staging(holder)
            self._copy(address, source, type, alignment)
        return [self.load_register(holder, address, volatile)]

    def store(self, value: list[Node], type: types.Type, address: Node, alignment: int) -> None:
        holder = holder_of(value)
        if holder == VOID and not self._is_by_lanes(type):
            store_value(self._b, self._as_integer(value, type), address, alignment)
        elif holder == VOID:
            for index, (place, aligned) in enumerate(self._lanes(type, address, alignment)):
                store_value(self._b, value[index], place, aligned)
        elif self._fills(type, holder, address, alignment):
            self.store_register(value[0], address)
        else:
            staging = self._staging(holder)
            self.store_register(value[0], staging)
            self._copy(address, staging, type, alignment)

    def _is_by_lanes(self, type: types.Type) -> bool:
        layout = self._scope.layout
        is_packed = layout.bits(type.scalar) != 8 * layout.size(type.scalar)
        return type.kind <= types.VECTOR and not is_packed

    def _lanes(self, type: types.Type, address: Node, alignment: int) -> list[tuple[Node, int]]:
        """The address and the alignment of each."""
        size = self._scope.layout.size(type.scalar)
        return [
            (self._b.by(op.ADD, address, n * size), min(alignment, size) if n else alignment)
            for n in range(max(type.count, 1))
        ]

    def _fills(self, type: types.Type, holder: int, address: Node, alignment: int) -> bool:
        """Whether the whole register can be loaded and stored there."""
        if type.scalable and address.op == op.FRAME and not address.value:
            slot = self._b.function.slots[address.detail]
            if slot.is_scalable and 8 * slot.size >= bit_width(holder):
                return True
        if type.scalable != is_scalable(holder) or self._scope.layout.bits(type) < bit_width(
            holder
        ):
            return False
        return type.scalable or alignment >= self._b.rules.access_alignment

    def _staging(self, holder: int) -> Node:
        b = self._b
        if holder not in self._slots:
            self._slots[holder] = spill_slot(b.function, b.registers, holder)
        address = b.frame(self._slots[holder])
        if is_scalable(holder):  # found once for all the accesses, since that takes a while
            return b.place(Node(HELD, address.type, [address]))
        return address

    def _copy(self, target: Node, source: Node, type: types.Type, alignment: int) -> None:
        b, layout = self._b, self._scope.layout
        if not type.scalable:
            alignment = min(alignment, b.rules.access_alignment)
            copy_inline(b, target, source, layout.store_size(type), alignment)
            return
        bits = b.by(op.MUL, vector_scale(b), layout.bits(type))
        loop = CountedLoop(b, b.by(op.SRL, b.by(op.ADD, bits, 7), 3), [target, source])
        b.store(b.load(op.LOAD, 8, 8, loop.values[1]), 8, loop.values[0])
        loop.close([b.by(op.ADD, each, 1) for each in loop.values])

    def require_transfers(self, holder: int) -> None:
        """Values of a vector type get nowhere without a store."""
        rules, bits = self._b.rules, bit_width(holder)
        if not rules.has_pattern(op.STORE, VOID, holder, bits):
            group = next(each for each in rules.target.classes if holder in each.types)
            raise Incomplete(
                f"cannot spill the class {group.name}: no instruction stores its {bits} bits",
                "its values are stored at -O0, across calls, and on their way to other registers",
                f"add one with: let Pattern = [(store {group.name}:$value, ADDRESS)];",
                place=group.place,
            )
