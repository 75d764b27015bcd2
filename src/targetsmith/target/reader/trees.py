"""A pattern's dag as trees, with its fragments expanded and its casts turned into types.

This step knows no operation, so it serves patterns, their results and semantics alike. A PatFrags
with several fragments makes several trees. Each node remembers the fragments that it is the root
of, since they carry its tests and say what kind of load or store it is.
"""

from itertools import product
from typing import Final, NamedTuple, final

from targetsmith.tablegen import Dag, Data, Record
from targetsmith.target.reader.description import MAX_NESTING
from targetsmith.target.reader.errors import Unsupported

MAX_NODES: Final = 20_000
"""In all the trees of one dag, counting each use of a fragment's operand."""


class Tree(NamedTuple):
    head: Record | None
    """The operator or the leaf. None for a number and for a bare `$name`."""
    children: tuple["Tree", ...] = ()
    number: int | None = None
    name: str = ""
    casts: tuple[Record, ...] = ()
    fragments: tuple[Record, ...] = ()
    """Innermost first."""

    def is_a(self, class_name: str) -> bool:
        return self.head is not None and self.head.is_a(class_name)

    def is_named(self, record_name: str) -> bool:
        return self.head is not None and self.head.name == record_name

    def label(self) -> str:
        """What a message calls it."""
        if self.name and not self.children:
            return "$" + self.name
        head = self.fragments[-1] if self.fragments else self.head
        return str(self.number) if head is None else f"'{head.name}'"


def read_trees(dag: Dag, owner: Record, in_result: bool = False) -> list[Tree]:
    """The trees that a dag stands for; none if it holds `null_frag`. Errors are at `owner`.

    In a pattern's result, a named leaf stands for what was matched, and is not expanded.
    """
    return _Expander(owner, in_result).expand(dag, "", {}, 0)


def walk(tree: Tree) -> list[Tree]:
    """All nodes, each before its children."""
    nodes: list[Tree] = []
    pending = [tree]
    while pending:
        nodes.append(pending.pop())
        pending += nodes[-1].children[::-1]
    return nodes


@final
class _Expander:
    def __init__(self, owner: Record, in_result: bool) -> None:
        self.owner = owner
        self.in_result = in_result
        self.nodes = 0

    def spend(self, count: int) -> None:
        self.nodes += count
        if self.nodes > MAX_NODES:
            raise self.owner.error(f"this pattern expands to more than {MAX_NODES:,} nodes")

    def expand(self, value: Data, name: str, bound: dict[str, Tree], depth: int) -> list[Tree]:
        self.check_depth(depth)
        self.spend(1)
        if isinstance(value, Dag):
            return self.operation(value, name or value.name or "", bound, depth)
        if isinstance(value, int):
            return [Tree(None, number=value, name=name)]
        is_bare = value is None or (
            isinstance(value, Record) and value.name in ("node", "srcvalue")
        )
        if name in bound:
            self.spend(len(walk(bound[name])))
            self.check_depth(depth + _height(bound[name]))
            if not is_bare:
                raise Unsupported(f"a fragment's operand must be node:${name}", self.owner.place)
            return [bound[name]]
        if is_bare and (name or value is not None):
            return [Tree(None, name=name)]
        if not isinstance(value, Record):
            shown = "?" if value is None else value
            raise self.owner.error(f"'{shown}' cannot be an operand in a pattern")
        if value.is_a("PatFrags") and not (self.in_result and name):
            return self.fragment(value, (), name, depth)
        return [] if value.name == "null_frag" else [Tree(value, name=name)]

    def check_depth(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self.owner.error(f"this pattern is nested more than {MAX_NESTING} deep")

    def operation(self, dag: Dag, name: str, bound: dict[str, Tree], depth: int) -> list[Tree]:
        head = dag.operator
        if not isinstance(head, Record):
            raise self.owner.error(f"'{dag.head.text()}' cannot be an operator in a pattern")
        choices = [
            self.expand(value, own_name or "", bound, depth + 1)
            for value, own_name in zip(dag.arguments, dag.names, strict=True)
        ]
        trees: list[Tree] = []
        for children in product(*choices):
            self.spend(1)
            if head.is_a("ValueType"):
                if len(children) != 1:
                    raise self.owner.error(f"a cast to '{head.name}' takes one operand")
                trees.append(_marked(children[0], name, (head,), ()))
            elif head.is_a("PatFrags") and not (self.in_result and name and not children):
                trees += self.fragment(head, children, name, depth)
            elif head.name != "null_frag":
                trees.append(Tree(head, children, name=name))
        return trees

    def fragment(
        self, record: Record, operands: tuple[Tree, ...], name: str, depth: int
    ) -> list[Tree]:
        names = [each or "" for each in record.get_dag("Operands").names]
        if len(names) != len(operands):
            raise self.owner.error(
                f"'{record.name}' takes {len(names)} operands, not {len(operands)}"
            )
        bound = dict(zip(names, operands, strict=True))
        return [
            _marked(tree, name, (), (record,))
            for body in record.get_dags("Fragments")
            for tree in self.expand(body, "", bound, depth + 1)
        ]


def _height(tree: Tree) -> int:
    return 1 + max([_height(child) for child in tree.children], default=0)


def _marked(
    tree: Tree, name: str, casts: tuple[Record, ...], fragments: tuple[Record, ...]
) -> Tree:
    return Tree(
        tree.head,
        tree.children,
        tree.number,
        name or tree.name,
        tree.casts + casts,
        tree.fragments + fragments,
    )
