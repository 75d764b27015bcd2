"""Tie the variables that debug records name to their nodes and slots."""

from targetsmith.codegen.machine.remarks import Remark, Residence
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import values as ir
from targetsmith.target import operations as op
from targetsmith.target.model import NONE


def bind_variables(scope: Scope, source: ir.Function) -> None:
    """Those that are constants, or that must be computed from a value, live nowhere."""
    function = scope.b.function
    in_memory: list[Remark] = []
    for block in source.blocks:
        for instruction in block.instructions:
            for record in instruction.records:
                value = record.value
                node = None if value is None or value.number < 0 else scope.nodes[value.number]
                operations = record.computation.operations
                is_address = record.is_address or operations == ["DW_OP_deref"]
                if node is None or len(operations) > (is_address and not record.is_address):
                    continue
                name = _name(record, source)
                if is_address and node.op == op.FRAME:
                    in_memory.append(Residence(name, NONE, node.detail, node.value))
                else:
                    function.bindings.append(("&" + name if is_address else name, node))
    function.blocks[0].remark([], in_memory)


def _name(record: ir.VariableRecord, source: ir.Function) -> str:
    variable, part = record.variable, record.computation
    name = variable.name
    if part.bits:
        name += f" (bits {part.first_bit} to {part.first_bit + part.bits - 1})"
    is_own = variable.subprogram is source.subprogram
    return name if is_own else f"{name} of {variable.subprogram.name}"
