"""List the claims of a description, and decide each.

A record may make several: a pattern has a form for each type and address mode. It is proved if all
are. One that gives an instruction its meaning is *defining*, and proves nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from targetsmith.support.errors import Place
from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target.description import Description
from targetsmith.target.reader.assembly.compression import compressions
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.workbench.check.syntax import lookalikes
from targetsmith.workbench.prove import equivalences, patterns
from targetsmith.workbench.prove.results import DEFINING, PROVED, REFUTED, UNDECIDED, Proof
from targetsmith.workbench.prove.solver import Claim, decide

_WORST_FIRST = (REFUTED, UNDECIDED, PROVED, DEFINING)


class _Task(NamedTuple):
    claim: str
    place: Place
    records: tuple[str, ...]
    identity: object
    """With the place, what tells it from other tasks, with any choice of features."""
    state: Callable[[dict[int, int]], Claim] | None
    """None if it is defining."""


def prove_targets(models: Sequence[tuple[Description, Target]]) -> list[Proof]:
    """The models are of one description, with several choices of features."""
    proofs: dict[tuple[Place, str], Proof] = {}
    done: set[object] = set()
    for description, target in models:
        for task in (
            *_of_patterns(target),
            *_of_compressions(description, target),
            *_of_spellings(description, target),
        ):
            if (task.place, task.identity) in done:
                continue
            done.add((task.place, task.identity))
            outcome, details = (DEFINING, ()) if task.state is None else decide(task.state)
            proof = Proof(task.claim, outcome, task.place, task.records, details)
            old = proofs.setdefault((task.place, task.claim), proof)
            proofs[task.place, task.claim] = min(
                old, proof, key=lambda each: _WORST_FIRST.index(each.outcome)
            )
    return list(proofs.values())


def _of_patterns(target: Target) -> Iterator[_Task]:
    for pattern in filter(patterns.is_about_integers, target.selection.patterns):
        names = tuple([target.instructions[step.instruction].name for step in pattern.steps])
        claim = f"the pattern for {' and '.join(map(repr, names)) or 'no instruction'}"
        identity = (tuple(map(_in_any_order, pattern.roots)), pattern.steps)
        if _defines(target, pattern):
            yield _Task(claim, pattern.place, names, identity, None)
            continue
        chain = patterns.chain_around(target, pattern)
        for sharing in (None, *patterns.sharings(target, pattern)):
            state = partial(patterns.pattern_claim, target, chain, sharing)
            if sharing is not None:
                operands = target.instructions[pattern.steps[sharing[0]].instruction].operands
                shared = " and ".join([f"${operands[index].name}" for index in sharing[1:]])
                state = partial(
                    _noted, state, f" (where {shared} get one register, for want of @earlyclobber)"
                )
            yield _Task(claim, pattern.place, names, (identity, sharing), state)


def _noted(state: Callable[[dict[int, int]], Claim], note: str, fixed: dict[int, int]) -> Claim:
    claim = state(fixed)
    return claim._replace(
        differences=[each._replace(what=each.what + note) for each in claim.differences]
    )


def _defines(target: Target, pattern: Pattern) -> bool:
    if len(pattern.steps) != 1:
        return False
    instruction = target.instructions[pattern.steps[0].instruction]
    meaning = target.semantics.meanings.get(instruction.number)
    return instruction.place == pattern.place and meaning is not None and not meaning.is_declared


def _in_any_order(match: Match) -> object:
    """The same for all commuted forms of a tree."""
    children = tuple([_in_any_order(child) for child in match.children])
    forms = {(match.detail, children)}
    if match.operation in op.COMMUTATIVE or match.operation in (op.SETCC, op.SELECTCC, op.BRCC):
        detail = match.detail if match.operation in op.COMMUTATIVE else op.swapped(match.detail)
        forms.add((detail, (children[1], children[0], *children[2:])))
    return match._replace(detail=0, children=()), frozenset(forms)


def _of_compressions(description: Description, target: Target) -> Iterator[_Task]:
    defined: set[int] = set()
    for record, number, rewrite in compressions(description):
        full, short = target.instructions[number], target.instructions[rewrite.step.instruction]
        is_borrowed = short.number in target.semantics.equivalents and short.number not in defined
        defines = (
            is_borrowed
            and not record.get_bool("isCompressOnly")
            and not description.instruction_records[short.number].is_a("SemanticsOf")
        )
        defined.update([short.number] * defines)
        state = _fixing_nothing(partial(equivalences.compression_claim, target, full, rewrite))
        claim = f"the compression of '{full.name}' to '{short.name}'"
        yield _Task(
            claim,
            record.place,
            (full.name, short.name),
            (number, rewrite),
            None if defines else state,
        )
    for record in description.active("LongBranch"):
        head = record.get_dag("Match").operator
        number = description.numbers[head] if isinstance(head, Record) else -1
        if number in target.assembly.sizing.long_branches:
            branch, steps = (
                target.instructions[number],
                target.assembly.sizing.long_branches[number],
            )
            state = _fixing_nothing(partial(equivalences.long_branch_claim, target, branch, steps))
            yield _Task(
                f"the long form of '{branch.name}'", record.place, (branch.name,), steps, state
            )


def _of_spellings(description: Description, target: Target) -> Iterator[_Task]:
    """An alias has no meaning but its instruction's, unless its text can also be read otherwise."""
    for first, second, _ in lookalikes(target):
        one, other = target.instructions[first.instruction], target.instructions[second.instruction]
        if first != second and not one.is_pseudo and not other.is_pseudo:
            claim = f"the spelling that '{one.name}' and '{other.name}' share"
            later = max(one, other, key=lambda each: each.number)
            state = _fixing_nothing(partial(equivalences.spelling_claim, target, first, second))
            yield _Task(claim, later.place, (one.name, other.name), repr((first, second)), state)
    for record in description.active("InstAlias"):
        text = " ".join(record.get_str("AsmString").split())
        yield _Task(f'the alias "{text}"', record.place, (), text, None)


def _fixing_nothing(state: Callable[[], Claim]) -> Callable[[dict[int, int]], Claim]:
    return lambda _: state()
