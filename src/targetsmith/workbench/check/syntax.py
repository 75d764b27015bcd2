"""Find the instructions that assembly cannot tell apart, and the operands that it cannot give.

Forms with the same text around their operands are compared in the order in which the assembler
tries them. A later one is a mistake if an earlier one takes all that it takes; or some of it,
unless one is a shorter or a longer way to do the same.
"""

from collections.abc import Iterator
from itertools import combinations

from targetsmith.mc.encoding.fields import fit, passes
from targetsmith.tablegen import Record
from targetsmith.target.assembly import Form, Piece
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction
from targetsmith.target.reader.asm_strings import choose_variant, split_runs
from targetsmith.target.reader.assembly.forms import Forms
from targetsmith.target.target import Target
from targetsmith.workbench.check.immediates import telling_numbers
from targetsmith.workbench.check.subject import Subject

_Values = frozenset[int | str]


def check_syntax(subject: Subject, target: Target) -> None:
    own = {number: forms[-1] for number, forms in target.assembly.printed_forms.items()}
    for number, form in own.items():
        if not form.unavailable:
            _check_written(subject, target.instructions[number], form)
    owners: list[tuple[Form, Record]] = []
    for earlier, later, is_hidden in lookalikes(target):
        first, second = (
            target.instructions[earlier.instruction],
            target.instructions[later.instruction],
        )
        records = subject.record_of(first), subject.record_of(second)
        if first is second or any(each.get_bool("isCodeGenOnly") for each in records):
            continue
        is_choice = first.size != second.size or first.is_pseudo or second.is_pseudo
        is_alias = earlier != own.get(first.number) or later != own.get(second.number)
        if is_hidden or not (is_choice or is_alias):
            owners = owners or Forms(subject.description).owners
            one, other = [
                next((owner for each, owner in owners if each == form), record)
                for form, record in zip((earlier, later), records, strict=True)
            ]
            _report(subject, one, other, _text(target, later), is_hidden, "error")


def lookalikes(target: Target) -> Iterator[tuple[Form, Form, bool]]:
    """Pairs of forms that one text can match, in order, and whether the first hides the second."""
    values = _Operands(target)
    for forms in target.assembly.mnemonics.values():
        groups: dict[str, list[Form]] = {}
        for form in forms:
            if not form.unavailable:
                text = "".join([p.text + "\0" * (p.operand != NONE) for p in form.pieces])
                groups.setdefault("".join(text.lower().split()), []).append(form)
        for group in groups.values():
            for earlier, later in combinations(group, 2):
                pairs = list(zip(values.of(earlier), values.of(later), strict=True))
                if all(one & other for one, other in pairs):
                    yield earlier, later, all(other <= one for one, other in pairs)


def check_strings(subject: Subject) -> None:
    """For a target of LLVM's, whose operands C++ parses: the same text, kinds and predicates."""
    seen: dict[object, Instruction] = {}
    for instruction in subject.real_instructions():
        record = subject.record_of(instruction)
        if record.get_bool("isCodeGenOnly") or not instruction.has_syntax:
            continue
        kinds = {g.name: g.record for g in subject.description.operand_groups[instruction.number]}
        text = choose_variant(record, 0)
        runs = [
            ("".join(run.text.split()), kinds.get(run.name or "", run.name))
            for run in split_runs(text)
        ]
        key = (*runs, record.get_str("AsmVariantName"), *record.get_records("Predicates"))
        first = seen.setdefault(key, instruction)
        if first is not instruction and kinds:
            _report(
                subject, subject.record_of(first), record, " ".join(text.split()), True, "warning"
            )


def _report(
    subject: Subject, first: Record, second: Record, text: str, always: bool, severity: str
) -> None:
    """At the later record. The assembler tries the first one first."""
    one, other = [f"'{_instruction_of(each)}'" for each in (first, second)]
    message = (
        f"assembly cannot tell {other} from {one}: "
        f'"{text}" is {"always" if always else "sometimes"} read as {one}'
    )
    older, newer = [each for each in subject.description.records if each in (first, second)]
    subject.report("ambiguous-syntax", newer, message, other=older, severity=severity)


def _instruction_of(record: Record) -> str:
    return record.get_dag("ResultInst").head.text() if record.is_a("InstAlias") else record.name


def _text(target: Target, form: Form) -> str:
    operands = target.instructions[form.instruction].operands
    words = [
        p.text + ("" if p.operand == NONE else f"${operands[p.operand].name}") for p in form.pieces
    ]
    return " ".join("".join(words).split())


def _check_written(subject: Subject, instruction: Instruction, form: Form) -> None:
    defaults = subject.description.default_arguments(instruction.number)
    for index, argument in form.implied:
        operand = instruction.operands[index]
        if argument.source == FROM_VARIABLE or index in defaults:
            continue
        if operand.immediate is None:
            has_choice = len(subject.description.classes[operand.register_class].members) > 1
        else:
            has_choice = operand.immediate.minimum < operand.immediate.maximum
        if has_choice:
            message = f"the AsmString of '{instruction.name}' leaves out ${operand.name}"
            record = subject.record_of(instruction)
            subject.report("operand-not-written", record, message, field="AsmString")


class _Operands:
    """What each written operand of a form takes: names, and a telling sample of the numbers."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._known: dict[object, _Values] = {}

    def of(self, form: Form) -> list[_Values]:
        instruction = self._target.instructions[form.instruction]
        return [self._values(instruction, each) for each in form.pieces if each.operand != NONE]

    def _values(self, instruction: Instruction, piece: Piece) -> _Values:
        target, operand = self._target, instruction.operands[piece.operand]
        if piece.names:
            return frozenset(piece.names)
        if operand.immediate is None:
            members = set(target.classes[operand.register_class].members)
            if piece.register_class != NONE:
                members &= set(target.classes[piece.register_class].members)
            return frozenset([name for n in members for name in target.registers[n].spellings])
        key = (operand.immediate, operand.type, piece.tests, operand.kind)
        if key not in self._known:
            numbers = [
                number
                for number in telling_numbers(target.pointer_bits + 2)
                if fit(operand, number) is not None and passes(piece.tests, number)
            ]
            self._known[key] = frozenset([*numbers, *(piece.numbers or ())] or [operand.kind])
        return self._known[key]
