"""Replace each ComplexPattern in a tree by each of the ways in which it matches."""

from itertools import product
from typing import Final, NamedTuple, final

from targetsmith.tablegen import Record
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.trees import Tree, read_trees

MAX_WAYS: Final = 1000
MAX_DEPTH: Final = 200
"""Of a tree with its modes in it."""


class Way(NamedTuple):
    """A tree without ComplexPatterns, and the result trees that their names now stand for."""

    tree: Tree
    given: dict[str, tuple[Tree, ...]]
    choices: frozenset[tuple[str, int]]
    """Each use of a ComplexPattern, with the mode that it takes."""


@final
class AddressModes:
    def __init__(self, description: Description) -> None:
        self._records: dict[Record, list[Record]] = {}
        for record in description.active("AddressMode"):
            self._records.setdefault(record.get_record("Complex"), []).append(record)
        self._read: dict[Record, list[tuple[Tree, Tree]]] = {}
        self._uses = 0

    def ways(self, tree: Tree, owner: Record, depth: int = 0) -> list[Way]:
        if depth > MAX_DEPTH:
            raise owner.error(f"with its address modes, this is nested more than {MAX_DEPTH} deep")
        if tree.head is not None and tree.head.is_a("ComplexPattern"):
            return self._substituted(tree, tree.head, owner, depth)
        ways: list[Way] = []
        for parts in product(*[self.ways(child, owner, depth + 1) for child in tree.children]):
            given = {name: trees for part in parts for name, trees in part.given.items()}
            choices = frozenset([choice for part in parts for choice in part.choices])
            if len(dict(choices)) == len(choices):
                children = tuple([part.tree for part in parts])
                ways.append(Way(tree._replace(children=children), given, choices))
            if len(ways) > MAX_WAYS:
                raise owner.error(f"this pattern matches in more than {MAX_WAYS} ways")
        return ways

    def _substituted(self, use: Tree, pattern: Record, owner: Record, depth: int) -> list[Way]:
        count = pattern.get_int("NumOperands")
        if use.children and len(use.children) != count:
            raise owner.error(f"'{pattern.name}' gives {count} operands, not {len(use.children)}")
        # Uses with the same names match the same value: they share a mode, and its names.
        self._uses += 1
        names = [use.name, *[child.name for child in use.children]]
        prefix = f"{','.join(names) if any(names) else self._uses}:"
        casts = (*use.casts, pattern.get_record("Ty"))
        ways: list[Way] = []
        for mode, (match, operands) in enumerate(self._modes(pattern, owner)):
            results = _renamed(operands, prefix).children
            given = {use.name: results}
            for index, child in enumerate(use.children):
                given[child.name] = results[index : index + 1]
            given.pop("", None)
            for way in self.ways(_renamed(match, prefix), owner, depth + 1):
                tree = way.tree._replace(casts=way.tree.casts + casts)
                ways.append(Way(tree, given | way.given, way.choices | {(prefix, mode)}))
        return ways

    def _modes(self, pattern: Record, owner: Record) -> list[tuple[Tree, Tree]]:
        if pattern not in self._records:
            raise Unsupported(f"no AddressMode says what '{pattern.name}' matches", owner.place)
        if pattern not in self._read:
            modes: list[tuple[Tree, Tree]] = []
            count = pattern.get_int("NumOperands")
            for record in self._records[pattern]:
                for operands in read_trees(record.get_dag("Operands"), record, in_result=True):
                    if not operands.is_named("ops") or len(operands.children) != count:
                        message = f"'{pattern.name}' gives {count} operands: list them in (ops ...)"
                        raise record.error(message)
                    matches = read_trees(record.get_dag("Match"), record)
                    modes += [(match, operands) for match in matches]
            self._read[pattern] = modes
        return self._read[pattern]


def _renamed(tree: Tree, prefix: str) -> Tree:
    children = tuple([_renamed(child, prefix) for child in tree.children])
    return tree._replace(children=children, name=tree.name and prefix + tree.name)
