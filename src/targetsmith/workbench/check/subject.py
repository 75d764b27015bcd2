"""A description under check, in one choice of features, and the findings about it."""

from collections.abc import Sequence

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.tablegen import Record
from targetsmith.target.model import Instruction
from targetsmith.target.reader.description import Description
from targetsmith.target.registers import RegisterBank
from targetsmith.workbench.check.rules import ADVICE
from targetsmith.workbench.findings import Finding


def as_finding(
    rule: str,
    error: InputError,
    fallback: Place,
    names: Sequence[str] = (),
    severity: str = "error",
) -> Finding:
    """A record that a multiclass of another file made is blamed where its `defm` stands."""
    place = error.place or fallback
    notes = [note for note in error.notes if note.message != "included from here"]
    sites = [note.place for note in notes if note.message == "instantiated from here"]
    if sites and sites[-1] is not None and sites[-1].path != place.path:
        notes = [note for note in notes if note.place not in sites] + [Note("made here", place)]
        place = sites[-1]
    notes = [note for note in notes if note.place is None or note.place[:2] != place[:2]]
    notes += [Note(ADVICE[rule])] if ADVICE[rule] else []
    return Finding(severity, error.message, place, rule, tuple(notes), tuple(names))


class Subject:
    def __init__(self, description: Description, bank: RegisterBank) -> None:
        self.description = description
        self.bank = bank
        self.findings: list[Finding] = []
        classes = description.records.classes
        self.describes_toolchain = "ABI" in classes
        self.relies_on_cpp = not self.describes_toolchain and "Intrinsic" in classes
        """Whether it is written for LLVM alone, whose C++ may do what the records leave open."""

    def record_of(self, instruction: Instruction) -> Record:
        return self.description.instruction_records[instruction.number]

    def real_instructions(self) -> list[Instruction]:
        """Those with an encoding. In a target of LLVM's, whatever features they need."""
        return [
            each
            for each in self.description.instructions
            if each.fixed_mask and (self.relies_on_cpp or not each.unavailable)
        ]

    def report(
        self,
        rule: str,
        record: Record,
        message: str,
        *,
        field: str = "",
        other: Record | None = None,
        advice: str = "",
        severity: str = "error",
    ) -> None:
        """`field` is the one at fault, and `other` a second record that takes part."""
        notes = [] if other is None else [Note(f"{label(other)} is here", other.place)]
        error = record.error(message, field, notes)
        error.notes += (Note(advice),) if advice else ()
        names = [each.name for each in (record, other) if each and not each.is_anonymous]
        self.add(rule, error, names, severity)

    def add(
        self, rule: str, error: InputError, names: Sequence[str] = (), severity: str = "error"
    ) -> None:
        self.findings.append(as_finding(rule, error, self.description.place, names, severity))


def label(record: Record) -> str:
    return f"the {record.classes[-1]}" if record.is_anonymous else f"'{record.name}'"


def is_twin(record: Record) -> bool:
    """Whether an instruction may repeat another's encoding, since no decoder has to give it."""
    return record.get_bool("isCodeGenOnly") or record.get_bool("isAsmParserOnly")
