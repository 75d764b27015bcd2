"""Give each real instruction its one meaning.

The first of these that an instruction has decides: an InstructionSemantics record, the Semantics
mixin, the SemanticsOf mixin or a CompressPat, its own Pattern, isMoveReg, and being named by
HostCalls, Nop or HaltInstruction. A mistake in what was declared is an error of the description. A
Pattern that does not tell everything only leaves its instruction without a meaning, which matters
when it is executed.
"""

from typing import Final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import Record
from targetsmith.target import semantics as form
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction, Step
from targetsmith.target.reader.assembly.compression import equivalents
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.nodes import node_operations
from targetsmith.target.reader.semantics.effects import EffectReader
from targetsmith.target.reader.semantics.storage import lay_out_storage
from targetsmith.target.reader.semantics.system import read_system
from targetsmith.target.reader.semantics.terms import MAX_BITS, Mistake, constant, resized
from targetsmith.target.reader.semantics.values import Context, width_of
from targetsmith.target.semantics import (
    Effect,
    Meaning,
    Semantics,
    State,
    Storage,
    Value,
    cells_per_element,
)
from targetsmith.target.types import unsigned

MAX_STATE_CELLS: Final = 1 << 22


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
        _causes(description),
        _files(description),
        {},
        {},
    )
    system = read_system(context)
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
                effects = _derived(reader, instruction, record)
            else:
                effects = reader.field(declaration, "Effects")
            selectors = tuple(sorted(reader.values.selectors))
            meanings[instruction.number] = Meaning(effects, declaration is not None, selectors)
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
    return Semantics(meanings, borrowed, missing, context.storage, quotient, flags, system)


def _causes(description: Description) -> dict[Record, int]:
    records = description.records.derived_in_order("TrapCause")
    usual = [record for name in form.CAUSE_RECORDS for record in records if record.name == name]
    return {record: number for number, record in enumerate(dict.fromkeys(usual + records))}


def _files(description: Description) -> dict[Record, list[Record]]:
    files: dict[Record, list[Record]] = {
        file: [] for file in description.records.derived_in_order("ControlRegisters")
    }
    for register in description.active("ControlRegister"):
        if register.get_int("Number") < 0 or register.get_int("Count") < 1:
            raise register.error("a ControlRegister needs a Number from 0, and a Count from 1")
        files[register.get_record("File")].append(register)
    return files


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


def _derived(reader: EffectReader, instruction: Instruction, record: Record) -> tuple[Effect, ...]:
    if record.is_set("Pattern") and record.get_dags("Pattern"):
        return reader.field(record, "Pattern")
    if record.get_bool("isMoveReg"):
        return reader.copy(instruction)
    for class_name, effects in (("HostCalls", (Effect(form.HOST_CALL),)), ("Nop", ())):
        role = reader.description.last(class_name)
        is_named = role is not None and role.get_dag("Instr").operator is record
        if is_named and (effects or not instruction.operands):
            return effects
    halt = reader.description.last("HaltInstruction")
    if halt is not None and halt.get_dag("Instr").operator is record:
        status = reader.values.register(
            reader.description.register_number(halt.get_record("Status"))
        )
        return (Effect(form.HALT, (resized(status, 64),)),)
    raise Mistake("it has neither Semantics nor a Pattern")


def _storage(
    description: Description, real: list[Instruction], private: list[Record], boxes: dict[int, int]
) -> Storage:
    classes = {o.register_class for i in real for o in i.operands if o.immediate is None}
    states: list[State] = []
    cells = 0
    for record in private:
        bits = width_of(description, record)
        length = record.get_int("Length") if record.is_a("PrivateArray") else 1
        if not 1 <= bits <= MAX_BITS or length < 1:
            raise record.error(f"'{record.name}' needs 1 to {MAX_BITS} bits, and a positive length")
        cells += length * cells_per_element(bits)
        if cells > MAX_STATE_CELLS:
            raise record.error(f"private state is limited to {MAX_STATE_CELLS:,} words of 64 bits")
        name = record.get_str("Name") if record.is_a("VisibleRegister") else record.name
        initial = record.get_int("Initial") if record.is_a("PrivateRegister") else 0
        if not -(1 << (bits - 1)) <= initial < 1 << bits:
            raise record.error(f"{initial} does not fit in {bits} bits", "Initial")
        states.append(State(name, bits, length, NONE, unsigned(initial, bits)))
    groups = [description.classes[number].members for number in sorted(classes)]
    return lay_out_storage(description.registers, groups, states, boxes)
