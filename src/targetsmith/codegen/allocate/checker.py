"""Check an allocation by running it symbolically, knowing nothing of how it was made.

The state says which of the original values each register and stack slot holds. It is intersected
where paths join, until nothing changes; then every use must find its value. Constants are named by
the instructions that make them, so that one that is made again counts as the same.
The method is that of regalloc2's checker.
"""

from typing import final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, Instr
from targetsmith.codegen.machine.text import immediate_text, instruction_text
from targetsmith.codegen.registers import RegisterFile
from targetsmith.target.model import NONE

State = dict[int, frozenset[int]]
"""By register, or by the negated number of a slot."""


@final
class Checker:
    """Make one before allocation, and call `check` after it."""

    def __init__(self, function: Function, registers: RegisterFile) -> None:
        self._function = function
        self._registers = registers
        self._originals: dict[Instr, Instr] = {}
        self._constants: dict[tuple[str, int], int] = {}
        self._names: dict[int, int] = {}
        """The names of the virtual registers that are constants. Others are their own."""
        for block in function.blocks:
            for instr in block.code:
                self._originals[instr] = instr.clone()
                self._name_constant(instr)

    def _name_constant(self, instr: Instr) -> None:
        if (
            instr.flags
            or len(instr.defs) != 1
            or len(instr.uses) > 1
            or instr.defs[0] < FIRST_VIRTUAL
        ):
            return
        if instr.opcode is not machine.COPY and all(use in self._names for use in instr.uses):
            key = (_spelling(instr), self._names[instr.uses[0]] if instr.uses else 0)
            self._names[instr.defs[0]] = self._constants.setdefault(key, -2 - len(self._constants))

    def _name(self, register: int) -> int:
        return self._names.get(register, register)

    def check(self) -> None:
        blocks = self._function.blocks
        entries: dict[int, State] = {
            0: {r: frozenset([r]) for r in range(len(self._registers.names))}
        }
        pending = {0}
        while pending:
            for block in blocks:
                if block.number in pending:
                    pending.remove(block.number)
                    state = self._run(block, entries[block.number].copy(), False)
                    for successor in block.successors:
                        if _meet(entries, successor.number, self._cross(state, block, successor)):
                            pending.add(successor.number)
        for block in blocks:
            self._run(block, entries[block.number].copy(), True)

    def _cross(self, state: State, source: Block, target: Block) -> State:
        if not target.merges:
            return state
        edge = target.edge_from(source)
        results = frozenset([merge.defs[0] for merge in target.merges])
        anywhere = [merge.defs[0] for merge in target.merges if merge.uses[edge] == NONE]
        crossed: State = {}
        places = (
            [*state, *[-slot for slot in range(1, len(self._function.slots))]]
            if anywhere
            else list(state)
        )
        for place in places:
            values = state.get(place, frozenset())
            copied = [
                each.defs[0] for each in target.merges if self._name(each.uses[edge]) in values
            ]
            crossed[place] = (values - results).union(copied, anywhere)
        return crossed

    def _run(self, block: Block, state: State, is_final: bool) -> State:
        for instr in block.code:
            original = self._originals.get(instr)
            if original is None:
                self._run_inserted(instr, state)
            else:
                fault = self._fault(instr, original, state) if is_final else ""
                if fault:
                    text = instruction_text(instr, self._registers.names)
                    was = instruction_text(original, self._registers.names)
                    raise AssertionError(f"block {block.number}: '{text}' (once '{was}') {fault}")
                self._run_original(instr, original, state)
        return state

    def _fault(self, instr: Instr, original: Instr, state: State) -> str:
        registers, opcode = self._registers, instr.opcode
        for register, value in zip(instr.uses, original.uses, strict=True):
            if not registers.reserved >> register & 1 and self._name(value) not in state.get(
                register, ()
            ):
                return f"does not find its value in {registers.names[register]}"
        for register, value in zip(
            instr.defs + instr.uses, original.defs + original.uses, strict=True
        ):
            allowed = (
                1 << value
                if value < FIRST_VIRTUAL
                else self._function.allowed[value - FIRST_VIRTUAL]
            )
            if not allowed >> register & 1:
                return f"may not use {registers.names[register]}"
        for index, register in enumerate(instr.defs):
            tie = opcode.ties[index] if opcode.has_ties else NONE
            others = instr.defs[:index] + instr.defs[index + 1 :]
            if opcode.early_defs >> index & 1:
                others += [use for position, use in enumerate(instr.uses) if position != tie]
            if registers.overlapping(others) >> register & 1 or (
                tie != NONE and instr.uses[tie] != register
            ):
                return f"cannot write {registers.names[register]}"
        return ""

    def _run_original(self, instr: Instr, original: Instr, state: State) -> None:
        registers = self._registers
        kept = (
            state.get(instr.uses[0], frozenset()) if instr.opcode is machine.COPY else frozenset()
        )
        for register in instr.opcode.clobbers:
            self._write(state, register, frozenset())
        if instr.flags & machine.CALLS:
            for register in range(len(registers.names)):
                if not registers.preserved >> register & 1:
                    state[register] = frozenset([register])
        for register, value in zip(instr.defs, original.defs, strict=True):
            if value not in self._names:
                for place in [place for place, values in state.items() if value in values]:
                    state[place] -= {value}
            self._write(state, register, kept | {self._name(value)})

    def _run_inserted(self, instr: Instr, state: State) -> None:
        source = state.get(instr.uses[0], frozenset()) if instr.uses else frozenset([0])
        if instr.opcode is machine.FRAME_STORE:
            state[-instr.number(0)] = source
        elif instr.opcode is machine.FRAME_LOAD:
            self._write(state, instr.defs[0], state.get(-instr.number(0), frozenset()))
        elif instr.opcode is machine.COPY:
            self._write(state, instr.defs[0], source)
        else:
            keys = [(_spelling(instr), value) for value in source]
            made = [self._constants[key] for key in keys if key in self._constants]
            self._write(state, instr.defs[0], frozenset(made))

    def _write(self, state: State, register: int, values: frozenset[int]) -> None:
        if register < FIRST_VIRTUAL:
            overlapping = self._registers.overlapping([register]) & ~(1 << register)
            for other in range(overlapping.bit_length()):
                if overlapping >> other & 1:
                    state[other] = frozenset()
        state[register] = values


def _spelling(instr: Instr) -> str:
    parts = [f"{part.instruction.number}{part.indices}" for part in instr.opcode.parts]
    return " ".join(
        [instr.opcode.name, *parts, *[immediate_text(each) for each in instr.immediates]]
    )


def _meet(entries: dict[int, State], block: int, state: State) -> bool:
    """Whether the block's entry state changed."""
    known = entries.get(block)
    if known is None:
        entries[block] = state
        return True
    met = {place: values & state.get(place, frozenset()) for place, values in known.items()}
    entries[block] = met
    return met != known
