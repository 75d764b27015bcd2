"""Read the values in an instruction's semantics: from trees to terms."""

from collections.abc import Sequence
from typing import Final, NamedTuple, final

from targetsmith.tablegen import Dag, Record
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE, Instruction, data_space
from targetsmith.target.reader import nodes
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.semantics import floats, lanes, terms
from targetsmith.target.reader.semantics.terms import (
    Mistake,
    Term,
    constant,
    operation,
    resized,
    settled,
)
from targetsmith.target.reader.trees import Tree, read_trees
from targetsmith.target.semantics import Effect, Storage, Value, all_values
from targetsmith.target.types import bit_width, is_vector

_UNARY: Final = (op.ABS, op.BSWAP, op.BITREVERSE, op.CTLZ, op.CTTZ, op.CTPOP)
_SHIFTS: Final = (op.SHL, op.SRL, op.SRA, op.ROTL, op.ROTR, op.FSHL, op.FSHR)
_FLAGS: Final = ("add_carry", "add_overflow", "sub_borrow", "sub_overflow")
_COUNTERS: Final = {"instruction_count": form.INSTRUCTIONS, "cycle_count": form.CYCLES}


class Context(NamedTuple):
    """What the semantics of all instructions share."""

    description: Description
    operations: dict[Record, int]
    storage: Storage
    states: dict[Record, int]
    shifts_wrap: bool
    boxes: dict[int, int]
    """By register that is NaN-boxed, the width of its box."""
    rounding: Value
    """The mode of the operations that name none."""
    causes: dict[Record, int]
    files: dict[Record, list[Record]]
    """By ControlRegisters record, its registers. Of two with one number, the later counts."""
    reads: dict[Record, Value | None]
    """What each visible register reads as; None while that is being found."""
    writes: dict[tuple[Record, Value, int], tuple[tuple[Effect, ...], int]]
    """By register, value and first free local: the effects, and the first free local then."""


def tree_of(dag: Dag, owner: Record) -> Tree:
    forms = read_trees(dag, owner)
    if not forms:
        raise Mistake("null_frag does not say what happens")
    return forms[0]


def answers_to(register: Record, number: Value) -> Value:
    """Whether a number is one of a ControlRegister's."""
    first, count = register.get_int("Number"), register.get_int("Count")
    if first >> number.type:
        return constant(0, 1)
    if count == 1:
        return terms.comparison(op.EQ, number, constant(first, number.type))
    distance = operation(op.SUB, number, constant(first, number.type))
    last = min(count, (1 << number.type) - first) - 1
    return terms.comparison(op.ULE, distance, constant(last, number.type))


def _first_that_holds(choices: list[tuple[Value, Value]], otherwise: Value) -> Value:
    """As a balanced tree, whose depth stays small."""
    if len(choices) > 8:
        early, late = choices[: len(choices) // 2], choices[len(choices) // 2 :]
        first = (_any([holds for holds, _ in early]), _first_that_holds(early, otherwise))
        return _first_that_holds([first], _first_that_holds(late, otherwise))
    for holds, value in reversed(choices):
        otherwise = Value(form.SELECT, value.type, 0, (holds, value, otherwise))
    return otherwise


def _any(conditions: list[Value]) -> Value:
    if len(conditions) < 2:
        return conditions[0] if conditions else constant(0, 1)
    half = len(conditions) // 2
    return operation(op.OR, _any(conditions[:half]), _any(conditions[half:]))


def operands_of(tree: Tree, least: int, most: int = NONE) -> tuple[Tree, ...]:
    """A node's children, which must be so many. A `most` of 0 is any number."""
    count, limit = len(tree.children), least if most == NONE else most
    if count < least or (most and count > limit):
        wanted = f"{least}" if most == NONE else f"{least} or {most or 'more'}"
        raise Mistake(f"{tree.label()} takes {wanted} operand{'s' * (wanted != '1')}, not {count}")
    return tree.children


def plain_number(tree: Tree, user: Tree) -> int:
    if tree.number is None:
        raise Mistake(f"{user.label()} needs a plain number in place of {tree.label()}")
    return tree.number


@final
class ValueReader:
    def __init__(self, context: Context, instruction: Instruction | None) -> None:
        self.context = context
        self.description = context.description
        self.pointer_bits = context.description.pointer_bits
        self.operand_list = () if instruction is None else instruction.operands
        self.operands = (
            {} if instruction is None else self.description.variables(instruction.number)
        )
        self.names: dict[str, Term] = {}
        """The locals in scope."""
        self.selectors: set[int] = set()
        self._in_address_mode = False
        self._mode: Value | None = None
        """Within `rounded`, its mode."""

    def operation_of(self, tree: Tree) -> int:
        return NONE if tree.head is None else self.context.operations.get(tree.head, NONE)

    def term(self, tree: Tree) -> Term:
        term = self._uncast(tree)
        for cast in tree.casts:
            cast_type = self.description.value_type(cast)
            if cast_type:
                value = term.at(bit_width(cast_type), f"the cast to '{cast.name}'")
                term = settled(term.label, value, cast_type < 0)
            elif lanes.lane_of([cast]):
                value = term.at(cast.get_int("Size"), f"the cast to '{cast.name}'")
                term = settled(term.label, value, lane=lanes.lane_of([cast]))
        return term

    def _scalar(self, tree: Tree, user: Tree) -> Term:
        return lanes.scalar(self.term(tree), user.label())

    def _operands(self, tree: Tree, children: Sequence[Tree]) -> list[Term]:
        """Those that have the type of the result."""
        return [self.term(lanes.passed_on(tree.casts, child)) for child in children]

    def address(self, tree: Tree) -> Value:
        return self.term(tree).at(self.pointer_bits, "an address")

    def in_memory(self, address: Value, bits: int) -> Value:
        """The bytes, or the units of another width, that hold so many bits. One takes a byte."""
        unit = data_space(self.description.spaces).unit_bits
        if bits % 8 and bits % unit and bits != 1:
            units = "bytes" if unit % 8 == 0 else f"units of {unit} bits"
            raise Mistake(f"a load or a store moves whole {units}, not {bits} bits")
        return Value(op.LOAD, 8 if bits == 1 else bits, 0, (address,))

    def condition(self, tree: Tree) -> Value:
        return terms.nonzero(self.term(tree).alone(self.pointer_bits))

    def comparison(self, left: Tree, right: Tree, code: Tree, user: Tree) -> Value:
        if code.head is None or not code.is_a("CondCode"):
            raise Mistake(f"{user.label()} needs a condition such as SETEQ, not {code.label()}")
        operands = [self._scalar(left, user), self._scalar(right, user)]
        condition = nodes.condition(code.head, False)
        values = terms.alike(user.label(), operands, self.pointer_bits)
        if condition == NONE or any(term.is_float for term in operands):
            condition = nodes.condition(code.head, True)
            floats.checked(user.label(), values[0])
        if condition == NONE:
            raise Mistake(f"{code.label()} is not a condition whose meaning is known")
        return terms.comparison(condition, values[0], values[1])

    def next_pc(self, skipped: int = 0) -> Value:
        after = Value(form.NEXT_PC, self.pointer_bits)
        return operation(op.ADD, after, constant(skipped, after.type)) if skipped else after

    def register(self, number: int) -> Value:
        register = self.description.registers[number]
        if not register.bits:
            raise Mistake(f"the width of '{register.name}' is unknown: put it in a RegisterClass")
        return self._unboxed(Value(op.REGISTER, register.bits, number), number)

    def _unboxed(self, value: Value, register: int) -> Value:
        if register not in self.context.boxes:
            return value
        whole = value._replace(type=self.context.boxes[register])
        return floats.checked("a NaN-boxed register", Value(form.UNBOXED, value.type, 0, (whole,)))

    def operand(self, index: int) -> Term:
        operand = self.operand_list[index]
        label, width, immediate = "$" + operand.name, bit_width(operand.type), operand.immediate
        if immediate is None:
            group = self.description.classes[operand.register_class]
            if not group.members:
                raise Unsupported(f"the class '{group.name}' has no registers")
            value = Value(form.OPERAND, width or group.bits, index)
            if operand.type and not is_vector(operand.type):
                return settled(label, self._unboxed(value, group.members[0]), operand.type < 0)
            record = self.description.records[group.name]
            return settled(label, value, lane=lanes.lane_of(self.description.class_types(record)))
        if immediate.pc_relative:
            return settled(label, Value(form.OPERAND, self.pointer_bits, index))
        signed = immediate.minimum < 0
        return Term(
            label,
            lambda bits: resized(Value(form.OPERAND, min(bits, 64), index), bits, signed),
            usual=width or self.pointer_bits,
        )

    def visible(self, register: Record) -> Value:
        """What a VisibleRegister reads as."""
        reads, storage = self.context.reads, self.storage_of(register)
        if register not in reads:
            reads[register] = None
            dag, value = register.optional_dag("Read"), storage
            if dag is not None:
                term = ValueReader(self.context, None).term(tree_of(dag, register))
                value = resized(term.make(term.width or storage.type), storage.type)
            reads[register] = value
        found = reads[register]
        if found is None:
            raise Mistake(f"what '{register.get_str('Name')}' reads as depends on itself")
        return found

    def storage_of(self, register: Record) -> Value:
        return self._element(register, constant(0, 1)).alone()

    def control_access(self, tree: Tree) -> tuple[Record, list[Record], Value]:
        """The file that an `element` names, the registers that it can be, and the number."""
        file, index = operands_of(tree, 2)
        if file.head is None or not file.is_a("ControlRegisters"):
            raise Mistake(f"{tree.label()} needs ControlRegisters in place of {file.label()}")
        registers = self.context.files[file.head][::-1]
        if index.number is not None:
            registers = [
                each
                for each in registers
                if 0 <= index.number - each.get_int("Number") < each.get_int("Count")
            ]
        number = self.term(index).alone(32)
        for value in all_values([number]):
            if value.operation == form.OPERAND and self.operand_list[value.detail].immediate:
                self.selectors.add(value.detail)
        return file.head, registers, number

    def _control_register(self, tree: Tree) -> Term:
        file, registers, number = self.control_access(tree)
        conditions = [answers_to(each, number) for each in registers]
        if tree.is_named("has_element"):
            return terms.adapting(tree.label(), _any(conditions))
        choices = [(holds, self.visible(registers[n])) for n, holds in enumerate(conditions)]
        zero = constant(0, width_of(self.description, file))
        return settled(f"'{file.name}'", _first_that_holds(choices, zero))

    def _uncast(self, tree: Tree) -> Term:
        if tree.is_a("ComplexPattern"):
            return self._address_mode(tree)
        if tree.number is not None:
            return terms.number(tree.number)
        if not tree.children:
            return self._leaf(tree)
        code = self.operation_of(tree)
        return self._own_operator(tree) if code == NONE else self._node(tree, code)

    def _leaf(self, tree: Tree) -> Term:
        head, label = tree.head, tree.label()
        if head is not None and head.is_a("Register"):
            return settled(label, self.register(self.description.register_number(head)))
        if tree.name:
            return self._named(tree)
        if tree.is_named("pc"):
            return settled(label, Value(form.PC, self.pointer_bits))
        if tree.is_named("next_pc"):
            return settled(label, self.next_pc())
        if head is not None and head.name in _COUNTERS:
            return settled(label, Value(form.COUNTER, 64, _COUNTERS[head.name]))
        if head is not None and head.is_a("PrivateRegister"):
            return self._element(head, constant(0, 1))
        if head is not None and head.is_a("Predicate"):
            return terms.adapting(label, constant(not self.description.subtarget.lacks(head), 1))
        if tree.is_a("PrivateArray") or tree.is_a("ControlRegisters"):
            raise Mistake(f"{label} is an array: write (element array, index)")
        raise Mistake(f"{label} is not a value")

    def _named(self, tree: Tree) -> Term:
        if tree.name in self.names:
            return self.names[tree.name]
        for fragment in tree.fragments:
            if fragment.get_record("OperandTransform").name != "NOOP_SDNodeXForm":
                raise Mistake(f"'{fragment.name}' transforms ${tree.name}, which cannot be undone")
        indices = self._indices(tree.name)
        if len(indices) != 1:
            raise Mistake(f"${tree.name} has several parts: name them, or use a ComplexPattern")
        return self.operand(indices[0])

    def _indices(self, name: str) -> list[int]:
        if name not in self.operands:
            known = ", ".join(["$" + each for each in [*self.operands, *self.names]]) or "none"
            raise Mistake(f"there is no operand or local named ${name} (there are: {known})")
        return self.operands[name]

    def _address_mode(self, tree: Tree) -> Term:
        """What the first AddressMode that passes all its variables on unchanged would match."""
        if self._in_address_mode:
            raise Mistake(f"an AddressMode cannot match {tree.label()}, another ComplexPattern")
        parts = [self.term(child) for child in tree.children]
        if not parts and tree.name:
            parts = [self.operand(index) for index in self._indices(tree.name)]
        for mode in self.description.active("AddressMode"):
            given = read_trees(mode.get_dag("Operands"), mode, True)
            names = {
                each.name: part
                for each, part in zip(given[0].children if given else (), parts, strict=False)
                if each.name and not each.children
            }
            matches = read_trees(mode.get_dag("Match"), mode)
            if mode.get_record("Complex") is tree.head and len(names) == len(parts) and matches:
                outer, self.names, self._in_address_mode = self.names, names, True
                term = self.term(matches[0])
                self.names, self._in_address_mode = outer, False
                return term
        raise Mistake(f"no AddressMode of {tree.label()} gives just its variables as the operands")

    def _node(self, tree: Tree, code: int) -> Term:
        label = tree.label()
        if code in _SHIFTS:
            return self._shift(tree, code)
        if op.ADD <= code <= op.USUBSAT or code in _UNARY:
            operands = self._operands(tree, operands_of(tree, 1 if code in _UNARY else 2))
            if code in (op.AND, op.OR, op.XOR) and max(each.lane for each in operands) <= 0:
                bits = terms.combined(label, operands, lambda values: operation(code, *values))
                return bits._replace(lane=min(each.lane for each in operands))
            return lanes.lanewise(label, operands, lambda values: _arithmetic(code, values))
        if code in (op.SEXT, op.ZEXT, op.ANYEXT, op.TRUNC):
            source = self._scalar(operands_of(tree, 1)[0], tree).alone()
            return Term(label, lambda width: _converted(label, code, source, width), is_vague=True)
        if code == op.BITCONVERT:
            operands = [self.term(operands_of(tree, 1)[0])]
            return terms.combined(label, operands, lambda values: floats.unchecked(values[0]))
        if code % nodes.DETAIL in floats.OPERAND_COUNTS:
            return self._on_floats(tree, code)
        if code == op.SEXT_INREG:
            return self._extension_in_place(tree)
        if code == op.SETCC:
            left, right, condition = operands_of(tree, 3)
            return terms.adapting(label, self.comparison(left, right, condition, tree))
        if code == nodes.SELECT:
            return self._choice(tree, self.condition(operands_of(tree, 3)[0]), 1)
        if code == op.SELECTCC:
            left, right, _, _, condition = operands_of(tree, 5)
            return self._choice(tree, self.comparison(left, right, condition, tree), 2)
        if code == op.LOAD:
            return self._load(tree)
        if op.ADDC <= code <= op.SUBE:
            raise Mistake(
                f"{label} does not say where the carry is kept: use add_carry or sub_borrow"
            )
        if op.SRLC <= code <= op.SRLE:
            raise Mistake(f"{label} does not say where the carry is kept: use concat")
        raise Mistake(f"{label} gives no value that semantics know")

    def _on_floats(self, tree: Tree, meaning: int) -> Term:
        label, (rounding, code) = tree.label(), divmod(meaning, nodes.DETAIL)
        children = operands_of(tree, floats.OPERAND_COUNTS[code])
        mode = floats.mode_of(code, rounding, self._mode, self.context.rounding)
        if code in floats.CONVERSIONS:
            return floats.conversion(label, code, self._scalar(children[0], tree).alone(), mode)
        return floats.arithmetic(label, meaning, self._operands(tree, children), mode)

    def _shift(self, tree: Tree, code: int) -> Term:
        *shifted, last = operands_of(tree, 3 if code in (op.FSHL, op.FSHR) else 2)
        operands, count = self._operands(tree, shifted), self.term(last)
        if count.lane or (count.width and any(e.lane and e.width == count.width for e in operands)):
            operands.append(count)
        wraps = self.context.shifts_wrap and code in (op.SHL, op.SRL, op.SRA)

        def make(values: list[Value]) -> Value:
            amount = values.pop() if len(values) > len(shifted) else count.alone(32)
            return operation(code, *values, _modulo(amount, values[0].type) if wraps else amount)

        return lanes.lanewise(tree.label(), operands, make)

    def _extension_in_place(self, tree: Tree) -> Term:
        source, narrow = operands_of(tree, 2)
        if narrow.head is None or not narrow.is_a("ValueType"):
            raise Mistake(f"{tree.label()} needs a type such as i8 in place of {narrow.label()}")
        bits = terms.checked_width(self.description.value_type(narrow.head))

        def make(values: list[Value]) -> Value:
            low = _converted(tree.label(), op.TRUNC, values[0], bits)
            return resized(low, values[0].type, True)

        return lanes.lanewise(tree.label(), self._operands(tree, [source]), make)

    def _choice(self, tree: Tree, condition: Value, first: int) -> Term:
        arms = [self.term(child) for child in tree.children[first : first + 2]]
        chosen = terms.combined(
            tree.label(), arms, lambda both: Value(form.SELECT, both[0].type, 0, (condition, *both))
        )
        return chosen._replace(
            is_float=arms[0].is_float or arms[1].is_float, lane=arms[0].lane or arms[1].lane
        )

    def _load(self, tree: Tree) -> Term:
        label, address = tree.label(), self.address(operands_of(tree, 1)[0])
        access = nodes.access(self.description, tree, op.LOAD)
        if access.is_narrow and not access.bits:
            raise Mistake(f"{label} does not say how many bits it reads")
        if access.is_narrow and access.is_float:
            narrow = self.in_memory(address, access.bits)
            return floats.conversion(label, op.FPEXTEND, narrow, self.context.rounding)
        code = op.SEXT if access.operation == op.SEXTLOAD else op.ZEXT

        def make(width: int) -> Value:
            bits = access.bits or width
            return _converted(label, code, resized(self.in_memory(address, bits), bits), width)

        return Term(label, make, usual=access.bits, is_vague=not access.bits)

    def _own_operator(self, tree: Tree) -> Term:
        """One of those that Semantics.td adds to LLVM's."""
        name, label = "" if tree.head is None else tree.head.name, tree.label()
        if name in ("bit_at", "bit_range"):
            return self._bits(tree)
        if name == "concat":
            parts = [self.term(child).alone() for child in tree.children]
            return settled(label, Value(form.CONCAT, sum(p.type for p in parts), 0, tuple(parts)))
        if name == "of_width":
            width, source = operands_of(tree, 2)
            bits = terms.checked_width(plain_number(width, tree))
            return settled(source.label(), self.term(source).at(bits, label))
        if name == "has_element" or is_control_register(tree):
            return self._control_register(tree)
        if name == "element":
            array, index = operands_of(tree, 2)
            if array.head is None or not array.is_a("PrivateArray"):
                raise Mistake(f"{label} needs a PrivateArray in place of {array.label()}")
            return self._element(array.head, self.term(index).alone(32))
        if name == "rounded":
            mode, source = operands_of(tree, 2)
            outer, self._mode = self._mode, self.term(mode).at(form.MODE_BITS, label)
            term, self._mode = self.term(source), outer
            return term
        if name in _FLAGS:
            children = operands_of(tree, 2, 3)
            left, right = terms.alike(label, [self.term(child) for child in children[:2]], 0)
            carry = self.condition(children[2]) if len(children) == 3 else None
            return terms.adapting(label, terms.flag_of(name, left, right, carry))
        raise Mistake(f"{label} is not an operation on values whose meaning is known")

    def _element(self, record: Record, index: Value) -> Term:
        number = self.context.states[record]
        state = self.context.storage.states[number]
        return settled(f"'{state.name}'", Value(form.ELEMENT, state.bits, number, (index,)))

    def _bits(self, tree: Tree) -> Term:
        is_single = tree.is_named("bit_at")
        source, *positions = operands_of(tree, 2 if is_single else 3)
        value = self.term(source).alone()
        if is_single and positions[0].number is None:
            moved = operation(op.SRL, value, self.term(positions[0]).alone(32))
            return terms.adapting(tree.label(), resized(moved, 1))
        high, low = plain_number(positions[0], tree), plain_number(positions[-1], tree)
        if not 0 <= low <= high < value.type:
            wanted = f"bit {low}" if is_single else f"bits {high} down to {low}"
            raise Mistake(f"{source.label()} has bits {value.type - 1} down to 0, and no {wanted}")
        bits = terms.extracted(value, low, high - low + 1)
        return terms.adapting(tree.label(), bits) if is_single else settled(tree.label(), bits)


def is_control_register(tree: Tree) -> bool:
    return tree.is_named("element") and operands_of(tree, 2)[0].is_a("ControlRegisters")


def width_of(description: Description, record: Record) -> int:
    """Of private state, or of control registers."""
    value_type = record.optional_record("Type") if record.has("Type") else None
    if value_type is None:
        return record.get_int("Bits")
    return bit_width(description.value_type(value_type))


def _arithmetic(code: int, values: list[Value]) -> Value:
    if code == op.BSWAP and values[0].type % 8:
        raise Mistake(f"'bswap' needs whole bytes, not {values[0].type} bits")
    return operation(code, *values)


def _converted(label: str, code: int, source: Value, width: int) -> Value:
    if width != source.type and (width < source.type) != (code == op.TRUNC):
        raise Mistake(f"{label} cannot make {width} bits out of {source.type}")
    return resized(source, width, code == op.SEXT)


def _modulo(amount: Value, width: int) -> Value:
    if amount.operation == op.CONSTANT:
        return constant(amount.detail % width, amount.type)
    if width >> amount.type:
        return amount
    if width & (width - 1):
        return operation(op.UREM, amount, constant(width, amount.type))
    return operation(op.AND, amount, constant(width - 1, amount.type))
