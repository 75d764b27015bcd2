"""Turn an instruction's meaning into a routine of micro-operations over cells and memory.

A routine first computes everything from the old state, and only then stores and writes. Until that
point it can stop without a trace, which is how the native engine hands an instruction over to the
interpreter. Writes are a fixed list, unless a loop makes some: then all go through a queue.

One routine serves every use of its instruction. What differs between uses is in *fields*, numbers
that are worked out once, when the instruction is decoded.
"""

from typing import Final, NamedTuple, final

from targetsmith.sim.routines import micro
from targetsmith.sim.routines.float_steps import FloatSteps
from targetsmith.sim.routines.micro import ALWAYS, NOTHING, Atom, Builder, Micro, number
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE, Instruction, Operand
from targetsmith.target.semantics import (
    CELL_BITS,
    Effect,
    Storage,
    Value,
    all_effects,
    all_values,
    cells_per_element,
)
from targetsmith.target.target import Target

# What a field holds
SOURCE_CELL: Final = 0  # the cell of one piece of a register operand
RESULT_CELL: Final = 1  # the same, or a spare cell if that is hard-wired
IMMEDIATE: Final = 2
ADDRESS: Final = 3
NEXT_ADDRESS: Final = 4
EXTRA_CYCLES: Final = 5  # the instruction's own, beyond one
ARGUMENT: Final = 6
REGISTER_ADDRESS: Final = 7  # of a register operand that lies in memory

_REQUESTS: Final = {form.HOST_CALL: micro.HOST_CALL, form.HALT: micro.HALT, form.IDLE: micro.IDLE}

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
        self.requests: list[Micro] = []
        """What it asks of the simulator after the writes."""
        self.only_raises_flags = False
        """Whether it works on floats, and does nothing else with their flags."""
        self.has_delay_slot = False
        self.has_stores = False
        self.reads_counters = False
        self.taken: Atom | None = None
        """Whether it jumps, if it ever does."""
        self.destination = NOTHING
        self.read_cells: list[Atom] = []
        self.written_cells: list[Atom] = []
        self.loaded_cells: list[Atom] = []
        """The cells of registers that it reads, that it writes, and that it fills from memory."""

    def destination_only(self) -> "Routine":
        """For a destination that the fields decide, a routine that does nothing but jump there."""
        routine = Routine()
        routine.fields, routine.taken, routine.destination = self.fields, ALWAYS, self.destination
        routine.steps = [step for step in self.steps if step.result.width and step.result.is_fixed]
        return routine


class Polled(NamedTuple):
    """What a load of this width gives at the address of a mapped register."""

    address: int
    value: Value


def lower(
    target: Target,
    instruction: Instruction,
    selected: tuple[int, ...] = (),
    polled: Polled | None = None,
) -> Routine:
    """With `selected` values for the meaning's selectors, the routine serves only those."""
    meaning = target.semantics.meanings[instruction.number]
    lowering = _Lowering(target, instruction.operands)
    lowering.known, lowering.polled = dict(zip(meaning.selectors, selected, strict=False)), polled
    routine = lowering.run(meaning.effects)
    routine.has_delay_slot = instruction.has_delay_slot
    return routine


def lower_effects(target: Target, effects: tuple[Effect, ...]) -> Routine:
    """For those that belong to no instruction."""
    return _Lowering(target, ()).run(effects)


def armed_cells(storage: Storage) -> int:
    """How far after a cell the one is that has its bits of which a change raises an alert."""
    return storage.cell_count + 1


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


@final
class _Lowering:
    def __init__(self, target: Target, operands: tuple[Operand, ...]) -> None:
        self.target = target
        self.operands = operands
        self.known: dict[int, int] = {}
        """The values of some immediates, by operand."""
        self.polled: Polled | None = None
        self.system = target.semantics.system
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
        roots = [value for each in all_effects(effects) for value in each.values]
        values = all_values(roots if self.polled is None else [*roots, self.polled.value])
        if any(_is_on_floats(value) for value in values):
            self.routine.only_raises_flags = self.target.semantics.float_flags not in values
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
                if condition.text != "0":
                    self.effects(effect.body, self.build.both(guard, condition))
            elif effect.kind == form.REPEAT:
                self.repeat(effect, guard)
            elif effect.kind == form.TRAP:
                cause = effect.values[0].detail if effect.values else form.PLAIN_TRAP
                told = [self.value(value, guard) for value in effect.values[1:]]
                self.build.emit(micro.STOP, 0, *told, guard=guard, detail=cause)
            else:
                arguments = [self.value(value, guard) for value in effect.values]
                self.routine.requests.append(
                    Micro(_REQUESTS[effect.kind], NOTHING, arguments, guard)
                )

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
            self.routine.reads_counters = True
            own = self.field((EXTRA_CYCLES, NONE, 64), 64)
            return build.emit(micro.COUNT, width, own, guard=guard, detail=value.detail)
        if operation == form.ARGUMENT:
            return self.field((ARGUMENT, NONE, width), width)
        if operation == form.LOCAL:
            return self.read_local(value.detail)
        if operation == form.OPERAND and value.detail in self.known:
            return number(self.known[value.detail], width)
        if operation == form.OPERAND and self.operands[value.detail].immediate:
            return self.field((IMMEDIATE, value.detail, width), width)
        if operation in (form.OPERAND, op.REGISTER, form.ELEMENT):
            return self.read(value, guard)
        if operation == form.SELECT:
            condition = self.value(value.children[0], guard)
            if condition.text.isdigit():
                return self.value(value.children[2 - int(condition.text)], guard)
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
            build.emit(micro.STOP, 0, guard=build.both(guard, by_zero), detail=form.BY_ZERO)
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
        operand_class = self.target.classes[self.operands[place.detail].register_class]
        kind = RESULT_CELL if writing else SOURCE_CELL
        return [
            (self.field((kind, place.detail, index), 64), piece.offset, piece.bits)
            for index, piece in enumerate(storage.pieces[operand_class.members[0]])
        ]

    def element_slots(self, place: Value, guard: Atom) -> list[_Slot]:
        build, state = self.build, self.storage.states[place.detail]
        index, size = place.children[0], cells_per_element(state.bits)
        if index.operation == op.CONSTANT:
            first = state.first_cell + index.detail % state.length * size
            cells = [number(first + n, 64) for n in range(size)]
        else:
            wrapped = build.resize(build.modulo(self.value(index, guard), state.length), 64)
            start = build.binary(op.MUL, wrapped, size)
            cells = [build.binary(op.ADD, start, state.first_cell + n) for n in range(size)]
        return [
            (cell, n * CELL_BITS, min(CELL_BITS, state.bits - n * CELL_BITS))
            for n, cell in enumerate(cells)
        ]

    def in_memory(self, place: Value) -> tuple[Atom, int] | None:
        """The address and the width of a register, if it lies there."""
        target, is_operand = self.target, place.operation == form.OPERAND
        if place.operation == form.ELEMENT:
            return None
        group = target.classes[self.operands[place.detail].register_class] if is_operand else None
        register = target.registers[place.detail if group is None else group.members[0]]
        if register.address == NONE:
            return None
        if group is None:
            return number(register.address, target.pointer_bits), register.bits
        field = (REGISTER_ADDRESS, place.detail, target.pointer_bits)
        return self.field(field, target.pointer_bits), register.bits

    def read(self, place: Value, guard: Atom) -> Atom:
        home = self.in_memory(place)
        if home is not None:
            return self.build.resize(self.fetch(home[0], home[1], guard), place.type)
        slots = self.slots(place, guard, False)
        if place.operation != form.ELEMENT:
            self.routine.read_cells += [slot[0] for slot in slots]
        parts = [self.build.emit(micro.READ, bits, cell) for cell, _, bits in slots]
        return self.build.resize(self.build.join(parts), place.type)

    def accesses(self, address: Atom, width: int) -> list[tuple[Atom, int, int]]:
        """The plain accesses that make up one, as addresses, offsets and widths, low bits first."""
        found: list[tuple[Atom, int, int]] = []
        build, space = self.build, self.target.data_space
        if space.unit_bits != 8:
            count, bits = -(-width // space.unit_bits), 8 * space.unit_bytes
            for index in range(count):
                distance = count - 1 - index if self.target.big_endian else index
                unit = build.binary(op.ADD, address, distance) if distance else address
                found.append((self.byte_address(unit), index * space.unit_bits, bits))
            return found
        low = 0
        while low < width:
            bits = min(64, 1 << ((width - low).bit_length() - 1))
            distance = (width - low - bits if self.target.big_endian else low) // 8
            part = self.build.binary(op.ADD, address, distance) if distance else address
            found.append((self.byte_address(part), low, bits))
            low += bits
        return found

    def byte_address(self, address: Atom) -> Atom:
        build, space = self.build, self.target.data_space
        address = build.resize(address, min(address.width, space.address_bits))
        shift = space.unit_bytes.bit_length() - 1
        return build.deposit(address, shift, min(address.width + shift, 64)) if shift else address

    def check_alignment(self, address: Atom, width: int, cause: int, guard: Atom) -> None:
        build, size = self.build, width // self.target.data_space.unit_bits
        if self.system.needs_alignment and size > 1:
            is_off = build.compare(op.NE, build.binary(op.AND, address, (size & -size) - 1), 0)
            build.emit(micro.STOP, 0, address, guard=build.both(guard, is_off), detail=cause)

    def load(self, address: Atom, width: int, guard: Atom) -> Atom:
        self.check_alignment(address, width, form.MISALIGNED_LOAD, guard)
        build, polled = self.build, self.polled
        if polled is None or polled.value.type != width:
            return self.fetch(address, width, guard)
        is_there, self.polled = build.compare(op.EQ, address, polled.address), None
        content = self.value(polled.value, build.both(guard, is_there))
        elsewhere, self.polled = build.both(guard, build.binary(op.XOR, is_there, 1)), polled
        return build.select(is_there, content, self.fetch(address, width, elsewhere))

    def fetch(self, address: Atom, width: int, guard: Atom) -> Atom:
        """An access of less than a unit has its low bits."""
        build, unit = self.build, self.target.data_space.unit_bits
        parts = [
            build.emit(op.LOAD, n, at, guard=guard) for at, _, n in self.accesses(address, width)
        ]
        if unit != 8:
            parts = [build.resize(part, unit) for part in parts]
        return build.resize(build.join(parts), width)

    def store(self, start: Atom, value: Atom, guard: Atom) -> None:
        build, unit = self.build, self.target.data_space.unit_bits
        self.routine.has_stores = True
        for address, low, bits in self.accesses(start, value.width):
            part = build.extract(value, low, bits if unit == 8 else min(unit, value.width - low))
            self.commit(op.STORE, [address, build.resize(part, bits)], guard)

    def assign(self, place: Value, value: Atom, guard: Atom) -> None:
        build, operation = self.build, place.operation
        if operation == form.LOCAL:
            self.set_local(place.detail, value, guard)
        elif operation == form.PC:
            self.jump(value, guard)
        elif operation == op.LOAD:
            start = self.value(place.children[0], guard)
            self.check_alignment(start, place.type, form.MISALIGNED_STORE, guard)
            self.store(start, build.resize(value, place.type), guard)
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
        home = self.in_memory(place)
        if home is not None:
            build, (address, bits) = self.build, home
            if start != NONE:
                old = self.fetch(address, bits, guard)
                rest = build.binary(op.AND, old, ~(((1 << value.width) - 1) << start))
                value = build.binary(op.OR, rest, build.deposit(value, start, bits))
            self.store(address, build.resize(value, bits), guard)
            return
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
                self.alert_on_change(place, cell, placed, ~kept, guard)
                if place.operation != form.ELEMENT:
                    self.routine.written_cells.append(cell)
                    self.routine.loaded_cells += [cell] * value.is_loaded

    def alert_on_change(self, place: Value, cell: Atom, new: Atom, bits: int, guard: Atom) -> None:
        """If these bits of the cell may be ones that interrupts depend on."""
        build, watched = self.build, self.system.watched
        if any(watched.get(each, 0) & bits for each in self.possible_cells(place, cell)):
            shadow = build.binary(op.ADD, cell, armed_cells(self.storage))
            armed = build.binary(op.AND, build.emit(micro.READ, new.width, shadow), bits)
            changes = build.binary(op.XOR, build.emit(micro.READ, new.width, cell), new)
            matters = build.compare(op.NE, build.binary(op.AND, changes, armed), 0)
            build.emit(micro.ALERT, 0, guard=build.both(guard, matters))

    def possible_cells(self, place: Value, cell: Atom) -> list[int]:
        if not self.system.watched:
            return []
        if cell.text.isdigit():
            return [int(cell.text)]
        if place.operation == form.ELEMENT:
            first = self.storage.states[place.detail].first_cell
            return [first]  # of an array, all elements are watched or none
        members = self.target.classes[self.operands[place.detail].register_class].members
        return [piece.cell for member in members for piece in self.storage.pieces[member]]

    def commit(self, operation: int, arguments: list[Atom], guard: Atom) -> None:
        routine, is_store = self.routine, operation == op.STORE
        if self.queued:
            routine.queue_size += self.repetitions
            queuing = micro.QUEUE_STORE if is_store else micro.QUEUE_WRITE
            self.build.steps.append(Micro(queuing, NOTHING, arguments, guard))
        else:
            steps = routine.stores if is_store else routine.writes
            steps.append(Micro(operation, NOTHING, arguments, guard))
