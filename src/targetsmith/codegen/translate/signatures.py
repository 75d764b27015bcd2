"""IR values as the scalars that a calling convention places."""

from typing import Final

from targetsmith.codegen.calls import convention
from targetsmith.codegen.calls.convention import Passed
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import opcodes, types
from targetsmith.ir.values import NO_SIGNATURE, Attributes, Function, Instruction, Signature
from targetsmith.target.selection import ABI

_FACTS: Final = (
    (opcodes.SIGNEXT, convention.SIGN_EXTENDED),
    (opcodes.ZEROEXT, convention.ZERO_EXTENDED),
    (opcodes.INREG, convention.IN_REGISTER),
    (opcodes.SRET, convention.RESULT_ADDRESS),
    (opcodes.NEST, convention.NESTED),
)
_CONVENTIONS: Final = ("ccc", "fastcc", "coldcc")
"""All of them are the ABI's."""


def check_convention(signature: Signature) -> None:
    if signature.convention not in _CONVENTIONS:
        raise Unsupported(f"the calling convention {signature.convention} is not supported")


def check_soft_float(source: Function, abi: ABI) -> None:
    """Code that was made for hard float would look for its floats in other registers."""
    attributes = source.signature.attributes
    is_hard = "target-features" in attributes and attributes.get("use-soft-float") != "true"
    if not abi.needs_soft_float or not is_hard:
        return
    calls = [each for block in source.blocks for each in block.instructions if _is_call(each)]
    if _has_float(source.signature.type) or any(_has_float(each.signature.type) for each in calls):
        raise Unsupported(
            f"'{source.name}' passes floats as for hard float, which the ABI '{abi.name}' "
            "does not: compile it with -msoft-float"
        )


def _is_call(instruction: Instruction) -> bool:
    if instruction.signature is NO_SIGNATURE:
        return False
    callee = instruction.operands[-1]
    return not (isinstance(callee, Function) and callee.intrinsic)


def _has_float(type: types.Type) -> bool:
    return type.kind == types.FLOAT or any(_has_float(member) for member in type.members)


def passed_as(scope: Scope, type: types.Type, attributes: Attributes, facts: int) -> list[Passed]:
    flags, layout = attributes.flags, scope.layout
    if flags & (opcodes.INALLOCA | opcodes.PREALLOCATED):
        raise Unsupported("inalloca and preallocated arguments are not supported")
    if flags & opcodes.BYVAL:
        alignment = attributes.alignment or layout.alignment(attributes.type)
        facts |= convention.BY_VALUE
        return [Passed(scope.type_of(type), facts, alignment, layout.size(attributes.type))]
    if flags:
        for flag, fact in _FACTS:
            if flags & flag:
                facts |= fact
    passed: list[Passed] = []
    for scalar in scope.scalars(type):
        pointer = convention.POINTER if scalar.type.kind == types.POINTER else 0
        mask = convention.MASK if scalar.type.scalable and scalar.type.element.bits == 1 else 0
        alignment = layout.alignment(scalar.type if passed else type)
        passed.append(Passed(scope.type_of(scalar.type), facts | pointer | mask, alignment))
    if type.kind == types.VECTOR:
        passed[0].lanes = len(passed)
    return passed
