"""The IR instructions on aggregates and vectors, done one scalar at a time."""

from math import lcm

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.memory import load_value, store_value
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.translate.scalars import compute
from targetsmith.codegen.translate.scope import Scope, is_composite
from targetsmith.ir import opcodes, types
from targetsmith.ir.values import Instruction, Value
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width


def compute_composite(scope: Scope, instruction: Instruction) -> list[Node]:
    code, operands = instruction.opcode, instruction.operands
    first = scope.flat(operands[0])
    if code == opcodes.EXTRACTVALUE:
        start = _position(scope, operands[0].type, instruction.indices)
        return first[start : start + len(scope.scalars(instruction.type))]
    if code == opcodes.INSERTVALUE:
        start = _position(scope, operands[0].type, instruction.indices)
        inserted = scope.flat(operands[1])
        return first[:start] + inserted + first[start + len(inserted) :]
    if code == opcodes.EXTRACTELEMENT:
        index, result = scope.node(operands[1]), first[0]
        for lane in range(1, len(first)):
            result = _if_lane(scope, index, lane, first[lane], result)
        return [result]
    if code == opcodes.INSERTELEMENT:
        value, index = scope.node(operands[1]), scope.node(operands[2])
        return [_if_lane(scope, index, lane, value, old) for lane, old in enumerate(first)]
    if code == opcodes.SHUFFLEVECTOR:
        both = first + scope.flat(operands[1])
        undefined = scope.b.undefined(first[0].type)
        return [undefined if lane < 0 else both[lane] for lane in instruction.indices]
    if code == opcodes.BITCAST:
        return _reinterpret(scope, first, instruction.type)
    return _compute_each(scope, instruction)


def _position(scope: Scope, type: types.Type, indices: list[int]) -> int:
    """How many scalars come before the member at these indices."""
    position = 0
    for index in indices:
        if type.kind == types.STRUCT:
            position += sum([len(scope.scalars(member)) for member in type.members[:index]])
            type = type.members[index]
        else:
            type = type.element
            position += index * len(scope.scalars(type))
    return position


def _if_lane(scope: Scope, index: Node, lane: int, yes: Node, no: Node) -> Node:
    if lane >> index.type:
        return no
    return scope.b.select(op.EQ, index, scope.b.constant(index.type, lane), yes, no)


def lanes(scope: Scope, operands: list[Value], count: int) -> list[list[Node]]:
    """For each lane, its part of each operand. A scalar operand is in every lane."""
    flat = [
        scope.flat(each) if is_composite(each.type) else [scope.node(each)] * count
        for each in operands
    ]
    return [[nodes[lane] for nodes in flat] for lane in range(count)]


def _compute_each(scope: Scope, instruction: Instruction) -> list[Node]:
    scalars = scope.scalars(instruction.type)
    results: list[Node] = []
    for lane, args in enumerate(lanes(scope, instruction.operands, len(scalars))):
        if instruction.opcode == opcodes.GETELEMENTPTR:
            results.append(scope.element_address(instruction, args))
        else:
            results.append(compute(scope.b, instruction, scope.type_of(scalars[lane].type), args))
    return results


def _reinterpret(scope: Scope, elements: list[Node], type: types.Type) -> list[Node]:
    """In the shortest runs of elements that make whole ones of the other type."""
    bits = bit_width(elements[0].type)
    run = lcm(bits, bit_width(scope.type_of(type.scalar))) // bits
    runs = [pack(scope, elements[at : at + run]) for at in range(0, len(elements), run)]
    return [element for whole in runs for element in unpack(scope, whole, type)]


def pack(scope: Scope, elements: list[Node]) -> Node:
    """The integer whose bytes in memory are those of a vector."""
    b, bits = scope.b, bit_width(elements[0].type)
    whole = b.constant(bits * len(elements), 0)
    for lane, element in enumerate(elements[::-1] if scope.layout.big_endian else elements):
        wide = b.resize(b.convert(op.BITCONVERT, element, bits), whole.type)
        whole = b.binary(op.OR, b.by(op.SHL, wide, lane * bits), whole)
    return whole


def unpack(scope: Scope, whole: Node, type: types.Type) -> list[Node]:
    b, element = scope.b, scope.type_of(type.scalar)
    bits = bit_width(element)
    parts = [b.resize(b.by(op.SRL, whole, shift), bits) for shift in range(0, whole.type, bits)]
    elements = [b.convert(op.BITCONVERT, part, element) for part in parts]
    return elements[::-1] if scope.layout.big_endian else elements


def _is_packed(scope: Scope, type: types.Type) -> bool:
    """Whether this is a vector whose elements lie closer than in an array."""
    if type.kind != types.VECTOR:
        return False
    return scope.layout.bits(type.element) != 8 * scope.layout.size(type.element)


def _alignment_at(alignment: int, offset: int) -> int:
    return min(alignment, offset & -offset) if offset else alignment


def _check_members(scope: Scope, type: types.Type) -> None:
    for member in type.members:
        if _is_packed(scope, member):
            raise Unsupported(f"an access to an aggregate that holds {member!r} is not supported")
        _check_members(scope, member)


def load_composite(scope: Scope, load: Instruction, volatile: bool) -> list[Node]:
    b, type, address = scope.b, load.type, scope.node(load.operands[0])
    if _is_packed(scope, type):
        whole = load_value(b, scope.layout.bits(type), address, load.alignment, volatile)
        return unpack(scope, whole, type)
    _check_members(scope, type)
    results: list[Node] = []
    for scalar in scope.scalars(type):
        place, alignment = (
            b.by(op.ADD, address, scalar.offset),
            _alignment_at(load.alignment, scalar.offset),
        )
        results.append(load_value(b, scope.type_of(scalar.type), place, alignment, volatile))
    return results


def store_composite(scope: Scope, store: Instruction) -> None:
    b, type = scope.b, store.operands[0].type
    nodes, address = scope.flat(store.operands[0]), scope.node(store.operands[1])
    if _is_packed(scope, type):
        store_value(b, pack(scope, nodes), address, store.alignment)
        return
    _check_members(scope, type)
    for scalar, node in zip(scope.scalars(type), nodes, strict=True):
        place = b.by(op.ADD, address, scalar.offset)
        store_value(b, node, place, _alignment_at(store.alignment, scalar.offset))
