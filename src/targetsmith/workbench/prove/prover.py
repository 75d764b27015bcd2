"""List the claims of a description, and decide each.

A record may make several: a pattern has a form for each type and address mode. It is proved if all
are. One that gives an instruction its meaning is *defining*, and proves nothing. What has been
proved is kept in the cache.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Final, NamedTuple

from targetsmith.support import cache
from targetsmith.support.errors import Place
from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target.reader.assembly.compression import compressions
from targetsmith.target.reader.description import Description
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.workbench.check.syntax import lookalikes
from targetsmith.workbench.prove import equivalences, patterns
from targetsmith.workbench.prove.keys import Keys
from targetsmith.workbench.prove.results import DEFINING, PROVED, REFUTED, UNDECIDED, Proof
from targetsmith.workbench.prove.solver import Claim, Decision, decide

_KIND: Final = "proofs"
_WORST_FIRST: Final = (REFUTED, UNDECIDED, PROVED, DEFINING)


class _Task(NamedTuple):
    claim: str
    place: Place
    records: tuple[str, ...]
    identity: object
    """With the place, what tells it from other tasks, with any choice of features."""
    state: Callable[..., Claim] | None = None
    """It takes the target, the arguments, and the constants to fix. None if it is defining."""
    arguments: tuple[object, ...] = ()


def prove_targets(models: Sequence[tuple[Description, Target]]) -> list[Proof]:
    """The models are of one description, with several choices of features."""
    proofs: dict[tuple[Place, str], Proof] = {}
    done: set[object] = set()
    for description, target in models:
        keys = Keys(target)
        tasks = [*_of_patterns(target), *_of_sizing(description, target)]
        for task in [*tasks, *_of_spellings(description, target)]:
            if (task.place, task.identity) not in done:
                done.add((task.place, task.identity))
                outcome, details = _decision(target, task, keys)
                proof = Proof(task.claim, outcome, task.place, task.records, details)
                old = proofs.setdefault((task.place, task.claim), proof)
                if _WORST_FIRST.index(outcome) < _WORST_FIRST.index(old.outcome):
                    proofs[task.place, task.claim] = proof
    return list(proofs.values())


def _decision(target: Target, task: _Task, keys: Keys) -> Decision:
    if task.state is None:
        return DEFINING, ()
    key = keys.of((task.state.__name__, task.arguments))
    if cache.load(_KIND, key) is not None:
        return PROVED, ()
    decision = decide(partial(task.state, target, *task.arguments))
    if decision[0] == PROVED:
        cache.store(_KIND, key, b"")
    return decision


def _of_patterns(target: Target) -> Iterator[_Task]:
    for pattern in filter(patterns.is_about_integers, target.selection.patterns):
        names = tuple([target.instructions[step.instruction].name for step in pattern.steps])
        claim = f"the pattern for {' and '.join(map(repr, names)) or 'no instruction'}"
        identity = (tuple(map(_in_any_order, pattern.roots)), pattern.steps)
        task = _Task(claim, pattern.place, names, identity)
        if _defines(target, pattern):
            yield task
            continue
        chain = patterns.chain_around(target, pattern)
        for sharing in (None, *(patterns.sharings(target, pattern) if len(chain) == 1 else ())):
            yield task._replace(
                identity=(identity, sharing),
                state=patterns.pattern_claim,
                arguments=(chain, sharing),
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


def _of_sizing(description: Description, target: Target) -> Iterator[_Task]:
    borrowers = {
        number
        for number in target.semantics.equivalents
        if not description.instruction_records[number].is_a("SemanticsOf")
    }
    for record, number, rewrite in compressions(description):
        full, short = target.instructions[number], target.instructions[rewrite.step.instruction]
        claim = f"the compression of '{full.name}' to '{short.name}'"
        task = _Task(claim, record.place, (full.name, short.name), (number, rewrite))
        if short.number in borrowers and not record.get_bool("isCompressOnly"):
            borrowers.remove(short.number)
            yield task
        else:
            yield task._replace(state=equivalences.compression_claim, arguments=(full, rewrite))
    for record in description.active("LongBranch"):
        head = record.get_dag("Match").operator
        assert isinstance(head, Record)
        branch = target.instructions[description.numbers[head]]
        steps = target.assembly.sizing.long_branches.get(branch.number)
        if steps is not None:
            claim, state = f"the long form of '{branch.name}'", equivalences.long_branch_claim
            yield _Task(claim, record.place, (branch.name,), steps, state, (branch, steps))


def _of_spellings(description: Description, target: Target) -> Iterator[_Task]:
    """An alias has no meaning but its instruction's, unless its text can also be read otherwise."""
    for first, second, _ in lookalikes(target):
        one, other = target.instructions[first.instruction], target.instructions[second.instruction]
        if first != second and not one.is_pseudo and not other.is_pseudo:
            claim = f"the spelling that '{one.name}' and '{other.name}' share"
            place, forms = max(one, other, key=lambda each: each.number).place, (first, second)
            names = (one.name, other.name)
            yield _Task(claim, place, names, repr(forms), equivalences.spelling_claim, forms)
    for record in description.active("InstAlias"):
        text = " ".join(record.get_str("AsmString").split())
        yield _Task(f'the alias "{text}"', record.place, (), text)
