"""Give each real instruction its one meaning.

The first of these that an instruction has decides: an InstructionSemantics record, the Semantics
mixin, the SemanticsOf mixin or a CompressPat, its own Pattern, isMoveReg, and being the Nop or the
instruction of HostCalls. A mistake in what was declared is an error of the description. A Pattern
that does not tell everything only leaves its instruction without a meaning, which matters when it
is executed.
"""

from typing import Final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import Record
from targetsmith.target import semantics as form
from targetsmith.target.description import Description
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction, Step
from targetsmith.target.reader.assembly.compression import equivalents
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.nodes import node_operations
from targetsmith.target.reader.semantics.effects import EffectReader
from targetsmith.target.reader.semantics.storage import lay_out_storage
from targetsmith.target.reader.semantics.terms import MAX_BITS, Mistake, constant
from targetsmith.target.reader.semantics.values import Context
from targetsmith.target.reader.trees import Tree, read_trees
from targetsmith.target.semantics import (
    Effect,
    Meaning,
    Semantics,
    Storage,
    Value,
    cells_per_element,
)

MAX_STATE_CELLS: Final = 1 << 22
MAX_DEPTH: Final = 128
"""Of an effect once it is read, so that whatever walks one may recurse."""


def read_semantics(description: Description) -> Semantics:
    if not description.spaces:
        note = Note("add one: def : MemorySpace<address type, start, size>;")
        raise InputError("cannot simulate without a MemorySpace", description.place, [note])
    real = [i for i in description.instructions if i.fixed_mask and not i.unavailable]
    private = [
        record
        for class_name in ("PrivateRegister", "PrivateArray")
        for record in description.records.derived_in_order(class_name)
    ]
    arithmetic = description.last("Arithmetic")
    boxes = _boxes(description)
    rounding = _float_state(description, private, "Rounding", form.MODE_BITS)
    context = Context(
        description,
        node_operations(description),
        _storage(description, real, private, boxes),
        {record: number for number, record in enumerate(private)},
        arithmetic is not None and arithmetic.get_bool("ShiftAmountsWrap"),
        boxes,
        rounding or constant(form.NEAREST_EVEN, form.MODE_BITS),
    )
    sides = {side.get_record("Instr"): side for side in description.active("InstructionSemantics")}
    meanings: dict[int, Meaning] = {}
    missing: dict[int, Note] = {}
    compressed = equivalents(description)
    borrowed: dict[int, Step] = {}
    for instruction in real:
        record = description.instruction_records[instruction.number]
        declaration = sides.get(record, record if record.is_a("Semantics") else None)
        if declaration is None and record.is_a("SemanticsOf"):
            borrowed[instruction.number] = _equivalent(description, instruction, record)
            continue
        if declaration is None and instruction.number in compressed:
            borrowed[instruction.number] = compressed[instruction.number]
            continue
        reader = EffectReader(context, instruction)
        try:
            if declaration is None:
                meanings[instruction.number] = Meaning(_derived(reader, record), False)
            else:
                meanings[instruction.number] = Meaning(
                    _written(reader, declaration, "Effects"), True
                )
        except (Mistake, InputError) as error:
            reason = error.message if isinstance(error, InputError) else str(error)
            if declaration is not None and not isinstance(error, Unsupported):
                message = f"in the semantics of '{instruction.name}': {reason}"
                description.forgive("semantics", declaration, declaration.error(message))
            missing[instruction.number] = Note(reason, (declaration or record).place)
    quotient = None if arithmetic is None else arithmetic.optional_int("QuotientByZero")
    for number, step in borrowed.items():
        if step.instruction not in meanings:
            name = description.instructions[step.instruction].name
            reason = f"it does what '{name}' does, which has no meaning of its own here"
            missing[number] = Note(reason, description.instructions[number].place)
    borrowed = {number: step for number, step in borrowed.items() if number not in missing}
    flags = _float_state(description, private, "Flags", form.FLAG_BITS)
    return Semantics(meanings, borrowed, missing, context.storage, quotient, flags)


def _equivalent(description: Description, instruction: Instruction, record: Record) -> Step:
    variables = description.variables(instruction.number)
    step = description.step(record.get_dag("Equivalent"), record, variables)
    other = description.instructions[step.instruction]
    if other.has_delay_slot != instruction.has_delay_slot:
        raise record.error(f"of '{instruction.name}' and '{other.name}', one has a delay slot")
    for argument, receiver in zip(step.arguments, other.operands, strict=True):
        if argument.source == FROM_VARIABLE:
            given = instruction.operands[argument.value]
            own, taken = [
                {NONE} if each.immediate else set(description.classes[each.register_class].members)
                for each in (given, receiver)
            ]
            if not own <= taken:
                raise record.error(f"${receiver.name} of '{other.name}' cannot be a '{given.kind}'")
    return step


def _float_state(
    description: Description, private: list[Record], field: str, bits: int
) -> Value | None:
    record = description.last("FloatingPoint")
    state = None if record is None else record.optional_record(field)
    if record is None or state is None:
        return None
    if state.get_int("Bits") != bits:
        raise record.error(f"{field} must be a PrivateRegister<{bits}>", field)
    return Value(form.ELEMENT, bits, private.index(state), (constant(0, 1),))


def _boxes(description: Description) -> dict[int, int]:
    """By register that is NaN-boxed, the width of the widest that has it as its low part."""
    boxes: dict[int, int] = {}
    for record in description.active("NaNBoxing"):
        boxed = description.classes[description.class_number(record.get_record("Boxed"))]
        box = description.classes[description.class_number(record.get_record("Box"))]
        parts = [part for each in box.members for part in description.registers[each].parts]
        low_parts = {part.register for part in parts if part.offset == 0}
        if box.bits <= boxed.bits or not set(boxed.members) <= low_parts:
            raise record.error(f"each '{boxed.name}' must be the low part of a '{box.name}'")
        boxes.update({each: max(box.bits, boxes.get(each, 0)) for each in boxed.members})
    return boxes


def _written(reader: EffectReader, record: Record, field: str) -> tuple[Effect, ...]:
    trees: list[Tree] = []
    for dag in record.get_dags(field):
        forms = read_trees(dag, record)
        if not forms:
            raise Mistake("null_frag does not say what happens")
        trees.append(forms[0])
    effects = reader.effects(tuple(trees))
    if _depth(effects) > MAX_DEPTH:
        raise Mistake("an effect is nested too deeply: name some of its values with 'local'")
    return effects


def _depth(effects: tuple[Effect, ...]) -> int:
    values: list[Value] = []
    depth = 0
    while effects or values:
        values = [child for value in values for child in value.children]
        values += [value for effect in effects for value in effect.values]
        effects = tuple([inner for effect in effects for inner in effect.body])
        depth += 1
    return depth


def _derived(reader: EffectReader, record: Record) -> tuple[Effect, ...]:
    if record.is_set("Pattern") and record.get_dags("Pattern"):
        return _written(reader, record, "Pattern")
    if record.get_bool("isMoveReg"):
        return reader.copy()
    for class_name, effects in (("HostCalls", (Effect(form.HOST_CALL),)), ("Nop", ())):
        role = reader.description.last(class_name)
        is_named = role is not None and role.get_dag("Instr").operator is record
        if is_named and (effects or not reader.instruction.operands):
            return effects
    raise Mistake("it has neither Semantics nor a Pattern")


def _storage(
    description: Description, real: list[Instruction], private: list[Record], boxes: dict[int, int]
) -> Storage:
    classes = {o.register_class for i in real for o in i.operands if o.immediate is None}
    states: list[tuple[str, int, int]] = []
    cells = 0
    for record in private:
        bits = record.get_int("Bits")
        length = record.get_int("Length") if record.is_a("PrivateArray") else 1
        if not 1 <= bits <= MAX_BITS or length < 1:
            raise record.error(f"'{record.name}' needs 1 to {MAX_BITS} bits, and a positive length")
        cells += length * cells_per_element(bits)
        if cells > MAX_STATE_CELLS:
            raise record.error(f"private state is limited to {MAX_STATE_CELLS:,} words of 64 bits")
        states.append((record.name, bits, length))
    groups = [description.classes[number].members for number in sorted(classes)]
    return lay_out_storage(description.registers, groups, states, boxes)
