"""Read the effects of one instruction, from its Semantics or from its own Pattern.

Both are one language. A pattern's stores, branches, calls and returns become assignments to memory,
to `pc` and to the place where the ABI keeps a return address.
"""

from typing import Final, final

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE, Instruction, data_space
from targetsmith.target.reader import nodes
from targetsmith.target.reader.semantics import floats, lanes
from targetsmith.target.reader.semantics.terms import (
    Mistake,
    Term,
    adapting,
    comparison,
    constant,
    operation,
    resized,
    settled,
)
from targetsmith.target.reader.semantics.values import (
    Context,
    ValueReader,
    answers_to,
    is_control_register,
    operands_of,
    tree_of,
    width_of,
)
from targetsmith.target.reader.trees import Tree, walk
from targetsmith.target.semantics import Effect, Value

MAX_DEPTH: Final = 128
"""Of an effect once it is read, so that whatever walks one may recurse."""
MAX_LOOP_DEPTH: Final = 8
MAX_WORK: Final = 1_000_000
"""The nodes that one instruction may evaluate, counting those in a loop each time round."""

_INDEX_BITS: Final = 32
_COMBINING: Final = {
    "load_add": op.ADD, "load_sub": op.SUB, "load_and": op.AND, "load_nand": op.AND,
    "load_or": op.OR, "load_xor": op.XOR, "load_max": op.SMAX, "load_min": op.SMIN,
    "load_umax": op.UMAX, "load_umin": op.UMIN,
}  # fmt: skip


def _assignment(place: Value, value: Value) -> Effect:
    return Effect(form.SET, (place, value))


def _depth(effects: tuple[Effect, ...]) -> int:
    values: list[Value] = []
    depth = 0
    while effects or values:
        values = [child for value in values for child in value.children]
        values += [value for effect in effects for value in effect.values]
        effects = tuple([inner for effect in effects for inner in effect.body])
        depth += 1
    return depth


@final
class EffectReader:
    def __init__(self, context: Context, instruction: Instruction | None) -> None:
        """Effects that belong to no instruction have no operands."""
        self.values = ValueReader(context, instruction)
        self.description = context.description
        self.instruction = instruction
        self.pc = Value(form.PC, context.description.pointer_bits)
        self.local_count = 0
        self.indices: list[int] = []
        """The locals that count the loops around the current effect."""
        self.repetitions = 1
        self.work = 0
        self.being_written: list[Record] = []

    def field(self, record: Record, name: str) -> tuple[Effect, ...]:
        effects = self.effects(tuple([tree_of(dag, record) for dag in record.get_dags(name)]))
        if _depth(effects) > MAX_DEPTH:
            raise Mistake("an effect is nested too deeply: name some of its values with 'local'")
        return effects

    def write_visible(self, register: Record, value: Value) -> tuple[Effect, ...]:
        """What writing a VisibleRegister does."""
        context, storage = self.values.context, self.values.storage_of(register)
        if not register.is_set("Write"):
            mask = register.get_int("WriteMask")
            if mask != -1:
                kept = operation(op.AND, storage, constant(~mask, value.type))
                value = operation(op.OR, kept, operation(op.AND, value, constant(mask, value.type)))
            return (_assignment(storage, value),)
        key = (register, value, self.local_count)
        if key not in context.writes:
            if register in self.being_written:
                raise Mistake(f"writing '{register.get_str('Name')}' writes it again")
            inner = EffectReader(context, None)
            inner.local_count = self.local_count
            inner.being_written = [*self.being_written, register]
            inner.values.names["value"] = settled("$value", value)
            context.writes[key] = (inner.field(register, "Write"), inner.local_count)
        effects, self.local_count = context.writes[key]
        return effects

    def effects(self, trees: tuple[Tree, ...]) -> tuple[Effect, ...]:
        """A list of effects, which is also the scope of the locals in it."""
        outer = self.values.names
        self.values.names = dict(outer)
        effects = [effect for tree in trees for effect in self._effect(tree)]
        self.values.names = outer
        return tuple(effects)

    def copy(self, instruction: Instruction) -> tuple[Effect, ...]:
        """The meaning of an instruction with isMoveReg."""
        values = self.values
        registers = [
            (index < instruction.output_count, values.operand(index).alone())
            for index, operand in enumerate(instruction.operands)
            if operand.immediate is None and operand.tied_to == NONE
        ]
        results = [value for is_output, value in registers if is_output]
        sources = [value for is_output, value in registers if not is_output]
        results = results or [values.register(each) for each in instruction.implicit_defs]
        sources = sources or [values.register(each) for each in instruction.implicit_uses]
        if len(results) != 1 or len(sources) != 1:
            raise Mistake("isMoveReg needs one register to read and one to write")
        return (_assignment(results[0], resized(sources[0], results[0].type)),)

    def _effect(self, tree: Tree) -> list[Effect]:
        if tree.is_named("when"):
            condition = self.values.condition(self._counted(operands_of(tree, 2, 0)[0]))
            return [Effect(form.WHEN, (condition,), self.effects(tree.children[1:]))]
        if tree.is_named("repeat"):
            return [self._loop(tree)]
        code = self.values.operation_of(self._counted(tree))
        if tree.is_named("set"):
            return self._set(tree)
        if tree.is_named("local"):
            name, initial = operands_of(tree, 2)
            term = self.values.term(initial)
            value = term.alone(self.pc.type)
            return [_assignment(self._declare(name, value.type, term), value)]
        if tree.is_named("implicit") or code == op.FENCE:
            return []
        if code == op.TRAP:
            return [Effect(form.TRAP)]
        if tree.is_named("raise"):
            return [self._raise(tree)]
        if code == op.STORE:
            stored, address = operands_of(tree, 2)
            return [self._store(tree, stored, self.values.address(address))]
        if tree.is_named("halt_with") or tree.is_named("idle_for"):
            kind = form.HALT if tree.is_named("halt_with") else form.IDLE
            effects = [Effect(kind, (self._word(operands_of(tree, 1)[0]),))]
        elif tree.is_named("host_call"):
            effects = [Effect(form.HOST_CALL)]
        else:
            effects = self._jump(tree, code)
        self._refuse_in_loop(tree.label())
        return effects

    def _word(self, tree: Tree) -> Value:
        return resized(self.values.term(tree).alone(64), 64)

    def _raise(self, tree: Tree) -> Effect:
        cause, *told = operands_of(tree, 1, 2)
        if cause.head is None or not cause.is_a("TrapCause"):
            raise Mistake(f"'raise' needs a TrapCause in place of {cause.label()}")
        values = [constant(self.values.context.causes[cause.head], 32)]
        return Effect(form.TRAP, tuple(values + [self._word(each) for each in told]))

    def _counted(self, tree: Tree) -> Tree:
        self.work += self.repetitions * len(walk(tree))
        if self.work > MAX_WORK:
            raise Mistake(f"with their loops, these effects take more than {MAX_WORK:,} operations")
        return tree

    def _refuse_in_loop(self, what: str) -> None:
        if self.indices:
            raise Mistake(
                f"{what} must come after the loop, which can set only locals, elements and memory: "
                "accumulate in a local"
            )

    def _declare(self, name: Tree, width: int, like: Term | None = None) -> Value:
        if not name.name or name.children:
            raise Mistake(f"a local needs a $name in place of {name.label()}")
        if name.name in self.values.names or name.name in self.values.operands:
            raise Mistake(f"${name.name} already names an operand or a local")
        local = self._new_local(width)
        term = settled(name.label(), local)
        self.values.names[name.name] = (
            term if like is None else term._replace(is_float=like.is_float, lane=like.lane)
        )
        return local

    def _new_local(self, width: int) -> Value:
        self.local_count += 1
        return Value(form.LOCAL, width, self.local_count - 1)

    def _loop(self, tree: Tree) -> Effect:
        name, count, *body = operands_of(tree, 3, 0)
        is_limited = self.values.operation_of(count) == op.UMIN
        bounds = [each.number for each in (count.children if is_limited else (count,))]
        bound = min([each for each in bounds if each is not None], default=NONE)
        if not 0 <= bound <= MAX_WORK:
            raise Mistake(
                f"a loop's count is a number or (umin value, number), from 0 to {MAX_WORK:,}"
            )
        if len(self.indices) == MAX_LOOP_DEPTH:
            raise Mistake(f"loops are nested more than {MAX_LOOP_DEPTH} deep")
        times = self.values.term(self._counted(count)).alone(_INDEX_BITS)
        index = self._declare(name, _INDEX_BITS)
        self.values.names[name.name] = adapting(name.label(), index)
        outer = self.repetitions
        self.repetitions *= max(bound, 1)
        self.indices.append(index.detail)
        effects = self.effects(tuple(body))
        self.indices.pop()
        self.repetitions = outer
        del self.values.names[name.name]
        return Effect(form.REPEAT, (index, times, constant(bound, _INDEX_BITS)), effects)

    def _set(self, tree: Tree) -> list[Effect]:
        if len(tree.children) > 2:
            raise Mistake("'set' takes one place and one value: use a 'set' for each result")
        target, source = operands_of(tree, 2)
        if is_control_register(target):
            return self._set_control_register(target, source)
        place = self.values.term(target).alone()
        self._check_place(place, target.label(), is_whole=True)
        if self.values.operation_of(source) == op.STORE:
            return self._indexed_store(place, source)
        if self.values.operation_of(source) % nodes.DETAIL == op.ATOMIC:
            return self._atomic(place, source)
        source = lanes.passed_on(target.casts, source)
        return [_assignment(place, self.values.term(source).at(place.type, target.label()))]

    def _set_control_register(self, target: Tree, source: Tree) -> list[Effect]:
        self._refuse_in_loop("setting a control register")
        file, registers, number = self.values.control_access(target)
        new = self.values.term(source).at(width_of(self.description, file), f"'{file.name}'")
        value = self._new_local(new.type)
        effects = [_assignment(value, new)]
        later: list[tuple[int, int, Value]] = []
        for register in registers:
            low = register.get_int("Number")
            high, holds = low + register.get_int("Count"), answers_to(register, number)
            for start, end, overrides in later:
                if start < high and low < end:
                    holds = comparison(op.UGT, holds, overrides)
            later.append((low, high, holds))
            body = self.write_visible(register, value)
            if body:
                effects.append(Effect(form.WHEN, (holds,), body))
        return effects

    def _check_place(self, place: Value, label: str, is_whole: bool) -> None:
        code = place.operation
        if code in (form.CONCAT, form.EXTRACT, form.UNBOXED) and is_whole:
            for part in place.children:
                self._check_place(part, label, code == form.CONCAT)
            return
        if code == form.LOCAL and is_whole and place.detail not in self.indices:
            return
        if code == form.OPERAND and self.instruction is not None:
            operand = self.instruction.operands[place.detail]
            is_output = place.detail < self.instruction.output_count or operand.tied_to != NONE
            if operand.immediate is not None or not is_output:
                raise Mistake(f"${operand.name} cannot be set, since it is not among the outputs")
        elif code not in (op.REGISTER, form.ELEMENT) and not (code == form.PC and is_whole):
            raise Mistake(f"{label} cannot be set")
        if code != form.ELEMENT or self.values.context.storage.states[place.detail].length == 1:
            self._refuse_in_loop(f"setting {label}")

    def _store(self, tree: Tree, stored: Tree, address: Value) -> Effect:
        access, term = nodes.access(self.description, tree, op.STORE), self.values.term(stored)
        if access.is_narrow and not access.bits:
            raise Mistake(f"{tree.label()} does not say how many bits it writes")
        value = term.alone(access.bits) if term.width or not access.bits else term.make(access.bits)
        bits = access.bits or value.type
        if value.type < bits:
            value = term.at(bits, tree.label())
        if access.is_float and value.type > bits:
            mode = self.values.context.rounding
            value = floats.conversion(tree.label(), op.FPROUND, value, mode).make(bits)
        place = self.values.in_memory(address, bits)
        return _assignment(place, resized(resized(floats.unchecked(value), bits), place.type))

    def _indexed_store(self, place: Value, tree: Tree) -> list[Effect]:
        stored, base, offset = operands_of(tree, 3)
        before = self.values.address(base)
        after = operation(op.ADD, before, self.values.address(offset))
        is_early = nodes.access(self.description, tree, op.STORE).indexing == "pre"
        store = self._store(tree, stored, after if is_early else before)
        return [
            store,
            _assignment(place, settled("the address", after).at(place.type, "the result")),
        ]

    def _atomic(self, place: Value, tree: Tree) -> list[Effect]:
        kind = op.ATOMIC_KINDS[self.values.operation_of(tree) // nodes.DETAIL]
        address, *others = operands_of(tree, 3 if kind == "cmp_swap" else 2)
        bits = nodes.access(self.description, tree, op.ATOMIC).bits or place.type
        old = self.values.in_memory(self.values.address(address), bits)
        given = [resized(self.values.term(each).alone(bits), old.type) for each in others]
        new = operation(_COMBINING[kind], old, given[0]) if kind in _COMBINING else given[-1]
        if kind == "load_nand":
            new = operation(op.XOR, new, constant(-1, new.type))
        store = _assignment(old, new)
        if kind == "cmp_swap":
            store = Effect(form.WHEN, (comparison(op.EQ, old, given[0]),), (store,))
        return [store, _assignment(place, resized(old, place.type))]

    def _jump(self, tree: Tree, code: int) -> list[Effect]:
        if code in (op.BR, op.BRIND, op.TAIL_CALL):
            return [self._go_to(operands_of(tree, 1)[0])]
        if code == nodes.BRCOND:
            test, destination = operands_of(tree, 2)
            return [Effect(form.WHEN, (self.values.condition(test),), (self._go_to(destination),))]
        if code == op.BRCC:
            relation, left, right, destination = operands_of(tree, 4)
            condition = self.values.comparison(left, right, relation, tree)
            return [Effect(form.WHEN, (condition,), (self._go_to(destination),))]
        if code in (op.CALL, op.RETURN):
            return self._call_or_return(tree, code == op.CALL)
        raise Mistake(f"{tree.label()} is not an effect, such as (set ...) or (store ...)")

    def _go_to(self, destination: Tree) -> Effect:
        address = self.values.address(destination)
        if address.operation == form.OPERAND:
            immediate = self.values.operand_list[address.detail].immediate
            if immediate is not None and immediate.wraps and not immediate.pc_relative:
                upper = constant(-1 << immediate.maximum.bit_length(), address.type)
                address = operation(op.OR, operation(op.AND, self.values.next_pc(), upper), address)
        return _assignment(self.pc, address)

    def _call_or_return(self, tree: Tree, is_call: bool) -> list[Effect]:
        conventions = self.description.active("ABI")
        if not conventions:
            raise Mistake(f"{tree.label()} needs an ABI, to say where the return address is kept")
        link = conventions[0].optional_record("ReturnAddress")
        register = link or conventions[0].get_record("StackPointer")
        place = holder = self.values.register(self.description.register_number(register))
        effects: list[Effect] = []
        if link is None:
            if conventions[0].get_bool("HasReturnStack"):
                raise Mistake(f"with HasReturnStack, {tree.label()} does not say what happens")
            unit = data_space(self.description.spaces).unit_bits
            step = constant(-(-self.pc.type // unit), holder.type)
            moved = operation(op.SUB if is_call else op.ADD, holder, step)
            effects.append(_assignment(holder, moved))
            place = self.values.in_memory(
                resized(moved if is_call else holder, self.pc.type), self.pc.type
            )
        if not is_call:
            return [*effects, _assignment(self.pc, resized(place, self.pc.type))]
        effects.append(
            _assignment(place, resized(self.values.next_pc(self._slot_size()), place.type))
        )
        return [*effects, self._go_to(operands_of(tree, 1)[0])]

    def _slot_size(self) -> int:
        """That of the Nop, which can stand in any delay slot."""
        if self.instruction is None or not self.instruction.has_delay_slot:
            return 0
        nop = self.description.last("Nop")
        if nop is None:
            return self.instruction.size
        filler = self.description.step(nop.get_dag("Instr"), nop).instruction
        return self.description.instructions[filler].size
