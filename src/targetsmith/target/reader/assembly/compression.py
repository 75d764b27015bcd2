"""Instructions that do the same as others: `CompressPat` and `LongBranch`.

An equivalence is read once in each direction. The operands of the instruction at hand must be what
its side of the pattern fixes, and must suit both the pattern's types and the other instruction.
"""

from targetsmith.tablegen import Dag, Record
from targetsmith.target.assembly import Rewrite, Sizing
from targetsmith.target.model import FROM_VARIABLE, NONE, Argument, Immediate, Instruction, Step
from targetsmith.target.reader.assembly.forms import check_kinds, find_homes, named_operands
from targetsmith.target.reader.description import Description


def read_sizing(description: Description) -> Sizing:
    shorter: dict[int, tuple[Rewrite, ...]] = {}
    longer: dict[int, tuple[Rewrite, ...]] = {}
    for record in _patterns(description):
        full, short, kinds = _sides(description, record)
        rewrite = _rewrite(description, record, full, short, kinds)
        shorter[full.instruction] = (*shorter.get(full.instruction, ()), rewrite)
        if not record.get_bool("isCompressOnly"):
            rewrite = _rewrite(description, record, short, full, kinds)
            longer[short.instruction] = (*longer.get(short.instruction, ()), rewrite)
    long_branches = _read_long_branches(description)
    branch_operands = {
        number: index
        for number in [*longer, *long_branches]
        for index in _relative_operands(description.instructions[number])
    }
    return Sizing(shorter, longer, long_branches, branch_operands)


def compressions(description: Description) -> list[tuple[Record, int, Rewrite]]:
    """Each CompressPat with its full instruction, and the rewrite that shortens that."""
    found: list[tuple[Record, int, Rewrite]] = []
    for record in _patterns(description):
        full, short, kinds = _sides(description, record)
        found.append((record, full.instruction, _rewrite(description, record, full, short, kinds)))
    return found


def equivalents(description: Description) -> dict[int, Step]:
    """For each compressed instruction, the full one, with the former's operands as variables."""
    steps: dict[int, Step] = {}
    for record in _patterns(description):
        if not record.get_bool("isCompressOnly"):
            full, short, _ = _sides(description, record)
            steps.setdefault(short.instruction, _in_terms_of(short, full, record))
    return steps


def _are_available(description: Description, dags: list[Dag]) -> bool:
    heads = [dag.operator for dag in dags]
    return not any(
        description.instructions[description.instruction_number(head)].unavailable
        for head in heads
        if isinstance(head, Record) and head.is_a("Instruction")
    )


def _patterns(description: Description) -> list[Record]:
    return [
        record
        for record in description.active("CompressPat")
        if _are_available(description, [record.get_dag("Output"), record.get_dag("Input")])
    ]


def _sides(description: Description, record: Record) -> tuple[Step, Step, list[Record | None]]:
    """The full instruction, the short one, and the type of each variable."""
    kinds = named_operands(record.get_dag("Input"))
    for name, kind in named_operands(record.get_dag("Output")).items():
        kinds[name] = kinds.get(name) or kind
    variables = {name: [index] for index, name in enumerate(kinds)}
    full = description.step(record.get_dag("Input"), record, variables)
    short = description.step(record.get_dag("Output"), record, variables)
    instructions = [description.instructions[step.instruction] for step in (short, full)]
    if any(each.is_pseudo for each in instructions) or instructions[0].size >= instructions[1].size:
        raise record.error("this needs a real instruction, and then a shorter one")
    return full, short, list(kinds.values())


def _in_terms_of(source: Step, result: Step, record: Record) -> Step:
    homes, _ = find_homes(source, record)
    if not homes.keys() >= find_homes(result, record)[0].keys():
        raise record.error("a variable occurs on one side only")
    arguments = [
        Argument(FROM_VARIABLE, homes[each.value]) if each.source == FROM_VARIABLE else each
        for each in result.arguments
    ]
    return Step(result.instruction, tuple(arguments))


def _rewrite(
    description: Description, record: Record, source: Step, result: Step, kinds: list[Record | None]
) -> Rewrite:
    instruction, step = (
        description.instructions[source.instruction],
        _in_terms_of(source, result, record),
    )
    check_kinds(description, instruction, step, record)
    homes, implied = find_homes(source, record)
    classes: list[tuple[int, int]] = []
    ranges: list[tuple[int, Immediate]] = []
    operands = description.instructions[step.instruction].operands
    for operand, argument in zip(operands, step.arguments, strict=True):
        if argument.source == FROM_VARIABLE and operand.immediate is not None:
            ranges.append((argument.value, operand.immediate))
        elif argument.source == FROM_VARIABLE:
            classes.append((argument.value, operand.register_class))
    for variable, index in homes.items():
        kind, operand = kinds[variable], instruction.operands[index]
        if kind is not None and operand.immediate is not None:
            tests = description.tests(kind, operand.type)
            ranges.append((index, operand.immediate._replace(tests=tests)))
        elif kind is not None:
            classes.append((index, description.class_number(kind)))
    return Rewrite(
        tuple([(n, each.value) for n, each in implied.items() if each.source != FROM_VARIABLE]),
        tuple([(n, each.value) for n, each in implied.items() if each.source == FROM_VARIABLE]),
        tuple(dict.fromkeys(classes)),
        tuple(ranges),
        step,
    )


def _relative_operands(instruction: Instruction) -> list[int]:
    immediates = [operand.immediate for operand in instruction.operands]
    return [index for index, each in enumerate(immediates) if each is not None and each.pc_relative]


def _read_long_branches(description: Description) -> dict[int, tuple[Step, ...]]:
    branches: dict[int, tuple[Step, ...]] = {}
    for record in description.active("LongBranch"):
        match, dags = record.get_dag("Match"), record.get_dags("ResultInsts")
        if not _are_available(description, [match, *dags]):
            continue
        variables = {name: [index] for index, name in enumerate(named_operands(match))}
        short = description.step(match, record, variables)
        branch = description.instructions[short.instruction]
        homes, _ = find_homes(short, record)
        free = [operand for operand in branch.operands if operand.tied_to == NONE]
        if len(homes) != len(free) or len(_relative_operands(branch)) != 1 or branch.is_pseudo:
            raise record.error("this needs a real branch, with a variable for each operand")
        variables = {name: [homes[numbers[0]]] for name, numbers in variables.items()}
        variables["end"] = [len(branch.operands)]
        steps = [description.step(dag, record, variables) for dag in dags]
        for step in steps:
            check_kinds(description, branch, step, record)
        branches[branch.number] = tuple(steps)
    return branches
