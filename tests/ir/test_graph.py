"""Dominators and loops of random graphs, against their definitions."""

import random

import pytest

from targetsmith.ir.graph import DominatorTree, LoopForest, predecessors_of, reverse_postorder


def reached(successors, starts, without=None):
    nodes = [node for node in set(starts) if node != without]
    for node in nodes:
        nodes += {target for target in successors[node] if target != without} - set(nodes)
    return set(nodes)


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs(seed):
    generator = random.Random(seed)
    for _ in range(150):
        nodes = range(generator.randint(1, 16))
        successors = [
            [min(node + generator.randint(0, 2), nodes[-1]) for _ in range(generator.randint(1, 2))]
            + generator.choices(nodes, k=generator.random() < 0.4)
            for node in nodes
        ]
        live = reached(successors, [0])
        below = [live - reached(successors, [0], without=node) for node in nodes]
        tree = DominatorTree(successors)
        assert [{b for b in nodes if tree.dominates(a, b)} for a in nodes] == below
        assert sorted(reverse_postorder(successors)) == sorted(tree.preorder()) == sorted(live)
        for node in live - {0}:
            assert tree.order.index(tree.parent[node]) < tree.order.index(node)
            assert tree.depth[node] == sum(node in dominated for dominated in below) - 1
            common = tree.common_dominator(node, tree.order[-1])
            both = [a for a in nodes if {node, tree.order[-1]} <= below[a]]
            assert common == min(both, key=lambda above: len(below[above]))
        check_loops(successors, tree, below)


def check_loops(successors, tree, below):
    predecessors = predecessors_of(successors)
    expected = {}
    for header, dominated in enumerate(below):
        if latches := dominated & set(predecessors[header]):
            expected[header] = reached(predecessors, latches, header) & dominated | {header}
    forest = LoopForest(tree)
    assert {loop.header: set(forest.nodes(loop)) for loop in forest.loops} == expected
    for node in range(len(successors)):
        around = [loop for loop in forest.loops if forest.contains(loop, node)]
        assert {loop.header for loop in around} == {h for h in expected if node in expected[h]}
        assert forest.depth[node] == len(around)
        assert forest.innermost[node] is (around[-1] if around else None)


def test_deep_nests_need_no_recursion():
    depth = 10_000
    successors = [[node + 1] for node in range(depth)]
    successors += [[node + 1, 2 * depth - 1 - node] for node in range(depth, 2 * depth)] + [[]]
    assert LoopForest(DominatorTree(successors)).depth[depth] == depth
