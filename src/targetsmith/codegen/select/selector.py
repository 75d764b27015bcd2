"""Instruction selection: one backward pass over the graph.

Users come before what they use, so a node is selected only if some pattern left it uncovered, and
a pattern may reach into other blocks for nodes without effects.
Needs: legal types and operations, blocks in reverse post-order. Gives: machine code in SSA form.
"""

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.node import (
    ASM,
    HELD,
    NO_NODES,
    OUTPUT,
    READ,
    RESULT,
    UNREACHABLE,
    WRITE,
    Node,
)
from targetsmith.codegen.inline_asm.machine import note_result, select_statement
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import NO_IMMEDIATES, Instr, copy
from targetsmith.codegen.select.derived import HALT, HOST_CALL
from targetsmith.codegen.select.emitter import Emitter
from targetsmith.codegen.select.rules import Rule, Rules
from targetsmith.codegen.select.variables import name_registers
from targetsmith.target import operations as op
from targetsmith.target.model import NONE, Step
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.types import VOID


def select_instructions(function: Function, rules: Rules) -> None:
    emitter = Emitter(function, rules)
    depths = Flow(function).loops.depth
    edge_code: list[list[Instr]] = [[] for _ in function.blocks]
    for block in function.blocks:
        block.merges = [_select_phi(emitter, block, phi, edge_code) for phi in block.phis]
    for block in reversed(function.blocks):
        emitter.matcher.in_loop = depths[block.number] > 0 and function.optimize
        _select_block(emitter, block)
        block.append(edge_code[block.number])
    name_registers(function)
    for block in function.blocks:
        _release_graph(block)
    function.is_selected = True


def _release_graph(block: Block) -> None:
    """Node by node, since freeing a long chain at once would recurse as deep as it is long."""
    for node in block.phis + block.nodes:
        node.args = NO_NODES
    block.nodes, block.phis = [], []


def _select_phi(emitter: Emitter, block: Block, phi: Node, edge_code: list[list[Instr]]) -> Instr:
    uses: list[int] = []
    for index, arg in enumerate(phi.args):
        emitter.code = edge_code[block.predecessors[index].number]
        uses.append(NONE if arg.op == op.UNDEF else emitter.register_of(arg))
    return Instr(machine.PHI, [emitter.register_of(phi)], uses, NO_IMMEDIATES)


def _select_block(emitter: Emitter, block: Block) -> None:
    backward: list[Instr] = []
    code: list[Instr] = []
    emitter.code = code
    nodes = block.nodes
    effects = [node.number for node in nodes if node.has_effect]
    if block.exit.op != op.BR and block.exit.op != UNREACHABLE:
        nodes.append(block.exit)
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node.has_effect:
            effects.pop()
        elif node.register == NONE and node is not block.exit:
            continue
        emitter.matcher.last_effect = effects[-1] if effects else 0
        _select_node(emitter, node)
        while code:
            code[-1].line = node.line
            backward.append(code.pop())
    backward.reverse()
    block.code = backward


def _select_node(emitter: Emitter, node: Node) -> None:
    code = node.op
    if code == READ:
        emitter.code.append(copy(node.register, node.value))
        emitter.code[-1].flags = machine.LOADS
    elif code == HELD:
        emitter.move_into(emitter.register_of(node), node.args[0])
        if node.has_effect:
            emitter.code[-1].flags |= machine.HAS_EFFECT
    elif code == WRITE:
        emitter.code.append(copy(node.value, emitter.register_of(node.args[0])))
        emitter.code[-1].flags = machine.HAS_EFFECT
    elif code == op.CALL or code == op.TAIL_CALL or code == op.RETURN or code == HOST_CALL:
        _select_transfer(emitter, node)
    elif code == ASM:
        select_statement(emitter, node)
    elif code == RESULT:
        note_result(emitter, node)
    elif code != OUTPUT:
        has_value = node.register != NONE or node.type != 0
        emitter.select(node, emitter.register_of(node) if has_value else NONE)


def _select_transfer(emitter: Emitter, node: Node) -> None:
    """A call or a return, after the moves that put its values in their registers."""
    first = len(node.args) - len(node.registers)
    moves = [(register, node.args[first + index]) for index, register in enumerate(node.registers)]
    for register, value in moves:
        if not value.is_leaf():
            emitter.move_into(register, value)
    for register, value in moves:
        if value.is_leaf():
            emitter.move_into(register, value)
    del node.args[first:]
    step = emitter.function.interrupt_return
    if step is not None and node.op == op.RETURN:
        flags = machine.HAS_EFFECT | machine.ENDS_BLOCK | machine.RETURNS
        emitter.apply(_rule_of(emitter.rules, step), [], NONE, flags)
    elif node.op == HOST_CALL and node.detail == HALT and (step := emitter.rules.target.board.halt):
        emitter.apply(_rule_of(emitter.rules, step), [], NONE, machine.HAS_EFFECT | machine.CALLS)
    else:
        emitter.select(node, NONE)
    emitter.code[-1].uses += node.registers


def _rule_of(rules: Rules, step: Step) -> Rule:
    inputs = step.arguments[rules.target.instructions[step.instruction].output_count :]
    root = Match(op.RETURN, VOID, 0, (), NONE, None, (), False)
    return rules.rule(
        rules.number_of(
            Pattern((root,), (Step(step.instruction, inputs),), 0, NONE, 0, rules.target.place)
        )
    )
