"""A statement as a machine instruction: its selection, and its operands in the frame."""

from targetsmith.codegen.frame.sequences import Sequences
from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.inline_asm.statement import Need, Statement
from targetsmith.codegen.machine.instruction import (
    ENDS_BLOCK,
    HAS_EFFECT,
    LOADS,
    NO_IMMEDIATES,
    Instr,
    Opcode,
    copy,
)
from targetsmith.codegen.registers import bit_set
from targetsmith.codegen.select.emitter import Emitter
from targetsmith.target.constraints import is_within
from targetsmith.target.model import NONE


def note_result(emitter: Emitter, node: Node) -> None:
    emitter.function.statements[node.args[0].value].results[node.detail] = node.register


def select_statement(emitter: Emitter, node: Node) -> None:
    """Pinned registers are filled last and emptied first, so that they are held briefly."""
    statement = emitter.function.statements[node.value]
    instr = Instr(_opcode(statement), [], [NONE] * len(node.args), NO_IMMEDIATES)
    instr.flags = HAS_EFFECT | LOADS | (ENDS_BLOCK if statement.has_labels else 0)
    for need in sorted(statement.needs, key=lambda need: need.is_pinned):
        for index in range(need.count if need.is_input else 0):
            value = node.args[need.first_use + index]
            if need.is_pinned or value.is_leaf() or not _is_free(emitter, need):
                register = _register(emitter, need, index)
                emitter.move_into(register, value)
            else:
                register = emitter.register_of(value)
            instr.uses[need.first_use + index] = register
    emitter.code.append(instr)
    later: list[Instr] = []
    for need in statement.needs:
        for index in range(need.count if need.is_output else 0):
            result = statement.results.get(need.first_def + index, NONE)
            is_direct = result != NONE and not need.is_pinned and _is_free(emitter, need)
            instr.defs.append(result if is_direct else _register(emitter, need, index))
            if result != NONE and not is_direct:
                (emitter.code if need.is_pinned else later).append(copy(result, instr.defs[-1]))
    emitter.code += later


def _allowed(need: Need, index: int) -> int:
    return 1 << need.registers[index] if need.is_pinned else bit_set([c[0] for c in need.choices])


def _is_free(emitter: Emitter, need: Need) -> bool:
    """Whether any register of its type will do."""
    return emitter.registers.allowed[need.type] & ~_allowed(need, 0) == 0


def _register(emitter: Emitter, need: Need, index: int) -> int:
    if need.is_pinned:
        return need.registers[index]
    return emitter.function.new_register(need.type, _allowed(need, 0))


def _opcode(statement: Statement) -> Opcode:
    opcode = Opcode("INLINE_ASM")
    opcode.statement, opcode.clobbers = statement, statement.clobbers
    for need in statement.needs:
        for index in range(need.count):
            if need.is_input:
                opcode.use_allowed.append(_allowed(need, index))
            if need.is_output:
                opcode.early_defs |= need.is_early << len(opcode.def_allowed)
                opcode.def_allowed.append(_allowed(need, index))
                opcode.def_types.append(need.type)
                opcode.ties.append(need.first_use + index if need.is_input else NONE)
                opcode.has_ties = opcode.has_ties or need.is_input
    return opcode


def reach_slots(
    function: Function,
    sequences: Sequences,
    instr: Instr,
    places: list[tuple[int, int]],
    pointer: int,
) -> None:
    """Add a statement, given the base register and the offset of each of its slots.

    Where an operand cannot be written with those, its address goes to a temporary first.
    """
    statement = instr.opcode.statement
    assert statement is not None
    instr = instr.clone()
    instr.immediates = []
    for operand, (base, offset) in zip(statement.in_slots, places, strict=True):
        address = operand.address
        assert address is not None
        if not address.members >> base & 1 or not is_within(address.offsets, offset):
            temporary = function.new_register(pointer, bit_set(address.bases))
            sequences.add_offset(temporary, base, offset)
            base, offset = temporary, 0
        instr.uses.append(base)
        instr.immediates.append(offset)
    sequences.add(instr)
