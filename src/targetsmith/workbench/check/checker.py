"""Read a description past its mistakes, and run every check that what was read allows.

Registers and encodings need only the core of the model, so they also serve LLVM's own targets.
Checks that would only repeat an earlier error in other words are left out until that is mended.
"""

import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Final, NamedTuple

from targetsmith.codegen.backend import backend_for
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.garbage import no_collection
from targetsmith.tablegen import Records
from targetsmith.target.model import NONE
from targetsmith.target.model_cache import uncached_target
from targetsmith.target.reader import loader
from targetsmith.target.reader.description import Description, Forgiven
from targetsmith.target.registers import RegisterBank
from targetsmith.target.registry import make_request
from targetsmith.target.request import Request
from targetsmith.target.target import Failure, Target
from targetsmith.workbench.check import completeness, registers, syntax
from targetsmith.workbench.check.configurations import full_choices
from targetsmith.workbench.check.conventions import check_conventions
from targetsmith.workbench.check.decoding import check_decoding
from targetsmith.workbench.check.flags import check_flags
from targetsmith.workbench.check.foreign import is_true_in_llvm
from targetsmith.workbench.check.immediates import check_immediates
from targetsmith.workbench.check.patterns import check_constants, check_patterns
from targetsmith.workbench.check.probes import run_probes
from targetsmith.workbench.check.subject import Subject, as_finding
from targetsmith.workbench.check.verdict import Verdict
from targetsmith.workbench.check.waivers import apply_waivers
from targetsmith.workbench.findings import Finding
from targetsmith.workbench.operations import Operation, operation_table
from targetsmith.workbench.prove.results import Proof

_ABOUT_SELECTION: Final = ("pattern-skipped", "pattern-never-wins")
_Prover = Callable[[list[tuple[Description, Target]]], list[Proof]]


class _Outcome(NamedTuple):
    """Of one choice of features."""

    features: tuple[str, ...]
    description: Description | None
    findings: list[Finding]
    operations: list[Operation]
    omitted: list[str]
    target: Target | None
    """Only if its patterns, semantics and syntax could all be read."""


def check(
    target: str | os.PathLike[str] | Target = "",
    *,
    march: str = "",
    cpu: str = "",
    features: Sequence[str] = (),
    abi: str = "",
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
    prove: bool = False,
) -> Verdict:
    """What `targetsmith check` reports. The arguments are those of `load_target`, or its result.

    A description that cannot be read gives a finding, and no exception.
    """
    prover = _prover() if prove else None
    if isinstance(target, Target):
        request = target.request
    else:
        request = make_request(target, "", march, cpu, features, abi, include_dirs, defines)
    with no_collection():
        return _verdict(request, prover)


def _verdict(request: Request, prover: _Prover | None) -> Verdict:
    try:
        records = loader.read_records(request)
    except InputError as error:
        finding = as_finding("reading", error, Place(request.path))
        return Verdict(request.path, (finding,), (), (), (), ("all else, until it can be read",))
    outcomes = [_check_configuration(records, request)]
    first = outcomes[0].description
    is_open = not (request.march or request.cpu or request.features or request.exact_features)
    for more in _more_features(first) if first and is_open and "ABI" in records.classes else ():
        outcomes.append(_check_configuration(records, request._replace(features=more)))
    findings = _merged(outcomes)
    proofs: list[Proof] = []
    omitted = [text for outcome in outcomes for text in outcome.omitted]
    if prover is not None:
        models = [(o.description, o.target) for o in outcomes if o.description and o.target]
        proofs = prover(models)
        findings += [each for proof in proofs for each in proof.findings()]
        omitted += [] if models else ["proofs, which need patterns and semantics"]
    descriptions = [each.description for each in outcomes if each.description]
    waivers = list({w.place: w for each in descriptions for w in each.active("Waiver")}.values())
    standing, waived = apply_waivers(
        findings, waivers, needs_reading="ABI" in records.classes, has_proofs=prover is not None
    )
    order = {path: index for index, path in enumerate(records.files)}
    standing.sort(key=lambda each: (order.get(each.place.path, -1), each.place[1:3]))
    return Verdict(
        first.name if first else request.path,
        tuple(standing),
        tuple(waived),
        tuple(outcomes[0].operations),
        tuple(proofs),
        tuple(dict.fromkeys(omitted)),
    )


def _prover() -> _Prover:
    if find_spec("z3") is None:
        note = Note("install it with: pip install 'targetsmith[prove]'")
        raise InputError("proofs need the package z3-solver", None, [note])
    from targetsmith.workbench.prove.prover import prove_targets

    return prove_targets


def _more_features(description: Description) -> list[tuple[str, ...]]:
    try:
        return full_choices(description)
    except InputError:  # a predicate is wrong, and that has been reported
        return []


def _merged(outcomes: list[_Outcome]) -> list[Finding]:
    """Each finding once. A pattern that wins with either choice of features is of use."""
    findings: dict[object, Finding] = {}
    for outcome in outcomes:
        for finding in outcome.findings:
            if finding.rule in _ABOUT_SELECTION and any(_wins(o, finding) for o in outcomes):
                continue
            key = (finding.rule, finding.place, finding.message)
            if outcome is not outcomes[0]:
                note = Note(f"this shows with -mattr={','.join(outcome.features)}")
                advice = Note("features that never go together need a ConflictingFeatures record")
                finding = finding._replace(notes=(*finding.notes, note, advice))
            findings.setdefault(key, finding)
    return list(findings.values())


def _wins(outcome: _Outcome, finding: Finding) -> bool:
    if outcome.target is None:
        return False
    if any(f.place == finding.place for f in outcome.findings if f.rule in _ABOUT_SELECTION):
        return False
    return any(each.place == finding.place for each in outcome.target.selection.patterns)


def _check_configuration(records: Records, request: Request) -> _Outcome:
    forgiven: list[Forgiven] = []
    try:
        description = loader.describe(records, request, forgiven)
        subject = Subject(description, RegisterBank(description.records))
    except InputError as error:
        finding = as_finding("reading", error, Place(request.path))
        return _Outcome(
            request.features, None, [finding], [], ["all else, until it can be read"], None
        )
    run = _Run(subject, forgiven)
    try:
        run.check(request)
    except InputError as error:
        run.collect()
        if not run.has_errors():
            subject.add("reading", error)
        run.omitted.append("all else, until it can be read")
    return _Outcome(
        request.features, description, subject.findings, run.operations, run.omitted, run.target
    )


class _Run:
    def __init__(self, subject: Subject, forgiven: list[Forgiven]) -> None:
        self.subject = subject
        self.forgiven = forgiven
        self.operations: list[Operation] = []
        self.omitted: list[str] = []
        self.target: Target | None = None

    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.subject.findings)

    def collect(self) -> None:
        """Turn what the readers went past into findings."""
        subject = self.subject
        has_clash = any(each.rule == "register-encoding" for each in subject.findings)
        for mistake in self.forgiven:
            rule, record, error = mistake
            if subject.relies_on_cpp and not is_true_in_llvm(subject, mistake):
                continue
            if not (rule == "register-field" and has_clash):
                subject.add(rule, error, [] if record.is_anonymous else [record.name])
        self.forgiven.clear()

    def check(self, request: Request) -> None:
        subject = self.subject
        loader.read_core(subject.description, subject.bank)
        registers.check_registers(subject)
        check_immediates(subject)
        holds_integers = registers.check_integer_class(subject)
        if subject.relies_on_cpp:
            self.collect()
            check_decoding(subject, None, None)
            syntax.check_strings(subject)
            self.omitted.append("patterns and completeness, which LLVM's C++ decides here")
            return
        model = loader.read_model(subject.description, subject.bank, request)
        is_whole = not self.forgiven
        self.collect()
        target = uncached_target(request, model)
        failed = {name: each for name, each in model.sections.items() if isinstance(each, Failure)}
        needed = ("selection", "assembly") if not subject.describes_toolchain else failed
        for name, failure in failed.items():
            if name in needed and (is_whole or name == "abi"):
                subject.add("reading", InputError(*failure))
        if is_whole and not failed.keys() & {"selection", "semantics", "assembly"}:
            self.target = target
        self.check_machine_code(target, "assembly" not in failed)
        if "selection" not in failed:
            self.check_selection(
                target, "abi" not in failed, "semantics" not in failed and is_whole
            )
        if not subject.describes_toolchain:
            self.omitted.append('completeness, which needs include "targetsmith/Target.td"')
        elif holds_integers and is_whole and not failed:
            self.check_compiler(target)
        else:
            self.omitted.append("completeness, until the description can be read")

    def check_machine_code(self, target: Target, has_assembly: bool) -> None:
        high_first = target.assembly.word_order.high_word_first if has_assembly else None
        check_decoding(self.subject, target, high_first)
        if has_assembly:
            syntax.check_syntax(self.subject, target)

    def check_selection(self, target: Target, has_abi: bool, has_meanings: bool) -> None:
        subject = self.subject
        for note in target.selection.skipped:
            error = InputError(f"this pattern is never selected: {note.message}", note.place)
            subject.add("pattern-skipped", error, severity="warning")
        abi = target.abi if has_abi else None
        fixed = set() if abi is None else {abi.stack_pointer, abi.return_address, *abi.reserved}
        check_flags(subject, target, fixed - {NONE})
        if has_abi:
            check_conventions(subject, target)
        if has_meanings and subject.describes_toolchain:
            completeness.check_meanings(subject, target)

    def check_compiler(self, target: Target) -> None:
        subject = self.subject
        is_sound = not any(
            each.rule in ("convention", "sub-register") and each.severity == "error"
            for each in subject.findings
        )
        try:
            rules = backend_for(target).rules
            check_patterns(subject, rules)
            if not any(each.rule == "immediate-range" for each in subject.findings):
                check_constants(subject, rules)
            if not is_sound:
                self.omitted.append("completeness, until the registers and conventions agree")
                return
            self.operations = operation_table(target)
            completeness.check_operations(subject, target, self.operations)
            completeness.check_classes(subject, rules)
        except Incomplete as lack:
            subject.add("cannot-compile", lack.located(target))
        except Unsupported as refusal:
            subject.add("cannot-compile", InputError(str(refusal)))
        except InputError as error:
            subject.add("cannot-compile", error)
        else:
            run_probes(subject, target)
