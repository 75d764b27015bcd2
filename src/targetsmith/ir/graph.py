"""Orders, dominators and loops of a graph given as successor lists, whose entry is node 0.

Dominators are found by Lengauer and Tarjan's algorithm with path compression, and loops from the
innermost outwards with union-find. All of it is close to linear, and nothing recurses. Edges may
repeat, and nodes may be unreachable.
"""

from typing import final


def predecessors_of(successors: list[list[int]]) -> list[list[int]]:
    """The reversed graph, with one entry for each edge."""
    predecessors: list[list[int]] = [[] for _ in successors]
    for node, targets in enumerate(successors):
        for target in targets:
            predecessors[target].append(node)
    return predecessors


@final
class _Search:
    """A depth-first search from node 0."""

    def __init__(self, successors: list[list[int]]) -> None:
        count = len(successors)
        preorder = [0]
        postorder: list[int] = []
        rank = [-1] * count
        parent = [-1] * count
        next_edge = [0] * count
        rank[0] = node = 0
        while node >= 0:
            targets = successors[node]
            edge = next_edge[node]
            if edge == len(targets):
                postorder.append(node)
                node = parent[node]
                continue
            next_edge[node] = edge + 1
            target = targets[edge]
            if rank[target] < 0:
                rank[target] = len(preorder)
                preorder.append(target)
                parent[target] = node
                node = target
        postorder.reverse()
        self.preorder = preorder
        self.reverse_postorder = postorder
        self.rank = rank
        self.parent = parent


def reverse_postorder(successors: list[list[int]]) -> list[int]:
    """The reachable nodes, each before its successors except along edges that close a cycle."""
    return _Search(successors).reverse_postorder


@final
class _Forest:
    """The link-eval forest of Lengauer and Tarjan, over preorder ranks."""

    def __init__(self, count: int) -> None:
        self.semidominator = list(range(count))
        self.ancestor = [-1] * count
        self._best = list(range(count))
        self._path: list[int] = []

    def lowest(self, start: int) -> int:
        """The node of least semidominator on the way from `start` up to, but without, its root."""
        ancestor, best, path = self.ancestor, self._best, self._path
        node = start
        while ancestor[node] >= 0 and ancestor[ancestor[node]] >= 0:
            path.append(node)
            node = ancestor[node]
        while path:
            node = path.pop()
            above = ancestor[node]
            if self.semidominator[best[above]] < self.semidominator[best[node]]:
                best[node] = best[above]
            ancestor[node] = ancestor[above]
        return best[start]


def _immediate_dominators(search: _Search, predecessors: list[list[int]]) -> list[int]:
    preorder, rank = search.preorder, search.rank
    count = len(preorder)
    forest = _Forest(count)
    semidominator = forest.semidominator
    dominator = [0] * count
    first_waiting = [-1] * count
    next_waiting = [-1] * count
    for node in range(count - 1, 0, -1):
        least = node
        for predecessor in predecessors[preorder[node]]:
            if rank[predecessor] >= 0:
                least = min(least, semidominator[forest.lowest(rank[predecessor])])
        semidominator[node] = least
        next_waiting[node] = first_waiting[least]
        first_waiting[least] = node
        parent = forest.ancestor[node] = rank[search.parent[preorder[node]]]
        waiting = first_waiting[parent]
        first_waiting[parent] = -1
        while waiting >= 0:
            lowest = forest.lowest(waiting)
            dominator[waiting] = lowest if semidominator[lowest] < parent else parent
            waiting = next_waiting[waiting]
    parents = [-1] * len(rank)
    for node in range(1, count):
        if dominator[node] != semidominator[node]:
            dominator[node] = dominator[dominator[node]]
        parents[preorder[node]] = preorder[dominator[node]]
    return parents


@final
class DominatorTree:
    def __init__(self, successors: list[list[int]]) -> None:
        search = _Search(successors)
        self.predecessors = predecessors_of(successors)
        self.order = search.reverse_postorder
        """The reachable nodes in reverse post-order."""
        self.parent = _immediate_dominators(search, self.predecessors)
        """Each node's immediate dominator; -1 for the entry and for unreachable nodes."""
        count = len(successors)
        self.depth = [0] * count
        self.enter = [-1] * count
        """Each node's rank in a preorder walk of the tree; -1 for unreachable nodes."""
        self.size = [1] * count
        """How many nodes each one dominates. Their ranks follow its own."""
        self._number()

    def _number(self) -> None:
        order, parent, enter, size = self.order, self.parent, self.enter, self.size
        for index in range(len(order) - 1, 0, -1):
            size[parent[order[index]]] += size[order[index]]
        next_free = [1] * len(parent)
        enter[0] = 0
        for index in range(1, len(order)):
            node = order[index]
            above = parent[node]
            self.depth[node] = self.depth[above] + 1
            enter[node] = next_free[above]
            next_free[above] += size[node]
            next_free[node] = enter[node] + 1

    def is_reachable(self, node: int) -> bool:
        return self.enter[node] >= 0

    def dominates(self, above: int, below: int) -> bool:
        """In constant time. A node dominates itself; false if either is unreachable."""
        first = self.enter[above]
        return first >= 0 and first <= self.enter[below] < first + self.size[above]

    def common_dominator(self, first: int, second: int) -> int:
        """The nearest node that dominates two reachable ones."""
        while not self.dominates(first, second):
            first = self.parent[first]
        return first

    def preorder(self) -> list[int]:
        """The reachable nodes, each followed at once by those that it dominates."""
        nodes = [0] * len(self.order)
        for node in self.order:
            nodes[self.enter[node]] = node
        return nodes


@final
class Loop:
    def __init__(self, header: int, latches: list[int]) -> None:
        self.header = header
        self.latches = latches
        """The sources of the edges back to the header."""
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        self.depth = 1
        self.own_nodes: list[int] = []
        """The nodes that lie in no inner loop, in reverse post-order: the header is first."""
        self.number = 0
        """The index in `LoopForest.loops`."""
        self.size = 1
        """The number of loops within it, itself included. Their numbers follow its own."""


@final
class LoopForest:
    """The natural loops, one for each header. A cycle with several entries is no loop."""

    def __init__(self, tree: DominatorTree) -> None:
        count = len(tree.parent)
        self.innermost: list[Loop | None] = [None] * count
        self.depth = [0] * count
        """How many loops contain each node."""
        self.loops: list[Loop] = []
        """Each loop followed at once by those within it."""
        outermost_header = list(range(count))
        for index in range(len(tree.order) - 1, -1, -1):
            header = tree.order[index]
            latches = [node for node in tree.predecessors[header] if tree.dominates(header, node)]
            if latches:
                self._collect(Loop(header, latches), tree, outermost_header)
        self._arrange(tree.order)

    def _collect(self, loop: Loop, tree: DominatorTree, outermost_header: list[int]) -> None:
        """Walk back from the latches, stepping over the inner loops that are already known."""
        self.innermost[loop.header] = loop
        pending = loop.latches.copy()
        while pending:
            node = pending.pop()
            while outermost_header[node] != node:
                outermost_header[node] = outermost_header[outermost_header[node]]
                node = outermost_header[node]
            if node == loop.header or not tree.is_reachable(node):
                continue
            outermost_header[node] = loop.header
            inner = self.innermost[node]
            if inner is None:
                self.innermost[node] = loop
            else:
                inner.parent = loop
                loop.size += inner.size
            pending.extend(tree.predecessors[node])

    def _arrange(self, order: list[int]) -> None:
        roots: list[Loop] = []
        for node in order:
            loop = self.innermost[node]
            if loop is None:
                continue
            if node == loop.header:
                if loop.parent is None:
                    roots.append(loop)
                else:
                    loop.depth = loop.parent.depth + 1
                    loop.parent.children.append(loop)
            loop.own_nodes.append(node)
            self.depth[node] = loop.depth
        pending = roots[::-1]
        while pending:
            outer = pending.pop()
            outer.number = len(self.loops)
            self.loops.append(outer)
            pending.extend(outer.children[::-1])

    def contains(self, loop: Loop, node: int) -> bool:
        """In constant time."""
        inner = self.innermost[node]
        return inner is not None and loop.number <= inner.number < loop.number + loop.size

    def nodes(self, loop: Loop) -> list[int]:
        """All the nodes of a loop: its own, then those of the loops within it."""
        nested = self.loops[loop.number : loop.number + loop.size]
        return [node for inner in nested for node in inner.own_nodes]
