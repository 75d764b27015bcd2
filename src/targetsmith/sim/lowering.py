"""Turn an instruction's meaning into a routine of micro-operations over cells and memory.

A routine first computes everything from the old state, and only then stores and writes. Until that
point it can stop without a trace, which is how the native engine hands an instruction over to the
interpreter. Writes are a fixed list, unless a loop makes some: then all go through a queue.

One routine serves every use of its instruction. What differs between uses is in *fields*, numbers
that are worked out once, when the instruction is decoded.
"""

from typing import Final, final

from targetsmith.sim import micro
from targetsmith.sim.float_steps import FloatSteps
from targetsmith.sim.micro import ALWAYS, NOTHING, Atom, Builder, Micro, number
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE, Instruction
from targetsmith.target.semantics import CELL_BITS, Effect, Value, cells_per_element
from targetsmith.target.target import Target

# What a field holds
SOURCE_CELL: Final = 0  # the cell of one piece of a register operand
RESULT_CELL: Final = 1  # the same, or a spare cell if that is hard-wired
IMMEDIATE: Final = 2
ADDRESS: Final = 3
NEXT_ADDRESS: Final = 4

_ON_FLOATS: Final = (
    op.FADD, op.FSUB, op.FMUL, op.FDIV, op.FSQRT, op.FMA, op.FMINNUM, op.FMAXNUM, op.FPEXTEND,
    op.FPROUND, op.SINT_TO_FP, op.UINT_TO_FP, op.FP_TO_SINT, op.FP_TO_UINT, op.FCLASS,
    op.FINTEGRAL,
)  # fmt: skip

Field = tuple[int, int, int]
"""What it holds, the operand, and the index of the piece or the width of the immediate."""

_Slot = tuple[Atom, int, int]
"""A cell, and the offset and width of the bits that it holds."""


@final
class Routine:
    def __init__(self) -> None:
        self.fields: list[Field] = []
        """The nth is the atom `fn`."""
        self.temporaries: list[Atom] = []
        self.steps: list[Micro] = []
        self.stores: list[Micro] = []
        self.writes: list[Micro] = []
        self.queue_size = 0
        """The most that can be put off, or 0 without a queue."""
        self.host_call: Atom | None = None
        """Whether it makes a host call, if it ever does."""
        self.taken: Atom | None = None
        """Whether it jumps, if it ever does."""
        self.destination = NOTHING
        self.read_cells: list[Atom] = []
        self.loaded_cells: list[Atom] = []
        """The cells of registers that get something from memory."""

    def destination_only(self) -> "Routine":
        """For a destination that the fields decide, a routine that does nothing but jump there."""
        routine = Routine()
        routine.fields, routine.taken, routine.destination = self.fields, ALWAYS, self.destination
        routine.steps = [step for step in self.steps if step.result.width and step.result.is_fixed]
        return routine


def lower(target: Target, instruction: Instruction) -> Routine:
    return _Lowering(target, instruction).run(target.semantics.meanings[instruction.number].effects)


def _writes_in_loop(effects: tuple[Effect, ...], in_loop: bool) -> bool:
    for effect in effects:
        if effect.kind == form.SET and in_loop and effect.values[0].operation != form.LOCAL:
            return True
        if _writes_in_loop(effect.body, in_loop or effect.kind == form.REPEAT):
            return True
    return False


def _is_on_floats(value: Value) -> bool:
    if value.operation == op.SETCC:
        return bool(value.detail & op.FLOAT)
    return value.operation in _ON_FLOATS


def _has_floats(effects: tuple[Effect, ...]) -> bool:
    values = [value for effect in effects for value in effect.values]
    for value in values:
        if _is_on_floats(value):
            return True
        values += value.children
    return any(_has_floats(effect.body) for effect in effects)


@final
class _Lowering:
    def __init__(self, target: Target, instruction: Instruction) -> None:
        self.target = target
        self.instruction = instruction
        self.storage = target.semantics.storage
        self.build = Builder()
        self.routine = Routine()
        self.locals: dict[int, Atom] = {}
        self.flags = NOTHING
        """The variable in which floating-point flags gather."""
        self.queued = False
        self.repetitions = 1

    def run(self, effects: tuple[Effect, ...]) -> Routine:
        self.queued = _writes_in_loop(effects, False)
        if _has_floats(effects):
            self.with_flags(effects)
        else:
            self.effects(effects, ALWAYS)
        self.routine.steps = self.build.steps
        self.routine.temporaries = self.build.temporaries
        return self.routine

    def with_flags(self, effects: tuple[Effect, ...]) -> None:
        """The flags are the first write, so that one of the instruction's own wins.

        Where nothing keeps them, they count as raised already, which is the fast case.
        """
        build, place = self.build, self.target.semantics.float_flags
        before = number(-1, form.FLAG_BITS) if place is None else self.read(place, ALWAYS)
        self.flags = build.temporary(form.FLAG_BITS)
        build.steps.append(Micro(micro.ASSIGN, self.flags, [before], ALWAYS))
        self.effects(effects, ALWAYS)
        if place is not None:
            own, self.routine.writes, self.queued = self.routine.writes, [], False
            self.write(place, self.flags, NONE, build.compare(op.NE, self.flags, before))
            self.routine.writes += own

    def effects(self, effects: tuple[Effect, ...], guard: Atom) -> None:
        for effect in effects:
            if effect.kind == form.SET:
                self.assign(effect.values[0], self.value(effect.values[1], guard), guard)
            elif effect.kind == form.WHEN:
                condition = self.value(effect.values[0], guard)
                self.effects(effect.body, self.build.both(guard, condition))
            elif effect.kind == form.REPEAT:
                self.repeat(effect, guard)
            elif effect.kind == form.TRAP:
                self.build.emit(micro.STOP, 0, guard=guard)
            else:
                self.routine.host_call = self.either(self.routine.host_call, guard)

    def either(self, earlier: Atom | None, guard: Atom) -> Atom:
        return guard if earlier is None else self.build.binary(op.OR, earlier, guard)

    def repeat(self, effect: Effect, guard: Atom) -> None:
        index, count, bound = effect.values
        times = self.build.resize(self.value(count, guard), 32)
        counter = self.build.emit(micro.LOOP, 32, self.build.select(guard, times, number(0, 32)))
        self.locals[index.detail] = self.build.resize(counter, index.type)
        outer = self.repetitions
        self.repetitions *= max(bound.detail, 1)
        self.effects(effect.body, ALWAYS)
        self.repetitions = outer
        self.build.emit(micro.END_LOOP, 0)

    def value(self, value: Value, guard: Atom) -> Atom:
        """Under a guard that is clear, the result is of no use, but getting it does no harm."""
        build, operation, width = self.build, value.operation, value.type
        if operation == op.CONSTANT:
            return number(value.detail, width)
        if operation == form.PC:
            return self.field((ADDRESS, NONE, width), width)
        if operation == form.NEXT_PC:
            return self.field((NEXT_ADDRESS, NONE, width), width)
        if operation == form.COUNTER:
            return build.emit(micro.COUNT, width, guard=guard, detail=value.detail)
        if operation == form.LOCAL:
            return self.read_local(value.detail)
        if operation == form.OPERAND and self.instruction.operands[value.detail].immediate:
            return self.field((IMMEDIATE, value.detail, width), width)
        if operation in (form.OPERAND, op.REGISTER, form.ELEMENT):
            return self.read(value, guard)
        if operation == form.SELECT:
            condition = self.value(value.children[0], guard)
            if_set = self.value(value.children[1], build.both(guard, condition))
            otherwise = build.both(guard, build.binary(op.XOR, condition, 1))
            return build.select(condition, if_set, self.value(value.children[2], otherwise))
        arguments = [self.value(child, guard) for child in value.children]
        if operation == op.LOAD:
            return self.load(arguments[0], width, guard)
        if operation in (op.SEXT, op.ZEXT):
            return build.resize(arguments[0], width, operation == op.SEXT)
        if operation == form.EXTRACT:
            return build.extract(arguments[0], value.detail, width)
        if operation == form.CONCAT:
            return build.join(arguments[::-1])
        if operation == form.UNBOXED:
            box = build.extract(arguments[0], width, arguments[0].width - width)
            nan = number(form.canonical_nan(width), width)
            return build.select(
                build.compare(op.EQ, box, -1), build.resize(arguments[0], width), nan
            )
        if _is_on_floats(value):
            return FloatSteps(build, self.flags).compute(value, arguments, guard)
        if operation == op.SETCC:
            return build.compare(value.detail, arguments[0], arguments[1])
        if operation in (op.SDIV, op.UDIV, op.SREM, op.UREM):
            return self.divide(operation, arguments[0], arguments[1], guard)
        return build.compute(operation, arguments)

    def field(self, field: Field, width: int) -> Atom:
        fields = self.routine.fields
        if field not in fields:
            fields.append(field)
        return Atom(f"f{fields.index(field)}", width, True)

    def read_local(self, local: int) -> Atom:
        variable = self.locals[local]
        return self.build.emit(micro.ASSIGN, variable.width, variable)

    def divide(self, operation: int, left: Atom, right: Atom, guard: Atom) -> Atom:
        build, quotient = self.build, self.target.semantics.quotient_by_zero
        by_zero = build.compare(op.EQ, right, 0)
        result = build.divide(operation, left, build.select(by_zero, number(1, left.width), right))
        if quotient is None:
            build.emit(micro.STOP, 0, guard=build.both(guard, by_zero), detail=micro.BY_ZERO)
            return result
        is_quotient = operation in (op.SDIV, op.UDIV)
        return build.select(by_zero, number(quotient, left.width) if is_quotient else left, result)

    def slots(self, place: Value, guard: Atom, writing: bool) -> list[_Slot]:
        if place.operation == form.ELEMENT:
            return self.element_slots(place, guard)
        storage = self.storage
        if place.operation == op.REGISTER:
            return [
                (number(storage.cell_count if writing and cell in storage.constants else cell, 64),
                 offset, bits)
                for cell, offset, bits in storage.pieces[place.detail]
            ]  # fmt: skip
        operand_class = self.target.classes[self.instruction.operands[place.detail].register_class]
        kind = RESULT_CELL if writing else SOURCE_CELL
        return [
            (self.field((kind, place.detail, index), 64), piece.offset, piece.bits)
            for index, piece in enumerate(storage.pieces[operand_class.members[0]])
        ]

    def element_slots(self, place: Value, guard: Atom) -> list[_Slot]:
        build, state = self.build, self.storage.states[place.detail]
        index = build.resize(build.modulo(self.value(place.children[0], guard), state.length), 64)
        start = build.binary(op.MUL, index, cells_per_element(state.bits))
        return [
            (
                build.binary(op.ADD, start, state.first_cell + n),
                low,
                min(CELL_BITS, state.bits - low),
            )
            for n, low in enumerate(range(0, state.bits, CELL_BITS))
        ]

    def read(self, place: Value, guard: Atom) -> Atom:
        slots = self.slots(place, guard, False)
        if place.operation != form.ELEMENT:
            self.routine.read_cells += [slot[0] for slot in slots]
        parts = [self.build.emit(micro.READ, bits, cell) for cell, _, bits in slots]
        return self.build.resize(self.build.join(parts), place.type)

    def accesses(self, address: Atom, width: int) -> list[tuple[Atom, int, int]]:
        """The plain accesses that make up one, as addresses, offsets and widths, low bits first."""
        found: list[tuple[Atom, int, int]] = []
        low = 0
        while low < width:
            bits = min(64, 1 << ((width - low).bit_length() - 1))
            distance = (width - low - bits if self.target.big_endian else low) // 8
            part = self.build.binary(op.ADD, address, distance) if distance else address
            found.append((part, low, bits))
            low += bits
        return found

    def load(self, address: Atom, width: int, guard: Atom) -> Atom:
        parts = self.accesses(address, width)
        return self.build.join([self.build.emit(op.LOAD, n, at, guard=guard) for at, _, n in parts])

    def assign(self, place: Value, value: Atom, guard: Atom) -> None:
        build, operation = self.build, place.operation
        if operation == form.LOCAL:
            self.set_local(place.detail, value, guard)
        elif operation == form.PC:
            self.jump(value, guard)
        elif operation == op.LOAD:
            for address, low, bits in self.accesses(
                self.value(place.children[0], guard), place.type
            ):
                self.commit(op.STORE, [address, build.extract(value, low, bits)], guard)
        elif operation == form.CONCAT:
            low = value.width
            for part in place.children:
                low -= part.type
                self.assign(part, build.extract(value, low, part.type), guard)
        elif operation == form.UNBOXED:
            box = number(-1, place.children[0].type - place.type)
            self.write(place.children[0], build.join([value, box]), NONE, guard)
        elif operation == form.EXTRACT:
            self.write(place.children[0], value, place.detail, guard)
        else:
            self.write(place, value, NONE, guard)

    def set_local(self, local: int, value: Atom, guard: Atom) -> None:
        if local not in self.locals:
            self.locals[local] = self.build.temporary(value.width)
            guard = ALWAYS
        variable = self.locals[local]
        variable.is_loaded = variable.is_loaded or value.is_loaded
        self.build.steps.append(Micro(micro.ASSIGN, variable, [value], guard))

    def jump(self, destination: Atom, guard: Atom) -> None:
        routine = self.routine
        if routine.taken is not None:
            destination = self.build.select(guard, destination, routine.destination)
        routine.destination = destination
        routine.taken = self.either(routine.taken, guard)

    def write(self, place: Value, value: Atom, start: int, guard: Atom) -> None:
        """Write the bits from `start` on, or with NONE the whole register, extended with zeros."""
        slots = self.slots(place, guard, True)
        if start == NONE:
            start, value = 0, self.build.resize(value, sum(slot[2] for slot in slots))
        for cell, offset, bits in slots:
            low, high = max(start, offset), min(start + value.width, offset + bits)
            if low < high:
                part = self.build.extract(value, low - start, high - low)
                kept = ~(((1 << (high - low)) - 1) << (low - offset))
                placed = self.build.deposit(part, low - offset, bits)
                self.commit(micro.WRITE, [cell, placed, number(kept, bits)], guard)
                if value.is_loaded and place.operation != form.ELEMENT:
                    self.routine.loaded_cells.append(cell)

    def commit(self, operation: int, arguments: list[Atom], guard: Atom) -> None:
        routine, is_store = self.routine, operation == op.STORE
        if self.queued:
            routine.queue_size += self.repetitions
            queuing = micro.QUEUE_STORE if is_store else micro.QUEUE_WRITE
            self.build.steps.append(Micro(queuing, NOTHING, arguments, guard))
        else:
            steps = routine.stores if is_store else routine.writes
            steps.append(Micro(operation, NOTHING, arguments, guard))
