"""The pseudo instructions that stand for routines on working registers."""

from typing import final

from targetsmith.codegen.accumulator.moves import (
    FROM_HIGH_HALF,
    FROM_LOW_HALF,
    Action,
    Moves,
    Routine,
    in_register,
)
from targetsmith.codegen.registers import bit_set
from targetsmith.target import operations as op
from targetsmith.target.model import (
    FROM_REGISTER,
    FROM_VARIABLE,
    NONE,
    Argument,
    Immediate,
    Instruction,
    Operand,
    Step,
    takes,
)
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target

_RESULT = Argument(FROM_VARIABLE, 0)


@final
class Pseudo:
    """One in the making. Its methods declare its operands, and give arguments for its actions."""

    def __init__(self, target: Target, moves: Moves) -> None:
        self._target = target
        self._moves = moves
        self.operands: list[Operand] = []
        self.output_count = 0
        self.given: list[Argument] = []
        """For each input, what the pattern gives it."""
        self._loads: dict[int, tuple[Argument, Routine]] = {}
        """By working register, what it must hold at first, and how it gets that."""
        self._body: list[Action] = []
        self._outputs: list[tuple[Argument, int]] = []
        """For each step, where its output is, and the length of the body after it."""
        self._is_possible = True

    def routine(self) -> Routine:
        """The loads that pass through other working registers come first."""
        loads = sorted([routine for _, routine in self._loads.values()], key=len, reverse=True)
        return (*[action for routine in loads for action in routine], *self._body)

    def declare_result(self, type: int, parts: list[Instruction], writers: list[int]) -> bool:
        own = parts[writers[0]].operands[0] if writers else None
        if own is not None and own.register_class not in self._moves.working:
            self._is_possible = len(parts) == len(writers) == 1
            self.operands.append(own._replace(fields=()))
        elif type in self._moves.classes:
            self.operands.append(self._in_memory(type))
        self.output_count = len(self.operands)
        return self.output_count == 1

    def output_of(self, step: int, operand: Operand) -> Argument:
        output, start = self._outputs[step]
        is_taken = output.value in self._moves.working.get(operand.register_class, [])
        is_taken = is_taken and output.source == FROM_REGISTER
        self._is_possible = self._is_possible and is_taken and self._lasts(output.value, start)
        return output

    def in_place(self, given: Argument, is_read: bool) -> Argument:
        """The address of the result, whose register may also bring an input."""
        if is_read and given not in self.given:
            self._declare(self.operands[0]._replace(tied_to=0), given)
        return _RESULT

    def memory_input(self, given: Argument, type: int) -> Argument:
        if given in self.given:
            return Argument(FROM_VARIABLE, self.output_count + self.given.index(given))
        self._is_possible = self._is_possible and type in self._moves.classes
        return self._declare(self._in_memory(type), given) if self._is_possible else given

    def input(self, operand: Operand, given: Argument, number: Argument | None) -> Argument:
        """`number` is a constant to load in place of what is given."""
        if given.source == FROM_REGISTER:
            return given
        if not self._is_working(operand):
            return self._declare(operand._replace(fields=()), given)
        members = self._moves.working[operand.register_class]
        loaded = [each for each in members if each in self._loads and self._loads[each][0] == given]
        register = loaded[0] if loaded else self._unused(members)
        if register not in self._loads:
            if number is None:
                routine = self._moves.load(register, self.memory_input(given, operand.type))
            else:
                routine = self._moves.load_number(register, self.number(operand.type, number))
            self._loads[register] = (given, routine)
        wanted, routine = self._loads[register]
        is_there = wanted == given and bool(routine) and self._lasts(register, 0)
        self._is_possible = self._is_possible and is_there
        return in_register(register)

    def number(self, type: int, given: Argument) -> Argument:
        """An operand that takes every constant of a type."""
        field = Immediate(-1 << type - 1, (1 << type) - 1, 1, False, 0, 0, False, False, 0, ())
        return self._declare(Operand("", "", type, NONE, field, NONE, False, ()), given)

    def add(self, part: Instruction, inputs: list[Argument], stored: int, root: Match) -> None:
        """`stored` says which part of the result its output is, if any."""
        arguments = [self._output(part, n, inputs, stored) for n in range(part.output_count)]
        arguments += inputs
        action = Action(part.number, tuple(arguments))
        is_copy = root.operation == op.VALUE or root.operation == op.CONSTANT
        if is_copy and len(arguments) == 2 and not part.has_side_effects and not part.implicit_uses:
            given = self.given[-1] if self.given else _RESULT
            if part.output_count == 1 and not given.transforms:
                action = action._replace(target=0, source=1)
        self._body.append(action)
        self._outputs.append((arguments[0] if part.output_count else _RESULT, len(self._body)))
        if stored != NONE and arguments[0].source == FROM_REGISTER:
            routine = self._moves.store(arguments[0].value, Argument(stored, 0))
            bits = self.operands[0].type // (1 if stored == FROM_VARIABLE else 2)
            self._is_possible = self._is_possible and bool(routine)
            self._is_possible = self._is_possible and part.operands[0].type == bits
            self._body += routine

    def extend(self, routine: Routine) -> None:
        self._body += routine

    def make_link(self, slot: int) -> None:
        """In a chain, the result takes the first operand's register, and the carry must last."""
        given = Argument(FROM_VARIABLE, slot)
        if given in self.given and all(each.tied_to == NONE for each in self.operands):
            index = self.output_count + self.given.index(given)
            if self.operands[index].register_class == self.operands[0].register_class:
                self.operands[index] = self.operands[index]._replace(tied_to=0)
        flags = [0, 0]
        for action in self.routine():
            part = self._target.instructions[action.instruction]
            for register in part.implicit_uses if action.target == NONE else part.implicit_defs:
                flags[action.target != NONE] |= bit_set(self._target.registers[register].units)
        self._is_possible = self._is_possible and not flags[0] & flags[1]

    def is_sound(self) -> bool:
        """Whether all could be said, and no load undoes another."""
        loaded: list[Argument] = []
        for register, (_, routine) in sorted(self._loads.items(), key=lambda x: -len(x[1][1])):
            if any(each in loaded for action in routine for each in self._written(action)):
                return False
            loaded.append(in_register(register))
        return self._is_possible

    def clobbers(self) -> list[int]:
        written = [each for action in self.routine() for each in self._written(action)]
        return [each.value for each in written if each.source == FROM_REGISTER]

    def _written(self, action: Action) -> list[Argument]:
        part = self._target.instructions[action.instruction]
        return [*action.arguments[: part.output_count], *map(in_register, part.implicit_defs)]

    def _is_working(self, operand: Operand) -> bool:
        return operand.register_class in self._moves.working

    def _output(
        self, part: Instruction, index: int, inputs: list[Argument], stored: int
    ) -> Argument:
        operand = part.operands[index]
        if not self._is_working(operand):
            self._is_possible = self._is_possible and stored != NONE and not index
            return _RESULT
        for other, argument in zip(part.operands[part.output_count :], inputs, strict=True):
            if other.tied_to == index:
                return argument
        members = self._moves.working[operand.register_class]
        is_alone = stored != NONE and part.output_count == 1 and not operand.early_clobber
        return in_register(members[0] if is_alone else self._unused(members))

    def _unused(self, members: list[int]) -> int:
        """If there is one."""
        unused = [each for each in members if each not in self._loads and self._lasts(each, 0)]
        return (unused or members)[0]

    def _lasts(self, register: int, start: int) -> bool:
        """Whether the body leaves it alone from there on."""
        return not any(in_register(register) in self._written(each) for each in self._body[start:])

    def _in_memory(self, type: int) -> Operand:
        group = self._moves.classes[type]
        return Operand("", group.name, type, group.number, None, NONE, False, ())

    def _declare(self, operand: Operand, given: Argument) -> Argument:
        self.operands.append(operand)
        self.given.append(given)
        return Argument(FROM_VARIABLE, len(self.operands) - 1)


@final
class Pseudos:
    def __init__(self, target: Target) -> None:
        self._target = target
        self.instructions = list(target.instructions)
        """Those of the target, and then the pseudos."""
        self.routines: dict[int, Routine] = {}
        """By the number of a pseudo. The variables are its operands."""

    def finish(self, pseudo: Pseudo) -> Step:
        routine, operands, offset = pseudo.routine(), pseudo.operands.copy(), 0
        parts = [self.instructions[action.instruction] for action in routine]
        for action, part in zip(routine, parts, strict=True):
            for argument in action.arguments:
                operand = operands[argument.value] if argument.source == FROM_VARIABLE else None
                if operand is not None and operand.immediate and operand.immediate.pc_relative:
                    field = operand.immediate._replace(
                        pc_offset=operand.immediate.pc_offset + offset
                    )
                    operands[argument.value] = operand._replace(immediate=field)
            offset += part.size
        whole = parts[-1]._replace(
            number=len(self.instructions),
            name="+".join([part.name for part in parts]),
            operands=tuple(operands),
            output_count=pseudo.output_count,
            implicit_defs=tuple(dict.fromkeys(pseudo.clobbers())),
            implicit_uses=tuple({each: 0 for part in parts for each in part.implicit_uses}),
            size=offset,
            expansion=(),
            is_pseudo=True,
            has_side_effects=any(part.has_side_effects for part in parts),
            cycles=sum([part.cycles for part in parts]),
        )
        self.instructions.append(whole)
        self.routines[whole.number] = routine
        return Step(whole.number, tuple(pseudo.given))

    def cost(self, pattern: Pattern) -> tuple[int, int]:
        whole = self.instructions[pattern.steps[0].instruction]
        return whole.cycles, whole.size

    def is_plain(self, pattern: Pattern) -> bool:
        """Whether it is a pseudo that only stores its result, whatever register that is in."""
        routine = self.routines.get(pattern.steps[0].instruction)
        return routine is not None and routine[-1].target != NONE

    def takes_all(self, pattern: Pattern, leaf: Match, numbers: list[int]) -> bool:
        step = pattern.steps[0]
        inputs = self.instructions[step.instruction].operands[1:]
        for operand, given in zip(inputs, step.arguments, strict=True):
            if given.source == FROM_VARIABLE and given.value == leaf.slot and operand.immediate:
                if given.transforms or not all(takes(operand.immediate, n) for n in numbers):
                    return False
        return leaf.value is None and all(evaluate(t, n) for t in leaf.tests for n in numbers)

    def on_pairs(self, moves: Moves, low: Pattern, high: Pattern, root: Match) -> Step:
        """Two routines in a row, on the halves of what `root` has in its slots."""
        pseudo = Pseudo(self._target, moves)
        pseudo.declare_result(root.type, [], [])
        pairs = [self._target.registers[each] for each in moves.classes[root.type].members]
        units = [unit for pair in pairs for unit in pair.units]
        if len(set(units)) < len(units):  # one's low half is another's high half
            pseudo.operands[0] = pseudo.operands[0]._replace(early_clobber=True)
        wholes = [
            pseudo.number(root.type, Argument(FROM_VARIABLE, leaf.slot))
            if leaf.operation == op.CONSTANT
            else pseudo.memory_input(Argument(FROM_VARIABLE, leaf.slot), root.type)
            for leaf in leaves(root)
        ]
        for link, half in ((low, FROM_LOW_HALF), (high, FROM_HIGH_HALF)):
            step, slots = link.steps[0], [leaf.slot for leaf in leaves(link.roots[0])]
            halves = [Argument(half, 0)] + [
                Argument(half, wholes[slots.index(given.value)].value)
                if given.source == FROM_VARIABLE
                else given
                for given in step.arguments
            ]
            for action in self.routines[step.instruction]:
                arguments = [
                    halves[each.value] if each.source == FROM_VARIABLE else each
                    for each in action.arguments
                ]
                pseudo.extend((action._replace(arguments=tuple(arguments)),))
        return self.finish(pseudo)


def leaves(root: Match) -> tuple[Match, ...]:
    """Of a copy, a constant or a single operation."""
    return root.children or (root,)
