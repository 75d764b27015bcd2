"""Turn a parallel copy into a sequence of moves.

Emit any move whose destination no pending move reads. Only cycles remain; break each one through a
spare place. A place is a register, or `stack_place(slot)`.
Needs: destinations share no register unit. Gives: every source is read before it is lost.
"""

from typing import Final, final

from targetsmith.codegen.function import Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import Immediate, Instr, copy
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target import operations as op
from targetsmith.target.types import bit_width, is_scalable

RECIPE: Final = -1
"""The place of a constant that is in no register."""


def stack_place(slot: int) -> int:
    """Also the slot of such a place."""
    return -2 - slot


@final
class Move:
    def __init__(self, target: int, source: int, type: int, recipe: list[Instr]) -> None:
        self.target = target
        self.source = source
        self.type = type
        self.recipe = recipe


def frame_access(code: int, register: int, type: int, slot: int) -> Instr:
    """A LOAD or a STORE of a whole register."""
    immediates: list[Immediate] = [slot, 0, type, bit_width(type), code]
    if code == op.LOAD:
        instr = Instr(machine.FRAME_LOAD, [register], [], immediates)
        instr.flags = machine.LOADS | machine.RELOADS
    else:
        instr = Instr(machine.FRAME_STORE, [], [register], immediates)
        instr.flags = machine.HAS_EFFECT | machine.SPILLS
    return instr


def spill_slot(function: Function, registers: RegisterFile, type: int) -> int:
    slot = function.new_slot(bit_width(type) // 8, registers.spill_alignment(type))
    function.slots[slot].is_scalable = is_scalable(type)
    return slot


def sequence(
    function: Function, registers: RegisterFile, moves: list[Move], spare: int
) -> list[Instr]:
    """`spare` is the set of registers that hold nothing before or after."""
    code: list[Instr] = []
    pending = moves
    while pending:
        blocked: list[Move] = []
        for index, move in enumerate(pending):
            if _is_read(registers, move, blocked, 0) or _is_read(
                registers, move, pending, index + 1
            ):
                blocked.append(move)
            else:
                _emit(function, registers, move, code)
        if len(blocked) == len(pending):
            spare = _break_cycle(function, registers, blocked, spare, code)
        pending = blocked
    return code


def _overlap(registers: RegisterFile, first: int, second: int) -> bool:
    if first < 0 or second < 0:
        return first == second
    return registers.unit_sets[first] & registers.unit_sets[second] != 0


def _is_read(registers: RegisterFile, move: Move, others: list[Move], start: int) -> bool:
    for index in range(start, len(others)):
        if _overlap(registers, move.target, others[index].source):
            return True
    return False


def _break_cycle(
    function: Function, registers: RegisterFile, moves: list[Move], spare: int, code: list[Instr]
) -> int:
    """Move one source out of the way, and return the registers that are still spare."""
    victim = next(
        move
        for move in moves
        if _overlap(registers, moves[0].target, move.source) and move is not moves[0]
    )
    free = [register for register in registers.orders[victim.type] if spare >> register & 1]
    place = free[0] if free else stack_place(spill_slot(function, registers, victim.type))
    source = victim.source
    _emit(function, registers, Move(place, source, victim.type, []), code)
    for move in moves:
        if move.source == source:
            move.source = place
    return spare & ~registers.overlapping(free[:1])


def _emit(function: Function, registers: RegisterFile, move: Move, code: list[Instr]) -> None:
    target, source, type = move.target, move.source, move.type
    if target < 0 and source < 0:  # through a register that is found once the frame is laid out
        allowed = (
            function.allowed[move.recipe[-1].defs[0] - machine.FIRST_VIRTUAL]
            if source == RECIPE
            else registers.allowed[type]
        )
        between = function.new_register(type, allowed & ~registers.scratch)
        _emit(function, registers, Move(between, source, type, move.recipe), code)
        source = between
    if source == RECIPE:
        for step in move.recipe:
            code.append(Instr(step.opcode, [target], [target] * len(step.uses), step.immediates))
    elif target < 0:
        code.append(frame_access(op.STORE, source, type, stack_place(target)))
    elif source < 0:
        code.append(frame_access(op.LOAD, target, type, stack_place(source)))
    else:
        code.append(copy(target, source))
