"""Intrinsics one lane at a time, and those that work on a vector as a whole."""

from typing import Final

from targetsmith.codegen.calls.outgoing import temporary
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.memory import load_value, store_value
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.shapes import flag
from targetsmith.codegen.translate import constrained
from targetsmith.codegen.translate.composites import lanes
from targetsmith.codegen.translate.intrinsics import compute_intrinsic, reduce
from targetsmith.codegen.translate.scalars import truth
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import types
from targetsmith.ir.values import Instruction, Metadata
from targetsmith.target import operations as op

_MASKED: Final = ("load", "store", "gather", "scatter", "expandload", "compressstore")


def compute_call(scope: Scope, call: Instruction, name: str) -> list[Node]:
    """Of an intrinsic that needs nothing of the function but its arguments."""
    b, results = scope.b, scope.scalars(call.type)
    operands = [each for each in call.operands[:-1] if not isinstance(each, Metadata)]
    if name.startswith("masked.") and name.removeprefix("masked.") in _MASKED:
        return _access_lanes(scope, call, name.removeprefix("masked."))
    if not results or any(not operand.type.sized for operand in operands):
        raise Unsupported(f"the intrinsic llvm.{name} is not supported")
    type = scope.type_of(results[0].type)
    if name.startswith("vector.") or name == "stepvector" or name == "get.active.lane.mask":
        return _compute_whole(b, name, type, len(results), [scope.flat(each) for each in operands])
    count = operands[0].type.count if operands and operands[0].type.kind == types.VECTOR else 1
    if name.startswith(constrained.PREFIX):
        name = name.removeprefix(constrained.PREFIX)
        said = next((each.text for each in call.operands if isinstance(each, Metadata)), "")
        return [
            constrained.compute_constrained(b, name, type, args, said)
            for args in lanes(scope, operands, count)
        ]
    by_lane = [compute_intrinsic(b, name, type, args) for args in lanes(scope, operands, count)]
    return [lane[index] for index in range(len(by_lane[0])) for lane in by_lane]


def _compute_whole(
    b: Builder, name: str, type: int, count: int, args: list[list[Node]]
) -> list[Node]:
    """`count` is that of the results."""
    kind, every = name.removeprefix("vector."), [node for arg in args for node in arg]
    if kind.startswith("reduce."):
        return [reduce(b, kind.removeprefix("reduce."), every)]
    if kind == "stepvector":
        return [b.constant(type, lane) for lane in range(count)]
    if kind == "get.active.lane.mask":
        left = b.binary(op.USUBSAT, every[1], every[0])
        return [flag(b, op.UGT, left, b.constant(left.type, lane), 1) for lane in range(count)]
    if kind == "reverse":
        return every[::-1]
    if kind.startswith("interleave"):
        return [arg[lane] for lane in range(len(args[0])) for arg in args]
    if kind.startswith("deinterleave") and kind[-1].isdecimal():
        return [node for first in range(int(kind[-1])) for node in every[first :: int(kind[-1])]]
    if kind in ("extract", "insert", "splice") and every[-1].op == op.CONSTANT:
        start = every[-1].value % len(args[0])
        if kind == "insert":
            return args[0][:start] + args[1] + args[0][start + len(args[1]) :]
        return every[start : start + count]
    raise Unsupported(f"the intrinsic llvm.{name} is not supported")


def _access_lanes(scope: Scope, call: Instruction, kind: str) -> list[Node]:
    """Each lane that the mask leaves out is read or written in a slot of the frame instead."""
    b, operands = scope.b, call.operands[:-1]
    stores = kind in ("store", "scatter", "compressstore")
    data, mask = (operands[0], operands[-1]) if stores else (operands[-1], operands[-2])
    place = int(stores)
    size = scope.layout.size(data.type.element)
    alignment = call.signature.parameters[place].alignment or 1
    if len(operands) == 4:  # as before LLVM 22
        alignment = max(1, scope.node(operands[place + 1]).value)
    alignment = min(alignment, size & -size)
    spare = temporary(b, size, alignment)
    addresses, results = scope.flat(operands[place]), []
    cursor = addresses[0]
    for lane, (value, is_on) in enumerate(zip(scope.flat(data), scope.flat(mask), strict=True)):
        wanted = addresses[lane] if kind in ("gather", "scatter") else cursor
        address = b.select_if(truth(b, is_on), wanted, spare)
        if stores:
            store_value(b, value, address, alignment)
        else:
            loaded = load_value(b, value.type, address, alignment)
            results.append(b.select_if(truth(b, is_on), loaded, value))
        is_packed = kind in ("expandload", "compressstore")
        step = b.resize(is_on, cursor.type) if is_packed else b.constant(cursor.type, 1)
        cursor = b.binary(op.ADD, cursor, b.by(op.MUL, step, size))
    return results
