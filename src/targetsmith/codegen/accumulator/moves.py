"""How values get between the registers in memory and the *working* registers.

A working register is one that is neither in memory nor allocated, as an accumulator or an index
is. Its moves are the patterns that load or store it at a fixed address, give it a constant,
or copy it. A register that has none is reached through another, or by its halves.
"""

from itertools import product
from typing import Final, NamedTuple, final

from targetsmith.codegen.registers import RegisterFile
from targetsmith.target import operations as op
from targetsmith.target.model import (
    FROM_REGISTER,
    FROM_VARIABLE,
    NONE,
    Argument,
    Operand,
    RegisterClass,
    takes,
)
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target

# Beside FROM_VARIABLE, which is a whole operand: a half of its register or of its number
FROM_LOW_HALF: Final = 4
FROM_HIGH_HALF: Final = 5

# In place of a working register
_MEMORY: Final = -2
_NUMBER: Final = -3


class Action(NamedTuple):
    """A real instruction, with an argument for every operand.

    A register in memory that is given to an immediate stands for its address.
    """

    instruction: int
    arguments: tuple[Argument, ...]
    target: int = NONE
    """If it is only a move, the index of the operand that it writes."""
    source: int = NONE


Routine = tuple[Action, ...]


def in_register(register: int) -> Argument:
    return Argument(FROM_REGISTER, register)


@final
class Moves:
    def __init__(self, target: Target, registers: RegisterFile, patterns: list[Pattern]) -> None:
        self._target = target
        self._registers = registers
        self.classes: dict[int, RegisterClass] = {}
        """By type, the largest class of registers in memory."""
        self.working: dict[int, list[int]] = {}
        """By the number of their class."""
        for each in sorted(target.classes, key=lambda each: -len(each.members)):
            first = each.members[0] if each.members else NONE
            if first != NONE and target.registers[first].address != NONE:
                for type in each.types if each.allocatable else ():
                    self.classes.setdefault(type, each)
            elif not registers.class_members[each.number] & registers.allocatable:
                free = [member for member in each.members if not registers.reserved >> member & 1]
                if free:
                    self.working[each.number] = free
        self.all_working = sorted({each for group in self.working.values() for each in group})
        self._moves: dict[tuple[int, int], Action] = {}
        """By target and source."""
        for pattern in patterns:
            if len(pattern.roots) == len(pattern.steps) == 1:
                self._note(pattern)

    def reaches_registers(self, pattern: Pattern, access: Match) -> bool:
        """Whether a load or a store is at a fixed address, which can be that of any register."""
        type = access.children[0].type if access.operation == op.STORE else access.type
        address, group = access.children[-1], self.classes.get(type)
        if address.operation not in (op.CONSTANT, op.SYMBOL) or address.slot == NONE:
            return False
        if group is None or access.detail != group.bits or address.detail:
            return False
        addresses = [self._target.registers[each].address for each in group.members]
        return self.accepts(pattern, address, addresses)

    def accepts(self, pattern: Pattern, leaf: Match, numbers: list[int]) -> bool:
        """Whether each number matches a leaf, and goes to the instructions as it is."""
        for step in pattern.steps:
            instruction = self._target.instructions[step.instruction]
            for index, argument in enumerate(step.arguments, instruction.output_count):
                field = instruction.operands[index].immediate
                if argument.source == FROM_VARIABLE and argument.value == leaf.slot:
                    if argument.transforms or field is None or field.pc_relative:
                        return False
                    if not all(takes(field, number) for number in numbers):
                        return False
        return leaf.value is None and all(evaluate(t, n) for t in leaf.tests for n in numbers)

    def load(self, register: int, value: Argument) -> Routine:
        """Into a working register, from one in memory. Empty if there is no way."""
        return self._route(register, value, True)

    def store(self, register: int, value: Argument) -> Routine:
        return self._route(register, value, False)

    def load_number(self, register: int, number: Argument) -> Routine:
        direct = self._move(register, _NUMBER, number)
        for other in () if direct else self.all_working:
            first, second = self._move(other, _NUMBER, number), self._move(register, other, number)
            if first and second:
                return first + second
        return direct

    def _route(self, register: int, value: Argument, is_load: bool) -> Routine:
        def link(near: int, far: int) -> Routine:
            return self._move(near, far, value) if is_load else self._move(far, near, value)

        direct = link(register, _MEMORY)
        if direct:
            return direct
        for other in self.all_working:
            inner, outer = link(register, other), link(other, _MEMORY)
            if inner and outer:
                return outer + inner if is_load else inner + outer
        halves = self._registers.halves[register]
        if not halves or value.source != FROM_VARIABLE:
            return ()
        low = self._route(halves[0], Argument(FROM_LOW_HALF, value.value), is_load)
        high = self._route(halves[1], Argument(FROM_HIGH_HALF, value.value), is_load)
        return low + high if low and high else ()

    def _move(self, target: int, source: int, value: Argument) -> Routine:
        """`value` stands for the side that is no working register."""
        move = self._moves.get((target, source))
        if move is None:
            return ()
        arguments = list(move.arguments)
        arguments[move.target] = value if target < 0 else in_register(target)
        arguments[move.source] = value if source < 0 else in_register(source)
        return (move._replace(arguments=tuple(arguments)),)

    def _note(self, pattern: Pattern) -> None:
        root, step = pattern.roots[0], pattern.steps[0]
        instruction = self._target.instructions[step.instruction]
        arguments = (in_register(NONE),) * instruction.output_count + step.arguments
        given = {a.value: n for n, a in enumerate(arguments) if a.source == FROM_VARIABLE}
        operands, slots = instruction.operands, [child.slot for child in root.children]
        if instruction.output_count != (root.operation != op.STORE):
            return
        if not all(slot in given for slot in slots or [root.slot]):
            return
        if root.operation == op.STORE and self.reaches_registers(pattern, root):
            places = given[slots[1]], given[slots[0]]
            ends = [_MEMORY], self._ends(operands[places[1]])
        elif root.operation == op.LOAD and self.reaches_registers(pattern, root):
            places, ends = (0, given[slots[0]]), (self._ends(operands[0]), [_MEMORY])
        elif root.operation == op.VALUE:
            places = 0, given[root.slot]
            ends = self._ends(operands[0]), self._ends(operands[places[1]])
        elif root.operation == op.CONSTANT and self.accepts(pattern, root, extremes(root.type)):
            places, ends = (0, given[root.slot]), (self._ends(operands[0]), [_NUMBER])
        else:
            return
        for pair in product(ends[0], ends[1]):
            known = self._moves.get(pair)
            if known is None or self._is_better(step.instruction, known):
                self._moves[pair] = Action(step.instruction, arguments, places[0], places[1])

    def _ends(self, operand: Operand) -> list[int]:
        group = self.classes.get(operand.type)
        if group is not None and operand.register_class != NONE:
            members = self._registers.class_members
            if members[group.number] & ~members[operand.register_class] == 0:
                return [_MEMORY]
        return self.working.get(operand.register_class, [])

    def _is_better(self, number: int, known: Action) -> bool:
        new, old = self._target.instructions[number], self._target.instructions[known.instruction]
        return (new.cycles, new.size) < (old.cycles, old.size)


def extremes(type: int) -> list[int]:
    """Constants that a leaf takes if it takes all of its type."""
    return [-1 << abs(type) - 1, -1, 0, 1, (1 << abs(type) - 1) - 1]
