"""The gaps that earlier instructions still ask for, on a CPU without interlocks.

Code is seen as the real instructions that it runs. What is *pending* is a set of triples: a gap,
the register units that its first instruction wrote, and how many instructions must still come.
"""

from typing import Final, NamedTuple, final

from targetsmith.codegen.machine.instruction import (
    CALLS,
    DEF,
    IMMEDIATE,
    RETURNS,
    USE,
    Instr,
    Part,
)
from targetsmith.codegen.machine.physical import units_of
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_REGISTER, FROM_VARIABLE, NONE, Instruction

Pending = frozenset[tuple[int, int, int]]
NOTHING: Final[Pending] = frozenset()
_NOP: Final = -2
"""In place of its number, which it may share with an instruction that does something."""


class Issued(NamedTuple):
    """A real instruction, with the units that it reads and writes. NONE is inline assembly."""

    number: int
    reads: int
    writes: int
    is_in_slot: bool = False
    may_leave: bool = False
    """It branches, although more of its machine instruction follows."""


@final
class Hazards:
    def __init__(self, rules: Rules) -> None:
        target = rules.target
        self._registers = rules.registers
        self._instructions = target.instructions
        self.gaps = target.pipeline.gaps
        self._host = NONE if target.host_calls is None else target.host_calls.step.instruction
        self.firsts = {number for gap in self.gaps for number in gap.first}
        linkage = [rules.registers.return_address, rules.registers.stack_pointer]
        self._linkage = units_of(rules.registers, [each for each in linkage if each != NONE])
        transfers = {
            each.number
            for pattern in (target.selection.patterns if self.gaps else ())
            if pattern.roots[0].operation in (op.CALL, op.TAIL_CALL, op.RETURN)
            for each in self._real(self._instructions[pattern.steps[-1].instruction], [])[-1:]
        }
        self.after_transfer = frozenset(
            [
                (index, self._linkage, gap.length)
                for index, gap in enumerate(self.gaps)
                if gap.first & transfers
            ]
        )
        """What a call or a return may itself leave pending where it leads."""

    def wait(self, pending: Pending, issued: Issued) -> int:
        """How many more instructions must come before this one."""
        longest = 0
        for index, written, count in pending:
            gap, number = self.gaps[index], issued.number
            if number == NONE or number in gap.second or (not gap.second and number != _NOP):
                if not gap.is_for_results or written & issued.reads:
                    longest = max(longest, count)
        return longest

    def after(self, pending: Pending, issued: Issued) -> Pending:
        if issued.number != NONE and issued.number not in self.firsts:
            return aged(pending, 1)
        return aged(pending, 1) | {
            (index, issued.writes, gap.length)
            for index, gap in enumerate(self.gaps)
            if issued.number == NONE or issued.number in gap.first
        }

    def issued(self, instr: Instr) -> list[Issued]:
        """In the order of running."""
        opcode, found = instr.opcode, []
        if not opcode.parts:
            return [Issued(NONE, -1, -1)]
        for part in opcode.parts:
            found += self._real(part.instruction, _registers_of(instr, part))
            if part is opcode.parts[-1] and instr.flags & (CALLS | RETURNS):
                is_host = part.instruction.number == self._host
                hidden = units_of(self._registers, instr.uses) if is_host else 0
                last = found.pop()
                found.append(Issued(last.number, last.reads | self._linkage | hidden, last.writes))
            if part.delay_size:
                filler = instr.delayed if part is opcode.parts[-1] else None
                inner = [Issued(_NOP, 0, 0)] if filler is None else self.issued(filler)
                found += [each._replace(is_in_slot=True) for each in inner]
            is_branch = (IMMEDIATE, opcode.destination) in zip(part.sources, part.indices)  # noqa: B905
            if is_branch and part is not opcode.parts[-1]:
                found[-1] = found[-1]._replace(may_leave=True)
        return found

    def _real(self, instruction: Instruction, registers: list[int]) -> list[Issued]:
        """`registers` has NONE for each number among the operands."""
        if not instruction.expansion:
            count, file = instruction.output_count, self._registers
            reads = [each for each in registers[count:] if each != NONE]
            writes = [each for each in registers[:count] if each != NONE]
            reads += instruction.implicit_uses
            writes += instruction.implicit_defs
            number = NONE if instruction.is_pseudo else instruction.number
            return [Issued(number, units_of(file, reads), units_of(file, writes))]
        found: list[Issued] = []
        for step in instruction.expansion:
            inner = [
                registers[value] if source == FROM_VARIABLE and registers
                else value if source == FROM_REGISTER
                else NONE
                for source, value, _ in step.arguments
            ]  # fmt: skip
            found += self._real(self._instructions[step.instruction], inner)
        return found


def aged(pending: Pending, count: int) -> Pending:
    if not pending or not count:
        return pending
    return frozenset([(gap, units, left - count) for gap, units, left in pending if left > count])


def _registers_of(instr: Instr, part: Part) -> list[int]:
    registers: list[int] = []
    for source, index in zip(part.sources, part.indices, strict=True):
        if source == DEF or source == USE:
            registers.append(instr.defs[index] if source == DEF else instr.uses[index])
        else:
            registers.append(NONE if source == IMMEDIATE else index)
    return registers
