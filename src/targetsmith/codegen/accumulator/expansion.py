"""Replace each pseudo by its routine, without the moves that change nothing or that nothing reads.

Going forward, every value gets a number, which moves pass on; a block with one predecessor starts
with what that knew. A move to a register that has the number already is dropped, and a value is
read from the first register that got it. Going backward, moves to dead registers are dropped.
Needs: final branches. Gives: no longer code. Linear.
"""

from typing import final

from targetsmith.codegen.accumulator.moves import FROM_HIGH_HALF, FROM_LOW_HALF, Action
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.machine.instruction import (
    CALLS,
    DEF,
    FIXED,
    HAS_EFFECT,
    IMMEDIATE,
    SPILL_CODE,
    USE,
    Immediate,
    Instr,
    Opcode,
    Part,
)
from targetsmith.codegen.machine.physical import LiveUnits, units_of
from targetsmith.codegen.machine.remarks import NO_REMARKS
from targetsmith.codegen.select.rules import Rules
from targetsmith.mc.encoding.fields import fit
from targetsmith.target.model import FROM_NUMBER, FROM_REGISTER, NONE, Instruction
from targetsmith.target.types import signed


def expand_routines(function: Function, rules: Rules) -> None:
    if rules.routines:
        _Expander(function, rules).run()


@final
class _Step:
    """A real instruction. An operand has a value, or a register that may stand for its address."""

    def __init__(self, instruction: Instruction) -> None:
        self.instruction = instruction
        self.registers: list[int] = []
        self.values: list[Immediate] = []
        self.written: list[int] = []
        """The indices of the operands that it writes."""
        self.read: list[int] = []
        self.is_move = False
        self.destination = NONE


@final
class _Contents:
    """The values in registers. A value is known by its first register, or by its constant."""

    def __init__(self, rules: Rules, known: dict[int, tuple[int, Immediate]]) -> None:
        self._overlapping = rules.registers.overlapping
        self.known = known
        """By register that was moved to: the register that it equals, or NONE and a constant."""

    def of(self, register: int) -> tuple[int, Immediate]:
        return self.known.get(register, (register, 0))

    def change(self, registers: list[int]) -> None:
        """Where a value's first register is lost, the next that has it takes over."""
        lost = self._overlapping(registers)
        heirs: dict[int, int] = {}
        for register, (origin, _) in list(self.known.items()):
            if lost >> register & 1:
                del self.known[register]
            elif origin in heirs:
                self.known[register] = (heirs[origin], 0)
            elif origin != NONE and lost >> origin & 1:
                heirs[origin] = register
                del self.known[register]


@final
class _Expander:
    def __init__(self, function: Function, rules: Rules) -> None:
        self._function = function
        self._rules = rules
        self._registers = rules.registers
        self._target = rules.target
        self._contents = _Contents(rules, {})
        self._moves: set[Instr] = set()

    def run(self) -> None:
        at_exit: dict[Block, dict[int, tuple[int, Immediate]]] = {}
        for block in self._function.blocks:
            only = block.predecessors[0] if len(block.predecessors) == 1 else block
            self._contents.known = at_exit.get(only, {}).copy()
            old, block.code = block.code, []
            for instr in old:
                self._expand(instr, block)
            last = block.terminator()
            if last is None or len(last.opcode.parts) == 1:
                at_exit[block] = self._contents.known
        live_units = LiveUnits(self._function, self._registers)
        for block in self._function.blocks:
            self._drop_dead_moves(block, live_units)

    def _expand(self, instr: Instr, block: Block) -> None:
        opcode, routines = instr.opcode, self._rules.routines
        if not any(part.instruction.number in routines for part in opcode.parts):
            self._append(instr, block)
            return
        uses = instr.uses[: len(opcode.use_allowed)]
        if opcode.is_commutative and not opcode.has_ties and self._is_at_hand(uses[1]):
            uses.reverse()
        steps = [step for part in opcode.parts for step in self._steps(instr, uses, part)]
        leaving = [index for index, step in enumerate(steps) if step.destination != NONE]
        last = leaving[0] if leaving else len(steps) - 1
        mark = instr.flags & SPILL_CODE
        for index in range(last + 1):
            step = steps[index]
            if step.is_move and self._gives_flags(step, steps[index + 1 :]):
                step.is_move = False
            if self._is_needed(step):
                new = self._instr(steps[index:] if index == last else [step])
                new.line, new.pattern, new.note = instr.line, instr.pattern, instr.note
                if index == last and not step.is_move:
                    new.flags |= instr.flags & ~SPILL_CODE
                    new.uses += instr.uses[len(uses) :]
                if not step.is_move:
                    new.flags, mark = new.flags | mark, 0
                self._append_step(new, step, block)
        if instr.remarks:
            block.remark(block.code, instr.remarks)

    def _is_at_hand(self, register: int) -> bool:
        """Whether a working register holds the same."""
        contents, described = self._contents, self._target.registers
        value = contents.of(register)
        others = [value[0], *[each for each, held in contents.known.items() if held == value]]
        return any(each != NONE and described[each].address == NONE for each in others)

    def _gives_flags(self, move: _Step, later: list[_Step]) -> bool:
        flags = units_of(self._registers, list(move.instruction.implicit_defs))
        for step in later if flags else []:
            if flags & units_of(self._registers, list(step.instruction.implicit_uses)):
                return True
        return False

    def _steps(self, instr: Instr, uses: list[int], part: Part) -> list[_Step]:
        whole = _Step(part.instruction)
        for position, source in enumerate(part.sources):
            index = part.indices[position]
            register = (
                instr.defs[index] if source == DEF else uses[index] if source == USE else index
            )
            whole.registers.append(NONE if source == IMMEDIATE else register)
            whole.values.append(instr.immediates[index] if source == IMMEDIATE else 0)
            if source == IMMEDIATE and index == instr.opcode.destination:
                whole.destination = position
            if source != IMMEDIATE:
                (whole.written if position < part.instruction.output_count else whole.read).append(
                    position
                )
        routine = self._rules.routines.get(part.instruction.number)
        return [whole] if routine is None else [self._step(action, whole) for action in routine]

    def _step(self, action: Action, whole: _Step) -> _Step:
        step = _Step(self._target.instructions[action.instruction])
        step.is_move = action.target != NONE
        for index, (source, number, _) in enumerate(action.arguments):
            register, value, is_result = self._place(source, number, whole)
            operand = step.instruction.operands[index]
            if register == NONE and isinstance(value, int):
                fitted = fit(operand, value)
                value = value if fitted is None else fitted
            step.registers.append(register)
            step.values.append(value)
            is_output = index < step.instruction.output_count
            if register == NONE:
                is_label = source != FROM_NUMBER and number == whole.destination
                step.destination = index if is_label else step.destination
                continue
            if is_output or is_result:
                step.written.append(index)
            if not is_output and index != action.target:
                step.read.append(index)
        return step

    def _place(self, source: int, number: int, whole: _Step) -> tuple[int, Immediate, bool]:
        """A register or a value, and whether that is the result or a half of it."""
        if source == FROM_REGISTER or source == FROM_NUMBER:
            return (number, 0, False) if source == FROM_REGISTER else (NONE, number, False)
        register, value = whole.registers[number], whole.values[number]
        if source == FROM_LOW_HALF or source == FROM_HIGH_HALF:
            half, bits = source - FROM_LOW_HALF, whole.instruction.operands[number].type // 2
            if register != NONE:
                register = self._registers.halves[register][half]
            elif isinstance(value, int):
                value = signed(value >> half * bits, bits)
        return register, value, number in whole.written

    def _is_needed(self, step: _Step) -> bool:
        """Also has it read each address from the first register in memory with the same value."""
        contents, described = self._contents, self._target.registers
        for index in step.read:
            origin = contents.of(step.registers[index])[0]
            if step.instruction.operands[index].immediate is not None and index not in step.written:
                if origin != NONE and self._can_address(step, index, origin):
                    if described[origin].bits == described[step.registers[index]].bits:
                        step.registers[index] = origin
        return not step.is_move or contents.of(_moved_to(step)) != self._moved(step)

    def _can_address(self, step: _Step, index: int, register: int) -> bool:
        address = self._target.registers[register].address
        return address != NONE and fit(step.instruction.operands[index], address) is not None

    def _moved(self, move: _Step) -> tuple[int, Immediate]:
        if move.read:
            return self._contents.of(move.registers[move.read[0]])
        return NONE, move.values[move.registers.index(NONE)]

    def _append_step(self, instr: Instr, step: _Step, block: Block) -> None:
        contents = self._contents
        if not step.is_move:
            self._append(instr, block)
            return
        target, value = _moved_to(step), self._moved(step)
        self._append(instr, block)
        self._moves.add(instr)
        origin = value[0]
        if origin != NONE and self._registers.overlapping([target]) >> origin & 1:
            return
        if origin != NONE and self._target.registers[origin].address == NONE:
            # A working register does not last, so the value is better known by its new place.
            for register, held in contents.known.items():
                contents.known[register] = (target, 0) if held == value else held
            contents.known[origin] = (target, 0)
        else:
            contents.known[target] = value

    def _append(self, instr: Instr, block: Block) -> None:
        block.code.append(instr)
        if instr.flags & CALLS or not instr.opcode.parts:
            self._contents.known = {}
        else:
            self._contents.change(instr.defs + instr.opcode.clobbers)

    def _instr(self, steps: list[_Step]) -> Instr:
        opcode = Opcode("+".join([step.instruction.name for step in steps]))
        instr = Instr(opcode, [], [], [])
        instr.flags = 0 if steps[0].is_move else HAS_EFFECT
        for step in steps:
            part = Part(step.instruction, [], [])
            for index, register in enumerate(step.registers):
                if step.instruction.operands[index].immediate is None:
                    part.sources.append(FIXED)
                    part.indices.append(register)
                    continue
                if index != step.destination or opcode.destination == NONE:
                    is_address = register != NONE
                    value = self._target.registers[register].address if is_address else None
                    instr.immediates.append(step.values[index] if value is None else value)
                    if index == step.destination:
                        opcode.destination = len(instr.immediates) - 1
                part.sources.append(IMMEDIATE)
                is_label = index == step.destination
                part.indices.append(opcode.destination if is_label else len(instr.immediates) - 1)
            self._rules.maker.add_to(opcode, part)
            instr.defs += [step.registers[index] for index in step.written]
            opcode.reads += [step.registers[index] for index in step.read]
        instr.uses = opcode.reads.copy()
        return instr

    def _drop_dead_moves(self, block: Block, live_units: LiveUnits) -> None:
        live, kept, remarks = live_units.on_exit(block), [], NO_REMARKS
        for instr in reversed(block.code):
            if instr in self._moves and not units_of(self._registers, instr.defs) & live:
                remarks = instr.remarks + remarks
                continue
            kept.append(instr)
            live = live_units.before(instr, live)
            if remarks:
                block.remark(kept, remarks)
                remarks = NO_REMARKS
        block.code = kept[::-1]
        if remarks:
            block.remark([], remarks)


def _moved_to(move: _Step) -> int:
    return move.registers[move.written[0]]
