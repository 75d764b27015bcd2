"""The IR instructions that compute a scalar from scalars."""

from typing import Final

from targetsmith.codegen.graph.bits import trailing_zeros
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.rewrites.floats import power_of_two
from targetsmith.codegen.translate.float_intrinsics import classify, round_to_integer
from targetsmith.ir import opcodes
from targetsmith.ir.values import Instruction
from targetsmith.target import operations as op
from targetsmith.target.types import infinity

BINARY: Final = [
    op.ADD, op.SUB, op.MUL, op.UDIV, op.SDIV, op.UREM, op.SREM, op.SHL, op.SRL, op.SRA,
    op.AND, op.OR, op.XOR, op.FADD, op.FSUB, op.FMUL, op.FDIV, op.FREM,
]  # fmt: skip
"""By the IR's opcode."""
CONVERSIONS: Final = {
    opcodes.SEXT: op.SEXT, opcodes.BITCAST: op.BITCONVERT,
    opcodes.FPTRUNC: op.FPROUND, opcodes.FPEXT: op.FPEXTEND,
    opcodes.FPTOUI: op.FP_TO_UINT, opcodes.FPTOSI: op.FP_TO_SINT,
    opcodes.UITOFP: op.UINT_TO_FP, opcodes.SITOFP: op.SINT_TO_FP,
}  # fmt: skip
_INTEGER_CONDITIONS: Final = [
    op.EQ,
    op.NE,
    op.UGT,
    op.UGE,
    op.ULT,
    op.ULE,
    op.GT,
    op.GE,
    op.LT,
    op.LE,
]


def condition_of(comparison: Instruction) -> int:
    if comparison.opcode == opcodes.FCMP:
        return op.FLOAT | comparison.predicate
    return _INTEGER_CONDITIONS[comparison.predicate - opcodes.ICMP_EQ]


def truth(b: Builder, condition: Node) -> Node:
    """An `i1` as what a comparison gives."""
    return b.resize(condition, b.rules.boolean)


def choose(b: Builder, condition: Node, yes: Node, no: Node) -> Node:
    if yes.type == 1 and no.is_constant(0):
        return b.binary(op.AND, condition, yes)
    if yes.type == 1 and yes.op == op.CONSTANT and yes.value != 0:
        return b.binary(op.OR, condition, no)
    if no.is_constant(0) and b.rules.has(op.SINT_TO_FP, yes.type, b.registers.word):
        if yes is power_of_two(b, yes.type, 0):
            return b.convert(op.SINT_TO_FP, b.resize(condition, b.registers.word), yes.type)
    return b.select_if(truth(b, condition), yes, no)


def compute(b: Builder, instruction: Instruction, type: int, args: list[Node]) -> Node:
    code, first = instruction.opcode, args[0]
    if code <= opcodes.FREM:
        second = args[1]
        if instruction.flags & opcodes.DISJOINT and second.op == op.CONSTANT:
            return b.binary(op.ADD, first, second)  # which an address can take as its offset
        is_division = code == opcodes.SDIV or code == opcodes.UDIV
        if is_division and instruction.flags & opcodes.EXACT and second.op == op.CONSTANT:
            if second.value > 0:
                return _divide_exactly(b, first, second.value, code == opcodes.SDIV)
        if instruction.flags & opcodes.CONTRACT and code <= opcodes.FSUB:
            return _contract(b, instruction, first, second)
        if code == opcodes.FMUL and second is power_of_two(b, type, 1):
            return b.binary(op.FADD, first, first)
        return b.binary(BINARY[code], first, second)
    if code == opcodes.FCMP and first.op == op.FABS and args[1].is_constant(infinity(first.type)):
        if b.rules.has(op.FCLASS, b.registers.word, first.type):
            return classify(b, first.args[0], _classes_beside_infinity(instruction.predicate))
    if code == opcodes.ICMP or code == opcodes.FCMP:
        return b.resize(b.compare(condition_of(instruction), first, args[1]), 1)
    if code == opcodes.SELECT:
        return choose(b, first, args[1], args[2])
    if code == opcodes.ZEXT:
        may_sign_extend = instruction.flags & opcodes.NNEG and first.type in b.rules.narrow_widths
        return b.convert(op.SEXT if may_sign_extend else op.ZEXT, first, type)
    if code == opcodes.FPTOSI and first.op == op.FINTEGRAL:
        rounded = round_to_integer(b, first.args[0], type, first.detail)
        if rounded is not None:
            return rounded
    if code in CONVERSIONS:
        return b.convert(CONVERSIONS[code], first, type)
    if code == opcodes.FNEG:
        return b.unary(op.FNEG, first)
    if code == opcodes.FREEZE:
        return b.constant(type, 0) if first.op == op.UNDEF else first
    return b.resize(first, type)  # TRUNC, and the casts of pointers


def _classes_beside_infinity(outcomes: int) -> int:
    """Those of llvm.is.fpclass whose magnitudes compare so with infinity."""
    classes = {op.UNORDERED: 0b0000000011, op.EQUAL: 0b1000000100, op.LESS: 0b0111111000}
    return sum([each for outcome, each in classes.items() if outcomes & outcome])


def _contract(b: Builder, sum: Instruction, left: Node, right: Node) -> Node:
    """A sum that may take in the product which it adds, and round once."""
    for index, product in enumerate((left, right)):
        operand = sum.operands[index]
        may_fuse = isinstance(operand, Instruction) and operand.flags & opcodes.CONTRACT
        if product.op == op.FMUL and may_fuse and b.rules.has(op.FMA, left.type, left.type):
            args = [*product.args, left if index else right]
            if sum.opcode == opcodes.FSUB:
                negated = 0 if index else 2
                args[negated] = b.unary(op.FNEG, args[negated])
            return b.add(Node(op.FMA, left.type, args))
    return b.binary(BINARY[sum.opcode], left, right)


def _divide_exactly(b: Builder, value: Node, divisor: int, is_signed: bool) -> Node:
    zeros = trailing_zeros(divisor)
    shifted = b.by(op.SRA if is_signed else op.SRL, value, zeros)
    return b.by(op.MUL, shifted, pow(divisor >> zeros, -1, 1 << value.type))
