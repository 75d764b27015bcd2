"""Calls to functions and to builtins."""

from targetsmith.codegen.calls import convention
from targetsmith.codegen.calls.convention import Passed
from targetsmith.codegen.calls.outgoing import Call
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.translate.scope import Scope
from targetsmith.codegen.translate.signatures import check_convention, passed_as
from targetsmith.ir import opcodes
from targetsmith.ir import values as ir
from targetsmith.target import operations as op
from targetsmith.target.types import VOID


def prepare_call(scope: Scope, call: ir.Instruction) -> Call:
    signature, callee = call.signature, call.operands[-1]
    check_convention(signature)
    declared = signature
    if isinstance(callee, ir.Function) and callee.signature.type is signature.type:
        declared = callee.signature
    if "returns_twice" in signature.attributes or "returns_twice" in declared.attributes:
        scope.b.function.calls_returns_twice = True
    named = len(signature.type.members) - 1
    facts = convention.VARIADIC if signature.type.variadic else 0
    arguments: list[Passed] = []
    values: list[Node] = []
    for index in range(len(call.operands) - 1):
        operand, attributes = call.operands[index], signature.parameters[index]
        if index < named:
            attributes = _stronger(attributes, declared.parameters[index])
        own = facts if index < named else facts | convention.UNNAMED
        arguments += passed_as(scope, operand.type, attributes, own)
        values += scope.flat(operand)
    results = passed_as(scope, call.type, _stronger(signature.result, declared.result), 0)
    return Call(scope.b, arguments, values, results)


def _stronger(at_call: ir.Attributes, declared: ir.Attributes) -> ir.Attributes:
    """A call need not repeat what its callee says."""
    passing = opcodes.SIGNEXT | opcodes.ZEROEXT | opcodes.INREG | opcodes.BYVAL | opcodes.SRET
    return at_call if at_call.flags & passing else declared


def is_in_tail_position(call: ir.Instruction, following: ir.Instruction) -> bool:
    """Whether all that is left to do is to return the call's result, or nothing."""
    result: ir.Value = call
    if following.opcode == opcodes.BR and not following.operands:
        rest = following.blocks[0].instructions
        first = rest[0]
        if len(rest) == 2 and first.opcode == opcodes.PHI:
            if first.operands[first.blocks.index(call.block)] is not call:
                return False
            result = first
        elif len(rest) != 1:
            return False
        following = rest[-1]
    return following.opcode == opcodes.RET and all(each is result for each in following.operands)


def call_builtin(scope: Scope, call: ir.Instruction, name: str) -> list[Node]:
    b = scope.b
    number = b.rules.builtins[name]
    shape = b.rules.rule(number).root
    args = [node for operand in call.operands[:-1] for node in scope.flat(operand)]
    results = [scope.type_of(scalar.type) for scalar in scope.scalars(call.type)]
    if len(args) != len(shape.children) or len(results) != int(shape.type != VOID):
        raise Unsupported(f"this call does not match the builtin {name}")
    for index, leaf in enumerate(shape.children):
        if (args[index].type < 0 or leaf.type < 0) and args[index].type != leaf.type:
            raise Unsupported(f"argument {index + 1} of {name} has the wrong type")
        args[index] = b.resize(args[index], leaf.type, op.SEXT)
        if not leaf.matches_leaf(args[index]):
            raise Unsupported(
                f"argument {index + 1} of {name} must be a constant that its field holds"
            )
    node = b.fused(number, shape.type, args, has_effect=True)
    return [b.resize(node, type) for type in results]
