"""What a job hands back, and its form as bytes, for the cache and for the way between processes."""

import marshal
from typing import Any, NamedTuple

from targetsmith.workbench.compare.chains import Chains, Occurrence
from targetsmith.workbench.compare.results import FAILED, FunctionProfile, Line, Run
from targetsmith.workbench.compare.trees import Tree


class Outcome(NamedTuple):
    run: Run
    """Not yet named, nor held against the others."""
    output_digest: str = ""
    error_digest: str = ""
    offered: tuple[str, ...] = ()
    """The target's real instructions."""
    chains: Chains = {}  # noqa: RUF012
    users: tuple[str, ...] = ()
    """The functions that have the instruction which was sought."""


def failure(problem: str) -> Outcome:
    return Outcome(Run("", "", FAILED, problem))


def freeze(outcome: Outcome) -> bytes:
    return marshal.dumps(_plain(outcome))


def _plain(value: object) -> object:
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
