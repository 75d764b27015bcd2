"""Check what every pass must keep true. A failure is a fault of the pass that ran last."""

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.machine.instruction import ENDS_BLOCK, FIRST_VIRTUAL
from targetsmith.target import operations as op


def verify(function: Function) -> None:
    for number, block in enumerate(function.blocks):
        _require(block.number == number, block, "has the wrong number")
        _verify_edges(function, block)
    if not function.is_selected:
        _verify_graph(function)
    elif not function.is_allocated:
        _verify_registers(function)


def _require(holds: bool, block: Block, fault: str) -> None:
    if not holds:
        raise AssertionError(f"block {block.number} {fault}")


def _verify_edges(function: Function, block: Block) -> None:
    successors, count = block.successors, len(block.predecessors)
    _require(
        len(set(successors)) == len(successors) == len(block.chances), block, "repeats an edge"
    )
    for successor in successors:
        _require(successor.predecessors.count(block) == 1, block, "is unknown to a successor")
        _require(function.blocks[successor.number] is successor, block, "leads out of the function")
    for predecessor in block.predecessors:
        _require(block in predecessor.successors, block, "is unknown to a predecessor")
    arities = [len(phi.args) for phi in block.phis] + [len(merge.uses) for merge in block.merges]
    _require(
        all(arity == count for arity in arities), block, "has a phi that does not match its edges"
    )
    _require(
        not any(instr.flags & ENDS_BLOCK for instr in block.code[:-1]),
        block,
        "goes on after its end",
    )
    if function.is_selected:
        _require(len(successors) < 2 or block.terminator() is not None, block, "lacks its branch")


def _verify_graph(function: Function) -> None:
    dominators = Flow(function).dominators
    homes: dict[Node, int] = {}

    def check(value: Node, block: Block) -> None:
        if not value.is_leaf():
            is_ready = value in homes and dominators.dominates(homes[value], block.number)
            _require(is_ready, block, f"uses %{value.number} where it is not defined")

    for block in function.blocks:
        homes.update(dict.fromkeys(block.phis, block.number))
        for node in [*block.nodes, block.exit]:
            for arg in node.args:
                check(arg, block)
            if op.ADD <= node.op <= op.SEXT_INREG:
                agree = all(arg.type == node.type for arg in node.args)
                _require(agree, block, f"has {operation_name(node)} on another type")
            homes[node] = block.number
    for block in function.blocks:
        for phi in block.phis:
            for arg, source in zip(phi.args, block.predecessors, strict=True):
                _require(arg.type == phi.type, block, "has a phi of mixed types")
                check(arg, source)


def _verify_registers(function: Function) -> None:
    dominators = Flow(function).dominators
    homes: dict[int, int] = {}

    def check(register: int, block: Block) -> None:
        if register >= FIRST_VIRTUAL:
            is_ready = register in homes and dominators.dominates(homes[register], block.number)
            _require(is_ready, block, f"uses %{register - FIRST_VIRTUAL} where it is not defined")

    for block in function.blocks:
        for index, instr in enumerate(block.merges + block.code):
            for register in instr.uses if index >= len(block.merges) else []:
                check(register, block)
            for register in instr.defs:
                _require(
                    register < FIRST_VIRTUAL or register not in homes, block, "redefines a register"
                )
                homes[register] = block.number
    for block in function.blocks:
        for merge in block.merges:
            for register, source in zip(merge.uses, block.predecessors, strict=True):
                check(register, source)
