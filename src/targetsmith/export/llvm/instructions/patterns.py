"""The selection patterns, as far as flags are inferred from them: shapes, and instructions.

Operators, counts of operands and names are checked as LLVM checks them. Types are not.
"""

from collections.abc import Callable
from typing import Final, final

from targetsmith.export.llvm.instruction_set import Instruction, InstructionSet, class_of
from targetsmith.export.llvm.instructions.results import Results
from targetsmith.export.llvm.instructions.shapes import (
    BITCAST,
    NEVER_MATCHES,
    Shapes,
    is_cast,
)
from targetsmith.support.errors import InputError, diagnostic
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import UNSET, Dag, Value
from targetsmith.target.reader.operand_list import is_register
from targetsmith.target.reader.trees import read_trees, walk

_NEVER: Final = "this pattern can never match: a constant must be a commutative node's last operand"


@final
class Match:
    def __init__(self, record: Record, shape: int, instructions: list[Record]) -> None:
        self.record = record
        self.shape = shape
        self.instructions = instructions
        """Those that it yields."""


def read_matches(instructions: InstructionSet, report: Callable[[str], None] | None) -> list[Match]:
    """The instructions' own patterns in the order of their definitions, then the others by name."""
    records = instructions.records
    reader = _Reader(instructions)
    matches: list[Match] = []
    for record in records.derived_in_order("Instruction") + records.derived("Pattern"):
        try:
            found = reader.read(record)
        except InputError as error:
            if error.place is not None:
                raise
            raise record.error(f"in '{record.name}': {error.message}") from None
        for match in found:
            if not match.shape & NEVER_MATCHES:
                matches.append(match)
            elif report is not None:
                report(diagnostic("warning", _NEVER, record.place))
    return matches


@final
class _Reader:
    def __init__(self, instructions: InstructionSet) -> None:
        self._instructions = instructions.by_record
        self._shapes = Shapes()
        self._results = Results(instructions)

    def read(self, record: Record) -> list[Match]:
        if record in self._instructions:
            return self._read_own(self._instructions[record])
        source, results = record.get_dag("PatternToMatch"), record.get_dags("ResultInstrs")
        if not results or _is_disabled(source):
            return []
        if len(results) > 1:
            raise InputError("LLVM takes one result for a pattern, not a sequence")
        shapes = self._shapes.of(source)
        _check_names(record, source, results[0])
        yielded = self._results.instructions(results[0])
        return [Match(record, shape, yielded) for shape in shapes]

    def _read_own(self, instruction: Instruction) -> list[Match]:
        record = instruction.record
        dags = record.get_dags("Pattern") if record.is_set("Pattern") else []
        if not dags or any(_is_disabled(dag) for dag in dags):
            return []
        outputs: dict[str, Value] = {}
        inputs: dict[str, Value] = {}
        sources = [_read_statement(dag, outputs, inputs) for dag in dags]
        shapes = self._shapes.of(sources[0])
        for source in sources[1:]:  # LLVM selects by the first alone, so these are only checked
            self._shapes.of(source)
        _check_operands(instruction, outputs, inputs)
        self._results.output_counts[record] = len(outputs)
        if any(shape & BITCAST for shape in shapes) and _keeps_type(dags[0]):
            shapes = [shape & ~BITCAST for shape in shapes]
        return [Match(record, shape, [record]) for shape in shapes]


def _is_disabled(value: Value) -> bool:
    if isinstance(value, Dag):
        if not isinstance(value.head, Record):
            return False
        for item in value.items:
            if _is_disabled(item):
                return True
        value = value.head
    return isinstance(value, Record) and value.name == "null_frag"


def _collect(value: Value, name: str | None, found: dict[str, Value], is_source: bool) -> None:
    """Find what has a name."""
    if isinstance(value, Dag):
        name = None if is_cast(value) else value.name or name
        for position, item in enumerate(value.items):
            _collect(item, value.names[position], found, is_source)
    elif is_source:
        if value is UNSET:
            raise InputError(f"LLVM wants a class or a type before ${name}, as in GPR:${name}")
        if isinstance(value, Record) and value.name == "srcvalue":
            return
        if name is None and isinstance(value, Record) and is_register(value):
            raise InputError(f"the operand '{value.name}' needs a name")
    if name is not None:
        other = found.setdefault(name, value)
        if is_source and other is not value and _is_leaf(other) and _is_leaf(value):
            raise InputError(f"${name} is both a '{other}' and a '{value}'")


def _is_leaf(value: Value) -> bool:
    return isinstance(value, Record) and not value.is_a("SDNode") and not value.is_a("PatFrags")


def _check_names(record: Record, source: Dag, result: Dag) -> None:
    """Fragments may bring names or repeat them, so a suspect pattern is expanded to be sure."""
    matched: dict[str, Value] = {}
    used: dict[str, Value] = {}
    _collect(source, None, matched, True)
    _collect(result, None, used, False)
    if matched.keys() == used.keys():
        return
    for tree in read_trees(source, record):
        names = [node.name for node in walk(tree)]
        for name in used:
            if name not in names and name not in matched:
                raise InputError(f"the result has ${name}, which the pattern does not match")
        for name in matched:
            if name not in used and names.count(name) == 1:
                raise InputError(f"the result does not use ${name}")


def _read_statement(dag: Dag, outputs: dict[str, Value], inputs: dict[str, Value]) -> Value:
    """Gives what is matched, and notes the names."""
    if dag.head.text() != "set":
        _collect(dag, None, inputs, True)
        return dag
    if not dag.items:
        raise InputError("'set' needs operands")
    for position in range(len(dag.items) - 1):
        target, name = dag.items[position], dag.names[position]
        while isinstance(target, Dag) and is_cast(target) and target.items:
            name = target.names[0]
            target = target.items[0]
        if isinstance(target, Record) and target.is_a("Register"):
            continue
        if target is UNSET:
            raise InputError(f"LLVM wants a class or a type before ${name}, as in GPR:${name}")
        if name is None or name in outputs:
            raise InputError("'set' takes registers, each once, and with a name unless it is fixed")
        outputs[name] = target
    _collect(dag.items[-1], dag.names[-1], inputs, True)
    return dag.items[-1]


def _check_operands(
    instruction: Instruction, outputs: dict[str, Value], inputs: dict[str, Value]
) -> None:
    """The first operands are those that the pattern sets, and it reads the others."""
    unlisted = {**outputs, **inputs}
    for position, group in enumerate(instruction.operands.groups):
        is_output, kind = position < len(outputs), group.record
        value = (outputs if is_output else inputs).get(group.name)
        unlisted.pop(group.name, None)
        if value is None:
            if is_output or not kind.is_a("OperandWithDefaultOps"):
                verb = "set" if is_output else "use"
                raise InputError(f"the pattern does not {verb} ${group.name}")
        elif value is not kind and isinstance(value, Record) and _is_leaf(value):
            if not value.is_a("ValueType") and not value.is_a("ComplexPattern"):
                raise InputError(f"${group.name} is a '{kind.name}', not a '{value.name}'")
    for name in unlisted:
        raise InputError(f"the pattern has ${name}, which is no operand")


def _keeps_type(statement: Dag) -> bool:
    """Whether `(set a, (bitconvert b))` plainly converts nothing, so that LLVM drops the node."""
    if len(statement.items) != 2:
        return False
    conversion = statement.items[1]
    before: Record | None = None
    while isinstance(conversion, Dag) and len(conversion.items) == 1:
        if not is_cast(conversion):
            before = _plain_type(conversion.items[0])
            break
        conversion = conversion.items[0]
    after = _plain_type(statement.items[1]) or _plain_type(statement.items[0])
    return before is not None and before is after


def _plain_type(value: Value) -> Record | None:
    """The type that a cast gives, or the only one that a leaf can have."""
    record = value.head if isinstance(value, Dag) else value
    if not isinstance(record, Record):
        return None
    if is_register(record):
        types = class_of(record).get_records("RegTypes")
        return types[0] if len(types) == 1 else None
    if record.is_a("ComplexPattern") or record.is_a("Operand"):
        return record.get_record("Ty" if record.is_a("ComplexPattern") else "Type")
    return record if record.is_a("ValueType") else None
