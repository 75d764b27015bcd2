"""Run instructions one after the other, as a pattern or a pseudo instruction lays them out.

Each runs under the condition that control reaches it. A jump to a fixed place within the sequence
goes on there, and any other leaves it. Symbols are resolved as the linker would, by the relocation
that their operand gets.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import z3

from targetsmith.target.assembly import ADDRESS
from targetsmith.target.model import FROM_VARIABLE, Argument, Instruction, Step, code_space
from targetsmith.target.types import signed
from targetsmith.workbench.prove.bits import Term, Undecidable, known, resized
from targetsmith.workbench.prove.machine import Given, Machine, Number, Physical, Virtual
from targetsmith.workbench.prove.numbers import applied, decoded, fits

_MOST_NESTED = 8


class Symbol(NamedTuple):
    """An address that only the linker knows, with the transforms that are still to be applied."""

    name: str
    address: Term
    transforms: tuple[int, ...] = ()
    thread_offset: Term = None

    def entry(self, kind: int) -> Term:
        """The address of what the global offset table holds for it."""
        return z3.BitVec(f"the table's entry {kind} for {self.name}", self.address.size())


Passed: TypeAlias = Virtual | Physical | Number | Symbol


class Run:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.target = machine.target
        self.start = z3.BitVec("pc", machine.code_bits)
        self.size = 0
        self.delay = 0
        """The size of the last instruction's delay slot."""
        self.jumps: Term = z3.BoolVal(False)
        self.destination = self.start
        self.loops: Term = z3.BoolVal(False)
        """Whether it jumps back, after which nothing is known."""
        self.assumptions: list[Term] = [self.is_code(self.start)]
        self._reached: Term = z3.BoolVal(True)
        self._landings: dict[int, Term] = {}
        self._relocated: dict[int, Term] = {}

    def is_code(self, address: Term) -> Term:
        """Whether an instruction can start there, with room for a few more."""
        space = code_space(self.target.spaces)
        first, end = space.address_of(space.start), space.address_of(space.start + space.size)
        sizes = [
            each.size for each in self.target.instructions if each.width and not each.unavailable
        ]
        alignment = min([size & -size for size in sizes], default=1)
        wide = z3.ZeroExt(1, address)
        return z3.And(
            z3.UGE(wide, first),
            z3.ULT(wide, max(end - 64, first + 1)),
            address & alignment - 1 == 0,
        )

    def end(self) -> Term:
        return self.start + self.size + self.delay

    def finish(self) -> None:
        for offset, condition in self._landings.items():
            if offset != self.size:
                self.destination = z3.If(condition, self.start + offset, self.destination)
                self.jumps = z3.Or(self.jumps, condition)

    def passed(self, argument: Argument, variables: Sequence[Passed]) -> Passed:
        value = variables[argument.value] if argument.source == FROM_VARIABLE else None
        if isinstance(value, Symbol):
            return value._replace(transforms=value.transforms + argument.transforms)
        return self.machine.argument(
            argument._replace(value=0) if value else argument, [value] if value else []
        )

    def add(self, instruction: Instruction, given: Sequence[Passed], depth: int = 0) -> None:
        if depth > _MOST_NESTED:
            raise Undecidable(f"'{instruction.name}' expands without end")
        if not instruction.is_pseudo:
            self._execute(
                instruction, [self._resolved(instruction, n, each) for n, each in enumerate(given)]
            )
            return
        variables = [self._of_pseudo(instruction, index, each) for index, each in enumerate(given)]
        label = Symbol("", self.start + self.size)
        for step in instruction.expansion or self._case(instruction, given):
            arguments = [self.passed(each, [*variables, label]) for each in step.arguments]
            self.add(self.target.instructions[step.instruction], arguments, depth + 1)

    def _case(self, pseudo: Instruction, given: Sequence[Passed]) -> tuple[Step, ...]:
        """What the assembler puts in the place of a pseudo instruction."""
        for case in self.target.assembly.cases.get(pseudo.number, ()):
            tested = [given[index] for index, _ in case.tests]
            if (
                case.needs_pic
                or case.is_alternative
                or any(isinstance(each, Symbol) for each in tested)
            ):
                continue
            answers = [
                known(applied(test, each.value))
                for each, (_, test) in zip(tested, case.tests, strict=True)
                if isinstance(each, Number)
            ]
            if None in answers:
                break
            if all(answers):
                return case.steps
        raise Undecidable(f"it is not known what '{pseudo.name}' stands for")

    def _of_pseudo(self, pseudo: Instruction, index: int, given: Passed) -> Passed:
        """A relative operand that the expansion takes apart counts from the pseudo as a whole."""
        immediate = pseudo.operands[index].immediate
        if immediate is None or not immediate.pc_relative:
            return given
        origin = self.start + self.size + immediate.pc_offset
        uses = [
            a
            for step in pseudo.expansion
            for a in step.arguments
            if a[:2] == (FROM_VARIABLE, index)
        ]
        if isinstance(given, Symbol) and any(each.transforms for each in uses):
            return Number(resized(given.address, origin.size()) - origin)
        return given

    def _resolved(self, instruction: Instruction, index: int, given: Passed) -> Given:
        operand, pc = instruction.operands[index], self.start + self.size
        immediate = operand.immediate
        if immediate is None or isinstance(given, Virtual | Physical):
            if isinstance(given, Symbol | Number):
                raise Undecidable(f"${operand.name} of '{instruction.name}' is given no register")
            return given
        if isinstance(given, Number):
            return Number(decoded(operand, given.value))
        value = self._relocation(instruction, index, given, pc)
        if immediate.pc_relative and not given.transforms:
            value = resized(value, pc.size()) - pc - immediate.pc_offset
        for each in given.transforms:
            value = applied(self.target.transforms[each].function, value)
        if immediate.wraps and not given.transforms:
            kept = immediate.maximum.bit_length()
            self.assumptions.append(
                z3.LShR(resized(value, pc.size()) ^ pc + instruction.size, kept) == 0
            )
        elif not given.transforms:
            self.assumptions.append(
                z3.Or(fits(immediate, value), fits(immediate, z3.ZeroExt(1, value)))
            )
        return Number(decoded(operand, value))

    def _relocation(self, instruction: Instruction, index: int, symbol: Symbol, pc: Term) -> Term:
        assembly = self.target.assembly
        if not symbol.transforms:
            return symbol.address
        number = assembly.operand_relocations.get((instruction.number, index, symbol.transforms[0]))
        if number is None:
            return symbol.address
        relocation = assembly.relocations[number]
        if relocation.anchors:
            anchor = known(symbol.address - self.start)
            if anchor not in self._relocated:
                raise Undecidable(f"{relocation.name} finds no relocation at its label")
            return self._relocated[anchor]
        value = symbol.address if relocation.value == ADDRESS else symbol.entry(relocation.value)
        if symbol.thread_offset is not None and (
            relocation.thread_relative or relocation.relative_if_thread_local
        ):
            value = symbol.thread_offset
        self._relocated[self.size] = (
            value - resized(pc, value.size()) if relocation.pc_relative else value
        )
        return self._relocated[self.size]

    def _execute(self, instruction: Instruction, given: list[Given]) -> None:
        self.size += self.delay
        offset, machine = self.size, self.machine
        guard = z3.simplify(
            z3.And(z3.Or(self._reached, self._landings.pop(offset, False)), z3.Not(machine.stopped))
        )
        jumps = machine.execute(instruction, given, guard, self.start + offset, instruction.size)
        self.size += instruction.size
        nop = self.target.nop
        filler = instruction if nop is None else self.target.instructions[nop.instruction]
        self.delay = filler.size if instruction.has_delay_slot else 0
        self._reached = guard
        for condition, destination in reversed(jumps):
            taken = z3.And(self._reached, condition)
            self._reached = z3.And(self._reached, z3.Not(condition))
            landing = known(destination - self.start)
            if landing is None:
                self.destination = z3.If(taken, destination, self.destination)
                self.jumps = z3.Or(self.jumps, taken)
            elif signed(landing, machine.code_bits) <= offset:
                self.loops = z3.Or(self.loops, taken)
            else:
                self._landings[landing] = z3.Or(self._landings.get(landing, False), taken)
