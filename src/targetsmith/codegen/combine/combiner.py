"""Remove extensions and masks that change no bit, or no bit that anything reads.

First, known bits are carried round loops: phis start from the best assumption and are widened until
nothing changes, and every node is folded again. Then the number of low bits that each node's users
read is carried backwards. Each is a few sweeps over the function.
"""

from typing import Final

from targetsmith.codegen.combine.peepholes import Peepholes
from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.bits import infer, low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import CHOICE, LOW, PHI, Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.legalize.legalizer import Legal
from targetsmith.codegen.legalize.planner import Planner
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width

PATIENT_SWEEPS: Final = 2
"""After so many sweeps, a phi that still changes is widened in big steps."""
MOST_SWEEPS: Final = 12


def combine(function: Function, planner: Planner) -> None:
    _settle_loads(function, planner.rules)
    _carry_known_bits(function)
    Peepholes(Builder(function, planner.rules, Legal(planner, is_last=False))).run()
    _carry_demanded_bits(function)
    for block in function.blocks:
        for node in block.nodes:
            if _changes_nothing_read(node):
                node.replacement = node.args[0]
    prune(function)


def _settle_loads(function: Function, rules: Rules) -> None:
    """Narrow loads that no user has given an extension get the one most likely to help."""
    for block in function.blocks:
        for node in block.nodes:
            if node.op == op.LOAD and node.detail < node.type:
                code = op.SEXTLOAD if node.detail in rules.narrow_widths else op.ZEXTLOAD
                if rules.has(code, node.type, node.args[0].type, node.detail):
                    node.op = code


def _carry_known_bits(function: Function) -> None:
    phis = [phi for block in function.blocks for phi in block.phis if phi.type > 0]
    for phi in phis:
        phi.ones, phi.width = 0, 1
    for sweep in range(MOST_SWEEPS):
        if not _sweep_forward(function, sweep) and (sweep or not phis):
            return
    for phi in phis:
        phi.ones, phi.width = -1, phi.type


def _sweep_forward(function: Function, sweep: int) -> bool:
    changed = False
    for block in function.blocks:
        for phi in block.phis:
            ones, width = phi.ones, phi.width
            for index, arg in enumerate(phi.args):
                is_ahead = sweep == 0 and block.predecessors[index].number >= block.number
                if not is_ahead:
                    ones |= arg.ones
                    width = max(width, arg.width)
            if phi.type > 0 and (ones != phi.ones or width != phi.width):
                changed = True
                if sweep >= PATIENT_SWEEPS:
                    ones = ones if ones == phi.ones else -(ones & -ones)
                    width = width if width == phi.width else _next_width(width, phi.type)
                phi.ones, phi.width = ones, width
        for node in block.nodes:
            infer(node)
    return changed


def _next_width(width: int, type: int) -> int:
    return type // 2 if width <= type // 2 else type


def _carry_demanded_bits(function: Function) -> None:
    for block in function.blocks:
        for node in block.nodes:
            node.demanded = 0
        for phi in block.phis:
            phi.demanded = 0
    pending: list[Node] = []
    for block in function.blocks:
        pending += [node for node in block.nodes if node.has_effect]
        pending.append(block.exit)
    while pending:
        node = pending.pop()
        for index, arg in enumerate(node.args):
            if not arg.is_leaf():
                bits = min(_bits_read(node, index), bit_width(arg.type))
                if bits > arg.demanded:
                    arg.demanded = bits
                    pending.append(arg)


def _bits_read(node: Node, index: int) -> int:
    """How many low bits of an argument matter, given how many of the node's do."""
    code, demanded, everything = node.op, node.demanded, bit_width(node.args[index].type)
    if code == op.STORE:
        return node.detail if index == 0 else everything
    if code >= op.NARROW:
        return node.detail if node.args[index].type > 0 else everything
    if code == PHI or code == LOW or code == op.TRUNC or code == op.ANYEXT:
        return demanded
    if code == CHOICE or code == op.SELECTCC:
        return demanded if index >= 2 else everything
    if code == op.SEXT_INREG:
        return min(demanded, node.detail)
    if not op.ADD <= code <= op.SRA:
        return everything
    right = node.args[1]
    is_constant = right.op == op.CONSTANT and right.value >= 0
    if code == op.AND and is_constant:
        return max(1, min(demanded, right.value.bit_length()))
    if code < op.SHL:
        return demanded
    if code == op.SHL:
        return everything if index else max(1, demanded - right.value) if is_constant else demanded
    return demanded + right.value if is_constant else everything


def _changes_nothing_read(node: Node) -> bool:
    if node.op == op.SEXT_INREG:
        return node.demanded <= node.detail
    if op.AND <= node.op <= op.XOR and node.args[1].op == op.CONSTANT:
        value = node.args[1].value
        return (~value if node.op == op.AND else value) & low_mask(node.demanded) == 0
    return False
