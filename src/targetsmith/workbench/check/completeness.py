"""Find what a C program could need and the description cannot give.

Operations are asked of the planner, also under the limits that hold within the runtime's helpers.
Copies and spills are asked of the code that builds them for frames. All the rest is found by
compiling small functions that need it.
"""

from collections.abc import Callable

from targetsmith.codegen.backend import backend_for
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.frame.sequences import Sequences
from targetsmith.codegen.legalize.helpers import rank
from targetsmith.codegen.legalize.legalizer import impossible
from targetsmith.codegen.legalize.rewrites.runtime_calls import call_integer_helper
from targetsmith.codegen.select.rules import IMPOSSIBLE, Rules
from targetsmith.support.errors import InputError, Note
from targetsmith.target import operations as op
from targetsmith.target.model import RegisterClass
from targetsmith.target.target import Target
from targetsmith.target.types import bit_width, type_name
from targetsmith.workbench.check.subject import Subject
from targetsmith.workbench.operations import UNDERIVABLE, Operation, planner_for

_MOST_NAMED = 6


def check_operations(subject: Subject, target: Target, table: list[Operation]) -> None:
    """One finding for each missing pattern, however many operations depend on it."""
    rules = backend_for(target).rules
    causes: dict[str, tuple[Exception, list[str]]] = {}
    for operation in table:
        plan = operation.plan
        if plan.best is not None and plan.best.rewrite is call_integer_helper:
            plan = planner_for(target, rank(operation.helpers[0])).plan(plan.example)
        if operation.kind == UNDERIVABLE or plan.cost >= IMPOSSIBLE:
            cause = impossible(rules, plan)
            causes.setdefault(str(cause), (cause, []))[1].append(operation.name)
    for message, (reason, names) in causes.items():
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        notes = [Note(f"without it these are impossible: {', '.join(names[:_MOST_NAMED])}{more}")]
        notes += [Note(line) for line in reason.advice] if isinstance(reason, Incomplete) else []
        subject.add("impossible-operation", InputError(message, target.place, notes), names)


def check_classes(subject: Subject, rules: Rules) -> None:
    """The allocator may give a value any register that holds its type."""
    target, registers = rules.target, rules.registers
    used = {
        operand.register_class
        for pattern in target.selection.patterns
        for step in pattern.steps
        for operand in target.instructions[step.instruction].operands
    }
    blamed: set[int] = set()
    for each in sorted(target.classes, key=lambda each: -len(each.members)):
        members = [n for n in each.members if not registers.reserved >> n & 1]
        types = [type for type in each.types if registers.holds(type)]
        if not each.allocatable or not members or not types or blamed.issuperset(members):
            continue
        if (each.number in used or types[0] > 0) and not _check_class(
            subject, rules, each, members, types
        ):
            blamed.update(members)


def _check_class(
    subject: Subject, rules: Rules, each: RegisterClass, members: list[int], types: list[int]
) -> bool:
    target, registers = rules.target, rules.registers
    sequences = Sequences(backend_for(target).new_function("check"), rules)
    record, failures = subject.bank.classes[each.number].record, 0

    def attempt(rule: str, what: str, build: Callable[[], None]) -> None:
        nonlocal failures
        try:
            build()
        except Incomplete as error:
            failures += 1
            subject.report(rule, record, f"'{each.name}' cannot be {what}: {error}")

    def copy() -> None:
        hubs = {registers.orders[type][0] for type in types} | {members[-1]}
        for hub in sorted(hubs):
            for member in members:
                sequences.copy(hub, member)
                sequences.copy(member, hub)

    def spill() -> None:
        for type in types:
            for code in (op.STORE, op.LOAD):
                sequences.access(
                    code, members[0], type, bit_width(type), registers.stack_pointer, 0
                )

    attempt("class-copy", "copied", copy)
    attempt("class-spill", f"spilled with an {type_name(types[0])}", spill)
    return not failures


def check_meanings(subject: Subject, target: Target) -> None:
    """A program that the compiler makes must also run."""
    pending = [step.instruction for each in target.selection.patterns for step in each.steps]
    pending += [each.instruction for each in target.selection.builtins]
    selected = set(pending)
    for number in selected.copy():
        selected.update([step.instruction for step in target.instructions[number].expansion])
    for number, note in target.semantics.missing.items():
        record = subject.record_of(target.instructions[number])
        message = f"'{record.name}' cannot be simulated: {note.message}"
        subject.report(
            "no-meaning", record, message, severity="error" if number in selected else "warning"
        )
