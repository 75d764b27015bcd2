"""Integer operations as calls to helpers."""

from typing import Final

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import INTEGER_STEMS, MODES, c_int, call_helper
from targetsmith.codegen.legalize.rewrites.shapes import is_wrapped
from targetsmith.codegen.select.rules import CYCLE
from targetsmith.target import operations as op

# A call stands for about this much inline code. That is less than it takes, because it is shorter.
CALL_COST: Final = 16 * CYCLE
COST_PER_BIT: Final = {
    op.MUL: CYCLE // 2,
    op.UDIV: CYCLE,
    op.UREM: CYCLE,
    op.SDIV: CYCLE,
    op.SREM: CYCLE,
}


def call_integer_helper(b: Builder, n: Node) -> Node | None:
    type = n.type
    if is_wrapped(b, type) or type not in MODES or type > max(64, 2 * b.registers.word):
        return None
    name = f"__{INTEGER_STEMS[n.op]}{MODES[type]}3"
    is_shift = op.SHL <= n.op <= op.SRA
    if not b.policy.may_call(name) or (is_shift and type < 16):
        return None
    b.policy.charge(CALL_COST + type * COST_PER_BIT.get(n.op, CYCLE // 4))
    right = b.resize(n.args[1], c_int(b)) if is_shift else n.args[1]
    return call_helper(b, name, [n.args[0], right], type, n.op != op.UDIV and n.op != op.UREM)
