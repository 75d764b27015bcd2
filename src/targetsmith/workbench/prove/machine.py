"""A CPU whose state is terms, and which executes the meanings of its instructions.

Every state starts from the same unknowns, so two that ran different code can be compared. Beside
the CPU's own registers there are *virtual* ones, which stand for any register of a class. Floating
point is an unknown function of its operands.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple, TypeAlias

import z3

from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_REGISTER,
    Argument,
    Instruction,
    code_space,
    data_space,
)
from targetsmith.target.semantics import Effect, Value
from targetsmith.target.target import Target
from targetsmith.workbench.prove.bits import (
    OPERATIONS,
    Term,
    Undecidable,
    chosen,
    compare,
    extract,
    flag,
    inserted,
    joined,
    number,
    resized,
    unknown_function,
)
from targetsmith.workbench.prove.numbers import applied, integer

MOST_ROUNDS: Final = 256
_INDEX_BITS: Final = 32


class Virtual(NamedTuple):
    name: str


class Physical(NamedTuple):
    number: int


class Number(NamedTuple):
    """An immediate, as an integer. A relative one is its distance."""

    value: Term


Given: TypeAlias = Virtual | Physical | Number


class Jump(NamedTuple):
    condition: Term
    destination: Term


class Array:
    """Unknown contents, under a list of guarded writes."""

    def __init__(self, name: str, index_bits: int, bits: int) -> None:
        self.name = name
        self.index_bits = index_bits
        self.bits = bits
        self.writes: list[tuple[Term, Term, Term]] = []

    def read(self, index: Term) -> Term:
        value = unknown_function(self.name, [index], self.bits)
        for guard, written, new in self.writes:
            value = z3.If(z3.And(guard, written == index), new, value)
        return value


class Machine:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.storage = target.semantics.storage
        space = data_space(target.spaces)
        self.memory = Array("memory", space.address_bits, space.unit_bits)
        self.code_bits = code_space(target.spaces).address_bits
        self.private: dict[int, Array] = {}
        self.cells: dict[int, Term] = {}
        self.virtuals: dict[Virtual, Term] = {}
        self.written: set[Virtual | Physical] = set()
        self.stopped: Term = z3.BoolVal(False)
        """Whether it has trapped."""
        self.left: Term = z3.BoolVal(False)
        """Whether it has called the host, or halted."""

    def read(self, register: Virtual | Physical, bits: int = 0) -> Term:
        """What lies above a virtual register's value is unknown."""
        if isinstance(register, Virtual):
            value = self.virtuals.get(register)
            if value is None:
                value = self.virtuals[register] = z3.BitVec(register.name, bits)
            if bits > value.size():
                value = z3.Concat(z3.BitVec(f"above {register.name}", bits - value.size()), value)
        else:
            pieces = self.storage.pieces[register.number]
            value = joined([self._cell(register.number, piece) for piece in pieces])
        return resized(value, bits or value.size())

    def _cell(self, register: int, piece: form.Piece) -> Term:
        if piece.cell in self.storage.constants:
            return number(self.storage.constants[piece.cell], piece.bits)
        if piece.cell not in self.cells:
            holders = [
                r
                for r in self.target.registers
                if self.storage.pieces[r.number] == (piece._replace(offset=0),)
            ]
            name = holders[0].name if holders else f"cell {piece.cell}"
            self.cells[piece.cell] = z3.BitVec(name, piece.bits)
        return self.cells[piece.cell]

    def write(self, register: Virtual | Physical, value: Term, guard: Term, low: int = 0) -> None:
        """From the bit `low` up."""
        self.written.add(register)
        if isinstance(register, Virtual):
            old = self.read(
                register,
                max(
                    low + value.size(),
                    self.virtuals[register].size() if register in self.virtuals else 0,
                ),
            )
            self.virtuals[register] = chosen(guard, inserted(old, low, value), old)
            return
        whole = self.read(register)
        whole = inserted(whole, low, resized(value, min(value.size(), whole.size() - low)))
        for piece in self.storage.pieces[register.number]:
            new = extract(whole, piece.offset, piece.bits)
            self.cells[piece.cell] = chosen(guard, new, self._cell(register.number, piece))

    def _units(self, address: Term, bits: int) -> list[Term]:
        """The addresses of an access, the lowest bits first."""
        first = resized(address, self.memory.index_bits)
        addresses = [first + offset for offset in range(-(-bits // self.memory.bits))]
        return addresses[::-1] if self.target.big_endian else addresses

    def load(self, address: Term, bits: int) -> Term:
        return resized(
            joined([self.memory.read(each) for each in self._units(address, bits)]), bits
        )

    def store(self, address: Term, value: Term, guard: Term) -> None:
        units, bits = self._units(address, value.size()), self.memory.bits
        value = resized(value, len(units) * bits)
        self.memory.writes += [
            (guard, at, extract(value, n * bits, bits)) for n, at in enumerate(units)
        ]

    def array(self, index: int) -> Array:
        state = self.storage.states[index]
        return self.private.setdefault(index, Array(state.name, _INDEX_BITS, state.bits))

    def execute(
        self, instruction: Instruction, given: Sequence[Given], guard: Term, pc: Term, size: int
    ) -> list[Jump]:
        """A real instruction, at `pc`. Of its jumps, the last whose condition holds is taken."""
        semantics, operands = self.target.semantics, list(given)
        for index, operand in enumerate(instruction.operands):
            value = operands[index]
            if operand.immediate and operand.immediate.pc_relative and isinstance(value, Number):
                distance = resized(value.value, pc.size(), True) + operand.immediate.pc_offset
                operands[index] = Number(z3.ZeroExt(1, pc + distance))
        step = semantics.equivalents.get(instruction.number)
        if step is not None:
            operands = [self.argument(each, operands) for each in step.arguments]
        meaning = semantics.meanings.get(instruction.number if step is None else step.instruction)
        if meaning is None:
            raise Undecidable(f"'{instruction.name}' has no semantics")
        execution = _Execution(self, operands, pc, pc + size)
        execution.run(meaning.effects, guard)
        return execution.commit()

    def argument(self, argument: Argument, variables: Sequence[Given]) -> Given:
        """One of a step, which is no earlier step's result."""
        if argument.source == FROM_REGISTER:
            return Physical(argument.value)
        value = (
            Number(integer(argument.value))
            if argument.source == FROM_NUMBER
            else variables[argument.value]
        )
        for each in argument.transforms:
            assert isinstance(value, Number)
            value = Number(applied(self.target.transforms[each].function, value.value))
        return value


class _Execution:
    """Gathers the writes of one instruction, while all reads still see the state before it."""

    def __init__(self, machine: Machine, operands: list[Given], pc: Term, next_pc: Term) -> None:
        self.machine = machine
        self.operands = operands
        self.addresses = {form.PC: pc, form.NEXT_PC: next_pc}
        self.locals: dict[int, Term] = {}
        self.writes: list[tuple[Value, Term, int, Term, Term]] = []
        """Each a place, its address or index, its lowest bit, the value and the guard."""
        self.traps: list[Term] = []
        self.exits: list[Term] = []

    def run(self, effects: Sequence[Effect], guard: Term) -> None:
        for effect in effects:
            if effect.kind == form.SET:
                place, value = effect.values
                self.assign(place, self.value(value, guard), guard)
            elif effect.kind == form.WHEN:
                inner = z3.simplify(z3.And(guard, self.value(effect.values[0], guard) == 1))
                if not z3.is_false(inner):
                    self.run(effect.body, inner)
            elif effect.kind == form.REPEAT:
                self.repeat(effect, guard)
            else:
                (self.traps if effect.kind == form.TRAP else self.exits).append(guard)

    def repeat(self, effect: Effect, guard: Term) -> None:
        index, times, bound = effect.values
        if bound.detail > MOST_ROUNDS:
            raise Undecidable(f"a loop of its semantics has more than {MOST_ROUNDS} rounds")
        count = self.value(times, guard)
        for round in range(bound.detail):
            self.locals[index.detail] = number(round, index.type)
            self.run(effect.body, z3.simplify(z3.And(guard, z3.UGT(count, round))))

    def assign(self, place: Value, value: Term, guard: Term, low: int = 0) -> None:
        code = place.operation
        if code == form.LOCAL:
            self.locals[place.detail] = chosen(guard, value, self.locals.get(place.detail, value))
        elif code == form.CONCAT:
            for part in reversed(place.children):
                self.assign(part, extract(value, low, part.type), guard)
                low += part.type
        elif code == form.EXTRACT:
            self.assign(place.children[0], value, guard, place.detail)
        elif code == form.UNBOXED:
            box = number(-1, place.children[0].type - place.type)
            self.assign(place.children[0], z3.Concat(box, value), guard)
        else:
            index = self.index(place, guard) if place.children else None
            self.writes.append((place, index, low, value, guard))

    def index(self, place: Value, guard: Term) -> Term:
        index = self.value(place.children[0], guard)
        if place.operation == op.LOAD:
            return index
        length = self.machine.storage.states[place.detail].length
        wide = resized(index, max(index.size(), _INDEX_BITS))
        return z3.simplify(resized(z3.URem(wide, length), _INDEX_BITS))

    def register(self, place: Value) -> Virtual | Physical:
        given = (
            Physical(place.detail)
            if place.operation == op.REGISTER
            else self.operands[place.detail]
        )
        assert not isinstance(given, Number)
        return given

    def commit(self) -> list[Jump]:
        machine, jumps = self.machine, list[Jump]()
        machine.stopped = z3.Or(machine.stopped, *self.traps)
        machine.left = z3.Or(machine.left, *self.exits)
        for place, index, low, value, guard in self.writes:
            guard = z3.And(guard, z3.Not(z3.Or(self.traps))) if self.traps else guard
            if place.operation == form.PC:
                jumps.append(Jump(guard, resized(value, machine.code_bits)))
            elif place.operation == op.LOAD:
                machine.store(index, value, guard)
            elif place.operation == form.ELEMENT:
                array = machine.array(place.detail)
                array.writes.append((guard, index, inserted(array.read(index), low, value)))
            else:
                machine.write(self.register(place), value, guard, low)
        return jumps

    def value(self, value: Value, guard: Term) -> Term:
        code, bits, machine = value.operation, value.type, self.machine
        if code == op.CONSTANT:
            return number(value.detail, bits)
        if code in self.addresses:
            return resized(self.addresses[code], bits)
        if code == form.LOCAL:
            return self.locals[value.detail]
        if code == form.COUNTER:
            name = "cycle_count" if value.detail == form.CYCLES else "instruction_count"
            return resized(z3.BitVec(name, 64), bits)
        if code == form.OPERAND and isinstance(given := self.operands[value.detail], Number):
            return resized(given.value, bits, True)
        if code in (form.OPERAND, op.REGISTER):
            return machine.read(self.register(value), bits)
        if code == form.ELEMENT:
            return machine.array(value.detail).read(self.index(value, guard))
        if code == form.SELECT:
            return self.select(value, guard)
        return self.computed(value, [self.value(each, guard) for each in value.children], guard)

    def select(self, value: Value, guard: Term) -> Term:
        test, yes, no = value.children
        condition = z3.simplify(self.value(test, guard) == 1)
        if z3.is_true(condition) or z3.is_false(condition):
            return self.value(yes if z3.is_true(condition) else no, guard)
        guards = z3.And(guard, condition), z3.And(guard, z3.Not(condition))
        return z3.If(condition, self.value(yes, guards[0]), self.value(no, guards[1]))

    def computed(self, value: Value, operands: list[Term], guard: Term) -> Term:
        code, bits = value.operation, value.type
        if code == op.LOAD:
            return self.machine.load(operands[0], bits)
        if code in (op.SEXT, op.ZEXT):
            return resized(operands[0], bits, code == op.SEXT)
        if code == form.EXTRACT:
            return extract(operands[0], value.detail, bits)
        if code == form.CONCAT:
            return joined(operands[::-1])
        if code == op.SETCC and not value.detail & op.FLOAT:
            return flag(compare(value.detail, *operands), bits)
        if op.SDIV <= code <= op.UREM:
            dividend, divisor = operands
            quotient = self.machine.target.semantics.quotient_by_zero
            self.traps += [z3.And(guard, divisor == 0)] if quotient is None else []
            by_zero = dividend if code >= op.SREM else number(quotient or 0, bits)
            return z3.If(divisor == 0, by_zero, OPERATIONS[code](dividend, divisor))
        if code in OPERATIONS:
            return OPERATIONS[code](*operands)
        return unknown_function(f"{op.NAMES.get(code, code)}.{value.detail}", operands, bits)


def differing_state(first: Machine, second: Machine) -> Iterator[tuple[str, Term, Term]]:
    """Each part of the state that either has written, with its value in both."""
    for register in sorted(first.written | second.written, key=repr):
        if isinstance(register, Physical):
            name, bits = first.target.registers[register.number].name, 0
        else:
            holder = first if register in first.written else second
            name, bits = register.name, holder.virtuals[register].size()
        yield name, first.read(register, bits), second.read(register, bits)
    for index in sorted({*first.private, *second.private}):
        at, arrays = z3.BitVec("index", _INDEX_BITS), (first.array(index), second.array(index))
        yield f"{arrays[0].name}[index]", arrays[0].read(at), arrays[1].read(at)
