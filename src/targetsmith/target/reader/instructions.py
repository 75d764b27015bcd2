"""The instructions of a description: first each by itself, then the expansions of the pseudos."""

from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen import Dag, Record
from targetsmith.target.model import (
    DISABLED,
    FROM_NUMBER,
    FROM_REGISTER,
    FROM_VARIABLE,
    Argument,
    Instruction,
    Operand,
    Step,
)
from targetsmith.target.reader.description import MISTAKEN, Description
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.operands import Encoding, Known, OperandReader
from targetsmith.target.snippets import evaluate

MAX_EXPANSION: Final = 64
"""Instructions that one pseudo may stand for, and pseudos that may lie within each other."""


def read_instructions(description: Description) -> None:
    records = [
        record
        for record in description.records.derived_in_order("Instruction")
        if record.get_str("Namespace") != "TargetOpcode"
    ]
    description.instruction_records = records
    description.numbers.update({record: number for number, record in enumerate(records)})
    disabled = {
        each for record in description.active("Disable") for each in record.get_records("Instrs")
    }
    costs = {record: record for record in records if record.is_a("Cycles")}
    for cost in description.active("InstructionCycles"):
        costs.update(dict.fromkeys(cost.get_records("Instrs"), cost))
    known: Known = {}
    instructions: list[Instruction] = []
    for record in records:
        try:
            instruction = _read(description, record, record in disabled, costs.get(record), known)
        except InputError as error:
            description.forgive("operands", record, error)
            instruction = _placeholder(description, record)
        instructions.append(instruction)
    description.instructions = tuple(instructions)
    expander = _Expander(description, set(costs))
    description.instructions = tuple([expander.expanded(n, []) for n in range(len(records))])


def _read(
    description: Description, record: Record, is_disabled: bool, cost: Record | None, known: Known
) -> Instruction:
    unavailable = DISABLED if is_disabled else description.lacks(record)
    is_pseudo = record.get_bool("isPseudo")
    unit_bits = next(space.unit_bits for space in description.spaces if space.holds_code)
    reader = OperandReader(description, record, known)
    encoding = Encoding()
    operands: tuple[Operand, ...] = ()
    try:
        if not is_pseudo:
            encoding = reader.read_encoding(unit_bits)
    except Unsupported as error:
        unavailable = unavailable or error.message
    try:
        operands = reader.operands()
    except Unsupported as error:
        unavailable = unavailable or f"is not supported: {error.message}"
    description.operand_groups.append(tuple(reader.declared.groups) if operands else ())
    if cost is not None and cost.get_int("CycleCount") < 0:
        raise cost.error("a count of cycles cannot be negative")
    is_hidden = is_pseudo and record.get_bool("isCodeGenOnly")
    return Instruction(
        number=description.numbers[record],
        name=record.name,
        operands=operands,
        output_count=min(reader.declared.output_parts, len(operands)),
        implicit_defs=_registers(description, record.get_records("Defs") + _written(record)),
        implicit_uses=_registers(description, record.get_records("Uses")),
        size=encoding.width // unit_bits or max(record.get_int("Size"), 0),
        width=encoding.width,
        fixed_bits=encoding.fixed_bits,
        fixed_mask=encoding.fixed_mask,
        expansion=(),
        is_pseudo=is_pseudo,
        has_syntax=bool(record.get_str("AsmString").strip()) and not is_hidden,
        has_side_effects=bool(record.optional_bool("hasSideEffects")),
        has_delay_slot=record.get_bool("hasDelaySlot"),
        cycles=1 if cost is None else cost.get_int("CycleCount"),
        unavailable=unavailable,
        place=record.place,
    )


def _placeholder(description: Description, record: Record) -> Instruction:
    number = description.numbers[record]
    description.operand_groups[number:] = [()]
    return Instruction(
        number, record.name, (), 0, (), (), 0, 0, 0, 0, (),
        False, False, False, False, 1, MISTAKEN, record.place,
    )  # fmt: skip


def _registers(description: Description, records: list[Record]) -> tuple[int, ...]:
    return tuple(dict.fromkeys([description.register_number(record) for record in records]))


def _written(record: Record) -> list[Record]:
    """The registers that the Pattern changes, by `(implicit R)` or `(set R, value)`."""
    found: list[Record] = []
    for dag in record.get_dags("Pattern") if record.is_set("Pattern") else []:
        if dag.head.text() in ("implicit", "set"):
            values = dag.arguments if dag.head.text() == "implicit" else dag.arguments[:-1]
            found += [each for each in values if isinstance(each, Record) and each.is_a("Register")]
    return found


@final
class _Expander:
    """A pseudo gets from its expansion its size, its cost, what it changes and what it takes."""

    def __init__(self, description: Description, costed: set[Record]) -> None:
        self.description = description
        self.costed = costed
        self.done: dict[int, Instruction] = {}

    def expanded(self, number: int, within: list[int]) -> Instruction:
        if number not in self.done:
            record = self.description.instruction_records[number]
            if number in within or len(within) > MAX_EXPANSION:
                raise record.error(f"the expansion of '{record.name}' never ends")
            instruction = self.description.instructions[number]
            dags: list[Dag] = []
            if record.is_a("Expansion"):
                dags = record.get_dags("ResultInsts")
            elif record.is_a("PseudoInstExpansion"):
                dags = [record.get_dag("ResultInst")]
            if dags and not instruction.unavailable:
                try:
                    instruction = self.expand(instruction, record, dags, [*within, number])
                except InputError as error:
                    self.description.forgive("expansion", record, error)
                    instruction = instruction._replace(unavailable=MISTAKEN)
            self.done[number] = instruction
        return self.done[number]

    def expand(
        self, pseudo: Instruction, record: Record, dags: list[Dag], within: list[int]
    ) -> Instruction:
        description = self.description
        steps: list[Step] = []
        for dag in dags:
            head = dag.operator
            if (
                isinstance(head, Record)
                and head.is_a("Instruction")
                and head in description.numbers
            ):
                part = self.expanded(description.numbers[head], within)
                if part.unavailable:
                    reason = f"stands for '{part.name}', which {part.unavailable}"
                    return pseudo._replace(unavailable=reason)
            steps += self.inlined(
                description.step(dag, record, description.variables(pseudo.number))
            )
            if len(steps) > MAX_EXPANSION:
                raise record.error(f"'{record.name}' stands for over {MAX_EXPANSION} instructions")
        parts = [self.done[step.instruction] for step in steps]
        cycles = pseudo.cycles if record in self.costed else sum([part.cycles for part in parts])
        return pseudo._replace(
            operands=self.narrowed(pseudo, record, steps),
            implicit_defs=tuple(dict.fromkeys([*pseudo.implicit_defs, *self.changed(steps)])),
            size=sum([part.size for part in parts]),
            expansion=tuple(steps),
            has_delay_slot=pseudo.has_delay_slot or parts[-1].has_delay_slot,
            cycles=cycles,
        )

    def inlined(self, step: Step) -> list[Step]:
        """A pseudo that assembly can spell stays, since relocations may be about it as a whole."""
        inner = self.done[step.instruction]
        if not inner.expansion or inner.has_syntax:
            return [step]
        return [
            Step(each.instruction, tuple([self.passed(given, step) for given in each.arguments]))
            for each in inner.expansion
        ]

    def passed(self, inner: Argument, step: Step) -> Argument:
        if inner.source != FROM_VARIABLE:
            return inner
        source, value, transforms = step.arguments[inner.value]
        if source != FROM_NUMBER:
            return Argument(source, value, transforms + inner.transforms)
        for transform in inner.transforms:
            value = evaluate(self.description.transforms[transform].function, value)
        return Argument(FROM_NUMBER, value)

    def changed(self, steps: list[Step]) -> list[int]:
        registers: list[int] = []
        for step in steps:
            part = self.done[step.instruction]
            registers += part.implicit_defs
            outputs = step.arguments[: part.output_count]
            registers += [each.value for each in outputs if each.source == FROM_REGISTER]
        return [each for each in registers if self.description.registers[each].constant is None]

    def narrowed(
        self, pseudo: Instruction, record: Record, steps: list[Step]
    ) -> tuple[Operand, ...]:
        """An immediate that goes unchanged into an instruction takes only what that takes."""
        operands = list(pseudo.operands)
        offset = 0
        for step in steps:
            part = self.done[step.instruction]
            for argument, receiver in zip(step.arguments, part.operands, strict=True):
                if argument.source != FROM_VARIABLE:
                    continue
                operand = operands[argument.value]
                own, other = operand.immediate, receiver.immediate
                if (own is None) != (other is None):
                    raise record.error(
                        f"of ${operand.name} and the ${receiver.name} of '{part.name}' "
                        "that it goes to, only one is a register"
                    )
                if own is not None and other is not None and not argument.transforms:
                    both = other._replace(
                        minimum=max(own.minimum, other.minimum),
                        maximum=min(own.maximum, other.maximum),
                        pc_offset=other.pc_offset + offset if other.pc_relative else 0,
                        tests=tuple(dict.fromkeys(own.tests + other.tests)),
                    )
                    operands[argument.value] = operand._replace(immediate=both)
            offset += part.size
        return tuple(operands)
