"""What a job hands back, and its form as bytes, for the cache and for the way between processes."""

import marshal
from itertools import zip_longest
from typing import Any, Final, NamedTuple

from targetsmith.workbench.compare.chains import Chains, Occurrence
from targetsmith.workbench.compare.results import FAILED, FunctionProfile, Line, Run
from targetsmith.workbench.compare.trees import Tree

SHOWN_CHARACTERS: Final = 80


class Outcome(NamedTuple):
    run: Run
    """Not yet named, nor held against the others."""
    output_digest: str = ""
    error_digest: str = ""
    offered: tuple[tuple[str, int], ...] = ()
    """The target's real instructions, with their fixed bits."""
    chains: Chains = {}  # noqa: RUF012


def failure(problem: str) -> Outcome:
    return Outcome(Run("", "", FAILED, problem))


def difference(outcome: Outcome, reference: Outcome) -> str:
    """In words, or empty if the program did the same."""
    run, other = outcome.run, reference.run
    there = f"on {other.target}"
    if outcome.output_digest != reference.output_digest:
        lines = zip_longest(run.output.splitlines(True), other.output.splitlines(True))
        for number, (ours, theirs) in enumerate(lines, 1):
            if ours != theirs:
                pairs = enumerate(zip_longest(ours or "", theirs or ""))
                start = next(index for index, (one, another) in pairs if one != another)
                shown = [_excerpt(line, start) for line in (ours, theirs)]
                return f"line {number} of its output is {shown[0]}, but {shown[1]} {there}"
        return f"its output is not the same as {there}"
    if run.exit_status != other.exit_status:
        return f"it exits with {run.exit_status}, but with {other.exit_status} {there}"
    if outcome.error_digest != reference.error_digest:
        return f"its standard error is not the same as {there}"
    return ""


def _excerpt(line: str | None, place: int) -> str:
    start = max(0, place - SHOWN_CHARACTERS // 2)
    return "missing" if line is None else repr(line[start : start + SHOWN_CHARACTERS])


def freeze(outcome: Outcome) -> bytes:
    return marshal.dumps(_plain(outcome))


def _plain(value: object) -> Any:
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    return tuple([_plain(each) for each in value]) if isinstance(value, tuple | list) else value


def thaw(data: bytes) -> Outcome:
    outcome = Outcome._make(marshal.loads(data))
    run = Run._make(outcome.run)
    functions = [
        each._replace(lines=tuple(map(Line._make, each.lines)))
        for each in map(FunctionProfile._make, run.functions)
    ]
    chains = {_tree(key): [*map(Occurrence._make, each)] for key, each in outcome.chains.items()}
    return outcome._replace(run=run._replace(functions=tuple(functions)), chains=chains)


def _tree(plain: tuple[Any, ...]) -> Tree:
    operation, type, detail, children = plain
    return Tree(operation, type, detail, tuple(map(_tree, children)))
