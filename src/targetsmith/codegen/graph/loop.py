"""Loops in the place of one operation, for the rewrites and copies that need one."""

from typing import Final, final

from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.parts import add_phi_argument, split_phi
from targetsmith.target import operations as op

RETRY_CHANCE: Final = 0.1


@final
class CountedLoop:
    """Runs its body `count` times, which may be none.

    Between making one and calling `close`, the builder builds the body, in which `values` are the
    variables. Afterwards they are the results.
    """

    def __init__(self, b: Builder, count: Node, initial: list[Node]) -> None:
        self._b = b
        self._after = b.split_off()
        self._header = b.new_block()
        before, firsts = b.block, [count, *initial]
        b.enter(self._header)
        self._phis = [self._phi(first.type) for first in firsts]
        b.enter(before)
        for phi, first in zip(self._phis, firsts, strict=True):
            add_phi_argument(b, phi, first)
        b.jump(self._header)
        b.enter(self._header)
        body = b.new_block()
        b.branch(op.NE, self._phis[0], b.constant(count.type, 0), body, self._after)
        b.enter(body)
        self.values = self._phis[1:]

    def _phi(self, type: int) -> Node:
        b = self._b
        return split_phi(b, type) if b.policy.splits else b.phi(self._header, type)

    def close(self, updated: list[Node]) -> None:
        b = self._b
        for phi, value in zip(self._phis, [b.by(op.ADD, self._phis[0], -1), *updated], strict=True):
            add_phi_argument(b, phi, value)
        b.jump(self._header)
        b.enter(self._after)


@final
class RetryLoop:
    """Making one starts the body of a loop that guesses a value which others may change."""

    def __init__(self, b: Builder, first: Node) -> None:
        self._b = b
        self._header = b.new_block()
        b.jump(self._header)
        b.enter(self._header)
        self.guess = b.phi(self._header, first.type)
        self.guess.args.append(first)

    def close(self, found: Node) -> None:
        """If the guess was wrong, what was found is the next one."""
        b = self._b
        after = b.new_block()
        self.guess.args.append(found)
        b.branch(op.NE, found, self.guess, self._header, after, RETRY_CHANCE)
        b.block.chances_are_known = True
        b.enter(after)
