"""Clean up after allocation: copies that can be bypassed, and instructions whose result is dead."""

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, Instr, copy
from targetsmith.codegen.machine.physical import LiveUnits, units_of, written_units
from targetsmith.codegen.machine.remarks import Residence
from targetsmith.codegen.registers import RegisterFile


def tidy(function: Function, registers: RegisterFile) -> None:
    for block in function.blocks:
        _forward_copies(block, registers)
    live_units = LiveUnits(function, registers)
    for block in function.blocks:
        live = live_units.on_exit(block)
        kept: list[Instr] = []
        for instr in reversed(block.code):
            if not _is_dead(instr, registers, live):
                kept.append(instr)
                live = live_units.before(instr, live)
            elif instr.remarks and instr.opcode is machine.COPY:
                if units_of(registers, instr.uses) & live:
                    kept.append(_left_in_source(instr))
        kept.reverse()
        block.code = kept


def _left_in_source(dead: Instr) -> Instr:
    """A copy that does nothing, and says that the variables stay in the source of a dead one."""
    idle = copy(dead.uses[0], dead.uses[0])
    idle.remarks = [
        Residence(each.name, dead.uses[0]) for each in dead.remarks if isinstance(each, Residence)
    ]
    return idle


def _is_dead(instr: Instr, registers: RegisterFile, live: int) -> bool:
    if instr.flags & machine.HAS_EFFECT or not instr.defs or instr.defs[0] >= FIRST_VIRTUAL:
        return False
    return units_of(registers, instr.defs) & live == 0


def _forward_copies(block: Block, registers: RegisterFile) -> None:
    """Read a copy's source in its place, so that it may die; drop copies that change nothing."""
    copies: list[Instr] = []
    code: list[Instr] = []
    for instr in block.code:
        is_copy = instr.opcode is machine.COPY
        for known in copies:
            _forward(instr, known.defs[0], known.uses[0])
        if is_copy and (instr.defs[0] == instr.uses[0] or _is_known(copies, instr)):
            if instr.remarks:
                block.remark(code, instr.remarks)
            continue
        code.append(instr)
        if copies:
            written = written_units(registers, instr)
            copies = [
                each for each in copies if not units_of(registers, each.defs + each.uses) & written
            ]
        if (
            is_copy
            and registers.allocatable >> instr.defs[0] & registers.allocatable >> instr.uses[0] & 1
        ):
            if registers.types[instr.defs[0]] == registers.types[instr.uses[0]]:
                copies.append(copy(instr.defs[0], instr.uses[0]))
    block.code = code


def _is_known(copies: list[Instr], instr: Instr) -> bool:
    return any(each.defs[0] == instr.defs[0] and each.uses[0] == instr.uses[0] for each in copies)


def _forward(instr: Instr, copied: int, source: int) -> None:
    opcode = instr.opcode
    if opcode.has_ties or opcode.early_defs or opcode.clobbers or instr.flags & machine.RETURNS:
        return
    for index, register in enumerate(instr.uses):
        if register == copied:
            is_free = opcode is machine.COPY or opcode is machine.FRAME_STORE
            if is_free or (
                index < len(opcode.use_allowed) and opcode.use_allowed[index] >> source & 1
            ):
                instr.uses[index] = source
