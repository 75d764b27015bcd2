"""Conditional branches. A condition made of others becomes a chain of branches."""

from typing import Final

from targetsmith.codegen.flow import RARE
from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.translate.scalars import truth
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import opcodes
from targetsmith.ir import values as ir
from targetsmith.target import operations as op

UNLIKELY: Final = 0.375
"""The chance that two values are equal, or that one is negative."""
LONGEST_CHAIN: Final = 8


def branch(scope: Scope, instruction: ir.Instruction, yes: Block, no: Block) -> None:
    b, weights, blocks = scope.b, instruction.weights, instruction.blocks
    ends = [block.instructions[-1].opcode == opcodes.UNREACHABLE for block in blocks]
    if len(weights) == 2:
        chance = (weights[0] + 1) / (weights[0] + weights[1] + 2)
    elif ends[0] != ends[1]:
        chance = RARE if ends[0] else 1 - RARE
    else:
        chance = -1.0
    first = b.block
    _branch_on(scope, instruction.operands[0], instruction.block, yes, no, chance, 0)
    first.chances_are_known = chance >= 0 and b.block is first


def _is_true(value: ir.Value) -> bool:
    return isinstance(value, ir.ConstantInt) and value.value != 0


def _is_false(value: ir.Value) -> bool:
    return isinstance(value, ir.ConstantInt) and value.value == 0


def _branch_on(
    scope: Scope, value: ir.Value, home: ir.Block, yes: Block, no: Block, chance: float, depth: int
) -> None:
    """A negative chance is one that is not known."""
    b = scope.b
    is_own = isinstance(value, ir.Instruction) and value.block is home
    if (
        is_own
        and scope.use_counts[value.number] == 1
        and depth < LONGEST_CHAIN
        and b.function.optimize
    ):
        assert isinstance(value, ir.Instruction)
        code, operands = value.opcode, value.operands
        is_select = code == opcodes.SELECT
        needs_both = code == opcodes.AND or (is_select and _is_false(operands[2]))
        if needs_both or code == opcodes.OR or (is_select and _is_true(operands[1])):
            second = b.new_block()
            if needs_both:
                share = chance if chance < 0 else (1 + chance) / 2
                rest = chance if chance < 0 else chance / share
                _branch_on(scope, operands[0], home, second, no, share, depth + 1)
            else:
                share = chance / 2
                rest = chance if chance < 0 else share / (1 - share)
                _branch_on(scope, operands[0], home, yes, second, share, depth + 1)
            b.enter(second)
            _branch_on(scope, operands[1 if needs_both else -1], home, yes, no, rest, depth + 1)
            return
    flag = truth(b, scope.node(value))
    if flag.op == op.SETCC and flag.args[0].type > 0:
        condition, left, right = flag.detail, flag.args[0], flag.args[1]
    else:
        condition, left, right = op.NE, flag, b.constant(flag.type, 0)
    if chance < 0:
        chance = _guess(condition, right) if left is not flag else 0.5
    branch_on_comparison(b, condition, left, right, yes, no, chance)


def _guess(condition: int, right: Node) -> float:
    is_zero = right.is_constant(0)
    if condition == op.EQ or (is_zero and (condition == op.LT or condition == op.LE)):
        return UNLIKELY
    if condition == op.NE or (is_zero and (condition == op.GE or condition == op.GT)):
        return 1 - UNLIKELY
    return 0.5


def branch_on_comparison(
    b: Builder, condition: int, left: Node, right: Node, yes: Block, no: Block, chance: float
) -> None:
    """Integers that are wider than a register are compared half by half."""
    type = left.type
    is_zero = right.is_constant(0)
    is_wide = type > b.registers.word and type & (type - 1) == 0
    if not is_wide or yes is no or (is_zero and condition != op.GT and condition != op.LE):
        b.branch(condition, left, right, yes, no, chance)
        return
    left_low, left_high, right_low, right_high = (
        b.low(left),
        b.high(left),
        b.low(right),
        b.high(right),
    )
    second = b.new_block()
    if condition == op.EQ or condition == op.NE:
        differ, odds = (no, 1 - chance) if condition == op.EQ else (yes, chance)
        branch_on_comparison(b, op.NE, left_low, right_low, differ, second, odds)
        b.enter(second)
        likely = 1 - RARE if condition == op.EQ else RARE
        branch_on_comparison(b, condition, left_high, right_high, yes, no, likely)
        return
    by_high = b.new_block()
    branch_on_comparison(b, op.EQ, left_high, right_high, second, by_high, 0.5)
    b.enter(by_high)
    branch_on_comparison(b, condition, left_high, right_high, yes, no, chance)
    b.enter(second)
    branch_on_comparison(b, condition | op.UNSIGNED, left_low, right_low, yes, no, chance)
