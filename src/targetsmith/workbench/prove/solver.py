"""Decide a claim, or find values that refute it.

The solver gets a little work first. What that leaves open is tried with products and quotients as
unknown functions, which proves those that are only moved about; then once for each value of its
constants, if they are few; and last with much more work. Work is counted in the solver's own
steps, so the outcome does not depend on the machine.
"""

from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

import z3

from targetsmith.support.errors import InputError
from targetsmith.workbench.prove.bits import Term, Undecidable, unknown_function
from targetsmith.workbench.prove.results import PROVED, REFUTED, UNDECIDED

QUICK_STEPS: Final = 300_000
MOST_STEPS: Final = 30_000_000
MOST_CASES: Final = 130

_HARD: Final = {
    z3.Z3_OP_BMUL, z3.Z3_OP_BSDIV, z3.Z3_OP_BUDIV, z3.Z3_OP_BSREM, z3.Z3_OP_BUREM,
}  # fmt: skip


class Difference(NamedTuple):
    """Two terms that must be equal where `matters` holds."""

    what: str
    expected: Term
    actual: Term
    matters: Term = True


class Claim(NamedTuple):
    assumptions: list[Term]
    differences: list[Difference]
    constants: dict[int, Term]
    """The unknowns that may have few values, by the key under which they can be fixed."""
    open: list[Term]
    """Unknowns in what is expected, for which some value must do."""
    unfinished: Term = False
    """Where this holds, the run is not complete."""


Fixed = dict[int, int]
"""Values for some of a claim's constants."""
Decision = tuple[str, tuple[str, ...]]
"""An outcome, with its details."""


def decide(state: Callable[[Fixed], Claim], most_steps: int = MOST_STEPS) -> Decision:
    """`state` gives the claim with some of its constants fixed."""
    try:
        claim = state({})
        if _solve(z3.And(claim.assumptions), QUICK_STEPS)[0] == z3.unsat:
            return UNDECIDED, ("no values meet its conditions",)
        decision = _attempt(claim, QUICK_STEPS)
        if decision is None and _solve(_abstracted(_failure(claim)), QUICK_STEPS)[0] == z3.unsat:
            decision = PROVED, ()
        decision = decision or _by_cases(state, claim) or _attempt(claim, most_steps)
    except Undecidable as error:
        return UNDECIDED, (str(error),)
    except InputError as lack:  # of a section that the claim needs
        return UNDECIDED, (lack.message,)
    return decision or (UNDECIDED, ("the solver gave up",))


def _failure(claim: Claim) -> Term:
    differs = z3.Or(
        [z3.And(each.matters, each.expected != each.actual) for each in claim.differences]
    )
    differs = z3.ForAll(claim.open, differs) if claim.open else differs
    return z3.And(*claim.assumptions, z3.Or(differs, claim.unfinished))


def _solve(formula: Term, steps: int) -> tuple[Term, Term]:
    solver = z3.SimpleSolver() if steps <= QUICK_STEPS else z3.Solver()
    solver.set("rlimit", steps)
    solver.add(z3.simplify(formula, som=True))
    answer = solver.check()
    return answer, solver.model() if answer == z3.sat else None


def _attempt(claim: Claim, steps: int) -> Decision | None:
    answer, model = _solve(_failure(claim), steps)
    if answer != z3.sat:
        return (PROVED, ()) if answer == z3.unsat else None
    if z3.is_true(model.eval(z3.Or(claim.unfinished), True)):
        return UNDECIDED, ("it loops",)
    return REFUTED, _evidence(claim, model)


def _by_cases(state: Callable[[Fixed], Claim], claim: Claim) -> Decision | None:
    cases: list[Fixed] = []
    solver = z3.SimpleSolver()
    solver.add(claim.assumptions)
    while claim.constants and len(cases) <= MOST_CASES:
        solver.set("rlimit", QUICK_STEPS * 10)
        answer = solver.check()
        if answer == z3.unsat:
            decisions = (_attempt(state(case), MOST_STEPS // 10) for case in cases)
            return next((each for each in decisions if not each or each[0] != PROVED), (PROVED, ()))
        if answer != z3.sat:
            break
        values = {key: solver.model().eval(term, True) for key, term in claim.constants.items()}
        cases.append({key: value.as_long() for key, value in values.items()})
        solver.add(z3.Or([claim.constants[key] != value for key, value in values.items()]))
    return None


def _subterms(roots: list[Term]) -> Iterator[Term]:
    """Each once, after its own."""
    seen: set[int] = set()
    pending = [(each, False) for each in reversed(roots)]
    while pending:
        term, is_ready = pending.pop()
        if is_ready:
            yield term
        elif term.get_id() not in seen:
            seen.add(term.get_id())
            pending += [(term, True), *[(child, False) for child in reversed(term.children())]]


def _abstracted(formula: Term) -> Term:
    pairs: list[tuple[Term, Term]] = []
    for term in _subterms([formula]):
        if z3.is_app(term) and term.decl().kind() in _HARD and term.num_args() == 2:
            a, b = [z3.substitute(child, *pairs) for child in term.children()]
            if not z3.is_bv_value(b):
                if term.decl().kind() == z3.Z3_OP_BMUL:
                    a, b = z3.If(a < b, a, b), z3.If(a < b, b, a)
                pairs.append(
                    (term, unknown_function(f"any {term.decl().name()}", [a, b], a.size()))
                )
    return z3.substitute(formula, *pairs)


def _evidence(claim: Claim, model: Term) -> tuple[str, ...]:
    def shown(term: Term) -> str:
        value = model.eval(term, True)
        if z3.is_bool(value):
            return "yes" if z3.is_true(value) else "no"
        return (
            str(value.as_signed_long())
            if abs(value.as_signed_long()) < 10 < value.size()
            else hex(value.as_long())
        )

    what, expected, actual, _ = next(
        each
        for each in claim.differences
        if z3.is_true(model.eval(z3.And(each.matters, each.expected != each.actual), True))
    )
    inputs: dict[str, str] = {}
    for term in _subterms([expected, actual, *claim.constants.values()]):
        if z3.is_app(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
            index = f"[{', '.join(map(shown, term.children()))}]" if term.num_args() else ""
            inputs[term.decl().name() + index] = shown(term)
    values = ", ".join([f"{name} = {value}" for name, value in inputs.items()])
    return f"{what}: {shown(actual)}, but it should be {shown(expected)}", *(
        [f"with {values}"] if values else []
    )
